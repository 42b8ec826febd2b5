"""Finds numbers that satisfy an equation, to try in the next line of working."""

from collections.abc import Callable, Iterator

from .numeric import NoValue, Value
from .trials import Range

_SLICES = 8
_MOST_STEPS = 40


def roots(gap: Callable[[float], Value], bounds: Range) -> Iterator[Value]:
    """The places in this range where the gap between an equation's sides crosses zero."""
    low, high = bounds
    before = None
    for place in range(_SLICES + 1):
        x = low + (high - low) * place / _SLICES
        try:
            size, error = gap(x)
            if abs(size) <= error:
                continue  # its sign is not known, so look on both sides of it
            previous, before = before, (x, size)
            if previous and (previous[1] < 0) != (size < 0):
                yield from _crossing(gap, *previous, x, size)
        except NoValue:
            before = None


def _crossing(gap: Callable[[float], Value], a: float, at_a: float, b: float, at_b: float) -> Iterator[Value]:
    """The Illinois method. It finds nothing at a pole, where the sign changes too."""
    width, smallest = b - a, min(abs(at_a), abs(at_b))
    for _ in range(_MOST_STEPS):
        x = b - at_b / (at_b - at_a) * (b - a)
        size, error = gap(x)
        if abs(size) <= max(error, 1e-11 * smallest):
            nudge = 1e-6 * width
            change = abs(gap(x + nudge)[0] - size)
            if abs(size) < smallest and change:
                yield x, 4 * (abs(size) + error) / change * nudge + 1e-13 * abs(x)
            return
        if (size < 0) == (at_b < 0):
            at_a /= 2
        else:
            a, at_a = b, at_b
        b, at_b = x, size
