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
from ..submission import statements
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
_COMPUTING = (ast.Call, ast.BinOp, ast.AugAssign, ast.Compare, ast.Subscript, ast.Attribute)


def find(
    index: AnswerIndex, trials: Trials, oracle: Oracle, first: Mapping[Question, Trial]
) -> Iterator[tuple[Substitute, list[Question]]]:
    """Each repair of a helper that several failing answers use, with the answers that it puts right."""
    if sum(bool(trial.failed) for trial in first.values()) < 2:
        return
    users: dict[Statement, list[Trial]] = {}
    for trial in first.values():
        for statement in index.own_code(trial.version.definition) if trial.version and not trial.shortcut else ():
            if statement.names.binds and statement.names.binds.isdisjoint(index.assignment.roots):
                users.setdefault(statement, []).append(trial)
    shared = [
        helper
        for helper, its_users in users.items()
        if sum(bool(each.failed) for each in its_users) > 1 and is_an_attempt(helper.node, helper)
        if is_editable(helper.node) and index.work.program_of(helper).path not in index.work.given
    ]
    for helper in shared[:_MOST_HELPERS]:
        candidates = islice(_candidates(index, trials, oracle, helper, users[helper]), _MOST_FINALISTS)
        found = [(repair, _put_right(trials, repair, users[helper])) for repair in list(candidates)]
        if best := max((each for each in found if each[1]), key=lambda each: len(each[1]), default=None):
            yield best


def is_editable(node: ast.stmt) -> bool:
    is_short = (node.end_lineno or node.lineno) - node.lineno < _MOST_LINES
    return is_short and isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)


def is_an_attempt(node: ast.stmt, statement: Statement) -> bool:
    """Whether it is a constant, a class, or a function that does something with what it is given."""
    function = node.value if isinstance(node, ast.Assign) else node
    if isinstance(function, ast.FunctionDef | ast.Lambda):
        parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
        parts = list(ast.walk(function))
        uses_a_parameter = any(isinstance(each, ast.Name) and each.id in parameters for each in parts)
        return uses_a_parameter and any(isinstance(each, _COMPUTING) for each in parts)
    return isinstance(node, ast.ClassDef) or (statement.names.is_inert and not is_stub(node))


def _candidates(
    index: AnswerIndex, trials: Trials, oracle: Oracle, helper: Statement, users: list[Trial]
) -> Iterator[Substitute]:
    """The edits with which a call that failed agrees, those that put most answers' calls right first."""
    cell, program, name = helper.cell, index.work.program_of(helper), min(helper.names.binds)
    module = "" if program is index.work.main else program.path
    found = edits.of(helper.node, cell.text, helper.names.reads, cell.first_line, _FAMILIES)
    candidates = Target(helper, helper.node, module, name).candidates(list(islice(found, _MOST_EDITS)))
    agreeing: Counter[Candidate] = Counter()
    for trial in users:
        calls = [call for call, _ in trial.mismatches if call.known and not call.is_variable]
        if trial.version and calls:
            call = min(calls, key=lambda call: call.observations)
            tester = Tester(trials.runner(trial.version.script), oracle)
            agreeing.update(tester.passing(call, *tester.results(candidates, [call], _EFFORT)))
    trials.worker.close()  # edited code may have left anything behind in it
    for candidate in sorted(agreeing, key=lambda each: (-agreeing[each], each.number)):
        node = ast.increment_lineno(ast.parse(candidate.edit.text).body[0], helper.node.lineno - 1)
        yield Substitute(name, statement=helper, code=statements.compiled(node, cell.label))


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
