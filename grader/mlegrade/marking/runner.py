"""A submission's one worker: loads it with a version of the work, and starts it again when it has been stopped."""

from dataclasses import dataclass, field

from .. import limits, values
from ..assignment import Assignment
from ..checks.calls import Answer, Call
from ..errors import SandboxError
from ..sandbox import wire
from ..sandbox.connection import Connection, Lost, Serve
from ..sandbox.selftest import Sandbox
from ..submission.statements import Statement
from ..submission.work import Work
from .patience import Patience
from .plan import Plan
from .versions import Keep, Version


@dataclass
class Loaded:
    """What happened while the statements ran."""

    failed: dict[Statement, wire.Raised] = field(default_factory=dict)  # those that were stepped over
    values: dict[str, Answer] = field(default_factory=dict)


class Runner:
    def __init__(self, assignment: Assignment, work: Work, sandbox: Sandbox, deadline: float) -> None:
        self._assignment, self._work, self._sandbox, self._deadline = assignment, work, sandbox, deadline
        self.patience = Patience(work, assignment.settings.seconds_per_call)
        self.version: Version | None = None  # that the worker has now
        self._worker: Connection | None = None
        self._slots: dict[Call, int] = {}  # of each object in the worker, by the last call on it
        self._objects = 0
        self._unsendable: dict[Keep, Answer] = {}  # values that stopped a worker as they were packed

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = self.version = None
        self._slots = {}

    def forget(self) -> None:
        """Drop every trace of what has been asked."""
        self.close()
        self.patience = Patience(self._work, self.patience.seconds)

    def load(self, version: Version, serve: Serve | None) -> Loaded:
        """A statement that stops the worker is left out, and the rest are run again."""
        while (loaded := self._try_loading(version, serve)) is None:
            pass
        self.version = version
        return loaded

    def send(self, requests: list[bytes]) -> None:
        assert self._worker
        self._worker.send(requests)

    def request(self, call: Call) -> bytes:
        """A call on an object goes on from the last one, if the worker still has the object as that left it."""
        if not call.previous and call.step.action != "make":
            return call.request
        if call.previous in self._slots:
            steps, slot = [call.step], self._slots.pop(call.previous)
        else:
            self._objects += 1
            steps, slot = [each.step for each in call.history], self._objects
        self._slots[call] = slot
        return wire.encode(wire.Ask(call.root, steps, slot))

    def receive(self, seconds: float, serve: Serve | None, turns: int = limits.CALLBACKS) -> Answer:
        return self._receive(seconds, serve, turns)[0]

    def _receive(self, seconds: float, serve: Serve | None, turns: int) -> tuple[Answer, list[wire.Raised]]:
        assert self._worker
        stepped_over: list[wire.Raised] = []
        try:
            reply = self._worker.receive(seconds, serve, turns)
            value, stepped_over = values.unpack(reply.value), reply.stepped_over
            answer = Answer(value, reply.error, reply.printed, reply.printed_size, reply.changed, reply.effort)
        except Lost as lost:
            answer = Answer(error=wire.Raised(lost.stop))
        except values.TravelError:
            answer = Answer(error=wire.Raised("garbled"))
        if answer.stopped:
            self.close()
        return answer, stepped_over

    def _try_loading(self, version: Version, serve: Serve | None) -> Loaded | None:
        plan = Plan(self._assignment, self._work, version, self.patience)
        loaded = Loaded(dict(plan.skipped), {keep.name: answer for keep, answer in self._unsendable.items()})
        steps = [step for step in plan.steps if step not in self._unsendable]
        self.close()
        launcher, protections = self._sandbox
        self._worker = Connection(launcher, bool(protections), self._work.files, plan.warm, self._deadline)
        self.send([plan.preparation, *map(plan.request, steps)])
        if failure := self.receive(self.patience.for_library, serve).error:
            raise SandboxError(f"the process that runs student code could not be set up ({failure.kind})")
        for step in steps:
            if isinstance(step, Keep):
                loaded.values[step.name] = answer = self.receive(self.patience.seconds, serve)
                if answer.stopped:
                    self._unsendable[step] = answer
                    return None
                continue
            answer, stepped_over = self._receive(self.patience.for_statement(step, version), serve, limits.HELPER_CALLS)
            if answer.error:
                self.patience.note_stopped_statement(plan.running(step, answer.error), answer.error, version)
                return None
            loaded.failed |= {plan.running(step, error): error for error in stepped_over}
        return loaded
