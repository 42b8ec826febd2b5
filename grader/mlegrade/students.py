"""Who is in a class and what they handed in, and how their names are compared."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from .sheets import Sheet, plain_title

Members = dict[str, tuple[Path, str]]  # for each path in a submission, the input that holds it and its path there

ROSTER_TITLES = {
    "name": {"name", "student", "studentname", "fullname"},
    "first": {"firstname", "first", "givenname", "forename"},
    "last": {"lastname", "last", "surname", "familyname"},
    "id": {"id", "sid", "studentid", "studentnumber", "idnumber", "identifier", "userid", "sisuserid", "orgdefinedid"}
    | {"username", "login", "loginid", "sisloginid", "netid"},
    "email": {"email", "emailaddress", "emailadresse", "mail"},
}


class Student(Struct, omit_defaults=True):
    name: str
    id: str = ""
    email: str = ""
    key: str = ""  # the same in each of one person's attempts, and in every run
    platform: str = ""
    platform_id: str = ""  # what that platform itself knows them by
    feedback_name: str = ""  # the path in a zip by which that platform gives them a file
    aliases: list[str] = []  # other names and ids
    attention: list[str] = []
    group: str = ""
    known_as: list[str] = []  # their keys in the download and on the roster
    roster_rows: list[int] = []
    folder: str = ""


class Submission(Struct, omit_defaults=True):
    students: list[Student]
    members: Members = {}  # known only during the run that was given them
    submitted: datetime | None = None
    marked_late: bool = False
    serial: int = 0  # greater for a later attempt, on a platform that gives no times
    origin: str = ""  # the path that it came from
    entry: str = ""  # one of its files there, if that is a platform's download
    digest: str = ""  # changes when its files do; empty where nothing was handed in
    replaced: list[str] = []  # the digests of earlier attempts that came from other paths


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


def people_on(sheet: Sheet) -> dict[int, Student]:
    """Whoever each row of a class list names."""
    columns = {kind: sheet.columns(titles) for kind, titles in ROSTER_TITLES.items()}
    people = {}
    for row in sheet.verbatim:
        cells = {
            kind: [cell for column in found if (cell := sheet.cell(row, column))] for kind, found in columns.items()
        }
        ids = [id for column in columns["id"] if (id := sheet.id(row, column))]
        name = _first([*cells["name"], " ".join(cells["first"] + cells["last"]), *ids, *cells["email"]])
        if plain_title(name) not in ("", "pointspossible"):  # the second row of a gradebook from Canvas
            people[row] = Student(name, _first(ids), _first(cells["email"]), aliases=ids[1:])
    return people


def words(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    unaccented = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.findall(r"[^\s,._()\u2010-\u2015-]+", unaccented)


def letters(name: str) -> str:
    """Its words run together, with no signs, as platforms put a name into a file's."""
    return "".join(each for each in "".join(words(name)) if unicodedata.category(each)[0] not in "PS")


def _first(texts: list[str]) -> str:
    return next(filter(None, texts), "")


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
