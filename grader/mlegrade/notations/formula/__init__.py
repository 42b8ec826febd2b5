"""Formulas, with working. A student's text is parsed and tried at seeded points; none of it is run as Python.

tidy, tokens, parser   text in any style -> a tree for each side of each line (lines)
conclusion             the tree that is marked
numeric, trials        whether two trees are equal
working, steps, roots  the first step that does not follow
plain, mathml          a tree as text, or typeset
"""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ...assignment import QuestionSettings
from . import lines, mathml, working
from .conclusion import conclusion
from .limits import MAX_CHARACTERS, MAX_LINES, Unreadable
from .names import Names
from .plain import plain
from .tree import Node
from .trials import Range, Trials

_REMEMBERED = 1024  # answers, as many in a class are spelt alike


def notation(name: str, question: QuestionSettings) -> "Formula":
    for symbol, (low, high) in question.symbols.items():
        if not re.fullmatch(r"[^\W\d_]\w*", symbol):
            raise ValueError(f"the symbol {symbol!r} must be a name such as n, theta or x_bar")
        if not (low < high and math.isfinite(high - low)):
            raise ValueError(f"the range of {symbol} must run from a lower number to a higher, as in [0.2, 3]")
    return Formula(name, {symbol: (float(low), float(high)) for symbol, (low, high) in question.symbols.items()})


@dataclass
class _Reading:
    steps: list[lines.Line] = field(default_factory=list)
    formula: Node | None = None
    problem: str = ""
    remarks: list[str] | None = None  # found when first asked for


class Formula:
    """Reads the answers to one formula question."""

    def __init__(self, name: str, ranges: dict[str, Range]) -> None:
        self._name, self._names, self._trials = name, Names(ranges), Trials(ranges)
        self._remembered = lru_cache(maxsize=_REMEMBERED)(self._read_text)
        self.form = f"a formula in {self._names.listed()}"
        self.blank = "0"

    def problem(self, value: Any) -> str:
        return self._read(value).problem

    def agrees(self, got: Any, expected: Any) -> bool:
        mine, right = self._read(got).formula, self._read(expected).formula
        return mine is not None and right is not None and self._trials.equal(mine, right)

    def show(self, value: Any) -> str:
        formula = self._read(value).formula
        return plain(formula) if formula else ""

    def typeset(self, value: Any) -> list[str]:
        return mathml.typeset(self._read(value).steps)

    def remarks(self, value: Any) -> list[str]:
        if _is_number(value) and self._names.symbols:
            return [f"{self._name} is a number. If you meant a formula, put it in quotes, or Python works it out."]
        reading = self._read(value)
        if reading.remarks is None:
            reading.remarks = working.remarks(reading.steps, self._name, self._trials)
        return list(reading.remarks)

    def behaviour(self, value: Any) -> str:
        formula = self._read(value).formula
        if formula is None:
            return "unreadable"
        # At whole numbers a value may fall just where rounding turns, so only the last points are used.
        results = self._trials.results(formula)[-len(self._trials.fractional) :]
        values = [each if isinstance(each, tuple) else (math.nan, 0.0) for each in results]
        return " ".join("0" if abs(size) <= error else f"{size:.7g}" for size, error in values)

    def careless(self, expected: Any) -> dict[str, Any]:
        right = self.show(expected)
        answers = {"0": "0", "1": "1", "the negative of the right formula": f"-({right})", "twice it": f"2*({right})"}
        return {description: each for description, each in answers.items() if not self.agrees(each, expected)}

    def _read(self, value: Any) -> _Reading:
        if _is_number(value):
            value = repr(float(value)).removesuffix(".0")
        elif _is_list_of_lines(value):
            value = "\n".join(value)
        if not isinstance(value, str):
            return _Reading(problem=f"{self._name} should be {self.form}, in quotes.")
        if len(value) > MAX_CHARACTERS:
            length = f"{self._name} has {len(value):,} characters."
            return _Reading(problem=f"{length} The limit is {MAX_CHARACTERS:,}, with the working.")
        return self._remembered(value)

    def _read_text(self, text: str) -> _Reading:
        reading = _Reading()
        try:
            reading.steps = lines.read(text, self._name, self._names)
            reading.formula = conclusion(reading.steps, self._names, self._trials)
        except Unreadable as error:
            where = "The last line cannot be marked. " if len(reading.steps) > 1 else ""
            reading.problem = f"{where}{error}"
        return reading


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def _is_list_of_lines(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) <= MAX_LINES and all(isinstance(each, str) for each in value)
