"""An answer as MathML, which browsers typeset with no script."""

from collections.abc import Sequence
from html import escape

from .limits import MAX_MATHML, shortened
from .lines import WorkingLine
from .plain import Style, printed
from .spelling import ACCENTS, shown
from .tree import Node

_ACCENT_SIGNS = {ACCENTS["hat"]: "^", ACCENTS["bar"]: "¯", ACCENTS["tilde"]: "~"}
_SPACE = '<mspace width="0.17em"></mspace>'

# That of each operation is one element, so that it can be a part of a fraction or a power.
_FORMS = {
    "add": "<mrow>{0:body}{1}</mrow>",
    "plus": "<mo>+</mo>{0:body}",
    "minus": "<mo>−</mo>{0:term}",
    "negative": "<mrow><mo>−</mo>{0:term}</mrow>",
    "product": "<mrow>{0:first_factor}{1}</mrow>",
    "times": _SPACE + "{0:term}",
    "times_number": "<mo>⋅</mo>{0:term}",
    "entrywise": "<mo>∘</mo>{0:term}",
    "matmul": "<mrow>{0:first_factor}" + _SPACE + "{1:term}</mrow>",
    "over": "<mfrac>{0}{1}</mfrac>",
    "power": "<msup>{0:base}{1}</msup>",
    "transpose": "<msup>{0:base}<mtext>T</mtext></msup>",
    "inverse": "<msup>{0:base}<mtext>−1</mtext></msup>",
    "entry": "<msub>{0:base}{1}</msub>",
    "cell": "<msub>{0:base}<mrow>{1}<mo>,</mo>{2}</mrow></msub>",
    "sqrt": "<msqrt>{0}</msqrt>",
    "abs": "<mrow><mo>|</mo>{0}<mo>|</mo></mrow>",
    "norm": "<mrow><mo>‖</mo>{0}<mo>‖</mo></mrow>",
    "factorial": "<mrow>{0:base}<mo>!</mo></mrow>",
    "choose": '<mrow><mo>(</mo><mfrac linethickness="0">{0}{1}</mfrac><mo>)</mo></mrow>',
    "series": "<mrow><munder><mo>{0}</mo>{1}</munder>{2:term}</mrow>",
    "limited_series": "<mrow><munderover><mo>{0}</mo><mrow>{1}<mo>=</mo>{3}</mrow>{4}</munderover>{2:term}</mrow>",
    "derivative": "<mrow><mfrac><mi>d</mi><mrow><mi>d</mi>{0}</mrow></mfrac>{1:base}</mrow>",
    "peak": "<mrow><munder><mi>{0}</mi>{1}</munder>" + _SPACE + "{2:body}</mrow>",
    "call": "<mrow><mi>{0}</mi>{1}</mrow>",
    "comma": "<mo>,</mo>",
}


def typeset(lines: Sequence[WorkingLine], remarks: list[str]) -> list[str]:
    """Each line, with its remark beside it."""
    bodies = [_line(line) for line in lines]
    if sum(map(len, bodies)) > MAX_MATHML:
        bodies = [_text(line.text) for line in lines]
    beside = [
        remark and f'<mspace width="1.5em"></mspace><mtext mathsize="75%" class="verdict">{escape(remark)}</mtext>'
        for remark in remarks
    ]
    return [
        f'<math xmlns="http://www.w3.org/1998/Math/MathML" displaystyle="true">{body}{remark}</math>'
        for body, remark in zip(bodies, beside, strict=True)
    ]


def _line(line: WorkingLine) -> str:
    style, elements = Style(_FORMS, _name, _bracketed), ""
    for relation, side in zip(line.relations, line.sides, strict=True):
        elements += f"<mo>{relation}</mo>" if relation else ""
        elements += printed(side, style) if isinstance(side, Node) else _text(side.text)
    return f"<mrow>{elements}</mrow>"


def _text(text: str) -> str:
    return f"<mtext>{escape(shortened(text))}</mtext>"


def _name(name: str) -> str:
    if name[:1] in tuple("0123456789."):
        return f"<mn>{escape(name)}</mn>"
    base, _, subscript = shown(name).partition("_")
    element = f"<mi>{escape(base.rstrip(''.join(_ACCENT_SIGNS)))}</mi>"
    if sign := _ACCENT_SIGNS.get(base[-1:]):
        element = f'<mover accent="true">{element}<mo>{sign}</mo></mover>'
    return f"<msub>{element}{_name(subscript)}</msub>" if subscript else element


def _bracketed(inside: str) -> str:
    # Without a font for mathematics, browsers draw a bracket that may stretch much too tall.
    fixed = "" if "<mfrac" in inside else ' stretchy="false"'
    return f"<mrow><mo{fixed}>(</mo>{inside}<mo{fixed}>)</mo></mrow>"
