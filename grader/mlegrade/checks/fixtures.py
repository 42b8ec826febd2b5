"""What a check is given: `agree`, `student`, `reference` and `rng`."""

from typing import Any

import numpy as np
import pytest

from .. import values
from ..errors import AuthorError
from .calls import Call
from .conversation import Conversation, Side


class Fixtures:
    """A pytest plugin. Its fixtures last for one check, so that none outlives a student."""

    conversation: Conversation
    seed: list[int]

    @pytest.fixture
    def agree(self) -> Any:
        return _Module(self.conversation, "agree")

    @pytest.fixture
    def student(self) -> Any:
        return _Module(self.conversation, "student")

    @pytest.fixture
    def reference(self) -> Any:
        return _Module(self.conversation, "reference")

    @pytest.fixture
    def rng(self) -> Any:
        return np.random.RandomState(self.seed)  # whose streams no NumPy version changes


class _Module:
    """Stands for the student's answers, the reference's, or both side by side."""

    def __init__(self, conversation: Conversation, side: Side) -> None:
        self._conversation, self._side = conversation, side

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        conversation, side = self._conversation, self._side
        member = conversation.member(side, name)

        def call(*args: Any, **keywords: Any) -> Any:
            action = "make" if member.is_class else "read" if member.parameters is None and not args else "call"
            made, answer = conversation.call(side, name, action, args, keywords, None)
            if member.is_class:
                return _Object(conversation, side, made)
            return True if side == "agree" else answer.value  # so that `agree` may follow `assert`

        return call() if member.parameters is None and side != "agree" else call

    def __call__(self, attribute: Any = None, *more: Any, **options: Any) -> bool:
        """`agree(model.weight)`."""
        if self._side != "agree" or more or not isinstance(attribute, _Attribute):
            raise AuthorError("agree(...) takes an attribute of an object that agree made, as in agree(model.weight)")
        attribute.owner._take("read", attribute.name, (), options)
        return True

    def __repr__(self) -> str:
        return self._side


class _Object:
    """Stands for an object of the student's class, of the reference's, or for one of each."""

    _conversation: Conversation
    _side: Side
    _last: Call

    def __init__(self, conversation: Conversation, side: Side, made: Call) -> None:
        vars(self).update(_conversation=conversation, _side=side, _last=made)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._conversation.member(self._side, f"{self._last.root}.{name}").parameters is not None:
            return lambda *args, **keywords: self._take("call", name, args, keywords)
        return _Attribute(self, name) if self._side == "agree" else self._take("read", name, (), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._take("set", name, (value,), {})

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._take("call", "__call__", args, keywords)

    def __repr__(self) -> str:
        return f"{self._side}.{self._last.root}(...)"

    def _take(self, action: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        root = self._last.root
        made, answer = self._conversation.call(self._side, f"{root}.{name}", action, args, keywords, self._last)
        vars(self)["_last"] = made
        if answer.is_self or (isinstance(answer.value, values.Opaque) and answer.value.type_name == root):
            return self
        return True if self._side == "agree" else answer.value


class _Attribute:
    """An attribute on both sides. It has no one value, so all that a check can do is pass it to `agree`."""

    def __init__(self, owner: _Object, name: str) -> None:
        self.owner, self.name = owner, name

    def __bool__(self) -> bool:
        raise AuthorError(f"{self.name} has a value on each side; compare them with agree(model.{self.name})")
