"""Keeps the right choice, formula or value for staff, since someone always has an extension.

A function's expected result for one input is not the key.
"""

from msgspec.structs import replace

from ..checks.calls import Call
from ..checks.expectations import Unexpected
from ..marking.scoring import Result
from ..question import Label
from ..results import Failure, Outcome

_LONGEST = 600


def withhold(result: Result, outcome: Outcome) -> None:
    """Move anything that spells the key to the failure's `key`. `cells` does so for a notebook's own asserts."""
    run, failure = result.run, outcome.failure
    if not failure or not run.exchanges or not _only_reads(call := (run.mismatch or run.exchanges[-1]).call):
        return
    if run.mismatch and not call.form_only:
        failure.key, failure.expected = failure.expected, ""
        if failure.kind == "value" and call.step.purpose != "plot":
            failure.message = ""
    is_secret = result.check.visibility != "visible"  # students have the source of a visible check
    if is_secret and run.error and not run.mismatch and not isinstance(result.check.question, Label):
        outcome.failure = of_assertion(run.error, failure)


def of_assertion(error: BaseException, failure: Failure) -> Failure:
    """An assertion about a variable spells its right value. Its author's own message is for the student."""
    if isinstance(error, Unexpected):
        return Failure("This is not the right value.", got=failure.got, kind="value", key=failure.expected)
    own_words, is_assert, _ = str(error).partition("\nassert ")
    message = own_words[:_LONGEST] if is_assert else "Your answer does not pass this check."
    return replace(failure, message=message, key=failure.message)


def _only_reads(call: Call) -> bool:
    return call.history[0].is_variable and not any(each.inputs() for each in call.history if each.step.action == "call")
