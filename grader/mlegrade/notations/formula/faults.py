"""Finds a wrong formula's fault: the part that one small edit mends, or else the terms that match nothing."""

from collections.abc import Callable, Iterator
from itertools import combinations, takewhile

from .limits import MAX_OPERATIONS
from .operations import apply, minus, negative, over, times
from .tree import ONE, PI, SERIES, TWO, Node, number
from .trials import Trials

Path = tuple[int, ...]  # which part to take at each level, from the whole formula down
_Edit = tuple[Path, Node]  # a place, and what goes there

_MOST_TERMS = 6


class FaultFinder:
    def __init__(self, got: Node, expected: Node, trials: Trials, is_right: Callable[[Node], bool]) -> None:
        self._got, self._expected, self._trials, self._is_right = got, expected, trials, is_right
        self._places = [(path, node) for path, node in _places(got) if not _is_limit(got, path)]
        self._tries = MAX_OPERATIONS // (2 * trials.cost(got) + trials.cost(expected))
        leaves = (node for formula in (got, expected) for node in formula.walk() if _is_leaf(node))
        self._leaves = list(dict.fromkeys([*leaves, ONE, TWO]))

    def parts(self) -> list[Path]:
        """Empty if none is found. The whole formula is never one, as that would point at nothing."""
        for edits in (self._replacements, self._removals, self._additions):
            if mended := [path for path, node in edits() if self._mends({path: node})]:
                return [path] if (path := self._around(mended)) else []
        return self._exchanged() or self._unmatched_terms() or self._borrowed()

    def _around(self, mended: list[Path]) -> Path:
        """Any factor could take one that is missing, so the fault is in them together. Terms are rivals."""
        shared = mended[-1]
        for path in mended:
            common = tuple(
                one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(shared, path, strict=False))
            )
            if common or self._got.op != "add":
                shared = common
        return shared

    def _replacements(self) -> Iterator[_Edit]:
        for path, node in self._places:
            if _is_leaf(node):
                others = [*self._leaves, *_neighbours(node)]
                yield from ((path, other) for other in others if other != node and other.shape == node.shape)

    def _removals(self) -> Iterator[_Edit]:
        """A function, a power, a sign, a factor or a term that should not be there."""
        for path, node in self._places:
            if node.op in ("add", "product"):
                nothing = number("0") if node.op == "add" else ONE
                yield from (((*path, at), nothing) for at, part in enumerate(node.parts) if part.is_scalar)
            elif node.parts and node.parts[0].shape == node.shape:
                yield path, node.parts[0]

    def _additions(self) -> Iterator[_Edit]:
        scalars = [leaf for leaf in self._leaves if leaf.is_scalar and leaf != ONE]
        for path, node in self._places:
            if node.op in SERIES:
                yield path, Node("prod" if node.op == "sum" else "sum", node.parts, node.text, node.shape)
            yield from ((path, changed) for changed in _regrouped(node))
            yield path, negative(node)
            yield from ((path, apply(op, node)) for op in ("sqrt", "log", "exp"))
            yield from (
                (path, each) for each in (apply("power", node, TWO), minus(ONE, node), apply("over", ONE, node))
            )
            for leaf in scalars:
                yield from ((path, each) for each in (times(leaf, node), over(node, leaf)))
                if _is_leaf(node) and leaf != PI:
                    yield from ((path, each) for each in (apply("add", node, leaf), minus(node, leaf)))
            if _is_leaf(node):
                yield from ((path, each) for each in (apply("add", node, ONE), minus(node, ONE)))

    def _exchanged(self) -> list[Path]:
        """One slip made at every place: two symbols that have changed places, or σ for σ²."""
        symbols = [leaf for leaf in self._leaves if leaf.symbols]
        changes = [{one: other, other: one} for one, other in combinations(symbols, 2) if one.shape == other.shape]
        for symbol in symbols:
            changes += [{symbol: each} for each in (apply("power", symbol, TWO), apply("sqrt", symbol))]
            changes += [{symbol: minus(ONE, symbol)}, {symbol: apply("over", ONE, symbol)}]
        for change in changes:
            edits = {path: change[node] for path, node in self._places if path and node in change}
            if edits and self._mends(edits):
                return list(edits)
        return []

    def _unmatched_terms(self) -> list[Path]:
        """Those that are left once as many as possible have been matched with terms of the right formula."""
        if self._got.op not in ("add", "product") or len(self._got.parts) > _MOST_TERMS:
            return []
        op, parts = self._got.op, self._got.parts
        right = self._expected.parts if self._expected.op == op else ()
        for count in range(len(parts) - 1, 0, -1):
            for kept in combinations(range(len(parts)), count):
                mine = [parts[at] for at in kept]
                if any(self._match(op, mine, list(theirs)) for theirs in _proper_subsets(right[:_MOST_TERMS])):
                    return [(at,) for at in range(len(parts)) if at not in kept]
        return []

    def _match(self, op: str, mine: list[Node], theirs: list[Node]) -> bool:
        self._tries -= 1
        if self._tries < 0 or not all(each.is_scalar for each in (*mine, *theirs)):
            return False
        one, other = (apply(op, *each) if each[1:] else each[0] for each in (mine, theirs))
        return self._trials.equal(one, other)

    def _borrowed(self) -> list[Path]:
        """The smallest part that a part of the right formula can stand in for."""
        right = list(dict.fromkeys(node for path, node in _places(self._expected) if path))
        for path, node in sorted(self._places, key=lambda place: place[1].depth):
            if path and any(other.shape == node.shape and self._mends({path: other}) for other in right):
                return [path]
        return []

    def _mends(self, edits: dict[Path, Node]) -> bool:
        self._tries -= 1
        formula = self._got
        for path, node in edits.items() if self._tries >= 0 else ():
            formula = _edited(formula, path, node)
        return self._tries >= 0 and self._is_right(formula)


def part_at(formula: Node, path: Path) -> Node:
    """The part there, or the nearest around it that the student typed."""
    typed = formula
    for place in path:
        formula = formula.parts[place]
        typed = formula if formula.span else typed
    return typed


def _places(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    yield path, node
    if not _is_leaf(node):
        for place, part in enumerate(node.parts):
            yield from _places(part, (*path, place))


def _is_leaf(node: Node) -> bool:
    return not node.parts or (node.op == "entry" and _is_leaf(node.parts[0]))


def _is_limit(formula: Node, path: Path) -> bool:
    """Whether it is in the limits of a sum, which must stay whole numbers."""
    for place in path:
        if formula.op in SERIES and place:
            return True
        formula = formula.parts[place]
    return False


def _edited(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    parts = list(node.parts)
    parts[path[0]] = _edited(parts[path[0]], path[1:], new)
    return node.with_parts(*parts)


def _neighbours(leaf: Node) -> list[Node]:
    if leaf.op != "number" or not leaf.text.isdigit():
        return []
    return [number(str(int(leaf.text[:9]) + step)) for step in (1, -1)]


def _regrouped(node: Node) -> Iterator[Node]:
    """With brackets that were left out, as in t/1 − θ and RSS/2*v, or with a sum for a product."""
    if node.op not in ("add", "product") or not all(part.is_scalar for part in node.parts):
        return
    yield Node("add" if node.op == "product" else "product", node.parts)
    for place, (part, following) in enumerate(zip(node.parts, node.parts[1:], strict=False)):
        fraction = part.parts[0] if part.op == "negative" else part
        if fraction.op == "over":
            wider = over(fraction.parts[0], apply(node.op, fraction.parts[1], following))
            parts = (*node.parts[:place], wider if fraction is part else negative(wider), *node.parts[place + 2 :])
            yield node.with_parts(*parts) if parts[1:] else parts[0]


def _proper_subsets(parts: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    for count in range(1, len(parts)):
        yield from combinations(parts, count)
