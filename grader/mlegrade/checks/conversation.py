"""One run of one check: the calls that it makes, in order, and what the answer says to each."""

import builtins
import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from .. import values
from ..assignment import Assignment
from ..errors import AuthorError
from ..notations.base import Notation
from ..question import Question
from ..sandbox import wire
from ..values import travel
from .calls import Answer, Call, Exchange, Functions, Respondent
from .oracle import Member, Oracle

Side = Literal["agree", "student", "reference"]  # the fixture through which a call is made
_OPTIONS = ("scale", "tolerance", "form_only", "ordered")


class Mismatch(AssertionError):
    """A call failed, or its result is not the reference's."""

    exchange: Exchange


class Conversation:
    def __init__(
        self,
        assignment: Assignment,
        notations: Mapping[str, Notation],
        oracle: Oracle,
        student: Respondent,
        check: str,
        rehearsed: Sequence[Call] = (),
    ) -> None:
        self._assignment, self._notations, self._oracle, self._student = assignment, notations, oracle, student
        self._check, self._rehearsed = check, rehearsed
        self._functions: Functions = {}
        self.calls: list[Call] = []  # to either side
        self.exchanges: list[Exchange] = []  # with the student
        self.only_compares = True  # so that the check's course depends only on which calls agree

    def member(self, side: Side, name: str) -> Member:
        question = Question(name)
        root = question.root
        if side != "reference" and root not in self._assignment.roots:
            raise AuthorError(f"{root} is not a question; they are {', '.join(self._assignment.roots)}")
        if not (found := self._oracle.member(question)):
            raise AuthorError(f"the reference has no {name}")
        return found

    def call(
        self, side: Side, name: str, action: Any, args: Sequence[Any], keywords: dict[str, Any], previous: Call | None
    ) -> tuple[Call, Answer]:
        """Make a call, and give what came back: from the student if only they were asked, else from the reference."""
        options = self._take_options(name, args, keywords) if side == "agree" else {}
        call = self._next_call(name, action, args, keywords, previous, options)
        if side == "reference":
            return call, copy.deepcopy(self._expected(call))
        expected = self._expected(call) if side == "agree" else None
        exchange = Exchange(call, self._student.answer(call))
        self.exchanges.append(exchange)
        if expected:
            if not call.accepts(exchange.answer, expected):
                raise _mismatch(Mismatch, exchange)
            return call, expected
        self.only_compares = False
        if error := exchange.answer.error:
            raise _mismatch(_raised_as(error.exception), exchange)
        return call, copy.deepcopy(exchange.answer)

    def _take_options(self, name: str, args: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
        """`agree`'s own keywords, but for one that the reference has a parameter for and that is not yet filled."""
        unfilled = (self.member("agree", name).parameters or [])[len(args) :]
        return {option: keywords.pop(option) for option in _OPTIONS if option in keywords and option not in unfilled}

    def _next_call(
        self,
        name: str,
        action: Any,
        args: Sequence[Any],
        keywords: dict[str, Any],
        previous: Call | None,
        options: dict[str, Any],
    ) -> Call:
        question = Question(name)
        root, attribute = question.root, question.method
        functions = dict(previous.functions) if previous else {}
        nodes = [self._pack(name, arg, functions) for arg in args]
        step = wire.Step(
            action, attribute, nodes, {key: self._pack(name, keywords[key], functions) for key in keywords}
        )
        form_only = bool(options.pop("form_only", False))
        position = len(self.calls)
        origin = f"{self._check} {position}"
        call = Call(
            root, step, previous, functions, values.Rule(**options), form_only, self._notations.get(name), origin
        )
        if position < len(self._rehearsed) and _repeats(call, self._rehearsed[position]):
            call = self._rehearsed[position]  # whose answers may be known already
        self.only_compares &= not functions  # through which the check may learn anything
        self.calls.append(call)
        return call

    def _pack(self, name: str, arg: Any, functions: Functions) -> values.Node:
        def handle(function: Callable[..., Any]) -> values.Handle:
            known = (each for each, other in self._functions.items() if other is function)
            label = next(known, f"{self._check}:{len(self._functions)}")
            functions[label] = self._functions[label] = function
            return values.Handle(label)

        node = values.pack(arg, handle)
        refused = [part.type_name for part in travel.opaque_parts(node)]
        if hasattr(type(arg), "__array__") and not isinstance(arg, np.generic) and not refused:
            arrives_as = np.ndarray if isinstance(node, travel.Array) else type(values.unpack(node))
            refused = [] if type(arg) is arrives_as else [type(arg).__name__]
        if refused:
            raise AuthorError(f"{name} is given a {refused[0]}, {_CANNOT_TRAVEL}")
        return node

    def _expected(self, call: Call) -> Answer:
        right = self._oracle.right(call)
        if right.error:
            raise ValueError(f"the reference's {call.name} raised {right.error.exception}: {right.error.message}")
        if call.compares(right) and not self._rehearsed:
            if right.value is None and not call.previous:
                raise ValueError(f"the reference's {call.name} returns nothing")
            for part in travel.opaque_parts(values.pack(right.value)):
                raise AuthorError(f"the reference's {call.name} gives a {part.type_name}, {_CANNOT_TRAVEL}")
        return right


_CANNOT_TRAVEL = (
    "which cannot travel between the grader and a student's code. Use numbers, text, arrays, lists, tuples, sets, "
    "dicts, NumPy's generators, or tables of numbers, text, categories and times"
)


def _repeats(call: Call, earlier: Call) -> bool:
    same_terms = (call.rule, call.form_only) == (earlier.rule, earlier.form_only)
    same_call = call.root == earlier.root and call.previous is earlier.previous and call.step == earlier.step
    return same_terms and same_call and not call.functions


def _mismatch(kind: type[Mismatch], exchange: Exchange) -> Mismatch:
    call, answer = exchange
    cause = (answer.error.exception or answer.error.kind) if answer.error else "not the value of the reference"
    mismatch = kind(f"{call.name}: {cause}")
    mismatch.exchange = exchange
    return mismatch


def _raised_as(exception: str) -> type[Mismatch]:
    """So that `pytest.raises(ValueError)` works on a student's function."""
    common = exception in ("ValueError", "TypeError", "ZeroDivisionError", "IndexError", "KeyError", "RuntimeError")
    return type(exception, (Mismatch, getattr(builtins, exception)), {}) if common else Mismatch
