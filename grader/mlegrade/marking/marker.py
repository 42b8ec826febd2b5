"""Marks one submission: the checks from visible to hidden, with follow-through and feedback."""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ..assignment import Assignment
from ..checks.calls import Respondent
from ..checks.checks import Check
from ..checks.course_code import CourseCode
from ..checks.oracle import LiveOracle, Oracle
from ..checks.record import RecordedOracle, Recorder
from ..checks.suite import Suite
from ..execution.runner import Runner
from ..execution.standin import StandIns
from ..feedback.tutor import Tutor
from ..question import Question
from ..results import VISIBILITIES, Outcome, Ranking, Response, Visibility
from ..sandbox.selftest import Sandbox
from ..submission.work import Work
from ..values import travel
from . import outcomes, responses, scoring
from .finder import FaultFinder
from .follow_through import Standing
from .index import AnswerIndex
from .judge import Judge, Judgement, Stage
from .outcomes import Commentator
from .readings import Readings
from .trials import Bench


class _Secrecy(NamedTuple):
    visibility: Visibility
    hides_errors: bool


@dataclass
class Sheet:
    """Is filled in as marking goes on, so that it outlasts a deadline."""

    outcomes: dict[Check, Outcome] = field(default_factory=dict)
    leaderboard: list[Ranking] = field(default_factory=list)
    author_errors: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)  # for staff
    responses: list[Response] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Marker:
    def __init__(self, assignment: Assignment, hidden: bool, record: bytes = b"") -> None:
        """With a `record`, it marks as a student's kit does: without the reference."""
        self._assignment, self._is_kit = assignment, bool(record)
        self.course = CourseCode(assignment)
        with self.course.running():
            live = None if self._is_kit else LiveOracle(assignment, self.course)
            self.oracle: Oracle = live or RecordedOracle(record)
            self.suite = Suite(assignment, self.oracle, hidden)
        self._stand_ins = StandIns(live, self.suite.checks) if live else None
        self._tutors: dict[str, Tutor] = {}
        steps = [call.step for check in self.suite.checks for call in check.calls]
        passed = [node for step in steps for node in (*step.args, *step.keywords.values())]
        self._always_warm = set[str]().union(*map(travel.packages_for, passed))
        self._others_called = {question: self._find_others_called(question) for question in assignment.checked}

    def points(self) -> dict[str, float]:
        """Of each question that the checks mark."""
        return {name: round(sum(check.weight for check in self._checks(name)), 4) for name in self._assignment.checked}

    def reseed(self, seed: int) -> None:
        with self.course.running():
            self.suite.rehearse(seed, self.oracle)
        self._tutors = {}

    def record(self) -> bytes:
        """Every value that marking any student with these checks can need."""
        recorder = Recorder(self.oracle)
        with self.course.running():
            self.suite.rehearse(self._assignment.settings.seed, recorder)
            for question in {check.question: None for check in self.suite.checks}:
                Tutor(self._assignment, recorder, self._checks(question)).prepare_all()
        self.reseed(self._assignment.settings.seed)
        return recorder.finish()

    def mark(self, work: Work, asked: Collection[str], sandbox: Sandbox, deadline: float, sheet: Sheet) -> None:
        """A stage is finished, feedback and all, before student code sees an input of a more secret one.

        `readings` and `index` know the text. `runner` keeps the workers, in which `bench` runs trials. `judge` chooses
        the trial that counts, and `commentator` words it, with the faulty part from `finder`.
        """
        assignment, is_kit = self._assignment, self._is_kit
        needed = self._with_related(work, asked)
        readings = Readings(assignment, work, {name: self._others_called[name] for name in needed})
        index, standing = AnswerIndex(assignment, work, readings), Standing()
        runner = Runner(assignment, work, sandbox, deadline, self._always_warm)
        bench = Bench(self.suite, index, runner, self._stand_ins)
        judge = Judge(index, readings, bench, standing, self.oracle, is_kit)
        finder = FaultFinder(assignment, work, index, self.oracle, self.suite.checks, standing)
        commentator = Commentator(assignment, work, readings, self.oracle, finder, is_kit)
        judged: dict[str, list[Judgement]] = {name: [] for name in needed}
        with self.course.running(), closing(runner):
            for secrecy, stage in self._stages(needed):
                for opening in judge.open(stage, may_choose=secrecy.visibility == "visible"):
                    judgement = judge.decide(opening)
                    judged[opening.question].append(judgement)
                    self._enter(judgement, commentator, sheet)
                    standing.mends += finder.mends(opening.question)  # so later questions are not charged for them
                if secrecy.hides_errors:
                    bench.forget()
        sheet.responses = [responses.response(assignment, work, index, judged[name]) for name in asked if judged[name]]
        sheet.attention = commentator.troubles
        sheet.notes = responses.notes(assignment, work, index, readings.candidates)
        responses.require_new_enough_python(work, index, standing.wrong)

    def mark_trusted(self, respondent: Respondent, question: Question) -> list[Outcome]:
        """For an answer that has no source, such as a known mistake."""
        marked = []
        with self.course.running():
            for secrecy, stage in self._stages([question]):
                results = [scoring.score(self.suite, check, respondent) for check in stage[question]]
                failed = [result.check for result in results if result.verdict == "failed" and not secrecy.hides_errors]
                diagnoses = self._tutor(question).diagnoses(respondent, failed, results[-1].check) if failed else {}
                for result in results:
                    marked.append(outcomes.plain(result, self.oracle))
                    marked[-1].diagnosis = diagnoses.get(result.check)
        return marked

    def rejects(self, respondent: Respondent, question: Question) -> bool:
        """Whether the answer loses marks, found with no more checks than it takes."""
        with self.course.running():
            results = (scoring.score(self.suite, check, respondent) for check in self._checks(question) if check.weight)
            return any(result.verdict != "passed" for result in results)

    def _enter(self, judgement: Judgement, commentator: Commentator, sheet: Sheet) -> None:
        results = judgement.counted.results
        tutor = self._tutor(judgement.question) if judgement.counted.failed else None
        sheet.outcomes.update(
            zip((result.check for result in results), commentator.outcomes(judgement, tutor), strict=True)
        )
        sheet.leaderboard += [result.run.ranking for result in results if result.run.ranking]
        sheet.author_errors += [result.author_error for result in results if result.author_error]

    def _with_related(self, work: Work, asked: Collection[str]) -> list[str]:
        """The asked questions, and those whose mistakes could be theirs too."""
        outline = self._assignment.checked
        if len(asked) == len(outline):
            return list(outline)
        index = AnswerIndex(self._assignment, work, Readings(self._assignment, work, {}))
        return [
            name
            for name in outline
            if any(index.bears_on(name, question, self._checks(question)) for question in asked)
        ]

    def _find_others_called(self, question: Question) -> list[str]:
        mentioned = {name for check in self._checks(question) for name in check.mentions}
        return [name for name in self._assignment.checked if name != question and name.partition(".")[0] in mentioned]

    def _stages(self, questions: Collection[str]) -> Iterator[tuple[_Secrecy, Stage]]:
        """From the checks that are seen soonest to those that never are."""
        chosen = [check for check in self.suite.checks if check.question in questions]
        chosen.sort(key=lambda check: (VISIBILITIES.index(check.visibility), check.hides_errors))
        for secrecy, checks in groupby(chosen, lambda check: _Secrecy(check.visibility, check.hides_errors)):
            yield secrecy, {name: list(group) for name, group in groupby(checks, lambda check: check.question)}

    def _checks(self, question: Question) -> list[Check]:
        return [check for check in self.suite.checks if check.question == question]

    def _tutor(self, question: Question) -> Tutor:
        if question not in self._tutors:
            self._tutors[question] = Tutor(self._assignment, self.oracle, self._checks(question))
        return self._tutors[question]
