"""A line that only shows something costs nothing, even where it fails in the middle of an answer.

A call that stands alone in a function is compiled with a guard. If it raises, the worker looks at what was called.
"""

import ast
import copy

from ..frames import ONLY_SHOWS

_BLOCKS = ("body", "orelse", "finalbody")


def guarded(node: ast.stmt, is_in_function: bool = False) -> ast.stmt:
    """A copy with the guards. The statement itself is left as it is."""
    match node:
        case ast.Expr(ast.Call(callee)) if is_in_function and _is_only_named(callee):
            return _guard(node, callee)
        case ast.FunctionDef() | ast.ClassDef():
            is_in_function = isinstance(node, ast.FunctionDef)
        case _ if not is_in_function:
            return node
    changed = copy.copy(node)
    for block in _BLOCKS:
        if hasattr(node, block):
            setattr(changed, block, [guarded(each, is_in_function) for each in getattr(node, block)])
    return changed


def _is_only_named(callee: ast.expr) -> bool:
    """Whether it can be looked up a second time, with no effect."""
    return not any(isinstance(each, ast.Call | ast.NamedExpr | ast.Yield) for each in ast.walk(callee))


def _guard(node: ast.stmt, callee: ast.expr) -> ast.stmt:
    only_shows = ast.Call(ast.Name(ONLY_SHOWS, ast.Load()), [callee], [])
    verdict = ast.If(ast.UnaryOp(ast.Not(), only_shows), [ast.Raise()], [])
    guard = ast.Try([node], [ast.ExceptHandler(None, None, [verdict])], [], [])
    return ast.fix_missing_locations(ast.copy_location(guard, node))
