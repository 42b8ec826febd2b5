"""Marks by hand: the one mechanism behind the desk, its groups and rubrics, and sheets of adjustments."""

from .groups import remember_groups
from .ledger import FOLDER, Decisions
from .papers import Paper
from .ruling import Ruling, rule
from .sources import record_rubrics, record_sheet

__all__ = ["FOLDER", "Decisions", "Paper", "Ruling", "record_rubrics", "record_sheet", "remember_groups", "rule"]
