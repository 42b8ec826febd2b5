"""Tries single steps of working with numbers. Where it is in doubt, it finds a step neither sound nor wrong."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .limits import MAX_COST, MAX_OPERATIONS
from .numeric import Array, Sample, units
from .operations import column, log, minus, negative, slope
from .roots import MOST_STEPS, Solutions, solve
from .rules import Rules
from .tree import ZERO, Node
from .trials import ENOUGH, compare, is_count, vanishes

_solve = lru_cache(maxsize=256)(solve)  # as many in a class solve one equation


class TooLong(Exception):
    """Checking the working has taken as many operations as it may."""


class Equation(NamedTuple):
    left: Node
    right: Node = ZERO

    @property
    def symbols(self) -> frozenset[str]:
        return self.left.symbols | self.right.symbols

    @property
    def gap(self) -> Node:
        return minus(column(self.left), column(self.right))


class Counterexample(NamedTuple):
    sample: Sample
    point: int

    def value(self, node: Node) -> Array:
        return self.sample.evaluate(node)[0, self.point]  # type: ignore[no-any-return]


class Steps:
    """Tries the steps of one answer, within a budget. A step is sound (True), disproved by an example, or neither."""

    def __init__(self, rules: Rules) -> None:
        self._trials, self._unknown = rules.trials, rules.unknown
        self._operations = 0

    def equal(self, left: Node, right: Node) -> bool:
        self._spend(1, left, right)
        return self._trials.equal(left, right, everywhere=False)

    def same_peak(self, left: Node, right: Node, symbol: str) -> bool:
        self._spend(4, left, right)
        return self._trials.same_peak(left, right, symbol)

    def unequal(self, left: Node, right: Node) -> Counterexample | None:
        """A point at which two formulas of one shape differ, and if possible plainly."""
        self._spend(1, left, right)
        for sample in self._trials.samples:
            mine, other = sample.measure(left), sample.measure(right)
            different = compare(mine, other).different
            is_plain = ~np.isclose(mine.entries, other.entries, rtol=0.05).all(axis=-1)
            if different.any():
                return Counterexample(sample, int(np.argmax(different * (1 + is_plain))))
        return None

    def implies(self, before: Equation, after: Equation) -> bool | Counterexample:
        """A step may drop solutions, as dividing by θ does, or gain some. It is wrong only if it keeps none.

        At round numbers two equations can share a solution by chance, so it is sound only if most solutions are shared.
        """
        lost: list[Counterexample] = []
        keeps_some = False
        for symbol in self.variables(before.symbols & after.symbols):
            for one, other in ((before, after), (after, before)):
                for found in self._solutions(one.gap, symbol):
                    holds = vanishes(found.end.measure(other.gap), found.start.measure(other.gap))
                    shared = holds.same & found.are_found
                    if shared.sum() > max(1, found.are_found.sum() / 2):
                        return True
                    keeps_some |= shared[len(shared) // 2 :].sum() > 1  # the later points are not round
                    if one is before:
                        points = np.flatnonzero(holds.different & found.are_found & self._is_in_range(found, symbol))
                        lost += [Counterexample(found.end, int(point)) for point in points]
        return lost[0] if len(lost) >= ENOUGH and not keeps_some else False

    def peaks_alike(self, before: Node, after: Node, symbol: str, is_peak: bool) -> bool | None:
        """Whether `after` is highest where `before` is flat, and highest too if it `is_peak`. None if nowhere is."""
        if self.same_peak(after, before, symbol):
            return True
        for level in self.flat_places(before, symbol):
            for found in self._solutions(level.gap, symbol):
                if np.count_nonzero(found.are_found) >= ENOUGH:
                    objectives = [before, after] if is_peak else [after]
                    return not any(self._can_rise(each, symbol, found) for each in objectives)
        return False if self.same_peak(after, negative(before), symbol) else None

    def flat_places(self, function: Node, symbol: str) -> list[Equation]:
        """Equations for where its slope is zero. For a likelihood, that of the log is much the easier to solve."""
        if not function.is_scalar or function.holds("derivative"):
            return []
        functions = [function] if function.holds("log") else [log(function), function]
        return [Equation(slope(each, self._trials.symbol(symbol))) for each in functions]

    def variables(self, symbols: frozenset[str]) -> list[str]:
        """Those that may be solved for, or that a slope may be taken along. Counts come last."""
        ranges = self._trials.ranges
        if self._unknown in symbols:
            return [self._unknown]
        return sorted(symbols & ranges.keys(), key=lambda symbol: (is_count(ranges[symbol]), symbol))

    def _solutions(self, gap: Node, symbol: str) -> Iterator[Solutions]:
        for sample in self._trials.samples[:2]:
            self._spend(MOST_STEPS, gap)
            yield _solve(gap, symbol, sample)

    def _can_rise(self, objective: Node, symbol: str, found: Solutions) -> bool:
        place = found.end.values[symbol]
        here = found.end.measure(objective)
        for nudge in (sign * 0.01 * unit for unit in units(place) for sign in (1, -1)):
            self._spend(1, objective)
            near = found.end.with_value(symbol, place + nudge * (np.abs(place) + 0.01)).measure(objective)
            if (found.are_found & (near.entries[:, 0] - here.entries[:, 0] > near.error + here.error)).any():
                return True
        return False

    def _is_in_range(self, found: Solutions, symbol: str) -> Array:
        """Any vector will do, but a number such as a probability makes sense only in its range."""
        place, (low, high) = found.end.values[symbol][0], self._trials.ranges[symbol]
        return ((low <= place) & (place <= high)).all(axis=(1, 2)) | (place[0].size > 1)  # type: ignore[no-any-return]

    def _spend(self, times: int, *formulas: Node) -> None:
        costs = [self._trials.cost(formula) for formula in formulas]
        self._operations += times * sum(costs)
        if self._operations > MAX_OPERATIONS or max(costs) > MAX_COST:
            raise TooLong
