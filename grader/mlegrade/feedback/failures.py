"""What a failed check shows: the call, both values, and where they differ."""

import re
from itertools import takewhile

import pytest

from .. import values
from ..checks.calls import Answer, Call
from ..checks.oracle import Oracle
from ..checks.suite import CheckRun
from ..results import Failure
from . import plots
from .transcript import show_call, show_exchanges

_PRINTED = 400
_BARE = re.compile(r"assert [(\s]*((not|and|or|True|False|None|np\.True_|np\.False_)[()\s]*)+")
_WHERE = re.compile(r"(?m)^ \+ {1,3}(?:where|and) +(?:np\.)?(True|False|None)_? = (.*)")  # pytest's outermost calls
_FUNCTION = re.compile(r"<(?:function|built-in method|built-in function|ufunc|generator object) '?([\w.<>]+)[^<>]*>")


def of_values(call: Call, answer: Answer, oracle: Oracle) -> Failure:
    """For a call that gave something, but not what the reference gives."""
    expected = oracle.right(call).value
    failure = Failure(
        call=show_call(call, oracle), got=values.show(answer.value), printed=printed(answer), kind="value"
    )
    if notation := call.notation:
        if problem := notation.problem(answer.value, expected):
            return Failure(problem, kind="form")
        failure.got, failure.expected = notation.show(answer.value), notation.show(expected)
        return failure
    failure.expected = values.form(expected) if call.form_only else values.show(expected)
    found = (
        values.Difference("form", answer.value, expected)
        if call.form_only
        else values.difference(answer.value, expected, call.rule)
    )
    if found:
        failure.message = _difference(call, found)
        failure.kind = "form" if found.kind == "form" else "value"
    return failure


def of_assertion(run: CheckRun, oracle: Oracle) -> Failure:
    """What a plain assert found, without the check's source."""
    failure = Failure(_reason(run.error, run.score), kind="assertion")
    # To explain a failed assert, pytest asks the objects in it for their names.
    asked = [each for each in run.exchanges if each.call.known or not each.call.name.endswith(("__repr__", "__name__"))]
    if asked:
        last = asked[-1].answer
        failure.call = show_exchanges(asked, oracle)
        failure.got = f"{last.error.exception}: {last.error.message}" if last.error else values.show(last.value)
    return failure


def printed(answer: Answer) -> str:
    return answer.printed[:_PRINTED] + ("..." if answer.printed_size > _PRINTED else "")


def _difference(call: Call, found: values.Difference) -> str:
    whole = call.name if call.step.action == "read" else "result"
    subject = f"`{whole}{found.where}`" if found.where or call.step.action == "read" else "Your result"
    match found.kind:
        case "form":
            forms = values.form(found.expected), values.form(found.got)
            if forms[0] == forms[1]:
                return "It should be finite." if call.form_only else ""
            if found.where:
                return f"{subject} should be {forms[0]}, and yours is {forms[1]}."
            return f"`{call.name}` should give {forms[0]}, and yours gives {forms[1]}."
        case "labels":
            lacks = f"lacks the labels {values.show(found.expected)}" if found.expected else ""
            has = f"has the labels {values.show(found.got)}, which are not expected" if found.got else ""
            return f"{subject} {' and '.join(filter(None, [lacks, has]))}."
        case "plot":
            return plots.sentences(found.expected, may_tell=not call.is_variable)
        case "order":
            return f"{subject} has the right labels, but they should be in the order {values.show(found.expected)}."
    if found.step is not None:
        got, expected = (values.show(values.numbers(each)[found.step]) for each in (found.got, found.expected))  # type: ignore[index]
        return f"{subject} is first clearly off at entry {found.step}, which is {got} and should be {expected}."
    if found.where:
        got, expected = values.show(found.got), values.show(found.expected)
        return f"{subject} is the first part that differs: it is {got} and should be {expected}."
    return ""


def _reason(error: BaseException | None, score: float | None) -> str:
    if error is None:
        return "This earns part of the points." if score else "This earns none of the points."
    if isinstance(error, pytest.skip.Exception):
        return f"The check was skipped, so it earns nothing. {error}".strip()
    lines = takewhile(lambda line: not line.startswith((" +", "  Use -v", "  Full diff")), str(error).split("\n"))
    text = "\n".join(line for line in list(lines)[:8] if line.strip())[:600]
    if _BARE.fullmatch(text):
        return _conditions(str(error))
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return text or "The result does not pass this check."
    return f"The check cannot use what came back ({type(error).__name__}: {text})."


def _conditions(explanation: str) -> str:
    """For an `assert False`, the calls in it with the values that they were given."""

    def name(found: re.Match[str]) -> str:
        return "..." if "generator" in found[0] else found[1].rpartition(".")[2]

    said = [f"`{_FUNCTION.sub(name, call)[:600]}` is {truth}." for truth, call in _WHERE.findall(explanation)[:4]]
    return "\n".join(["What your code gave does not meet this check's condition.", *said])
