"""Guesses that an answer is the right formula, given the wrong thing."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np

from ..checks.calls import Answer, Call
from ..checks.oracle import Oracle
from ..results import Diagnosis
from . import probes
from .observed import Guess

_CHANGES: list[tuple[str, Callable[[Any], Any], str]] = [
    ("argument-negated", lambda x: -x, "-{}"),
    ("argument-complemented", lambda x: 1 - x, "1 - {}"),
    ("argument-squared", lambda x: x * x, "{}**2"),
    ("argument-rooted", np.sqrt, "sqrt({})"),
    ("argument-inverted", lambda x: np.divide(1, x), "1 / {}"),
    ("argument-doubled", lambda x: 2 * x, "2 * {}"),
    ("argument-halved", lambda x: x / 2, "{} / 2"),
]


def guesses(oracle: Oracle, names: list[str], calls: list[Call]) -> Iterator[Guess]:
    """`names` are the function's parameters, and `calls` show what they take."""

    def guess(name: str, seen: str, alter: Callable[[Call], list[Any]]) -> Guess:
        @cache
        def predict(call: Call) -> Answer:
            return oracle.right(call.with_args(alter(call)))

        return Guess(Diagnosis(name, f"Your values are what the right formula gives {seen}."), predict)

    kinds = [set(map(type, args)) for args in zip(*map(Call.args, calls), strict=False)]
    for kept, name in [(slice(1, None), "first"), (slice(None, -1), "last")]:
        yield guess(f"{name}-dropped", f"when the {name} observation is left out", partial(_sliced, kept))
    for one, other in combinations(range(min(len(names), len(kinds))), 2):
        if kinds[one] == kinds[other]:
            seen = f"with `{names[one]}` and `{names[other]}` swapped. Look for the two in each other's places"
            yield guess("arguments-swapped", seen, partial(_swapped, one, other))
    for name, change, spelt in _CHANGES:
        for index, (parameter, kind) in enumerate(zip(names, kinds, strict=False)):
            if kind <= {float, np.ndarray}:
                seen = f"with `{spelt.format(parameter)}` in place of `{parameter}`"
                yield guess(name, seen, partial(_changed, index, change))


def _sliced(kept: slice, call: Call) -> list[Any]:
    data = probes.data_arguments(call) if call.observations > 1 else range(len(call.args()))
    return [arg[kept] if index in data and probes.has_entries(arg) else arg for index, arg in enumerate(call.args())]


def _swapped(one: int, other: int, call: Call) -> list[Any]:
    args = call.args()
    args[one], args[other] = args[other], args[one]
    return args


def _changed(index: int, change: Callable[[Any], Any], call: Call) -> list[Any]:
    args = call.args()
    if isinstance(args[index], float) or (isinstance(args[index], np.ndarray) and args[index].dtype != bool):
        args[index] = change(args[index])
    return args
