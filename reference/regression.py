"""Linear regression as maximum likelihood: y = Xw + noise, where the noise is normal with mean 0."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]


def predict(w: ArrayLike, X: ArrayLike) -> Vector:
    """The model's prediction for each observation.

    w: the weights, of shape (d,).
    X: the inputs, of shape (n, d), with a row for each observation. Add no intercept.
    Returns an array of shape (n,).
    """
    predictions: Vector = np.asarray(X, dtype=float) @ np.asarray(w)
    return predictions


def residuals(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> Vector:
    errors: Vector = np.asarray(y, dtype=float) - predict(w, X)
    return errors


def rss(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The residual sum of squares.

    w: shape (d,).  X: shape (n, d).  y: the observed outputs, of shape (n,).
    Returns one number: a sum, not a mean.
    """
    return float(np.sum(residuals(w, X, y) ** 2))


def likelihood(w: ArrayLike, X: ArrayLike, y: ArrayLike, variance: float) -> float:
    """The joint density of all of y, given the weights.

    w: shape (d,).  X: shape (n, d).  y: shape (n,).
    variance: the variance of the noise, which is positive. It is sigma squared, not sigma.
    Returns one number.
    """
    densities = np.exp(-(residuals(w, X, y) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    return float(np.prod(densities))


def log_likelihood(w: ArrayLike, X: ArrayLike, y: ArrayLike, variance: float) -> float:
    """The natural log of the likelihood, with its constant term.

    w: shape (d,).  X: shape (n, d).  y: shape (n,).  variance: a positive number.
    Returns one number, which is finite and right even for thousands of rows.
    """
    n = np.size(y)
    total: float = -n / 2 * np.log(2 * np.pi * variance) - rss(w, X, y) / (2 * variance)
    return total


def gradient(w: ArrayLike, X: ArrayLike, y: ArrayLike, variance: float) -> Vector:
    """The gradient of the log-likelihood with respect to w.

    w: shape (d,).  X: shape (n, d).  y: shape (n,).  variance: a positive number.
    Returns an array of shape (d,), with the slope along each weight.
    """
    slopes: Vector = np.transpose(X) @ residuals(w, X, y) / variance
    return slopes


def gradient_ascent(
    X: ArrayLike, y: ArrayLike, variance: float, w0: ArrayLike, step_size: float, n_steps: int
) -> Vector:
    """Climb the log-likelihood from w0.

    X: shape (n, d).  y: shape (n,).  variance: a positive number.
    w0: the weights to start from, of shape (d,).
    step_size: a positive number, the same for every update.
    n_steps: exactly how many updates to make, which may be 0.
    Returns the last weights, of shape (d,).
    """
    w = np.array(w0, dtype=float)
    for _ in range(n_steps):
        w = w + step_size * gradient(w, X, y, variance)
    return w


def rss_gradient(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> Vector:
    slopes: Vector = -2 * np.transpose(X) @ residuals(w, X, y)
    return slopes


def gradient_descent(X: ArrayLike, y: ArrayLike, w0: ArrayLike, step_size: float, n_steps: int) -> Vector:
    """Descend the residual sum of squares from w0.

    The arguments are those of gradient_ascent, without the variance.
    Returns the last weights, of shape (d,).
    """
    w = np.array(w0, dtype=float)
    for _ in range(n_steps):
        w = w - step_size * rss_gradient(w, X, y)
    return w


def mle(X: ArrayLike, y: ArrayLike) -> Vector:
    """The weights that make y most likely: the least-squares solution.

    X: shape (n, d), of full rank, with more rows than columns. Add no intercept.
    y: shape (n,).
    Returns an array of shape (d,).
    """
    X = np.asarray(X, dtype=float)
    w: Vector = np.linalg.solve(X.T @ X, X.T @ np.asarray(y))
    return w


def variance_mle(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The variance that makes y most likely for these weights, which need not be the best ones.

    w: shape (d,).  X: shape (n, d).  y: shape (n,).
    Returns one number.
    """
    return rss(w, X, y) / np.size(y)
