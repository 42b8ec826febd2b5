"""IPython's additions to Python: which of them hold Python that counts."""

import ast
import re
from functools import cache
from typing import Any, NamedTuple

_SPECIAL_LINE = re.compile(r"^[ \t]*[%!?]|=[ \t]*[%!]|\?[ \t]*$", re.MULTILINE)
_EFFORT = 20  # IPython's transformer reads the whole text again for each special line
_WITH_PYTHON = "time|capture|prun|run|pylab"
# A whole line that holds no Python, such as `%matplotlib inline` or `!pip install seaborn`.
INERT_LINE = re.compile(rf"([ \t]*)(?:!|%(?!(?:{_WITH_PYTHON})\b)[a-z]).*(?<!\\)")
_OPTIONS = re.compile(r"\A\s*(?:(?:--[a-z-]+|-[qr]+|-[lsTD] +\S+) +)*")
_WRITTEN_FILE = re.compile(
    r"""\s*(?P<before>(?:-a|--append)\s+)?["']?(?P<path>[^"']+?)["']?(?P<after>\s+(?:-a|--append))?\s*"""
)
_PYLAB = (
    "import numpy; import numpy as np; import matplotlib; import matplotlib.pyplot as plt; import pylab; "
    "from pylab import *"
)


class WrittenFile(NamedTuple):
    """A file that `%%writefile` makes beside the notebook."""

    name: str
    text: str
    appends: bool


class Magic(NamedTuple):
    name: str
    line: str
    body: str | None  # of a cell magic

    @property
    def python(self) -> str:
        """The code whose names stay in the notebook after this magic."""
        if self.name in ("time", "capture", "prun"):
            return self.timed if self.body is None else self.body
        if self.name == "run" and (script := re.search(r"(\w+)\.py\b", self.line)):
            return f"from {script[1]} import *"
        return _PYLAB if self.name == "pylab" else ""

    @property
    def timed(self) -> str:
        """A line magic's code, without the options before it."""
        return _OPTIONS.sub("", self.line)

    @property
    def written(self) -> WrittenFile | None:
        named = _WRITTEN_FILE.fullmatch(self.line) if self.name in ("writefile", "file") else None
        if not named or self.body is None:
            return None
        path = named["path"].replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")] or ["_"]
        is_elsewhere = path.startswith(("/", "~")) or ":" in path or ".." in parts  # such as Colab's /content
        name = parts[-1].replace(":", "_").replace("..", "_") if is_elsewhere else "/".join(parts)
        return WrittenFile(name, self.body, appends=bool(named["before"] or named["after"]))


@cache
def _transformer() -> Any:
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager()  # type: ignore[no-untyped-call]


def to_python(text: str) -> str:
    """IPython's reading of the text, on the same lines."""
    heading = re.match(r"(?:[ \t]*(?:#.*)?\n)*", text)
    start = heading.end() if heading else 0
    rest = text[start:]
    special = len(_SPECIAL_LINE.findall(rest)) + bool(re.match(r"\s|>>>|In \[", rest))
    if not rest.startswith("%%") and not 0 < special <= _EFFORT:
        return text
    try:
        return "\n" * text.count("\n", 0, start) + str(_transformer().transform_cell(rest))
    except Exception:  # it can fail on bad indentation, which Python will then name
        return text


def recognise(node: ast.AST) -> Magic | None:
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args):
            texts = [arg.value for arg in args if isinstance(arg, ast.Constant) and isinstance(arg.value, str)]
            match method, texts:
                case "run_cell_magic", [name, line, body]:
                    return Magic(name, line, body)
                case "run_line_magic", [name, line]:
                    return Magic(name, line, None)
                case "magic", [whole]:
                    name, _, line = whole.lstrip("%").partition(" ")
                    return Magic(name, line, None)
    return None


class Inliner(ast.NodeTransformer):
    """Replaces a `%time` inside a block or an assignment by the code that it times."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self._inside(node.value) or node

    def visit_Assign(self, node: ast.Assign) -> ast.Assign:
        match self._inside(node.value):
            case [ast.Expr(value)]:
                node.value = value
        return node

    def _inside(self, call: ast.expr) -> list[ast.stmt]:
        magic = recognise(call)
        if not magic or magic.name != "time":
            return []
        try:
            return ast.increment_lineno(ast.parse(magic.timed.strip()), call.lineno - 1).body
        except (SyntaxError, ValueError):
            return []
