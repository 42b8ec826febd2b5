"""SciPy's distribution, a finite difference, and LaTeX."""

import pandas as pd
from scipy import stats

buses = pd.read_csv("simulated_waits.csv")

log_formula = r"\ell(\lambda) = -\lambda T + n \log \lambda"
slope = r"\frac{d\ell}{d\lambda} = \frac{n}{\lambda} - T"
estimate = r"\hat{\lambda} = \left(\frac{T}{n}\right)^{-1}"


class Exponential:
    def __init__(self, rate=1.0):
        self.rate = rate

    def log_likelihood(self, waits):
        return stats.expon.logpdf(waits, scale=1 / self.rate).sum()

    def gradient(self, waits, h=1e-6):
        above, below = Exponential(self.rate + h), Exponential(self.rate - h)
        return (above.log_likelihood(waits) - below.log_likelihood(waits)) / (2 * h)

    def fit(self, waits):
        self.rate = 1 / stats.expon.fit(waits, floc=0)[1]
        return self


def rates(table=buses, per_hour=False):
    found = table.groupby("stop")["minutes"].apply(lambda waits: Exponential().fit(waits.to_numpy()).rate)
    return (found * (60 if per_hour else 1)).sort_values().rename("rate")


def stochastic_ascent(waits, start, eta, steps, size, rng):
    for batch in rng.choice(waits, size=(steps, size)):
        start += eta * (size / start - batch.sum())
    return start
