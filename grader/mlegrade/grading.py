"""The one path for every grade: an assignment and a submission go in, and a Report comes out."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from . import written
from .assignment import Assignment
from .errors import DeadlineError, SandboxError, SubmissionError, for_staff
from .question import Question
from .results import Failure, Report, Status, Written
from .sandbox.launcher import Launcher
from .submission import neighbours
from .submission.choose import choose
from .submission.files import Files

if TYPE_CHECKING:
    from .marking.marker import Sheet
    from .sandbox.selftest import Policy


class Grader:
    """Collects the checks once, and then grades any number of submissions. It prints nothing."""

    def __init__(
        self, assignment: Assignment, hidden: bool = True, policy: "Policy" = "required", record: bytes = b""
    ) -> None:
        self.assignment, self._hidden, self._policy, self._record = assignment, hidden, policy, record

    def __enter__(self) -> "Grader":
        with ExitStack() as stack:
            launcher = stack.enter_context(Launcher())
            # These load pytest and NumPy, while the workers' template warms up on another core.
            from .marking.marker import Marker, Sheet
            from .sandbox.selftest import establish

            self._new_sheet = Sheet
            self._given = self.assignment.files()
            self.marker = Marker(self.assignment, self._hidden, self._record)
            self._sandbox = establish(launcher, self._policy)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_error: object) -> None:
        self._resources.close()

    def grade(
        self, read: Callable[[], Files], questions: Collection[str] = (), main: str = "", live: bool = False
    ) -> Report:
        """`questions` narrows the report, and `main` names the file to grade. By default all count.

        `live` work is a running notebook's history, which is marked as its kernel stands now.
        """
        assignment, sheet = self.assignment, self._new_sheet()
        asked = [name for name in assignment.questions if _is_among(name, questions)]
        seconds = assignment.settings.seconds_per_submission
        deadline = time.monotonic() + seconds
        work, problem, by_hand = None, "", None
        try:
            files = read()
            work = choose(files, assignment, self._given, main, live)
            by_hand = [] if live else written.find(assignment, work.main.path, files[work.main.path], files)
            self.marker.mark(
                work, [name for name in asked if name in assignment.outline], self._sandbox, deadline, sheet
            )
        except SubmissionError as error:
            return self.ungraded("unreadable", str(error))
        except DeadlineError:
            problem = f"grading took longer than its limit of {seconds:g} seconds"
        except SandboxError as error:
            problem = str(error)
        except Exception as error:  # one submission never stops the rest
            # The error's own words might quote a hidden input, so they are for staff.
            report = self.ungraded("error", "the grader or the assignment has a fault")
            report.attention.append(for_staff(error))
            return report
        if sheet.author_errors and not problem:
            problem = "a check of this assignment is broken"
        report = self._report("error" if problem else "graded", problem, sheet, asked)
        if by_hand is not None:
            report.written = [answer for answer in by_hand if answer.question in asked]
        if work:
            own = [program for program in work.programs if program.path not in work.given]
            report.file, report.code = work.main.path, [cell for program in own for cell in program.document.cells]
            report.notes = work.notes + sheet.notes
            report.attention += work.attention + sheet.attention
        return report

    def ungraded(self, status: Status, problem: str) -> Report:
        """A report in which every check is at zero."""
        return self._report(status, problem, self._new_sheet(), self.assignment.questions)

    def _report(self, status: Status, problem: str, sheet: "Sheet", asked: list[Question]) -> Report:
        outcomes = []
        for check in [check for check in self.marker.suite.checks if check.question in asked]:
            if not (outcome := sheet.outcomes.get(check)):
                outcome = check.outcome()
                outcome.verdict = "broken" if status == "error" else "failed"
                outcome.failure = Failure(
                    problem if status == "unreadable" else "This check was not run.", kind="not-run"
                )
            outcomes.append(outcome)
        unfound = {name: question for name, question in self.assignment.written.items() if name in asked}
        return Report(
            self.assignment.settings.title,
            outcomes,
            status,
            problem,
            attention=[*filter(None, [problem]), *sheet.author_errors],
            hidden_remain=not self._hidden,
            protections=self._sandbox.protections,
            leaderboard=sheet.leaderboard,
            responses=sheet.responses,
            written=[Written(name, question.points or 0, "lost") for name, question in unfound.items()],
            order=list(map(str, asked)) if unfound else [],
        )


def check_own_work(
    grader: Grader, read: Callable[[], Files], questions: Collection[str] = (), main: str = ""
) -> Report:
    """As `grade`, with a reminder of the other files that must be handed in."""
    read = cache(read)
    report = grader.grade(read, questions, main)
    if report.file and "/" not in report.file:
        given = {name.partition("/")[0] for name in grader.assignment.settings.files}
        if used := [name for name in neighbours.used_by(report.file, read()) if name not in given]:
            report.notes.append(f"Your work uses {', '.join(used)}. Hand that in too.")
    return report


def _is_among(question: Question, asked: Collection[str]) -> bool:
    """Asking for nothing asks for all, and a class's name stands for each of its methods."""
    return not asked or question in asked or question.root in asked
