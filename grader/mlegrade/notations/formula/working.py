"""Follows a student's working from line to line, and names the first step that is wrong.

Each thing written is compared only with what it claims to follow from. A line that brings in a new label or a new
symbol may be a fresh start or a substitution, so it is never accused.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .limits import shortened
from .lines import Label, Line, Side, Unread
from .names import shown
from .plain import plain
from .steps import Counterexample, Equation, Steps, TooLong
from .tree import Node, apply
from .trials import Trials

_MOST_UNREAD = 3  # lines to remark on


@dataclass
class _Chain:
    """Formulas that are said to be equal, each with the number of its line."""

    label: Side | None
    is_open: bool  # a line with no equals sign carries it on
    links: list[tuple[int, Node]] = field(default_factory=list)


def remarks(lines: list[Line], name: str, trials: Trials) -> list[str]:
    unread = [(line, side) for line in lines[:-1] for side in line.sides if isinstance(side, Unread)]
    problems = {line.number: side.problem for line, side in reversed(unread)}
    found = [f"Line {at} of the working was not checked. {problems[at]}" for at in sorted(problems)[:_MOST_UNREAD]]
    reader = _Reader(name, trials)
    for line in lines:
        try:
            fault = next(reader.faults(line), None)
        except TooLong:
            return [*found, f"The working is too long to check from line {line.number} on."]
        if fault:
            return [fault, *found]
    return found


class _Reader:
    def __init__(self, name: str, trials: Trials) -> None:
        self._name, self._order, self._steps = shown(name), list(trials.ranges), Steps(trials)
        self._chain = _Chain(None, is_open=False)
        self._equation: tuple[int, Equation] | None = None  # the last one stated, while the next may follow from it

    def faults(self, line: Line) -> Iterator[str]:
        first = line.sides[0]
        is_bare = len(line.sides) == 1 and not line.continues
        has_same_label = isinstance(first, Label) and first == self._chain.label
        is_fresh = not (line.continues or has_same_label or (is_bare and self._chain.is_open))
        earlier = self._equation
        if is_fresh:
            is_answer = isinstance(first, Label) and first.text == self._name
            self._chain, self._equation = _Chain(first, is_open=is_bare or is_answer), None
        for place, side in enumerate(line.sides):
            if isinstance(side, Unread):
                self._chain.links, self._equation, earlier = [], None, None
            if not isinstance(side, Node):
                continue
            links = self._chain.links
            if links and self._is_equation(links[-1][1], side, may_be_any=is_fresh and place == 1):
                self._equation = line.number, Equation(links[-1][1], side)
                if earlier:
                    yield from self._equation_faults(*earlier, *self._equation)
            elif links:
                has_equals_sign = line.continues or (place > 0 and links[-1][0] == line.number)
                yield from self._expression_faults(line.number, side, has_equals_sign)
            links.append((line.number, side))

    def _is_equation(self, left: Node, right: Node, may_be_any: bool) -> bool:
        """Whether an equals sign states something to solve, and does not claim that its sides are one formula."""
        sets_to_number = bool(left.symbols()) != bool(right.symbols())
        if not sets_to_number and (not may_be_any or not left.symbols() or left.op == "derivative"):
            return False
        return self._steps.differ(left, right)

    def _expression_faults(self, number: int, after: Node, has_equals_sign: bool) -> Iterator[str]:
        earlier_number, before = self._chain.links[-1]
        if not after.symbols() <= before.symbols():
            return
        example = self._steps.unequal(before, after)
        if not example or (not has_equals_sign and any(self._steps.equal(after, each) for each in self._next_moves())):
            return
        where = self._where(example, before.symbols())
        old, new = _figures(example)
        if earlier_number == number:
            yield (
                f"In line {number}, {_quoted(after)} does not equal {_quoted(before)}. "
                f"{where}the first is {new} and the second is {old}."
            )
        else:
            yield (
                f"Line {number}, {_quoted(after)}, does not follow from line {earlier_number}. "
                f"{where}line {earlier_number} is {old} and line {number} is {new}."
            )

    def _next_moves(self) -> Iterator[Node]:
        """What else a line with no equals sign may rightly be: a log, a slope, or two pieces put together."""
        *earlier, (_, before) = self._chain.links
        yield apply("log", before)
        yield from (Node("derivative", (before,), symbol) for symbol in sorted(before.symbols()))
        for _, other in earlier[-1:]:
            yield from (apply("sum", other, before), apply("product", other, before))

    def _equation_faults(self, earlier_number: int, before: Equation, number: int, after: Equation) -> Iterator[str]:
        puts_in_numbers = after.symbols() < before.symbols() and len(after.symbols()) == 1
        if puts_in_numbers or not after.symbols() <= before.symbols():
            return
        if example := self._steps.unimplied(before, after):
            left, right = _figures(example)
            yield (
                f"Line {number}, {_quoted(after.left)} = {_quoted(after.right)}, does not follow from line "
                f"{earlier_number}. {self._where(example, before.symbols())}line {earlier_number} is true, but "
                f"line {number} says that {left} = {right}."
            )

    def _where(self, example: Counterexample, symbols: set[str]) -> str:
        values = [f"{shown(each)} = {example.point[each][0]:.6g}" for each in self._order if each in symbols]
        return f"With {', '.join(values)}, " if values else "Worked out, "


def _figures(example: Counterexample) -> tuple[str, str]:
    """The two values, with enough digits to tell them apart."""
    for digits in range(4, 18):
        left, right = (f"{value + 0.0:.{digits}g}" for value in (example.left, example.right))
        if left != right:
            break
    return left, right


def _quoted(node: Node) -> str:
    return shortened(plain(node))
