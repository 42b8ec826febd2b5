"""One notebook or module: what it defines, and where."""

import ast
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
        self._sound: dict[str, Statement] = {}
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
                self._sound |= dict.fromkeys(piece.names, piece)
            for name in piece.names:
                if isinstance(piece, Statement) or piece.is_definition or not self._is_function(name):
                    self.definitions[name].append(piece)
        self.definitions = dict(self.definitions)

    def last(self, name: str) -> Statement | Broken | None:
        return self.definitions.get(name, [None])[-1]

    def last_sound(self, name: str) -> Statement | None:
        return self._sound.get(name)

    def has_answer(self, name: str) -> bool:
        """Whether sound code here gives the name something of its own, whatever becomes of it later."""
        return any(
            isinstance(each, Statement) and not each.effects.imports.get(name) and not is_stub(each)
            for each in self.definitions.get(name, ())
        )

    def imported_modules(self) -> set[str]:
        return {part for origin in self.imports.values() for part in origin.split(".")}

    def fit(self, outline: Outline) -> float:
        """The share of these questions that are here and take the right number of arguments."""
        fitting = 0
        for name, parameters in outline.items():
            if statement := self.last_sound(name):
                fitting += _accepts(statement.node, len(parameters or []))
        return fitting / len(outline)

    def _line(self, label: str, number: int) -> str:
        for cell in reversed(self.cells):
            if cell.label == label and cell.first_line <= number:
                return "".join(cell.text.split("\n")[number - cell.first_line :][:1]).strip()[:200]
        return ""

    def quote(self, label: str, number: int) -> str:
        return f"  {place(label, number)}: {self._line(label, number)}".removesuffix(": ")

    def _is_function(self, name: str) -> bool:
        earlier = self.last_sound(name)
        return bool(earlier and isinstance(earlier.node, ast.FunctionDef) and not is_stub(earlier))


def place(label: str, line: int) -> str:
    return f"{label}, line {line}"


def is_stub(piece: Statement | Broken) -> bool:
    if isinstance(piece, Broken):
        return False
    return all(map(_is_filler, piece.node.body if isinstance(piece.node, ast.FunctionDef) else [piece.node]))


def _accepts(node: ast.stmt, count: int) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.args.vararg:
        return True
    most = len(node.args.posonlyargs + node.args.args)
    return most - len(node.args.defaults) <= count <= most


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case (
            ast.Return(ast.Constant(value))
            | ast.Assign(_, ast.Constant(value))
            | ast.AnnAssign(_, _, ast.Constant(value))
        ):
            return value is None or value is ...
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False
