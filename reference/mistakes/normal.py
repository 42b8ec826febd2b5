"""The mistakes of the normal density, written once for one number and for a regression's residuals."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy import exp, log, pi, sqrt

from mlegrade import Mistake

from .shared import Answer

Formula = Callable[[Any, Any], Any]  # of r, the distance from the mean, and v, the variance


class Bell(NamedTuple):
    """The density exp(exponent) / divisor. A part that is not given is right."""

    divisor: Callable[[Any], Any] = lambda v: sqrt(2 * pi * v)
    exponent: Formula = lambda r, v: -(r**2) / (2 * v)

    def density(self, r: Any, v: Any) -> Any:
        return exp(self.exponent(r, v)) / self.divisor(v)

    def log_density(self, r: Any, v: Any) -> Any:
        return self.exponent(r, v) - log(self.divisor(v))


def either_or_both(divisor: Callable[[Any], Any], exponent: Formula) -> list[Bell]:
    return [Bell(divisor, exponent), Bell(divisor=divisor), Bell(exponent=exponent)]


def exponents(*formulas: Formula) -> list[Bell]:
    return [Bell(exponent=formula) for formula in formulas]


def divisors(*formulas: Callable[[Any], Any]) -> list[Bell]:
    return [Bell(divisor=formula) for formula in formulas]


RIGHT = Bell()

BELLS = {
    "variance-as-deviation": (
        "In all or part of your formula, `variance` is treated as if it were σ. It already is σ², so it needs no "
        "squaring, and σ is its root.",
        either_or_both(lambda v: sqrt(2 * pi) * v, lambda r, v: -(r**2) / (2 * v**2)),
    ),
    "deviation-as-variance": (
        "In all or part of your formula, σ stands where σ² belongs. `variance` is σ², so use it as it is.",
        either_or_both(lambda v: sqrt(2 * pi * sqrt(v)), lambda r, v: -(r**2) / (2 * sqrt(v))),
    ),
    "two-missing": (
        "A 2 is missing. There is one beside π, and one under the squared distance.",
        either_or_both(lambda v: sqrt(pi * v), lambda r, v: -(r**2) / v),
    ),
    "halved-twice": (
        "One part of your formula is halved twice, or has both a root and a half. Once is enough.",
        [*exponents(lambda r, v: -(r**2) / (4 * v)), *divisors(lambda v: (2 * pi * v) ** 0.25)],
    ),
    "variance-missing": (
        "The variance is missing from all or part of your formula. It belongs both beside 2π and under the squared "
        "distance.",
        [
            *either_or_both(lambda v: sqrt(2 * pi), lambda r, v: -(r**2) / 2),
            *exponents(lambda r, v: -(r**2)),
        ],
    ),
    "pi-missing": (
        "π is missing from your constant, which is built from the product of 2, π and the variance.",
        divisors(lambda v: sqrt(2 * v), sqrt),
    ),
    "pi-rounded": ("Your π is rounded. `np.pi` has all the digits.", divisors(lambda v: sqrt(2 * 3.14 * v))),
    "square-missing": (
        "The distance from the mean is not squared. In Python a square is written with two stars.",
        exponents(
            lambda r, v: -r / (2 * v),
            lambda r, v: r / (2 * v),
            lambda r, v: -abs(r) / (2 * v),
            lambda r, v: -r / v,
            lambda r, v: -r / (2 * sqrt(v)),
        ),
    ),
    "root-missing": (
        "The square root over 2πσ² is missing, or covers only a part of it. In the log, that root becomes a half.",
        divisors(
            lambda v: 2 * pi * v,
            lambda v: 2 * pi * sqrt(v),
            lambda v: sqrt(2) * pi * v,
            lambda v: pi * v,
            lambda v: 4 * pi * v,
        ),
    ),
    "constant-dropped": (
        "The part with 2πσ² is missing. It does not move the peak, but it is what makes the area 1, so keep it.",
        divisors(lambda v: 1),
    ),
    "distance-dropped": (
        "You have only the part with 2πσ². The part with the squared distance from the mean is missing.",
        exponents(lambda r, v: 0 * r),
    ),
    "constant-inverted": (
        "The part with 2πσ² works the wrong way. The density is divided by its root, so in the log it is taken away.",
        divisors(lambda v: 1 / sqrt(2 * pi * v)),
    ),
    "exponent-sign": (
        "Your values grow with the distance from the mean, and they should shrink. The squared distance needs a minus "
        "sign, outside the square.",
        exponents(lambda r, v: r**2 / (2 * v), lambda r, v: r**2 / (4 * v)),
    ),
    "variance-multiplies": (
        "You multiply by the variance where you should divide. Python reads `a / 2 * b` as `(a / 2) * b`, so a "
        "denominator of several factors needs brackets.",
        [
            *either_or_both(lambda v: sqrt(2 * pi / v), lambda r, v: -(r**2) / 2 * v),
            *exponents(lambda r, v: -(r**2) * 2 * v, lambda r, v: -(r**2) / 2 * v**2),
            Bell(lambda v: sqrt(2 * pi) * v, lambda r, v: -(r**2) / 2 * v**2),
            Bell(lambda v: sqrt(2 * pi) / v, lambda r, v: -(r**2) / 2 * v),
        ],
    ),
    "brackets": (
        "Your values are what the formula gives with a pair of brackets missing or misplaced. Check what is inside "
        "the square, the root and each denominator.",
        [
            *exponents(lambda r, v: -((r / (2 * v)) ** 2)),
            *divisors(lambda v: sqrt(v / (2 * pi)), lambda v: v / sqrt(2 * pi)),
        ],
    ),
}

DENSITIES: dict[str, tuple[str, list[Formula]]] = {
    "exp-missing": (
        "The exponential is missing. The part with the squared distance goes inside it.",
        [
            lambda r, v: RIGHT.exponent(r, v) / RIGHT.divisor(v),
            lambda r, v: np.e * RIGHT.exponent(r, v) / RIGHT.divisor(v),
        ],
    ),
    "exp-base": (
        "Your exponential is to base 10 or 2. Its base is e, which is what `np.exp` uses.",
        [
            lambda r, v: 10 ** RIGHT.exponent(r, v) / RIGHT.divisor(v),
            lambda r, v: 2 ** RIGHT.exponent(r, v) / RIGHT.divisor(v),
        ],
    ),
    "exp-brackets": (
        "The brackets of your exponential close in the wrong place. It holds the squared distance over 2σ², and "
        "nothing else.",
        [
            lambda r, v: exp(-(r**2)) / (2 * v) / RIGHT.divisor(v),
            lambda r, v: exp(RIGHT.exponent(r, v) / RIGHT.divisor(v)),
        ],
    ),
    "parts-added": (
        "You add the constant and the exponential. They are multiplied.",
        [lambda r, v: 1 / RIGHT.divisor(v) + exp(RIGHT.exponent(r, v))],
    ),
}

LOG_DENSITIES: dict[str, tuple[str, list[Formula]]] = {
    "log-missing": (
        "The log is missing from the part with 2πσ², or does not cover all of it.",
        [
            lambda r, v: RIGHT.exponent(r, v) - pi * v,
            lambda r, v: RIGHT.exponent(r, v) - RIGHT.divisor(v),
            lambda r, v: RIGHT.exponent(r, v) + 1 / RIGHT.divisor(v),
            lambda r, v: RIGHT.exponent(r, v) - log(2 * pi) * v / 2,
        ],
    ),
    "log-of-distance": (
        "The part with the squared distance is inside a log. There the log and the exponential have cancelled.",
        [lambda r, v: -log(-RIGHT.exponent(r, v)) - log(RIGHT.divisor(v))],
    ),
    "exp-kept": (
        "The exponential is still there. The log undoes it, and leaves only what was inside.",
        [lambda r, v: exp(RIGHT.exponent(r, v)) - log(RIGHT.divisor(v))],
    ),
    "log-base": (
        "Your log of 2πσ² is to base 10 or 2. Logs here are natural, which is `np.log`.",
        [
            lambda r, v: RIGHT.exponent(r, v) - np.log10(RIGHT.divisor(v)),
            lambda r, v: RIGHT.exponent(r, v) - np.log2(RIGHT.divisor(v)),
        ],
    ),
}


def normal_mistakes(density: tuple[str, Answer], log_density: tuple[str, Answer]) -> list[Mistake]:
    """Each question is given by its name, and as a function of a formula and then the question's own arguments."""

    def forms(question: tuple[str, Answer], formulas: list[Formula]) -> dict[str, object]:
        return {question[0]: tuple(partial(question[1], formula) for formula in formulas)}

    return [
        *(
            Mistake(
                id,
                sentence,
                **forms(density, [bell.density for bell in bells]),
                **forms(log_density, [bell.log_density for bell in bells]),
            )
            for id, (sentence, bells) in BELLS.items()
        ),
        *(Mistake(id, sentence, **forms(density, each)) for id, (sentence, each) in DENSITIES.items()),
        *(Mistake(id, sentence, **forms(log_density, each)) for id, (sentence, each) in LOG_DENSITIES.items()),
    ]
