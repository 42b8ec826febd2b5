"""What each subcommand does. Each gives its exit status."""

import sys
from pathlib import Path
from typing import Literal

from . import assignment as assignments
from .errors import UsageError
from .grading import Grader
from .results import Report


def run_list() -> int:
    from .marking.marker import Marker

    for folder in assignments.assignment_folders(assignments.current_course()):
        assignment = assignments.load(folder)
        points = Marker(assignment, hidden=True).points()
        print(f"{assignment.name}: {assignment.settings.title} ({sum(points.values()):g} points)")
        for question, worth in points.items():
            print(f"  {worth:5g}  {assignment.signature(question)}")
        print()
    return 0


def run_check(name: str, path: Path, json: bool) -> int:
    report = grade_one(Grader(assignments.find(name), hidden=False, policy="preferred"), path)
    show(report, json)
    return 0 if report.all_passed else 1


def run_grade(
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
        _require(path)
    is_one = len(paths) == 1 and (one or not (paths[0].is_dir() or paths[0].suffix.lower() == ".zip"))
    if json and not is_one:
        raise UsageError("--json prints one submission's result; add --one, or use --out for a class")
    if json and (out or roster or adjustments):
        raise UsageError("--json only prints; --out writes the same results.json to a folder")
    policy: Literal["off", "required"] = "off" if unconfined else "required"
    if is_one and not (out or roster or adjustments):
        report = grade_one(Grader(assignment, policy=policy), paths[0])
        show(report, json)
        return 0 if report.status == "graded" else 1
    from .classroom.run import grade_class

    return grade_class(
        assignment, paths, one=one, out=out, jobs=jobs, policy=policy, roster=roster, adjustments=adjustments
    )


def grade_one(grader: Grader, path: Path) -> Report:
    _require(path)
    with grader:
        return grade_path(grader, path)


def grade_path(grader: Grader, path: Path) -> Report:
    from .submission import files

    return grader.grade(lambda: files.read(path))


def show(report: Report, json: bool) -> None:
    if json:
        from .render import results_json

        sys.stdout.buffer.write(results_json.dumps(report))
    else:
        from .render import terminal

        print(terminal.render(report, terminal.wants_colour(sys.stdout)))


def _require(path: Path) -> None:
    if not path.exists():
        raise UsageError(f"there is no file or folder {path}")
