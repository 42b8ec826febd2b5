"""Known wrong answers to the logistic assignment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import exp, log

from mlegrade import Mistake

from .. import logistic
from ..logistic import sigmoid
from . import linear, shared
from .loops import Loop, climb, loop_mistakes, objective_mistakes
from .shared import Answer

Formula = Callable[[Any, Any, Any], Any]  # of y (the labels), z (the scores) and p (the probabilities)


def scored(formula: Formula) -> Answer:
    return lambda w, X, y: formula(y, X @ w, sigmoid(X @ w))


def summed(term: Formula) -> Answer:
    """A log-likelihood from a formula for each observation's term."""
    return scored(lambda y, z, p: np.sum(term(y, z, p)))


def pulled(error: Formula) -> Answer:
    """A gradient from a formula for each observation's error."""
    return lambda w, X, y: X.T @ scored(error)(w, X, y)


def chances(y: Any, p: Any) -> Any:
    return p**y * (1 - p) ** (1 - y)


def softplus(z: Any) -> Any:
    return np.logaddexp(0, z)


def ascent(loop: Loop, X: Any, y: Any, w0: Any, step_size: float, n_steps: int) -> Any:
    return loop(lambda w: logistic.gradient(w, X, y), w0, step_size, n_steps)


MISTAKES = [
    Mistake(
        "other-curve",
        "Your values are those of a related curve (tanh, softmax, softplus or the sigmoid's slope), not the sigmoid.",
        sigmoid=(np.tanh, softplus, lambda z: exp(z) / exp(z).sum(), lambda z: sigmoid(z) * sigmoid(-z)),
    ),
    Mistake(
        "thresholded",
        "Your values are those for probabilities rounded to 0 or 1. That is for making a prediction; here they stay "
        "as they are.",
        sigmoid=(lambda z: 1.0 * (z > 0), lambda z: 1.0 * (z >= 0)),
        gradient=pulled(lambda y, z, p: y - (z > 0)),
    ),
    Mistake(
        "labels-swapped",
        "Your values are those for the two labels the other way round, or for scores of the opposite sign. The "
        "sigmoid of a score is the probability that the label is 1.",
        likelihood=lambda w, X, y: logistic.likelihood(w, X, 1 - y),
        log_likelihood=lambda w, X, y: logistic.log_likelihood(w, X, 1 - y),
        gradient=(pulled(lambda y, z, p: 1 - y - p), pulled(lambda y, z, p: y - (1 - p))),
    ),
    Mistake(
        "zeros-missing",
        "Only the observations labelled 1 count in your result. Each 0 is evidence too, with probability 1 − p.",
        likelihood=scored(lambda y, z, p: np.prod(p**y)),
        log_likelihood=summed(lambda y, z, p: y * log(p)),
        gradient=pulled(lambda y, z, p: y * (1 - p)),
    ),
    Mistake(
        "labels-ignored",
        "Your result is that for labels that are all 1. Each label decides whether p or 1 − p is used.",
        likelihood=scored(lambda y, z, p: np.prod(p)),
        log_likelihood=(summed(lambda y, z, p: log(p)), summed(lambda y, z, p: -softplus(-z))),
    ),
    Mistake(
        "plus-minus-labels",
        "Your values are those of the formula for labels of +1 and −1. Here they are 1 and 0, and a 0 wipes out its "
        "score.",
        likelihood=scored(lambda y, z, p: np.prod(sigmoid(y * z))),
        log_likelihood=summed(lambda y, z, p: -softplus(-y * z)),
    ),
    Mistake(
        "sigmoid-missing",
        "Your values have the scores where the probabilities belong. A probability is the sigmoid of a score.",
        likelihood=scored(lambda y, z, p: np.prod(chances(y, z))),
        gradient=pulled(lambda y, z, p: y - z),
        gradient_ascent=lambda X, y, *rest: climb(lambda w: X.T @ (y - X @ w), *rest),
    ),
    Mistake(
        "probability-for-score",
        "Your values have the probabilities where the scores belong. A score is a row of X times w, with no sigmoid.",
        log_likelihood=summed(lambda y, z, p: y * p - softplus(p)),
    ),
    shared.sum_for_product(
        likelihood=(scored(lambda y, z, p: chances(y, p).sum()), scored(lambda y, z, p: chances(y, p).mean())),
        log_likelihood=scored(lambda y, z, p: log(chances(y, p).sum())),
    ),
    shared.logs_multiplied(log_likelihood=scored(lambda y, z, p: np.prod(y * z - softplus(z)))),
    shared.negated(log_likelihood=logistic.log_likelihood, gradient=logistic.gradient),
    Mistake(
        "inside-the-log",
        "Your values have something other than 1 + exp(z) inside the log. If you use `np.logaddexp`, note that it "
        "takes the exponential of both its arguments itself.",
        log_likelihood=(
            summed(lambda y, z, p: y * z - np.logaddexp(1, z)),
            summed(lambda y, z, p: y * z - np.logaddexp(0, exp(z))),
            summed(lambda y, z, p: y * z - np.logaddexp(1, exp(z))),
        ),
    ),
    Mistake(
        "overflow",
        "Your values are right until a score is large. There an exponential is too big for a float, and a probability "
        "rounds to 0 or 1. The handout names a NumPy function that avoids both.",
        log_likelihood=(
            summed(lambda y, z, p: y * z - log(1 + exp(z))),
            summed(lambda y, z, p: y * log(p) + (1 - y) * log(1 - p)),
            summed(lambda y, z, p: log(chances(y, p))),
        ),
    ),
    linear.broadcast(
        likelihood=scored(lambda y, z, p: np.prod(chances(y[:, None], p))),
        log_likelihood=summed(lambda y, z, p: y[:, None] * z - softplus(z)),
        gradient=(pulled(lambda y, z, p: y[:, None] - p), pulled(lambda y, z, p: y - p[:, None])),
    ),
    *linear.gradient_mistakes(scored(lambda y, z, p: y - p)),
    shared.slope_of_likelihood(logistic.likelihood, logistic.gradient),
    Mistake(
        "sigmoid-slope-included",
        "In your values each error is multiplied by p(1 − p), the slope of the sigmoid. For the log-likelihood that "
        "factor cancels.",
        gradient=pulled(lambda y, z, p: (y - p) * p * (1 - p)),
    ),
    *loop_mistakes(gradient_ascent=ascent),
    linear.one_weight_at_a_time(gradient_ascent=ascent),
    *objective_mistakes(gradient_ascent=(ascent, lambda w, X, y, *rest: logistic.log_likelihood(w, X, y))),
]
