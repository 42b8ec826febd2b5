"""The first step of a class run: who is in the class, what they handed in, and what staff's sheets say.

It changes nothing on the disk, so bad input loses nothing.
"""

from contextlib import closing
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..assignment import Assignment
from ..errors import UsageError
from ..people import Directory, Members, Student, Submission
from ..platforms.base import Choices
from ..render.text import safe
from ..results import Adjustment
from . import adjustments, attempts, extensions, naming, roster, sources
from .download import Downloads, Layout
from .fingerprint import fingerprint
from .inputs import Inputs
from .state import Source, State

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..sandbox.selftest import Policy


class Request(Struct, kw_only=True):
    """What the command line asks for."""

    assignment: Assignment
    paths: list[Path]
    out: Path | None = None
    one: bool = False
    jobs: int | None = None
    policy: "Policy" = "required"
    replace: bool = False
    layout: Layout | None = None
    roster: Path | None = None
    column: str = ""
    group_column: str = ""
    group_pages: bool = False
    adjustments: list[Path] = []
    extensions: list[Path] = []


class Discovery(NamedTuple):
    state: State
    members: dict[str, Members]  # of each submission that this run was given, by its digest
    adjustments: list[tuple[Source, list[tuple[Student, Adjustment]]]]  # of each sheet that is new or has changed
    notices: list[str]


def discover(request: Request, earlier: State) -> Discovery:
    assignment, out = request.assignment, request.out
    if earlier.assignment not in ("", safe(assignment.name)):
        raise UsageError(f"{out} holds the results of {earlier.assignment}; choose another --out")
    rosters = sources.find([], [request.roster], out) if request.roster else sources.find(earlier.rosters, [], out)
    adjusting = sources.find(earlier.adjustments, request.adjustments, out)
    extending = sources.find(earlier.extensions, request.extensions, out)
    all_sheets = [*rosters, *adjusting, *extending]
    ours = [path.resolve() for path in [out, *(sheet.path for sheet in all_sheets)] if path]

    kept = [] if request.replace else earlier.submissions
    given = _given(request, kept, ours)
    members = {submission.digest: submission.members for submission in given}
    submissions, notices = attempts.updated(kept, [replace(each, members={}) for each in given])
    origins = map(sources.Paths(out).whole, {each.origin for each in submissions if each.origin})
    no_part_of_the_course = {*origins, *map(str, ours), *(str(path.resolve()) for path in request.paths)}

    state = State(
        assignment=safe(assignment.name),
        title=assignment.settings.title,
        questions=list(assignment.settings.questions),
        question_choices={name: each.choices for name, each in assignment.settings.questions.items() if each.choices},
        late=assignment.settings.late,
        fingerprint=fingerprint(assignment, request.policy, no_part_of_the_course),
        submissions=submissions,
        roster=roster.read(rosters[0].path) if rosters and rosters[0].must_be_read else earlier.roster,
        choices=_choices(request, earlier.choices),
        rosters=[sheet.taken_in() for sheet in rosters],
        adjustments=[replace(each.source, digest="") if each.must_be_read else each.source for each in adjusting],
    )
    state.roll = roster.enrol(submissions, state.roster, state.choices)
    naming.name(state.roll, earlier.roll)

    directory = cache(partial(Directory, [student for each in state.roll for student in each.students]))
    state.extensions = _extensions(extending, directory, assignment, notices)
    changed = []
    for sheet in filter(lambda sheet: sheet.must_be_read, adjusting):
        found = adjustments.read(sheet.path, directory(), state.questions)
        changed.append((sheet.taken_in(), found.rows))
        notices += found.notices
    return Discovery(state, members, changed, [*_remembered(all_sheets), *notices])


def _given(request: Request, kept: list[Submission], ours: list[Path]) -> list[Submission]:
    paths = sources.Paths(request.out)
    names = {paths.whole(each.origin): each.students[0].name for each in kept if each.origin}
    with closing(Inputs(request.one, ours)) as inputs:
        given = Downloads(inputs, request.assignment.name, request.layout, names).submissions(request.paths)
    for submission in given:
        submission.origin = paths.remembered(submission.origin)
    return given


def _choices(request: Request, earlier: Choices) -> Choices:
    names = [request.assignment.settings.title, safe(request.assignment.name)]
    return Choices(
        names,
        safe(request.column) or earlier.column,
        safe(request.group_column) or earlier.group_column,
        request.group_pages or earlier.group_pages,
    )


def _extensions(
    sheets: list[sources.Found], directory: "Callable[[], Directory]", assignment: Assignment, notices: list[str]
) -> list[Source]:
    """Sheets that are gone come first, so that one which is at hand overrules them."""
    late = assignment.settings.late
    taken_in = []
    dues: dict[str, tuple[Path, datetime]] = {}
    for sheet in sorted(sheets, key=lambda sheet: bool(sheet.digest)):
        source = sheet.taken_in()
        if sheet.is_given and not late:
            raise UsageError(f"{sheet.path} can change nothing, as assignment.toml has no [late] rule")
        if sheet.must_be_read:
            found = extensions.read(sheet.path, directory(), late.due if late else None)
            source = replace(source, dues=found.dues)
            notices += found.notices
        for key, due in source.dues.items() if sheet.digest else ():
            other_path, other_due = dues.setdefault(key, (sheet.path, due))
            if other_due != due:
                who = next((student.name for student in directory().exactly(key)), key)
                raise UsageError(f"{other_path} and {sheet.path} give {who} different dates; keep one of the rows")
        taken_in.append(source)
    return taken_in


def _remembered(sheets: list[sources.Found]) -> list[str]:
    return [
        f"Using {sheet.path}, as before." if sheet.digest else f"{sheet.path} is gone. What it last said still applies."
        for sheet in sheets
        if not sheet.is_given
    ]
