"""One student's namespace, and the loop that answers the grader's requests about it."""

import builtins
import inspect
import io
import marshal
import mmap
import os
import signal
import site
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

from msgspec import msgpack

from ... import limits, wire
from . import randomness
from .imports import Importer

_decode_batch = msgpack.Decoder(wire.Batch).decode
_decode_request = msgpack.Decoder(wire.Prepare | wire.Run | wire.Ask).decode
_decode_turn = msgpack.Decoder(wire.Return | wire.Callback).decode

site.setquit()
warnings.simplefilter("ignore")


class _Printed(io.TextIOBase):
    """Keeps the start of what is printed, and counts the rest."""

    encoding = "utf-8"
    text, size = "", 0

    def write(self, text: str) -> int:
        if self.size < limits.PRINTED_CHARACTERS:
            self.text += text[: limits.PRINTED_CHARACTERS - self.size]
        self.size += len(text)
        return len(text)

    def close(self) -> None:
        """Stays open for the next call."""

    def reconfigure(self, **_options: object) -> None:
        """Scripts call this on the real stream."""


class _Shell:
    """Stands for IPython: magics and shell commands do nothing."""

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *_args, **_keywords: None


class _Mishap(Exception):
    pass


class Session:
    def __init__(self, channel: socket.socket, scratch: str) -> None:
        self._channel, self._scratch = channel, scratch
        self._incoming = channel.makefile("rb")
        self._printed = _Printed()
        self._lock = threading.RLock()
        self._serial = 0
        self._pins: dict[str, int] = {}
        self._stepped_over: list[wire.Raised] = []
        self._earlier_stack: list[FrameType] = []
        self._importer = Importer([], scratch, {}, self._run)
        self._reserve = mmap.mmap(-1, 4 * limits.MB, access=mmap.ACCESS_COPY)  # to report running out of memory
        sys.modules["__main__"] = main = ModuleType("__main__")
        self._names = vars(main)

    def serve(self, protections: dict[str, str]) -> None:
        vars(builtins).update(get_ipython=_Shell, display=print)
        sys.argv = [""]
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self._remember_stack)
            signal.signal(signal.SIGUSR2, self._report_stack)
        self._channel.sendall(wire.frame(wire.Reply(0, wire.pack(protections))))
        while True:
            batch = _decode_batch(self._receive())
            for self._serial, request in enumerate(batch.requests, batch.serial):
                self._send(self._answer(_decode_request(request)))

    def _receive(self) -> bytes:
        header = self._incoming.read(wire.HEADER.size)
        if not header:
            os._exit(0)
        return self._incoming.read(*wire.HEADER.unpack(header))

    def _send(self, reply: wire.Reply) -> None:
        reply.printed, reply.printed_size = wire.text(self._printed.text), self._printed.size
        data = b""
        with suppress(MemoryError):
            data = wire.frame(reply)
        if not 0 < len(data) <= limits.REPLY_BYTES:
            too_large = wire.Raised("oversized", f"larger than {limits.REPLY_BYTES // limits.MB} MB")
            data = wire.frame(wire.Reply(reply.serial, error=too_large))
        self._channel.sendall(data)

    def _answer(self, request: wire.Prepare | wire.Run | wire.Ask) -> wire.Reply:
        reply = wire.Reply(self._serial)
        self._printed.text, self._printed.size = "", 0
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), self._printed, self._printed
        try:
            if isinstance(request, wire.Ask):
                self._ask(request, reply)
            elif isinstance(request, wire.Run):
                self._stepped_over = []
                self._run([request.code], self._names)
                if self._stepped_over:
                    reply.value = wire.Blob("bytes", wire.encode(self._stepped_over))
            else:
                self._prepare(request)
        except BaseException as error:
            reply.error = self._describe(error)
        return reply

    def _prepare(self, request: wire.Prepare) -> None:
        if request.folder:
            with suppress(OSError):  # a name that this system cannot hold
                os.chdir(request.folder)
        self._pins = request.pins
        self._importer = Importer(request.packages, self._scratch, request.helpers, self._run)
        sys.meta_path.insert(0, self._importer)
        self._names["__file__"] = os.path.abspath("submission.py")
        self._pin(self._names)
        randomness.reset()

    def _run(self, statements: list[bytes], names: dict[str, Any]) -> None:
        for code in statements:
            try:
                exec(marshal.loads(code), names)
            except MemoryError:
                raise
            except BaseException as error:
                self._stepped_over.append(self._describe(error))
            self._pin(names)

    def _pin(self, names: dict[str, Any]) -> None:
        for name, count in self._pins.items():
            if count < 0:
                names[name] = self._remote(name)()
            elif not hasattr(names.get(name), "is_remote"):
                names[name] = self._remote(name, names.get(name), count)

    def _remote(self, handle: str, replaced: Any = None, count: int | None = None) -> Callable[..., Any]:
        def remote(*args: Any, **keywords: Any) -> Any:
            if count and callable(replaced) and (keywords or len(args) < count):
                args, keywords = _in_order(replaced, args, keywords), {}
            with self._lock:
                return self._call_grader(handle, args[:count], keywords)

        remote.__name__ = handle
        vars(remote)["is_remote"] = remote
        return remote

    def _call_grader(self, handle: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        lent: dict[str, Callable[..., Any]] = {}

        def lend(function: Callable[..., Any]) -> wire.Handle:
            if getattr(function, "is_remote", None) is function:  # and not a wrapper that has copied the mark
                return wire.Handle(function.__name__)
            lent[name := f"lent {len(lent)}"] = function
            return wire.Handle(name)

        named = {name: wire.pack(arg, lend) for name, arg in keywords.items()}
        self._channel.sendall(wire.frame(wire.Callback(handle, [wire.pack(arg, lend) for arg in args], named)))
        failure: BaseException | None = None
        while isinstance(turn := _decode_turn(self._receive()), wire.Callback):
            try:
                result = wire.Return(wire.pack(lent[turn.handle](*map(wire.unpack, turn.args))))
            except BaseException as error:
                result, failure = wire.Return(error="raised"), error
            self._channel.sendall(wire.frame(result))
        if turn.error:
            raise failure or ValueError(turn.error)
        return wire.unpack(turn.value)

    def _ask(self, request: wire.Ask, reply: wire.Reply) -> None:
        if request.name not in self._names:
            raise _Mishap("missing", "")
        value = self._names[request.name]
        if request.args is not None:
            if not callable(value):
                raise _Mishap("uncallable", type(value).__name__)
            args = [wire.unpack(node, self._remote) for node in request.args]
            value = _call(value, args)
            for index, (node, arg) in enumerate(zip(request.args, args, strict=True)):
                if isinstance(node, wire.Array) and node.data != arg.tobytes():
                    reply.changed.append(index)
        try:
            reply.value = wire.pack(value)
        except wire.WireError as error:
            raise _Mishap("oversized", str(error)) from None

    def _describe(self, error: BaseException) -> wire.Raised:
        if isinstance(error, _Mishap):
            return wire.Raised(error.args[0], _brief(error.args[1]))
        kind = type(error).__name__
        if isinstance(error, MemoryError):
            self._reserve.close()
            kind = "MemoryError"
        message = name = ""
        with suppress(Exception):  # the exception's class may be the student's
            message, name = str(error), str(getattr(error, "name", "") or "")
        frames = self._places(traceback.walk_tb(error.__traceback__))
        return wire.Raised(_brief(kind), _brief(message), frames, _brief(name))

    def _places(self, stack: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int, str]]:
        own = [
            (frame.f_code.co_filename.removeprefix(self._scratch + os.sep), line or 0, frame.f_code.co_name)
            for frame, line in stack
            if self._importer.is_students(frame)
        ]
        distinct = list(dict.fromkeys(own))[: limits.FRAMES]
        return [(_brief(file), line, _brief(function)) for file, line, function in distinct]

    def _remember_stack(self, _signal: int, frame: FrameType | None) -> None:
        self._earlier_stack = [each for each, _ in traceback.walk_stack(frame)]

    def _report_stack(self, _signal: int, frame: FrameType | None) -> None:
        """Say where time ran out: in the deepest call that was under way at both signals."""
        stack = list(traceback.walk_stack(frame))[::-1]
        frames = self._places(each for each in stack if each[0] in self._earlier_stack)
        self._send(wire.Reply(self._serial, error=wire.Raised("timeout", frames=frames)))
        os._exit(0)


def _brief(text: str) -> str:
    return wire.text(text[: limits.MESSAGE_CHARACTERS])


def _in_order(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """The arguments by position, going by the student's own names and defaults for the parameters."""
    bound = inspect.signature(function).bind(*args, **keywords)
    bound.apply_defaults()
    return (*bound.args, *bound.kwargs.values())


def _call(function: Any, args: list[Any]) -> Any:
    try:
        return function(*args)
    except TypeError:
        try:
            signature = inspect.signature(function)
            signature.bind(*args)
        except TypeError:
            raise _Mishap("signature", str(signature)) from None
        except ValueError:
            pass  # a built-in without a signature
        raise
