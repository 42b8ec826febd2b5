"""Many edits of one statement as one program, since compiling takes ten times as long as running.

Mutation testing calls this a mutant schema. Each edited part becomes a choice: `(a if __edit__ == 7 else b)`.
"""

import ast
from collections import defaultdict
from collections.abc import Sequence

from ..frames import EDIT
from .code import Code, Splice
from .edit import Edit, shifted, spliced

_CHOSEN = (
    *(ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Call, ast.Attribute, ast.Subscript, ast.Compare),
    *(ast.IfExp, ast.ListComp, ast.Assign, ast.AugAssign, ast.Expr, ast.Return),
)


def together(edits: Sequence[Edit]) -> tuple[str, set[int]]:
    """The program, and the numbers of the edits that it holds. It leaves out those that span statements."""
    code, held = edits[0].code, set()
    choices: dict[ast.AST, list[str]] = defaultdict(list)
    for number, edit in enumerate(edits):
        if found := _changed_part(code, edit):
            part, text = found
            if isinstance(part, ast.stmt):
                choices[part].append(f"if {EDIT} == {number}: {text}\n{' ' * part.col_offset}el")
            else:
                choices[part].append(f"({text}) if {EDIT} == {number} else ")
            held.add(number)
    inserted: dict[int, str] = defaultdict(str)
    for part in filter(choices.__contains__, code.nodes):  # outer parts first
        if isinstance(part, ast.stmt):
            inserted[code.start[part]] += f"{''.join(choices[part])}se: "
        else:
            inserted[code.start[part]] += f"({''.join(choices[part])}"
            inserted[code.end[part]] += ")"
    return spliced(code.text, [Splice(at, at, text) for at, text in inserted.items()]), held


def _changed_part(code: Code, edit: Edit) -> tuple[ast.AST, str] | None:
    """The smallest expression or simple statement outside which nothing changes, and its new text."""
    part, (start, end, text) = edit.marks[0], edit.splices[0]
    if len(edit.splices) == 1 and (start, end) == (code.start.get(part), code.end.get(part)) and _can_be_chosen(part):
        return part, text
    start, end = min(edit.splices).start, max(edit.splices).end
    for whole in (part, *code.ancestors(part)):
        if not (_can_be_chosen(whole) and code.start[whole] <= start and end <= code.end[whole]):
            continue
        # A new operator or bracket can regroup the operands beside it.
        if not isinstance(code.parent[whole], ast.BinOp | ast.UnaryOp) or code.is_bracketed(whole):
            return whole, spliced(code[whole], shifted(edit.splices, code.start[whole]))
    return None


def _can_be_chosen(part: ast.AST) -> bool:
    return isinstance(part, _CHOSEN) and not isinstance(getattr(part, "ctx", None), ast.Store)
