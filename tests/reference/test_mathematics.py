"""Each reference against things that were written elsewhere: SciPy, LAPACK, finite differences, the lecture."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, special, stats

from reference import basics, coin, logistic, regression


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.RandomState(request.param)


def slope(function, at):
    """By central differences, along each component."""
    if np.isscalar(at):
        return (function(at + 1e-6) - function(at - 1e-6)) / 2e-6
    return np.array([(function(at + step) - function(at - step)) / 2e-6 for step in 1e-6 * np.eye(len(at))])


def exactly(value):
    return approx(value, rel=1e-9, abs=0)


def test_products(rng):
    ps = rng.uniform(0.05, 0.95, size=30)
    assert basics.joint_probability(ps) == exactly(math.prod(ps))
    assert basics.log_of_product(ps) == exactly(math.log(math.prod(ps)))
    assert basics.log_of_product(np.tile(ps, 100)) == exactly(3000 * math.log(stats.gmean(ps)))


def test_normal_density(rng):
    x, mu, variance = rng.normal(), rng.normal(), rng.uniform(0.2, 9)
    normal = stats.norm(mu, variance**0.5)
    assert basics.normal_pdf(x, mu, variance) == exactly(normal.pdf(x))
    assert integrate.quad(basics.normal_pdf, -np.inf, np.inf, (mu, variance))[0] == approx(1)
    for point in (x, x + 500):
        assert basics.normal_log_pdf(point, mu, variance) == exactly(normal.logpdf(point))


@pytest.mark.parametrize("n_steps", [0, 1, 2, 9])
def test_on_a_parabola_each_update_shrinks_the_gap_by_one_factor(n_steps):
    expected = exactly(3 - 5 * 0.8**n_steps)
    assert basics.gradient_ascent(lambda x: 6 - 2 * x, -2.0, 0.1, n_steps) == expected
    assert basics.gradient_descent(lambda x: 2 * x - 6, -2.0, 0.1, n_steps) == expected


def test_the_lectures_coin():
    flips = coin.parse_flips("HTHHT")
    assert list(flips) == [1, 0, 1, 1, 0]
    assert coin.mle(flips) == coin.theta_hat_five == exactly(0.6)
    assert coin.likelihood(0.6, flips) == exactly(0.03456)
    assert coin.theta_hat_fifty == exactly(0.58)
    assert coin.gradient_ascent(flips, 0.2, 0.01, 1) == exactly(0.2 + 0.01 * (15 - 2.5))
    assert coin.gradient_ascent(flips, 0.2, 0.01, 500) == exactly(0.6)


def test_coin(rng):
    theta, flips = rng.uniform(0.1, 0.9), rng.binomial(1, 0.4, size=40)
    assert coin.likelihood(theta, flips) == exactly(stats.bernoulli.pmf(flips, theta).prod())
    for some in (flips, np.tile(flips, 100)):
        assert coin.log_likelihood(theta, some) == exactly(stats.bernoulli.logpmf(some, theta).sum())
    assert coin.gradient(theta, flips) == approx(slope(lambda at: coin.log_likelihood(at, flips), theta))
    assert coin.second_derivative(theta, flips) == approx(slope(lambda at: coin.gradient(at, flips), theta))
    search = optimize.minimize_scalar(lambda at: -stats.bernoulli.logpmf(flips, at).sum(), bounds=(0.01, 0.99))
    assert coin.mle(flips) == approx(search.x, abs=1e-4)


@pytest.mark.parametrize("theta", [0.0, 1.0])
@pytest.mark.parametrize("flips", [[1, 1], [0, 0], [1, 0]])
def test_coin_at_the_ends(theta, flips):
    assert coin.likelihood(theta, flips) == stats.bernoulli.pmf(flips, theta).prod()
    assert coin.mle(flips) == np.mean(flips)


def test_regression(rng):
    w, X, y, variance = rng.normal(size=3), rng.normal(size=(12, 3)), rng.normal(size=12), rng.uniform(2, 5)
    means = [math.fsum(row * w) for row in X]
    noise = stats.multivariate_normal(means, variance * np.eye(12))
    assert regression.predict(w, X) == exactly(means)
    assert regression.rss(w, X, y) == exactly(math.dist(y, means) ** 2)
    assert regression.likelihood(w, X, y, variance) == exactly(noise.pdf(y))
    assert regression.log_likelihood(w, X, y, variance) == exactly(noise.logpdf(y))
    many = np.tile(X, (300, 1)), np.tile(y, 300)
    assert regression.log_likelihood(w, *many, variance) == exactly(300 * noise.logpdf(y))
    assert regression.variance_mle(w, X, y) == exactly(stats.norm.fit(y - means, floc=0)[1] ** 2)
    uphill = slope(lambda at: regression.log_likelihood(at, X, y, variance), w)
    assert regression.gradient(w, X, y, variance) == approx(uphill, abs=1e-6)
    assert regression.gradient_ascent(X, y, variance, w, 0.01, 1) == approx(w + 0.01 * uphill)
    downhill = -slope(lambda at: regression.rss(at, X, y), w)
    assert regression.gradient_descent(X, y, w, 0.01, 1) == approx(w + 0.01 * downhill)


def test_ascent_and_descent_reach_least_squares_whatever_the_variance(rng):
    start, X, y = rng.normal(size=3), rng.normal(size=(40, 3)), rng.normal(size=40)
    best = approx(np.linalg.lstsq(X, y, rcond=None)[0])
    assert regression.mle(X, y) == best
    assert regression.gradient_descent(X, y, start, 0.005, 200) == best
    for variance in (0.3, 7.0):
        assert regression.gradient_ascent(X, y, variance, start, 0.01 * variance, 200) == best


def test_logistic(rng):
    w, X, y = rng.normal(size=3), rng.normal(size=(40, 3)), rng.binomial(1, 0.4, size=40)
    for scores in (X @ w, 150 * X @ w):
        assert logistic.sigmoid(scores) == approx(special.expit(scores), rel=1e-9, abs=1e-300)
    assert logistic.likelihood(w, X, y) == exactly(stats.bernoulli.pmf(y, special.expit(X @ w)).prod())

    def height(at):
        return special.log_expit((2 * y - 1) * (X @ at)).sum()

    for weights in (w, 400 * w):
        assert logistic.log_likelihood(weights, X, y) == exactly(height(weights))
    assert logistic.gradient(w, X, y) == approx(slope(height, w), abs=1e-6)
    assert logistic.gradient_ascent(X, y, w, 0.05, 1) == approx(w + 0.05 * slope(height, w))
    best = optimize.minimize(lambda at: -height(at), w).x
    assert logistic.gradient_ascent(X, y, w, 0.05, 300) == approx(best, abs=1e-4)
