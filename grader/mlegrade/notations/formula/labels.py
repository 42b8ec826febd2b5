"""What a student calls a formula, such as `slope`, log L(θ) or dℓ/dθ, and what that name claims of it."""

import re
from typing import Literal, NamedTuple

from .limits import shortened
from .plain import SIGNS
from .spelling import ACCENTS, shown
from .tokens import Token, Tokens, has, with_depths

Claim = Literal["value", "log", "slope"]

_SLOPE = re.compile(r"(the )?(slope|gradient|grad|derivative|score)|[^']*'|∇.*", re.IGNORECASE)
_LOG = re.compile(r"(?:log|ln)[-_ ]*(.*)|l|ll|LL")
_LIKELIHOOD = ("", "l", "lik", "likelihood")
_OTHER_DERIVATIVE = re.compile(r"(over )?(d ?[ ^]|∂)")  # such as d²ℓ/dθ², which the grammar does not read
_DECORATIONS = ("ACCENT", "SUB", "PRIME", "POWER", "NUMBER", "OPEN")


class LineLabel(NamedTuple):
    text: str
    kind: Claim
    name: str  # without its log and its arguments
    arguments: str
    problem: str  # with it as a formula

    def claim_on(self, earlier: "LineLabel") -> Claim | None:
        """Whether it says that it is the same as what the earlier label names, or the log or the slope of that."""
        if self.text == earlier.text:
            return "value"
        if self.kind == "slope" and earlier.kind != "slope":
            functions = ("l", "f", self.name.lower().rpartition(" ")[2])
            return "slope" if earlier.kind == "log" or earlier.name.lower() in functions else None
        is_alike = self.name == earlier.name and len({self.arguments, earlier.arguments} - {""}) < 2
        return "log" if is_alike and (self.kind, earlier.kind) == ("log", "value") else None


def is_label(side: Tokens) -> bool:
    """A label names a thing and does no arithmetic on it: −log L is one, but 2·slope and h log(thta) are not."""
    outside = _outermost(side)
    if _OTHER_DERIVATIVE.match(" ".join(token.value for token in outside)):
        return True
    if [token.value for token in outside[:2]] in (["-", "log"], ["-", "ln"]):
        del outside[0]
    if has(outside, "SIGN", "TIMES", "OVER", "FRAC", "COMPARISON") or has(outside[:1], "NUMBER"):
        return False
    if has(outside[:1], "SYMBOL"):
        return all(token.type in _DECORATIONS for token in outside[1:])
    return has(side, "WORD", "ACCENT", "DERIVATIVE", "PEAK")


def label(side: Tokens, problem: str) -> LineLabel:
    outside = _outermost(side)
    words = [token.value for token in outside if token.type != "OPEN"]
    inside = [token.value for token in side if token not in outside and token.value not in "(){}[]"]
    if not has(outside, "WORD", "SYMBOL"):  # log(L(θ)) is log L(θ), and ∇(L) is ∇L
        words, inside = words + inside[:1], inside[1:]
    text, name = shortened(_printed(side)), " ".join(words)
    kind: Claim = "value"
    if _SLOPE.fullmatch(name) and not any("_" in token.value for token in outside):  # ∂ℓ/∂w_j is only one entry
        kind = "slope"
    elif log := _LOG.fullmatch(name):
        kind, name = "log", log[1] or ""
    return LineLabel(text, kind, "L" if name.lower() in _LIKELIHOOD else name, "".join(inside), problem)


def _outermost(side: Tokens) -> Tokens:
    """Its tokens outside brackets, with one for each bracket. Braces only group, so they count for nothing."""
    unbraced = [token for token in side if token.value not in ("{", "}")]
    return [token for token, depth in with_depths(unbraced) if not depth and token.type != "CLOSE"]


def _printed(side: Tokens) -> str:
    """A label as plain text, without LaTeX's commands."""
    text = accent = ""
    for token in side:
        if token.type == "ACCENT":
            accent = ACCENTS[token.value]
        elif token.value not in ("{", "}"):
            text, accent = text + _spelt(token) + accent, ""
    return re.sub(r"(?<=[(^]) ", "", text).replace("|", " |").replace("^2", "²").strip()


def _spelt(token: Token) -> str:
    match token.type:
        case "SUB":
            return ACCENTS.get(token.value, f"_{shown(token.value)}")
        case "SYMBOL" | "WORD" | "FUNCTION" | "SERIES":
            return " " + SIGNS.get(token.value, shown(token.value))
    return f"arg{token.value}" if token.type == "PEAK" else token.value
