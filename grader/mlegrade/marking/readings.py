"""The scripts with which an answer may be marked: as things stood at its own place, or as the file ends.

Every answer is first tried with one quick script that they all share. Only one that fails there is tried with others.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from ..assignment import Assignment
from ..execution.versions import Keep, Script
from ..question import Question
from ..submission import definitions, selection
from ..submission.definitions import Definition
from ..submission.statements import Statement
from ..submission.work import Work


class Readings:
    def __init__(self, assignment: Assignment, work: Work, called: Mapping[str, Collection[str]]) -> None:
        """`called` has the questions to be marked, each with the other answers that its checks call."""
        self._assignment, self._work, self._called = assignment, work, called
        self._program, self._is_value = work.main, assignment.is_value
        self._needs: dict[tuple[Definition, int], set[int]] = {}
        self.candidates = {question: self._candidates(question) for question in assignment.checked}

    def last_resort(self, question: Question) -> Definition:
        """The definition that counts if none passes the visible checks."""
        arity = len(self._assignment.outline[question] or [])
        return definitions.last_resort(self._program, self.candidates[question], arity)

    def first(self, question: Question, definition: Definition) -> Script:
        keep = self._keep(question, definition)
        if keep.is_value and not self._is_self_contained(question, definition):
            return self.thorough(question, definition, definition.position + 1)
        if keep in self._shared.keeps:
            return self._shared
        return self._quick([(question, definition), *self._also_called(question)])

    def thorough(self, question: Question, definition: Definition, end: int) -> Script:
        """Everything above `end` that could matter. A value is then read at `end`."""
        answers = [(question, definition), *self._also_called(question)]
        slow = [name for name in self._assignment.packages if name != "numpy"]
        positions = set[int]().union(
            *(selection.everything(self._program, each, max(end, each.position + 1), slow) for _, each in answers)
        )
        keeps = {self._keep(*answer) for answer in answers[1:]}
        own = self._keep(question, definition)
        keeps.add(own._replace(position=end - 1) if own.is_value else own)
        return Script(frozenset(positions), frozenset(keeps), is_thorough=True)

    def end(self, definition: Definition) -> int:
        """How many statements have run when an answer is first read."""
        return definition.position + 1 if self._is_value(definition.name) else definition.own_end

    def ends(self, definition: Definition) -> list[int]:
        """The places at which a function may be marked: its cell, its check cell, and the end of the file."""
        if self._work.is_live:
            return [len(self._program)]
        return sorted({definition.own_end, definition.checked_at or definition.own_end, len(self._program)})

    def could_differ(self, definition: Definition, one: Script, other: Script, by_names_only: bool) -> bool:
        """Whether `other` could give a function other results than `one` has."""
        statements = self._program.statements
        involved = selection.involved(self._program, definition, len(self._program))
        if (one.positions ^ other.positions) & involved:
            return True
        if by_names_only:
            return False
        if self._work.modules and other.is_thorough and not one.is_thorough:
            return True
        is_active = any(not statements[at].names.is_inert for at in other.positions - one.positions)
        return is_active or not selection.is_self_contained(self._program, involved, self._pure_packages)

    def is_reached_later(self, definition: Definition) -> bool:
        """Whether code between a value's assignment and its check cell has a way to change it in place."""
        return max(selection.involved(self._program, definition, definition.own_end)) > definition.position

    def needs(self, definition: Definition) -> list[Statement]:
        """The statements that bind what an answer reads, or that may fill it in."""
        positions = selection.needed(self._program, definition, self.end(definition), with_sharers=True) - set(
            self._program.stars
        )
        own = [self._program.statements[at] for at in sorted(positions)]
        return own + [
            each for statements in self._work.in_modules(own, [definition.name]).values() for each in statements
        ]

    @cached_property
    def _shared(self) -> Script:
        """For the latest definition of each answer. A class has the one that its first method asks for."""
        answers: dict[str, tuple[str, Definition]] = {}
        for asked, others in self._called.items():
            for question in [asked, *others]:
                for definition in self.candidates[question][:1]:
                    if not self._is_value(question) or self._is_self_contained(question, definition):
                        answers.setdefault(definition.name, (question, definition))
        return self._quick(list(answers.values()))

    def _quick(self, answers: list[tuple[str, Definition]]) -> Script:
        positions = set[int]().union(*(self._needed(*answer) for answer in answers))
        return Script(frozenset(positions), frozenset(self._keep(*answer) for answer in answers))

    def _needed(self, question: Question, definition: Definition) -> set[int]:
        is_value, end = self._is_value(question), self.end(definition)
        if (definition, end) not in self._needs:
            self._needs[definition, end] = selection.needed(self._program, definition, end, with_sharers=is_value)
        return self._needs[definition, end]

    def _also_called(self, question: Question) -> Iterator[tuple[str, Definition]]:
        root = question.partition(".")[0]
        for other in self._called.get(question, ()):
            if self.candidates[other] and other.partition(".")[0] != root:
                yield other, self.last_resort(other)

    def _candidates(self, question: Question) -> list[Definition]:
        is_text = self._assignment.settings.questions[question].kind != "code"
        found = self._work.definitions(question, self._is_value(question), is_text)
        name, program = question.partition(".")[0], self._program
        if found or not len(program):
            return found
        is_bound = bool(program.binders(name))
        if is_bound:  # by something that is no definition; running it shows what the name ends up as
            may_be_there = not self._is_value(question) and program.is_filled_in(question)
            may_be_there &= isinstance(self._work.latest(question), Statement) and not self._work.is_live
        else:
            may_be_there = not self._work.latest(question) and selection.binds_unseen(program)
        return [definitions.as_it_ends(program, name)] if may_be_there else []

    def _is_self_contained(self, question: Question, definition: Definition) -> bool:
        """Whether the quick script is sure to give a value what running everything would. It gets only one reading."""
        is_code = self._assignment.settings.questions[question].kind == "code"
        packages = self._pure_packages if is_code else ()
        is_assigned = definition.name in self._program.statements[definition.position].names.binds
        return is_assigned and selection.is_self_contained(self._program, self._needed(question, definition), packages)

    @cached_property
    def _pure_packages(self) -> list[str]:
        return [*self._assignment.packages, "math", "selfcheck"]

    def _keep(self, question: Question, definition: Definition) -> Keep:
        return Keep(definition.position, definition.name, self._is_value(question))
