"""The messages between the grader and a worker: plain data, a closed list of types."""

import math
import numbers
import struct
from collections import deque
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import DecodeError, Meta, Raw, Struct, msgpack

from . import limits

HEADER = struct.Struct("!I")  # a frame is its length, then one message
_DTYPES = {name: np.dtype(name) for name in "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_MOST_ITEMS = dict.fromkeys(["list", "tuple"], limits.VALUE_ITEMS) | dict.fromkeys(["set", "dict"], limits.VALUE_KEYS)
_Brief = Annotated[str, Meta(max_length=limits.MESSAGE_CHARACTERS)]


class WireError(ValueError):
    """A value or a message is malformed, or past a limit."""


class _Message(Struct, array_like=True, tag=True):
    pass


class Group(_Message):
    kind: Literal["list", "tuple", "set", "dict"]
    items: "list[Node]"


class Array(_Message):
    dtype: str
    shape: list[int]
    data: bytes


class Blob(_Message):
    kind: Literal["bytes", "int", "complex"]
    data: bytes


class Handle(_Message):
    """A function that stays on the side that it was made on."""

    name: str


class Opaque(Struct, array_like=True, tag=True, frozen=True):
    """A value of any other type, of which only a description crosses."""

    kind: str

    def __repr__(self) -> str:
        return "..." if self.kind == "ellipsis" else f"<a {self.kind[:80]}>"


Node = None | bool | int | float | str | Group | Array | Blob | Handle | Opaque


class Prepare(_Message):
    packages: list[str]
    folder: str  # of the graded file, within the scratch folder
    helpers: dict[str, list[bytes]]  # each handed-in module's statements, by path
    pins: dict[str, int]  # names that stand for the reference's, with their parameter counts


class Run(_Message):
    code: bytes


class Ask(_Message):
    name: str
    args: list[Node] | None  # None asks for a variable


class Batch(_Message):
    serial: int  # of the first request; each one gets a Reply
    requests: list[Raw]


class Raised(_Message):
    """An exception, by its class name, or a mishap of the worker's own, in lower case."""

    kind: _Brief
    message: _Brief = ""
    # The student's own: file, line, function.
    frames: Annotated[list[tuple[_Brief, int, _Brief]], Meta(max_length=limits.FRAMES)] = []
    name: _Brief = ""  # the missing name, or the function that would not end


class Reply(_Message):
    serial: int
    value: Node = None
    error: Raised | None = None
    printed: Annotated[str, Meta(max_length=limits.PRINTED_CHARACTERS)] = ""
    printed_size: int = 0
    changed: list[int] = []  # the arguments that were updated in place


class Callback(_Message):
    """A call of the other side's function. The grader makes one only while it is serving one."""

    handle: str
    args: list[Node]
    keywords: dict[str, Node] = {}


class Return(_Message):
    value: Node = None
    error: _Brief = ""


encode = msgpack.Encoder().encode
_decode_from_worker = msgpack.Decoder(Reply | Callback | Return).decode


def frame(message: _Message) -> bytes:
    body = encode(message)
    return HEADER.pack(len(body)) + body


def decode_untrusted(data: bytes) -> Reply | Callback | Return:
    try:
        message: Reply | Callback | Return = _decode_from_worker(data)
    except (DecodeError, RecursionError, ValueError, OverflowError) as error:
        raise WireError("malformed") from error
    return message


def text(value: str) -> str:
    """The same text, less what UTF-8 cannot carry."""
    return value.encode(errors="replace").decode()


def pack(value: Any, on_function: Callable[[Any], Handle] | None = None, depth: int = 0) -> Node:
    if value is None or type(value) in (float, bool):
        return value  # type: ignore[no-any-return]
    if depth > limits.VALUE_DEPTH:
        raise WireError(f"nested more than {limits.VALUE_DEPTH} deep")
    if isinstance(value, float):
        return float(value)
    if isinstance(value, np.generic):
        item = value.item()
        if not isinstance(item, np.generic):  # extended precision has no Python twin
            return pack(item, on_function, depth)
    if isinstance(value, int):
        if abs(value) < 2**63:
            return int(value)
        return Blob("int", value.to_bytes(value.bit_length() // 8 + 1, "big", signed=True))
    if isinstance(value, np.ndarray) or hasattr(type(value), "__array__"):
        return _pack_array(np.asarray(value), depth)
    if isinstance(value, str):
        return text(value)
    if isinstance(value, bytes):
        return Blob("bytes", bytes(value))
    if isinstance(value, complex):
        return Blob("complex", struct.pack("dd", value.real, value.imag))
    if isinstance(value, numbers.Number):  # Fraction and Decimal
        return float(value)  # type: ignore[arg-type]
    for kind, types in _GROUPS:
        if isinstance(value, types):
            if len(value) > _MOST_ITEMS[kind]:
                raise WireError(f"longer than {_MOST_ITEMS[kind]:,} items")
            items = value.items() if kind == "dict" else value
            return Group(kind, [pack(item, on_function, depth + 1) for item in items])
    if on_function and callable(value):
        return on_function(value)
    return Opaque(text(type(value).__name__))


_GROUPS: list[tuple[Literal["list", "tuple", "set", "dict"], Any]] = [
    ("list", (list, range, deque)),
    ("tuple", tuple),
    ("set", (set, frozenset)),
    ("dict", dict),
]


def _pack_array(array: Any, depth: int) -> Node:
    if array.dtype not in _DTYPE_NAMES:
        if array.dtype.kind not in "iufc":
            return pack(array.tolist(), None, depth + 1)
        array = array.astype(complex if array.dtype.kind == "c" else float)
    return Array(_DTYPE_NAMES[array.dtype], list(array.shape), array.tobytes())


def unpack(node: Node, on_handle: Callable[[str], Any] | None = None, depth: int = 0) -> Any:
    if not isinstance(node, _Message):
        return node
    try:
        if isinstance(node, Array):
            # An empty array can claim any other side, which would be costly to print.
            if len(node.shape) > limits.VALUE_DEPTH or min(node.shape, default=0) < 0:
                raise WireError("malformed")
            if not node.data and math.prod(side or 1 for side in node.shape) > limits.VALUE_ITEMS:
                raise WireError("malformed")
            return np.frombuffer(node.data, _DTYPES[node.dtype]).reshape(node.shape).copy()
        if isinstance(node, Handle):
            return on_handle(node.name) if on_handle else Opaque("function")
        if isinstance(node, Blob):
            if node.kind == "complex":
                return complex(*struct.unpack("dd", node.data))
            return node.data if node.kind == "bytes" else int.from_bytes(node.data, "big", signed=True)
        if depth > limits.VALUE_DEPTH or len(node.items) > _MOST_ITEMS[node.kind]:
            raise WireError("malformed")
        build: Any = {"list": list, "tuple": tuple, "set": set, "dict": dict}[node.kind]
        return build([unpack(item, on_handle, depth + 1) for item in node.items])
    except (ValueError, TypeError, KeyError, struct.error) as error:
        raise WireError("malformed") from error
