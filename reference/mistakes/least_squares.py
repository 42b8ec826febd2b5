"""Known wrong answers to least_squares. Other wrong formulas have their faulty part marked."""

import math
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from mlegrade import Mistake

Array = NDArray[np.float64]

SQUARES = "sum_i (y_i - w^T x_i)^2"
DENSITY = "exp(-(y_i - w^T x_i)^2/(2σ^2)) / sqrt(2πσ^2)"


def picks(having: str, lacking: str) -> tuple[set[str], ...]:
    """Every answer to harmless that has all of some choices and none of others."""
    free = [choice for choice in "abcde" if choice not in having + lacking]
    answers = ({*having, *extra} for size in range(len(free) + 1) for extra in combinations(free, size))
    return tuple(answer for answer in answers if answer)


def bell(misses: Array, variance: float) -> Array:
    return np.exp(-(misses**2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)


def curve(along: Array, heights: Array) -> Axes:
    _, axes = plt.subplots()
    axes.plot(along, heights)
    axes.set(xlabel="along", ylabel="height")
    return axes


def density_with_sigma_for_variance(mu: float, variance: float) -> Axes:
    zs = np.linspace(mu - 4 * variance, mu + 4 * variance, 200)
    return curve(zs, bell(zs - mu, variance**2))


MISTAKES = [
    Mistake(
        "variance-for-sigma",
        "The variance is used as if it were σ. It is σ² already.",
        draw_density=density_with_sigma_for_variance,
        draw_likelihood=lambda ws, xs, ys, variance: curve(ws, bell(ys - np.outer(ws, xs), variance**2).prod(axis=1)),
    ),
    Mistake(
        "densities-added",
        "The densities are added. All of the observations happened together, and each one makes the whole less likely.",
        likelihood=f"sum_i {DENSITY}",
        draw_likelihood=lambda ws, xs, ys, variance: curve(ws, bell(ys - np.outer(ws, xs), variance).sum(axis=1)),
    ),
    Mistake(
        "log-too-soon",
        "This is the log of the likelihood. The question asks for the likelihood itself.",
        likelihood=f"sum_i log({DENSITY})",
        draw_likelihood=lambda ws, xs, ys, variance: curve(ws, np.log(bell(ys - np.outer(ws, xs), variance)).sum(1)),
    ),
    Mistake(
        "one-observation",
        "This is for one observation. The question is about all n of them.",
        likelihood=DENSITY,
        log_likelihood=f"log({DENSITY})",
    ),
    Mistake(
        "constant-once",
        "The part of the density that has no w in it is counted once. Every observation brings its own.",
        likelihood=f"exp(-{SQUARES}/(2σ^2)) / sqrt(2πσ^2)",
        log_likelihood=f"-log(2πσ^2)/2 - {SQUARES}/(2σ^2)",
    ),
    Mistake(
        "constant-dropped",
        "A part with no w in it is missing. It would not move the peak, but this question asks for all of it.",
        likelihood=f"exp(-{SQUARES}/(2σ^2))",
        log_likelihood=(f"-{SQUARES}/(2σ^2)", f"-n log(σ) - {SQUARES}/(2σ^2)"),
    ),
    Mistake(
        "small-term",
        "A term that changes with w tilts the curve, however small it is, and that can move the peak.",
        harmless=picks(having="b", lacking=""),
    ),
    Mistake(
        "negative-factor",
        "A negative factor turns the curve upside down, so what was its peak is no longer its highest point.",
        harmless=picks(having="d", lacking="b"),
    ),
    Mistake(
        "too-careful",
        "More changes are safe than these. Sketch a hill, and draw what each change does to it.",
        harmless=tuple(answer for answer in picks(having="", lacking="bd") if len(answer) < 3),
    ),
    Mistake(
        "highest-for-lowest",
        "This is highest at the most likely weights. The question asks for a function that is lowest there.",
        objective=f"-{SQUARES}",
    ),
    Mistake(
        "square-dropped",
        "Only what is added to the whole function, or multiplies all of it, can go. The rest must stay as it is.",
        objective=("sum_i (y_i - w^T x_i)", "sum_i |y_i - w^T x_i|"),
    ),
    Mistake(
        "inner-sign",
        "The sign is lost. The miss shrinks as the prediction grows, so its own gradient has a minus sign.",
        gradient="2 X^T (y - Xw)",
    ),
    Mistake(
        "inner-gradient-missing",
        "This is one number, and a gradient has one for each weight. The rule for a square has one more factor.",
        gradient=("2 sum_i (y_i - w^T x_i)", "-2 sum_i (y_i - w^T x_i)"),
    ),
    Mistake(
        "inverse-missing",
        "A matrix has changed sides as it is. To undo a product with a matrix, multiply by its inverse.",
        best_weights="X^T X X^T y",
    ),
]
