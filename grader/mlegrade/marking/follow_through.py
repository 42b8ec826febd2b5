"""One mistake is charged once: a question that fails is run again with the reference's version of what it uses."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..checks.calls import Call
from ..checks.checks import Check
from ..checks.oracle import LiveOracle, Oracle
from . import standin
from .scoring import Result
from .standin import MethodStandIn, StandIn

Pins = frozenset[tuple[str, str]]
_PLAIN = "array"


@dataclass
class Standing:
    """How the answers have done so far, as helpers."""

    wrong: set[str] = field(default_factory=set)  # they have lost marks, or are waiting
    odd: set[str] = field(default_factory=set)  # they pass, but in a tolerated shape or not as they stand
    habits: dict[str, str] = field(default_factory=dict)

    def note_shapes(self, question: str, results: list[Result], oracle: Oracle) -> None:
        for result in results:
            for call, answer in result.run.exchanges[:1]:
                if call.name == question and isinstance(answer.value, list | tuple | np.ndarray) and call.known:
                    self.habits.setdefault(question, standin.habit(answer.value))
                    if not call.form_only and not _same_shape(answer.value, oracle.right(call).value):
                        self.odd.add(question)

    def pins(self, helpers: list[str], may_replace_right_ones: bool) -> Iterator[Pins]:
        """What to replace, in turn. The last is what blank helpers would get, so no attempt can score below those."""
        if wrong := [name for name in helpers if name in self.wrong]:
            yield frozenset((name, self.habits.get(name, _PLAIN)) for name in wrong)
        rest = [name for name in helpers if may_replace_right_ones or name in self.wrong or name in self.odd]
        if rest:
            yield frozenset((name, _PLAIN) for name in rest)


class StandIns:
    """Makes the reference's version of a helper. Only the full grader has one."""

    def __init__(self, oracle: LiveOracle, checks: list[Check]) -> None:
        self._reference = oracle.reference
        self._usual: dict[str, Call] = {}
        for check in sorted(checks, key=lambda check: check.visibility != "visible"):
            for call in check.calls:
                self._usual.setdefault(call.name, call)

    def make(self, name: str, habit: str) -> StandIn | MethodStandIn:
        root, _, method = name.partition(".")
        usual = self._usual[name].args() if name in self._usual else []
        if method:
            return MethodStandIn(self._reference[root], method, usual, habit)
        return StandIn(self._reference[root], usual, habit)


def as_columns(pins: Pins) -> Pins:
    return frozenset((name, "column") for name, _ in pins)


def _same_shape(got: Any, expected: Any) -> bool:
    return type(got) is type(expected) and getattr(got, "shape", None) == getattr(expected, "shape", None)
