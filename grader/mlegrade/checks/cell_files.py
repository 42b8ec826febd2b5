"""The data files that a test cell and the student's code write for each other, each in a folder of its own."""

from collections.abc import Callable, Collection
from typing import Any

from ..sandbox.snapshot import Snapshot


class SharedFiles:
    """For one run of one test, within the tests' folder. It leaves none of them behind for the next student."""

    def __init__(self, names: Collection[str], tell: Callable[..., Any]) -> None:
        """`tell` calls a method of the snapshot in the student's process."""
        self._tell = tell
        self._agreed: dict[str, bytes | None] = dict.fromkeys(names)

    def send(self) -> None:
        for name, agreed in self._agreed.items():
            content = Snapshot.read_file(name)
            if content != agreed:
                self._agreed[name] = content
                self._tell("write_file", name, content)

    def fetch(self) -> None:
        for name in self._agreed:
            content = self._tell("read_file", name)
            self._keep(name, content if type(content) is bytes else None)

    def close(self) -> None:
        for name in self._agreed:
            self._keep(name, None)

    def _keep(self, name: str, content: bytes | None) -> None:
        self._agreed[name] = content
        Snapshot.write_file(name, content)
