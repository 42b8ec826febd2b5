"""Results that do not respond to an argument as they should."""

from collections.abc import Callable

from ... import values
from ...results import Diagnosis
from ...values import Numbers
from ..observed import Observed, Pair, as_pairs

ORDER = 60


def find(observed: Observed) -> Diagnosis | None:
    probes, parameters = observed.probes, observed.parameters
    pairs = {pair.point.call: pair for pair in as_pairs(observed.points, strict=False)}
    if observed.is_ambiguous or not observed.is_numeric or len(pairs) < len(observed.points) or not probes:
        return None

    def unmoved(measure: Callable[[Pair], Numbers], tolerance: float) -> list[str]:
        """The parameters that change the right value and leave this measure alone."""
        found = []
        for name in parameters:
            varying = [probe for probe in probes if probe.varied == (probe.base.key(name, parameters),)]
            own = [(pairs[probe.base], pairs[probe.call]) for probe in varying]
            own = [(one, other) for one, other in own if not values.agrees(one.right, other.right, 1e-4)]
            telling = any(one.got.any() and not (one.point.is_right and other.point.is_right) for one, other in own)
            if telling and all(values.agrees(measure(one), measure(other), tolerance) for one, other in own):
                found.append(f"`{name}`")
        return found

    if len({pair.got.tobytes() for pair in pairs.values()}) == 1:
        return Diagnosis("constant", "Your function gives the same value for every input that was tried.")
    are_whole = all((pair.got % 1 == 0).all() for pair in pairs.values())  # which a small change may not move
    if not are_whole and (ignored := unmoved(lambda pair: pair.got, 1e-12)):
        return Diagnosis(
            "ignored-argument",
            f"Your result does not change when {' or '.join(ignored)} changes, though it should. Look for a fixed "
            "number, or a variable from outside the function, in place of the argument.",
        )
    if any(pair.got.shape != pair.right.shape for pair in pairs.values()):
        return None
    measures: list[tuple[str, str, Callable[[Pair], Numbers]]] = [
        ("term", "difference between", lambda pair: pair.got - pair.right),
        ("factor", "ratio of", lambda pair: pair.got / pair.right if pair.got.all() else pair.right),
    ]
    for name, part, measure in measures:
        fine = unmoved(measure, 1e-7)
        by_size = {pair.point.call.observations: measure(pair) for pair in pairs.values()}
        if fine and all(values.agrees(measure(each), by_size[each.point.call.observations]) for each in pairs.values()):
            return Diagnosis(
                f"wrong-{name}",
                f"The {part} your value and the expected one depends only on the number of observations. So a "
                f"constant {name} is missing, extra or wrong.",
            )
        if 0 < len(fine) < len(parameters):
            return Diagnosis(
                f"wrong-{name}",
                f"The {part} your value and the expected one stays the same when the numbers in "
                f"{' or '.join(fine)} change. So a {name} that stays the same too is missing, extra or wrong.",
            )
    if all(
        values.agrees(pair.got, pair.right, min(30 * pair.point.call.rule.tolerance, 0.01), pair.point.call.rule.scale)
        for pair in pairs.values()
    ):
        return Diagnosis(
            "imprecise",
            "Your values are close to the expected ones, but not close enough. Look for rounding, a shortened "
            "constant such as 3.14, a large epsilon or a coarse search.",
        )
    return None
