"""Mistakes, and sentences, that several assignments have in common."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from mlegrade import Mistake

Answer = Callable[..., Any]
Forms = tuple[Answer, ...]

NEGATED = (
    "Your values are those for the negative of the log-likelihood. We maximise here, so there is no minus sign in "
    "front, as there would be for a loss."
)
SUM_FOR_PRODUCT = "You add where you should multiply. For independent observations, the chances are multiplied."
ZERO_PRODUCT = (
    "Your result is 0, and a product is 0 as soon as one factor is. Look for a factor that is 0, such as the start "
    "of a running product, which should be 1."
)
LOGS_MULTIPLIED = "You multiply logs. A log turns a product into a sum, so the terms are added."
SLOPE_OF_LIKELIHOOD = "This is the slope of the likelihood. We want the slope of its log, which is much simpler."
UNDERFLOW = (
    "You take the log of a number that has become too small for a float. Use the formula in which the log has already "
    "been taken apart, so that the tiny number is never formed."
)


def negative(answer: Answer) -> Answer:
    return lambda *arguments: -answer(*arguments)


def logs_of(answer: Answer) -> Forms:
    """The log of an answer that underflows, bare and with each of the usual epsilons."""

    def logged(epsilon: float, *arguments: Any) -> Any:
        return np.log(answer(*arguments) + epsilon)

    return tuple(partial(logged, epsilon) for epsilon in (0, 1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 2.0**-52, 1e-300))


def likelihood_mistakes(likelihood: Answer, log_likelihood: Answer) -> list[Mistake]:
    return [
        Mistake(
            "log-for-likelihood",
            "This is the log-likelihood. The question asks for the likelihood itself, which is never negative.",
            likelihood=log_likelihood,
        ),
        Mistake(
            "likelihood-for-log",
            "This is the likelihood itself. The question asks for its log.",
            log_likelihood=likelihood,
        ),
        Mistake("zero-product", ZERO_PRODUCT, likelihood=lambda *arguments: 0.0),
    ]


def part_mistakes(noun: str, kept: Callable[[slice], Mapping[str, object]]) -> list[Mistake]:
    """`kept` gives the right answers, each applied to only a part of the observations."""
    parts = {
        "first-dropped": (slice(1, None), f"The first {noun} is left out. Python counts positions from 0."),
        "last-dropped": (slice(-1), f"The last {noun} is left out. A range or a slice already stops before its end."),
        "only-first": (
            slice(1),
            f"Only the first {noun} counts in your result. If there is a loop, the return belongs after it.",
        ),
        "only-last": (
            slice(-1, None),
            f"Only the last {noun} counts in your result. Each should build on what came before, not replace it.",
        ),
    }
    return [Mistake(id, sentence, **kept(part)) for id, (part, sentence) in parts.items()]
