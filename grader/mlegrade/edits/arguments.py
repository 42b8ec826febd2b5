"""An argument too many or too few."""

import ast
from collections.abc import Iterator

from .code import Change, Code, Splice


def extra(code: Code, node: ast.AST) -> Iterator[Change]:
    if not isinstance(node, ast.Call):
        return
    arguments: list[ast.AST] = [*node.args, *node.keywords]
    for extra in arguments if len(arguments) > 1 else node.keywords:
        others = ", ".join(code[argument] for argument in arguments if argument is not extra)
        yield code.replace(node, f"{code.operand(node.func)}({others})")


def missing(code: Code, node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Call(ast.Attribute(_, name), arguments, []) if name in ("sum", "mean", "prod"):
            for axis in (0, 1):
                written = ", ".join([*(code[argument] for argument in arguments), f"axis={axis}"])
                yield code.replace(node, f"{code[node.func]}({written})")
        case ast.Call(ast.Name(name), [*_, last]) if name in code.globals or name in code.locals:
            given = {code[argument] for argument in node.args}
            for other in code.variables(node):
                if other not in given:
                    yield Change((Splice(code.end[last], code.end[last], f", {other}"),), (node,))
                    for argument in node.args:
                        yield Change((Splice(code.start[argument], code.start[argument], f"{other}, "),), (node,))
