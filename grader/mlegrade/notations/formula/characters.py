"""Undoes what Python's quotes and Unicode did to a student's text, and remembers where each character came from."""

import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from .names import Lexicon
from .spelling import ACCENTS
from .tree import Span

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_LOOKALIKES = {
    "−–—‐‑‒": "-",
    "⋅∙•×✕": "·",
    "∗": "*",
    "÷∕⁄": "/",
    "ˆ": "^",
    "’′": "'",
    "∣": "|",
    "∥": "‖",
    "\u200b\u200c\u200d\u2061\u2062\ufeff": "",
    "\u0305": "_{bar}",
    **{mark: f"_{{{accent}}}" for accent, mark in ACCENTS.items()},
}
_TRANSLATION = str.maketrans({sign: plain for signs, plain in _LOOKALIKES.items() for sign in signs})
_FORMS = {"<super>": "^{%s}", "<sub>": "_{%s}", "<fraction>": "{%s}"}
_FONT = re.compile(
    r"(?P<joined>(?<=[A-Za-z]))?\\(?:text\w*|math[a-z]+|operatorname\*?|boldsymbol|bm|vec|mbox"
    r"|(?:overset|stackrel)\{.{0,12}?\}) *\{(?P<inside>[^{}]*)\}"
)
_UPPER_FIRST = re.compile(  # as in x^2_i and Σ^n_{i=1}, but not e^x_i
    r"(\^(?P<brace>\{)?(?:[0-9]|T|\\top|\w(?=\}?_\{\w *=))(?(brace)\}))(?P<lower>_(?:\{[^{}]*\}|[^\W_]))"
)


class Plain(NamedTuple):
    text: str
    origins: Sequence[int]  # of each character in what was typed, and of the end

    def span(self, start: int, end: int) -> Span:
        """Where these characters were typed."""
        last = self.origins[end - 1]
        while end < len(self.text) and self.origins[end] == last:
            end += 1
        return self.origins[start], self.origins[end]

    def rewritten(self, pattern: str | re.Pattern[str], rewrite: Callable[[re.Match[str]], str]) -> "Plain":
        text, done = "", 0
        origins: list[int] = []
        for found in re.finditer(pattern, self.text):
            new = rewrite(found)
            if new != found[0]:
                text += self.text[done : found.start()] + new
                origins += [*self.origins[done : found.start()], *[self.origins[found.start()]] * len(new)]
                done = found.end()
        return Plain(text + self.text[done:], [*origins, *self.origins[done:]]) if done else self


def plain_characters(typed: str, names: Lexicon, commands: Container[str]) -> Plain:
    """`commands` are the words that LaTeX may have after a backslash."""

    def restored(found: re.Match[str]) -> str:
        """Without an `r` before its quotes, Python turns the start of \\theta into a tab, and so on."""
        escape, rest = found.groups()
        command = _ESCAPES[escape] + rest
        if command in ("nu", "ne"):  # or a line that starts with u or e
            is_command = bool(names.find(command)) and not names.find(rest)
        else:
            is_command = not escape.isspace() or (command in commands and not names.find(rest))
        return "\\" + command if is_command else found[0]

    plain = Plain(typed, range(len(typed) + 1)).rewritten(f"([{''.join(_ESCAPES)}])([A-Za-z]+)", restored)
    if not re.search(r"(?<!\\)\\[A-Za-z]", plain.text):  # the opposite slip: backslashes doubled despite an `r`
        plain = plain.rewritten(r"\\\\([A-Za-z]+)", lambda found: found[0][1:] if found[1] in commands else found[0])
    if not typed.isascii():
        plain = _decomposed(plain)
    plain = plain.rewritten(r"\\text\{ ", lambda found: "\\quad" + found[0])  # words that are set apart
    plain = plain.rewritten(_FONT, lambda found: f" {found['inside']}" if found["joined"] == "" else found["inside"])
    plain = plain.rewritten(r"(?<=log)(?=(?:2|10)\()", lambda found: "_")  # log2(x) has a base, and log2π has none
    return plain.rewritten(_UPPER_FIRST, lambda found: found["lower"] + found[1])


def _decomposed(plain: Plain) -> Plain:
    """Spells out superscripts, subscripts, fractions, accents and the many look-alikes of each sign."""
    forms = {letter: unicodedata.decomposition(letter).partition(" ")[0] for letter in set(plain.text)}
    runs = ["".join(letter for letter in forms if forms[letter] == form) for form in _FORMS]

    def spelt(found: re.Match[str]) -> str:
        letters = unicodedata.normalize("NFKD", found[0]).translate(_TRANSLATION)
        return _FORMS.get(forms[found[0][0]], "%s") % letters

    return plain.rewritten("".join(f"[{run}]+|" for run in runs if run) + r"[^\x00-\x7f]", spelt)
