"""A source notebook's test cells as checks."""

import numbers
import traceback
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from .. import frames
from ..assignment import Assignment
from ..errors import DeadlineError, SandboxError
from ..question import Label, Question
from ..results import VISIBILITIES, Ranking
from ..worksheet import CellTest, Exercise, Worksheet
from . import cell_code, expectations
from .calls import Respondent, Trusted
from .cell_code import Compiled
from .cell_run import CellConversation
from .checks import Check
from .conversation import Conversation
from .expectations import Expectations, Shown
from .oracle import Oracle
from .raising import Mismatch
from .record import Recorder, Unrecorded
from .suite import OUTCOMES, CheckRun, Suite

_SETTINGS = {"timeout": "seconds_per_call", "memory": "megabytes"}  # that put each stop off


class CellItem(NamedTuple):
    """Where a check is written, in the terms of pytest's item."""

    path: str
    name: str


@dataclass(eq=False)
class CellCheck(Check):
    """One test cell or, for a question that is all or nothing, all of them."""

    parts: list[Compiled] = field(default_factory=list)
    expected: list[Shown] | None = None  # None until it has been run on the solution

    @property
    def test(self) -> CellTest:
        return self.parts[0].test

    @property
    def expects_something(self) -> bool:
        return any(each.text for each in self.expected or [])

    @property
    def mentions(self) -> set[str]:
        return set() if isinstance(self.question, Label) else {*self.test.reads, *(call.name for call in self.calls)}

    def setting(self, name: str, default: Any = None) -> Any:
        return default

    def ranking(self) -> Ranking | None:
        return None


class CellSuite(Suite):
    checks: list[CellCheck]  # type: ignore[assignment]

    def _collect(self, hidden: bool) -> list[Any]:
        assignment, worksheet = self._assignment, self._worksheet
        self.left_out: list[str] = []  # why each is
        if any("nose" in test.whole for test in worksheet.tests):
            from . import nose_tools  # which loads unittest

            nose_tools.install()
        checks = []
        for question in assignment.checked:
            own = _checks(assignment, question, worksheet.exercises[question])
            own.sort(key=lambda check: VISIBILITIES.index(check.visibility))
            for count, check in enumerate(own, 1):
                check.number = f"{assignment.questions.index(question) + 1}.{count}"
            checks += [check for check in own if hidden or check.visibility == "visible"]
        return checks

    @property
    def _worksheet(self) -> Worksheet:
        assert self._assignment.worksheet
        return self._assignment.worksheet

    def rehearse(self, seed: int, oracle: Oracle) -> None:
        """The solution's variables are the answers, so a kit is never told what a test has read of them."""
        self._seed, self._oracle = seed, oracle
        for check in self.checks:
            is_placed = isinstance(check.question, Label)
            if is_placed and check.test.expected:
                check.expected = expectations.decode(check.test.expected)
                continue
            check.rehearsed, check.expected = [], None
            solution = oracle.unrecorded if is_placed and isinstance(oracle, Recorder) else oracle
            run, conversation = self._run(check, Trusted(solution.right))
            check.rehearsed, check.calls = conversation.calls, [exchange.call for exchange in run.exchanges]
            check.only_compares = conversation.only_compares and run.score is None and not check.expects_something
            check.author_error = _fault(check, run.error, conversation) if run.error else _unmet(check)
        self._leave_out_idle_faults()

    def for_students(self) -> Worksheet:
        """The worksheet for a kit, where each test has what it must give."""
        tests: dict[str, list[CellTest]] = {}
        for check in [check for check in self.checks if check.visibility == "visible" and len(check.parts) == 1]:
            expected = expectations.encode(check.expected or [])
            tests.setdefault(check.question, []).append(replace(check.test, expected=expected, saved_output=""))
        for name, own in tests.items():
            is_partial = len(own) < len(self._worksheet.exercises[name].tests)
            if is_partial and self._worksheet.exercises[name].is_all_or_nothing:
                tests[name] = [replace(test, points=0) for test in own]
        return self._worksheet.for_students(tests)

    def confirm(self, runs: Mapping[Check, CheckRun]) -> None:
        """Take the runs on the solution as a student's work. A test that fails there cannot work."""
        for check in self.checks:
            if check in runs and (error := runs[check].error):
                check.author_error = f"{_where(check, error)}: {_why_unreachable(error)}"
        self._leave_out_idle_faults()

    def _leave_out_idle_faults(self) -> None:
        """A test that cannot work, and has no points, need not hold up the marks."""
        faulty = [check for check in self.checks if check.author_error and not check.weight]
        self.left_out += [f"{check.author_error}. It has no points, so it is left out" for check in faulty]
        self.checks[:] = [check for check in self.checks if check not in faulty]

    def _run(self, check: Check, student: Respondent) -> tuple[CheckRun, Conversation]:
        assert isinstance(check, CellCheck)
        name = zlib.crc32(f"{check.question} {check.number} {check.title}".encode())
        place = check.question.root if isinstance(check.question, Label) else ""
        terms = self._assignment, self.notations, self._oracle, student, str(name), check.rehearsed
        conversation, noted = CellConversation(*terms, exact=bool(place), place=place), Expectations(check.expected)
        seeding = self._worksheet.seeding
        own_seed = [0 if check.visibility == "visible" else self._seed % 2**32, name]
        failure: BaseException | None = None
        result = None
        try:
            with conversation:
                for part in check.parts:
                    result = conversation.run(
                        part, noted, seeding.value if seeding and not seeding.variable else own_seed
                    )
        except (DeadlineError, SandboxError):
            raise
        except (Exception, SystemExit, Unrecorded, *OUTCOMES) as error:
            failure = error
        if check.expected is None:
            check.expected = noted.seen
        exchanges = [exchange for exchange in conversation.exchanges if exchange.call.root != frames.PLACE]
        return CheckRun(exchanges, failure, None if failure else _score(result, check.weight)), conversation


def _checks(assignment: Assignment, question: Question, exercise: Exercise) -> list[CellCheck]:
    def check(parts: list[Compiled], title: str, points: float) -> CellCheck:
        visibility = max((part.test.visibility for part in parts), key=VISIBILITIES.index)
        item: Any = CellItem(str(assignment.source), parts[0].test.label)
        return CellCheck(item, question, title, visibility, points, 1, parts=parts)

    parts = list(map(cell_code.compiled, exercise.tests))
    if not exercise.is_all_or_nothing or len(parts) < 2:
        return [check([part], part.test.title, part.test.points) for part in parts]
    whole = check(parts, f"{question}, all tests together", sum(test.points for test in exercise.tests))
    return [*(check([part], part.test.title, 0) for part in parts), whole]


def _score(result: Any, points: float) -> float | None:
    """nbgrader gives a test cell that ends in a plain number so many of its points."""
    is_number = type(result) in (int, float) and isinstance(result, numbers.Real)
    return float(result) if is_number and 0 <= result < points else None


def _unmet(check: CellCheck) -> str:
    """A test that gives False on the solution would give its points for being wrong."""
    saved = check.test.saved_output or "True"
    gave = check.expected[-2].text if check.test.result == "compared" and len(check.expected or ()) > 1 else ""  # type: ignore[index]
    was = {"True": "True", "np.True_": "True", "False": "False", "np.False_": "False"}.get(saved)
    if len(check.parts) == 1 and was and gave in ("True", "False") and gave != was:
        return f"{check.item.path}, {check.item.name}: it gives {gave} on the solution, and should give {was}"
    return ""


def _where(check: CellCheck, error: BaseException) -> str:
    steps = traceback.extract_tb(error.__traceback__)
    lines = [step.lineno for step in steps if step.filename == cell_code.filename(check.test)]
    return f"{check.item.path}, {check.item.name}" + (f", line {lines[-1]}" if lines else "")


def _why_unreachable(error: BaseException) -> str:
    stop = error.exchange.answer.error if isinstance(error, Mismatch) else None
    if stop and stop.kind in _SETTINGS:
        return f"the solution needs more than a student's code is given; raise {_SETTINGS[stop.kind]}"
    return (
        f"the test fails on the solution once that runs in a process of its own, with {_cause(error)}. "
        "A test cannot patch a library for the student's code, and shares only data files that it names"
    )


def _fault(check: CellCheck, error: BaseException, conversation: Conversation) -> str:
    where = _where(check, error)
    if isinstance(error, Mismatch) and (notation := error.exchange.call.notation):
        call, answer = error.exchange
        return f"{where}: the solution's {call.name} cannot be read. {notation.problem(answer.value, answer.value)}"
    earlier = getattr(conversation, "setup_error", None)
    cause = _cause(error) + (f", after {_cause(earlier)}" if earlier and isinstance(error, NameError) else "")
    return f"{where}: the test fails on the solution, with {cause}"


def _cause(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {first_line}".removesuffix(": ")
