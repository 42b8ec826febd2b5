"""A right answer in NumPy, whose later questions call the earlier ones."""

import numpy as np


def parse_flips(text):
    return np.array([1 if letter == "H" else 0 for letter in text])


def likelihood(theta, flips):
    k, n = np.sum(flips), len(flips)
    return theta**k * (1 - theta) ** (n - k)


def log_likelihood(theta, flips):
    k, n = np.sum(flips), len(flips)
    return k * np.log(theta) + (n - k) * np.log(1 - theta)


def gradient(theta, flips):
    k, n = np.sum(flips), len(flips)
    return k / theta - (n - k) / (1 - theta)


def second_derivative(theta, flips):
    k, n = np.sum(flips), len(flips)
    return -k / theta**2 - (n - k) / (1 - theta) ** 2


def mle(flips):
    return np.sum(flips) / len(flips)


def gradient_ascent(flips, theta0, step_size, n_steps):
    theta = theta0
    for _ in range(n_steps):
        theta = theta + step_size * gradient(theta, flips)
    return theta


theta_hat_five = mle(parse_flips("HTHHT"))
theta_hat_fifty = mle(np.array([1] * 29 + [0] * 21))
