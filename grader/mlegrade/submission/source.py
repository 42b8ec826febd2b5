"""One notebook or module: what it defines, where, and what stands in the way."""

import ast
import re
from collections import defaultdict
from posixpath import basename

from ..assignment import Outline
from . import cells, statements
from .statements import Broken, Statement, Written


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.is_notebook = cells.is_notebook(data)
        self.cells = cells.read(basename(path), data)
        self.statements: list[Statement] = []
        self.broken: list[Broken] = []
        self.written: dict[str, bytes] = {}
        self.definitions: dict[str, list[Statement | Broken]] = defaultdict(list)
        self.imports: dict[str, str] = {}
        pieces = [piece for cell in self.cells if cell.is_code for piece in statements.of(cell)]
        for piece in pieces:
            if isinstance(piece, Written):
                self.written[piece.name] = piece.text.encode()
                continue
            if isinstance(piece, Broken):
                self.broken.append(piece)
            elif piece.in_main and any(self._is_function(name) for name in piece.names):
                continue  # `mle = mle(flips)` in a main block would not run on import
            else:
                self.statements.append(piece)
                self.imports |= piece.effects.imports
            for name in piece.names:
                self.definitions[name].append(piece)
        self.definitions = dict(self.definitions)

    def last(self, name: str) -> Statement | Broken | None:
        return self.definitions.get(name, [None])[-1]

    def last_sound(self, name: str) -> Statement | None:
        return next((each for each in self.definitions.get(name, [])[::-1] if isinstance(each, Statement)), None)

    def imported_modules(self) -> set[str]:
        return {part for origin in self.imports.values() for part in origin.split(".")}

    def fit(self, outline: Outline) -> float:
        """The share of these questions that are here with the right number of parameters."""
        fitting = 0
        for name, parameters in outline.items():
            if statement := self.last_sound(name):
                node = statement.node
                fitting += not isinstance(node, ast.FunctionDef) or len(node.args.args) == len(parameters or [])
        return fitting / len(outline)

    def line(self, label: str, number: int) -> str:
        for cell in reversed(self.cells):
            if cell.label == label and cell.first_line <= number:
                return "".join(cell.text.split("\n")[number - cell.first_line :][:1]).strip()[:200]
        return ""

    def misplaced(self, name: str, questions: Outline) -> str:
        """What was found in place of an answer, and where."""
        import difflib

        for statement in self.statements:
            for inner in ast.walk(statement.node):
                if isinstance(inner, ast.FunctionDef) and inner.name == name and inner is not statement.node:
                    outer = getattr(statement.node, "name", "")
                    inside = f"`{outer}`" if outer else "a block that did not run"
                    where = place(statement.label, inner.lineno)
                    return f"`{name}` is defined inside {inside} ({where}). Move it out, to the left margin."
        for cell in self.cells:
            found = re.search(rf"^(#+ ?|[ \t`]*)(?:def {name}\(|{name} = )", cell.text, re.MULTILINE)
            if found and not cell.is_code:
                return f"`{name}` is in {cell.label}, a Markdown cell, which never runs. Make it a code cell."
            if found and "#" in found[1]:
                line = cell.first_line + cell.text.count("\n", 0, found.start())
                return f"`{name}` is commented out ({place(cell.label, line)}). Remove the `#` signs."
        spellings = {_squash(other): other for other in self.definitions if other not in questions}
        for close in difflib.get_close_matches(_squash(name), spellings, 1, 0.8):
            other = self.definitions[spellings[close]][-1]
            return f"There is no `{name}`, but {place(other.label, other.line)} has `{spellings[close]}`. Rename it."
        return ""

    def _is_function(self, name: str) -> bool:
        earlier = self.last_sound(name)
        return bool(earlier and isinstance(earlier.node, ast.FunctionDef) and not is_stub(earlier))


def place(label: str, line: int) -> str:
    return f"{label}, line {line}"


def is_stub(piece: Statement | Broken) -> bool:
    if isinstance(piece, Broken):
        return False
    return all(map(_is_filler, piece.node.body if isinstance(piece.node, ast.FunctionDef) else [piece.node]))


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Return(ast.Constant(value)) | ast.Assign(value=ast.Constant(value)):
            return value is None or value is ...
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False


def _squash(name: str) -> str:
    return name.lower().replace("_", "")
