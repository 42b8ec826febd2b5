"""The warm process that workers are forked from. It never sees a check or a student."""

import gc
import importlib
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import Any, NoReturn

from .confine import Confinement
from .session import Session


def main(settings: dict[str, Any]) -> None:
    confinement = settings["fork"] and Confinement(settings["libraries"], settings["private"], settings["scratch_root"])
    for name in [name for name in sys.modules if name.startswith("mlegrade")]:
        del sys.modules[name]
    if confinement:
        _serve_forks(socket.socket(fileno=settings["socket"]), confinement, settings["scratch_root"])
    elif sys.platform == "win32":
        _work(socket.fromshare(sys.stdin.buffer.read()), os.getcwd(), {})
    else:
        _work(socket.socket(fileno=settings["socket"]), os.getcwd(), {})


def _serve_forks(control: socket.socket, confinement: Confinement, scratch_root: str) -> None:
    worker = 0
    try:
        while True:
            gc.freeze()  # a collection in a worker would copy every page
            size, sockets, _, _ = socket.recv_fds(control, 4, 2)
            _end(worker)
            worker = 0
            if not size:
                return
            order = json.loads(control.recv(int.from_bytes(size, "big"), socket.MSG_WAITALL))
            for name in order["warm"]:
                with suppress(ImportError):
                    importlib.import_module(name)
            worker = os.fork()
            if not worker:
                control.close()
                _become_worker(order, sockets, confinement)
            for descriptor in sockets:
                os.close(descriptor)
            control.sendall(worker.to_bytes(4, "big"))
    finally:  # also when the grader was killed
        import shutil

        _end(worker)
        shutil.rmtree(scratch_root, ignore_errors=True)
        os._exit(0)


def _end(worker: int) -> None:
    if worker:
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)


def _become_worker(order: dict[str, Any], sockets: list[int], confinement: Confinement) -> NoReturn:
    try:
        channel, broker = (socket.socket(fileno=descriptor) for descriptor in sockets)
        os.chdir(order["scratch"])
        _work(channel, order["scratch"], confinement.apply(broker) if order["confine"] else {})
    finally:
        os._exit(1)


def _work(channel: socket.socket, scratch: str, protections: dict[str, str]) -> None:
    nowhere = 1  # the launcher pointed standard output at the null device
    os.dup2(nowhere, 2)
    os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    Session(channel, scratch).serve(protections)
