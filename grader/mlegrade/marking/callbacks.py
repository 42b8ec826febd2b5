"""Runs a check's or the reference's function for student code, whose arguments are not to be trusted."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .. import wire
from .cases import Functions

_LONGEST_VECTOR = 20_000


def serve(functions: Functions, longest: int, seconds: float, callback: wire.Callback) -> wire.Return:
    """`longest` is the number of observations in the call under way."""
    try:
        args = [wire.unpack(node, functions.__getitem__) for node in callback.args]
        if not all(_is_modest(arg, longest) for arg in args):
            raise ValueError
        with _time_limit(seconds):
            return wire.Return(wire.pack(functions[callback.handle](*args)))
    except Exception:  # its own message might quote the reference
        return wire.Return(error="the function that the check supplies cannot take these arguments")


def handle_calls(value: Any) -> Any:
    """A variable is served as a function of nothing."""
    return value if callable(value) else lambda: value


def _is_modest(arg: Any, longest: int) -> bool:
    """Whether broadcasting it against the others can take only a little memory."""
    if type(arg) is float or callable(arg):
        return True
    if isinstance(arg, int):
        return arg.bit_length() < 32
    shape = (len(arg),) if isinstance(arg, str | bytes) else np.shape(arg)
    return len(shape) < 3 and max(shape, default=0) <= max(longest, 100 if len(shape) == 2 else _LONGEST_VECTOR)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_frame: object) -> None:
        raise TimeoutError

    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
