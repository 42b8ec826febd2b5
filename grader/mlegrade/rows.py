"""A class's results in brief, as plain data."""

from typing import Literal

from msgspec import Struct

from .faults import Fault
from .results import Status


class Row(Struct):
    """One student's line in a class's gradebook and report."""

    student: str
    id: str
    email: str
    group: str
    folder: str
    status: Literal[Status, "missing", "unmarked"]
    score: float | None
    max_score: float
    marks: dict[str, tuple[float | None, float]]  # each question's score and maximum
    faults: list[Fault]
    attention: str  # why a person should look
    submitted: str
    late: bool
    late_fraction: float
    adjusted: bool
    key: str = ""  # the student's, until the next run
    outdated: bool = False  # graded with earlier checks, whose questions may differ


class RunChanges(Struct, omit_defaults=True):
    """What one run changed in the gradebook."""

    at: str
    given: list[str]  # the names of its downloads and sheets
    moved: list[str] = []  # each a student, and their marks before and after
    new: list[str] = []
    gone: list[str] = []
    renamed: list[str] = []
