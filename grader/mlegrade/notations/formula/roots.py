"""Finds numbers that satisfy an equation, to try in another line of working."""

from typing import NamedTuple

import numpy as np

from .numeric import Array, Sample, units
from .tree import Node
from .trials import vanishes

MOST_STEPS = 20


class Solutions(NamedTuple):
    start: Sample
    end: Sample  # the same points, with one symbol moved
    are_found: Array


def solve(gap: Node, symbol: str, start: Sample) -> Solutions:
    """Where the gap between an equation's sides is zero, by Newton's method from each of the points."""
    x = earlier = start.values[symbol]
    with np.errstate(all="ignore"):
        for _ in range(MOST_STEPS):
            step = _step(gap, symbol, start, x)
            is_outside = np.isnan(step)  # of the formula's domain, so go half of the way back
            x, earlier = np.where(is_outside, (x + earlier) / 2, x - step), np.where(is_outside, earlier, x)
            has_settled = (np.abs(step) <= 1e-8 * (np.abs(x) + 1e-3)).all(axis=(0, 2, 3))
            if has_settled.mean() > 0.6:
                break
    end = start.with_value(symbol, x)
    return Solutions(start, end, has_settled & vanishes(end.measure(gap), start.measure(gap)).same)


def _step(gap: Node, symbol: str, sample: Sample, x: Array) -> Array:
    def gap_at(place: Array) -> Array:
        return sample.with_value(symbol, place).evaluate(gap).reshape(*x.shape[:2], -1, 1)

    here, nudge = gap_at(x), 1e-6 * (np.abs(x).max(axis=(2, 3), keepdims=True) + 1e-3)
    slopes = np.concatenate([(gap_at(x + nudge * unit) - here) / nudge for unit in units(x)], axis=-1)
    if slopes.shape[-2:] == (1, 1):
        return here / slopes  # type: ignore[no-any-return]
    inverse = np.linalg.pinv(np.nan_to_num(slopes, posinf=0, neginf=0))
    return (inverse @ here).reshape(x.shape)
