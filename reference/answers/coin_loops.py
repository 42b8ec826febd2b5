"""A right answer in plain Python, one flip at a time."""

import math


def parse_flips(text):
    flips = []
    for letter in text:
        if letter == "H":
            flips.append(1)
        else:
            flips.append(0)
    return flips


def likelihood(theta, flips):
    product = 1
    for flip in flips:
        product *= theta if flip == 1 else 1 - theta
    return product


def log_likelihood(theta, flips):
    total = 0
    for flip in flips:
        total += math.log(theta) if flip == 1 else math.log(1 - theta)
    return total


def gradient(theta, flips):
    total = 0
    for i in range(len(flips)):
        if flips[i] == 1:
            total += 1 / theta
        else:
            total -= 1 / (1 - theta)
    return total


def second_derivative(theta, flips):
    total = 0
    for flip in flips:
        total -= 1 / theta**2 if flip == 1 else 1 / (1 - theta) ** 2
    return total


def mle(flips):
    return sum(flips) / len(flips)


def gradient_ascent(flips, theta0, step_size, n_steps):
    theta = theta0
    done = 0
    while done < n_steps:
        theta += step_size * gradient(theta, flips)
        done += 1
    return theta


theta_hat_five = 3 / 5
theta_hat_fifty = 29 / 50
