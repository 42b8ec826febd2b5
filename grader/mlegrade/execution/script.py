"""A script is what a worker is loaded with: some of the student's statements, and any substitutes."""

from typing import Literal, NamedTuple

from ..question import Question
from ..submission.statements import Statement

Shape = Literal["array", "column", "row", "list", "tuple"]  # in which a function gives a vector


class Reading(NamedTuple):
    """An answer is what its name stands for just after this statement."""

    position: int
    name: str
    is_value: bool


class Substitute(NamedTuple):
    """Right code in place of the student's: the reference's answer or, with `code`, their own helper repaired."""

    name: str  # a Question if the answer is lent
    shape: Shape = "array"
    statement: Statement | None = None  # whose place the code takes
    code: bytes = b""


class Script(NamedTuple):
    positions: frozenset[int]  # of the statements to run
    readings: frozenset[Reading]
    is_thorough: bool = False  # helper modules run whole, and drawing is real
    substitutes: frozenset[Substitute] = frozenset()

    @property
    def end(self) -> int:
        return max(self.positions, default=0) + 1

    @property
    def lent(self) -> set[Question]:
        """The answers for which the reference's stand in."""
        return {each.name for each in self.substitutes if isinstance(each.name, Question)}

    @property
    def repairs(self) -> dict[Statement, bytes]:
        return {each.statement: each.code for each in self.substitutes if each.statement}
