"""Gradescope's "Export submissions": a folder for each submission, and a YAML file that says whose it is."""

import re
from datetime import datetime
from typing import IO, Any

from ..errors import UsageError
from ..people import Members, Student, Submission
from .base import Download, Listing, Platform, named

_RECORDS = "submission_metadata.yml"


class Gradescope(Platform):
    name = "Gradescope"

    def take(self, listing: Listing, download: Download) -> list[Submission]:
        if "" not in listing.get(_RECORDS, {}):
            return []
        import yaml  # takes 15 ms, which other classes are spared

        entry = listing.pop(_RECORDS)
        try:
            with download.open(entry) as file:
                # The base loader leaves every value as text, so an id keeps its leading zeros.
                records = yaml.load(_identities(file), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
            return [self._submission(name, record or {}, listing.pop(name, {})) for name, record in records.items()]
        except Exception as error:
            cause = " ".join(str(error).split())
            raise UsageError(f"{entry[''][0]}: {_RECORDS} is damaged ({cause}); export it again") from None

    def _submission(self, folder: str, record: dict[str, Any], members: Members) -> Submission:
        submitters = record.get(":submitters") or [{}]
        group = folder if len(submitters) > 1 else ""
        students = []
        for position, person in enumerate(submitters):
            name, sid, email = (person.get(key, "").strip() for key in (":name", ":sid", ":email"))
            if sid in ("null", "~"):
                sid = ""
            key = f"gradescope:{identity(name, sid, email) or f'{folder} {position}'}"
            students.append(Student(name or email or folder, sid, email, key, self.name, email.casefold(), group=group))
        if "" in members:
            members = named(folder, members)
        return Submission(students, members, _time(record.get(":created_at", "")))


def identity(name: str, sid: str, email: str) -> str:
    """Students type their own ids, so two can have the same one."""
    return email.casefold() or (name + sid if sid else "")


def _identities(file: IO[bytes]) -> bytes:
    """Only who handed in what, and when. The rest is every result so far, and can run to gigabytes."""
    kept, is_wanted = [], False
    for line in file:
        continues_a_field = line.startswith((b"   ", b"  -", b"\n", b"\r"))
        if not continues_a_field:
            starts_a_record = not line.startswith((b" ", b"...", b"---"))
            is_wanted = starts_a_record or line.lstrip(b" '\"").startswith((b":submitters", b":created_at"))
        if is_wanted:
            kept.append(line)
    return b"".join(kept)


def _time(stamp: str) -> datetime | None:
    if not stamp:
        return None
    day, time, zone = re.findall(r"([\d-]+)[ T]([\d:]+)(?:\.\d+)? ?(\S*)", stamp)[0]
    return datetime.strptime(f"{day} {time} {zone.replace('UTC', '') or 'Z'}", "%Y-%m-%d %H:%M:%S %z")


PLATFORM = Gradescope()
