"""Cuts a student's text into the grammar's tokens. What means nothing here becomes a WORD or a STRANGE token."""

import re
from dataclasses import dataclass

from .characters import plain_characters
from .names import Lexicon, Meaning
from .operations import FUNCTIONS
from .spelling import GREEK
from .tree import Span

# Each kind of token, with the spellings of each of its values. A LaTeX command is listed with its backslash.
_VOCABULARY = {
    "SIGN": {"+": "+", "-": "-"},
    "TIMES": {"*": r"* \ast", "·": r"· \cdot \times \bullet", "@": "@", "∘": r"∘ ⊙ \circ \odot"},
    "OVER": {"/": r"/ \div"},
    "POWER": {"^": "^", "**": "**"},
    "BANG": {"!": "!"},
    "PRIME": {"'": r"' \prime"},
    "COMMA": {",": ","},
    "OPEN": {"(": r"( \{ \lbrace", "[": r"[ \lbrack", "{": "{", "⟨": r"⟨ \langle"},
    "CLOSE": {")": r") \} \rbrace", "]": r"] \rbrack", "}": "}", "⟩": r"⟩ \rangle"},
    "BAR": {"|": r"| \vert \lvert \rvert \mid", "‖": r"‖ || \| \Vert \lVert \rVert"},
    "FRAC": {"over": r"\frac \dfrac \tfrac \cfrac \nicefrac", "choose": r"\binom \dbinom \tbinom"},
    "INFIX": {"over": r"\over", "choose": r"\choose"},
    "ACCENT": {"hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde"},
    "FUNCTION": {"sqrt": "√", "cbrt": "∛"},
    "SERIES": {"sum": r"∑ Σ \sum \Sigma sum", "prod": r"∏ Π \prod \Pi prod product"},
    "WORD": {
        "T": r"⊤ \top \intercal",
        "l": r"\ell",
        "∂": r"∂ \partial",
        "…": r"... \dots \ldots \cdots",
        "that": "that",  # which is no t with a hat
        "the": "the",  # nor a product of t, h and e
    },
    "BOX": {"": r"\boxed \fbox \underline"},
    "RELATION": {"=": r"= == := ≡ \equiv equals", "≈": r"≈ \approx", "∝": r"∝ \propto"},
    "COMPARISON": {"<": r"< ≤ <= \le \leq \lt", ">": r"> ≥ >= \ge \geq \gt", "≠": r"!= \ne \neq"},
    "BREAK": {"": "\n \r \\\\"},
    "THEN": {
        ";": ";",
        ":": ":",
        "⇒": r"⇒ ⟹ → ⟶ ⇔ ⟺ ∴ \implies \iff \to \rightarrow \Rightarrow \Longrightarrow \Leftrightarrow "
        r"\Longleftrightarrow \therefore i.e. so thus hence therefore then and or is gives giving get "
        "set return",
    },
    "ASIDE": {"": "e.g. which where since because as by for with when if using check"},
    "GAP": {"": r"\quad \qquad"},
    "SKIP": {
        "": r"$ ` & ~ ✓ ∎ \, \; \: \! \( \) \[ \] \left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl "
        r"\biggr \Biggl \Biggr \middle \displaystyle \textstyle \limits \nolimits \nonumber \notag \rm \bf \text "
        r"\mathrm \mathbf \boldsymbol \bm \vec \checkmark "
        r"\square \blacksquare \qed qed"
    },
}
_SPELLINGS = {
    spelling: Meaning(kind, value)
    for kind, values in _VOCABULARY.items()
    for value, spellings in values.items()
    for spelling in spellings.split(" ")
}
_COMMANDS = {*GREEK, *FUNCTIONS, "begin", "nabla", "tag", *(each[1:] for each in _SPELLINGS if each[0] == "\\")}

_D = r"(?:∂|\\partial(?![a-z])|d)"
_SIGNS = "|".join(re.escape(each) for each in sorted(_SPELLINGS, key=len, reverse=True) if not each[-1].isalpha())
_PATTERN = re.compile(
    rf"""
      (?P<SKIP>       [^\S\r\n]+ | \#.* | (?:%|//|<-+)\ +[A-Za-z]{{3}}.* | ^[ \t]*\.\.\.[ \t\r]*$
                    | \\(?:left|right)\. | \\(?=\s|$) | _(?![\w{{(\\])
                    | \\(?:begin|end|tag|label|hspace|color)\{{[^{{}}]*\}}(?:\{{[lcr]+\}})?
                    | \b(?:np|numpy|math|sp|sympy|scipy|special|linalg|la)\.(?=[A-Za-z])
                    | (?<![.,])[.,](?=[ \t\r$}}]*(?:\\[])\\]|\\end|\#|$)) )
    | (?P<ARROW>      <?(?:=+|-+)> )
    | (?P<PEAK>       (?:\\underset\{{(?P<under>[^{{}}]*)\}}\{{\ *)?(?:\\?arg[\\,!\ _]*|\\?(?=m..\ *(?:_|\\limits)))
                      (?P<extreme>max|min)(?(under)\ *\}}) )
    | (?P<DERIVATIVE> (?P<fraction>\\[dt]?frac\ *\{{\ *)?{_D}(?P<of>[^-+/=(){{}}\n]{{0,20}}?(?:\([^=\n]{{0,80}}?\)\ *)?)
                      (?(fraction)\}}\ *\{{|/)\ *{_D}\ *\\?(?P<by>[^\W\d]\w*)
                      (?P<more>\ *(?:_\{{\w+\}}|\^\{{?2\}}?))?(?(fraction)\ *\}}) )
    | (?P<GRADIENT>   ∇ | \\nabla(?![a-z]) )
    | (?P<FOR>        for\ +(?P<for>[^\W\d_])\ +in\ +range(?=\() )
    | (?P<AXIS>       ,\ *axis\ *=\ *(?P<axis>[01]) )
    | (?P<STAR>       \^(?:\*(?!\*)|\\star|\{{\ *(?:\*|\\star|\\ast)\ *\}}) | [*^](?=\ *=) )
    | (?P<TRANSPOSE>  \^\ *(?P<curly>\{{\ *)?(?P<mark>[Tt](?!heta|au|an)|⊤|\\top|\\intercal)(?(curly)\ *\}}) )
    | (?P<EXAMPLE>    \^(?P<brace>\{{)?\((?P<example>[ijk])\)(?(brace)\}}) )
    | (?P<SUB>        \\?_(?:\{{(?P<braced>[^{{}}]*)\}} | \((?P<round>[^()]*)\)
                          | \\?(?P<bare>[^\W_]+(?:=[0-9]+(?=\^))?)) )
    | (?P<RANGE>      (?:over\ +|from\ +|(?<=[Σ∑Π∏])(?=[ij][\ (=])|\((?=.\ *=\ *[01]\ *(?:to|\.\.)))
                      (?P<range>[^\W\d_](?:\ *=\ *[01]\ *(?:to|\.\.+)\ *\w+)?)\b(?:\)|\ +of\b)? )
    | (?P<ROOT>       \\sqrt(?=\[[^\]]*\]\ *\{{) )
    | (?P<SLICE>      \[(?P<slice>\ *(?:[^\W\d_]|[0-9]+|:)\ *(?:,\ *(?:[^\W\d_]|[0-9]+|:|None)\ *)?)\] )
    | (?P<METHOD>     \.(?P<method>T|dot|sum|prod|mean|transpose|size|shape\[0\])(?!\w) )
    | (?P<DOT>        \.(?=[^\W\d_]) )
    | (?P<NORMAL>     (?<![\^/])N(?=\ *(?:\\left|\\big\w*)?\(.*,) )
    | (?P<NUMBER>     (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? )
    | (?P<SPELT>      {_SIGNS} | [ΣΠ] | \\[A-Za-z]+ )
    | (?P<RUN>        log-(?:lik|dens|prob)[a-z]* | [^\W\d_](?:[^\W_ΣΠ]|(?<=[0-9])\.[0-9])* )
    | (?P<STRANGE>    (?P<strange>\S) )
    """,
    re.VERBOSE | re.MULTILINE,
)
_FIXED = {  # the groups of the pattern that always give one token
    "SKIP": ("SKIP", ""),
    "ARROW": ("THEN", "⇒"),
    "STAR": ("SUB", "star"),
    "ROOT": ("ROOT", "√"),
    "DOT": ("TIMES", "·"),
}
_PYTHON_CALL = re.compile(r"\((?:.* for |(?!.*(?:_\{?[a-z]\b|[^\W\d_][ij]\b(?<!pi))))")  # as against sum(x_i) y_i
ENDS_OF_VALUES = {"NUMBER", "SYMBOL", "CONSTANT", "WORD", "CLOSE", "BANG", "SUB", "PRIME", "ATTRIBUTE"}


@dataclass(slots=True)
class Token:
    type: str
    value: str
    span: Span
    names: Lexicon  # of its question, as one parser serves them all

    def touches(self, following: "Token") -> bool:
        return self.span[1] >= following.span[0]


def tokens(typed: str, names: Lexicon) -> list[Token]:
    return _Scanner(typed, names).tokens


class _Scanner:
    """Has a method for each group of the pattern whose token depends on the question, or on the token before."""

    def __init__(self, typed: str, names: Lexicon) -> None:
        self._plain, self._names = plain_characters(typed, names, _COMMANDS), names
        self.tokens: list[Token] = []
        self._open: list[str] = []  # brackets and bars
        self._scan(0, len(self._plain.text))

    def _scan(self, start: int, end: int) -> None:
        while found := _PATTERN.search(self._plain.text, start, end):
            self._start, self._end = found.span()
            kind = str(found.lastgroup)
            if kind in _FIXED:
                self._add(*_FIXED[kind])
            elif kind in ("FOR", "AXIS", "STRANGE"):
                self._add(kind, found[kind.lower()])
            else:
                getattr(self, f"_{kind.lower()}")(found)
            start = self._end

    def _add(self, kind: str, value: str) -> None:
        if kind == "OPEN":
            self._opening(value)
        elif kind == "CLOSE" and self._open:
            self._open.pop()
        elif kind in ("BREAK", "RELATION"):
            self._open.clear()
        if kind != "SKIP":
            self.tokens.append(Token(kind, value, self._plain.span(self._start, self._end), self._names))

    def _opening(self, bracket: str) -> None:
        """A function before a bracket is called. A normal density has its own punctuation, N(y | μ, σ²)."""
        last = self._last
        if last.type == "FUNCTION" and bracket in "([{":
            last.type = "CALL"
        self._open.append("Normal" if last.value == "Normal" else bracket)

    @property
    def _last(self) -> Token:
        return self.tokens[-1] if self.tokens else Token("BREAK", "", (0, 0), self._names)

    def _spelt(self, found: re.Match[str]) -> None:
        spelling = found[0].lstrip("\\")
        meaning = _SPELLINGS.get(found[0])
        if not meaning or self._names.find(spelling):
            self._letters(spelling)
        elif meaning.value in ("|", ";") and self._open[-1:] == ["Normal"]:
            self._add("COMMA", ",")
        elif found[0] == "||" and self._open[-1:] == ["|"]:
            self._end -= 1
            self._add("CLOSE", "|")
        elif meaning.kind == "BAR":
            closes = self._open[-1:] == [meaning.value] and self._last.type in ENDS_OF_VALUES
            self._add("CLOSE" if closes else "OPEN", meaning.value)
        else:
            self._add(meaning.kind, meaning.value)

    def _run(self, found: re.Match[str]) -> None:
        word = found[0]
        meaning = _SPELLINGS.get(word.lower())
        pieces = self._names.split(word)
        if not meaning or all(each.kind == "SYMBOL" and not each.suffix for _, each in pieces):
            self._letters(word)  # even "by", in ax + by
        elif meaning.kind == "SERIES" and _PYTHON_CALL.match(self._plain.text, self._end):
            self._add("FUNCTION", meaning.value)
        else:
            self._add(meaning.kind, meaning.value)

    def _letters(self, run: str) -> None:
        end, pieces = self._end, self._names.split(run)
        for spelling, meaning in pieces:
            self._end = end - len(run) + len(spelling)
            run = run[len(spelling) :]
            is_transpose = meaning == Meaning("WORD", "T") and self._last.type == "SYMBOL"  # as in wTx
            self._add(*(("PRIME", "'") if is_transpose else meaning[:2]))
            if meaning.suffix:
                self._add("SUB", meaning.suffix)
            self._start = self._end

    def _number(self, found: re.Match[str]) -> None:
        is_numerator = self._last.type == "FRAC"
        if is_numerator or (self._last.type == "NUMBER" and [each.type for each in self.tokens[-2:-1]] == ["FRAC"]):
            self._end = self._start + 1  # in LaTeX, \frac12 is a half
        self._add("NUMBER", found[0][: self._end - self._start])

    def _sub(self, found: re.Match[str]) -> None:
        last, text = self._last, found["braced"] or found["round"] or found["bare"] or ""
        if found["bare"] and last.type not in ("PEAK", "DERIVATIVE") and "=" not in text:
            text = text[0] if last.type == "SERIES" else self._names.subscript_in(last.value, text)
            self._end -= len(found["bare"]) - len(text)
        self._subscript(text)

    def _range(self, found: re.Match[str]) -> None:
        if self._last.type in ("SERIES", "PEAK", "FUNCTION"):
            self._last.type = "SERIES" if self._last.value in ("sum", "prod") else self._last.type
            self._subscript(found["range"])
        else:
            self._add("WORD", found[0])

    def _subscript(self, text: str) -> None:
        last, text = self._last, text.replace(" ", "").replace("\\", "")
        if last.type == "FUNCTION":
            last.value += f"_{text}"
            last.type = "FUNCTION" if last.value in FUNCTIONS else "WORD"
            last.span = (last.span[0], self._plain.span(self._start, self._end)[1])
        elif last.type in ("PEAK", "DERIVATIVE"):
            last.value = f"{last.value.partition(' ')[0]} {self._variable(text)}"
        else:
            self._add("SUB", text)

    def _slice(self, found: re.Match[str]) -> None:
        """Python's indexing, which counts from 0. After anything but an array it is a bracket like any other."""
        last = self._last
        is_array = any(self._names.shapes.get(last.value, "")) or last.type in ("CLOSE", "SUB", "ATTRIBUTE")
        if not (self._names.has_arrays and is_array and self._plain.text[self._start - 1] != " "):
            self._end = self._start + 1
            self._add("OPEN", "[")
            return
        indices = [each.strip() for each in found["slice"].split(",") if each.strip() != "None"]
        if indices[0] == ":" and indices[-1] != ":":
            self._add("ATTRIBUTE", "transpose")
        for index in indices:
            if index != ":":
                self._add("SUB", str(int(index) + 1) if index.isdigit() else index)

    def _derivative(self, found: re.Match[str]) -> None:
        """Every form becomes d/dθ, and then what it applies to."""
        symbol = self._names.find(found["by"])
        if not symbol or found["more"] or found["of"].lstrip().startswith("^"):
            self._add("WORD", found[0])
            return
        self._add("DERIVATIVE", f"d {symbol}")
        if found["of"].strip():
            self._add("OPEN", "(")
            self._scan(*found.span("of"))
            self._start, self._end = found.span()
            self._add("CLOSE", ")")

    def _gradient(self, found: re.Match[str]) -> None:
        self._add("DERIVATIVE", f"d {self._names.unknown}")

    def _peak(self, found: re.Match[str]) -> None:
        self._add("PEAK", f"arg{found['extreme']} {self._variable(found['under'] or '')}")

    def _variable(self, text: str) -> str:
        """The symbol that a subscript such as `w ∈ R^d` starts with."""
        text = text.replace("\\", "").strip()
        return next(
            filter(None, (self._names.find(text[:end]) for end in range(len(text), 0, -1))), self._names.unknown
        )

    def _method(self, found: re.Match[str]) -> None:
        function = {"T": "transpose", "size": "len", "shape[0]": "len"}.get(found["method"])
        self._add("ATTRIBUTE" if function else "METHOD", function or found["method"])

    def _transpose(self, found: re.Match[str]) -> None:
        is_a_power = not self._names.has_arrays or found["mark"] in self._names.shapes
        self._raised("ATTRIBUTE", "transpose", is_a_power)

    def _example(self, found: re.Match[str]) -> None:
        """Many courses write x^(i) for the i-th example."""
        self._raised("SUB", found["example"], is_a_power=not any(self._names.shapes.get(self._last.value, "")))

    def _raised(self, kind: str, value: str, is_a_power: bool) -> None:
        if is_a_power:
            kind, value, self._end = "POWER", "^", self._start + 1
        self._add(kind, value)

    def _normal(self, found: re.Match[str]) -> None:
        self._letters("N" if "N" in self._names.shapes else "Normal")
