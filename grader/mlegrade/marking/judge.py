"""Decides, for one submission, which version of the work each question is marked with.

Every answer has a first trial, nearly always in one worker that they share. One that fails it is tried in the other
readings of the file, then with follow-through, and then, if it is defined more than once, with an earlier definition.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .. import values
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..execution.versions import Version
from ..question import Question
from ..submission.definitions import Definition
from .follow_through import FollowThrough, Standing
from .index import AnswerIndex
from .readings import Readings
from .trials import Bench, Task, Trial

Stage = Mapping[str, list[Check]]  # the checks of one visibility, by question


class Opening(NamedTuple):
    """A question that has had its first trial."""

    question: Question
    options: list[Task]  # one for each definition that may count
    first: Trial


@dataclass
class Judgement:
    question: Question
    definition: Definition | None  # None where there is no answer
    own: Trial  # the best of the work as it stands
    counted: Trial  # that, or a better one with follow-through
    uses_wrong_code: bool = False
    waits_on: list[str] = field(default_factory=list)  # other answers, which may be why it still fails


class Judge:
    """Chooses the trial that counts for each question. It writes no feedback."""

    def __init__(
        self, index: AnswerIndex, readings: Readings, bench: Bench, standing: Standing, oracle: Oracle, is_kit: bool
    ) -> None:
        self._index, self._readings, self._bench = index, readings, bench
        self._standing, self._oracle = standing, oracle
        self._follow_through = FollowThrough(index, bench, standing, is_kit)

    def open(self, stage: Stage, may_choose: bool) -> list[Opening]:
        """In the order in which to decide them. Only a stage that `may_choose` tries more than one definition."""
        tasks = {
            question: [Task(question, each, checks) for each in self._index.options(question, may_choose)]
            for question, checks in stage.items()
        }
        self._prefetch([options[0] for options in tasks.values() if options])
        first = {}
        for question, options in tasks.items():
            first[question] = self._first_trial(options[0]) if options else self._bench.run_absent(stage[question])
            self._standing.note_shape(question, first[question], self._oracle)
        order = self._index.used_first([name for name in stage if first[name].failed], stage)
        return [Opening(question, tasks[question], first[question]) for question in order]

    def decide(self, opening: Opening) -> Judgement:
        """It goes by the standing, and adds to it."""
        judgement = self._judge_question(*opening)
        self._index.choose(opening.question, judgement.definition)
        if judgement.counted.failed:
            self._standing.wrong.add(opening.question)
        elif judgement.counted is not opening.first:
            self._standing.odd.add(opening.question)
        return judgement

    def _judge_question(self, question: Question, options: list[Task], first: Trial) -> Judgement:
        """Of several definitions, the latest that passes counts, or else the last resort."""
        judgements = {}
        for task in options:
            trial = first if task is options[0] else self._first_trial(task)
            judgement = judgements[task.definition] = self._judge_definition(task, trial)
            if len(options) == 1 or not judgement.counted.failed:
                return judgement
        return judgements[self._readings.last_resort(question)] if options else Judgement(question, None, first, first)

    def _judge_definition(self, task: Task, first: Trial) -> Judgement:
        """The first of these that passes counts. If none does, the best one counts.

        1. The first trial.
        2. The same with follow-through, if the answer uses something that is known to be wrong.
        3. Each other reading of the file.
        4. Each of those readings with follow-through.
        """
        question, definition, _ = task
        if not first.failed:
            return Judgement(question, definition, first, first)
        if uses_wrong_code := self._follow_through.may_explain(task):
            helped = self._follow_through.best(task, [first])
            if helped and not helped.failed:
                return Judgement(question, definition, first, helped, uses_wrong_code)
        trials = [first]
        for version, end in self._other_readings(task, first):
            trials.append(trial := self._bench.run(task, version, end))
            if not trial.failed:
                return Judgement(question, definition, trial, trial)
        own, helped = _best(trials, definition.own_end), self._follow_through.best(task, trials)
        counted = helped if helped and self._is_preferred(task, helped, own) else own
        if own.shortcut or not counted.failed:
            return Judgement(question, definition, own, counted, uses_wrong_code)
        waits_on = [name for name in self._follow_through.wrong_used(task) if name not in counted.pinned]
        return Judgement(question, definition, own, counted, uses_wrong_code, waits_on)

    def _is_preferred(self, task: Task, helped: Trial, own: Trial) -> bool:
        """For the same marks, follow-through shows the answer's own mistake, if the reference could take its calls."""
        if helped.merit != own.merit:
            return helped.merit > own.merit
        was_refused = any(error.kind == "refused" for error in helped.errors)
        fits = not was_refused and all(map(self._index.is_called_as_set, helped.pinned))
        return fits and self._follow_through.may_explain(task)

    def _prefetch(self, tasks: list[Task]) -> None:
        checks: dict[Version, list[Check]] = {}
        for question, definition, due in tasks:
            if not (self._index.is_value(question) or self._index.shortcut(question, definition, definition.own_end)):
                checks.setdefault(Version(self._readings.first(question, definition)), []).extend(due)
        for version, due in checks.items():
            self._bench.prefetch(version, due)

    def _first_trial(self, task: Task) -> Trial:
        version = Version(self._readings.first(task.question, task.definition))
        if self._index.is_value(task.question):
            version = self._reading_of_value(task, version)
        return self._bench.run(task, version, task.definition.own_end)

    def _reading_of_value(self, task: Task, quick: Version) -> Version:
        """A value has one reading, which is chosen without looking at whether it is right."""
        question, definition, _ = task
        loaded, version = self._bench.attempt(quick).loaded, quick
        if values.can_change(loaded.values[question].value) and self._readings.is_reached_later(definition):
            version = Version(self._readings.thorough(question, definition, definition.own_end))
        elif loaded.failed and not loaded.failed.keys().isdisjoint(self._readings.needs(definition)):
            version = Version(self._readings.thorough(question, definition, definition.position + 1))
        return version._replace(is_patient=self._lacks_time(task, version))

    def _other_readings(self, task: Task, first: Trial) -> Iterator[tuple[Version, int]]:
        """Skipping a statement never lowers a mark, and nor does code that comes later."""
        question, definition, _ = task
        readings, quick = self._readings, self._readings.first(question, definition)
        if self._index.is_value(question):
            thorough = readings.thorough(question, definition, definition.position + 1)
            was_quick = first.attempt and not first.attempt.version.script.is_thorough
            if was_quick and readings.could_differ(definition, quick, thorough, by_names_only=False):
                yield Version(thorough), definition.own_end
            return
        kinds = {error.kind for error in first.errors} - {"signature"}
        was_stopped = bool(kinds & {"timeout", "memory"})  # so each further try costs a wait
        may_lack_something = bool(first.shortcut or kinds) and not was_stopped
        scripts = {readings.thorough(question, definition, end): end for end in reversed(readings.ends(definition))}
        for script, end in sorted(scripts.items(), key=lambda each: each[1]):
            if may_lack_something or readings.could_differ(definition, quick, script, by_names_only=was_stopped):
                yield Version(script), end
        if first.attempt and self._lacks_time(task, first.attempt.version):
            yield first.attempt.version._replace(is_patient=True), definition.own_end

    def _lacks_time(self, task: Task, version: Version) -> bool:
        """Whether a statement that the answer reads from ran out of time, and might finish with more."""
        failed = self._bench.attempt(version).loaded.failed
        stopped = {statement for statement, error in failed.items() if error.kind == "timeout"}
        slow = stopped.intersection(self._index.support(task.definition)) if stopped else ()
        return any(not self._bench.runner.patience.blames_a_function(statement, version) for statement in slow)


def _best(trials: list[Trial], own_end: int) -> Trial:
    """Of those with the most marks, the one that fails as it did in the student's own cell."""
    best = max(trial.merit for trial in trials)
    equals = [trial for trial in trials if trial.merit == best]
    as_seen = next((trial for trial in reversed(equals) if trial.end == own_end), equals[0])
    # The first has the smallest script, in which feedback is quickest to work out.
    return equals[0] if equals[0].attempt and equals[0].fails_like(as_seen) else as_seen
