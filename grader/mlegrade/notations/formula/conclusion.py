"""Finds the formula that is marked: what the working comes to, before any checks and remarks that follow it."""

from typing import Literal, NamedTuple

from ... import prose
from .limits import MAX_COST
from .lines import LineLabel, Side, Unread, WorkingLine
from .operations import minus
from .plain import quoted
from .rules import Rules
from .spelling import GREEK, shown
from .tree import ANY_CONSTANT, PEAKS, TWO, ZERO, Node

_Kind = Literal["formula", "solved", "zero", "equation", "remark"]  # f, θ = f, f = 0, f = g, and a check or prose
_UNSOLVED = (
    "The answer ends with an equation whose sides are not the same formula. "
    "End with the formula alone, or with one name on the left of it."
)


class Ending(NamedTuple):
    """What one chain of equals signs comes to. It has a formula or a problem."""

    kind: _Kind
    sides: list[Side]
    line: int
    formula: Node | None = None
    problem: str = ""


def conclusion(lines: list[WorkingLine], rules: Rules) -> Ending:
    starts = [place for place, line in enumerate(lines) if not (place and line.continues)]
    chains = [lines[start:end] for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    best = following = _ending(chains.pop(), rules)
    while chains and _may_come_after_the_answer(following, rules):
        earlier = _ending(chains.pop(), rules)
        if earlier.formula and not problem_with(earlier.formula, rules) and _is_better(earlier, best, following, rules):
            best = earlier
        following = earlier
    return best


def _may_come_after_the_answer(ending: Ending, rules: Rules) -> bool:
    """A slope may go on to be solved, and a root may be put back into its equation."""
    if rules.unknown and not rules.is_solved:
        return ending.kind != "formula"
    has_unknown = any(isinstance(side, Node) and rules.unknown in side.symbols for side in ending.sides[-2:])
    return ending.kind == "remark" or (rules.is_solved and ending.kind != "solved" and has_unknown)


def _is_better(earlier: Ending, best: Ending, following: Ending, rules: Rules) -> bool:
    if earlier.kind in ("formula", "solved") and best.kind == following.kind == "remark":
        return True
    if rules.is_solved or not rules.unknown:
        return earlier.kind == "solved"
    if earlier.kind == "zero" or any(isinstance(side, LineLabel) and side.kind == "slope" for side in earlier.sides):
        return True
    return earlier.kind == "formula" and best.kind != "zero" and _is_set_to_zero(earlier, following, rules)


def _is_set_to_zero(ending: Ending, equation: Ending, rules: Rules) -> bool:
    """Whether the equation is that formula = 0, with a term taken across or solved."""
    formula, left, right = ending.formula, equation.sides[0], equation.sides[-1]
    if not (formula and isinstance(left, Node) and isinstance(right, Node) and left.shape == right.shape):
        return False
    if equation.kind == "solved" and equation.formula:
        return rules.trials.is_root(equation.formula, formula, rules.unknown)
    return _is_true(formula, minus(left, right), rules) or _is_true(formula, minus(right, left), rules)


def _ending(chain: list[WorkingLine], rules: Rules) -> Ending:
    sides = [side for each in chain for side in each.sides]
    if sides[0] == ZERO:
        sides.append(sides.pop(0))
    elif _is_reversed(sides[0], sides[-1], rules):
        sides.insert(0, sides.pop())
    kind, last = _kind(sides, chain, rules)
    line = next(each.number for each in chain if any(side is last for side in each.sides))
    if kind == "equation":
        return Ending(kind, sides, line, problem=sides[0].problem if isinstance(sides[0], Unread) else _UNSOLVED)
    if not isinstance(last, Node):
        problem = last.problem if isinstance(last, Unread) else rules.names.unknown_word(last.text)
        return Ending(kind, sides, line, problem=problem)
    problem = _unworkable(last, rules)
    return Ending(kind, sides, line, None if problem else last, problem)


def _kind(sides: list[Side], chain: list[WorkingLine], rules: Rules) -> tuple[_Kind, Side]:
    """What a chain is, and its last side that is no label and no check with numbers."""
    head = sides[0]
    has_name = len(sides) > 1 and is_name(head, rules)
    values: list[Side] = [side for side in sides[has_name:] if not isinstance(side, LineLabel)] or sides
    if _is_remark(chain, values):
        return "remark", values[-1]
    while len(values) > 1 and _is_number(values[-1]) and any(map(_is_algebra, values)):
        number = values.pop()
        if number == ZERO and _is_algebra(values[-1]):
            return "zero", values[-1]
    while has_name and len(chain) == 1 and isinstance(values[-1], Unread) and any(map(_is_algebra, values)):
        values.pop()  # as in θ = h/(h + t) = heads/flips
    last = values[-1]
    is_restated = isinstance(head, Unread) and head.kind == "algebra"  # in names of the student's own
    if isinstance(head, LineLabel) or is_restated or not isinstance(last, Node) or last.op in PEAKS:
        return "formula", last
    if has_name and isinstance(head, Node):
        return ("solved" if head.symbols.isdisjoint(last.symbols) or head == last else "equation"), last
    if len(chain[0].sides) != 2 or chain[0].continues:
        return "formula", last
    if head is last:  # 2θ = 1, or h/(h + t) = 0.6
        is_formula = _is_true(head, sides[1], rules) or bool(rules.unknown and rules.unknown not in last.symbols)
    else:
        is_formula = isinstance(head, Node) and (claims_identity(head, last) or _is_true(head, sides[1], rules))
    return ("formula" if is_formula else "equation"), last


def _is_remark(chain: list[WorkingLine], values: list[Side]) -> bool:
    """Whether it is prose, an inequality or a check with numbers. A lone word may be meant as the answer."""
    if any(token.type == "COMPARISON" for line in chain for token in line.tokens):
        return True
    is_lone = len(chain) == len(chain[0].tokens) == 1 and isinstance(values[0], Unread)
    return not is_lone and all(
        side.kind == "remark" if isinstance(side, Unread) else _is_number(side) for side in values
    )


def is_name(side: Side, rules: Rules) -> bool:
    """Whether it is a label, or what an equation can be solved for: one symbol, or σ²."""
    if not isinstance(side, Node):
        return isinstance(side, LineLabel)
    if side.op == "power" and side.parts[1] == TWO and GREEK.get(side.parts[0].text, side.parts[0].text) in ("σ", "s"):
        side = side.parts[0]
    return side.is_symbol


def claims_identity(left: Node, right: Node) -> bool:
    """Whether `left = right` works the left side out, and is no equation to solve."""
    if left.op in PEAKS or (left.holds("derivative") and right != ZERO):
        return True
    return left.op in ("log", "prod") and bool(right.symbols) and right.symbols <= left.symbols


def problem_with(formula: Node, rules: Rules) -> str:
    """What the question's own rules have against a final formula."""
    if forbidden := rules.forbidden_in(formula):
        names = prose.listed([shown(name) for name in forbidden], "or")
        hint = " A power of e counts as exp." if "exp" in forbidden and not formula.holds("exp") else ""
        return f"The final formula may not have {names} in it, so there is a step still to take.{hint}"
    if not rules.same_peak and ANY_CONSTANT in formula.walk():
        return "This question needs every term, so write out what `const` stands for."
    return ""


def _is_number(side: Side) -> bool:
    return isinstance(side, Node) and not side.symbols


def _is_algebra(side: Side) -> bool:
    return isinstance(side, Node) and bool(side.symbols) and not side.holds("derivative", *PEAKS)


def _is_reversed(first: Side, last: Side, rules: Rules) -> bool:
    """As in k/n = θ."""
    if not isinstance(first, Node) or not isinstance(last, Node) or is_name(first, rules) or not is_name(last, rules):
        return False
    return first.symbols.isdisjoint(last.symbols) and (not rules.unknown or rules.unknown in last.symbols)


def _is_true(left: Side, right: Side, rules: Rules) -> bool:
    if not (isinstance(left, Node) and isinstance(right, Node)) or left.op in PEAKS or right.op in PEAKS:
        return False
    trials = rules.trials
    return trials.cost(left) + trials.cost(right) <= MAX_COST and trials.equal(right, left, everywhere=False)


def _unworkable(formula: Node, rules: Rules) -> str:
    formula = formula.parts[0] if formula.op in PEAKS else formula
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
