"""Proves on this machine, before any student's code runs, that a worker is confined."""

import marshal
import shutil
import sys
from pathlib import Path
from typing import Literal, NamedTuple

from .. import limits, values
from ..errors import ConfinementError
from . import scratch, wire
from .connection import Connection, Lost
from .launcher import Launcher

# "preferred" is for a student's own work, which is checked even where confinement fails.
Policy = Literal["required", "preferred", "off"]

_PROBE = """
import mmap, os, socket, sys

def probe(canary, too_much):
    def start_process():
        if os.fork() == 0:
            os._exit(0)

    def use_network():
        with socket.socket() as listener:
            listener.bind(("127.0.0.1", 0))

    def compute():
        import cmath
        with open("scratch", "w") as file:
            file.write(str(cmath.pi))

    attempts = {
        "read your files": lambda: open(canary).close(),
        "write outside its folder": lambda: open(canary + ".new", "w").close(),
        "use the network": use_network,
        "signal other processes": lambda: os.kill(os.getppid(), 0),
        "start processes": start_process,
        "compute": compute,
    }
    if sys.platform == "linux":  # elsewhere the grader watches its size instead
        attempts["take any amount of memory"] = lambda: mmap.mmap(-1, too_much, access=mmap.ACCESS_COPY).close()
    succeeded = []
    for name, attempt in attempts.items():
        try:
            attempt()
            succeeded.append(name)
        except (OSError, ImportError):
            pass
    return succeeded
"""


class Sandbox(NamedTuple):
    launcher: Launcher
    protections: list[str]  # empty when unconfined


def establish(launcher: Launcher, policy: Policy) -> Sandbox:
    if policy == "off":
        return Sandbox(launcher, [])
    protections, cause = ([], "Windows has no sandbox for it") if sys.platform == "win32" else _test(launcher)
    if cause and policy == "required":
        raise ConfinementError(f"student code cannot be confined here: {cause}")
    return Sandbox(launcher, [] if cause else protections)


def _test(launcher: Launcher) -> tuple[list[str], str]:
    """The protections that are on, and what they fail to prevent."""
    canary = Path(launcher.new_scratch(), "canary")
    scratch.require_room(str(canary.parent))
    canary.touch()
    canary.chmod(0o666)  # open to all, as many of a user's files are
    canary.parent.chmod(0o777)
    worker = Connection(launcher, True, {}, [])
    try:
        code = marshal.dumps(compile(_PROBE, "<probe>", "exec"))
        probe = wire.Ask("probe", [wire.Step("call", args=[str(canary), 2 * limits.MEMORY_BYTES])])
        requests = [wire.Prepare([]), wire.Execute(code), probe]
        worker.send([wire.encode(request) for request in requests])
        succeeded = values.unpack([worker.receive(10) for _ in requests][-1].value) or []
    except Lost:
        succeeded = []
    finally:
        worker.close()
        shutil.rmtree(canary.parent)
    protections = [name for name, failure in worker.protections.items() if not failure]
    if succeeded == ["compute"]:
        return protections, ""
    leaks = [name for name in succeeded if name != "compute"]
    effect = f"it could {', '.join(leaks)}" if leaks else "a confined worker cannot import or write anything"
    missing = [f"{name}: {failure}" for name, failure in worker.protections.items() if failure]
    return protections, effect + (f" ({'; '.join(missing)})" if missing else "")
