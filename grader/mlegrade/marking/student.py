"""A student's work behind a worker: loads it, asks it, stops it, and starts it again."""

import time
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import dropwhile

import msgspec

from .. import limits, wire
from ..assignment import Assignment
from ..checks.cases import Answer, Case, Functions, Respondent
from ..errors import SandboxError
from ..feedback.explain import Explainer, label_of
from ..sandbox.connection import Connection, Lost
from ..sandbox.selftest import Sandbox
from ..submission.statements import Statement
from ..submission.work import Work
from . import callbacks
from .standin import StandIn

_BRIEF = 0.1  # seconds for a call through a function that has been stopped before
_EXPLORING = 0.5  # seconds for a call that earns no marks
_MORE_TIME = 5  # times the usual, for a slow statement that an answer turns out to need
_decode_failures = msgspec.msgpack.Decoder(list[wire.Raised]).decode


class Student(Respondent):
    def __init__(self, assignment: Assignment, work: Work, sandbox: Sandbox, deadline: float) -> None:
        self._assignment, self._work, self._sandbox, self._deadline = assignment, work, sandbox, deadline
        self._seconds = assignment.settings.seconds_per_call
        self._pins: dict[str, StandIn] = {}
        self._versions: dict[Hashable, Student] = {}  # by what is pinned; shared, as one worker runs at a time
        self._worker: Connection | None = None
        self.forget()

    def forget(self) -> None:
        self.close()
        self._versions = {None: self}
        self._answers: dict[bytes, Answer] = {}
        self._explainer = Explainer(self._assignment, self._work)
        self._skipped: dict[Statement, wire.Raised] = {}
        self._culprits: dict[str, Answer] = {}  # each function that was stopped, and how
        self._endless: set[str] = set()  # the questions among those that have never answered
        self._durations: dict[str, list[float]] = defaultdict(list)
        self._patience = 1

    def close(self) -> None:
        for version in self._versions.values():
            if version._worker:
                version._worker.close()
                version._worker = None

    def prefetch(self, groups: Sequence[Sequence[Case]]) -> None:
        while groups:
            stopped = self._ask([case for group in groups for case in group], for_marks=True)
            # A check ends at its first stop.
            groups = [group for group in groups if stopped and not any(map(self._was_stopped, group))]

    def answer(self, case: Case) -> Answer:
        if case.request not in self._answers:
            self._ask([case], for_marks=True)
        return self._answers[case.request]

    def explore(self, cases: Sequence[Case]) -> list[Answer] | None:
        names = {case.name for case in cases}
        risky = self._culprit(names) or any(min(self._durations[name], default=0) > _EXPLORING / 2 for name in names)
        if any(map(self._was_stopped, cases)) or (risky and any(case.request not in self._answers for case in cases)):
            return None
        return None if self._ask(cases, for_marks=False) else [self._answers[case.request] for case in cases]

    def obstacle(self, question: str) -> str:
        return self._explainer.obstacle(question)

    def shortcut(self, question: str) -> str:
        return self._work.shortcut(question, self._assignment.settings.questions[question].forbid)

    def explain(self, case: Case, answer: Answer) -> str:
        if answer.error:
            return self._explainer.error(case, answer.error, answer.printed_size)
        return self._explainer.unfinished_step(case.name)

    def relies_on(self, question: str, among: Collection[str]) -> list[str]:
        helpers = [helper for helper in self._assignment.helpers(question) if helper in among]
        used = self._work.may_use(question) if helpers else set()
        # Two answers that are defined by each other hold no knowledge between them.
        return [helper for helper in helpers if helper in used and question not in self._work.defined_by(helper)]

    def helped(self, helpers: Mapping[str, StandIn]) -> "Student":
        key = frozenset((name, stand_in.habit) for name, stand_in in helpers.items())
        if key not in self._versions:
            version = self._versions[key] = Student(self._assignment, self._work, self._sandbox, self._deadline)
            version._pins, version._versions = dict(helpers), self._versions
            version._seconds *= _MORE_TIME  # each call of a helper is now a round trip
            replaced = self._reached(helpers)
            version._culprits = {name: how for name, how in self._culprits.items() if name not in replaced}
            version._skipped = {
                step: how
                for step, how in self._skipped.items()
                if not helpers.keys() & self._reached(step.effects.reads)
            }
        return self._versions[key]

    def was_given_columns(self) -> bool:
        return any(stand_in.was_given_columns for stand_in in self._pins.values())

    def wait_longer(self, question: str) -> bool:
        endless = {self._blame(each.error, "") for each in self._answers.values() if each.error and each.stopped}
        slow = [
            step
            for step, how in self._skipped.items()
            if how.kind == "timeout"
            and step.names & self._reached([question])
            and not endless & self._reached(step.effects.reads)
        ]
        if self._patience > 1 or not slow:
            return False
        self.close()
        self._patience, self._skipped, self._answers, self._culprits, self._endless = _MORE_TIME, {}, {}, {}, set()
        return True

    def _ask(self, cases: Sequence[Case], for_marks: bool) -> bool:
        """Get the answers that are not known yet, up to the first stop. Gives whether there was one."""
        for case in cases if self._endless else ():
            # Follow-through will run this with the reference's helper, so there is nothing to wait for.
            for helper in self.relies_on(case.name, self._endless & self._work.uses(case.name)):
                self._answers.setdefault(case.request, self._culprits[helper])
        fresh = {case.request: case for case in cases if case.request not in self._answers}
        if not fresh:
            return False
        worker = self._worker or self._start()
        worker.send(list(fresh))
        for request, case in fresh.items():
            earlier, slowest = self._culprit([case.name]), max(self._durations[case.name], default=0)
            brief = 3 * slowest + (_BRIEF if for_marks else _EXPLORING)
            started = time.monotonic()
            answer = self._receive(worker, self._seconds if for_marks and not earlier else brief, case)
            if answer.stopped:
                self.close()
                if for_marks:
                    self._answers[request] = self._note_stop(answer, earlier, case.name)
                    if case.name in self._culprits and not self._durations[case.name]:
                        self._endless.add(case.name)
                return True
            self._durations[case.name].append(time.monotonic() - started)
            self._answers[request] = answer
            self._endless.discard(case.name)
        return False

    def _start(self) -> Connection:
        """A worker that has run the statements, less those that stopped an earlier one."""
        work, outline = self._work, self._assignment.outline
        helpers = {path: [step.code for step in steps] for path, steps in work.helper_steps.items()}
        counts = {name: -1 if (parameters := outline[name]) is None else len(parameters) for name in self._pins}
        prepare = wire.encode(wire.Prepare(self._assignment.settings.packages, work.folder, helpers, counts))
        while True:
            self.close()
            launcher, protections = self._sandbox
            worker = self._worker = Connection(launcher, bool(protections), work.files, work.warm, self._deadline)
            steps = [step for step in work.steps if step not in self._skipped]
            worker.send([prepare, *(wire.encode(wire.Run(step.code)) for step in steps)])
            if failure := self._receive(worker, self._seconds * _MORE_TIME, None).error:
                raise SandboxError(f"the process that runs student code could not be set up ({failure.kind})")
            self._explainer.failed = dict(self._skipped)
            if all(self._run(worker, step) for step in steps):
                return worker

    def _run(self, worker: Connection, step: Statement) -> bool:
        earlier = self._culprit(step.effects.reads) if self._patience == 1 else None
        is_library = step.effects.imports and not self._work.helpers and not step.effects.reads
        patience = _MORE_TIME if is_library else self._patience
        answer = self._receive(worker, _BRIEF if earlier else self._seconds * patience, None)
        if answer.error:
            error = self._note_stop(answer, earlier, "").error or answer.error
            frames = error.frames or [(step.label, step.line, "")]
            self._skipped[step] = msgspec.structs.replace(error, frames=frames)
            return False
        with suppress(msgspec.DecodeError, TypeError, UnicodeError):
            for error in _decode_failures(answer.value)[:100] if answer.value is not None else []:
                self._explainer.failed.update(dict.fromkeys(self._failed_statements(step, error), error))
        return True

    def _failed_statements(self, step: Statement, error: wire.Raised) -> Iterable[Statement]:
        """The step itself, or the statement of a helper module that it imported."""
        file, line, _ = error.frames[0] if error.frames else (step.label, 0, "")
        if label_of(file) == step.label:
            return [step]
        inner = (each for steps in self._work.helper_steps.values() for each in steps if each.label == label_of(file))
        return (each for each in inner if each.line <= line <= (each.node.end_lineno or each.line))

    def _receive(self, worker: Connection, seconds: float, case: Case | None) -> Answer:
        serve = None
        if self._pins or (case and case.functions):
            functions: Functions = {**self._pins, **(case.functions if case else {})}
            serve = partial(callbacks.serve, functions, case.observations if case else 0, self._seconds)
        try:
            reply = worker.receive(seconds, serve, limits.HELPER_CALLS if self._pins else limits.CALLBACKS)
            return Answer(wire.unpack(reply.value), reply.error, reply.printed, reply.printed_size, reply.changed)
        except Lost as lost:
            return Answer(error=wire.Raised(str(lost)))
        except wire.WireError:
            return Answer(error=wire.Raised("garbled"))

    def _note_stop(self, answer: Answer, earlier: Answer | None, asked: str) -> Answer:
        assert answer.error
        if earlier and answer.error.kind == "timeout":
            return earlier  # whose cause was found in full time
        if answer.error.kind in ("timeout", "MemoryError") and (name := self._blame(answer.error, asked)):
            frames = list(dropwhile(lambda frame: frame[2] != name, answer.error.frames))
            self._culprits[name] = replace(answer, error=msgspec.structs.replace(answer.error, frames=frames))
        return answer

    def _blame(self, error: wire.Raised, asked: str) -> str:
        return next((name for _, _, name in error.frames[::-1] if self._work.definition(name)), asked)

    def _culprit(self, names: Iterable[str]) -> Answer | None:
        reached = self._reached(names) if self._culprits else ()
        return next((how for name, how in self._culprits.items() if name in reached), None)

    def _reached(self, names: Iterable[str]) -> set[str]:
        return {used for name in names for used in (name, *self._work.uses(name))}

    def _was_stopped(self, case: Case) -> bool:
        return case.request in self._answers and self._answers[case.request].stopped
