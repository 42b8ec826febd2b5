"""Brings a store in format 1 up to date.

That format kept a row for each student and a report for each submission, and only the paths of the sheets.
"""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..decisions import Decisions, Paper, record_sheet
from ..errors import UsageError
from ..platforms import canvas, gradescope, moodle
from ..platforms.base import Choices
from ..render.text import safe
from ..results import Report
from ..students import Directory, Student, Submission
from . import adjustments, naming, output, roster, sources
from .discover import Request
from .download import plain_key
from .state import Graded, Standing, State
from .store import STORE_VERSION, Store

_DIGEST_LENGTH = 64  # a report's key is a digest of the files, and then the key of the submission's first student


class _Row(Struct):
    student: str
    id: str
    email: str
    group: str
    folder: str
    status: str
    score: float | None
    marks: dict[str, tuple[float | None, float]]
    submitted: str
    late: bool
    late_fraction: float


class _Stored(NamedTuple):
    key: str
    report: Report
    rows: list[_Row]


def upgrade(store: Store, request: Request | None = None) -> None:
    """`request` is that of the run, if it is one, whose sheets stand in for any that are gone."""
    if store.version == STORE_VERSION or not store.folder:
        return
    with store.publishing(), store.transaction():
        if store.version != STORE_VERSION:
            _upgrade(store, store.folder, request)
            store.database.execute(f"PRAGMA user_version = {STORE_VERSION}")


def _upgrade(store: Store, out: Path, request: Request | None) -> None:
    written = output.Output(out, store).written()
    stored = list(_stored(store, written))
    name, fingerprint = safe(os.fsdecode(store.get("run", "assignment") or b"")), "format 1"
    roster_path = request.roster if request else None
    roster_path = roster_path or _locate(store, out, "roster", is_needed=True)
    adjustments_path = _locate(store, out, "adjustments", is_needed=not (request and request.adjustments))
    store.database.execute("DELETE FROM kept")

    title = stored[0].report.title if stored else name
    state = State(name, title, list(stored[0].rows[0].marks) if stored else [], fingerprint=fingerprint)
    state.choices = Choices([title, name], request.column if request else "", request.group_column if request else "")
    rows = {row.folder: row for each in stored for row in each.rows}
    reports, earlier_roll = {}, []
    for each in stored:
        submission = _submission(each, is_canvas=canvas.PLATFORM.import_file in written)
        reports[submission.digest] = replace(each.report, late_fraction=each.rows[0].late_fraction)
        store.put("graded", submission.digest, msgspec.msgpack.encode(Graded(reports[submission.digest], "")))
        store.put("fingerprint", submission.digest, fingerprint.encode())
        if submission.digest:
            state.submissions.append(submission)
        if len(submission.students) == len(each.rows):
            earlier_roll.append(Submission(list(map(_in_folder, submission.students, each.rows))))

    if roster_path:
        state.roster = roster.read(roster_path)
        state.rosters = [sheet.taken_in() for sheet in sources.find([], [roster_path], out)]
    state.roll = roster.enrol(state.submissions, state.roster, state.choices)
    naming.name(state.roll, earlier_roll)
    students = {student.key: (student, each) for each in state.roll for student in each.students}

    if adjustments_path:
        [sheet] = sources.find([], [adjustments_path], out)
        state.adjustments = [sheet.source]
        directory = Directory([student for student, _ in students.values()])
        try:
            found = adjustments.read(adjustments_path, directory, state.questions).rows
        except UsageError:
            if not request:
                raise
        else:  # a run reads the sheet again, when it knows those whose grading had failed
            blank = Report(title, [], "error")
            papers = {
                key: Paper(key, "", reports.get(each.digest, blank), handed_in=bool(each.digest))
                for key, (_, each) in students.items()
            }
            record_sheet(Decisions(out), sheet.source.name, [(papers[who.key], row) for who, row in found])

    known = {key: rows[student.folder] for key, (student, _) in students.items() if student.folder in rows}
    store.put("run", "standings", msgspec.msgpack.encode({key: _standing(row) for key, row in known.items()}))
    store.put("run", "state", msgspec.json.encode(state))


def _stored(store: Store, written: set[str]) -> Iterator[_Stored]:
    """Each report was written just before its rows. Those of a student who was dropped have no pages."""
    found: list[_Stored] = []
    query = "SELECT kind, key, value FROM kept WHERE kind IN ('report', 'row') ORDER BY rowid"
    for kind, key, value in store.database.execute(query).fetchall():
        if kind == "report":
            found.append(_Stored(key, msgspec.msgpack.decode(value, type=Report), []))
        elif value and found and f"{key}/results.json" in written:
            found[-1].rows.append(msgspec.msgpack.decode(value, type=tuple[str, _Row])[1])
    return (each for each in found if each.rows)


def _submission(stored: _Stored, is_canvas: bool) -> Submission:
    """As its download would give it. The platform was not kept, but shows in the key and the time."""
    first, key = stored.rows[0], stored.key[_DIGEST_LENGTH:]
    if first.status == "missing":
        return Submission([])
    submitted = datetime.fromisoformat(first.submitted) if first.submitted else None
    name, _, id = key.rpartition(" ")
    if submitted and not submitted.tzinfo:
        students = [Student(first.student, first.id, key=f"blackboard:{key}", platform="Blackboard")]
    elif submitted or ("@" in key and first.email):
        students = [_on_gradescope(row, key, position) for position, row in enumerate(stored.rows)]
    elif key == f" {first.id}":
        students = [Student(f"anon_{id}", id, key=f"canvas:anon_{id}", platform="Canvas")]
    elif name and id == first.id and is_canvas:
        students = [Student(name, id, key=f"canvas:{id}", platform="Canvas", platform_id=id)]
    elif name and (id == first.id or first.group):
        students = [Student(name, id, key=moodle.key(name, id), platform="Moodle")]
    else:
        students = [Student(key, key=plain_key(key))]
    digest = stored.key[:_DIGEST_LENGTH] + students[0].key
    return Submission(students, {}, submitted, marked_late=first.late and not submitted, digest=digest)


def _on_gradescope(row: _Row, first_key: str, position: int) -> Student:
    unnamed = re.sub(r" \d+$", f" {position}", first_key)
    key = gradescope.identity(row.student, row.id, row.email) if position else first_key
    email = row.email.casefold()
    return Student(row.student, row.id, row.email, f"gradescope:{key or unnamed}", "Gradescope", email, group=row.group)


def _in_folder(student: Student, row: _Row) -> Student:
    return replace(student, known_as=[student.key], folder=row.folder)


def _standing(row: _Row) -> Standing:
    marks = {question: score for question, (score, _) in row.marks.items()}
    return Standing(row.student, row.id, row.score, marks, row.late_fraction)


def _locate(store: Store, out: Path, option: str, is_needed: bool) -> Path | None:
    """A sheet's whole path was kept. If the course has been copied or moved since, its own copy is meant."""
    if not (stored := store.get("run", option)):
        return None
    original = Path(os.fsdecode(stored))
    tails = [Path(*original.parts[start:]) for start in range(1, len(original.parts))]
    places = [folder / tail for folder in [out.resolve(), *out.resolve().parents] for tail in tails]
    found = [path for path in [*places, original] if path.is_file()]
    rival = next((path for path in found if path.read_bytes() != found[0].read_bytes()), None)
    if found and not rival:
        return found[0]
    if not is_needed:
        return None
    problem = f"which could now be {found[0]} or {rival}" if rival else "which is gone"
    raise UsageError(f"{out} was graded with {original}, {problem}; run mlegrade grade again, with --{option}")
