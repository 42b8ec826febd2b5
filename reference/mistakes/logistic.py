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
from .shared import Answer, Forms

Formula = Callable[[Any, Any, Any], Any]  # of y (the labels), z (the scores) and p (the probabilities)


def scored(*formulas: Formula) -> Forms:
    def answer(formula: Formula) -> Answer:
        return lambda w, X, y: formula(y, X @ w, sigmoid(X @ w))

    return tuple(map(answer, formulas))


def summed(*formulas: Formula) -> Forms:
    """Log-likelihoods from formulas for each observation's term."""

    def answer(terms: Answer) -> Answer:
        return lambda w, X, y: np.sum(terms(w, X, y))

    return tuple(map(answer, scored(*formulas)))


def pulled(*formulas: Formula) -> Forms:
    """Gradients from formulas for each observation's error."""

    def answer(errors: Answer) -> Answer:
        return lambda w, X, y: X.T @ errors(w, X, y)

    return tuple(map(answer, scored(*formulas)))


def chances(y: Any, p: Any) -> Any:
    return p**y * (1 - p) ** (1 - y)


def softplus(z: Any) -> Any:
    return np.logaddexp(0, z)


def ascent(loop: Loop, X: Any, y: Any, w0: Any, step_size: float, n_steps: int) -> Any:
    return loop(lambda w: logistic.gradient(w, X, y), w0, step_size, n_steps)


MISTAKES = [
    Mistake(
        "sigmoid-mirrored",
        "Your curve falls as the score rises: it is the probability of a 0. Check the sign inside the exponential.",
        sigmoid=lambda z: sigmoid(-z),
    ),
    Mistake(
        "sigmoid-brackets",
        "The exponential is added on, and not divided by. The whole denominator needs brackets.",
        sigmoid=(lambda z: 1 + exp(-z), lambda z: 1 + exp(z), lambda z: 2 * exp(z)),
    ),
    Mistake(
        "sigmoid-minus",
        "There is a minus between the 1 and the exponential. They are added, which keeps the result between 0 and 1.",
        sigmoid=(lambda z: 1 / (1 - exp(-z)), lambda z: 1 / (1 - exp(z)), lambda z: 1 / (exp(-z) - 1)),
    ),
    Mistake(
        "sigmoid-one-missing",
        "The 1 that is added to the exponential is missing or misplaced, so your values can be above 1.",
        sigmoid=(exp, lambda z: exp(-z), lambda z: exp(z - 1), lambda z: exp(z) / (1 + exp(-z))),
    ),
    Mistake(
        "sigmoid-exp-missing",
        "The exponential is missing, or has another base. It is e to the power of minus the score: use `np.exp`.",
        sigmoid=(
            lambda z: 1 / (1 - z),
            lambda z: 1 / (1 + z),
            lambda z: 1 / (1 - np.e * z),
            lambda z: 1 / (1 + 10.0**-z),
            lambda z: 1 / (1 + 2.0**-z),
            lambda z: 1 / (1 + 2.718**-z),
        ),
    ),
    Mistake(
        "sigmoid-sign-lost",
        "Your values do not depend on the sign of the score. A negative score should give less than a half.",
        sigmoid=(lambda z: sigmoid(abs(z)), lambda z: sigmoid(-abs(z))),
    ),
    Mistake(
        "sigmoid-of-one-score",
        "You give one probability for the whole array. Each score gets a probability of its own.",
        sigmoid=(
            lambda z: sigmoid(z.sum()),
            lambda z: sigmoid(z.mean()),
            lambda z: sigmoid(z[0]),
            lambda z: sigmoid(z[-1]),
        ),
    ),
    Mistake(
        "other-curve",
        "This is a related curve (tanh, softmax, softplus or the sigmoid's slope), not the sigmoid itself.",
        sigmoid=(np.tanh, softplus, lambda z: exp(z) / exp(z).sum(), lambda z: sigmoid(z) * sigmoid(-z)),
    ),
    Mistake(
        "thresholded",
        "You round the probabilities to 0 or 1. That is for making a prediction; here they stay as they are.",
        sigmoid=(lambda z: 1.0 * (z > 0), lambda z: 1.0 * (z >= 0)),
        gradient=pulled(lambda y, z, p: y - (z > 0)),
    ),
    *linear.row_mistakes(
        likelihood=logistic.likelihood, log_likelihood=logistic.log_likelihood, gradient=logistic.gradient
    ),
    *shared.likelihood_mistakes(logistic.likelihood, logistic.log_likelihood),
    Mistake(
        "labels-swapped",
        "The two labels have changed places, or the scores have the wrong sign. The sigmoid of a score is the "
        "probability that the label is 1.",
        likelihood=lambda w, X, y: logistic.likelihood(w, X, 1 - y),
        log_likelihood=lambda w, X, y: logistic.log_likelihood(w, X, 1 - y),
        gradient=pulled(lambda y, z, p: 1 - y - p, lambda y, z, p: y - (1 - p)),
    ),
    Mistake(
        "zeros-missing",
        "Only the observations labelled 1 count in your result. Each 0 has its part too, with probability 1 − p.",
        likelihood=scored(lambda y, z, p: np.prod(p**y)),
        log_likelihood=summed(lambda y, z, p: y * log(p)),
        gradient=pulled(lambda y, z, p: y * (1 - p)),
    ),
    Mistake(
        "ones-missing",
        "Only the observations labelled 0 count in your result. Each 1 has its part too, with probability p.",
        likelihood=scored(lambda y, z, p: np.prod((1 - p) ** (1 - y))),
        log_likelihood=summed(lambda y, z, p: (1 - y) * log(1 - p)),
    ),
    Mistake(
        "labels-ignored",
        "Your result is the same whatever the labels. Each label decides whether p or 1 − p is used.",
        likelihood=scored(lambda y, z, p: np.prod(p), lambda y, z, p: np.prod(p * (1 - p))),
        log_likelihood=summed(
            lambda y, z, p: log(p),
            lambda y, z, p: -softplus(-z),
            lambda y, z, p: -softplus(z),
            lambda y, z, p: log(p * (1 - p)),
        ),
        gradient=pulled(lambda y, z, p: p, lambda y, z, p: -p, lambda y, z, p: 1 - p, lambda y, z, p: p * (1 - p)),
    ),
    Mistake(
        "wrong-power",
        "The part with 1 − p is switched on by the wrong labels. It counts only where the label is 0, through 1 − y.",
        likelihood=scored(lambda y, z, p: np.prod((p * (1 - p)) ** y), lambda y, z, p: np.prod(p**y * (1 - p))),
        log_likelihood=summed(lambda y, z, p: y * log(p * (1 - p)), lambda y, z, p: y * log(p) + log(1 - p)),
    ),
    Mistake(
        "times-for-power",
        "A factor is 0 for one kind of label, where it should be 1. Each whole bracket is raised to its power.",
        likelihood=scored(
            lambda y, z, p: np.prod(p * y * (1 - p) ** (1 - y)), lambda y, z, p: np.prod(p**y * (1 - p) * (1 - y))
        ),
    ),
    Mistake(
        "label-factor-missing",
        "The first part of your formula counts for every observation. It counts only where the label is 1.",
        likelihood=scored(lambda y, z, p: np.prod(p * (1 - p) ** (1 - y))),
        log_likelihood=summed(lambda y, z, p: log(p) + (1 - y) * log(1 - p)),
    ),
    Mistake(
        "plus-minus-labels",
        "Your formula is the one for labels of +1 and −1. Here they are 1 and 0, and a 0 wipes out its score.",
        likelihood=scored(lambda y, z, p: np.prod(sigmoid(y * z))),
        log_likelihood=summed(lambda y, z, p: -softplus(-y * z)),
    ),
    Mistake(
        "summed-too-soon",
        "You add up over the observations inside the log. Take each observation's log first, and then add.",
        log_likelihood=scored(
            lambda y, z, p: y @ z - softplus(z.sum()),
            lambda y, z, p: y @ z - log(np.sum(1 + exp(z))),
            lambda y, z, p: y @ z - log(1 + np.sum(exp(z))),
        ),
    ),
    Mistake(
        "sigmoid-missing",
        "You use the scores as if they were probabilities. They must go through the sigmoid first.",
        likelihood=scored(lambda y, z, p: np.prod(chances(y, z))),
        gradient=pulled(lambda y, z, p: y - z),
        gradient_ascent=lambda X, y, *rest: climb(lambda w: X.T @ (y - X @ w), *rest),
    ),
    Mistake(
        "probability-for-score",
        "You use the probabilities where the scores belong. A score is a row of X times w, before any sigmoid.",
        likelihood=scored(lambda y, z, p: np.prod(chances(y, sigmoid(p)))),
        log_likelihood=summed(
            lambda y, z, p: y * p - softplus(p),
            lambda y, z, p: y * p - softplus(z),
            lambda y, z, p: y * z - softplus(p),
        ),
        gradient=pulled(lambda y, z, p: y - sigmoid(p)),
    ),
    Mistake(
        "sum-for-product",
        shared.SUM_FOR_PRODUCT,
        likelihood=scored(
            lambda y, z, p: chances(y, p).sum(),
            lambda y, z, p: chances(y, p).mean(),
            lambda y, z, p: np.prod(p**y + (1 - p) ** (1 - y)),
        ),
        log_likelihood=scored(lambda y, z, p: log(chances(y, p).sum())),
    ),
    Mistake(
        "logs-multiplied", shared.LOGS_MULTIPLIED, log_likelihood=scored(lambda y, z, p: np.prod(y * z - softplus(z)))
    ),
    Mistake(
        "brackets",
        "Your values are what the formula gives with a pair of brackets missing or misplaced. Check what each power, "
        "each label and the sum apply to.",
        likelihood=scored(
            lambda y, z, p: np.prod(p**y * (1 - p) - y),
            lambda y, z, p: np.prod(p**y - p ** (1 - y)),
        ),
        log_likelihood=summed(
            lambda y, z, p: y * log(p) + 1 - y * log(1 - p),
            lambda y, z, p: y * log(p) + (1 - y) * (1 - log(p)),
            lambda y, z, p: y @ z - softplus(z),
            lambda y, z, p: y * z - softplus(z).sum(),
        ),
    ),
    Mistake("negated", shared.NEGATED, log_likelihood=shared.negative(logistic.log_likelihood)),
    Mistake(
        "term-sign",
        "One of your two terms has the wrong sign. Check each against the formula.",
        log_likelihood=summed(
            lambda y, z, p: y * z + softplus(z),
            lambda y, z, p: -y * z - softplus(z),
            lambda y, z, p: y * log(p) - (1 - y) * log(1 - p),
            lambda y, z, p: -y * log(p) + (1 - y) * log(1 - p),
        ),
        gradient=pulled(lambda y, z, p: y + p, lambda y, z, p: -y - p),
    ),
    Mistake(
        "zeros-inverted",
        "In effect you divide by the part with 1 − p. It is multiplied, and its power is 1 − y, which is not negative.",
        likelihood=scored(lambda y, z, p: np.prod(p**y / (1 - p) ** (1 - y))),
    ),
    Mistake(
        "exponent-sign",
        "The score inside your exponential has the wrong sign. The sigmoid has a minus there; this formula does not.",
        log_likelihood=summed(lambda y, z, p: y * z - softplus(-z)),
    ),
    Mistake(
        "inside-the-log",
        "What is inside your log is not 1 plus the exponential of the score. Note that `np.logaddexp` takes the "
        "exponential of both its arguments, and that `np.log1p` adds the 1 itself.",
        log_likelihood=summed(
            lambda y, z, p: y * z - z,
            lambda y, z, p: y * z - z - 1,
            lambda y, z, p: y * z - np.logaddexp(1, z),
            lambda y, z, p: y * z - softplus(exp(z)),
            lambda y, z, p: y * z - np.logaddexp(1, exp(z)),
            lambda y, z, p: y * z - log(2 + exp(z)),
        ),
    ),
    Mistake(
        "log-missing",
        "The log is missing from your second term, or that whole term is. Check it against the formula.",
        log_likelihood=summed(lambda y, z, p: y * z - 1 - exp(z), lambda y, z, p: y * z),
    ),
    Mistake(
        "log-base",
        "Your log is to base 10 or 2. Logs here are natural, which is `np.log`.",
        log_likelihood=summed(
            lambda y, z, p: y * z - softplus(z) / log(10),
            lambda y, z, p: y * z - softplus(z) / log(2),
            lambda y, z, p: y * z - np.logaddexp2(0, z),
        ),
    ),
    Mistake(
        "overflow",
        "Your values are right until a score is large. Then the exponential is too big for a float, or a probability "
        "rounds to 0 or 1 and its log fails. The handout names a NumPy function that avoids both.",
        log_likelihood=summed(
            lambda y, z, p: y * z - log(1 + exp(z)),
            lambda y, z, p: y * log(p) + (1 - y) * log(1 - p),
            lambda y, z, p: log(chances(y, p)),
        ),
    ),
    Mistake(
        "broadcast",
        linear.BROADCAST,
        likelihood=scored(lambda y, z, p: np.prod(chances(y[:, None], p))),
        log_likelihood=summed(lambda y, z, p: y[:, None] * z - softplus(z)),
        gradient=pulled(lambda y, z, p: y[:, None] - p, lambda y, z, p: y - p[:, None]),
    ),
    *linear.gradient_mistakes(lambda w, X, y: y - sigmoid(X @ w), logistic.likelihood),
    Mistake(
        "sigmoid-slope-included",
        "Your errors are multiplied by p(1 − p), the slope of the sigmoid. For the log-likelihood that factor cancels.",
        gradient=pulled(lambda y, z, p: (y - p) * p * (1 - p)),
    ),
    Mistake(
        "error-not-a-difference",
        "You multiply each label by its probability. The error is the label minus its probability.",
        gradient=pulled(lambda y, z, p: y * p),
    ),
    Mistake(
        "gradient-of-squares",
        "You square the errors. Each error goes in as it is, with its sign.",
        gradient=pulled(lambda y, z, p: (y - p) ** 2),
    ),
    Mistake(
        "sigmoid-of-error",
        "You take the sigmoid of a difference. Only the score goes through it, and the result is taken from the label.",
        gradient=pulled(lambda y, z, p: sigmoid(y - z)),
    ),
    *loop_mistakes(gradient_ascent=ascent),
    *linear.weight_mistakes(gradient_ascent=ascent),
    *objective_mistakes(gradient_ascent=(ascent, lambda w, X, y, *rest: logistic.log_likelihood(w, X, y))),
]
