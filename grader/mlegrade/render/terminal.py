"""A report as text for a terminal or a pipe."""

import os
import textwrap
from collections.abc import Callable, Iterator
from typing import TextIO

from ..results import Mark, Outcome, Report, Verdict
from . import wording
from .text import out_of, safe

__all__ = ["render", "safe", "wants_colour"]

_WIDTH = 100
_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"
# Words, not symbols: they survive any locale, and can be searched for in a log.
_VERDICTS: dict[Verdict, tuple[str, str]] = {
    "passed": ("ok", _GREEN),
    "failed": ("FAIL", _RED),
    "waiting": ("wait", _YELLOW),
    "broken": ("ERR", _YELLOW),
}
_DETAIL = " " * 8

Paint = Callable[[str, str], str]


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def render(report: Report, colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{safe(text)}\x1b[0m" if colour and style else safe(text)

    file = report.file.replace("\n", "\\n")  # a file's name must not pass for a line of ours
    blocks = [[paint(report.title, _BOLD) + (file and paint(f"  {file}", _DIM))]]
    blocks.append([paint(line, _YELLOW) for note in report.notes for line in _wrap(note, "Note: ")])
    if wording.shows_checks(report):
        blocks += [list(_question(mark, paint)) for mark in report.marks()]
    blocks.append(list(_summary(report, paint)))
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _question(mark: Mark, paint: Paint) -> Iterator[str]:
    right = all(outcome.verdict == "passed" for outcome in mark.outcomes)
    style = _GREEN if right else _YELLOW if mark.score else _RED
    yield f"{paint(mark.question, _BOLD)}  {paint(out_of(mark.score, mark.max_score), style)}"
    if mark.adjustment:
        yield from (paint(line, _CYAN) for line in _wrap(wording.adjusted(mark.adjustment), "  "))
    first_failure = next((outcome for outcome in mark.outcomes if outcome.failure), None)
    for original, outcome in zip(mark.outcomes, wording.without_repeats(mark.outcomes), strict=True):
        yield from _check(outcome, paint, in_full=original is first_failure)


def _check(outcome: Outcome, paint: Paint, in_full: bool) -> Iterator[str]:
    word, style = _VERDICTS[outcome.verdict]
    aside = [out_of(outcome.score, outcome.max_score)] if outcome.max_score else []
    aside += [outcome.visibility.replace("_", " ")] if outcome.visibility != "visible" else []
    yield f"  {paint(word.ljust(4), style)}  {safe(outcome.title)}  {paint(', '.join(aside), _DIM)}".rstrip()
    for index, sentence in enumerate(wording.sentences(outcome)):
        yield from (paint(line, _CYAN if outcome.diagnosis and not index else "") for line in _wrap(sentence, _DETAIL))
    rows = wording.evidence(outcome)
    brief = _DETAIL + ", ".join(text if label == "call" else f"{label} {text}" for label, text in rows)
    if rows and not in_full and len(brief) <= _WIDTH and "\n" not in brief:
        yield safe(brief)
    else:
        for label, text in rows:
            yield _DETAIL + paint(label.ljust(10), _DIM) + safe(text).replace("\n", "\n" + _DETAIL + " " * 10)
    for note in outcome.notes:
        yield from (paint(line, _YELLOW) for line in _wrap(note, _DETAIL + "Note: "))


def _summary(report: Report, paint: Paint) -> Iterator[str]:
    if report.status != "graded" or report.hidden_remain:
        style = _BOLD if report.status == "graded" else _RED
        yield from (paint(line, style) for line in _wrap(wording.standing(report), ""))
    changes = wording.changes(report)
    if not wording.shows_checks(report):
        changes += [wording.adjusted(change) for change in report.adjustments if change.question]
    yield from (paint(line, _CYAN) for change in changes for line in _wrap(change, ""))
    if not report.hidden_remain:  # or the reader is a student
        yield from (paint(line, _YELLOW) for reason in report.attention for line in _wrap(reason, "For staff: "))
    if wording.is_final(report):
        yield paint(f"Total: {out_of(report.score or 0, report.max_score)}", _BOLD)


def _wrap(text: str, lead: str) -> Iterator[str]:
    """Lines that hang from `lead`. An indented line is code, and is left whole."""
    for line in text.split("\n"):
        hang = " " * len(lead)
        if len(lead + line) <= _WIDTH or line[:1].isspace():
            yield lead + line
        else:
            yield from textwrap.wrap(
                line,
                _WIDTH,
                initial_indent=lead,
                subsequent_indent=hang,
                break_long_words=False,
                break_on_hyphens=False,
            )
        lead = hang
