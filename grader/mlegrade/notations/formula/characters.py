"""Undoes what Python's quotes and Unicode did to a student's text, and remembers where each character came from."""

import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from .names import Lexicon
from .spelling import ACCENTS
from .tree import Span

Rewrite = str | Callable[[re.Match[str]], str]  # as for re.sub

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


class TracedText(NamedTuple):
    text: str
    origins: Sequence[int]  # of each character in what was typed, and of the end

    def span(self, start: int, end: int) -> Span:
        """Where these characters were typed."""
        last = self.origins[end - 1]
        while end < len(self.text) and self.origins[end] == last:
            end += 1
        return self.origins[start], self.origins[end]

    def rewritten(self, pattern: str, rewrite: Rewrite) -> "TracedText":
        text, done = "", 0
        origins: list[int] = []
        for found in re.finditer(pattern, self.text):
            new = found.expand(rewrite) if isinstance(rewrite, str) else rewrite(found)
            if new != found[0]:
                text += self.text[done : found.start()] + new
                origins += self.origins[done : found.start()]
                origins += [self.origins[found.start()]] * len(new)
                done = found.end()
        return TracedText(text + self.text[done:], [*origins, *self.origins[done:]]) if text or done else self


def plain_characters(typed: str, names: Lexicon, commands: Container[str]) -> TracedText:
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

    traced = TracedText(typed, range(len(typed) + 1)).rewritten(f"([{''.join(_ESCAPES)}])([A-Za-z]+)", restored)
    if not re.search(r"(?<!\\)\\[A-Za-z]", traced.text):  # the opposite slip: backslashes doubled despite an `r`
        traced = traced.rewritten(r"\\\\([A-Za-z]+)", lambda found: found[0][1:] if found[1] in commands else found[0])
    return traced if typed.isascii() else _decomposed(traced)


def _decomposed(traced: TracedText) -> TracedText:
    """Spells out superscripts, subscripts, fractions, accents and the many look-alikes of each sign."""
    forms = {letter: unicodedata.decomposition(letter).partition(" ")[0] for letter in sorted(set(traced.text))}
    runs = ["".join(letter for letter in forms if forms[letter] == form) for form in _FORMS]

    def spelt(found: re.Match[str]) -> str:
        letters = unicodedata.normalize("NFKD", found[0]).translate(_TRANSLATION)
        return _FORMS.get(forms[found[0][0]], "%s") % letters

    return traced.rewritten("".join(f"[{run}]+|" for run in runs if run) + r"[^\x00-\x7f]", spelt)
