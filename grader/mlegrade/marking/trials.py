"""Runs one question's checks on one version of the work."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ..checks.calls import Answer, Exchange, Trusted
from ..checks.checks import Check
from ..checks.suite import Run, Suite
from ..execution.attempt import Attempt
from ..execution.runner import Runner
from ..execution.standin import StandIns
from ..execution.versions import Version
from ..question import Question
from ..results import Place
from ..sandbox import wire
from ..submission.definitions import Definition
from . import scoring
from .index import AnswerIndex
from .scoring import Result

_ABSENT = Trusted(lambda call: Answer(error=wire.Raised("missing")))


class Task(NamedTuple):
    """One definition of an answer, and those of its checks that are due now."""

    question: Question
    definition: Definition
    checks: list[Check]


@dataclass
class Trial:
    results: list[Result]
    end: int = 0  # how many statements had run, in the reading that it stands for
    attempt: Attempt | None = None  # None where there was nothing to run
    shortcut: tuple[str, Place] | None = None  # what is forbidden, and where it is used

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if result.verdict == "failed"]

    @property
    def mismatches(self) -> list[Exchange]:
        return [result.run.mismatch for result in self.failed if result.run.mismatch]

    @property
    def errors(self) -> list[wire.Raised]:
        return [answer.error for _, answer in self.mismatches if answer.error]

    @property
    def pinned(self) -> set[str]:
        return self.attempt.version.pinned if self.attempt else set()

    @property
    def merit(self) -> tuple[float, int]:
        """By which two trials of the same checks are compared."""
        points = round(sum(result.score for result in self.results), 9)
        return points, sum(result.verdict == "passed" for result in self.results)

    def fails_like(self, other: "Trial") -> bool:
        return scoring.behaviour(self.failed) == scoring.behaviour(other.failed)


class Bench:
    """Runs trials for one submission. A version that has been tried remembers its answers."""

    def __init__(self, suite: Suite, index: AnswerIndex, runner: Runner, stand_ins: StandIns | None) -> None:
        self._suite, self._index, self._stand_ins = suite, index, stand_ins
        self.runner = runner
        self._attempts: dict[Version, Attempt] = {}

    def run(self, task: Task, version: Version, end: int) -> Trial:
        if shortcut := self._index.shortcut(task.question, task.definition, end):
            return Trial([Result(check, Run([]), "failed") for check in task.checks], end, shortcut=shortcut)
        self.prefetch(version, task.checks)
        attempt = self.attempt(version)
        return Trial([scoring.score(self._suite, check, attempt) for check in task.checks], end, attempt)

    def run_absent(self, checks: list[Check]) -> Trial:
        """For a question that has no answer."""
        return Trial([scoring.score(self._suite, check, _ABSENT) for check in checks])

    def prefetch(self, version: Version, checks: Iterable[Check]) -> None:
        """Ask in one batch the calls that are known in advance."""
        self.attempt(version).prefetch(
            [check.calls for check in checks if check.only_compares and not check.author_error]
        )

    def attempt(self, version: Version) -> Attempt:
        if version not in self._attempts:
            made = {pin.name: self._stand_ins.make(pin) for pin in version.pins if self._stand_ins}
            self._attempts[version] = Attempt(version, self.runner, made, partial(self._index.reach, version))
        return self._attempts[version]

    def forget(self) -> None:
        """Drop every trace of what has been asked."""
        self.runner.forget()
        self._attempts = {}
