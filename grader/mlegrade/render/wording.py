"""What every renderer says, whatever its layout."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..results import Adjustment, Failure, Outcome, Report, total
from .text import number, out_of


def standing(report: Report) -> str:
    """How things stand for someone who may see only the visible checks."""
    if report.status == "unreadable":
        return f"This submission could not be graded. {report.problem}"
    if report.status == "error":
        ours = "The fault is the grader's, not yours, so this is not your mark. Please tell the course staff."
        return f"Grading could not be finished. {ours}\nCause: {report.problem}"
    visible = [outcome for outcome in report.outcomes if outcome.visibility == "visible"]
    passed = sum(outcome.verdict == "passed" for outcome in visible)
    subtotal = f"Visible checks: {out_of(*total(visible))} points, {passed} of {len(visible)} passed."
    if report.hidden_remain or len(visible) < len(report.outcomes):
        return f"{subtotal}\nHidden checks remain, so this is not your final mark."
    return subtotal


def is_final(report: Report) -> bool:
    """Whether its score is the whole mark."""
    return report.score is not None and not report.hidden_remain


def changes(report: Report) -> list[str]:
    """Why the total is not the sum of the questions. It gives away no check's result."""
    whole = report.adjustment("")
    overruled = whole is not None and whole.points is not None
    late = f"Late penalty: {number(report.late_fraction * 100)}% of the total."
    return ([late] if report.late_fraction and not overruled else []) + ([adjusted(whole)] if whole else [])


def adjusted(change: Adjustment) -> str:
    if change.points is None:
        return f"Comment from the course staff{change.question and ' on ' + change.question}: {change.comment}"
    what = f"the mark for {change.question}" if change.question else "the total"
    return f"The course staff set {what} to {number(change.points)}. {change.comment}".strip()


def sentences(outcome: Outcome) -> list[str]:
    """The diagnosis, then what went wrong."""
    said = [outcome.diagnosis.sentence if outcome.diagnosis else "", outcome.failure.message if outcome.failure else ""]
    return list(dict.fromkeys(filter(None, said)))


def evidence(outcome: Outcome) -> list[tuple[str, str]]:
    failure = outcome.failure or Failure()
    rows = {"call": failure.call, "got": failure.got, "expected": failure.expected, "printed": failure.printed}
    return [(label, text.rstrip("\n")) for label, text in rows.items() if text]


def without_repeats(outcomes: list[Outcome]) -> Iterator[Outcome]:
    """One question's outcomes, with each sentence left only where it is first said."""
    said: set[str] = set()

    def once(text: str) -> str:
        fresh = "" if text in said else text
        said.add(text)
        return fresh

    for outcome in outcomes:
        diagnosis = outcome.diagnosis if outcome.diagnosis and once(outcome.diagnosis.sentence) else None
        if failure := outcome.failure:
            message = once(failure.message) or ("As above." if failure.message and not failure.got else "")
            failure = replace(failure, message=message, printed=once(failure.printed))
        yield replace(outcome, diagnosis=diagnosis, failure=failure, notes=list(filter(once, outcome.notes)))


def shows_checks(report: Report) -> bool:
    """False where none was run: a list of failures would then only mislead."""
    return report.status == "graded" or any(each.score or each.verdict == "passed" for each in report.outcomes)
