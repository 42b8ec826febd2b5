"""A right answer in plain Python, one row at a time."""

import math


def predict(w, X):
    return [sum(row[j] * w[j] for j in range(len(w))) for row in X]


def rss(w, X, y):
    predictions = predict(w, X)
    total = 0
    for i in range(len(y)):
        total += (y[i] - predictions[i]) ** 2
    return total


def likelihood(w, X, y, variance):
    product = 1
    for observed, mean in zip(y, predict(w, X), strict=True):
        product *= math.exp(-((observed - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    return product


def log_likelihood(w, X, y, variance):
    total = 0
    for observed, mean in zip(y, predict(w, X), strict=True):
        total -= math.log(2 * math.pi * variance) / 2 + (observed - mean) ** 2 / (2 * variance)
    return total


def gradient(w, X, y, variance):
    predictions = predict(w, X)
    return [sum(X[i][j] * (y[i] - predictions[i]) for i in range(len(y))) / variance for j in range(len(w))]


def gradient_ascent(X, y, variance, w0, step_size, n_steps):
    w = list(w0)
    for _ in range(n_steps):
        slopes = gradient(w, X, y, variance)
        for j in range(len(w)):
            w[j] += step_size * slopes[j]
    return w


def gradient_descent(X, y, w0, step_size, n_steps):
    return gradient_ascent(X, y, 0.5, w0, step_size, n_steps)


def mle(X, y):
    columns = X.T.tolist()
    rows = [predict(column, [*columns, y]) for column in columns]  # the normal equations
    for i, pivot in enumerate(rows):
        pivot[:] = [value / pivot[i] for value in pivot]
        for row in rows:
            if row is not pivot:
                row[:] = [value - row[i] * scaled for value, scaled in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


def variance_mle(w, X, y):
    return rss(w, X, y) / len(X)
