"""One run of a notebook's test cell, in this process, with the student's names as data or as proxies."""

import builtins
import inspect
import io
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from .. import frames, values
from ..errors import DeadlineError, SandboxError
from ..sandbox import snapshot, wire
from ..values import travel
from ..worksheet import EXPECT
from . import proxies
from .cell_code import RESULT, SOURCE_OF, TYPE_OF, Compiled
from .cell_files import SharedFiles
from .conversation import Conversation
from .expectations import Expectations
from .fixtures import Answers
from .oracle import Member
from .proxies import Address, Side
from .raising import Mismatch

_GONE = object()
_BUILT_INS = dict(vars(builtins))  # before any test has patched them


class CellConversation(Conversation):
    """A test was written to share a process with the student's code. This keeps the two in step at each call."""

    setup_error: Exception | None = None  # the first, which may be why the test then fails

    def run(self, compiled: Compiled, expectations: Expectations, seed: list[int] | int) -> Any:
        """Raises whatever the test does. Gives the value of its last line, if that counts."""
        self._compiled, test, given = compiled, compiled.test, self._given_files
        random.seed(seed if isinstance(seed, int) else str(seed))
        np.random.seed(seed)
        may_seed = any(name.endswith(".py") for name in given) or "seed" in test.whole
        self._randomness = snapshot.random_state() if may_seed else None
        self._files = SharedFiles([name for name in test.data_files if name not in given and self.place], self._tell)
        self._theirs: dict[str, Any] = {}  # as the student's process has them
        self._unread: dict[str, Mismatch] = {}
        with _as_main() as self._names, redirect_stderr(io.StringIO()), closing(self._files):
            self._names |= self._namespace(expectations, np.random.RandomState(seed))
            with redirect_stdout(io.StringIO()):
                self._set_up()
            with redirect_stdout(io.StringIO()) as printed:
                self._execute_test()
        if test.result == "compared":
            expectations.printed(printed.getvalue())
        return self._names.get(RESULT)

    def member(self, side: Side, name: str) -> Member:
        """A test that has a place may ask for any name."""
        return super().member("reference" if self.place else side, name)

    def ask(
        self, address: Address, action: wire.Action, args: Sequence[Any] = (), keywords: dict[str, Any] | None = None
    ) -> Any:
        if not self.place or address.side != "student" or action != "call" or address.root == frames.PLACE:
            return super().ask(address, action, args, keywords)
        self._send_randomness()
        self._files.send()
        count, self.rebound = len(self.exchanges), self._replacements()
        try:
            return super().ask(address, action, args, keywords)
        finally:
            self.rebound = {}
            sys.stdout.write("".join(each.answer.printed for each in self.exchanges[count:][:1]))
            self._files.fetch()
            for name in self._compiled.test.rereads:
                if name in self._theirs and self._names.get(name, _GONE) is self._theirs[name]:
                    self._read(name)

    def _namespace(self, expectations: Expectations, rng: Any) -> dict[str, Any]:
        sides: list[Side] = ["agree", "student", "reference"]
        ours = {side: Answers(self, side) for side in sides} | {"rng": rng, "display": print}
        ours |= {EXPECT: expectations.value, TYPE_OF: proxies.type_of, SOURCE_OF: self._source_of}
        given = {name: each for name, each in (vars(builtins) | ours).items() if not self._is_the_students(name)}
        return {"__name__": "__main__", "__builtins__": given, **{name: given[name] for name in ours if name in given}}

    def _is_the_students(self, name: str) -> bool:
        return bool(self.place) and name in self._compiled.test.reads

    def _read(self, name: str) -> None:
        """A name that cannot be read is left out, as the test may only ask whether it is there."""
        try:
            self._names[name] = self._theirs[name] = self._own_library(self.read("student", name))
        except Mismatch as error:
            self._unread[name] = error

    def _own_library(self, value: Any) -> Any:
        """Where the question is to import a library, the test goes on to use this process's."""
        if isinstance(value, proxies.Proxy) and isinstance(value, ModuleType):
            name = str(value.__name__)
            if name.partition(".")[0] in (*self._assignment.packages, "matplotlib", "math"):
                return sys.modules.get(name, value)
        return value

    def _share_aliases(self) -> None:
        """Each name has been read as a copy of its own, and a test may ask whether two are one object."""
        names = [name for name, value in self._theirs.items() if values.can_change(value) or type(value) is tuple]
        for name, position, other in self._tell("aliases", names) if len(names) > 1 else ():
            value = self._theirs[other]
            if position is not None:
                items = self._theirs[name]
                value = type(items)([*items[:position], value, *items[position + 1 :]])
            self._names[name] = self._theirs[name] = value

    def _set_up(self) -> None:
        """A notebook goes on past an error in an earlier cell."""
        for name in self._compiled.test.reads if self.place else ():
            self._read(name)
        self._share_aliases()
        self._use_their_pyplot()
        self._files.fetch()
        for code in self._compiled.setup:
            try:
                self._execute(code)
            except (DeadlineError, SandboxError):
                raise
            except Exception as error:
                self.setup_error = self.setup_error or error

    def _execute_test(self) -> None:
        """If it lacks a name of the student's, the error is the one that reading that gave."""
        try:
            for code in self._compiled.code:
                self._execute(code)
        except (NameError, KeyError) as error:
            missing = getattr(error, "name", None) or next(iter(error.args), None)
            if isinstance(error, Mismatch) or not isinstance(missing, str) or missing not in self._unread:
                raise
            raise self._unread[missing].with_traceback(error.__traceback__) from None

    def _execute(self, code: CodeType) -> None:
        exec(code, self._names)
        self._use_their_pyplot()

    @cached_property
    def _their_pyplot(self) -> Any:
        return self.pyplot("student")

    def _use_their_pyplot(self) -> None:
        """The figures are in the student's process."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        for name in [name for name, value in self._names.items() if value is pyplot] if pyplot and self.place else ():
            self._names[name] = self._their_pyplot

    def _source_of(self, thing: Any) -> str:
        if not isinstance(thing, proxies.Proxy):
            return inspect.getsource(thing)
        if not isinstance(text := self._tell("source", proxies.address_of(thing).path), str):
            raise OSError("only the source of a top-level function or class can be had")
        return text

    def _send_randomness(self) -> None:
        if self._randomness and (now := snapshot.random_state()) != self._randomness:
            self._randomness = now
            self._tell("set_random_state", now)

    def _replacements(self) -> dict[str, list[Any]]:
        """What the test has done to globals and built-ins that the student's functions read."""
        found: dict[str, list[Any]] = {}
        for name in [*self._compiled.test.replaces, *self._compiled.patched]:
            value = self._names.get(name, vars(builtins).get(name, _GONE))
            if value is not self._theirs.get(name, _BUILT_INS.get(name, _GONE)):
                if name not in self._names and name in self._theirs:
                    found[name] = []
                elif _can_travel(value):
                    found[name] = [value]
        return found

    def _tell(self, method: str, *args: Any) -> Any:
        """Call a method of the snapshot in the student's process."""
        return self.ask(Address("student", frames.PLACE, frames.PLACE, method), "call", args)

    @property
    def _given_files(self) -> list[str]:
        worksheet = self._assignment.worksheet
        return [*self._assignment.settings.files, *(worksheet.secret_files if worksheet else [])]


@contextmanager
def _as_main() -> Iterator[dict[str, Any]]:
    """Gives the test's globals, which `mock.patch("__main__.f")` finds."""
    real, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield vars(sys.modules["__main__"])
    finally:
        sys.modules["__main__"] = real


def _can_travel(value: Any) -> bool:
    return callable(value) or isinstance(value, proxies.Proxy) or not travel.handles_in(travel.pack(value))
