"""Chooses the engine's files for a zip by following its imports, so that no list of them can go stale."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name

from . import archive

_PACKAGE = "mlegrade"
# These stand among files that are needed, and only a class run uses them.
_NEVER = ("render/report", "render/rich_text", "render/templates/report", "selfcheck/script.py")


def needed_by(start: str, prefix: str) -> dict[str, bytes]:
    """One of the engine's top-level packages or modules, and each other that it leads to, whole."""
    return {f"{prefix}/{path}": content for path, content in _needed_by(start).items()}


@cache
def _needed_by(start: str) -> dict[str, bytes]:
    spare = {path.removeprefix("./"): content for path, content in archive.engine(".").items()}
    spare = {path: content for path, content in spare.items() if not path.startswith(_NEVER)}
    files, wanted = {}, {start, "__init__"}
    while needed := [path for path in spare if path.partition("/")[0].removesuffix(".py") in wanted]:
        for path in needed:
            files[path] = spare.pop(path)
            if path.endswith(".py"):
                wanted.update(_parts_imported(path, files[path]))
    return files


def _parts_imported(path: str, content: bytes) -> Iterator[str]:
    package = ".".join([_PACKAGE, *path.split("/")[:-1]])
    for node in ast.walk(ast.parse(content)):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        else:
            continue
        yield from (name.split(".")[1] for name in names if name.startswith(f"{_PACKAGE}."))
