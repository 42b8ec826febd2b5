"""One mistake is charged once: a question that fails is tried again with substitutes for what it uses."""

from collections.abc import Iterator

import numpy as np

from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..execution import standin
from ..execution.script import Shape, Substitute
from ..execution.standin import StandIns
from ..question import Label, Question
from ..submission.definitions import Definition
from .index import AnswerIndex
from .trials import Trial

Substitutes = frozenset[Substitute]


class FollowThrough:
    """Keeps track of how the answers have done so far, and says what to substitute for each."""

    def __init__(self, index: AnswerIndex, oracle: Oracle, stand_ins: StandIns | None) -> None:
        """A student's kit has no `stand_ins`, so it can repair a helper but not lend the reference's answer."""
        self._index, self._oracle, self._stand_ins = index, oracle, stand_ins
        self.wrong: set[Question] = set()  # they have lost marks, or are waiting
        self.tolerated: set[Question] = set()  # they pass, but in an unusual shape, or not in their first version
        self.repairs: dict[Substitute, Question] = {}  # of the student's helpers, each with the question that pays
        self._shapes: dict[Question, Shape] = {}  # of the answers that should give a vector

    def note_shape(self, question: Question, trial: Trial) -> None:
        for call, answer in (result.run.exchanges[0] for result in trial.results if result.run.exchanges):
            if call.name == question and call.known and not call.form_only:
                expected, got = self._oracle.right(call).value, answer.value
                if isinstance(expected, np.ndarray):
                    self._shapes.setdefault(question, standin.shape_of(got))
                is_usual = type(got) is type(expected) and getattr(got, "shape", 0) == getattr(expected, "shape", 0)
                if isinstance(got, list | tuple | np.ndarray) and not is_usual:
                    self.tolerated.add(question)

    def for_wrong(self, definition: Definition, checks: list[Check]) -> list[Substitutes]:
        """Substitutes for what is known to be wrong or unusual, in each shape that the answer may be written for."""
        repairs = self._repairs(checks[0].question, definition)
        used, doubtful = self._used(definition, checks)
        lent: list[dict[Question, Shape]] = [
            {},
            {name: self._shapes.get(name, "array") for name in used if name in self.wrong},
            dict.fromkeys(doubtful, "array"),
            {name: "column" if name in self._shapes else "array" for name in doubtful},
        ]
        return list(dict.fromkeys(filter(None, (repairs | self._lend(each) for each in lent))))

    def for_sound(self, trial: Trial) -> Iterator[tuple[Question, Substitutes]]:
        """Each answer that passes its own checks but may still be why this one fails, with the substitutes to try."""
        is_a_guess = self._index.is_value(trial.question) and not trial.errors  # which must not get a second
        if not trial.version or is_a_guess or isinstance(trial.question, Label):  # whose marks are the old tool's
            return
        repairs = self._repairs(trial.question, trial.version.definition)
        used, doubtful = self._used(trial.version.definition, trial.checks)
        for name in [name for name in used if name not in doubtful]:
            yield name, repairs | self._lend(dict.fromkeys([*doubtful, name], "array"))

    def waits_on(self, trial: Trial) -> list[Question]:
        """The other answers that may be why a trial fails. A kit cannot rule out those of an unusual shape."""
        if not trial.version or not trial.failed or trial.shortcut:
            return []
        doubtful = self.wrong - trial.lent if self._stand_ins else self.wrong | self.tolerated
        used = self._index.replaceable(trial.question, trial.version.definition, trial.checks) if doubtful else []
        return [name for name in used if name in doubtful]

    def _used(self, definition: Definition, checks: list[Check]) -> tuple[list[Question], list[Question]]:
        """The answers that may be lent to this one, and those of them for which that costs nothing."""
        index, question = self._index, checks[0].question
        used = index.replaceable(question, definition, checks) if self._stand_ins else []
        costless = self.wrong | self.tolerated
        if not index.is_value(question):
            costless |= {
                name for name in used if not isinstance(name, Label) and index.is_hidden_from(definition, name)
            }
        return used, [name for name in used if name in costless]

    def _repairs(self, question: Question, definition: Definition) -> Substitutes:
        others = [repair for repair, charged in self.repairs.items() if charged != question]
        return frozenset(repair for repair in others if repair.statement in self._index.support(definition))

    def _lend(self, shapes: dict[Question, Shape]) -> Substitutes:
        """A class that is wrong or missing as a whole is lent method by method."""
        lent: dict[Question, Shape] = {}
        for name, shape in shapes.items():
            assert self._stand_ins
            is_whole = not name.method or not self._index.work.main.binders(name.root)
            lent |= dict.fromkeys((is_whole and self._stand_ins.methods(name.root)) or [name], shape)
        return frozenset(Substitute(name, shape) for name, shape in lent.items())
