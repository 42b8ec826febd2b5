"""An error in the student's terms: their cell and line, their own frames, and the first cause."""

from ..assignment import Assignment
from ..submission.statements import Broken, Statement
from ..submission.work import Work
from ..wire import Raised

_FLOOD = 100_000  # characters
_USUAL_IMPORTS = {"np": "import numpy as np", "numpy": "import numpy", "math": "import math", "scipy": "import scipy"}
_ECHOES = ("NameError", "ImportError", "AttributeError")


class Explainer:
    def __init__(self, assignment: Assignment, work: Work) -> None:
        self._assignment, self._work = assignment, work
        self.failed: dict[Statement, Raised] = {}  # the statements that were stepped over

    def obstacle(self, question: str) -> str:
        definition = self._work.definition(question)
        if isinstance(definition, Statement) and definition in self.failed:
            return f"The statement that defines `{question}` failed.\n{self._trace(self.failed[definition])}"
        return self._work.obstacle(question) or self._first_cause(question, set()) * (definition is None)

    def error(self, name: str, error: Raised, printed_size: int) -> str:
        signature = self._assignment.signature(name)
        match error.kind:
            case "missing":
                return self._first_cause(name, set()) or f"There is no `{name}`. Define `{signature}`."
            case "uncallable":
                where = self._work.definition(name)
                quoted = f"\n{self._work.quote(where.label, where.line)}" if where else ""
                return f"`{name}` should be a function, but it ends up as a {error.message}. Use another name.{quoted}"
            case "signature":
                return f"The checks call `{signature}`, but yours is `{name}{error.message}`."
            case "oversized":
                return f"What `{name}` gave back is {error.message}, far more than the answer needs."
            case "NotImplementedError":
                return f"`{name}` reaches a part that is not written yet.\n{self._frames(error)}"
            case "timeout" if printed_size > _FLOOD:
                return f"`{name}` prints without end, so it was stopped. Look for a loop that never ends."
        return f"`{name}` did not finish.\n{self._trace(error)}"

    def _trace(self, error: Raised, seen: set[str] | None = None) -> str:
        lines = [self._frames(error), self._cause(error)]
        if error.kind in _ECHOES and error.name:
            name = error.message.split("'")[1] if error.message.startswith("cannot import name '") else error.name
            hint = (
                f"Add `{_USUAL_IMPORTS[name]}` above." if error.kind == "NameError" and name in _USUAL_IMPORTS else ""
            )
            lines.append(self._first_cause(name, seen or set(), star=error.kind == "NameError") or hint)
        return "\n".join(filter(None, lines))

    def _first_cause(self, name: str, seen: set[str], star: bool = False) -> str:
        """Why a name is missing."""
        if name in seen or len(seen) > 5:
            return ""
        for statement, error in self.failed.items():
            if name in statement.names:
                return f"`{name}` is missing because this failed first:\n{self._trace(error, seen | {name})}"
        if isinstance(self._work.definition(name), Broken) or (star and name in self._assignment.outline):
            return self._work.obstacle(name)
        for statement, error in self.failed.items():
            if star and any(alias.startswith("*") for alias in statement.effects.imports):
                return f"`{name}` may be missing because this failed first:\n{self._trace(error, seen | {name})}"
        return ""

    def _frames(self, error: Raised) -> str:
        places = [(label_of(file), line) for file, line, _ in error.frames[-4:]]
        return "\n".join(self._work.quote(label[:200], line) for label, line in dict.fromkeys(places))

    def _cause(self, error: Raised) -> str:
        seconds = f"{self._assignment.settings.seconds_per_call:g} seconds"
        match error.kind:
            case "timeout":
                return f"It ran out of time ({seconds}) and was stopped. Look for a loop that never ends."
            case "MemoryError":
                return "It ran out of memory and was stopped. Look for a list or an array that grows without end."
            case "RecursionError":
                return "RecursionError: it calls itself without end."
            case "crash":
                return "It crashed Python, or made it exit."
            case "garbled":
                return "It sent the grader a reply that cannot be read."
            case "SystemExit":
                return "It calls `exit()`. Use `return` to give back the answer."
            case "EOFError":
                return "EOFError: it waits for `input()`, but nobody is there to type. Use the arguments."
        message = "\n".join(error.message.split("\n")[:2])[:400]
        return f"{error.kind[:100]}: {message}".removesuffix(": ")


def label_of(filename: str) -> str:
    return filename.removeprefix("<student ").removesuffix(">")
