"""A hash of everything but the submission that can change a mark."""

import hashlib
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from ..assignment import HANDOUT, PACKAGE, Assignment


def fingerprint(assignment: Assignment, policy: str, skip: list[Path]) -> bytes:
    """`skip` is the run's own input and output, which may lie inside the course."""
    origins = [spec.origin for name in assignment.settings.packages if (spec := find_spec(name.partition(".")[0]))]
    installed = [os.stat(origin).st_mtime_ns for origin in origins if origin and os.path.exists(origin)]
    digest = hashlib.sha256(ascii((sys.version, policy, installed)).encode())
    reference = assignment.reference.parent
    skipped = set(map(str, [*skip, PACKAGE / "course", reference / "answers", assignment.folder / HANDOUT]))
    for root in map(str, (PACKAGE, reference, assignment.folder)):
        for parent, folders, names in os.walk(root, followlinks=True):
            for found in (folders, names):
                wanted = (name for name in found if not name.startswith((".", "__pycache__")))
                found[:] = sorted(name for name in wanted if os.path.join(parent, name) not in skipped)
            for path in filter(os.path.isfile, (os.path.join(parent, name) for name in names)):
                with open(path, "rb") as file:
                    digest.update(os.fsencode(path.removeprefix(root)) + hashlib.sha256(file.read()).digest())
    return digest.digest()
