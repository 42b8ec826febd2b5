"""An assignment's settings, and the course that holds it."""

import ast
import re
import sys
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from . import limits
from .errors import AuthorError, UsageError
from .question import Question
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


class QuestionSettings(_Table):
    kind: Kind = "code"
    choices: dict[str, str] = {}
    symbols: dict[str, tuple[float, float]] = {}  # a formula's, each with the range in which it is tried
    points: _Positive | None = None  # a written answer's
    rubric: list[RubricItem] = []
    builds_on: list[str] | None = None  # None lets an answer build on any other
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
    questions: dict[str, QuestionSettings]
    points: _Positive = 100
    packages: list[str] = field(default_factory=lambda: ["numpy", "scipy"])
    files: list[str] = []  # beside the settings; answers find them in their working folder
    python: Annotated[str, Meta(pattern=r"^3\.[1-9]\d$")] = "3.13"  # on Gradescope
    seconds_per_call: _Positive = 3
    seconds_per_submission: _Positive = 480
    late: Late | None = None
    max_attempts: Annotated[int, Meta(gt=0)] | None = None


class Assignment(Struct, dict=True):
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

    @cached_property
    def questions(self) -> list[Question]:
        """All of them, in the order of the settings."""
        return list(map(Question, self.settings.questions))

    @cached_property
    def checked(self) -> list[Question]:
        """The questions that checks mark."""
        return list(map(Question, self.outline))

    @property
    def written(self) -> dict[str, QuestionSettings]:
        """The questions that a person marks. They are not in the outline."""
        return {name: each for name, each in self.settings.questions.items() if each.kind == "written"}

    @property
    def roots(self) -> list[str]:
        """The names that a student defines: `Model` for the question `Model.step`."""
        return list(dict.fromkeys(question.root for question in self.checked))

    @property
    def packages(self) -> list[str]:
        """What answers may compute with: those that the settings allow, and any that the handout itself imports."""
        return list(dict.fromkeys([*self.settings.packages, *self._handout_imports]))

    @cached_property
    def _handout_imports(self) -> list[str]:
        path = self.folder / HANDOUT
        text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
        code = "\n".join(re.findall(r"(?ims)^```python[ \t]*\n(.*?)^```", text))
        own = {file.partition("/")[0].removesuffix(".py") for file in self.settings.files}
        always = {*sys.stdlib_module_names, *limits.DISPLAY_PACKAGES, *limits.BLANK_PACKAGES, *own}
        return [name for name in re.findall(r"(?m)^\s*(?:import|from) +(\w+)", code) if name not in always]

    def files(self) -> dict[str, bytes]:
        """The course's files that go with the work, by path."""
        return {name: (self.folder / name).read_bytes() for name in self.settings.files}

    def is_value(self, name: str) -> bool:
        """Whether the answer is a variable, a choice or a formula, and not code to be called."""
        return name in self.outline and self.outline[name] is None

    def signature(self, question: str) -> str:
        parameters = self.outline[question]
        return question if parameters is None else f"{question}({', '.join(parameters)})"

    def may_build_on(self, question: Question) -> list[Question]:
        """The answers that follow-through may replace for this one: any code, unless `builds_on` narrows that."""
        questions = self.settings.questions
        allowed: list[str] = [question]
        for name in allowed:
            direct = questions[name].builds_on
            if direct is None and name == question:
                direct = list(self.outline)
            allowed += [each for each in direct or [] if each not in allowed]
        return [
            name
            for name in self.checked
            if name in allowed[1:] and questions[name].kind == questions[question].kind == "code"
        ]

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
    folder = folder.absolute()  # checks run from within it
    path = folder / SETTINGS
    try:
        table = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
        questions = table.get("questions")
        for name, question in questions.items() if isinstance(questions, dict) else ():
            try:
                msgspec.convert(question, QuestionSettings)
            except msgspec.ValidationError as error:
                hint = _hint(name, question) if isinstance(question, dict) else ""
                raise AuthorError(f"{path}: question {name}: {error}{hint}") from None
        settings = msgspec.convert(table, Settings)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise AuthorError(f"{path}: {error}") from None
    assignment = Assignment(folder, settings, _outline(reference_file(folder), settings))
    if problem := _inconsistency(assignment):
        raise AuthorError(f"{path}: {problem}")
    return assignment


def _hint(name: str, question: dict[str, object]) -> str:
    """What the author of a question's table that cannot be read may have meant."""
    unknown = {key: value for key, value in question.items() if key not in QuestionSettings.__struct_fields__}
    if "tolerance" in unknown:
        return "; a tolerance goes in the check, as in agree.f(x, tolerance=1e-3)"
    if unknown.keys() & set(Settings.__struct_fields__):
        return "; move it above the first [table]"
    if methods := [key for key, value in unknown.items() if isinstance(value, dict)]:
        return f'; a method needs quotes, as in [questions."{name}.{methods[0]}"]'
    if isinstance(question.get("choices"), list):
        return '; give each choice a name, as in choices = { a = "...", b = "..." }'
    return ""


@cache
def definitions(reference: Path) -> dict[str, ast.stmt]:
    """The reference's functions, variables, classes and methods (as `Model.step`), read without running it."""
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
    for name in map(Question, settings.questions):
        if settings.questions[name].kind == "written":
            continue
        node = definitions(reference).get(name)
        if node is None:
            raise AuthorError(f"{reference}: {SETTINGS} asks for {name}, which is not defined here")
        if isinstance(node, ast.ClassDef):
            node = definitions(reference).get(f"{name}.__init__", node)
        outline[str(name)] = _parameters(node, is_method=bool(name.method) or node is not definitions(reference)[name])
    return outline


def _parameters(node: ast.stmt, is_method: bool) -> list[str] | None:
    if not isinstance(node, ast.FunctionDef):
        return [] if isinstance(node, ast.ClassDef) else None
    names = [arg.arg for arg in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    is_static = any(ast.unparse(decorator) == "staticmethod" for decorator in node.decorator_list)
    return names[1:] if is_method and not is_static else names


def _inconsistency(assignment: Assignment) -> str:
    settings = assignment.settings
    if not settings.questions:
        return "there are no questions"
    if settings.late and settings.late.due and not settings.late.due.tzinfo:
        return "late.due needs a time zone, as in 2027-03-01T23:59:00-08:00"
    for file in settings.files:
        if ".." in file.split("/") or Path(file).is_absolute() or not (assignment.folder / file).is_file():
            return f"files lists {file}, which is not a file in the assignment's folder"
        if file.casefold() in (SETTINGS, HIDDEN_CHECKS):
            return f"files lists {file}, which students must not be given"
    problems = (_question_inconsistency(assignment, name, settings.questions[name]) for name in assignment.questions)
    return next(filter(None, problems), "")


def _question_inconsistency(assignment: Assignment, name: Question, question: QuestionSettings) -> str:
    needs: dict[str, Kind] = {"choices": "choice", "symbols": "formula", "points": "written", "rubric": "written"}
    for key, kind in needs.items():
        if getattr(question, key) and question.kind != kind:
            hint = " The weights of its checks give its points; for the total, move it above the first [table]."
            return f'question {name} has {key}, which is only for kind = "{kind}".{hint if key == "points" else ""}'
    if question.kind == "written":
        return "" if question.points else f"the written question {name} needs its points"
    if question.kind != "code" and not assignment.is_value(name):
        return f"{name} is a {question.kind}, so the reference must assign it a string"
    for helper in filter(None, [*(question.builds_on or []), question.slope_of]):
        if helper == name or helper not in assignment.outline:
            return f"{name} builds on {helper}, which is not another question"
    if question.plot and question.plot.vary not in (assignment.outline[name] or []):
        return f"the plot of {name} varies {question.plot.vary}, which is not one of its parameters"
    for shortcut in question.forbid:
        if not re.fullmatch(r"\w+(\.\w+)*", shortcut):
            return f"{name} forbids {shortcut!r}, which is not a name such as scipy.optimize"
    return ""
