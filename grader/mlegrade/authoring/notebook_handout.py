"""Lays out the students' copy of a source notebook. It is made afresh, without the saved outputs and the metadata."""

import json
from typing import Any

from nbformat import v4

from ..assignment import Assignment
from ..handout_text import wording
from ..worksheet import SourceCell, Worksheet
from . import handout

_NEW_CELL: dict[str, Any] = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}


def notebook(assignment: Assignment) -> bytes:
    worksheet = assignment.worksheet
    assert worksheet
    cells = [new_cell("markdown", wording.beside_a_notebook(assignment)), new_cell("code", "import selfcheck")]
    for index in range(len(worksheet.cells) + 1):
        due = [name for name in worksheet.exercises if _check_goes_before(worksheet, name) == index]
        cells += [new_cell("code", f"selfcheck.check({json.dumps(name)})") for name in due]
        if index < len(worksheet.cells):
            asked = [name for name, exercise in worksheet.exercises.items() if exercise.cells[:1] == [index]]
            cells += [new_cell("markdown", text) for name in asked if (text := _instructions(assignment, name))]
            cells.append(_given(worksheet.cells[index]))
    cells += [new_cell("markdown", wording.HANDING_IN), new_cell("code", "selfcheck.check_saved()")]
    return handout.saved(cells)


def _check_goes_before(worksheet: Worksheet, question: str) -> int | None:
    exercise = worksheet.exercises[question]
    if not any(test.visibility == "visible" for test in exercise.tests):
        return None
    has_test_cell = any(cell.role == "test" and cell.label == exercise.tests[0].label for cell in worksheet.cells)
    return exercise.place + has_test_cell


def _instructions(assignment: Assignment, name: str) -> str:
    """What the settings know and the author's prose need not repeat, such as a question's choices."""
    return "" if name in assignment.written else wording.instructions(assignment, name, in_notebook=True)


def _given(source: SourceCell) -> Any:
    cell = new_cell(source.kind, source.starter)
    if source.id:
        cell.metadata["nbgrader"] = {"grade_id": source.id}
    if source.attachments:
        cell["attachments"] = source.attachments
    return cell


def new_cell(kind: str, text: str) -> Any:
    return _NEW_CELL.get(kind, v4.new_markdown_cell)(text)
