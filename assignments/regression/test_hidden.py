"""Checks that students see once marks are published."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

WIDE, NARROW = (2.5, 4), (0.55, 0.8)  # ranges for the variance, away from 1 and 2
LOOSE = 1e-3  # admits an epsilon of 1e-6 in each of many factors, a finite difference and a numerical search


def problem(rng, n, d):
    """Weights, inputs and outputs. The weights are not the best ones, and no residual is extreme."""
    w = rng.choice([-1, 1], size=d) * rng.uniform(0.6, 2, size=d)
    X = rng.uniform(-2, 2, size=(n, d))
    return w, X, X @ w + np.sign(X[:, 0]) * rng.uniform(-0.5, 1.5, size=n)


def tiny_step(X, y):
    """The step size with which Xᵀy moves the weights by 5e-7."""
    return 5e-7 / np.linalg.norm(X.T @ y)


def flattened(X, y):
    """Inputs so small that every slope is under 1e-3."""
    return X * 4e-4 / np.linalg.norm(X.T @ y)


@weight(6)
def test_predict_for_any_shape(agree, rng):
    """predict for one column and for several"""
    for n, d in [(7, 3), (5, 1), (11, 4), (30, 6)]:
        w, X, _ = problem(rng, n, d)
        agree.predict(w, X)


@weight(7)
def test_rss_for_any_shape(agree, rng):
    """rss for one column and for several"""
    for n, d in [(7, 3), (5, 1), (19, 4), (120, 2)]:
        agree.rss(*problem(rng, n, d))


@weight(4)
def test_likelihood_with_much_noise(agree, rng):
    """likelihood with a large variance"""
    for n, d in [(7, 3), (16, 2)]:
        agree.likelihood(*problem(rng, n, d), rng.uniform(*WIDE), tolerance=LOOSE)


@weight(3)
def test_likelihood_with_little_noise(agree, rng):
    """likelihood with a small variance"""
    for n, d in [(5, 1), (9, 4)]:
        agree.likelihood(*problem(rng, n, d), rng.uniform(*NARROW), tolerance=LOOSE)


@weight(8)
def test_log_likelihood_for_any_variance(agree, rng):
    """log_likelihood with large and small variances"""
    for n, d, variances in [(4, 3, WIDE), (5, 2, NARROW)]:  # few, so stability is not charged for here
        agree.log_likelihood(*problem(rng, n, d), rng.uniform(*variances), tolerance=LOOSE)
    agree.log_likelihood(*problem(rng, 3, 1), rng.uniform(*NARROW))  # close enough to tell π from 3.14


@weight(4)
def test_log_likelihood_of_many_rows(agree, rng):
    """log_likelihood stays finite for 2,001 rows"""
    agree.log_likelihood(*problem(rng, 2001, 2), rng.uniform(*WIDE), tolerance=LOOSE)


@weight(6)
def test_gradient_for_any_variance(agree, rng):
    """gradient with large and small variances"""
    for n, d, variances in [(7, 3, WIDE), (5, 1, NARROW), (13, 4, NARROW), (120, 5, WIDE)]:
        agree.gradient(*problem(rng, n, d), rng.uniform(*variances), scale=1, tolerance=LOOSE)


@weight(4)
def test_gradient_around_the_peak(agree, reference, rng):
    """gradient away from the best weights and at them"""
    (w, X, y), variance = problem(rng, 9, 2), rng.uniform(*WIDE)
    agree.gradient(w, X, y, variance, scale=1, tolerance=LOOSE)
    agree.gradient(reference.mle(X, y), X, y, variance, scale=len(y), tolerance=LOOSE)


@weight(5)
def test_gradient_ascent_with_much_noise(agree, rng):
    """gradient_ascent after 0, 1 and 6 updates, and from far away"""
    (w0, X, y), variance = problem(rng, 9, 3), rng.uniform(*WIDE)
    for n_steps in (0, 1, 6):
        agree.gradient_ascent(X, y, variance, w0, 0.04, n_steps, tolerance=LOOSE)
    agree.gradient_ascent(X, y, variance, 200 * w0, 0.04, 1, tolerance=LOOSE)  # so steep that clipping shows


@weight(4)
def test_gradient_ascent_with_little_noise(agree, rng):
    """gradient_ascent after up to 32 updates, some of them tiny or on flat ground"""
    (w0, X, y), variance = problem(rng, 12, 2), rng.uniform(*NARROW)
    for n_steps in (2, 4, 15, 32):
        agree.gradient_ascent(X, y, variance, w0, 0.004, n_steps, tolerance=LOOSE)
    # A loop that stops early, at a step under 1e-6 or a slope under 1e-3, never moves in these.
    agree.gradient_ascent(X, y, variance, 0 * w0, variance * tiny_step(X, y), 32, scale=0.02)
    agree.gradient_ascent(flattened(X, y), y, variance, w0, 300.0, 4, tolerance=LOOSE)


@weight(4)
def test_gradient_descent_for_few_steps(agree, rng):
    """gradient_descent after 0, 1 and 6 updates, and from far away"""
    w0, X, y = problem(rng, 9, 3)
    for n_steps in (0, 1, 6):
        agree.gradient_descent(X, y, w0, 0.007, n_steps, tolerance=LOOSE)
    agree.gradient_descent(X, y, 200 * w0, 0.007, 1, tolerance=LOOSE)


@weight(3)
def test_gradient_descent_for_more_steps(agree, rng):
    """gradient_descent after up to 32 updates, some of them tiny or on flat ground"""
    w0, X, y = problem(rng, 12, 2)
    for n_steps in (2, 4, 15, 32):
        agree.gradient_descent(X, y, w0, 0.003, n_steps, tolerance=LOOSE)
    agree.gradient_descent(X, y, 0 * w0, tiny_step(X, y) / 2, 32, scale=0.02)
    agree.gradient_descent(flattened(X, y), y, w0, 300.0, 4, tolerance=LOOSE)


@weight(9)
def test_mle_for_any_shape(agree, rng):
    """mle for one column and for several"""
    for n, d in [(12, 3), (7, 1), (23, 4), (60, 2)]:
        _, X, y = problem(rng, n, d)
        agree.mle(X, y, scale=1, tolerance=LOOSE)


@weight(6)
def test_variance_mle_for_any_shape(agree, rng):
    """variance_mle for one column and for several"""
    for n, d in [(7, 3), (5, 1), (19, 4)]:
        agree.variance_mle(*problem(rng, n, d))
