"""Looks for numbers which show that one step of working is wrong. Where it is in doubt, it finds none."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .limits import MAX_OPERATIONS
from .numeric import NoValue, Point, Value, compare, evaluate
from .roots import roots
from .tree import Node, apply
from .trials import Trials, is_count

_POINTS_FOR_EQUAL = 4
_SOLUTIONS_FOR_PROOF = 4


class TooLong(Exception):
    """Checking the working has taken as many operations as it may."""


class Equation(NamedTuple):
    left: Node
    right: Node

    def symbols(self) -> set[str]:
        return self.left.symbols() | self.right.symbols()


class Counterexample(NamedTuple):
    point: Point
    left: float
    right: float

    @property
    def is_plain(self) -> bool:
        """Whether the difference could not be taken for rounding."""
        return not math.isclose(self.left, self.right, rel_tol=0.05)


class Steps:
    """Checks the steps of one answer."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._operations = 0
        self._costs: dict[Node, int] = {}

    def unequal(self, left: Node, right: Node) -> Counterexample | None:
        """A point at which two expressions differ."""
        if not self.differ(left, right):
            return None
        examples = list(self._breaking(Equation(left, right), self._trials.points))
        return next((each for each in examples if each.is_plain), examples[0])

    def differ(self, left: Node, right: Node) -> bool:
        return any(self._breaking(Equation(left, right), self._trials.fractional[:_POINTS_FOR_EQUAL]))

    def equal(self, left: Node, right: Node) -> bool:
        """Whether two expressions are seen to agree, which is more than not being seen to differ."""
        comparisons = set()
        for point in self._trials.fractional[:_POINTS_FOR_EQUAL]:
            with suppress(NoValue):
                comparisons.add(compare(self._value(left, point), self._value(right, point)))
        return "same" in comparisons and "different" not in comparisons

    def unimplied(self, before: Equation, after: Equation) -> Counterexample | None:
        """A solution of one equation that does not satisfy the next.

        A step may drop some solutions, as dividing by θ or choosing a root does, so it is wrong only if it keeps none.
        """
        lost = 0
        for solution in self._solutions(before, self._trials.fractional):
            if not any(self._breaking(after, [solution])):
                return None
            lost += 1
            if lost == _SOLUTIONS_FOR_PROOF:
                break
        if lost < _SOLUTIONS_FOR_PROOF or self._solves(after, before):
            return None
        return next(self._breaking(after, self._solutions(before, self._trials.points)), None)

    def _solves(self, solved: Equation, equation: Equation) -> bool:
        """Whether `x = …` gives a solution, even one outside the range of x."""
        for unknown, formula in (solved, reversed(solved)):
            if not unknown.is_symbol or unknown.text in formula.symbols():
                continue
            for point in self._trials.fractional[:_POINTS_FOR_EQUAL]:
                with suppress(NoValue):
                    solution = point | {unknown.text: self._value(formula, point)}
                    if compare(*(self._value(side, solution) for side in equation)) != "different":
                        return True
        return False

    def _breaking(self, equation: Equation, points: Iterable[Point]) -> Iterator[Counterexample]:
        for point in points:
            with suppress(NoValue):
                left, right = self._value(equation.left, point), self._value(equation.right, point)
                if compare(left, right) == "different":
                    yield Counterexample(point, left[0], right[0])

    def _solutions(self, equation: Equation, points: list[Point]) -> Iterator[Point]:
        """Each point with one symbol moved to satisfy the equation. Counts are the last to be moved."""
        ranges = self._trials.ranges
        gap = apply("sum", equation.left, apply("negative", equation.right))
        for symbol in sorted(equation.symbols(), key=lambda symbol: (is_count(ranges[symbol]), symbol)):
            for point in points:
                yield from self._solutions_along(gap, symbol, point)

    def _solutions_along(self, gap: Node, symbol: str, point: Point) -> Iterator[Point]:
        def gap_at(x: float) -> Value:
            return self._value(gap, point | {symbol: (x, 1e-15 * abs(x))})

        return (point | {symbol: root} for root in roots(gap_at, self._trials.ranges[symbol]))

    def _value(self, node: Node, point: Point) -> Value:
        if node not in self._costs:
            self._costs[node] = _cost(node)
        self._operations += self._costs[node]
        if self._operations > MAX_OPERATIONS:
            raise TooLong
        return evaluate(node, point)


def _cost(node: Node) -> int:
    inside = sum(map(_cost, node.parts))
    return 1 + (4 * inside if node.op == "derivative" else inside)
