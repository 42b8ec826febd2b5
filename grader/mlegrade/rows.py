"""A class's results in brief, as plain data."""

from typing import Literal

from msgspec import Struct

from .results import Diagnosis, Status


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
    mistakes: list[tuple[str, Diagnosis]]  # with the question that showed it
    attention: str  # why a person should look
    submitted: str
    late: bool
    late_fraction: float
    adjusted: bool
