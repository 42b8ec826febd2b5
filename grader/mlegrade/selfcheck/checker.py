"""The self-check: as a command, and as the process that answers a notebook's `check` calls."""

import json
import sys
import time
from argparse import SUPPRESS
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from ..errors import MlegradeError, UsageError
from ..grading import Grader, check_own_work
from ..results import Outcome, Report
from ..shell import JSON_HELP, Parser, guarded, require, show
from ..submission import neighbours
from ..submission.files import Files, gather, list_file
from . import contents

_LIVE = "cells.ipynb"
_NOT_SAVED = (
    "There is no saved notebook here, as on Colab. To see what the grader will see, restart the runtime and run "
    "all cells. Then download the .ipynb file and hand that in."
)


class _Request(Struct):
    folder: str
    questions: list[str] = []
    cells: list[str] | None = None
    saved: str = ""


def main(kit: Path, beside: Path) -> int:
    return guarded("selfcheck", lambda: _run(kit, beside))


def _run(kit: Path, beside: Path) -> int:
    parser = Parser(prog="python selfcheck.py", description="Run the visible checks on your work.")
    parser.add_argument("path", metavar="FILE", type=Path, nargs="?", help="default: your work in this folder")
    parser.add_argument("--watch", action="store_true", help="check again each time that you save")
    parser.add_argument("--json", action="store_true", help=JSON_HELP)
    parser.add_argument("--serve", action="store_true", help=SUPPRESS)
    options = parser.parse_args()
    if options.path:
        require(options.path)
    assignment, record = contents.read(kit)
    folder = Path.cwd() if _code_files(Path.cwd()) else beside
    read = partial(neighbours.read_with_modules, options.path) if options.path else lambda: _read(_code_files(folder))
    with Grader(assignment, hidden=False, policy="preferred", record=record) as grader:
        if options.serve:
            for line in sys.stdin:
                print(json.dumps(_reply(grader, convert(json.loads(line), _Request))), flush=True)
            return 0
        while True:
            saved = _stamps(options.path or folder)
            report = check_own_work(grader, read)
            show(report, options.json)
            if not options.watch:
                return 0 if report.all_passed else 1
            sys.stdout.flush()
            print("\nWatching for changes. Press Ctrl-C to stop.\n", file=sys.stderr, flush=True)
            _wait_for_change(options.path or folder, saved)


def _reply(grader: Grader, request: _Request) -> dict[str, Any]:
    from ..render import feedback, terminal

    try:
        report = _check(grader, request)
    except (MlegradeError, OSError) as error:
        return {"text": str(error)}
    usable = report.status == "graded" and all(map(_gave_value, report.outcomes))
    return {"text": terminal.render(report, False), "html": feedback.fragment(report), "usable": usable}


def _check(grader: Grader, request: _Request) -> Report:
    folder, outline = Path(request.folder), grader.assignment.outline
    for question in request.questions:
        if question not in outline:
            raise UsageError(f"There is no question {question!r}. They are {', '.join(outline)}.")
    if request.cells is not None:
        notebook = json.dumps({"cells": [{"source": cell} for cell in request.cells]}).encode()
        live = {_LIVE: notebook}
        report = grader.grade(
            lambda: live | neighbours.named_in(live, folder, with_data=True), request.questions, main=_LIVE
        )
        report.file, report.notes = "", []  # running a cell twice is no fault
        return report
    saved = [folder / request.saved] if request.saved else _code_files(folder)
    if not saved:
        raise UsageError(_NOT_SAVED)
    require(saved[0])
    report = check_own_work(grader, partial(_read, saved), request.questions)
    report.notes.insert(0, f"This checks {report.file or saved[0].name} as it was last saved.")
    return report


def _read(paths: list[Path]) -> Files:
    own = gather(map(list_file, paths))
    return own | neighbours.named_in(own, paths[0].parent, with_data=True) if paths else {}


def _code_files(folder: Path) -> list[Path]:
    code = (path for path in folder.iterdir() if path.suffix.lower() in (".py", ".ipynb") and path.is_file())
    return sorted(path for path in code if path.name != neighbours.CHECKER)


def _gave_value(outcome: Outcome) -> bool:
    failure = outcome.failure
    return not failure or bool(failure.got and "should give" not in failure.message)


def _stamps(path: Path) -> list[tuple[str, int, int]]:
    try:
        return [
            (each.name, each.stat().st_mtime_ns, each.stat().st_size)
            for each in (_code_files(path) if path.is_dir() else [path])
        ]
    except OSError:  # some editors save by replacing the file
        return []


def _wait_for_change(path: Path, seen: list[tuple[str, int, int]]) -> None:
    """Until the files differ from those seen, and have stopped changing."""
    before = seen
    while (now := _stamps(path)) in (seen, []) or now != before:
        before = now
        time.sleep(0.1)
