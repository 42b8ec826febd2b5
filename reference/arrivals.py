"""Maximum likelihood for exponential waiting times."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

log_formula = "n log(lam) - lam T"
slope = "n/lam - T"
estimate = "n/T"


def rates(table: pd.DataFrame, per_hour: bool = False) -> pd.Series:
    """The maximum likelihood estimate of each stop's rate.

    table: a DataFrame with a row for each wait, in any order, and the columns "stop" and "minutes".
    per_hour: whether to give buses per hour, and not buses per minute.
    Returns a Series with one rate for each stop, labelled by the stop's name.
    """
    waits = table.groupby("stop")["minutes"]
    per_minute = waits.count() / waits.sum()
    return 60 * per_minute if per_hour else per_minute


class Exponential:
    """A model of waiting times, whose rate is in buses per minute."""

    def __init__(self, rate: float) -> None:
        self.rate = rate

    def log_likelihood(self, waits: NDArray[np.float64]) -> float:
        """The log-likelihood of self.rate.

        waits: a non-empty array of positive minutes.
        Returns one number, which is finite and right even for thousands of waits.
        """
        return float(len(waits) * np.log(self.rate) - self.rate * np.sum(waits))

    def gradient(self, waits: NDArray[np.float64]) -> float:
        """The slope of the log-likelihood at self.rate.

        waits: a non-empty array of positive minutes.
        Returns one number.
        """
        return float(len(waits) / self.rate - np.sum(waits))

    def fit(self, waits: NDArray[np.float64]) -> None:
        """Set self.rate to the maximum likelihood estimate for these waits.

        waits: a non-empty array of positive minutes.
        It need not return anything.
        """
        self.rate = float(len(waits) / np.sum(waits))


def stochastic_ascent(
    waits: NDArray[np.float64], rate: float, step_size: float, n_steps: int, batch_size: int, rng: np.random.RandomState
) -> float:
    """Climb the log-likelihood, with a new random batch for each update.

    waits: a non-empty array of positive minutes.
    rate: where to start, a positive number.
    step_size: a positive number, the same for every update.
    n_steps: exactly how many updates to make, which may be 0.
    batch_size: how many waits to draw for each update.
    rng: a np.random.RandomState, from which to draw the batches.
    Returns one number: the last rate.
    """
    for _ in range(n_steps):
        batch = rng.choice(waits, size=batch_size)
        rate = rate + step_size * Exponential(rate).gradient(batch)
    return rate
