"""What a job does with one submission: grade it, then render it for each of its students."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from .. import lateness
from ..assignment import Assignment
from ..render.text import safe
from ..results import Report
from ..rows import Row
from .inputs import Inputs
from .students import Student, Submission

if TYPE_CHECKING:
    from ..grading import Grader
    from ..sandbox.selftest import Policy


class Task(NamedTuple):
    submission: Submission
    digest: str
    stored: bytes | None = None  # its report, if only the pages are out of date
    failure: str = ""  # what became of the job that had it before


class Done(NamedTuple):
    report: bytes | None  # None if it should be graded again next time
    rows: list[Row]
    files: dict[str, bytes]


Working = Callable[[], AbstractContextManager[Callable[[Task], Done]]]


def pages(student: Student) -> list[str]:
    return [f"{student.folder}/results.json", f"{student.folder}/feedback.html"]


@contextmanager
def working(assignment: Assignment, policy: "Policy", one: bool, renders: bool) -> Iterator[Callable[[Task], Done]]:
    from ..render import feedback, results_json
    from ..sandbox.launcher import ONE_THREAD

    os.environ.update(ONE_THREAD)
    inputs = Inputs(one)

    @cache
    def grader() -> "Grader":
        from ..grading import Grader

        return stack.enter_context(Grader(assignment, hidden=True, policy=policy))

    def grade(task: Task) -> Report:
        members = task.submission.members
        if task.failure:
            return grader().ungraded("error", task.failure)
        if task.stored:
            return msgspec.msgpack.decode(task.stored, type=Report)
        if members is None:
            return grader().ungraded("unreadable", "Nothing was handed in.")
        return grader().grade(lambda: inputs.read(members))

    def work(task: Task) -> Done:
        submission, graded = task.submission, grade(task)
        damaged = graded.status == "unreadable" and inputs.is_damaged(submission.members or {})
        done = Done(None if damaged or graded.status == "error" else msgspec.msgpack.encode(graded), [], {})
        graded = lateness.apply(graded, assignment.settings.late, submission.submitted, None)
        for student in submission.students:
            report = replace(graded, adjustments=student.adjustments)
            done.rows.append(_row(student, submission, report, assignment))
            if renders:
                results = results_json.render(report) | {"score": report.score}  # null, not 0, where there is no mark
                contents = results_json.encode(results), feedback.page(report, student.name).encode()
                done.files.update(zip(pages(student), contents, strict=True))
        return done

    with ExitStack() as stack:
        yield work


def _row(student: Student, submission: Submission, report: Report, assignment: Assignment) -> Row:
    missing, graded, score = submission.members is None, report.status == "graded", report.score
    attention = [] if missing else [report.problem, *report.attention, *student.attention]
    late = assignment.settings.late
    if late and not submission.submitted and submission.marked_late:
        attention.append("Marked late, but the download gives no time, so no penalty was applied.")
    elif late and submission.submitted and not late.due:
        attention.append("No late penalty could be applied, as assignment.toml gives no due date.")
    marks = {}
    for mark in report.marks():
        by_hand = mark.adjustment and mark.adjustment.points is not None
        marks[mark.question] = mark.score if graded or by_hand else None, mark.max_score
        if mark.score > mark.max_score:
            attention.append(f"An adjustment gives {mark.question} more than its {mark.max_score:g} points.")
    if (score or 0) > report.max_score:
        attention.append(f"Adjustments give more than the {report.max_score:g} points possible.")
    diagnoses = {(each.question, each.diagnosis.id): each.diagnosis for each in report.outcomes if each.diagnosis}
    return Row(
        student=student.name,
        id=student.id,
        email=student.email,
        group=submission.group,
        folder=student.folder,
        status="missing" if missing else report.status,
        score=score,
        max_score=report.max_score,
        marks=marks,
        mistakes=[(question, diagnosis) for (question, _), diagnosis in diagnoses.items()],
        attention=" ".join(f"{safe(reason).rstrip('.')}." for reason in dict.fromkeys(attention) if reason),
        submitted=submission.submitted.isoformat(" ") if submission.submitted else "",
        late=submission.marked_late or report.late_fraction > 0,
        late_fraction=report.late_fraction,
        adjusted=bool(report.adjustments),
    )
