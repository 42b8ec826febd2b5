"""The platforms that a class may be downloaded from. Each file here that defines `PLATFORM` is one."""

import pkgutil
from functools import cache
from importlib import import_module

from .base import Platform


@cache
def every() -> dict[str, Platform]:
    """By name, in the order in which they are tried."""
    modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    found: list[Platform] = [module.PLATFORM for module in modules if hasattr(module, "PLATFORM")]
    return {platform.name: platform for platform in sorted(found, key=lambda platform: platform.is_tried_last)}
