"""What a check is given: `agree`, `student`, `reference` and `rng`."""

import builtins
import copy
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

from .. import values, wire
from ..assignment import Outline
from ..errors import AuthorError
from .cases import Answer, Case, Functions, Respondent
from .oracle import Oracle


class Mismatch(AssertionError):
    """A call failed, or its result is not the reference's."""

    case: Case
    answer: Answer


class Calls:
    """What one run of one check asks."""

    def __init__(self, outline: Outline, oracle: Oracle, student: Respondent, check: str, seed: int) -> None:
        self._outline, self._oracle, self._student = outline, oracle, student
        self.seed = [seed % 2**32, zlib.crc32(check.encode())]
        self.cases: list[Case] = []
        self.saw_values = False  # if not, the check's course depends only on which cases agree
        self._functions: Functions = {}

    def agree(self, name: str) -> Callable[..., bool]:
        def agree(
            *args: Any, scale: float = 0, tolerance: float = values.TOLERANCE, form_only: bool = False, **named: Any
        ) -> bool:
            if named:
                raise AuthorError(f"pass {name}'s arguments by position, as students may rename them")
            case = self._case(name, args if self._parameters(name) is not None or args else None)
            case.scale, case.tolerance, case.form_only = float(scale), tolerance, form_only
            expected, answer = self._expected(case), self._ask(case)
            if not case.accepts(answer, expected):
                raise _mismatch(Mismatch, case, answer)
            return True  # so that it may follow `assert`

        return agree

    def student(self, name: str) -> Any:
        def call(args: tuple[Any, ...] | None) -> Any:
            self.saw_values = True
            answer = self._ask(case := self._case(name, args))
            if answer.error:
                raise _mismatch(_raised_as(answer.error.kind), case, answer)
            return copy.deepcopy(answer.value)

        return call(None) if self._parameters(name) is None else lambda *args: call(args)

    def reference(self, name: str) -> Any:
        if self._oracle.is_live and name not in self._oracle.reference:
            raise AuthorError(f"the reference has no {name}")
        if self._oracle.is_function(name):
            return lambda *args: copy.deepcopy(self._expected(self._case(name, args)))
        return copy.deepcopy(self._expected(Case(name)))

    def _parameters(self, name: str) -> list[str] | None:
        if name not in self._outline:
            raise AuthorError(f"{name} is not a question; they are {', '.join(self._outline)}")
        return self._outline[name]

    def _case(self, name: str, args: tuple[Any, ...] | None) -> Case:
        case = Case(name)

        def handle(function: Callable[..., Any]) -> wire.Handle:
            known = (each for each, other in self._functions.items() if other is function)
            label = next(known, f"{self.seed[1]}.{len(self._functions)}")
            case.functions[label] = self._functions[label] = function
            return wire.Handle(label)

        case.nodes = None if args is None else [wire.pack(arg, handle) for arg in args]
        return case

    def _expected(self, case: Case) -> Any:
        right = self._oracle.right(case)
        if right.error:
            raise ValueError(f"the reference's {case.name} raised {right.error.kind}: {right.error.message}")
        if right.value is None:
            raise ValueError(f"the reference's {case.name} returns nothing")
        return right.value

    def _ask(self, case: Case) -> Answer:
        self.cases.append(case)
        return self._student.answer(case)


def _mismatch(kind: type[Mismatch], case: Case, answer: Answer) -> Mismatch:
    mismatch = kind(f"{case.name}: {answer.error.kind if answer.error else 'not the value of the reference'}")
    mismatch.case, mismatch.answer = case, answer
    return mismatch


def _raised_as(kind: str) -> type[Mismatch]:
    """So that `pytest.raises(ValueError)` works on a student's function."""
    common = kind in ("ValueError", "TypeError", "ZeroDivisionError", "IndexError", "KeyError", "RuntimeError")
    return type(kind, (Mismatch, getattr(builtins, kind)), {}) if common else Mismatch


class _ByName:
    def __init__(self, label: str, get: Callable[[str], Any]) -> None:
        self._label, self._get = label, get

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._get(name)

    def __repr__(self) -> str:
        return self._label


class Fixtures:
    """A pytest plugin. Its fixtures last for one check, so that none outlives a student."""

    calls: Calls

    @pytest.fixture
    def agree(self) -> Any:
        return _ByName("agree", self.calls.agree)

    @pytest.fixture
    def student(self) -> Any:
        return _ByName("student", self.calls.student)

    @pytest.fixture
    def reference(self) -> Any:
        return _ByName("reference", self.calls.reference)

    @pytest.fixture
    def rng(self) -> Any:
        return np.random.RandomState(self.calls.seed)  # whose streams no NumPy version changes
