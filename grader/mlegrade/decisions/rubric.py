"""A written question's rubric, as it stands."""

from msgspec import Struct

from .entries import Subject, Value, values
from .ledger import Decisions


class Item(Struct):
    subject: Subject
    versions: list[Value]  # several where people have changed it in different ways
    position: int

    @property
    def key(self) -> str:
        return self.subject.name


def item(decisions: Decisions, question: str, key: str) -> Item | None:
    """None if it has been removed."""
    subject = Subject("item", question, key)
    entries = decisions.standing(subject)
    return Item(subject, values(entries), min(entry.position for entry in entries)) if entries else None


def rubric(decisions: Decisions, question: str) -> list[Item]:
    found = (item(decisions, question, subject.name) for subject in decisions.subjects("item", question))
    return sorted(filter(None, found), key=lambda each: (each.position, each.key))
