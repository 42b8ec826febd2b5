"""What grading found, as plain data. Renderers choose the layout."""

from typing import Literal, get_args

from msgspec import Struct

FORMAT_VERSION = 1

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
VISIBILITIES: tuple[Visibility, ...] = get_args(Visibility)  # from soonest seen to never

# "broken" is a fault of ours or of the author's; "waiting" occurs only in a student's kit.
Verdict = Literal["passed", "failed", "waiting", "broken"]
Status = Literal["graded", "unreadable", "error"]


class Picture(Struct):
    kind: Literal["curve", "path"]
    caption: str
    x_label: str
    y_label: str
    expected: list[tuple[float, float]]
    got: list[tuple[float, float]]


class Failure(Struct):
    message: str = ""
    call: str = ""
    got: str = ""
    expected: str = ""
    printed: str = ""


class Diagnosis(Struct):
    id: str
    sentence: str


class Outcome(Struct, omit_defaults=True):
    """One check's result. All of it is as secret as `visibility` says."""

    question: str
    title: str
    number: str
    visibility: Visibility
    max_score: float
    score: float = 0.0
    verdict: Verdict = "failed"
    tags: list[str] = []
    failure: Failure | None = None
    diagnosis: Diagnosis | None = None
    notes: list[str] = []
    picture: Picture | None = None


class Cell(Struct, frozen=True):
    """A notebook's cell, or a run of lines in a module."""

    label: str  # "cell 3", or the module's file name
    text: str
    first_line: int = 1
    is_code: bool = True


class Ranking(Struct):
    name: str
    value: float | str
    order: str


class Adjustment(Struct):
    question: str  # empty for the whole assignment
    points: float | None  # None leaves the mark and only adds the comment
    comment: str = ""


class Mark(Struct):
    """One question's checks and what they come to."""

    question: str
    score: float
    max_score: float
    outcomes: list[Outcome]
    adjustment: Adjustment | None


class Report(Struct, omit_defaults=True):
    title: str
    outcomes: list[Outcome]
    status: Status = "graded"
    problem: str = ""  # why the status is not "graded"
    file: str = ""
    notes: list[str] = []  # shown at once, so never drawn from a hidden check
    attention: list[str] = []  # for staff: why a person should look
    hidden_remain: bool = False
    protections: list[str] = []
    leaderboard: list[Ranking] = []
    code: list[Cell] = []
    adjustments: list[Adjustment] = []
    late_fraction: float = 0.0

    def adjustment(self, question: str) -> Adjustment | None:
        return next((each for each in self.adjustments if each.question == question), None)

    def marks(self) -> list[Mark]:
        marks = []
        for question in dict.fromkeys(outcome.question for outcome in self.outcomes):
            outcomes = [each for each in self.outcomes if each.question == question]
            score, maximum = total(outcomes)
            change = self.adjustment(question)
            if change and change.points is not None:
                score = change.points
            marks.append(Mark(question, score, maximum, outcomes, change))
        return marks

    @property
    def max_score(self) -> float:
        return total(self.outcomes)[1]

    @property
    def score(self) -> float | None:
        """None where nobody has earned a mark yet, so that it is never taken for a zero."""
        whole = self.adjustment("")
        if whole and whole.points is not None:
            return whole.points
        marks = self.marks()
        by_hand = all(mark.adjustment and mark.adjustment.points is not None for mark in marks)
        if self.status != "graded" and not (marks and by_hand):
            return None
        return round(sum(mark.score for mark in marks) * (1 - self.late_fraction), 4)

    @property
    def all_passed(self) -> bool:
        return self.status == "graded" and all(each.verdict == "passed" for each in self.outcomes)


class Row(Struct):
    """One student's line in a class's gradebook and report."""

    student: str
    id: str
    email: str
    group: str
    folder: str
    status: Literal[Status, "missing"]
    score: float | None
    max_score: float
    marks: dict[str, tuple[float | None, float]]  # each question's score and maximum
    mistakes: list[tuple[str, Diagnosis]]  # with the question that showed it
    attention: str  # why a person should look
    submitted: str
    late: bool
    late_fraction: float
    adjusted: bool


def total(outcomes: list[Outcome]) -> tuple[float, float]:
    """The points earned and the points possible."""
    earned = sum(outcome.score for outcome in outcomes)
    return round(earned, 4), round(sum(outcome.max_score for outcome in outcomes), 4)
