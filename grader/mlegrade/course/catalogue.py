"""A course is a folder with `assignments/` and `reference/`. This finds the course, and the assignments in it."""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from ..assignment import BUILT_IN, PACKAGE, SETTINGS, Assignment, Outline
from ..errors import AuthorError, UsageError
from . import folder


def built_in_course() -> Path:
    checkout = PACKAGE.parents[1]
    is_checkout = PACKAGE.parent.name == "grader" and _is_course(checkout)
    return checkout if is_checkout else PACKAGE / BUILT_IN


def current_course() -> Path:
    here = Path.cwd()
    return next(filter(_is_course, [here, *here.parents]), None) or built_in_course()


def assignment_paths(course: Path) -> list[Path]:
    """The folder of each of a course's assignments."""
    return sorted(path.parent for path in course.glob(f"assignments/*/{SETTINGS}"))


def find(name: str) -> Assignment:
    """The assignment with this name in the current course, or at this path."""
    paths = {path.name: path for path in assignment_paths(current_course())}
    if name in paths:
        return load(paths[name])
    if Path(name, SETTINGS).is_file():
        return load(Path(name).resolve())
    raise UsageError(f"there is no assignment {name!r}; this course has {', '.join(paths)}")


def load(path: Path) -> Assignment:
    assignment = folder.read(path.absolute())  # checks run from within it
    assignment.other_outlines = partial(_other_outlines, assignment.course, assignment.name)
    return assignment


def _is_course(path: Path) -> bool:
    return (path / "reference").is_dir() and bool(assignment_paths(path))


@cache
def _other_outlines(course: Path, own: str) -> dict[str, Outline]:
    outlines = {}
    for path in assignment_paths(course):
        with suppress(AuthorError):  # one still being written must not stop this one
            if path.name != own:
                outlines[path.name] = load(path).outline
    return outlines
