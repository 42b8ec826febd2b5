"""Known wrong answers to the coin assignment."""

from collections.abc import Callable
from functools import partial
from math import comb, lgamma
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import coin
from . import shared
from .counting import COUNTING_MISTAKES
from .loops import CLOSED_FORM, Loop, climb, loop_mistakes, objective_mistakes
from .shared import Answer, Forms


def counted(*formulas: Callable[[Any, int, int], Any]) -> Forms:
    """Answers from formulas in p (theta), h (the number of heads) and t (the number of tails)."""

    def answer(formula: Callable[[Any, int, int], Any]) -> Answer:
        return lambda theta, flips: formula(np.float64(theta), *coin.heads_and_tails(flips))

    return tuple(map(answer, formulas))


def misread(change: Callable[[Any], Any]) -> dict[str, Answer]:
    """Each right formula, applied to flips that have been changed."""
    return {
        "likelihood": lambda theta, flips: coin.likelihood(theta, change(flips)),
        "log_likelihood": lambda theta, flips: coin.log_likelihood(theta, change(flips)),
        "gradient": lambda theta, flips: coin.gradient(theta, change(flips)),
        "second_derivative": lambda theta, flips: coin.second_derivative(theta, change(flips)),
    }


def recounted(*changes: Callable[[int, int], tuple[float, float]]) -> dict[str, Forms]:
    """Each right formula, with the counts of heads and tails changed in each of these ways."""

    def using(formula: Callable[[Any, float, float], Any]) -> Forms:
        return counted(*(partial(lambda change, p, h, t: formula(p, *change(h, t)), each) for each in changes))

    return {
        "likelihood": using(lambda p, h, t: p**h * (1 - p) ** t),
        "log_likelihood": using(lambda p, h, t: h * log(p) + t * log(1 - p)),
        "gradient": using(lambda p, h, t: h / p - t / (1 - p)),
        "second_derivative": using(lambda p, h, t: -h / p**2 - t / (1 - p) ** 2),
    }


def kept(part: slice) -> dict[str, object]:
    return misread(lambda flips: flips[part]) | {
        "parse_flips": lambda text: coin.parse_flips(text[part]),
        "mle": (lambda flips: np.mean(flips[part]), lambda flips: flips[part].sum() / len(flips)),
    }


def ascent(loop: Loop, flips: Any, theta0: float, step_size: float, n_steps: int) -> Any:
    return loop(lambda theta: coin.gradient(np.float64(theta), flips), theta0, step_size, n_steps)


MISTAKES = [
    *COUNTING_MISTAKES,
    *shared.likelihood_mistakes(coin.likelihood, coin.log_likelihood),
    *shared.part_mistakes("flip", kept),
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
        "all-tails",
        'Every flip is treated as tails. The text has a capital "H" for heads, and the array has the number 1.',
        **misread(np.zeros_like),
        parse_flips=lambda text: [0] * len(text),
    ),
    Mistake(
        "all-heads",
        "Every flip is treated as heads. Check how you pick out the tails, which are 0s and have probability 1 − θ.",
        **misread(np.ones_like),
        parse_flips=lambda text: [1] * len(text),
    ),
    Mistake(
        "tails-missing",
        "Only the heads count in your result. Each tail has its own part to play.",
        **misread(lambda flips: flips[flips == 1]),
        parse_flips=lambda text: [1] * text.count("H"),
    ),
    Mistake(
        "heads-missing",
        "Only the tails count in your result. Each head has its own part to play.",
        **misread(lambda flips: flips[flips == 0]),
    ),
    Mistake(
        "n-for-tails",
        "The number of flips stands where the number of tails belongs. Of n flips, only n − k are tails.",
        **recounted(lambda h, t: (h, h + t)),
    ),
    Mistake(
        "n-for-heads",
        "The number of flips stands where the number of heads belongs. Of n flips, only k are heads.",
        **recounted(lambda h, t: (h + t, t)),
    ),
    Mistake(
        "heads-for-tails",
        "The number of heads is used for the tails as well. There are k heads but n − k tails.",
        **recounted(lambda h, t: (h, h)),
    ),
    Mistake(
        "count-missing",
        "One of the two parts counts once, however often its side came up. Heads count k times, and tails n − k.",
        **recounted(lambda h, t: (1, t), lambda h, t: (h, 1)),
    ),
    Mistake(
        "counts-missing",
        "Your result is that for one head and one tail, whatever the flips. Each must count as often as it occurs.",
        **recounted(lambda h, t: (1, 1)),
    ),
    Mistake(
        "tails-off-by-one",
        "Your number of tails is out by one. Heads and tails together should come to the number of flips.",
        **recounted(lambda h, t: (h, t - 1), lambda h, t: (h, t + 1)),
    ),
    Mistake(
        "heads-off-by-one",
        "Your number of heads is out by one. A count starts at 0, and goes up by 1 for each head.",
        **recounted(
            lambda h, t: (h + 1, t - 1), lambda h, t: (h - 1, t + 1), lambda h, t: (h + 1, t), lambda h, t: (h - 1, t)
        ),
    ),
    Mistake(
        "share-for-count",
        "You use the share of heads where their number belongs. k is a count: the sum of the flips, not their mean.",
        **recounted(lambda h, t: (h / (h + t), h + t - h / (h + t))),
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
