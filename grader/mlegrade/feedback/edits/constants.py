"""A wrong number or piece of text."""

import ast
import math
from collections.abc import Iterator

from .code import Change, Code
from .roles import is_number, term

_USUAL = (0, 1, 2, 0.5)
_NAMED = {"pi": math.pi, "e": math.e}


def number(code: Code, node: ast.AST) -> Iterator[Change]:
    if not isinstance(node, ast.Constant) or not isinstance(node.value, int | float) or not is_number(node):
        return
    value = node.value
    # A factor of 1 can stand in for a factor that is wrong anywhere in its product.
    mark = term(code, node) if value == 1 else node
    nearby = (value - 1, value + 1) if value % 1 == 0 else (value * 2, value / 2)
    for other in dict.fromkeys([*_USUAL, *nearby]):
        if other != value:
            yield code.replace(node, repr(other), mark)
    if isinstance(value, int) and isinstance(code.parent[node], ast.List):
        yield code.replace(node, f"{value}.0")  # an array of integers drops fractions
    for name, exact in _NAMED.items():
        if value != 2 and round(exact - 0.5) <= value <= exact + 0.1 and (written := code.library(name)):
            yield code.replace(node, written)
    if (
        value in (2, 10)
        and isinstance(code.parent[node], ast.BinOp)
        and code[code.parent[node]].startswith(f"{value} **")
    ):
        yield code.replace(node, code.library("e") or repr(math.e))


def text(code: Code, node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Constant(bool(value)):
            yield code.replace(node, repr(not value))
        case ast.Constant(str(value)):
            others = [value.upper(), value.lower(), value[:1].upper(), value.strip(), *_texts(code)]
            yield from (code.replace(node, repr(other)) for other in dict.fromkeys(others) if other != value)
            if value.isdecimal() and value.isascii():
                yield code.replace(node, value.lstrip("0") or "0")._replace(like="number as text")


def written_in(code: Code, node: ast.AST) -> Iterator[Change]:
    """A number that should have come from the arguments."""
    if is_number(node):
        for name in code.variables(node):
            yield code.replace(node, name)
            if code[node] not in ("0", "1"):
                yield code.replace(node, f"len({name})")


def _texts(code: Code) -> list[str]:
    return [each.value for each in code.nodes if isinstance(each, ast.Constant) and isinstance(each.value, str)]
