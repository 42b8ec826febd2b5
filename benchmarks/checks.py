"""The coin assignment's own checks, rewritten as the plain assertions that other graders run."""

import inspect
import runpy
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from submissions import ROOT, Submission


class Check(NamedTuple):
    name: str
    question: str
    points: float
    assertions: list[str]  # they need `np` and the student's names


class _Recorder:
    """Takes the place of the `agree` fixture."""

    def __init__(self, reference: dict[str, Any]) -> None:
        self._reference = reference
        self.question = ""
        self.assertions: list[str] = []

    def __getattr__(self, name: str) -> Callable[..., None]:
        def record(*args: Any, scale: float = 0, tolerance: float = 1e-6, form_only: bool = False) -> None:
            answer, call = self._reference[name], name
            if callable(answer):
                answer, call = answer(*args), f"{name}({', '.join(map(_literal, args))})"
            close = f"np.allclose({call}, {_literal(answer)}, rtol={tolerance}, atol={tolerance * scale})"
            self.question = name
            self.assertions.append(f"assert np.size({call}) == 1" if form_only else f"assert {close}")

        return record


def _literal(value: Any) -> str:
    text = repr(np.asarray(value).tolist())
    return f"np.array({text})" if isinstance(value, np.ndarray) else text


@cache
def checks() -> list[Check]:
    sys.path.append(str(ROOT))
    reference, found = runpy.run_module("reference.coin"), []
    for path in sorted((ROOT / "assignments" / "coin").glob("test_*.py")):
        for name, test in runpy.run_path(str(path)).items():
            if name.startswith("test_"):
                agree = _Recorder(reference)
                fixtures = {"agree": agree, "rng": np.random.RandomState(0)}
                test(*(fixtures[parameter] for parameter in inspect.signature(test).parameters))
                found.append(Check(name, agree.question, test.__weight__, agree.assertions))
    return found


def expected_score(submission: Submission, charged_twice: bool = False) -> float:
    """Other graders also fail the ascent that calls a wrong gradient."""
    lost = {submission.wrong, "gradient_ascent" if charged_twice and submission.wrong == "gradient" else ""}
    return sum(check.points for check in checks() if check.question not in lost)
