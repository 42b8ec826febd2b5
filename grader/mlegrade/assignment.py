"""An assignment's settings, and the course that holds it."""

import ast
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from .errors import AuthorError, UsageError
from .results import Kind, RubricItem

SETTINGS = "assignment.toml"
VISIBLE_CHECKS = "test_visible.py"
HIDDEN_CHECKS = "test_hidden.py"
HANDOUT = "handout.md"
PACKAGE = Path(__file__).resolve().parent

_Positive = Annotated[float, Meta(gt=0)]
Outline = dict[str, list[str] | None]  # each question's parameters; None for a variable


class _Table(Struct, forbid_unknown_fields=True):
    pass


class Plot(_Table):
    vary: str
    to: float
    start: float = field(default=0.0, name="from")


class Question(_Table):
    kind: Kind = "code"
    choices: dict[str, str] = {}
    symbols: dict[str, tuple[float, float]] = {}  # a formula's, each with the range in which it is tried
    points: _Positive | None = None  # a written answer's
    rubric: list[RubricItem] = []
    builds_on: list[str] = []
    forbid: list[str] = []
    slope_of: str = ""
    plot: Plot | None = None


class Late(_Table):
    percent_per_day: Annotated[float, Meta(ge=0, le=100)]
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    due: datetime | None = None


class Settings(_Table):
    title: str
    seed: int
    questions: dict[str, Question]
    points: _Positive = 100
    packages: list[str] = field(default_factory=lambda: ["numpy", "scipy"])
    files: list[str] = []  # beside the settings; answers find them in their working folder
    python: Annotated[str, Meta(pattern=r"^3\.\d+$")] = "3.13"  # on Gradescope
    seconds_per_call: _Positive = 3
    seconds_per_submission: _Positive = 480
    late: Late | None = None
    max_attempts: Annotated[int, Meta(gt=0)] | None = None


class Assignment(Struct):
    folder: Path
    settings: Settings
    outline: Outline
    others: dict[str, Outline] | None = None  # given in a kit, which has no course to read

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def course(self) -> Path:
        return self.folder.parents[1]

    @property
    def reference(self) -> Path:
        return reference_file(self.folder)

    @property
    def written(self) -> dict[str, Question]:
        """The questions that a person marks. They are not in the outline."""
        return {name: each for name, each in self.settings.questions.items() if each.kind == "written"}

    def files(self) -> dict[str, bytes]:
        """The course's files that go with the work, by path."""
        return {name: (self.folder / name).read_bytes() for name in self.settings.files}

    def signature(self, question: str) -> str:
        parameters = self.outline[question]
        return question if parameters is None else f"{question}({', '.join(parameters)})"

    def helpers(self, question: str) -> list[str]:
        """Every question that this one may build on, directly or not."""
        direct = self.settings.questions[question].builds_on
        below = {name for helper in direct for name in [helper, *self.helpers(helper)]}
        return [name for name in self.outline if name in below]

    def other_outlines(self) -> dict[str, Outline]:
        if self.others is None:
            self.others = {}
            for folder in assignment_folders(self.course):
                try:
                    if folder != self.folder:
                        self.others[folder.name] = load(folder).outline
                except AuthorError:
                    continue  # one still being written must not stop this one
        return self.others


def built_in_course() -> Path:
    checkout = PACKAGE.parents[1]
    is_checkout = PACKAGE.parent.name == "grader" and is_course(checkout)
    return checkout if is_checkout else PACKAGE / "course"


def is_course(folder: Path) -> bool:
    return (folder / "reference").is_dir() and bool(assignment_folders(folder))


def current_course() -> Path:
    here = Path.cwd()
    return next(filter(is_course, [here, *here.parents]), None) or built_in_course()


def assignment_folders(course: Path) -> list[Path]:
    return sorted(path.parent for path in course.glob(f"assignments/*/{SETTINGS}"))


def reference_file(folder: Path) -> Path:
    return folder.parents[1] / "reference" / f"{folder.name}.py"


def find(name: str) -> Assignment:
    """The assignment with this name in the current course, or at this path."""
    folders = {folder.name: folder for folder in assignment_folders(current_course())}
    if name in folders:
        return load(folders[name])
    if Path(name, SETTINGS).is_file():
        return load(Path(name).resolve())
    raise UsageError(f"there is no assignment {name!r}; this course has {', '.join(folders)}")


def load(folder: Path) -> Assignment:
    path = folder / SETTINGS
    try:
        table = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
        questions = table.get("questions")
        for name, question in questions.items() if isinstance(questions, dict) else ():
            try:
                msgspec.convert(question, Question)
            except msgspec.ValidationError as error:
                misplaced = isinstance(question, dict) and question.keys() & set(Settings.__struct_fields__)
                hint = "; move it above the first [table]" if misplaced else ""
                raise AuthorError(f"{path}: question {name}: {error}{hint}") from None
        settings = msgspec.convert(table, Settings)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise AuthorError(f"{path}: {error}") from None
    assignment = Assignment(folder, settings, _outline(reference_file(folder), settings))
    if problem := _inconsistency(assignment):
        raise AuthorError(f"{path}: {problem}")
    return assignment


@cache
def definitions(reference: Path) -> dict[str, ast.stmt]:
    """The reference's top-level functions, variables, classes and their methods (`Model.step`), read without running it."""
    try:
        tree = ast.parse(reference.read_bytes())
    except OSError:
        raise AuthorError(f"{reference}: the assignment's reference is missing") from None
    except SyntaxError as error:
        raise AuthorError(f"{reference}, line {error.lineno}: {error.msg}") from None
    found: dict[str, ast.stmt] = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = node
        elif isinstance(node, ast.ClassDef):
            found[node.name] = node
            found |= {f"{node.name}.{each.name}": each for each in node.body if isinstance(each, ast.FunctionDef)}
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            found[ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)] = node
    return found


def _outline(reference: Path, settings: Settings) -> Outline:
    outline: Outline = {}
    for name, question in settings.questions.items():
        if question.kind == "written":
            continue
        node = definitions(reference).get(name)
        if node is None:
            raise AuthorError(f"{reference}: {SETTINGS} asks for {name}, which is not defined here")
        outline[name] = [arg.arg for arg in node.args.args] if isinstance(node, ast.FunctionDef) else None
    return outline


def _inconsistency(assignment: Assignment) -> str:
    settings = assignment.settings
    if not settings.questions:
        return "there are no questions"
    if settings.late and settings.late.due and not settings.late.due.tzinfo:
        return "late.due needs a time zone, as in 2027-03-01T23:59:00-08:00"
    earlier: list[str] = []
    for name, question in settings.questions.items():
        for helper in filter(None, [*question.builds_on, question.slope_of]):
            if helper not in earlier:  # which also rules out cycles
                return f"{name} builds on {helper}, which is not an earlier question"
        if question.plot and question.plot.vary not in (assignment.outline[name] or []):
            return f"the plot of {name} varies {question.plot.vary}, which is not one of its parameters"
        for shortcut in question.forbid:
            if not re.fullmatch(r"\w+(\.\w+)*", shortcut):
                return f"{name} forbids {shortcut!r}, which is not a name such as scipy.optimize"
        earlier.append(name)
    return ""
