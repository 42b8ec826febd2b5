"""Finds students by name."""

import re
import unicodedata
from collections import defaultdict

from .names import letters, words
from .student import Student


class Directory:
    """Finds students by what a person, or a platform, would write for them."""

    def __init__(self, students: list[Student]) -> None:
        self._students = students
        self._exact: dict[str, set[int]] = defaultdict(set)
        self._any_order: dict[str, set[int]] = defaultdict(set)
        self._run_together: dict[str, set[int]] = defaultdict(set)
        for index, student in enumerate(students):
            for label in [student.name, student.id, student.email, student.folder, student.key, *student.aliases]:
                self._exact[_plain(label)].add(index)
            for label in [student.name, student.email.partition("@")[0], *student.aliases]:
                self._any_order[_sorted_words(label)].add(index)
            for spelling in _run_together(student.name):
                self._run_together[spelling].add(index)

    def exactly(self, label: str) -> list[Student]:
        return self._look_up(self._exact, _plain(label))

    def find(self, label: str) -> list[Student]:
        """Exact matches or, failing those, names with the same words in another order or run together."""
        return (
            self.exactly(label)
            or self._look_up(self._any_order, _sorted_words(label))
            or self._look_up(self._run_together, letters(label))
            or self._look_up(self._any_order, *_run_together(label))
        )

    def _look_up(self, index: dict[str, set[int]], *texts: str) -> list[Student]:
        found = {at for text in texts if text for at in index.get(text, ())}
        return [self._students[at] for at in sorted(found)]


def _sorted_words(label: str) -> str:
    return " ".join(sorted(words(label)))


def _run_together(name: str) -> list[str]:
    """Starting at each word in turn, as the surname may come first and may have several words."""
    parts = [letters(word) for word in words(name)[:10]]
    return ["".join(parts[at:] + parts[:at]) for at in range(len(parts))]


def _plain(label: str) -> str:
    # A spreadsheet drops an id's leading zeros, and our own sheets put an apostrophe before a formula's sign.
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removeprefix("'")
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", text) if len(text) < 100 else text
