"""An assignment's checks in one pytest session: collected once, and run for any number of students."""

import io
import os
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from _pytest.config import _prepareconfig  # pytest.main can run a session only once

from ..assignment import HIDDEN_CHECKS, VISIBLE_CHECKS, Assignment
from ..errors import AuthorError, DeadlineError, SandboxError
from ..results import Ranking
from . import checks
from .cases import Case, Respondent
from .checks import Check
from .fixtures import Calls, Fixtures
from .oracle import Oracle, Unrecorded, authors_fault, no_bytecode

_UNUSED_PLUGINS = """
    cacheprovider capture debugging doctest faulthandler freeze_support junitxml legacypath logging
    pastebin setuponly setupplan stepwise subtests terminalprogress threadexception unraisableexception warnings
""".split()
_ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
_OUTCOMES = (pytest.fail.Exception, pytest.skip.Exception)


class Run(NamedTuple):
    """What happened in one run of one check."""

    cases: list[Case]
    error: BaseException | None = None
    score: Any = None  # given to set_score
    ranking: Ranking | None = None


class Suite:
    def __init__(self, assignment: Assignment, oracle: Oracle, hidden: bool) -> None:
        self._assignment, self._oracle = assignment, oracle
        self._fixtures = Fixtures()
        self._faults: list[str] = []
        files = [assignment.folder / name for name in [VISIBLE_CHECKS, *[HIDDEN_CHECKS] * hidden]]
        for file in files:
            if not file.is_file():
                raise AuthorError(f"{file}: the file is missing")
        items = self._collect(files)
        for file in files:
            _refuse_vanished(file, {item.originalname for item in items if item.path.name == file.name})
        self.checks = checks.from_items(assignment, items)
        self.rehearse(assignment.settings.seed)

    def rehearse(self, seed: int) -> None:
        """Run each check on the reference, which shows what it asks and whether it works."""
        self._seed = seed
        reference = Respondent(self._oracle.right)
        for check in self.checks:
            run = self._run(check, reference)
            check.cases = run.cases
            check.only_compares = not (self._fixtures.calls.saw_values or run.score is not None or run.ranking)
            check.fault = _fault(check, run.error) if run.error else ""
            if check.item.get_closest_marker("xfail"):
                check.fault = f"{check.item.path}: {check.item.name} is marked xfail, so it can earn nothing"

    def run(self, check: Check, student: Respondent) -> Run:
        right = self._oracle.right
        if check.only_compares and all(case.accepts(student.answer(case), right(case).value) for case in check.cases):
            return Run(check.cases)  # it would take the same course as in the rehearsal
        return self._run(check, student)

    def _run(self, check: Check, student: Respondent) -> Run:
        item = check.item
        seed = 0 if check.visibility == "visible" else self._seed
        calls = self._fixtures.calls = Calls(self._assignment.outline, self._oracle, student, item.nodeid, seed)
        failure: BaseException | None = None
        item._initrequest()
        # The hooks are called directly, since pytest's reports would render a traceback for each wrong answer.
        try:
            with redirect_stdout(io.StringIO()), warnings.catch_warnings():
                warnings.filterwarnings("error", ".*(should return|Expected) None")  # a returned verdict is lost
                try:
                    item.ihook.pytest_runtest_setup(item=item)
                    item.runtest()
                finally:
                    item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
        except (DeadlineError, SandboxError):
            raise
        except (Exception, SystemExit, Unrecorded, *_OUTCOMES) as error:
            failure = error
        finally:
            score, ranking = check.take("score"), check.ranking()
        return Run(calls.cases, failure, score, ranking)

    def _collect(self, files: list[Path]) -> list[pytest.Function]:
        folder = self._assignment.folder
        arguments = ["--import-mode=importlib", f"--rootdir={folder}", f"--confcutdir={folder}"]
        arguments += ["-c", os.devnull]
        arguments += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
        with _apart(), no_bytecode(), redirect_stdout(io.StringIO()):
            try:
                config = _prepareconfig([*arguments, str(folder)], [self, self._fixtures])
            except Exception as error:
                raise AuthorError(authors_fault(folder / "conftest.py", error.__cause__ or error)) from None
            session = pytest.Session.from_config(config)
            config._do_configure()
            config.hook.pytest_sessionstart(session=session)
            items = []
            with suppress(pytest.UsageError):  # the cause is among the faults
                items = list(session.perform_collect(list(map(str, files))))
        if self._faults or not items:
            raise AuthorError([*self._faults, f"{files[0]}: there are no checks"][0])
        return [item for item in items if isinstance(item, pytest.Function)]

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        error = call.excinfo.value
        self._faults.append(authors_fault(node.path, error.__cause__ or error))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._faults.append(f"{self._assignment.folder / report.nodeid}: it is skipped, so its checks would vanish")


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
    return f"{authors_fault(check.item.path, error)} ({check.item.name}, run on the reference)"


@contextmanager
def _apart() -> Iterator[None]:
    """Keeps the user's pytest settings from the checks, and the checks' modules from the next assignment's."""
    saved = {name: os.environ.get(name) for name in _ENVIRONMENT}
    finders, names = list(sys.meta_path), [Path(each).stem for each in (VISIBLE_CHECKS, HIDDEN_CHECKS, "conftest")]
    modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    os.environ.update(_ENVIRONMENT)
    try:
        yield
    finally:
        sys.meta_path[:] = finders
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(modules)
        for name, value in saved.items():
            del os.environ[name]
            os.environ.update({} if value is None else {name: value})
