"""A class run, in three steps: discover, grade and publish."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from .. import platforms
from ..errors import UsageError
from ..rows import Row
from . import console, grade, handback, moves, output, roster, store
from .discover import Discovery, Request, discover
from .folder import ResultsFolder
from .job import Task
from .output import Output
from .publish import class_files, publish, publish_pages
from .state import Standing
from .upgrade import upgrade


class Run(NamedTuple):
    rows: list[Row]
    given: list[Row]  # of those whose work this run was given


def grade_class(request: Request) -> Run:
    _check_paths(request.paths, request.out)
    with store.opened(request.out) as kept, kept.grading():
        upgrade(kept, request)
        folder = ResultsFolder(kept)

        found = discover(request, folder.state)
        tasks = grade.tasks(folder, found)
        _claim(folder, found, tasks)
        console.notices(found.notices)
        before = moves.begin(kept)
        folder.save(found.state)

        if tasks:
            with console.Progress(len(tasks)) as progress, closing(grade.grade(folder, request, tasks)) as graded:
                for submissions in graded:
                    publish_pages(folder, [student for each in submissions for student in each.students])
                    progress.advance()
        grade.take_in_decisions(folder, request, found)

        rows = publish(folder)
        digests = [folder.submission(student).digest for student in folder.students()]
        if not request.out:
            console.marks(rows)
        unchanged = sum(bool(digest) and digest not in tasks for digest in digests)
        console.summary(rows, unchanged, has_report=bool(request.out))
        if request.out:
            _tell_of_moves(folder, request.out, before, rows)
            _tell_of_files(folder, rows)
        return Run(rows, [row for row, digest in zip(rows, digests, strict=True) if digest in found.members])


def _check_paths(paths: list[Path], out: Path | None) -> None:
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UsageError(f"there is no file or folder {path}")
        if out and out.is_dir() and out.resolve().is_relative_to(path.resolve()):
            is_ours = (out / store.PRIVATE).is_dir() or not any(out.iterdir())
            if out.samefile(path) or not is_ours:
                raise UsageError(f"{out} is part of what is to be graded; give --out a folder of its own")


def _claim(folder: ResultsFolder, found: Discovery, tasks: dict[str, Task]) -> None:
    """Refuse before any work is done, if somebody's own file stands where a result must go."""
    if folder.path:
        graded = [student for each in found.state.roll if each.digest in tasks for student in each.students]
        pages = [page for student in graded for page in output.pages(student)]
        with folder.store.publishing():
            Output(folder.path, folder.store).claim([output.GRADEBOOK, output.REPORT, output.HANDBACK, *pages])


def _tell_of_moves(folder: ResultsFolder, out: Path, before: dict[str, Standing], rows: list[Row]) -> None:
    moved, files = moves.since(before, rows), Output(out, folder.store)
    if before:
        console.moved(moved, rows, output.MOVED_MARKS)
    present = {row.key for row in rows}
    if gone := [standing.student for key, standing in before.items() if key not in present]:
        console.say(f"No longer in the results: {console.names(gone)}.")
    with folder.store.publishing():
        if moved:
            files.write(output.MOVED_MARKS, moves.table(moved))
        else:
            files.remove([output.MOVED_MARKS])
    moves.end(folder.store)


def _tell_of_files(folder: ResultsFolder, rows: list[Row]) -> None:
    names = class_files(folder)
    console.say(f"In {folder.path}: {', '.join(names)} and a folder for each student.")
    used = {student.platform for student in folder.students()}
    state = folder.state
    filled = roster.platform_gradebook(state.roster, state.submissions, state.choices) if state.roster else None
    for platform in platforms.every().values():
        if platform.name in used and platform.advice and not (filled and filled[0] is platform):
            console.say(platform.advice)
    if filled and filled[1].advice:
        console.say(filled[1].advice)
    if undelivered := handback.plainly_named(folder, rows):
        who = console.names([row.student for row in undelivered])
        console.say(f"The platform will not deliver these pages of {output.HANDBACK}, so pass them on yourself: {who}.")
