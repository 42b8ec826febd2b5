"""Functions that run in the grader: those that a check passes in, and the reference's in place of the student's."""

import inspect
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from msgspec import msgpack

from ... import values
from ...question import Question
from ...values import generators, travel
from ...values.plots import Chart
from .. import wire
from .channel import Channel

_decode_turn = msgpack.Decoder(wire.Return | wire.Callback).decode


class Refused(ValueError):
    """The grader's function could not take the arguments."""


def _refuse(*_args: object, **_keywords: object) -> NoReturn:
    raise Refused("the course's version cannot stand in here, as it passes on only data")


class _Withheld:
    """Stands for an object that the grader's function gave. Using it is refused, so no feedback blames the student."""

    __call__ = __iter__ = __next__ = __getitem__ = __len__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # as libraries ask of anything
            raise AttributeError(name)
        _refuse()


class Remote:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._lock = threading.RLock()
        self._handles: dict[Any, str] = {}

    def function(self, handle: str, replaced: Any = None, parameters: int | None = None) -> Callable[..., Any]:
        """One that stands for `replaced` is called as that was, with its names and defaults for the parameters."""

        def remote(*args: Any, **keywords: Any) -> Any:
            if parameters and callable(replaced) and (keywords or len(args) < parameters):
                args, keywords = _in_order(replaced, args, keywords), {}
            with self._lock:
                return self._call(handle, list(args[:parameters]), keywords, is_method="." in handle)

        remote.__name__ = handle
        self._handles[remote] = handle
        return remote

    def lend(self, question: Question, parameters: int | None, names: dict[str, Any]) -> None:
        """Put the reference's function, method or value in place of the student's."""
        name, method = question.root, question.method
        if parameters is None:
            names[name] = self.function(name)()
        elif not method and not self._is_remote(names.get(name)):
            names[name] = self.function(name, names.get(name), parameters)
        elif method and inspect.isclass(names.setdefault(name, type(name, (), {}))):
            own = getattr(names[name], method, None)
            if not self._is_remote(own):
                setattr(names[name], method, self.function(str(question), own, parameters + 1))

    def lend_as(self, name: str, handle: str, parameters: int | None, names: dict[str, Any]) -> None:
        names[name] = (
            self.function(handle)() if parameters is None else self.function(handle, names.get(name), parameters)
        )

    def _is_remote(self, value: Any) -> bool:
        return inspect.isfunction(value) and value in self._handles

    def _call(self, handle: str, args: list[Any], keywords: dict[str, Any], is_method: bool) -> Any:
        offered: dict[str, Callable[..., Any]] = {}

        def offer(function: Any) -> values.Handle:
            if not callable(function):
                return travel.unheld(function)
            if self._is_remote(function):
                return values.Handle(self._handles[function])
            offered[name := f"offered {len(offered)}"] = function
            return values.Handle(name)

        sent = [vars(args[0]), *args[1:]] if is_method else args  # an object travels as its attributes
        try:
            named = {name: values.pack(arg, offer) for name, arg in keywords.items()}
            callback = wire.Callback(handle, [values.pack(arg, offer) for arg in sent], named)
        except TypeError:  # an array that JAX is tracing has no numbers yet
            _refuse()
        self._channel.send(wire.frame(callback))
        result = self._serve_until_answered(offered)
        for index, node in result.updated.items():
            _update([*sent, *keywords.values()][index], values.unpack(node))
        if is_method and isinstance(result.value, values.Handle):  # a method that returns self
            return args[0]
        value = values.unpack(result.value, lambda _: _Withheld())
        if type(value) is not float and getattr(type(value), "requires_grad", None) and value.requires_grad:
            value.register_hook(_refuse)  # its gradient would not reach the arguments
        return _Withheld() if isinstance(value, Chart) else value

    def _serve_until_answered(self, offered: dict[str, Callable[..., Any]]) -> wire.Return:
        failure: BaseException | None = None
        while isinstance(turn := _decode_turn(self._channel.receive()), wire.Callback):
            try:
                result = wire.Return(values.pack(offered[turn.handle](*map(values.unpack, turn.args))))
            except BaseException as error:
                result, failure = wire.Return(failed=True), error
            self._channel.send(wire.frame(result))
        if turn.failed:
            raise failure or Refused("the function that the check supplies cannot take these arguments")
        return turn


def _update(own: Any, changed: Any) -> None:
    if generators.is_generator(own):
        generators.set_state(own, generators.state_of(changed))
    else:
        own.update(changed)


def _in_order(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    bound = inspect.signature(function).bind(*args, **keywords)
    bound.apply_defaults()
    return (*bound.args, *bound.kwargs.values())
