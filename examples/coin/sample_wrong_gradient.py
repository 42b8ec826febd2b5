"""A sample submission: gradient has a sign wrong. The loop that calls it is right, and keeps its marks."""

from math import log


def count(flips):
    heads = sum(flips)
    return heads, len(flips) - heads


def parse_flips(text):
    return [int(letter == "H") for letter in text]


def likelihood(theta, flips):
    heads, tails = count(flips)
    return theta**heads * (1 - theta) ** tails


def log_likelihood(theta, flips):
    heads, tails = count(flips)
    return heads * log(theta) + tails * log(1 - theta)


def gradient(theta, flips):
    heads, tails = count(flips)
    return heads / theta + tails / (1 - theta)


def second_derivative(theta, flips):
    heads, tails = count(flips)
    return -heads / theta**2 - tails / (1 - theta) ** 2


def mle(flips):
    return sum(flips) / len(flips)


def gradient_ascent(flips, theta0, step_size, n_steps):
    guess = theta0
    for step in range(n_steps):
        guess = guess + step_size * gradient(guess, flips)
    return guess


theta_hat_five = 3 / 5
theta_hat_fifty = 29 / 50
