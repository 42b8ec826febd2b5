"""Every entry of a results folder, and which of them stand."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from ..faults import digest
from . import files
from .entries import Entry, Subject, Value

FOLDER = "decisions"
_ENTRIES_PER_FILE = 200  # a file is written whole each time that it grows


class Decisions:
    def __init__(self, results: Path | None) -> None:
        """With no results folder, decisions are kept only in memory."""
        self._folder = results / FOLDER if results else None
        self._listing: dict[Path, tuple[int, int]] = {}
        self._history: dict[Subject, dict[tuple[str, Value | None], Entry]] = {}
        self._subjects: dict[tuple[str, str], list[Subject]] = defaultdict(list)
        self._own_file: Path | None = None
        self._own_entries: list[Entry] = []
        self.refresh()

    @property
    def digest(self) -> str:
        """Changes whenever a decision does."""
        return digest(sorted(repr(key) for entries in self._history.values() for key in entries))

    def refresh(self) -> set[Subject]:
        """Take in what others have written, and say what it is about."""
        while self._folder:
            try:
                listing = files.listing(self._folder)
                if listing == self._listing:
                    break
                entries = [entry for path in listing for entry in files.read(path)]
            except FileNotFoundError as error:
                if Path(error.filename).is_symlink():
                    raise
                continue  # another desk has just added to that file, which renamed it
            if self._own_file and listing.get(self._own_file) != self._listing[self._own_file]:
                self._own_file, self._own_entries = None, []
            self._listing = listing
            before, self._history = self._history, {}
            self._subjects.clear()
            self._take(entries)
            return {each for each in before | self._history if before.get(each) != self._history.get(each)}
        return set()

    def subjects(self, kind: str, question: str | None = None) -> list[Subject]:
        if question is None:
            return [subject for subject in self._history if subject.kind == kind]
        return self._subjects.get((kind, question), [])

    def history(self, subject: Subject) -> list[Entry]:
        return list(self._history.get(subject, {}).values())

    def latest(self, subject: Subject) -> list[Entry]:
        """The entries that nothing replaces. There are several if their authors had not seen each other's."""
        return unreplaced(self.history(subject)) if subject in self._history else []

    def standing(self, subject: Subject) -> list[Entry]:
        """The latest entries that decide something. A withdrawal takes back only what its author saw."""
        return [entry for entry in self.latest(subject) if entry.value is not None]

    def record(self, drafts: Iterable[Entry]) -> list[Entry]:
        """Date the entries and give them ids. All of them are on the disk when this returns, or none is."""
        now = datetime.now(timezone.utc).isoformat(" ", "seconds")
        entries = [replace(draft, id=_id(draft), at=now) for draft in drafts]
        if entries and self._folder:
            self._write(self._folder, entries)
        self._take(entries)
        return entries

    def _write(self, folder: Path, entries: list[Entry]) -> None:
        is_another_authors = self._own_entries and self._own_entries[0].by != entries[0].by
        if is_another_authors or len(self._own_entries) >= _ENTRIES_PER_FILE:
            self._own_file, self._own_entries = None, []
        path = files.write(folder, self._own_entries + entries)
        status = path.stat()
        self._listing[path] = status.st_mtime_ns, status.st_size
        if self._own_file:
            self._own_file.unlink(missing_ok=True)
            del self._listing[self._own_file]
        self._own_file, self._own_entries = path, self._own_entries + entries

    def _take(self, entries: list[Entry]) -> None:
        for entry in entries:
            if entry.about not in self._history:
                self._history[entry.about] = {}
                self._subjects[entry.about.kind, entry.about.question].append(entry.about)
            # A line that was edited by hand keeps its id, and must not pass for a copy of the original.
            self._history[entry.about][entry.id, entry.value] = entry


def unreplaced(entries: list[Entry]) -> list[Entry]:
    replaced = {id for entry in entries for id in entry.replaces}
    return sorted((entry for entry in entries if entry.id not in replaced), key=lambda entry: (entry.by, entry.id))


def ids(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(sorted({entry.id for entry in entries}))


def _id(entry: Entry) -> str:
    """Two laptops that read the same sheet make the same entries."""
    return digest(tuple(entry.about), entry.value, entry.by, entry.position, entry.basis, entry.replaces)
