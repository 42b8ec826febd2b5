"""A class's results as one page for staff."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from ..rows import Row
from .html import Content, Html, bar, document, element, join, sentence
from .text import number, out_of

_BANDS = 10
_OPEN_ITEMS = 5  # of a list; the rest are folded away


def page(title: str, rows: list[Row]) -> str:
    scores = sorted(row.score for row in rows if row.score is not None)
    maxima = {name: maximum for name, (_, maximum) in rows[0].marks.items()}
    body = [
        element("header", element("h1", title), element("p", "Class report, for staff only", class_="muted")),
        _figures(rows, scores),
        element(
            "div",
            _section("Scores", _histogram(scores, rows[0].max_score)),
            _section("Marks by question", _questions(rows, maxima)),
            _section("What to teach again", _folded(_lessons(rows, len(scores)), "No known mistake was found.")),
            _section("Needs a person", _folded(_flagged(rows), "Nothing needs a person.")),
            class_="panels",
        ),
        _table(rows, maxima),
    ]
    css, script = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".css", ".js"))
    return document(f"{title}: class report", body, css=css, script=script)


def reasons(rows: list[Row]) -> dict[str, list[Row]]:
    """Why a person should look, and at whom. Those who have no mark come first."""
    found = defaultdict(list)
    for row in sorted((row for row in rows if row.attention), key=lambda row: row.score is not None):
        found[row.attention].append(row)
    return found


def _section(heading: str, content: Content) -> Html:
    return element("section", element("h2", heading), content, class_="card")


def _figures(rows: list[Row], scores: list[float]) -> Html:
    figures = {"students": f"{len(rows):,}"}
    if count := len(scores):
        figures["median"] = number(round((scores[count // 2] + scores[(count - 1) // 2]) / 2, 1))
        figures["mean"] = number(round(sum(scores) / count, 1))
    figures["full marks"] = f"{sum(score >= rows[0].max_score for score in scores):,}"
    figures["need a person"] = f"{sum(bool(row.attention) for row in rows):,}"
    if missing := sum(row.status == "missing" for row in rows):
        figures["handed in nothing"] = f"{missing:,}"
    tiles = (
        element("div", element("b", value), element("span", label), class_="card") for label, value in figures.items()
    )
    return element("div", tiles, class_="figures")


def _histogram(scores: list[float], maximum: float) -> Html:
    counts = Counter(min(int(_BANDS * score / (maximum or 1)), _BANDS - 1) for score in scores)
    tallest = max(counts.values(), default=1)
    bands = []
    for band in range(_BANDS):
        column = element("i", style=f"height:{0.88 * counts[band] / tallest:.1%}")
        start = number(maximum * band / _BANDS)
        bands.append(element("div", f"{counts[band]:,}" if counts[band] else "", column, data_from=start))
    return element("div", bands, class_="histogram", data_to=number(maximum))


def _questions(rows: list[Row], maxima: dict[str, float]) -> Html:
    lines = [[element("span", text, class_="muted") for text in ("", "", "mean", "full marks")]]
    for name, maximum in maxima.items():
        if scores := [score for row in rows if (score := row.marks[name][0]) is not None]:
            mean, full = sum(scores) / len(scores), sum(score >= maximum for score in scores) / len(scores)
            figures = [element("span", text) for text in (out_of(round(mean, 1), maximum), f"{full:.0%}")]
            lines.append([element("code", name), bar(mean, maximum), *figures])
    return element("div", lines, class_="questions")


def _lessons(rows: list[Row], marked: int) -> Iterator[Html]:
    cases = defaultdict(list)
    for row in rows:
        for question, diagnosis in row.mistakes:
            cases[diagnosis.id].append((row.folder, question, diagnosis.sentence))
    for id, count in Counter({id: len({case[0] for case in found}) for id, found in cases.items()}).most_common():
        _, questions, sentences = map(Counter, zip(*cases[id], strict=True))
        button = element("button", f"{count:,}", data_mistake=id, title="Show these students")
        where = element(
            "div", f"{count / max(marked, count):.0%} of the class, in {', '.join(questions)}", class_="muted"
        )
        yield element("li", button, element("div", sentence(sentences.most_common()[0][0]), where))


def _flagged(rows: list[Row]) -> Iterator[Html]:
    for reason, (first, *others) in reasons(rows).items():
        who = [_link(first, first.student), [(", ", _link(row, row.student)) for row in others[: _OPEN_ITEMS - 1]]]
        more = f" and {len(others) - _OPEN_ITEMS + 1:,} more" if len(others) >= _OPEN_ITEMS else ""
        why = element("div", sentence(reason), class_="muted")
        yield element("li", element("div", who, more, " ", _tag(first.status), why))


def _folded(items: Iterator[Html], if_none: str) -> Content:
    lines = list(items)
    shown, rest = lines[:_OPEN_ITEMS], lines[_OPEN_ITEMS:]
    more = element("details", element("summary", f"{len(rest):,} more"), element("ul", rest)) if rest else None
    return [element("ul", shown), more] if lines else element("p", if_none, class_="muted")


def _table(rows: list[Row], maxima: dict[str, float]) -> Html:
    titles = [element("th", element("button", title), scope="col") for title in ("Student", "Status", "Score")]
    for name in maxima:
        breakable = [(part, Html("<wbr>")) for part in re.split("(?<=_)", name)]
        titles.append(element("th", element("button", breakable), scope="col", class_="mark"))
    head = element("thead", element("tr", titles, element("th", aria_label="Code")))
    search = element("input", type="search", placeholder="Search names, ids, statuses", aria_label="Search")
    tools = element("div", element("h2", "Students"), element("output", class_="muted"), search, class_="tools")
    table = element("table", head, element("tbody", map(_row, rows)))
    more = element("button", "Show all", id="all", hidden=True)
    return element("section", tools, element("div", table, class_="scroll"), more, class_="card", id="students")


def _row(row: Row) -> Html:
    details = " · ".join(filter(None, [row.id if row.id != row.student else "", row.email, row.group]))
    late = f"late −{number(row.late_fraction * 100)}%" if row.late_fraction else "late"
    tags = [row.status, row.late and late, row.adjusted and "adjusted", bool(row.attention) and "needs a person"]
    return element(
        "tr",
        element("td", _link(row, row.student), details and element("small", details, class_="muted")),
        _tags(row.attention, *(tag for tag in tags if isinstance(tag, str))),
        _mark(row.score, row.max_score, "total"),
        Html("".join([_mark(score, maximum, "mark") for score, maximum in row.marks.values()])),
        element("td", _link(row, "code", "#code") if row.status == "graded" else None),
        data_mistakes=" ".join(diagnosis.id for _, diagnosis in row.mistakes) or None,
    )


def _link(row: Row, text: str, anchor: str = "") -> Html:
    return element("a", text, href=f"{quote(row.folder)}/feedback.html{anchor}")


@lru_cache(maxsize=256)
def _tags(reason: str, *tags: str) -> Html:
    return element("td", (join(_tag(tag), " ") for tag in tags), title=reason or None)


def _tag(text: str) -> Html:
    colour = {"graded": "muted", "unreadable": "bad", "error": "bad", "adjusted": "muted"}.get(text, "warn")
    return element("span", text, class_=f"tag {colour}")


@lru_cache(maxsize=4096)
def _mark(score: float | None, maximum: float, kind: str) -> Html:
    if score is None:
        return element("td", class_=kind)
    shade = "full" if score >= maximum else "part" if score else "none"
    return element("td", number(score), class_=f"{kind} {shade}")
