"""The rows of the table of results, each with its target."""

from typing import NamedTuple

HEADER = "| Work | mlegrade | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|"


class Row(NamedTuple):
    work: str
    ours: str
    against: str = ""
    ratio: str = ""
    target: str = ""
    met: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value < 100 else f"{value:.0f} s"


def faster(work: str, ours: float, other: str, theirs: float, floor: float, goal: float = 0) -> Row:
    ratio = theirs / ours
    target, met = f"{floor:g}x", _verdict(ratio >= floor)
    if goal:
        target += f" (goal {goal:g}x)"
    if goal and ratio >= goal:
        met += ", and the goal"
    return Row(work, seconds(ours), f"{other}: {seconds(theirs)}", f"{ratio:.1f}x as fast", target, met)


def within(work: str, ours: float, other: str, theirs: float, times: float) -> Row:
    ratio = ours / theirs
    against = f"{other}: {seconds(theirs)}"
    return Row(work, seconds(ours), against, f"{ratio:.2f}x as long", f"{times:g}x at most", _verdict(ratio <= times))


def under(work: str, value: float, most: float, unit: str) -> Row:
    shown = seconds(value) if unit == "s" else f"{value:.0f} {unit}"
    return Row(work, shown, target=f"under {most:g} {unit}", met=_verdict(value < most))


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"
