"""Finds a wrong formula's fault: a part such that one edit of it makes the formula right."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise

from .limits import MAX_OPERATIONS
from .operations import apply, minus, negative, over, plus, times
from .tree import ONE, SERIES, TWO, ZERO, Node
from .trials import TrialPoints

Path = tuple[int, ...]  # which part to take at each level, from the whole formula down
_Edit = tuple[Path, Node]  # a place, and what goes there

_NOTHING = {"add": ZERO, "product": ONE}  # for the operations whose parts may come in any order


def faulty_path(got: Node, expected: Node, trials: TrialPoints, is_right: Callable[[Node], bool]) -> Path | None:
    """The cheapest kinds of edit are tried first. The empty path means that one edit of the whole mends it."""
    sizes = (trials.symbol(size) for node in expected.walk() for size in node.shape if size)
    leaves = list(dict.fromkeys([*filter(_is_leaf, [*got.walk(), *expected.walk()]), *sizes, ONE, TWO]))
    places = _places(got)
    borrowed = [node for _, node in _places(expected)[1:]]
    edits = chain(
        _removals(places),
        _swaps([(path, node) for path, node in places if _is_leaf(node)], leaves),
        _swaps([(path, node) for path, node in places if node.depth == 1], borrowed),  # such as 1 + θ
        _additions(places, [leaf for leaf in leaves if leaf.is_scalar]),
        _swaps(sorted(places[1:], key=lambda place: place[1].depth), borrowed),
    )
    tries = MAX_OPERATIONS // (2 * trials.cost(got) + trials.cost(expected))
    return next((path for path, node in islice(edits, tries) if is_right(_edited(got, path, node))), None)


def part_at(formula: Node, path: Path) -> Node:
    """The part there, or the nearest around it that the student typed."""
    typed = formula
    for place in path:
        formula = formula.parts[place]
        typed = formula if formula.span else typed
    return typed


def _places(formula: Node) -> list[_Edit]:
    """The outermost come first: any factor could take one that is missing, so the fault is in them together."""
    places: list[_Edit] = [((), formula)]
    for path, node in places:
        parts = node.parts[:1] if node.op in SERIES else node.parts  # the limits of a sum must stay whole numbers
        if not _is_leaf(node):
            places += [((*path, at), part) for at, part in enumerate(parts)]
    return places


def _swaps(places: list[_Edit], others: list[Node]) -> Iterator[_Edit]:
    for path, node in places:
        yield from ((path, other) for other in others if other != node and other.shape == node.shape)


def _removals(places: list[_Edit]) -> Iterator[_Edit]:
    """A function, a power, a sign, a factor or a term that should not be there."""
    for path, node in places:
        if node.op in _NOTHING:
            yield from (((*path, at), _NOTHING[node.op]) for at, part in enumerate(node.parts) if part.is_scalar)
        elif node.parts and node.parts[0].shape == node.shape:
            yield path, node.parts[0]


def _additions(places: list[_Edit], scalars: list[Node]) -> Iterator[_Edit]:
    """A sign or a factor is not tried inside a product, where it would do what it did outside."""
    products = {path for path, node in places if node.op in ("product", "over", "negative")}
    for path, node in places:
        changes = [*_regrouped(node), apply("power", node, TWO), minus(ONE, node), apply("over", ONE, node)]
        changes += [apply(op, node) for op in ("sqrt", "log", "exp")]
        if not (path and path[:-1] in products):
            changes += [negative(node), *(scale(node, leaf) for leaf in scalars for scale in (times, over))]
        if _is_leaf(node):
            changes += [shift(node, leaf) for leaf in scalars for shift in (plus, minus)]
        yield from ((path, changed) for changed in changes)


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


def _is_leaf(node: Node) -> bool:
    return not node.parts or (node.op == "entry" and _is_leaf(node.parts[0]))


def _edited(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    parts = list(node.parts)
    parts[path[0]] = _edited(parts[path[0]], path[1:], new)
    return node.with_parts(*parts)
