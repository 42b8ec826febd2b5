"""Who is in the class and what they handed in, as plain data."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from ..results import Adjustment

Members = dict[str, tuple[Path, str]]  # for each path in a submission, the input that holds it and its path there


class Student(Struct):
    name: str
    id: str = ""
    email: str = ""
    key: str = ""  # the same in each of one person's attempts
    platform: str = ""
    aliases: list[str] = []
    attention: list[str] = []
    adjustments: list[Adjustment] = []
    folder: str = ""


class Submission(Struct):
    students: list[Student]
    members: Members | None  # None where nothing was handed in
    submitted: datetime | None = None
    marked_late: bool = False
    group: str = ""
    key: str = ""  # its first student's in the download, whatever a roster calls them


class Directory:
    """Finds students by what a person would type for them."""

    def __init__(self, students: list[Student]) -> None:
        self._exact: dict[str, set[int]] = defaultdict(set)
        self._loose: dict[str, set[int]] = defaultdict(set)
        self._students = students
        for index, student in enumerate(students):
            for label in filter(None, [student.name, student.id, student.email, student.folder, *student.aliases]):
                self._exact[_plain(label)].add(index)
            for label in filter(None, [student.name, student.email.partition("@")[0], *student.aliases]):
                self._loose[" ".join(sorted(words(label)))].add(index)

    def find(self, label: str) -> list[Student]:
        """Exact matches or, failing those, names with the same words in any order."""
        loose = " ".join(sorted(words(label)))
        found = self._exact.get(_plain(label)) or (loose and self._loose.get(loose))
        return [self._students[index] for index in sorted(found or ())]


def words(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.findall(r"[^\s,._()-]+", letters)


def _plain(label: str) -> str:
    # A spreadsheet drops an id's leading zeros, and our own sheets put an apostrophe before a formula's sign.
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removeprefix("'")
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", text) if len(text) < 100 else text
