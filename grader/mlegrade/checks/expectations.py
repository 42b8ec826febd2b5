"""The values that a test cell must give: those that it gave on the solution."""

import re
from typing import Any

import numpy as np
from msgspec import Struct, msgpack

from .. import values
from ..values import travel

_CLOSELY = values.Rule(tolerance=1e-9, ordered=True)
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


class Shown(Struct, array_like=True):
    """A value, and the text that Python shows for it. An object has only the text."""

    text: str
    data: values.Node = None
    is_data: bool = False

    @classmethod
    def of(cls, value: Any) -> "Shown":
        text = travel.text(_ADDRESS.sub("", repr(value.item() if isinstance(value, np.bool_ | np.number) else value)))
        try:
            node = values.pack(value)
        except values.TravelError:
            return cls(text)
        return cls(text) if travel.handles_in(node) else cls(text, node, True)


class Unexpected(AssertionError):
    """A test's expression, or what the test prints, is not as it was on the solution."""

    def __init__(self, expression: str, got: str, expected: str) -> None:
        super().__init__(f"{expression or 'what is printed'} is not as in the solution")
        self.expression, self.got, self.expected = expression, got, expected


class Expectations:
    """For one run of one test. With nothing `expected`, it only notes what it is given."""

    def __init__(self, expected: list[Shown] | None) -> None:
        self._expected = expected
        self.seen: list[Shown] = []

    def value(self, value: Any, expression: str, places: int | None = None) -> None:
        """With `places`, a float is rounded first."""
        got = Shown.of(round(value, places) if places and type(value) in (float, np.float64) else value)
        if (expected := self._next(got)) and not _agree(got, expected):
            raise Unexpected(expression, got.text, expected.text)

    def printed(self, text: str) -> None:
        """Where the solution prints nothing, a student's stray `print` costs nothing."""
        got = Shown("\n".join(line.rstrip() for line in travel.text(text).strip().split("\n")))
        if (expected := self._next(got)) and expected.text and got.text != expected.text:
            raise Unexpected("", got.text, expected.text)

    def _next(self, got: Shown) -> Shown | None:
        self.seen.append(got)
        if self._expected is None:
            return None
        if len(self.seen) > len(self._expected):
            raise AssertionError("This test takes more steps than it does on the solution.")
        return self._expected[len(self.seen) - 1]


def encode(expected: list[Shown]) -> bytes:
    return msgpack.encode(expected)


def decode(data: bytes) -> list[Shown]:
    return msgpack.decode(data, type=list[Shown])


def _agree(got: Shown, expected: Shown) -> bool:
    """An object can show any text, so its text never stands for data."""
    if not expected.is_data or not got.is_data:
        return got.text == expected.text and not expected.is_data
    is_whole = "..." not in expected.text
    if is_whole and got.text == expected.text:
        return True
    if expected.data is None:
        return got.data is None
    return values.difference(values.unpack(got.data), values.unpack(expected.data), _CLOSELY) is None
