"""A sample submission: every answer is right."""

import numpy as np


def parse_flips(text):
    return (np.array(list(text)) == "H").astype(int)


def likelihood(theta, flips):
    return np.prod(np.where(flips == 1, theta, 1 - theta))


def log_likelihood(theta, flips):
    return np.sum(flips * np.log(theta) + (1 - flips) * np.log(1 - theta))


def gradient(theta, flips):
    return np.sum(flips / theta - (1 - flips) / (1 - theta))


def second_derivative(theta, flips):
    return -np.sum(flips / theta**2 + (1 - flips) / (1 - theta) ** 2)


def mle(flips):
    return np.mean(flips)


def gradient_ascent(flips, theta0, step_size, n_steps):
    for _ in range(n_steps):
        theta0 += step_size * gradient(theta0, flips)
    return theta0


theta_hat_five = mle(parse_flips("HTHHT"))
theta_hat_fifty = mle(parse_flips("H" * 29 + "T" * 21))
