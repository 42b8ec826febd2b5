"""What setup.sh (`prepare`) and run_autograder (`grade`) run, each with the autograder's root folder."""

import gc
import math
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from .. import lateness
from ..assignment import Assignment
from ..errors import MlegradeError, SandboxError
from ..grading import Grader
from ..render import results_json
from ..render.results_json import Results
from ..results import Report
from ..sandbox.launcher import ONE_THREAD
from ..submission import files
from . import manifest, metadata
from .attempts import Attempts
from .metadata import Metadata

_SPARE_SECONDS = 30  # after the assignment's own deadline, for a grader that is itself stuck


def prepare(root: Path) -> None:
    """Stops the build of an image that could not grade, so that staff learn of it before any student does."""
    try:
        with Grader(manifest.load(root / "source")) as grader:
            faults = [check.author_error for check in grader.marker.suite.checks if check.author_error]
    except MlegradeError as error:
        faults = [str(error)]
    if faults:
        sys.exit("\n".join(["This autograder cannot grade:", *faults]))


def grade(root: Path) -> None:
    attempts = None
    try:
        assignment = manifest.load(root / "source")
        settings = assignment.settings
        signal.alarm(math.ceil(settings.seconds_per_submission) + _SPARE_SECONDS)
        path = root / "submission_metadata.json"
        with suppress(OSError):
            path.chmod(0o600)  # it holds earlier hidden feedback
        given = metadata.read(path) if settings.late or settings.max_attempts else Metadata()
        if settings.max_attempts:
            attempts = Attempts(given, settings.max_attempts)
            _save(root, _our_fault("the grader stopped before it finished"), attempts)  # in case it is killed
        if attempts and attempts.are_used_up:
            results = attempts.repeated()
        else:
            results = _results(root / "submission", assignment, given, attempts)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)  # only staff see this, and it may quote a check
        cause = "your code cannot be run safely here" if isinstance(error, SandboxError) else type(error).__name__
        results = _our_fault(f"{cause}; staff can see the details.")
    _save(root, results, attempts)


def _results(submission: Path, assignment: Assignment, given: Metadata, attempts: Attempts | None) -> Results:
    late = assignment.settings.late
    with Grader(assignment) as grader:
        report = grader.grade(partial(files.read, submission))
    if late and not (given.submitted and (given.due or late.due)):
        report.attention = [*report.attention, "No late penalty was applied: the metadata lacks a time or a due date."]
    keys = [f"{each.question}: {each.failure.key}" for each in report.outcomes if each.failure and each.failure.key]
    for reason in [*report.attention, *(f"The key to {key}" for key in dict.fromkeys(keys))]:
        print("For staff:", ascii(reason)[1:-1], flush=True)
    if attempts:
        report.notes = [*report.notes, attempts.note(is_graded=report.status == "graded")]
    return results_json.render(lateness.apply(report, late, given.submitted, given.due))


def _our_fault(cause: str) -> Results:
    return results_json.render(Report("", [], status="error", problem=cause))


def _save(root: Path, results: Results, attempts: Attempts | None) -> None:
    unfinished = root / "results" / "results.json.part"
    unfinished.write_bytes(results_json.encode(attempts.with_history(results) if attempts else results))
    unfinished.replace(unfinished.with_suffix(""))


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)  # the container sees every core of its host, and has half of one
    gc.set_threshold(50_000)  # collecting while the libraries load would take a tenth of the run
    command = {"prepare": prepare, "grade": grade}[sys.argv[1]]
    command(Path(sys.argv[2]))
    os._exit(0)  # unloading pytest and NumPy would take a tenth of the whole run
