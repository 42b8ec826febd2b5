"""Reads an assignment from a source notebook, in either format."""

import re
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .. import ipynb, limits
from ..assignment import SETTINGS, Assignment, Outline
from ..errors import AuthorError
from ..question import Question
from ..worksheet import Worksheet
from . import data_files, exercises, folder, nbgrader, otter, otter_blocks, settings
from .draft import Draft
from .ownership import SourceStatement

_DEFAULTS: dict[str, Any] = {"seconds_per_call": 30}  # what nbgrader gives a cell; Otter has no limit
_USUAL_PACKAGES = ["numpy", "scipy", "pandas"]
# A notebook may import these, and they play no part in an answer.
_TOOLS = {"mlegrade", "otter", "nose", "nbgrader", "pytest", "google", "ipywidgets", "__future__", "__main__"}
_OWN_IMPORT = re.compile(r"(?m)^(from mlegrade(\.\w+)* import .*|import mlegrade\b.*)\n?")


def read(path: Path) -> Assignment:
    draft = _draft(path)
    for cell in (cell for cell in draft.cells if cell.kind == "code"):  # `agree`, for the author's own Jupyter
        cell.starter = _OWN_IMPORT.sub(_for_students, cell.starter)
        cell.solution = _OWN_IMPORT.sub(lambda found: _for_students(found) or "\n", cell.solution)
    for cell in draft.cells:  # a picture may have been pasted into a solution
        cell.attachments = {name: each for name, each in cell.attachments.items() if _shows(cell.starter, name)}
    beside = _settings_beside(draft)
    lines = exercises.complete(draft)
    _add_questions_settings(draft, beside.pop("questions", {}))
    table: dict[str, Any] = _DEFAULTS | {"title": _title(draft), "seed": _seed(draft)} | draft.settings | beside
    files, secret_files = _files(draft, [*draft.settings.get("files", []), *beside.get("files", [])])
    outputs = data_files.made_by(line.statement.node for line in lines if line.role != "test")
    table["files"], secret_files = ([name for name in each if name not in outputs] for each in (files, secret_files))
    table["packages"] = _packages(
        draft, lines, table.get("packages", _USUAL_PACKAGES), [*table["files"], *secret_files]
    )
    tests = [test for exercise in draft.exercises.values() for test in exercise.tests]
    total = sum(test.points for test in tests) + sum(each.get("points", 0) for each in draft.questions.values())
    if not draft.questions:
        raise AuthorError(f"{path}: nothing in it can be marked. {'; '.join(draft.remarks)}".strip())
    solved = "\n".join(cell.solution for cell in draft.cells)
    data = [name for name in data_files.named(path.parent, solved) if name in secret_files and not name.endswith(".py")]
    worksheet = Worksheet(path.name, draft.cells, draft.exercises, draft.seeding, secret_files, data, draft.remarks)
    worksheet.shows_points = draft.shows_points
    found = settings.convert(table | {"questions": draft.questions}, path)
    found.points = table.get("points", round(total, 6))  # which is none at all in an exercise for practice
    assignment = Assignment(path.parent, found, _outline(draft, lines), worksheet=worksheet)
    settings.require_consistent(assignment, path)
    return assignment


def _for_students(own_import: re.Match[str]) -> str:
    return "from selfcheck import attempted\n" if "attempted" in own_import[0] else ""


def _shows(markdown: str, attachment: str) -> bool:
    return f"attachment:{attachment}" in unquote(markdown)


def _draft(path: Path) -> Draft:
    try:
        notebook = ipynb.read(path.read_bytes())
    except OSError as error:
        raise AuthorError(f"{path}: {error.strerror}") from None
    except ipynb.NotebookError as error:
        raise AuthorError(f"{path} {error}") from None
    kernel = notebook.metadata.get("kernelspec")
    language = str(kernel.get("language") or "python") if isinstance(kernel, dict) else "python"
    if not language.lower().startswith("python"):
        raise AuthorError(f"{path}: it is a notebook in {language}, and only Python can be graded")
    if otter_blocks.is_otter(notebook):
        return otter.read(path, notebook)
    if nbgrader.is_nbgrader(notebook):
        return nbgrader.read(path, notebook)
    raise AuthorError(
        f"{path}: it has neither Otter's `# BEGIN QUESTION` cells nor nbgrader's graded cells. "
        "Give the notebook that holds the solutions, or start one with `mlegrade new NAME.ipynb`"
    )


def _settings_beside(draft: Draft) -> dict[str, Any]:
    path = draft.path.with_name(SETTINGS)
    if not path.is_file():
        return {}
    table = settings.read_table(path)
    settings.convert({"title": "", "seed": 0, "questions": {}} | table, path)
    return table


def _add_questions_settings(draft: Draft, tables: dict[str, dict[str, Any]]) -> None:
    is_shared = len(list(draft.path.parent.glob("*.ipynb"))) > 1
    for name, table in tables.items():
        if name in draft.questions:
            draft.questions[name] |= table
        elif is_shared:
            draft.remark(SETTINGS, f"{name} is no question of this notebook")
        else:
            cause = f"{name} is not a question; they are {', '.join(draft.questions)}"
            raise AuthorError(f"{draft.path.with_name(SETTINGS)}: {cause}")


def _title(draft: Draft) -> str:
    prose = "\n".join(cell.starter for cell in draft.cells if cell.kind == "markdown")
    heading = re.search(r"(?m)^#{1,3} +(.*\w.*)", prose)
    return re.sub(r"<[^>]*>|[*`]", "", heading[1]).strip("# ") if heading else draft.path.stem


def _seed(draft: Draft) -> int:
    """For an author who has set none. Students cannot work it out, and an edit of the prose does not change it."""
    hidden = [test.code for each in draft.exercises.values() for test in each.tests if test.visibility != "visible"]
    return zlib.crc32("".join(hidden).encode())


def _files(draft: Draft, listed: list[str]) -> tuple[list[str], list[str]]:
    """Those that go with the work, and those that students must not have."""
    beside = draft.path.parent
    tests = [test for exercise in draft.exercises.values() for test in exercise.tests]
    secret = data_files.listed(beside, draft.secret_files)
    for name in secret:
        if ".." in name.split("/") or Path(name).is_absolute() or not (beside / name).is_file():
            raise AuthorError(f"{draft.path}: autograder_files lists {name}, which is not a file in its folder")
    code = [cell.starter for cell in draft.cells if cell.kind == "code"]
    code += [test.code for test in tests if test.visibility == "visible"]
    prose = "\n".join(cell.starter for cell in draft.cells if cell.kind != "code")
    named = data_files.named(beside, "\n".join(code), prose)
    if draft.tests_share_names:  # nbgrader hands out every file, but a module that only the solution uses may be it
        solved = data_files.named(beside, "\n".join(cell.solution for cell in draft.cells))
        named += [name for name in solved if not name.endswith(".py") or Path(name).stem in re.findall(r"\w+", prose)]
    named = [name for name in named if name not in secret]
    files = list(dict.fromkeys([*data_files.listed(beside, listed), *named]))
    if draft.path.name in files:
        raise AuthorError(f"{draft.path}: files lists the notebook itself, which students must not be given")
    rest = [*(cell.solution for cell in draft.cells), *(test.code for test in tests)]
    secret += data_files.named(beside, "\n".join(rest))
    return files, [name for name in dict.fromkeys(secret) if name not in files]


def _packages(draft: Draft, lines: list[SourceStatement], allowed: list[str], files: list[str]) -> list[str]:
    """Answers may import whatever the notebook or a module beside it does."""
    imported = [module.partition(".")[0] for line in lines for module in sorted(line.statement.names.modules)]
    for file in (file for file in files if file.endswith(".py") and (draft.path.parent / file).is_file()):
        text = (draft.path.parent / file).read_text("utf-8", errors="replace")
        imported += re.findall(r"(?m)^\s*(?:import|from) +(\w+)\b(?=[\w.]*(?: +import | +as |\s*$|,))", text)
    written = re.findall(r"(?m)^%%(?:write)?file +(?:-a +)?(\w+)", "\n".join(cell.solution for cell in draft.cells))
    own = {*written, *(file.partition("/")[0].removesuffix(".py") for file in files)}
    always = {*sys.stdlib_module_names, *limits.DISPLAY_PACKAGES, *_TOOLS, *own}
    always |= set(limits.BLANK_PACKAGES) - _used_in_answers(draft, lines)
    return list(dict.fromkeys([*allowed, *(name for name in imported if name not in always and find_spec(name))]))


def _used_in_answers(draft: Draft, lines: list[SourceStatement]) -> set[str]:
    """The packages on which a tested answer calls."""
    tested = {cell for exercise in draft.exercises.values() if exercise.tests for cell in exercise.cells}
    read = {name for line in lines if line.cell in tested for name in line.statement.names.reads}
    imports = (each for line in lines for each in line.statement.names.imports.items())
    return {origin.partition(".")[0] for alias, origin in imports if alias in read}


def _outline(draft: Draft, lines: list[SourceStatement]) -> Outline:
    """A question with a place stands for the namespace there, which takes no arguments."""
    defined = folder.defined_by([line.statement.node for line in lines if line.role == "answer"])
    outline: Outline = {}
    for name, exercise in draft.exercises.items():
        kind = draft.questions[name].get("kind", "code")
        if kind in ("choice", "formula") and not (exercise.is_by_name and name in defined):
            cause = f"a {kind} is named after the variable that its solution assigns, and is tested by agree.NAME()"
            raise draft.fault(exercise.tests[0].label, f"question {name}: {cause}")
        if exercise.is_by_name and name not in defined:
            raise draft.fault(exercise.tests[0].label, f"the solution must define {name} with `def`, `class` or `=`")
        if exercise.tests:
            outline[name] = folder.parameters(Question(name), defined) if exercise.is_by_name else []
    return outline
