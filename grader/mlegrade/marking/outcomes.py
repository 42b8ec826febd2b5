"""Turns the judgement of one question into outcomes, with all that helps to put it right."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..assignment import Assignment
from ..checks.oracle import Oracle
from ..errors import DeadlineError, SandboxError, for_staff
from ..feedback import failures, slips
from ..feedback.explain import Explainer
from ..feedback.tutor import Tutor
from ..results import Failure, Outcome
from ..submission.work import Work
from .finder import FaultFinder
from .judge import Judgement
from .readings import Readings
from .scoring import Result

BROKEN = "This check could not be run. The fault is the course's, not yours."
_UNRECORDED = "Only the full grader can finish this check for the values that you return."


def plain(result: Result, oracle: Oracle) -> Outcome:
    """What can be said of a result without the student's code."""
    outcome = result.check.outcome()
    outcome.verdict, outcome.score = result.verdict, result.score
    if result.verdict in ("broken", "waiting"):
        outcome.failure = Failure(BROKEN if result.verdict == "broken" else _UNRECORDED, kind="not-run")
    elif result.verdict == "failed" and not result.run.mismatch:
        outcome.failure = failures.of_assertion(result.run, oracle)
    elif result.verdict == "failed" and result.run.mismatch:
        call, answer = result.run.mismatch
        if error := answer.error:
            outcome.failure = Failure(f"{error.exception}: {error.message}", kind="error")
        else:
            outcome.failure = failures.of_values(call, answer, oracle)
    return outcome


class Commentator:
    """Words the feedback on one submission. It changes no points, though in a kit it leaves some undecided."""

    def __init__(
        self, assignment: Assignment, work: Work, readings: Readings, oracle: Oracle, finder: FaultFinder, is_kit: bool
    ) -> None:
        self._assignment, self._work, self._readings, self._oracle = assignment, work, readings, oracle
        self._finder, self._is_kit = finder, is_kit
        self.troubles: list[str] = []  # for staff

    def outcomes(self, judgement: Judgement, tutor: Tutor | None) -> list[Outcome]:
        """There is a tutor if the question has failed."""
        results = judgement.counted.results
        outcomes = {result.check: plain(result, self._oracle) for result in results}
        if results[0].check.hides_errors:
            for result in judgement.counted.failed:
                outcomes[result.check].failure = Failure(str(result.check.setting("hide_errors")), kind="withheld")
                if self._is_kit and judgement.waits_on:
                    outcomes[result.check].verdict = "waiting"
            return list(outcomes.values())
        failed = [(result, outcomes[result.check]) for result in judgement.counted.failed]
        if tutor:
            is_explained = self._explain(judgement, failed)
            if judgement.waits_on:
                self._defer(judgement, [outcome for _, outcome in failed])
            elif not is_explained:
                try:
                    self._advise(judgement, failed, tutor)
                except (DeadlineError, SandboxError):
                    raise
                except Exception as error:  # the mark stands without advice
                    self.troubles.append(f"No advice could be given on {judgement.question}: {for_staff(error)}")
        self._note_help(judgement, list(outcomes.values()))
        for result in results:
            self._note_answers(result, outcomes[result.check])
        return list(outcomes.values())

    def _explain(self, judgement: Judgement, failed: list[tuple[Result, Outcome]]) -> bool:
        """Put errors in the student's terms. Gives whether that leaves nothing to diagnose."""
        question, definition, trial = judgement.question, judgement.definition, judgement.counted
        stepped_over = trial.attempt.loaded.failed if trial.attempt else {}
        explainer = Explainer(self._assignment, self._work, stepped_over)
        if obstacle := self._obstacle(judgement, explainer):
            for _, outcome in failed:
                outcome.failure = obstacle
            return True
        failed_step = ""
        if definition and stepped_over:
            failed_step = explainer.failed_step(question, self._readings.needs(definition))
        for result, outcome in failed:
            call, answer = result.run.mismatch or (None, None)
            if call and answer and answer.error:
                shown = failures.show_call(call, self._oracle) if definition else ""
                outcome.failure = replace(explainer.error(call, answer), call=shown, printed=failures.printed(answer))
            elif outcome.failure and failed_step:
                outcome.failure.message = f"{outcome.failure.message} {failed_step}".strip()
        is_half_made = bool(failed_step) and not trial.errors  # so its values match a mistake only by chance
        return not definition or is_half_made

    def _obstacle(self, judgement: Judgement, explainer: Explainer) -> Failure | None:
        """Why a question cannot be right, whatever it is asked."""
        question, definition, outline = judgement.question, judgement.definition, self._assignment.outline
        if judgement.counted.shortcut:
            name, place = judgement.counted.shortcut
            message = f"This question asks you not to use `{name}`, and the code at {place} does."
            return Failure(f"{message} Write these steps yourself.", kind="forbidden")
        is_absent = not definition or any(error.kind == "missing" for error in judgement.counted.errors)
        if is_absent and (found := slips.obstacle(self._work, question, outline)):
            return found
        if not definition:
            return None
        source = self._work.source(question, definition)
        if pasted := slips.inside_itself(source):
            return Failure(pasted, kind="missing")
        return explainer.failed_definition(question, source)

    def _advise(self, judgement: Judgement, failed: list[tuple[Result, Outcome]], tutor: Tutor) -> None:
        attempt, (first, first_outcome) = judgement.counted.attempt, failed[0]
        assert attempt
        diagnoses = tutor.diagnoses(
            attempt, [result.check for result, _ in failed], judgement.counted.results[-1].check
        )
        if first.check.visibility == "visible":
            first_outcome.picture = tutor.picture(attempt)
        if first.run.mismatch and first_outcome.failure:
            curve = self._assignment.settings.questions[judgement.question].slope_of
            is_changed = curve in attempt.version.pinned or attempt.version.mends
            has_rivals = len(self._readings.candidates.get(curve, ())) > 1  # so the worker's may not count
            is_own = not is_changed and not has_rivals
            if remarks := tutor.slope_remarks(attempt, first.run.mismatch, is_own):
                said = first_outcome.failure.message if first_outcome.failure.kind == "form" else ""
                first_outcome.failure.message = " ".join([said, *remarks]).strip()
        suspects = self._finder.suspects(judgement, tutor)
        for result, outcome in failed:
            outcome.diagnosis, outcome.suspects = diagnoses.get(result.check), suspects

    def _defer(self, judgement: Judgement, failed: list[Outcome]) -> None:
        question, named = judgement.question, _listed(judgement.waits_on)
        if not self._is_kit:
            failed[0].notes.append(
                f"Fix {named} first: this uses it, and does no better with the course's version in its place."
            )
            return
        waiting = (
            f"`{question}` is waiting on {named}, which it uses. Fix that first or, if it passes, check the shape of "
            "what it gives. One mistake will not be charged twice."
        )
        for outcome in failed:
            outcome.verdict, outcome.failure = (
                "waiting",
                replace(outcome.failure or Failure(), message=waiting, kind="not-run"),
            )

    def _note_help(self, judgement: Judgement, outcomes: list[Outcome]) -> None:
        own, counted, question = judgement.own, judgement.counted, judgement.question
        if not counted.attempt or counted is own:
            return
        version = counted.attempt.version
        if version.pins:
            named = _listed(name for name in self._assignment.checked if name in version.pinned)
            how = f"with the course's {named} in place of yours"
        else:
            named = _listed(sorted(mend.helper for mend in version.mends))
            how = f"with the slip in your {named} put right"
        gained = [outcome for before, outcome in zip(own.results, outcomes, strict=True) if before.verdict == "failed"]
        if counted.failed:
            next(each for each in outcomes if each.verdict == "failed").notes.append(
                f"This was checked {how}, and it still fails."
            )
        elif not judgement.uses_wrong_code:
            gained[0].notes.append(
                f"Your `{question}` fails as it stands, and passes {how}. That costs no marks, but look at how it "
                f"uses {named}, and at whether those names are used again for something else."
            )
        elif any(outcome.max_score for outcome in gained):
            gained[0].notes.append(f"Your `{question}` passes here {how}. One mistake is charged once.")
        else:
            gained[0].notes.append(f"This was checked {how}.")

    def _note_answers(self, result: Result, outcome: Outcome) -> None:
        """How a formula was read, and an argument that was changed in place."""
        for call, answer in result.run.exchanges:
            if call.notation and not answer.error:
                outcome.typeset = call.notation.typeset(answer.value)
                if not call.notation.problem(answer.value):
                    outcome.notes += call.notation.remarks(answer.value)
                return
            if answer.changed and result.verdict == "passed" and call.step.action == "call":
                parameters = self._assignment.outline.get(call.name) or []
                if names := _listed(name for index, name in enumerate(parameters) if index in answer.changed):
                    outcome.notes.append(
                        f"`{call.name}` changes {names} in place, so the caller's array changes too. "
                        "That costs no marks, but it is safer to work on a copy."
                    )
                    return


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
