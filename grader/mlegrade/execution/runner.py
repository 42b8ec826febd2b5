"""Loads one submission's workers, each with a version of the work. Only one of them runs at a time."""

from .. import limits
from ..assignment import Assignment
from ..checks.calls import Answer
from ..errors import SandboxError
from ..execution.loaded import Loaded
from ..execution.patience import Patience
from ..execution.plan import Plan
from ..sandbox.connection import Connection, Serve
from ..sandbox.selftest import Sandbox
from ..submission.work import Work
from .versions import Keep, Version

_MOST_WORKERS = 4


class Runner:
    def __init__(self, assignment: Assignment, work: Work, sandbox: Sandbox, deadline: float, warm: set[str]) -> None:
        """`warm` has the packages that the checks' own arguments need."""
        self._warm = warm
        self._assignment, self._work, self._sandbox, self._deadline = assignment, work, sandbox, deadline
        self.patience = Patience(work, assignment.settings.seconds_per_call)
        self._workers: dict[Version, Loaded] = {}  # all are paused but the last
        self._unsendable: dict[Keep, Answer] = {}  # values that stopped a worker as they were packed

    def worker(self, version: Version, serve: Serve | None) -> Loaded:
        """One that is ready to be asked. A wrong answer goes back and forth between a few, so those are kept."""
        running = next(reversed(self._workers.values()), None)
        found = self._workers.pop(version, None)
        if running and running is not found:
            running.connection.pause()
        self._workers = {key: each for key, each in self._workers.items() if each.connection.is_open}
        if found and found.connection.is_open:
            found.connection.resume()
        else:
            if len(self._workers) == _MOST_WORKERS:
                self.discard(next(iter(self._workers)))
            while not (found := self._load(version, serve)):
                pass  # a statement has stopped the worker, and will be left out now
        self._workers[version] = found
        return found

    def discard(self, version: Version) -> None:
        if found := self._workers.pop(version, None):
            found.connection.close()

    def close(self) -> None:
        for version in list(self._workers):
            self.discard(version)

    def forget(self) -> None:
        """Drop every trace of what has been asked."""
        self.close()
        self.patience = Patience(self._work, self.patience.seconds)

    def _load(self, version: Version, serve: Serve | None) -> Loaded | None:
        plan = Plan(self._assignment, self._work, version, self.patience)
        launcher, protections = self._sandbox
        warm = sorted({*plan.warm, *self._warm})
        worker = Loaded(Connection(launcher, bool(protections), self._work.files, warm, self._deadline))
        self._workers[version] = worker  # so that it is closed, whatever happens
        worker.failed |= plan.skipped
        worker.values |= {keep.name: self._unsendable[keep] for keep in version.script.keeps & self._unsendable.keys()}
        steps = [step for step in plan.steps if step not in self._unsendable]
        worker.connection.send([plan.preparation, *map(plan.request, steps)])
        if failure := worker.receive(self.patience.for_library, serve).error:
            raise SandboxError(f"the process that runs student code could not be set up ({failure.kind})")
        for step in steps:
            if isinstance(step, Keep):
                worker.values[step.name] = answer = worker.receive(self.patience.seconds, serve)
                if answer.stopped:
                    self._unsendable[step] = answer
                    return None
                continue
            answer = worker.receive(self.patience.for_statement(step, version), serve, limits.HELPER_CALLS)
            if answer.error:
                self.patience.note_stopped_statement(plan.running(step, answer.error), answer.error, version)
                worker.connection.close()
                return None
            worker.failed |= {plan.running(step, error): error for error in answer.stepped_over}
        return worker
