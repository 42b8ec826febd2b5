"""Brightspace: for each attempt, entries called `<user>-<assignment> - <name> - <time>`."""

import re
from collections import Counter
from datetime import datetime

from .. import sheets
from ..errors import UsageError
from ..rows import Row
from ..sheets import Sheet
from ..students import Student, Submission, people_on
from .base import Choices, Download, Gradebook, Listing, Platform, chosen_column, named, scaled

_TIME = r"(?P<day>[^-]{0,20}\d{4}) (?P<hour>\d{1,2})[:_]?(?P<minute>\d\d)(?:\s?(?P<half>[AP]M))?"
_ENTRY = re.compile(rf"(?P<attempt>(?P<user>\d+)-\d+ ?- (?P<name>.+?) ?- {_TIME})(?: - (?P<file>.+))?", re.DOTALL)
_ITEM_COLUMN = re.compile(r"(?P<title>(?P<item>.+) Points Grade)(?: <.*?MaxPoints:(?P<maximum>[\d.,]+).*>)?")
_END = "End-of-Line Indicator"


class Brightspace(Platform):
    name = "Brightspace"
    import_file = "brightspace-import.csv"
    advice = "For marks that Brightspace can import, give the exported gradebook as --roster."

    def take(self, listing: Listing, download: Download) -> list[Submission]:
        attempts: dict[str, Submission] = {}
        for match in filter(None, map(_ENTRY.fullmatch, list(listing))):
            attempt, user = match["attempt"], match["user"]
            student = Student(match["name"], user, key=f"brightspace:{user}", platform=self.name, platform_id=user)
            student.feedback_name = f"{attempt} - feedback.html" if match["file"] else f"{attempt}/feedback.html"
            submission = attempts.setdefault(attempt, Submission([student], {}, _time(match)))
            submission.members |= named(match["file"] or "", listing.pop(match.string))
        if attempts:
            listing.pop("index.html", None)  # its table of contents
        counts = Counter(submission.students[0].key for submission in attempts.values())
        for attempt, submission in attempts.items():
            if not submission.submitted and counts[submission.students[0].key] > 1:
                raise UsageError(
                    f"the time in {attempt!r} cannot be read, so this student's latest attempt is not known; "
                    "remove the earlier ones, or download again with Brightspace set to English"
                )
        return list(attempts.values())

    def gradebook(self, sheet: Sheet, students: list[Student], choices: Choices) -> Gradebook | None:
        if not (sheet.columns(["orgdefinedid", "username"]) and sheet.columns([sheets.plain_title(_END)])):
            return None
        items = {column: match for column, title in enumerate(sheet.header) if (match := _ITEM_COLUMN.fullmatch(title))}
        if students and not items:
            raise UsageError(f"{sheet.name} has no grade item; export the gradebook again, with Points grade ticked")
        if students and not sheet.columns(["lastname"]):
            raise UsageError(f"{sheet.name} has no names; export the gradebook again, with Last Name and First Name")
        titles = {column: match["item"] for column, match in items.items()}
        column = chosen_column(sheet, titles, choices, is_needed=bool(students))
        return None if column is None else _Export(sheet, items[column])


class _Export(Gradebook):
    """It lacks the download's numbers, so students are found by name. Staff add a User ID to tell namesakes apart."""

    def __init__(self, sheet: Sheet, item: re.Match[str]) -> None:
        super().__init__(sheet, people_on(sheet))
        for column in sheet.columns(["userid"]):
            for row, person in self.people.items():
                person.platform, person.platform_id = Brightspace.name, sheet.id(row, column)
        self._title = item["title"]
        self._maximum = sheets.decimal(item["maximum"] or "")

    def filled_in(self, marks: dict[int, Row]) -> bytes:
        sheet, identity = self.sheet, self.sheet.columns(["orgdefinedid", "username"])
        lines = [[*(sheet.header[column] for column in identity), self._title, _END]]
        for at, row in sorted(marks.items()):
            if row.score is not None:
                lines.append([*(sheet.verbatim[at][column] for column in identity), scaled(row, self._maximum), "#"])
        return sheets.write_verbatim(lines)


def _time(match: re.Match[str]) -> datetime | None:
    """It has no zone, and is the course's local time."""
    from dateutil import parser  # takes 12 ms, which other classes are spared

    if not re.search("[A-Za-z]", match["day"]):
        return None  # day and month could be in either order
    try:
        return parser.parse(f"{match['day']} {match['hour']}:{match['minute']} {match['half'] or ''}")
    except (ValueError, OverflowError):
        return None


PLATFORM = Brightspace()
