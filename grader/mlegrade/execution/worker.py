"""The one process that runs a submission's code, with one script loaded at a time."""

from collections import defaultdict

from msgspec.structs import replace

from .. import limits, values
from ..assignment import Assignment
from ..checks.calls import Answer, Histories
from ..errors import SandboxError
from ..sandbox import wire
from ..sandbox.connection import Connection, Lost, Serve
from ..sandbox.selftest import Sandbox
from ..submission.statements import Statement
from ..submission.work import Work
from .plan import LoadStep, Plan
from .script import Reading, Script
from .timer import Timer


class Unanswered(Exception):
    """The worker was lost while it held replies, so nothing tells which request stopped it. Ask them again."""


class Worker:
    """It is replaced only if it has been stopped, or if an earlier script could have left something behind in it."""

    def __init__(self, assignment: Assignment, work: Work, sandbox: Sandbox, warm: set[str], deadline: float) -> None:
        """`warm` has the packages that the checks' own arguments need."""
        self._assignment, self._work, self._sandbox, self._warm = assignment, work, sandbox, warm
        self.deadline = deadline
        self.timer = Timer(work, assignment.settings.seconds_per_call)
        self.left_out: dict[Script, dict[LoadStep, Answer]] = defaultdict(dict)  # the steps that have stopped it
        self.script: Script | None = None  # that is loaded
        self._connection: Connection | None = None
        self._plan: Plan | None = None
        self.histories = Histories()  # of the objects that it holds
        self._pending = 0
        self._may_hold = True

    def load(self, script: Script, lent: dict[str, int | None], serve: Serve | None) -> dict[LoadStep, Answer]:
        """Gives the value of each variable that is an answer, and the error of each statement that was stepped over."""
        plan, left_out = Plan(self._assignment, self._work, script), self.left_out[script]
        needed = self._needed(script)
        for statement in [step for step in (*plan.steps, *plan.in_modules) if isinstance(step, Statement)]:
            if stop := self.timer.hopeless(statement, script, statement in needed):
                left_out[statement] = stop
        while True:
            self._open(plan)
            steps = [step for step in plan.steps if step not in left_out]
            self.send(plan.requests(steps, lent, left_out))
            try:
                if failure := self.receive(self.timer.long, serve).error:
                    raise SandboxError(f"the process that runs student code could not be set up ({failure.kind})")
                found: dict[LoadStep, Answer] = {}
                if all(self._take(step, script, plan, step in needed, serve, found) for step in steps):
                    self.script = script
                    return found | left_out
            except Unanswered:
                continue

    def send(self, requests: list[bytes]) -> None:
        assert self._connection
        self._connection.deadline, self._pending = self.deadline, len(requests)
        self._connection.send(requests, self._may_hold)

    def receive(self, seconds: float, serve: Serve | None, turns: int = limits.CALLBACKS) -> Answer:
        """The answer to the oldest request. After one that says it was stopped, the worker is closed."""
        assert self._connection
        self._pending -= 1
        try:
            answer = Answer.of(self._connection.receive(seconds, serve, turns))
        except Lost as lost:
            if self._may_hold and self._pending:
                self._may_hold = False
                self.close()
                raise Unanswered from None
            answer = Answer(error=wire.Raised(lost.stop))
        except values.TravelError:
            answer = Answer(error=wire.Raised("garbled"))
        if answer.stopped:
            self.close()
        return answer

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self.script = None

    def _open(self, plan: Plan) -> None:
        if not (self._connection and self._plan and plan.may_follow(self._plan)) or self._connection.has_written:
            self.close()
            launcher, protections = self._sandbox
            warm = sorted(plan.warm | self._warm)
            self._connection = Connection(launcher, bool(protections), self._work.files, warm, self.deadline)
        self._plan, self.script, self.histories = plan, None, Histories()

    def _take(
        self,
        step: LoadStep,
        script: Script,
        plan: Plan,
        is_needed: bool,
        serve: Serve | None,
        found: dict[LoadStep, Answer],
    ) -> bool:
        """Wait for one step, and add what it gave to `found`. Gives whether the worker is still there."""
        if isinstance(step, Reading):
            found[step] = answer = self.receive(self.timer.usual, serve)
            if answer.stopped:
                self.left_out[script][step] = answer
            return not answer.stopped
        seconds = self.timer.allowance(step, script, is_needed)
        answer = self.receive(seconds, serve, limits.HELPER_CALLS)
        found |= {plan.source_of(error, step): Answer(error=error) for error in answer.stepped_over}
        if error := answer.error:
            source = plan.source_of(error, step)
            stopped = step if source in self.left_out[script] else source
            frames = error.frames or [wire.Frame(stopped.place.label, stopped.place.line, "<module>")]
            answer.error = replace(error, frames=frames)
            if error.kind == "timeout":
                answer = self.timer.note_overrun(stopped, script, seconds, answer)
            self.left_out[script][stopped] = answer
            self.close()
        return not error

    def _needed(self, script: Script) -> set[Statement]:
        """The statements that bind what the answers read."""
        main = self._work.main
        answers = {at for each in script.readings for at in main.binders(each.name) if at <= each.position}
        own = [main.statements[at] for at in main.closure(answers, script.end)]
        wanted = self._work.in_modules(own, [each.name for each in script.readings]).values()
        return set(own).union(*wanted)
