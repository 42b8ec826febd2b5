"""The mistakes of any model whose gradient is Xᵀ times the errors: linear and logistic regression."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlegrade import Mistake

from .loops import Slope
from .shared import Answer

broadcast = partial(
    Mistake,
    "broadcast",
    "Your values compare every observation with every prediction. One cause is an array of shape (n,) that meets one "
    "of shape (n, 1), from which NumPy makes an n by n table.",
)


def gradient_mistakes(errors: Answer) -> list[Mistake]:
    """`errors` takes the gradient's arguments, and gives the vector that Xᵀ should multiply."""

    def combined(formula: Callable[[Any, Any], Any]) -> Answer:
        return lambda w, X, *rest: formula(X, errors(w, X, *rest))

    return [
        Mistake(
            "inputs-missing",
            "Your values are the errors alone, or their sum. Each error pulls along its own row of X, and adding "
            "those pulls up gives one slope for each weight.",
            gradient=(combined(lambda X, e: e), combined(lambda X, e: e.sum())),
        ),
        Mistake(
            "not-a-matrix-product",
            "Your result has each error times its inputs, not yet added up over the observations. `*` only "
            "multiplies; a matrix product, written `@`, also adds.",
            gradient=(combined(lambda X, e: X.T * e), combined(lambda X, e: X * e[:, None])),
        ),
    ]


def one_weight_at_a_time(**questions: Answer) -> Mistake:
    """Each question is given as for `loop_mistakes`."""

    def loop(slope: Slope, start: Any, step: float, n: int) -> Any:
        w = np.array(start, dtype=float)
        for _ in range(n):
            for j in range(len(w)):
                w[j] += step * slope(w)[j]
        return w

    return Mistake(
        "one-weight-at-a-time",
        "Your result is what comes of changing one weight before working out the next one's slope. The whole gradient "
        "comes first, and then all the weights change together.",
        **{name: partial(run, loop) for name, run in questions.items()},
    )
