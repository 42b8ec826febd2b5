"""A report in Gradescope's results.json format."""

import math
from typing import Any

import msgspec
from msgspec.structs import replace

from .. import limits
from ..results import FORMAT_VERSION, Outcome, Ranking, Report
from . import pictures, wording
from .html import element, join
from .text import safe

Results = dict[str, Any]


def dumps(report: Report) -> bytes:
    return encode(render(report))


def encode(results: Results) -> bytes:
    return msgspec.json.format(msgspec.json.encode(results)) + b"\n"


def render(report: Report) -> Results:
    # Everything outside "tests" is seen at once, so none of it is drawn from a later check.
    output = [
        wording.standing(report),
        report.file and f"Graded file: {report.file}",
        *wording.changes(report),
        *(wording.adjusted(change) for change in report.adjustments if change.question),
        *report.notes,
    ]
    results = {
        # Gradescope needs a number even where there is no mark yet; extra_data.status tells the two apart.
        "score": replace(report, status="graded").score,
        "output": _cut("\n\n".join(filter(None, output))),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {
            "format_version": FORMAT_VERSION,
            "status": report.status,
            "counts_as_attempt": report.status == "graded",
            "max_score": report.max_score,
            "late_fraction": report.late_fraction,
            "protections": report.protections,
        },
        "tests": [_test(outcome) for outcome in report.outcomes],
    }
    entries = [entry for ranking in report.leaderboard if (entry := _entry(ranking))]
    return results | {"leaderboard": entries} if entries else results


def _test(outcome: Outcome) -> Results:
    rows = (label.ljust(10) + text.replace("\n", "\n" + " " * 10) for label, text in wording.evidence(outcome))
    paragraphs = [*wording.sentences(outcome), "\n".join(rows), *outcome.notes]
    output = _cut("\n\n".join(filter(None, paragraphs)))
    title = outcome.title if outcome.question in outcome.title else f"{outcome.question}: {outcome.title}"
    test: Results = {
        "name": safe(title),
        "number": outcome.number,
        "score": outcome.score,
        "max_score": outcome.max_score,
        "status": "passed" if outcome.verdict == "passed" else "failed",
        "visibility": outcome.visibility,
        "output": output,
        "extra_data": {"question": outcome.question, "verdict": outcome.verdict},
    }
    if outcome.tags:
        test["tags"] = outcome.tags
    if outcome.diagnosis:
        test["extra_data"]["mistake"] = outcome.diagnosis.id
    if outcome.picture and (image := pictures.image(outcome.picture)):
        blocks = (element("pre" if "\n" in block else "p", block) for block in output.split("\n\n"))  # so prose wraps
        markup = join(blocks, image, element("p", outcome.picture.caption))
        test |= {"output": str(markup), "output_format": "html"}
    return test


def _entry(ranking: Ranking) -> Results | None:
    value = _cut(ranking.value) if isinstance(ranking.value, str) else ranking.value
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return {"name": ranking.name, "value": value, "order": ranking.order}


def _cut(text: str) -> str:
    text = safe(text)
    return text if len(text) <= limits.OUTPUT_CHARACTERS else text[: limits.OUTPUT_CHARACTERS] + "\n[cut short]"
