"""Which edits come first.

Changing what is there costs least. Adding something costs more, because an addition can make up for a slip that is
somewhere else: `n - k + 1` mends a wrong `n = len(flips) - 1` as well as taking the `- 1` away does.
"""

import ast
from collections.abc import Callable, Iterable, Iterator

from . import (
    alike,
    brackets,
    constants,
    factors,
    functions,
    indices,
    names,
    operators,
    returns,
    signs,
    statements,
    swaps,
)
from .code import Change, Code
from .edit import Edit
from .spans import Written

_Family = Callable[[Code, ast.AST], Iterator[Change]]

_LONGEST = 10_000  # characters in a statement, all of which are compiled again for each edit

_BY_COST: list[list[_Family]] = [
    [
        returns.printed,
        returns.dropped,
        returns.missing,
        returns.extra_values,
        signs.extra,
        operators.update,
        operators.caret,
        factors.extra,
        operators.operator,
        operators.comparison,
        functions.function,
        indices.bound,
        statements.out_of_block,
        statements.into_block,
        swaps.operands,
        signs.missing_from_product,
        functions.extra_call,
        functions.extra_argument,
        functions.notation,
        constants.extra_item,
        indices.index,
        indices.position_for_item,
        constants.number,
        constants.text,
        brackets.missing,
        brackets.needless,
        brackets.misplaced,
        brackets.misnested,
        statements.needless,
        statements.out_of_order,
        swaps.items,
        swaps.counterparts,
        names.variable,
        names.outer_name,
        names.attribute,
    ],
    [
        operators.times_for_divide,
        signs.missing_elsewhere,
        factors.complement,
        factors.transpose,
        factors.power,
        factors.missing_number,
        indices.missing_index,
        functions.missing_call,
        constants.written_in,
        names.worked_out,
        swaps.moved_argument,
        brackets.two_missing,
    ],
    [factors.missing_term, factors.missing_factor, brackets.missing_root, functions.missing_argument],
    [factors.missing_rarer, functions.missing_rarer_call, functions.missing_own_call],
]


def of(node: ast.stmt, source: str, names: Iterable[str], first_line: int = 1) -> Iterator[Edit]:
    """The edits of a top-level statement, by rising cost.

    `source` is the text that holds it, and begins at `first_line`. `names` are the student's global names.
    """
    try:
        code = Code(node, Written(source, first_line), names)
    except (RecursionError, SyntaxError, ValueError):  # Python cannot write every tree back as text
        return
    if len(code.text) > _LONGEST:
        return
    seen = {code.text}
    for cost, changes in _candidates(code):
        edit = Edit(code, changes, cost)
        if edit.text not in seen:
            seen.add(edit.text)
            yield edit


def _candidates(code: Code) -> Iterator[tuple[int, list[Change]]]:
    """An edit at every like place costs one more than at one place, and at some of them two more."""
    made: list[list[Change]] = [[], []]
    for cost, families in enumerate([*_BY_COST, []], start=1):
        yield from ((cost, changes) for changes in alike.everywhere(made[-1]))
        yield from ((cost, changes) for changes in alike.in_pairs(made[-2]))
        made.append([])
        for family in families:
            for node in code.nodes:
                for change in family(code, node):
                    made[-1].append(change)
                    yield cost, [change]
