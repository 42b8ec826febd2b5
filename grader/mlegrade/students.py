"""The desk still imports from here."""

from .people import Student

__all__ = ["Student"]
