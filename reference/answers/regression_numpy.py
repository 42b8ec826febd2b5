"""A right answer in NumPy, whose later questions call the earlier ones."""

import numpy as np


def predict(w, X):
    return X @ w


def rss(w, X, y):
    return np.sum((y - predict(w, X)) ** 2)


def likelihood(w, X, y, variance):
    residuals = y - predict(w, X)
    return np.prod(np.exp(-(residuals**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance))


def log_likelihood(w, X, y, variance):
    n = len(y)
    return -n / 2 * np.log(2 * np.pi * variance) - rss(w, X, y) / (2 * variance)


def gradient(w, X, y, variance):
    return X.T @ (y - predict(w, X)) / variance


def gradient_ascent(X, y, variance, w0, step_size, n_steps):
    w = w0
    for _ in range(n_steps):
        w = w + step_size * gradient(w, X, y, variance)
    return w


def gradient_descent(X, y, w0, step_size, n_steps):
    w = w0
    for _ in range(n_steps):
        w = w + step_size * 2 * X.T @ (y - predict(w, X))
    return w


def mle(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def variance_mle(w, X, y):
    return rss(w, X, y) / len(y)
