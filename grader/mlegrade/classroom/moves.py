"""Whose marks a run has moved, on which question, and by how much."""

from typing import NamedTuple

import msgspec

from .. import sheets
from ..render.text import number
from ..rows import Row
from .state import Standing
from .store import Store

_STANDINGS = msgspec.msgpack.Decoder(dict[str, Standing])


class Change(NamedTuple):
    subject: str  # a question, the total or the late penalty
    before: float | None
    after: float | None

    @property
    def amount(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    def __str__(self) -> str:
        before, after = ("no mark" if each is None else number(each) for each in (self.before, self.after))
        amount = "" if self.amount is None else f" ({round(self.amount, 2):+g})"
        return f"{self.subject} {before} to {after}{amount}"


class Move(NamedTuple):
    row: Row
    changes: list[Change]


def note_published(store: Store, rows: list[Row]) -> None:
    store.put("run", "standings", msgspec.msgpack.encode({row.key: _standing(row) for row in rows}))


def begin(store: Store) -> dict[str, Standing]:
    """The marks to compare with. They are kept until `end`, so that a run which is stopped hides no move."""
    before = store.get("run", "before") or store.get("run", "standings") or msgspec.msgpack.encode({})
    store.put("run", "before", before)
    return _STANDINGS.decode(before)


def end(store: Store) -> None:
    store.put("run", "before", b"")


def since(before: dict[str, Standing], rows: list[Row]) -> list[Move]:
    found = [Move(row, _changes(before[row.key], _standing(row))) for row in rows if row.key in before]
    return [move for move in found if move.changes]


def table(moves: list[Move]) -> bytes:
    lines = [["student", "id", "question", "before", "after", "change"]]
    for row, changes in moves:
        for change in changes:
            figures = map(sheets.points, (change.before, change.after, change.amount))
            lines.append([row.student, row.id, change.subject, *figures])
    return sheets.write(lines)


def _standing(row: Row) -> Standing:
    marks = {question: score for question, (score, _) in row.marks.items()}
    return Standing(row.student, row.id, row.score, marks, row.late_fraction)


def _changes(before: Standing, after: Standing) -> list[Change]:
    changes = [Change("total", before.score, after.score)]
    for question in after.marks | before.marks:
        changes.append(Change(question, before.marks.get(question), after.marks.get(question)))
    changes.append(Change("late penalty %", 100 * before.late_fraction, 100 * after.late_fraction))
    return [change for change in changes if change.before != change.after]
