"""Ways in which wrong values relate to the right ones, whatever the assignment.

Each sentence first states what was seen, which is true even where the cause is an unusual one.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .. import values
from ..checks.calls import Answer, Call
from ..results import Diagnosis
from ..values import Numbers
from .probes import Probe

_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


class Point(NamedTuple):
    call: Call
    answer: Answer
    right: Answer

    @property
    def expected(self) -> Any:
        return self.right.value

    @property
    def is_right(self) -> bool:
        return self.call.accepts(self.answer, self.right)

    def near(self, got: Any, expected: Any) -> bool:
        return self.call.agrees(got, expected)

    def fits(self, got: Any, guessed: Any) -> bool:
        """As `near`. A variable has only one value to go by, so a check's `scale` must not make any tiny one fit."""
        if self.call.is_variable and not self.call.notation:
            return values.difference(got, guessed, self.call.rule._replace(scale=0)) is None
        return self.near(got, guessed)


class _Pair(NamedTuple):
    point: Point
    got: Numbers
    right: Numbers


_Relation = Callable[[Numbers, Call], Any]
# These are told from a constant factor only where the number of observations varies.
_BY_COUNT: list[tuple[str, _Relation, str]] = [
    (
        "mean-for-sum",
        lambda v, call: v / call.observations,
        "the expected ones divided by the number of observations. Look for a mean, or a division by n.",
    ),
    (
        "sum-for-mean",
        lambda v, call: v * call.observations,
        "the expected ones times the number of observations. Look for a division that is missing.",
    ),
    (
        "negated-mean",
        lambda v, call: -v / call.observations,
        "the expected ones with the sign changed and divided by the number of observations, as for a mean loss.",
    ),
]
_RELATIONS: list[tuple[str, _Relation, str]] = [
    ("negated", lambda v, _: -v, "the negative of the expected ones. Look for a minus sign too many or too few."),
    (
        "log-base-10",
        lambda v, _: v / math.log(10),
        "those for logs to base 10. Logs here are natural.",
    ),
    ("log-base-2", lambda v, _: v / math.log(2), "those for logs to base 2. Logs here are natural."),
    ("absolute", lambda v, _: abs(v), "the expected ones without their sign. Look for a lost sign."),
    ("reciprocal", lambda v, _: 1 / v, "one over the expected ones. Look for a fraction that is upside down."),
    ("complement", lambda v, _: 1 - v, "one minus the expected ones, as for the opposite outcome."),
    ("squared", lambda v, _: v**2, "the squares of the expected ones. Look for a square too many, or a missing root."),
    ("rooted", lambda v, _: v**0.5, "the square roots of the expected ones. Look for a root that is not needed."),
    ("log-taken", lambda v, _: np.log(v), "the logs of the expected ones. Look for a log too many."),
    ("log-missing", lambda v, _: np.exp(v), "e to the power of the expected ones. Look for a missing log."),
    ("percentage", lambda v, _: 100 * v, "100 times the expected ones. A fraction is wanted, not a percentage."),
    ("reversed", lambda v, _: np.flip(v), "the expected ones in reverse order."),
]


def of_no_result(points: list[Point]) -> Diagnosis | None:
    """For a function that gives None."""
    wrong = [point for point in points if not point.is_right]
    if any(point.answer.error or point.answer.value is not None or point.call.step.action == "read" for point in wrong):
        return None
    if len(wrong) < len(points):
        return Diagnosis("no-return", "For some inputs your function gives None. Look for a path with no `return`.")
    if all(_spells(point.answer.printed, point.expected) for point in wrong):
        return Diagnosis("printed", "Your function prints the right value and gives back None. `return` it.")
    return Diagnosis("no-return", "Your function gives back None. End it with `return` and the result.")


def of_form(points: list[Point]) -> Diagnosis | None:
    """For results that are not the right kind of thing."""
    wrong = [point for point in points if not point.is_right]
    if any(point.answer.error for point in wrong):
        return None

    def throughout(test: Callable[[Point, Any], Any]) -> bool:
        return all(test(point, point.answer.value) for point in wrong)

    def reduced(reduce: Callable[[Numbers], Any]) -> bool:
        def test(point: Point, got: Any) -> bool:
            many = values.numbers(got)
            return many is not None and many.size > np.size(point.expected) and point.near(reduce(many), point.expected)

        return throughout(test)

    if len(wrong) > 2 and _pairs(points) and not any(pair.got.any() for pair in _pairs(points)):
        return Diagnosis(
            "always-zero",
            "Your function gives 0 for every input that was tried. Look for a product that starts at 0 or has a "
            "factor that is 0, a total that is never updated, or a division with `//`.",
        )
    if throughout(lambda point, got: isinstance(got, str) and _spells(got, point.expected)):
        return Diagnosis("text", "Your result is text that shows the right value. Give the value itself.")
    for axis in (0, -1):
        if reduced(lambda many, axis=axis: many.sum(axis)):  # type: ignore[misc]
            return Diagnosis("not-summed", "Your result has more numbers than it should, and their sum is right.")
    if reduced(lambda many: many.prod(0)):
        return Diagnosis("not-multiplied", "Your result has more numbers than it should, and their product is right.")
    for at in (0, -1):
        several = throughout(lambda _, got: isinstance(got, tuple) and len(got) > 1)
        if several and throughout(lambda point, got, at=at: point.near(got[at], point.expected)):  # type: ignore[misc]
            return Diagnosis("extra-values", "Your result holds the right value and other things. Give only the value.")
    if throughout(lambda _, got: (found := values.numbers(got)) is not None and not np.isfinite(found).all()):
        return Diagnosis(
            "not-finite",
            "Your result is NaN or infinite. Look for the log or root of a number that is not positive, "
            "a division by zero, or a number too large or too small for a float.",
        )
    return None


def of_values(points: list[Point], parameters: list[str]) -> Diagnosis | None:
    """For results that follow from the right ones by one operation."""
    pairs = _pairs(points)
    if not any(pair.got.any() for pair in pairs):  # zero follows from anything
        return None

    def holds(relation: _Relation) -> bool:
        return all(point.fits(got, relation(right, point.call)) for point, got, right in pairs)

    by_count = _BY_COUNT if len({pair.point.call.observations for pair in pairs} - {0}) > 1 else []
    for name, relation, seen in [*by_count, *_RELATIONS, *_fitted(pairs, parameters)]:
        if holds(relation):
            return Diagnosis(name, f"Your values are {seen}")
    return None


def _fitted(pairs: list[_Pair], parameters: list[str]) -> Iterator[tuple[str, _Relation, str]]:
    """Relations with a number in them, which a few values could meet by chance."""
    if any(pair.right.size > 1 or pair.right % 0.1 for pair in pairs):
        for places in range(1, 7):
            rounded = (
                f"the expected ones to the nearest {10.0**-places:.{places}f}. Look for rounding, or a coarse search."
            )
            yield "rounded", lambda v, _, places=places: v.round(places), rounded  # type: ignore[misc]
    if len({pair.right.tobytes() for pair in pairs}) < 3 or len({pair.got.tobytes() for pair in pairs}) < 2:
        return
    for cut in (np.trunc, np.floor, np.round):
        whole = "the expected ones cut to whole numbers. Look for `//`, `int`, `round` or an array of integers."
        yield "whole-numbers", lambda v, _, cut=cut: cut(v), whole  # type: ignore[misc]
    got, right = (np.concatenate([pair[side].ravel() for pair in pairs]) for side in (1, 2))  # type: ignore[union-attr]
    factor, gap = (got / right)[abs(right).argmax()], (got - right)[abs(right).argmin()]
    yield "factor", lambda v, _: factor * v, f"always {factor:.6g} times the expected ones. Check the constant factors."
    side = f"{abs(gap):.6g} {'above' if gap > 0 else 'below'}"
    yield "offset", lambda v, _: v + gap, f"always {side} the expected ones. Check the constant terms and first values."
    for index, name in enumerate(parameters):
        if all(isinstance(next(iter(pair.point.call.args()[index:]), None), float) for pair in pairs):
            for power, how in [(1, "times {}"), (-1, "divided by {}"), (0.5, "times √{}"), (-0.5, "divided by √{}")]:
                yield (
                    "argument-factor",
                    lambda v, call, at=index, power=power: v * np.float64(call.args()[at]) ** power,  # type: ignore[misc]
                    f"the expected ones {how.format(f'`{name}`')}. Check where `{name}` multiplies or divides.",
                )


def of_dependence(points: dict[Call, Point], probes: list[Probe], parameters: list[str]) -> Diagnosis | None:
    """For results that do not respond to an argument as they should."""
    pairs = {pair.point.call: pair for pair in _pairs(list(points.values()), strict=False)}
    if len(pairs) < len(points) or not probes:
        return None

    def unmoved(measure: Callable[[_Pair], Numbers], tolerance: float) -> list[str]:
        """The parameters that change the right value and leave this measure alone."""
        found = []
        for index, name in enumerate(parameters):
            own = [(pairs[probe.base], pairs[probe.call]) for probe in probes if probe.varied == (index,)]
            own = [(one, other) for one, other in own if not values.agrees(one.right, other.right, 1e-4)]
            telling = any(one.got.any() and not (one.point.is_right and other.point.is_right) for one, other in own)
            if telling and all(values.agrees(measure(one), measure(other), tolerance) for one, other in own):
                found.append(f"`{name}`")
        return found

    if len({pair.got.tobytes() for pair in pairs.values()}) == 1:
        return Diagnosis("constant", "Your function gives the same value for every input that was tried.")
    are_whole = all((pair.got % 1 == 0).all() for pair in pairs.values())  # which a small change may not move
    if not are_whole and (ignored := unmoved(lambda pair: pair.got, 1e-12)):
        return Diagnosis(
            "ignored-argument",
            f"Your result does not change when {' or '.join(ignored)} changes, though it should. Look for a fixed "
            "number, or a variable from outside the function, in place of the argument.",
        )
    if any(pair.got.shape != pair.right.shape for pair in pairs.values()):
        return None
    measures: list[tuple[str, str, Callable[[_Pair], Numbers]]] = [
        ("term", "difference between", lambda pair: pair.got - pair.right),
        ("factor", "ratio of", lambda pair: pair.got / pair.right if pair.got.all() else pair.right),
    ]
    for name, part, measure in measures:
        fine = unmoved(measure, 1e-7)
        by_size = {pair.point.call.observations: measure(pair) for pair in pairs.values()}
        if fine and all(values.agrees(measure(each), by_size[each.point.call.observations]) for each in pairs.values()):
            return Diagnosis(
                f"wrong-{name}",
                f"The {part} your value and the expected one depends only on the number of observations. So a "
                f"constant {name} is missing, extra or wrong.",
            )
        if 0 < len(fine) < len(parameters):
            return Diagnosis(
                f"wrong-{name}",
                f"The {part} your value and the expected one does not depend on {' or '.join(fine)}. So a {name} "
                f"without {' or '.join(fine)} in it is missing, extra or wrong.",
            )
    if all(
        values.agrees(pair.got, pair.right, min(30 * pair.point.call.rule.tolerance, 0.01), pair.point.call.rule.scale)
        for pair in pairs.values()
    ):
        return Diagnosis(
            "imprecise",
            "Your values are close to the expected ones, but not close enough. Look for rounding, a shortened "
            "constant such as 3.14, a large epsilon or a coarse search.",
        )
    return None


def of_memory(visible: list[Point], others: list[Point]) -> Diagnosis | None:
    """For results that are right only where the student could see the answer."""
    wrong = [point.answer for point in others if not point.is_right]
    if not visible or not all(point.is_right for point in visible) or len(wrong) <= max(2, len(others) / 2):
        return None
    stock = [None, 0, *(point.expected for point in visible)]
    if all(
        answer.error.exception == "KeyError"
        if answer.error
        else any(values.agrees(answer.value, each) for each in stock)
        for answer in wrong
    ):
        return Diagnosis(
            "written-in",
            "Your function is right for the visible checks' inputs, and gives a stock value for most others. "
            "Work the result out from the arguments.",
        )
    return None


def _pairs(points: list[Point], strict: bool = True) -> list[_Pair]:
    """The points as numbers, or none of them if one is not."""
    pairs = []
    for point in points:
        got, right = values.numbers(point.answer.value), values.numbers(point.expected)
        if got is None or right is None or not got.size or (strict and got.shape != right.shape):
            return []
        pairs.append(_Pair(point, got, right))
    return pairs


def _spells(text: str, expected: Any) -> bool:
    """Whether the text ends with the expected numbers, to the digits that are usually printed."""
    right = values.numbers(expected)
    if right is None:
        return False
    shown = [float(number) for number in _NUMBER.findall(text[-2000:])][-right.size :]
    return values.agrees(shown, right.ravel(), 1e-3)
