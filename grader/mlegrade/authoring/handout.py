"""Turns handout.md into the student's notebook and module.

The source is Markdown. A `python` fence is a code cell, and a line `{{name}}` places a question: its points, a stub
made from the reference's signature and docstring, and a check.
"""

import ast
import json
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..assignment import HANDOUT, SETTINGS, Assignment, definitions
from ..errors import AuthorError
from ..render.text import number

_MARKUP = re.compile(
    r"^```(?P<language>\w*)[ \t]*\n(?P<code>.*?)(?P<closed>^```[ \t]*$|\Z)"
    r"|^[ \t]*\{\{(?P<question>[^{}\n]*)\}\}[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
_INTRODUCTION = """# {title}

This assignment is worth {points} points. Replace each `...` with your answer, and keep the names and the order of
the arguments. An answer may call your earlier ones, and a mistake in one of those is charged only once. You may
import {packages}.

{checking} It runs the visible checks. Hidden checks try the same functions on other inputs and carry most of the
points, so use only what each function is given, and `return` the result."""
_IN_A_NOTEBOOK = """Keep `selfcheck.py` beside this notebook (on Colab, upload it in the Files pane). Run each cell
that you fill in, and then the check below it."""
_IN_A_MODULE = "To see the pictures, run `python {file}`. To check your work, run `python selfcheck.py {file}`."
_HANDING_IN = """## Hand in

Check every question once more. Then save the notebook and run the last cell, which checks the saved file as the
grader will. Hand in this `.ipynb` file itself, not a PDF or a picture of it."""
_SYMBOLS = {"cdot": "·", "sum": "Σ", "prod": "Π", "leftarrow": "←", "nabla": "∇", "top": "T", "le": "≤", "ge": "≥"}


class _Part(NamedTuple):
    kind: Literal["prose", "code", "experiment", "check"]
    text: str


def notebook(assignment: Assignment, points: dict[str, float]) -> bytes:
    imports = (
        "import matplotlib.pyplot as plt\nimport numpy as np\n\nfrom selfcheck import attempted, check, check_saved"
    )
    parts = [
        _Part("prose", _introduction(assignment, points, _IN_A_NOTEBOOK)),
        _Part("code", imports),
        *_parts(assignment, points),
        _Part("prose", _HANDING_IN),
        _Part("check", "check()"),
        _Part("check", "check_saved()"),
    ]
    markdown: dict[str, object] = {"cell_type": "markdown"}
    code: dict[str, object] = {"cell_type": "code", "execution_count": None, "outputs": []}
    cells = [
        (markdown if kind == "prose" else code) | {"id": f"cell-{index}", "metadata": {}, "source": text}
        for index, (kind, text) in enumerate(parts, 1)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def module(assignment: Assignment, points: dict[str, float]) -> str:
    """Its experiments run only as a script, so importing it needs neither matplotlib nor selfcheck."""
    parts = [
        _Part("prose", _introduction(assignment, points, _IN_A_MODULE.format(file=f"{assignment.name}.py"))),
        _Part("code", "import numpy as np"),
        _Part("experiment", "import matplotlib.pyplot as plt\n\nfrom selfcheck import attempted"),
        *_parts(assignment, points),
    ]
    blocks = []
    for kind, text in parts:
        if kind == "prose":
            blocks.append(_comment(text))
        elif kind == "code":
            blocks.append(f"{text}\n")
        elif kind == "experiment":
            blocks.append(f'if __name__ == "__main__":\n{textwrap.indent(text, "    ")}\n')
    return "\n\n".join(blocks).rstrip() + "\n"


def _introduction(assignment: Assignment, points: dict[str, float], checking: str) -> str:
    packages = ", ".join(["the standard library", *(f"`{name}`" for name in assignment.settings.packages)])
    return _INTRODUCTION.format(
        title=assignment.settings.title,
        points=number(sum(points.values())),
        packages=" and ".join(packages.rsplit(", ", 1)),
        checking=checking,
    )


def _parts(assignment: Assignment, points: dict[str, float]) -> list[_Part]:
    path = assignment.folder / HANDOUT
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise AuthorError(f"{path}: the handout cannot be read ({error})") from None
    parts, unplaced, start = [], list(assignment.outline), 0
    for found in _MARKUP.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        if found["question"] is not None:
            name = found["question"].strip()
            if name not in unplaced:
                cause = "is placed twice" if name in assignment.outline else f"is not a question in {SETTINGS}"
                raise AuthorError(f"{path}, line {line}: {found[0].strip()} {cause}")
            unplaced.remove(name)
            placed = list(_question(assignment, name, points[name]))
        elif not found["closed"]:
            raise AuthorError(f"{path}, line {line}: this code block is never closed")
        elif found["language"].lower() == "python":
            try:
                placed = [_cell(found["code"])]
            except SyntaxError as error:
                raise AuthorError(f"{path}, line {line + (error.lineno or 0)}: {error.msg}") from None
        else:
            continue
        parts += [_Part("prose", text[start : found.start()].strip()), *placed]
        start = found.end()
    if unplaced:
        raise AuthorError(f"{path}: {{{{{unplaced[0]}}}}} is missing; put it on a line of its own")
    return [part for part in [*parts, _Part("prose", text[start:].strip())] if part.text]


def _cell(code: str) -> _Part:
    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    return _Part("experiment" if names & {"plt", "attempted"} else "code", code.strip())


def _question(assignment: Assignment, name: str, points: float) -> Iterator[_Part]:
    node = definitions(assignment.reference)[name]
    forbidden = " or ".join(f"`{shortcut}`" for shortcut in assignment.settings.questions[name].forbid)
    warning = f" Write the steps yourself: an answer that uses {forbidden} earns nothing." if forbidden else ""
    worth = f"{number(points)} point{'' if points == 1 else 's'}"
    yield _Part("prose", f"**Question {list(assignment.outline).index(name) + 1}:** `{name}`, {worth}.{warning}")
    if isinstance(node, ast.FunctionDef):
        about = (ast.get_docstring(node) or "").replace("\\", "\\\\").replace('"""', r"\"\"\"")
        about += "\n" * ("\n" in about)
        body = f'"""{about}"""\n' * bool(about) + "...  # your code here"
        yield _Part("code", f"def {name}({_parameters(assignment, node)}):\n{textwrap.indent(body, '    ')}")
    else:
        yield _Part("code", f"{name} = ...  # your answer here")
    yield _Part("check", f'check("{name}")')


def _parameters(assignment: Assignment, function: ast.FunctionDef) -> str:
    names, defaults = [arg.arg for arg in function.args.args], function.args.defaults
    for at, default in enumerate(defaults, len(names) - len(defaults)):
        if any(isinstance(node, ast.Name) for node in ast.walk(default)):
            cause = f"students get the default of {names[at]}, so write its value out"
            raise AuthorError(f"{assignment.reference}, line {function.lineno}: {cause}")
        names[at] += f"={ast.unparse(default)}"
    return ", ".join(names)


def _comment(markdown: str) -> str:
    text = re.sub(r"\$\$(.+?)\$\$", lambda found: f"    {_formula(found[1])}", markdown, flags=re.DOTALL)
    text = re.sub(r"\$(\S(?:[^$]*[^\s$])?)\$", lambda found: _formula(found[1]), text)
    text = re.sub(r"(?<![\w*])\*\*(\w[^*`]*)\*\*", r"\1", text)
    lines = []
    for paragraph in re.split(r"\n\s*\n", text):
        is_laid_out = re.search(r"^(\s|[-*|>] |\d+\. |```)", paragraph, re.MULTILINE)
        wrapped = textwrap.wrap(re.sub(r"^#+ (.*)", r"==== \1 ====", paragraph), 100, break_on_hyphens=False)
        lines += [*(paragraph.splitlines() if is_laid_out else wrapped), ""]
    return "\n".join(f"# {line}".rstrip() for line in lines[:-1])


def _formula(latex: str) -> str:
    """LaTeX as a line of plain text, with the brackets that a line needs."""
    text = re.sub(r"\\(left|right)(?![a-z])|\\[,;!]", "", latex)
    text = re.sub(r"\\(?:text|math\w+|operatorname)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\(?!frac\b|sqrt\b|hat\b)([a-zA-Z]+)", lambda found: _symbol(found[1]), text)
    rules = [
        (r"\\frac\{([^{}]*)\}\{([^{}]*)\}(\s*(?=[\w(\\]))?", _fraction),
        (r"\\sqrt\{([^{}]*)\}", lambda found: f"sqrt({found[1]})"),
        (r"\\hat\{([^{}]*)\}", lambda found: f"{found[1]}_hat"),
        (r"([_^])\{([^{}]*)\}", lambda found: found[1] + _grouped(found[2])),
    ]
    before = ""
    while text != before:  # each pass does the innermost braces
        before = text
        for pattern, rewrite in rules:
            text = re.sub(pattern, rewrite, text)
    return " ".join(text.split())


def _fraction(found: re.Match[str]) -> str:
    return f"{_grouped(found[1])} / {_grouped(found[2])}{'' if found[3] is None else ' · '}"


def _symbol(command: str) -> str:
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if command[0].isupper() else 'SMALL'} LETTER {command}")
    except KeyError:
        return _SYMBOLS.get(command, command)


def _grouped(term: str) -> str:
    is_one_piece = re.fullmatch(r"(\d+|\w(_\w+)?|([a-zA-Z]{3,})?\([^()]*\))(\^\w)?", term)
    return term if is_one_piece else f"({term})"
