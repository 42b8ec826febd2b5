"""The names in a formula: every way to spell a question's symbols, and how to part names that are run together."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ... import prose
from .limits import shortened
from .operations import FUNCTIONS

_LETTERS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi chi "
    "psi omega"
).split()
GREEK = dict(zip(_LETTERS, "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK |= {name.capitalize(): glyph.upper() for name, glyph in GREEK.items()}
GREEK |= {f"var{name}": GREEK[name] for name in ("epsilon", "theta", "rho", "sigma", "phi")}
GREEK |= dict.fromkeys(["lam", "lamb", "lambd", "lamda", "lmbda", "lambda_"], "λ") | {"sig": "σ", "eps": "ε"}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}

_ESTIMATES = ["hat", "MLE", "ML", "hat_MLE", "hat_ML", "star"]
_LONGEST_RUN = 60
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")


class Meaning(NamedTuple):
    kind: str  # of token
    value: str


class Names:
    """What each spelling means in one question."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(symbols)
        # Each later entry overrules the earlier ones, so a question may call a symbol `e` or `gamma`.
        meanings = {spelling: Meaning("WORD", glyph) for name, glyph in GREEK.items() for spelling in (name, glyph)}
        meanings |= {name: Meaning("FUNCTION", name) for name in FUNCTIONS}
        meanings |= dict.fromkeys(["Gamma", "Γ"], Meaning("FUNCTION", "gamma"))
        meanings |= {"e": Meaning("CONSTANT", "e"), "pi": Meaning("CONSTANT", "π"), "π": Meaning("CONSTANT", "π")}
        for symbol in self.symbols:
            for spelling in _spellings(symbol):
                meanings |= dict.fromkeys(_suffixed(spelling, _ESTIMATES), Meaning("ESTIMATE", symbol))
        owners: dict[str, str] = {}
        for symbol in self.symbols:
            for spelling in _spellings(symbol):
                if owners.setdefault(spelling, symbol) != symbol:
                    raise ValueError(f"the symbols {owners[spelling]} and {symbol} can both be written {spelling}")
                meanings[spelling] = Meaning("SYMBOL", symbol)
        self._meanings = meanings
        # Case tells n from N and σ from Σ, but nobody means another thing by `rss` or `Log`.
        self._any_case = {
            spelling.lower(): meaning
            for spelling, meaning in meanings.items()
            if meaning.kind != "WORD" and re.match("[A-Za-z]{2}", spelling) and spelling != "Gamma"
        }

    def is_symbol(self, spelling: str) -> bool:
        return self._meanings.get(spelling, Meaning("", "")).kind == "SYMBOL"

    def split(self, run: str) -> list[tuple[str, Meaning]]:
        """The fewest names and numbers that spell this run of letters, as `klogθ`. Failing that, one unknown word."""
        if whole := self._meaning(run):
            return [(run, whole)]
        unknown = [(run, Meaning("WORD", run))]
        if len(run) > _LONGEST_RUN:
            return unknown
        best: dict[int, list[list[tuple[str, Meaning]]]] = {len(run): [[]]}  # the shortest ways on from each place
        for start in reversed(range(len(run))):
            ways = [[piece, *rest] for piece in self._pieces(run, start) for rest in best[start + len(piece[0])]]
            fewest = min(map(len, ways), default=0)
            best[start] = [way for way in ways if len(way) == fewest][:2]
        return best[0][0] if len(best[0]) == 1 else unknown

    def unknown(self, word: str) -> str:
        """The message for a word that means nothing here."""
        sentence = f"{shortened(shown(word), 30)} is not a symbol or function of this question."
        for symbol in self.symbols:
            if symbol.lower() == word.lower():
                return f"{sentence} Capitals matter: there is a symbol {symbol}."
        return f"{sentence} It uses {self.listed()}."

    def listed(self) -> str:
        spelt = [symbol if shown(symbol) == symbol else f"{symbol} ({shown(symbol)})" for symbol in self.symbols]
        return prose.listed(spelt) or "numbers alone"

    def _meaning(self, spelling: str) -> Meaning | None:
        exact = self._meanings.get(spelling)
        if exact and exact.kind != "WORD":
            return exact
        return self._any_case.get(spelling.lower()) or exact

    def _pieces(self, run: str, start: int) -> Iterator[tuple[str, Meaning]]:
        if digits := _NUMBER.match(run, start):
            yield digits[0], Meaning("NUMBER", digits[0])
        for end in range(start + 1, len(run) + 1):
            if meaning := self._meanings.get(run[start:end]):
                yield run[start:end], meaning


def shown(name: str) -> str:
    """A name as it is printed: `theta_hat` is θ̂, and `mu_0` is μ_0."""
    base, *suffixes = re.sub(r"^([A-Za-z])(hat|bar)$", r"\1_\2", name).split("_")
    accents = "".join(ACCENTS.get(suffix, "") for suffix in suffixes)
    return "_".join([GREEK.get(base, base) + accents, *(suffix for suffix in suffixes if suffix not in ACCENTS)])


def _spellings(symbol: str) -> set[str]:
    parted = re.fullmatch(r"([^\W\d_]+?)(?:_?([0-9]+|hat|bar|tilde)|_(\w+))", symbol)
    base = parted[1] if parted else symbol
    glyph = GREEK.get(base, base)
    bases = {base, glyph, *(name for name in GREEK if GREEK[name] == glyph)}
    if not parted:
        return bases
    if parted[2]:
        return {spelling for each in bases for spelling in _suffixed(each, [parted[2]])}
    return {f"{each}_{parted[3]}" for each in bases}


def _suffixed(base: str, suffixes: list[str]) -> list[str]:
    return [base + joint + suffix for suffix in suffixes for joint in ("_", "")]
