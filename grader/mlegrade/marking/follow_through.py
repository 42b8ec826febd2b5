"""One mistake is charged once: a question that fails is run again with what it uses put right.

Another answer is replaced by the reference's version, which is called a pin. A slip in a helper of the student's
own is put right by the edit that was found for it, which is called a mend.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..checks.oracle import Oracle
from ..execution import standin
from ..execution.versions import Habit, Mend, Pin, Version
from ..question import Question
from .index import AnswerIndex
from .trials import Bench, Task, Trial


@dataclass
class Standing:
    """How the answers have done so far. Each question is decided in the light of it, so their order matters."""

    wrong: set[str] = field(default_factory=set)  # they have lost marks, or are waiting
    odd: set[str] = field(default_factory=set)  # they pass, but in a tolerated shape, or not just as they stand
    habits: dict[str, Habit] = field(default_factory=dict)
    mends: list[Mend] = field(default_factory=list)

    def note_shape(self, question: Question, trial: Trial, oracle: Oracle) -> None:
        for call, answer in (result.run.exchanges[0] for result in trial.results if result.run.exchanges):
            was_compared = bool(call.known) and not call.form_only
            if call.name == question and isinstance(answer.value, list | tuple | np.ndarray):
                self.habits.setdefault(question, standin.habit(answer.value))
                if was_compared and not _same_shape(answer.value, oracle.right(call).value):
                    self.odd.add(question)


class FollowThrough:
    def __init__(self, index: AnswerIndex, bench: Bench, standing: Standing, is_kit: bool) -> None:
        """A student's kit has no reference, so it can mend but not pin."""
        self._index, self._bench, self._standing, self._is_kit = index, bench, standing, is_kit

    def may_explain(self, task: Task) -> bool:
        """Whether something that the answer uses is already known to be wrong."""
        return bool(self._mends(task) or (not self._is_kit and self.wrong_used(task)))

    def wrong_used(self, task: Task) -> list[str]:
        """A kit counts the odd ones too, as it cannot find out whether they are to blame."""
        doubtful = self._standing.wrong | self._standing.odd if self._is_kit else self._standing.wrong
        return [name for name in self._index.replaceable(*task) if name in doubtful]

    def best(self, task: Task, own: list[Trial]) -> Trial | None:
        """The best that these readings of the work do with help. None if there is no help to give."""
        trials = []
        for trial in self._trials(task, own):
            if not trial.failed:
                return trial
            if self._may_be_shown(trial):
                trials.append(trial)
        return max(trials, key=lambda trial: trial.merit, default=None)

    def _trials(self, task: Task, own: list[Trial]) -> Iterator[Trial]:
        mends = self._mends(task)
        for reading in own:
            if not reading.attempt:
                continue
            for pins in dict.fromkeys(self._pins(task, reading, is_first=reading is own[0])):
                version = Version(reading.attempt.version.script, pins, mends)
                if pins or mends:
                    yield self._bench.run(task, version, reading.end)
                    if any(each.was_given_columns for each in self._bench.attempt(version).stand_ins.values()):
                        columns = frozenset(Pin(pin.name, "column") for pin in pins)
                        yield self._bench.run(task, version._replace(pins=columns), reading.end)

    def _pins(self, task: Task, reading: Trial, is_first: bool) -> Iterator[frozenset[Pin]]:
        """What to replace, in three tiers."""
        # 1. Nothing, so that the mends are tried alone.
        yield frozenset()
        if self._is_kit:
            return
        used, standing = self._index.replaceable(*task), self._standing
        # 2. The wrong answers, by versions that give the same shapes: a `gradient` that gave a list still does.
        yield frozenset(Pin(name, standing.habits.get(name, "array")) for name in used if name in standing.wrong)
        # 3. Those that pass too, by plain versions: a `predict` that gives a column may break a sum that uses it.
        # Had they been left blank they would be replaced, and an attempt must not score less than a blank.
        # A variable that has a value is a guess, though, and replacing sound answers would give it a second one.
        is_a_guess = self._index.is_value(task.question) and not reading.errors
        doubtful = used if is_first and not is_a_guess else standing.wrong | standing.odd
        yield frozenset(Pin(name, "array") for name in used if name in doubtful)

    def _mends(self, task: Task) -> frozenset[Mend]:
        """Those in its helpers that have been charged to other questions."""
        others = [mend for mend in self._standing.mends if mend.charged_to != task.question]
        return frozenset(mend for mend in others if mend.statement in self._index.support(task.definition))

    def _may_be_shown(self, trial: Trial) -> bool:
        """The code of a visible check that fails could print the right value of a variable that it was lent."""
        return trial.results[0].check.visibility != "visible" or not any(map(self._index.is_value, trial.pinned))


def _same_shape(got: Any, expected: Any) -> bool:
    return type(got) is type(expected) and getattr(got, "shape", None) == getattr(expected, "shape", None)
