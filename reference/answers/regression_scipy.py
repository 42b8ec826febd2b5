"""A right answer with SciPy and every liberty allowed: columns, an epsilon, updates in place, other names."""

import numpy as np
from scipy import linalg

predict = lambda beta, A: A.dot(np.reshape(beta, (-1, 1)))  # noqa: E731


def errors(beta, A, b):
    return b.reshape(-1, 1) - predict(beta, A)


def densities(beta, A, b, s2):
    return (2 * np.pi * s2) ** -0.5 * np.exp(errors(beta, A, b) ** 2 / s2 / -2)


def rss(beta, A, b):
    return errors(beta, A, b).T @ errors(beta, A, b)


def likelihood(beta, A, b, s2=1.0):
    return densities(beta, A, b, s2).prod(axis=0)


def log_likelihood(beta, A, b, s2=1.0, epsilon=1e-8):
    return np.log(densities(beta, A, b, s2) + epsilon).sum()


def gradient(beta, A, b, s2=1.0):
    return errors(beta, A, b).T @ A / s2


def gradient_ascent(A, b, s2, beta, rate, steps, verbose=True):
    for step in range(steps):
        beta += rate * gradient(beta, A, b, s2).ravel()
        if verbose:
            print(step, beta)
    return beta


def gradient_descent(A, b, beta, rate, steps):
    return tuple(gradient_ascent(A, b, 1, beta, 2 * rate, steps, verbose=False))


def mle(A, b, ridge=1e-8):
    return linalg.solve(A.T @ A + ridge * np.eye(A.shape[1]), A.T @ b[:, None])


def variance_mle(beta, A, b):
    return np.mean(np.square(errors(beta, A, b)))
