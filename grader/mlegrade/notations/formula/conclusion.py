"""Finds the formula that is marked: what the last line comes to."""

from .limits import Unreadable, shortened
from .lines import Label, Line, Side
from .names import GREEK, Names
from .plain import plain
from .tree import Node, number
from .trials import Trials


def conclusion(lines: list[Line], names: Names, trials: Trials) -> Node:
    formula = _answering_side(lines[-1], trials)
    if not isinstance(formula, Node):
        raise Unreadable(formula.problem)
    if len(lines) > 1 and _may_run_on(lines[-2], lines[-1], trials):
        raise Unreadable(
            "It is not clear whether it is a new step or the rest of the line above. Start a new step with =, or "
            "move the minus sign to the end of the line above."
        )
    if formula.holds("derivative"):
        raise Unreadable("The answer still has a derivative in it. Work that out on a further line.")
    for node in formula.walk():
        if node.op == "estimate":
            raise Unreadable(names.unknown(f"{node.text}_hat"))
    if not trials.has_values(formula):
        raise Unreadable(
            f"{shortened(plain(formula))} cannot be worked out. It divides by zero, takes the log or root of a "
            "negative number, or is too large."
        )
    return formula


def _answering_side(line: Line, trials: Trials) -> Side:
    *earlier, last = line.sides
    if not earlier:
        return last
    first, before = earlier[0], earlier[-1]
    if isinstance(last, Label):
        return before
    if not isinstance(last, Node):
        return last
    if isinstance(before, Node) and not _is_name(before):
        if trials.equal(last, before):
            return last
        if (
            _is_name(last)
            and not line.continues
            and not _is_name(first)
            and last.symbols().isdisjoint(before.symbols())
        ):
            return before  # k/n = θ
        if before.symbols() and not last.symbols():
            raise _unsolved()
    if line.continues or isinstance(first, Label) or len(earlier) > 1:
        return last
    if not isinstance(first, Node):
        return first
    if first.holds("derivative") or (_is_name(first) and first.symbols().isdisjoint(last.symbols())) or first == last:
        return last
    raise _unsolved()


def _may_run_on(above: Line, line: Line, trials: Trials) -> bool:
    """A line that starts with a spaced minus sign may be a last term, unless it says the line above again."""
    before, after = above.sides[-1], line.sides[0]
    if not line.text.startswith("- ") or len(line.sides) > 1:
        return False
    return isinstance(before, Node) and isinstance(after, Node) and not trials.equal(after, before)


def _is_name(side: Side) -> bool:
    """Whether it is what an equation can be solved for: one symbol, or σ²."""
    if not isinstance(side, Node):
        return isinstance(side, Label)
    if side.op == "power" and side.parts[1] == number("2"):
        base = side.parts[0]
        return base.is_symbol and GREEK.get(base.text, base.text) in ("σ", "s")
    return side.is_symbol


def _unsolved() -> Unreadable:
    return Unreadable(
        "The answer ends with an equation whose sides are not the same formula. "
        "End with the formula alone, or with one name on the left of it."
    )
