"""The marks and comments that staff give by hand."""

from pathlib import Path

from ..errors import UsageError
from ..results import Adjustment
from . import sheets
from .students import Directory, Student

_COLUMNS = {
    "student": ("student", "studentname", "name", "id", "studentid", "email"),
    "question": ("question",),
    "points": ("points", "point", "score", "mark"),
    "comment": ("comment", "comments"),
}


def assign(path: Path, students: list[Student], questions: list[str]) -> None:
    sheet = sheets.read(path, {title for titles in _COLUMNS.values() for title in titles})
    columns = [_column(sheet, name) for name in _COLUMNS]
    directory = Directory(students)
    known = {"": "", "total": ""} | {name.casefold().replace("_", " "): name for name in questions}
    seen: dict[tuple[str, str], int] = {}
    for number, row in sheet.rows.items():
        who, asked, points, comment = ("" if column is None else row[column] for column in columns)
        found = directory.find(who)
        question = asked if asked in questions else known.get(asked.casefold().replace("_", " "))
        value = sheets.decimal(points)
        if not found:
            raise sheet.error(number, f"there is no student {who!r}; use a name, id or email from gradebook.csv")
        if len(found) > 1:
            choices = " or ".join(repr(student.folder) for student in found[:5])
            raise sheet.error(number, f"{who!r} could be {len(found)} students; write {choices}")
        if question is None:
            raise sheet.error(number, f"there is no question {asked!r}; use total or one of {', '.join(questions)}")
        if points and value is None:
            raise sheet.error(number, f"{points!r} is not a mark; give the new mark itself, such as 7 or 7.5")
        if value is not None and not asked:
            raise sheet.error(number, "the question is empty; name one, or write total to set the whole mark")
        if points or comment:
            if (first := seen.setdefault((found[0].folder, question), number)) != number:
                raise sheet.error(number, f"row {first} is also about {question or 'the total'} for {who!r}; keep one")
            found[0].adjustments.append(Adjustment(question, value, comment))


def _column(sheet: sheets.Sheet, name: str) -> int | None:
    found = next(filter(None, (sheet.columns([title]) for title in _COLUMNS[name])), [])
    if len(found) > 1 or not (found or name == "comment"):
        raise UsageError(f"{sheet.path} needs one column {name!r}; its header should be {', '.join(_COLUMNS)}")
    return found[0] if found else None
