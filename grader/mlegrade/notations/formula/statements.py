"""Parts an answer's tokens into statements, and leaves out the words that lead into each or comment on it."""

from collections.abc import Iterator
from itertools import dropwhile, groupby

from .tokens import ENDS_OF_VALUES, Token, Tokens, has, with_depths

ARITHMETIC = ("SIGN", "TIMES", "OVER", "POWER", "FRAC")


def statements(run: Tokens) -> Iterator[Tokens]:
    """One typed line may hold several, as do `a = b, c = d` and `a = b ⇒ c = d`."""
    for row in _rows(_unboxed(run)):
        joints = ("THEN", "COLON") if has(row, "WORD", "ASIDE", "RELATION") else ("THEN",)  # h: t is a ratio
        clauses = [_without_aside(clause) for _, clause in cut(row, *joints)]
        for clause in clauses:
            is_lead_in = any(map(is_prose, clause)) and not has(clause, "RELATION", *ARITHMETIC)
            if clause is clauses[-1] or not is_lead_in:
                yield from _listed(clause)


def cut(run: Tokens, *kinds: str) -> Iterator[tuple[str, Tokens]]:
    """The parts between tokens of these kinds that no bracket holds, each with the sign before it."""
    sign, start = "", 0
    for place, (token, depth) in enumerate(with_depths(run)):
        if token.type in kinds and depth <= 0:
            yield sign, run[start:place]
            sign, start = token.value, place + 1
    yield sign, run[start:]


def is_prose(token: Token) -> bool:
    return token.type == "ASIDE" or (token.type == "WORD" and token.value.isascii() and len(token.value) > 1)


def _unboxed(run: Tokens) -> Tokens:
    """Braces around an equation, such as those of \\boxed, only adorn it."""
    opened, dropped = [], set()
    for place, token in enumerate(run):
        if token.value == "{":
            opened.append(place)
        elif token.value == "}" and opened:
            start = opened.pop()
            is_attached = has(run[:start][-1:], "SERIES", *ENDS_OF_VALUES)  # as in P{X = k}
            if has(run[start:place], "RELATION", "PEAK") and not is_attached:
                dropped |= {start, place}
    return [token for place, token in enumerate(run) if place not in dropped]


def _rows(run: Tokens) -> list[Tokens]:
    """The typed lines, with one long formula that is broken over several put together again."""
    rows: list[Tokens] = []
    for is_break, group in groupby(run, lambda token: token.type == "BREAK"):
        typed = list(dropwhile(lambda token: token.type == "GAP", group))
        if is_break or not typed:
            continue
        if rows and _runs_over(rows[-1], typed):
            rows[-1] += typed
        else:
            rows.append(typed)
    return rows


def _runs_over(row: Tokens, following: Tokens) -> bool:
    is_unfinished = row[-1].type in (*ARITHMETIC, "RELATION", "OPEN") or _unclosed(row) > 0 > _unclosed(following)
    return is_unfinished or following[0].type in ("TIMES", "OVER", "CLOSE") or following[0].value == "+"


def _unclosed(run: Tokens) -> int:
    return sum({"OPEN": 1, "CLOSE": -1}.get(token.type, 0) for token in run if token.value not in "|‖")


def _without_aside(clause: Tokens) -> Tokens:
    """A formula ends where words follow it."""
    for place, (_, depth) in enumerate(with_depths(clause)):
        if place and not depth and _starts_aside(clause[place - 1], clause[place:]):
            return clause[:place] if has(clause[:place], "RELATION", *ARITHMETIC) else clause
    return clause


def _starts_aside(before: Token, rest: Tokens) -> bool:
    """As do "where …", a range after a comma, and words after a comma or in a bracket of their own."""
    first, opening = rest[0], rest[1:3]
    if before.type not in ENDS_OF_VALUES or is_prose(before):
        return False
    is_wordy = any(map(is_prose, opening)) and not has(opening, *ARITHMETIC, "RELATION", "SUB")
    if first.type in ("COMMA", "GAP"):
        return is_wordy or (has(rest, "COMPARISON") and not has(rest, "RELATION"))
    return first.type == "ASIDE" or (first.type == "OPEN" and is_wordy and not before.touches(first))


def _listed(clause: Tokens) -> list[Tokens]:
    """A comma or a gap parts two equations. Anywhere else a gap means nothing, and a comma is a slip."""
    parts = [part for _, part in cut(clause, "COMMA", "GAP") if part]
    if len(parts) < 2 or all(has(part[1:], "RELATION") for part in parts):
        return parts
    return [[token for token in clause if token.type != "GAP"]]
