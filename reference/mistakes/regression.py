"""Known wrong answers to the regression assignment."""

from typing import Any

import numpy as np
from numpy import log, sqrt

from mlegrade import Mistake

from .. import regression
from ..regression import residuals
from . import linear, shared
from .loops import Loop, climb, closed_form, loop_mistakes, objective_mistakes
from .normal import RIGHT, Formula, normal_mistakes
from .shared import Answer


def multiplied(density: Formula, w: Any, X: Any, y: Any, variance: float) -> Any:
    return np.prod(density(residuals(w, X, y), variance))


def added(log_density: Formula, w: Any, X: Any, y: Any, variance: float) -> Any:
    return np.sum(log_density(residuals(w, X, y), variance))


def of_residuals(formula: Answer) -> Answer:
    """An answer from a formula in r (the residuals) and, if the question has one, v (the variance)."""
    return lambda w, X, y, *variance: formula(residuals(w, X, y), *variance)


def ascent(loop: Loop, X: Any, y: Any, variance: float, w0: Any, step_size: float, n_steps: int) -> Any:
    return loop(lambda w: regression.gradient(w, X, y, variance), w0, step_size, n_steps)


def descent(loop: Loop, X: Any, y: Any, w0: Any, step_size: float, n_steps: int) -> Any:
    return loop(lambda w: regression.rss_gradient(w, X, y), w0, -step_size, n_steps)


def fit_with_ones(X: Any, y: Any) -> Any:
    return np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y, rcond=None)[0]


def crossed_rss(w: Any, X: Any, y: Any) -> Any:
    return np.sum((y[:, None] - X @ w) ** 2)


MISTAKES = [
    Mistake(
        "entry-by-entry",
        "Your result has each input times its weight, not yet added up along the rows. `*` only multiplies; a matrix "
        "product, written `@`, also adds.",
        predict=(lambda w, X: X * w, lambda w, X: (X * w).T),
    ),
    Mistake(
        "intercept-added",
        "Your values are those of a model with an intercept of its own. X is used just as it is given: if an "
        "intercept is wanted, X already has a column of ones.",
        predict=(lambda w, X: X @ w + w[0], lambda w, X: X[:, 1:] @ w[1:] + w[0]),
        mle=(fit_with_ones, lambda X, y: fit_with_ones(X, y)[1:], lambda X, y: np.roll(fit_with_ones(X, y), -1)),
    ),
    Mistake(
        "squared-after-adding",
        "Your values are those for residuals that are added up and then squared, which lets them cancel. Each is "
        "squared first.",
        rss=of_residuals(lambda r: r.sum() ** 2),
        variance_mle=(of_residuals(lambda r: r.mean() ** 2), of_residuals(lambda r: r.sum() ** 2 / len(r))),
    ),
    linear.broadcast(
        rss=crossed_rss,
        log_likelihood=lambda w, X, y, v: -len(y) * log(RIGHT.divisor(v)) - crossed_rss(w, X, y) / (2 * v),
        gradient=(
            lambda w, X, y, v: X.T @ (y[:, None] - X @ w) / v,
            lambda w, X, y, v: X.T @ (y - X @ w[:, None]) / v,
        ),
        variance_mle=lambda w, X, y: crossed_rss(w, X, y) / len(y),
    ),
    *normal_mistakes(("likelihood", multiplied), ("log_likelihood", added)),
    shared.sum_for_product(
        likelihood=(
            of_residuals(lambda r, v: RIGHT.density(r, v).sum()),
            of_residuals(lambda r, v: RIGHT.density(r, v).mean()),
        ),
        log_likelihood=of_residuals(lambda r, v: log(RIGHT.density(r, v).sum())),
    ),
    shared.logs_multiplied(log_likelihood=of_residuals(lambda r, v: RIGHT.log_density(r, v).prod())),
    Mistake(
        "constant-once",
        "In your values the part with 2πσ² counts once. Each of the n observations brings one of its own.",
        likelihood=of_residuals(lambda r, v: RIGHT.density(sqrt(r @ r), v)),
        log_likelihood=of_residuals(lambda r, v: RIGHT.log_density(sqrt(r @ r), v)),
    ),
    shared.negated(log_likelihood=regression.log_likelihood, gradient=regression.gradient),
    shared.underflow(log_likelihood=regression.likelihood),
    *linear.gradient_mistakes(of_residuals(lambda r, v: r / v)),
    shared.slope_of_likelihood(regression.likelihood, regression.gradient),
    Mistake(
        "gradient-without-variance",
        "Your values are those for a variance of 1. The noisier the data, the gentler the slope should be.",
        gradient=lambda w, X, y, v: regression.gradient(w, X, y, 1),
        gradient_ascent=lambda X, y, v, *rest: ascent(climb, X, y, 1, *rest),
    ),
    Mistake(
        "gradient-of-rss",
        "Your values are those for the gradient of the RSS, or its negative. That of the log-likelihood has no 2, and "
        "is divided by the variance.",
        gradient=(
            lambda w, X, y, v: regression.rss_gradient(w, X, y),
            lambda w, X, y, v: -regression.rss_gradient(w, X, y),
        ),
        gradient_ascent=lambda X, y, v, *rest: descent(climb, X, y, *rest),
    ),
    *loop_mistakes(gradient_ascent=ascent, gradient_descent=descent),
    linear.one_weight_at_a_time(gradient_ascent=ascent, gradient_descent=descent),
    *objective_mistakes(
        gradient_ascent=(ascent, lambda w, X, y, v, *rest: regression.log_likelihood(w, X, y, v)),
        gradient_descent=(descent, lambda w, X, y, *rest: regression.rss(w, X, y)),
    ),
    closed_form(
        gradient_ascent=lambda X, y, *rest: regression.mle(X, y),
        gradient_descent=lambda X, y, *rest: regression.mle(X, y),
    ),
    Mistake(
        "inverse-entry-by-entry",
        "Your values come from dividing or multiplying entry by entry. A matrix is undone by its inverse or by "
        "solving, and applied with `@`.",
        mle=(
            lambda X, y: (1 / (X.T @ X)) @ X.T @ y,
            lambda X, y: X.T @ y / (X.T @ X),
            lambda X, y: np.linalg.inv(X.T @ X) * (X.T @ y),
        ),
    ),
    Mistake(
        "predictions-for-weights",
        "Your values are the fitted predictions. The question asks for the weights that give them.",
        mle=lambda X, y: X @ regression.mle(X, y),
    ),
    Mistake(
        "penalised",
        "Your weights are shrunk, as in ridge regression. Maximum likelihood adds nothing to XᵀX.",
        mle=lambda X, y: np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y),
    ),
    Mistake(
        "unbiased-variance",
        "Your values are the RSS over n − 1 or n − d. Those correct a bias; maximum likelihood uses n.",
        variance_mle=(
            lambda w, X, y: regression.rss(w, X, y) / (len(y) - 1),
            lambda w, X, y: regression.rss(w, X, y) / (len(y) - len(w)),
        ),
    ),
    Mistake(
        "residuals-centred",
        "Your values measure the residuals from their own mean, as `np.var` does. The noise has mean 0, so they are "
        "measured from 0.",
        variance_mle=(of_residuals(np.var), of_residuals(lambda r: np.var(r, ddof=1))),
    ),
    Mistake(
        "weights-refitted",
        "Your values are those for the best weights. This question asks about the weights that are passed in.",
        variance_mle=lambda w, X, y: regression.variance_mle(regression.mle(X, y), X, y),
    ),
]
