"""The values of the reference and of the known mistakes: computed for staff, recorded for a student's kit."""

import hashlib
import importlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from msgspec import Struct, msgpack

from .. import values, wire
from ..assignment import Assignment
from ..errors import AuthorError
from ..mistake import Mistake
from .cases import Answer, Case


class Known(Struct, frozen=True):
    """One form of a known mistake, without its code."""

    id: str
    sentence: str
    index: int


class Record(Struct):
    answers: dict[str, tuple[wire.Node, wire.Raised | None]] = {}
    mistakes: dict[str, list[Known]] = {}
    functions: set[str] = set()


class Unrecorded(BaseException):
    """A kit was asked for a value that it does not hold. No check should catch this."""


class Oracle:
    def __init__(self, assignment: Assignment, record: bytes = b"") -> None:
        self._assignment = assignment
        self._replayed = msgpack.decode(record, type=Record) if record else None
        self._answers: dict[tuple[int, bytes, bool], tuple[Case, Answer]] = {}
        self._package = f"_course_{id(self)}"
        self._modules: dict[str, ModuleType] = {}
        self.is_live = not record
        self.reference = vars(self._load(assignment.name, assignment.reference)) if self.is_live else {}

    def right(self, case: Case) -> Answer:
        return self._answer(-1, case, lambda: self.reference[case.name])

    def wrong(self, known: Known, case: Case) -> Answer:
        return self._answer(known.index, case, lambda: self._forms[case.name][known.index][1])

    def mistakes(self, question: str) -> list[Known]:
        if self._replayed:
            return self._replayed.mistakes[question]
        return [known for known, _ in self._forms[question]]

    def is_function(self, name: str) -> bool:
        return name in self._replayed.functions if self._replayed else callable(self.reference[name])

    def record(self) -> bytes:
        """Everything that has been asked so far."""
        record = Record(mistakes={question: self.mistakes(question) for question in self._assignment.outline})
        for (source, _, _), (case, answer) in self._answers.items():
            record.answers |= dict.fromkeys(_fingerprints(source, case), (wire.pack(answer.value), answer.error))
            record.functions |= set() if case.nodes is None else {case.name}
        return msgpack.encode(record, order="deterministic")

    def _answer(self, source: int, case: Case, definition: Callable[[], Any]) -> Answer:
        key = source, case.request, case.form_only
        if key not in self._answers:
            if self._replayed:
                found = map(self._replayed.answers.get, _fingerprints(source, case))
                if not (recorded := next(filter(None, found), None)):
                    raise Unrecorded
                answer = Answer(wire.unpack(recorded[0]), recorded[1])
            else:
                answer = case.evaluate(definition())
                answer.value = values.blank(answer.value) if case.form_only else answer.value
            self._answers[key] = case, answer
        return self._answers[key][1]

    @cached_property
    def _forms(self) -> dict[str, list[tuple[Known, Any]]]:
        forms: dict[str, list[tuple[Known, Any]]] = {question: [] for question in self._assignment.outline}
        path = self._assignment.reference.parent / "mistakes" / self._assignment.reference.name
        if not path.exists():
            return forms
        mistakes = getattr(self._load(f"mistakes.{path.stem}", path), "MISTAKES", None)
        if not isinstance(mistakes, list) or not all(isinstance(each, Mistake) for each in mistakes):
            raise AuthorError(f"{path}: MISTAKES must be a list of mlegrade.Mistake")
        for mistake in mistakes:
            for question, answers in mistake.answers.items():
                if question not in forms:
                    raise AuthorError(f"{path}: {mistake.id} answers {question}, which is not a question")
                for answer in answers:
                    forms[question].append((Known(mistake.id, mistake.sentence, len(forms[question])), answer))
        return forms

    def _load(self, name: str, path: Path) -> ModuleType:
        """Import from the course's reference folder, under a name that no other course shares."""
        package = self._modules.setdefault(self._package, ModuleType(self._package))
        package.__path__ = [str(self._assignment.reference.parent)]
        sys.modules.update(self._modules)
        try:
            with no_bytecode():
                return importlib.import_module(f"{self._package}.{name}")
        except Exception as error:
            raise AuthorError(authors_fault(path, error)) from None
        finally:
            ours = [each for each in sys.modules if each.partition(".")[0] == self._package]
            self._modules = {each: sys.modules.pop(each) for each in ours}


@contextmanager
def no_bytecode() -> Iterator[None]:
    """Python's cache can miss an edit that is made within a second, and would then give stale marks."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def authors_fault(path: Path, error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    cause = str(error).strip().partition("\n")[0]
    if isinstance(error, SyntaxError):
        path, lines, cause = Path(error.filename or path), [error.lineno], error.msg
    return f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {cause}".removesuffix(": ")


def _fingerprints(source: int, case: Case) -> Iterator[str]:
    """The exact one, and then one that holds on a machine whose last digits differ."""

    def spell(value: Any, digits: int) -> str:
        value = value.tolist() if isinstance(value, np.ndarray) else value
        if isinstance(value, list | tuple):
            return f"[{','.join(spell(item, digits) for item in value)}]"
        return f"{float(value):.{digits}g}" if isinstance(value, float | int) else repr(value)

    args = [wire.unpack(node, str) for node in case.nodes or []]
    for digits in (17, 8):
        spelt = f"{digits} {source} {case.name} {case.form_only} {case.nodes is None} {spell(args, digits)}"
        yield hashlib.sha256(spelt.encode()).hexdigest()[:12]
