"""The places where paper notation can be read in two ways. Each gets a message, never a guess."""

from typing import Literal, NamedTuple

from lark import Token

from .limits import Unreadable, shortened
from .plain import plain
from .tree import E, Node, apply, product

# All but the first stop with no bracket to say so: x^2, e^-x and log x.
Ending = Literal["closed", "exponent", "signed exponent", "argument"]

_LETTERS = {"SYMBOL", "ESTIMATE", "CONSTANT"}


class Piece(NamedTuple):
    """Part of a formula, with what its neighbours need to know of how it was written."""

    node: Node
    first: Token
    last: Token
    depth: int = 0
    ending: Ending = "closed"
    factors: tuple[Node, ...] = ()  # if several stand side by side, with no brackets around them


def extends_argument(before: Piece, after: Piece) -> bool:
    """Whether `after` is inside a log with no brackets. By custom log 2πσ² is one log, as a number starts it."""
    if before.ending != "argument" or before.node.op != "log" or before.first.type != "FUNCTION":
        return False
    inside = before.node.parts[0]
    leading = inside.parts[0] if inside.op == "product" else inside
    return leading.op == "number" and after.first.type in _LETTERS and after.ending in ("closed", "exponent")


def check_neighbours(before: Piece, after: Piece) -> None:
    """For two factors with no sign between them."""
    touching = _touch(before.last, after.first)
    if before.ending == "argument" and (before.node.op == "derivative" or after.first.type not in ("FUNCTION", "CALL")):
        raise _unclear_argument(before, after)
    if before.ending == "signed exponent":
        raise _unclear_exponent(before, after)
    if before.ending == "exponent" and touching and after.node.is_symbol:
        raise _unclear_exponent(before, after)
    follows_number = before.node.op == "number" and before.last.type == "NUMBER"
    is_number = after.first.type == "NUMBER" and (touching or follows_number or after.node.op == "number")
    is_mixed_number = follows_number and after.first.type == "FRAC" and _is_numeric_fraction(after.node)
    if is_number or is_mixed_number:
        raise Unreadable(
            f"It is not clear what {_quoted(after.node)} does after {_quoted(before.node)}. "
            "Write * for a product or ^ for a power."
        )


def check_operator(before: Piece, operator: Token, after: Piece) -> None:
    """For * or / between two runs of factors."""
    if before.ending == "argument":
        raise _unclear_argument(before, after)
    last = _last_factor(before)
    if before.ending == "signed exponent" and last.parts[:1] == (E,) and _touch(before.last, operator):
        raise _unclear_exponent(before, after)
    if operator.type == "OVER" and after.factors:
        first, *rest = after.factors
        narrow = product([apply("over", before.node, first), *rest])
        wide = apply("over", before.node, product([first, *rest]))
        raise Unreadable(
            f"It is not clear whether you mean {_quoted(narrow)} or {_quoted(wide)}. Add brackets to say which."
        )


def check_power(base: Piece, operator: Token, exponent: Piece) -> None:
    """Python has only one reading of log(x)**2, but on paper log(1 − θ)² is as often the log of a square."""
    if operator == "^" and base.first.type == "CALL" and base.node.op == "log":
        outside = apply("power", base.node, exponent.node)
        inside = apply("log", apply("power", base.node.parts[0], exponent.node))
        raise Unreadable(
            f"It is not clear whether you mean {_quoted(outside)} or {_quoted(inside)}. Add brackets to say which."
        )


def _unclear_argument(before: Piece, after: Piece) -> Unreadable:
    return Unreadable(
        f"It is not clear whether {_quoted(after.node)} is inside {_quoted(_last_factor(before))}. "
        "Put brackets around all that is inside."
    )


def _unclear_exponent(before: Piece, after: Piece) -> Unreadable:
    return Unreadable(
        f"It is not clear whether {_quoted(after.node)} is part of the exponent in {_quoted(_last_factor(before))}. "
        "Put brackets around the whole exponent."
    )


def _last_factor(piece: Piece) -> Node:
    if piece.factors:
        return piece.factors[-1]
    return piece.node.parts[0] if piece.node.op == "negative" else piece.node


def _is_numeric_fraction(node: Node) -> bool:
    return all(part.op == "number" for part in node.parts)


def _touch(one: Token, two: Token) -> bool:
    return one.end_pos == two.start_pos


def _quoted(node: Node) -> str:
    return shortened(plain(node))
