"""The files beside a student's own work that it names, for a check before it is handed in."""

import re
from pathlib import Path

from ..errors import SubmissionError
from . import cells, files
from .files import Files

CHECKER = "selfcheck.py"


def read_with_modules(path: Path) -> Files:
    """A folder or a zip as it is, and a file with the modules that it imports."""
    own = files.read(path)
    return own if path.is_dir() or path.name not in own else own | named_in(own, path.parent, with_data=False)


def named_in(work: Files, folder: Path, with_data: bool) -> Files:
    """The folder's modules and packages that this work imports, those that they do, and maybe the files it opens."""
    unread = {path.name: path for path in folder.iterdir() if path.name not in (CHECKER, *work)}
    found: Files = {}
    while True:
        imported, opened = _mentions("\n".join(text for name, data in work.items() for text in _code(name, data)))
        entries = []
        for name, path in list(unread.items()):
            if name.removesuffix(".py") in imported and (path.is_dir() or name.endswith(".py")):
                inside = files.list_folder(path) if path.is_dir() else []
                entries += [each._replace(path=f"{name}/{each.path}") for each in inside if each.path.endswith(".py")]
            elif not (with_data and name in opened and not name.endswith(".ipynb")):
                continue
            entries += [files.list_file(path)] if unread.pop(name).is_file() else []
        if not entries:
            return found
        found |= (work := files.gather(entries))


def _code(name: str, data: bytes) -> list[str]:
    try:
        is_code = name.lower().endswith((".py", ".ipynb"))
        return [cell.text for cell in cells.read(name, data) if cell.is_code] if is_code else []
    except SubmissionError:  # grading will say why
        return []


def _mentions(code: str) -> tuple[set[str], set[str]]:
    """The names that it imports, and those of files that it quotes."""
    lists = re.findall(r"(?:import|from|%run) +((?:[\w.]+(?: as \w+)?, *)*\w+)", code)
    imported = {re.split(r"[. ]", each.strip())[0] for names in lists for each in names.split(",")}
    return imported, set(re.findall(r"""['"/]([^'"/\\\n]{1,100}\.\w{1,8})(?=['"])""", code))


def reminders(code: str, graded: str, found: Files) -> list[str]:
    """That the files which the graded code names must be handed in with it."""
    imported, opened = _mentions(code)
    tops = {path.partition("/")[0] for path in found if path != graded}
    used = sorted(name for name in tops if name.removesuffix(".py") in imported or name in opened)
    return [f"Your work uses {', '.join(used)}. Hand that in too."] if used else []
