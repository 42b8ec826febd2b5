"""Ways in which wrong results can relate to the right ones, whatever the assignment.

Each module has `find(observed)` and an `ORDER`. A sentence states only what was seen, so it is true whatever the
cause. `causes` adds a guess where the student's code bears it out.
"""

import importlib
import pkgutil

from ...results import Diagnosis
from ..observed import Observed

_PATTERNS = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
_PATTERNS.sort(key=lambda pattern: pattern.ORDER)


def first_found(observed: Observed) -> Diagnosis | None:
    return next(filter(None, (pattern.find(observed) for pattern in _PATTERNS)), None)
