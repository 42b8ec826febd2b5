"""The mistakes of the normal density, written once for one number and for a regression's residuals."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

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


RIGHT = Bell()

BELLS = {
    "variance-as-deviation": (
        "Your values are what the formula gives with `variance` in the place of σ, in all or part of it. `variance` "
        "already is σ², and σ is its root.",
        either_or_both(lambda v: sqrt(2 * pi) * v, lambda r, v: -(r**2) / (2 * v**2)),
    ),
    "deviation-as-variance": (
        "Your values are what the formula gives with σ in the place of σ², in all or part of it. `variance` is σ².",
        either_or_both(lambda v: sqrt(2 * pi * sqrt(v)), lambda r, v: -(r**2) / (2 * sqrt(v))),
    ),
    "constant-dropped": (
        "Your values are what the formula gives without the part with 2πσ². That part does not move the peak, but it "
        "makes the area 1, so it is needed.",
        [Bell(divisor=lambda v: 1)],
    ),
    "variance-multiplies": (
        "In your values the squared distance is multiplied by the variance, and not divided by it. Note that Python "
        "reads `a / 2 * b` as `(a / 2) * b`.",
        [Bell(exponent=lambda r, v: -(r**2) / 2 * v)],
    ),
}


def normal_mistakes(density: tuple[str, Answer], log_density: tuple[str, Answer]) -> list[Mistake]:
    """Each question is given by its name, and as a function of a formula and then the question's own arguments."""
    (density_name, from_density), (log_name, from_log) = density, log_density
    mistakes = []
    for id, (sentence, bells) in BELLS.items():
        forms = {
            density_name: tuple(partial(from_density, bell.density) for bell in bells),
            log_name: tuple(partial(from_log, bell.log_density) for bell in bells),
        }
        mistakes.append(Mistake(id, sentence, **forms))
    return mistakes
