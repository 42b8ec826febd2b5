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
        self.unusual: set[Question] = set()  # they pass, but in another shape than the reference's, or only with help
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
                    self.unusual.add(question)

    def free_substitutes(self, definition: Definition, checks: list[Check]) -> list[Substitutes]:
        """Substitutes that cost nobody marks, in each shape that the answer may have been written for."""
        repairs, free = self._repairs(checks[0].question, definition), self._free_to_lend(definition, checks)
        in_own_shapes = {name: self._shapes.get(name, "array") for name in free if name in self.wrong}
        as_arrays: dict[Question, Shape] = dict.fromkeys(free, "array")
        as_columns: dict[Question, Shape] = {name: "column" if name in self._shapes else "array" for name in free}
        choices = [repairs, *(repairs | self._lend(each) for each in (in_own_shapes, as_arrays, as_columns))]
        return list(dict.fromkeys(filter(None, choices)))

    def possible_clashes(self, trial: Trial) -> Iterator[tuple[Question, Substitutes]]:
        """Each answer that passes its own checks but may still be why this one fails, with the substitutes to try."""
        if not trial.version or not self._stand_ins or isinstance(trial.question, Label):  # the old tool has no clashes
            return
        if self._index.is_value(trial.question) and not trial.errors:  # it must not get a second guess
            return
        definition = trial.version.definition
        repairs, free = self._repairs(trial.question, definition), self._free_to_lend(definition, trial.checks)
        for name in self._replaceable(definition, trial.checks):
            if name not in free:
                yield name, repairs | self._lend(dict.fromkeys([*free, name], "array"))

    def waits_on(self, trial: Trial) -> list[Question]:
        """The other answers that may be why a trial fails. A kit cannot rule out the unusual ones."""
        suspected = self.wrong - trial.lent if self._stand_ins else self.wrong | self.unusual
        if not suspected or not trial.version or not trial.failed or trial.shortcut:
            return []
        return [name for name in self._replaceable(trial.version.definition, trial.checks) if name in suspected]

    def _replaceable(self, definition: Definition, checks: list[Check]) -> list[Question]:
        """An answer that pays for a helper's slip must not escape it by way of another that has the helper repaired."""
        index, question = self._index, checks[0].question
        paid_for = {repair.statement for repair, payer in self.repairs.items() if payer == question}

        def hides_the_slip(other: Question) -> bool:
            theirs = index.likeliest(other)
            return bool(theirs and other not in self.wrong and paid_for.intersection(index.support(theirs)))

        return [other for other in index.replaceable(question, definition, checks) if not hides_the_slip(other)]

    def _free_to_lend(self, definition: Definition, checks: list[Check]) -> list[Question]:
        """Those that are wrong or unusual, or whose name a function finds taken for something else."""
        index = self._index
        used = self._replaceable(definition, checks) if self._stand_ins else []
        rebindable = (
            [] if index.is_value(checks[0].question) else [each for each in used if not isinstance(each, Label)]
        )
        free = self.wrong | self.unusual | {name for name in rebindable if index.is_hidden_from(definition, name)}
        return [name for name in used if name in free]

    def _repairs(self, question: Question, definition: Definition) -> Substitutes:
        others = [repair for repair, payer in self.repairs.items() if payer != question]
        return frozenset(repair for repair in others if repair.statement in self._index.support(definition))

    def _lend(self, shapes: dict[Question, Shape]) -> Substitutes:
        """A class that is wrong or missing as a whole is lent method by method."""
        lent: dict[Question, Shape] = {}
        for name, shape in shapes.items():
            assert self._stand_ins
            is_whole = not name.method or not self._index.work.main.binders(name.root)
            lent |= dict.fromkeys((is_whole and self._stand_ins.methods(name.root)) or [name], shape)
        return frozenset(Substitute(name, shape) for name, shape in lent.items())
