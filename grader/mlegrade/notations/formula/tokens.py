"""Cuts tidied text into the grammar's tokens. What means nothing here becomes a WORD or STRANGE token."""

import re
from collections.abc import Iterator

from lark import Token

from .names import Names

_PATTERN = re.compile(
    r"""
      (?P<DERIVATIVE>  [d∂]\ */\ *[d∂]\ *\\?(?P<variable>[^\W\d]\w*) )
    | (?P<NUMBER>      ([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)? )
    | (?P<FRAC>        \\frac(?![A-Za-z]) )
    | (?P<BINOM>       \\binom(?![A-Za-z]) )
    | (?P<INFIX>       \\(over|choose)(?![A-Za-z]) )
    | (?P<ROOT>        \\sqrt(?=\[[^\]]*\]\ *\{) )
    | \\?(?P<name>     [^\W\d](\w|(?<=[0-9])\.[0-9])* )
    | (?P<POWER>       \^|\*\* )
    | (?P<SIGN>        [-+] )
    | (?P<TIMES>       \* )
    | (?P<OVER>        / )
    | (?P<OPEN>        [(\[{] )
    | (?P<CLOSE>       [)\]}] )
    | (?P<BAR>         \| )
    | (?P<BANG>        !(?!!) )
    | (?P<COMMA>       , )
    | (?P<STRANGE>     \S )
    """,
    re.VERBOSE,
)
_ENDS_OF_VALUES = {"NUMBER", "SYMBOL", "ESTIMATE", "CONSTANT", "WORD", "CLOSE", "BANG"}


def tokens(text: str, names: Names) -> list[Token]:
    found: list[Token] = []
    open_bars = 0
    for token in _scan(text, names):
        before = found[-1].type if found else ""
        if token.type == "BAR":
            closes = open_bars > 0 and before in _ENDS_OF_VALUES
            token.type = "CLOSE" if closes else "OPEN"
            open_bars += -1 if closes else 1
        if token.type == "OPEN" and before == "FUNCTION":
            found[-1].type = "CALL"
        found.append(token)
    return found


def _scan(text: str, names: Names) -> Iterator[Token]:
    for found in _PATTERN.finditer(text):
        kind, value = str(found.lastgroup), found[0]
        if kind == "name":
            start = found.start("name")
            for spelling, meaning in names.split(found["name"]):
                yield Token(meaning.kind, meaning.value, start_pos=start, end_pos=start + len(spelling))
                start += len(spelling)
            continue
        if kind == "DERIVATIVE":
            (_, variable), *rest = names.split(found["variable"])
            is_clear = variable.kind == "SYMBOL" and not rest and not (value[0] == "d" and names.is_symbol("d"))
            kind, value = (kind, variable.value) if is_clear else ("WORD", value)
        yield Token(kind, value, start_pos=found.start(), end_pos=found.end())
