"""Finds the work among the files that were handed in."""

import re
from contextlib import suppress
from posixpath import basename, dirname, join

from .. import limits
from ..assignment import Assignment
from ..errors import SubmissionError
from . import cells
from .files import Files
from .neighbours import CHECKER
from .source import Source
from .work import Work

_CODE_NAME = re.compile(r"\.(ipynb|py)(\s*\(\d+\))?(\.(json|txt))?$", re.IGNORECASE)
_RULE = "it answers the most questions; ties go to a notebook, then the outermost, then the handout's name"
_MOST_CODE = 5 * limits.CODE_CHARACTERS


def choose(files: Files, assignment: Assignment, only: str = "") -> Work:
    """The work to grade. `only` names it, whatever it holds, and the other files can be no more than its helpers."""
    files = {path: data for path, data in files.items() if basename(path) != CHECKER}
    library = _Library(files)
    works: list[Work] = []
    refusals: list[SubmissionError] = []
    for path in [only] if only else _candidates(files, assignment):
        try:
            work = library.work(path, assignment)
            if not only:
                _refuse_other_work(work, assignment)
            works.append(work)
        except _Unrelated as refusal:
            refusals.append(refusal)
        except SubmissionError as refusal:
            refusals.insert(0, refusal)
    attempts = {work: sum(map(work.is_attempted, assignment.outline)) for work in works}
    damaged = [refusal for refusal in refusals if not isinstance(refusal, _Unrelated)]
    if refusals and (not works or (damaged and not any(attempts.values()))):
        raise refusals[0]
    if not works:
        raise SubmissionError(_nothing_to_grade(files, assignment))

    own = {work: sum(map(work.main.has_answer, assignment.outline)) for work in works}

    def preference(work: Work) -> tuple[int, int, bool, int, bool, str]:
        path = work.main.path
        has_other_name = basename(path).rpartition(".")[0] != assignment.name
        return -attempts[work], -own[work], not work.main.is_notebook, path.count("/"), has_other_name, path

    best, *rest = sorted(works, key=preference)
    rivals = [
        work.main.path for work in rest if own[work] and work.main not in best.helpers and _code(work) != _code(best)
    ]
    if rivals:
        best.attention.append(
            f"Several files were worked on. {best.main.path} was graded and not {', '.join(rivals[:5])}, as {_RULE}."
        )
    best.attention += [f"Not graded: {refusal}" for refusal in damaged[:5]]
    best.notes += best.attention
    best.add_remarks()
    return best


class _Unrelated(SubmissionError):
    """Readable code that has nothing of this assignment's."""


class _Library:
    """Reads each file once, and only when it is asked for."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._sources: dict[str, Source] = {}
        self._characters = 0

    def work(self, path: str, assignment: Assignment) -> Work:
        main = self._source(path)
        written = {join(dirname(path), name): data for name, data in main.written.items()}
        files = self._files | written
        reached = [main]
        unread = {path: _module_name(path) for path in files if path.endswith(".py") and path != main.path}
        for source in reached:
            imported = source.imported_modules()
            for other in [other for other, module in unread.items() if module in imported]:
                if unread.pop(other) not in assignment.settings.packages:
                    with suppress(SubmissionError):  # its import will fail, and say why
                        reached.append(Source(other, written[other]) if other in written else self._source(other))
        return Work(main, reached[1:], files, assignment.outline)

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            if self._characters > _MOST_CODE:
                raise SubmissionError(f"There is too much code to read {path}. Hand in only your work.")
            source = self._sources[path] = Source(path, self._files[path])
            self._characters += sum(len(cell.text) for cell in source.cells if cell.is_code)
        return self._sources[path]


def _module_name(path: str) -> str:
    return basename(path.removesuffix(".py").removesuffix("/__init__"))


def _candidates(files: Files, assignment: Assignment) -> list[str]:
    """The notebooks and the modules that could be the work, or failing those, any text that defines an answer."""
    questions = "|".join(assignment.outline)
    mention, definition = (re.compile(pattern.encode()) for pattern in (rf"\b({questions})\b", rf"def ({questions})\("))
    named = [path for path in files if _CODE_NAME.search(path)]
    likely = [
        path
        for path in named
        if ".ipynb" in path.lower() or assignment.name in basename(path).lower() or mention.search(files[path])
    ]
    return (
        likely
        or named
        or [path for path, data in files.items() if not cells.export_kind(data) and definition.search(data)]
    )


def _code(work: Work) -> list[str]:
    return [cell.text for cell in work.main.cells if cell.is_code]


def _refuse_other_work(work: Work, assignment: Assignment) -> None:
    outline, name = assignment.outline, basename(work.main.path)
    fit = max(source.fit(outline) for source in [work.main, *work.helpers])
    if fit >= 0.5:
        return
    for other, other_outline in assignment.other_outlines().items():
        if work.main.fit(other_outline) > max(0.5, fit):
            raise _Unrelated(f"{name} is work for the assignment {other}. Hand in your work for {assignment.name}.")
    if not any(work.definition(question) or work.obstacle(question) for question in outline):
        raise _Unrelated(
            f"{name} has none of this assignment's answers, such as `{assignment.signature(next(iter(outline)))}`. "
            f"Hand in your work for {assignment.name}."
        )


def _nothing_to_grade(files: Files, assignment: Assignment) -> str:
    wanted = f"Hand in {assignment.name}.ipynb or {assignment.name}.py."
    for path, data in files.items():
        if kind := cells.export_kind(data):
            return f"{basename(path)} is a {kind}, which cannot be run. {wanted}"
    if not files:
        return f"The submission is empty. {wanted}"
    return f"There is no notebook or module among {', '.join(map(basename, list(files)[:5]))}. {wanted}"
