"""Builds the zip for Gradescope: a course of one assignment, with the engine and its pinned dependencies."""

import ast
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import PurePosixPath

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..assignment import PACKAGE, Assignment, assignment_folders, built_in_course
from ..errors import AuthorError
from ..gradescope import MANIFEST, Manifest
from . import archive

Files = dict[str, bytes]


def build(assignment: Assignment) -> bytes:
    course, imported = _course(assignment)
    own = {part.removesuffix(".py") for path in course for part in path.split("/")}
    packages = {name.partition(".")[0] for name in imported} - own | set(assignment.settings.packages)
    scripts = {name: (built_in_course() / name).read_text("utf-8").encode() for name in ("setup.sh", "run_autograder")}
    generated = {
        "requirements.txt": _requirements(assignment, packages).encode(),
        MANIFEST: msgspec.json.encode(Manifest(assignment.name, assignment.other_outlines())),
    }
    return archive.pack(course | scripts | generated | archive.engine("grader/mlegrade"))


def _course(assignment: Assignment) -> tuple[Files, set[str]]:
    """The course's files that this assignment needs, and the modules that they import.

    Those are its own folder, reference and mistakes, the course's data, and whatever any of them imports.
    """
    spare = archive.tree(assignment.course / "assignments", "assignments")
    spare |= archive.tree(assignment.course / "reference", "reference", without="answers")
    others = {folder.name for folder in assignment_folders(assignment.course)} - {assignment.name}
    files: Files = {}
    imported: set[str] = set()
    wanted = {assignment.name, "__init__", "conftest"}

    def is_needed(path: PurePosixPath) -> bool:
        folder = path.parts[1] if path.parts[0] == "assignments" else ""
        if folder in others:
            return False
        return folder == assignment.name or path.suffix != ".py" or path.stem in wanted

    while needed := [path for path in spare if is_needed(PurePosixPath(path))]:
        for path in needed:
            files[path] = spare.pop(path)
            for name in _imports(assignment, path, files[path]):
                imported.add(name)
                wanted.update(name.split("."))
    return files, imported


def _imports(assignment: Assignment, path: str, content: bytes) -> Iterator[str]:
    """Dotted names, of which the relative ones begin with a dot."""
    try:
        tree = ast.parse(content if path.endswith(".py") else "")
    except SyntaxError as error:
        raise AuthorError(f"{assignment.course / path}, line {error.lineno}: {error.msg}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)


def _requirements(assignment: Assignment, packages: set[str]) -> str:
    """The pins, and each other package that is used, no newer than the one that the author has."""
    pins = [line for line in (PACKAGE / "pins.txt").read_text("utf-8").splitlines() if not line.startswith("#")]
    pinned = {canonicalize_name(Requirement(line).name) for line in pins}
    others = packages - sys.stdlib_module_names - {"", "mlegrade"}
    others = {name for name in others if canonicalize_name(name) not in pinned}
    providers = metadata.packages_distributions() if others else {}
    for package in sorted(others):
        if package not in providers:
            raise AuthorError(f"{assignment.folder}: it uses {package}, which is not installed here. Install it first.")
        # Not that very version, which Gradescope's Python may be too old for.
        pins += [
            f"{name}<={metadata.version(name)}" for name in providers[package] if canonicalize_name(name) not in pinned
        ]
    return "\n".join(pins) + "\n"
