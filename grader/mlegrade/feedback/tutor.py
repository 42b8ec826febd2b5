"""Adds to a failed question's outcomes whatever helps to put it right."""

from ..assignment import Assignment
from ..checks.cases import Case, Respondent
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..marking.scoring import Result
from ..results import Diagnosis
from . import evidence
from .diagnosis import Diagnoser


class Tutor:
    """For one question."""

    def __init__(self, assignment: Assignment, oracle: Oracle, checks: list[Check]) -> None:
        self._oracle = oracle
        self._question = question = checks[0].question
        self._settings = assignment.settings.questions[question]
        self._parameters = assignment.outline[question] or []
        self._checks = [check for check in checks if not check.setting("hide_errors")]
        # Those that are seen soonest, so that what is built on them gives nothing away.
        telling = [check for check in self._checks if self._cases([check])]
        first = self._cases([check for check in telling if check.visibility == telling[0].visibility])
        self._diagnoser = Diagnoser(oracle, question, self._parameters, first)
        self._sweep = None
        if self._settings.plot and telling and telling[0].visibility == "visible":
            self._sweep = evidence.Sweep(oracle, first[0], self._parameters, self._settings.plot)

    def prepare_all(self) -> None:
        self._diagnoser.prepare_all()

    def advise(self, student: Respondent, results: list[Result]) -> None:
        """`results` are those of the question's checks that have one visibility."""
        failed = [result for result in results if result.failed and self._cases([result.check])]
        if not failed or student.obstacle(self._question):
            return
        if not self._parameters and failed[0].wrong and student.explain(*failed[0].wrong):
            return  # a value that was left half made matches a mistake only by chance
        so_far = self._checks[: self._checks.index(results[-1].check) + 1]
        overall = self._diagnoser.diagnose(student, self._cases(so_far))
        for result in failed:
            result.outcome.diagnosis = self._diagnosis(student, result.check, overall, so_far)
        first = failed[0]
        if self._sweep and first.check.visibility == "visible":
            first.outcome.picture = self._sweep.picture(student)
        if first.wrong and first.outcome.failure and not first.wrong[1].error and self._settings.slope_of:
            case, answer = first.wrong
            expected = self._oracle.right(case).value
            remarks = [
                first.outcome.failure.message,
                evidence.entries_off(case, answer.value, expected),
                evidence.own_slope(student, case, answer.value, expected, self._settings.slope_of),
            ]
            first.outcome.failure.message = " ".join(filter(None, remarks))

    def _diagnosis(
        self, student: Respondent, check: Check, overall: Diagnosis | None, so_far: list[Check]
    ) -> Diagnosis | None:
        cases = self._cases([check])
        answers = student.explore(cases)
        right = self._oracle.right
        if not answers or all(case.accepts(one, right(case).value) for case, one in zip(cases, answers, strict=True)):
            return None
        if overall or len(so_far) == 1:
            return overall
        # A second fault that shows in one check, such as an underflow, need not hide the first from the others.
        earlier = self._cases([other for other in so_far if other.visibility != check.visibility])
        first = self._diagnoser.diagnose(student, earlier) if earlier else None
        return first if first and first == self._diagnoser.diagnose(student, earlier + cases) else None

    def _cases(self, checks: list[Check]) -> list[Case]:
        every = (case for check in checks if not check.fault for case in check.cases)
        return [
            case for case in every if case.name == self._question and not case.form_only and not self._is_refused(case)
        ]

    def _is_refused(self, case: Case) -> bool:
        return self._oracle.right(case).error is not None
