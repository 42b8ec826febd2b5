"""The reference's version of a helper, made to fit the habits of the code that calls it."""

import inspect
from typing import Any

import numpy as np

from .. import values


class StandIn:
    """Students may keep vectors as lists or columns, and may pass a whole grid for one number."""

    def __init__(self, definition: Any, usual_args: list[Any], own_result: Any) -> None:
        """`own_result` is what the student's version gives for `usual_args`."""
        self._definition, self._usual = definition, usual_args
        self.habit = _habit(own_result)
        self.was_given_columns = False

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if not callable(self._definition):
            return self._definition
        args = self._positional(args, keywords)
        usual = self.as_usual(*args)
        grids = {index: np.asarray(args[index]) for index in self._grids(args)}
        if not grids:
            return self._shaped(self._definition(*usual))
        points = np.broadcast(*grids.values())
        if points.size > max(grid.size for grid in grids.values()):
            raise ValueError  # a table of every pair could be any size
        results = []
        for point in points:
            for index, x in zip(grids, point, strict=True):
                usual[index] = float(x)
            results.append(float(self._definition(*usual)))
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
                self.was_given_columns |= np.shape(arg)[0] > 1
        return fitted

    def _positional(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        if not keywords:
            return args
        bound = inspect.signature(self._definition).bind(*args, **keywords)
        bound.apply_defaults()
        return bound.args

    def _grids(self, args: Any) -> list[int]:
        pairs = enumerate(zip(args, self._usual, strict=False))
        return [
            at for at, (arg, usual) in pairs if isinstance(usual, float) and type(arg) is not float and np.size(arg) > 1
        ]

    def _shaped(self, result: Any) -> Any:
        if not isinstance(result, np.ndarray) or result.ndim != 1:
            return result
        if self.habit in ("list", "tuple"):
            return result.tolist() if self.habit == "list" else tuple(result.tolist())
        return result[:, None] if self.habit == "column" else result[None] if self.habit == "row" else result


def _habit(result: Any) -> str:
    if isinstance(result, np.ndarray) and result.ndim == 2 and 1 in result.shape:
        return "column" if result.shape[1] == 1 else "row"
    return type(result).__name__ if isinstance(result, list | tuple) else "array"
