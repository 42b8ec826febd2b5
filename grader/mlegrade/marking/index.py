"""What the text of one submission says about its answers: where each is defined, and what it uses."""

from collections.abc import Collection
from functools import cache

from ..assignment import Assignment
from ..checks.checks import Check
from ..question import Label, Question
from ..results import Place
from ..submission import definitions, selection, shortcuts, usage
from ..submission.definitions import Definition
from ..submission.statements import Statement
from ..submission.work import Work


class AnswerIndex:
    def __init__(self, assignment: Assignment, work: Work, guessable: Collection[str]) -> None:
        """For the `guessable` values a second guess would pay, so only their last assignment is read."""
        self.assignment, self.work, self.is_value = assignment, work, assignment.is_value
        self.definitions = {name: self._find(name, name in guessable) for name in assignment.checked}
        self.shortcut, self.used = cache(self._shortcut), cache(self._used)

    def likeliest(self, question: Question) -> Definition | None:
        """The definition that counts where several do equally badly. None if there is no answer."""
        found = self.definitions[question]
        if len(found) < 2 or self.is_value(question):
            return found[0] if found else None
        return definitions.last_resort(self.work.main, found, len(self.assignment.outline[question] or []))

    def place(self, definition: Definition) -> Place:
        return self.work.main.statements[definition.position].place

    def end(self, definition: Definition) -> int:
        """How many statements have run at an answer's own place."""
        return definition.position + 1 if self.is_value(definition.name) else definition.own_end

    def support(self, definition: Definition) -> list[Statement]:
        """The statements that an answer reads from, at its own place."""
        return self.work.support(definition, self.end(definition))

    def own_code(self, definition: Definition) -> list[Statement]:
        """Its support, less the other answers and whatever it reaches only through them."""
        own = {name for each in self.assignment.checked if each.root == definition.name for name in each.names}
        others = set(self.assignment.roots) - own
        return self.work.support(definition, self.end(definition), others)

    def needs(self, definition: Definition) -> list[Statement]:
        """The statements that bind what an answer reads, or that may fill it in."""
        main = self.work.main
        positions = selection.needed(main, definition, self.end(definition), with_sharers=True) - set(main.stars)
        own = [main.statements[at] for at in sorted(positions)]
        return own + [each for found in self.work.in_modules(own, [definition.name]).values() for each in found]

    def replaceable(self, question: Question, definition: Definition, checks: list[Check]) -> list[Question]:
        """The other answers that follow-through may replace: those that it uses, or that its checks call on the way.

        A blank is filled in only for the questions that come after it.
        """
        if isinstance(question, Label) and not self.work.is_attempted(question):
            return []
        used: set[str] = set(self.used(question, definition))
        if question.method:
            used |= {call.name for check in checks for call in check.calls if call.root == definition.name}
        checked = self.assignment.checked
        earlier = checked[: checked.index(question)]
        return [
            other
            for other in self.assignment.may_build_on(question)
            if other in used and other != definition.name and not self._define_each_other(other, question)
            if other in earlier or self.definitions[other] or self.work.is_attempted(other)
        ]

    def is_hidden_from(self, user: Definition, question: Question) -> bool:
        """Whether an answer's name has been taken for something else where `user` reads it."""
        support = self.support(user)
        return not any(self.work.main.statements[each.position] in support for each in self.definitions[question][:1])

    def used_first(self, questions: list[Question]) -> list[Question]:
        """The same questions, each after those that it uses."""
        ordered: list[Question] = []
        started: set[Question] = set()

        def add(question: Question) -> None:
            if question not in started:
                started.add(question)
                definition = self.likeliest(question)
                for other in questions if definition and len(questions) > 1 else ():
                    if other in self.used(question, definition):
                        add(other)
                ordered.append(question)

        for question in questions:
            add(question)
        return ordered

    def bears_on(self, other: Question, question: Question, checks: list[Check]) -> bool:
        """Whether a question cannot be marked without `other`: it uses that, or shares a helper with it."""
        definition, theirs = self.likeliest(question), self.likeliest(other)
        if not definition:
            return False
        shared = set(self.own_code(definition)) & set(self.own_code(theirs)) if theirs else set()
        return other in self.replaceable(question, definition, checks) or any(not each.names.imports for each in shared)

    def _find(self, question: Question, is_guessable: bool) -> list[Definition]:
        """Those that may count, latest first."""
        work, program, is_value = self.work, self.work.main, self.is_value(question)
        is_text = self.assignment.settings.questions[question].kind != "code"
        found = work.definitions(question, is_value, is_text)
        if found or not len(program):
            return found[:1] if is_guessable else found
        if program.binders(question.root):  # by something that is no definition; running it shows what it ends up as
            may_be_there = not is_value and program.is_filled_in(question)
            may_be_there &= isinstance(work.latest(question), Statement) and not work.is_live
        else:
            may_be_there = not work.latest(question) and selection.binds_unseen(program)
        return [definitions.as_it_ends(program, question.root)] if may_be_there else []

    def _used(self, question: Question, definition: Definition) -> set[Question]:
        return usage.used_answers(self.work, question, definition, self.assignment.checked, self.is_value(question))

    def _define_each_other(self, one: Question, other: Question) -> bool:
        """Two answers that are defined only by each other hold no knowledge between them."""
        checked = self.assignment.checked
        for question, by in ((one, other), (other, one)):
            definition = self.likeliest(question)
            if not definition or by not in usage.defining_answers(self.work, question, definition, checked):
                return False
        return True

    def _shortcut(self, question: Question, definition: Definition, end: int) -> shortcuts.Shortcut | None:
        forbidden = self.assignment.settings.questions[question].forbid
        others = (
            {*self.assignment.roots} - {*question.names} if isinstance(question, Label) else self.assignment.outline
        )
        return shortcuts.find(self.work, question, definition, end, forbidden, others)
