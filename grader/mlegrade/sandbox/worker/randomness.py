"""Makes a worker's random numbers the same every time, so that one file always gets the same marks."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_entropy = random.Random(0)
vars(random)["_urandom"] = _entropy.randbytes  # where an unseeded default_rng() gets its seed


def reset() -> None:
    random.seed(0)
    if loaded := sys.modules.get("numpy.random"):
        _seed(loaded)
    else:
        sys.meta_path.insert(0, _SeedOnImport())


def _seed(numpy_random: ModuleType) -> None:
    numpy_random.seed(0)
    _entropy.seed(0)


class _SeedOnImport:
    """Whether the template has loaded numpy.random depends on earlier students, and must make no difference."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec:
            load = spec.loader.exec_module

            def load_and_seed(module: ModuleType) -> None:
                load(module)
                _seed(module)

            spec.loader.exec_module = load_and_seed
        return spec  # type: ignore[no-any-return]
