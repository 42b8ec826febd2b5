"""Checks that students see, on numbers few enough to redo by hand."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

X = np.array([[1.0, 2.0], [2.0, -1.0], [3.0, 1.0]])
Y = np.array([1, 0, 1])
W = np.array([-0.5, 1.0])

X5 = np.array([[2.0, 0.0, 1.0], [1.0, 3.0, -1.0], [-1.0, 1.0, 2.0], [0.0, 2.0, 1.0], [1.0, -1.0, 1.0]])
Y5 = np.array([0, 1, 0, 0, 1])
W5 = np.array([0.4, -0.3, 0.6])

LOOSE = 1e-3  # admits a finite difference


@weight(4)
def test_sigmoid_by_hand(agree):
    """sigmoid of a few scores"""
    agree.sigmoid(np.array([-1.0, 0.0, 2.0]))
    agree.sigmoid(np.array([0.5, -3.0, 4.0, 1.5]))


@weight(5)
def test_likelihood_by_hand(agree):
    """likelihood of a few labels"""
    agree.likelihood(W, X, Y)
    agree.likelihood(W, X, np.array([1, 1, 1]))
    agree.likelihood(W, X, np.array([0, 0, 0]))
    agree.likelihood(W5, X5, Y5)
    agree.likelihood(np.array([0.8, -0.7]), X, Y)


@weight(7)
def test_log_likelihood_by_hand(agree):
    """log_likelihood of a few labels"""
    agree.log_likelihood(W, X, Y)
    agree.log_likelihood(W5, X5, Y5)
    agree.log_likelihood(np.array([0.8, -0.7]), X, Y)


@weight(6)
def test_gradient_by_hand(agree):
    """gradient for a few labels"""
    agree.gradient(W, X, Y, tolerance=LOOSE)
    agree.gradient(W5, X5, Y5, tolerance=LOOSE)
    agree.gradient(np.array([0.8, -0.7]), X, Y, tolerance=LOOSE)


@weight(6)
def test_gradient_ascent_by_hand(agree):
    """gradient_ascent after 1, 0, 2 and 3 updates"""
    agree.gradient_ascent(X, Y, W, 0.1, 1, tolerance=LOOSE)
    agree.gradient_ascent(X, Y, W, 0.1, 0, tolerance=LOOSE)
    agree.gradient_ascent(X, Y, W, 0.1, 2, tolerance=LOOSE)
    agree.gradient_ascent(X5, Y5, W5, 0.3, 3, tolerance=LOOSE)
