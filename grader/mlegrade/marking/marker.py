"""Marks one student: the checks from visible to hidden, follow-through, and feedback."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby

import numpy as np

from ..assignment import Assignment
from ..checks.cases import Respondent
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..checks.suite import Suite
from ..feedback.tutor import Tutor
from ..results import VISIBILITIES, Failure
from .follow_through import FollowThrough
from .scoring import Result, Scorer, failed

Stage = dict[str, list[Check]]  # by question


@contextmanager
def quietly() -> Iterator[None]:
    """Wrong answers overflow and divide by zero as a matter of course."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class Marker:
    def __init__(self, assignment: Assignment, hidden: bool, record: bytes = b"") -> None:
        self._assignment = assignment
        with quietly():
            self.oracle = Oracle(assignment, record)
            self.suite = Suite(assignment, self.oracle, hidden)
        self._scorer = Scorer(assignment.outline, self.oracle, self.suite)
        self._follow = FollowThrough(self.oracle, self.suite.checks)
        self._tutors: dict[str, Tutor] = {}

    def points(self) -> dict[str, float]:
        weights = [(check.question, check.weight) for check in self.suite.checks]
        return {
            name: round(sum(weight for of, weight in weights if of == name), 4) for name in self._assignment.outline
        }

    def reseed(self, seed: int) -> None:
        with quietly():
            self.suite.rehearse(seed)
        self._tutors = {}

    def record(self) -> bytes:
        """Every value that marking any student with these checks can need."""
        with quietly():
            for check in self.suite.checks:
                self._tutor(check.question).prepare_all()
        return self.oracle.record()

    def mark(self, student: Respondent, results: dict[Check, Result], questions: Collection[str]) -> None:
        """Fills in `results` as it goes, so that they outlast a deadline.

        A stage is finished, feedback and all, before student code sees an input of a more secret one.
        """
        wrong: set[str] = set()
        with quietly():
            for hides_errors, stage in self._stages(questions):
                found = self._mark_stage(student, stage, wrong, hides_errors)
                results.update((result.check, result) for each in found.values() for result in each)
                if hides_errors:
                    student.forget()

    def rejects(self, student: Respondent, question: str) -> bool:
        """Whether the answer loses marks, found with no more checks than it takes."""
        checks = (check for check in self.suite.checks if check.question == question and check.weight)
        with quietly():
            return any(self._scorer.score(check, student).outcome.verdict != "passed" for check in checks)

    def _stages(self, questions: Collection[str]) -> Iterator[tuple[bool, Stage]]:
        def secrecy(check: Check) -> tuple[int, bool]:
            return VISIBILITIES.index(check.visibility), bool(check.setting("hide_errors"))

        chosen = sorted((check for check in self.suite.checks if check.question in questions), key=secrecy)
        for (_, hides_errors), checks in groupby(chosen, secrecy):
            yield hides_errors, {name: list(group) for name, group in groupby(checks, lambda check: check.question)}

    def _mark_stage(
        self, student: Respondent, stage: Stage, wrong: set[str], hides_errors: bool
    ) -> dict[str, list[Result]]:
        shortcuts = {question: message for question in stage if (message := student.shortcut(question))}
        results = self._attempt(student, {name: checks for name, checks in stage.items() if name not in shortcuts})
        failing = [question for question in results if failed(results[question])]
        wrong.update(failing, shortcuts)
        helpers = {question: student.relies_on(question, wrong) for question in failing}
        for question in sorted(failing, key=helpers.__getitem__):  # so that each worker is started once
            judged: Respondent | None = student
            if helpers[question]:
                attempt = partial(self._attempt_one, question, stage[question])
                results[question], judged = self._follow.retry(student, results[question], helpers[question], attempt)
            if judged and not hides_errors:
                self._tutor(question).advise(judged, results[question])
        for question, message in shortcuts.items():
            results[question] = [Result(check, check.outcome()) for check in stage[question]]
            for result in results[question]:
                result.outcome.failure = Failure(message)
        for result in (result for each in results.values() for result in each if hides_errors):
            result.outcome.notes = []
            if result.failed:
                result.outcome.failure = Failure(str(result.check.setting("hide_errors")))
        return results

    def _attempt_one(self, question: str, checks: list[Check], student: Respondent) -> list[Result]:
        return self._attempt(student, {question: checks})[question]

    def _attempt(self, student: Respondent, stage: Stage) -> dict[str, list[Result]]:
        student.prefetch([check.cases for checks in stage.values() for check in checks if not check.fault])
        results = {name: [self._scorer.score(check, student) for check in checks] for name, checks in stage.items()}
        if any(failed(results[question]) and student.wait_longer(question) for question in stage):
            return self._attempt(student, stage)
        for result in (result for each in results.values() for result in each if result.outcome.verdict == "passed"):
            self._note_changed_arguments(student, result)
        return results

    def _note_changed_arguments(self, student: Respondent, result: Result) -> None:
        for case in result.check.cases if result.check.only_compares else ():
            if changed := student.answer(case).changed:
                parameters = self._assignment.outline[case.name] or []
                names = " and ".join(f"`{name}`" for index, name in enumerate(parameters) if index in changed)
                result.outcome.notes.append(
                    f"`{case.name}` changes {names} in place, so the caller's array changes too. "
                    "That costs no marks, but it is safer to work on a copy."
                )
                return

    def _tutor(self, question: str) -> Tutor:
        if question not in self._tutors:
            checks = [check for check in self.suite.checks if check.question == question]
            self._tutors[question] = Tutor(self._assignment, self.oracle, checks)
        return self._tutors[question]
