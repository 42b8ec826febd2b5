"""The reference's version of a helper, made to fit the habits of the code that calls it."""

import inspect
from typing import Any

import numpy as np

from .. import values
from ..checks.calls import Call
from ..checks.checks import Check
from ..checks.oracle import LiveOracle
from ..question import Question
from .script import Script, Shape


class StandIn:
    """Students may keep vectors as lists or columns, and may pass a whole grid for one number."""

    def __init__(self, definition: Any, usual_args: list[Any], shape: Shape) -> None:
        self._definition, self._usual, self._shape = definition, usual_args, shape
        self._signature = inspect.signature(definition if callable(definition) else lambda: None)
        self.parameters = len(self._signature.parameters) if callable(definition) else None

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if not callable(self._definition):
            return self._definition
        args = self._positional(args, keywords)
        usual = self.as_usual(*args)
        grids = {index: np.asarray(args[index]) for index in self._grids(args)}
        if not grids:
            return self._shaped(self._call(usual))
        points = np.broadcast(*grids.values())
        if points.size > max(grid.size for grid in grids.values()):
            raise ValueError  # a table of every pair could be any size
        results = []
        for point in points:
            for index, x in zip(grids, point, strict=True):
                usual[index] = float(x)
            results.append(float(self._call(usual)))
        return np.reshape(results, points.shape)

    def as_usual(self, /, *args: Any, **keywords: Any) -> list[Any]:
        """The arguments in the shapes that the checks use, with one point in place of a grid."""
        fitted = list(args := self._positional(args, keywords))
        for index, (arg, usual) in enumerate(zip(args, self._usual, strict=False)):
            is_vector = isinstance(usual, np.ndarray) and usual.ndim == 1
            if type(arg) is not float and isinstance(usual, float) and (found := values.numbers(arg)) is not None:
                fitted[index] = float(found.flat[0])
            elif is_vector and np.ndim(arg) == 2 and 1 in np.shape(arg):
                fitted[index] = np.ravel(arg)
        return fitted

    def _positional(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        if not keywords:
            return args
        bound = self._signature.bind_partial(*args, **keywords)
        bound.apply_defaults()
        return (*bound.args, *bound.kwargs.values())

    def _call(self, args: list[Any]) -> Any:
        """The worker sends every argument by position, even one that the reference takes only by keyword."""
        parameters = list(self._signature.parameters.values())
        named = {each.name: arg for each, arg in zip(parameters, args, strict=False) if each.kind == each.KEYWORD_ONLY}
        return self._definition(*args[: len(args) - len(named)], **named)

    def _grids(self, args: Any) -> list[int]:
        pairs = enumerate(zip(args, self._usual, strict=False))
        return [
            at for at, (arg, usual) in pairs if isinstance(usual, float) and type(arg) is not float and np.size(arg) > 1
        ]

    def _shaped(self, result: Any) -> Any:
        if not isinstance(result, np.ndarray) or result.ndim != 1:
            return result
        if self._shape in ("list", "tuple"):
            return result.tolist() if self._shape == "list" else tuple(result.tolist())
        return result[:, None] if self._shape == "column" else result[None] if self._shape == "row" else result


class MethodStandIn:
    """The reference's version of a method, run on an object that has the attributes of the student's."""

    def __init__(self, reference: type, method: str, usual_args: list[Any], shape: Shape) -> None:
        self._reference, self._method, self._usual, self._shape = reference, method, usual_args, shape
        self.made_by: Call | None = None  # the check's call of the constructor, which fills in any other attributes
        self.parameters = len(inspect.signature(getattr(reference, method)).parameters) - 1

    def __call__(self, attributes: dict[str, Any], /, *args: Any, **keywords: Any) -> Any:
        """Updates `attributes` as the method changes them."""
        made = self.made_by
        if made and made.root == self._reference.__name__ and self._method != "__init__":
            twin = self._reference(*made.args(), **made.keywords())
        else:
            twin = object.__new__(self._reference)
        vars(twin).update({name: value for name, value in attributes.items() if not isinstance(value, values.Handle)})
        method = StandIn(getattr(twin, self._method), self._usual, self._shape)
        result = method(*args, **keywords)
        attributes.update(vars(twin))
        return result


class StandIns:
    """Makes the stand-ins for a script. A student's kit has no reference, and so has none."""

    def __init__(self, oracle: LiveOracle, checks: list[Check]) -> None:
        self._reference, self._lendable = oracle.reference, oracle.lendable
        self._usual: dict[str, Call] = {}
        for check in sorted(checks, key=lambda check: check.visibility != "visible"):
            for call in check.calls:
                self._usual.setdefault(call.name, call)

    def methods(self, name: str) -> list[Question]:
        """Those of the reference's class of that name. Anything else has none."""
        found = self._reference.get(name)
        members = vars(found).items() if inspect.isclass(found) else ()
        return [Question(f"{name}.{method}") for method, member in members if inspect.isfunction(member)]

    def for_script(self, script: Script) -> dict[str, StandIn | MethodStandIn]:
        shapes = {each.name: each.shape for each in script.substitutes}
        lent = [(question, *each) for question in sorted(script.lent) for each in self._lendable(question).items()]
        return {name: self._make(question, right, shapes[question]) for question, name, right in lent}

    def _make(self, question: Question, right: Any, shape: Shape) -> StandIn | MethodStandIn:
        usual = self._usual[question].args() if question in self._usual else []
        if question.method:
            return MethodStandIn(right, question.method, usual, shape)
        return StandIn(right, usual, shape)


def shape_of(result: Any) -> Shape:
    if isinstance(result, np.ndarray) and result.ndim == 2 and 1 in result.shape:
        return "column" if result.shape[1] == 1 else "row"
    return "list" if isinstance(result, list) else "tuple" if isinstance(result, tuple) else "array"
