"""The sheets that a results folder has been given. Each applies to every later run, so forgetting one loses nothing."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import UsageError
from ..render.text import safe
from ..sheets import SHEET_BYTES
from .state import Source


class Paths:
    """A results folder remembers paths from itself, so that they hold in a course that is copied or moved."""

    def __init__(self, out: Path | None) -> None:
        self._start = str((out or Path()).resolve())

    def remembered(self, whole: str) -> str:
        try:
            return safe(os.path.relpath(whole, self._start).replace(os.sep, "/"))
        except ValueError:  # on another of Windows' drives
            return safe(whole)

    def whole(self, remembered: str) -> str:
        return os.path.normpath(os.path.join(self._start, remembered))


class Found(NamedTuple):
    source: Source
    path: Path
    digest: str  # of the file as it is now; empty if it is gone
    is_given: bool  # in this run

    @property
    def must_be_read(self) -> bool:
        """An unchanged sheet is left alone, so that a stale copy cannot undo a colleague's newer decisions."""
        return self.is_given or self.digest not in ("", self.source.digest)

    def taken_in(self) -> Source:
        return replace(self.source, digest=self.digest) if self.digest else self.source


def find(remembered: list[Source], given: list[Path], out: Path | None) -> list[Found]:
    """The remembered sheets, and after them the new ones."""
    paths, found = Paths(out), {}
    for source in remembered:
        path = Path(paths.whole(source.path))
        found[source.name] = Found(source, path, _digest(path), is_given=False)
    for path in given:
        if not (digest := _digest(path)):
            raise UsageError(f"there is no file {path}")
        place = paths.remembered(str(path.parent.resolve() / path.name))
        same = [each for each in found.values() if each.digest and each.path.samefile(path)]
        moved = [each for each in found.values() if not each.digest and each.path.name == path.name]
        if same or moved:
            source = replace([*same, *moved][0].source, path=place)
        else:
            source = Source(f"./{place}" if safe(path.name) in found else safe(path.name), place)
        found[source.name] = Found(source, path, digest, is_given=True)
    return list(found.values())


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(SHEET_BYTES + 1)).hexdigest()  # a larger one is refused when it is read
