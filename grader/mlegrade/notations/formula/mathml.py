"""A formula as MathML, which browsers typeset with no script."""

from html import escape

from .limits import MAX_MATHML, shortened
from .lines import Label, Line, Side
from .names import ACCENTS, shown
from .tree import Node, apply

_ACCENT_SIGNS = {ACCENTS["hat"]: "^", ACCENTS["bar"]: "¯", ACCENTS["tilde"]: "~"}
_THIN_SPACE = '<mspace width="0.17em"></mspace>'


def typeset(lines: list[Line]) -> list[str]:
    bodies = [_line(line) for line in lines]
    if sum(map(len, bodies)) > MAX_MATHML:
        bodies = [_text(shortened(line.text)) for line in lines]
    return [f'<math xmlns="http://www.w3.org/1998/Math/MathML" displaystyle="true">{body}</math>' for body in bodies]


def _line(line: Line) -> str:
    sides = [_side(side) for side in line.sides]
    if line.continues:
        sides.insert(0, "")
    return _row(_operator("=").join(sides))


def _side(side: Side) -> str:
    if isinstance(side, Node):
        return _formula(side)
    return _text(side.text if isinstance(side, Label) else f"{shortened(side.text)} (not read)")


def _text(text: str) -> str:
    return f"<mtext>{escape(text)}</mtext>"


def _formula(node: Node) -> str:
    """Always one element, so that it can be a part of a fraction or a power."""
    match node.op, node.parts:
        case "number", _:
            return f"<mn>{node.text}</mn>"
        case "constant" | "symbol", _:
            return _name(node.text)
        case "estimate", _:
            return _name(f"{node.text}_hat")
        case "sum", (first, *rest):
            return _row(_bracketed(first, {"sum"}), *map(_later_term, rest))
        case "negative", (part,):
            return _row(_operator("−"), _bracketed(part, {"sum", "negative"}))
        case "product", (first, *rest):
            return _row(_bracketed(first, {"sum"}), *map(_later_factor, rest))
        case "over", (Node("negative", (top,)), bottom):
            return _formula(apply("negative", apply("over", top, bottom)))
        case "over", (top, bottom):
            return f"<mfrac>{_formula(top)}{_formula(bottom)}</mfrac>"
        case "power", (base, exponent):
            return f"<msup>{_operand(base)}{_formula(exponent)}</msup>"
        case "factorial", (part,):
            return _row(_operand(part), _operator("!"))
        case "sqrt", (part,):
            return f"<msqrt>{_formula(part)}</msqrt>"
        case "abs", (part,):
            return _row(_operator("|"), _formula(part), _operator("|"))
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


def _later_term(term: Node) -> str:
    if term.op == "negative":
        return _operator("−") + _bracketed(term.parts[0], {"sum", "negative"})
    return _operator("+") + _bracketed(term, {"sum"})


def _later_factor(factor: Node) -> str:
    """A dot goes only where its absence could mislead: before a number or a fraction."""
    leading = factor
    while leading.op in ("power", "product", "factorial"):
        leading = leading.parts[0]
    joint = _operator("⋅") if leading.op in ("number", "over") else _THIN_SPACE
    return joint + _bracketed(factor, {"sum", "negative"})


def _bracketed(node: Node, loose: set[str]) -> str:
    return _in_brackets(_formula(node)) if node.op in loose else _formula(node)


def _operand(node: Node) -> str:
    return _in_brackets(_formula(node)) if node.parts else _formula(node)


def _in_brackets(inside: str) -> str:
    # Without a font for mathematics, browsers draw a bracket that may stretch much too tall.
    fixed = "" if "<mfrac" in inside else ' stretchy="false"'
    return _row(f"<mo{fixed}>(</mo>", inside, f"<mo{fixed}>)</mo>")


def _operator(sign: str) -> str:
    return f"<mo>{sign}</mo>"


def _row(*elements: str) -> str:
    return f"<mrow>{''.join(elements)}</mrow>"
