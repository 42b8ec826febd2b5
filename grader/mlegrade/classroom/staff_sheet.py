"""What sheets of adjustments and of extensions share: known columns, and a student in each row."""

from collections.abc import Collection
from pathlib import Path

from .. import sheets
from ..errors import UsageError
from ..people import Directory, Student

_STUDENT_TITLES = ("student", "studentname", "name", "fullname", "id", "studentid", "sid", "email", "folder")


class StaffSheet:
    def __init__(
        self, path: Path, titles: dict[str, tuple[str, ...]], optional: Collection[str], directory: Directory
    ) -> None:
        """`titles` has what each column may be called, the best first."""
        self.sheet = sheets.read(path, {*_STUDENT_TITLES, *(title for each in titles.values() for title in each)})
        self._directory = directory
        self._wanted = ["student", *(f"{name} (if any)" if name in optional else name for name in titles)]
        self._first("student", _STUDENT_TITLES, is_needed=True)
        self._student_columns = [column for title in _STUDENT_TITLES for column in self.sheet.columns([title])]
        self.columns = {name: self._first(name, each, name not in optional) for name, each in titles.items()}

    def cell(self, row: int, name: str) -> str:
        return self.sheet.cell(row, self.columns[name])

    def student(self, row: int) -> Student:
        """Whom the row is about. A second column, such as an id, tells namesakes apart."""
        labels = [cell for column in self._student_columns if (cell := self.sheet.cell(row, column))]
        who, *others = labels or [""]
        found = self._directory.find(who)
        if not found:
            raise self.sheet.error(row, f"there is no student {who!r}; use a name, id or email from gradebook.csv")
        for label in others:
            if keys := {each.key for each in self._directory.find(label)}:
                found = [each for each in found if each.key in keys]
            if not found:
                raise self.sheet.error(row, f"{who!r} and {label!r} are different students")
        if len(found) > 1:
            choices = " or ".join(repr(self._own_label(student)) for student in found[:5])
            raise self.sheet.error(row, f"{who!r} could be {len(found)} students; write {choices}")
        return found[0]

    def notices(self) -> list[str]:
        """Of what has been typed and is not read."""
        sheet, used = self.sheet, {*self._student_columns, *self.columns.values()}
        unread = [column for column in range(len(sheet.header)) if column not in used]
        titles = [repr(sheet.header[column]) for column in unread if any(sheet.cells(column).values())]
        if not titles:
            return []
        return [
            f"In {sheet.name}, nothing is read from {', '.join(titles)}; its columns are {', '.join(self._wanted)}."
        ]

    def _own_label(self, student: Student) -> str:
        return student.folder if len(self._directory.find(student.folder)) == 1 else student.key

    def _first(self, name: str, titles: tuple[str, ...], is_needed: bool) -> int | None:
        found = next(filter(None, (self.sheet.columns([title]) for title in titles)), [])
        if len(found) > 1 or (is_needed and not found):
            header = ", ".join(self._wanted)
            raise UsageError(f"{self.sheet.name} needs one column {name!r}; its header should be {header}")
        return found[0] if found else None
