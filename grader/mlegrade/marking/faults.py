"""Where a wrong answer's fault lies. A slip in a helper of the student's own is one mistake, and is charged once."""

import ast

from ..assignment import Assignment
from ..checks.oracle import Oracle
from ..feedback.locate import Fault, Search, Target
from ..feedback.tutor import Tutor
from ..results import Suspect
from ..submission.statements import Statement, is_stub
from ..submission.work import Work, is_function
from .answers import Answers
from .judge import Judgement
from .versions import Mend

_LONGEST = 4_000  # characters of one statement that are worth editing
_MOST_TARGETS = 8


class FaultFinder:
    def __init__(self, assignment: Assignment, work: Work, answers: Answers, oracle: Oracle, mends: list[Mend]) -> None:
        """What it finds in a helper is added to `mends`, with which later questions are marked."""
        self._assignment, self._work, self._answers, self._oracle = assignment, work, answers, oracle
        self._mends = mends
        self._found: dict[str, Fault | None] = {}

    def suspects(self, judgement: Judgement, tutor: Tutor) -> list[Suspect]:
        question, attempt, results = judgement.question, judgement.counted.attempt, judgement.counted.results
        telling = set(tutor.calls([result.check for result in results]))
        mismatches = [each for result in judgement.counted.failed if (each := result.run.mismatch)]
        origins = {call.origin: call for call in telling}  # a check that passes a function makes its calls afresh
        wrong = [
            origins.get(call.origin, call)
            for call, answer in mismatches
            if not (answer.error and answer.error.kind == "signature")
        ]
        if not attempt or not wrong or judgement.runs_wrong_code or self._answers.is_value(question):
            return []
        search = Search(attempt, self._oracle, tutor.calls_up_to(results[-1].check))
        if question in self._found:  # a search that failed on fewer calls would fail on more
            earlier = self._found[question]
            mends = [each for each in earlier.mends if search.mends_all(each)] if earlier else []
            fault = Fault(mends) if mends else None
        else:
            targets = self._targets(judgement)
            smallest = min(wrong, key=lambda call: call.observations)
            fault = self._found[question] = search.run(targets, self._names(targets), smallest) if targets else None
            self._remember_mend(question, fault, targets)
        if search.has_run:
            attempt.discard_worker()
        return fault.suspects() if fault else []

    def _targets(self, judgement: Judgement) -> list[Target]:
        """The answer's own code, and the student's helpers and constants that it uses."""
        question, definition, outline = judgement.question, judgement.definition, self._assignment.outline
        assert definition and judgement.counted.attempt
        own = self._work.source(question, definition)
        mended = {mend.statement for mend in judgement.counted.attempt.version.mends}
        others = set(self._assignment.roots) - {definition.name}
        helpers = [
            each for each in self._answers.support(definition, others) if each is not own and _is_an_attempt(each)
        ]
        targets = []
        for statement in [own, *helpers][:_MOST_TARGETS]:
            program = self._work.program_of(statement)
            is_editable = (
                isinstance(statement.node, ast.FunctionDef | ast.ClassDef | ast.Assign)
                and len(statement.text) <= _LONGEST
            )
            if is_editable and statement not in mended and program.path not in self._work.given:
                name = question if statement is own else min(statement.names.binds, default="")
                siblings = [
                    node
                    for method, (node, _) in statement.methods.items()
                    if f"{definition.name}.{method}" in outline.keys() - {question}
                ]
                spare = [range(node.lineno, (node.end_lineno or node.lineno) + 1) for node in siblings]
                targets.append(
                    Target(statement, "" if program is self._work.main else program.path, name, tuple(spare))
                )
        return targets

    def _names(self, targets: list[Target]) -> list[str]:
        """The globals that the student may have meant."""
        program = self._work.program_of(targets[0].statement)
        read = {name for target in targets for name in target.statement.names.reads}
        return [
            name
            for name, piece in program.latest.items()
            if isinstance(piece, Statement) and "." not in name and (name in read or is_function(piece))
        ][:40]

    def _remember_mend(self, question: str, fault: Fault | None, targets: list[Target]) -> None:
        for mend in fault.mends if fault else ():
            if mend.target.name != question and all(
                each.statement is not mend.target.statement for each in self._mends
            ):
                self._mends.append(Mend(mend.target.statement, mend.code, mend.target.name, question))


def _is_an_attempt(statement: Statement) -> bool:
    """A constant, a class, or a function that does something with what it is given."""
    node = statement.node
    function = node.value if isinstance(node, ast.Assign) else node
    if not isinstance(function, ast.FunctionDef | ast.Lambda):
        return isinstance(node, ast.ClassDef) or (
            isinstance(node, ast.Assign) and statement.names.is_inert and not is_stub(node)
        )
    parameters = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    parts = list(ast.walk(function))
    computes = any(
        isinstance(each, ast.Call | ast.BinOp | ast.AugAssign | ast.Compare | ast.Subscript | ast.Attribute)
        for each in parts
    )
    return computes and any(isinstance(each, ast.Name) and each.id in parameters for each in parts)
