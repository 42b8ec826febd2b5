"""Gives each student a key for their decisions and a folder for their pages. Both are theirs in every later run."""

import unicodedata
from collections import Counter

from ..people import Student, Submission
from .output import reserved_names

_FOLDER_BYTES = 120


def name(roll: list[Submission], earlier_roll: list[Submission]) -> None:
    students = [student for submission in roll for student in submission.students]
    earlier = {key: each for submission in earlier_roll for each in submission.students for key in each.known_as}
    taken: set[str] = set()
    for position in (0, -1):  # by what the download calls them, and then by what the roster does
        for student in students:
            before = earlier.get(student.known_as[position])
            if before and not student.folder and before.key not in taken:
                student.key, student.folder = before.key, before.folder
                taken.add(before.key)
    newcomers = [student for student in students if not student.folder]
    newcomers.sort(key=lambda student: (student.name, student.id, student.email))
    for student in newcomers:
        student.key = student.known_as[0]
        while student.key in taken:
            student.key += "+"
        taken.add(student.key)
    name_folders(newcomers, [*reserved_names(), *(student.folder for student in students)])


def name_folders(students: list[Student], reserved: list[str]) -> None:
    """Give each a folder that is valid, and their own, on any file system. Namesakes are all numbered."""
    stems = [_folder_name(student) for student in students]
    uses = Counter(map(_spelling, [*stems, *reserved]))
    copies = Counter[str]()
    for student, stem in zip(students, stems, strict=True):
        student.folder = stem
        is_shared = uses[_spelling(stem)] > 1
        while is_shared:
            copies[_spelling(stem)] += 1
            student.folder = f"{stem}-{copies[_spelling(stem)]}"
            is_shared = _spelling(student.folder) in uses


def _folder_name(student: Student) -> str:
    from pathvalidate import sanitize_filename  # takes 8 ms, which a run without newcomers is spared

    label = student.name if student.id in ("", student.name) else f"{student.name}_{student.id}"
    label = "".join(each if each.isprintable() else "_" for each in label)
    label = label.encode()[:_FOLDER_BYTES].decode(errors="ignore").strip(". -")  # not hidden, and not an option
    return str(sanitize_filename(label, "_", platform="universal", fs_encoding="utf-8")) or "_"


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
