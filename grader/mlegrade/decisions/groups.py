"""Which group's decision reaches a student.

A group's key can change with the checks or with mlegrade's wording. So each member is noted, and keeps the decision
for as long as their answer is the same.
"""

from collections.abc import Iterable

from ..faults import Fault, faults_in
from .entries import Entry, Subject, Value
from .ledger import Decisions, ids
from .papers import Paper


def group_subject(paper: Paper, fault: Fault) -> Subject:
    """An answer of which nothing is known is grouped only with its exact copies."""
    basis = paper.basis(fault.question) if not fault.key else None
    return Subject("group", fault.question, f"answer-{basis.answer or basis.work}" if basis else fault.key)


def remember_groups(decisions: Decisions, papers: Iterable[Paper]) -> None:
    """Note everyone who has come to fit a group that has a decision."""
    if not decisions.subjects("group"):
        return
    drafts = []
    for paper in papers:
        for fault in faults_in(paper.report):
            group = group_subject(paper, fault)
            if decisions.standing(group):
                drafts += membership(decisions, paper, group)
    decisions.record(drafts)


def membership(decisions: Decisions, paper: Paper, group: Subject) -> list[Entry]:
    """The entry that notes a member, unless they are noted already."""
    subject, basis = Subject("member", group.question, paper.student), paper.basis(group.question)
    value, latest = Value(text=group.name), decisions.latest(subject)
    if len(latest) == 1 and latest[0].value == value and latest[0].basis.fits(basis):
        return []
    return [Entry(about=subject, value=value, by="groups", basis=basis, replaces=ids(latest))]


def group_decisions(decisions: Decisions, paper: Paper, question: str, fault: Fault | None) -> tuple[list[Entry], bool]:
    """The decisions of the student's group, and whether one was lost because their answer has changed."""
    if fault and decisions.subjects("group", question):
        group = group_subject(paper, fault)
        if decisions.latest(group):
            return decisions.standing(group), False
    kept, is_lost = [], False
    for noted in decisions.standing(Subject("member", question, paper.student)):
        assert noted.value is not None
        earlier = decisions.standing(Subject("group", question, noted.value.text))
        if noted.basis.fits(paper.basis(question)):
            kept += earlier
        elif fault and any(entry.value and entry.value.points is not None for entry in earlier):
            is_lost = True
    return kept, is_lost and not kept
