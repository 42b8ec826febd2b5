"""Names the mistake behind a question's wrong values, or says nothing."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .. import values
from ..checks.calls import Answer, Call, Respondent
from ..checks.oracle import Oracle
from ..results import Diagnosis
from . import probes, relations
from .relations import Point

_CHANGES: list[tuple[str, Callable[[Any], Any], str]] = [
    ("argument-negated", lambda x: -x, "-{}"),
    ("argument-complemented", lambda x: 1 - x, "1 - {}"),
    ("argument-squared", lambda x: x * x, "{}**2"),
    ("argument-rooted", np.sqrt, "sqrt({})"),
    ("argument-inverted", lambda x: np.divide(1, x), "1 / {}"),
    ("argument-doubled", lambda x: 2 * x, "2 * {}"),
    ("argument-halved", lambda x: x / 2, "{} / 2"),
]
_BLOWN_UP = ("ZeroDivisionError", "OverflowError", "FloatingPointError")


class _Guess(NamedTuple):
    diagnosis: Diagnosis
    predict: Callable[[Call], Answer]


class Diagnoser:
    """For one question. What it prepares does not depend on the student, so a kit can hold it."""

    def __init__(self, oracle: Oracle, question: str, parameters: list[str], first_calls: list[Call]) -> None:
        self._oracle, self._parameters = oracle, parameters
        nearby = (probe for base in dict.fromkeys(first_calls[:1] + first_calls[-1:]) for probe in probes.around(base))
        self._probes = [probe for probe in nearby if _is_finite(oracle.right(probe.call))]
        self._first = first_calls
        self._authored = [
            _Guess(Diagnosis(known.id, known.sentence), partial(oracle.wrong, question, known))
            for known in oracle.mistakes(question)
        ]
        own = [call for call in first_calls if call.name == question and call.step.args]
        self._is_plain = len(own) == len(first_calls)  # and not an object's history, whose calls differ in kind
        self._general = list(self._misuses()) if own and self._is_plain else []
        self._altered: dict[tuple[object, Call], Call] = {}

    def diagnose(self, student: Respondent, calls: list[Call]) -> Diagnosis | None:
        """What explains the student's answers to all of these, and to the probes."""
        every = self._with_probes(calls)
        answers = student.explore(every)
        if answers is None:
            return None
        points = {
            call: Point(call, answer, self._oracle.right(call)) for call, answer in zip(every, answers, strict=True)
        }
        wrong_first = sorted(points.values(), key=lambda point: point.is_right)
        if all(points[call].is_right for call in calls):
            return None
        fitting = {guess.diagnosis.id: guess.diagnosis for guess in self._authored if _fits(guess, wrong_first)}
        if len(fitting) == 1:
            return next(iter(fitting.values()))
        if not all(map(_is_numeric, wrong_first)):
            return relations.of_no_result(wrong_first)
        parameters = self._parameters if self._is_plain else []
        seen = [points[call] for call in self._first]
        found = (
            relations.of_memory(seen, [point for call, point in points.items() if call not in self._first])
            or relations.of_no_result(wrong_first)
            or relations.of_form(wrong_first)
            or relations.of_values(wrong_first, parameters)
        )
        if found or fitting:  # where two known mistakes fit, only a plain observation is safe
            return found
        telling = any(not point.is_right and _is_finite(point.answer) for point in wrong_first)
        misuse = next((guess.diagnosis for guess in self._general if telling and _fits(guess, wrong_first)), None)
        return misuse or relations.of_dependence(points, self._probes, parameters)

    @property
    def fresh_calls(self) -> list[Call]:
        """Near the checks' own, and known to a kit too."""
        return [probe.call for probe in self._probes]

    def prepare_all(self) -> None:
        """Ask the oracle everything that a diagnosis of the first calls could ask."""
        for call in self._with_probes([]):
            for guess in [*self._authored, *self._general]:
                guess.predict(call)

    def _with_probes(self, calls: list[Call]) -> list[Call]:
        return list(dict.fromkeys([*self._first, *calls, *(probe.call for probe in self._probes)]))

    def _misuses(self) -> Iterator[_Guess]:
        """The right formula, given the wrong thing."""

        def guess(name: str, seen: str, alter: Callable[[Call], list[Any]]) -> _Guess:
            def predict(call: Call) -> Answer:
                if (alter, call) not in self._altered:
                    self._altered[alter, call] = call.with_args(alter(call))
                return self._oracle.right(self._altered[alter, call])

            return _Guess(Diagnosis(name, f"Your values are what the right formula gives {seen}."), predict)

        names, kinds = (
            self._parameters,
            [{type(arg) for arg in args} for args in zip(*map(Call.args, self._first), strict=False)],
        )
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


def _fits(guess: _Guess, points: list[Point]) -> bool:
    """Whether it predicts every answer. Failing everywhere, as many mistakes do, is no evidence."""
    if not all(_same(point, guess.predict(point.call)) for point in points):
        return False
    return any(_is_finite(point.answer) for point in points)


def _same(point: Point, predicted: Answer) -> bool:
    got = point.answer
    if _is_blown_up(predicted):
        return _is_blown_up(got)
    if predicted.error or got.error:
        return bool(predicted.error and got.error and predicted.error.exception == got.error.exception != "")
    return point.fits(got.value, predicted.value)


def _is_numeric(point: Point) -> bool:
    """General relations are between plain numbers. They say nothing true of labels, parts or text."""
    is_plain = not point.call.notation and not isinstance(point.expected, tuple) and not hasattr(point.expected, "axes")
    return is_plain and values.numbers(point.expected) is not None


def _is_finite(answer: Answer) -> bool:
    return not answer.error and not _is_blown_up(answer)


def _is_blown_up(answer: Answer) -> bool:
    """NumPy gives NaN or infinity where `math` and plain floats raise."""
    if error := answer.error:
        is_domain = "math domain" in error.message or error.message.startswith("expected a ")  # as Python words it
        return error.exception in _BLOWN_UP or (error.exception == "ValueError" and is_domain)
    found = values.numbers(answer.value)
    return found is not None and not np.isfinite(found).all()
