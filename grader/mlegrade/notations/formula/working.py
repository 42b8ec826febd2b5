"""Follows a student's working from line to line.

A line follows if some sound move leads to it from the lines above. It is wrong only where it claims to be the result of
a move, by an equals sign or by its label, and numbers show that it is not. Any other line is just not followed.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple, get_args

from . import examples
from .conclusion import claims_identity, is_name
from .limits import Unreadable
from .lines import LineLabel, Side, Unread, WorkingLine
from .operations import apply, column, log, negative, slope, times
from .plain import quoted
from .rules import Rules
from .spelling import shown
from .steps import Counterexample, Equation, Steps, TooLong
from .tree import ANY_CONSTANT, PEAKS, ZERO, Node

LineVerdict = Literal["start", "followed", "not followed", "not read", "wrong"]  # a line gets the last that applies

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
    kind: Literal["value", "log", "slope", "join"]
    result: Node
    words: str


_NOT_FOLLOWED = LineCheck("not followed")


def follow(lines: list[WorkingLine], rules: Rules) -> list[LineCheck]:
    """A step for each line."""
    follower, steps = _Follower(rules), []
    for line in lines:
        try:
            steps.append(follower.step(line))
        except Unreadable:  # two sides whose shapes cannot be compared
            steps.append(_NOT_FOLLOWED)
        except TooLong:
            too_long = LineCheck("not read", "The working is too long to check from here on.")
            return [*steps, too_long, *[_NOT_FOLLOWED] * (len(lines) - line.number)]
    return steps


class _Follower:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._steps = rules, Steps(rules)
        self._formulas: list[_Expression] = []
        self._equations: list[_Stated] = []
        self._chain: list[_Expression] = []  # the formulas that equals signs have joined so far
        self._labels: list[LineLabel] = []
        self._unread = 0  # the last line that was not read, which may have changed the subject
        self._line = 0

    def step(self, line: WorkingLine) -> LineCheck:
        self._line, sides, steps = (
            line.number,
            list(zip(line.relations, map(self._resolved, line.sides), strict=True)),
            [],
        )
        if not line.continues:
            self._chain, self._labels = [], []
            first, second = [*(side for _, side in sides), None][:2]
            if isinstance(first, Node) and isinstance(second, Node):
                if second.op in PEAKS and is_name(first, self._rules):
                    del sides[0]
                elif not claims_identity(first, second) and not self._steps.equal(first, second):
                    steps.append(self._equation(Equation(first, second)))
                    self._chain.append(_Expression(line.number, second, []))
                    del sides[:2]
        for relation, side in sides:
            if isinstance(side, LineLabel):
                self._labels.append(side)
            elif isinstance(side, Unread):
                steps.append(LineCheck("not read", side.problem))
                self._chain, self._unread = [], line.number
            else:
                steps.append(self._link(side, relation) if self._chain else self._opening(side))
                self._chain.append(_Expression(line.number, side, self._labels))
                self._formulas += self._chain[-1:] if side.symbols else []
        if steps[1:] and steps[0] == _NOT_FOLLOWED and not self._labels:
            del steps[0]  # an identity is true by itself
        return max(steps, key=lambda step: get_args(LineVerdict).index(step.verdict), default=LineCheck("start"))

    def _resolved(self, side: Side) -> Side:
        """In `argmax log L(w)`, the label stands for the formula that has that name."""
        if not isinstance(side, LineLabel) or not side.peak:
            return side
        op, _, symbol = side.peak.value.partition(" ")
        for earlier in self._recent() if symbol else ():
            if any((label.kind, label.name) == (side.kind, side.name) for label in earlier.labels):
                return Node(op, (earlier.node,), symbol)
            if side.kind == "log" and any(_is_made_from(side, label) for label in earlier.labels):
                return Node(op, (log(earlier.node),), symbol)
        return side

    def _opening(self, node: Node) -> LineCheck:
        """For the first formula of a chain."""
        if not self._formulas and not self._equations:
            return _NOT_FOLLOWED if self._unread else LineCheck("start")
        if node.op in PEAKS:
            return self._peak(self._formulas[-1], node) if self._formulas else _NOT_FOLLOWED
        kinds = {label.kind for label in self._labels}
        for move in self._moves():
            is_as_labelled = "slope" not in kinds or move.kind != "log"
            if is_as_labelled and self._steps.equal(node, move.result) and not self._is_mislabelled(move):
                return LineCheck("followed", move.words)
        for earlier in self._recent() if self._rules.same_peak and not self._labels else ():
            if self._steps.same_peak(node, earlier.node, self._rules.unknown):
                return LineCheck("followed", f"has the same peak as line {earlier.line}")
            if self._steps.same_peak(node, negative(earlier.node), self._rules.unknown):
                return LineCheck("followed", f"is lowest where line {earlier.line} is highest")
        for earlier, move in self._claims():
            if earlier.line > self._unread and _may_be_derived(node, earlier.node):
                return self._unequal(move.result, node, move.words, earlier.line)
        return _NOT_FOLLOWED

    def _recent(self) -> list[_Expression]:
        return [each for each in self._formulas[: -_RECENT - 1 : -1] if each.node.op not in PEAKS]

    def _moves(self) -> Iterator[_Move]:
        recent = self._recent()
        for earlier in recent:
            yield _Move("value", earlier.node, f"equals line {earlier.line}")
        for earlier in recent:
            yield from self._moves_from(earlier)
        for earlier in self._formulas[-1:]:
            if earlier.node.op in PEAKS:
                yield _Move("value", earlier.node.parts[0], f"is the function in line {earlier.line}")
        for later, earlier in combinations(recent[:4], 2):
            if earlier.node.is_scalar and later.node.is_scalar:
                words = f"joins lines {earlier.line} and {later.line}"
                yield _Move("join", apply("add", earlier.node, later.node), words)
                yield _Move("join", times(earlier.node, later.node), words)

    def _moves_from(self, earlier: _Expression) -> Iterator[_Move]:
        node, source = earlier.node, f"line {earlier.line}"
        if not node.is_scalar or node.holds("derivative"):
            return
        yield _Move("log", log(node), f"is the log of {source}")
        if any(label.text.startswith(("-", "NLL")) for label in self._labels):
            yield _Move("log", negative(log(node)), f"is minus the log of {source}")
            yield _Move("log", negative(node), f"is minus {source}")
        for symbol in map(self._rules.trials.symbol, self._steps.variables(node.symbols)):
            yield _Move("slope", slope(node, symbol), f"is the slope of {source}")
            yield _Move("slope", slope(log(node), symbol), f"is the slope of the log of {source}")

    def _is_mislabelled(self, move: _Move) -> bool:
        """Whether a line that claims to take a log or a slope only says the line above again."""
        claim = next(self._claims(), None)
        return move.kind == "value" and claim is not None and claim[1].kind != "value" and move.result is claim[0].node

    def _claims(self) -> Iterator[tuple[_Expression, _Move]]:
        """What the labels of the chain say that it is."""
        recent = self._recent()
        for earlier in recent:
            if any(label == other for label in self._labels for other in earlier.labels):
                yield earlier, _Move("value", earlier.node, f"equals line {earlier.line}")
        for earlier in recent:
            for label in self._labels:
                is_sole = all(each.labels is earlier.labels for each in recent)
                if any(_is_made_from(label, other) for other in earlier.labels) or (
                    label.kind == "slope" and is_sole and not earlier.labels and earlier.node.holds("log")
                ):
                    yield from ((earlier, move) for move in self._moves_from(earlier) if move.kind == label.kind)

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
                return LineCheck("followed", "has equal sides" if is_here else f"equals line {earlier.line}")
        if node == ZERO:
            self._equations.append(_Stated(self._line, Equation(before.node)))
            return LineCheck("start")
        if relation == "≈" or not _may_be_derived(node, before.node):
            return _NOT_FOLLOWED
        if relation == "∝" or ANY_CONSTANT in [*node.walk(), *before.node.walk()]:
            return self._without_constants(before, node, relation)
        for stated in self._equations[-_RECENT:]:
            if self._steps.implies(stated.equation, Equation(before.node, node)) is True:
                return LineCheck("followed", f"follows from line {stated.line}")
        return self._unequal(before.node, node, "equals", before.line)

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
        return wrong or (LineCheck("start") if is_first else _NOT_FOLLOWED)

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

    def _unequal(self, expected: Node, node: Node, claim: str, source: int) -> LineCheck:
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
        subject = claim.removeprefix("is ") if claim.startswith("is ") else f"line {source}"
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
    if node.symbols == earlier.symbols or not node.symbols <= earlier.symbols:
        return node.symbols == earlier.symbols
    numbers = [{each.text for each in formula.walk() if each.op == "number"} for formula in (node, earlier)]
    return bool(node.symbols) and numbers[0] <= {*numbers[1], "0", "1", "2"}


def _is_made_from(label: LineLabel, earlier: LineLabel) -> bool:
    """Whether the label says that it is the log or the slope of what the earlier one names."""
    if label.kind == "slope":
        functions = ("l", "likelihood", "f", label.name.lower().rpartition(" ")[2])
        return earlier.kind == "log" or (earlier.kind == "value" and earlier.name.lower() in functions)
    if label.kind != "log" or earlier.kind != "value":
        return False
    names = {"l" if name.lower() in ("", "l", "lik", "likelihood") else name for name in (label.name, earlier.name)}
    return len(names) == 1 and (label.arguments == earlier.arguments or not (label.arguments and earlier.arguments))
