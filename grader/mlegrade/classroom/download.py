"""Turns the paths on the command line into one submission for each student."""

import re
import sys
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from ..errors import UsageError
from ..render.text import safe
from . import platforms
from .inputs import Inputs, Listing
from .students import Student, Submission

_EXTENSION = re.compile(r"(?<=.)(\.(ipynb|py))?\.\w+$", re.IGNORECASE)
_NOT_IN_A_FILE_NAME = re.compile(r'[<>:"/\\|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))', re.IGNORECASE)


def submissions(paths: list[Path], inputs: Inputs, assignment: str) -> list[Submission]:
    found: list[Submission] = []
    plain: list[tuple[Path, Listing]] = []
    singles: dict[Path, Listing] = defaultdict(dict)
    for real, path in {path.resolve(): path for path in paths}.items():
        if inputs.is_class(path):
            recognised, rest = _class(path, inputs, assignment)
            found += recognised
            plain.append((real, rest))
        else:
            singles[path.parent.resolve()][real.name if path.is_dir() else path.name] = inputs.whole(path)
    for listing in singles.values():
        found += platforms.take(listing, inputs)
    found = _latest(found) + _plain([*plain, *singles.items()])
    if not found:
        raise UsageError(f"there are no submissions in {', '.join(map(str, paths))}")
    for submission in found:
        submission.key = submission.students[0].key
    return found


def name_folders(students: list[Student], reserved: list[str]) -> None:
    """Give each a folder that is valid, and their own, on any file system."""
    stems = [_folder_name(student) for student in students]
    uses = Counter(map(_spelling, [*stems, *reserved]))
    copies = Counter[str]()
    for student, stem in zip(students, stems, strict=True):
        student.folder, key = stem, _spelling(stem)
        while uses[_spelling(student.folder)] > (student.folder == stem):  # namesakes are all numbered
            copies[key] += 1
            student.folder = f"{stem}-{copies[key]}"


def _folder_name(student: Student) -> str:
    label = f"{student.name}_{student.id}" if student.id not in ("", student.name) else student.name
    is_utf8 = sys.getfilesystemencoding() == "utf-8"
    label = "".join(each if each.isprintable() and (is_utf8 or each.isascii()) else "_" for each in label)
    return _NOT_IN_A_FILE_NAME.sub("_", label.encode()[:120].decode(errors="ignore").strip(". -")) or "_"


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _class(path: Path, inputs: Inputs, assignment: str) -> tuple[list[Submission], Listing]:
    """Look through the folders that only wrap a class, and not into a lone student's."""
    prefix, listing = "", inputs.listing(path, "")
    recognised = platforms.take(listing, inputs)
    outer = listing
    while not recognised and len(listing) == 1 and prefix.count("/") < 5:
        [(name, members)] = listing.items()
        if "" in members or not members or name in members:
            break
        prefix += f"{name}/"
        listing = inputs.listing(path, prefix)
        recognised = platforms.take(listing, inputs)
        loose_files = [_stem(each).casefold() for each in listing if "" in listing[each]]
        is_one_students = len(listing) <= 5 and assignment.casefold() in loose_files
        if not recognised and (is_one_students or len(loose_files) == len(listing) == 1):
            break
        outer = listing
    return recognised, outer


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name)


def _plain(listings: list[tuple[Path, Listing]]) -> list[Submission]:
    """One student for each entry, under the shortest name that is theirs alone."""
    entries = []
    for folder, listing in listings:
        for name, members in listing.items():
            stem = _stem(name) if "" in members else name
            names = [stem, name, folder.name if len(listing) == 1 else f"{folder.name}/{stem}", str(folder / name)]
            entries.append((names, platforms.named(name, members) if "" in members else members))
    uses = Counter(name for names, _ in entries for name in set(names))
    found = []
    for names, members in entries:
        name = safe(next((name for name in names if uses[name] == 1), names[-1]))
        found.append(Submission([Student(name, key=name, aliases=[safe(each) for each in names[:2]])], members))
    return found


def _latest(attempts: list[Submission]) -> list[Submission]:
    """Each student keeps their last attempt, by its time or else by the order of the downloads."""
    last: dict[str, tuple[Student, Submission]] = {}
    for attempt in sorted(attempts, key=lambda each: each.submitted.timestamp() if each.submitted else 0):
        for student in attempt.students:
            student.name, student.id, student.key = safe(student.name), safe(student.id), safe(student.key)
            if student.key in last and not attempt.submitted:
                student.attention.append("This student is in several downloads. The one that was given last counts.")
            last[student.key] = student, attempt
    for attempt in attempts:
        attempt.students = [student for student in attempt.students if last[student.key][0] is student]
    return [attempt for attempt in attempts if attempt.students]
