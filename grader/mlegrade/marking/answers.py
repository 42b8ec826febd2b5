"""What the text of one submission says about its answers: which definition counts, and what each uses."""

from collections.abc import Collection
from functools import cache

from ..assignment import Assignment
from ..checks.checks import Check
from ..submission import usage
from ..submission.definitions import Definition
from ..submission.statements import Statement
from ..submission.work import Work
from .attempt import Reach
from .readings import Readings
from .versions import Version


class Answers:
    def __init__(self, assignment: Assignment, work: Work, readings: Readings) -> None:
        self._assignment, self._work, self._readings = assignment, work, readings
        self._chosen: dict[str, Definition | None] = {}
        self.shortcut = cache(self._shortcut)
        self.reach = cache(self._reach)
        self.used = cache(self._find_used)

    def is_value(self, question: str) -> bool:
        return self._assignment.outline[question] is None

    def options(self, question: str, may_choose: bool) -> list[Definition]:
        """The definitions to try, in turn. Only the visible checks may choose between them."""
        if may_choose and question not in self._chosen:
            return self._readings.candidates[question]
        counted = self.definition(question)
        return [counted] if counted else []

    def choose(self, question: str, definition: Definition | None) -> None:
        self._chosen[question] = definition

    def definition(self, question: str) -> Definition | None:
        if question not in self._chosen and self._readings.candidates[question]:
            return self._readings.last_resort(question)
        return self._chosen.get(question)

    def support(self, definition: Definition, avoiding: Collection[str] = ()) -> list[Statement]:
        """The statements that an answer reads from, at its own place."""
        end = definition.position + 1 if self._assignment.outline.get(definition.name, []) is None else definition.place
        return self._work.support(definition, end, avoiding)

    def helpers(self, question: str, definition: Definition, checks: list[Check]) -> list[str]:
        """The other answers that follow-through may replace: those that it uses, or that its checks call on the way."""
        used = self.used(question, definition)
        if "." in question:
            used = used | {call.name for check in checks for call in check.calls if call.root == definition.name}
        allowed = [name for name in self._assignment.helpers(question) if name in used and name != definition.name]
        return [name for name in allowed if not self._is_defined_by(name, question)]

    def helpers_first(self, failing: list[str], stage: Collection[str]) -> list[str]:
        """The stage's questions: those that pass, and then the rest, each after the failing ones that it uses."""
        ordered = [name for name in stage if name not in failing]
        started = set(ordered)

        def add(question: str) -> None:
            if question not in started:
                started.add(question)
                definition = self.definition(question)
                for helper in failing if definition and len(failing) > 1 else ():
                    if helper in self.used(question, definition):
                        add(helper)
                ordered.append(question)

        for question in sorted(failing, key=self.is_value):  # a slip in a helper can be found only through a function
            add(question)
        return ordered

    def bears_on(self, other: str, question: str, checks: list[Check]) -> bool:
        """Whether a question cannot be marked without `other`: it uses that, or shares a helper with it."""
        definition, theirs = self.definition(question), self.definition(other)
        if other == question or not definition:
            return other == question
        if other in self.helpers(question, definition, checks):
            return True
        roots = self._assignment.roots
        shared = set(self.support(definition, roots)) & set(self.support(theirs, roots)) if theirs else set()
        return any(not each.names.imports for each in shared)

    def _find_used(self, question: str, definition: Definition) -> set[str]:
        return usage.used_answers(self._work, question, definition, self._assignment.outline, self.is_value(question))

    def _is_defined_by(self, helper: str, question: str) -> bool:
        """Two answers that are defined only by each other hold no knowledge between them."""
        definition, outline = self.definition(helper), self._assignment.outline
        own = self.definition(question)
        if not definition or not own or question not in usage.defining_answers(self._work, helper, definition, outline):
            return False
        return helper in usage.defining_answers(self._work, question, own, outline)

    def _shortcut(self, question: str, definition: Definition, end: int) -> tuple[str, Statement] | None:
        forbidden = self._assignment.settings.questions[question].forbid
        return usage.shortcut(self._work, question, definition, end, forbidden, self._assignment.outline)

    def _reach(self, version: Version, name: str) -> Reach:
        """`name` is a call's, so it may be a class's constructor or one of its unmarked methods."""
        root = name.partition(".")[0]
        keep = next((keep for keep in version.script.keeps if keep.name == root), None)
        if not keep:
            return Reach()
        definition = Definition(root, keep.position, max(version.script.positions, default=0) + 1)
        statements = frozenset(self._work.support(definition, definition.place, version.pinned))
        own = self._work.source(name, definition)
        helpers = self._assignment.helpers(name) if name in self._assignment.outline else []
        replaceable = {
            self._work.source(helper, found)
            for helper in helpers
            if (found := self.definition(helper)) and not self._is_defined_by(helper, name)
        }
        return Reach(own, statements, frozenset(replaceable - {own}))
