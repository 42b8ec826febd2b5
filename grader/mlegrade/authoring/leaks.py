"""Refuses files for students that give away an answer, a hidden check or the seed."""

import ast
import re
from collections.abc import Iterator, Mapping

from ..assignment import HIDDEN_CHECKS, Assignment
from ..course.folder import definitions
from ..errors import AuthorError

_WRITTEN_BY_AN_AUTHOR = (".py", ".ipynb", ".md", ".toml")  # in data, any digits may turn up by chance
# Below these lengths a match could be chance.
_TELLING_SEED = 5
_TELLING_FORMULA = 12
_TELLING_CODE = 20


def refuse(assignment: Assignment, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        if name.endswith(_WRITTEN_BY_AN_AUTHOR):
            text = content.decode(errors="replace").replace("\\n", "\n")
            if leak := next(_leaks(assignment, text), ""):
                raise AuthorError(f"{assignment.folder}: the handout's {name} would give away {leak}")


def _leaks(assignment: Assignment, text: str) -> Iterator[str]:
    seed = str(assignment.settings.seed)
    if len(seed) >= _TELLING_SEED and re.search(rf"(?<![\d.]){seed}(?!\d)", text.replace("_", "")):
        yield "the hidden seed"
    if re.search(r"^\s*(from|import) +(reference|test_hidden)\b", text, re.MULTILINE):
        yield "the reference, which it imports; a check takes the `reference` fixture"
    squashed = _squash(text)
    for name in assignment.outline:
        node, kind = definitions(assignment.reference)[name], assignment.settings.questions[name].kind
        if _holds_code(squashed, node) or (kind != "code" and _assigns(text, name, node)):
            yield f"the reference's {name}"
        if kind == "formula" and _holds_formula(squashed, node):
            yield f"the reference's {name}"
    hidden = assignment.folder / HIDDEN_CHECKS
    for name, node in (definitions(hidden) if hidden.exists() else {}).items():
        # Hidden and visible checks of a variable may well read alike, so the name must match too.
        if name.startswith("test_") and f"def{name}" in squashed and _holds_code(squashed, node):
            yield f"the hidden check {name}"


def _holds_code(squashed: str, node: ast.stmt) -> bool:
    statements = [node]
    if isinstance(node, ast.FunctionDef):
        statements = node.body[1:] if ast.get_docstring(node) else node.body
    code = _squash("\n".join(map(ast.unparse, statements)))
    return len(code) >= _TELLING_CODE and code in squashed


def _assigns(text: str, name: str, node: ast.stmt) -> bool:
    """Whether the text sets a choice or a formula to its answer, as an example might. Either may be very short."""
    answer = _squash(ast.unparse(getattr(node, "value", node)))
    for found in re.finditer(rf"\b{re.escape(name)} *= *r?([\\\"'{{\[][^`#\n]*)", text):
        if _members(_squash(found[1])) == _members(answer):
            return True
    return False


def _members(value: str) -> set[str]:
    return set(value.strip("{}[],.").split(","))


def _holds_formula(squashed: str, node: ast.stmt) -> bool:
    formula = _squash(ast.unparse(getattr(node, "value", node)))
    return len(formula) >= _TELLING_FORMULA and formula in squashed


def _squash(code: str) -> str:
    """Without what differs between two layouts of the same code."""
    return re.sub(r"""#.*|[\s"'\\()]""", "", code)
