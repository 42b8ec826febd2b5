"""What Gradescope's image installs, and in which versions."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .. import limits
from ..assignment import SETTINGS, Assignment
from ..errors import AuthorError
from . import kit_requirements

# The image needs these, though the author's own system or Python may not, and then their imports cannot be traced.
_PLATFORM = {"landlock", "pyseccomp", "tomli"}


class Pin(NamedTuple):
    name: str
    line: str
    needed_by: set[str]


def requirements(assignment: Assignment, engine: Mapping[str, bytes], course: Mapping[str, bytes]) -> str:
    """The pins of what this code uses, and each other package that it uses, no newer than the author's own."""
    wanted: set[str] = {canonicalize_name(each.name) for each in kit_requirements.of(assignment, engine, course)}
    pins = read()
    wanted |= _PLATFORM
    if kit_requirements.imports(course) & {*limits.PLOTTING_PACKAGES, "pylab"}:  # so a plot may be marked
        wanted |= set(limits.PLOTTING_PACKAGES)
    others = sorted(wanted - {pin.name for pin in pins})
    while more := {pin.name for pin in pins if pin.needed_by & wanted} - wanted:
        wanted |= more
    lines = [pin.line for pin in pins if pin.name in wanted]
    # Not the author's very version, which may have no build for the image's Python.
    lines += [f"{name}<={_installed_version(assignment, name)}" for name in others]
    return "\n".join(lines) + "\n"


def read() -> list[Pin]:
    pins = []
    for text in Path(__file__).with_name("pins.txt").read_text("utf-8").splitlines():
        if not text.startswith("#"):
            line, _, needed_by = text.partition("# via ")
            pins.append(Pin(Requirement(line.strip()).name, line.strip(), set(needed_by.split(", "))))
    return pins


def _installed_version(assignment: Assignment, name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        is_beside = (assignment.folder / f"{name}.py").is_file()
        cure = f"List {name}.py under files in {SETTINGS}" if is_beside else "Install it first"
        cause = f"it uses {name}, which is not installed here. {cure}."
        raise AuthorError(f"{assignment.folder}: {cause}") from None
