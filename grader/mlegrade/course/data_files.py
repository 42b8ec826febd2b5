"""Chooses a notebook's data among the files beside it, where other things may lie: solutions, results, submissions."""

import ast
import re
import zipfile
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from ..assignment import SETTINGS

# A folder or zip that has one of these holds somebody's work, marks or a built assignment.
_NOT_DATA = re.compile(r"(?i)(\.ipynb|gradebook\.(csv|db)|autograder[^/]*\.zip|run_autograder|assignment\.toml)$")
_NEVER = (SETTINGS, "nbgrader_config.py", "autotests.yml", "selfcheck.py", "requirements.txt")
_PATTERN = re.compile(r"""["']([\w/.-]*(?:(?:\*|\{[^{}"']*\}|%\d*[ds])[\w.-]*)+\.\w+)["']""")  # as in f"day{n}.csv"
_WRITER = re.compile(r"(im)?(save|write|dump|to_)")
_IMPORT = re.compile(r"(?m)(?:^|;)\s*(?:from +([\w.]+) +import|import +([\w., ]+)|%run +(?:-\w +)*([\w.]+))")


def listed(folder: Path, names: Iterable[str]) -> list[str]:
    """A folder stands for all that it holds. A name that is not there is kept, so that it is reported."""
    found: list[str] = []
    for name in (Path(each).as_posix() for each in names):
        is_inside = name != "." and ".." not in name.split("/") and not Path(name).is_absolute()
        found += _within(folder, folder / name) if is_inside and (folder / name).is_dir() else [name]
    return found


def named(folder: Path, code: str, prose: str = "") -> list[str]:
    """The files that the text names or the code imports, and those that such modules name in turn."""
    found: dict[str, None] = {}
    texts = [(code, prose)]
    for code, prose in texts:  # which grows as it goes
        for name in _named(folder, code, prose):
            if name not in found and name.endswith(".py"):
                texts.append(((folder / name).read_text("utf-8", errors="replace"), ""))
            found[name] = None
    return list(found)


def made_by(statements: Iterable[ast.stmt]) -> set[str]:
    """The files that code writes before it otherwise names them. A copy of one beside it is an old run's answer."""
    is_written: dict[str, bool] = {}
    for call in (node for each in statements for node in ast.walk(each) if isinstance(node, ast.Call)):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        texts = [each.value for each in given if isinstance(each, ast.Constant) and isinstance(each.value, str)]
        function = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        writes = bool(_WRITER.match(function)) or (function == "open" and "".join(texts[1:2]).startswith(("w", "x")))
        for text in texts[:1]:
            is_written.setdefault(text.removeprefix("./"), writes)
    written = [name for name in is_written if is_written[name]]
    return {name + suffix for name in written for suffix in ("", ".npy", ".npz")}  # which NumPy adds


def _named(folder: Path, code: str, prose: str) -> Iterator[str]:
    imports = (part for found in _IMPORT.findall(code) for part in "".join(found).split(","))
    modules = {re.split(r"[. ]", part.strip())[0] for part in imports}
    patterns = [re.sub(r"\{[^{}]*\}|%\d*[ds]", "*", each).removeprefix("./") for each in _PATTERN.findall(code)]
    for path in sorted(folder.iterdir()):
        name = path.name
        if name.startswith((".", "__pycache__")) or name in _NEVER:
            continue
        if path.is_dir() and (name in modules or re.search(rf"""["'](\./)?{re.escape(name)}["'/]""", code)):
            files = _within(folder, path)
            is_mixed = any(map(_NOT_DATA.search, files))
            yield from (each for each in files if not is_mixed or (_is_data(folder / each) and _mentions(code, each)))
        elif path.is_dir() and f"{name}/" in prose:
            yield from (each for each in _within(folder, path) if _mentions(prose, each) and _is_data(folder / each))
        elif path.suffix == ".py":
            yield from [name] if path.stem in modules else []
        elif _mentions(f"{code}\n{prose}", name) or any(fnmatchcase(name, each) for each in patterns):
            yield from [name] if path.suffix and _is_data(path) else []


def _mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def _is_data(path: Path) -> bool:
    if not path.is_file() or _NOT_DATA.search(path.name):
        return False
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return not any(_NOT_DATA.search(name) or name.endswith((".py", ".zip")) for name in archive.namelist())
    return True


def _within(folder: Path, inner: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in sorted(inner.rglob("*")) if path.is_file())
    return [path.as_posix() for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]
