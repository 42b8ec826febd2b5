"""A student, and what they handed in."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

Members = dict[str, tuple[Path, str]]  # for each path in a submission, the input that holds it and its path there


class Student(Struct, omit_defaults=True):
    name: str
    id: str = ""
    email: str = ""
    key: str = ""  # the same in each of one person's attempts, and in every run
    platform: str = ""
    platform_id: str = ""  # what that platform itself knows them by
    feedback_name: str = ""  # the path in a zip by which that platform gives them a file
    aliases: list[str] = []  # other names and ids
    attention: list[str] = []
    group: str = ""
    known_as: list[str] = []  # their keys in the download and on the roster
    roster_rows: list[int] = []
    folder: str = ""


class Submission(Struct, omit_defaults=True):
    students: list[Student]
    members: Members = {}  # known only during the run that was given them
    submitted: datetime | None = None
    marked_late: bool = False
    serial: int = 0  # greater for a later attempt, on a platform that gives no times
    origin: str = ""  # the path that it came from
    entry: str = ""  # one of its files there, if that is a platform's download
    digest: str = ""  # changes when its files do; empty where nothing was handed in
    replaced: list[str] = []  # the digests of earlier attempts that came from other paths
