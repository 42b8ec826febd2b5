"""Logistic regression: each label is a coin flip whose probability is the sigmoid of a score."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]


def scores(w: ArrayLike, X: ArrayLike) -> Vector:
    z: Vector = np.asarray(X, dtype=float) @ np.asarray(w)
    return z


def sigmoid(z: ArrayLike) -> Vector:
    """Turn scores into probabilities.

    z: an array of scores, of shape (n,).
    Returns an array of shape (n,), with a probability for each score.
    """
    p: Vector = np.exp(-np.logaddexp(0, np.negative(z)))  # 1 / (1 + exp(-z)), without overflow
    return p


def likelihood(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The probability of seeing exactly these labels, given the weights.

    w: the weights, of shape (d,).
    X: the inputs, of shape (n, d), with a row for each observation. Add no intercept.
    y: the labels, of shape (n,). Each is 0 or 1.
    Returns one number.
    """
    p = sigmoid(scores(w, X))
    return float(np.prod(np.where(y, p, 1 - p)))


def log_likelihood(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The natural log of the likelihood.

    w: shape (d,).  X: shape (n, d).  y: shape (n,), each 0 or 1.
    Returns one number, which is finite even for scores of several hundred, of either sign.
    """
    z = scores(w, X)
    return float(np.sum(np.asarray(y) * z - np.logaddexp(0, z)))


def gradient(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> Vector:
    """The gradient of the log-likelihood with respect to w.

    w: shape (d,).  X: shape (n, d).  y: shape (n,), each 0 or 1.
    Returns an array of shape (d,), with the slope along each weight.
    """
    slopes: Vector = np.transpose(X) @ (np.asarray(y) - sigmoid(scores(w, X)))
    return slopes


def gradient_ascent(X: ArrayLike, y: ArrayLike, w0: ArrayLike, step_size: float, n_steps: int) -> Vector:
    """Climb the log-likelihood from w0.

    X: shape (n, d).  y: shape (n,), each 0 or 1.
    w0: the weights to start from, of shape (d,).
    step_size: a positive number, the same for every update.
    n_steps: exactly how many updates to make, which may be 0.
    Returns the last weights, of shape (d,).
    """
    w = np.array(w0, dtype=float)
    for _ in range(n_steps):
        w = w + step_size * gradient(w, X, y)
    return w
