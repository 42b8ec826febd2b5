"""The Gradescope front end, which setup.sh and run_autograder call with the autograder's root folder."""

import math
import os
import signal
import sys
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from . import assignment as assignments
from . import lateness
from .assignment import Assignment, Outline
from .errors import SandboxError
from .grading import Grader
from .render import results_json
from .render.results_json import Results
from .results import Report
from .sandbox.launcher import ONE_THREAD
from .submission import files

MANIFEST = "manifest.json"
_SPARE_SECONDS = 30  # after the assignment's own deadline, for a grader that is itself stuck

T = TypeVar("T")


class Manifest(msgspec.Struct):
    assignment: str
    others: dict[str, Outline]


class Attempt(NamedTuple):
    time: datetime | None
    results: Results | None  # None where Gradescope gives neither results nor a score


class Metadata(NamedTuple):
    submitted: datetime | None
    due: datetime | None
    attempts: list[Attempt]  # the earlier ones that count, oldest first


def main(command: str, root: Path) -> None:
    os.environ.update(ONE_THREAD)  # the container sees every core of its host, and has half of one
    if command == "prepare":
        with Grader(_load(root), policy="off") as grader:
            sys.exit("\n".join(check.fault for check in grader.marker.suite.checks if check.fault) or None)
    try:
        results = _grade(root, _load(root))
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)  # only staff see this, and it may quote a check
        cause = str(error) if isinstance(error, SandboxError) else f"{type(error).__name__}; staff can see the details."
        results = results_json.render(Report("", [], status="error", problem=cause))
    unfinished = root / "results" / "results.json.part"
    unfinished.write_bytes(results_json.encode(results))
    unfinished.replace(unfinished.with_suffix(""))


def _load(root: Path) -> Assignment:
    manifest = msgspec.json.decode((root / "source" / MANIFEST).read_bytes(), type=Manifest)
    assignment = assignments.load(root / "source" / "assignments" / manifest.assignment)
    assignment.others = manifest.others
    return assignment


def _grade(root: Path, assignment: Assignment) -> Results:
    settings, limit = assignment.settings, assignment.settings.max_attempts
    signal.alarm(math.ceil(settings.seconds_per_submission) + _SPARE_SECONDS)
    path = root / "submission_metadata.json"
    with suppress(OSError):
        path.chmod(0o600)  # it holds earlier hidden feedback
    submitted, due, earlier = _read_metadata(path) if settings.late or limit else Metadata(None, None, [])
    if limit and len(earlier) >= limit and (repeated := _repeat(earlier[:limit])):
        return repeated
    with Grader(assignment) as grader:
        report = grader.grade(partial(files.read, root / "submission"))
    if settings.late and not (submitted and (due or settings.late.due)):
        report.attention = [*report.attention, "No late penalty was applied: the metadata lacks a time or a due date."]
    for reason in report.attention:
        print("For staff:", ascii(reason)[1:-1], flush=True)
    if limit:
        used = f"This was attempt {len(earlier) + 1} of {limit}."
        unused = f"This did not count as an attempt. You have used {len(earlier)} of {limit}."
        report.notes = [*report.notes, used if report.status == "graded" else unused]
    return results_json.render(lateness.apply(report, settings.late, submitted, due))


def _repeat(allowed: list[Attempt]) -> Results | None:
    """The results of the last attempt within the limit, for one that is past it."""
    for number, (_, results) in reversed(list(enumerate(allowed, 1))):
        if results:
            notice = (
                f"This submission was not graded, as it is past the limit on attempts ({len(allowed)}). "
                f"These are the results of attempt {number}."
            )
            return results | {
                "output": f"{notice}\n\n{_field(results, 'output', str) or ''}".strip(),
                "output_format": "text",
                "stdout_visibility": "hidden",
                "extra_data": (_field(results, "extra_data", dict) or {}) | {"counts_as_attempt": False},
            }
    return None


def _read_metadata(path: Path) -> Metadata:
    data = msgspec.json.decode(path.read_bytes()) if path.exists() else {}
    submitted = _time(data, "created_at")
    common = _time(_field(data, "assignment", dict), "due_date")
    own = [_time(_field(user, "assignment", dict), "due_date") or common for user in _field(data, "users", list) or []]
    attempts = [_attempt(record) for record in _field(data, "previous_submissions", list) or [] if _counts(record)]
    # On a regrade the list may also hold this submission, and later ones.
    attempts = [each for each in attempts if not (each.time and submitted and each.time >= submitted)]
    attempts.sort(key=lambda each: each.time.timestamp() if each.time else -math.inf)
    return Metadata(submitted, max(filter(None, own), default=common), attempts)


def _counts(record: Any) -> bool:
    ours = _field(_field(record, "results", dict), "extra_data", dict)
    return not _field(record, "autograder_error", bool) and _field(ours, "counts_as_attempt", bool) is not False


def _attempt(record: Any) -> Attempt:
    results, score = _field(record, "results", dict) or {}, _field(record, "score", float)
    if not results.get("tests") and score is not None:
        # With no check held back, Gradescope would show the total, hidden checks included.
        results = results | {"tests": [{"name": "Earlier mark", "score": score, "visibility": "after_published"}]}
    if score is not None:
        results = {"score": score} | results
    return Attempt(_time(record, "submission_time"), results if results.get("tests") else None)


def _time(record: Any, name: str) -> datetime | None:
    time = _field(record, name, datetime)
    return time if time and time.tzinfo else None


def _field(record: Any, name: str, kind: type[T]) -> T | None:
    """Gradescope promises no field, so one that is absent or odd is None."""
    try:
        return msgspec.convert(record[name], kind, strict=False)
    except (LookupError, TypeError, msgspec.ValidationError):
        return None


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
    os._exit(0)  # unloading pytest and NumPy would take a tenth of the whole run
