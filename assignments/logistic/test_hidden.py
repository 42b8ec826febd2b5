"""Checks that students see once marks are published."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

LOOSE = 1e-3  # admits an epsilon of 1e-6 in each of many factors, and a finite difference


def problem(rng, n, d, ones):
    """Weights, inputs and labels, of which so many are 1. No score is beyond 3."""
    w = rng.choice([-1, 1], size=d) * rng.uniform(0.7, 1.5, size=d) / d
    return w, rng.uniform(-2, 2, size=(n, d)), rng.permutation(np.arange(n) < ones).astype(int)


def with_scores(rng, scores, labels):
    """A mild problem, with more rows that have these scores and labels."""
    w, X, y = problem(rng, 5, 2, ones=2)
    return w, np.vstack([X, np.outer(scores, w) / (w @ w)]), np.append(y, labels)


def surprising(rng):
    """Two labels have a probability of under 0.01, so that hard clipping shows."""
    return with_scores(rng, [5.2, -5.6], [0, 1])


@weight(6)
def test_sigmoid_near_zero(agree, rng):
    """sigmoid of scores near 0"""
    for n in (9, 1, 2, 40):
        agree.sigmoid(rng.uniform(-3, 3, size=n))


@weight(4)
def test_sigmoid_further_out(agree, rng):
    """sigmoid of scores from -12 to 12"""
    agree.sigmoid(np.linspace(-11, 11, 14) + rng.uniform(-1, 1, size=14))
    for side in (1, -1):
        agree.sigmoid(side * rng.uniform(3, 12, size=6), scale=1)
    agree.sigmoid(-rng.uniform(3, 4, size=3))  # small, so that a rounded e shows


@weight(9)
def test_likelihood_of_mixed_labels(agree, rng):
    """likelihood of mixed labels"""
    for n, d, ones in [(7, 3, 2), (5, 1, 3), (23, 4, 15), (4, 3, 1), (12, 2, 1), (60, 5, 22)]:
        agree.likelihood(*problem(rng, n, d, ones), tolerance=LOOSE)
    agree.likelihood(*surprising(rng), tolerance=LOOSE)


@weight(4)
def test_likelihood_of_one_sided_labels(agree, rng):
    """likelihood when every label is 1, or every label 0"""
    for ones in (6, 0):
        agree.likelihood(*problem(rng, 6, 2, ones), tolerance=LOOSE)


@weight(9)
def test_log_likelihood_of_mixed_labels(agree, rng):
    """log_likelihood of mixed labels"""
    for n, d, ones in [(7, 3, 2), (3, 1, 2), (6, 4, 4), (4, 3, 1), (5, 2, 1)]:  # few: stability has its own checks
        agree.log_likelihood(*problem(rng, n, d, ones), tolerance=LOOSE)


@weight(5)
def test_log_likelihood_of_one_sided_labels(agree, rng):
    """log_likelihood when every label is 1, or every label 0"""
    for ones in (6, 0):
        agree.log_likelihood(*problem(rng, 6, 2, ones), tolerance=LOOSE)


@weight(4)
def test_log_likelihood_when_confidently_right(agree, rng):
    """log_likelihood stays finite for scores up to ±900 that agree with their labels"""
    agree.log_likelihood(*with_scores(rng, [120, -340, 870, -790], [1, 0, 1, 0]))


@weight(3)
def test_log_likelihood_when_confidently_wrong(agree, reference, rng):
    """log_likelihood stays finite for scores up to ±900 that contradict their labels"""
    agree.log_likelihood(*problem(rng, 5, 2, ones=3), tolerance=LOOSE)
    for score, label in [(150, 0), (-260, 1), (880, 0), (-830, 1)]:
        arguments = with_scores(rng, [score], [label])
        # Clipping, or an epsilon inside the log, is allowed and caps this row's term. It must still cost 10 or more.
        agree.log_likelihood(*arguments, tolerance=(abs(score) - 10) / abs(reference.log_likelihood(*arguments)))


@weight(9)
def test_gradient_for_mixed_labels(agree, rng):
    """gradient for mixed labels"""
    for n, d, ones in [(7, 3, 2), (5, 1, 3), (23, 4, 15), (4, 3, 1), (12, 2, 1), (120, 5, 47)]:
        agree.gradient(*problem(rng, n, d, ones), scale=1, tolerance=LOOSE)
    agree.gradient(*with_scores(rng, [7.5], [1]), scale=1, tolerance=LOOSE)  # so sure that hard clipping shows


@weight(5)
def test_gradient_for_one_sided_labels(agree, rng):
    """gradient when every label is 1, or every label 0"""
    for ones in (6, 0):
        agree.gradient(*problem(rng, 6, 2, ones), scale=1, tolerance=LOOSE)


@weight(7)
def test_gradient_ascent_for_few_steps(agree, rng):
    """gradient_ascent after 0, 1 and 6 updates, for several columns and for one"""
    for w0, X, y in (problem(rng, 9, 3, ones=3), problem(rng, 6, 1, ones=4)):
        for n_steps in (0, 1, 6):
            agree.gradient_ascent(X, y, w0, 0.06, n_steps, scale=1, tolerance=LOOSE)


@weight(7)
def test_gradient_ascent_for_more_steps(agree, reference, rng):
    """gradient_ascent after up to 32 updates, some of them tiny or on flat ground"""
    w0, X, y = problem(rng, 13, 2, ones=9)
    for n_steps in (2, 4, 15, 32):
        agree.gradient_ascent(X, y, w0, 0.02, n_steps, scale=1, tolerance=LOOSE)
    # A loop that stops early, at a step under 1e-6 or a slope under 1e-3, never moves in these.
    step_size = 5e-7 / np.linalg.norm(reference.gradient(0 * w0, X, y))
    agree.gradient_ascent(X, y, 0 * w0, step_size, 32, scale=0.02)
    agree.gradient_ascent(X / 20_000, y, w0, 500.0, 4, scale=1, tolerance=LOOSE)
