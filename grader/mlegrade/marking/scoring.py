"""One run of one check as an outcome: the points, and the call that lost them."""

import numbers
from itertools import takewhile
from typing import NamedTuple

import pytest

from .. import values
from ..assignment import Outline
from ..checks.cases import Answer, Case, Respondent
from ..checks.checks import Check
from ..checks.fixtures import Mismatch
from ..checks.oracle import Oracle, Unrecorded
from ..checks.suite import Run, Suite
from ..results import Failure, Outcome, Ranking

BROKEN = "This check could not be run. The fault is the course's, not yours."
_PRINTED = 400


class Result(NamedTuple):
    check: Check
    outcome: Outcome
    wrong: tuple[Case, Answer] | None = None  # the call that is shown
    ranking: Ranking | None = None
    fault: str = ""  # the author's

    @property
    def failed(self) -> bool:
        return self.outcome.verdict == "failed"


def failed(results: list[Result]) -> bool:
    return any(result.failed for result in results)


class Scorer:
    def __init__(self, outline: Outline, oracle: Oracle, suite: Suite) -> None:
        self._outline, self._oracle, self._suite = outline, oracle, suite

    def score(self, check: Check, student: Respondent) -> Result:
        outcome = check.outcome()
        run = Run([]) if check.fault else self._suite.run(check, student)
        if fault := check.fault or _impossible_score(check, run):
            outcome.verdict, outcome.failure = "broken", Failure(BROKEN)
            return Result(check, outcome, fault=fault)
        if isinstance(run.error, Unrecorded):
            outcome.verdict = "waiting"
            outcome.failure = Failure("Only the full grader can finish this check for the values that you return.")
            return Result(check, outcome)
        if run.score is not None:
            outcome.score = float(run.score) / check.share
        elif not run.error:
            outcome.score = check.weight
        if outcome.score >= check.weight - 1e-9:
            outcome.score = 0.0 if run.error else check.weight  # full marks need a pass
            if not run.error:
                outcome.verdict = "passed"
                return Result(check, outcome, ranking=run.ranking)
        wrong = (run.error.case, run.error.answer) if isinstance(run.error, Mismatch) else None
        if obstacle := student.obstacle(check.question):
            outcome.failure, wrong = Failure(obstacle), None
        elif wrong:
            outcome.failure = self._mismatch(student, *wrong)
        else:
            outcome.failure = Failure(_reason(run.error))
            if run.cases:
                last = run.cases[-1]
                outcome.failure.call = last.show(self._outline[last.name])
                outcome.failure.got = values.show(student.answer(last).value)
        return Result(check, outcome, wrong, run.ranking)

    def _mismatch(self, student: Respondent, case: Case, answer: Answer) -> Failure:
        printed = answer.printed[:_PRINTED] + "..." * (answer.printed_size > _PRINTED)
        failure = Failure(student.explain(case, answer), case.show(self._outline[case.name]), printed=printed)
        if not answer.error:
            expected = self._oracle.right(case).value
            forms = values.form(answer.value), values.form(expected)
            failure.got = values.show(answer.value)
            failure.expected = forms[1] if case.form_only else values.show(expected)
            if forms[0] != forms[1]:
                wanted = f"`{case.name}` should give {forms[1]}, and yours gives {forms[0]}."
                failure.message = f"{wanted} {failure.message}".strip()
        return failure


def _impossible_score(check: Check, run: Run) -> str:
    most = check.weight * check.share
    if run.score is None or (isinstance(run.score, numbers.Real) and 0 <= float(run.score) <= most + 1e-9):
        return ""
    return f"{check.item.path}: {check.item.name} set the score {values.show(run.score)}, outside 0 to {most:g}"


def _reason(error: BaseException | None) -> str:
    """What a plain assert found, without the check's source."""
    if error is None:
        return "This earns part of the points."
    if isinstance(error, pytest.skip.Exception):
        return f"The check was skipped, so it earns nothing. {error}".strip()
    lines = takewhile(lambda line: not line.startswith((" +", "  Use -v", "  Full diff")), str(error).split("\n"))
    text = "\n".join(line for line in list(lines)[:8] if line.strip())[:600]
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return text or "The result does not pass this check."
    return f"The check cannot use what came back ({type(error).__name__}: {text})."
