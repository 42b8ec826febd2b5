"""A right answer with SciPy and every liberty allowed: epsilons, recursion, a cache, lambdas, other names."""

import functools

import numpy as np
from scipy import special


def log_of_product(values, epsilon=1e-8):
    values += epsilon
    return special.xlogy(1, values).sum(keepdims=True)


joint_probability = lambda chances: np.exp(log_of_product(chances, 1e-12))  # noqa: E731


def normal_pdf(point, mean=0, var=1):
    return np.exp(normal_log_pdf(point, mean, var))


@functools.cache
def normal_log_pdf(point, mean=0, var=1):
    return -special.gammaln(0.5) - np.log(2 * var + 1e-9) / 2 - np.square(point - mean) / var / 2


def gradient_ascent(f, x, rate=0.1, steps=100):
    print("at", x)
    return gradient_ascent(f, x + rate * f(x), rate, steps - 1) if steps else np.array([x])


def gradient_descent(f, x, rate=0.1, steps=100):
    return gradient_ascent(lambda point: -f(point), x, rate, steps)
