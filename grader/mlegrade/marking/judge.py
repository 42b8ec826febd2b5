"""Decides which version of the work each question is marked in.

An answer is tried in an ordered list of versions. The first that passes counts, or else the best.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from .. import values
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..execution.standin import StandIns
from ..question import Question
from ..submission import definitions
from ..submission.definitions import Definition
from . import clashes, repairs
from .follow_through import FollowThrough
from .index import AnswerIndex
from .scoring import Result
from .trials import Judgement, Trial, Trials
from .versions import Version, Versions

Stage = Mapping[Question, list[Check]]  # the checks of one visibility, with those that hide their errors apart


class _Rank(NamedTuple):
    """Marks come first. Among equals, the best trial shows the answer's own mistake, as the student saw it."""

    merit: tuple[float, int]
    is_likeliest_definition: bool
    has_other_mistakes_removed: bool
    is_as_the_student_saw_it: bool


class Judge:
    def __init__(
        self, index: AnswerIndex, versions: Versions, trials: Trials, oracle: Oracle, stand_ins: StandIns | None
    ) -> None:
        self._index, self._versions, self._trials, self._oracle = index, versions, trials, oracle
        self._follow_through, self._is_kit = FollowThrough(index, oracle, stand_ins), not stand_ins
        self._earlier: dict[Question, list[Judgement]] = {question: [] for question in index.definitions}

    def judge(self, stage: Stage) -> list[Judgement]:
        first = self._first_trials(stage)
        self._repair_helpers(first)
        passing = [question for question in stage if not first[question].failed]
        failing = self._index.used_first([question for question in stage if first[question].failed])
        judged = {question: self._judge(question, stage[question], first[question]) for question in passing + failing}
        clashes.settle(judged, self._follow_through, self._trials)
        for question, judgement in judged.items():
            self._earlier[question].append(judgement)
        if any(checks[0].hides_errors for checks in stage.values()):
            self._trials.forget()
        return list(judged.values())

    def _first_trials(self, stage: Stage) -> dict[Question, Trial]:
        """Nearly all answers pass these, whose calls go to the worker in one batch."""
        chosen = {question: next(self._definitions(question), None) for question in stage}
        functions = {name: each for name, each in chosen.items() if each and not self._index.is_value(name)}
        self._trials.prefetch([(self._versions.first(name, each), stage[name]) for name, each in functions.items()])
        first = {}
        for question, definition in chosen.items():
            first[question] = self._trials.run(
                definition and self._starting_version(question, definition), stage[question]
            )
            self._follow_through.note_shape(question, first[question])
        return first

    def _repair_helpers(self, first: dict[Question, Trial]) -> None:
        """A helper's slip is charged to the first question that its repair mends. The others get the repair."""
        known = self._follow_through.repairs
        for repair, mended in repairs.find(self._index, self._trials, self._oracle, first):
            earlier = next((each for each in known if each.statement is repair.statement), None)
            known[repair] = known.pop(earlier) if earlier else mended[0]

    def _judge(self, question: Question, checks: list[Check], first: Trial) -> Judgement:
        own = counted = first
        if first.failed and first.version:
            tried = _until_one_passes(
                trial for each in self._definitions(question) for trial in self._in_order(question, each, checks)
            )
            counted = max(tried, key=lambda trial: self._rank(trial, first))
            plain = [each for each in tried if each.version and not each.version.script.substitutes]
            own = max(plain, key=lambda trial: self._rank(trial, first))
            if self._index.assignment.settings.questions[question].kind == "formula":
                counted = replace(counted, results=list(map(self._followed_through, counted.results)))
        judgement = Judgement(question, own, counted, counted.results, self._follow_through.waits_on(counted))
        if self._is_kit and judgement.waits_on:
            judgement.results = [
                each._replace(verdict="waiting") if each.verdict == "failed" else each for each in counted.results
            ]
        if counted.failed:
            self._follow_through.wrong.add(question)
        elif counted is not first:
            self._follow_through.unusual.add(question)
        return judgement

    def _followed_through(self, result: Result) -> Result:
        """A formula keeps its marks if it is right for the student's own earlier one, which the reference's is not."""
        call, answer = result.run.mismatch or (None, None)
        if not (call and answer and call.notation and call.notation.builds_on) or call.form_only:
            return result
        source, follows = Question(call.notation.builds_on), call.notation.follows
        definition = next(self._definitions(source), None)
        own = definition and self._trials.runner(self._starting_version(source, definition).script).value(source)
        if not own or result.check.calls != [call] or not follows(answer.value, own.value):
            return result
        if follows(self._oracle.right(call).value, own.value):
            return result
        return result._replace(verdict="passed", score=result.check.weight)

    def _in_order(self, question: Question, definition: Definition, checks: list[Check]) -> Iterator[Trial]:
        """The versions of one definition, in order: each as it stands, and then with follow-through."""
        version = self._starting_version(question, definition)
        yield (first := self._trials.run(version, checks))
        substitutes = self._follow_through.free_substitutes(definition, checks)
        yield from (self._trials.run(version.using(each), checks) for each in substitutes)
        has_failed = any(each.own.failed and each.own.version == version for each in self._earlier[question])
        errors = ["forbidden"] if first.shortcut else first.errors
        for other in self._versions.others(question, version, errors, has_failed):
            yield self._trials.run(other, checks)
            yield from (self._trials.run(other.using(each), checks) for each in substitutes)

    def _definitions(self, question: Question) -> Iterator[Definition]:
        """Those that may count: the one that has so far, and any other that does as well on the earlier checks."""
        earlier = self._earlier[question]
        so_far = [each.counted.version.definition for each in earlier[-1:] if each.counted.version]
        yield from so_far
        for definition in [each for each in self._index.definitions[question] if each not in so_far]:
            if all(self._does_as_well(definition, each) for each in earlier):
                yield definition

    def _does_as_well(self, definition: Definition, earlier: Judgement) -> bool:
        trials = self._in_order(earlier.question, definition, earlier.own.checks)
        return any(trial.merit >= earlier.counted.merit for trial in trials)

    def _starting_version(self, question: Question, definition: Definition) -> Version:
        """A value gets one guess from each definition, so its script is chosen without looking at whether it passes."""
        quick = self._versions.first(question, definition)
        runner = self._trials.runner(quick.script)
        if not (answer := runner.value(question)):
            return quick
        if values.can_change(answer.value) and self._versions.is_reached_later(definition):
            return self._versions.thorough(question, definition, definition.own_end)
        if runner.stepped_over and not runner.stepped_over.keys().isdisjoint(self._index.needs(definition)):
            return self._versions.thorough(question, definition, definition.position + 1)
        return quick

    def _rank(self, trial: Trial, first: Trial) -> _Rank:
        assert trial.version
        definition, end, script = trial.version
        is_likeliest = definition == self._index.likeliest(trial.question)
        is_helped = bool(script.repairs or trial.lent & self._follow_through.wrong)
        is_fitting = "refused" not in trial.errors and all(map(self._is_called_as_set, trial.lent))
        is_as_seen = end == definition.own_end and not script.substitutes and not trial.fails_like(first)
        return _Rank(trial.merit, is_likeliest, is_helped and is_fitting, is_as_seen)

    def _is_called_as_set(self, question: Question) -> bool:
        """Whether an answer takes the arguments that its question sets, so that the reference's can take its calls."""
        parameters = self._index.assignment.outline.get(question)
        definition = None if parameters is None else self._index.likeliest(question)
        return not definition or definitions.takes(self._index.work.source(question, definition).node, parameters or [])


def _until_one_passes(trials: Iterator[Trial]) -> list[Trial]:
    tried = []
    for trial in trials:
        tried.append(trial)
        if not trial.failed:
            break
    return tried
