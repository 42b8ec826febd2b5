"""A class list or a Moodle worksheet: names the students, finds who is missing, and is filled in with the marks."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import UsageError
from ..render.text import number
from ..rows import Row
from . import sheets
from .students import Directory, Student, Submission, words

FILLED_IN, MOODLE_IMPORT = "roster-marks.csv", "moodle-import.csv"
_TITLES = {
    "name": {"name", "student", "studentname", "fullname"},
    "first": {"firstname", "first", "givenname", "forename"},
    "last": {"lastname", "last", "surname", "familyname"},
    "id": {"id", "sid", "studentid", "studentnumber", "idnumber", "identifier", "userid", "sisuserid"}
    | {"username", "login", "loginid", "sisloginid", "netid"},
    "email": {"email", "emailaddress", "emailadresse", "mail"},
    "group": {"group", "gruppe", "groupe", "grupo", "gruppo", "groep"},
}
_PARTICIPANT = re.compile(r"(\D{3,})(\d+)")


class _Worksheet(NamedTuple):
    participants: dict[int, str]  # by row
    grade_column: int
    maximum: float


class Roster:
    def __init__(self, path: Path, submissions: list[Submission]) -> None:
        self._sheet = sheet = sheets.read(path, set().union(*_TITLES.values()))
        self._columns = {kind: sheet.columns(titles) for kind, titles in _TITLES.items()}
        self._moodle = _worksheet(sheet, submissions)
        if not (self._moodle or any(self._columns[kind] for kind in ("name", "last", "id", "email"))):
            raise UsageError(f"{path} needs a header with a column such as name, id or email")
        # A worksheet's second column is the name, unless marking is anonymous.
        second = {cell for row in sheet.rows.values() for cell in row[1:2]}
        has_emails = any("@" in cell for row in sheet.rows.values() for cell in row[2:4])
        self._has_names = has_emails or any(each.students[0].name in second for each in submissions)
        self.file = MOODLE_IMPORT if self._moodle else FILLED_IN
        self._people: dict[int, Student] = {}
        self._groups: dict[str, list[Student]] = defaultdict(list)
        seen: dict[tuple[str, ...], Student] = {}
        for at in self._moodle.participants if self._moodle else sheet.rows:
            person = self._person(at, row := sheet.rows[at])
            if person.name not in ("", "Points Possible"):  # the second row of a gradebook from Canvas
                # Listed twice, as for two sections, is one person. Only a name in common is two.
                identity = (person.name, person.id, person.email) if person.id or person.email else (person.key,)
                self._people[at] = seen.setdefault(identity, person)
                for column in self._columns["group"] if self._moodle else ():
                    self._groups[" ".join(words(row[column]))].append(person)
        self._everyone = list(seen.values())

    def enrol(self, submissions: list[Submission]) -> list[Submission]:
        """The submissions, with the roster's people for their students, and an empty one for each who has none."""
        for submission in submissions:
            first = submission.students[0]
            if first.platform == "moodle" and (group := self._groups.get(" ".join(words(first.name)))):
                submission.group = first.name
                submission.students = [replace(first, name=each.name, id=each.id, attention=[]) for each in group]
        students = [student for submission in submissions for student in submission.students]
        matches = self._matches(students)
        # Where the roster's ids are Canvas's own, those who handed in nothing can be given a mark there too.
        pairs = zip(students, matches, strict=True)
        if any(each.platform == "canvas" and each.id == one.id for each, found in pairs for one in found):
            for person in self._everyone:
                person.platform = "canvas" if person.id else ""
        claims = Counter(found[0].key for found in matches if len(found) == 1)
        people = iter([_identify(student, found, claims) for student, found in zip(students, matches, strict=True)])
        for submission in submissions:
            submission.students = [next(people) for _ in submission.students]
        return submissions + [Submission([person], None) for person in self._everyone if claims[person.key] != 1]

    def filled_in(self, rows: list[Row]) -> bytes:
        by_folder = {row.folder: row for row in rows}
        lines = [self._sheet.header + ([] if self._moodle else ["score", "max_score", "status"])]
        for at, cells in self._sheet.rows.items():
            row = by_folder[self._people[at].folder] if at in self._people else None
            line = list(cells)
            if not self._moodle:
                line += [sheets.points(row.score), number(row.max_score), row.status] if row else ["", "", ""]
            elif row and row.score is not None:
                line[self._moodle.grade_column] = number(row.score * self._moodle.maximum / row.max_score)
            lines.append(line)
        return sheets.write(lines)

    def _matches(self, students: list[Student]) -> list[list[Student]]:
        directory = Directory(self._everyone)
        # Moodle's participant numbers mean nothing outside its worksheet.
        by_id = [directory.find(each.id) if self._moodle or each.platform != "moodle" else [] for each in students]
        shares_ids = any(by_id)  # in which case a name with another id is a namesake
        matches = []
        for student, found in zip(students, by_id, strict=True):
            names = [] if student.id and shares_ids else [student.name, *student.aliases]
            tries = [directory.find(student.email), [each for each in found if each.id == student.id], found]
            matches.append(next(filter(None, [*tries, *map(directory.find, names)]), []))
        return matches

    def _person(self, at: int, row: list[str]) -> Student:
        cells = {kind: [row[index] for index in columns if row[index]] for kind, columns in self._columns.items()}
        if self._moodle:
            cells["id"].insert(0, self._moodle.participants[at])
            cells["email"] += [cell for cell in row[2:4] if "@" in cell]
            cells["name"] += [row[1]] if self._has_names and row[1] and not self._columns["name"] else []
        ids = cells["id"]
        email = next(iter(cells["email"]), "")
        name = next(iter([*cells["name"], *filter(None, [" ".join(cells["first"] + cells["last"])]), *ids, email]))
        parts = words(name)
        joined = ["".join(parts), "".join(parts[-1:] + parts[:-1])]  # as in Canvas's file names
        return Student(name, next(iter(ids), ""), email, f"row {at}", aliases=ids[1:] + joined)


def _worksheet(sheet: sheets.Sheet, submissions: list[Submission]) -> _Worksheet | None:
    """Moodle's titles are in the course's language, so its columns are also known by what they hold."""
    ids = {student.id for each in submissions for student in each.students if student.platform == "moodle"}
    for column in range(len(sheet.header) if ids else 0):
        rows = {at: found for at, row in sheet.rows.items() if (found := _PARTICIPANT.fullmatch(row[column]))}
        is_ours = ids & {found[2] for found in rows.values()} or sheet.columns(_TITLES["group"])
        if not (is_ours and 2 * len(rows) > len(sheet.rows) and len({found[1] for found in rows.values()}) == 1):
            continue
        for maximum in sheet.columns(["maximumgrade"]) or range(len(sheet.header) - 1, 2, -1):
            points, *others = {sheets.decimal(sheet.rows[at][maximum]) for at in rows}
            if points and not others:
                grade = next(iter(sheet.columns(["grade"])), maximum - 1)
                return _Worksheet({at: found[2] for at, found in rows.items()}, grade, points)
        if column in sheet.columns(["identifier"]):
            raise UsageError(f"{sheet.path}: a Moodle worksheet needs the same number as Maximum Grade in every row")
    return None


def _identify(student: Student, found: list[Student], claims: Counter[str]) -> Student:
    """The roster's person, with what the download knows of them; or, if in doubt, the student as they were."""
    if len(found) != 1 or claims[found[0].key] != 1:
        doubt = "Not matched to the roster, as several people or submissions fit." if found else "Not on the roster."
        return replace(student, attention=[*student.attention, doubt])
    person, spelt = found[0], "".join(words(student.name))
    is_named = student.id and student.id not in student.name and student.name != "Participant"
    if person.name in (person.id, person.email):
        person.name = student.name
    elif is_named and not any(word in spelt for word in re.findall(r"\w+", " ".join(words(person.name)))):
        person.attention.append(f"The download calls this student {student.name}. Check the roster's id.")
    person.aliases += [student.name, person.id, *student.aliases]
    person.id, person.email = student.id or person.id, person.email or student.email
    person.platform, person.attention = student.platform, person.attention + student.attention
    return person
