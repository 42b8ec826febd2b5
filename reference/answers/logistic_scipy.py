"""A right answer with SciPy and every liberty allowed: clipping, columns, updates in place, other names."""

import numpy as np
from scipy import special

sigmoid = lambda scores: np.clip(special.expit(scores), 1e-9, 1 - 1e-9)  # noqa: E731


def margins(beta, A, labels):
    return (2 * labels - 1) * A.dot(beta)


def likelihood(beta, A, labels):
    return sigmoid(margins(beta, A, labels)).prod(keepdims=True)


def log_likelihood(beta, A, labels, penalty=0.0):
    return np.log(sigmoid(margins(beta, A, labels)) + 1e-15).sum() - penalty * beta @ beta


def gradient(beta, A, labels):
    return A.T @ (labels[:, None] - sigmoid(A @ beta[:, None]))


def gradient_ascent(A, labels, beta, rate=0.1, steps=100):
    for step in range(1, steps + 1):
        beta += rate * gradient(beta, A, labels).ravel()
        print(step, log_likelihood(beta, A, labels))
    return beta.tolist()
