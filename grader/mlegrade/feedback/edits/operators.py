"""A wrong operator or comparison, and operands in the wrong order."""

import ast
from collections.abc import Iterator

from .code import Change, Code, Splice

# Each operator's symbol, and those that it is written in place of.
_OPERATORS: dict[type[ast.AST], tuple[str, list[str]]] = {
    ast.Add: ("+", ["-", "*"]),
    ast.Sub: ("-", ["+", "*", "/"]),
    ast.Mult: ("*", ["/", "+", "-", "**", "@"]),
    ast.Div: ("/", ["*", "-", "**", "//"]),
    ast.FloorDiv: ("//", ["/"]),
    ast.Mod: ("%", ["/", "//"]),
    ast.Pow: ("**", ["*"]),
    ast.BitXor: ("^", ["**"]),
    ast.MatMult: ("@", ["*"]),
    ast.BitAnd: ("&", ["|", "*"]),
    ast.BitOr: ("|", ["&"]),
}
_COMPARISONS: dict[type[ast.AST], list[str]] = {
    ast.Eq: ["!=", ">=", "<="],
    ast.NotEq: ["==", "<", ">"],
    ast.Lt: ["<=", ">", ">=", "=="],
    ast.LtE: ["<", ">=", ">", "=="],
    ast.Gt: [">=", "<", "<=", "=="],
    ast.GtE: [">", "<=", "<", "=="],
    ast.Is: ["==", "is not"],
    ast.IsNot: ["!=", "is"],
    ast.In: ["not in", "=="],
    ast.NotIn: ["in"],
}
_PRECEDENCE = {"|": 0, "^": 0, "&": 0, "+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "%": 2, "@": 2, "**": 3}


def operator(code: Code, node: ast.AST) -> Iterator[Change]:
    if not isinstance(node, ast.BinOp) or type(node.op) not in _OPERATORS:
        return
    symbol, others = _OPERATORS[type(node.op)]
    at = code.text.index(symbol, code.end[node.left])
    for other in others:
        yield Change((Splice(at, at + len(symbol), other),), (node,), like=(symbol, other), from_operator=True)
        if _regroups(code, node, other):  # as the slip did, or else it had brackets that were needless until now
            yield code.replace(node, f"{code.operand(node.left)} {other} {code.operand(node.right)}")


def update(code: Code, node: ast.AST) -> Iterator[Change]:
    """`=` for `+=`, and the like."""
    match node:
        case ast.AugAssign(target, op, value) if type(op) in _OPERATORS:
            symbol, others = _OPERATORS[type(op)]
            for other in [*others, ""]:
                change = code.replace(node, f"{code[target]} {other}= {code[value]}")
                yield change._replace(like=(f"{symbol}=", f"{other}="))
            # In place, an array of integers cannot take fractions, and an alias changes too.
            yield code.replace(node, f"{code[target]} = {code[target]} {symbol} {code.operand(value)}")
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value) if node is not code.root:
            if not isinstance(target, ast.Name) or target.id in code.variables(node):
                for other in "+-*":
                    change = code.replace(node, f"{code[target]} {other}= {code[value]}")
                    yield change._replace(like=("=", f"{other}="))
        case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
            yield code.replace(node, f"{code[target]} = {code[value]}")._replace(like=("==", "="))


def comparison(code: Code, node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Compare(left, [op], [right]):
            for other in _COMPARISONS[type(op)]:
                change = code.replace(node, f"{code.operand(left)} {other} {code.operand(right)}")
                yield change._replace(like=(type(op).__name__, other))
        case ast.BoolOp(op, values):
            other = " or " if isinstance(op, ast.And) else " and "
            yield code.replace(node, other.join(map(code.operand, values)))
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield code.replace(node, code[operand])
        case ast.If(test) | ast.IfExp(test) | ast.While(test) if not isinstance(test, ast.Compare | ast.UnaryOp):
            yield code.replace(test, f"not {code.operand(test)}")


def _regroups(code: Code, node: ast.BinOp, symbol: str) -> bool:
    """Whether with this operator it would take other operands."""
    new, parent = _PRECEDENCE[symbol], code.parent[node]
    if not code.is_bracketed(node):
        if isinstance(parent, ast.UnaryOp):
            return True
        if isinstance(parent, ast.BinOp) and _precedence(parent) >= new + (node is parent.left):
            return True
    left, right = (3 if code.is_bracketed(side) else _precedence(side) for side in (node.left, node.right))
    return left < new or right < min(new + 1, 3)


def _precedence(node: ast.AST) -> int:
    if isinstance(node, ast.BinOp):
        return _PRECEDENCE[_OPERATORS[type(node.op)][0]] if type(node.op) in _OPERATORS else 0
    return 2 if isinstance(node, ast.UnaryOp) else 3
