"""A formula as MathML, which browsers typeset with no script."""

from collections.abc import Sequence
from html import escape

from .limits import MAX_MATHML, shortened
from .lines import Side, WorkingLine
from .plain import SERIES_SIGNS, ends_open, subscripts
from .spelling import ACCENTS, shown
from .tree import Node

_ACCENT_SIGNS = {ACCENTS["hat"]: "^", ACCENTS["bar"]: "¯", ACCENTS["tilde"]: "~"}
_THIN_SPACE = '<mspace width="0.17em"></mspace>'


def typeset(lines: Sequence[WorkingLine], remarks: list[str]) -> list[str]:
    """Each line, with its remark beside it."""
    bodies = [_line(line) for line in lines]
    if sum(map(len, bodies)) > MAX_MATHML:
        bodies = [_text(shortened(line.text)) for line in lines]
    beside = [
        remark and f'<mspace width="1.5em"></mspace><mtext mathsize="75%" class="verdict">{escape(remark)}</mtext>'
        for remark in remarks
    ]
    return [
        f'<math xmlns="http://www.w3.org/1998/Math/MathML" displaystyle="true">{body}{remark}</math>'
        for body, remark in zip(bodies, beside, strict=True)
    ]


def _line(line: WorkingLine) -> str:
    signs = (_operator(relation) if relation else "" for relation in line.relations)
    return _row(*(sign + _side(side) for sign, side in zip(signs, line.sides, strict=True)))


def _side(side: Side) -> str:
    if isinstance(side, Node):
        return _formula(side)
    return _text(shortened(side.text))


def _text(text: str) -> str:
    return f"<mtext>{escape(text)}</mtext>"


def _formula(node: Node) -> str:
    """Always one element, so that it can be a part of a fraction or a power."""
    match node.op, node.parts:
        case "number", _:
            return f"<mn>{node.text}</mn>"
        case "symbol", _ if all(node.shape):
            return _name(node.text.upper())
        case "constant" | "symbol", _:
            return _name(node.text)
        case "estimate", _:
            return _name(f"{node.text}_hat")
        case "add", (first, *rest):
            return _row(_bracketed(first, {"add"}), *map(_later_term, rest))
        case "negative", (part,):
            return _row(_operator("−"), _bracketed(part, {"add", "negative"}))
        case "product" | "matmul", (first, *rest):
            return _row(_leading(first), *map(_later_factor, rest))
        case "over", (Node(op="negative", parts=(top,)), bottom):
            return _row(_operator("−"), _formula(node.with_parts(top, bottom)))
        case "over", (top, bottom):
            return f"<mfrac>{_formula(top)}{_formula(bottom)}</mfrac>"
        case "power", (base, exponent):
            return f"<msup>{_operand(base)}{_formula(exponent)}</msup>"
        case "factorial", (part,):
            return _row(_operand(part), _operator("!"))
        case "sqrt", (part,):
            return f"<msqrt>{_formula(part)}</msqrt>"
        case "abs" | "norm", (part,):
            bar = _operator("|" if node.op == "abs" else "‖")
            return _row(bar, _formula(part), bar)
        case "transpose" | "inverse", (part,):
            return f"<msup>{_operand(part)}{_text('T' if node.op == 'transpose' else '−1')}</msup>"
        case "entry", _:
            array, indices = subscripts(node)
            return f"<msub>{_name(array.text) if array.op == 'symbol' else _operand(array)}{_name(indices)}</msub>"
        case "sum" | "prod", (body, *limits):
            below, above = _name(node.text), _row()
            if limits:
                below, above = _row(_name(node.text or "i"), _operator("="), _formula(limits[0])), _formula(limits[1])
            sign = f"<munderover>{_operator(SERIES_SIGNS[node.op])}{below}{above}</munderover>"
            return _row(sign, _bracketed(body, {"add", "negative"}))
        case "argmax" | "argmin", (part,):
            return _row(
                f"<munder><mi>{node.op}</mi>{_name(node.text)}</munder>", _THIN_SPACE, _bracketed(part, {"add"})
            )
        case "choose", (top, bottom):
            return _in_brackets(f'<mfrac linethickness="0">{_formula(top)}{_formula(bottom)}</mfrac>')
        case "derivative", (part,):
            by = f"<mfrac><mi>d</mi>{_row('<mi>d</mi>', _name(node.text))}</mfrac>"
            return _row(by, _in_brackets(_formula(part)))
        case function, arguments:
            name = "Γ" if function == "gamma" else function
            return _row(f"<mi>{name}</mi>", _in_brackets(_operator(",").join(map(_formula, arguments))))


def _name(name: str) -> str:
    base, _, subscript = shown(name).partition("_")
    element = f"<mi>{escape(base.rstrip(''.join(_ACCENT_SIGNS)))}</mi>"
    if sign := _ACCENT_SIGNS.get(base[-1:]):
        element = f'<mover accent="true">{element}{_operator(sign)}</mover>'
    if subscript:
        tag = "mn" if subscript.isdigit() else "mi"
        element = f"<msub>{element}<{tag}>{escape(subscript)}</{tag}></msub>"
    return element


def _leading(factor: Node) -> str:
    return _in_brackets(_formula(factor)) if ends_open(factor) else _formula(factor)


def _later_term(term: Node) -> str:
    if term.op == "negative":
        return _operator("−") + _bracketed(term.parts[0], {"add", "negative"})
    return _operator("+") + _bracketed(term, {"add"})


def _later_factor(factor: Node) -> str:
    """A dot goes only where its absence could mislead: before a number or a fraction."""
    leading = factor
    while leading.op in ("power", "product", "factorial"):
        leading = leading.parts[0]
    joint = _operator("⋅") if leading.op in ("number", "over") else _THIN_SPACE
    return joint + _bracketed(factor, {"add", "negative"})


def _bracketed(node: Node, loose: set[str]) -> str:
    return _in_brackets(_formula(node)) if node.op in loose else _formula(node)


def _operand(node: Node) -> str:
    return _in_brackets(_formula(node)) if node.parts and node.op not in ("entry", "norm") else _formula(node)


def _in_brackets(inside: str) -> str:
    # Without a font for mathematics, browsers draw a bracket that may stretch much too tall.
    fixed = "" if "<mfrac" in inside else ' stretchy="false"'
    return _row(f"<mo{fixed}>(</mo>", inside, f"<mo{fixed}>)</mo>")


def _operator(sign: str) -> str:
    return f"<mo>{sign}</mo>"


def _row(*elements: str) -> str:
    return f"<mrow>{''.join(elements)}</mrow>"
