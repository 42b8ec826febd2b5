"""Keeps a loop or a block at the top level going when the plotting library that it draws with is absent."""

import ast

_NAMES = {"plt", "sns", "fig", "figure", "ax", "axes", "axs"}
_PACKAGES = ("matplotlib", "seaborn")


def step_over(block: ast.stmt) -> None:
    """Change the block so that it steps over each of its drawing statements that finds a name missing."""
    if isinstance(block, ast.For | ast.While | ast.If | ast.With):
        for body in (block.body, getattr(block, "orelse", [])):
            for index, inner in enumerate(body):
                step_over(inner)
                if _draws(inner):
                    missing = ast.Tuple(
                        [ast.Name(name, ast.Load()) for name in ("NameError", "ImportError")], ast.Load()
                    )
                    guarded = ast.Try([inner], [ast.ExceptHandler(missing, None, [ast.Pass()])], [], [])
                    body[index] = ast.fix_missing_locations(ast.copy_location(guarded, inner))


def _draws(node: ast.AST) -> bool:
    match node:
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)):
            return module.startswith(_PACKAGES)
        case ast.Expr(inner) | ast.Assign(_, inner) | ast.Call(inner) | ast.Attribute(inner) | ast.Subscript(inner):
            return _draws(inner)
    return isinstance(node, ast.Name) and node.id in _NAMES
