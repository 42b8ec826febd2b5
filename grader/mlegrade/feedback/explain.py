"""An error in the student's terms: their cell and line, their own frames, and the first cause."""

import re

from ..assignment import Assignment
from ..checks.cases import STOPS, Case
from ..submission.statements import Broken, Statement
from ..submission.work import Work
from ..wire import Raised

_FLOOD = 100_000  # characters
_USUAL_IMPORTS = {"np": "import numpy as np", "numpy": "import numpy", "math": "import math", "scipy": "import scipy"}
# What Python's and NumPy's less helpful messages usually mean for a beginner.
_HINTS = {
    r"only (0-dimensional|size-1|length-1) arrays|not (list|numpy\.ndarray)$": (
        "A whole array is used where one number is needed. `math` takes one number; `np.log` and `np.exp` take arrays."
    ),
    r"for \^|bitwise_xor": "In Python a power is written `**`, not `^`.",
    r"matmul:|not aligned|could not be broadcast": "The arrays' shapes do not fit. Print each `.shape`, and look for a "
    "missing `.T`, a product in the wrong order, or `*` for `@`.",
    r"has no len\(\)|len\(\) of unsized|'(float|int|numpy\.float64)' object is not (iterable|subscriptable)": (
        "One number is used where an array is needed. Check the order of the arguments."
    ),
    r"'(float|int|numpy\.\w+)' object is not callable": "A value is followed by `(`. Look for a missing `*`, or a "
    "variable that has a function's name.",
    r"truth value of an array": "An `if` or `while` is given a whole array. Test one entry at a time.",
    r"'NoneType'": "Something is None. Look for a function that does not `return` its result.",
    r"math domain error|expected a (positive|nonnegative) input": "That is a log of 0 or less, or a negative root.",
    r"^(matplotlib|seaborn|pylab) is not available": "Plots belong outside your answers, in cells of their own.",
}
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

    def unfinished_step(self, name: str) -> str:
        """A failure that may have left a value half made."""
        for statement, error in self.failed.items():
            if statement.names & self._work.uses(name):
                return f"`{name}` depends on a statement that failed.\n{self._trace(error)}"
        return ""

    def error(self, case: Case, error: Raised, printed_size: int) -> str:
        name, signature = case.name, self._assignment.signature(case.name)
        match error.kind:
            case "missing":
                return self._first_cause(name, set()) or f"There is no `{name}`. Define `{signature}`."
            case "uncallable":
                where = self._work.definition(name)
                quoted = f"\n{self._work.quote(where.label, where.line)}" if where else ""
                return f"`{name}` should be a function, but it ends up as a {error.message}. Use another name.{quoted}"
            case "signature":
                passed = ", ".join((self._assignment.outline[name] or [])[: len(case.nodes or [])])
                return f"The checks call `{name}({passed})`, but yours is `{name}{error.message}`."
            case "oversized":
                return f"What `{name}` gave back is {error.message}, far more than the answer needs."
            case "NotImplementedError":
                return f"`{name}` reaches a part that is not written yet.\n{self._frames(error)}"
            case "timeout" if printed_size > _FLOOD:
                return f"`{name}` prints without end, so it was stopped. Look for a loop that never ends."
        ending = "did not finish" if error.kind in STOPS else "stops with an error"
        return f"`{name}` {ending}.\n{self._trace(error)}"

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
        for broken in self._work.main.broken if star else ():
            quoted = self._work.quote(broken.label, broken.line)
            if re.search(rf"\bimport\b.*\b{re.escape(name)}\b", quoted):
                return f"`{name}` is missing because Python cannot read this:\n{quoted}\n{broken.cause}"
        for statement, error in self.failed.items():
            if star and any(alias.startswith("*") for alias in statement.effects.imports):
                return f"`{name}` may be missing because this failed first:\n{self._trace(error, seen | {name})}"
        return ""

    def _frames(self, error: Raised) -> str:
        places = [(label_of(file), line) for file, line, _ in error.frames[-4:]]
        return "\n".join(self._work.quote(label[:200], line) for label, line in dict.fromkeys(places))

    def _cause(self, error: Raised) -> str:
        match error.kind:
            case "timeout":
                return "It ran out of time and was stopped. Look for a loop that never ends."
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
        hint = next((f"\n{hint}" for pattern, hint in _HINTS.items() if re.search(pattern, message)), "")
        return f"{error.kind[:100]}: {message}".removesuffix(": ") + hint


def label_of(filename: str) -> str:
    return filename.removeprefix("<student ").removesuffix(">")
