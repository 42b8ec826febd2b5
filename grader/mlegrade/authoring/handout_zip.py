"""Builds handout.zip: the assignment to fill in, the course's files, and selfcheck.py with the kit inside it."""

import base64
import re
from pathlib import PurePosixPath

from msgspec import msgpack
from msgspec.structs import replace
from packaging.requirements import Requirement

from ..assignment import HANDOUT, HIDDEN_CHECKS, PACKAGE, SETTINGS, VISIBLE_CHECKS, Assignment
from ..errors import AuthorError
from ..feedback.advisor import Advisor
from ..marking.marker import Marker
from ..selfcheck import contents
from . import archive, engine_parts, handout, kit_requirements, leaks

Files = dict[str, bytes]

_LINE = 4000  # characters of the kit on one line of selfcheck.py


def build(assignment: Assignment) -> bytes:
    visible = Marker(assignment, hidden=False)
    points, visible_points = Marker(assignment, hidden=True).points(), sum(visible.points().values())
    to_fill_in = {
        f"{assignment.name}.ipynb": handout.notebook(assignment, points, visible_points),
        f"{assignment.name}.py": handout.module(assignment, points, visible_points).encode(),
    }
    course_files = assignment.files()
    for name in course_files.keys() & {*to_fill_in, "selfcheck.py", "requirements.txt"}:
        raise AuthorError(f"{assignment.folder / SETTINGS}: files cannot hold {name}, which has a use of its own")
    carried = course_files | _checks(assignment) | {HANDOUT: (assignment.folder / HANDOUT).read_bytes()}
    leaks.refuse(assignment, to_fill_in | carried)

    engine = engine_parts.needed_by("selfcheck", "mlegrade")
    requirements = kit_requirements.of(assignment, engine, to_fill_in | carried)
    kit = engine | {f"assignments/{assignment.name}/{name}": content for name, content in carried.items()}
    kit[contents.FILE] = msgpack.encode(_contents(assignment, Advisor(visible).record()))
    tools = {
        "selfcheck.py": _selfcheck(archive.pack(kit), requirements).encode(),
        "requirements.txt": "".join(f"{each}\n" for each in [*requirements, "ipykernel"]).encode(),
    }
    return archive.pack(to_fill_in | course_files | tools)


def _checks(assignment: Assignment) -> Files:
    """The visible checks, with the files beside them that they name and that nothing secret does."""
    folder = {path.removeprefix("./"): content for path, content in archive.tree(assignment.folder, ".").items()}
    checks = {name: folder.pop(name) for name in (VISIBLE_CHECKS, "conftest.py") if name in folder}
    secret = folder.pop(HIDDEN_CHECKS, b"") + assignment.reference.read_bytes()
    for path, content in folder.items():
        quoted = re.escape(PurePosixPath(path).name).encode() + b"[\"']"
        if path in (SETTINGS, *assignment.settings.files) or not re.search(quoted, checks.get(VISIBLE_CHECKS, b"")):
            continue
        if re.search(quoted, secret):
            raise AuthorError(
                f"{assignment.folder / VISIBLE_CHECKS}: it reads {path}, and so does the reference or a hidden check. "
                f"If students may have that file, add it to files in {SETTINGS}"
            )
        checks[path] = content
    return checks


def _contents(assignment: Assignment, record: bytes) -> contents.Contents:
    questions = {name: replace(question, rubric=[]) for name, question in assignment.settings.questions.items()}
    settings = replace(assignment.settings, seed=0, questions=questions)
    return contents.Contents(assignment.name, settings, assignment.outline, assignment.other_outlines(), record)


def _selfcheck(kit: bytes, requirements: list[Requirement]) -> str:
    needs = [str(each) for each in requirements if not each.marker]  # the rest only confine, where a system can
    encoded = base64.b64encode(kit).decode()
    lines = "\n".join(encoded[start : start + _LINE] for start in range(0, len(encoded), _LINE))
    text = (PACKAGE / "selfcheck" / "script.py").read_text("utf-8")
    text = text.replace("_NEEDS: list[str] = []", f"_NEEDS: list[str] = {needs!r}")
    return text.replace('_KIT = ""', f'_KIT = """\n{lines}\n"""')
