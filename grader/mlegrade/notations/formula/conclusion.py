"""Finds the one formula that is marked. It goes by the student's text alone, and never sees the right answer."""

from typing import Literal, NamedTuple

from .labels import LineLabel
from .limits import MAX_COST
from .lines import Side, Unread, WorkingLine
from .plain import quoted
from .rules import Rules
from .tokens import has
from .tree import PEAKS, ZERO, Node, without_peak
from .working import LineCheck, claims_identity, is_name

# What a chain of equals signs is: f, θ = f, f = 0, f = g, numbers alone, or prose.
_Kind = Literal["formula", "solved", "zero", "equation", "numbers", "remark"]

_UNSOLVED = (
    "The answer ends with an equation whose sides are not the same formula. "
    "End with the formula alone, or with one name on the left of it."
)
_TERM_OR_STEP = (
    "It starts with a minus sign, and does not follow from the line above. If it is the rest of that line, "
    "move the minus sign to the end of that. If it is a new step, put `answer =` before it."
)


class Conclusion(NamedTuple):
    line: int
    formula: Node | None
    problem: str = ""  # if it has no formula


class _Ending(NamedTuple):
    kind: _Kind
    chain: list[WorkingLine]
    side: Side  # that it comes to

    @property
    def line(self) -> WorkingLine:
        return next(line for line in self.chain if any(side is self.side for side in line.sides))

    @property
    def is_called_a_slope(self) -> bool:
        return any(isinstance(side, LineLabel) and side.kind == "slope" for side in self.chain[0].sides)


def conclusion(lines: list[WorkingLine], checks: list[LineCheck], rules: Rules) -> Conclusion:
    followed = {line.number for line, check in zip(lines, checks, strict=True) if check.verdict == "followed"}
    endings = _before_checks([_ending(chain, rules) for chain in _chains(lines)], followed, rules)
    ending = endings[-1]
    if rules.is_solved:
        ending = _estimate(endings, rules)
    elif rules.unknown:
        ending = _slope(endings, rules)
    line, problem = ending.line, _problem(ending, rules)
    if line.may_be_a_term and line.number not in followed:
        problem = _TERM_OR_STEP
    formula = ending.side if isinstance(ending.side, Node) and not problem else None
    return Conclusion(line.number, formula, problem)


def _before_checks(endings: list[_Ending], followed: set[int], rules: Rules) -> list[_Ending]:
    """Without closing remarks, and without numbers that are put into a finished formula."""
    stated = [each for each in endings if each.kind != "remark"] or endings
    count = len(stated)
    while count and stated[count - 1].kind == "numbers":
        count -= 1
    if count in (0, len(stated)):
        return stated
    formula, numbers = stated[count - 1], stated[count].chain[0]
    is_a_step = numbers.number in followed or (len(numbers.sides) == 1 and formula.kind != "solved")
    if is_a_step and formula.kind == "formula":
        return stated[count:]
    return stated[:count] if _is_finished(formula, rules) and not is_a_step else stated


def _estimate(endings: list[_Ending], rules: Rules) -> _Ending:
    """An estimate may be put back into its equation."""
    last = endings[-1]
    is_about_unknown = isinstance(last.side, Node) and rules.unknown in last.side.symbols
    if last.kind not in ("zero", "equation") and not is_about_unknown:
        return last
    return next((each for each in reversed(endings) if each.kind == "solved" and _is_finished(each, rules)), last)


def _slope(endings: list[_Ending], rules: Rules) -> _Ending:
    """A slope may go on to be solved. It is the last formula, or what is first set to 0 after that."""
    start = max((place for place, each in enumerate(endings) if each.kind == "formula"), default=0)
    for ending in endings[start:]:
        if (ending.kind == "zero" or ending.is_called_a_slope) and not _problem(ending, rules):
            return ending
    return endings[start] if endings[start].kind == "formula" else endings[-1]


def _is_finished(ending: _Ending, rules: Rules) -> bool:
    if ending.kind == "zero" or not isinstance(ending.side, Node):
        return False
    return not (_problem(ending, rules) or rules.problem_with(ending.side))


def _chains(lines: list[WorkingLine]) -> list[list[WorkingLine]]:
    chains = [lines[:1]]
    for line in lines[1:]:
        if line.continues:
            chains[-1].append(line)
        else:
            chains.append([line])
    return chains


def _ending(chain: list[WorkingLine], rules: Rules) -> _Ending:
    sides = [side for line in chain for side in line.sides]
    if sides[0] == ZERO:
        sides = [*sides[1:], sides[0]]
    elif _is_reversed(sides[0], sides[-1], rules):
        sides = [sides[-1], *sides[:-1]]
    name = sides.pop(0) if len(sides) > 1 and is_name(sides[0]) else None
    values: list[Side] = [side for side in sides if not isinstance(side, LineLabel)] or sides
    if any(has(line.tokens, "COMPARISON") for line in chain) or all(map(_is_remark, values)):
        return _Ending("remark", chain, values[-1])
    has_symbols = any(_is_algebra(side) or (isinstance(side, Node) and side.symbols) for side in values)
    if not has_symbols and (_is_number(values[-1]) or _is_remark(values[-1])):
        return _Ending("numbers", chain, values[-1])

    # What follows the algebra only explains it, as in θ = h/(h + t) = heads/flips = 3/5.
    while any(map(_is_algebra, values[:-1])):
        if values[-1] == ZERO and _is_algebra(values[-2]):
            return _Ending("zero", chain, values[-2])
        if not (_is_number(values[-1]) or (name and len(chain) == 1 and isinstance(values[-1], Unread))):
            break
        values.pop()
    last = values[-1]
    if isinstance(name, Node) and isinstance(last, Node) and last.op not in PEAKS:
        return _Ending("solved" if name.symbols.isdisjoint(last.symbols) or name == last else "equation", chain, last)
    is_equation = (
        not name and len(chain[0].sides) == 2 and not chain[0].continues and _is_equation(sides[0], sides[1], rules)
    )
    return _Ending("equation" if is_equation else "formula", chain, last)


def _is_equation(left: Side, right: Side, rules: Rules) -> bool:
    """Whether `left = right` is something to solve, and not one formula written in two ways."""
    if isinstance(left, Unread):
        return left.kind != "algebra"  # which is the formula in names of the student's own
    if not (isinstance(left, Node) and isinstance(right, Node)) or claims_identity(left, right) or right.op in PEAKS:
        return False
    if _is_number(right) and rules.unknown and rules.unknown not in left.symbols:  # h/(h + t) = 0.6
        return False
    trials = rules.trials
    return trials.cost(left) + trials.cost(right) > MAX_COST or not trials.equal(right, left, everywhere=False)


def _is_reversed(first: Side, last: Side, rules: Rules) -> bool:
    """As in k/n = θ."""
    if not isinstance(first, Node) or not isinstance(last, Node) or is_name(first) or not is_name(last):
        return False
    return first.symbols.isdisjoint(last.symbols) and (not rules.unknown or rules.unknown in last.symbols)


def _is_remark(side: Side) -> bool:
    return isinstance(side, Unread) and side.kind == "remark"


def _is_number(side: Side) -> bool:
    return isinstance(side, Node) and not side.symbols


def _is_algebra(side: Side) -> bool:
    if isinstance(side, Unread):
        return side.kind == "algebra"
    return isinstance(side, Node) and bool(side.symbols) and not side.holds("derivative", *PEAKS)


def _problem(ending: _Ending, rules: Rules) -> str:
    """Why it cannot be marked."""
    if ending.kind == "equation":
        head = ending.chain[0].sides[0]
        return head.problem if isinstance(head, Unread) else _UNSOLVED
    if not isinstance(ending.side, Node):
        return ending.side.problem
    formula = without_peak(ending.side)
    for node in formula.walk():
        if node.op == "derivative":
            return "The answer still has a derivative in it. Work that out on a further line."
        if node.op == "estimate":
            return rules.names.unknown_word(f"{node.text}_hat")
    if rules.trials.cost(formula) > MAX_COST:
        return "The formula is too large to work out."
    if rules.trials.has_values(formula):
        return ""
    reasons = "divides by zero, takes the log or root of a negative number"
    if rules.names.has_arrays:
        reasons += ", has an index out of range or a matrix with no inverse"
    return f"{quoted(formula)} cannot be worked out. It {reasons}, or is too large."
