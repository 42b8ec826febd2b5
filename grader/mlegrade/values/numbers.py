"""When two values count as the same, and how a value is shown."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
TOLERANCE = 1e-6
_MOST_ITEMS = 16
_LONGEST_TEXT = 600


def numbers(value: Any) -> Numbers | None:
    """The value as floats with no side of length one, so that a row, a column and a list are alike."""
    if isinstance(value, list | tuple) and not all(type(item) is float for item in value):
        parts = [numbers(item) for item in value]
        if any(part is None for part in parts) or len({np.shape(part) for part in parts}) > 1:  # type: ignore[arg-type]
            return None
        return np.array(parts).squeeze()
    if not isinstance(value, float | int | complex | np.ndarray | np.number | list | tuple):
        return None
    array = np.asarray(math.inf if isinstance(value, int) and value.bit_length() > 1000 else value)
    if array.dtype.kind == "c":
        return None if array.imag.any() else array.real.astype(float).squeeze()
    return array.astype(float, copy=False).squeeze()


def agrees(got: Any, expected: Any, tolerance: float = TOLERANCE, scale: float = 0.0) -> bool:
    """Whether the error is small beside the largest expected number, or beside `scale` if that is larger."""
    if type(got) is float and type(expected) is float and math.isfinite(expected):
        return abs(got - expected) <= tolerance * max(abs(expected), scale)
    wanted = numbers(expected)
    if wanted is None:
        return _agrees_by_parts(got, expected, tolerance, scale)
    found = numbers(got)
    if found is None or found.shape != wanted.shape:
        return False
    size = np.abs(wanted).max(initial=0.0)
    if math.isfinite(size):
        return bool(np.abs(found - wanted).max(initial=0.0) <= tolerance * max(size, scale))
    finite = np.isfinite(wanted)
    same_elsewhere = np.array_equal(found[~finite], wanted[~finite], equal_nan=True)
    return same_elsewhere and agrees(found[finite], wanted[finite], tolerance, scale)


def _agrees_by_parts(got: Any, expected: Any, tolerance: float, scale: float) -> bool:
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return False
        got, expected = [got[key] for key in expected], list(expected.values())
    if isinstance(expected, list | tuple):
        if not isinstance(got, list | tuple) or len(got) != len(expected):
            return False
        return all(agrees(one, other, tolerance, scale) for one, other in zip(got, expected, strict=True))
    return type(got) is type(expected) and bool(got == expected)


def form(value: Any) -> str:
    """What kind of thing it is, with none of its content."""
    array = numbers(value)
    if array is not None:
        sides = {0: "one number", 1: f"{array.size:,} numbers"}
        return sides.get(array.ndim, f"an array of shape {array.shape}")
    if value is None or hasattr(value, "kind"):
        return repr(value).strip("<>")
    if isinstance(value, complex | np.ndarray):
        return "a complex value"
    if isinstance(value, list | tuple) and any(isinstance(item, str) for item in value):
        return "a list of text"
    return "text" if isinstance(value, str) else f"a {type(value).__name__}"


def blank(value: Any) -> Any:
    """A value of the same form that gives nothing else away."""
    array = numbers(value)
    return type(value)() if array is None else np.zeros_like(array)


def show(value: Any) -> str:
    text = f"np.array({_show(value)})" if isinstance(value, np.ndarray) and value.ndim else _show(value)
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + " ..."
    return f"{text} (shape {value.shape})" if isinstance(value, np.ndarray) and "..." in text else text


def _show(value: Any, depth: int = 0) -> str:
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, float):
        return repr(float(f"{value:.8g}"))
    if isinstance(value, int) and value.bit_length() > 1000:
        return "<a huge whole number>"
    if isinstance(value, dict | set):
        value = list(value.items() if isinstance(value, dict) else value)
        return "{" + _show(value, depth)[1:-1] + "}"
    if isinstance(value, list | tuple | np.ndarray):
        if depth > 2:
            return "[...]"
        items = [*value[:4], ..., *value[-2:]] if len(value) > _MOST_ITEMS else value
        inside = ", ".join("..." if item is ... else _show(item, depth + 1) for item in items)
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if callable(value):
        return str(getattr(value, "__name__", "function"))
    return repr(value[:_LONGEST_TEXT] if isinstance(value, str | bytes) else value)
