"""Known wrong answers to the coin assignment."""

from math import comb, lgamma
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import coin
from . import shared
from .counting import COUNTING_MISTAKES, counted, misread
from .loops import CLOSED_FORM, Loop, climb, loop_mistakes, objective_mistakes


def ascent(loop: Loop, flips: Any, theta0: float, step_size: float, n_steps: int) -> Any:
    return loop(lambda theta: coin.gradient(np.float64(theta), flips), theta0, step_size, n_steps)


MISTAKES = [
    *COUNTING_MISTAKES,
    *shared.likelihood_mistakes(coin.likelihood, coin.log_likelihood),
    Mistake(
        "negated",
        shared.NEGATED,
        log_likelihood=shared.negative(coin.log_likelihood),
        gradient=shared.negative(coin.gradient),
        second_derivative=shared.negative(coin.second_derivative),
    ),
    Mistake(
        "heads-tails-swapped",
        "Heads and tails have changed places. A 1 is heads, and theta is the probability of heads.",
        **misread(lambda flips: 1 - flips),
        parse_flips=lambda text: 1 - coin.parse_flips(text),
        mle=lambda flips: 1 - coin.mle(flips),
        gradient_ascent=lambda flips, *rest: ascent(climb, 1 - flips, *rest),
        theta_hat_five=0.4,
        theta_hat_fifty=0.42,
    ),
    Mistake(
        "plus-for-minus",
        "There is a plus where a minus belongs: the tails number n − k, and each has probability 1 − θ.",
        likelihood=counted(lambda p, h, t: p**h * (1 + p) ** t, lambda p, h, t: p**h * (1 - p) ** (t + 2 * h)),
        log_likelihood=counted(
            lambda p, h, t: h * log(p) + t * log(1 + p), lambda p, h, t: h * log(p) + (t + 2 * h) * log(1 - p)
        ),
        gradient=counted(lambda p, h, t: h / p - t / (1 + p), lambda p, h, t: h / p - (t + 2 * h) / (1 - p)),
        second_derivative=counted(
            lambda p, h, t: -h / p**2 - t / (1 + p) ** 2, lambda p, h, t: -h / p**2 - (t + 2 * h) / (1 - p) ** 2
        ),
    ),
    Mistake(
        "theta-for-tails",
        "The tails are given the probability θ too. If heads has probability θ, tails has what is left.",
        gradient=counted(lambda p, h, t: (h - t) / p),
    ),
    Mistake(
        "brackets",
        "Your values are what the formula gives with a pair of brackets missing or misplaced. Python does ** "
        "first, then * and /, then + and −, so 1 − θ and n − k each need their own.",
        likelihood=counted(
            lambda p, h, t: p**h * (1 - p) ** (h + t) - h,
            lambda p, h, t: p**h * (1 - p**t),
            lambda p, h, t: p**h - p**t,
            lambda p, h, t: (p**h * (1 - p)) ** t,
            lambda p, h, t: p ** (h * (1 - p) ** t),
            lambda p, h, t: p**h - p ** (h + t) - h,
        ),
        log_likelihood=counted(
            lambda p, h, t: h * log(p) + h + t - h * log(1 - p),
            lambda p, h, t: h * log(p) + t * (1 - log(p)),
            lambda p, h, t: (h * log(p) + t) * log(1 - p),
            lambda p, h, t: h * (log(p) + t * log(1 - p)),
            lambda p, h, t: h * log(p) + (h + t) * log(1 - p) - h,
        ),
        gradient=counted(
            lambda p, h, t: h / p - t - p,
            lambda p, h, t: h / p - (h + t) - h / (1 - p),
            lambda p, h, t: h / p - (h + t) - h - p,
            lambda p, h, t: (h / p - t) / (1 - p),
            lambda p, h, t: (h - (h + t) * p) / p * (1 - p),
        ),
        second_derivative=counted(
            lambda p, h, t: -h / p**2 - t / (1 - p**2),
            lambda p, h, t: -h / p**2 - t - p**2,
            lambda p, h, t: -h / p**2 - (h + t) - h / (1 - p) ** 2,
            lambda p, h, t: -((h / p) ** 2) - (t / (1 - p)) ** 2,
            lambda p, h, t: (h / p) ** 2 - (t / (1 - p)) ** 2,
        ),
    ),
    Mistake(
        "tails-sign",
        "A sign is wrong in the part for tails; the part for heads is right. Look at n − k, at 1 − θ and at what "
        "joins the two parts.",
        likelihood=counted(lambda p, h, t: p**h * (p - 1) ** t),
        log_likelihood=counted(lambda p, h, t: h * log(p) - t * log(1 - p)),
        gradient=counted(lambda p, h, t: h / p + t / (1 - p)),
        second_derivative=counted(lambda p, h, t: -h / p**2 + t / (1 - p) ** 2),
    ),
    Mistake(
        "tails-inverted",
        "In effect you divide by the part for tails. It is multiplied, and its power is n − k, which is not negative.",
        likelihood=counted(lambda p, h, t: p**h / (1 - p) ** t),
    ),
    Mistake(
        "heads-sign",
        "The term for heads has the wrong sign; the term for tails is right. Check it against the formula.",
        log_likelihood=counted(lambda p, h, t: -h * log(p) + t * log(1 - p)),
        gradient=counted(lambda p, h, t: -h / p - t / (1 - p)),
        second_derivative=counted(lambda p, h, t: h / p**2 - t / (1 - p) ** 2),
    ),
    Mistake(
        "times-for-power",
        "You multiply where the formula raises to a power. In Python a power is written with two stars.",
        likelihood=counted(
            lambda p, h, t: p * h * (1 - p) * t,
            lambda p, h, t: p * h * (1 - p) ** t,
            lambda p, h, t: p**h * (1 - p) * t,
        ),
        second_derivative=counted(
            lambda p, h, t: -h / p * 2 - t / (1 - p) * 2, lambda p, h, t: -h / (p * 2) - t / ((1 - p) * 2)
        ),
    ),
    Mistake(
        "divide-and-multiply",
        "Multiplying and dividing have changed places somewhere. Check each term against the formula.",
        log_likelihood=counted(
            lambda p, h, t: h / log(p) + t * log(1 - p), lambda p, h, t: h * log(p) + t / log(1 - p)
        ),
        gradient=counted(
            lambda p, h, t: h * p - t * (1 - p),
            lambda p, h, t: h * p - t / (1 - p),
            lambda p, h, t: h / p - t * (1 - p),
        ),
        second_derivative=counted(
            lambda p, h, t: -h * p**2 - t / (1 - p) ** 2, lambda p, h, t: -h / p**2 - t * (1 - p) ** 2
        ),
        mle=lambda flips: flips.sum() * len(flips),
    ),
    Mistake(
        "sum-for-product",
        shared.SUM_FOR_PRODUCT,
        likelihood=counted(
            lambda p, h, t: h * p + t * (1 - p),
            lambda p, h, t: 1 + h * p + t * (1 - p),
            lambda p, h, t: p**h + (1 - p) ** t,
            lambda p, h, t: (h * p + t * (1 - p)) / (h + t),
        ),
        log_likelihood=counted(lambda p, h, t: log(h * p + t * (1 - p)), lambda p, h, t: log(p**h + (1 - p) ** t)),
    ),
    Mistake(
        "logs-multiplied",
        shared.LOGS_MULTIPLIED,
        log_likelihood=counted(
            lambda p, h, t: h * log(p) * t * log(1 - p), lambda p, h, t: log(p) ** h * log(1 - p) ** t
        ),
    ),
    Mistake(
        "counts-misplaced",
        "The counts of heads and tails are in the wrong place. A log brings a power down in front, as a multiplier.",
        log_likelihood=counted(
            lambda p, h, t: log(h * p) + log(t * (1 - p)),
            lambda p, h, t: log(p) ** h + log(1 - p) ** t,
            lambda p, h, t: h + log(p) + t + log(1 - p),
            lambda p, h, t: p * log(h) + (1 - p) * log(t),
        ),
    ),
    Mistake(
        "log-missing",
        "A log is missing. Both θ and 1 − θ go inside one.",
        log_likelihood=counted(
            lambda p, h, t: h * p + t * (1 - p),
            lambda p, h, t: h * log(p) + t * (1 - p),
            lambda p, h, t: h * p + t * log(1 - p),
        ),
    ),
    Mistake(
        "mixed-log-bases",
        "One of your two logs is to base 10. Both are natural, which is `np.log`.",
        log_likelihood=counted(
            lambda p, h, t: h * np.log10(p) + t * log(1 - p), lambda p, h, t: h * log(p) + t * np.log10(1 - p)
        ),
    ),
    Mistake(
        "binomial-coefficient",
        "You include the binomial coefficient, which counts every order of the flips. We want this one order alone.",
        likelihood=counted(lambda p, h, t: comb(h + t, h) * p**h * (1 - p) ** t),
        log_likelihood=counted(
            lambda p, h, t: lgamma(h + t + 1) - lgamma(h + 1) - lgamma(t + 1) + h * log(p) + t * log(1 - p)
        ),
    ),
    Mistake(
        "underflow",
        shared.UNDERFLOW,
        log_likelihood=shared.logs_of(coin.likelihood),
    ),
    Mistake(
        "likelihood-by-logs",
        "Your likelihood is right except where θ is 0 or 1, where a log would not exist. Powers have no such trouble.",
        likelihood=counted(lambda p, h, t: np.exp(h * log(p) + t * log(1 - p))),
    ),
    Mistake(
        "base-and-power-swapped",
        "The counts are raised to the probabilities. It is the probabilities that are raised to the counts.",
        likelihood=counted(lambda p, h, t: h**p * t ** (1 - p)),
    ),
    Mistake(
        "terms-multiplied",
        "You multiply the two terms. The term for tails is taken away from the term for heads.",
        gradient=counted(lambda p, h, t: h / p * t / (1 - p), lambda p, h, t: -h / p * t / (1 - p)),
    ),
    Mistake(
        "denominators-mixed",
        "The heads are divided by 1 − θ. Heads go with θ, and tails with 1 − θ.",
        gradient=counted(lambda p, h, t: h / (1 - p) - t / p, lambda p, h, t: (h - t) / (1 - p)),
    ),
    Mistake(
        "log-of-tails",
        "The log for tails is not that of 1 − θ. A log does not split over a difference, and `log1p` adds 1 itself.",
        log_likelihood=counted(lambda p, h, t: (h - t) * log(p), lambda p, h, t: h * log(p) + t * log(2 - p)),
    ),
    Mistake(
        "distance-for-slope",
        "This is the distance from θ to the estimate. It has the gradient's sign, but not its size.",
        gradient=counted(lambda p, h, t: h / (h + t) - p),
    ),
    Mistake(
        "gradient-squared",
        "This is the square of the gradient. The second derivative is the slope of the gradient.",
        second_derivative=counted(
            lambda p, h, t: (h / p - t / (1 - p)) ** 2, lambda p, h, t: -((h / p - t / (1 - p)) ** 2)
        ),
    ),
    Mistake(
        "upside-down",
        "Your fractions are upside down. The counts go on top, and the probabilities underneath.",
        gradient=counted(lambda p, h, t: p / h - (1 - p) / t),
    ),
    Mistake(
        "slope-of-likelihood",
        shared.SLOPE_OF_LIKELIHOOD,
        gradient=lambda theta, flips: coin.likelihood(theta, flips) * coin.gradient(theta, flips),
    ),
    Mistake(
        "denominator-missing",
        "Your value is the gradient times θ(1 − θ). It is zero in the right place, but its denominator is missing.",
        gradient=counted(lambda p, h, t: h - (h + t) * p),
    ),
    Mistake(
        "count-not-divided",
        "A count stands alone in your result. The heads are divided by θ, and the tails by 1 − θ.",
        gradient=counted(lambda p, h, t: h - t / (1 - p), lambda p, h, t: h / p - t),
    ),
    Mistake(
        "logs-kept",
        "There are still logs in your gradient. Differentiating log θ gives 1/θ, with no log left.",
        gradient=counted(lambda p, h, t: h / log(p) - t / log(1 - p), lambda p, h, t: h * log(p) - t * log(1 - p)),
    ),
    Mistake(
        "not-differentiated",
        "This is the function of the question before. We want its slope.",
        gradient=coin.log_likelihood,
        second_derivative=coin.gradient,
    ),
    Mistake(
        "wrong-power",
        "A denominator has the wrong power. The derivative of 1/θ is −1/θ², so both denominators are squared.",
        second_derivative=counted(
            lambda p, h, t: -h / p - t / (1 - p),
            lambda p, h, t: -h / p**2 - t / (1 - p),
            lambda p, h, t: -h / p - t / (1 - p) ** 2,
            lambda p, h, t: -h / p**3 - t / (1 - p) ** 3,
        ),
    ),
    Mistake(
        "squared-denominators",
        "Your denominators are squared, as in the second derivative. In the gradient they are not.",
        gradient=counted(lambda p, h, t: h / p**2 - t / (1 - p) ** 2, lambda p, h, t: -h / p**2 - t / (1 - p) ** 2),
    ),
    Mistake(
        "floor-division",
        "A quotient is rounded down to a whole number. In Python, // rounds down and / does not.",
        gradient=counted(
            lambda p, h, t: h // p - t // (1 - p),
            lambda p, h, t: h // p - t / (1 - p),
            lambda p, h, t: h / p - t // (1 - p),
        ),
        mle=lambda flips: flips.sum() // len(flips),
    ),
    *loop_mistakes(gradient_ascent=ascent),
    *objective_mistakes(
        gradient_ascent=(ascent, lambda theta, flips, *rest: coin.log_likelihood(np.float64(theta), flips))
    ),
    Mistake("closed-form", CLOSED_FORM, gradient_ascent=lambda flips, *rest: coin.mle(flips)),
]
