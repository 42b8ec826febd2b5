"""Each platform's layout. A reader takes the entries that it recognises out of the listing."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import IO, Any

from ..errors import SubmissionError, UsageError
from .inputs import Inputs, Listing
from .students import Members, Student, Submission

_GRADESCOPE_RECORDS = "submission_metadata.yml"
_MOODLE = re.compile(r"(.+?)(?:_(\d+))?_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)
_BLACKBOARD = re.compile(r"(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))", re.DOTALL)
_CANVAS = re.compile(r"_((?:LATE|late)_)?([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))", re.DOTALL)
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([^_]+)_(?:(\d+)_(.+)|((?:text|link)\.html))", re.DOTALL)
_CANVAS_COPY = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]+){4})(?=\.\w+$)")


def take(listing: Listing, inputs: Inputs) -> list[Submission]:
    return [*_gradescope(listing, inputs), *_moodle(listing), *_blackboard(listing, inputs), *_canvas(listing)]


def named(name: str, members: Members) -> Members:
    """An entry's members, with the entry itself called `name`."""
    return {f"{name}/{inner}".strip("/"): member for inner, member in members.items()}


def _gradescope(listing: Listing, inputs: Inputs) -> list[Submission]:
    if "" not in listing.get(_GRADESCOPE_RECORDS, {}):
        return []
    import yaml

    member = listing.pop(_GRADESCOPE_RECORDS)[""]
    try:
        with inputs.open(member) as file:
            # The base loader leaves every value as text, so an id keeps its leading zeros.
            records = yaml.load(_identities(file), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        return [_gradescope_record(name, record, listing.pop(name, {})) for name, record in records.items()]
    except Exception as error:
        cause = " ".join(str(error).split())
        raise UsageError(f"{member[0]}: {_GRADESCOPE_RECORDS} is damaged ({cause}); export it again") from None


def _identities(file: IO[bytes]) -> bytes:
    """Only who handed in what, and when. The rest is every result so far, and can run to gigabytes."""
    kept, wanted = [], False
    for line in file:
        if not line.startswith((b"   ", b"  -", b"\n", b"\r")):
            wanted = not line.startswith((b" ", b"...", b"---")) or line.lstrip(b" '\"").startswith(
                (b":submitters", b":created_at")
            )
        if wanted:
            kept.append(line)
    return b"".join(kept)


def _gradescope_record(folder: str, record: Any, members: Members) -> Submission:
    students: list[Student] = []
    for person in (record or {}).get(":submitters") or [{}]:
        name, sid, email = (person.get(key, "").strip() for key in (":name", ":sid", ":email"))
        sid = "" if sid in ("null", "~") else sid
        key = email.casefold() or (sid and name + sid) or f"{folder} {len(students)}"
        students.append(Student(name or email or folder, sid, email, key, "gradescope"))
    submitted = None
    if stamp := (record or {}).get(":created_at"):
        day, time, zone = re.findall(r"([\d-]+)[ T]([\d:]+)(?:\.\d+)? ?(\S*)", stamp)[0]
        submitted = datetime.strptime(f"{day} {time} {zone.replace('UTC', '') or 'Z'}", "%Y-%m-%d %H:%M:%S %z")
    members = named(folder, members) if "" in members else members
    return Submission(students, members, submitted, group=folder if len(students) > 1 else "")


def _moodle(listing: Listing) -> list[Submission]:
    people: dict[tuple[str, str], Members] = defaultdict(dict)
    for match in filter(None, map(_MOODLE.fullmatch, list(listing))):
        people[match[1], match[2] or ""] |= named(match[3] or "", listing.pop(match[0]))
    return [
        Submission([Student(name, id, key=f"{name} {id}", platform="moodle")], members)
        for (name, id), members in people.items()
    ]


def _blackboard(listing: Listing, inputs: Inputs) -> list[Submission]:
    matches = list(filter(None, map(_BLACKBOARD.fullmatch, listing)))
    # Both the assignment's name and a username may hold underscores. A receipt, where there is one, settles it.
    columns = zip(*(match[1].split("_")[:-1] for match in matches), strict=False)
    start = sum(len(parts[0]) + 1 for parts in takewhile(lambda parts: len(set(parts)) == 1, columns))
    attempts: dict[tuple[str, str], Submission] = {}
    for match in matches:
        who, when, file = match.groups()
        try:
            time = datetime(*map(int, when.split("-")))  # type: ignore[arg-type]
        except ValueError:
            continue
        student = Student(who[start:], who[start:], key=who, platform="blackboard")
        attempt, members = attempts.setdefault((who, when), Submission([student], {}, time)), listing.pop(match[0])
        if file:
            attempt.members = (attempt.members or {}) | named(file, members)
            continue
        with suppress(SubmissionError, KeyError):
            receipt = inputs.read(named("receipt", members))["receipt"][:500].decode(errors="replace")
            if (name := re.match(r"[^:\n]*: *(.+) \((.+)\)", receipt)) and who.endswith(f"_{name[2]}"):
                attempt.students[0].name, attempt.students[0].id = name.groups()
    return list(attempts.values())


def _canvas(listing: Listing) -> list[Submission]:
    # A name may end in digits and a file's name may start with them, so some entries read in several ways.
    readings = {entry: found for entry in listing if (found := _canvas_readings(entry))}
    sure = sorted(int(found[0][3]) for found in readings.values() if len(found) == 1 and found[0][3])

    def oddness(match: re.Match[str]) -> tuple[bool, float]:
        if not (sure and match[3]):
            return not match[1], -min(len(match[2]), len(match[3] or match[2]))
        return not match[1], abs(math.log((int(match[3]) + 1) / (sure[len(sure) // 2] + 1)))  # ids rise with time

    people: dict[tuple[str, str], list[re.Match[str]]] = defaultdict(list)
    for entry, found in readings.items():
        match = min(found, key=oddness)
        people[entry[: match.start()], match[2]].append(match)
    names, ids = {name for name, _ in people}, {id for _, id in people}
    share_a_prefix = len(names) == 1 and any(names) and len(readings) > 3  # hw_1_2027001_sam.py
    if 2 * len(readings) < len(listing) or len(ids) < len(people) or share_a_prefix:
        return []  # plain files that happen to have numbers in their names
    return [_canvas_submission(name, id, matches, listing) for (name, id), matches in people.items()]


def _canvas_readings(entry: str) -> list[re.Match[str]]:
    if anonymous := _CANVAS_ANONYMOUS.fullmatch(entry):
        return [anonymous]
    starts = [at for at, character in enumerate(entry[:255]) if at and character == "_"]
    return [match for at in starts if entry[:at] == entry[:at].lower() and (match := _CANVAS.fullmatch(entry, at))]


def _canvas_submission(name: str, id: str, matches: list[re.Match[str]], listing: Listing) -> Submission:
    student = Student(name or f"anon_{id}", id, key=f"{name} {id}", platform="canvas" if name else "anonymous")
    versions: dict[str, tuple[str, Members]] = {}
    for match in sorted(matches, key=lambda match: int(match[3] or 0)):
        file = match[4] or match[5]
        original = _CANVAS_COPY.sub("", file)  # Canvas renames a file that is handed in again
        if original in versions:
            student.attention.append(f"{file} was handed in after {versions[original][0]}, and counts in its place.")
        is_helper = file.endswith(".py") and len(matches) > 1
        versions[original] = file, named(original if is_helper else file, listing.pop(match.string))
    members = {path: member for _, found in versions.values() for path, member in found.items()}
    return Submission([student], members, marked_late=any(match[1] for match in matches))
