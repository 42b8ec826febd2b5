"""Checks that students see once marks are published."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

# Ranges for theta and for the share of heads. Neither comes near the other or near a fair coin.
LOW, HIGH = (0.17, 0.4), (0.6, 0.83)
NEAR_0, NEAR_1 = (0.012, 0.016), (0.984, 0.988)  # where clipping to 0.01 and 0.99 is harmless, and any more is not
LOOSE = 1e-3  # admits an epsilon of 1e-6 in each of many factors, and a finite difference
SEARCHED = {"scale": 1, "tolerance": 2e-3}  # admits a numerical search, or a grid of 1,000 points


def flips_of(rng, n, share):
    """n flips in a random order, with a share of heads from this range."""
    return rng.permutation(np.arange(n) < round(n * rng.uniform(*share))).astype(int)


def either_side(rng):
    """A theta and some flips, with theta below the estimate and then above it."""
    return [(rng.uniform(*LOW), flips_of(rng, 9, HIGH)), (rng.uniform(*HIGH), flips_of(rng, 41, LOW))]


def near_the_ends(rng):
    """A theta near 0 and one near 1, each with a flip that it makes unlikely."""
    return [(rng.uniform(*NEAR_0), np.array([0, 1, 0])), (rng.uniform(*NEAR_1), np.array([1, 1, 1, 0]))]


def one_sided(rng):
    """A theta and some flips: all heads, all tails, and a single flip."""
    return [
        (rng.uniform(*LOW), np.ones(4, dtype=int)),
        (rng.uniform(*HIGH), np.zeros(3, dtype=int)),
        (rng.uniform(*HIGH), np.array([1])),
    ]


@weight(6)
def test_parse_flips_of_any_length(agree, rng):
    """parse_flips reads records of any length"""
    for n in (2, 11, 37):
        agree.parse_flips("".join("TH"[flip] for flip in flips_of(rng, n, HIGH)))
    agree.parse_flips("TTTT")
    agree.parse_flips("H")


@weight(7)
def test_likelihood_of_mixed_flips(agree, rng):
    """likelihood of mixed heads and tails"""
    for theta, flips in either_side(rng) + near_the_ends(rng):
        agree.likelihood(theta, flips, tolerance=LOOSE)


@weight(3)
def test_likelihood_of_one_sided_flips(agree, rng):
    """likelihood of all heads or all tails"""
    for theta, flips in one_sided(rng):
        agree.likelihood(theta, flips, tolerance=LOOSE)


@weight(2)
def test_likelihood_at_the_ends(agree):
    """likelihood when theta is 0 or 1"""
    for theta, flips in [(1.0, [1, 1, 1]), (0.0, [0, 0]), (1.0, [1, 0, 1]), (0.0, [0, 1, 0, 0])]:
        agree.likelihood(theta, np.array(flips), scale=1, tolerance=5e-3)  # admits clipping theta by 0.001


@weight(6)
def test_log_likelihood_of_mixed_flips(agree, rng):
    """log_likelihood of mixed heads and tails"""
    # No likelihood here is tiny, so that stability is not charged for.
    agree.log_likelihood(rng.uniform(0.3, 0.4), flips_of(rng, 7, HIGH), tolerance=LOOSE)
    agree.log_likelihood(rng.uniform(0.6, 0.7), flips_of(rng, 8, LOW), tolerance=LOOSE)
    for theta, flips in near_the_ends(rng):
        agree.log_likelihood(theta, flips, tolerance=LOOSE)


@weight(3)
def test_log_likelihood_of_one_sided_flips(agree, rng):
    """log_likelihood of all heads or all tails"""
    for theta, flips in one_sided(rng):
        agree.log_likelihood(theta, flips, tolerance=LOOSE)


@weight(4)
def test_log_likelihood_of_many_flips(agree, rng):
    """log_likelihood stays finite for 3,000 flips"""
    agree.log_likelihood(rng.uniform(*LOW), flips_of(rng, 3000, HIGH))


@weight(8)
def test_gradient_around_the_peak(agree, rng):
    """gradient below, above and at the estimate"""
    for theta, flips in either_side(rng):
        agree.gradient(theta, flips, tolerance=LOOSE)
    # Near an end the curve bends so sharply that a finite difference is rougher.
    agree.gradient(rng.uniform(*NEAR_0), flips_of(rng, 300, LOW), tolerance=10 * LOOSE)
    agree.gradient(rng.uniform(*NEAR_1), flips_of(rng, 23, HIGH), tolerance=10 * LOOSE)
    flips = flips_of(rng, 19, HIGH)
    agree.gradient(float(flips.mean()), flips, scale=len(flips), tolerance=LOOSE)


@weight(4)
def test_gradient_of_one_sided_flips(agree, rng):
    """gradient for all heads or all tails"""
    for theta, flips in one_sided(rng):
        agree.gradient(theta, flips, tolerance=LOOSE)


@weight(5)
def test_second_derivative_of_mixed_flips(agree, rng):
    """second_derivative for mixed heads and tails"""
    for theta, flips in either_side(rng):
        agree.second_derivative(theta, flips, tolerance=2 * LOOSE)
    agree.second_derivative(rng.uniform(0.9, 0.95), flips_of(rng, 300, HIGH), tolerance=5 * LOOSE)
    for theta, flips in near_the_ends(rng):
        agree.second_derivative(theta, flips, tolerance=20 * LOOSE)


@weight(2)
def test_second_derivative_of_one_sided_flips(agree, rng):
    """second_derivative for all heads or all tails"""
    for theta, flips in one_sided(rng):
        agree.second_derivative(theta, flips, tolerance=2 * LOOSE)


@weight(5)
def test_mle_of_mixed_flips(agree, rng):
    """mle of mixed heads and tails"""
    for n, share in [(13, HIGH), (41, LOW), (173, HIGH), (307, LOW)]:
        agree.mle(flips_of(rng, n, share), **SEARCHED)


@weight(2)
def test_mle_of_one_sided_flips(agree):
    """mle of all heads, all tails, and all tails but one"""
    agree.mle(np.ones(6, dtype=int), **SEARCHED)
    agree.mle(np.zeros(9, dtype=int), **SEARCHED)
    agree.mle(np.array([0, 0, 0, 0, 1, 0]), **SEARCHED)


@weight(6)
def test_gradient_ascent_from_below(agree, rng):
    """gradient_ascent from below the estimate, with long steps and tiny ones"""
    flips, theta0 = flips_of(rng, 13, HIGH), rng.uniform(*LOW)
    for n_steps in (0, 1, 7):
        agree.gradient_ascent(flips, theta0, 0.002, n_steps, tolerance=LOOSE)
    # Each step is under 1e-6, and they add up only if the loop does not stop early.
    agree.gradient_ascent(np.array([1, 0, 1]), rng.uniform(*NEAR_0), 5e-9, 50)


@weight(6)
def test_gradient_ascent_from_above(agree, rng):
    """gradient_ascent from above the estimate, on steep and on flat ground"""
    flips, theta0 = flips_of(rng, 31, LOW), rng.uniform(*HIGH)
    for n_steps in (2, 5, 24):
        agree.gradient_ascent(flips, theta0, 0.0004, n_steps, tolerance=LOOSE)
    agree.gradient_ascent(flips, rng.uniform(*NEAR_1), 0.00002, 2, tolerance=LOOSE)
    agree.gradient_ascent(np.array([0, 1, 0]), 1 / 3 + 0.0007, 0.03, 5, tolerance=LOOSE)  # the slope is under 0.01


@weight(3)
def test_theta_hat_five_value(agree):
    """theta_hat_five is the estimate for HTHHT"""
    agree.theta_hat_five(tolerance=3e-3)  # admits a numerical search


@weight(3)
def test_theta_hat_fifty_value(agree):
    """theta_hat_fifty is the estimate for 29 heads in 50 flips"""
    agree.theta_hat_fifty(tolerance=3e-3)  # admits a numerical search
