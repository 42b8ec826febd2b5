"""Formulas, with working. A student's text is parsed and tried at seeded points; none of it is run as Python.

rules, names                 a question's settings, and what each spelling means in it
characters, tokens, lines    text in any style -> the tokens of each side of each line
grammar.lark, parser, reach  tokens -> a tree, whose shapes `operations` checks
conclusion                   the tree that is marked
numeric, trials              whether two trees are equal, or peak together
working, steps, roots        which lines follow
advice, faults               what is wrong with a wrong answer
plain, mathml                a tree as text, or typeset
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ... import prose
from ...assignment import QuestionSettings
from ..base import Advice
from . import mathml, working
from .advice import FormulaAdviser
from .conclusion import conclusion, problem_with
from .limits import MAX_CHARACTERS, MAX_LINES, Unreadable
from .lines import LineReader, WorkingLine
from .operations import negative, slope
from .plain import plain
from .rules import Rules
from .tree import PEAKS, Node

_REMEMBERED = 1024  # answers, as many in a class are spelt alike
_MOST_REMARKS = 3  # of each kind
_SIGNS = {"start": "", "followed": "✓ ", "not followed": "? ", "not read": "? ", "wrong": "✗ "}


def notation(name: str, questions: Mapping[str, QuestionSettings]) -> "FormulaNotation":
    rules = Rules(questions[name])
    if not rules.builds_on:
        return FormulaNotation(name, rules)
    return FormulaNotation(name, rules, FormulaNotation(rules.builds_on, rules.of_earlier(questions[rules.builds_on])))


class _ParsedAnswer:
    """One answer, of which each aspect is worked out when it is first asked for."""

    def __init__(self, text: str, name: str, rules: Rules, problem: str = "") -> None:
        self.text, self._rules, self.problem = text, rules, problem
        self.lines: list[WorkingLine] = []
        self.formula: Node | None = None
        self.marked_line = 0
        if problem:
            return
        try:
            self._reader = LineReader(text, name, rules.names)
        except Unreadable as error:
            self.problem = str(error)
            return
        self.lines = self._reader.lines()
        ending = conclusion(self.lines, rules)
        self.formula, self.marked_line = ending.formula, ending.line
        where = "The last line cannot be marked. " if len(self.lines) > 1 else ""
        self.problem = problem_with(ending.formula, rules) if ending.formula else where + ending.problem

    @cached_property
    def rivals(self) -> list[Node]:
        """What else a teacher would take for the answer: the very last line, or the other reading of a minus sign."""
        if not self.formula:
            return []
        last = self.lines[-1]
        readings = [[last], [WorkingLine(1, last.sides[-1:], [""], last.tokens[-1:], "")]] if self._ends_later else []
        if self._reader.ends_with_a_minus:
            readings += [self._reader.lines(joins) for joins in (True, False)]
        return [formula for lines in readings if (formula := conclusion(lines, self._rules).formula)]

    @property
    def _ends_later(self) -> bool:
        last = self.lines[-1].sides[-1]
        return self.marked_line < len(self.lines) or (isinstance(last, Node) and not last.symbols)

    @cached_property
    def steps(self) -> list[working.LineCheck]:
        return working.follow(self.lines, self._rules)


class FormulaNotation:
    """Reads the answers to one formula question."""

    def __init__(self, name: str, rules: Rules, earlier: "FormulaNotation | None" = None) -> None:
        self._name, self._rules, self._earlier = name, rules, earlier
        self._remembered = lru_cache(maxsize=_REMEMBERED)(lambda text: _ParsedAnswer(text, name, rules))
        self._adviser = FormulaAdviser(rules, self._is_right)
        self.form = f"a formula in {rules.names.listed()}"
        self.builds_on = rules.builds_on

    def blank(self, expected: Any) -> Any:
        return "0"

    def problem(self, value: Any, expected: Any = None) -> str:
        return self._read(value).problem

    def agrees(self, got: Any, expected: Any) -> bool:
        mine, right = self._read(got), self._read(expected).formula
        if not mine.formula or not right:
            return False
        return self._is_right(mine.formula, right) or any(self._is_right(each, right) for each in mine.rivals)

    def follows(self, value: Any, earlier: Any) -> bool:
        reading, unknown, trials = self._read(value), self._rules.unknown, self._rules.trials
        source = self._earlier and self._earlier._read(earlier).formula
        if reading.problem or not reading.formula or not source:
            return False
        formula, source = _without_peak(reading.formula), _without_peak(source)
        if source.indices or not trials.depends_on(source, unknown):
            return False
        if self._rules.root_of:
            return trials.is_root(formula, source, unknown)
        variable = trials.symbol(unknown)
        return (source.is_scalar or variable.is_scalar) and trials.equal(formula, slope(source, variable))

    def advice(self, got: Any, expected: Any) -> Advice:
        mine, right = self._read(got), self._read(expected).formula
        if mine.problem or not mine.formula or not right:
            return Advice()
        return self._adviser.advice(mine.text, *_compared(mine.formula, right))

    def show(self, value: Any) -> str:
        formula = self._read(value).formula
        return plain(formula) if formula else ""

    def typeset(self, value: Any) -> list[str]:
        return mathml.typeset(self._read(value).lines, self._verdicts(value))

    def _verdicts(self, value: Any) -> list[str]:
        reading = self._read(value)
        words = {"start": "not compared" if len(reading.lines) > 1 else "", "wrong": "does not follow"}
        return [
            _SIGNS[verdict] + (reason if verdict == "followed" else words.get(verdict, verdict))
            for verdict, reason in reading.steps
        ]

    def remarks(self, value: Any) -> list[str]:
        if _is_number(value) and self._rules.names.shapes:
            return [f"{self._name} is a number. If you meant a formula, put it in quotes, or Python works it out."]
        reading = self._read(value)
        steps = list(enumerate(reading.steps, start=1))
        remarks = [step.reason for _, step in steps if step.verdict == "wrong"][:1]
        unread = [(at, step.reason) for at, step in steps if step.verdict == "not read"]
        unread = [(at, reason) for at, reason in unread if reason not in reading.problem]
        remarks += [f"Line {at} of the working was not checked. {reason}" for at, reason in unread[:_MOST_REMARKS]]
        if unfollowed := [
            line for line, step in zip(reading.lines, reading.steps, strict=True) if step.verdict == "not followed"
        ]:
            remarks.append(_not_followed(unfollowed))
        if reading.formula and reading.marked_line < len(reading.lines):
            remarks.append(f"Line {reading.marked_line} is marked as your answer, and not what comes after it.")
        return remarks

    def behaviour(self, value: Any) -> str:
        formula = self._read(value).formula
        if formula is None:
            return "unreadable"
        # At whole numbers a value may fall just where rounding turns, so only the last points are used.
        words = []
        for sample in self._rules.trials.samples:
            entries, errors, _ = sample.measure(_without_peak(formula))
            for row, error in zip(entries[sample.points // 2 :], errors[sample.points // 2 :], strict=True):
                words += [
                    "nan" if not np.isfinite(error) else "0" if abs(each) <= error else f"{each:.7g}" for each in row
                ]
        return " ".join([*words, *self._rules.forbidden_in(formula)])

    def careless(self, expected: Any) -> dict[str, Any]:
        formula = self._read(expected).formula
        right = plain(_without_peak(formula)) if formula else "0"
        answers = {"0": "0", "1": "1", "the negative of the right formula": f"-({right})", "twice it": f"2*({right})"}
        return {description: each for description, each in answers.items() if not self.agrees(each, expected)}

    def _is_right(self, got: Node, expected: Node) -> bool:
        """A known mistake may break the question's rules, and then so may an answer that makes it."""
        rules = self._rules
        if problem_with(got, rules) not in ("", problem_with(expected, rules)):
            return False
        got, expected = _compared(got, expected)
        if rules.same_peak and rules.trials.same_peak(got, expected, rules.unknown):
            return True
        return rules.trials.equal(got, expected)

    def _read(self, value: Any) -> _ParsedAnswer:
        if _is_number(value):
            value = repr(float(value)).removesuffix(".0")
        elif _is_list_of_lines(value):
            value = "\n".join(value)
        if not isinstance(value, str):
            return _ParsedAnswer("", self._name, self._rules, f"{self._name} should be {self.form}, in quotes.")
        if len(value) > MAX_CHARACTERS:
            length = f"{self._name} has {len(value):,} characters. The limit is {MAX_CHARACTERS:,}, with the working."
            return _ParsedAnswer("", self._name, self._rules, length)
        return self._remembered(value)


def _without_peak(formula: Node) -> Node:
    return formula.parts[0] if formula.op in PEAKS else formula


def _compared(got: Node, expected: Node) -> tuple[Node, Node]:
    """What is under each argmax or argmin. The argmax of f is the argmin of −f."""
    is_opposite = {got.op, expected.op} == set(PEAKS)
    return _without_peak(got), negative(expected.parts[0]) if is_opposite else _without_peak(expected)


def _not_followed(lines: list[WorkingLine]) -> str:
    numbers = prose.listed([str(line.number) for line in lines])
    subject = f"Lines {numbers} were" if len(lines) > 1 else f"Line {numbers} was"
    remark = f"{subject} not followed from the lines above, and so not checked. That need not mean a mistake."
    if lines[-1].may_be_a_term and len(lines[-1].sides) == 1:
        remark += f" If line {lines[-1].number} is the rest of the line above, move its minus sign to the end of that."
    return remark


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def _is_list_of_lines(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) <= MAX_LINES and all(isinstance(each, str) for each in value)
