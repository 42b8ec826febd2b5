"""Finds a wrong formula's fault: the part that one small edit mends, or else the parts unlike the right formula's."""

from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from .limits import MAX_OPERATIONS
from .operations import apply, minus, negative, over, times
from .tree import ONE, SERIES, TWO, ZERO, Node
from .trials import TrialPoints

Path = tuple[int, ...]  # which part to take at each level, from the whole formula down
_Edit = tuple[Path, Node]  # a place, and what goes there

_NOTHING = {"add": ZERO, "product": ONE}  # for the operations whose parts may come in any order


class PartFinder:
    def __init__(self, got: Node, expected: Node, trials: TrialPoints, is_right: Callable[[Node], bool]) -> None:
        self._got, self._expected, self._trials, self._is_right = got, expected, trials, is_right
        self._places = list(_places(got))
        self._tries = MAX_OPERATIONS // (2 * trials.cost(got) + trials.cost(expected))
        leaves = (node for formula in (got, expected) for node in formula.walk() if _is_leaf(node))
        sizes = (trials.symbol(size) for node in expected.walk() for size in node.shape if size)
        self._leaves = list(dict.fromkeys([*leaves, *sizes, ONE, TWO]))

    def parts(self) -> list[Path]:
        """Empty if none is found. The empty path means that one edit of the whole mends it."""
        for edits in (self._replacements, self._removals, self._additions):
            if mended := [path for path, node in edits() if self._mends(path, node)]:
                return [self._around(mended)]
        return [path for path in self._unlike(self._got, self._expected, ()) if path] or self._borrowed()

    def _around(self, mended: list[Path]) -> Path:
        """Any factor could take one that is missing, so the fault is in them together. Terms are rivals."""
        shared = mended[-1]
        for path in mended:
            pairs = takewhile(lambda pair: pair[0] == pair[1], zip(shared, path, strict=False))
            common = tuple(one for one, _ in pairs)
            if common or self._got.op != "add":
                shared = common
        return shared

    def _replacements(self) -> Iterator[_Edit]:
        for path, node in self._places:
            others = self._leaves if _is_leaf(node) else []
            yield from ((path, other) for other in others if other != node and other.shape == node.shape)

    def _removals(self) -> Iterator[_Edit]:
        """A function, a power, a sign, a factor or a term that should not be there."""
        for path, node in self._places:
            if node.op in _NOTHING:
                yield from (((*path, at), _NOTHING[node.op]) for at, part in enumerate(node.parts) if part.is_scalar)
            elif node.parts and node.parts[0].shape == node.shape:
                yield path, node.parts[0]

    def _additions(self) -> Iterator[_Edit]:
        scalars = [leaf for leaf in self._leaves if leaf.is_scalar]
        for path, node in self._places:
            changes = [negative(node), apply("power", node, TWO), minus(ONE, node), apply("over", ONE, node)]
            changes += [apply(op, node) for op in ("sqrt", "log", "exp")]
            for leaf in scalars:
                changes += [times(leaf, node), over(node, leaf)]
                changes += [apply("add", node, leaf), minus(node, leaf)] if _is_leaf(node) else []
            yield from ((path, changed) for changed in [*_regrouped(node), *changes])

    def _unlike(self, mine: Node, right: Node, path: Path) -> list[Path]:
        """The smallest parts that differ, where the two formulas are built alike."""
        if self._equal(mine, right):
            return []
        pairs = list(zip(enumerate(mine.parts), right.parts, strict=False))
        if mine.op in _NOTHING:
            left, wanted = self._unmatched(mine, list(right.parts) if right.op == mine.op else [right])
            if len(left) != len(wanted):
                return [(*path, at) for at, _ in left] if 0 < len(left) < len(mine.parts) else [path]
            pairs = list(zip(left, wanted, strict=True))
        elif _is_leaf(mine) or (mine.op, mine.text) != (right.op, right.text):
            return [path]
        found = [each for (at, part), other in pairs for each in self._unlike(part, other, (*path, at))]
        is_all = all((*path, at) in found for at in range(len(_inside(mine))))
        return [path] if is_all or not found else found

    def _unmatched(self, mine: Node, wanted: list[Node]) -> tuple[list[tuple[int, Node]], list[Node]]:
        """The terms or factors of each side that the other lacks."""
        left = []
        for at, part in enumerate(mine.parts):
            if match := next((other for other in wanted if self._equal(part, other)), None):
                wanted.remove(match)
            else:
                left.append((at, part))
        return left, wanted

    def _borrowed(self) -> list[Path]:
        """The smallest part that a part of the right formula can stand in for."""
        right = list(dict.fromkeys(node for path, node in _places(self._expected) if path))
        for path, node in sorted(self._places, key=lambda place: place[1].depth):
            if path and any(other.shape == node.shape and self._mends(path, other) for other in right):
                return [path]
        return []

    def _equal(self, mine: Node, right: Node) -> bool:
        return mine == right or self._trials.equal(mine, right)

    def _mends(self, path: Path, node: Node) -> bool:
        self._tries -= 1
        return self._tries >= 0 and self._is_right(_edited(self._got, path, node))


def part_at(formula: Node, path: Path) -> Node:
    """The part there, or the nearest around it that the student typed."""
    typed = formula
    for place in path:
        formula = formula.parts[place]
        typed = formula if formula.span else typed
    return typed


def _places(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    yield path, node
    for place, part in enumerate(_inside(node)):
        yield from _places(part, (*path, place))


def _inside(node: Node) -> tuple[Node, ...]:
    """The parts that may be edited. The limits of a sum are not among them, as they must stay whole numbers."""
    if _is_leaf(node):
        return ()
    return node.parts[:1] if node.op in SERIES else node.parts


def _is_leaf(node: Node) -> bool:
    return not node.parts or (node.op == "entry" and _is_leaf(node.parts[0]))


def _edited(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    parts = list(node.parts)
    parts[path[0]] = _edited(parts[path[0]], path[1:], new)
    return node.with_parts(*parts)


def _regrouped(node: Node) -> Iterator[Node]:
    """With a sum for a product or the reverse, or with brackets that were left out, as in t/1 − θ and RSS/2*v."""
    if node.op in SERIES:
        yield Node("prod" if node.op == "sum" else "sum", node.parts, node.text, node.shape)
    if node.op not in _NOTHING or not all(part.is_scalar for part in node.parts):
        return
    yield Node("add" if node.op == "product" else "product", node.parts)
    for place, (part, following) in enumerate(pairwise(node.parts)):
        fraction = part.parts[0] if part.op == "negative" else part
        if fraction.op == "over":
            wider = over(fraction.parts[0], apply(node.op, fraction.parts[1], following))
            wider = wider if fraction is part else negative(wider)
            yield node.with_parts(*node.parts[:place], wider, _NOTHING[node.op], *node.parts[place + 2 :])
