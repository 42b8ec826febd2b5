"""How long to wait for student code. Whatever has been stopped once is not waited for in full again."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import dropwhile

from msgspec.structs import replace

from ..checks.calls import Answer
from ..sandbox import wire
from ..submission.statements import Statement
from ..submission.work import Work
from .versions import Version

_BRIEF = 0.1  # seconds for a call through a function that has been stopped before
_EXPLORING = 0.5  # seconds for a call that earns no marks
_MORE_TIME = 5  # times the usual


@dataclass
class Culprit:
    """A function that ran out of time or memory."""

    statement: Statement
    answer: Answer  # what is said of it, from the time that it had its whole budget
    is_endless: bool  # it has never been seen to finish


class Patience:
    def __init__(self, work: Work, seconds: float) -> None:
        self._work, self.seconds = work, seconds
        self.for_library = _MORE_TIME * seconds
        self._culprits: dict[Statement, Culprit] = {}
        self._durations: dict[str, list[float]] = defaultdict(list)  # of the calls that finished, by name
        self._waited_for: set[str] = set()  # the names whose calls have been stopped
        self._stopped: dict[Statement, dict[Version, wire.Raised]] = {}

    @property
    def has_culprits(self) -> bool:
        return bool(self._culprits)

    def culprit(self, reached: Collection[Statement]) -> Culprit | None:
        return next((culprit for statement, culprit in self._culprits.items() if statement in reached), None)

    def for_call(self, name: str, culprit: Culprit | None, version: Version) -> float:
        """A function that is only slow on some inputs still gets its whole time once in each answer that uses it."""
        if culprit and (culprit.is_endless or name in self._waited_for):
            return _BRIEF + 3 * max(self._durations[name], default=0)
        return self._whole(version)

    def for_exploring(self, name: str) -> float:
        return _EXPLORING + 3 * max(self._durations[name], default=0)

    def is_slow(self, name: str) -> bool:
        return min(self._durations[name], default=0) > _EXPLORING / 2

    def for_statement(self, statement: Statement, version: Version) -> float:
        names = statement.names
        if version.is_patient or (names.imports and not names.reads and not self._work.modules):
            return self.for_library
        if self._culprits and not names.is_inert and self.culprit(self._reached_from(statement, version)):
            return _BRIEF
        return self._whole(version)

    def note_answer(self, name: str, seconds: float, own: Statement | None) -> None:
        self._durations[name].append(seconds)
        if own in self._culprits:
            self._culprits[own].is_endless = False

    def note_stop(self, name: str, answer: Answer, earlier: Culprit | None, own: Statement | None) -> Answer:
        """Gives what is to be said of the call."""
        assert answer.error
        self._waited_for.add(name)
        if earlier and answer.error.kind == "timeout":
            return earlier.answer
        self._blame(answer, own, is_endless=not self._durations[name])
        return answer

    def note_stopped_statement(self, statement: Statement, error: wire.Raised, version: Version) -> None:
        earlier = self.culprit(self._reached_from(statement, version))
        if earlier and earlier.answer.error and error.kind == "timeout":
            error = earlier.answer.error
        else:
            self._blame(Answer(error=error), None, is_endless=True)
        frames = error.frames or [wire.Frame(statement.place.label, statement.place.line, "")]
        self._stopped.setdefault(statement, {})[version] = replace(error, frames=frames)

    def skips(self, statement: Statement, version: Version) -> wire.Raised | None:
        """How the statement was stopped before, unless it might do better in this version."""
        stops = self._stopped.get(statement, {})
        for earlier, error in stops.items():
            if earlier == version or not self._may_do_better(statement, earlier, version):
                return error
        return None

    def blames_a_function(self, statement: Statement, version: Version) -> bool:
        """Whether a statement was stopped in a function that is endless, so that more time would not help."""
        culprit = self.culprit(self._reached_from(statement, version))
        return bool(
            culprit and culprit.is_endless and any(name in self._waited_for for name in culprit.statement.names.binds)
        )

    def _may_do_better(self, statement: Statement, earlier: Version, version: Version) -> bool:
        if statement not in self._bound_for(version):
            return False  # it is only scratch work
        replaced = (version.pinned - earlier.pinned) | {mend.helper for mend in version.mends - earlier.mends}
        reads = {name for each in self._reached_from(statement, earlier) for name in each.names.reads}
        return (version.is_patient and not earlier.is_patient) or bool(
            reads & {name.partition(".")[0] for name in replaced}
        )

    def _bound_for(self, version: Version) -> set[Statement]:
        """The statements that bind what the version's answers read."""
        main = self._work.main
        kept = {at for keep in version.script.keeps for at in main.binders(keep.name) if at <= keep.position}
        end = max(version.script.positions, default=0) + 1
        own = {main.statements[at] for at in main.closure(kept, end)}
        return own.union(*self._work.in_modules(list(own), ()).values())

    def _whole(self, version: Version) -> float:
        return self.for_library if version.pins else self.seconds  # each call of a pinned helper is a round trip

    def _blame(self, answer: Answer, own: Statement | None, is_endless: bool) -> None:
        """The deepest of the student's functions that was running all along."""
        assert answer.error
        if answer.error.kind not in ("timeout", "memory"):
            return
        inside = [frame for frame in answer.error.frames if frame.function != "<module>"]
        statement = next(filter(None, (self._work.statement_at(each.label, each.line) for each in inside[::-1])), own)
        if statement:
            frames = list(dropwhile(lambda frame: not statement.covers(frame.label, frame.line), answer.error.frames))
            told = Answer(error=replace(answer.error, frames=frames), printed_size=answer.printed_size)
            self._culprits[statement] = Culprit(statement, told, is_endless)

    def _reached_from(self, statement: Statement, version: Version) -> set[Statement]:
        program = self._work.program_of(statement)
        position = program.statements.index(statement)
        own = [program.statements[at] for at in program.closure([position], position + 1, version.pinned)]
        return set(own).union(*self._work.in_modules(own, (), version.pinned).values())
