"""Times a class graded from one source notebook, by mlegrade and by the tool whose format it is in.

Both get the same source, and that tool's own handout, filled in. One student in four has a slip.
"""

import argparse
import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from measure import Command, require_equal, run, together
from peers import Nbgrader, Otter

ENVIRONMENTS = Path.home() / ".cache" / "mlegrade-benchmarks"  # as run.py has them


class Problem(NamedTuple):
    opening: str  # of its solution, which students are given
    solution: str
    slip: tuple[str, str]  # as the old text and the new; it spoils this problem alone
    visible: str
    hidden: str


OPENING = """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

days = np.arange(365)
rides = pd.DataFrame({"day": days, "weekend": days % 7 > 4, "count": 40 + days % 11 + 25 * (days % 7 > 4)})"""
FIGURE = 'plt.plot(rides["day"], rides["count"])\nplt.show()'
PROBLEMS = [
    Problem("", 'total = int(rides["count"].sum())', (".sum()", ".max()"), "isinstance(total, int)", "total == 19016"),
    Problem(
        "",
        'means = rides.groupby("weekend")["count"].mean()',
        (".mean()", ".median()"),
        "type(means) == pd.Series",
        'np.isclose(means[True], rides[rides["weekend"]]["count"].mean(), rtol=1e-9)',
    ),
    Problem(
        "def log_likelihood(rate, counts):\n",
        "    return np.sum(counts) * np.log(rate) - len(counts) * rate",
        (") - len", ") + len"),
        "np.isclose(log_likelihood(1.0, np.array([2, 3])), -2)",
        "np.isclose(log_likelihood(np.e, np.array([4])), 4 - np.e)",
    ),
    Problem(
        "def standardise(xs):\n",
        "    return (xs - xs.mean()) / xs.std()",
        (") / xs", ") * xs"),
        "standardise(np.arange(5.0)).shape == (5,)",
        "np.isclose(standardise(np.random.rand(50)).std(), 1)",
    ),
    Problem(
        "def slope(f, x):\n",
        "    return (f(x + 1e-6) - f(x - 1e-6)) / 2e-6",
        ("/ 2e-6", "/ 1e-6"),
        "np.isclose(slope(lambda x: 3 * x, 1.0), 3)",
        "np.isclose(slope(np.sin, 0.0), 1)",
    ),
    Problem(
        "",
        'busiest = rides.sort_values(["count", "day"]).tail(3)',
        (".tail(3)", ".head(3)"),
        "busiest.shape == (3, 3)",
        'busiest["count"].min() == 75',
    ),
]


def cell(kind: str, source: str, **flags: Any) -> dict[str, Any]:
    usual = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    made = {"cell_type": kind, "source": source, "metadata": {"nbgrader": usual | flags} if flags else {}}
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def solved(problem: Problem, marks: str) -> str:
    indent = "    " if problem.opening else ""
    return f"{problem.opening}{indent}{marks} BEGIN SOLUTION\n{problem.solution}\n{indent}{marks} END SOLUTION"


def otter_cells(number: int, problem: Problem) -> list[dict[str, Any]]:
    return [
        cell("raw", f"# BEGIN QUESTION\nname: q{number}\npoints: 2"),
        *[cell("raw", "# BEGIN SOLUTION"), cell("code", solved(problem, "#")), cell("raw", "# END SOLUTION")],
        cell("raw", "# BEGIN TESTS"),
        *[cell("code", f"assert {problem.visible}"), cell("code", f"# HIDDEN\nassert {problem.hidden}")],
        *[cell("raw", "# END TESTS"), cell("raw", "# END QUESTION")],
    ]


def nbgrader_cells(number: int, problem: Problem) -> list[dict[str, Any]]:
    tests = f"assert {problem.visible}\n### BEGIN HIDDEN TESTS\nassert {problem.hidden}\n### END HIDDEN TESTS"
    return [
        cell("code", solved(problem, "###"), grade_id=f"a{number}", solution=True),
        cell("code", tests, grade_id=f"q{number}", grade=True, locked=True, points=2),
    ]


def write_source(path: Path, cells_of: Any) -> None:
    cells = [cell("markdown", "# Bicycle rides"), cell("code", OPENING), cell("code", FIGURE)]
    for number, problem in enumerate(PROBLEMS, 1):
        cells += [cell("markdown", f"## Problem {number}"), *cells_of(number, problem)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path.parent.mkdir(parents=True)
    path.write_text(
        json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells})
    )


def write_class(handout: Path, paths: list[Path]) -> None:
    for student, path in enumerate(paths):
        notebook = json.loads(handout.read_text())
        blanks = [each for each in notebook["cells"] if "".join(each["source"]).rstrip().endswith(("...", "Error()"))]
        for number, (blank, problem) in enumerate(zip(blanks, PROBLEMS, strict=True)):
            has_slip = student % 4 == 3 and student // 4 % len(PROBLEMS) == number
            text = problem.solution.replace(*problem.slip) if has_slip else problem.solution
            blank["source"] = f"{problem.opening}{text}  # by student {student}"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook))


def with_otter(python: Path, folder: Path, names: list[str], jobs: int) -> tuple[float, list[float]]:
    write_source(folder / "source" / "hw" / "hw.ipynb", otter_cells)
    run([python, "-m", "otter", "assign", "--no-run-tests", "--no-pdfs", "source/hw/hw.ipynb", "dist"], folder)
    shutil.copy(next((folder / "dist" / "autograder").glob("*.zip")), folder / "autograder.zip")
    paths = [folder / "class" / name / "hw.ipynb" for name in names]
    write_class(folder / "dist" / "student" / "hw.ipynb", paths)
    seconds = together([([python, "-c", Otter.SHARE, *paths[job::jobs]], folder) for job in range(jobs)], jobs)
    scores = [Path(f"{path}.score") for path in paths]
    marks = [float(each.read_text()) for each in scores]
    for each in scores:
        each.unlink()
    return seconds, marks


def with_nbgrader(python: Path, folder: Path, names: list[str], jobs: int) -> tuple[float, list[float]]:
    """A course for each job, as `autograde` runs on one core."""
    nbgrader: Command = [python, "-m", "nbgrader"]
    write_source(folder / "source" / "hw" / "hw.ipynb", nbgrader_cells)
    courses = [folder / f"job{job}" for job in range(jobs)]
    for course in courses:
        shutil.copytree(folder / "source", course / "source")
        run([*nbgrader, "generate_assignment", "hw"], course)
    write_class(courses[0] / "release" / "hw" / "hw.ipynb", [folder / "class" / name / "hw.ipynb" for name in names])
    for at, name in enumerate(names):
        shutil.copytree(folder / "class" / name, courses[at % jobs] / "submitted" / name / "hw")
    seconds = together([([*nbgrader, "autograde", "hw"], course) for course in courses], jobs)
    marks = {}
    for course in courses:
        run([*nbgrader, "export"], course)
        marks |= column(course / "grades.csv", "student_id")
    return seconds, [marks[name] for name in names]


def column(path: Path, key: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: float(row["score"]) for row in csv.DictReader(file)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--python", type=Path, help="one that has both tools; by default each is installed")
    options = parser.parse_args()
    names = [f"s{number:03}" for number in range(options.students)]
    print("| Source | That tool | mlegrade | Times as fast |\n|---|---|---|---|")
    for peer, grade in [(Otter, with_otter), (Nbgrader, with_nbgrader)]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            python = options.python or peer(ENVIRONMENTS, folder).python
            theirs, marks = grade(python, folder, names, options.jobs)
            arguments = ["grade", "source/hw/hw.ipynb", "class", "--out", "results", "--jobs", str(options.jobs)]
            ours = run([sys.executable, "-m", "mlegrade", *arguments], folder).seconds
            require_equal(
                column(folder / "results" / "gradebook.csv", "student"),
                dict(zip(names, marks, strict=True)),
                "mlegrade",
            )
            require_equal(
                [mark < 2 * len(PROBLEMS) for mark in marks], [at % 4 == 3 for at in range(len(names))], peer.name
            )
            print(f"| {peer.name} | {theirs:.1f} s | {ours:.1f} s | {theirs / ours:.0f} |", flush=True)


if __name__ == "__main__":
    main()
