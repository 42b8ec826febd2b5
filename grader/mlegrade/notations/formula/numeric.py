"""Works a formula out at a point, with a bound on its error, so that equality needs no tolerance to be chosen."""

import math
from collections.abc import Callable
from typing import Literal

from .operations import CONSTANTS, OPERATIONS
from .tree import Node

Value = tuple[float, float]  # a number, and how far from it the true one may be
Point = dict[str, Value]
Comparison = Literal["same", "different", "unsure"]

_ROUNDING = 1e-14  # of one operation, with room to spare
_UNDERFLOW = 1e-300
_ROUNDED_DIGITS = 4  # a decimal with this many, such as 3.142, may stand for a longer one
_PRECISE = 0.01  # the largest error, as a share of the value, at which agreement still means something
_EXACT_ON_WHOLE_NUMBERS = {"sum", "negative", "product", "over", "power"}


class NoValue(Exception):
    """Floats cannot give the formula's value here: it overflows, or its digits are lost."""


class Undefined(NoValue):
    """The formula has no value here, as with the log of a negative number."""


def given(number: float) -> Value:
    """Whole numbers are exact, so that a negative number can be squared."""
    is_exact = number.is_integer() and abs(number) < 1e15
    return number, 0.0 if is_exact else _ROUNDING * abs(number)


def evaluate(node: Node, point: Point) -> Value:
    op, parts, text = node
    if op == "symbol" or op == "estimate":
        return point[text]
    if op == "number":
        return _literal(text)
    if op == "constant":
        return given(CONSTANTS[text])
    if op == "derivative":
        return _slope(parts[0], text, point)
    result = evaluate(parts[0], point)
    if len(parts) == 1:
        return _operate(op, result)
    for part in parts[1:]:
        result = _operate(op, result, evaluate(part, point))
    return result


def compare(got: Value, expected: Value) -> Comparison:
    slack = got[1] + expected[1]
    if abs(got[0] - expected[0]) > slack:
        return "different"
    if slack <= _PRECISE * abs(expected[0]):
        return "same"
    has_underflowed = 0 < expected[1] < 1e-200
    is_zero = abs(expected[0]) <= expected[1] and slack < 1e-9 and not has_underflowed
    return "same" if is_zero else "unsure"


def _literal(text: str) -> Value:
    number = float(text)
    if math.isinf(number):
        raise NoValue
    digits = text.lower().partition("e")[0]
    significant = len(digits.replace(".", "").strip("0"))
    if number == 0 or number.is_integer() or significant < _ROUNDED_DIGITS:
        return given(number)
    last_place = 10.0 ** (math.floor(math.log10(number)) + 1 - significant)
    return number, 0.99 * last_place + _ROUNDING * number


def _operate(op: str, *operands: Value) -> Value:
    function = OPERATIONS[op]
    numbers = [number for number, _ in operands]
    try:
        result = function(*numbers)
    except OverflowError:
        raise NoValue from None
    except (ValueError, ZeroDivisionError):
        is_near_zero = any(abs(number) < error for number, error in operands)
        raise (NoValue if is_near_zero else Undefined) from None
    spread, is_exact = 0.0, op in _EXACT_ON_WHOLE_NUMBERS
    for place, (number, error) in enumerate(operands):
        if error:
            is_exact = False
            spread += _moved(function, numbers, place, error, result)
            if error > _PRECISE * abs(number):  # too wide to trust that both directions are alike
                spread += _moved(function, numbers, place, -error, result)
    if not math.isfinite(result + spread):
        raise NoValue
    if is_exact and (result or op != "power"):
        return given(result)
    return result, spread + _ROUNDING * abs(result) + _UNDERFLOW


def _moved(function: Callable[..., float], numbers: list[float], place: int, by: float, result: float) -> float:
    """How much the result changes if one operand is off by its whole error."""
    shifted = numbers.copy()
    shifted[place] += by
    try:
        return abs(function(*shifted) - result)
    except (ArithmeticError, ValueError):
        raise NoValue from None


def _slope(node: Node, symbol: str, point: Point) -> Value:
    """A central difference. Doubling its step shows how large its error is."""
    centre, uncertainty = point[symbol]
    step = 1e-5 * (abs(centre) or 1)

    def difference(step: float) -> Value:
        above = evaluate(node, point | {symbol: given(centre + step)})
        below = evaluate(node, point | {symbol: given(centre - step)})
        return (above[0] - below[0]) / (2 * step), (above[1] + below[1]) / (2 * step)

    if uncertainty > step:
        raise NoValue
    (fine, fine_error), (coarse, coarse_error) = difference(step), difference(2 * step)
    return fine, abs(fine - coarse) + fine_error + coarse_error
