"""What is said of a notebook's test cell: its author's own words, the line that failed, and never the key."""

import traceback

from msgspec.structs import replace

from ..checks import cell_code
from ..checks.cell_suite import CellCheck
from ..checks.expectations import Unexpected
from ..marking.scoring import Result
from ..marking.trials import Trial
from ..question import Label, Question
from ..results import Failure, Outcome
from . import key

_LONGEST = 600


def reword(result: Result, outcome: Outcome, shows_answers: bool) -> None:
    """From the outcome that any check would have."""
    check, failure = result.check, outcome.failure
    if not isinstance(check, CellCheck):
        return
    if not failure:
        outcome.notes += filter(None, [check.test.success_message])
        return
    if failure.kind == "assertion" and result.run.error and isinstance(check.question, Label):
        has_inputs = any(call.inputs() and not call.previous for call, _ in result.run.exchanges)
        is_open = shows_answers or has_inputs or check.visibility == "visible"
        failure = _failure(check, result.run.error, failure, has_inputs)
        failure = failure if is_open else key.of_assertion(result.run.error, failure)
    if failure.kind not in ("unattempted", "not-run"):
        failure = replace(failure, message=f"{check.test.failure_message}\n{failure.message}".strip())
    outcome.failure = failure


def subject(trial: Trial) -> Question | None:
    """The answer to diagnose: for a question with a place, the function of its own that first goes wrong."""
    if not isinstance(trial.question, Label):
        return trial.question
    names = (call.name for call, _ in trial.mismatches if call.root in trial.question.names and call.inputs())
    return next(names, None)


def _failure(check: CellCheck, error: BaseException, usual: Failure, has_inputs: bool) -> Failure:
    if isinstance(error, Unexpected):
        message = "" if error.expression else "What is printed is not as it should be."
        return Failure(message, error.expression, error.got[:_LONGEST], error.expected[:_LONGEST], kind="value")
    line = _line(check, error)
    message = str(error)[:_LONGEST] if line.startswith("raise ") and str(error) else usual.message
    quoted = f"This line of the test fails: `{line[:200]}`" if line and line != check.title else ""
    shown = usual if has_inputs else replace(usual, call="", got="")
    return replace(shown, message=message if line.startswith("raise ") else f"{message}\n{quoted}".strip())


def _line(check: CellCheck, error: BaseException) -> str:
    tests = {cell_code.filename(part.test): part.test for part in check.parts}
    for step in reversed(traceback.extract_tb(error.__traceback__)):
        if step.filename in tests and step.lineno:
            return "".join(tests[step.filename].code.split("\n")[step.lineno - 1 :][:1]).strip()
    return ""
