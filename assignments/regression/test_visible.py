"""Checks that students see, on numbers few enough to redo by hand."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

X = np.array([[1.0, 2.0], [2.0, -1.0], [3.0, 1.0]])
Y = np.array([4.0, 1.0, 7.0])
W = np.array([0.5, 2.0])

X6 = np.array([[2, 0, 1], [1, 3, -1], [-1, 1, 2], [0, 2, 1], [1, 1, 2], [1, 0, -2]], dtype=float)
Y6 = np.array([3.0, -2.0, -1.2, 0.5, 2.5, 0.1])
W6 = np.array([1.5, -1.0, 0.5])

LOOSE = 1e-3  # admits an epsilon of 1e-6, a finite difference and a numerical search


@weight(2)
def test_predict_by_hand(agree):
    """predict for a few rows"""
    agree.predict(W, X)
    agree.predict(W6, X6)


@weight(3)
def test_rss_by_hand(agree):
    """rss for a few rows"""
    agree.rss(W, X, Y)
    agree.rss(W6, X6, Y6)
    agree.rss(np.array([2.0, 3.0]), X, Y)


@weight(3)
def test_likelihood_by_hand(agree):
    """likelihood for a few rows"""
    agree.likelihood(W, X, Y, 4.0)
    agree.likelihood(W6, X6, Y6, 0.7)
    agree.likelihood(np.array([2.0, 3.0]), X, Y, 9.0)


@weight(4)
def test_log_likelihood_by_hand(agree):
    """log_likelihood for a few rows"""
    agree.log_likelihood(W, X, Y, 4.0, tolerance=LOOSE)
    agree.log_likelihood(W6, X6, Y6, 0.7, tolerance=LOOSE)
    agree.log_likelihood(np.array([2.0, 3.0]), X, Y, 9.0, tolerance=LOOSE)


@weight(4)
def test_gradient_by_hand(agree):
    """gradient for a few rows"""
    agree.gradient(W, X, Y, 4.0, tolerance=LOOSE)
    agree.gradient(W6, X6, Y6, 0.7, tolerance=LOOSE)
    agree.gradient(np.array([2.0, 3.0]), X, Y, 9.0, tolerance=LOOSE)


@weight(3)
def test_gradient_ascent_by_hand(agree):
    """gradient_ascent after 1, 0, 2 and 3 updates"""
    agree.gradient_ascent(X, Y, 4.0, W, 0.1, 1, tolerance=LOOSE)
    agree.gradient_ascent(X, Y, 4.0, W, 0.1, 0, tolerance=LOOSE)
    agree.gradient_ascent(X, Y, 4.0, W, 0.1, 2, tolerance=LOOSE)
    agree.gradient_ascent(X6, Y6, 0.7, W6, 0.02, 3, tolerance=LOOSE)


@weight(3)
def test_gradient_descent_by_hand(agree):
    """gradient_descent after 1, 0, 2 and 3 updates"""
    agree.gradient_descent(X, Y, W, 0.01, 1, tolerance=LOOSE)
    agree.gradient_descent(X, Y, W, 0.01, 0, tolerance=LOOSE)
    agree.gradient_descent(X, Y, W, 0.01, 2, tolerance=LOOSE)
    agree.gradient_descent(X6, Y6, W6, 0.02, 3, tolerance=LOOSE)


@weight(3)
def test_mle_by_hand(agree):
    """mle for a few rows"""
    agree.mle(X, Y, tolerance=LOOSE)
    agree.mle(X6, Y6, tolerance=LOOSE)


@weight(2)
def test_variance_mle_by_hand(agree):
    """variance_mle for a few rows"""
    agree.variance_mle(W, X, Y)
    agree.variance_mle(W6, X6, Y6)
    agree.variance_mle(np.array([2.0, 3.0]), X, Y)
