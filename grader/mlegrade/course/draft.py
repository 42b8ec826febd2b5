"""What the reader of a notebook format gives, before anything has been worked out from the code."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import AuthorError
from ..worksheet import Exercise, Seeding, SourceCell


@dataclass
class Draft:
    path: Path
    cells: list[SourceCell] = field(default_factory=list)
    exercises: dict[str, Exercise] = field(default_factory=dict)
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)  # the settings of each
    settings: dict[str, Any] = field(default_factory=dict)
    secret_files: list[str] = field(default_factory=list)
    seeding: Seeding | None = None
    tests_share_names: bool = False  # what a test assigns hides a variable of that name from later tests
    shows_points: bool = False
    remarks: list[str] = field(default_factory=list)

    def fault(self, label: str, cause: object) -> AuthorError:
        separator = ", " if str(cause).startswith("line ") else ": "
        return AuthorError(f"{self.path}, {label}{separator}{cause}")

    def remark(self, label: str, text: str) -> None:
        self.remarks.append(f"{label}: {text}")
