"""A version of the student's work that a worker can be loaded with."""

from typing import NamedTuple

from ..submission.statements import Statement


class Keep(NamedTuple):
    """An answer is what its name stands for just after this statement."""

    position: int
    name: str
    is_value: bool


class Script(NamedTuple):
    positions: frozenset[int]  # of the statements to run
    keeps: frozenset[Keep]
    is_thorough: bool = False  # helper modules run whole, and drawing is real


class Mend(NamedTuple):
    """An edit that puts a slip in one of the student's own helpers right."""

    statement: Statement
    code: bytes
    helper: str
    charged_to: str  # the question that has lost marks for it


class Version(NamedTuple):
    script: Script
    pins: frozenset[tuple[str, str]] = frozenset()  # answers that are the reference's, each with its habit of shape
    mends: frozenset[Mend] = frozenset()
    is_patient: bool = False  # slow statements get more time

    @property
    def pinned(self) -> set[str]:
        return {name for name, _ in self.pins}
