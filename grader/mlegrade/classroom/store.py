"""The output folder: what we wrote there, and what need not be graded again."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import MlegradeError, UsageError

FORMAT_VERSION = 1
PRIVATE = ".mlegrade"
_SET_UP = f"""
CREATE TABLE IF NOT EXISTS kept (kind TEXT, key TEXT, value BLOB, UNIQUE (kind, key));
CREATE TABLE IF NOT EXISTS written (name TEXT, digest BLOB, PRIMARY KEY (name, digest)) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
"""


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self._folder, self._database = str(folder), database

    def get(self, kind: str, key: str) -> bytes | None:
        found = self._database.execute("SELECT value FROM kept WHERE kind = ? AND key = ?", (kind, key)).fetchone()
        return found[0] if found else None

    def put(self, kind: str, key: str, value: bytes) -> None:
        self._database.execute("REPLACE INTO kept VALUES (?, ?, ?)", (kind, key, value))

    def forget(self, kind: str) -> None:
        self._database.execute("DELETE FROM kept WHERE kind = ?", (kind,))

    def exists(self, name: str) -> bool:
        return os.path.lexists(os.path.join(self._folder, name))

    def claim(self, names: Iterable[str]) -> None:
        """Refuse, if any of these is somebody else's file or has been changed since we wrote it."""
        for name in names:
            parent = os.path.dirname(os.path.join(self._folder, name))
            if os.path.isfile(parent):
                raise UsageError(f"{parent} is where a student's folder goes; move it, or choose another --out")
            if self.exists(name) and not self._is_ours(name):
                raise UsageError(
                    f"{os.path.join(self._folder, name)} was edited, or was not written by mlegrade, so it is left "
                    "as it is; move it, or choose another --out (to change marks, use --adjustments)"
                )

    def write(self, files: dict[str, bytes]) -> None:
        """Each file is noted as ours before it appears, whole, so a run may be stopped at any point."""
        self.claim(files)
        digests = [(name, hashlib.sha256(content).digest()) for name, content in files.items()]
        self._database.executemany("INSERT OR IGNORE INTO written VALUES (?, ?)", digests)
        self._database.commit()
        partial = os.path.join(self._folder, PRIVATE, "partial")
        for name, content in files.items():
            path = os.path.join(self._folder, name)
            try:
                with open(partial, "wb") as file:
                    file.write(content)
                if not os.path.isdir(os.path.dirname(path)):
                    os.mkdir(os.path.dirname(path))
                os.replace(partial, path)
            except OSError as error:
                with suppress(OSError):
                    os.unlink(partial)
                raise OSError(error.errno, error.strerror, path) from None
        self._database.executemany("DELETE FROM written WHERE name = ? AND digest != ?", digests)

    def remove_all_but(self, names: set[str]) -> int:
        """Remove what an earlier run wrote and this one would not, so that nothing stale is handed on."""
        stale = {name for (name,) in self._database.execute("SELECT name FROM written")} - names
        removable = [name for name in stale if self._is_ours(name)]
        for name in removable:
            os.unlink(os.path.join(self._folder, name))
            if folder := os.path.dirname(name):
                with suppress(OSError):
                    os.rmdir(os.path.join(self._folder, folder))
        self._database.executemany("DELETE FROM written WHERE name = ?", [(name,) for name in removable])
        return len(removable)

    def _is_ours(self, name: str) -> bool:
        path = Path(self._folder, name)
        digests = [each for (each,) in self._database.execute("SELECT digest FROM written WHERE name = ?", (name,))]
        is_file = bool(digests) and path.is_file() and not path.is_symlink()
        return is_file and hashlib.sha256(path.read_bytes()).digest() in digests


@contextmanager
def opened(folder: Path | None) -> Iterator[Store]:
    """The folder's store, locked against other runs. With no folder, one that is empty and in memory."""
    database = None
    try:
        if folder:
            _make(folder)
        database = sqlite3.connect(folder / PRIVATE / "store.sqlite" if folder else ":memory:", timeout=0)
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        [(version,)] = database.execute("PRAGMA user_version")
        if version not in (0, FORMAT_VERSION):
            raise UsageError(f"{folder} holds results in format {version}, not {FORMAT_VERSION}; choose another --out")
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + ("" if version else _SET_UP))
        yield Store(folder or Path(), database)
        database.commit()
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        raise _explained(error, folder) from None
    finally:
        if database:
            database.close()


def _make(folder: Path) -> None:
    try:
        (folder / PRIVATE).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"the folder {folder} cannot be made: {error.strerror}") from None


def _explained(error: OSError | sqlite3.Error, folder: Path | None) -> MlegradeError:
    if "database is locked" in str(error):
        return UsageError(f"another run is writing to {folder}; wait for it, or choose another --out")
    if type(error) is sqlite3.DatabaseError:
        return UsageError(f"the stored results in {folder} are damaged ({error}); choose another --out")
    cause = f"{error.filename or folder}: {error.strerror}" if isinstance(error, OSError) else f"{folder}: {error}"
    return MlegradeError(f"grading stopped at {cause}. Put that right and run the same command to go on")
