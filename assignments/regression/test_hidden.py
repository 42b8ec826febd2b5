"""Checks that students see once marks are published."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

WIDE, NARROW = (2.5, 4), (0.55, 0.8)  # ranges for the variance, away from 1 and 2


def problem(rng, n, d):
    """Weights, inputs and outputs. The weights are not the best ones, and no residual is extreme."""
    w = rng.choice([-1, 1], size=d) * rng.uniform(0.6, 2, size=d)
    X = rng.uniform(-2, 2, size=(n, d))
    return w, X, X @ w + np.sign(X[:, 0]) * rng.uniform(-0.5, 1.5, size=n)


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
        agree.likelihood(*problem(rng, n, d), rng.uniform(*WIDE), tolerance=1e-5)  # an epsilon in each factor adds up


@weight(3)
def test_likelihood_with_little_noise(agree, rng):
    """likelihood with a small variance"""
    for n, d in [(5, 1), (9, 4)]:
        agree.likelihood(*problem(rng, n, d), rng.uniform(*NARROW))


@weight(8)
def test_log_likelihood_for_any_variance(agree, rng):
    """log_likelihood with large and small variances"""
    for n, d, variances in [(4, 3, WIDE), (3, 1, NARROW), (5, 2, NARROW)]:  # few, so stability is not charged for here
        agree.log_likelihood(*problem(rng, n, d), rng.uniform(*variances))


@weight(4)
def test_log_likelihood_of_many_rows(agree, rng):
    """log_likelihood stays finite for 2,001 rows"""
    agree.log_likelihood(*problem(rng, 2001, 2), rng.uniform(*WIDE))


@weight(6)
def test_gradient_for_any_variance(agree, rng):
    """gradient with large and small variances"""
    for n, d, variances in [(7, 3, WIDE), (5, 1, NARROW), (13, 4, NARROW), (120, 5, WIDE)]:
        agree.gradient(*problem(rng, n, d), rng.uniform(*variances), scale=1)


@weight(4)
def test_gradient_around_the_peak(agree, reference, rng):
    """gradient away from the best weights and at them"""
    (w, X, y), variance = problem(rng, 9, 2), rng.uniform(*WIDE)
    agree.gradient(w, X, y, variance, scale=1)
    agree.gradient(reference.mle(X, y), X, y, variance, scale=len(y))


@weight(5)
def test_gradient_ascent_with_much_noise(agree, rng):
    """gradient_ascent after 0, 1 and 6 updates"""
    (w0, X, y), variance = problem(rng, 9, 3), rng.uniform(*WIDE)
    for n_steps in (0, 1, 6):
        agree.gradient_ascent(X, y, variance, w0, 0.04, n_steps)


@weight(4)
def test_gradient_ascent_with_little_noise(agree, rng):
    """gradient_ascent after 2, 4, 15 and 32 updates"""
    (w0, X, y), variance = problem(rng, 12, 2), rng.uniform(*NARROW)
    for n_steps in (2, 4, 15, 32):
        agree.gradient_ascent(X, y, variance, w0, 0.004, n_steps)


@weight(4)
def test_gradient_descent_for_few_steps(agree, rng):
    """gradient_descent after 0, 1 and 6 updates"""
    w0, X, y = problem(rng, 9, 3)
    for n_steps in (0, 1, 6):
        agree.gradient_descent(X, y, w0, 0.007, n_steps)


@weight(3)
def test_gradient_descent_for_more_steps(agree, rng):
    """gradient_descent after 2, 4, 15 and 32 updates"""
    w0, X, y = problem(rng, 12, 2)
    for n_steps in (2, 4, 15, 32):
        agree.gradient_descent(X, y, w0, 0.003, n_steps)


@weight(9)
def test_mle_for_any_shape(agree, rng):
    """mle for one column and for several"""
    for n, d in [(12, 3), (7, 1), (23, 4), (60, 2)]:
        _, X, y = problem(rng, n, d)
        agree.mle(X, y, scale=1, tolerance=2e-5)  # which admits a numerical search


@weight(6)
def test_variance_mle_for_any_shape(agree, rng):
    """variance_mle for one column and for several"""
    for n, d in [(7, 3), (5, 1), (19, 4)]:
        agree.variance_mle(*problem(rng, n, d))
