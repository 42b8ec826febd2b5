"""Code that only shows something costs nothing, even where it fails in the middle of an answer.

A call that stands alone is compiled with a guard, and so is an `if`, a loop or a `with` that holds only such calls. If
it raises, the worker looks at what would have been called, and passes over the error if all of that only shows things.
"""

import ast
import copy
from typing import Any

from ..frames import ONLY_SHOWS

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_NO_ARGUMENTS = ast.arguments([], [], None, [], [], None, [])


def guarded(node: Any) -> Any:
    """A statement with guards on those inside it. What has to change is copied, and the original is left as it is."""
    changed = node
    for field in _BLOCKS:
        block = getattr(node, field, [])
        if (guarded_block := [_with_guard(each) for each in block]) != block:
            changed = copy.copy(changed)
            setattr(changed, field, guarded_block)
    return changed


def _with_guard(node: Any) -> Any:
    callees = _callees(node)
    if not callees:
        return guarded(node)
    # Each is looked up in a lambda, so that a lookup that fails does not hide the first error.
    lookups: list[ast.expr] = [ast.Lambda(_NO_ARGUMENTS, callee) for callee in callees]
    only_shows = ast.Call(ast.Name(ONLY_SHOWS, ast.Load()), lookups, [])
    verdict = ast.If(ast.UnaryOp(ast.Not(), only_shows), [ast.Raise()], [])
    guard = ast.Try([guarded(node)], [ast.ExceptHandler(None, None, [verdict])], [], [])
    return ast.fix_missing_locations(ast.copy_location(guard, node))


def _callees(node: ast.AST) -> list[ast.expr] | None:
    """What a statement calls, if it is made of nothing but calls that stand alone."""
    match node:
        case ast.Expr(ast.Call(callee)) if _is_only_named(callee):
            return [callee]
        case ast.Pass():
            return []
        case ast.If() | ast.For() | ast.While() | ast.With():
            callees = []
            for inner in [*node.body, *getattr(node, "orelse", [])]:
                if (found := _callees(inner)) is None:
                    return None
                callees += found
            return callees
    return None


def _is_only_named(callee: ast.expr) -> bool:
    """Whether it can be looked up a second time, with no effect."""
    return not any(isinstance(each, ast.Call | ast.NamedExpr | ast.Yield | ast.Await) for each in ast.walk(callee))
