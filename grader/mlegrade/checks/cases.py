"""One thing that is asked of an answer, and what comes back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import values, wire
from ..marking.standin import StandIn

Functions = dict[str, Callable[..., Any]]
STOPS = ("timeout", "crash", "MemoryError", "garbled")  # after which the worker is replaced


@dataclass(slots=True)
class Answer:
    value: Any = None
    error: wire.Raised | None = None
    printed: str = ""
    printed_size: int = 0
    changed: Sequence[int] = ()

    @property
    def stopped(self) -> bool:
        return self.error is not None and self.error.kind in STOPS


@dataclass(eq=False)
class Case:
    """A call, or the reading of a variable. Its arguments are kept packed, so that each use gets fresh ones."""

    name: str
    nodes: list[wire.Node] | None = None
    functions: Functions = field(default_factory=dict)  # the arguments that stay with the grader, by handle
    scale: float = 0.0
    tolerance: float = values.TOLERANCE
    form_only: bool = False

    @cached_property
    def request(self) -> bytes:
        return wire.encode(wire.Ask(self.name, self.nodes))

    @cached_property
    def observations(self) -> int:
        """The length of the longest argument."""
        return max((len(arg) for arg in self.args() if isinstance(arg, list | str) or np.ndim(arg)), default=0)

    def args(self) -> list[Any]:
        return [wire.unpack(node, self.functions.__getitem__) for node in self.nodes or []]

    def with_args(self, args: Sequence[Any]) -> "Case":
        handles = {id(function): wire.Handle(handle) for handle, function in self.functions.items()}
        return replace(self, nodes=[wire.pack(arg, lambda function: handles[id(function)]) for arg in args])

    def with_arg(self, index: int, value: Any) -> "Case":
        return self.with_args([value if at == index else arg for at, arg in enumerate(self.args())])

    def accepts(self, answer: Answer, expected: Any) -> bool:
        if answer.error:
            return False
        if self.form_only:
            is_finite = (found := values.numbers(answer.value)) is None or bool(np.isfinite(found).all())
            return is_finite and values.form(answer.value) == values.form(expected)
        return values.agrees(answer.value, expected, self.tolerance, self.scale)

    def evaluate(self, definition: Any) -> Answer:
        """What an author's function or value gives, as it would arrive from a worker."""
        try:
            value = definition if self.nodes is None else definition(*self.args())
            return Answer(wire.unpack(wire.pack(value)))
        except Exception as error:
            return Answer(error=wire.Raised(type(error).__name__, str(error)))

    def show(self, parameters: list[str] | None) -> str:
        if self.nodes is None:
            return ""
        shown = [f"{name}={values.show(arg)}" for name, arg in zip(parameters or [], self.args(), strict=False)]
        call = f"{self.name}({', '.join(shown)})"
        if len(call) > 80:
            call = f"{self.name}(" + f",\n{' ' * (len(self.name) + 1)}".join(shown) + ")"
        described = [each for each in self.args() if callable(each) and each.__doc__]
        return call + "".join(f"\nwhere {values.show(each)} gives {each.__doc__.strip()}" for each in described)


class Respondent:
    """Whoever the checks are run on. This one is trusted and has no source: the reference, or a known mistake."""

    def __init__(self, respond: Callable[[Case], Answer]) -> None:
        self._respond = respond

    def prefetch(self, groups: Sequence[Sequence[Case]]) -> None:
        """Get ready to answer these checks' cases."""

    def answer(self, case: Case) -> Answer:
        return self._respond(case)

    def explore(self, cases: Sequence[Case]) -> list[Answer] | None:
        """Answers that only improve the feedback, so are not worth a wait."""
        return list(map(self._respond, cases))

    def obstacle(self, question: str) -> str:
        """Why a question cannot be right, whatever it is asked."""
        return ""

    def shortcut(self, question: str) -> str:
        return ""

    def explain(self, case: Case, answer: Answer) -> str:
        return f"{answer.error.kind}: {answer.error.message}" if answer.error else ""

    def relies_on(self, question: str, among: Collection[str]) -> list[str]:
        """Those of these questions that this answer may build on, and perhaps does."""
        return []

    def helped(self, helpers: Mapping[str, StandIn]) -> "Respondent":
        """The same work, with these in place of its own."""
        return self

    def was_given_columns(self) -> bool:
        """Whether it has passed a vector as a column to one of those helpers."""
        return False

    def wait_longer(self, question: str) -> bool:
        """Whether the question lacked something slow, for which it will now be given more time."""
        return False

    def forget(self) -> None:
        """Drop every trace of what has been asked."""
