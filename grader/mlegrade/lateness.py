"""The late rule, the same on Gradescope and in a class run."""

import math
from datetime import datetime, timedelta

from msgspec.structs import replace

from .assignment import Late
from .results import Report


def apply(report: Report, late: Late | None, submitted: datetime | None, due: datetime | None) -> Report:
    """The report with the penalty, if there is a rule and both times are known. `due` is the student's own."""
    if not (late and submitted):
        return report
    due = due or late.due
    if not due:
        return report
    # Blackboard's and Brightspace's times have no zone, and are the course's local time.
    overdue = _zoned(submitted, due) - _zoned(due, submitted)
    days = math.ceil((overdue - timedelta(minutes=late.grace_minutes)) / timedelta(days=1))
    if days <= 0 or not late.percent_per_day:
        return report
    grace = f", after {_count(late.grace_minutes, 'minute')} of grace" if late.grace_minutes else ""
    when = due.strftime("%d %b %Y, %H:%M %z").strip()
    note = (
        f"This was handed in {_duration(overdue)} after it was due ({when}). "
        f"Late work loses {late.percent_per_day:g}% for each day or part of a day{grace}."
    )
    fraction = min(days * late.percent_per_day, 100) / 100
    return replace(report, late_fraction=fraction, notes=[*report.notes, note])


def _zoned(time: datetime, other: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=other.tzinfo)


def _duration(span: timedelta) -> str:
    hours, minutes = divmod(math.ceil(span / timedelta(minutes=1)), 60)
    parts = [(hours // 24, "day"), (hours % 24, "hour"), (minutes, "minute")]
    return " ".join(_count(amount, unit) for amount, unit in parts if amount)


def _count(amount: float, unit: str) -> str:
    return f"{amount:g} {unit}{'' if amount == 1 else 's'}"
