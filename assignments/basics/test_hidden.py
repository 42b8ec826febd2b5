"""Checks that students see once marks are published."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

LOOSE = 1e-3  # for where an epsilon of 1e-6 adds up or is magnified


def slope_of_wave(x):
    """3 cos(x / 2)"""
    return 3 * float(np.cos(x / 2))


def slope_of_bowl(x):
    """(x + 1) / 2"""
    return (x + 1) / 2


def slope_of_ripple(x):
    """sin(x)"""
    return float(np.sin(x))


def slope_of_ridge(x):
    """-sin(x)"""
    return -float(np.sin(x))


def normal_points(rng):
    """An x, a mean and a variance: wide and narrow, above and below the mean, within two deviations of it."""
    for side, variances in [(1, (2.5, 6)), (-1, (0.3, 0.7)), (-1, (10, 30))]:
        mu, variance = side * rng.uniform(2, 5), rng.uniform(*variances)
        yield mu + rng.uniform(1.1, 1.9) * variance**0.5, mu, variance
        yield mu - rng.uniform(0.3, 0.9) * variance**0.5, mu, variance


@weight(8)
def test_log_of_product_of_ordinary_numbers(agree, rng):
    """log_of_product of small numbers, large numbers, one number and repeated numbers"""
    agree.log_of_product(rng.uniform(0.35, 0.9, size=6), tolerance=LOOSE)
    agree.log_of_product(rng.uniform(1.5, 40, size=12))
    agree.log_of_product(rng.uniform(2, 9, size=1))
    agree.log_of_product(np.repeat(rng.uniform(2, 9, size=2), [3, 2]))


@weight(5)
def test_log_of_product_that_underflows(agree, rng):
    """log_of_product stays finite for 600 small numbers"""
    agree.log_of_product(rng.uniform(0.05, 0.3, size=600))


@weight(6)
def test_joint_probability_of_many_events(agree, rng):
    """joint_probability of 2, 6 and 40 events, and of equally likely ones"""
    for n in (2, 6, 40):
        agree.joint_probability(rng.uniform(0.1, 0.9, size=n), tolerance=LOOSE)
    agree.joint_probability(np.full(5, rng.uniform(0.6, 0.9)))


@weight(3)
def test_joint_probability_of_special_events(agree, rng):
    """joint_probability of one event, and with a certain or an impossible one"""
    p, q = rng.uniform(0.1, 0.9, size=2)
    agree.joint_probability(np.array([p]))
    agree.joint_probability(np.array([p, 1, q]))
    agree.joint_probability(np.array([p, 0, q]), scale=1)


@weight(9)
def test_normal_pdf_around_the_mean(agree, rng):
    """normal_pdf for wide and narrow distributions"""
    for x, mu, variance in normal_points(rng):
        agree.normal_pdf(x, mu, variance)


@weight(4)
def test_normal_pdf_from_peak_to_tail(agree, rng):
    """normal_pdf at the mean and five deviations from it"""
    mu, variance = rng.uniform(2, 5), rng.uniform(0.02, 0.1)
    agree.normal_pdf(mu, mu, variance)
    agree.normal_pdf(mu + 5 * variance**0.5, mu, variance, tolerance=LOOSE)


@weight(8)
def test_normal_log_pdf_around_the_mean(agree, rng):
    """normal_log_pdf for wide and narrow distributions"""
    for x, mu, variance in normal_points(rng):
        agree.normal_log_pdf(x, mu, variance)


@weight(5)
def test_normal_log_pdf_in_the_tails(agree, rng):
    """normal_log_pdf stays finite 40 and more deviations from the mean"""
    for side in (1, -1):
        mu, variance = rng.uniform(2, 5), rng.uniform(2.5, 6)
        agree.normal_log_pdf(mu + side * rng.uniform(40, 50) * variance**0.5, mu, variance)


@weight(7)
def test_gradient_ascent_to_the_right(agree, rng):
    """gradient_ascent from left of a peak, after 0, 1 and 6 updates, with short steps and with long ones"""
    start = rng.uniform(-2.5, -1.5)
    for step_size in (rng.uniform(0.12, 0.2), rng.uniform(1.1, 1.2)):
        for n_steps in (0, 1, 6):
            agree.gradient_ascent(slope_of_wave, start, step_size, n_steps, scale=1)


@weight(7)
def test_gradient_ascent_to_the_left(agree, rng):
    """gradient_ascent from right of a peak, on flat and on steep ground"""
    start, step_size = rng.uniform(6, 8), rng.uniform(0.05, 0.09)
    for n_steps in (2, 3, 4, 12):
        agree.gradient_ascent(slope_of_wave, start, step_size, n_steps)
    # The first steps are tiny and then grow, so a loop that stops early never leaves the valley.
    agree.gradient_ascent(slope_of_ripple, -rng.uniform(1e-9, 2e-9), 0.9, 34)
    agree.gradient_ascent(slope_of_bowl, -rng.uniform(3000, 4000), step_size, 2)


@weight(5)
def test_gradient_descent_to_the_left(agree, rng):
    """gradient_descent from right of a valley, after 0, 1 and 6 updates, with short steps and with long ones"""
    start = rng.uniform(6, 9)
    for step_size in (rng.uniform(0.15, 0.3), rng.uniform(2.8, 3.4)):
        for n_steps in (0, 1, 6):
            agree.gradient_descent(slope_of_bowl, start, step_size, n_steps, scale=1)


@weight(5)
def test_gradient_descent_to_the_right(agree, rng):
    """gradient_descent from left of a valley, on flat and on steep ground"""
    start, step_size = rng.uniform(-8, -6), rng.uniform(0.05, 0.09)
    for n_steps in (2, 3, 4, 12):
        agree.gradient_descent(slope_of_wave, start, step_size, n_steps)
    agree.gradient_descent(slope_of_ridge, rng.uniform(1e-9, 2e-9), 0.9, 34)
    agree.gradient_descent(slope_of_bowl, -rng.uniform(3000, 4000), step_size, 2)
