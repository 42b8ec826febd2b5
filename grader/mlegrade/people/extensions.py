"""Reads a sheet of students' own due dates."""

from datetime import datetime
from pathlib import Path

from ..errors import UsageError
from . import dates
from .directory import Directory
from .staff_sheet import SheetRow, SheetRows, StaffSheet, whom

_TITLES: dict[str, tuple[str, ...]] = {
    "due": ("due", "duedate", "newdue", "newduedate", "deadline", "extension", "until", "date"),
    "time": ("time", "duetime"),
}


def read(path: Path, directory: Directory, usual: datetime | None) -> SheetRows:
    """`usual` is when the work is due for everyone else."""
    table = StaffSheet(path, _TITLES, ["time"])
    rows, notices = [], table.notices()
    first_rows: dict[object, tuple[int, datetime]] = {}
    for at in table.sheet.verbatim:
        if not table.cell(at, "due"):
            continue
        labels = table.labels(at)
        try:
            due = dates.read(f"{table.cell(at, 'due')} {table.cell(at, 'time')}".strip(), usual)
        except dates.DateError as error:
            raise table.sheet.error(at, str(error)) from None
        first, first_due = first_rows.setdefault(whom(labels, directory), (at, due))
        if first_due != due:
            raise table.sheet.error(at, f"row {first} gives {labels[0]!r} another date; keep one")
        if usual and due < usual:
            notices.append(f"In {table.sheet.name}, row {at} is before the due date, so it changes nothing.")
        rows.append(SheetRow(labels, due=due))
    return SheetRows(rows, notices)


def refuse_differences(sheets: list[tuple[str, list[SheetRow]]], directory: Directory) -> None:
    """Each sheet comes with its name."""
    first: dict[object, tuple[str, SheetRow]] = {}
    for name, rows in sheets:
        for row in rows:
            other_name, other = first.setdefault(whom(row.labels, directory), (name, row))
            if other.due != row.due:
                raise UsageError(f"{other_name} and {name} give {row.labels[0]} different dates; keep one of the rows")
