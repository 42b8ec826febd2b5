"""Which other answers an answer's code uses."""

from collections.abc import Collection

from ..question import Label, Question
from . import selection
from .definitions import Definition
from .statements import Statement
from .work import Work, is_function


def used_answers(
    work: Work, question: Question, definition: Definition, questions: Collection[Question], is_value: bool
) -> set[Question]:
    """The other questions whose answers this one uses, directly or not. A value uses what may have filled it in."""
    used = _mentioned(work, question, definition, work.support(definition, definition.own_end), questions)
    if is_value:
        main = work.main
        positions = selection.needed(main, definition, definition.own_end, with_sharers=True)
        # Of those below it, only what changes it: `print(mu, sd)` does not make `sd` a part of `mu`.
        sharers = {at: main.statements[at] for at in positions}
        fillers = [each for at, each in sharers.items() if at <= definition.position or _calls_on(each, question)]
        used |= _mentioned(work, question, definition, fillers, questions)
    return used


def defining_answers(
    work: Work, question: Question, definition: Definition, questions: Collection[Question]
) -> set[Question]:
    """Those that its own code calls. It may read a variable without being defined by what computed that."""
    data = {name for name, each in work.main.latest.items() if isinstance(each, Statement) and not is_function(each)}
    found = work.support(definition, len(work.main), data - set(questions))
    return _mentioned(work, question, definition, found, questions)


def _calls_on(statement: Statement, name: str) -> bool:
    """Whether it may change the variable in place, as `name.append(...)` or `name[0] = ...` does."""
    is_method_call = not statement.names.assigns and any(path.startswith(f"{name}.") for path in statement.names.paths)
    return is_method_call or name in statement.names.changes


def _mentioned(
    work: Work, question: Question, definition: Definition, found: list[Statement], questions: Collection[Question]
) -> set[Question]:
    source = work.source(question, definition)
    records = [each.names for each in found if each is not source or not question.method]
    methods = own_methods(source, question, ())
    records += [source.methods[name][1] for name in methods]
    read = {name for names in records for name in names.reads}
    attributes = {name for names in records for name in names.attributes}
    if work.modules:  # as in `tools.heads`, or `from tools import heads as count`
        read |= attributes | {module.rpartition(".")[2] for names in records for module in names.modules}
    if question.method:
        read.add(definition.name)
    used: set[Question] = set()
    for other in set(questions) - {question}:
        if isinstance(other, Label):
            is_deleted = any(name in read and not work.main.binders(name) for name in other.names)
            if is_deleted or any(each in found for each in work.main.answers(other)):
                used.add(other)
        elif other.root in read and other.method in {"", "__init__", *attributes}:
            used.add(other)
    return used


def own_methods(statement: Statement, question: Question, avoiding: Collection[str]) -> list[str]:
    """A method, the constructor, and the methods of its class that they call. For any other question, none."""
    name, method = question.root, question.method
    reached = [each for each in dict.fromkeys([method, "__init__"]) if method and each in statement.methods]
    for current in reached:
        called = statement.methods[current][1].attributes & statement.methods.keys()
        reached += [each for each in sorted(called) if each not in reached and f"{name}.{each}" not in avoiding]
    return reached
