"""A notebook's names as they stood at a test's place. A worker and the solution both keep them this way."""

import copy
import random
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from .. import frames
from . import figures


class Snapshot:
    def __init__(self, live: dict[str, Any], watched: Iterable[str], sources: dict[str, str], files: list[str]) -> None:
        """The `watched` names, and the variables that their functions read, are safe from later changes in place."""
        self._live, self._sources = live, sources
        self._watched = _with_their_globals(live, watched)
        self.names = live | _copies(live, self._watched)
        self._randomness, self._files = random_state(), {name: self.read_file(name) for name in files}

    def restore(self) -> None:
        """Put the names back where the notebook's functions look for them, as if no test had touched them."""
        places = {name: value for name, value in self._live.items() if isinstance(value, Snapshot)}
        self._live.clear()
        self._live.update(self.names | places | _copies(self.names, self._watched))
        self._live[frames.PLACE] = self
        self.set_random_state(self._randomness)
        figures.close_all()
        for name, content in self._files.items():
            if content != self.read_file(name):
                self.write_file(name, content)

    # A test was written to share a process with the code. It calls these through the name PLACE, to make up for that.

    def aliases(self, names: list[str]) -> list[tuple[str, int | None, str]]:
        """Each name that stands for the same object as another, or has that as an item, with the item's position."""
        first = {id(self._live[name]): name for name in reversed(names)}
        found: list[tuple[str, int | None, str]] = [(name, None, first[id(self._live[name])]) for name in names]
        for name in [name for name in names if type(self._live[name]) in (list, tuple)]:
            found += [(name, at, first[id(item)]) for at, item in enumerate(self._live[name]) if id(item) in first]
        return [each for each in found if each[0] != each[2]]

    def source(self, name: str) -> str | None:
        return self._sources.get(name)

    @staticmethod
    def read_file(name: str) -> bytes | None:
        return Path(name).read_bytes() if Path(name).is_file() else None

    @staticmethod
    def write_file(name: str, content: bytes | None) -> None:
        """None deletes it."""
        if content is None:
            Path(name).unlink(missing_ok=True)
        else:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)

    @staticmethod
    def set_random_state(state: Any) -> None:
        pythons, keys, position, has_spare, spare = state
        random.setstate(pythons)
        np.random.set_state(("MT19937", np.frombuffer(keys, np.uint32), position, has_spare, spare))


def random_state() -> Any:
    """Of Python's and NumPy's global generators, as data that can travel and be compared."""
    _, keys, *rest = np.random.get_state()
    return random.getstate(), np.asarray(keys).tobytes(), *rest


def take(watched: list[str], sources: dict[str, str], files: list[str]) -> Snapshot:
    """`sources` has the text of the definitions that a test may ask for, and `files` are those that it names."""
    return Snapshot(sys._getframe(1).f_globals, watched, sources, files)


BUILT_INS = {frames.SNAPSHOT: take, frames.NEXT_CELL: figures.close_all}


def _with_their_globals(live: dict[str, Any], watched: Iterable[str]) -> list[str]:
    found = [name for name in watched if name in live]
    for name in found:  # which grows as it goes
        codes = [live[name].__code__] if type(live[name]) is FunctionType else []
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
            found += [each for each in code.co_names if each in live and each not in found]
    return found


def _copies(names: dict[str, Any], wanted: list[str]) -> dict[str, Any]:
    """Of those that can be copied. A figure could be, but it takes longer than drawing it."""
    copies, shared = {}, dict[int, Any]()
    for name in wanted:
        with suppress(Exception):
            if not _is_drawing(names[name]):
                copies[name] = copy.deepcopy(names[name], shared)
    return copies


def _is_drawing(value: Any) -> bool:
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        return len(value) > 0 and _is_drawing(value[0])
    return type(value).__module__.startswith(("matplotlib", "mpl_toolkits", "seaborn"))
