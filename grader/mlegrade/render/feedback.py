"""A report as HTML that a student may keep: a whole page, or a fragment for a notebook's output."""

from collections.abc import Iterator
from functools import lru_cache

from ..results import Cell, Mark, Outcome, Report, Verdict, total
from . import pictures, wording
from .html import CSS, Content, Html, bar, document, element, join, sentence
from .text import number, out_of, safe

_CSS = """
.mlegrade .row { display: flex; gap: .6em; align-items: baseline }
.mlegrade .row > .wide { flex: 1; min-width: 0 }
.mlegrade .points { white-space: nowrap; font-variant-numeric: tabular-nums }
.mlegrade .total { font-size: 1.9em; font-weight: 650 }
.mlegrade header { margin-bottom: 1.4em }
.mlegrade header .bar { margin: .6em 0 }
.mlegrade .question { font-weight: 650 }
.mlegrade .question code { font-size: 1em; font-weight: inherit; background: none; padding: 0 }
.mlegrade .question .bar { width: 6em; align-self: center }
.mlegrade .check { margin-top: .4em }
.mlegrade .symbol { flex: 0 0 1em; font-weight: 700; text-align: center }
.mlegrade .detail { margin: 0 0 .7em 1.6em }
.mlegrade .detail > p { white-space: pre-wrap }
.mlegrade .note { border-color: var(--warn) }
.mlegrade .fault { border-color: var(--bad) }
.mlegrade .evidence { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .15em 1em; margin: .4em 0;
  align-items: baseline; background: var(--shade); border-radius: 6px; padding: .5em .8em }
.mlegrade .evidence > span { color: var(--muted); font-size: .9em }
.mlegrade figure { margin: .6em 0 }
.mlegrade figure img { max-width: 100%; height: auto; border: 1px solid var(--line); border-radius: 6px }
.mlegrade figcaption { color: var(--muted); font-size: .9em }
.mlegrade .listing { display: flex; gap: 1em; background: var(--shade); border-radius: 6px; padding: .5em .8em }
.mlegrade .listing pre { white-space: pre; overflow-x: auto }
.mlegrade .listing .muted { flex: none; text-align: right; user-select: none }
"""
_SYMBOLS: dict[Verdict, tuple[str, str]] = {
    "passed": ("✓", "good"),
    "failed": ("✗", "bad"),
    "waiting": ("…", "warn"),
    "broken": ("!", "warn"),
}


def page(report: Report, student: str = "") -> str:
    about = element("p", " · ".join(filter(None, [student, report.file])), class_="muted")
    heading = element("div", element("h1", report.title), about, class_="wide")
    header = element("header", _total(report, heading))
    title = f"{report.title}: {student}" if student else report.title
    return document(title, header, _remarks(report), _questions(report), _code(report.code), css=_CSS)


def fragment(report: Report) -> str:
    mark = element("p", f"Total: {out_of(report.score or 0, report.max_score)}") if wording.is_final(report) else None
    body = [element("style", Html(CSS + _CSS)), _questions(report), _remarks(report), mark]
    return str(element("div", body, class_="mlegrade tex2jax_ignore mathjax_ignore", style="max-width:54em"))


def _total(report: Report, heading: Html) -> Content:
    score = report.score
    if score is None or report.hidden_remain:
        return heading
    mark = join(element("span", number(score), class_="total"), f" / {number(report.max_score)}")
    return element("div", heading, element("span", mark, class_="points"), class_="row"), bar(score, report.max_score)


def _remarks(report: Report) -> Iterator[Content]:
    if not wording.is_final(report):
        yield _callout(wording.standing(report), "" if report.status == "graded" else "fault")
    yield map(_callout, wording.changes(report))
    yield (_callout(note, "note") for note in report.notes)


def _questions(report: Report) -> Content:
    if not wording.shows_checks(report):
        return [_callout(wording.adjusted(change)) for change in report.adjustments if change.question]
    return map(_question, report.marks())


def _question(mark: Mark) -> Html:
    shown = [outcome for outcome in mark.outcomes if outcome.visibility != "hidden"]
    rows = [_check(outcome) for outcome in wording.without_repeats(shown)]
    if secret := [outcome for outcome in mark.outcomes if outcome.visibility == "hidden"]:
        # Even a title can give away an input, so these are only counted.
        passed = sum(outcome.verdict == "passed" for outcome in secret)
        verdict: Verdict = "passed" if passed == len(secret) else "failed"
        rows.append(_line(verdict, f"Hidden checks: {passed} of {len(secret)} passed", *total(secret)))
    adjustment = _callout(wording.adjusted(mark.adjustment)) if mark.adjustment else None
    return element("section", _heading(mark.question, mark.score, mark.max_score), adjustment, rows, class_="card")


def _check(outcome: Outcome) -> Html:
    said = wording.sentences(outcome)
    details = [_callout(said.pop(0))] if outcome.diagnosis else []
    details += [element("p", sentence(text)) for text in said]
    if rows := [(element("span", label), element("pre", text)) for label, text in wording.evidence(outcome)]:
        details.append(element("div", rows, class_="evidence"))
    details += [_callout(note, "note") for note in outcome.notes]
    if outcome.picture and (image := pictures.image(outcome.picture)):
        details.append(element("figure", image, element("figcaption", sentence(outcome.picture.caption))))
    line = _line(outcome.verdict, outcome.title, outcome.score, outcome.max_score)
    return join(line, element("div", details, class_="detail")) if details else line


@lru_cache(maxsize=1024)  # most lines are the same for most of a class
def _line(verdict: Verdict, title: str, score: float, maximum: float) -> Html:
    sign, colour = _SYMBOLS[verdict]
    symbol = element("span", sign, class_=f"symbol {colour}", role="img", aria_label=verdict)
    points = element("span", out_of(score, maximum), class_="points muted") if maximum else None
    return element("div", symbol, element("span", sentence(title), class_="wide"), points, class_="row check")


@lru_cache(maxsize=1024)
def _heading(question: str, score: float, maximum: float) -> Html:
    points = [bar(score, maximum), element("span", out_of(score, maximum), class_="points")] if maximum else None
    name = element("code", question, class_="wide")
    return element("div", name, points, class_="row question", role="heading", aria_level=2)


def _callout(text: str, kind: str = "") -> Html:
    return element("div", sentence(text), class_=f"callout {kind}")


def _code(cells: list[Cell]) -> Html | None:
    listings = [_listing(cell) for cell in cells if cell.is_code and cell.text.strip()]
    summary = element("summary", "The code that was handed in")
    # A link to what is inside unfolds it.
    return element("details", summary, element("div", listings, id="code"), class_="card") if listings else None


def _listing(cell: Cell) -> Html:
    text = safe(cell.text).rstrip()
    numbers = "\n".join(map(str, range(cell.first_line, cell.first_line + text.count("\n") + 1)))
    # A browser drops one newline at the start of <pre>, which would shift the lines against their numbers.
    columns = element("pre", numbers, class_="muted"), element("pre", "\n" + text)
    return join(element("p", cell.label, class_="muted"), element("div", columns, class_="listing"))
