"""How the desk's pages show a student's text and code."""

from markupsafe import Markup

from ..render import rich_text
from ..render.rich_text.formulas import Formula
from ..render.text import safe
from ..results import Part, Suspect
from .state import desk


def rich(part: Part) -> Markup:
    return rich_text.html(part, desk().locate, _for_mathjax)


def markdown(text: str) -> Markup:
    return rich(Part("markdown", text))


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


def _for_mathjax(formula: Formula) -> Markup:
    """The formula as it was typed, until maths.js puts it in type."""
    display = " data-display" if formula.is_display else ""
    return Markup('<code class="tex" data-tex="{}"{}>{}</code>').format(formula.tex, display, formula.typed)
