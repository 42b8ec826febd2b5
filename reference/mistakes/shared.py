"""Mistakes that several assignments have in common. Each function takes the questions that the mistake applies to."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlegrade import Mistake

Answer = Callable[..., Any]


sum_for_product = partial(
    Mistake,
    "sum-for-product",
    "Your values are those for chances that are added up or averaged. Independent chances are multiplied.",
)
logs_multiplied = partial(
    Mistake,
    "logs-multiplied",
    "Your values are those for logs that are multiplied. A log turns a product into a sum, so the logs are added.",
)


def negated(**right: Answer) -> Mistake:
    def negative(answer: Answer) -> Answer:
        return lambda *arguments: -answer(*arguments)

    return Mistake(
        "negated",
        "Your values are the negatives of the expected ones, as they would be for a loss. We maximise here, so check "
        "each sign against the formula.",
        **{question: negative(answer) for question, answer in right.items()},
    )


def underflow(**tiny: Answer) -> Mistake:
    """Each question is given as the function of which it is the log."""

    def logged(answer: Answer, epsilon: float) -> Answer:
        return lambda *arguments: np.log(answer(*arguments) + epsilon)

    epsilons = (0, 1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 2.0**-52, 1e-300)
    return Mistake(
        "underflow",
        "Your values go wrong just where the number inside the log is too small for a float. In the handout's formula "
        "the log has been taken apart, so that this tiny number is never formed.",
        **{question: tuple(logged(answer, each) for each in epsilons) for question, answer in tiny.items()},
    )


def slope_of_likelihood(likelihood: Answer, gradient: Answer) -> Mistake:
    return Mistake(
        "slope-of-likelihood",
        "Your values are the slope of the likelihood. We want the slope of its log, which is much simpler.",
        gradient=lambda *arguments: likelihood(*arguments) * gradient(*arguments),
    )
