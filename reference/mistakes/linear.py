"""The mistakes of any model whose gradient is Xᵀ times the errors: linear and logistic regression."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlegrade import Mistake

from . import shared
from .shared import Answer

BROADCAST = (
    "Your values compare every observation with every prediction. That happens when an array of shape (n,) meets "
    "one of shape (n, 1): NumPy makes an n by n table of them. Keep both as (n,)."
)


def gradient_mistakes(errors: Answer, likelihood: Answer) -> list[Mistake]:
    """`errors` takes the gradient's arguments, and gives the vector that Xᵀ should multiply."""

    def combined(*formulas: Callable[[Any, Any], Any]) -> shared.Forms:
        def answer(formula: Callable[[Any, Any], Any]) -> Answer:
            return lambda w, X, *rest: formula(X, errors(w, X, *rest))

        return tuple(map(answer, formulas))

    return [
        Mistake(
            "gradient-sign",
            "Your gradient points downhill, as that of a loss would. We climb the log-likelihood, so each error is "
            "the observed value minus the predicted one, with no minus sign in front.",
            gradient=combined(lambda X, e: -X.T @ e),
        ),
        Mistake(
            "inputs-missing",
            "The inputs are missing from your gradient. Each error must be multiplied by its row of X before adding "
            "up, which gives one slope for each weight.",
            gradient=combined(lambda X, e: e, lambda X, e: e.sum(), lambda X, e: np.full(X.shape[1], e.sum())),
        ),
        Mistake(
            "slopes-added",
            "You add the slopes together, or average them. The gradient keeps one slope for each weight.",
            gradient=combined(lambda X, e: np.sum(X.T @ e), lambda X, e: np.mean(X.T @ e)),
        ),
        Mistake(
            "not-a-matrix-product",
            "The errors and X are multiplied entry by entry, and not then added up over the observations. A matrix "
            "product, written `@`, does both.",
            gradient=combined(lambda X, e: X.T * e, lambda X, e: X * e[:, None], lambda X, e: X.sum(axis=1) * e),
        ),
        Mistake(
            "added-too-soon",
            "You add up the errors before multiplying by the inputs. Each error goes with its own row of X.",
            gradient=combined(lambda X, e: X.sum(axis=0) * e.sum()),
        ),
        Mistake(
            "errors-unsigned",
            "Your errors have lost their signs. The sign says which way each observation pulls, so keep it.",
            gradient=combined(lambda X, e: X.T @ abs(e)),
        ),
        Mistake(
            "weights-for-inputs",
            "You multiply the errors by the weights. Each error is multiplied by its row of X.",
            gradient=lambda w, X, *rest: w * errors(w, X, *rest).sum(),
        ),
        Mistake(
            "slope-of-likelihood",
            shared.SLOPE_OF_LIKELIHOOD,
            gradient=lambda w, X, *rest: likelihood(w, X, *rest) * X.T @ errors(w, X, *rest),
        ),
    ]


def row_mistakes(**questions: Answer) -> list[Mistake]:
    """Each question is given as its right answer, whose arguments begin with w, X and y."""

    def on(answer: Answer, part: slice) -> Answer:
        return lambda w, X, y, *rest: answer(w, X[part], y[part], *rest)

    return shared.part_mistakes("row", lambda part: {name: on(answer, part) for name, answer in questions.items()})


def one_at_a_time(slope: Answer, start: Any, step: float, n: int) -> Any:
    w = np.array(start, dtype=float)
    for j in list(range(len(w))) * n:
        w[j] += step * slope(w)[j]
    return w


def weight_mistakes(**questions: Answer) -> list[Mistake]:
    """Each question is given as for `loop_mistakes`."""

    def using(run: Answer) -> Answer:
        return lambda *arguments: run(one_at_a_time, *arguments)

    sentence = (
        "You change one weight and then work out the next one's slope from the changed weights. Work out the whole "
        "gradient first, and then update all the weights together."
    )
    return [Mistake("one-weight-at-a-time", sentence, **{name: using(run) for name, run in questions.items()})]
