"""Joins the results of a term's assignments by student."""

import hashlib
import os
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from .. import sheets
from ..errors import UsageError
from ..people import Student
from ..people.joining import Joined, join
from ..rows import Row
from . import console
from .folder import ResultsFolder, opened
from .marks import marked

_IDENTITY = ["student", "id", "email"]


def write(paths: list[Path], out: Path) -> list[str]:
    """A row for each student and a column for each folder. The result is what to tell staff."""
    with ExitStack() as stack:
        folders = [stack.enter_context(opened(path)) for path in paths]
        people: dict[int, tuple[Student, dict[Path, float | None]]] = {}
        notices = []
        for path, folder, joined in zip(paths, folders, join([each.students() for each in folders]), strict=True):
            pairs = [(marked(folder, one).row, found) for one, found in zip(folder.students(), joined, strict=True)]
            for row, found in pairs:
                people.setdefault(id(found.person), (found.person, {}))[1][path] = row.score
            notices += _notices(path, pairs)
        lines = [[*_IDENTITY, *_titles(paths)]]
        for person, scores in sorted(
            people.values(), key=lambda each: (each[0].name.casefold(), each[0].id, each[0].email)
        ):
            lines.append([person.name, person.id, person.email, *(sheets.points(scores.get(path)) for path in paths)])
        _save(sheets.write(lines), out, folders)
    return [*notices, f"Wrote {out}, with {len(people):,} in the class."]


def _notices(path: Path, pairs: list[tuple[Row, Joined]]) -> list[str]:
    advice = "(grade with a --roster that has ids or emails)"
    problems = {
        f"have rows of their own, as others share their names {advice}": [
            row.student for row, found in pairs if found.is_in_doubt
        ],
        f"have rows of their own, but may be the same people {advice}": [
            f"{row.student} and {found.lookalike}" for row, found in pairs if found.lookalike
        ],
        "were joined by a likeness of names alone": [
            f"{row.student} to {found.other_spelling}" for row, found in pairs if found.other_spelling
        ],
        "have no mark yet": [row.student for row, _ in pairs if row.score is None and row.status != "missing"],
        "were marked by earlier checks": [row.student for row, _ in pairs if row.outdated],
    }
    return [f"In {path}, these {problem}: {console.names(who)}." for problem, who in problems.items() if who]


def _save(table: bytes, out: Path, folders: list[ResultsFolder]) -> None:
    """Each folder notes the gradebooks that were made of it, and no other file is replaced."""
    if os.path.lexists(out):
        there = out.read_bytes() if out.is_file() else b""
        digest = hashlib.sha256(there).hexdigest()
        if there != table and not any(folder.store.get("term", digest) for folder in folders):
            raise UsageError(
                f"{out} was edited, or was not written from these results; move it, or choose another --out"
            )
    for folder in folders:
        folder.store.put("term", hashlib.sha256(table).hexdigest(), b"written")
    partial = out.with_name(f".{out.name}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(table)
        partial.replace(out)
    except OSError as error:
        raise UsageError(f"{out} cannot be written: {error.strerror}") from None


def _titles(paths: list[Path]) -> list[str]:
    """Each folder's name or, if that would not tell two columns apart, its path."""
    names = [path.resolve().name for path in paths]
    uses = Counter([*names, *_IDENTITY])
    titles = [name if uses[name] == 1 else path.as_posix() for name, path in zip(names, paths, strict=True)]
    return [f"{title} (folder)" if title in _IDENTITY else title for title in titles]
