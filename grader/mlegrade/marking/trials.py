"""A trial is one question's checks, run on one version of the work."""

from dataclasses import dataclass, field

from ..checks.calls import Answer, Exchange, Trusted
from ..checks.checks import Check
from ..checks.suite import CheckRun, Suite
from ..execution.runner import Runner
from ..execution.script import Script
from ..execution.standin import StandIns
from ..execution.timer import Timer
from ..execution.worker import Worker
from ..question import Question
from ..sandbox import wire
from ..submission.shortcuts import Shortcut
from ..submission.statements import Statement
from . import scoring
from .index import AnswerIndex
from .scoring import Result
from .versions import Version

_ABSENT = Trusted(lambda call: Answer(error=wire.Raised("missing")))


@dataclass(frozen=True)
class Trial:
    results: list[Result]
    version: Version | None = None  # None where there is no answer
    stepped_over: dict[Statement, wire.Raised] = field(default_factory=dict)
    shortcut: Shortcut | None = None

    @property
    def question(self) -> Question:
        return self.results[0].check.question

    @property
    def checks(self) -> list[Check]:
        return [result.check for result in self.results]

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if result.verdict == "failed"]

    @property
    def exchanges(self) -> list[Exchange]:
        return [exchange for result in self.results for exchange in result.run.exchanges]

    @property
    def mismatches(self) -> list[Exchange]:
        return [found for result in self.failed if (found := result.run.mismatch or result.run.departure)]

    @property
    def errors(self) -> list[str]:
        """The kind of each error at which a check failed."""
        return [answer.error.kind for _, answer in self.mismatches if answer.error]

    @property
    def lent(self) -> set[Question]:
        return self.version.script.lent if self.version else set()

    @property
    def points(self) -> float:
        return round(sum(result.score for result in self.results), 9)

    @property
    def merit(self) -> tuple[float, int]:
        """By which two trials of the same checks are compared."""
        return self.points, sum(result.verdict == "passed" for result in self.results)

    def fails_like(self, other: "Trial") -> bool:
        return self is other or scoring.behaviour(self.failed) == scoring.behaviour(other.failed)


@dataclass
class Judgement:
    """How one question did on the checks of one visibility."""

    question: Question
    own: Trial  # the best without substitutes
    counted: Trial  # that, or a better one with follow-through
    results: list[Result]  # which give the marks: those of `counted`, unless it is waiting or pays for a clash
    waits_on: list[Question] = field(default_factory=list)  # other answers, which may be why it still fails
    clashes_with: list[Question] = field(default_factory=list)  # the helper, or its users: see clashes.py


class Trials:
    """Runs one submission's trials, each of them once."""

    def __init__(self, suite: Suite, index: AnswerIndex, worker: Worker, stand_ins: StandIns | None) -> None:
        self._suite, self._index, self.worker, self._stand_ins = suite, index, worker, stand_ins
        self._runners: dict[Script, Runner] = {}
        self._done: dict[tuple[Version | None, Check], Trial] = {}

    def run(self, version: Version | None, checks: list[Check]) -> Trial:
        if (version, checks[0]) not in self._done:
            self._done[version, checks[0]] = self._run(version, checks)
        return self._done[version, checks[0]]

    def prefetch(self, due: list[tuple[Version, list[Check]]]) -> None:
        """Ask in one batch for each script the calls that are known in advance."""
        by_script: dict[Script, list[Check]] = {}
        for version, checks in due:
            if not self._index.shortcut(checks[0].question, version.definition, version.end):
                by_script.setdefault(version.script, []).extend(checks)
        for script, checks in by_script.items():
            self.runner(script).prefetch([each.calls for each in checks if each.only_compares])

    def runner(self, script: Script) -> Runner:
        if script not in self._runners:
            self._runners[script] = Runner(script, self.worker, self._stand_ins)
        return self._runners[script]

    def forget(self) -> None:
        """Drop whatever student code may have kept of the inputs so far."""
        self.worker.close()
        self.worker.timer = Timer(self._index.work, self.worker.timer.usual)

    def _run(self, version: Version | None, checks: list[Check]) -> Trial:
        if not version:
            return Trial([scoring.score(self._suite, check, _ABSENT) for check in checks])
        if shortcut := self._index.shortcut(checks[0].question, version.definition, version.end):
            return Trial([Result(check, CheckRun([]), "failed") for check in checks], version, shortcut=shortcut)
        runner = self.runner(version.script)
        results = [scoring.score(self._suite, check, runner) for check in checks]
        return Trial(results, version, runner.stepped_over)
