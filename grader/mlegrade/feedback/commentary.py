"""Puts one judgement into words: all that can be said of it without running the student's code again."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..marking.index import AnswerIndex
from ..marking.scoring import Result
from ..marking.trials import Judgement, Trial
from ..question import Label
from ..results import Failure, Outcome
from . import cells, failures, key, slips, transcript
from .explain import Explainer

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


def on(judgement: Judgement, index: AnswerIndex, oracle: Oracle) -> tuple[dict[Check, Outcome], bool]:
    """The outcomes, and whether there is a mistake left to diagnose."""
    counted, check = judgement.counted, judgement.own.checks[0]
    # Student code can ask a lent answer anything, so what came of that is kept back until marks are published.
    # What came of a lent value is kept back for good, as it would show the key.
    shows_answers = index.assignment.settings.show_answers
    is_kept_back = bool(counted.lent) and check.visibility in ("visible", "after_due_date")
    is_kept_back |= not shows_answers and any(index.is_value(each) or isinstance(each, Label) for each in counted.lent)
    shown = judgement.own if is_kept_back else counted
    outcomes = {result.check: plain(result, oracle) for result in shown.results}
    for result in () if shows_answers else shown.failed:
        key.withhold(result, outcomes[result.check])
    is_explained = bool(shown.failed) and _explain(shown, index, oracle, outcomes)
    for result in judgement.results:
        if result.verdict == "passed":
            outcomes[result.check].failure = None
        elif check.hides_errors and result.verdict != "broken":
            outcomes[result.check].failure = Failure(str(result.check.setting("hide_errors")), kind="withheld")
    if check.hides_errors:
        return outcomes, False
    for result in shown.results if index.assignment.worksheet else ():
        cells.reword(result, outcomes[result.check], index.assignment)
    for result in counted.failed[:1]:
        outcomes[result.check].notes += cells.later_definitions(counted, index)
    _note_other_answers(judgement, outcomes, is_kept_back)
    _note_place(judgement, index, outcomes[check])
    for result in shown.results:
        _note_answers(result, index, outcomes[result.check])
    is_blamed_elsewhere = is_kept_back or judgement.waits_on or judgement.clashes_with
    return outcomes, bool(counted.failed) and not is_explained and not is_blamed_elsewhere


def _explain(trial: Trial, index: AnswerIndex, oracle: Oracle, outcomes: dict[Check, Outcome]) -> bool:
    """Put errors in the student's terms. Gives whether that leaves nothing to diagnose."""
    explainer = Explainer(index.assignment, index.work, trial.stepped_over)
    if obstacle := _obstacle(trial, index, explainer):
        for result in trial.failed:
            outcomes[result.check].failure = obstacle
        return True
    failed_step = ""
    if trial.version and trial.stepped_over:
        failed_step = explainer.failed_step(trial.question, index.needs(trial.version.definition))
    for result in trial.failed:
        outcome, (call, answer) = outcomes[result.check], result.run.mismatch or (None, None)
        if call and answer and answer.error:
            shown = transcript.show_call(call, oracle) if trial.version else ""
            outcome.failure = replace(explainer.error(call, answer), call=shown, printed=failures.printed(answer))
        elif outcome.failure and failed_step:
            outcome.failure.message = f"{outcome.failure.message} {failed_step}".strip()
    is_half_made = bool(failed_step) and not trial.errors  # so its values match a mistake only by chance
    return not trial.version or is_half_made


def _obstacle(trial: Trial, index: AnswerIndex, explainer: Explainer) -> Failure | None:
    """Why a question cannot be right, whatever it is asked."""
    if trial.shortcut:
        name, place = trial.shortcut
        message = f"This question asks you not to use `{name}`, and the code at {place} does."
        return Failure(f"{message} Write these steps yourself.", kind="forbidden")
    is_absent = not trial.version or "missing" in trial.errors or isinstance(trial.question, Label)
    if is_absent and (found := slips.obstacle(index.work, trial.question, index.assignment.outline)):
        return found
    if not trial.version:
        return None
    source = index.work.source(trial.question, trial.version.definition)
    if pasted := slips.inside_itself(source):
        return Failure(pasted, kind="missing")
    return explainer.failed_definition(trial.question, source)


def _note_other_answers(judgement: Judgement, outcomes: dict[Check, Outcome], is_kept_back: bool) -> None:
    """Say what part follow-through played."""
    question, counted = judgement.question, judgement.counted
    failed = [outcomes[result.check] for result in judgement.results if result.verdict == "failed"]
    waits_on, clashes_with = _listed(judgement.waits_on), _listed(judgement.clashes_with)
    for result in judgement.results if waits_on else ():
        if result.verdict == "waiting":
            message = (
                f"`{question}` is waiting on {waits_on}, which it uses. Fix that first or, if it passes, check the "
                "shape of what it gives. One mistake will not be charged twice."
            )
            outcome = outcomes[result.check]
            outcome.failure = replace(outcome.failure or Failure(), message=message, kind="not-run")
    if waits_on and failed:
        failed[0].notes.append(
            f"Fix {waits_on} first: this uses it, and does no better with the course's version in its place."
        )
    if clashes_with and not counted.failed and failed:
        for outcome in failed:
            outcome.failure = Failure(
                f"`{question}` gives the right values here, but {clashes_with} does better with the course's "
                f"`{question}` than with yours. Look at what it is given there, and at what it gives back. That "
                "mistake is charged once, to the question that costs less.",
                kind="assertion",
            )
    elif clashes_with and failed and judgement.clashes_with[0] not in counted.lent:
        failed[0].notes.append(
            f"This does better with the course's {clashes_with} in place of yours, though yours passes its own checks. "
            f"Look at what {clashes_with} is given here, and at what it gives back."
        )
    if not counted.version or not counted.version.script.substitutes:
        return
    substitutes = counted.version.script.substitutes
    named = _listed(sorted(each.name for each in substitutes if not (each.code and counted.lent)))
    how = f"with the course's {named} in place of yours" if counted.lent else f"with the slip in your {named} put right"
    gained = [outcomes[result.check] for result in judgement.own.failed] or list(outcomes.values())
    if counted.failed:
        shown = " What is shown is from your own code." if is_kept_back else ""
        failed[0].notes.append(f"This was checked {how}, and it still fails.{shown}")
    elif any(outcome.max_score for outcome in gained):
        gained[0].notes.append(f"Your `{question}` passes here {how}. One mistake is charged once.")
    else:
        gained[0].notes.append(f"This was checked {how}.")
    for outcome in failed:
        outcome.failure = outcome.failure or Failure(f"This fails {how}.", kind="assertion")


def _note_place(judgement: Judgement, index: AnswerIndex, outcome: Outcome) -> None:
    """Which of several definitions counts, where that is not the last."""
    version, several = judgement.counted.version, index.definitions[judgement.question]
    if version and version.definition != several[0] and outcome.visibility != "visible":
        outcome.notes.append(f"The `{judgement.question.root}` at {index.place(version.definition)} counts here.")


def _note_answers(result: Result, index: AnswerIndex, outcome: Outcome) -> None:
    """How a formula was read, and an argument that was changed in place."""
    for call, answer in result.run.exchanges:
        if call.notation and not answer.error:
            outcome.typeset = call.notation.typeset(answer.value)
            outcome.notes += call.notation.remarks(answer.value)
            if result.verdict == "passed" and result.run.mismatch:
                earlier = call.notation.builds_on
                outcome.notes.append(f"This is right for your own `{earlier}`, so it keeps its marks.")
            return
        if answer.changed and result.verdict == "passed" and call.step.action == "call":
            parameters = index.assignment.outline.get(call.name) or []
            if names := _listed(name for at, name in enumerate(parameters) if at in answer.changed):
                outcome.notes.append(
                    f"`{call.name}` changes {names} in place, so the caller's array changes too. "
                    "That costs no marks, but it is safer to work on a copy."
                )
                return


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
