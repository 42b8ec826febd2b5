"""A file for each kind of value: how it travels, compares and is shown."""

from .numbers import TOLERANCE, Numbers, agrees, blank, form, numbers, show

__all__ = ["TOLERANCE", "Numbers", "agrees", "blank", "form", "numbers", "show"]
