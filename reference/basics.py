"""What maximum likelihood is built from: logs, independence, the normal density and optimisation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike


def log_of_product(xs: ArrayLike) -> float:
    """The natural log of the product of xs.

    xs: a non-empty array of positive numbers.
    Returns one number, which is finite and right even where the product is too small for a float.
    """
    return float(np.sum(np.log(xs)))


def joint_probability(ps: ArrayLike) -> float:
    """The probability that independent events all happen.

    ps: a non-empty array with the probability of each event, from 0 to 1 inclusive.
    Returns one number.
    """
    return float(np.prod(np.asarray(ps)))


def normal_pdf(x: float, mu: float, variance: float) -> float:
    """The density at x of a normal distribution.

    x: one number.
    mu: the mean.
    variance: the variance, which is positive. It is sigma squared, not sigma.
    Returns one number.
    """
    density: float = np.exp(-((x - mu) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    return density


def normal_log_pdf(x: float, mu: float, variance: float) -> float:
    """The natural log of the normal density at x.

    x: one number.
    mu: the mean.
    variance: the variance, which is positive. It is sigma squared, not sigma.
    Returns one number, which is finite and right even when x is very far from mu.
    """
    log_density: float = -np.log(2 * np.pi * variance) / 2 - (x - mu) ** 2 / (2 * variance)
    return log_density


def gradient_ascent(gradient: Callable[[float], float], start: float, step_size: float, n_steps: int) -> float:
    """Walk uphill from start.

    gradient: a function. gradient(x) is the slope at x.
    start: one number, where to begin.
    step_size: a positive number, the same for every update.
    n_steps: exactly how many updates to make, which may be 0.
    Returns one number: the last x.
    """
    x = start
    for _ in range(n_steps):
        x = x + step_size * gradient(x)
    return x


def gradient_descent(gradient: Callable[[float], float], start: float, step_size: float, n_steps: int) -> float:
    """Walk downhill from start.

    The arguments are those of gradient_ascent.
    Returns one number: the last x.
    """
    return gradient_ascent(gradient, start, -step_size, n_steps)
