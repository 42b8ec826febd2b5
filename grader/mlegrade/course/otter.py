"""Reads a source notebook in Otter's format, which is also ours."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ..assignment import QuestionSettings, Settings
from ..ipynb import Notebook
from ..worksheet import Exercise, Seeding, SourceCell
from . import markers, otter_blocks, otter_tests, settings
from .draft import Draft
from .otter_blocks import BlockCell, table
from .otter_tests import Case

_PLACEHOLDER = "_Type your answer here, replacing this text._"
_QUESTION_KEYS = {"name", "points", "manual", "check_cell", "export", "all_or_nothing"}
# Otter's keys that change neither marks nor what students must be given.
_IDLE_KEYS = """
    name config_file init_cell check_all_cell export_cell solutions_pdf template_pdf environment
    run_tests save_environment requirements overwrite_requirements python_version runs_on variables ignore_modules
    strip_solutions_from_all_cells channel_priority_strict exclude_conda_defaults
""".split()


class _Tests(msgspec.Struct):
    ok_format: bool = True


class _Seed(msgspec.Struct):
    variable: str | None = None
    autograder_value: int | None = None
    student_value: int | None = None


class _Generate(msgspec.Struct):
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = None
    score_threshold: float | None = None
    show_hidden: bool = False
    plugins: list[Any] | None = None


class _Config(msgspec.Struct):
    files: list[str] | None = None
    student_files: list[str] | None = None
    autograder_files: list[str] | None = None
    tests: _Tests | None = None
    seed: _Seed | int | None = None  # a number is our own setting
    generate: _Generate | bool | None = None
    show_question_points: bool = False
    plugins: list[Any] | None = None


@dataclass
class _OpenQuestion:
    """A question whose END has not come yet."""

    label: str
    config: dict[str, Any]
    prose: list[str] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    has_prompt: bool = False


def read(path: Path, notebook: Notebook) -> Draft:
    draft = Draft(path)
    cells = list(otter_blocks.sort(notebook, draft))
    reader = _OtterReader(draft, _config(draft, [each for each in cells if each.role == "CONFIG"]))
    for found in cells:
        try:
            reader.add(found)
        except markers.MarkerError as error:
            raise draft.fault(found.label, error) from None
    reader.finish()
    return draft


def _config(draft: Draft, cells: list[BlockCell]) -> _Config:
    """Otter's own settings. Ours go into the draft."""
    keys: dict[str, Any] = {}
    config = _Config()
    for label, cell, _ in cells:
        own = table(cell.source, label, draft)
        if own.get("config_file"):
            try:
                text = (draft.path.parent / str(own["config_file"])).read_text("utf-8-sig")
            except (OSError, UnicodeError):
                raise draft.fault(label, f"its config_file, {own['config_file']}, cannot be read") from None
            own = _merged(table(text, f"{label}, {own['config_file']}", draft), own)
        keys = _merged(keys, own)
        try:
            config = msgspec.convert(keys, _Config)
        except msgspec.ValidationError as error:
            raise draft.fault(label, error) from None
        generate = config.generate if isinstance(config.generate, _Generate) else _Generate()
        if config.plugins or generate.plugins:
            raise draft.fault(label, "it uses Otter's plugins, which can change marks and cannot be run here")
        if generate.score_threshold is not None:
            raise draft.fault(label, "score_threshold cannot be applied here; remove it, and apply it to the gradebook")
        ours = {key: keys[key] for key in keys.keys() - _Config.__struct_fields__ if key in Settings.__struct_fields__}
        settings.convert({"title": "", "seed": 0} | ours | {"questions": {}}, f"{draft.path}, {label}")
        draft.settings = ours
        for key in sorted(own.keys() - {*ours, *_Config.__struct_fields__, *_IDLE_KEYS}):
            draft.remark(label, f"{key} is no setting of Otter's or of ours, so it has no effect")
    return config


def _merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    both = {key: earlier[key] | later[key] for key in later if type(earlier.get(key)) is type(later[key]) is dict}
    return earlier | later | both


class _OtterReader:
    def __init__(self, draft: Draft, config: _Config) -> None:
        self._draft, self._config = draft, config
        self._generate = config.generate if isinstance(config.generate, _Generate) else _Generate()
        self._seed = config.seed if isinstance(config.seed, _Seed) else _Seed()
        self._question = _OpenQuestion("", {})
        self._ended: dict[str, _OpenQuestion] = {}

    def add(self, found: BlockCell) -> None:
        label, cell, role = found
        question = self._question
        if role == "BEGIN":
            self._question = _OpenQuestion(label, table(cell.source, label, self._draft))
        elif role == "END":
            self._end(question)
            self._question = _OpenQuestion("", {})
        elif role == "TESTS" and cell.source.strip():
            is_doctest = (self._config.tests or _Tests()).ok_format
            hidden_as: Any = "after_published" if self._generate.show_hidden else "hidden"
            question.cases.append(otter_tests.read(found, self._draft, is_doctest, hidden_as))
        elif role == "SOLUTION" and cell.kind != "code" and "otter_include" not in cell.metadata.get("tags", ()):
            if _is_by_hand(question.config) and not question.has_prompt:
                self._give(SourceCell("markdown", label, _PLACEHOLDER, role="answer"))
                question.has_prompt = True
        elif role not in ("CONFIG", "TESTS"):
            question.has_prompt |= role == "PROMPT"
            self._give(self._source_cell(found))

    def finish(self) -> None:
        draft, config = self._draft, self._config
        draft.settings["files"] = [*(config.files or []), *(config.student_files or [])]
        draft.secret_files, draft.shows_points = config.autograder_files or [], config.show_question_points
        if isinstance(config.seed, int):
            draft.settings["seed"] = config.seed
        if self._seed.variable and self._seed.autograder_value is not None:
            draft.seeding = Seeding(self._seed.autograder_value, self._seed.variable)
        elif self._generate.seed is not None:
            draft.seeding = Seeding(self._generate.seed, self._generate.seed_variable or "")
        tests = [test for exercise in draft.exercises.values() for test in exercise.tests]
        if self._generate.points_possible and (total := sum(test.points for test in tests)):
            for test in tests:
                test.points *= self._generate.points_possible / total

    def _source_cell(self, found: BlockCell) -> SourceCell:
        label, cell, role = found
        text = markers.without_ignored(cell.source)
        is_answer = role == "PROMPT" or (role == "SOLUTION" and cell.kind == "code")
        if cell.kind != "code":
            return SourceCell(
                cell.kind, label, text, "", "answer" if is_answer else "given", attachments=cell.attachments()
            )
        starter = text
        if role == "SOLUTION" or markers.has_solution(text):  # a stray solution must not reach students either
            starter, is_answer = markers.starter(text), True
        if self._seed.variable:
            assigned = rf"(?m)^(\s*{re.escape(self._seed.variable)})\s*=(?!=).*"
            starter = re.sub(assigned, rf"\1 = {self._seed.student_value}", starter)
        return SourceCell("code", label, starter, text, "answer" if is_answer else "given")

    def _give(self, cell: SourceCell) -> None:
        if cell.role == "answer":
            self._question.cells.append(len(self._draft.cells))
        elif cell.kind == "markdown" and not self._question.cells:
            self._question.prose.append(cell.starter)
        self._draft.cells.append(cell)

    def _end(self, question: _OpenQuestion) -> None:
        draft, config, label = self._draft, question.config, question.label
        name = str(config.get("name") or "").strip()
        if not name:
            raise draft.fault(label, "the question has no name; add a line such as `name: q1`")
        if "/" in name:
            raise draft.fault(label, f"a question's name cannot hold a slash, as {name} does")
        if earlier := self._ended.get(name):
            draft.remark(label, f"{name} is the name of {earlier.label} too, so the two are one question, tested here")
            question.cases[:0], question.cells[:0] = earlier.cases, earlier.cells
        self._ended[name] = question
        ours = {key: config[key] for key in config.keys() - _QUESTION_KEYS if key in QuestionSettings.__struct_fields__}
        for key in sorted(config.keys() - _QUESTION_KEYS - ours.keys()):
            draft.remark(label, f"{key} is no setting of Otter's or of ours, so it has no effect")
        settings.convert_question(name, ours, f"{draft.path}, {label}")
        try:
            points = otter_tests.share_points(config.get("points"), question.cases)
        except (ValueError, TypeError) as error:
            raise draft.fault(label, f"question {name}: {error}") from None
        for case, share in zip(question.cases, points, strict=True):
            case.test.points = share
        rubric = ours.pop("rubric", []) if _is_by_hand(config) else []
        if question.cases:
            tests = [case.test for case in question.cases]
            draft.exercises[name] = Exercise(question.cells, len(draft.cells), tests)
            draft.exercises[name].is_all_or_nothing = bool(config.get("all_or_nothing"))
            draft.questions[name] = ours | ({"kind": "code"} if ours.get("kind") == "written" else {})
        if _is_by_hand(config):
            self._add_written(name, question, rubric)
        elif not question.cases:
            draft.remark(label, f"{name} has no tests and is not `manual: true`, so it is not marked")

    def _add_written(self, name: str, question: _OpenQuestion, rubric: list[Any]) -> None:
        """It is worth what its tests, if it has any, leave of its points."""
        draft, total = self._draft, question.config.get("points")
        left = total - sum(case.test.points for case in question.cases) if isinstance(total, int | float) else 0
        if left > 1e-9:
            name = f"{name} by hand" if question.cases else name
            draft.exercises[name] = Exercise(question.cells, len(draft.cells), prompt="\n\n".join(question.prose))
            draft.questions[name] = {"kind": "written", "points": left, "rubric": rubric}
        else:
            cause = "its tests take all of its points" if question.cases else "it has no points"
            draft.remark(question.label, f"{name} is not marked by hand, as {cause}")


def _is_by_hand(config: dict[str, Any]) -> bool:
    return bool(config.get("manual")) or config.get("kind") == "written"
