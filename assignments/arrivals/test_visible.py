"""Checks that students see, on waits few enough to redo by hand."""

import numpy as np
import pandas as pd
from gradescope_utils.autograder_utils.decorators import weight

THREE_WAITS = np.array([2.0, 7.0, 3.0])
TWO_WAITS = np.array([0.5, 2.0])
TWO_STOPS = pd.DataFrame({"stop": ["Park", "Mill", "Park", "Mill", "Park"], "minutes": [2.0, 12.0, 7.0, 8.0, 3.0]})


@weight(0)
def test_log_formula_form(agree):
    """log_formula can be read as a formula"""
    agree.log_formula(form_only=True)


@weight(0)
def test_slope_form(agree):
    """slope can be read as a formula"""
    agree.slope(form_only=True)


@weight(0)
def test_estimate_form(agree):
    """estimate can be read as a formula"""
    agree.estimate(form_only=True)


@weight(4)
def test_rates_by_hand(agree):
    """rates of two stops, per minute and per hour"""
    agree.rates(TWO_STOPS)
    agree.rates(TWO_STOPS, per_hour=True)


@weight(3)
def test_Exponential_log_likelihood_by_hand(agree):
    """log_likelihood of a few waits, which leaves the rate as it is"""
    for rate, waits in [(0.4, THREE_WAITS), (3.0, TWO_WAITS)]:
        model = agree.Exponential(rate)
        model.log_likelihood(waits)
        agree(model.rate)


@weight(3)
def test_Exponential_gradient_by_hand(agree):
    """gradient for a few waits, which leaves the rate as it is"""
    for rate, waits in [(0.1, THREE_WAITS), (4.0, TWO_WAITS)]:
        model = agree.Exponential(rate)
        model.gradient(waits)
        agree(model.rate)


@weight(3)
def test_Exponential_fit_by_hand(agree):
    """fit sets the rate from a few waits"""
    for waits in (THREE_WAITS, TWO_WAITS):
        model = agree.Exponential(0.4)
        model.fit(waits)
        agree(model.rate)


@weight(5)
def test_stochastic_ascent_by_hand(agree):
    """stochastic_ascent after 1, 0, 2 and 3 updates"""
    for n_steps, seed in [(1, 11), (0, 12), (2, 13), (3, 14)]:  # so that no seed of a student's own can pass
        agree.stochastic_ascent(THREE_WAITS, 0.4, 0.01, n_steps, 2, np.random.RandomState(seed))
