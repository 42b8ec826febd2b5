"""Runs a check's or the reference's function for student code, whose arguments are not to be trusted."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from .. import limits, wire
from ..checks.cases import Functions
from ..sandbox.connection import CallWorker
from .standin import StandIn

REFUSAL = "the function that the check supplies cannot take these arguments"


def serve(
    functions: Functions, longest: int, seconds: float, callback: wire.Callback, call_worker: CallWorker
) -> wire.Return:
    """`longest` is the number of observations in the call under way."""

    def call_students(handle: str, *args: Any) -> Any:
        with _time_limit(0):  # the worker's own clock runs meanwhile
            answer = call_worker(wire.Callback(handle, [wire.pack(arg) for arg in args]))
        if answer.error or not _are_modest([value := wire.unpack(answer.value)], longest):
            raise ValueError
        return np.asarray(value, dtype=float)[()]  # a list times a large integer would fill the memory

    def function(handle: str) -> Any:
        return functions.get(handle) or partial(call_students, handle)

    try:
        args = [wire.unpack(node, function) for node in callback.args]
        keywords = {name: wire.unpack(node, function) for name, node in callback.keywords.items()}
        called = functions[callback.handle]
        given = called.as_usual(*args, **keywords) if isinstance(called, StandIn) else [*args, *keywords.values()]
        if not _are_modest(given, longest):
            raise ValueError
        with _time_limit(seconds):
            return wire.Return(wire.pack(called(*args, **keywords)))
    except Exception:  # its own message might quote the reference
        return wire.Return(error=REFUSAL)


def _are_modest(args: list[Any], longest: int) -> bool:
    """Whether broadcasting them against each other can take only a little memory."""
    if any(isinstance(arg, int) and arg.bit_length() >= 32 for arg in args):
        return False
    sized = [arg for arg in args if type(arg) is not float and not callable(arg)]
    shapes = [(len(arg),) if isinstance(arg, str | bytes) else np.shape(arg) for arg in sized]
    dimensions = max(map(len, shapes), default=0)
    most = max(longest, limits.HELPER_ROWS if dimensions == 2 else limits.HELPER_VECTOR)
    return dimensions < 3 and all(side <= most for shape in shapes for side in shape)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Of processor time; 0 is none. A limit around this one is paused."""

    def expire(*_frame: object) -> None:
        raise TimeoutError

    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, expire)
    remaining, _ = signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, remaining)
        signal.signal(signal.SIGVTALRM, before)
