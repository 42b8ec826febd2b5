"""A class list or a Moodle worksheet: names the students, finds who is missing, and is filled in with the marks."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from msgspec.structs import replace

from ..errors import UsageError
from ..render.text import number
from ..results import Row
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
_PARTICIPANT = re.compile(r"\D+(\d+)")


class Roster:
    def __init__(self, path: Path, submissions: list[Submission]) -> None:
        self._sheet = sheet = sheets.read(path, set().union(*_TITLES.values()))
        self._columns = {kind: sheet.columns(titles) for kind, titles in _TITLES.items()}
        from_moodle = any(student.platform == "moodle" for each in submissions for student in each.students)
        self._maximum = _moodle_maximum(sheet) if from_moodle else 0
        if not (self._maximum or any(self._columns[kind] for kind in ("name", "last", "id", "email"))):
            raise UsageError(f"{path} needs a header with a column such as name, id or email")
        self.file = MOODLE_IMPORT if self._maximum else FILLED_IN
        self._people: dict[int, Student] = {}
        self._groups: dict[str, list[Student]] = defaultdict(list)
        seen: dict[tuple[str, ...], Student] = {}
        for at, row in sheet.rows.items():
            person = self._person(at, row)
            if person.name not in ("", "Points Possible"):  # the second row of a gradebook from Canvas
                # Listed twice, as for two sections, is one person. Only a name in common is two.
                identity = (person.name, person.id, person.email) if person.id or person.email else (person.key,)
                self._people[at] = seen.setdefault(identity, person)
                for column in self._columns["group"] if self._maximum else ():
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
        claims = Counter(found[0].key for found in matches if len(found) == 1)
        people = iter([_identify(student, found, claims) for student, found in zip(students, matches, strict=True)])
        for submission in submissions:
            submission.students = [next(people) for _ in submission.students]
        return submissions + [Submission([person], None) for person in self._everyone if claims[person.key] != 1]

    def filled_in(self, rows: list[Row]) -> bytes:
        by_folder = {row.folder: row for row in rows}
        lines = [self._sheet.header + ([] if self._maximum else ["score", "max_score", "status"])]
        for at, cells in self._sheet.rows.items():
            row = by_folder[self._people[at].folder] if at in self._people else None
            line = list(cells)
            if not self._maximum:
                line += [sheets.points(row.score), number(row.max_score), row.status] if row else ["", "", ""]
            elif row and row.score is not None:
                maximum = sheets.decimal(cells[self._maximum]) or 0
                line[self._maximum - 1] = number(row.score * maximum / row.max_score)
            lines.append(line)
        return sheets.write(lines)

    def _matches(self, students: list[Student]) -> list[list[Student]]:
        directory = Directory(self._everyone)
        # Moodle's participant numbers mean nothing outside its worksheet.
        by_id = [directory.find(each.id) if self._maximum or each.platform != "moodle" else [] for each in students]
        shares_ids = any(by_id)  # in which case a name with another id is a namesake
        matches = []
        for student, found in zip(students, by_id, strict=True):
            names = [] if student.id and shares_ids else [student.name, *student.aliases]
            tries = [directory.find(student.email), [each for each in found if each.id == student.id], found]
            matches.append(next(filter(None, [*tries, *map(directory.find, names)]), []))
        return matches

    def _person(self, at: int, row: list[str]) -> Student:
        cells = {kind: [row[index] for index in columns if row[index]] for kind, columns in self._columns.items()}
        if self._maximum:  # its titles are in the course's language, but its order is fixed
            cells["id"] = [_PARTICIPANT.sub(r"\1", row[0]), *cells["id"]]
            cells["email"] = [cell for cell in row[2 : self._maximum] if "@" in cell]
            cells["name"] = [row[1]] if cells["email"] else cells["name"]
        ids = cells["id"]
        email = next(iter(cells["email"]), "")
        name = next(iter([*cells["name"], *filter(None, [" ".join(cells["first"] + cells["last"])]), *ids, email]))
        parts = words(name)
        joined = ["".join(parts), "".join(parts[-1:] + parts[:-1])]  # as in Canvas's file names
        return Student(name, next(iter(ids), ""), email, f"row {at}", aliases=ids[1:] + joined)


def _moodle_maximum(sheet: sheets.Sheet) -> int:
    """The column of a worksheet's maximum grade, which follows the grade's; 0 for any other sheet."""
    rows = list(sheet.rows.values())
    if not (rows and len(sheet.header) > 5 and all(_PARTICIPANT.fullmatch(row[0]) for row in rows)):
        return 0
    for column in range(len(sheet.header) - 1, 2, -1):
        if sheets.decimal(rows[0][column]) and all(row[column] == rows[0][column] for row in rows):
            return column
    return 0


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
