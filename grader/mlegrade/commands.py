"""What each subcommand does. Each gives its exit status."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Literal

from . import assignment as assignments
from .errors import AuthorError, UsageError
from .grading import Grader, check_own_work
from .render.text import safe
from .shell import require, show
from .submission import files, neighbours


def run_list() -> int:
    from .marking.marker import Marker

    for folder in assignments.assignment_folders(assignments.current_course()):
        try:
            assignment = assignments.load(folder)
            points = Marker(assignment, hidden=True).points()
        except AuthorError as error:
            print(safe(f"{folder.name} has a fault: {error}\n"))
            continue
        print(f"{assignment.name}: {assignment.settings.title} ({sum(points.values()):g} points)")
        for question, worth in points.items():
            print(f"  {worth:5g}  {assignment.signature(question)}")
        print()
    return 0


def run_check(name: str, path: Path, json: bool) -> int:
    assignment = assignments.find(name)
    require(path)
    with Grader(assignment, hidden=False, policy="preferred") as grader:
        report = check_own_work(grader, lambda: neighbours.read_with_modules(path))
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
    from .classroom.run import grade_class

    with redirect_stdout(sys.stderr if json else sys.stdout):
        rows = grade_class(
            assignment, paths, one=one, out=out, jobs=jobs, policy=policy, roster=roster, adjustments=adjustments
        )
    if json and out:
        handed_in = next(row for row in rows if row.status != "missing")
        sys.stdout.buffer.write((out / handed_in.folder / "results.json").read_bytes())
    return int(any(row.score is None and row.status != "missing" for row in rows))


def run_verify(names: list[str]) -> int:
    from .authoring.verify import verify

    status = 0
    for name in names or map(str, assignments.assignment_folders(assignments.current_course())):
        try:
            verification = verify(assignments.find(name))
        except AuthorError as error:
            status = _refuse(error)
            continue
        print(safe(str(verification)), end="\n\n", flush=True)
        status |= bool(verification.problems)
    return status


def run_build(name: str, out: Path) -> int:
    from .authoring import autograder, kit

    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file, and --out takes a folder")
    if run_verify([name]):
        return 1
    assignment = assignments.find(name)
    try:
        zips = {"autograder.zip": autograder.build(assignment), "handout.zip": kit.build(assignment)}
    except AuthorError as error:
        return _refuse(error)
    out.mkdir(parents=True, exist_ok=True)
    for file, content in zips.items():
        (out / file).write_bytes(content)
    print(f"Upload {out / 'autograder.zip'} to Gradescope, and give {out / 'handout.zip'} to students.")
    return 0


def run_init(folder: Path) -> int:
    from .authoring import scaffold

    scaffold.copy_course(folder)
    print(f"The course is in {folder}. Run mlegrade there, and start with `mlegrade list` or `mlegrade new NAME`.")
    return 0


def run_new(name: str) -> int:
    from .authoring import scaffold

    print("Edit these files:", *scaffold.add_assignment(name), sep="\n  ")
    print(f"Then run `mlegrade verify {name}`.")
    return 0


def _refuse(error: AuthorError) -> int:
    print(f"mlegrade: {safe(str(error))}", file=sys.stderr)
    return 1
