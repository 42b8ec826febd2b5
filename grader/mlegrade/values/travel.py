"""Values as plain data that can cross to and from a worker. Nothing is pickled, and what arrives is distrusted."""

import math
import numbers
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from .. import limits
from .kind import Difference, Kind, Rule, kind_of

_DTYPES = {name: np.dtype(name) for name in "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


class TravelError(ValueError):
    """A value is past a limit, or what arrived is malformed."""


class Array(Struct, array_like=True, tag=True):
    dtype: str
    shape: list[int]
    data: bytes


class Parcel(Struct, array_like=True, tag=True):
    """A value that its kind has taken apart."""

    kind: str
    parts: "list[Node]"


class Handle(Struct, array_like=True, tag=True):
    """A function that stays on the side that it was made on."""

    name: str


class Opaque(Struct, array_like=True, tag=True, eq=False):
    """Stands for a value that cannot travel. It is equal to nothing."""

    type_name: str

    def __eq__(self, other: object) -> bool:
        return False

    def __ne__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return "..." if self.type_name == "ellipsis" else f"<a {self.type_name[:80]}>"


class Untravelled(Kind):
    types = (Opaque,)

    def difference(self, got: Any, expected: Any, rule: Rule) -> Difference:
        return Difference("form", got, expected)

    def form(self, value: Opaque) -> str:
        return repr(value).strip("<>")

    def blank(self, value: Opaque) -> Opaque:
        return value


Node = None | bool | int | float | str | Array | Parcel | Handle | Opaque


def text(value: str) -> str:
    """The same text, less what UTF-8 cannot carry."""
    return value.encode(errors="replace").decode()


def pack(value: Any, on_function: Callable[[Any], Handle] | None = None, depth: int = 0) -> Node:
    if value is None or type(value) in (float, bool, Opaque):
        return value  # type: ignore[no-any-return]
    if depth > limits.VALUE_DEPTH:
        raise TravelError(f"nested more than {limits.VALUE_DEPTH} deep")
    if isinstance(value, np.number | np.bool_):
        value = _python_number(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, int) and abs(value) < 2**63:
        return int(value)
    if isinstance(value, str):
        return text(value)
    if isinstance(value, numbers.Number) and not isinstance(value, int | complex):  # Fraction and Decimal too
        return float(value)  # type: ignore[arg-type]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        return _pack_numbers(np.asarray(value))
    kind = kind_of(value)
    try:
        parts = kind.take_apart(value)
    except TypeError:
        if on_function and callable(value):
            return on_function(value)
        return Opaque(text(type(value).__name__))
    return Parcel(type(kind).__name__, [pack(part, on_function, depth + 1) for part in parts])


def unpack(node: Node, on_handle: Callable[[str], Any] | None = None, depth: int = 0) -> Any:
    if not isinstance(node, Array | Parcel | Handle):
        return node
    try:
        if isinstance(node, Array):
            return _unpack_numbers(node)
        if isinstance(node, Handle):
            return on_handle(node.name) if on_handle else Opaque("function")
        if depth > limits.VALUE_DEPTH or len(node.parts) > limits.VALUE_ITEMS:
            raise ValueError
        return Kind.known[node.kind].put_together([unpack(part, on_handle, depth + 1) for part in node.parts])
    except Exception as error:  # a library may refuse odd parts in any way
        raise TravelError("malformed") from error


def opaque_parts(node: Node) -> Iterator[Opaque]:
    if isinstance(node, Opaque):
        yield node
    elif isinstance(node, Parcel):
        for part in node.parts:
            yield from opaque_parts(part)


def packages_for(node: Node) -> set[str]:
    """The slow imports that unpacking it takes."""
    if not isinstance(node, Parcel):
        return set()
    return {Kind.known[node.kind].package}.union(*map(packages_for, node.parts)) - {""}


def require_at_most(most: int, value: Any) -> None:
    if len(value) > most:
        raise TravelError(f"longer than {most:,} items")


def _python_number(value: Any) -> Any:
    if isinstance(value, np.inexact):  # extended precision has no Python twin
        return complex(value) if isinstance(value, np.complexfloating) else float(value)
    return value.item()


def _pack_numbers(array: Any) -> Array:
    if array.dtype not in _DTYPE_NAMES:
        array = array.astype(complex if array.dtype.kind == "c" else float)
    return Array(_DTYPE_NAMES[array.dtype], list(array.shape), array.tobytes())


def _unpack_numbers(node: Array) -> Any:
    if len(node.shape) > limits.VALUE_DEPTH or min(node.shape, default=0) < 0:
        raise ValueError
    # An empty array can claim any other side, which would be costly to print.
    if not node.data and math.prod(side or 1 for side in node.shape) > limits.VALUE_ITEMS:
        raise ValueError
    return np.frombuffer(node.data, _DTYPES[node.dtype]).reshape(node.shape).copy()
