"""Checks that students see once marks are published."""

from pathlib import Path

import numpy as np
import pandas as pd
from gradescope_utils.autograder_utils.decorators import weight

# Ranges for the rate. The waits' own rate is about 0.25, so the slope is never near 0 by chance.
LOW, HIGH = (0.05, 0.1), (0.6, 0.8)


def waits_of(rng, n):
    return 1 + rng.exponential(3, size=n)


def table_of(rng, **counts):
    """Each stop's waits, with the rows mixed."""
    stops = rng.permutation(np.repeat(list(counts), list(counts.values())))
    return pd.DataFrame({"stop": stops.tolist(), "minutes": waits_of(rng, len(stops))})


def generator(rng):
    return np.random.RandomState(rng.randint(1_000_000))


@weight(8)
def test_log_formula_value(agree):
    """log_formula is the log-likelihood"""
    agree.log_formula()


@weight(6)
def test_slope_value(agree):
    """slope is the slope of the log-likelihood"""
    agree.slope()


@weight(6)
def test_estimate_value(agree):
    """estimate is the rate at which the slope is 0"""
    agree.estimate()


@weight(8)
def test_rates_per_minute(agree, rng):
    """rates of the course's stops, and of others"""
    agree.rates(pd.read_csv(Path(__file__).with_name("simulated_waits.csv")))
    agree.rates(table_of(rng, Zoo=7, Abbey=12, Quay=1))
    agree.rates(table_of(rng, Bridge=5), per_hour=False)


@weight(4)
def test_rates_per_hour(agree, rng):
    """rates in buses per hour"""
    agree.rates(table_of(rng, Tower=9, Castle=4, Green=15, Ferry=6), per_hour=True)


@weight(6)
def test_Exponential_log_likelihood_of_any_waits(agree, rng):
    """log_likelihood follows the model's rate"""
    model = agree.Exponential(rng.uniform(*LOW))
    model.log_likelihood(waits_of(rng, 4))
    model.log_likelihood(waits_of(rng, 1))
    model.rate = rng.uniform(1.3, 1.6)
    model.log_likelihood(rng.uniform(0.3, 1.2, size=6))


@weight(3)
def test_Exponential_log_likelihood_of_many_waits(agree, rng):
    """log_likelihood stays finite for 3,000 waits"""
    agree.Exponential(rng.uniform(*HIGH)).log_likelihood(waits_of(rng, 3000))


@weight(7)
def test_Exponential_gradient_around_the_peak(agree, rng):
    """gradient below, above and at the estimate"""
    waits = waits_of(rng, 23)
    model = agree.Exponential(rng.uniform(*LOW))
    model.gradient(waits)
    model.gradient(waits_of(rng, 2))  # at the same rate, which it must have left alone
    model.rate = rng.uniform(*HIGH)
    model.gradient(waits_of(rng, 8))
    model.rate = float(1 / waits.mean())
    model.gradient(waits, scale=float(waits.sum()))


@weight(7)
def test_Exponential_fit_again_and_again(agree, rng):
    """fit replaces the rate each time that it is called"""
    model = agree.Exponential(rng.uniform(*HIGH))
    for n in (17, 1, 140):
        model.fit(waits_of(rng, n))
        agree(model.rate)


@weight(7)
def test_stochastic_ascent_from_above(agree, rng):
    """stochastic_ascent from above the estimate, after 0, 1 and 7 updates"""
    waits, rate = waits_of(rng, 30), rng.uniform(*HIGH)
    for n_steps in (0, 1, 7):
        agree.stochastic_ascent(waits, rate, 0.002, n_steps, 5, generator(rng))


@weight(6)
def test_stochastic_ascent_from_below(agree, rng):
    """stochastic_ascent from below the estimate, after 2, 5 and 24 updates"""
    waits, rate = waits_of(rng, 13), rng.uniform(*LOW)
    for n_steps, batch_size in [(2, 8), (5, 1), (24, 3)]:
        agree.stochastic_ascent(waits, rate, 0.0005, n_steps, batch_size, generator(rng))
