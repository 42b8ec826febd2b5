"""Maximum likelihood for a coin that lands heads with probability theta."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def heads_and_tails(flips: ArrayLike) -> tuple[int, int]:
    heads = int(np.count_nonzero(flips))
    return heads, np.size(flips) - heads


def parse_flips(text: str) -> NDArray[np.int_]:
    """Turn a record of flips into numbers.

    text: a non-empty string of the capital letters H and T, such as "HHT".
    Returns an array with one entry for each letter, in order: 1 for H and 0 for T.
    """
    return np.array([letter == "H" for letter in text], dtype=int)


def likelihood(theta: float, flips: ArrayLike) -> float:
    """The probability of seeing exactly these flips, in this order.

    theta: the probability of heads, from 0 to 1 inclusive.
    flips: a non-empty array of 1 (heads) and 0 (tails).
    Returns one number.
    """
    heads, tails = heads_and_tails(flips)
    return theta**heads * (1 - theta) ** tails


def log_likelihood(theta: float, flips: ArrayLike) -> float:
    """The natural log of the likelihood.

    theta: the probability of heads, strictly between 0 and 1.
    flips: a non-empty array of 1 (heads) and 0 (tails).
    Returns one number, which is finite and right even for thousands of flips.
    """
    heads, tails = heads_and_tails(flips)
    total: float = heads * np.log(theta) + tails * np.log(1 - theta)
    return total


def gradient(theta: float, flips: ArrayLike) -> float:
    """The slope of the log-likelihood at theta.

    theta: the probability of heads, strictly between 0 and 1.
    flips: a non-empty array of 1 (heads) and 0 (tails).
    Returns one number.
    """
    heads, tails = heads_and_tails(flips)
    return heads / theta - tails / (1 - theta)


def second_derivative(theta: float, flips: ArrayLike) -> float:
    """The second derivative of the log-likelihood at theta: the slope of the gradient.

    theta: the probability of heads, strictly between 0 and 1.
    flips: a non-empty array of 1 (heads) and 0 (tails).
    Returns one number.
    """
    heads, tails = heads_and_tails(flips)
    return -heads / theta**2 - tails / (1 - theta) ** 2


def mle(flips: ArrayLike) -> float:
    """The theta that makes these flips most likely.

    flips: a non-empty array of 1 (heads) and 0 (tails), which may be all heads or all tails.
    Returns one number from 0 to 1.
    """
    heads, tails = heads_and_tails(flips)
    return heads / (heads + tails)


def gradient_ascent(flips: ArrayLike, theta0: float, step_size: float, n_steps: int) -> float:
    """Climb the log-likelihood from theta0.

    flips: a non-empty array of 1 (heads) and 0 (tails).
    theta0: where to start, strictly between 0 and 1.
    step_size: a positive number, the same for every update.
    n_steps: exactly how many updates to make, which may be 0.
    Returns one number: the last theta.
    """
    theta = theta0
    for _ in range(n_steps):
        theta = theta + step_size * gradient(theta, flips)
    return theta


theta_hat_five = mle(parse_flips("HTHHT"))
theta_hat_fifty = mle(parse_flips("H" * 29 + "T" * 21))
