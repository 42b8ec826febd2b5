"""A right answer in NumPy, whose later questions call the earlier ones."""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def likelihood(w, X, y):
    p = sigmoid(X @ w)
    return np.prod(p**y * (1 - p) ** (1 - y))


def log_likelihood(w, X, y):
    z = X @ w
    return np.sum(y * z - np.logaddexp(0, z))


def gradient(w, X, y):
    return X.T @ (y - sigmoid(X @ w))


def gradient_ascent(X, y, w0, step_size, n_steps):
    w = w0
    for _ in range(n_steps):
        w = w + step_size * gradient(w, X, y)
    return w
