"""Decides, for one submission, which version of the work each question is marked with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from .. import values
from ..assignment import Assignment
from ..checks.calls import Answer, Call, Trusted
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..checks.suite import Run, Suite
from ..sandbox import wire
from ..submission.definitions import Definition
from ..submission.statements import Statement
from . import scoring
from .answers import Answers
from .attempt import Attempt
from .follow_through import Standing, StandIns, as_columns
from .readings import Readings
from .runner import Runner
from .scoring import Result, behaviour, failed, merit
from .versions import Mend, Script, Version

Stage = Mapping[str, list[Check]]  # the checks of one visibility, by question
_ABSENT = Trusted(lambda call: Answer(error=wire.Raised("missing")))


@dataclass
class Trial:
    """One question's checks, run on one version."""

    results: list[Result]
    attempt: Attempt | None = None  # None where there was nothing to run
    shortcut: tuple[str, Statement] | None = None  # what is forbidden, and where it is used

    @property
    def failed(self) -> list[Result]:
        return failed(self.results)

    @property
    def errors(self) -> list[wire.Raised]:
        mismatches = filter(None, (result.run.mismatch for result in self.failed))
        return [answer.error for _, answer in mismatches if answer.error]

    @property
    def is_helped(self) -> bool:
        return bool(self.attempt and (self.attempt.version.pins or self.attempt.version.mends))


@dataclass
class Judgement:
    question: str
    definition: Definition | None
    own: Trial  # the best of the work as it stands
    counted: Trial  # that, or a better one with helpers put right
    doubtful_helpers: list[str] = field(default_factory=list)  # that may be why it still fails
    runs_wrong_code: bool = False  # of another answer, which follow-through may not replace


class Judge:
    def __init__(
        self,
        assignment: Assignment,
        suite: Suite,
        oracle: Oracle,
        stand_ins: StandIns | None,
        answers: Answers,
        readings: Readings,
        runner: Runner,
    ) -> None:
        self._assignment, self._suite, self._oracle, self._stand_ins = assignment, suite, oracle, stand_ins
        self._answers, self._readings, self._runner = answers, readings, runner
        self._attempts: dict[Version, Attempt] = {}
        self.standing = Standing()
        self.mends: list[Mend] = []

    def forget(self) -> None:
        """Drop every trace of what has been asked."""
        self._runner.forget()
        self._attempts = {}

    def judge(self, stage: Stage, chooses: bool) -> Iterator[Judgement]:
        """Helpers come before what uses them. A stage that `chooses` settles which definitions count."""
        options = {question: self._answers.options(question, chooses) for question in stage}
        first = self._first_trials(stage, {question: each[0] for question, each in options.items() if each})
        for question, trial in first.items():
            self.standing.note_shapes(question, trial.results, self._oracle)
        for question in self._answers.helpers_first([name for name in stage if first[name].failed], stage):
            judgements: list[Judgement] = []
            definitions: Sequence[Definition | None] = options[question] or (None,)
            for definition in definitions:
                trial = first[question] if not judgements else self._first_trial(question, definition, stage[question])
                judgements.append(self._settle(question, definition, stage[question], trial))
                if not judgements[-1].counted.failed:
                    break
            yield self._conclude(judgements)

    def _conclude(self, judgements: list[Judgement]) -> Judgement:
        """Of several definitions, the latest that passes counts, or else the last resort."""
        judgement, question = judgements[-1], judgements[-1].question
        if judgement.counted.failed and len(judgements) > 1:
            last_resort = self._readings.last_resort(question)
            judgement = next(each for each in judgements if each.definition == last_resort)
        self._answers.choose(question, judgement.definition)
        if judgement.counted.failed:
            if judgement.definition and judgement.counted.attempt:
                used = self._answers.used(question, judgement.definition) - judgement.counted.attempt.version.pinned
                judgement.runs_wrong_code = not used.isdisjoint(self.standing.wrong)
            self.standing.wrong.add(question)
        elif judgement.own.failed or len(judgements) > 1:
            self.standing.odd.add(question)
        return judgement

    def _first_trials(self, stage: Stage, definitions: Mapping[str, Definition]) -> dict[str, Trial]:
        """Nearly always, one worker answers all of these in one batch."""
        by_script: dict[Script, list[str]] = {}
        for question, definition in definitions.items():
            if not self._answers.is_value(question) and not self._answers.shortcut(
                question, definition, definition.place
            ):
                by_script.setdefault(self._readings.first(question, definition), []).append(question)
        trials: dict[str, Trial] = {}
        for script, questions in by_script.items():
            self._attempt(Version(script)).prefetch([each for name in questions for each in _scripts(stage[name])])
            trials |= {name: self._first_trial(name, definitions[name], stage[name]) for name in questions}
        rest = [name for name in stage if name not in trials]
        return trials | {name: self._first_trial(name, definitions.get(name), stage[name]) for name in rest}

    def _first_trial(self, question: str, definition: Definition | None, checks: list[Check]) -> Trial:
        if not definition:
            return Trial([scoring.score(self._suite, check, _ABSENT) for check in checks])
        version = Version(self._readings.first(question, definition))
        if self._answers.is_value(question):
            version = self._reading_of_value(question, definition, version)
        return self._trial(question, definition, definition.place, checks, version)

    def _reading_of_value(self, question: str, definition: Definition, version: Version) -> Version:
        """A value has one reading, which is chosen without looking at whether it is right."""
        loaded = self._attempt(version).loaded
        needs = self._readings.needs(question, definition) if loaded.failed else []
        may_change = values.can_change(loaded.values[question].value) and self._readings.is_reached_later(definition)
        if may_change or any(statement in loaded.failed for statement in needs):
            end = definition.place if may_change else definition.position + 1
            version = Version(self._readings.thorough(question, definition, end))
        return version._replace(is_patient=self._lacks_time(question, definition, version))

    def _settle(self, question: str, definition: Definition | None, checks: list[Check], first: Trial) -> Judgement:
        if not definition or not first.failed:
            return Judgement(question, definition, first, first)
        helpers = self._answers.helpers(question, definition, checks)
        run = partial(self._trial, question, definition)
        # A wrong helper is the likeliest cause, so the other readings are tried only if that does not explain it.
        trials = [(definition.place, first)]
        is_explained = (
            bool(first.attempt) and self._stand_ins is not None and not self.standing.wrong.isdisjoint(helpers)
        )
        helped = self._helped(question, definition, checks, helpers, trials) if is_explained else None
        if helped and not helped.failed:
            return Judgement(question, definition, first, helped)
        for end, version in self._other_readings(question, definition, first):
            trials.append((end, run(end, checks, version)))
            if not trials[-1][1].failed:
                self.standing.odd.add(question)
                return Judgement(question, definition, trials[-1][1], trials[-1][1])
        own = _best(trials, definition.place)
        helped = self._helped(question, definition, checks, helpers, trials)
        doubtful = [name for name in helpers if name in self.standing.wrong]
        if helped and (merit(helped.results) > merit(own.results) or (doubtful and _is_as_telling(helped, own))):
            return Judgement(question, definition, own, helped)
        if not self._stand_ins:
            doubtful = [name for name in helpers if name in self.standing.wrong | self.standing.odd]
        return Judgement(question, definition, own, own, [] if own.shortcut else doubtful)

    def _other_readings(self, question: str, definition: Definition, first: Trial) -> Iterator[tuple[int, Version]]:
        """Skipping a statement never lowers a mark, and nor does code that comes later."""
        readings, script = self._readings, self._readings.first(question, definition)
        if self._answers.is_value(question):
            if first.attempt and not first.attempt.version.script.is_thorough:
                thorough = readings.thorough(question, definition, definition.position + 1)
                if readings.could_differ(definition, script, thorough, by_names_only=False):
                    yield definition.place, Version(thorough)
            return
        kinds = {error.kind for error in first.errors}
        was_stopped = bool(kinds & {"timeout", "memory"})
        tried = set()
        for end in readings.ends(definition):
            other = readings.thorough(question, definition, end)
            is_needed = bool(first.shortcut or kinds - {"signature"}) and not was_stopped
            if other not in tried and (is_needed or readings.could_differ(definition, script, other, was_stopped)):
                tried.add(other)
                yield end, Version(other)
        if first.attempt and self._lacks_time(question, definition, first.attempt.version):
            yield definition.place, first.attempt.version._replace(is_patient=True)

    def _helped(
        self,
        question: str,
        definition: Definition,
        checks: list[Check],
        helpers: list[str],
        readings: list[tuple[int, Trial]],
    ) -> Trial | None:
        """The best of these readings with helpers put right: slips mended, and answers replaced by the reference's."""
        mends = frozenset(mend for mend in self.mends if self._answers.gains_from(question, definition, mend))
        # A value that came out is a guess, and replacing helpers that are right would give it a second.
        may_replace_right_ones = not self._answers.is_value(question) or bool(readings[0][1].errors)
        trials: list[Trial] = []
        for index, (end, reading) in enumerate(readings):
            pins = list(self.standing.pins(helpers, may_replace_right_ones and not index)) if self._stand_ins else []
            for each in dict.fromkeys([*([frozenset()] if mends else []), *pins] if reading.attempt else []):
                assert reading.attempt
                version = Version(reading.attempt.version.script, each, mends)
                trials.append(self._trial(question, definition, end, checks, version))
                if trials[-1].failed and any(
                    one.was_given_columns for one in self._attempt(version).stand_ins.values()
                ):
                    trials.append(
                        self._trial(question, definition, end, checks, version._replace(pins=as_columns(each)))
                    )
                if not trials[-1].failed:
                    return trials[-1]
        trials = [trial for trial in trials if self._may_be_shown(trial, checks)]
        return max(trials, key=lambda trial: merit(trial.results), default=None)

    def _may_be_shown(self, trial: Trial, checks: list[Check]) -> bool:
        """The code of a visible check that fails could print the right value of a variable that it was lent."""
        assert trial.attempt
        return checks[0].visibility != "visible" or not any(map(self._answers.is_value, trial.attempt.version.pinned))

    def _lacks_time(self, question: str, definition: Definition, version: Version) -> bool:
        """Whether a statement that the answer reads from ran out of time, and might finish with more."""
        stopped = {each for each, error in self._attempt(version).loaded.failed.items() if error.kind == "timeout"}
        slow = stopped.intersection(self._answers.support(definition)) if stopped else ()
        return any(not self._runner.patience.blames_a_function(statement, version) for statement in slow)

    def _trial(self, question: str, definition: Definition, end: int, checks: list[Check], version: Version) -> Trial:
        if shortcut := self._answers.shortcut(question, definition, end):
            return Trial([Result(check, Run([]), "failed") for check in checks], shortcut=shortcut)
        attempt = self._attempt(version)
        attempt.prefetch(_scripts(checks))
        return Trial([scoring.score(self._suite, check, attempt) for check in checks], attempt)

    def _attempt(self, version: Version) -> Attempt:
        if version not in self._attempts:
            made = {name: self._stand_ins.make(name, habit) for name, habit in version.pins if self._stand_ins}
            self._attempts[version] = Attempt(version, self._runner, made, partial(self._answers.reach, version))
        return self._attempts[version]


def _scripts(checks: list[Check]) -> list[list[Call]]:
    """The calls that are known in advance."""
    return [check.calls for check in checks if check.only_compares and not check.fault]


def _best(trials: list[tuple[int, Trial]], place: int) -> Trial:
    """Among equals, running everything up to its own place shows what the student saw. The quick run may do as well."""
    best = max(merit(trial.results) for _, trial in trials)
    equals = [(end, trial) for end, trial in trials if merit(trial.results) == best]
    first, as_seen = equals[0][1], next((trial for end, trial in reversed(equals) if end == place), equals[0][1])
    return first if first.attempt and behaviour(first.results) == behaviour(as_seen.results) else as_seen


def _is_as_telling(helped: Trial, own: Trial) -> bool:
    is_refused = any(error.kind == "refused" for error in helped.errors)
    return merit(helped.results) == merit(own.results) and not is_refused
