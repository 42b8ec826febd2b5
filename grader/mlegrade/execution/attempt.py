"""One version of the student's work, as the respondent that checks are run on."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from .. import limits
from ..checks.calls import Answer, Call, Functions
from ..question import Question
from ..sandbox import wire
from ..sandbox.connection import Serve
from ..submission.statements import Statement
from . import callbacks
from .loaded import Loaded
from .patience import Culprit
from .runner import Runner
from .standin import MethodStandIn, StandIn
from .versions import Version


class Reach(NamedTuple):
    """The code that a call may run."""

    own: Statement | None = None  # that defines the answer
    statements: frozenset[Statement] = frozenset()
    replaceable: frozenset[Statement] = frozenset()  # those that define answers which follow-through may replace


class Attempt:
    def __init__(
        self,
        version: Version,
        runner: Runner,
        stand_ins: Mapping[str, StandIn | MethodStandIn],
        reach: Callable[[str], Reach],
    ) -> None:
        self.version, self.stand_ins = version, stand_ins
        self._runner, self._reach = runner, reach
        self._answers: dict[Call, Answer] = {}
        self._loaded: Loaded | None = None

    @property
    def loaded(self) -> Loaded:
        """From the first time that it was loaded, so that a value has one reading."""
        return self._loaded or self._worker()

    def prefetch(self, checks: Sequence[Sequence[Call]]) -> None:
        """Ask these checks' calls in one batch. A check ends at its first stop."""
        while checks and not self._ask([call for calls in checks for call in calls], for_marks=True):
            checks = [calls for calls in checks if not any(map(self._was_stopped, calls))]

    def answer(self, call: Call) -> Answer:
        if call not in self._answers:
            self._ask([call], for_marks=True)
        return self._answers[call]

    def explore(self, calls: Sequence[Call]) -> list[Answer] | None:
        fresh = {call.name for call in calls if call not in self._answers}
        is_risky = any(self._culprit(name) or self._runner.patience.is_slow(name) for name in fresh)
        if is_risky or any(map(self._was_stopped, calls)) or not self._ask(calls, for_marks=False):
            return None
        return [self._answers[call] for call in calls]

    def try_out(self, trials: Sequence[tuple[wire.Edited, Call]]) -> list[Answer]:
        """What each call gives with an edit in place. The list ends early at one that stops the worker."""
        worker = self._worker()
        requests = [wire.Ask(call.root, [each.step for each in call.history], 0, trial) for trial, call in trials]
        worker.connection.send(list(map(wire.encode, requests)))
        answers = []
        for _, call in trials:
            answers.append(worker.receive(self._runner.patience.for_exploring(call.name), self._server(call)))
            if answers[-1].stopped:
                break
        return answers

    def discard_worker(self) -> None:
        """Edited code may have left anything behind in it."""
        self._runner.discard(self.version)

    def _ask(self, calls: Sequence[Call], for_marks: bool) -> bool:
        """Get the answers that are not known yet, up to the first stop. Gives whether it got them all."""
        for call in calls:
            if call not in self._answers and (answer := self._foregone(call)):
                self._answers[call] = answer
        fresh = [call for call in dict.fromkeys(calls) if call not in self._answers]
        if not fresh:
            return True
        worker, patience = self._worker(), self._runner.patience
        worker.connection.send(list(map(worker.request, fresh)))
        for call in fresh:
            culprit, started = self._culprit(call.name), time.monotonic()
            seconds = (
                patience.for_call(call.name, culprit, self.version) if for_marks else patience.for_exploring(call.name)
            )
            turns = limits.HELPER_CALLS if self.stand_ins else limits.CALLBACKS
            answer = worker.receive(seconds, self._server(call), turns)
            if answer.stopped:
                if for_marks:
                    self._answers[call] = patience.note_stop(call.name, answer, culprit, self._reach(call.name).own)
                return False
            patience.note_answer(call.name, time.monotonic() - started, self._reach(call.name).own if culprit else None)
            self._answers[call] = answer
        return True

    def _foregone(self, call: Call) -> Answer | None:
        """The answer to a call that there is no need to make."""
        if call.is_variable and any(keep.name == call.root and keep.is_value for keep in self.version.script.keeps):
            return self.loaded.values[call.root]
        culprit = self._culprit(call.name)
        if culprit and culprit.is_endless and culprit.statement in self._reach(call.name).replaceable:
            return culprit.answer  # follow-through will try it without that function
        return None

    def _worker(self) -> Loaded:
        worker = self._runner.worker(self.version, self._server(None))
        self._loaded = self._loaded or worker
        return worker

    def _culprit(self, name: Question) -> Culprit | None:
        patience = self._runner.patience
        return patience.culprit(self._reach(name).statements) if patience.has_culprits else None

    def _server(self, call: Call | None) -> Serve | None:
        if not self.stand_ins and not (call and call.functions):
            return None
        for stand_in in self.stand_ins.values():
            if isinstance(stand_in, MethodStandIn):
                stand_in.made_by = call.history[0] if call else None
        functions: Functions = {**self.stand_ins, **(call.functions if call else {})}
        return partial(callbacks.serve, functions, call.observations if call else 0, self._runner.patience.seconds)

    def _was_stopped(self, call: Call) -> bool:
        return call in self._answers and self._answers[call].stopped
