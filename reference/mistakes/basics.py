"""Known wrong answers to the basics assignment."""

from collections.abc import Callable
from math import erf
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import basics
from . import shared
from .loops import loop_mistakes
from .normal import RIGHT, Formula, normal_mistakes
from .shared import Answer


def at(formula: Formula, x: float, mu: float, variance: float) -> Any:
    return formula(np.float64(x - mu), np.float64(variance))


def squared_distance(*formulas: Callable[[float, float], float]) -> dict[str, object]:
    """Both normal questions, with each of these in place of (x − mu)²."""

    def logged(square: Callable[[float, float], float]) -> Answer:
        return lambda x, mu, variance: -square(x, mu) / (2 * variance) - log(RIGHT.divisor(variance))

    def unlogged(answer: Answer) -> Answer:
        return lambda *arguments: np.exp(answer(*arguments))

    logs = tuple(map(logged, formulas))
    return {"normal_pdf": tuple(map(unlogged, logs)), "normal_log_pdf": logs}


def kept(part: slice) -> dict[str, Answer]:
    return {
        "log_of_product": lambda xs: basics.log_of_product(xs[part]),
        "joint_probability": lambda ps: basics.joint_probability(ps[part]),
    }


MISTAKES = [
    *shared.part_mistakes("number", kept),
    Mistake(
        "log-of-sum",
        "This is the log of the sum or the mean. The log of a product is the sum of the logs, so take logs first.",
        log_of_product=(lambda xs: log(np.sum(xs)), lambda xs: log(np.mean(xs))),
    ),
    Mistake(
        "logs-multiplied",
        shared.LOGS_MULTIPLIED,
        log_of_product=lambda xs: np.prod(log(xs)),
        normal_log_pdf=lambda x, mu, v: -log(RIGHT.divisor(v)) * RIGHT.exponent(x - mu, v),
    ),
    Mistake(
        "log-not-taken",
        "No log has been taken. The question asks for the log of this kind of value.",
        log_of_product=(np.prod, np.sum),
        normal_log_pdf=basics.normal_pdf,
    ),
    Mistake(
        "log-taken",
        "This is the log of the answer. The question asks for the value itself, which is never negative.",
        joint_probability=basics.log_of_product,
        normal_pdf=basics.normal_log_pdf,
    ),
    Mistake(
        "sum-starts-at-one",
        "Your result is 1 too large. A running product starts at 1, but a running sum starts at 0.",
        log_of_product=lambda xs: 1 + basics.log_of_product(xs),
    ),
    Mistake(
        "one-added-inside-log",
        "You add 1 before taking the log, as `log1p` does. Take the log of each number itself.",
        log_of_product=(lambda xs: np.sum(np.log1p(xs)), lambda xs: np.log1p(np.prod(xs))),
    ),
    Mistake(
        "underflow",
        shared.UNDERFLOW,
        log_of_product=shared.logs_of(np.prod),
        normal_log_pdf=shared.logs_of(basics.normal_pdf),
    ),
    Mistake(
        "sum-for-product",
        shared.SUM_FOR_PRODUCT,
        joint_probability=(np.sum, np.mean, lambda ps: 1 + np.sum(ps), lambda ps: min(np.sum(ps), 1)),
    ),
    Mistake("zero-product", shared.ZERO_PRODUCT, joint_probability=lambda ps: 0.0),
    Mistake(
        "other-event",
        "This is the chance that none of the events happens, or that at least one does. We want them all to happen.",
        joint_probability=(lambda ps: np.prod(1 - ps), lambda ps: 1 - np.prod(1 - ps)),
    ),
    Mistake(
        "one-event",
        "This is the chance of the least or the most likely event alone. Every event has a factor in the product.",
        joint_probability=(np.min, np.max),
    ),
    Mistake(
        "first-twice",
        "The first number counts twice. If your running total starts with it, the loop must start after it.",
        log_of_product=lambda xs: log(xs[0]) + basics.log_of_product(xs),
        joint_probability=lambda ps: ps[0] * np.prod(ps),
    ),
    Mistake(
        "first-repeated",
        "The first number is used every time. Each turn of the loop should take the next one.",
        log_of_product=lambda xs: len(xs) * log(xs[0]),
        joint_probability=lambda ps: ps[0] ** len(ps),
    ),
    Mistake(
        "only-two",
        "Only two of the numbers count in your result. There can be any number of them.",
        log_of_product=lambda xs: log(xs[:2]).sum(),
        joint_probability=(lambda ps: ps[:2].prod(), lambda ps: ps[-2:].prod()),
    ),
    Mistake(
        "exp-for-log",
        "You take exponentials where logs belong. The natural log is `np.log`.",
        log_of_product=(lambda xs: np.exp(xs).sum(), lambda xs: np.exp(np.prod(xs))),
    ),
    Mistake(
        "averaged-product",
        "You average the product over the events. The chance that they all happen is the product itself.",
        joint_probability=(lambda ps: np.prod(ps) / len(ps), lambda ps: np.prod(ps) ** (1 / len(ps))),
    ),
    Mistake(
        "running-totals",
        "You return every running total. Return only the last, which is one number.",
        log_of_product=lambda xs: np.cumsum(log(xs)),
        joint_probability=np.cumprod,
    ),
    *normal_mistakes(("normal_pdf", at), ("normal_log_pdf", at)),
    Mistake(
        "cumulative",
        "This is the area under the bell up to x, the cdf. The density is the height of the bell at x.",
        normal_pdf=lambda x, mu, variance: (1 + erf((x - mu) / (2 * variance) ** 0.5)) / 2,
    ),
    Mistake(
        "mean-added",
        "You add the mean to x. What counts is the distance between them, which is a difference.",
        **squared_distance(lambda x, mu: (x + mu) ** 2),
    ),
    Mistake(
        "mean-ignored",
        "Your bell is centred on 0, whatever the mean. Measure the distance of x from mu.",
        **squared_distance(lambda x, mu: x**2),
    ),
    Mistake(
        "square-misplaced",
        "The square is in the wrong place. Take the difference of x and mu first, in brackets, and then square it.",
        **squared_distance(lambda x, mu: x**2 - mu**2, lambda x, mu: x - mu**2, lambda x, mu: x + mu**2),
    ),
    *loop_mistakes(
        gradient_ascent=lambda loop, gradient, start, step, n: loop(gradient, start, step, n),
        gradient_descent=lambda loop, gradient, start, step, n: loop(gradient, start, -step, n),
    ),
]
