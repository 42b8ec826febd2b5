"""Checks your work with the visible checks. You need not read or change this file.

In a terminal:  python selfcheck.py [FILE] [--watch] [--json]
In a notebook:  from selfcheck import check;  check("question"),  check(),  check_saved()
"""

import os
import sys

if __name__ == "__main__" and sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
    del sys.path[0]  # or a numpy.py or a random.py of yours would be taken for the real one

import atexit
import base64
import hashlib
import importlib.util
import io
import json
import subprocess
import tempfile
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

_NEEDS: dict[str, str] = {}  # each module, and what to install for it
_HERE = Path(__file__).resolve()
_checker: "subprocess.Popen[str] | None" = None
_interrupted: dict[str, int] = {}  # the line that each interrupted cell had reached


def check(*questions: str) -> None:
    """Check these questions, or all of them, as they stand in the cells that you have run."""
    _show(_ask(questions=_names(questions), **_work()))


def check_saved(file: str = "") -> None:
    """Check the notebook as it was last saved, which is what the grader will get."""
    names = vars(sys.modules["__main__"])
    known = [names.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME"), names.get("__file__")]
    here = [path for name in known if name for path in (name, os.path.basename(name)) if os.path.isfile(path)]
    _show(_ask(saved=str(file) or next(iter(here), "")))


def attempted(*questions: str) -> bool:
    """Whether these answers give values, right or wrong, that a picture can be drawn from."""
    reply = _ask(questions=_names(questions), **_work())
    if not reply.get("usable"):
        print(f"This cell is waiting for {', '.join(_names(questions))}." if "usable" in reply else reply["text"])
    return bool(reply.get("usable"))


def _names(given: Any) -> list[str]:
    """Also from a function whose name was not quoted, or from a list."""
    if isinstance(given, list | tuple):
        return [name for each in given for name in _names(each)]
    return [str(getattr(given, "__name__", given))]


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _work() -> dict[str, Any]:
    if not (shell := _shell()):
        return {"saved": getattr(sys.modules["__main__"], "__file__", "")}
    cells = shell.history_manager.input_hist_raw[1:]
    return {"cells": ["\n".join(cell.split("\n")[: _interrupted.get(cell)]) for cell in cells]}


def _note_interruption(result: Any) -> None:
    """What was not worth waiting for in the kernel is not waited for again in each check."""
    cell = result.info.raw_cell.rstrip("\n") if result and result.info else ""
    _interrupted.pop(cell, None)
    if cell and isinstance(result.error_in_exec, KeyboardInterrupt):
        frames = traceback.extract_tb(result.error_in_exec.__traceback__)
        line = next((frame.lineno or 1 for frame in frames if frame.name.startswith(("<module>", "<cell "))), 1)
        margins = [at for at, text in enumerate(cell.split("\n")[:line]) if text[:1].strip()]
        _interrupted[cell] = margins[-1] if margins else 0


def _ask(**request: Any) -> dict[str, Any]:
    """The checker is a process of its own, which stays warm between checks."""
    global _checker
    if problem := _missing_packages():
        return {"text": problem}
    if not _checker or _checker.poll() is not None:
        command = [sys.executable, str(_HERE), "--serve"]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        _checker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, text=True)
    assert _checker.stdin and _checker.stdout
    try:
        print(json.dumps(request | {"folder": os.getcwd()}), file=_checker.stdin, flush=True)
        reply: dict[str, Any] = json.loads(_checker.stdout.readline())
    except (OSError, ValueError):
        _stop()
        return {"text": "The checker stopped. Run this cell again, or run `python selfcheck.py` to see why."}
    except KeyboardInterrupt:
        _stop()
        raise
    return reply


@atexit.register
def _stop() -> None:
    global _checker
    if _checker:
        _checker.terminate()
        with suppress(OSError):
            _checker.communicate()
    _checker = None


def _show(reply: dict[str, Any]) -> None:
    if _shell() and "html" in reply:
        bundle = {"text/html": reply["html"], "text/plain": reply["text"]}
        importlib.import_module("IPython.display").display(bundle, raw=True)
    else:
        print(reply["text"])


def _missing_packages() -> str:
    missing = [package for module, package in _NEEDS.items() if not importlib.util.find_spec(module)]
    is_colab = "google.colab" in sys.modules  # whose machines are new each time, and thrown away
    if missing and is_colab and not subprocess.call([sys.executable, "-m", "pip", "install", "-q", *missing]):
        importlib.invalidate_caches()
        return ""
    command = f"{'%pip' if _shell() else 'pip'} install " + " ".join(f'"{package}"' for package in missing)
    return f"The checker needs more packages. Run this first:\n{command}" if missing else ""


def _unpack() -> Path:
    folder = _HERE.parent / "__pycache__" / f"selfcheck-{hashlib.sha256(_KIT.encode()).hexdigest()[:12]}"
    if folder.is_dir():
        return folder
    with suppress(OSError):
        folder.parent.mkdir(exist_ok=True)
    can_keep = os.access(folder.parent, os.W_OK)
    staging = tempfile.TemporaryDirectory(dir=folder.parent if can_keep else None)
    atexit.register(staging.cleanup)
    fresh = Path(staging.name, "kit")
    zipfile.ZipFile(io.BytesIO(base64.b64decode(_KIT))).extractall(fresh)
    with suppress(OSError):  # a checker that started at the same moment may have been first
        return fresh.rename(folder) if can_keep else fresh
    return fresh


def _main() -> int:
    if problem := _missing_packages():
        print(problem, file=sys.stderr)
        return 2
    kit = _unpack()
    sys.path.insert(0, str(kit))
    status: int = importlib.import_module("mlegrade.selfcheck.checker").main(kit, _HERE.parent)
    return status


_KIT = ""  # the checker, the visible checks and their expected values, as a zip

if __name__ == "__main__":
    raise SystemExit(_main())
if _shell():
    _shell().events.register("post_run_cell", _note_interruption)
