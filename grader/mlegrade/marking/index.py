"""What the text of one submission says about its answers: which definition counts, and what each uses."""

from collections.abc import Collection
from functools import cache

from ..assignment import Assignment
from ..checks.checks import Check
from ..execution.attempt import Reach
from ..execution.versions import Version
from ..question import Question
from ..results import Place
from ..submission import definitions, shortcuts, usage
from ..submission.definitions import Definition
from ..submission.statements import Statement
from ..submission.work import Work
from .readings import Readings


class AnswerIndex:
    """Knows which definition counts for each question, and which statements and other answers it uses."""

    def __init__(self, assignment: Assignment, work: Work, readings: Readings) -> None:
        self._assignment, self._work, self._readings = assignment, work, readings
        self._chosen: dict[str, Definition | None] = {}
        self.is_value = assignment.is_value
        self.shortcut = cache(self._shortcut)
        self.reach = cache(self._reach)
        self.used = cache(self._find_used)

    def options(self, question: Question, may_choose: bool) -> list[Definition]:
        """The definitions to try, in turn. Only the visible checks may choose between them."""
        if may_choose and question not in self._chosen:
            return self._readings.candidates[question]
        counted = self.definition(question)
        return [counted] if counted else []

    def choose(self, question: Question, definition: Definition | None) -> None:
        self._chosen[question] = definition

    def definition(self, question: Question) -> Definition | None:
        if question not in self._chosen and self._readings.candidates[question]:
            return self._readings.last_resort(question)
        return self._chosen.get(question)

    def support(self, definition: Definition, avoiding: Collection[str] = ()) -> list[Statement]:
        """The statements that an answer reads from, at its own place."""
        return self._work.support(definition, self._readings.end(definition), avoiding)

    def replaceable(self, question: Question, definition: Definition, checks: list[Check]) -> list[str]:
        """The other answers that follow-through may replace: those that it uses, or that its checks call on the way."""
        used = self.used(question, definition)
        if "." in question:
            used = used | {call.name for check in checks for call in check.calls if call.root == definition.name}
        allowed = [name for name in self._assignment.may_build_on(question) if name in used and name != definition.name]
        return [name for name in allowed if not self._is_defined_by(name, question)]

    def used_first(self, failing: list[str], stage: Collection[str]) -> list[str]:
        """The stage's questions: those that pass, and then the rest, each after the failing ones that it uses."""
        ordered = [name for name in stage if name not in failing]
        started = set(ordered)

        def add(question: Question) -> None:
            if question not in started:
                started.add(question)
                definition = self.definition(question)
                for other in failing if definition and len(failing) > 1 else ():
                    if other in self.used(question, definition):
                        add(other)
                ordered.append(question)

        for question in sorted(failing, key=self.is_value):  # a slip in a helper can be found only through a function
            add(question)
        return ordered

    def is_called_as_set(self, question: Question) -> bool:
        """Whether it takes the arguments that the question sets, so that the reference's can take the same calls."""
        definition, parameters = self.definition(question), self._assignment.outline[question]
        if not definition or parameters is None:
            return True
        return definitions.takes(self._work.source(question, definition).node, parameters)

    def bears_on(self, other: Question, question: Question, checks: list[Check]) -> bool:
        """Whether a question cannot be marked without `other`: it uses that, or shares a helper with it."""
        definition, theirs = self.definition(question), self.definition(other)
        if other == question or not definition:
            return other == question
        if other in self.replaceable(question, definition, checks):
            return True
        roots = self._assignment.roots
        shared = set(self.support(definition, roots)) & set(self.support(theirs, roots)) if theirs else set()
        return any(not each.names.imports for each in shared)

    def _find_used(self, question: Question, definition: Definition) -> set[str]:
        return usage.used_answers(self._work, question, definition, self._assignment.checked, self.is_value(question))

    def _is_defined_by(self, other: Question, question: Question) -> bool:
        """Two answers that are defined only by each other hold no knowledge between them."""
        definition, outline = self.definition(other), self._assignment.checked
        own = self.definition(question)
        if not definition or not own or question not in usage.defining_answers(self._work, other, definition, outline):
            return False
        return other in usage.defining_answers(self._work, question, own, outline)

    def _shortcut(self, question: Question, definition: Definition, end: int) -> tuple[str, Place] | None:
        forbidden = self._assignment.settings.questions[question].forbid
        return shortcuts.find(self._work, question, definition, end, forbidden, self._assignment.outline)

    def _reach(self, version: Version, name: Question) -> Reach:
        """`name` is a call's, so it may be a class's constructor or one of its unmarked methods."""
        name = Question(name)
        root = name.root
        keep = next((keep for keep in version.script.keeps if keep.name == root), None)
        if not keep:
            return Reach()
        definition = Definition(root, keep.position, max(version.script.positions, default=0) + 1)
        statements = frozenset(self._work.support(definition, definition.own_end, version.pinned))
        own = self._work.source(name, definition)
        others = self._assignment.may_build_on(name) if name in self._assignment.outline else []
        replaceable = {
            self._work.source(other, found)
            for other in others
            if (found := self.definition(other)) and not self._is_defined_by(other, name)
        }
        return Reach(own, statements, frozenset(replaceable - {own}))
