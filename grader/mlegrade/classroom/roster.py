"""A class list: names the students, finds who is missing, and is filled in with the marks."""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from .. import platforms, sheets
from ..errors import UsageError
from ..people import ROSTER_TITLES, Student, Submission, people_on
from ..platforms.base import Choices, Gradebook, Platform
from ..render.text import number
from ..rows import Row
from ..sheets import Sheet
from .matching import Match, match


def read(path: Path) -> Sheet:
    return sheets.read(path, set().union(*ROSTER_TITLES.values()))


def platform_gradebook(
    sheet: Sheet, submissions: list[Submission], choices: Choices
) -> tuple[Platform, Gradebook] | None:
    """The roster as a platform's own gradebook, if it is one."""
    students = [student for submission in submissions for student in submission.students]
    for platform in platforms.every().values():
        own = [student for student in students if student.platform == platform.name]
        if gradebook := platform.gradebook(sheet, own, choices):
            return platform, gradebook
    return None


def enrol(submissions: list[Submission], sheet: Sheet | None, choices: Choices) -> list[Submission]:
    """The submissions with the roster's people for their students, and an empty one for each who has none."""
    roll = [replace(each, students=[_as_downloaded(one) for one in each.students]) for each in submissions]
    if sheet is None:
        return roll
    if found := platform_gradebook(sheet, submissions, choices):
        platform, gradebook = found
        people = _each_once(gradebook.people)
        for submission in roll:
            if submission.students[0].platform == platform.name:
                submission.students = [one for each in submission.students for one in gradebook.identify(each)]
    else:
        people = _each_once(people_on(sheet))
    if not people:
        raise UsageError(f"{sheet.name} lists nobody; it needs a header with a column such as name, id or email")

    students = [student for submission in roll for student in submission.students]
    matches = match(students, people)
    _share_platform_ids(students, matches, people)
    merged = iter(map(_merged, students, matches))
    for submission in roll:
        submission.students = [next(merged) for _ in submission.students]
    matched = {id(each.person) for each in matches}
    return roll + [Submission([person]) for person in people if id(person) not in matched]


def filled_in(sheet: Sheet, marks: dict[int, Row]) -> bytes:
    lines = [[*sheet.header, "score", "max_score", "status"]]
    for at, cells in sheet.verbatim.items():
        row = marks.get(at)
        added = [sheets.points(row.score), number(row.max_score), row.status] if row else ["", "", ""]
        lines.append([*map(str.strip, cells), *added])
    return sheets.write(lines)


def _as_downloaded(student: Student) -> Student:
    return replace(student, known_as=[student.key])


def _each_once(listed: dict[int, Student]) -> list[Student]:
    """Listed twice, as for two sections, is one person. Only a name in common is two."""
    people: dict[str, Student] = {}
    namesakes = Counter[str]()
    for row, person in listed.items():
        key = "roster:" + " ".join(dict.fromkeys(filter(None, [person.name, person.id, person.email])))
        if not (person.id or person.email):
            namesakes[key] += 1
            key += f" ({namesakes[key]})" if namesakes[key] > 1 else ""
        people.setdefault(key, replace(person, known_as=[key], roster_rows=[])).roster_rows.append(row)
    return list(people.values())


def _share_platform_ids(students: list[Student], matches: list[Match], people: list[Student]) -> None:
    """Where the roster's ids are the platform's own, those who handed in nothing can be given a mark there too."""
    pairs = [(student, each.person) for student, each in zip(students, matches, strict=True) if each.person]
    known = [(student, person) for student, person in pairs if student.platform_id and not person.platform]
    if known and all(student.platform_id == person.id for student, person in known):
        for person in people:
            person.platform, person.platform_id = known[0][0].platform, person.id


def _merged(student: Student, found: Match) -> Student:
    """The roster's person, with what the download knows of them; or, if in doubt, the student as they were."""
    person = found.person
    if person is None:
        several = "Not matched to the roster, as several people or submissions fit."
        return replace(student, attention=[*student.attention, several if found.is_in_doubt else "Not on the roster."])
    on_platform = student if student.platform_id else person if person.platform_id else student
    aliases = [*person.aliases, person.id, student.name, *student.aliases]
    return replace(
        student,
        name=student.name if person.name in (person.id, person.email) else person.name,
        id=student.id or person.id,
        email=person.email or student.email,
        platform=on_platform.platform,
        platform_id=on_platform.platform_id,
        feedback_name=student.feedback_name or person.feedback_name,
        aliases=list(dict.fromkeys(filter(None, aliases))),
        known_as=[*student.known_as, *person.known_as],
        roster_rows=person.roster_rows,
    )
