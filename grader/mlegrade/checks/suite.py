"""An assignment's checks: collected once, rehearsed on the reference, and run for any number of students."""

import importlib
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from .. import limits, notations
from ..assignment import HIDDEN_CHECKS, VISIBLE_CHECKS, Assignment
from ..errors import AuthorError, DeadlineError, SandboxError
from ..notations.base import Notation
from ..results import Ranking
from ..sandbox.room import Room
from . import checks, pytest_adapter
from .calls import Exchange, Respondent, Trusted
from .checks import Check
from .conversation import Conversation
from .course_code import authors_fault
from .fixtures import Fixtures
from .oracle import REFERENCE, Oracle
from .raising import Mismatch
from .record import Unrecorded

OUTCOMES = (pytest.fail.Exception, pytest.skip.Exception)


class CheckRun(NamedTuple):
    """What happened in one run of one check."""

    exchanges: list[Exchange]
    error: BaseException | None = None
    score: Any = None  # given to set_score
    ranking: Ranking | None = None

    @property
    def mismatch(self) -> Exchange | None:
        """The call at which the check failed, unless it failed in some other way."""
        return self.error.exchange if isinstance(self.error, Mismatch) else None

    @property
    def departure(self) -> Exchange | None:
        """The first call that gave other data than the reference does. It may be why a plain assert failed."""
        for call, answer in self.exchanges:
            right = call.known.get(REFERENCE)
            is_data = right and not right.error and not answer.error and call.compares(right)
            if right and is_data and not call.accepts(answer, right):
                return Exchange(call, answer)
        return None


class Suite:
    def __init__(self, assignment: Assignment, oracle: Oracle, hidden: bool) -> None:
        self._assignment, self._oracle = assignment, oracle
        self.notations = _notations(assignment)
        self._fixtures = Fixtures()
        self.checks = self._collect(hidden)
        self.rehearse(assignment.settings.seed, oracle)

    def _collect(self, hidden: bool) -> list[Check]:
        assignment = self._assignment
        files = [assignment.folder / VISIBLE_CHECKS]
        if not files[0].is_file():
            raise AuthorError(f"{files[0]}: the file is missing")
        if hidden and (assignment.folder / HIDDEN_CHECKS).is_file():
            files.append(assignment.folder / HIDDEN_CHECKS)
        items = pytest_adapter.collect(assignment.folder, files, self._fixtures)
        if not items and assignment.outline:
            raise AuthorError(f"{files[0]}: there are no checks")
        for file in files:
            _refuse_vanished(file, {item.originalname for item in items if item.path.name == file.name})
        return checks.from_items(assignment, items)

    def rehearse(self, seed: int, oracle: Oracle) -> None:
        """Run each check on the reference, which shows what it asks and whether it works."""
        self._seed, self._oracle = seed, oracle
        for check in self.checks:
            check.rehearsed = []
            run, conversation = self._run(check, Trusted(oracle.right))
            check.rehearsed, check.calls = conversation.calls, [exchange.call for exchange in run.exchanges]
            check.only_compares = conversation.only_compares and run.score is None and not run.ranking
            check.author_error = _fault(check, run.error) if run.error else ""
            if check.item.get_closest_marker("xfail"):
                check.author_error = f"{check.item.path}: {check.item.name} is marked xfail, so it can earn nothing"

    def room(self) -> Room:
        """What a worker needs for these checks, as the rehearsal shows."""
        calls = [call for check in self.checks for call in check.calls]
        sizes = [size for call in calls for size in (call.size, *(answer.size for answer in call.known.values()))]
        memory = self._assignment.settings.megabytes * limits.MB
        runtime = sum(limits.RUNTIME_BYTES.get(name, 0) for name in self._assignment.packages)
        return Room(memory, sum(call.size for call in calls), max(sizes, default=0), runtime)

    def run(self, check: Check, student: Respondent) -> CheckRun:
        if check.only_compares:
            exchanges = []
            for call in check.calls:
                exchanges.append(Exchange(call, student.answer(call)))
                if not call.accepts(exchanges[-1].answer, self._oracle.right(call)):
                    break
            else:
                return CheckRun(exchanges)  # pytest would take the same course as in the rehearsal
        return self._run(check, student)[0]

    def _run(self, check: Check, student: Respondent) -> tuple[CheckRun, Conversation]:
        name = zlib.crc32(check.item.nodeid.encode())
        conversation = Conversation(self._assignment, self.notations, self._oracle, student, str(name), check.rehearsed)
        self._fixtures.conversation = conversation
        self._fixtures.seed = [0 if check.visibility == "visible" else self._seed % 2**32, name]
        failure: BaseException | None = None
        try:
            with conversation:
                pytest_adapter.run(check.item)
        except (DeadlineError, SandboxError):
            raise
        except (Exception, SystemExit, Unrecorded, *OUTCOMES) as error:
            failure = error
        finally:
            score, ranking = check.take("score"), check.ranking()
        return CheckRun(conversation.exchanges, failure, score, ranking), conversation


def _notations(assignment: Assignment) -> dict[str, Notation]:
    found, questions = {}, assignment.settings.questions
    for name in assignment.outline:
        if (kind := questions[name].kind) != "code":
            try:
                found[name] = importlib.import_module(f"{notations.__name__}.{kind}").notation(name, questions)
            except ValueError as error:
                raise AuthorError(f"{assignment.source}: question {name}: {error}") from None
    return found


def _refuse_vanished(file: Path, collected: set[str]) -> None:
    for name, count in Counter(re.findall(r"(?m)^def (test\w*)", file.read_text("utf-8", "replace"))).items():
        if count > 1:
            raise AuthorError(f"{file}: {name} is defined twice, so the first would vanish")
        if name not in collected:
            raise AuthorError(f"{file}: {name} is not collected; each decorator needs its brackets, as in @weight(5)")


def _fault(check: Check, error: BaseException) -> str:
    where = f"{check.item.path}: {check.item.name}"
    if isinstance(error, pytest.skip.Exception):
        return f"{where} is skipped, so it can earn nothing"
    if isinstance(error, pytest.FixtureLookupError):
        return f"{where} asks for the fixture {error.argname}, which does not exist"
    if isinstance(error, Mismatch) and (notation := error.exchange.call.notation):
        call, answer = error.exchange
        return f"{where}: the reference's {call.name} cannot be read. {notation.problem(answer.value, answer.value)}"
    return f"{authors_fault(check.item.path, error)} ({check.item.name}, run on the reference)"
