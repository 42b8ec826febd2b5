"""Turns the paths on the command line into one submission for each student."""

import os
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Literal

from .. import platforms
from ..errors import UsageError
from ..people import Members, Student, Submission
from ..platforms.base import Listing, named
from ..render.text import safe
from .attempts import latest
from .inputs import Inputs

Layout = Literal["students", "sections"]  # what the entries of a plain class are

_EXTENSION = re.compile(r"(?<=.)(\.(ipynb|py))?\.\w+$", re.IGNORECASE)
_WORK = (".ipynb", ".py", ".zip")
_MOST_WRAPPERS = 5
_MOST_FILES_OF_ONE = 5  # in a folder that is taken for one student's, as it holds a file with the assignment's name


class Downloads:
    def __init__(self, inputs: Inputs, assignment: str, layout: Layout | None, earlier: dict[str, str]) -> None:
        """`earlier` has the name of each student whose work a former run took from a plain file, by its path."""
        self._inputs, self._assignment, self._layout, self._earlier = inputs, assignment.casefold(), layout, earlier
        self._resolved = cache(os.path.realpath)
        self._attempts: list[Submission] = []
        self._plain: list[tuple[Path, Listing]] = []

    def submissions(self, paths: list[Path]) -> list[Submission]:
        singles: dict[Path, Listing] = defaultdict(dict)
        for real, path in {path.resolve(): path for path in paths}.items():
            if self._inputs.is_class(path):
                self._add_class(path)
            else:
                singles[path.parent.resolve()][real.name if path.is_dir() else path.name] = self._inputs.whole(path)
        for folder, listing in singles.items():
            self._attempts += self._recognised(listing, folder)
            self._plain.append((folder, listing))
        found = latest(self._attempts) + self._plain_submissions()
        if not found:
            raise UsageError(f"there are no submissions in {', '.join(map(str, paths))}")
        for submission in found:
            submission.digest = self._inputs.digest(submission.members) + submission.students[0].key
        return found

    def _recognised(self, listing: Listing, origin: Path) -> list[Submission]:
        """Takes what is in a platform's layout out of the listing."""
        found = platforms.take(listing, self._inputs)
        for submission in found:
            source, entry = next(iter(submission.members.values()), (origin, ""))
            submission.origin, submission.entry = self._resolved(source), safe(entry)
            for student in submission.students:
                student.name, student.id, student.key = safe(student.name), safe(student.id), safe(student.key)
                student.platform_id, student.feedback_name = safe(student.platform_id), safe(student.feedback_name)
        return found

    def _add_class(self, path: Path) -> None:
        recognised, listing = self._unwrapped(path)
        self._attempts += recognised
        folder = path.resolve()
        if not recognised and self._earlier and not self._layout and self._is_one_students(listing):
            raise UsageError(f"{path} looks like one student's work; add --one if it is, or --layout students if not")
        if not recognised and self._layout != "students" and self._holds_sections(listing, path):
            for name in [name for name, members in listing.items() if "" not in members]:
                section = _entries(listing.pop(name))
                self._attempts += self._recognised(section, path)
                self._plain.append((folder / name, section))
        self._plain.append((folder, listing))

    def _unwrapped(self, path: Path) -> tuple[list[Submission], Listing]:
        """Look through the folders that only wrap a class, and not into a lone student's."""
        prefix, listing = "", self._inputs.listing(path, "")
        recognised = self._recognised(listing, path)
        while not recognised and len(listing) == 1 and prefix.count("/") < _MOST_WRAPPERS:
            [(name, members)] = listing.items()
            if "" in members or not members or name in members:
                break
            prefix += f"{name}/"
            inner = self._inputs.listing(path, prefix)
            recognised = self._recognised(inner, path)
            is_one_file = len(inner) == 1 and all("" in members for members in inner.values())
            if not recognised and (is_one_file or self._is_one_students(inner)):
                break
            listing = inner
        return recognised, listing

    def _is_one_students(self, listing: Listing) -> bool:
        stems = [_stem(name).casefold() for name, members in listing.items() if "" in members]
        return len(listing) <= _MOST_FILES_OF_ONE and self._assignment in stems

    def _holds_sections(self, listing: Listing, path: Path) -> bool:
        """Whether its folders are sections. A student's own can look the same, so staff are asked."""
        folders = {name: _entries(members) for name, members in listing.items() if members and "" not in members}
        work = {name: _holding_work(each) for name, each in folders.items() if not self._is_one_students(each)}
        crowded = [name for name, entries in work.items() if len(entries) > 1]
        if self._layout == "sections":
            return bool(crowded)
        downloads = [name for name in crowded if len(self._recognised(dict(folders[name]), path)) > 1]
        if downloads and 2 * len(downloads) >= len(folders):
            return True
        uses = Counter(entry for entries in work.values() for entry in entries)
        likely = [name for name in crowded if _looks_like_a_section(work[name], uses)]
        if likely and 2 * len(likely) >= len(folders):
            first, second, *_ = work[likely[0]]
            raise UsageError(
                f"in {path}, {likely[0]} holds {first} and {second}, so it could be a section or one student's "
                "work; add --layout sections or --layout students"
            )
        return False

    def _plain_submissions(self) -> list[Submission]:
        """One student for each entry, under the name that they had before or the shortest that is theirs alone."""
        entries = []
        for folder, listing in self._plain:
            for name, members in listing.items():
                stem = _stem(name) if "" in members else name
                names = [stem, name, folder.name if len(listing) == 1 else f"{folder.name}/{stem}", str(folder / name)]
                entries.append((list(map(safe, names)), named(name, members) if "" in members else members))
        uses = Counter(name for names, _ in entries for name in set(names))
        # Every student's file may have the assignment's name, so that says nothing of whose it is.
        kept = {self._earlier[names[-1]] for names, _ in entries if names[-1] in self._earlier}
        kept |= {name for name in self._earlier.values() if _stem(name).casefold() == self._assignment}
        found = []
        for names, members in entries:
            free = [name for name in names if uses[name] == 1 and name not in kept]
            name = self._earlier.get(names[-1]) or [*free, names[-1]][0]
            student = Student(name, key=plain_key(name), aliases=list(dict.fromkeys(names[:2])))
            found.append(Submission([student], members, origin=names[-1]))
        return found


def plain_key(name: str) -> str:
    return f"file:{name}"


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name)


def _entries(folder: Members) -> Listing:
    listing: Listing = defaultdict(dict)
    for path, member in folder.items():
        name, _, inner = path.partition("/")
        listing[name][inner] = member
    return dict(listing)


def _holding_work(listing: Listing) -> Listing:
    return {
        name: members
        for name, members in listing.items()
        if any((inner or name).lower().endswith(_WORK) for inner in members)
    }


def _looks_like_a_section(work: Listing, uses: Counter[str]) -> bool:
    """Students' own folders and files have names in common, such as `src`, and few modules."""
    has_own_names = 2 * sum(uses[name] == 1 for name in work) > len(work)
    files = [name for name, members in work.items() if "" in members and not name.lower().endswith(".zip")]
    return has_own_names and (not files or len(work) > 2)
