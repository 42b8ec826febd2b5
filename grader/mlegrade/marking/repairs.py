"""A slip in a helper of the student's own is one mistake, however many answers use that helper.

It is shown to be one by a small edit of the helper that puts an answer right and breaks none.
"""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from .. import edits
from ..checks.oracle import Oracle
from ..edits import brackets, constants, factors, functions, indices, names, operators, returns, signs, swaps
from ..edits.tester import Candidate, Target, Tester
from ..execution.script import Substitute
from ..question import Question
from ..submission import usage
from ..submission.definitions import Definition
from ..submission.statements import Statement, is_stub
from .index import AnswerIndex
from .trials import Trial, Trials

# These decide marks, so they are listed here. A family that is added for feedback moves no grade.
_FAMILIES = [
    *(returns.missing, signs.extra, operators.update, operators.caret, factors.extra, operators.operator),
    *(operators.comparison, functions.function, indices.bound, swaps.operands, signs.missing_from_product),
    *(functions.extra_call, indices.index, constants.number, constants.text, brackets.missing, brackets.needless),
    *(names.variable, signs.missing_elsewhere, factors.complement, factors.transpose, factors.power),
    *(factors.missing_two, factors.missing_one),
]
_MOST_EDITS = 300  # of one helper
_MOST_FINALISTS = 8
_MOST_HELPERS = 6
_MOST_LINES = 100  # of a statement that is worth editing
_EFFORT = 5_000  # lines and calls, for one edit on one small call
_EDITABLE = (ast.FunctionDef, ast.ClassDef, ast.Assign)
_COMPUTING = (ast.Call, ast.BinOp, ast.AugAssign, ast.Compare, ast.Subscript, ast.Attribute)


def find(
    index: AnswerIndex, trials: Trials, oracle: Oracle, first: Mapping[Question, Trial]
) -> Iterator[tuple[Substitute, list[Question]]]:
    """Each repair of a helper that several failing answers use, with the answers that it puts right."""
    if sum(bool(trial.failed) for trial in first.values()) < 2:
        return
    users: dict[ast.stmt, tuple[Target, list[Trial]]] = {}
    for trial in first.values():
        if trial.version and not trial.shortcut:
            for helper in helpers(index, trial.question, trial.version.definition):
                users.setdefault(helper.node, (helper, []))[1].append(trial)
    shared = [
        (helper, its_users)
        for helper, its_users in users.values()
        if sum(bool(trial.failed) for trial in its_users) > 1 and helper.name not in index.assignment.roots
    ]
    for helper, its_users in shared[:_MOST_HELPERS]:
        candidates = list(islice(_candidates(trials, oracle, helper, its_users), _MOST_FINALISTS))
        found = [(repair, _put_right(trials, repair, its_users)) for repair in candidates]
        if best := max((each for each in found if each[1]), key=lambda each: len(each[1]), default=None):
            yield best


def helpers(index: AnswerIndex, question: Question, definition: Definition) -> list[Target]:
    """The student's functions, constants and methods that an answer uses, less the other answers."""
    own, outline = index.work.source(question, definition), index.assignment.outline
    methods = {f"{definition.name}.{each}": own.methods[each][0] for each in usage.own_methods(own, question, outline)}
    parts: list[tuple[Statement, ast.stmt, str]] = []
    parts += [(own, node, name) for name, node in methods.items() if name not in outline]
    for statement in index.own_code(definition):
        if statement.names.binds and statement is not own:
            parts.append((statement, statement.node, min(statement.names.binds)))
    found = (target(index, statement, node, name) for statement, node, name in parts if _is_an_attempt(node, statement))
    return list(filter(None, found))


def target(index: AnswerIndex, statement: Statement, node: ast.stmt, name: str) -> Target | None:
    """None unless it is the student's own, and worth editing."""
    program = index.work.program_of(statement)
    is_short = (node.end_lineno or node.lineno) - node.lineno < _MOST_LINES
    if program.path in index.work.given or not is_short or not isinstance(node, _EDITABLE):
        return None
    return Target(statement, node, "" if program is index.work.main else program.path, name)


def _is_an_attempt(node: ast.stmt, statement: Statement) -> bool:
    """Whether it is a constant, a class, or a function that does something with what it is given."""
    function = node.value if isinstance(node, ast.Assign) else node
    if isinstance(function, ast.FunctionDef | ast.Lambda):
        parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
        parts = list(ast.walk(function))
        uses_a_parameter = any(isinstance(each, ast.Name) and each.id in parameters for each in parts)
        return uses_a_parameter and any(isinstance(each, _COMPUTING) for each in parts)
    return isinstance(node, ast.ClassDef) or (statement.names.is_inert and not is_stub(node))


def _candidates(trials: Trials, oracle: Oracle, helper: Target, users: list[Trial]) -> Iterator[Substitute]:
    """The edits with which a call that failed agrees, those that put most answers' calls right first."""
    cell = helper.statement.cell
    found = edits.of(helper.node, cell.text, helper.statement.names.reads, cell.first_line, _FAMILIES)
    candidates = helper.candidates(list(islice(found, _MOST_EDITS)))
    agreeing: Counter[Candidate] = Counter()
    for trial in users:
        calls = [call for call, _ in trial.mismatches if call.known and not call.is_variable]
        if trial.version and calls:
            call = min(calls, key=lambda call: call.observations)
            tester = Tester(trials.runner(trial.version.script), oracle)
            agreeing.update(tester.passing(call, *tester.results(candidates, [call], _EFFORT)))
    trials.worker.close()  # edited code may have left anything behind in it
    for candidate in sorted(agreeing, key=lambda each: (-agreeing[each], each.number)):
        yield Substitute(helper.name, statement=helper.statement, code=helper.with_edit(candidate.edit))


def _put_right(trials: Trials, repair: Substitute, users: list[Trial]) -> list[Question]:
    """The failing answers that pass with a repair. None do if it costs any answer marks."""
    mended = []
    for before in users:
        assert before.version
        after = trials.run(before.version.using(frozenset([repair])), before.checks)
        if after.merit < before.merit:
            return []
        if before.failed and not after.failed:
            mended.append(before.question)
    return mended
