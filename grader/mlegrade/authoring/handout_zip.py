"""Builds handout.zip from a list of what goes in, and refuses one that gives anything away."""

import ast
import base64
import re
import textwrap
from collections.abc import Iterator
from importlib import metadata

from msgspec import msgpack
from msgspec.structs import replace
from packaging.requirements import Requirement

from ..assignment import HIDDEN_CHECKS, PACKAGE, VISIBLE_CHECKS, Assignment, definitions
from ..errors import AuthorError
from ..marking.marker import Marker
from ..selfcheck import contents
from . import archive, handout

_ENGINE = [
    *(f"{name}.py" for name in "__init__ assignment errors grading limits mistake results shell wire".split()),
    *(f"{part}/**/*.py" for part in ("checks", "feedback", "marking", "sandbox", "submission", "values")),
    *(f"selfcheck/{name}.py" for name in ("__init__", "checker", "contents")),
    *(
        f"render/{name}.py"
        for name in "__init__ feedback html pictures plot results_json terminal text wording".split()
    ),
]
# The modules without which the checker cannot start, by the package that brings each.
_ESSENTIAL = {"gradescope-utils": "gradescope_utils", "ipython": "IPython", "pillow": "PIL"}
_ESSENTIAL |= {name: name for name in ("msgspec", "nbformat", "numpy", "psutil", "pytest")}
_STAFF_ONLY = ("beautifulsoup4", "packaging", "pyyaml", "tomli")
_TELLING = 20  # characters of code, below which a match could be chance


def build(assignment: Assignment) -> bytes:
    name, points = assignment.name, Marker(assignment, hidden=True).points()
    settings = replace(assignment.settings, seed=0)
    record = Marker(assignment, hidden=False).record()
    known = contents.Contents(name, settings, assignment.outline, assignment.other_outlines(), record)
    checks = [path for file in (VISIBLE_CHECKS, "conftest.py") if (path := assignment.folder / file).exists()]
    carried = {f"assignments/{name}/{path.name}": path.read_bytes() for path in checks}
    given = {
        f"{name}.ipynb": handout.notebook(assignment, points),
        f"{name}.py": handout.module(assignment, points).encode(),
    }
    for file, content in (carried | given).items():
        for leak in _leaks(assignment, content.decode(errors="replace").replace("\\n", "\n")):
            raise AuthorError(f"{assignment.folder}: the handout's {file.rpartition('/')[2]} would give away {leak}")
    engine = {path for pattern in _ENGINE for path in PACKAGE.glob(pattern)}
    carried |= {f"mlegrade/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes() for path in sorted(engine)}
    carried[contents.FILE] = msgpack.encode(known)
    requirements = _requirements(assignment)
    given["selfcheck.py"] = _selfcheck(archive.pack(carried), requirements).encode()
    given["requirements.txt"] = "".join(f"{each}\n" for each in requirements).encode()
    return archive.pack(given)


def _selfcheck(kit: bytes, requirements: list[Requirement]) -> str:
    needs = {_ESSENTIAL[each.name]: str(each) for each in requirements if each.name in _ESSENTIAL}
    encoded = "\n".join(textwrap.wrap(base64.b64encode(kit).decode(), 4000))
    text = (PACKAGE / "selfcheck" / "script.py").read_text("utf-8")
    text = text.replace("_NEEDS: dict[str, str] = {}", f"_NEEDS: dict[str, str] = {needs!r}")
    return text.replace('_KIT = ""', f'_KIT = """\n{encoded}\n"""')


def _requirements(assignment: Assignment) -> list[Requirement]:
    ours = [Requirement(line) for line in metadata.requires("mlegrade") or [] if "extra ==" not in line]
    needed = {each.name: each for each in ours if each.name not in _STAFF_ONLY}
    allowed = set(assignment.settings.packages) - needed.keys()
    providers = metadata.packages_distributions() if allowed else {}
    for name in ["ipykernel", "matplotlib", *(providers.get(package, [package])[0] for package in allowed)]:
        needed.setdefault(name, Requirement(name))
    return [needed[name] for name in sorted(needed)]


def _leaks(assignment: Assignment, text: str) -> Iterator[str]:
    seed = str(assignment.settings.seed)
    if len(seed) > 4 and re.search(rf"(?<![\d.]){seed}(?!\d)", text.replace("_", "")):
        yield "the hidden seed"
    if re.search(r"^\s*(from|import) +(reference|test_hidden)\b", text, re.MULTILINE):
        yield "the reference, which it imports; a check takes the `reference` fixture"
    squashed = _squash(text)
    answers = {name: node for name, node in definitions(assignment.reference).items() if name in assignment.outline}
    hidden = {name: node for name, node in definitions(assignment.folder / HIDDEN_CHECKS).items() if "test_" in name}
    for what, nodes in [("the reference's", answers), ("the hidden check", hidden)]:
        for name, node in nodes.items():
            body = node.body[bool(ast.get_docstring(node)) :] if isinstance(node, ast.FunctionDef) else [node]
            code = _squash("".join(map(ast.unparse, body)))
            # Hidden and visible checks of a variable may well read alike.
            if len(code) >= _TELLING and code in squashed and (nodes is answers or f"def{_squash(name)}" in squashed):
                yield f"{what} {name}"


def _squash(code: str) -> str:
    """Without what differs between two layouts of the same code."""
    return re.sub(r"""#.*|[\s"'\\()]""", "", code)
