"""Words the numbers that show a formula or a step to be wrong."""

from .numeric import Array
from .operations import described
from .rules import Rules
from .spelling import shown
from .steps import Counterexample
from .tree import Node


def where(example: Counterexample, symbols: frozenset[str], rules: Rules) -> str:
    """The start of a sentence, such as "With θ = 0.3, h = 4, "."""
    named = [symbol for symbol in rules.names.shapes if symbol in symbols]
    values = [f"{shown(name)} = {_figure(example.value(rules.names.symbol(name)), 6)}" for name in named]
    return f"With {', '.join(values)}, " if values else "Worked out, "


def figures(left: Array, right: Array) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart."""
    for digits in range(4, 18):
        one, other = _figure(left, digits), _figure(right, digits)
        if one != other:
            break
    return one, other


def shapes(first: Node, second: Node) -> str:
    return f"The first is {described(first.shape)}, and the second is {described(second.shape)}."


def _figure(value: Array, digits: int) -> str:
    value = value.squeeze()
    if value.ndim:
        return f"[{', '.join(_figure(each, digits) for each in value)}]"
    return f"{float(value) + 0.0:.{digits}g}"
