"""The comments that mark the secret lines of a cell or a reference, and the starter code that they leave."""

import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

BLANK = "..."
_SOLUTION_LINE = re.compile(r"(?P<indent>\s*)(?P<code>.*?)# ?SOLUTION")
_TARGET = r"[\w.]+(?:\[.*?\])*"
_ASSIGNMENT = re.compile(rf"{_TARGET}(?:\s*,\s*{_TARGET})*,?\s*(?::[^=]+)?=(?!=)")
_UNSEEN_ENDINGS = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")
_ANY_SOLUTION = re.compile(r"# ?(BEGIN )?SOLUTION\b")


class MarkerError(ValueError):
    """Markers do not pair up. The message begins with the line."""


class Region(NamedTuple):
    """A run of lines between two markers, which are patterns."""

    name: str
    begin: str
    end: str

    def occurs_in(self, text: str) -> bool:
        return any(re.search(self.begin, line) for line in text.split("\n"))

    def replaced(self, text: str, stub: Callable[[str], str | None] = lambda line: None) -> str:
        """The text with each region cut out. `stub` gives what takes its place, from the line that begins it."""
        kept, begun_at = [], 0
        for number, line in enumerate(text.split("\n"), 1):
            if re.search(self.begin, line):
                if begun_at:
                    raise MarkerError(f"line {number}: BEGIN {self.name} stands inside the one of line {begun_at}")
                begun_at = number
                if (filler := stub(line)) is not None:
                    kept.append(textwrap.indent(filler, line[: len(line) - len(line.lstrip())]))
            elif re.search(self.end, line):
                if not begun_at:
                    raise MarkerError(f"line {number}: END {self.name} has no BEGIN {self.name}")
                begun_at = 0
            elif not begun_at:
                kept.append(line)
        if begun_at:
            raise MarkerError(f"line {begun_at}: BEGIN {self.name} has no END {self.name}")
        return "\n".join(kept)


_SOLUTION = Region("SOLUTION", r"^\s*#+ ?BEGIN SOLUTION", r"# ?END SOLUTION[\s#]*$")
_IGNORED = Region("IGNORE", r"(?i)^\s*#\s*BEGIN\s*IGNORE", r"# END IGNORE\s*$")


def has_solution(code: str) -> bool:
    return bool(_ANY_SOLUTION.search(code))


def starter(code: str) -> str:
    """What students get of code that has Otter's markers."""
    code = _SOLUTION.replaced(code, lambda line: None if "NO PROMPT" in line else BLANK)
    return "\n".join(_blanked(line) for line in code.split("\n") if not line.rstrip().endswith(_UNSEEN_ENDINGS))


def without_ignored(text: str) -> str:
    """Less the lines that are for the author alone, which neither students nor the grader get."""
    lines = _IGNORED.replaced(text).split("\n")
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def _blanked(line: str) -> str:
    marked = _SOLUTION_LINE.match(line)
    if not marked:
        return line
    target = _ASSIGNMENT.match(marked["code"])
    return f"{marked['indent']}{target[0]} {BLANK}" if target else marked["indent"] + BLANK
