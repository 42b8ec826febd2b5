"""Joins the results of a term's assignments by student."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from .. import sheets
from ..people import Student
from . import console
from .folder import opened
from .marks import marked
from .matching import has_lasting_id, match

_IDENTITY = ["student", "id", "email"]


class Term(NamedTuple):
    table: bytes
    students: int
    notices: list[str]


def join(paths: list[Path]) -> Term:
    """A row for each student and a column for each folder. Whoever cannot be told from another keeps their own row."""
    people: list[Student] = []
    scores: dict[int, dict[Path, float | None]] = {}
    notices = []
    for path in paths:
        with opened(path) as folder:
            students = [_lasting(student) for student in folder.students()]
            rows = [marked(folder, student).row for student in folder.students()]
        matches = match(students, people)
        for student, row, found in zip(students, rows, matches, strict=True):
            if found.person:
                _learn(found.person, student)
            else:
                people.append(student)
            scores.setdefault(id(found.person or student), {})[path] = row.score
        for problem, who in {
            "have rows of their own, as others share their names (grade with a --roster that has ids or emails)": [
                row for row, found in zip(rows, matches, strict=True) if found.is_in_doubt
            ],
            "have no mark yet": [row for row in rows if row.score is None and row.status != "missing"],
            "were marked by earlier checks": [row for row in rows if row.outdated],
        }.items():
            if who:
                notices.append(f"In {path}, these {problem}: {console.names([row.student for row in who])}.")

    lines = [[*_IDENTITY, *_titles(paths)]]
    for person in sorted(people, key=lambda person: (person.name.casefold(), person.id, person.email)):
        marks = [sheets.points(scores[id(person)].get(path)) for path in paths]
        lines.append([person.name, person.id, person.email, *marks])
    return Term(sheets.write(lines), len(people), notices)


def _lasting(student: Student) -> Student:
    """Without what holds for one assignment alone."""
    student = replace(student, key="", folder="")
    if has_lasting_id(student):
        return student
    # A roster's own ids are among the aliases, and so is the platform's name for them.
    aliases = [alias for alias in student.aliases if alias not in (student.id, student.name)]
    ids = [alias for alias in aliases if any(map(str.isdigit, alias)) and " " not in alias]
    return replace(student, id=ids[0] if ids else "", platform="", platform_id="", aliases=aliases)


def _learn(person: Student, student: Student) -> None:
    person.aliases = list(dict.fromkeys(filter(None, [*person.aliases, student.name, student.id, *student.aliases])))
    person.id, person.email = person.id or student.id, person.email or student.email
    if student.platform_id and not person.platform_id:
        person.platform, person.platform_id = student.platform, student.platform_id
    if " " in student.name and " " not in person.name:  # a real name, in place of a file's
        person.aliases.append(person.name)
        person.name = student.name


def _titles(paths: list[Path]) -> list[str]:
    """Each folder's name or, if that would not tell two columns apart, its path."""
    names = [path.resolve().name for path in paths]
    uses = Counter([*names, *_IDENTITY])
    titles = [name if uses[name] == 1 else path.as_posix() for name, path in zip(names, paths, strict=True)]
    return [f"{title} (folder)" if title in _IDENTITY else title for title in titles]
