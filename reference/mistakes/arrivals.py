"""Known wrong answers to the arrivals assignment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import log

from mlegrade import Mistake

from .. import arrivals

Formula = Callable[[Any, Any, Any], Any]  # of the rate, the number of waits and their total


def methods(log_likelihood: Formula | None = None, gradient: Formula | None = None, fit: Formula | None = None) -> Any:
    """Methods of Exponential that use these formulas."""

    def reading(formula: Formula) -> Callable[[Any, Any], Any]:
        return lambda self, waits: formula(self.rate, len(waits), np.sum(waits))

    def setting(formula: Formula) -> Callable[[Any, Any], None]:
        return lambda self, waits: setattr(self, "rate", reading(formula)(self, waits))

    made = {
        "Exponential.log_likelihood": log_likelihood and reading(log_likelihood),
        "Exponential.gradient": gradient and reading(gradient),
        "Exponential.fit": fit and setting(fit),
    }
    return {name: method for name, method in made.items() if method}


def by_stop(formula: Callable[[Any, Any], Any], hourly: float = 60) -> Callable[..., Any]:
    """A `rates` that uses this formula of each stop's waits and the whole table."""

    def rates(table: Any, per_hour: bool = False) -> Any:
        return formula(table.groupby("stop")["minutes"], table) * (hourly if per_hour else 1)

    return rates


def slope(rate: float, batch: Any) -> float:
    return arrivals.Exponential(rate).gradient(batch)


def fresh_batches(waits: Any, n_steps: int, size: int, rng: Any) -> list[Any]:
    return [rng.choice(waits, size=size) for _ in range(n_steps)]


def ascent(
    batches: Callable[[Any, int, int, Any], list[Any]] = fresh_batches, direction: Callable[[float, Any], float] = slope
) -> Callable[..., float]:
    """A `stochastic_ascent` with other batches, or another direction for each step."""

    def climb(waits: Any, rate: float, step_size: float, n_steps: int, batch_size: int, rng: Any) -> float:
        for batch in batches(waits, n_steps, batch_size, rng):
            rate += step_size * direction(rate, batch)
        return rate

    return climb


MISTAKES = [
    Mistake(
        "log-rate-once",
        "The factor λ is counted once. Every wait has its own density, so every wait brings one.",
        log_formula="log(λ) - λT",
        slope="1/λ - T",
        estimate="1/T",
        **methods(lambda r, n, t: log(r) - r * t, lambda r, n, t: 1 / r - t),
    ),
    Mistake(
        "one-bus",
        "This is the rate if one bus came in all that time. The number of waits is missing.",
        rates=by_stop(lambda waits, table: 1 / waits.sum()),
        **methods(fit=lambda r, n, t: 1 / t),
    ),
    Mistake(
        "total-n-times",
        "The total is counted n times. It already adds up all of the waits.",
        log_formula="n log(λ) - nλT",
        slope="n/λ - nT",
        **methods(lambda r, n, t: n * (log(r) - r * t), lambda r, n, t: n / r - n * t),
    ),
    Mistake(
        "exponent-sign",
        "The minus sign in the density's exponent is lost. A longer wait must be less likely.",
        log_formula="n log(λ) + λT",
        slope="n/λ + T",
        estimate="-n/T",
        **methods(lambda r, n, t: n * log(r) + r * t, lambda r, n, t: n / r + t),
    ),
    Mistake(
        "not-logged",
        "This is the likelihood itself. The question asks for its log.",
        log_formula="λ^n exp(-λT)",
        **methods(lambda r, n, t: r**n * np.exp(-r * t)),
    ),
    Mistake(
        "log-of-product",
        "The densities are multiplied before the log is taken. With many waits the product becomes exactly 0.",
        **methods(lambda r, n, t: log(r**n * np.exp(-r * t))),
    ),
    Mistake(
        "rate-left-in",
        "The second term still has its λ. The slope of λ times a constant is that constant.",
        slope="n/λ - λT",
        **methods(gradient=lambda r, n, t: n / r - r * t),
    ),
    Mistake(
        "total-dropped",
        "The term with the total wait is missing. It has a λ in it, so its slope is not 0.",
        slope="n/λ",
        **methods(gradient=lambda r, n, t: n / r),
    ),
    Mistake(
        "mean-wait",
        "This is the mean wait, in minutes per bus. A rate is the other way up: long waits mean a low rate.",
        estimate="T/n",
        rates=by_stop(lambda waits, table: waits.mean()),
        **methods(fit=lambda r, n, t: t / n),
    ),
    Mistake(
        "rate-as-scale",
        "The rate is used as if it were the mean wait. SciPy's and NumPy's `scale` is 1 / rate.",
        **methods(lambda r, n, t: -n * log(r) - t / r),
    ),
    Mistake(
        "mean-of-reciprocals",
        "This averages 1 / wait, which one short wait can make huge. Your formula uses the waits' total.",
        rates=by_stop(lambda waits, table: waits.agg(lambda minutes: np.mean(1 / minutes))),
        **{"Exponential.fit": lambda self, waits: setattr(self, "rate", np.mean(1 / waits))},
    ),
    Mistake(
        "all-rows-counted",
        "n is the number of rows in the whole table. Each stop has its own number of waits.",
        rates=by_stop(lambda waits, table: len(table) / waits.sum()),
    ),
    Mistake(
        "per-hour-ignored",
        "The rates are per minute even when `per_hour` is true.",
        rates=by_stop(lambda waits, table: 1 / waits.mean(), hourly=1),
    ),
    Mistake(
        "per-hour-divided",
        "The hourly rates are divided by 60. More buses come in an hour than in a minute.",
        rates=by_stop(lambda waits, table: 1 / waits.mean(), hourly=1 / 60),
    ),
    Mistake(
        "rate-not-stored",
        "`fit` leaves `self.rate` as it was. Returning the estimate, or calling it plain `rate`, does not store it.",
        **methods(fit=lambda r, n, t: r),
    ),
    Mistake(
        "downhill",
        "The steps go against the slope, which is descent. To climb, add the step.",
        stochastic_ascent=ascent(direction=lambda rate, batch: -slope(rate, batch)),
    ),
    Mistake(
        "batch-mean",
        "The slope is averaged over the batch. Here it is the sum.",
        stochastic_ascent=ascent(direction=lambda rate, batch: slope(rate, batch) / len(batch)),
    ),
    Mistake(
        "one-batch",
        "One batch is used for every update, so the climb fits only those few waits. Draw a new one each time.",
        stochastic_ascent=ascent(lambda waits, n_steps, size, rng: [rng.choice(waits, size=size)] * n_steps),
    ),
    Mistake(
        "no-batches",
        "Every update uses all of the waits. Both the number of waits and their total should be the batch's.",
        stochastic_ascent=ascent(lambda waits, n_steps, size, rng: [waits] * n_steps),
    ),
    Mistake(
        "without-replacement",
        "The batches are drawn without replacement. That is a fair method, but here the same wait may come up twice.",
        stochastic_ascent=ascent(
            lambda waits, n_steps, size, rng: [rng.choice(waits, size, replace=False) for _ in range(n_steps)]
        ),
    ),
    Mistake(
        "step-too-few",
        "There is one update too few. Make exactly `n_steps` of them.",
        stochastic_ascent=ascent(lambda waits, n_steps, size, rng: fresh_batches(waits, n_steps - 1, size, rng)),
    ),
    Mistake(
        "step-too-many",
        "There is one update too many. With `n_steps` of 0, the rate should come back unchanged.",
        stochastic_ascent=ascent(lambda waits, n_steps, size, rng: fresh_batches(waits, n_steps + 1, size, rng)),
    ),
]
