"""What the decision form shows."""

from msgspec import Struct

from ..decisions import Decisions, Paper
from ..decisions.entries import Entry, Subject, Value, values


class Panel(Struct):
    entries: list[Entry]  # all that the next decision will replace
    value: Value  # empty where there is none, or where it is in doubt
    by: str
    versions: list[Entry]  # to choose from, where it is in doubt
    is_reopened: bool


def panel(decisions: Decisions, subject: Subject, paper: Paper | None = None) -> Panel:
    """`paper` is given for a student's decision, which holds only while their answer is the same."""
    standing = decisions.standing(subject)
    current = [entry for entry in standing if paper is None or paper.fits(entry.basis, subject.question)]
    if len(values(current)) == 1:
        return Panel(decisions.latest(subject), values(current)[0], current[0].by, [], False)
    return Panel(decisions.latest(subject), Value(), "", current or standing, bool(standing) and not current)
