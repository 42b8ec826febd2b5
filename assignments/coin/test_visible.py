"""Checks that students see, on flips few enough to redo by hand."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

HTHHT = np.array([1, 0, 1, 1, 0])
TTHTTTH = np.array([0, 0, 1, 0, 0, 0, 1])
HHHT = np.array([1, 1, 1, 0])
HH = np.array([1, 1])

LOOSE = 1e-3  # admits an epsilon of 1e-6, and a finite difference
SEARCHED = {"scale": 1, "tolerance": 2e-3}  # admits a numerical search, or a grid of 1,000 points


@weight(2)
def test_parse_flips_by_hand(agree):
    """parse_flips reads short records"""
    agree.parse_flips("HTHHT")
    agree.parse_flips("TTH")


@weight(4)
def test_likelihood_by_hand(agree):
    """likelihood of a few flips"""
    agree.likelihood(0.3, HTHHT, tolerance=LOOSE)
    agree.likelihood(0.8, HHHT, tolerance=LOOSE)
    agree.likelihood(0.7, HH, tolerance=LOOSE)
    agree.likelihood(0.4, TTHTTTH, tolerance=LOOSE)


@weight(5)
def test_log_likelihood_by_hand(agree):
    """log_likelihood of a few flips"""
    agree.log_likelihood(0.3, HTHHT, tolerance=LOOSE)
    agree.log_likelihood(0.8, HHHT, tolerance=LOOSE)
    agree.log_likelihood(0.7, HH, tolerance=LOOSE)
    agree.log_likelihood(0.4, TTHTTTH, tolerance=LOOSE)


@weight(4)
def test_gradient_by_hand(agree):
    """gradient for a few flips"""
    agree.gradient(0.2, HTHHT, tolerance=LOOSE)
    agree.gradient(0.4, HHHT, tolerance=LOOSE)
    agree.gradient(0.7, HH, tolerance=LOOSE)
    agree.gradient(0.7, TTHTTTH, tolerance=LOOSE)


@weight(3)
def test_second_derivative_by_hand(agree):
    """second_derivative for a few flips"""
    agree.second_derivative(0.2, HTHHT, tolerance=LOOSE)
    agree.second_derivative(0.4, HHHT, tolerance=LOOSE)
    agree.second_derivative(0.7, HH, tolerance=LOOSE)
    agree.second_derivative(0.7, TTHTTTH, tolerance=LOOSE)


@weight(3)
def test_mle_by_hand(agree):
    """mle of a few flips"""
    # Not HTHHT, whose estimate is a later question.
    agree.mle(HHHT, **SEARCHED)
    agree.mle(TTHTTTH, **SEARCHED)
    agree.mle(np.array([0, 1, 1, 1, 0, 0, 1, 1]), **SEARCHED)


@weight(4)
def test_gradient_ascent_by_hand(agree):
    """gradient_ascent after 1, 0, 2 and 3 updates"""
    agree.gradient_ascent(HTHHT, 0.2, 0.01, 1, tolerance=LOOSE)
    agree.gradient_ascent(HTHHT, 0.2, 0.01, 0, tolerance=LOOSE)
    agree.gradient_ascent(HTHHT, 0.2, 0.01, 2, tolerance=LOOSE)
    agree.gradient_ascent(TTHTTTH, 0.7, 0.005, 3, tolerance=LOOSE)


@weight(0)
def test_theta_hat_five_form(agree):
    """theta_hat_five is one number"""
    agree.theta_hat_five(form_only=True)


@weight(0)
def test_theta_hat_fifty_form(agree):
    """theta_hat_fifty is one number"""
    agree.theta_hat_fifty(form_only=True)
