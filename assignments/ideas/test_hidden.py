"""Checks that students see once marks are published."""

from gradescope_utils.autograder_utils.decorators import weight


@weight(6)
def test_maximised_value(agree):
    """maximised says what is maximised, and over what"""
    agree.maximised()


@weight(6)
def test_independence_value(agree):
    """independence says what independence lets us do"""
    agree.independence()


@weight(8)
def test_run_likelihood_value(agree):
    """run_likelihood is the likelihood of the seven flips"""
    agree.run_likelihood()


@weight(6)
def test_why_log_value(agree):
    """why_log says why the log keeps the argmax"""
    agree.why_log()


@weight(6)
def test_same_peak_value(agree):
    """same_peak lists the changes that keep the argmax"""
    agree.same_peak()


@weight(11)
def test_coin_slope_value(agree):
    """coin_slope is the slope of the log-likelihood"""
    agree.coin_slope()


@weight(10)
def test_coin_estimate_value(agree):
    """coin_estimate is where the slope is 0"""
    agree.coin_estimate()


@weight(11)
def test_log_density_value(agree):
    """log_density is the log of one observation's density"""
    agree.log_density()


@weight(6)
def test_noise_value(agree):
    """noise is the assumption behind least squares"""
    agree.noise()


@weight(10)
def test_best_variance_value(agree):
    """best_variance is the variance with the highest likelihood"""
    agree.best_variance()
