"""The seeded points at which a question's formulas are tried."""

import math
import random
from functools import lru_cache

from .numeric import NoValue, Point, Undefined, Value, compare, evaluate, given
from .tree import Node

POINTS = 24
ENOUGH = 4  # points at which two formulas must be seen to agree

Range = tuple[float, float]
Result = Value | type[NoValue]


class Trials:
    """Half of the points give counts whole values, which make examples easy to check. The rest rule out flukes."""

    def __init__(self, ranges: dict[str, Range]) -> None:
        self.ranges = ranges
        self.whole = _points(ranges, whole=True)
        self.fractional = _points(ranges, whole=False)
        self.points = self.whole + self.fractional
        self.results = lru_cache(maxsize=2048)(self._results)

    def has_values(self, formula: Node) -> bool:
        values = [each for each in self.results(formula) if isinstance(each, tuple)]
        return len(values) >= ENOUGH

    def equal(self, got: Node, expected: Node) -> bool:
        """Whether `got` has the value of `expected` wherever that has one."""
        agreements = 0
        for mine, right in zip(self.results(got), self.results(expected), strict=True):
            if not isinstance(right, tuple) or mine is NoValue:
                continue
            comparison = compare(mine, right) if isinstance(mine, tuple) else "different"
            if comparison == "different":
                return False
            if comparison == "same":
                agreements += 1
        return agreements >= ENOUGH

    def _results(self, formula: Node) -> list[Result]:
        results: list[Result] = []
        for point in self.points:
            try:
                results.append(evaluate(formula, point))
            except Undefined:
                results.append(Undefined)
            except NoValue:
                results.append(NoValue)
        return results


def is_count(bounds: Range) -> bool:
    low, high = bounds
    return low.is_integer() and high.is_integer() and high - low >= 5


def _points(ranges: dict[str, Range], whole: bool) -> list[Point]:
    columns = {symbol: _spread(symbol, bounds, whole) for symbol, bounds in ranges.items()}
    return [{symbol: given(column[row]) for symbol, column in columns.items()} for row in range(POINTS // 2)]


def _spread(symbol: str, bounds: Range, whole: bool) -> list[float]:
    """A number from each of as many equal slices of the range, in a random order, with few digits."""
    low, high = bounds
    draw = random.Random(f"{symbol} {whole}").random  # the one method whose stream Python promises to keep
    slices = sorted(range(POINTS // 2), key=lambda _: draw())
    decimals = (2 if whole else 4) - math.floor(math.log10(high - low))
    if whole and is_count(bounds):
        decimals = 0
    numbers = [low + (high - low) * (place + draw()) / len(slices) for place in slices]
    return [min(max(round(number, decimals), low), high) for number in numbers]
