"""Plain Python, with a loop for everything, and working as on paper."""

import math

import pandas as pd

log_formula = """
ln(λ^n e^(−λT))
= n ln λ − λT
"""
slope = "(n − λT)/λ"
estimate = """
n/λ − T = 0
n = λT
λ = n/T
"""


def rates(table, per_hour=False):
    seen = {}
    for stop, minutes in zip(table["stop"], table["minutes"], strict=True):
        seen.setdefault(stop, []).append(minutes / 60 if per_hour else minutes)
    return pd.Series({stop: len(waits) / sum(waits) for stop, waits in seen.items()})


class Exponential:
    def __init__(self, rate):
        self.rate = rate

    def log_likelihood(self, waits):
        return sum(math.log(self.rate) - self.rate * wait for wait in waits)

    def gradient(self, waits):
        return sum(1 / self.rate - wait for wait in waits)

    def fit(self, waits):
        low, high = 1e-6, 1e3
        for _ in range(60):
            self.rate = (low + high) / 2
            if self.gradient(waits) > 0:
                low = self.rate
            else:
                high = self.rate


def stochastic_ascent(waits, rate, step_size, n_steps, batch_size, rng):
    model = Exponential(rate)
    for _ in range(n_steps):
        batch = [waits[row] for row in rng.randint(len(waits), size=batch_size)]
        model.rate += step_size * model.gradient(batch)
    return model.rate
