"""Checks that students see. They say only whether an answer can be read, so guessing gains nothing."""

from gradescope_utils.autograder_utils.decorators import weight


@weight(0)
def test_maximised_form(agree):
    """maximised is one of the choices"""
    agree.maximised(form_only=True)


@weight(0)
def test_independence_form(agree):
    """independence is one of the choices"""
    agree.independence(form_only=True)


@weight(0)
def test_run_likelihood_form(agree):
    """run_likelihood can be read as a formula"""
    agree.run_likelihood(form_only=True)


@weight(0)
def test_why_log_form(agree):
    """why_log is one of the choices"""
    agree.why_log(form_only=True)


@weight(0)
def test_same_peak_form(agree):
    """same_peak is a list of the choices"""
    agree.same_peak(form_only=True)


@weight(0)
def test_coin_slope_form(agree):
    """coin_slope can be read as a formula"""
    agree.coin_slope(form_only=True)


@weight(0)
def test_coin_estimate_form(agree):
    """coin_estimate can be read as a formula"""
    agree.coin_estimate(form_only=True)


@weight(0)
def test_log_density_form(agree):
    """log_density can be read as a formula"""
    agree.log_density(form_only=True)


@weight(0)
def test_noise_form(agree):
    """noise is one of the choices"""
    agree.noise(form_only=True)


@weight(0)
def test_best_variance_form(agree):
    """best_variance can be read as a formula"""
    agree.best_variance(form_only=True)
