"""Answers calls from an author's own code, in this process, as they would arrive from a worker."""

from collections.abc import Mapping
from typing import Any

from ..sandbox import steps, wire
from ..values import travel
from .calls import Answer, Call, Histories


class LocalCode:
    """The reference, or the reference with some of its names standing for a known mistake's."""

    def __init__(self, names: dict[str, Any], instead: Mapping[str, Any] | None = None) -> None:
        self._names, self._instead = names, instead or {}
        self._objects, self._histories = steps.Objects(self._find, names), Histories()

    def answer(self, call: Call) -> Answer:
        try:
            taken = self._objects.take(self._histories.steps(call), call.functions.__getitem__)
            return Answer.of(wire.Reply(0, taken.value, changes=taken.changes))
        except (Exception, SystemExit) as error:
            classes = travel.class_names(type(error))
            return Answer(error=wire.Raised("exception", type(error).__name__, str(error), classes=classes))

    def _find(self, name: str) -> Any:
        for names in (self._instead, self._names):
            if name in names:
                return names[name]
        raise NameError(f"name {name!r} is not defined")
