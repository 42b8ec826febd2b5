"""Known wrong answers to the coin assignment."""

from collections.abc import Callable
from math import comb, lgamma
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import coin
from . import shared
from .loops import Loop, climb, closed_form, loop_mistakes, objective_mistakes
from .shared import Answer


def counted(formula: Callable[[Any, int, int], Any]) -> Answer:
    """An answer from a formula in p (theta), h (the number of heads) and t (the number of tails)."""
    return lambda theta, flips: formula(np.float64(theta), *coin.heads_and_tails(flips))


def misread(change: Callable[[Any], Any]) -> dict[str, Answer]:
    """Each right formula, applied to flips that have been changed."""
    return {
        "likelihood": lambda theta, flips: coin.likelihood(theta, change(flips)),
        "log_likelihood": lambda theta, flips: coin.log_likelihood(theta, change(flips)),
        "gradient": lambda theta, flips: coin.gradient(theta, change(flips)),
        "second_derivative": lambda theta, flips: coin.second_derivative(theta, change(flips)),
    }


def ascent(loop: Loop, flips: Any, theta0: float, step_size: float, n_steps: int) -> Any:
    return loop(lambda theta: coin.gradient(np.float64(theta), flips), theta0, step_size, n_steps)


MISTAKES = [
    Mistake(
        "not-numbers",
        "Your flips are still text. Each should be the number 1 or the number 0.",
        parse_flips=(list, str, lambda text: text.replace("H", "1").replace("T", "0")),
    ),
    Mistake(
        "heads-tails-swapped",
        "Your result is that for heads and tails the other way round. A 1 is heads, and θ is the probability of heads.",
        **misread(lambda flips: 1 - flips),
        parse_flips=lambda text: 1 - coin.parse_flips(text),
        mle=lambda flips: 1 - coin.mle(flips),
        gradient_ascent=lambda flips, *rest: ascent(climb, 1 - flips, *rest),
        theta_hat_five=0.4,
        theta_hat_fifty=0.42,
    ),
    Mistake(
        "tails-missing",
        "Only the heads count in your result. Each tail is evidence too, with probability 1 − θ.",
        **misread(lambda flips: flips[flips == 1]),
    ),
    Mistake(
        "counts-missing",
        "Your result is that for one head and one tail, whatever the flips. Each side counts as often as it came up.",
        **misread(lambda flips: [1, 0]),
    ),
    Mistake(
        "binomial-coefficient",
        "Your values include the binomial coefficient, which counts every order of the flips. We want this one order.",
        likelihood=counted(lambda p, h, t: comb(h + t, h) * p**h * (1 - p) ** t),
        log_likelihood=counted(
            lambda p, h, t: lgamma(h + t + 1) - lgamma(h + 1) - lgamma(t + 1) + h * log(p) + t * log(1 - p)
        ),
    ),
    shared.sum_for_product(
        likelihood=(counted(lambda p, h, t: h * p + t * (1 - p)), counted(lambda p, h, t: p**h + (1 - p) ** t)),
        log_likelihood=counted(lambda p, h, t: log(h * p + t * (1 - p))),
    ),
    Mistake(
        "likelihood-by-logs",
        "Your likelihood is right except where θ is 0 or 1. A log or a division can fail there, and a power does not.",
        likelihood=counted(lambda p, h, t: np.exp(h * log(p) + t * log(1 - p))),
    ),
    shared.logs_multiplied(
        log_likelihood=(
            counted(lambda p, h, t: h * log(p) * t * log(1 - p)),
            counted(lambda p, h, t: log(p) ** h * log(1 - p) ** t),
        )
    ),
    Mistake(
        "counts-misplaced",
        "Your values have the counts inside the logs, or as powers of them. A log brings a power down in front.",
        log_likelihood=(
            counted(lambda p, h, t: log(h * p) + log(t * (1 - p))),
            counted(lambda p, h, t: log(p) ** h + log(1 - p) ** t),
        ),
    ),
    shared.underflow(log_likelihood=coin.likelihood),
    shared.negated(
        log_likelihood=coin.log_likelihood, gradient=coin.gradient, second_derivative=coin.second_derivative
    ),
    Mistake(
        "tails-sign",
        "In your values the part for heads is right, and the part for tails has the wrong sign. As θ rises, 1 − θ "
        "falls, so each derivative of it brings a minus.",
        gradient=counted(lambda p, h, t: h / p + t / (1 - p)),
        second_derivative=counted(lambda p, h, t: -h / p**2 + t / (1 - p) ** 2),
    ),
    shared.slope_of_likelihood(coin.likelihood, coin.gradient),
    Mistake(
        "not-differentiated",
        "Your values are those of the question before. We want the slope of that function.",
        gradient=coin.log_likelihood,
        second_derivative=coin.gradient,
    ),
    Mistake(
        "gradient-squared",
        "Your values are the square of the gradient. The second derivative is the slope of the gradient.",
        second_derivative=counted(lambda p, h, t: (h / p - t / (1 - p)) ** 2),
    ),
    Mistake(
        "count-for-share",
        "This is the number of heads. The estimate is a probability, so it lies between 0 and 1.",
        mle=np.sum,
        theta_hat_five=3,
        theta_hat_fifty=29,
    ),
    Mistake(
        "odds-for-share",
        "This compares the heads with the tails. The estimate compares them with all the flips.",
        mle=lambda flips: flips.sum() / (1 - flips).sum(),
        theta_hat_five=3 / 2,
        theta_hat_fifty=29 / 21,
    ),
    Mistake(
        "max-for-argmax",
        "This is the height of the peak. The estimate is the θ at which the peak stands.",
        mle=(
            lambda flips: coin.likelihood(coin.mle(flips), flips),
            lambda flips: coin.log_likelihood(coin.mle(flips), flips),
        ),
        theta_hat_five=(0.6**3 * 0.4**2, 3 * log(0.6) + 2 * log(0.4)),
        theta_hat_fifty=(0.58**29 * 0.42**21, 29 * log(0.58) + 21 * log(0.42)),
    ),
    Mistake(
        "estimate-clipped",
        "Your estimate never reaches 0 or 1. For all tails it is 0, and for all heads it is 1.",
        mle=lambda flips: np.clip(coin.mle(flips), 0.01, 0.99),
    ),
    Mistake(
        "smoothed",
        "Your estimate is that for an extra head and an extra tail. Maximum likelihood uses only the flips seen.",
        mle=lambda flips: (flips.sum() + 1) / (len(flips) + 2),
    ),
    Mistake(
        "fair-coin",
        "This is the θ of a fair coin. The estimate comes from the flips alone.",
        theta_hat_five=0.5,
        theta_hat_fifty=0.5,
    ),
    Mistake(
        "flips-for-tails",
        "This is the estimate for 29 heads and 50 tails. The 50 flips include the 29 heads.",
        theta_hat_fifty=29 / 79,
    ),
    *loop_mistakes(gradient_ascent=ascent),
    *objective_mistakes(
        gradient_ascent=(ascent, lambda theta, flips, *rest: coin.log_likelihood(np.float64(theta), flips))
    ),
    closed_form(gradient_ascent=lambda flips, *rest: coin.mle(flips)),
]
