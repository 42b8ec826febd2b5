"""One student's answer, with all that can be said of it without the right one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ... import prose
from . import mathml
from .conclusion import conclusion
from .limits import Unreadable
from .lines import LineReader
from .plain import plain
from .rules import Rules
from .tree import Node
from .working import LineCheck, follow

_MOST_UNREAD = 3  # lines that get a remark
_VERDICTS = {
    "start": "not compared",
    "identity": "✓ has equal sides",
    "followed": "✓ {}",
    "not followed": "? not followed",
    "not read": "? not read",
    "wrong": "✗ does not follow",
}


class ParsedAnswer(NamedTuple):
    problem: str
    text: str = ""
    formula: Node | None = None  # that is marked
    shown: str = ""  # that formula, as plain text
    typeset: Sequence[str] = ()
    remarks: Sequence[str] = ()


def parsed(text: str, name: str, rules: Rules) -> ParsedAnswer:
    try:
        lines = LineReader(text, name, rules.names).lines()
    except Unreadable as error:
        return ParsedAnswer(str(error))
    checks = follow(lines, rules)
    marked_line, formula, problem = conclusion(lines, checks, rules)
    remarks = list(_remarks(checks, problem))
    if formula:
        problem = rules.problem_with(formula)
    elif len(lines) > 1:
        problem = f"The last line cannot be marked. {problem}"
    if formula and marked_line < len(lines):
        remarks.append(f"Line {marked_line} is marked as your answer, and not what comes after it.")
    verdicts = [_VERDICTS[verdict].format(reason) for verdict, reason in checks]
    has_working = checks != [LineCheck("start")]
    typeset = mathml.typeset(lines, verdicts if has_working else [""])
    return ParsedAnswer(problem, text, formula, plain(formula) if formula else "", typeset, remarks)


def _remarks(checks: list[LineCheck], problem: str) -> Iterator[str]:
    yield from [check.reason for check in checks if check.verdict == "wrong"][:1]
    numbered = list(enumerate(checks, start=1))
    unread = [(line, check.reason) for line, check in numbered if check.verdict == "not read"]
    for line, reason in unread[:_MOST_UNREAD]:
        if reason != problem:
            yield f"Line {line} of the working was not checked. {reason}"
    if lines := [str(line) for line, check in numbered if check.verdict == "not followed"]:
        subject = f"Lines {prose.listed(lines)} were" if len(lines) > 1 else f"Line {lines[0]} was"
        yield f"{subject} not followed from the lines above, and so not checked. That need not mean a mistake."
