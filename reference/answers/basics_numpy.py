"""A right answer in NumPy, whose later questions call the earlier ones."""

import numpy as np


def log_of_product(xs):
    return np.sum(np.log(xs))


def joint_probability(ps):
    return np.prod(ps)


def normal_pdf(x, mu, variance):
    return np.exp(-((x - mu) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def normal_log_pdf(x, mu, variance):
    return -0.5 * np.log(2 * np.pi * variance) - (x - mu) ** 2 / (2 * variance)


def gradient_ascent(gradient, start, step_size, n_steps):
    x = start
    for _ in range(n_steps):
        x = x + step_size * gradient(x)
    return x


def gradient_descent(gradient, start, step_size, n_steps):
    return gradient_ascent(gradient, start, -step_size, n_steps)
