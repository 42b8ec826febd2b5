"""Finds the faulty part of a wrong answer: a place where one small edit makes every call agree, or one of two."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from .. import edits, limits
from ..checks.calls import Call
from ..checks.oracle import Oracle
from ..edits.tester import Candidate, Results, Target, Tester, Workshop
from ..results import Place, Suspect
from .explain import USUAL_IMPORTS
from .two_slips import TwoSlips

_LEAST_EFFORT = 300  # that an edit may take on the first call, however little the student's own code does
_EFFORT_AFTER_ERROR = 1_500  # as code that stops early does not show what the whole takes
_MOST_EFFORT = 20_000  # past which the student's own code is taken to be endless


class Located(NamedTuple):
    """The likeliest edits of one slip."""

    candidates: list[Candidate]
    is_enough: bool = True  # each of them mends the answer by itself

    def suspects(self) -> list[Suspect]:
        """None if edits on different lines may mend it, as then a line may be as the student meant it."""
        lines = {(each.target, frozenset(span.line for span in each.edit.spans)) for each in self.candidates}
        if len(lines) != 1:
            return []
        target, edit = self.candidates[0].target, self.candidates[0].edit
        cell, found = target.statement.cell, []
        for span in edits.marked(each.edit for each in self.candidates):
            line, place = cell.text.split("\n")[span.line - cell.first_line], Place(cell.label, span.line)
            words = edit.description, edit.change
            found.append(Suspect(place, line, span.start, span.end, target.name, *words, self.is_enough))
        return found


class Search:
    def __init__(self, workshop: Workshop, oracle: Oracle, calls: Sequence[Call]) -> None:
        """An edit must make all of `calls` agree."""
        self._tester, self._oracle, self._calls = Tester(workshop, oracle, limits.EFFORT), oracle, calls
        self._results: Results = {}  # of the failing call, with each edit so far
        self._tried = 0

    def run(self, targets: Sequence[Target], names: Sequence[str], failing: Call, is_named: bool) -> Located:
        """`failing` is a small call that goes wrong, on which most edits can be dropped at little cost.

        Where the mistake `is_named` already, two slips are not looked for.
        """
        [before] = self._tester.unchanged(targets[0], [failing], _MOST_EFFORT)
        lacks_import = before.error and before.error.name in USUAL_IMPORTS  # so the code itself may be right
        if before.stopped or lacks_import or self._tester.accepts(failing, before):
            return Located([])
        is_endless = before.error and before.error.kind == "effort"
        effort = max(_EFFORT_AFTER_ERROR if before.error else _LEAST_EFFORT, 0 if is_endless else 3 * before.effort)
        found = Located(self._single(_tiers(targets, names), targets, failing, effort))
        if not (found.candidates or is_named or self._tester.has_given_up):
            own = {each: value for each, value in self._results.items() if not each.target.witnesses}
            first = TwoSlips(self._tester, self._oracle, self._calls, targets[0]).first(failing, own, effort)
            found = Located(first, is_enough=False)
        return Located([]) if self._tester.has_given_up or self._tried >= limits.EDITS else found

    def confirm(self, earlier: Located) -> Located:
        """What an earlier search found, if these calls bear it out. A slip stays one of two whatever they give."""
        return Located(self._tester.mending(earlier.candidates, self._calls)) if earlier.is_enough else earlier

    def _single(
        self, tiers: Iterator[list[tuple[Target, edits.Edit]]], targets: Sequence[Target], failing: Call, effort: int
    ) -> list[Candidate]:
        ranks: dict[Candidate, tuple[int, int]] = {}
        for tier in tiers:
            ranks = self._ranked(tier, failing, effort)
            if ranks or self._tester.has_given_up or self._tried > limits.EDITS_BEFORE_RARER:
                break
        if ranks and not any(others_mended for others_mended, _ in ranks.values()):
            # An edit where a helper is called can make up for a larger slip in the helper, which others suffer too.
            shared = [target for target in targets if not all(self._verdicts(target))]
            for tier in islice(tiers, bool(shared)):
                more = self._ranked([each for each in tier if each[0] in shared], failing, effort)
                ranks |= {each: rank for each, rank in more.items() if rank[0]}
        return [each for each, rank in ranks.items() if rank == max(ranks.values())]

    def _ranked(
        self, tier: list[tuple[Target, edits.Edit]], failing: Call, effort: int
    ) -> dict[Candidate, tuple[int, int]]:
        """The edits that mend the answer and break no other: better if they mend others too, or mark less."""
        self._tried += len(tier)
        [results] = self._tester.results(_compiled(tier), [failing], effort)
        self._results |= results
        ranks = {}
        for each in self._tester.mending(self._tester.passing(failing, results), self._calls):
            witnesses = each.target.witnesses
            after = map(self._tester.passing, witnesses, self._tester.results([each], witnesses))
            changes = [bool(now) - before for before, now in zip(self._verdicts(each.target), after, strict=False)]
            if -1 not in changes:
                ranks[each] = sum(changes), -len(each.edit.spans)
        return ranks

    def _verdicts(self, target: Target) -> list[bool]:
        """On the other answers that use it, as it stands."""
        return list(map(self._tester.accepts, target.witnesses, self._tester.unchanged(target, target.witnesses)))


def _tiers(targets: Sequence[Target], names: Sequence[str]) -> Iterator[list[tuple[Target, edits.Edit]]]:
    """The edits, in groups that are equally likely."""
    merged = heapq.merge(*(_edits(target, names) for target in targets), key=lambda each: each[1].cost)
    return (list(tier) for _, tier in groupby(islice(merged, limits.EDITS), lambda each: each[1].cost))


def _edits(target: Target, names: Sequence[str]) -> Iterator[tuple[Target, edits.Edit]]:
    cell = target.statement.cell
    return ((target, edit) for edit in edits.of(target.node, cell.text, names, cell.first_line))


def _compiled(tier: Iterable[tuple[Target, edits.Edit]]) -> Iterator[Candidate]:
    for target, own in groupby(tier, lambda each: each[0]):
        yield from target.candidates([edit for _, edit in own])
