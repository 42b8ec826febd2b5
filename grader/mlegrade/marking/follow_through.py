"""One mistake is charged once: a failed question is run again with the reference's helpers."""

from collections.abc import Callable

from ..checks.cases import Respondent
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..results import Failure
from .callbacks import REFUSAL
from .scoring import Result, failed
from .standin import StandIn

Attempt = Callable[[Respondent], list[Result]]


class FollowThrough:
    def __init__(self, oracle: Oracle, checks: list[Check]) -> None:
        self._oracle = oracle
        seen = [check for check in checks if check.visibility == "visible" and not check.setting("hide_errors")]
        self._seen = {case for check in seen for case in check.cases}  # the only ones that may be asked early
        self._usual = {case.name: case for check in reversed(seen + checks) for case in reversed(check.cases)}

    def retry(
        self, student: Respondent, own: list[Result], helpers: list[str], attempt: Attempt
    ) -> tuple[list[Result], Respondent | None]:
        """The better results, and whose answers may be diagnosed for them."""
        question = own[0].check.question
        named = " and ".join(f"`{helper}`" for helper in helpers)
        if not self._oracle.is_live:
            waiting = f"`{question}` is waiting on {named}: fix that first. One mistake will not be charged twice."
            for result in (result for result in own if result.failed):
                result.outcome.verdict, result.outcome.failure = "waiting", Failure(waiting)
            return own, None
        again, helped = self._best_attempt(student, helpers, attempt)
        failures = [result.outcome.failure for result in again]
        if failures == [result.outcome.failure for result in own]:
            return again, helped  # the helpers make no difference
        is_refused = any(each and REFUSAL in each.message for each in failures)
        if _merit(again) < _merit(own) or (is_refused and _merit(again) == _merit(own)):
            why = ", and a right one cannot take the arguments that it is given here" if is_refused else ""
            next(each for each in own if each.failed).outcome.notes.append(f"Fix {named} first: this uses it{why}.")
            return own, None
        still = [result for result in again if result.failed]
        mended = [new for old, new in zip(own, again, strict=True) if old.failed and not new.failed]
        if still:
            note = f"This was checked with a right {named} in place of yours, and it still fails."
        elif any(result.check.weight for result in mended):
            note = f"Your `{question}` is right here; it fails only because of {named}. One mistake is charged once."
        else:
            note = f"This was checked with a right {named} in place of yours."
        for result in (still or mended)[:1]:
            result.outcome.notes.append(note)
        return again, helped

    def _best_attempt(
        self, student: Respondent, helpers: list[str], attempt: Attempt
    ) -> tuple[list[Result], Respondent]:
        stand_ins = {helper: self._stand_in(student, helper) for helper in helpers}
        helped = student.helped(stand_ins)
        tries = [(attempt(helped), helped)]
        if failed(tries[0][0]) and helped.was_given_columns():
            columns = {helper: self._stand_in(student, helper, "column") for helper in helpers}
            tries.append((attempt(helped := student.helped(columns)), helped))
        return max(tries, key=lambda each: _merit(each[0]))

    def _stand_in(self, student: Respondent, helper: str, habit: str = "") -> StandIn:
        usual = self._usual.get(helper)
        own = student.explore([usual]) if usual and usual in self._seen else None
        stand_in = StandIn(self._oracle.reference[helper], usual.args() if usual else [], own[0].value if own else None)
        stand_in.habit = habit or stand_in.habit
        return stand_in


def _merit(results: list[Result]) -> tuple[float, int]:
    outcomes = [result.outcome for result in results]
    return round(sum(each.score for each in outcomes), 9), sum(each.verdict == "passed" for each in outcomes)
