"""The arithmetic that a formula may use, and the functions that students may call by name."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .tree import E, Node, apply, number

CONSTANTS = {"e": math.e, "π": math.pi}


def _choose(n: float, k: float) -> float:
    if not 0 <= k <= n:
        raise ValueError
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


OPERATIONS: dict[str, Callable[..., float]] = {
    "sum": operator.add,
    "negative": operator.neg,
    "product": operator.mul,
    "over": operator.truediv,
    "power": math.pow,
    "factorial": lambda n: math.gamma(n + 1),
    "choose": _choose,
    "log": math.log,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "abs": abs,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "tanh": math.tanh,
    "gamma": math.gamma,
    "min": min,
    "max": max,
}


class Function(NamedTuple):
    build: Callable[..., Node]
    arguments: tuple[int, ...] = (1,)  # how many it may be given


def _log(x: Node, base: Node = E) -> Node:
    return apply("log", x) if base == E else apply("over", apply("log", x), apply("log", base))


def root(x: Node, degree: Node) -> Node:
    return apply("power", x, apply("over", number("1"), degree))


FUNCTIONS = {
    **{op: Function(partial(apply, op)) for op in "exp sqrt abs sin cos tan tanh gamma factorial".split()},
    **{op: Function(partial(apply, op), (2,)) for op in "min max power choose".split()},
    "log": Function(_log, (1, 2)),
    "ln": Function(_log),
    "log_e": Function(_log),
    "log_2": Function(partial(_log, base=number("2"))),
    "log_10": Function(partial(_log, base=number("10"))),
    "log1p": Function(lambda x: _log(apply("sum", number("1"), x))),
    "square": Function(lambda x: apply("power", x, number("2"))),
    "cbrt": Function(partial(root, degree=number("3"))),
    "pow": Function(partial(apply, "power"), (2,)),
    "comb": Function(partial(apply, "choose"), (2,)),
}
