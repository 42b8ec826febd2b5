"""Where a wrong answer's fault lies. A slip in a helper of the student's own is one mistake, and is charged once."""

import ast

from ..assignment import Assignment
from ..checks.calls import Call
from ..checks.checks import Check
from ..checks.oracle import Oracle
from ..execution.versions import Mend, Version
from ..feedback.locate import Located, Search, Target
from ..feedback.tutor import Tutor
from ..question import Question
from ..results import Suspect
from ..submission import usage
from ..submission.definitions import Definition
from ..submission.statements import Statement, is_stub
from ..submission.work import Work, is_function
from .follow_through import Standing
from .index import AnswerIndex
from .judge import Judgement

_MOST_LINES = 100  # of a function that is worth editing
_MOST_TARGETS = 8
_MOST_NAMES = 40
_COMPUTING = (ast.Call, ast.BinOp, ast.AugAssign, ast.Compare, ast.Subscript, ast.Attribute)


class FaultFinder:
    """Searches each of one submission's wrong answers for the part that one small edit mends."""

    def __init__(
        self,
        assignment: Assignment,
        work: Work,
        index: AnswerIndex,
        oracle: Oracle,
        checks: list[Check],
        standing: Standing,
    ) -> None:
        self._assignment, self._work, self._index, self._oracle = assignment, work, index, oracle
        self._checks, self._standing = checks, standing
        self._found: dict[str, Located | None] = {}

    def suspects(self, judgement: Judgement, tutor: Tutor) -> list[Suspect]:
        question, attempt = judgement.question, judgement.counted.attempt
        mismatches = judgement.counted.mismatches
        wrong = [call for call, answer in mismatches if not (answer.error and answer.error.kind == "signature")]
        if not attempt or not judgement.definition or not wrong or self._index.is_value(question):
            return []
        if (self._index.used(question, judgement.definition) - attempt.version.pinned) & self._standing.wrong:
            return []  # an edit here might only make up for the other answer's mistake
        search = Search(attempt, self._oracle, tutor.calls_up_to(judgement.counted.results[-1].check))
        if question in self._found:  # a search that failed on fewer calls would fail on more
            earlier = self._found[question]
            mends = [each for each in earlier.edits if search.mends_all(each)] if earlier else []
            located = earlier._replace(edits=mends) if earlier and mends else None
        else:
            targets = self._targets(judgement, attempt.version)
            smallest = min(wrong, key=lambda call: call.observations)
            located = self._found[question] = search.run(targets, self._names(targets), smallest) if targets else None
        if search.has_run:
            attempt.discard_worker()
        return located.suspects() if located else []

    def mends(self, question: Question) -> list[Mend]:
        """The edits that were found for a question in helpers that have no mend yet."""
        located, mended = self._found.get(question), {mend.statement for mend in self._standing.mends}
        found: dict[Statement, Mend] = {}
        for target, _, code in located.edits if located else ():
            if target.name != question and target.statement not in mended:
                found.setdefault(target.statement, Mend(target.statement, code, target.name, question))
        return list(found.values())

    def _targets(self, judgement: Judgement, version: Version) -> list[Target]:
        """The answer's own code, and the student's helpers and constants that it uses."""
        question, definition, outline = judgement.question, judgement.definition, self._assignment.outline
        assert definition
        own = self._work.source(question, definition)
        helpers = [each for each in self._own_support(definition) if each is not own and each.names.binds]
        mended = {mend.helper for mend in version.mends}
        parts = [(own, own.part(question), str(question))]
        for method in usage.own_methods(own, question, outline):
            if f"{definition.name}.{method}" not in outline:  # another question's is that question's affair
                parts.append((own, own.methods[method][0], f"{definition.name}.{method}"))
        parts += [(each, each.node, min(each.names.binds, default="")) for each in helpers]
        targets = []
        for statement, node, name in parts:
            program = self._work.program_of(statement)
            if not node or not _is_editable(node) or name in mended or program.path in self._work.given:
                continue
            module = "" if program is self._work.main else program.path
            if name == question:
                targets.append(Target(statement, node, module, name))
            elif _is_an_attempt(node, statement):
                targets.append(Target(statement, node, module, name, self._witnesses(statement, judgement, version)))
        return targets[:_MOST_TARGETS]

    def _own_support(self, definition: Definition) -> list[Statement]:
        return self._index.support(definition, set(self._assignment.roots) - {definition.name})

    def _witnesses(self, helper: Statement, judgement: Judgement, version: Version) -> list[Call]:
        """A few calls of each other function that uses the helper, from checks that are no more secret."""
        visibility = judgement.counted.results[0].check.visibility
        loaded = {keep.name for keep in version.script.keeps if not keep.is_value} - version.pinned
        found: dict[str, list[Call]] = {}
        for check in self._checks:
            definition = self._index.definition(check.question)
            is_usable = check.visibility == visibility and not check.hides_errors and not check.author_error
            if is_usable and check.question != judgement.question and definition and definition.name in loaded:
                found.setdefault(check.question, check.calls[:3] if helper in self._own_support(definition) else [])
        return [call for calls in found.values() for call in calls]

    def _names(self, targets: list[Target]) -> list[str]:
        """The globals that the student may have meant, their functions first."""
        latest = self._work.program_of(targets[0].statement).latest
        read = {name for target in targets for name in target.statement.names.reads}
        sound = {name: piece for name, piece in latest.items() if isinstance(piece, Statement) and "." not in name}
        functions = [name for name, piece in sound.items() if is_function(piece) and not piece.names.imports]
        libraries = [name for name in ("np", "numpy", "math") if name in sound]
        return list(dict.fromkeys([*libraries, *functions, *sorted(read & sound.keys())]))[:_MOST_NAMES]


def _is_editable(node: ast.stmt) -> bool:
    is_short = (node.end_lineno or node.lineno) - node.lineno < _MOST_LINES
    return is_short and isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)


def _is_an_attempt(node: ast.stmt, statement: Statement) -> bool:
    """A constant, a class, or a function that does something with what it is given."""
    function = node.value if isinstance(node, ast.Assign) else node
    if isinstance(function, ast.FunctionDef | ast.Lambda):
        parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
        parts = list(ast.walk(function))
        uses_a_parameter = any(isinstance(each, ast.Name) and each.id in parameters for each in parts)
        return uses_a_parameter and any(isinstance(each, _COMPUTING) for each in parts)
    return isinstance(node, ast.ClassDef) or (statement.names.is_inert and not is_stub(node))
