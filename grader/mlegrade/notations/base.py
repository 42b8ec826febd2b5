"""What marking needs from a notation."""

from typing import Any, Protocol


class Notation(Protocol):
    """Reads one question's answers. A value is whatever the student assigned, so it may be of any type or size.

    Each notation's module has `notation(name, question)`, which makes one or raises ValueError for bad settings.
    """

    form: str  # what is wanted, with nothing of the answer: "a choice from a, b and c"
    blank: str  # an answer that can be read, and is the same whichever is right

    def problem(self, value: Any) -> str:
        """Why it cannot be read, as a sentence for the student. Empty if it can."""

    def agrees(self, got: Any, expected: Any) -> bool:
        """Whether both can be read and mean the same."""

    def show(self, value: Any) -> str:
        """How it was read, as plain text."""

    def typeset(self, value: Any) -> list[str]:
        """How each line was read, as MathML."""

    def remarks(self, value: Any) -> list[str]:
        """What can be said of it without the right answer, such as a step that does not follow."""

    def behaviour(self, value: Any) -> str:
        """The same text for any two spellings of one answer."""

    def careless(self, expected: Any) -> dict[str, Any]:
        """Wrong answers that must lose marks, by a description of each."""
