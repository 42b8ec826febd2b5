"""Times mlegrade and other graders on the same notebooks, checks and cores, and prints a Markdown table."""

import argparse
import os
import platform
import statistics
import tempfile
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from measure import median
from ours import Ours
from peers import Nbgrader, Otter, Stock
from submissions import ROOT, Submission, code, submission, whole_class

SECTIONS = ["classes", "plotting", "single", "selfcheck", "commands", "mishaps", "growth"]


class Row(NamedTuple):
    work: str
    ours: str
    against: str = ""
    ratio: str = ""
    target: str = ""
    met: str = ""


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value < 100 else f"{value:.0f} s"


def faster(work: str, ours: float, other: str, theirs: float, times: float) -> Row:
    ratio = theirs / ours
    against = f"{other}: {seconds(theirs)}"
    return Row(work, seconds(ours), against, f"{ratio:.1f}x as fast", f"{times:g}x", _verdict(ratio >= times))


def within(work: str, ours: float, other: str, theirs: float, times: float) -> Row:
    ratio = ours / theirs
    against = f"{other}: {seconds(theirs)}"
    return Row(work, seconds(ours), against, f"{ratio:.2f}x as long", f"{times:g}x at most", _verdict(ratio <= times))


def under(work: str, value: float, most: float, unit: str) -> Row:
    shown = seconds(value) if unit == "s" else f"{value:.0f} {unit}"
    return Row(work, shown, target=f"under {most:g} {unit}", met=_verdict(value < most))


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"


class Benchmark:
    """Each of SECTIONS is a method. Every run that grades has its marks compared with those that are due."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.size, self.sample, self.jobs, self.repeats = options.size, options.sample, options.jobs, options.repeats
        self.places = options.environments, scratch
        self.ours = Ours(scratch, self.jobs)

    @cached_property
    def stock(self) -> Stock:
        return Stock(*self.places)

    def classes(self) -> Iterator[Row]:
        plain, scipy = whole_class(self.size), whole_class(self.size, "scipy")
        rounds = [
            [*self.ours.grade_class(plain, times=2), *self.ours.grade_class(scipy)] for _ in range(min(3, self.repeats))
        ]
        first, again, with_scipy = (
            statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True)
        )
        work = f"Class of {self.size}, plain notebooks"
        yield faster(work, first, self.stock.name, self.stock.grade(plain, self.jobs), 4)
        for peer in (Otter(*self.places), Nbgrader(*self.places)):
            estimate = peer.estimate(plain, self.sample, self.jobs)
            yield faster(work, first, f"{peer.name}, from a sample of {self.sample}", estimate, 15)
        yield faster("Regrading the unchanged class", again, "first run", first, 10)
        yield within("Class whose answers use scipy.stats", with_scipy, "plain class", first, 1.5)

    def plotting(self) -> Iterator[Row]:
        students, sample = whole_class(self.size, "plotting"), min(3 * self.sample, self.size)
        ours = statistics.median(self.ours.grade_class(students)[0].seconds for _ in range(min(3, self.repeats)))
        theirs = self.stock.estimate(students, sample, self.jobs)
        yield faster(
            f"Class of {self.size}, with pandas and a plot",
            ours,
            f"stock recipe, from a sample of {sample}",
            theirs,
            15,
        )

    def single(self) -> Iterator[Row]:
        plain, plotting, otter = submission(), submission(kind="plotting"), Otter(*self.places)
        yield Row("setup.sh, downloads included", seconds(self.ours.setup_seconds))
        ours, floor, entry_point, ours_plotting, stock_plotting = median(
            self.repeats,
            lambda: self.ours.run_autograder(plain),
            self.ours.import_floor,
            lambda: otter.entry_point(plain),
            lambda: self.ours.run_autograder(plotting),
            lambda: self.stock.grade([plotting], 1),
        )
        yield faster("One plain notebook, run_autograder", ours, "Otter's entry point", entry_point, 8)
        yield within("One plain notebook, run_autograder", ours, "`import pytest, numpy`", floor, 1.5)
        yield faster("One plotting notebook, run_autograder", ours_plotting, "stock recipe", stock_plotting, 2)

    def selfcheck(self) -> Iterator[Row]:
        handout = self.ours.handout(submission())
        yield Row("First self-check, which unpacks the kit", seconds(self.ours.self_check(handout)))
        (cold,) = median(self.repeats, lambda: self.ours.self_check(handout))
        repeated = self.ours.check_in_a_kernel(submission(), self.repeats)
        yield within("Repeated check of one question in a kernel", repeated, "cold self-check", cold, 0.25)

    def commands(self) -> Iterator[Row]:
        for command in ("--help", "list"):
            (taken,) = median(self.repeats, lambda: self.ours.command(command).seconds)  # noqa: B023 - called at once
            yield Row(f"`mlegrade {command}`", seconds(taken))
        for answer in sorted((ROOT / "reference" / "answers").glob("*_numpy.py")):
            name = answer.stem.removesuffix("_numpy")
            (taken,) = median(self.repeats, lambda: self.ours.grade_file(name, answer, 100).seconds)  # noqa: B023
            yield Row(f"`mlegrade grade {name}`, one module", seconds(taken))
            yield Row(f"`mlegrade verify {name}`", seconds(self.ours.command("verify", name).seconds))
        yield Row("`mlegrade build coin`", seconds(self.ours.build_seconds))

    def mishaps(self) -> Iterator[Row]:
        scratch = submission().plus([code("while True:\n    print(mle(flips))")])
        large = submission().plus(code(f"plt.plot(flips[:{n}])", picture_bytes=500_000) for n in range(100))
        trials = [partial(self._seconds_for, each) for each in (submission(), scratch, large)]
        plain, with_scratch, with_pictures = median(self.repeats, *trials)
        yield within("One notebook with an endless scratch cell", with_scratch, "without it", plain, 1.1)
        yield Row("One notebook of 50 MB", seconds(with_pictures), f"an ordinary one: {seconds(plain)}")
        yield under("One notebook with an endless function", self._seconds_for(submission(endless=True)), 5, "s")
        size = max(self.size // 5, 3)
        students = [submission(number, endless=number % 3 == 1) for number in range(size)]
        yield Row(
            f"Class of {size}, a third with an endless function", seconds(self.ours.grade_class(students)[0].seconds)
        )

    def growth(self) -> Iterator[Row]:
        for count in (30, 300, 3000):
            trials = (f"trial{n} = parse_flips('HT' * {n + 1})\nprint(mle(trial{n}))" for n in range(count))
            student = submission().plus(map(code, trials))
            (taken,) = median(self.repeats, partial(self._seconds_for, student))
            megabytes = self.ours.grade_one(student, memory=True).megabytes
            yield Row(f"One notebook with {count:,} more cells", f"{seconds(taken)}, {megabytes:.0f} MB")
        small, large = (self.ours.grade_class(whole_class(n), memory=True)[0] for n in (self.size, 10 * self.size))
        yield within(f"Class of {10 * self.size:,}", large.seconds, f"class of {self.size}", small.seconds, 11)
        memory = under(f"Class of {10 * self.size:,}, peak memory of all processes", large.megabytes, 1000, "MB")
        yield memory._replace(against=f"class of {self.size}: {small.megabytes:.0f} MB")

    def _seconds_for(self, student: Submission) -> float:
        return self.ours.grade_one(student).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--size", type=int, default=300, help="students in a class (default: 300)")
    parser.add_argument("--sample", type=int, default=20, help="of those, how many the slow graders get (default: 20)")
    parser.add_argument("--repeats", type=int, default=5, help="runs behind the median of a short time (default: 5)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="for every grader (default: all cores)")
    cache = Path.home() / ".cache" / "mlegrade-benchmarks"
    parser.add_argument("--environments", type=Path, default=cache, help=f"for the other graders (default: {cache})")
    options = parser.parse_args()
    options.environments = options.environments.resolve()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    if min(options.size, options.sample) < 2 * options.jobs or min(options.repeats, options.jobs) < 1:
        parser.error("--size and --sample must be at least twice --jobs, and --jobs and --repeats at least 1")
    print(f"{platform.system()} {platform.machine()}, {options.jobs} jobs, Python {platform.python_version()}\n")
    print("| Work | mlegrade | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="mlegrade-benchmark-") as scratch:
        Path(scratch).chmod(0o711)  # run as root, workers become another user and must reach their own folder
        benchmark = Benchmark(options, Path(scratch))
        for section in options.sections or SECTIONS:
            for row in getattr(benchmark, section)():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
