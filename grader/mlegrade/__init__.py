"""An autograder and homework checker for maximum-likelihood homework."""

from .mistake import Mistake

__all__ = ["Mistake"]
