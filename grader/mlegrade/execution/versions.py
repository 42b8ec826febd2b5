"""A version of the student's work that a worker can be loaded with."""

from typing import Literal, NamedTuple

from ..question import Question
from ..submission.statements import Statement

Habit = Literal["array", "column", "row", "list", "tuple"]  # the shape in which an answer gives a vector


class Keep(NamedTuple):
    """An answer is what its name stands for just after this statement."""

    position: int
    name: str
    is_value: bool


class Script(NamedTuple):
    """Which statements run, and where each answer is taken from."""

    positions: frozenset[int]  # of the statements to run
    keeps: frozenset[Keep]
    is_thorough: bool = False  # helper modules run whole, and drawing is real


class Pin(NamedTuple):
    """An answer for which the reference's stands in."""

    name: Question
    habit: Habit


class Mend(NamedTuple):
    """An edit that puts a slip in one of the student's own helpers right."""

    statement: Statement
    code: bytes
    helper: str
    charged_to: str  # the question that has lost marks for it


class Version(NamedTuple):
    """A script, and what follow-through changes in it."""

    script: Script
    pins: frozenset[Pin] = frozenset()
    mends: frozenset[Mend] = frozenset()
    is_patient: bool = False  # slow statements get more time

    @property
    def pinned(self) -> set[str]:
        return {pin.name for pin in self.pins}
