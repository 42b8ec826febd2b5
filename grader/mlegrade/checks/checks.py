"""A collected pytest function as a weighted check."""

import inspect
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pytest

from ..assignment import HIDDEN_CHECKS, VISIBLE_CHECKS, Assignment
from ..errors import AuthorError
from ..question import Question
from ..results import VISIBILITIES, Outcome, Ranking, Visibility
from .calls import Call


@dataclass(eq=False)
class Check:
    item: pytest.Function
    question: Question
    title: str
    visibility: Visibility
    weight: float
    share: int  # how many parametrized cases divide the function's weight
    number: str = ""
    # What running it on the reference showed:
    rehearsed: list[Call] = field(default_factory=list)  # every call, to either side
    calls: list[Call] = field(default_factory=list)  # those that the student is asked
    only_compares: bool = False
    author_error: str = ""

    @property
    def hides_errors(self) -> bool:
        return bool(self.setting("hide_errors"))

    @property
    def mentions(self) -> set[str]:
        """The names in its code, and the answers that it calls."""
        spelt = inspect.unwrap(self.item.function).__code__.co_names
        return {*spelt, *(name for call in self.calls for name in (call.root, call.name))}

    def setting(self, name: str, default: Any = None) -> Any:
        """What one of gradescope-utils' decorators has set."""
        return getattr(self.item.function, f"__{name}__", default)

    def take(self, name: str) -> Any:
        """What a run has stored. It is removed, or the next student would inherit it."""
        found = [vars(layer).pop(f"__{name}__", None) for layer in _layers(self.item.function)]
        return next((each for each in found if each is not None), None)

    def ranking(self) -> Ranking | None:
        if (value := self.take("leaderboard_value")) is None:
            return None
        value = float(value) if hasattr(value, "__float__") and not getattr(value, "ndim", 0) else str(value)
        return Ranking(str(self.setting("leaderboard_column")), value, self.setting("leaderboard_sort_order"))

    def outcome(self) -> Outcome:
        """At zero, as every check starts."""
        tags = list(map(str, self.setting("tags", ())))
        return Outcome(str(self.question), self.title, self.number, self.visibility, self.weight, tags=tags)


def from_items(assignment: Assignment, items: list[pytest.Function]) -> list[Check]:
    """In the order of the questions, and then from visible to hidden."""
    shares = Counter((item.parent, item.originalname) for item in items)
    checks = [_check(assignment, item, shares[item.parent, item.originalname]) for item in items]
    questions = list(assignment.settings.questions)
    checks.sort(key=lambda check: (questions.index(check.question), VISIBILITIES.index(check.visibility)))
    counted: Counter[str] = Counter()
    for check in checks:
        counted[check.question] += 1
        check.number = check.setting("number") or f"{questions.index(check.question) + 1}.{counted[check.question]}"
    return checks


def _check(assignment: Assignment, item: pytest.Function, share: int) -> Check:
    function = item.function

    def fault(cause: str) -> AuthorError:
        return AuthorError(f"{item.path}: {item.originalname} {cause}")

    is_open = item.path.name == VISIBLE_CHECKS
    visibility: Any = getattr(function, "__visibility__", "visible" if is_open else "after_published")
    if visibility not in VISIBILITIES:
        raise fault(f"has the visibility {visibility!r}; use one of {', '.join(VISIBILITIES)}")
    if is_open != (visibility == "visible"):
        raise fault(f"is {visibility}, so it belongs in {HIDDEN_CHECKS if is_open else VISIBLE_CHECKS}")
    is_ranked = hasattr(function, "__leaderboard_column__")
    if is_ranked and not is_open:
        raise fault(f"fills a leaderboard, which students see at once, so it belongs in {VISIBLE_CHECKS}")
    weight = getattr(function, "__weight__", 0 if is_ranked else None)
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        raise fault("needs @weight(points), with points that are not negative")
    question = _question(assignment, item)
    if not question:
        raise fault("does not say which question it marks; start its name with test_QUESTION")
    title = (inspect.getdoc(function) or item.originalname.removeprefix("test_")).partition("\n")[0]
    case = item.name.removeprefix(item.originalname)
    return Check(item, question, f"{title} {case}".strip(), visibility, weight / share, share)


def _question(assignment: Assignment, item: pytest.Function) -> Question | None:
    """The question that the check is named after, or else the last one that it mentions."""
    spelt = inspect.unwrap(item.function).__code__.co_names
    named = [
        name for name in assignment.checked if f"{item.originalname}_".startswith(f"test_{name.replace('.', '_')}_")
    ]
    mentioned = [name for name in assignment.checked if name.own_name in spelt]
    return max([name for name in named if name in mentioned] or named or mentioned[-1:], key=len, default=None)


def _layers(function: Any) -> Iterator[Any]:
    while function:
        yield function
        function = getattr(function, "__wrapped__", None)
