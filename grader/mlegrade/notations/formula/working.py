"""Follows a student's working from line to line.

A line follows if some sound move leads to it from the lines above. It is wrong only where it claims to be the result of
a move, by an equals sign or by its label, and numbers show that it is not. Any other line is just not followed.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple, get_args

from . import examples
from .labels import Claim, LineLabel
from .limits import Unreadable
from .lines import Side, Unread, WorkingLine
from .operations import column, log, negative, plus, slope, times
from .plain import quoted
from .rules import Rules
from .spelling import shown
from .steps import Counterexample, Equation, Steps, TooLong
from .tree import ANY_CONSTANT, ONE, PEAKS, TWO, ZERO, Node

# A line gets the last of these that applies to it.
LineVerdict = Literal["start", "identity", "followed", "not followed", "not read", "wrong"]

_RECENT = 6  # formulas and equations that a line may follow from


class LineCheck(NamedTuple):
    verdict: LineVerdict
    reason: str = ""  # a few words for how it follows, or a sentence for why it is wrong or was not read


class _Expression(NamedTuple):
    line: int
    node: Node
    labels: list[LineLabel]  # of its chain of equals signs


class _Stated(NamedTuple):
    line: int
    equation: Equation


class _Origin(NamedTuple):
    """An equation that another may come from."""

    line: int
    equation: Equation
    words: str  # for a line that follows from it
    premise: str  # for one that does not
    is_claimed: bool  # whether the working says that it comes from here


class _Move(NamedTuple):
    result: Node
    subject: str  # the result in words, such as "the log of line 2"
    source: _Expression | None = None  # if a label claims this move


_START, _NOT_FOLLOWED = LineCheck("start"), LineCheck("not followed")


def follow(lines: list[WorkingLine], rules: Rules) -> list[LineCheck]:
    """A check for each line."""
    follower, checks = _Follower(rules), []
    for line in lines:
        try:
            checks.append(follower.check(line))
        except Unreadable:  # two sides whose shapes cannot be compared
            checks.append(_NOT_FOLLOWED)
        except TooLong:
            too_long = LineCheck("not read", "The working is too long to check from here on.")
            return [*checks, too_long, *[_NOT_FOLLOWED] * (len(lines) - line.number)]
    return checks


class _Follower:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._steps = rules, Steps(rules)
        self._formulas: list[_Expression] = []
        self._equations: list[_Stated] = []
        self._chain: list[_Expression] = []  # the formulas that equals signs have joined so far
        self._labels: list[LineLabel] = []
        self._unread = 0  # the last line that was not read, which may have changed the subject
        self._line = 0

    def check(self, line: WorkingLine) -> LineCheck:
        self._line = line.number
        sides, checks = list(zip(line.relations, line.sides, strict=True)), []
        if not line.continues:
            self._chain, self._labels = [], []
            match line.sides:
                case [Node() as first, Node() as second, *_] if is_name(first) and second.op in PEAKS:
                    del sides[0]  # in ŵ = argmax f, it only names the argmax
                case [Node() as first, Node() as second, *_] if self._is_equation(first, second):
                    checks.append(self._equation(Equation(first, second)))
                    self._chain.append(_Expression(line.number, second, []))
                    del sides[:2]
        for relation, side in sides:
            if isinstance(side, LineLabel):
                self._labels.append(side)
            elif isinstance(side, Unread):
                checks.append(LineCheck("not read", side.problem))
                self._chain, self._unread = [], line.number
            else:
                checks.append(self._link(side, relation) if self._chain else self._opening(side))
                self._chain.append(_Expression(line.number, side, self._labels))
                self._formulas += self._chain[-1:] if side.symbols else []
        if checks[1:] and checks[0] == _NOT_FOLLOWED and not self._labels:
            del checks[0]  # an identity is true by itself
        return max(checks, key=lambda check: get_args(LineVerdict).index(check.verdict), default=_START)

    def _is_equation(self, left: Node, right: Node) -> bool:
        return not claims_identity(left, right) and not self._steps.equal(left, right)

    def _opening(self, node: Node) -> LineCheck:
        """For the first formula of a chain."""
        if not self._formulas and not self._equations:
            return _NOT_FOLLOWED if self._unread else _START
        if node.op in PEAKS:
            return self._peak(self._formulas[-1], node) if self._formulas else _NOT_FOLLOWED
        recent = [each for each in self._formulas[: -_RECENT - 1 : -1] if each.node.op not in PEAKS]
        moves = list(self._moves(recent))
        for move in moves:
            if self._steps.equal(node, move.result):
                return LineCheck("followed", f"equals {move.subject}")
        for earlier in recent if self._rules.same_peak and not self._labels else ():
            if self._steps.same_peak(node, earlier.node, self._rules.unknown):
                return LineCheck("followed", f"has the same peak as line {earlier.line}")
            if self._steps.same_peak(node, negative(earlier.node), self._rules.unknown):
                return LineCheck("followed", f"is lowest where line {earlier.line} is highest")
        for result, subject, source in moves:
            if source and source.line > self._unread and _may_be_derived(node, source.node):
                return self._unequal(result, node, subject, source.line)
        return _NOT_FOLLOWED

    def _moves(self, recent: list[_Expression]) -> Iterator[_Move]:
        """Where the labels claim one kind of move from a line, no other move from that line will do."""
        for earlier in recent:
            claim = self._claim(earlier, is_sole=earlier.labels is recent[0].labels is recent[-1].labels)
            for kind, result, words in self._moves_from(earlier.node):
                if claim in (None, kind):
                    yield _Move(result, f"{words}line {earlier.line}", earlier if claim else None)
        for earlier in self._formulas[-1:]:
            if earlier.node.op in PEAKS:
                yield _Move(earlier.node.parts[0], f"the function in line {earlier.line}")
        for later, earlier in combinations(recent[:4], 2):
            if earlier.node.is_scalar and later.node.is_scalar:
                yield _Move(plus(earlier.node, later.node), f"line {earlier.line} plus line {later.line}")
                yield _Move(times(earlier.node, later.node), f"line {earlier.line} times line {later.line}")

    def _claim(self, earlier: _Expression, is_sole: bool) -> Claim | None:
        """A slope is that of the only formula above it too, if that has logs in it and no name."""
        if is_sole and not earlier.labels and earlier.node.holds("log"):
            return "slope" if any(label.kind == "slope" for label in self._labels) else None
        claims = (label.claim_on(other) for label in self._labels for other in earlier.labels)
        return next(filter(None, claims), None)

    def _moves_from(self, node: Node) -> Iterator[tuple[Claim, Node, str]]:
        yield "value", node, ""
        if not node.is_scalar or node.holds("derivative"):
            return
        if not any(label.kind == "slope" for label in self._labels):
            yield "log", log(node), "the log of "
        if any(label.text.startswith(("-", "NLL")) for label in self._labels):
            yield "log", negative(log(node)), "minus the log of "
            yield "log", negative(node), "minus "
        for symbol in map(self._rules.trials.symbol, self._steps.variables(node.symbols)):
            yield "slope", slope(node, symbol), "the slope of "
            yield "slope", slope(log(node), symbol), "the slope of the log of "

    def _link(self, node: Node, relation: str) -> LineCheck:
        """For a formula after an equals sign."""
        before = self._chain[-1]
        if node.op in PEAKS:
            return self._peak(before, node)
        if before.node.op in PEAKS:
            symbol = self._rules.trials.symbol(before.node.text)
            return self._equation(Equation(symbol, node))
        for earlier in self._chain[: -_RECENT - 1 : -1]:  # after a slip, a line may be right again
            if earlier.node.op not in PEAKS and self._steps.equal(node, earlier.node):
                is_here = earlier.line == self._line
                return LineCheck("identity") if is_here else LineCheck("followed", f"equals line {earlier.line}")
        if node == ZERO:
            self._equations.append(_Stated(self._line, Equation(before.node)))
            return _START
        if relation == "≈" or not _may_be_derived(node, before.node):
            return _NOT_FOLLOWED
        if relation == "∝" or ANY_CONSTANT in [*node.walk(), *before.node.walk()]:
            return self._without_constants(before, node, relation)
        for stated in self._equations[-_RECENT:]:
            if self._steps.implies(stated.equation, Equation(before.node, node)) is True:
                return LineCheck("followed", f"follows from line {stated.line}")
        return self._unequal(before.node, node, f"line {before.line}", before.line)

    def _without_constants(self, before: _Expression, node: Node, relation: str) -> LineCheck:
        unknown, rise = self._rules.unknown, self._rules.trials.rise
        if unknown not in before.node.symbols:
            return _NOT_FOLLOWED
        if relation == "∝":
            is_sound = any(self._steps.same_peak(each, before.node, unknown) for each in (node, negative(node)))
        else:
            is_sound = self._steps.equal(rise(node, unknown), rise(before.node, unknown))
        if is_sound:
            return LineCheck("followed", f"is line {before.line} but for constants")
        return self._wrong(node, before.line, f"What has changed between them depends on {shown(unknown)}.")

    def _peak(self, before: _Expression, node: Node) -> LineCheck:
        """For an argmax or an argmin, after another or after the function that it is about."""
        is_peak, symbol = before.node.op in PEAKS, node.text
        old, new = _objective(before.node), _objective(node)
        if not old.is_scalar or symbol not in old.symbols or (is_peak and before.node.text != symbol):
            return _NOT_FOLLOWED
        is_alike = self._steps.peaks_alike(old, new, symbol, is_peak)
        if is_alike is None and is_peak:
            is_alike = self._steps.peaks_alike(new, old, symbol, is_peak)
        if is_alike:
            return LineCheck("followed", f"has the same best {shown(symbol)} as line {before.line}")
        if is_alike is None or not (is_peak or before.labels) or before.line < self._unread:
            return _NOT_FOLLOWED
        return self._wrong(node, before.line, f"The two do not have the same best {shown(symbol)}.")

    def _equation(self, equation: Equation) -> LineCheck:
        is_first = not (self._formulas or self._equations or self._unread)
        sources = [*self._earlier_equations(equation), *self._zeros(equation)]
        self._equations.append(_Stated(self._line, equation))
        wrong = None
        for source in sources:
            found = self._steps.implies(source.equation, equation)
            if found is True:
                return LineCheck("followed", source.words)
            if isinstance(found, Counterexample) and source.is_claimed:
                wrong = wrong or self._disproved(equation, source, found)
        return wrong or (_START if is_first else _NOT_FOLLOWED)

    def _earlier_equations(self, equation: Equation) -> Iterator[_Origin]:
        """An equation claims to come from the latest, unless it changes the subject or only gives a symbol a value."""
        for line, earlier in self._equations[: -_RECENT - 1 : -1]:
            is_a_value = len(equation.symbols) <= 1 and equation.symbols != earlier.symbols
            is_claimed = line == self._latest and not is_a_value and _may_be_derived(equation.gap, earlier.gap)
            yield _Origin(line, earlier, f"follows from line {line}", f"line {line} is true", is_claimed)

    def _zeros(self, equation: Equation) -> Iterator[_Origin]:
        """Where an earlier formula, or its slope, is zero. The likelier of the two comes first."""
        chains = {id(each.labels): each for each in self._formulas[-_RECENT:]}  # the last formula of each
        for line, formula, labels in reversed(chains.values()):
            node = _objective(formula)
            is_whole = bool(labels) or len(chains) == 1 or formula.op in PEAKS
            keeps_symbols = equation.symbols <= node.symbols and len(node.symbols - equation.symbols) <= 1
            is_claimed = line == self._latest and is_whole and keeps_symbols
            zeros = [(Equation(node), f"line {line} is 0")]
            if not any(label.kind == "slope" for label in labels):
                variables = self._steps.variables(node.symbols & equation.symbols)[:2]
                places = [each for symbol in variables for each in self._steps.flat_places(node, symbol)]
                flat = [(each, f"the slope of line {line} is 0") for each in places]
                zeros = flat + zeros if node.holds("log", "prod", "power", "norm") else zeros + flat
            yield from (_Origin(line, each, f"is where {premise}", premise, is_claimed) for each, premise in zeros)

    @property
    def _latest(self) -> int:
        """The last line that said anything."""
        return max([self._unread, *(each.line for each in self._formulas), *(each.line for each in self._equations)])

    def _disproved(self, equation: Equation, source: _Origin, example: Counterexample) -> LineCheck:
        left, right = examples.figures(example.value(equation.left), example.value(equation.right))
        where = examples.where(example, source.equation.symbols, self._rules)
        stated = f"Line {self._line}, {quoted(equation.left)} = {quoted(equation.right)},"
        evidence = f"{where}{source.premise}, but line {self._line} says that {left} = {right}."
        return LineCheck("wrong", f"{stated} does not follow from line {source.line}. {evidence}")

    def _unequal(self, expected: Node, node: Node, subject: str, source: int) -> LineCheck:
        """For a formula that claims to equal what a move gives, and has not been seen to."""
        if column(node).shape != column(expected).shape:
            return self._wrong(node, source, examples.shapes(expected, node))
        example = self._steps.unequal(expected, node)
        if not example:
            return _NOT_FOLLOWED
        old, new = examples.figures(example.value(expected), example.value(node))
        where = examples.where(example, expected.symbols, self._rules)
        if source == self._line:
            said = f"In line {source}, {quoted(node)} does not equal {quoted(expected)}."
            return LineCheck("wrong", f"{said} {where}the first is {new} and the second is {old}.")
        return self._wrong(node, source, f"{where}{subject} is {old} and line {self._line} is {new}.")

    def _wrong(self, node: Node, source: int, evidence: str) -> LineCheck:
        above = "what is before it" if source == self._line else f"line {source}"
        return LineCheck("wrong", f"Line {self._line}, {quoted(node)}, does not follow from {above}. {evidence}")


def _objective(node: Node) -> Node:
    """What is made as high as it can be."""
    if node.op not in PEAKS:
        return node
    return node.parts[0] if node.op == "argmax" else negative(node.parts[0])


def _may_be_derived(node: Node, earlier: Node) -> bool:
    """False where it brings in a symbol, or puts numbers in the place of some: the working need not say why."""
    if node.symbols and node.symbols < earlier.symbols:
        return _numbers_in(node) <= _numbers_in(earlier) | {ZERO, ONE, TWO}
    return node.symbols == earlier.symbols


def _numbers_in(formula: Node) -> set[Node]:
    return {node for node in formula.walk() if node.op == "number"}


def is_name(side: Side) -> bool:
    """Whether it is a label, or what an equation can be solved for: one symbol, or σ²."""
    if not isinstance(side, Node):
        return isinstance(side, LineLabel)
    is_variance = side.op == "power" and side.parts[1] == TWO and shown(side.parts[0].text) in ("σ", "s")
    return side.is_symbol or (is_variance and side.parts[0].is_symbol)


def claims_identity(left: Node, right: Node) -> bool:
    """Whether `left = right` works the left side out, and is no equation to solve."""
    if left.op in PEAKS or (left.holds("derivative") and right != ZERO):
        return True
    return left.op in ("log", "prod") and bool(right.symbols) and right.symbols <= left.symbols
