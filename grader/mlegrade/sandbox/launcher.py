"""Starts workers. It imports little, so that a template can warm up while pytest loads."""

import importlib.util
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import SandboxError

_PACKAGE = Path(__file__).resolve().parents[1]
_BOOT = """
import json, sys
settings = json.loads(sys.argv[1])
sys.path[:] = [*settings["libraries"], settings["engine"]]
from mlegrade.worker.template import main
del sys.path[-1]
main(settings)
"""
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_INHERITED = ["LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]
_INHERITED += ["SYSTEMROOT", "PATH"] if sys.platform == "win32" else []


class Process(NamedTuple):
    pid: int
    channel: socket.socket
    broker: socket.socket | None
    kill: Callable[[], None]


class Launcher:
    """Runs one worker at a time: forked from a template, or spawned where there is no fork."""

    def __init__(self, fork: bool = hasattr(os, "fork")) -> None:
        self._libraries = _libraries()
        self.readable = [os.path.realpath(folder) for folder in self._libraries]
        self._fork = fork
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="mlegrade-"))
        os.chmod(self._root, 0o711)
        self._templates: dict[bool, tuple[subprocess.Popen[bytes], socket.socket]] = {}
        if fork:
            self._templates[False] = self._launch(self._root)

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_error: object) -> None:
        for process, control in self._templates.values():
            control.close()  # at which it ends its worker and exits
            with suppress(subprocess.TimeoutExpired):
                process.wait(0)
        self._templates = {}
        shutil.rmtree(self._root, ignore_errors=True)

    def new_scratch(self) -> str:
        scratch = os.path.join(self._root, os.urandom(12).hex())
        os.mkdir(scratch)
        os.chmod(scratch, 0o755)
        return scratch

    def start(self, scratch: str, confine: bool, warm: list[str]) -> Process:
        if not self._fork:
            process, channel = self._launch(scratch)

            def end() -> None:
                process.kill()
                process.wait()

            return Process(process.pid, channel, None, end)
        # Large packages make every fork slower, so they get a template of their own.
        heavy = any(not name.startswith("numpy") for name in warm)
        if heavy not in self._templates:
            self._templates[heavy] = self._launch(self._root)
        template, control = self._templates[heavy]
        channel, their_channel = socket.socketpair()
        broker, their_broker = socket.socketpair(type=socket.SOCK_SEQPACKET if sys.platform == "linux" else 1)
        order = json.dumps({"scratch": scratch, "confine": confine, "warm": warm}).encode()
        reply = b""
        with their_channel, their_broker, suppress(ConnectionError):
            sockets = [their_channel.fileno(), their_broker.fileno()]
            socket.send_fds(control, [len(order).to_bytes(4, "big") + order], sockets)
            reply = control.recv(4)
        if not reply:
            del self._templates[heavy]
            last_words = template.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            raise SandboxError(f"the process that runs student code did not start: {last_words}")
        pid = int.from_bytes(reply, "big")

        def kill() -> None:
            with suppress(OSError):  # the id is ours until the template reaps it, at the next start
                os.kill(pid, signal.SIGKILL)

        return Process(pid, channel, broker, kill)

    def _launch(self, folder: str) -> tuple["subprocess.Popen[bytes]", socket.socket]:
        ours, theirs = socket.socketpair()
        settings = {
            "fork": self._fork,
            "socket": theirs.fileno(),
            "libraries": self._libraries,
            "engine": str(_PACKAGE.parent),
            "private": [str(_PACKAGE)],
            "scratch_root": self._root,
        }
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MALLOC_ARENA_MAX": "1"}
        windows = sys.platform == "win32"
        # On Windows a virtual environment's python.exe only starts the real one.
        python = getattr(sys, "_base_executable", sys.executable) if windows else sys.executable
        with theirs:
            process = subprocess.Popen(
                [python, "-S", "-c", _BOOT, json.dumps(settings)],
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE if windows else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE if self._fork else subprocess.DEVNULL,
                pass_fds=() if windows else [theirs.fileno()],
                start_new_session=True,
            )
            if sys.platform == "win32":
                with process.stdin:
                    process.stdin.write(theirs.share(process.pid))
        return process, ours


def _libraries() -> list[str]:
    """The folders of the standard library and of installed packages, and none of the user's."""
    standard = os.path.dirname(os.__file__)
    needed = [importlib.util.find_spec(name) for name in ("numpy", "msgspec")]
    homes = {str(Path(spec.origin).parents[1]) for spec in needed if spec and spec.origin}
    names = ("site-packages", "dist-packages", "lib-dynload", "DLLs")
    return [path for path in sys.path if path in (standard, *homes) or os.path.basename(path) in names]
