"""Where an answer is defined, and the places at which it may be marked."""

import ast
from typing import NamedTuple

from .program import Program
from .statements import Statement, is_stub


class Definition(NamedTuple):
    name: str  # of the function, the class or the variable
    position: int  # of the statement after which the name stands for the answer
    place: int  # how many statements have run at its own place
    checked_at: int | None = None  # and how many at its check cell


def of_function(program: Program, question: str, starred: list[int]) -> list[Definition]:
    """Each that may count, latest first. `starred` are the star imports that bring the name from a module."""
    name = question.partition(".")[0]
    positions = [at for at in program.binders(name) if _may_define(program.statements[at], question)]
    return [_function(program, name, at) for at in sorted([*positions, *starred], reverse=True)]


def last_resort(program: Program, definitions: list[Definition], arity: int) -> Definition:
    """The one that counts if none passes the visible checks: the last, unless that only borrows the name."""

    def likeness(definition: Definition) -> tuple[bool, bool]:
        node = program.statements[definition.position].node
        borrows = isinstance(node, ast.Assign) and not isinstance(node.value, ast.Lambda | ast.Name)
        return not borrows, accepts(node, arity)

    return max(definitions, key=likeness)


def of_value(program: Program, name: str, starred: list[int]) -> Definition | None:
    """Its last assignment. What is changed in place counts up to the check cell."""
    found = None
    for position in sorted([*program.binders(name), *starred]):
        statement = program.statements[position]
        is_in_place = name not in statement.names.assigns or isinstance(statement.node, ast.AugAssign)
        if position in starred or not is_in_place:
            found = _value(program, name, position)
        elif found and position < found.place and name in statement.names.assigns:
            found = found._replace(position=position)
    if found and is_stub(program.statements[found.position].node):
        found = None
    if _is_set_by_a_function(program, name):
        end = found.place if found else len(program)
        return Definition(name, end - 1, end)
    return found


def as_it_ends(program: Program, name: str) -> Definition:
    """Whatever has the name when every statement has run."""
    return Definition(name, max(program.binders(name), default=len(program) - 1), len(program))


def accepts(node: ast.AST, arity: int) -> bool:
    """Whether a function's signature takes so many arguments. Anything else may."""
    function = node.value if isinstance(node, ast.Assign) else node
    if not isinstance(function, ast.FunctionDef | ast.Lambda) or function.args.vararg or function.args.kwarg:
        return True
    signature = function.args
    positional = len(signature.posonlyargs + signature.args)
    return positional - len(signature.defaults) <= arity <= positional + len(signature.kwonlyargs)


def _may_define(statement: Statement, question: str) -> bool:
    name, node = question.partition(".")[0], statement.node
    part = statement.part(question)
    if name not in statement.names.assigns or (part and is_stub(part)):
        return False
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not isinstance(node.value, ast.Constant | ast.BinOp | ast.UnaryOp | ast.List | ast.ListComp | ast.Dict)
    if isinstance(node, ast.For | ast.While | ast.AugAssign):  # whose variable only has the name, and may never end
        return any(isinstance(inner, ast.FunctionDef) and inner.name == name for inner in ast.walk(node))
    return True


def _function(program: Program, name: str, position: int) -> Definition:
    end = position + 1
    if program.document.has_cells:
        while end < len(program) and program.statements[end].cell is program.statements[position].cell:
            end += 1
    return Definition(name, position, end, _check_cell(program, name, position))


def _value(program: Program, name: str, position: int) -> Definition:
    checked_at = _check_cell(program, name, position)
    later = (at for at in program.binders(name) if at > position)
    borrowed = (at for at in later if name in program.statements[at].names.binds - program.statements[at].names.assigns)
    return Definition(name, position, min(next(borrowed, len(program)), checked_at or len(program)), checked_at)


def _check_cell(program: Program, name: str, position: int) -> int | None:
    return next((at for at, names in program.checks if at > position and (name in names or not names)), None)


def _is_set_by_a_function(program: Program, name: str) -> bool:
    changers = [program.statements[at] for at in program.binders(name) if name in program.statements[at].names.changes]
    nodes = (node for statement in changers for node in ast.walk(statement.node))
    return any(isinstance(node, ast.Global) and name in node.names for node in nodes)
