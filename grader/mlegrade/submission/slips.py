"""Slips that show in the text alone: an answer in the wrong place, under the wrong name, or with its name taken."""

import ast
import importlib
import re
from collections.abc import Collection, Iterable, Iterator

from ..assignment import Outline
from .library import BUILTINS
from .source import Source, is_stub, place
from .statements import Statement


def exports(module: str) -> Collection[str]:
    """The names that `from module import *` binds. The module is never of a student's choosing."""
    return getattr(importlib.import_module(module), "__all__", ())


def defined_twice(source: Source, name: str) -> str:
    versions = _functions(source, name)
    if len(versions) < 2 or versions[-1] is not source.last_sound(name):
        return ""
    earlier, last = (place(each.label, each.line) for each in versions[-2:])
    return f"`{name}` is defined at {earlier} and again at {last}. The last one counts."


def replaced(source: Source, name: str) -> str:
    """Where something that is no answer takes the name of an answer."""
    sound = _sound(source, name)
    answers = [each for each in sound if not is_stub(each)]
    if answers and is_stub(last := sound[-1]):
        return (
            f"The unfilled `{name}` at {place(last.label, last.line)} replaces your answer at "
            f"{place(answers[-1].label, answers[-1].line)}. Delete the unfilled one."
        )
    for function in _functions(source, name)[-1:]:
        candidates = source.statements if "*numpy" in source.imports else sound
        for later in candidates[candidates.index(function) + 1 :]:
            if _reuses(later, name):
                return f"Your function `{name}` is lost, as later code {_takes_name(source, later, name)}"
    return ""


def hidden(source: Source, questions: Outline, needed: Iterable[Statement]) -> Iterator[tuple[str, str]]:
    """The helpers, modules and built-in functions that answers use and that end up assigned to, as by `sum = 0`."""
    used = [name for each in needed if isinstance(each.node, ast.FunctionDef) for name in each.effects.shared]
    called = {str(each.owner) for each in used if each.called}
    for name in sorted((called | (source.imports.keys() & {each.owner for each in used})) - questions.keys()):
        first = None
        for each in reversed(_sound(source, name)):
            if name in each.effects.imports or not _reuses(each, name):
                break
            first = each
        if first and (name in BUILTINS or name in source.imports or _functions(source, name)):
            yield name, f"Your answers use `{name}`, but other code {_takes_name(source, first, name)}"


def inside_itself(source: Source, name: str) -> str:
    """A whole answer that was pasted into its stub."""
    for outer in _functions(source, name)[-1:]:
        body = list(ast.iter_child_nodes(outer.node))
        inner = [each for each in body if isinstance(each, ast.FunctionDef) and each.name == name]
        if inner and not any(isinstance(each, ast.Return) for each in body):
            where = place(outer.label, inner[0].lineno)
            return f"There is a second `def {name}` inside the first ({where}), and nothing calls it. Keep one `def`."
    return ""


def misplaced(source: Source, name: str, questions: Outline) -> str:
    """What was found in place of an answer, and where."""
    for statement in source.statements:
        match statement.node:
            case ast.Expr(ast.Compare(ast.Name(compared), [ast.Eq()])) if compared == name:
                quoted = source.quote(statement.label, statement.line)
                return f"`{name}` is compared and never set.\n{quoted}\nWrite one `=` to give it a value."
        for inner in ast.walk(statement.node):
            if isinstance(inner, ast.FunctionDef) and inner.name == name and inner is not statement.node:
                outer = getattr(statement.node, "name", "")
                inside = f"`{outer}`" if outer else "a block that did not run"
                where = place(statement.label, inner.lineno)
                return f"`{name}` is defined inside {inside} ({where}). Move it out, to the left margin."
    for cell in source.cells:
        found = re.search(rf"^(#+ ?|[ \t`]*)(?:def {name}\(|{name} = )", cell.text, re.MULTILINE)
        if found and not cell.is_code:
            return f"`{name}` is in {cell.label}, a Markdown or raw cell, which never runs. Make it a code cell."
        if found and "#" in found[1]:
            line = cell.first_line + cell.text.count("\n", 0, found.start())
            return f"`{name}` is commented out ({place(cell.label, line)}). Remove the `#` signs."
    return _misspelt(source, name, questions)


def _misspelt(source: Source, name: str, questions: Outline) -> str:
    import difflib

    wanted = {_squash(question): question for question in questions}
    for other in reversed(source.definitions):
        last = source.last_sound(other)
        if last and other not in questions and _defines_function(last, other) == (questions.get(name) is not None):
            closest = difflib.get_close_matches(_squash(other), wanted, 1, 0.8)
            if closest and wanted[closest[0]] == name:
                return f"`{name}` has no answer, but {place(last.label, last.line)} has `{other}`. Rename it."
    return ""


def _sound(source: Source, name: str) -> list[Statement]:
    return [each for each in source.definitions.get(name, []) if isinstance(each, Statement)]


def _functions(source: Source, name: str) -> list[Statement]:
    return [each for each in _sound(source, name) if isinstance(each.node, ast.FunctionDef) and not is_stub(each)]


def _takes_name(source: Source, statement: Statement, name: str) -> str:
    targets = (node for node in ast.walk(statement.node) if isinstance(node, ast.Name) and node.id == name)
    line = min((node.lineno for node in targets if not isinstance(node.ctx, ast.Load)), default=statement.line)
    return f"gives that name to something else.\n{source.quote(statement.label, line)}\nUse another name there."


def _reuses(statement: Statement, name: str) -> bool:
    """Whether it gives the name to something other than a function of the student's."""
    match statement.node:
        case ast.ImportFrom("numpy", [ast.alias("*")]):
            return name in exports("numpy")
        case ast.Assign(value=ast.Name()):
            return False
        case ast.Assign(value=ast.Call(args=[ast.Name(wrapped), *_])) if wrapped == name:
            return False
    return name in statement.names and not _defines_function(statement, name)


def _defines_function(statement: Statement, name: str) -> bool:
    variable = statement.effects.scope.variables.get(name)
    return isinstance(statement.node, ast.FunctionDef) or bool(variable and "def" in variable.kinds)


def _squash(name: str) -> str:
    return name.lower().replace("_", "")
