"""The one path for every grade: an assignment and a submission go in, and a Report comes out."""

import gc
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from .assignment import Assignment
from .errors import AuthorError, DeadlineError, SandboxError, SubmissionError
from .results import Failure, Report, Status
from .sandbox.launcher import Launcher

if TYPE_CHECKING:
    from .checks.checks import Check
    from .marking.scoring import Result
    from .sandbox.selftest import Policy
    from .submission.files import Files


class Grader:
    """Collects the checks once, and then grades any number of submissions. It prints nothing."""

    def __init__(
        self, assignment: Assignment, hidden: bool = True, policy: "Policy" = "required", record: bytes = b""
    ) -> None:
        self.assignment, self._hidden, self._policy, self._record = assignment, hidden, policy, record

    def __enter__(self) -> "Grader":
        gc.set_threshold(100_000)  # loading pytest and NumPy makes many objects and no garbage
        with ExitStack() as stack:
            launcher = stack.enter_context(Launcher())  # first, so that it warms up while pytest loads
            from .marking.marker import Marker
            from .sandbox.selftest import establish

            self.marker = Marker(self.assignment, self._hidden, self._record)
            self._sandbox = establish(launcher, self._policy)
            self._resources = stack.pop_all()
        gc.freeze()
        return self

    def __exit__(self, *_error: object) -> None:
        self._resources.close()

    def grade(self, read: "Callable[[], Files]", questions: Collection[str] = (), main: str = "") -> Report:
        """`questions` narrows the report, and `main` names the file to grade. By default all count."""
        from .marking.student import Student
        from .submission.choose import choose

        assignment, results = self.assignment, dict["Check", "Result"]()
        seconds = assignment.settings.seconds_per_submission
        deadline = time.monotonic() + seconds
        needed = {name for each in questions or assignment.outline for name in [each, *assignment.helpers(each)]}
        work, problem = None, ""
        try:
            work = choose(read(), assignment, main)
            work.wanted = needed
            student = Student(assignment, work, self._sandbox, deadline)
            try:
                self.marker.mark(student, results, needed)
            finally:
                student.close()
        except SubmissionError as error:
            return self.ungraded("unreadable", str(error))
        except DeadlineError:
            problem = f"grading took longer than its limit of {seconds:g} seconds"
        except SandboxError as error:
            problem = str(error)
        except Exception as error:  # one submission never stops the rest
            # The error's own words might quote a hidden input, so they are for staff.
            report = self.ungraded("error", "the grader or the assignment has a fault")
            report.attention.append(str(error) if isinstance(error, AuthorError) else _where(error))
            return report
        faults = [result.fault for result in results.values() if result.fault]
        problem = problem or "a check of this assignment is broken" * bool(faults)
        report = self.ungraded("error" if problem else "graded", problem, results, questions)
        report.leaderboard = [result.ranking for result in results.values() if result.ranking]
        report.attention += faults
        if work:
            report.file, report.notes, report.code = work.main.path, work.notes, work.main.cells
            report.attention += work.attention
        return report

    def ungraded(
        self,
        status: Status,
        problem: str,
        results: "dict[Check, Result] | None" = None,
        questions: Collection[str] = (),
    ) -> Report:
        """A report in which each check that has no result is at zero."""
        outcomes = []
        for check in self.marker.suite.checks:
            if results and check in results:
                outcome = results[check].outcome
            else:
                outcome = check.outcome()
                outcome.verdict = "broken" if status == "error" else "failed"
                outcome.failure = Failure(problem if status == "unreadable" else "This check was not run.")
            outcomes += [outcome] if check.question in (questions or [check.question]) else []
        return Report(
            self.assignment.settings.title,
            outcomes,
            status,
            problem,
            attention=[problem] if problem else [],
            hidden_remain=not self._hidden,
            protections=self._sandbox.protections,
        )


def check_own_work(grader: Grader, read: "Callable[[], Files]", questions: Collection[str] = ()) -> Report:
    """As `grade`, with a reminder of the other files that must be handed in."""
    from .submission.neighbours import reminders

    read = cache(read)
    report = grader.grade(read, questions)
    if report.file and "/" not in report.file:
        code = "\n".join(cell.text for cell in report.code if cell.is_code)
        report.notes += reminders(code, report.file, read())
    return report


def _where(error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.name}, line {frame.lineno}: {str(error)[:300]}"
