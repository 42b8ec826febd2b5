"""Runs an edited statement in place of the student's own, for a bounded number of steps."""

import marshal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ... import frames


class TooMuchEffort(BaseException):
    pass


class Meter:
    """Counts the student's lines and all calls, so that no result depends on how busy the machine is."""

    def __init__(self, most: int) -> None:
        self.used, self._most = 0, most

    def __enter__(self) -> "Meter":
        sys.settrace(self._count)
        return self

    def __exit__(self, *_error: object) -> None:
        sys.settrace(None)

    def _count(self, frame: FrameType, event: str, _arg: object) -> Any:
        self.used += 1
        is_students = event != "call" or frames.label_of(frame.f_code.co_filename) is not None
        if is_students and self.used > self._most:  # never within a library, which might be talking to the grader
            raise TooMuchEffort
        return self._count if is_students else None


@contextmanager
def replaced(code: bytes, home: dict[str, Any], others: list[dict[str, Any]]) -> Iterator[None]:
    """Run a statement in its own namespace, and show what it defines in the others that held the old one."""
    before = [(names, dict(names)) for names in (home, *others)]
    old = before[0][1]
    try:
        exec(marshal.loads(code), home)
        for name in [name for name, value in old.items() if home.get(name) is not value]:
            for names in others:
                if names.get(name) is old[name]:
                    names[name] = home[name]
        yield
    finally:
        for names, saved in before:
            names.update(saved)
