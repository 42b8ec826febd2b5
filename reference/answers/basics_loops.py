"""A right answer in plain Python."""

import math


def log_of_product(xs):
    total = 0
    for x in xs:
        total += math.log(x)
    return total


def joint_probability(ps):
    product = 1
    for i in range(len(ps)):
        product = product * ps[i]
    return product


def normal_pdf(x, mu, variance):
    sigma = variance**0.5
    z = (x - mu) / sigma
    return 1 / (sigma * math.sqrt(2 * math.pi)) * math.exp(-0.5 * z * z)


def normal_log_pdf(x, mu, variance):
    return -0.5 * (math.log(2 * math.pi) + math.log(variance) + (x - mu) ** 2 / variance)


def gradient_ascent(gradient, start, step_size, n_steps):
    while n_steps > 0:
        start += step_size * gradient(start)
        n_steps -= 1
    return start


def gradient_descent(gradient, start, step_size, n_steps):
    x = start
    for _ in range(n_steps):
        x -= step_size * gradient(x)
    return x
