"""Finds the faulty part of a wrong answer: a place where one small edit makes every call agree.

The edits run in the worker, which is never told what is expected. The search is bounded by counts, not by time.
"""

import ast
import copy
import heapq
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple, Protocol

from .. import edits, limits
from ..checks.calls import Answer, Call
from ..checks.oracle import Oracle
from ..results import Place, Suspect
from ..sandbox import wire
from ..submission import statements
from ..submission.statements import Statement
from .explain import USUAL_IMPORTS

_BATCH = 100
_LEAST_EFFORT = 1_500  # that a trial may take on the first call, however little the student's own code does
_MOST_EFFORT = 20_000  # past which the student's own code is taken to be endless
_FULL_EFFORT = 200_000  # that an edit which has passed the first call may take on each of the others
_MOST_STOPS = 2
_MOST_FINALISTS = 25


class Workshop(Protocol):
    def try_out(self, trials: Sequence[tuple[wire.Edited, Call]]) -> list[Answer]: ...


@dataclass(eq=False)
class Target:
    """A statement, or one method of a class, in which the fault may lie."""

    statement: Statement
    node: ast.stmt
    module: str  # its path, unless it is in the graded file
    name: str
    witnesses: Sequence[Call] = ()  # calls of the other answers that use it

    def code(self, edit: edits.Edit) -> bytes:
        """The whole statement, with the edit."""
        text = edit.text
        if self.node is not self.statement.node:
            before, after = self._rest_of_class
            text = before + textwrap.indent(text, "    ").lstrip() + after
        return statements.compiled(text, self.statement.cell.label)

    @cached_property
    def _rest_of_class(self) -> list[str]:
        whole = copy.copy(self.statement.node)
        assert isinstance(whole, ast.ClassDef)
        whole.body = [ast.Expr(ast.Name("\0")) if each is self.node else each for each in whole.body]
        return ast.unparse(whole).split("\0")


class Candidate(NamedTuple):
    target: Target
    edit: edits.Edit
    code: bytes


class _Rank(NamedTuple):
    """Higher is likelier."""

    others_mended: int  # calls of other answers
    spares_arguments: bool
    compactness: int


class Located(NamedTuple):
    """The likeliest edits that mend the answer."""

    edits: list[Candidate]
    is_sure: bool  # every edit that is as likely was tried

    def suspects(self) -> list[Suspect]:
        """None if edits on different lines may mend it, as then a line may be as the student meant it."""
        target, edit, _ = self.edits[0]
        lines = {(each.target.statement, frozenset(span.line for span in each.edit.spans)) for each in self.edits}
        cell, found = target.statement.cell, []
        for span in edits.marked(each.edit for each in self.edits) if self.is_sure and len(lines) == 1 else ():
            line = cell.text.split("\n")[span.line - cell.first_line]
            place = Place(cell.label, span.line)
            found.append(Suspect(place, line, span.start, span.end, target.name, edit.description, edit.change))
        return found


class Search:
    def __init__(self, workshop: Workshop, oracle: Oracle, calls: Sequence[Call]) -> None:
        """An edit must make all of `calls` agree."""
        self._workshop, self._oracle, self._calls = workshop, oracle, calls
        self._tried = self._effort = self._stops = self._finalists = 0
        self.has_run = False  # any edited code

    def run(self, targets: Sequence[Target], names: Sequence[str], failing: Call) -> Located | None:
        """`failing` is a small call that goes wrong, on which most edits can be dropped at little cost."""
        unchanged = wire.Edited(targets[0].statement.code, targets[0].module, _MOST_EFFORT)
        [before] = self._workshop.try_out([(unchanged, failing)])
        if before.stopped or self._accepts(failing, before):
            return None
        if before.error and before.error.name in USUAL_IMPORTS:  # the code may be right, and only lack its import
            return None
        is_endless = before.error and before.error.kind == "effort"
        allowed = _LEAST_EFFORT if is_endless else max(_LEAST_EFFORT, 3 * before.effort)
        merged = heapq.merge(*(_edits(target, names) for target in targets), key=lambda each: each[1].cost)
        tiers = groupby(islice(merged, limits.EDITS), lambda each: each[1].cost)
        ranked: list[tuple[_Rank, Candidate]] = []
        for _, equally_likely in tiers:
            ranked = self._ranked(equally_likely, failing, allowed)
            if ranked or self._is_spent or self._tried > limits.EDITS_BEFORE_RARER:
                break
        is_sure = not self._is_spent and self._tried < limits.EDITS
        if ranked and not any(rank.others_mended for rank, _ in ranked):
            # An edit where a helper is called can make up for a larger slip in the helper, which others suffer too.
            shared = [target for target in targets if self._fails_elsewhere(target)]
            for _, equally_likely in islice(tiers, bool(shared)):
                more = self._ranked((each for each in equally_likely if each[0] in shared), failing, allowed)
                ranked += [(rank, each) for rank, each in more if rank.others_mended]
        best = max((rank for rank, _ in ranked), default=None)
        return Located([each for rank, each in ranked if rank == best], is_sure) if ranked else None

    def mends_all(self, candidate: Candidate) -> bool:
        if self._finalists >= _MOST_FINALISTS:
            return False
        self._finalists += 1
        trial = wire.Edited(candidate.code, candidate.target.module, _FULL_EFFORT)
        for calls in (self._calls[:3], self._calls[3:]):  # so that a lucky one costs little
            answers = self._try([(trial, call) for call in calls])
            if len(answers) < len(calls) or not all(map(self._accepts, calls, answers)):
                return False
        return True

    def _ranked(
        self, found: Iterator[tuple[Target, edits.Edit]], failing: Call, effort: int
    ) -> list[tuple[_Rank, Candidate]]:
        tier = list(found)
        self._tried += len(tier)
        mends = [each for each in self._passing(list(_compiled(tier)), failing, effort) if self.mends_all(each)]
        return [(rank, each) for each in mends if (rank := self._rank(each, failing))]

    def _fails_elsewhere(self, target: Target) -> bool:
        unchanged = wire.Edited(target.statement.code, target.module, _FULL_EFFORT)
        answers = self._try([(unchanged, call) for call in target.witnesses])
        return not all(map(self._accepts, target.witnesses, answers))

    def _rank(self, candidate: Candidate, failing: Call) -> _Rank | None:
        """How likely a mend is to be the right one. None if it breaks another answer."""
        target = candidate.target
        edited, unchanged = (
            wire.Edited(code, target.module, _FULL_EFFORT) for code in (candidate.code, target.statement.code)
        )
        asked = [(edited, failing), *((trial, call) for call in target.witnesses for trial in (unchanged, edited))]
        own, *others = self._try(asked)
        verdicts = [self._accepts(call, answer) for (_, call), answer in zip(asked[1:], others, strict=False)]
        changes = [after - before for before, after in zip(verdicts[::2], verdicts[1::2], strict=False)]
        if len(others) < len(asked) - 1 or -1 in changes:
            return None
        return _Rank(sum(changes), not own.changed, -len(candidate.edit.spans))

    @property
    def _is_spent(self) -> bool:
        return self._effort > limits.EFFORT or self._stops > _MOST_STOPS

    def _passing(self, candidates: list[Candidate], call: Call, effort: int) -> Iterator[Candidate]:
        while candidates and not self._is_spent:
            batch = candidates[: min(_BATCH, max(1, limits.EFFORT // effort // 4))]
            answers = self._try([(wire.Edited(each.code, each.target.module, effort), call) for each in batch])
            candidates = candidates[len(answers) :]
            yield from (each for each, answer in zip(batch, answers, strict=False) if self._accepts(call, answer))

    def _try(self, trials: list[tuple[wire.Edited, Call]]) -> list[Answer]:
        answers = self._workshop.try_out(trials) if trials else []
        self.has_run = True
        self._effort += sum(max(answer.effort, 0) for answer in answers)
        self._stops += sum(answer.stopped for answer in answers)
        return answers

    def _accepts(self, call: Call, answer: Answer) -> bool:
        return call.accepts(answer, self._oracle.right(call))


def _edits(target: Target, names: Sequence[str]) -> Iterator[tuple[Target, edits.Edit]]:
    cell = target.statement.cell
    for edit in edits.of(target.node, cell.text, names, cell.first_line):
        yield target, edit


def _compiled(found: list[tuple[Target, edits.Edit]]) -> Iterator[Candidate]:
    for target, edit in found:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            yield Candidate(target, edit, target.code(edit))
