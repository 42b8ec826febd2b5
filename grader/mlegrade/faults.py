"""What is wrong with an answer, in terms that like answers share."""

import hashlib

from msgspec import Struct

from .results import FailureKind, Outcome, Report

_SYMPTOMS: dict[FailureKind, str] = {
    "value": "The answer is wrong, and no known mistake explains it.",
    "form": "The answer is not the kind of thing that was asked for.",
    "error": "The code stops with an error.",
    "stopped": "The code never finishes, runs out of memory or crashes.",
}


class Fault(Struct, frozen=True):
    """Wrong answers to a question that have the same key are a group."""

    question: str
    key: str  # empty where nothing shows that another answer is like it
    sentence: str  # true of every member; for staff, as it may give the fix away
    is_absent: bool = False  # there is no answer to give credit for
    is_unnamed: bool = False  # but there may be one under another name


def faults_in(report: Report) -> list[Fault]:
    """One for each question that lost points. It depends on nobody else, so a latecomer finds their group."""
    if report.status != "graded":
        return []
    failed: dict[str, list[Outcome]] = {}
    for outcome in report.outcomes:
        if outcome.verdict == "failed" and outcome.score < outcome.max_score:
            failed.setdefault(outcome.question, []).append(outcome)
    behaviours = {response.question: response.behaviour for response in report.responses}
    return [_fault(question, outcomes, behaviours.get(question, "")) for question, outcomes in failed.items()]


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _fault(question: str, failed: list[Outcome], behaviour: str) -> Fault:
    kinds = [outcome.failure.kind if outcome.failure else "unknown" for outcome in failed]
    if "unattempted" in kinds:
        return Fault(question, "", "The question was not attempted.", is_absent=True)
    if "missing" in kinds:
        return Fault(question, "", "Nothing has the question's name.", is_absent=True, is_unnamed=True)
    if "syntax" in kinds:
        return Fault(question, "", "Python cannot read the answer.")
    if "forbidden" in kinds:
        return Fault(question, "forbidden", "The answer uses a shortcut that the question forbids.")

    # One id can stand for different mistakes, such as factors of 3 and of 7, so the sentence counts too.
    diagnoses = sorted({(each.diagnosis.id, each.diagnosis.sentence) for each in failed if each.diagnosis})
    if diagnoses:
        sentence = " ".join(sentence for _, sentence in diagnoses)
        return Fault(question, f"{diagnoses[0][0]}-{digest(sentence)}", sentence)

    edits = sorted({suspect.change for each in failed for suspect in each.suspects})
    if edits:
        return Fault(question, f"edit-{digest(edits)}", f"One small edit mends it: {', or '.join(edits)}.")

    symptom = _SYMPTOMS.get(kinds[0], "A check fails.")
    cause = failed[0].failure.cause if failed[0].failure else ""
    return Fault(question, f"behaviour-{digest(behaviour, cause)}" if behaviour else "", f"{symptom} {cause}".strip())
