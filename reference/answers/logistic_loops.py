"""A right answer in plain Python, one row at a time."""

import math


def scores(w, X):
    return [sum(row[j] * w[j] for j in range(len(w))) for row in X]


def sigmoid(z):
    return [1 / (1 + math.exp(-score)) for score in z]


def likelihood(w, X, y):
    product = 1
    for p, label in zip(sigmoid(scores(w, X)), y, strict=True):
        product *= p if label == 1 else 1 - p
    return product


def log_likelihood(w, X, y):
    total = 0
    for z, label in zip(scores(w, X), y, strict=True):
        total += label * z - max(z, 0) - math.log(1 + math.exp(-abs(z)))
    return total


def gradient(w, X, y):
    p = sigmoid(scores(w, X))
    slopes = [0] * len(w)
    for i in range(len(y)):
        for j in range(len(w)):
            slopes[j] += X[i][j] * (y[i] - p[i])
    return slopes


def gradient_ascent(X, y, w0, step_size, n_steps):
    w = list(w0)
    for _ in range(n_steps):
        w = [weight + step_size * slope for weight, slope in zip(w, gradient(w, X, y), strict=True)]
    return w
