"""Known wrong answers to the regression assignment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import log, pi, sqrt

from mlegrade import Mistake

from .. import regression
from ..regression import residuals
from . import linear, shared
from .loops import CLOSED_FORM, Loop, climb, loop_mistakes, objective_mistakes
from .normal import RIGHT, Formula, normal_mistakes
from .shared import Answer, Forms


def multiplied(density: Formula, w: Any, X: Any, y: Any, variance: float) -> Any:
    return np.prod(density(residuals(w, X, y), variance))


def added(log_density: Formula, w: Any, X: Any, y: Any, variance: float) -> Any:
    return np.sum(log_density(residuals(w, X, y), variance))


def of_residuals(*formulas: Answer) -> Forms:
    """Answers from formulas in r (the residuals) and, for the questions that have one, v (the variance)."""

    def answer(formula: Answer) -> Answer:
        return lambda w, X, y, *variance: formula(residuals(w, X, y), *variance)

    return tuple(map(answer, formulas))


def totals(*formulas: Callable[[Any, Any], Any]) -> dict[str, Forms]:
    """The questions that rest on the RSS, with each of these formulas in y and p (the predictions) in its place."""

    def answers(total: Callable[[Any, Any], Any]) -> dict[str, Any]:
        def log_likelihood(w: Any, X: Any, y: Any, variance: float) -> Any:
            return -len(y) * log(RIGHT.divisor(variance)) - total(y, X @ w) / (2 * variance)

        return {
            "rss": lambda w, X, y: total(y, X @ w),
            "likelihood": lambda *arguments: np.exp(log_likelihood(*arguments)),
            "log_likelihood": log_likelihood,
            "variance_mle": lambda w, X, y: total(y, X @ w) / len(y),
        }

    each = [answers(formula) for formula in formulas]
    return {question: tuple(forms[question] for forms in each) for question in each[0]}


def slopes(*formulas: Callable[[Any, float], Any]) -> Forms:
    """Gradients from formulas in g, which is Xᵀ(y − Xw), and v (the variance)."""

    def answer(formula: Callable[[Any, float], Any]) -> Answer:
        return lambda w, X, y, variance: formula(X.T @ residuals(w, X, y), variance)

    return tuple(map(answer, formulas))


def misused_variance(*changes: Callable[[float], float]) -> dict[str, Forms]:
    """The gradient and the ascent, dividing by each of these functions of the variance."""

    def gradient(change: Callable[[float], float]) -> Answer:
        return lambda w, X, y, v: regression.gradient(w, X, y, change(v))

    def climbed(change: Callable[[float], float]) -> Answer:
        return lambda X, y, v, *rest: ascent(climb, X, y, change(v), *rest)

    return {"gradient": tuple(map(gradient, changes)), "gradient_ascent": tuple(map(climbed, changes))}


def ascent(loop: Loop, X: Any, y: Any, variance: float, w0: Any, step_size: float, n_steps: int) -> Any:
    return loop(lambda w: regression.gradient(w, X, y, variance), w0, step_size, n_steps)


def descent(loop: Loop, X: Any, y: Any, w0: Any, step_size: float, n_steps: int) -> Any:
    return loop(lambda w: regression.rss_gradient(w, X, y), w0, -step_size, n_steps)


def with_ones(X: Any) -> Any:
    return np.column_stack([np.ones(len(X)), X])


MISTAKES = [
    Mistake(
        "entry-by-entry",
        "You multiply entry by entry, and do not then add along each row. A matrix product, written `@`, does both.",
        predict=(lambda w, X: X * w, lambda w, X: (X * w).T),
    ),
    Mistake(
        "added-the-wrong-way",
        "You add up down the columns, or over everything. Each row has a prediction of its own: add along the row.",
        predict=(lambda w, X: (X * w).sum(axis=0), lambda w, X: np.sum(X @ w)),
    ),
    Mistake(
        "weights-added",
        "You add the weights to the inputs. Each input is multiplied by its weight.",
        predict=(lambda w, X: X + w, lambda w, X: (X + w).sum(axis=1)),
    ),
    Mistake(
        "columns-missing",
        "Some columns of X are left out of your predictions. Every input counts, each with its own weight.",
        predict=(
            lambda w, X: X[:, 0] * w[0],
            lambda w, X: X[:, -1] * w[-1],
            lambda w, X: X[:, 1:] @ w[1:],
            lambda w, X: X[:, :-1] @ w[:-1],
            lambda w, X: X[:, :2] @ w[:2],
        ),
    ),
    Mistake(
        "intercept-added",
        "You add an intercept. Use X just as it is given: if one is wanted, X already has a column of ones.",
        predict=(lambda w, X: X @ w + w[0], lambda w, X: X[:, 1:] @ w[1:] + w[0], lambda w, X: X @ w + 1),
        mle=(
            lambda X, y: np.linalg.lstsq(with_ones(X), y, rcond=None)[0],
            lambda X, y: np.linalg.lstsq(with_ones(X), y, rcond=None)[0][1:],
            lambda X, y: np.roll(np.linalg.lstsq(with_ones(X), y, rcond=None)[0], -1),
        ),
    ),
    *linear.row_mistakes(
        rss=regression.rss,
        likelihood=regression.likelihood,
        log_likelihood=regression.log_likelihood,
        gradient=regression.gradient,
        variance_mle=regression.variance_mle,
    ),
    Mistake(
        "residuals-not-squared",
        "The residuals are not squared. Square each one, with two stars, and then add them up.",
        rss=of_residuals(np.sum, lambda r: -r.sum(), lambda r: abs(r).sum(), lambda r: 2 * r.sum()),
        variance_mle=of_residuals(np.mean, lambda r: -r.mean(), lambda r: abs(r).mean()),
    ),
    Mistake(
        "square-misplaced",
        "A square is in the wrong place. Take each difference, square it once, and only then add up.",
        **totals(
            lambda y, p: np.sum(y - p) ** 2,
            lambda y, p: np.sum(y**2 - p**2),
            lambda y, p: np.sum(y - p**2),
            lambda y, p: np.sum((y - p) ** 2) ** 2,
        ),
    ),
    Mistake(
        "squares-multiplied",
        "You multiply the squared residuals together. They are added up.",
        rss=of_residuals(lambda r: np.prod(r**2)),
    ),
    Mistake(
        "mean-then-squared",
        "You average the residuals and then square. Square each one first, or they cancel each other.",
        variance_mle=of_residuals(lambda r: r.mean() ** 2),
    ),
    Mistake(
        "root-mean-square",
        "This is the root of the mean squared residual. The RSS is a plain sum, with no mean and no root.",
        rss=of_residuals(lambda r: sqrt(np.mean(r**2))),
    ),
    Mistake(
        "wrong-comparison",
        "Each y is compared with the wrong thing, or the mean of y is. Compare each y with its own prediction.",
        rss=(lambda w, X, y: np.sum((y - np.sum(X @ w)) ** 2), lambda w, X, y: np.sum((y.mean() - X @ w) ** 2)),
    ),
    Mistake(
        "columns-for-rows",
        "Only the first d rows count, as many as there are weights. The sum runs over all n rows.",
        rss=lambda w, X, y: np.sum(residuals(w, X, y)[: len(w)] ** 2),
    ),
    Mistake(
        "root-of-rss",
        "You have the length of the residuals, which is the root of the RSS. The RSS has no root.",
        **totals(lambda y, p: np.linalg.norm(y - p)),
    ),
    Mistake(
        "mean-for-sum",
        "You use the mean of the squared residuals where their sum belongs. The RSS is not divided by n.",
        **totals(lambda y, p: np.mean((y - p) ** 2)),
    ),
    Mistake(
        "prediction-added",
        "You add the prediction to y. A residual is their difference.",
        **totals(lambda y, p: np.sum((y + p) ** 2)),
        gradient=lambda w, *rest: regression.gradient(-w, *rest),
        gradient_descent=lambda X, y, *rest: climb(lambda w: 2 * X.T @ (y + X @ w), *rest),
    ),
    Mistake(
        "not-residuals",
        "Your result does not use the residuals, only y or only the predictions. A residual is one minus the other.",
        **totals(lambda y, p: y @ y, lambda y, p: p @ p, lambda y, p: len(y) * np.var(y)),
        gradient=(lambda w, X, y, v: X.T @ y / v, lambda w, X, y, v: X.T @ X @ w / v),
    ),
    Mistake(
        "broadcast",
        linear.BROADCAST,
        **totals(lambda y, p: np.sum((y[:, None] - p) ** 2)),
        gradient=(
            lambda w, X, y, v: X.T @ (y[:, None] - X @ w) / v,
            lambda w, X, y, v: X.T @ (y - X @ w[:, None]) / v,
        ),
    ),
    *shared.likelihood_mistakes(regression.likelihood, regression.log_likelihood),
    *normal_mistakes(("likelihood", multiplied), ("log_likelihood", added)),
    Mistake(
        "sum-for-product",
        shared.SUM_FOR_PRODUCT,
        likelihood=of_residuals(lambda r, v: RIGHT.density(r, v).sum(), lambda r, v: RIGHT.density(r, v).mean()),
        log_likelihood=of_residuals(lambda r, v: log(RIGHT.density(r, v).sum())),
    ),
    Mistake(
        "logs-multiplied",
        shared.LOGS_MULTIPLIED,
        log_likelihood=of_residuals(lambda r, v: RIGHT.log_density(r, v).prod()),
    ),
    Mistake(
        "constant-once",
        "The part with 2πσ² is counted once. Each of the n observations brings one of its own.",
        likelihood=of_residuals(lambda r, v: RIGHT.density(sqrt(r @ r), v)),
        log_likelihood=of_residuals(lambda r, v: RIGHT.log_density(sqrt(r @ r), v)),
    ),
    Mistake(
        "counted-n-times",
        "One term is counted n times too often. If you add up over the rows, or use the RSS, n is already in it.",
        log_likelihood=of_residuals(
            lambda r, v: np.sum(RIGHT.exponent(r, v) - len(r) * log(RIGHT.divisor(v))),
            lambda r, v: len(r) * RIGHT.log_density(sqrt(r @ r), v),
        ),
        likelihood=of_residuals(lambda r, v: RIGHT.density(sqrt(r @ r), v) ** len(r)),
    ),
    Mistake(
        "wrong-n",
        "Your n is not the number of observations. It is the number of rows of X, with nothing taken off.",
        log_likelihood=(
            lambda w, X, y, v: regression.log_likelihood(w, X, y, v) + log(RIGHT.divisor(v)),
            lambda w, X, y, v: regression.log_likelihood(w, X, y, v) + (len(y) - len(w)) * log(RIGHT.divisor(v)),
            lambda w, X, y, v: regression.log_likelihood(w, X, y, v) + (len(y) - X.size) * log(RIGHT.divisor(v)),
        ),
        variance_mle=(
            lambda w, X, y: regression.rss(w, X, y) / len(w),
            lambda w, X, y: regression.rss(w, X, y) / X.size,
            lambda w, X, y: regression.rss(w, X, y) / (len(y) + 1),
        ),
    ),
    Mistake(
        "floor-division",
        "A quotient is rounded down to a whole number. In Python, // rounds down and / does not.",
        log_likelihood=of_residuals(
            lambda r, v: -len(r) // 2 * log(2 * pi * v) - r @ r / (2 * v),
            lambda r, v: -(len(r) // 2) * log(2 * pi * v) - r @ r / (2 * v),
        ),
        variance_mle=of_residuals(lambda r: r @ r // len(r)),
    ),
    Mistake("negated", shared.NEGATED, log_likelihood=shared.negative(regression.log_likelihood)),
    Mistake("underflow", shared.UNDERFLOW, log_likelihood=shared.logs_of(regression.likelihood)),
    *linear.gradient_mistakes(lambda w, X, y, v: residuals(w, X, y) / v, regression.likelihood),
    Mistake(
        "gradient-without-variance",
        "Your gradient is not divided by the variance. The noisier the data, the gentler the slope should be.",
        **misused_variance(lambda v: 1, lambda v: 1 / v),
    ),
    Mistake(
        "gradient-variance-power",
        "Your gradient is divided by the square or the root of the variance. `variance` is σ², so use it as it is.",
        **misused_variance(lambda v: v**2, sqrt),
    ),
    Mistake(
        "gradient-two",
        "Your gradient is out by a factor of 2. The 2 that comes down from the square cancels the 2 in 2σ².",
        gradient=slopes(lambda g, v: g / (2 * v), lambda g, v: 2 * g / v),
    ),
    Mistake(
        "gradient-of-rss",
        "You use the gradient of the RSS, or its negative. The log-likelihood's has no 2, and has the variance.",
        gradient=slopes(lambda g, v: -2 * g, lambda g, v: 2 * g),
        gradient_ascent=(
            lambda X, y, v, *rest: descent(climb, X, y, *rest),
            lambda X, y, v, *rest: ascent(climb, X, y, -0.5, *rest),
        ),
    ),
    Mistake(
        "gradient-of-mean-error",
        "You divide by the number of rows, and not by the variance. Totals are sums here, and σ² belongs underneath.",
        gradient=lambda w, X, y, v: regression.gradient(w, X, y, len(y)),
    ),
    Mistake(
        "gradient-of-loss",
        "Your gradient has the wrong sign, and is not divided by the variance. Each error is y minus its prediction.",
        gradient=slopes(lambda g, v: -g),
    ),
    Mistake(
        "gradient-brackets",
        "Only part of y − Xw is divided by the variance. Take the difference first, in brackets.",
        gradient=(lambda w, X, y, v: X.T @ (y - X @ w / v), lambda w, X, y, v: X.T @ (y / v - X @ w)),
    ),
    Mistake(
        "gradient-of-squares",
        "Your gradient has the squares of the residuals. Differentiating takes the square away.",
        gradient=lambda w, X, y, v: X.T @ residuals(w, X, y) ** 2 / v,
    ),
    *loop_mistakes(gradient_ascent=ascent, gradient_descent=descent),
    *linear.weight_mistakes(gradient_ascent=ascent, gradient_descent=descent),
    *objective_mistakes(
        gradient_ascent=(ascent, lambda w, X, y, v, *rest: regression.log_likelihood(w, X, y, v)),
        gradient_descent=(descent, lambda w, X, y, *rest: regression.rss(w, X, y)),
    ),
    Mistake(
        "averaged-and-halved",
        "Your updates use half the mean squared error. The RSS is a plain sum, so its gradient has a 2 and no 1/n.",
        gradient_descent=lambda X, y, *rest: ascent(climb, X, y, len(y), *rest),
    ),
    Mistake(
        "reversed-and-halved",
        "Your updates go up the RSS, and lack its factor of 2. Compare the sign and the 2 with the formula.",
        gradient_descent=lambda X, y, *rest: ascent(climb, X, y, -1, *rest),
    ),
    Mistake(
        "closed-form",
        CLOSED_FORM,
        gradient_ascent=lambda X, y, *rest: regression.mle(X, y),
        gradient_descent=lambda X, y, *rest: regression.mle(X, y),
    ),
    Mistake(
        "inverse-missing",
        "XᵀX is not inverted. The weights solve XᵀXw = Xᵀy, so XᵀX has to be undone, not left out or applied.",
        mle=(lambda X, y: X.T @ X @ X.T @ y, lambda X, y: X.T @ y, lambda X, y: X.T @ y / len(y)),
    ),
    Mistake(
        "inverse-entry-by-entry",
        "You divide or multiply entry by entry. A matrix is undone by its inverse or by solving, and applied with `@`.",
        mle=(
            lambda X, y: (1 / (X.T @ X)) @ X.T @ y,
            lambda X, y: X.T @ y / (X.T @ X),
            lambda X, y: X.T @ y / np.sum(X**2, axis=0),
            lambda X, y: X.T @ y / np.sum(X**2),
            lambda X, y: np.linalg.inv(X.T @ X) * (X.T @ y),
        ),
    ),
    Mistake(
        "outputs-missing",
        "This is the matrix that turns y into the weights. It still has to be applied to y.",
        mle=lambda X, y: np.linalg.pinv(X),
    ),
    Mistake(
        "predictions-for-weights",
        "These are the fitted predictions. The question asks for the weights that give them.",
        mle=lambda X, y: X @ regression.mle(X, y),
    ),
    Mistake(
        "penalised",
        "Your weights are shrunk, as in ridge regression. Maximum likelihood adds nothing to XᵀX.",
        mle=lambda X, y: np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y),
    ),
    Mistake(
        "unbiased-variance",
        "You divide by less than n, such as n − 1 or n − d. That corrects a bias; maximum likelihood uses n.",
        variance_mle=(
            lambda w, X, y: regression.rss(w, X, y) / (len(y) - 1),
            lambda w, X, y: regression.rss(w, X, y) / (len(y) - len(w)),
            lambda w, X, y: regression.rss(w, X, y) / (len(y) - 2),
            lambda w, X, y: np.divide(regression.rss(w, X, y), len(y) - len(w) - 1),
        ),
    ),
    Mistake(
        "residuals-centred",
        "You measure the residuals from their own mean, as `np.var` does. The noise has mean 0: measure them from 0.",
        variance_mle=of_residuals(np.var, np.std, lambda r: np.var(r, ddof=1)),
    ),
    Mistake(
        "deviation-for-variance",
        "This is the standard deviation, σ. The question asks for the variance, σ².",
        variance_mle=lambda *arguments: sqrt(regression.variance_mle(*arguments)),
    ),
    Mistake(
        "not-divided",
        "This is the RSS, or the RSS times n. The variance is the RSS for each observation, so divide by their number.",
        variance_mle=(regression.rss, lambda w, X, y: regression.rss(w, X, y) * len(y)),
    ),
    Mistake(
        "weights-refitted",
        "You use the best weights. This question asks about the weights that are passed in.",
        variance_mle=lambda w, X, y: regression.variance_mle(regression.mle(X, y), X, y),
    ),
]
