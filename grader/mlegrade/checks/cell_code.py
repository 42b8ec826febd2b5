"""Compiles a notebook's test cell, so that it can run beside proxies of the student's objects."""

import ast
import copy
import re
import warnings
from types import CodeType
from typing import NamedTuple

from ..results import Cell
from ..submission import statements
from ..submission.statements import Statement
from ..worksheet import EXPECT, CellTest
from . import pytest_adapter

TYPE_OF = "_type_of"  # stands for `type` with one argument, which would give the class of a proxy
SOURCE_OF = "_source_of"  # likewise for `inspect.getsource`
RESULT = "_result_of_the_cell"
SETUP = "<set-up>"
_PATCHED = re.compile(r"""["'](?:__main__|builtins)\.(\w+)["']""")


class Compiled(NamedTuple):
    test: CellTest
    setup: list[CodeType]
    code: list[CodeType]  # a statement each
    patched: list[str]  # the globals and built-ins that it names as `mock.patch` takes them


def compiled(test: CellTest) -> Compiled:
    pieces = statements.of(Cell(test.label, test.code))
    # Each node is copied, as it is shared with every program that has the same cell.
    nodes = [_Rewriter().visit(copy.deepcopy(piece.node)) for piece in pieces if isinstance(piece, Statement)]
    if nodes and isinstance(last := nodes[-1], ast.Expr) and not _starts_with_agree(last.value):
        if test.result == "compared":
            last.value = _expecting(last.value)
        elif test.result == "score" and not test.code.rstrip().endswith(";"):
            nodes[-1] = ast.copy_location(ast.Assign([ast.Name(RESULT, ast.Store())], last.value), last)
    setup = [_compile(_Rewriter().visit(ast.parse(text).body[0]), SETUP) for text in test.setup]
    return Compiled(test, setup, [_compile(node, filename(test)) for node in nodes], _PATCHED.findall(test.whole))


def filename(test: CellTest) -> str:
    return f"<test {test.label}>"


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("type") as function, [_]):
                function.id = TYPE_OF
            case ast.Call(ast.Attribute(ast.Name("inspect"), "getsource") | ast.Name("getsource"), [_]):
                node.func = ast.Name(SOURCE_OF, ast.Load())
            case ast.Call(ast.Name(name), [value]) if name == EXPECT:
                node.args.append(ast.Constant(_as_written(value)))
        return node


def _expecting(value: ast.expr) -> ast.expr:
    return ast.copy_location(
        ast.Call(ast.Name(EXPECT, ast.Load()), [value, ast.Constant(_as_written(value))], []), value
    )


def _as_written(value: ast.expr) -> str:
    return ast.unparse(value).replace(f"{TYPE_OF}(", "type(")


def _starts_with_agree(node: ast.expr) -> bool:
    while isinstance(node, ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return isinstance(node, ast.Name) and node.id == "agree"


def _compile(node: ast.stmt, file: str) -> CodeType:
    module = ast.fix_missing_locations(ast.Module([node], []))
    if any(isinstance(each, ast.Assert) for each in ast.walk(node)):
        pytest_adapter.rewrite_asserts(module)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(module, file, "exec", dont_inherit=True)
