"""What the student gave for each question, and the notes on the file as a whole."""

import platform
import re

from .. import values
from ..assignment import Assignment
from ..errors import SandboxError
from ..faults import digest
from ..feedback import slips
from ..question import Question
from ..results import Place, Response
from ..submission import newer_python
from ..submission.definitions import Definition
from ..submission.statements import Broken, Statement
from ..submission.work import Work, is_function
from .index import AnswerIndex
from .judge import Judgement
from .scoring import behaviour

_MOST_BROKEN = 50
_LONGEST = 6_000  # characters of one answer's code that are kept


def response(assignment: Assignment, work: Work, index: AnswerIndex, judgements: list[Judgement]) -> Response:
    """From a question's judgements, stage by stage. Only `behaviour`, which is for staff, draws on a later stage."""
    question, definition = judgements[0].question, judgements[0].definition
    settings = assignment.settings.questions[question]
    found = Response(str(question), settings.kind, choices=settings.choices)
    if definition:
        source = work.source(question, definition)
        found.place = Place(source.cell.label, (source.part(question) or source.node).lineno)
        others = set(assignment.roots) - {definition.name}
        own = [each for each in index.support(definition, others) if not each.names.imports or each.names.reads_later]
        found.text = "\n\n".join(each.text for each in own if work.program_of(each).path not in work.given)[-_LONGEST:]
    elif piece := work.latest(question):
        found.place, found.text = piece.place, piece.text[:_LONGEST]
    for call, answer in (each for result in judgements[0].own.results for each in result.run.exchanges):
        if call.is_variable and call.root == question and not answer.error:
            if not call.notation:
                found.value = values.show(answer.value)
            elif not call.notation.problem(answer.value):
                found.value = call.notation.show(answer.value)
    if failed := [result for each in judgements for result in each.counted.failed]:
        shortcut = any(each.counted.shortcut for each in judgements)
        found.behaviour = digest(shortcut, behaviour(failed))
    return found


def notes(assignment: Assignment, work: Work, index: AnswerIndex, candidates: dict[str, list[Definition]]) -> list[str]:
    unanswered = [name for name in assignment.checked if not candidates[name]]
    found = slips.unreadable_scratch(
        work, [work.latest(each) for name in unanswered for each in (name, name.partition(".")[0])]
    )
    for question, several in candidates.items():
        statements = [work.main.statements[each.position] for each in several]
        counted = index.definition(question)
        if counted and sum(map(is_function, statements)) > 1:
            places = [str(each.place) for each in reversed(statements[:5]) if is_function(each)]
            which = work.main.statements[counted.position].place
            found.append(f"`{counted.name}` is defined at {' and again at '.join(places)}. The one at {which} counts.")
    return list(dict.fromkeys(found))


def require_new_enough_python(work: Work, index: AnswerIndex, failing: set[str]) -> None:
    """Marks must not be lost over lines that only a newer Python than ours could read."""
    for broken in [broken for program in work.programs for broken in program.broken][:_MOST_BROKEN] if failing else ():
        version = newer_python.version_needed(broken, work.main.document.python)
        if version and any(_touches(broken, question, index) for question in failing):
            needed, ours = ".".join(map(str, version)), platform.python_version()
            raise SandboxError(f"{broken.place} needs Python {needed} or newer, and the grader runs on {ours}")


def _touches(broken: Broken, question: Question, index: AnswerIndex) -> bool:
    definition = index.definition(question)
    support: list[Statement] = index.support(definition) if definition else []
    wanted = {
        question,
        question.partition(".")[0],
        *(name for each in support for name in each.names.reads | each.names.attributes),
    }
    spelt = (
        broken.names if broken.is_definition else set(re.findall(r"\w+", broken.text))
    )  # a loop may fill in anything
    return not wanted.isdisjoint({*spelt, *(name.rpartition(".")[2] for name in spelt)})
