"""Finds one slip of an answer that has two, from what each single edit did to its values.

There are too many pairs of edits to run. But slips in different terms add up, and slips in one product multiply, so
the result of most pairs follows from those of their halves. Only pairs that should give the right values are run.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .. import values
from ..checks.calls import Call
from ..checks.oracle import Oracle
from ..edits.tester import Candidate, Results, Target, Tester
from ..question import Question
from ..values import Numbers
from .observed import as_table

_ENTRIES = 3  # of one result, that are compared
_MOST_PAIRS = 30
_NEAR = 0.05  # the share of the error that a pair may be expected to leave


class TwoSlips:
    def __init__(self, tester: Tester, oracle: Oracle, calls: Sequence[Call], own: Target) -> None:
        self._tester, self._oracle, self._calls, self._own = tester, oracle, calls, own

    def first(self, failing: Call, results: Results, effort: int) -> list[Candidate]:
        """The edits of one slip. `results` are what the failing call gives with each edit."""
        answers = dict(zip(self._calls, self._tester.unchanged(self._own, self._calls), strict=False))
        wrong = [call for call, answer in answers.items() if not self._tester.accepts(call, answer)]
        others = [call for call in wrong if call is not failing and call.name == failing.name]
        if not others or failing not in answers or values.numbers(self._oracle.right(failing).value) is None:
            return []
        panel = [failing, others[-1]]
        found = list(results)
        table = self._table(found, panel, [results, *self._tester.results(found, panel[1:], 10 * effort)])
        own = self._row(panel, [answers[call].value for call in panel])
        is_usable = np.isfinite(table).all(axis=1) & ~_same(table, own)
        found, table = [found[at] for at in np.flatnonzero(is_usable)], table[is_usable]
        with np.errstate(all="ignore"):
            return self._of_a_pair(found, _promising(found, table, own, self._right(panel))) or self._leaving_one(
                found, table, panel
            )

    def _of_a_pair(self, found: list[Candidate], promising: Iterator[tuple[int, int]]) -> list[Candidate]:
        """A place that every likeliest pair of edits that mends the answer has in common."""
        pairs: dict[Candidate, tuple[Candidate, Candidate]] = {}
        for i, j in promising:
            if both := found[i].edit.followed_by(found[j].edit):
                pairs |= dict.fromkeys(found[i].target.candidates([both]), (found[i], found[j]))
            if len(pairs) == _MOST_PAIRS:
                break
        mending = self._tester.mending(list(pairs), self._calls)
        least = min((each.edit.cost for each in mending), default=0)
        likeliest = [pairs[each] for each in mending if each.edit.cost == least]
        for half in sorted(likeliest[0], key=lambda each: (each.edit.cost, each.edit.spans)) if likeliest else ():
            rivals = [[each for each in pair if _overlap(each, half)][:1] for pair in likeliest]
            if all(rivals):
                return [half, *(each for [each] in rivals)]
        return []

    def _leaving_one(self, found: list[Candidate], table: Numbers, panel: list[Call]) -> list[Candidate]:
        """The likeliest edits that leave a known mistake, or a multiple of the right values."""
        found = [found[at] for at in np.flatnonzero(self._is_explained(table, panel))][:_MOST_PAIRS]
        calls = [call for call in self._calls if call.name == panel[0].name]
        table = self._table(found, calls, self._tester.results(found, calls))
        found = [found[at] for at in np.flatnonzero(self._is_explained(table, calls))]
        return [each for each in found if each.edit.cost == found[0].edit.cost]

    def _is_explained(self, table: Numbers, calls: list[Call]) -> Any:
        right, question = self._right(calls), Question(self._own.name)
        factors = table[:, [abs(right).argmax()]] / right[abs(right).argmax()]
        is_explained = _same(table, factors * right) & factors.all(axis=1)
        for known in self._oracle.mistakes(question):
            predicted = [self._oracle.wrong(question, known, call).value for call in calls]
            is_explained |= _same(table, self._row(calls, predicted))
        return is_explained

    def _right(self, calls: list[Call]) -> Numbers:
        return self._row(calls, [self._oracle.right(call).value for call in calls])

    def _row(self, calls: list[Call], given: list[Any]) -> Numbers:
        return np.hstack([self._entries(call, [value])[0] for call, value in zip(calls, given, strict=True)])

    def _table(self, found: list[Candidate], calls: list[Call], results: list[Results]) -> Numbers:
        """A row of numbers for each edit."""
        columns = zip(calls, results, strict=True)
        return np.hstack([self._entries(call, [given.get(each) for each in found]) for call, given in columns])

    def _entries(self, call: Call, given: list[Any]) -> Numbers:
        return as_table(given, np.size(self._oracle.right(call).value))[:, :_ENTRIES]


def _promising(found: list[Candidate], table: Numbers, own: Numbers, right: Numbers) -> Iterator[tuple[int, int]]:
    """The pairs of rows that should come nearest to the right values together."""
    at = abs(own - right).argmax()
    # Two slips in one term multiply what it adds to the rest, and the rest is what an edit that drops the term gives.
    rests = [table[row] for row, each in enumerate(found) if each.edit.change == "a term taken away"]
    misses: dict[tuple[int, int], float] = {}
    for rest in [None, 0 * own, *rests[:4]]:
        # What the other edit must give by itself.
        needed = own + right - table if rest is None else rest + (own - rest) * (right - rest) / (table - rest)
        scale = abs(needed - own) + 1e-12
        rows, others = np.nonzero(abs(needed[:, [at]] - table[:, at]) < _NEAR * scale[:, [at]])
        miss = np.nan_to_num(abs(needed[rows] - table[others]) / scale[rows], nan=0).max(axis=1)
        for row, other, share in zip(*(each[miss < _NEAR].tolist() for each in (rows, others, miss)), strict=True):
            pair = min(row, other), max(row, other)
            misses[pair] = min(round(share, 4), misses.get(pair, 1))
    return iter(sorted(misses, key=lambda pair: (misses[pair], found[pair[0]].edit.cost + found[pair[1]].edit.cost)))


def _same(table: Numbers, rows: Numbers) -> Any:
    return (abs(table - rows) <= 1e-7 * abs(rows)).all(axis=1)


def _overlap(one: Candidate, other: Candidate) -> bool:
    return one.target is other.target and any(
        a.line == b.line and a.start < b.end and b.start < a.end for a in one.edit.spans for b in other.edit.spans
    )
