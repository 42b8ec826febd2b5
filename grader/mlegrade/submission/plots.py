"""Keeps a function, a loop or a block going when the plotting library that it draws with is absent."""

import ast
import re

_NAMES = ("plt", "sns", "fig", "figure", "ax", "axes", "axs")
_PACKAGES = ("matplotlib", "seaborn")
MENTION = re.compile(rf"\b(?:{'|'.join(_NAMES + _PACKAGES)})\b")


def step_over(block: ast.stmt, in_function: bool = False) -> None:
    """Change the block so that it steps over each of its drawing statements that finds a name missing."""
    if not isinstance(block, ast.FunctionDef | ast.For | ast.While | ast.If | ast.With):
        return
    in_function |= isinstance(block, ast.FunctionDef)
    for body in (block.body, getattr(block, "orelse", [])):
        for index, inner in enumerate(body):
            step_over(inner, in_function)
            match inner:
                case ast.Expr(ast.Call(callee)) | ast.Assign(_, ast.Call(callee)) if _draws(callee):
                    body[index] = _guarded(inner, "NameError")
                # An answer that itself imports such a package is told that it may not.
                case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)) if not in_function:
                    body[index] = _guarded(inner, "ImportError") if module.startswith(_PACKAGES) else inner


def _draws(node: ast.expr) -> bool:
    match node:
        case ast.Call(inner) | ast.Attribute(inner) | ast.Subscript(inner):
            return _draws(inner)
    return isinstance(node, ast.Name) and node.id in _NAMES


def _guarded(statement: ast.stmt, error: str) -> ast.stmt:
    handler = ast.ExceptHandler(ast.Name(error, ast.Load()), None, [ast.Pass()])
    return ast.fix_missing_locations(ast.copy_location(ast.Try([statement], [handler], [], []), statement))
