"""A formula once it has been read."""

from collections.abc import Iterator
from typing import NamedTuple


class Node(NamedTuple):
    """An operation on its parts, or a leaf.

    The leaves are `number`, `constant`, `symbol` and `estimate`, which is a symbol that wears a hat. A `derivative`
    has the name of its symbol as its text. Every other operation is a key of `operations.OPERATIONS`.
    """

    op: str
    parts: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def symbols(self) -> set[str]:
        return {node.text for node in self.walk() if node.is_symbol}

    def holds(self, op: str) -> bool:
        return any(node.op == op for node in self.walk())

    @property
    def is_symbol(self) -> bool:
        return self.op in ("symbol", "estimate")


def number(text: str) -> Node:
    return Node("number", text=text)


def apply(op: str, *parts: Node) -> Node:
    return Node(op, parts)


def product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else apply("product", *factors)


E = Node("constant", text="e")
