"""What each renderer shows, what it keeps back, and that a student's text stays text."""

import io
import json
import math
import os
import random
import re
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from autograder_root import seen_at_once
from mlegrade.render import feedback, results_json, terminal
from mlegrade.results import Adjustment, Cell, Diagnosis, Failure, Outcome, Picture, Ranking, Report

CURVE = Picture("curve", "Yours and the expected", "θ", "value", [(0, 0), (1, 2), (2, 1)], [(0, 0), (1, -2), (2, -1)])
PASSED = Outcome("mle", "mle of a few flips", "1.1", "visible", 10, 10, "passed")
FAILED = Outcome(
    "gradient",
    "the slope at 0.3",
    "2.1",
    "visible",
    20,
    failure=Failure("", "gradient(0.3)", "-7.1", "7.1", "debugging"),
    diagnosis=Diagnosis("negated", "The sign is flipped."),
)
LATER = replace(
    FAILED, title="LATER title", visibility="after_published", failure=Failure("LATER message"), max_score=30
)
SECRET = Outcome("gradient", "SECRET title", "2.3", "hidden", 40, 40, "passed", notes=["SECRET note"], picture=CURVE)
REPORT = Report("Coin", [PASSED, FAILED, LATER, SECRET], file="coin.ipynb")


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.text += data if self.lasttag != "style" else ""


def as_json(report):
    return json.loads(results_json.dumps(report))


def every_text(report):
    results = as_json(report)
    plain = "\n".join([results["output"], *(test["output"] for test in results["tests"])])
    return [terminal.render(report, False), Page(feedback.page(report)).text, plain]


def saying(text):
    """A report with this text wherever a student's words can be."""
    failed = replace(FAILED, failure=Failure(*[text] * 5), notes=[text], picture=CURVE)
    code, changes = [Cell(text, text)], [Adjustment("mle", 1, text)]
    return Report("Coin", [PASSED, failed], file=text, notes=[text], attention=[text], code=code, adjustments=changes)


def test_a_failure_shows_the_mistake_the_call_and_both_values():
    for text in every_text(REPORT):
        assert re.search(r"(?s)sign is flipped.*gradient\(0.3\).*got\s*-7.1.*expected\s*7.1.*printed\s*debugging", text)


def test_the_terminal_gives_marks_by_question_and_colour_changes_nothing_else():
    plain, coloured = terminal.render(REPORT, False), terminal.render(REPORT, True)
    assert "mle  10 / 10" in plain and "gradient  40 / 90" in plain and plain.endswith("Total: 50 / 100")
    assert plain.count("The sign is flipped.") == 1
    assert coloured != plain == re.sub(r"\x1b\[\d+m", "", coloured)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_colour_is_only_for_a_terminal_that_wants_it(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    ends = os.openpty()
    with open(ends[0]), open(ends[1], "w") as screen:
        assert terminal.wants_colour(screen) and not terminal.wants_colour(io.StringIO())
        monkeypatch.setenv("NO_COLOR", "1")
        assert not terminal.wants_colour(screen)


def test_results_json_follows_gradescopes_format():
    results = as_json(REPORT)
    assert (results["score"], results["output_format"], results["test_output_format"]) == (50, "text", "text")
    assert results["tests"][1] | {"output": ""} == {
        "name": "gradient: the slope at 0.3",
        "number": "2.1",
        "score": 0,
        "max_score": 20,
        "status": "failed",
        "visibility": "visible",
        "output": "",
        "extra_data": {"question": "gradient", "verdict": "failed", "mistake": "negated"},
    }
    assert [test.get("output_format") for test in results["tests"]] == [None, None, None, "html"]


def test_gradescope_shows_a_subtotal_and_nothing_of_later_checks():
    shown = seen_at_once(as_json(REPORT))
    assert "Visible checks: 10 / 30" in shown and "Hidden checks remain" in shown
    otherwise = [replace(LATER, score=30, verdict="passed", failure=None), replace(SECRET, score=0, verdict="failed")]
    assert shown == seen_at_once(as_json(replace(REPORT, outcomes=[PASSED, FAILED, *otherwise])))


def test_feedback_only_counts_the_checks_that_stay_hidden():
    for markup in (feedback.page(REPORT), feedback.fragment(REPORT)):
        assert "SECRET" not in markup and "<img" not in markup
        assert "LATER message" in markup and "Hidden checks: 1 of 1 passed" in markup


def test_a_self_check_gives_no_total():
    report = Report("Coin", [PASSED], hidden_remain=True, attention=["staff's affair"])
    for text in [*every_text(report), feedback.fragment(report)]:
        assert "not your final mark" in text and "Total" not in text and "affair" not in text


def test_a_fault_of_ours_is_never_shown_as_a_mark():
    for text in every_text(Report("Coin", [FAILED], "error", "the disk is full")):
        assert "not your mark" in " ".join(text.split()) and "the disk is full" in text and "/ 20" not in text


def test_penalties_and_adjustments_are_shown_with_their_effect():
    report = replace(REPORT, late_fraction=0.1, adjustments=[Adjustment("gradient", 90, "Right on paper.")])
    assert as_json(report)["score"] == 90
    for text in every_text(report):
        assert "Late penalty: 10%" in text and "gradient to 90. Right on paper." in text


def test_a_leaderboard_leaves_out_what_json_cannot_hold():
    rankings = [Ranking("steps", 7.0, "asc"), Ranking("error", math.nan, "asc"), Ranking("stars", "\x1b*", "desc")]
    assert [entry["value"] for entry in as_json(replace(REPORT, leaderboard=rankings))["leaderboard"]] == [7, "\\x1b*"]


def test_the_longest_output_stays_under_gradescopes_limit():
    results = as_json(saying("&" * 200_000))
    assert max(len(each["output"]) for each in [results, *results["tests"]]) < 100_000


def test_any_text_stays_text():
    pieces = [
        "<script>",
        "</pre>",
        "<img src=x onerror=y>",
        '" onload="',
        "<!--",
        "&lt;",
        "\x1b[2J",
        "\x9b",
        "\r",
        "\b",
    ]
    pieces += ["\u202e", "\ud800", "\0", "\n", "θ", "{0}", "%s", "\\"]
    rng = random.Random(3)

    def markups(report):
        picture = results_json.render(report)["tests"][1]["output"]
        assert {tag for tag, _ in Page(picture).tags} == {"p", "pre", "img"}
        return [Page(each).tags for each in (feedback.page(report, report.file), feedback.fragment(report))]

    harmless = markups(saying("words"))
    for _ in range(40):
        report = saying("words" + "".join(rng.choices(pieces, k=6)))
        assert markups(report) == harmless
        for text in [*every_text(report), feedback.page(report, report.file)]:
            assert text.replace("\n", "").isprintable()
