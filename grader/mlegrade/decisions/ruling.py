"""What all the decisions come to for one student."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..faults import Fault, faults_in
from ..render.text import number, safe
from ..results import Adjustment, Mark, Report
from .entries import Entry, Subject, Value
from .groups import group_decisions
from .ledger import Decisions
from .papers import Paper
from .rubric import item, values


class Finding(Struct):
    """What the decisions come to on one question, or on the total."""

    adjustment: Adjustment | None = None
    trouble: Literal["", "conflict", "reopened"] = ""
    reason: str = ""  # the trouble, in a sentence
    is_held: bool = False  # the mark is in doubt, so it must not go out


class Ruling(Struct):
    findings: dict[str, Finding]  # by question, with "" for the total; only where there is something to say
    attention: list[str]  # why a person should still look
    faults: list[Fault]

    @property
    def adjustments(self) -> list[Adjustment]:
        return [finding.adjustment for finding in self.findings.values() if finding.adjustment]

    @property
    def held(self) -> list[str]:
        return [question for question, finding in self.findings.items() if finding.is_held]

    @property
    def is_held(self) -> bool:
        total = self.findings.get("", Finding()).adjustment
        return bool(self.held) and not (total and total.points is not None)


def rule(decisions: Decisions, paper: Paper) -> Ruling:
    faults = {fault.question: fault for fault in faults_in(paper.report)}
    marks = paper.report.marks()
    findings = {mark.question: _find(decisions, paper, mark, faults.get(mark.question)) for mark in marks}
    findings[""] = _find(decisions, paper, Mark("", 0, paper.report.max_score, [], None), None)
    ruling = Ruling({name: each for name, each in findings.items() if each != Finding()}, [], list(faults.values()))
    seen = seen_reasons(decisions, paper)
    reasons = _reasons(paper, replace(paper.report, adjustments=ruling.adjustments), ruling.faults)
    troubles = [finding.reason for finding in findings.values() if finding.trouble]
    ruling.attention = troubles + [reason for reason in reasons if reason not in seen]
    return ruling


def seen_reasons(decisions: Decisions, paper: Paper) -> list[str]:
    """The reasons for a person to look that a person has looked into, since the work last changed."""
    entries = decisions.standing(Subject("seen", "", paper.student))
    current = [entry for entry in entries if paper.fits(entry.basis, "")]
    return [reason for value in values(current) for reason in value.text.split("\n")]


def _find(decisions: Decisions, paper: Paper, mark: Mark, fault: Fault | None) -> Finding:
    question, what = mark.question, f"`{mark.question}`" if mark.question else "the total"
    own = decisions.standing(Subject("student", question, paper.student))
    current = [entry for entry in own if paper.fits(entry.basis, question)]
    if own and not current:
        reason = f"The work has changed since {_authors(own)} decided on {what}, so that decision is reopened."
        if any(value.points is not None or value.items for value in values(own)):
            return Finding(trouble="reopened", reason=reason, is_held=True)
        return replace(_of_group(decisions, paper, mark, fault, what), trouble="reopened", reason=reason)
    if len(values(current)) > 1:
        return _conflict(current, what)
    finding = _of_value(decisions, mark, values(current)[0]) if current else Finding()
    if finding.trouble or (finding.adjustment and finding.adjustment.points is not None):
        return finding

    # A comment alone does not take a student out of their group.
    shared = _of_group(decisions, paper, mark, fault, what)
    if shared.adjustment and finding.adjustment:
        shared.adjustment.comment = f"{shared.adjustment.comment}\n{finding.adjustment.comment}".strip()
    return shared if shared != Finding() else finding


def _of_value(decisions: Decisions, mark: Mark, value: Value) -> Finding:
    applied = [each for key in value.items if (each := item(decisions, mark.question, key))]
    if any(len(each.versions) > 1 for each in applied):
        reason = f"There is a conflict over an item in the rubric of `{mark.question}`."
        return Finding(trouble="conflict", reason=reason, is_held=True)
    items = [each.versions[0] for each in sorted(applied, key=lambda each: (each.position, each.key))]
    points, lines = value.points, [each.text for each in items]
    if items and points is None:
        points = round(min(max(sum(each.points or 0 for each in items), 0), mark.max_score), 4)
        lines = [f"{each.points or 0:+g}: {each.text}" for each in items]
    comment = "\n".join(filter(None, [*lines, value.text]))
    return Finding(Adjustment(mark.question, points, comment) if points is not None or comment else None)


def _of_group(decisions: Decisions, paper: Paper, mark: Mark, fault: Fault | None, what: str) -> Finding:
    entries, is_lost = group_decisions(decisions, paper, mark.question, fault)
    if is_lost:
        reason = f"The answer to {what} has changed since its group was given credit, so that decision is reopened."
        return Finding(trouble="reopened", reason=reason, is_held=True)
    if not entries or not fault:
        return Finding()
    if len(values(entries)) > 1:
        return _conflict(entries, f"a group of answers to {what}")
    [value] = values(entries)
    # A group's credit never takes away what the checks gave to one of its members.
    points = value.points if value.points is not None and value.points > mark.score else None
    return Finding(Adjustment(mark.question, points, value.text) if points is not None or value.text else None)


def _conflict(entries: list[Entry], what: str) -> Finding:
    reason = f"There is a conflict over {what}, between decisions by {_authors(entries)}."
    return Finding(trouble="conflict", reason=reason, is_held=True)


def _authors(entries: list[Entry]) -> str:
    return " and ".join(dict.fromkeys(entry.by for entry in entries))


def _reasons(paper: Paper, adjusted: Report, faults: list[Fault]) -> list[str]:
    marks = adjusted.marks()
    by_hand = {change.question for change in adjusted.adjustments if change.points is not None}
    reasons = []
    if paper.handed_in and "" not in by_hand and not (marks and all(mark.question in by_hand for mark in marks)):
        reasons += [adjusted.problem, *adjusted.attention, *_absences(marks, faults, by_hand)]
    reasons += paper.reasons
    for mark in marks:
        if mark.score > mark.max_score:
            reasons.append(f"An adjustment gives {mark.question} more than its {number(mark.max_score)} points.")
    if adjusted.score_so_far > adjusted.max_score:
        reasons.append(f"Adjustments give more than the {number(adjusted.max_score)} points possible.")
    return list(dict.fromkeys(" ".join(safe(reason).split()).rstrip(".") + "." for reason in reasons if reason))


def _absences(marks: list[Mark], faults: list[Fault], by_hand: set[str]) -> list[str]:
    """A zero for work that is not there may be a wrong file or a wrong name."""
    blank = {fault.question for fault in faults if fault.is_absent}
    blank |= {mark.question for mark in marks if mark.written and mark.written.state != "answered"}
    if faults and all(mark.question in blank for mark in marks) and not by_hand:
        return ["No question was attempted under its own name, so this may be the wrong file."]
    unnamed = [fault.question for fault in faults if fault.is_unnamed and fault.question not in by_hand]
    return [f"Nothing is named `{question}`; the answer may be there under another name." for question in unnamed]
