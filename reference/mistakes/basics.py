"""Known wrong answers to the basics assignment."""

from math import erf
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import basics
from . import shared
from .loops import loop_mistakes
from .normal import RIGHT, Formula, normal_mistakes


def at(formula: Formula, x: float, mu: float, variance: float) -> Any:
    return formula(np.float64(x - mu), np.float64(variance))


MISTAKES = [
    Mistake(
        "log-of-sum",
        "Your values are the log of the sum or of the mean. The log of a product is the sum of the logs.",
        log_of_product=(lambda xs: log(np.sum(xs)), lambda xs: log(np.mean(xs))),
    ),
    shared.logs_multiplied(
        log_of_product=lambda xs: np.prod(log(xs)),
        normal_log_pdf=lambda x, mu, v: -log(RIGHT.divisor(v)) * RIGHT.exponent(x - mu, v),
    ),
    shared.underflow(log_of_product=np.prod, normal_log_pdf=basics.normal_pdf),
    shared.sum_for_product(joint_probability=(np.sum, np.mean)),
    Mistake(
        "other-event",
        "Your values are the chance that none of the events happens, or that at least one does. We want them all to.",
        joint_probability=(lambda ps: np.prod(1 - ps), lambda ps: 1 - np.prod(1 - ps)),
    ),
    Mistake(
        "one-event",
        "Your values are the chance of the least likely event alone. Every other event makes the whole less likely.",
        joint_probability=np.min,
    ),
    *normal_mistakes(("normal_pdf", at), ("normal_log_pdf", at)),
    Mistake(
        "cumulative",
        "Your values are the area under the bell up to x, the cdf. The density is the height of the bell at x.",
        normal_pdf=lambda x, mu, variance: (1 + erf((x - mu) / (2 * variance) ** 0.5)) / 2,
    ),
    *loop_mistakes(
        gradient_ascent=lambda loop, gradient, start, step, n: loop(gradient, start, step, n),
        gradient_descent=lambda loop, gradient, start, step, n: loop(gradient, start, -step, n),
    ),
]
