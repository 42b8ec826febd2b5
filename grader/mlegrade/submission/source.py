"""One notebook or module: what it defines, where, and what stands in the way."""

import ast
import importlib
import re
from collections import defaultdict
from collections.abc import Collection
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

    def replaced(self, name: str) -> str:
        """Where something that is no answer takes an answer's name."""
        sound = [each for each in self.definitions.get(name, []) if isinstance(each, Statement)]
        answers = [each for each in sound if not is_stub(each)]
        if answers and is_stub(last := sound[-1]):
            return (
                f"The unfilled `{name}` at {place(last.label, last.line)} replaces your answer at "
                f"{place(answers[-1].label, answers[-1].line)}. Delete the unfilled one."
            )
        functions = [each for each in answers if isinstance(each.node, ast.FunctionDef)]
        for later in self.statements[self.statements.index(functions[-1]) + 1 :] if functions else ():
            if reuses(later, name):
                return (
                    f"Your function `{name}` is lost, as later code gives its name to something else.\n"
                    f"{self.quote(later.label, later.line)}\nUse another name there."
                )
        return ""

    def misplaced(self, name: str, questions: Outline) -> str:
        """What was found in place of an answer, and where."""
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
                return f"`{name}` is in {cell.label}, a Markdown or raw cell, which never runs. Make it a code cell."
            if found and "#" in found[1]:
                line = cell.first_line + cell.text.count("\n", 0, found.start())
                return f"`{name}` is commented out ({place(cell.label, line)}). Remove the `#` signs."
        return self._misspelt(name, questions)

    def _misspelt(self, name: str, questions: Outline) -> str:
        import difflib

        wanted = {_squash(question): question for question in questions}
        for other in reversed(self.definitions):
            last = self.last_sound(other)
            if last and other not in questions and _defines_function(last, other) == (questions.get(name) is not None):
                closest = difflib.get_close_matches(_squash(other), wanted, 1, 0.8)
                if closest and wanted[closest[0]] == name:
                    return f"`{name}` has no answer, but {place(last.label, last.line)} has `{other}`. Rename it."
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


def exports(module: str) -> Collection[str]:
    """The names that `from module import *` binds. The module is never of a student's choosing."""
    return getattr(importlib.import_module(module), "__all__", ())


def _accepts(node: ast.stmt, count: int) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.args.vararg:
        return True
    most = len(node.args.posonlyargs + node.args.args)
    return most - len(node.args.defaults) <= count <= most


def reuses(statement: Statement, name: str) -> bool:
    """Whether it gives the name to something other than a function of the student's."""
    match statement.node:
        case ast.ImportFrom("numpy", [ast.alias("*")]):
            return name in exports("numpy")
        case ast.Assign(value=ast.Name()):
            return False
        case ast.Assign(value=ast.Call(args=[ast.Name(wrapped), *_])) if wrapped == name:
            return False
    return name in statement.names and not _defines_function(statement, name)


def _defines_function(statement: Statement, name: str) -> bool:
    variable = statement.effects.scope.variables.get(name)
    return isinstance(statement.node, ast.FunctionDef) or bool(variable and "def" in variable.kinds)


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


def _squash(name: str) -> str:
    return name.lower().replace("_", "")
