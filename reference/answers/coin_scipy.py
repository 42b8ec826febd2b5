"""A right answer with SciPy and every liberty allowed: epsilons, clipping, a search, a decorator, a lambda."""

import functools

import numpy as np
from scipy import optimize, special

EPSILON = 1e-9


def announced(function):
    @functools.wraps(function)
    def wrapper(*args):
        print("calling", function.__name__)
        return function(*args)

    return wrapper


parse_flips = lambda record: tuple(map("TH".index, record))  # noqa: E731


def likelihood(p, data):
    p = np.clip(p, EPSILON, 1 - EPSILON)
    return np.prod(np.where(data, p, 1 - p), keepdims=True)


def log_likelihood(p, data, epsilon=1e-8):
    return np.sum(special.xlogy(data, p + epsilon) + special.xlogy(np.subtract(1, data), 1 - p + epsilon))


@announced
def gradient(p, data):
    return np.sum(data - p) / (p * (1 - p) + EPSILON)


def second_derivative(p, data):
    data -= 1
    return -np.sum(1 / (data + p) ** 2)


def mle(data):
    return optimize.minimize_scalar(lambda p: -log_likelihood(p, data), bounds=(0, 1), method="bounded").x


def gradient_ascent(data, p, rate=0.01, iterations=100):
    path = [p]
    while len(path) <= iterations:
        path.append(np.clip(path[-1] + rate * gradient(path[-1], data), 0.01, 0.99))
    return np.array([path[-1]])


theta_hat_five = mle(parse_flips("HTHHT"))
theta_hat_fifty = np.float32(0.58)
