"""What a source notebook imports, so that its test cells run in the author's own Jupyter.

There the solution is the only answer, so `agree` just makes the call. Handouts and the grader drop the import.
"""

import sys
from typing import Any

import numpy as np

_OPTIONS = ("scale", "tolerance", "form_only", "ordered")


class _Solution:
    def __getattr__(self, name: str) -> Any:
        return getattr(sys.modules["__main__"], name)


class _Agreeing:
    """It shows as the solution's value, so that the author sees what students must give."""

    def __init__(self, value: Any) -> None:
        vars(self)["_value"] = value

    def __getattr__(self, name: str) -> "_Agreeing":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Agreeing(getattr(self._value, name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._value, name, value)

    def __getitem__(self, key: Any) -> "_Agreeing":
        return _Agreeing(self._value[key])

    def __next__(self) -> "_Agreeing":
        return _Agreeing(next(self._value))

    def __call__(self, *args: Any, **keywords: Any) -> "_Agreeing":
        if not callable(self._value):  # a variable, or `agree(model.weight)`
            return _Agreeing(_plain(args[0])) if args else self
        own = getattr(getattr(self._value, "__code__", None), "co_varnames", ())
        passed = {
            name: _plain(arg) for name, arg in keywords.items() if name not in _OPTIONS or name in own[len(args) :]
        }
        return _Agreeing(self._value(*map(_plain, args), **passed))

    def __repr__(self) -> str:
        return repr(self._value)


def _plain(value: Any) -> Any:
    return value._value if isinstance(value, _Agreeing) else value


def attempted(*_questions: str) -> bool:
    """In a handout it is the self-check's, which says whether a picture can be drawn from these answers yet."""
    return True


student = reference = _Solution()
agree: Any = _Agreeing(student)
rng = np.random.RandomState(0)
