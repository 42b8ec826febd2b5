"""The self-check: as a command, and as the process that answers a notebook's `check` calls."""

import json
import re
import sys
import time
from argparse import SUPPRESS
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from ..errors import MlegradeError, UsageError
from ..grading import Grader
from ..results import Outcome, Report
from ..shell import JSON_HELP, Parser, guarded, require, show
from ..submission.files import read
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
    with Grader(assignment, hidden=False, policy="preferred", record=record) as grader:
        if options.serve:
            for line in sys.stdin:
                print(json.dumps(_reply(grader, convert(json.loads(line), _Request))), flush=True)
            return 0
        while True:
            saved = _stamps(options.path or folder)
            report = grader.grade(lambda: read(options.path)) if options.path else _check_folder(grader, folder)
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
        files = {_LIVE: notebook} | _neighbours(folder, "\n".join(request.cells))
        report = grader.grade(lambda: files, request.questions, main=_LIVE)
        report.file, report.notes = "", []  # running a cell twice is no fault
        return report
    saved = [folder / request.saved] if request.saved else _code_files(folder)
    if not saved:
        raise UsageError(_NOT_SAVED)
    report = _check_files(grader, saved, request.questions)
    report.notes.insert(0, f"This checks {report.file or saved[0].name} as it was last saved.")
    return report


def _check_folder(grader: Grader, folder: Path) -> Report:
    return _check_files(grader, _code_files(folder), [])


def _check_files(grader: Grader, paths: list[Path], questions: list[str]) -> Report:
    files = {path.name: path.read_bytes() for path in paths}
    for path in paths:
        files |= _neighbours(path.parent, files[path.name][:10_000_000].decode(errors="replace"))
    report = grader.grade(lambda: files, questions)
    code = "\n".join(cell.text for cell in report.code if cell.is_code)
    if used := [name for name in files if name != report.file and _is_named(name, code)]:
        report.notes.append(f"Your work uses {', '.join(used)}. Hand that in too.")
    return report


def _code_files(folder: Path) -> list[Path]:
    code = (path for path in folder.iterdir() if path.suffix.lower() in (".py", ".ipynb") and path.is_file())
    return sorted(path for path in code if path.name != "selfcheck.py")


def _neighbours(folder: Path, code: str) -> dict[str, bytes]:
    """The files beside the work that it imports or opens, and those that they do."""
    unread = {path.name: path for path in folder.iterdir() if path.name != "selfcheck.py"}
    files: dict[str, bytes] = {}
    while named := [name for name in unread if _is_named(name, code)]:
        paths = [unread.pop(name) for name in named]
        fresh = {path.name: path.read_bytes() for path in paths if path.is_file()}
        code = "\n".join(data.decode(errors="replace") for name, data in fresh.items() if name.endswith(".py"))
        files |= fresh
    return files


def _is_named(file: str, code: str) -> bool:
    stem = file.removesuffix(".py")
    pattern = rf"""['"/]{re.escape(file)}\\?['"]"""
    pattern += rf"|(import|from|%run) (\w+, *)*{re.escape(stem)}\b" * (stem != file)
    return stem in code and not file.endswith(".ipynb") and bool(re.search(pattern, code))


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
