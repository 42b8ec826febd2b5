"""What a results folder remembers. It is enough to publish everything, without the course or the download.

These types are the store's format, so a change that earlier data would not fit needs an upgrade.
"""

from datetime import datetime

from msgspec import Struct, field

from ..assignment import Late
from ..people import Submission
from ..platforms.base import Choices
from ..results import Report
from ..sheets import Sheet


class Source(Struct, omit_defaults=True):
    """A sheet that was given once, and is read again whenever it changes."""

    name: str  # its own among the sheets of its kind
    path: str  # from the results folder
    digest: str = ""  # of the file, when it was last taken in
    dues: dict[str, datetime] = {}  # of a sheet of extensions, by student


class State(Struct, omit_defaults=True):
    assignment: str = ""
    title: str = ""
    questions: list[str] = []
    question_choices: dict[str, dict[str, str]] = {}  # the text of each letter
    late: Late | None = None
    fingerprint: str = ""  # of the checks and the engine in the last run
    submissions: list[Submission] = []  # each student's latest, as the downloads name them
    roll: list[Submission] = []  # the same with the roster's people, and an empty one for each who has none
    roster: Sheet | None = None
    choices: Choices = field(default_factory=Choices)
    rosters: list[Source] = []  # at most one
    adjustments: list[Source] = []
    extensions: list[Source] = []


class Graded(Struct):
    """What the checks made of one submission."""

    report: Report
    work: str  # a digest of the contents of the files; empty if that is not known


class Standing(Struct):
    """A student's marks as they were last published."""

    student: str
    id: str
    score: float | None
    marks: dict[str, float | None]
    late_fraction: float
