"""What the zip must be told, since it holds only one assignment of its course."""

from pathlib import Path

import msgspec

from .. import course
from ..assignment import Assignment, Outline

FILE = "manifest.json"


class _Manifest(msgspec.Struct):
    assignment: str
    others: dict[str, Outline]


def encode(assignment: Assignment) -> bytes:
    return msgspec.json.encode(_Manifest(assignment.name, assignment.other_outlines()))


def load(source: Path) -> Assignment:
    """The assignment in an unpacked zip."""
    manifest = msgspec.json.decode((source / FILE).read_bytes(), type=_Manifest)
    assignment = course.load(source / "assignments" / manifest.assignment)
    assignment.other_outlines = manifest.others.copy
    return assignment
