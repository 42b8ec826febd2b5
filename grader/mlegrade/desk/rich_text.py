"""Students' Markdown, mathematics and saved outputs as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Callable, Sequence
from html import escape, unescape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from ..render.text import safe
from ..results import Part, Suspect

# Longer ones are shown as they were typed. Pictures do not count.
MOST_CHARACTERS = 50_000
MOST_FORMULA_CHARACTERS = 3_000

Locate = Callable[[str], str]  # from a picture's data: address, or "" for one that is not there, to the desk's

_HTML = """b blockquote br caption center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li mark ol p pre s
    small span strong sub sup table tbody td tfoot th thead tr u ul"""
_MATHML = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = {
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display", "displaystyle"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "movablelimits", "minsize", "maxsize"},
    "mover": {"accent"},
    "mspace": {"width"},
    "mstyle": {"displaystyle"},
    "mtable": {"displaystyle"},
    "mtd": {"columnalign"},
}
_INLINE_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")
_MACRO = re.compile(r"\\(def|(re)?new[a-z]+|DeclareMathOperator)(?![a-zA-Z])")  # a few can expand to gigabytes


def part(piece: Part, locate: Locate) -> Markup:
    if piece.kind == "image":
        return Markup("").join(
            Markup('<img src="{}" alt="A saved figure">').format(locate(each)) for each in piece.images.values()
        )
    if piece.kind in ("code", "text"):
        return _as_typed(piece.text)

    pictures = {_file_name(name): address for name, address in piece.images.items()}

    def set_aside(found: re.Match[str]) -> str:
        name = f"inline-picture-{len(pictures)}"
        pictures[name] = found[0]
        return name

    text = _INLINE_PICTURE.sub(set_aside, piece.text)
    if len(text) > MOST_CHARACTERS:
        return _as_typed(text) + part(Part("image", images=pictures), locate)
    html = _MARKDOWN.render(text) if piece.kind == "markdown" else text
    return sanitised(html, lambda source: locate(pictures.get(_file_name(source), "")))


def sanitised(html: str, picture: Callable[[str], str] | None = None) -> Markup:
    """Only plain structure is left: no links, styles, classes or ids, and only the pictures that `picture` gives."""

    def checked(_tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return picture(value) if picture else None
        return value

    tags = {*_HTML.split(), *_MATHML.split()}
    # An address of any scheme must reach `checked`, which replaces every one.
    schemes = {"attachment", "data", "file", "http", "https"}
    return Markup(nh3.clean(html, tags, attributes=_ATTRIBUTES, attribute_filter=checked, url_schemes=schemes))


def marked(code: str, suspects: list[Suspect]) -> Markup:
    """Code, with its faulty parts marked."""
    lines = []
    for line in safe(code).split("\n"):
        shown, position = Markup(), 0
        for start, end in sorted({(each.start, each.end) for each in suspects if each.line.rstrip() == line.rstrip()}):
            if start >= position:
                shown += Markup("{}<mark>{}</mark>").format(line[position:start], line[start:end])
                position = end
        lines.append(shown + line[position:])
    return Markup("\n").join(lines)


def _file_name(source: str) -> str:
    return unquote(source).removeprefix("attachment:")


def _as_typed(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)


def _mathml(latex: str, is_block: bool) -> str:
    """What cannot be typeset is shown as it was typed."""
    typed = f"<code>{escape(latex)}</code>"
    if len(latex) > MOST_FORMULA_CHARACTERS or _MACRO.search(latex):
        return typed
    # The converter lays out rows only in the environments that it knows.
    rows = re.sub(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray|gather|gathered)\*?\}", r"\1{align*}", latex)
    if r"\\" in rows and r"\begin" not in rows:
        rows = rf"\begin{{align*}}{rows}\end{{align*}}"
    try:
        tree = convert_to_element(rows, display="block" if is_block else "inline")
        for node in tree.iter():
            node.text = node.text and unescape(node.text)
        return tostring(tree, encoding="unicode", short_empty_elements=False)
    except Exception:  # its errors have no common class
        return typed


def _render_mathematics(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return _mathml(tokens[index].content, tokens[index].type != "math_inline")


_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_MARKDOWN.use(texmath_plugin, "brackets").use(dollarmath_plugin, double_inline=True, allow_labels=False)
_MARKDOWN.use(amsmath_plugin)
for _rule in ("math_inline", "math_inline_double", "math_block", "math_block_eqno", "amsmath"):
    _MARKDOWN.add_render_rule(_rule, _render_mathematics)
