"""What a class run shows in the terminal."""

import sys
import time
from pathlib import Path

from ..render.report import reasons
from ..render.text import out_of, safe
from ..rows import Row

_MOST_LISTED = 20


class Progress:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._drawn = total, 0, 0.0
        self._shown = total > 0 and sys.stderr.isatty()

    def __enter__(self) -> "Progress":
        self.advance(0)
        return self

    def __exit__(self, *_error: object) -> None:
        if self._shown:
            print(f"\r{' ' * 60}\r", end="", file=sys.stderr, flush=True)

    def advance(self, count: int = 1) -> None:
        self._done += count
        if self._shown and time.monotonic() > self._drawn + 0.1:
            self._drawn, bar = time.monotonic(), "#" * (30 * self._done // self._total)
            print(f"\rGrading [{bar:.<30}] {self._done:,} of {self._total:,}", end="", file=sys.stderr, flush=True)


def say(line: str) -> None:
    print(safe(line).replace("\n", " "))  # a name must not pass for a line of ours


def marks(rows: list[Row]) -> None:
    width = min(max(len(row.student) for row in rows), 40)
    for row in rows:
        mark = row.status if row.score is None else out_of(row.score, row.max_score)
        say(f"{row.student:{width}}  {mark:>12}  {row.id}{'  late' * row.late}".rstrip())
    print()


def _names(rows: list[Row]) -> str:
    more = f" and {len(rows) - _MOST_LISTED:,} more" if len(rows) > _MOST_LISTED else ""
    return ", ".join(row.student for row in rows[:_MOST_LISTED]) + more


def summary(rows: list[Row], reused: int, out: Path | None, files: list[str]) -> None:
    scores = [row.score for row in rows if row.score is not None]
    mean = f", mean {out_of(sum(scores) / len(scores), rows[0].max_score)}" if scores else ""
    unchanged = f" ({reused:,} unchanged since the last run)" if reused else ""
    say(f"Marked {len(scores):,} of {len(rows):,} student{'s' * (len(rows) != 1)}{unchanged}{mean}.")
    missing = [row for row in rows if row.status == "missing"]
    for heading, lines in {
        "Need a person": [f"{_names(flagged)}: {reason}" for reason, flagged in reasons(rows).items()],
        "Handed in nothing": [_names(missing)] if missing else [],
    }.items():
        if lines:
            say(f"{heading}:")
            if out and len(lines) > _MOST_LISTED:
                lines[_MOST_LISTED:] = ["and the rest in the report"]
            for line in lines:
                say(f"  {line}")
    if out:
        say(f"In {out}: {', '.join(files)} and a folder for each student.")
