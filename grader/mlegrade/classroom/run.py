"""Grades a class: finds the submissions, grades those that have changed, and writes the results."""

import hashlib
import os
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from ..assignment import Assignment
from ..errors import UsageError
from ..render import report
from ..rows import Row
from . import console, download, gradebook, job, store
from .adjustments import assign
from .fingerprint import fingerprint
from .inputs import Inputs
from .roster import FILLED_IN, MOODLE_IMPORT, Roster
from .store import Store
from .students import Submission

if TYPE_CHECKING:
    from ..sandbox.selftest import Policy

REPORT = "report.html"
_CLASS_FILES = [gradebook.GRADEBOOK, REPORT, gradebook.CANVAS_IMPORT, MOODLE_IMPORT, FILLED_IN]
_SAVED_ROWS = msgspec.msgpack.Decoder(tuple[str, Row])


def grade_class(
    assignment: Assignment,
    paths: list[Path],
    *,
    one: bool,
    out: Path | None,
    jobs: int | None,
    policy: "Policy",
    roster: Path | None,
    adjustments: Path | None,
) -> list[Row]:
    _check_usage(paths, out)
    with store.opened(out) as kept:
        if (earlier := kept.get("run", "assignment")) not in (None, os.fsencode(assignment.name)):
            raise UsageError(f"{out} holds the results of {os.fsdecode(earlier or b'')}; choose another --out")
        roster, adjustments = _remembered(kept, "roster", roster), _remembered(kept, "adjustments", adjustments)
        ours = [path.resolve() for path in (out, roster, adjustments) if path]
        questions, title = list(assignment.outline), assignment.settings.title
        with closing(Inputs(one, ours)) as inputs:
            submissions = download.submissions(paths, inputs, assignment.name)
            class_list = Roster(roster, submissions) if roster else None
            submissions = class_list.enrol(submissions) if class_list else submissions
            students = [student for submission in submissions for student in submission.students]
            students.sort(key=lambda student: (student.name.casefold(), student.name, student.id, student.email))
            download.name_folders(students, _CLASS_FILES)
            if adjustments:
                assign(adjustments, students, questions)
            engine = fingerprint(assignment, policy, [*ours, *(path.resolve() for path in paths)])
            if kept.get("run", "engine") != engine:
                kept.forget("report")
                kept.forget("row")
            kept.put("run", "engine", engine)
            kept.put("run", "assignment", os.fsencode(assignment.name))
            finished, tasks = _triage(submissions, inputs, kept)
        on_canvas = {student.folder for student in students if student.platform == "canvas"}
        if out:
            names = [
                gradebook.GRADEBOOK,
                REPORT,
                gradebook.CANVAS_IMPORT * bool(on_canvas),
                class_list and class_list.file,
            ]
            kept.claim(name for name in names if name)
            kept.claim(page for task in tasks for each in task.submission.students for page in job.pages(each))
        reused = len(finished) + sum(len(each.submission.students) for each in tasks if kept.get("report", each.digest))
        if tasks:
            finished |= _grade(tasks, partial(job.working, assignment, policy, one, bool(out)), jobs, kept, bool(out))
        rows = [finished[student.folder] for student in students]
        files = {}
        if out:
            files = {
                gradebook.GRADEBOOK: gradebook.gradebook(rows, questions),
                REPORT: report.page(title, rows).encode(),
            }
            if on_canvas:
                files[gradebook.CANVAS_IMPORT] = gradebook.canvas_import(
                    [r for r in rows if r.folder in on_canvas], title
                )
            if class_list:
                files[class_list.file] = class_list.filled_in(rows)
            kept.write(files)
            if removed := kept.remove_all_but({*files, *(page for each in students for page in job.pages(each))}):
                console.say(f"Removed {removed:,} files of an earlier run that are no part of this one.")
    if not out:
        console.marks(rows)
    console.summary(rows, reused, out, list(files))
    return rows


def _check_usage(paths: list[Path], out: Path | None) -> None:
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UsageError(f"there is no file or folder {path}")
        if out and out.is_dir() and out.resolve().is_relative_to(path.resolve()):
            is_ours = (out / store.PRIVATE).is_dir() or not any(out.iterdir())
            if out.samefile(path) or not is_ours:
                raise UsageError(f"{out} is part of what is to be graded; give --out a folder of its own")


def _remembered(kept: Store, option: str, path: Path | None) -> Path | None:
    """A sheet applies to every later run into the same folder, so that forgetting the option loses no marks."""
    if not path and (earlier := kept.get("run", option)):
        path = Path(os.fsdecode(earlier))
        if not path.exists():
            raise UsageError(f"the last run used {path}, which is gone; give --{option}, or choose another --out")
        console.say(f"Using --{option} {path}, as the last run did.")
    if path:
        kept.put("run", option, os.fsencode(path.resolve()))
    return path


def _triage(submissions: list[Submission], inputs: Inputs, kept: Store) -> tuple[dict[str, Row], list[job.Task]]:
    """The rows that still hold, by folder, and the tasks that will make the rest."""
    finished: dict[str, Row] = {}
    tasks = []
    for submission in submissions:
        content = "missing" if submission.members is None else inputs.digest(submission.members)
        task = job.Task(submission, content + submission.key)
        stamp = _stamp(task)
        saved = [_SAVED_ROWS.decode(row) for each in submission.students if (row := kept.get("row", each.folder))]
        rows = {row.folder: row for row_stamp, row in saved if row_stamp == stamp}
        if all(each.folder in rows and all(map(kept.exists, job.pages(each))) for each in submission.students):
            finished |= rows
        else:
            tasks.append(task)
    return finished, tasks


def _stamp(task: job.Task) -> str:
    """Changes when its pages or rows would."""
    return hashlib.sha256(ascii((task.digest, replace(task.submission, members=None))).encode()).hexdigest()


def _grade(tasks: list[job.Task], working: job.Working, jobs: int | None, kept: Store, saves: bool) -> dict[str, Row]:
    from . import pool

    finished: dict[str, Row] = {}
    ready = (task._replace(stored=kept.get("report", task.digest)) for task in tasks)
    with console.Progress(len(tasks)) as progress, closing(pool.run(working, ready, jobs or pool.cores())) as results:
        for task, done in results:
            finished |= {row.folder: row for row in done.rows}
            progress.advance()
            if not saves:
                continue
            # A row vouches for its pages, so it is withdrawn before they change and stored once they are there.
            for row in done.rows:
                kept.put("row", row.folder, b"")
            if done.report:
                kept.put("report", task.digest, done.report)
            kept.write(done.files)
            for row in done.rows if done.report else ():
                kept.put("row", row.folder, msgspec.msgpack.encode((_stamp(task), row)))
    return finished
