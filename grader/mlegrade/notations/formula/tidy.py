"""Turns what a student typed, in Python, paper or LaTeX style, into lines of one plain notation."""

import re
import unicodedata
from itertools import groupby

from .names import ACCENTS, GREEK, Names
from .operations import FUNCTIONS

_SIGNS = {
    "−–—‐‑‒": "-",
    "×·⋅∙•∗✕": "*",
    "÷∕⁄": "/",
    "ˆ": "^",
    "’′": "'",
    "∣": "|",
    "⇒⟹→⟶⇔⟺∴": "\n",
    "$`&~\u2062": " ",
    "\u200b\u200c\u200d\u2061\ufeff": "",
    "\u0305": ACCENTS["bar"],
    "√": "\\sqrt ",
    "∛": "\\cbrt ",
}
_COMMANDS = {
    "cdot times ast": "*",
    "div": "/",
    "dfrac tfrac cfrac": "\\frac",
    "dbinom tbinom": "\\binom",
    "lvert rvert vert mid": "|",
    "lbrace lbrack": "(",
    "rbrace rbrack": ")",
    "partial": "∂",
    "nabla": "∇",
    "ell": "l",
    "prime": "'",
    "widehat": "\\hat",
    "overline": "\\bar",
    "widetilde": "\\tilde",
    "implies iff to rightarrow Rightarrow Longrightarrow Leftrightarrow Longleftrightarrow therefore": "\n",
    "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr": "",
    "quad qquad displaystyle textstyle boxed nonumber rm": " ",
}
_FONTS = "text textrm textit textbf mathrm mathit mathbf mathsf mathcal boldsymbol operatorname".split()

_TRANSLATION = str.maketrans({sign: plain for signs, plain in _SIGNS.items() for sign in signs})
_REPLACEMENTS = {command: plain for commands, plain in _COMMANDS.items() for command in commands.split()}
_KNOWN = {*_REPLACEMENTS, *_FONTS, *GREEK, *FUNCTIONS, *ACCENTS, "frac", "binom", "begin", "end", "tag"}
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}

_NAME = r"\\?[^\W\d_]+"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # Layout and fonts.
        (r"\\(begin|end|tag|label)\{[^{}]*\}|\\[,;:! ()\[\]]", " "),
        (rf"\\(?:{'|'.join(_FONTS)})\b *(?:\{{([^{{}}]*)\}})?", r"\1"),
        (r"\\\{", "("),
        (r"\\\}", ")"),
        (r"\\_", "_"),
        # Python's ways.
        (r"\b(np|numpy|math|sp|sympy|(scipy\.)?special)\.(?=[A-Za-z])", ""),
        (r"(?<!\\)log(2|10)\(", r"log_\1("),
        # Accents and subscripts become part of the name, as in theta_hat.
        (rf"\\(hat|bar|tilde) *\{{ *({_NAME})([^{{}}]*)\}}", r"\2_\1\3"),
        (r"\\(hat|bar|tilde) *(\\[A-Za-z]+|[^\W\d_])", r"\2_\1"),
        (r"\^(\*(?!\*)|\{ *\* *\}|\\star|\{\\star\})", "_star"),
        (r"_ *\{ *(\w+) *\}", r"_\1"),
        # In LaTeX, \frac12 is a half.
        (r"\\frac *([0-9])", r"\\frac{\1}"),
        (r"(\\frac\{[0-9]\}) *([0-9])", r"\1{\2}"),
        # What ends a line.
        (r"\\\\|\\(?=\n|$)|<?(=+|-+)>|\r", "\n"),
        (r":=|==", "="),
    ]
]
_FRACTION_OF_DIFFERENTIALS = re.compile(r"\\frac *\{ *([d∂][^{}]*)\} *\{ *([d∂][^{}]*)\}")
_NUMBERING = re.compile(r"\(?[0-9]+[.):] ")
_LEAD_IN = re.compile(r"^( *((?!lambda )[a-z ]{3,30}[0-9]*:|(so|thus|hence|therefore|then|and)\b,?))+", re.IGNORECASE)


def lines(text: str, names: Names) -> list[str]:
    """One string for each step, without comments, blank lines or words such as "so"."""
    text = _restore_backslashes(text, names)
    text = re.sub(r"(?m)#.*|^\s*\.\.\.[ \r]*$", "", text)  # the dots are the handout's blank
    text = re.sub(r"\\(left|right)\.", "", _plain_characters(text))
    text = re.sub(r"\\([A-Za-z]+)", lambda found: _REPLACEMENTS.get(found[1], found[0]), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if not names.is_symbol("d"):
        text = _FRACTION_OF_DIFFERENTIALS.sub(r"\1/\2 ", text)
    typed = [" ".join(line.split()) for line in re.split(r"\n|;(?![^()\n]*\))", text) if line.strip()]
    if len(typed) > 1 and all(map(_NUMBERING.match, typed)):
        typed = [line.partition(" ")[2] for line in typed]
    steps: list[str] = []
    for line in filter(None, (_LEAD_IN.sub("", line).strip() for line in typed)):
        if steps and _runs_over(steps[-1], line):
            steps[-1] += " " + line
        else:
            steps.append(line)
    return [re.sub(r"(?<=[^.,]) *[.,]$", "", step) for step in steps]


def _runs_over(line: str, following: str) -> bool:
    """Whether one long formula is broken over the two."""
    is_bracketed = line.count("(") > line.count(")") and following.count(")") > following.count("(")
    return is_bracketed or line[-1] in "+-*/^=([{" or following[0] in "+*/)]}"


def _restore_backslashes(text: str, names: Names) -> str:
    """Without an `r` before its quotes, Python turns the start of \\theta into a tab, and so on."""

    def restored(found: re.Match[str]) -> str:
        escape, rest = found.groups()
        command = _ESCAPES[escape] + rest
        if command == "nu":  # or a line that starts with u
            is_command = names.is_symbol(command) and not names.is_symbol(rest)
        else:
            is_command = not escape.isspace() or (command in _KNOWN and not names.is_symbol(rest))
        return "\\" + command if is_command else found[0]

    text = re.sub(f"([{''.join(_ESCAPES)}])([A-Za-z]+)", restored, text)
    # The opposite slip: backslashes doubled although there is an `r`.
    if not re.search(r"(?<!\\)\\[A-Za-z]", text):
        text = re.sub(r"\\\\([A-Za-z]+)", lambda found: found[0][1:] if found[1] in _KNOWN else found[0], text)
    return text


def _plain_characters(text: str) -> str:
    """Spells out superscripts, subscripts, accents and the many look-alikes of each sign."""
    if text.isascii():
        return text.translate(_TRANSLATION)
    pieces = []
    for form, run in groupby(text, key=lambda letter: unicodedata.decomposition(letter).partition(" ")[0]):
        plain = unicodedata.normalize("NFKD", "".join(run))
        if form == "<super>":
            plain = f"^{{{plain}}}"
        elif form == "<sub>":
            plain = f"_{plain}"
        elif form == "<fraction>":
            plain = "\\frac{" + plain.replace("⁄", "}{") + "}"
        pieces.append(plain)
    text = "".join(pieces).translate(_TRANSLATION)
    for accent, mark in ACCENTS.items():
        text = text.replace(mark, f"_{accent}")
    return text
