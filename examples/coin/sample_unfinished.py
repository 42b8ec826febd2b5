"""A sample submission: it stops half way, and its log_likelihood passes only until the product underflows."""

import numpy as np


def parse_flips(text):
    return np.array([1 if c == "H" else 0 for c in text])


def likelihood(theta, flips):
    result = 1
    for flip in flips:
        result = result * (theta if flip else 1 - theta)
    return result


def log_likelihood(theta, flips):
    return np.log(likelihood(theta, flips))


def gradient(theta, flips):
    ...  # your code here


def second_derivative(theta, flips):
    ...  # your code here


def mle(flips):
    print(sum(flips) / len(flips))


def gradient_ascent(flips, theta0, step_size, n_steps):
    ...  # your code here


theta_hat_five = 0.6
theta_hat_fifty = ...  # your answer here
