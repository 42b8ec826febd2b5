"""Reads an answer into lines, and each line into the sides of its equals signs."""

import re
from dataclasses import dataclass

from lark import Token

from . import tidy
from .limits import MAX_LINES, Unreadable, shortened
from .names import Names, shown
from .parser import parse
from .tokens import tokens
from .tree import Node


@dataclass(frozen=True)
class Label:
    """What a formula is called, such as `slope`, L(θ) or dℓ/dθ."""

    text: str
    problem: str  # with reading it as a formula


@dataclass(frozen=True)
class Unread:
    text: str
    problem: str


Side = Node | Label | Unread


@dataclass(frozen=True)
class Line:
    number: int
    sides: list[Side]
    text: str

    @property
    def continues(self) -> bool:
        return self.text.startswith("=")


_DERIVATIVE = re.compile(r"[∂∇]|d[^/+-]*/ *d")
_VARIANCE = re.compile(r"^(\\?sigma|σ|s)((?:_?[A-Za-z]+)*) *(?:\^|\*\*) *(?:2|\{2\})")
_LOG_AND_WORDS = re.compile(r"log bracket |(log -?)?(word (' )*(bracket )?)+")


def read(text: str, name: str, names: Names) -> list[Line]:
    steps = tidy.lines(text, names)
    if not steps:
        raise Unreadable(f"{name} has no formula in it.")
    if len(steps) > MAX_LINES:
        raise Unreadable(f"{name} has {len(steps)} lines. The limit is {MAX_LINES}.")
    lines = []
    for number, step in enumerate(steps, start=1):
        texts = _sides(step.removeprefix("="))
        is_alone = len(texts) == 1
        lines.append(Line(number, [_side(each, name, names, is_alone) for each in texts], step))
    return lines


def _sides(step: str) -> list[str]:
    """An equals sign inside round brackets parts nothing, as in P(X = k)."""
    return [side.strip() for side in re.split(r"(?<![<>!])=(?![^()=]*\))", step)]


def _side(text: str, name: str, names: Names, is_alone: bool) -> Side:
    try:
        return parse(tokens(text, names), names)
    except Unreadable as error:
        if not is_alone and (text == name or _is_label(text, names)):
            return Label(_label_text(text), str(error))
        return Unread(text, str(error))


def _is_label(text: str, names: Names) -> bool:
    """A label names a thing and does no arithmetic on it: 2·slope and 1/θ̂ are not labels."""
    if _DERIVATIVE.match(text):
        return True
    text = _VARIANCE.sub(r"variance\2", text)
    found = tokens(text.replace("|", ","), names)
    if not any(token.type == "WORD" for token in found):
        return False
    shape, depth = "", 0
    for token in found:
        if depth == 0:
            shape += _shape(token)
        depth += {"OPEN": 1, "CLOSE": -1}.get(token.type, 0)
    return depth == 0 and bool(_LOG_AND_WORDS.fullmatch(shape))


def _shape(token: Token) -> str:
    if token.type in ("FUNCTION", "CALL") and token.value in ("log", "ln"):
        return "log "
    return {"WORD": "word ", "OPEN": "bracket ", "SIGN": str(token)}.get(token.type, f"{token.value} ")


def _label_text(text: str) -> str:
    spelt = re.sub(r"\\?([^\W\d]\w*)", lambda found: shown(found[1]), text)
    return shortened(re.sub(r"[{}]", "", spelt).replace("^2", "²"))
