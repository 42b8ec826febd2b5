"""Checks that students see once marks are published."""

from gradescope_utils.autograder_utils.decorators import weight


@weight(6)
def test_maximised_value(agree):
    """maximised gives what is maximised, and over what"""
    agree.maximised()


@weight(6)
def test_independence_value(agree):
    """independence gives what independence lets us do"""
    agree.independence()


@weight(8)
def test_run_likelihood_value(agree):
    """run_likelihood gives the likelihood of the seven flips"""
    agree.run_likelihood()


@weight(6)
def test_why_log_value(agree):
    """why_log gives why the log keeps the argmax"""
    agree.why_log()


@weight(6)
def test_same_peak_value(agree):
    """same_peak gives the changes that keep the argmax"""
    agree.same_peak()


@weight(11)
def test_coin_slope_value(agree):
    """coin_slope gives the slope of the log-likelihood"""
    agree.coin_slope()


@weight(10)
def test_coin_estimate_value(agree):
    """coin_estimate gives where the slope is 0"""
    agree.coin_estimate()


@weight(11)
def test_log_density_value(agree):
    """log_density gives the log of one observation's density"""
    agree.log_density()


@weight(6)
def test_noise_value(agree):
    """noise gives the assumption that gives least squares"""
    agree.noise()


@weight(10)
def test_best_variance_value(agree):
    """best_variance gives the variance with the highest likelihood"""
    agree.best_variance()
