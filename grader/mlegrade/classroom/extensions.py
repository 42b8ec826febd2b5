"""Reads a sheet of students' own due dates."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..people import Directory
from . import dates
from .staff_sheet import StaffSheet

_TITLES: dict[str, tuple[str, ...]] = {
    "due": ("due", "duedate", "newdue", "newduedate", "deadline", "extension", "until", "date"),
    "time": ("time", "duetime"),
}


class Extensions(NamedTuple):
    dues: dict[str, datetime]  # by student
    notices: list[str]


def read(path: Path, directory: Directory, usual: datetime | None) -> Extensions:
    """`usual` is when the work is due for everyone else."""
    table = StaffSheet(path, _TITLES, ["time"], directory)
    dues: dict[str, datetime] = {}
    first_rows: dict[str, int] = {}
    for at in table.sheet.verbatim:
        student = table.student(at)
        if not table.cell(at, "due"):
            continue
        try:
            due = dates.read(f"{table.cell(at, 'due')} {table.cell(at, 'time')}".strip(), usual)
        except dates.DateError as error:
            raise table.sheet.error(at, str(error)) from None
        first = first_rows.setdefault(student.key, at)
        if dues.setdefault(student.key, due) != due:
            raise table.sheet.error(at, f"row {first} gives {student.name!r} another date; keep one")
    return Extensions(dues, table.notices())
