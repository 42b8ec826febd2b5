"""Parts an answer's tokens into lines, and reads each line into the sides of its equals signs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from .limits import MAX_LINES, Unreadable, shortened
from .names import Lexicon
from .parser import parse
from .plain import SERIES_SIGNS
from .spelling import ACCENTS, shown
from .tokens import ENDS_OF_VALUES, Token, tokens
from .tree import Node

Tokens = list[Token]

_ARITHMETIC = {"SIGN", "TIMES", "OVER", "POWER", "FRAC"}
_NUMBERING = re.compile(r"\(?[0-9]+[.):] ")
# A label in letters: a word or a symbol, with what may stand before and after it. It does no arithmetic.
_LETTERS = {"WORD": "w", "ASIDE": "w", "SYMBOL": "s", "ACCENT": "a", "SUB": "_", "PRIME": "_", "OPEN": "b"}
_LETTERS |= {"DERIVATIVE": "d", "PEAK": "d", "SERIES": "S"}
_LABEL = re.compile(r"(-(?=[lS]|w_*b)|[dl]|S_?(\^[sw]_?)?)*(b_*|a*s_*(\^2)?_*b?|a*w([wsa_bdl2]|\^2)*)")
_SLOPE = re.compile(r"(the )?(slope|gradient|grad|derivative|score)|[^']*'|d \S+ .*", re.IGNORECASE)
_LOG = re.compile(r"(?:log|ln)[-_ ]*(.*)|l|ll|LL")


@dataclass(frozen=True)
class LineLabel:
    """What a formula is called, such as `slope`, log L(θ) or dℓ/dθ."""

    text: str
    kind: Literal["value", "log", "slope"]
    name: str  # without its log and its arguments
    arguments: str
    peak: Token | None = None  # the argmax or argmin before it


@dataclass(frozen=True)
class Unread:
    text: str
    problem: str
    kind: Literal["algebra", "remark", "other"]  # a remark is prose, or a check with numbers


Side = Node | LineLabel | Unread


@dataclass(frozen=True)
class WorkingLine:
    number: int
    sides: list[Side]
    relations: list[str]  # the sign before each side: none before the first, unless it carries on the line above
    tokens: Tokens
    text: str

    @property
    def continues(self) -> bool:
        return bool(self.relations[0])

    @property
    def may_be_a_term(self) -> bool:
        """Whether it starts with a minus sign, and so may be the rest of the line above."""
        return self.tokens[0].value == "-" and isinstance(self.sides[0], Node)


class LineReader:
    """Reads one student's text."""

    def __init__(self, text: str, name: str, names: Lexicon) -> None:
        self._text, self._name, self._names = text, name, names
        rows = list(_rows(_unboxed(tokens(text, names))))
        if len(rows) > 1 and all(_NUMBERING.match(self._typed(row)) for row in rows):
            rows = [[each for each in row if each.span[0] >= self._after_number(row)] for row in rows]
        self._statements = [statement for row in rows for statement in _statements(row)]
        if not self._statements:
            raise Unreadable(f"{name} has no formula in it.")
        if len(self._statements) > MAX_LINES:
            raise Unreadable(f"{name} has {len(self._statements)} lines. The limit is {MAX_LINES}.")

    @property
    def ends_with_a_minus(self) -> bool:
        return len(self._statements) > 1 and self._statements[-1][0].value == "-"

    def lines(self, joins: bool | None = None) -> list[WorkingLine]:
        """`joins` settles whether a last line that starts with a minus goes on from the one above."""
        lines: list[WorkingLine] = []
        for statement in self._statements:
            line = self._line(len(lines) + 1, statement)
            if lines and line.may_be_a_term and sum(isinstance(side, Node) for side in lines[-1].sides[-2:]) == 1:
                is_last = statement is self._statements[-1]
                if joins if is_last and joins is not None else self._is_a_term(lines[-1], line):
                    above = lines.pop()
                    line = self._line(above.number, above.tokens + statement)
            lines.append(line)
        return lines

    def _is_a_term(self, above: WorkingLine, line: WorkingLine) -> bool:
        """A new step has the same symbols as the line above, or repeats it. A term brings its own."""
        before, after = above.sides[-1], line.sides[0]
        if not (isinstance(before, Node) and isinstance(after, Node)) or before.symbols == after.symbols:
            return False
        start = line.tokens[0].span[0]
        is_set_off = self._text[start - 1] in " \t&" or not line.tokens[0].touches(line.tokens[1])
        is_new = len(above.sides) == 1 and not after.symbols < before.symbols
        return (is_set_off or is_new) and not (after.op == "add" and after.symbols > before.symbols)

    def _line(self, number: int, statement: Tokens) -> WorkingLine:
        signs, parts = zip(*_cut(statement, {"RELATION"}), strict=True)
        relations = [sign.value if sign else "" for sign in signs]
        if not parts[0]:
            relations, parts = relations[1:], parts[1:]
        is_alone = len(parts) == 1 and not relations[0]
        return WorkingLine(
            number, [self._side(part, is_alone) for part in parts], relations, statement, self._typed(statement)
        )

    def _side(self, side: Tokens, is_alone: bool) -> Side:
        try:
            return parse(side, self._names)
        except Unreadable as error:
            text = self._typed(side)
            if not is_alone and (text == self._name or _is_label(side)):
                return _label(side)
            if _has(side, "SYMBOL") and _has(side, *_ARITHMETIC, "CALL", "SERIES"):
                return Unread(text, str(error), "algebra")
            is_prose = sum(map(_is_prose, side)) > 1 or not _has(side, "SYMBOL", "WORD") or _has(side[:1], "ASIDE")
            return Unread(text, str(error), "remark" if side and is_prose else "other")

    def _typed(self, run: Tokens) -> str:
        return " ".join(self._text[run[0].span[0] : run[-1].span[1]].split()) if run else ""

    def _after_number(self, row: Tokens) -> int:
        return row[0].span[0] + self._typed(row).index(" ")


def _with_depths(run: Tokens) -> Iterator[tuple[Token, int]]:
    """Each token, with the number of brackets around it. Bars are not counted, as that of p(y | x) has no partner."""
    depth = 0
    for token in run:
        is_bracket = token.value not in ("|", "‖")
        depth -= token.type == "CLOSE" and is_bracket
        yield token, depth
        depth += token.type == "OPEN" and is_bracket


def _cut(run: Tokens, kinds: set[str]) -> Iterator[tuple[Token | None, Tokens]]:
    """The parts between tokens of these kinds that no bracket holds, each with the token before it."""
    sign, start = None, 0
    for place, (token, depth) in enumerate(_with_depths(run)):
        if token.type in kinds and depth <= 0:
            yield sign, run[start:place]
            sign, start = token, place + 1
    yield sign, run[start:]


def _unboxed(run: Tokens) -> Tokens:
    """A box is a bracket, unless it is around an equation."""
    boxes = [place for place, token in enumerate(run) if token.type == "BOX"]
    dropped = set(boxes)
    for start in boxes[:MAX_LINES]:
        inside = (place for place, (_, depth) in enumerate(_with_depths(run[start + 1 :]), start + 1) if not depth)
        opening, closing = next(inside, start), next(inside, start)
        if any(token.type in ("RELATION", "PEAK") for token in run[opening:closing]):
            dropped |= {opening, closing}
    return [token for place, token in enumerate(run) if place not in dropped] if boxes else run


def _rows(run: Tokens) -> Iterator[Tokens]:
    """The typed lines, with one long formula that is broken over several put together again."""
    typed: list[Tokens] = [[]]
    for token in run:
        if token.type == "BREAK":
            typed.append([])
        elif token.type != "GAP" or typed[-1]:
            typed[-1].append(token)
    row: Tokens = []
    for following in filter(None, typed):
        if row and not _runs_over(row, following):
            yield row
            row = []
        row = row + following
    if row:
        yield row


def _runs_over(row: Tokens, following: Tokens) -> bool:
    def unclosed(run: Tokens) -> int:
        return sum({"OPEN": 1, "CLOSE": -1}.get(token.type, 0) for token in run if token.value not in "|‖")

    is_unfinished = row[-1].type in (*_ARITHMETIC, "RELATION", "OPEN") or unclosed(row) > 0 > unclosed(following)
    return is_unfinished or following[0].type in ("TIMES", "OVER", "CLOSE") or following[0].value == "+"


def _statements(row: Tokens) -> Iterator[Tokens]:
    """What one typed line states, without the words that lead into each statement or comment on it."""
    clauses = list(_cut(row, {"THEN"}))
    if any(sign and sign.value == ":" and _is_formula(before) for (_, before), (sign, _) in pairwise(clauses)):
        clauses = [(None, row)]  # a ratio, which cannot be read
    for place, (_, clause) in enumerate(clauses):
        is_lead_in = place < len(clauses) - 1 and not _has(clause, "RELATION") and not _is_formula(clause)
        if is_lead_in and any(map(_is_prose, clause)) and not _has(clause, *_ARITHMETIC):
            continue
        parts = [_trimmed(part) for _, part in _cut(_without_aside(clause), {"COMMA", "GAP"}) if part]
        if all(_has(part, "RELATION") for part in parts) and all(part[0].type != "RELATION" for part in parts[1:]):
            yield from parts
        elif statement := _trimmed(_without_aside(clause)):
            yield statement


def _without_aside(clause: Tokens) -> Tokens:
    """It ends where words follow a formula: "where …", or after a gap, or in a bracket of their own."""
    for place, (token, depth) in enumerate(_with_depths(clause)):
        if token.type not in ("ASIDE", "GAP", "OPEN", "COMMA") or depth or not place:
            continue
        before, after = clause[:place], [each for each in clause[place:] if each.type not in ("GAP", "OPEN", "COMMA")]
        is_wordy = any(map(_is_prose, after[:2])) and not _has(after[:2], *_ARITHMETIC, "RELATION", "SUB")
        is_wordy |= token.type != "OPEN" and _has(after, "COMPARISON") and not _has(after, "RELATION")
        is_numbered = token.type == "GAP" and [each.type for each in after] == ["NUMBER", "CLOSE"]
        is_apart = token.type == "ASIDE" or (
            (is_wordy or is_numbered) and not (token.type == "OPEN" and before[-1].touches(token))
        )
        if is_apart and before[-1].type in ENDS_OF_VALUES - {"WORD"} and _has(before, *_ARITHMETIC, "RELATION"):
            return before
    return clause


def _trimmed(run: Tokens) -> Tokens:
    kept = [token for token in run if token.type != "GAP"]
    return kept[_has(kept[:1], "COMMA") : len(kept) - _has(kept[-1:], "COMMA")]


def _has(run: Tokens, *kinds: str) -> bool:
    return any(token.type in kinds for token in run)


def _is_formula(run: Tokens) -> bool:
    return bool(run) and not _has(run, "WORD", "ASIDE", "RELATION")


def _is_prose(token: Token) -> bool:
    return token.type == "ASIDE" or (token.type == "WORD" and token.value.isascii() and len(token.value) > 1)


def _outermost(side: Tokens) -> Tokens:
    """Its tokens outside brackets, with one for each bracket. Braces only group, so they count for nothing."""
    unbraced = [token for token in side if token.value not in ("{", "}")]
    return [token for token, depth in _with_depths(unbraced) if not depth and token.type != "CLOSE"]


def _is_label(side: Tokens) -> bool:
    """A label names a thing and does no arithmetic on it: 2·slope and 1/θ̂ are not labels."""
    letters = "".join(
        "l" if token.value in ("log", "ln") else _LETTERS.get(token.type, token.value if token.value in "-^2" else "?")
        for token in _outermost(side)
    )
    is_named = _has(side, "WORD") or (letters[:1] in "as" and "_" in letters)
    return is_named and bool(_LABEL.fullmatch(letters))


def _label(side: Tokens) -> LineLabel:
    if side[0].type == "PEAK" and _outermost(side[1:]):
        return replace(_label(side[1:]), text=shortened(_printed(side)), peak=side[0])
    outside = _outermost(side)
    words = [token.value for token in outside if token.type != "OPEN"]
    inside = [token.value for token in side if token not in outside and token.value not in "(){}[]"]
    if words[-1:] in (["log"], ["ln"]) or outside[0].type == "DERIVATIVE":  # log(L(θ)) is log L(θ)
        words, inside = words + inside[:1], inside[1:]
    name, arguments = " ".join(words), "".join(inside)
    text = shortened(_printed(side))
    if _SLOPE.fullmatch(name):
        return LineLabel(text, "slope", name, arguments)
    if log := _LOG.fullmatch(name):
        return LineLabel(text, "log", log[1] or "", arguments)
    return LineLabel(text, "value", name, arguments)


def _printed(side: Tokens) -> str:
    """A label as plain text, without LaTeX's commands."""
    text = accent = ""
    for token in side:
        if token.type == "ACCENT":
            accent = f"_{token.value}"
        elif token.value not in ("{", "}"):
            operator, _, variable = token.value.partition(" ")
            spelt = {
                "SYMBOL": f" {shown(token.value + accent)}",
                "WORD": f" {shown(token.value + accent)}",
                "FUNCTION": f" {token.value}",
                "SUB": ACCENTS.get(token.value, f"_{token.value}"),
                "SERIES": f" {SERIES_SIGNS.get(token.value)}",
                "DERIVATIVE": f"d/d{shown(variable)}",
                "PEAK": f"{operator}_{shown(variable)}",
            }
            text, accent = text + spelt.get(token.type, token.value), ""
    return re.sub(r"(?<=[(^]) ", "", text).replace("|", " |").replace("^2", "²").strip()
