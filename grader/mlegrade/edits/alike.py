"""The same edit at several like places, as when a student believes that `^` is a power."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations, pairwise

from .code import Change

_MOST_FOR_PAIRS = 4


def everywhere(changes: list[Change]) -> Iterator[list[Change]]:
    return (group for group in _groups(changes) if _are_apart(group))


def in_pairs(changes: list[Change]) -> Iterator[list[Change]]:
    """Where some of the like places are right as they are."""
    for group in _groups(changes):
        if 2 < len(group) <= _MOST_FOR_PAIRS:
            yield from (list(pair) for pair in combinations(group, 2) if _are_apart(list(pair)))


def _groups(changes: list[Change]) -> list[list[Change]]:
    groups: dict[Hashable, list[Change]] = defaultdict(list)
    for change in changes:
        if change.like is not None:
            groups[change.like].append(change)
    return [group for group in groups.values() if len(group) > 1]


def _are_apart(changes: list[Change]) -> bool:
    splices = sorted(splice for change in changes for splice in change.splices)
    return all(one.end <= other.start for one, other in pairwise(splices))
