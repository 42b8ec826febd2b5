"""One thing that a check asks of an answer, and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, get_args

import numpy as np
from msgspec.structs import replace as replace_fields

from .. import values
from ..notations.base import Notation
from ..question import Question
from ..sandbox import wire

Functions = dict[str, Callable[..., Any]]
Key = int | str  # of an argument: its position, or its keyword
_SELF = "self"  # stands for the result of a method that returns its object


@dataclass(slots=True)
class Answer:
    value: Any = None
    error: wire.Raised | None = None
    printed: str = ""
    printed_size: int = 0
    changed: Sequence[int] = ()  # the arguments that were updated in place
    effort: int = 0  # of edited code
    stepped_over: Sequence[wire.Raised] = ()  # in running a statement

    @property
    def stopped(self) -> bool:
        return self.error is not None and self.error.kind in get_args(wire.Stop)

    @property
    def is_self(self) -> bool:
        return isinstance(self.value, values.Opaque) and self.value.type_name == _SELF


@dataclass(eq=False)
class Call:
    """Two calls with the same arguments are still two calls, as an answer need not give the same each time."""

    root: str  # the function, the variable or the class
    step: wire.Step  # whose arguments are packed, so that each use gets fresh ones
    previous: "Call | None" = None  # on the same object
    functions: Functions = field(default_factory=dict)  # the arguments that stay with the grader, by handle
    rule: values.Rule = field(default_factory=values.Rule)
    form_only: bool = False
    notation: Notation | None = None
    origin: str = ""  # which call of which check it is; empty for one that only serves the feedback
    known: dict[int, Answer] = field(default_factory=dict, init=False)  # what the oracle has said, by source
    objects: dict[int, Any] = field(default_factory=dict, init=False)  # as they stand after it, by source

    @property
    def name(self) -> str:
        return f"{self.root}.{self.step.attribute}" if self.step.attribute else self.root

    @property
    def is_variable(self) -> bool:
        return self.step.action == "read" and not self.step.attribute

    @property
    def history(self) -> list["Call"]:
        """Every call on its object so far, ending with this one."""
        calls = [self]
        while calls[-1].previous:
            calls.append(calls[-1].previous)
        return calls[::-1]

    @cached_property
    def request(self) -> bytes:
        """For a worker that has not seen its history."""
        return wire.encode(wire.Ask(self.root, [call.step for call in self.history]))

    @cached_property
    def observations(self) -> int:
        """The length of its longest argument."""
        given = self.inputs().values()
        lengths = [len(arg) for arg in given if isinstance(arg, list | str) or getattr(arg, "shape", None)]
        return max(lengths, default=self.previous.observations if self.previous else 0)

    def args(self) -> list[Any]:
        return [values.unpack(node, self.functions.__getitem__) for node in self.step.args]

    def keywords(self) -> dict[str, Any]:
        return {name: values.unpack(node, self.functions.__getitem__) for name, node in self.step.keywords.items()}

    def inputs(self) -> dict[Key, Any]:
        """Every argument, however it is passed."""
        return dict([*enumerate(self.args()), *self.keywords().items()])

    def key(self, parameter: str, parameters: Sequence[str]) -> Key | None:
        """How it passes one of its function's parameters. None if that is left to its default."""
        if parameter in self.step.keywords:
            return parameter
        return parameters.index(parameter) if parameter in parameters[: len(self.step.args)] else None

    def argument(self, parameter: str, parameters: Sequence[str]) -> Any:
        key = self.key(parameter, parameters)
        if key is None:
            return None
        node = self.step.keywords[key] if isinstance(key, str) else self.step.args[key]
        return values.unpack(node, self.functions.__getitem__)

    def with_inputs(self, changed: Mapping[Key, Any]) -> "Call":
        args = [values.pack(changed[at]) if at in changed else node for at, node in enumerate(self.step.args)]
        keywords = self.step.keywords | {key: values.pack(changed[key]) for key in changed if isinstance(key, str)}
        return replace(self, step=replace_fields(self.step, args=args, keywords=keywords), origin="")

    def made_on(self, name: Question) -> "Call":
        """The same call of another function, or of another method of the same object."""
        return replace(self, root=name.root, step=replace_fields(self.step, attribute=name.method), origin="")

    def agrees(self, got: Any, expected: Any) -> bool:
        if self.notation:
            return self.notation.agrees(got, expected)
        return values.difference(got, expected, self.rule) is None

    def compares(self, expected: Answer) -> bool:
        """False where the reference only makes or changes an object."""
        gives_nothing = expected.value is None or expected.is_self
        return not (gives_nothing and (self.step.action != "read" and (self.previous or self.step.action == "make")))

    def accepts(self, answer: Answer, expected: Answer) -> bool:
        if answer.error or not self.compares(expected):
            return not answer.error
        if not self.form_only:
            return self.agrees(answer.value, expected.value)
        if self.notation:
            return not self.notation.problem(answer.value, expected.value)
        is_finite = (found := values.numbers(answer.value)) is None or bool(np.isfinite(found).all())
        return is_finite and values.form(answer.value) == values.form(expected.value)

    def evaluate(self, definition: Any, source: int | None = None) -> Answer:
        """What an author's function, class or value gives, as it would arrive from a worker.

        An object is handed on from one call to the next that has the same `source`, and is otherwise made afresh.
        """
        target = self.previous.objects.pop(source, None) if self.previous and source is not None else None
        try:
            for call in self.history if target is None else [self]:
                result = call.step.perform(definition if target is None else target, call.args(), call.keywords())
                if call.step.action == "make":
                    target, result = result, None
            if source is not None and target is not None:
                self.objects[source] = target
            is_self = target is not None and result is target
            return Answer(values.Opaque(_SELF) if is_self else values.unpack(values.pack(result)))
        except Exception as error:
            return Answer(error=wire.Raised("exception", type(error).__name__, str(error)))


class Exchange(NamedTuple):
    call: Call
    answer: Answer


class Respondent(Protocol):
    """Whoever the checks are run on."""

    def answer(self, call: Call) -> Answer: ...

    def explore(self, calls: Sequence[Call]) -> list[Answer] | None:
        """Answers that only improve the feedback. None if they would take a wait."""


class Trusted:
    """A respondent that runs in this process, such as the reference or a known mistake."""

    def __init__(self, respond: Callable[[Call], Answer]) -> None:
        self.answer = respond

    def explore(self, calls: Sequence[Call]) -> list[Answer] | None:
        return list(map(self.answer, calls))
