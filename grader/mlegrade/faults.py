"""What is wrong with an answer, in terms that like answers share."""

import hashlib

from msgspec import Struct

from .results import FailureKind, Outcome, Report

UNATTEMPTED = "unattempted"  # the key of an answer that is still the handout's stub

# These say all that there is to say, as the answer's values were never judged.
_UNJUDGED: dict[FailureKind, str] = {
    "unattempted": "The question was not attempted.",
    "missing": "Nothing has the question's name.",
    "syntax": "Python cannot read the answer.",
    "forbidden": "The answer uses a shortcut that the question forbids.",
}
_SYMPTOMS: dict[FailureKind, str] = {
    "value": "The answer is wrong, in no way that is known.",
    "form": "The answer is not the kind of thing that was asked for.",
    "error": "The code stops with an error.",
    "stopped": "The code never finishes, runs out of memory or crashes.",
}


class Fault(Struct, frozen=True):
    """Wrong answers to a question that have the same key are a group."""

    question: str
    key: str
    sentence: str  # true of every member; for staff, as it may give the fix away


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
    for kind, sentence in _UNJUDGED.items():
        if kind in kinds:
            return Fault(question, kind, sentence)

    # One id can stand for different mistakes, such as factors of 3 and of 7, so the sentence counts too.
    diagnoses = sorted({(each.diagnosis.id, each.diagnosis.sentence) for each in failed if each.diagnosis})
    if diagnoses:
        sentence = " ".join(sentence for _, sentence in diagnoses)
        return Fault(question, f"{diagnoses[0][0]}-{digest(sentence)}", sentence)

    edits = sorted({suspect.edit for each in failed for suspect in each.suspects})
    if edits:
        return Fault(question, f"edit-{digest(edits)}", f"One small edit mends it: {', '.join(edits)}.")

    return Fault(question, f"behaviour-{behaviour}" if behaviour else "", _SYMPTOMS.get(kinds[0], "A check fails."))
