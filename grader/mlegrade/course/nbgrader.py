"""Reads a source notebook in nbgrader's format, where each cell that has points is a question."""

import ast
import re
from pathlib import Path
from typing import Any

from ..errors import AuthorError
from ..ipynb import Notebook, NotebookCell
from ..worksheet import EXPECT, CellTest, Exercise, SourceCell
from .draft import Draft
from .markers import MarkerError, Region

_CONFIG = "nbgrader_config.py"
_DEFAULTS: dict[str, Any] = {
    "begin_solution_delimeter": "BEGIN SOLUTION",
    "end_solution_delimeter": "END SOLUTION",
    "begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "end_test_delimeter": "END HIDDEN TESTS",
    "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "end_mark_scheme_delimeter": "END MARK SCHEME",
    "code_stub": {"python": "# YOUR CODE HERE\nraise NotImplementedError()"},
    "text_stub": "YOUR ANSWER HERE",
}
_AUTOTEST = re.compile(r"(?m)^(?P<indent>[ \t]*)#+ *(?P<hashed>HASHED +)?AUTOTEST\b(?P<expressions>.*)")


def is_nbgrader(notebook: Notebook) -> bool:
    return any(_flags(cell).get("grade") or _flags(cell).get("task") for cell in notebook.cells)


def read(path: Path, notebook: Notebook) -> Draft:
    reader = _NbgraderReader(Draft(path, tests_share_names=True), _course_config(path))
    for number, cell in enumerate(notebook.cells, 1):
        try:
            reader.add(f"cell {number}", cell)
        except MarkerError as error:
            raise reader.draft.fault(f"cell {number}", error) from None
    return reader.draft


def _flags(cell: NotebookCell) -> dict[str, Any]:
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def _course_config(path: Path) -> dict[str, Any]:
    """The delimiters and stubs. The course's file is Python, so it is read and never run."""
    config = dict(_DEFAULTS)
    for file in [folder / _CONFIG for folder in path.parents[:3] if (folder / _CONFIG).is_file()][:1]:
        try:
            for node in ast.walk(ast.parse(file.read_bytes())):
                match node:
                    case ast.Assign([ast.Attribute(_, key)], value) if key in config:
                        config[key] = ast.literal_eval(value)
        except (SyntaxError, ValueError):
            raise AuthorError(f"{file}: its delimiters and stubs must be written out, as it is not run") from None
    return config


class _NbgraderReader:
    def __init__(self, draft: Draft, config: dict[str, Any]) -> None:
        def region(name: str, key: str) -> Region:
            return Region(name, *(re.escape(config[f"{side}_{key}_delimeter"]) for side in ("begin", "end")))

        self.draft = draft
        self._solution = region("SOLUTION", "solution")
        self._hidden = region("HIDDEN TESTS", "test")
        self._scheme = region("MARK SCHEME", "mark_scheme")
        self._code_stub = config["code_stub"].get("python", _DEFAULTS["code_stub"]["python"])
        self._text_stub = config["text_stub"]
        self._prose: list[str] = []  # since the last cell that has points
        self._labels: dict[str, str] = {}  # by grade_id

    def add(self, label: str, cell: NotebookCell) -> None:
        draft, flags = self.draft, _flags(cell)
        is_graded, is_answer, is_task = (bool(flags.get(key)) for key in ("grade", "solution", "task"))
        is_test = is_graded and not is_answer and not is_task
        if (
            "checksum" in flags
            and is_answer
            and self._code_stub in cell.source
            and not self._solution.occurs_in(cell.source)
        ):
            raise draft.fault(label, "this is the copy that students get; give the notebook in source/ instead")
        if is_test and cell.kind != "code":
            raise draft.fault(label, f"autograder tests need a code cell, and this is a {cell.kind} cell")
        if self._solution.occurs_in(cell.source) and not is_answer:
            raise draft.fault(label, "it has a solution region, and is not marked as an answer")
        if self._hidden.occurs_in(cell.source) and not is_graded:
            raise draft.fault(label, "it has hidden tests, and is not marked as autograder tests")
        visible = self._scheme.replaced(self._hidden.replaced(cell.source))
        given = SourceCell(cell.kind, label, visible, visible if cell.kind == "code" else "")
        given.id, given.is_locked = str(flags.get("grade_id") or ""), is_test or bool(flags.get("locked"))
        given.attachments = cell.attachments()
        if is_answer:
            given.role, given.is_locked, given.starter = "answer", False, self._starter(cell.kind, visible)
        elif is_test:
            given.role = "test"
        elif cell.kind == "markdown":
            self._prose.append(visible)
        if is_test:
            self._add_tests(self._name(given), cell.source, given, self._points(label, flags))
        elif is_graded or is_task:
            self._add_written(self._name(given), given, self._points(label, flags))
        draft.cells.append(given)

    def _starter(self, kind: str, text: str) -> str:
        stub: str = self._code_stub if kind == "code" else self._text_stub
        cut = self._solution.replaced(text, lambda _: stub)
        return cut if self._solution.occurs_in(text) else stub

    def _name(self, cell: SourceCell) -> str:
        if not cell.id:
            raise self.draft.fault(cell.label, "it has points, and no grade_id")
        if (first := self._labels.setdefault(cell.id, cell.label)) != cell.label:
            raise self.draft.fault(cell.label, f"its grade_id, {cell.id}, is that of {first} too")
        return cell.id

    def _points(self, label: str, flags: dict[str, Any]) -> float:
        try:
            if 0 <= (points := float(flags.get("points") or 0)) < 1e9:
                return points
        except (TypeError, ValueError):
            pass
        raise self.draft.fault(label, f"its points, {flags['points']!r}, must be a number that is not negative")

    def _add_tests(self, name: str, source: str, cell: SourceCell, points: float) -> None:
        """The whole cell earns the points. If some of it is hidden, the rest is a test of its own, for none."""
        tests = [CellTest(cell.label, _with_autotests(source, are_hashed_kept=True), points, result="score")]
        visible = _with_autotests(cell.starter, are_hashed_kept=False)
        if visible != tests[0].code:
            tests[0].visibility = "after_published"
            if re.search(r"(?m)^\s*[^#\s]", visible):
                tests.insert(0, CellTest(cell.label, visible))
        self.draft.exercises[name] = Exercise([], len(self.draft.cells), tests)
        self.draft.questions[name], self._prose = {}, []

    def _add_written(self, name: str, cell: SourceCell, points: float) -> None:
        draft, index = self.draft, len(self.draft.cells)
        if points:
            cells = [index] if cell.role == "answer" else []  # a task is done in cells of the student's own
            draft.exercises[name] = Exercise(cells, index + 1, prompt="\n\n".join(self._prose[-3:]))
            draft.questions[name] = {"kind": "written", "points": points}
        else:
            draft.remark(cell.label, f"{name} is not marked by hand, as it has no points")
        self._prose = []


def _with_autotests(code: str, are_hashed_kept: bool) -> str:
    """Each expression of an AUTOTEST line must have the value that it has in the solution."""

    def instantiated(line: re.Match[str]) -> str:
        if line["hashed"] and not are_hashed_kept:
            return ""
        expressions = filter(None, map(str.strip, line["expressions"].split(";")))
        return line["indent"] + "; ".join(f"{EXPECT}(({each}), places=2)" for each in expressions)

    return _AUTOTEST.sub(instantiated, code)
