"""`mlegrade grade`."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Literal

from .. import assignment as assignments
from ..errors import UsageError
from ..grading import Grader
from ..shell import JSON_HELP, Parser, add_assignment, require, show
from ..submission import files


def add_arguments(parser: Parser) -> None:
    add_assignment(parser)
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a file, or a folder or zip of a class")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write the gradebook, the report and feedback here")
    parser.add_argument("--json", action="store_true", help=JSON_HELP)
    parser.add_argument("--one", action="store_true", help="take a folder or zip as one student's work")
    parser.add_argument("--jobs", metavar="N", type=_positive, help="submissions to grade at once (default: all cores)")
    parser.add_argument("--roster", metavar="CSV", type=Path, help="a roster or a Moodle worksheet to fill in")
    parser.add_argument("--adjustments", metavar="CSV", type=Path, help="marks and comments of your own")
    parser.add_argument("--unconfined", action="store_true", help="run student code with all of your own access")


def run(
    name: str,
    paths: list[Path],
    out: Path | None,
    json: bool,
    one: bool,
    jobs: int | None,
    roster: Path | None,
    adjustments: Path | None,
    unconfined: bool,
) -> int:
    assignment = assignments.find(name)
    for path in paths:
        require(path)
    is_one = len(paths) == 1 and (one or not (paths[0].is_dir() or paths[0].suffix.lower() == ".zip"))
    if json and not is_one:
        raise UsageError("--json prints one submission's result; add --one, or use --out for a class")
    if json and (roster or (adjustments and not out)):
        raise UsageError("--json prints one submission's result; --roster and --adjustments are for a run with --out")
    policy: Literal["off", "required"] = "off" if unconfined else "required"
    if is_one and not (out or roster or adjustments):
        with Grader(assignment, policy=policy) as grader:
            report = grader.grade(lambda: files.read(paths[0]))
        show(report, json)
        return 0 if report.status == "graded" else 1
    from ..classroom.run import grade_class

    with redirect_stdout(sys.stderr if json else sys.stdout):
        rows = grade_class(
            assignment, paths, one=one, out=out, jobs=jobs, policy=policy, roster=roster, adjustments=adjustments
        )
    if json and out:
        handed_in = next(row for row in rows if row.status != "missing")
        sys.stdout.buffer.write((out / handed_in.folder / "results.json").read_bytes())
    return int(any(row.score is None and row.status != "missing" for row in rows))


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)
