"""A sample submission: gradient_ascent never counts its steps, so it never ends. Only that question is lost."""

import numpy as np

parse_flips = lambda text: ["TH".index(c) for c in text]
likelihood = lambda p, x: p ** x.sum() * (1 - p) ** (1 - x).sum()
log_likelihood = lambda p, x: x.sum() * np.log(p) + (1 - x).sum() * np.log(1 - p)
gradient = lambda p, x: x.sum() / p - (1 - x).sum() / (1 - p)
second_derivative = lambda p, x: -x.sum() / p**2 - (1 - x).sum() / (1 - p) ** 2
mle = lambda x: x.sum() / x.size


def gradient_ascent(x, p, step_size, n_steps):
    done = 0
    while done < n_steps:
        p = p + step_size * gradient(p, x)
    return p


theta_hat_five = 0.6
theta_hat_fifty = 0.58
