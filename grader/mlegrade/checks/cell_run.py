"""One run of a notebook's test cell, in this process, with the student's names as data or as proxies."""

import builtins
import io
import random
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType
from typing import Any

import numpy as np

from .. import frames
from ..errors import DeadlineError, SandboxError
from ..sandbox import snapshot, wire
from ..values import travel
from ..worksheet import EXPECT
from . import proxies
from .cell_code import RESULT, TYPE_OF, Compiled
from .conversation import Conversation
from .expectations import Expectations
from .fixtures import Answers
from .oracle import Member
from .proxies import Address, Side
from .raising import Mismatch

_GONE = object()


class CellConversation(Conversation):
    """A test was written to share a process with the student's code. This keeps the two in step at each call."""

    setup_error: Exception | None = None  # the first, which may be why the test then fails

    def run(self, compiled: Compiled, expectations: Expectations, seed: list[int] | int) -> Any:
        """Raises whatever the test does. Gives the value of its last line, if that counts."""
        test = self._test = compiled.test
        random.seed(seed if isinstance(seed, int) else str(seed))
        np.random.seed(seed)
        has_modules = any(name.endswith(".py") for name in self._assignment.settings.files)
        may_seed = has_modules or any("seed" in text for text in [test.code, *test.setup])
        self._randomness = snapshot.random_state() if may_seed else None
        self._names = self._namespace(expectations, np.random.RandomState(seed))
        self._theirs: dict[str, Any] = {}  # as the student's process has them
        self._unread: dict[str, Mismatch] = {}
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
            for name in test.reads if self.place else ():
                self._read(name)
            self._set_up(compiled.setup)
            printed.seek(0)
            printed.truncate()
            try:
                for code in compiled.code:
                    self._execute(code)
            except (NameError, KeyError) as error:
                missing = getattr(error, "name", None) or next(iter(error.args), None)
                is_ours = not isinstance(error, Mismatch) and isinstance(missing, str)
                raise self._unread.get(str(missing), error) if is_ours else error from None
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
        count, self.rebound = len(self.exchanges), self._replacements()
        try:
            return super().ask(address, action, args, keywords)
        finally:
            self.rebound = {}
            print(*(each.answer.printed for each in self.exchanges[count:][:1]), end="")
            for name in self._test.rereads:
                if name in self._theirs and self._names.get(name, _GONE) is self._theirs[name]:
                    self._read(name)

    def _namespace(self, expectations: Expectations, rng: Any) -> dict[str, Any]:
        sides: list[Side] = ["agree", "student", "reference"]
        ours = {side: Answers(self, side) for side in sides} | {"rng": rng, "display": print}
        ours |= {EXPECT: expectations.value, TYPE_OF: proxies.type_of}
        given = {name: each for name, each in (vars(builtins) | ours).items() if not self._is_the_students(name)}
        return {"__name__": "__main__", "__builtins__": given, **{name: given[name] for name in ours if name in given}}

    def _is_the_students(self, name: str) -> bool:
        return bool(self.place) and name in self._test.reads

    def _read(self, name: str) -> None:
        """A name that cannot be read is left out, as the test may only ask whether it is there."""
        try:
            self._names[name] = self._theirs[name] = self.read("student", name)
        except Mismatch as error:
            self._unread[name] = error

    def _set_up(self, setup: list[CodeType]) -> None:
        """A notebook goes on past an error in an earlier cell."""
        for code in setup:
            try:
                self._execute(code)
            except (DeadlineError, SandboxError):
                raise
            except Exception as error:
                self.setup_error = self.setup_error or error

    def _execute(self, code: CodeType) -> None:
        """The figures are in the student's process, so pyplot is the one that is there."""
        exec(code, self._names)
        pyplot = sys.modules.get("matplotlib.pyplot")
        for name in [name for name, value in self._names.items() if value is pyplot] if pyplot and self.place else ():
            self._names[name] = self.pyplot("student")

    def _send_randomness(self) -> None:
        if self._randomness and (now := snapshot.random_state()) != self._randomness:
            self._randomness = now
            self.ask(Address("student", frames.PLACE, frames.PLACE, "set_random_state"), "call", [now])

    def _replacements(self) -> dict[str, list[Any]]:
        """What the test has done to globals that the student's functions read."""
        found: dict[str, list[Any]] = {}
        for name in self._test.replaces:
            value = self._names.get(name, _GONE)
            if value is _GONE and name in self._theirs:
                found[name] = []
            elif value is not self._theirs.get(name, _GONE) and _can_travel(value):
                found[name] = [value]
        return found


def _can_travel(value: Any) -> bool:
    return callable(value) or isinstance(value, proxies.Proxy) or not travel.handles_in(travel.pack(value))
