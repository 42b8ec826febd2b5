"""Names the mistake behind a question's wrong values, or says nothing."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .. import values
from ..checks.cases import Answer, Case, Respondent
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
    predict: Callable[[Case], Answer]


class Diagnoser:
    """For one question. What it prepares does not depend on the student, so a kit can hold it."""

    def __init__(self, oracle: Oracle, question: str, parameters: list[str], first_cases: list[Case]) -> None:
        self._oracle, self._parameters = oracle, parameters
        nearby = (probe for base in dict.fromkeys(first_cases[:1] + first_cases[-1:]) for probe in probes.around(base))
        self._probes = [probe for probe in nearby if _is_finite(oracle.right(probe.case))]
        self._first = first_cases
        self._authored = [
            _Guess(Diagnosis(known.id, known.sentence), partial(oracle.wrong, known))
            for known in oracle.mistakes(question)
        ]
        self._general = list(self._misuses()) if first_cases and parameters else []
        self._altered: dict[tuple[object, bytes], Case] = {}

    def diagnose(self, student: Respondent, cases: list[Case]) -> Diagnosis | None:
        """What explains the student's answers to all of these, and to the probes."""
        every = self._with_probes(cases)
        answers = student.explore(every)
        if answers is None:
            return None
        points = {
            case: Point(case, answer, self._oracle.right(case).value)
            for case, answer in zip(every, answers, strict=True)
        }
        wrong_first = sorted(points.values(), key=lambda point: point.is_right)
        if all(points[case].is_right for case in cases):
            return None
        fitting = {guess.diagnosis.id: guess.diagnosis for guess in self._authored if _fits(guess, wrong_first)}
        if len(fitting) == 1:
            return next(iter(fitting.values()))
        seen = [points[case] for case in self._first]
        found = (
            relations.of_memory(seen, [point for case, point in points.items() if case not in self._first])
            or relations.of_form(wrong_first)
            or relations.of_values(wrong_first, self._parameters)
        )
        if found or fitting:  # where two known mistakes fit, only a plain observation is safe
            return found
        telling = any(not point.is_right and _is_finite(point.answer) for point in wrong_first)
        misuse = next((guess.diagnosis for guess in self._general if telling and _fits(guess, wrong_first)), None)
        return misuse or relations.of_dependence(points, self._probes, self._parameters)

    def prepare_all(self) -> None:
        """Ask the oracle everything that a diagnosis of the first cases could ask."""
        for case in self._with_probes([]):
            for guess in [*self._authored, *self._general]:
                guess.predict(case)

    def _with_probes(self, cases: list[Case]) -> list[Case]:
        return list(dict.fromkeys([*self._first, *cases, *(probe.case for probe in self._probes)]))

    def _misuses(self) -> Iterator[_Guess]:
        """The right formula, given the wrong thing."""

        def guess(name: str, seen: str, alter: Callable[[Case], list[Any]]) -> _Guess:
            def predict(case: Case) -> Answer:
                if (alter, case.request) not in self._altered:
                    self._altered[alter, case.request] = case.with_args(alter(case))
                return self._oracle.right(self._altered[alter, case.request])

            return _Guess(Diagnosis(name, f"Your values are what the right formula gives {seen}."), predict)

        names, kinds = (
            self._parameters,
            [{type(arg) for arg in args} for args in zip(*map(Case.args, self._first), strict=False)],
        )
        for kept, name in [(slice(1, None), "first"), (slice(None, -1), "last")]:
            yield guess(f"{name}-dropped", f"when the {name} observation is left out", partial(_sliced, kept))
        for one, other in combinations(range(min(len(names), len(kinds))), 2):
            if kinds[one] == kinds[other]:
                seen = f"with `{names[one]}` and `{names[other]}` swapped. Check the order of the parameters"
                yield guess("arguments-swapped", seen, partial(_swapped, one, other))
        for name, change, spelt in _CHANGES:
            for index, (parameter, kind) in enumerate(zip(names, kinds, strict=False)):
                if kind <= {float, np.ndarray}:
                    seen = f"with `{spelt.format(parameter)}` in place of `{parameter}`"
                    yield guess(name, seen, partial(_changed, index, change))


def _sliced(kept: slice, case: Case) -> list[Any]:
    data = probes.data_arguments(case) if case.observations > 1 else range(len(case.args()))
    return [
        arg[kept] if index in data and np.ndim(arg) + isinstance(arg, str) else arg
        for index, arg in enumerate(case.args())
    ]


def _swapped(one: int, other: int, case: Case) -> list[Any]:
    args = case.args()
    args[one], args[other] = args[other], args[one]
    return args


def _changed(index: int, change: Callable[[Any], Any], case: Case) -> list[Any]:
    args = case.args()
    if isinstance(args[index], float) or (isinstance(args[index], np.ndarray) and args[index].dtype != bool):
        args[index] = change(args[index])
    return args


def _fits(guess: _Guess, points: list[Point]) -> bool:
    """Whether it predicts every answer. Failing everywhere, as many mistakes do, is no evidence."""
    if not all(_same(point, guess.predict(point.case)) for point in points):
        return False
    return any(_is_finite(point.answer) for point in points)


def _same(point: Point, predicted: Answer) -> bool:
    got = point.answer
    if _is_blown_up(predicted):
        return _is_blown_up(got)
    if predicted.error or got.error:
        return bool(predicted.error and got.error and predicted.error.kind == got.error.kind)
    return point.near(got.value, predicted.value)


def _is_finite(answer: Answer) -> bool:
    return not answer.error and not _is_blown_up(answer)


def _is_blown_up(answer: Answer) -> bool:
    """NumPy gives NaN or infinity where `math` and plain floats raise."""
    if error := answer.error:
        is_domain = "math domain" in error.message or error.message.startswith("expected a ")
        return error.kind in _BLOWN_UP or (error.kind == "ValueError" and is_domain)
    found = values.numbers(answer.value)
    return found is not None and not np.isfinite(found).all()
