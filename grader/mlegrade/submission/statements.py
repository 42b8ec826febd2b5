"""A cell as top-level statements, keeping the sound ones of a cell that does not parse whole."""

import __future__

import ast
import marshal
import re
import symtable
import warnings
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from ..results import Cell
from . import effects, magics, plots
from .flow import Effects

_STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION = re.compile(r"(?:def|class|import|from)\s|@")
_BLOCK = re.compile(r"(?:(?:def|class)\s|@)")
_NAMED = re.compile(r"^(?:[ \t]*(?i:def|class)[ \t]+(\w+)|(\w+)[ \t]*(?:=(?!=)|\(.*\):))", re.MULTILINE)
_UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF|EOF while")
_ESCAPED_FROM_FUNCTION = re.compile("outside function|unexpected indent|unindent")
_PASTED = re.compile("invalid (non-printable )?character")
_PATIENCE = 200  # errors in one cell after which only definitions are looked for
_REREADINGS = 20  # how many times over a broken cell may be parsed in search of the end of a string or bracket
_DEEPEST_MAGIC = 5
_INERT_LINES = 10


@dataclass(eq=False)
class Statement:
    label: str
    node: ast.stmt
    effects: Effects
    in_main: bool  # under `if __name__ == "__main__"`

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def names(self) -> frozenset[str]:
        return self.effects.binds

    @cached_property
    def code(self) -> bytes:
        module = ast.Module([self.node], [])
        # Annotations are never evaluated, so one that names an absent package costs nothing.
        flags = __future__.annotations.compiler_flag
        return marshal.dumps(compile(module, f"<student {self.label}>", "exec", flags, dont_inherit=True))


@dataclass(eq=False)
class Broken:
    """Lines that are not Python."""

    label: str
    line: int
    cause: str
    names: frozenset[str]  # what they were meant to define
    is_definition: bool  # they hold a `def` or a `class`, or the rest of one


@dataclass
class Written:
    """A module made by `%%writefile`."""

    name: str
    text: str


Piece = Statement | Broken | Written
_Parsed = ast.Module | SyntaxError


def of(cell: Cell) -> list[Piece]:
    # Most of a class's cells are the handout's own.
    return _remembered(cell) if len(cell.text) < 5_000 else _read(cell)


def _read(cell: Cell) -> list[Piece]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pieces = list(_pieces(cell.label, cell.text, cell.first_line, 0))
    function: frozenset[str] = frozenset()
    for piece in pieces:
        if isinstance(piece, Statement) and isinstance(piece.node, ast.FunctionDef):
            function = frozenset([piece.node.name])
        elif isinstance(piece, Broken) and piece.is_definition:
            function = frozenset()
        elif isinstance(piece, Broken) and function and _ESCAPED_FROM_FUNCTION.search(piece.cause):
            piece.names, piece.is_definition = function, True  # these lines are the rest of the function above
    return pieces


_remembered = lru_cache(maxsize=500)(_read)


def _pieces(label: str, text: str, first_line: int, depth: int) -> Iterator[Piece]:
    whole = _parse(text)
    parts = [(0, text, whole)] if isinstance(whole, ast.Module) else _recover(text)
    for offset, part, tree in parts:
        if isinstance(tree, SyntaxError):
            yield _broken(label, part, first_line + offset - 1, tree)
            continue
        if first_line + offset > 1:
            ast.increment_lineno(tree, first_line + offset - 1)
        has_magics, has_plots = "%" in part or "get_ipython" in part, bool(plots.MENTION.search(part))
        for node, in_main in _flatten(tree.body, False):
            magic = magics.recognise(node.value) if isinstance(node, ast.Expr) else None
            if not magic:
                yield _statement(label, node, in_main, has_magics, has_plots)
            elif magic.written_module:
                yield Written(magic.written_module, magic.body or "")
            elif depth < _DEEPEST_MAGIC:
                yield from _pieces(label, magic.python, node.lineno + (magic.body is not None), depth + 1)


def _broken(label: str, text: str, shift: int, error: SyntaxError) -> Broken:
    named = _NAMED.findall(text)
    line = shift + min(error.lineno or 1, text.rstrip().count("\n") + 1)
    cause = re.sub(r"(?<=line )\d{1,7}", lambda number: str(int(number[0]) + shift), error.msg)
    if _PASTED.match(cause):
        cause += "; it comes with pasted text, so type that line and its indentation again"
    names = frozenset(defined or assigned for defined, assigned in named)
    return Broken(label, line, f"{type(error).__name__}: {cause}", names, any(defined for defined, _ in named))


def _statement(label: str, node: ast.stmt, in_main: bool, has_magics: bool, has_plots: bool) -> Piece:
    names = frozenset([node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else [])
    try:
        if has_magics:
            node = magics.Inliner().visit(node)
        if has_plots:
            plots.step_over(node)
        statement = Statement(label, node, effects.of(node), in_main)
        statement.code  # noqa: B018 - some errors show only when compiling
    except SyntaxError as error:
        return Broken(label, error.lineno or node.lineno, f"SyntaxError: {error.msg}", names, bool(names))
    except (RecursionError, MemoryError, ValueError):
        return Broken(label, node.lineno, "SyntaxError: too deeply nested", names, bool(names))
    return statement


def _flatten(body: list[ast.stmt], in_main: bool) -> Iterator[tuple[ast.stmt, bool]]:
    for node in body:
        match node:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), inner, []):
                yield from _flatten(inner, True)
            case ast.Import(aliases) if len(aliases) > 1:  # so that an absent one costs no other
                yield from ((ast.copy_location(ast.Import([alias]), node), in_main) for alias in aliases)
            case ast.ImportFrom(module, aliases, level) if len(aliases) > 1:
                singles = (ast.ImportFrom(module, [alias], level) for alias in aliases)
                yield from ((ast.copy_location(single, node), in_main) for single in singles)
            case _:
                yield node, in_main


def _parse(text: str) -> _Parsed:
    """The text as Python, or else as IPython."""
    tree, lines = _parse_python(text), text.split("\n")
    for _ in range(_INERT_LINES):  # the commonest magics are not worth the time it takes to import IPython
        at = (tree.lineno or 0) - 1 if isinstance(tree, SyntaxError) else -1
        if not (0 <= at < len(lines) and (inert := magics.INERT_LINE.fullmatch(lines[at]))):
            break
        lines[at] = f"{inert[1]}pass"
        tree = _parse_python("\n".join(lines))
    if isinstance(tree, SyntaxError) and (python := magics.to_python(text)) != text:
        return _parse_python(python)
    return tree


def _parse_python(text: str) -> _Parsed:
    try:
        if len(text) > 10_000:  # building a very deep tree can crash Python, but this step refuses it
            symtable.symtable(text, "<cell>", "exec")
        return ast.parse(text)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError):
        return SyntaxError("too deeply nested")
    except ValueError as error:
        return SyntaxError(str(error))


def _recover(text: str) -> Iterator[tuple[int, str, _Parsed]]:
    """Each run of lines that starts at the margin: its offset, its text and what it parses to."""
    starts, runs = _runs(text)
    closing = [index for index, run in enumerate(runs) if _may_close(run)]
    effort, errors, at = _REREADINGS * len(text), 0, 0
    while at < len(runs):
        first, part, at = at, runs[at], at + 1
        if errors > _PATIENCE and not _DEFINITION.match(part):
            continue
        tree = longer = _parse(part)
        # A string or a bracket may go on at the margin.
        for index in range(bisect(closing, first), len(closing)):
            if effort < 0 or not (isinstance(longer, SyntaxError) and _UNFINISHED.search(longer.msg)):
                break
            more = "".join(runs[first : closing[index] + 1])
            effort -= len(more)
            if isinstance(longer := _parse_python(more), ast.Module):
                at, part, tree = closing[index] + 1, more, longer
        errors += isinstance(tree, SyntaxError)
        yield from _without_stray_lines(starts[first], part, tree)


def _runs(text: str) -> tuple[list[int], list[str]]:
    lines = text.split("\n")
    code = [line for line in lines if line.strip()[:1] not in ("", "#")]
    margin = code[0][: -len(code[0].lstrip())] if code else ""
    if margin and all(line.startswith(margin) for line in code):
        lines = [line.removeprefix(margin) for line in lines]
    starts, decorated = [0], False
    for index, line in enumerate(lines):
        if _STATEMENT_START.match(line):
            if index and not (decorated and _DEFINITION.match(line)) and not lines[index - 1].endswith("\\"):
                starts.append(index)
            decorated = line.startswith("@")
    return starts, ["\n".join(lines[start:end]) + "\n" for start, end in pairwise([*starts, len(lines)])]


def _may_close(run: str) -> bool:
    return '"""' in run or "'''" in run or sum(map(run.count, ")]}")) > sum(map(run.count, "([{"))


def _without_stray_lines(start: int, text: str, tree: _Parsed) -> Iterator[tuple[int, str, _Parsed]]:
    """A statement that is indented by mistake costs nothing of the one above it."""
    if isinstance(tree, IndentationError) and (cut := (tree.lineno or 1) - 1):
        lines = text.split("\n")
        above, stray = "\n".join(lines[:cut]), "\n".join(lines[cut:])
        sound = _parse_python(above)
        if isinstance(sound, ast.Module) and (_BLOCK.match(stray.lstrip()) or not _BLOCK.match(text)):
            tree.lineno = 1
            yield start, above, sound
            start, text = start + cut, stray
    yield start, text, tree
