"""A formula as plain text, with brackets enough that it reads back as the same formula."""

from .names import shown
from .tree import Node

_LOOSE = {"sum", "negative", "product", "over", "derivative"}


def plain(node: Node) -> str:
    match node.op, node.parts:
        case "number" | "constant", _:
            return node.text
        case "symbol", _:
            return shown(node.text)
        case "estimate", _:
            return shown(f"{node.text}_hat")
        case "sum", (first, *rest):
            return _bracketed(first, {"sum"}) + "".join(map(_later_term, rest))
        case "negative", (part,):
            return "-" + _bracketed(part, {"sum", "negative"})
        case "product", (Node("negative", (first,)), *rest) if first.op == "over":
            return "-" + plain(Node("product", (first, *rest)))
        case "product", (first, *rest):
            leading = _bracketed(first, {"sum", "over", "derivative"})
            return "*".join([leading, *(_bracketed(factor, _LOOSE - {"product"}) for factor in rest)])
        case "over", (top, bottom):
            return f"{_bracketed(top, {'sum', 'over', 'derivative'})}/{_bracketed(bottom, _LOOSE)}"
        case "power", (base, exponent):
            return f"{_operand(base)}^{_operand(exponent)}"
        case "factorial", (part,):
            return f"{_operand(part)}!"
        case "derivative", (part,):
            return f"d/d{shown(node.text)} ({plain(part)})"
        case "gamma", (part,):
            return f"Γ({plain(part)})"
        case function, arguments:
            return f"{function}({', '.join(map(plain, arguments))})"


def _later_term(term: Node) -> str:
    if term.op == "negative":
        return " - " + _bracketed(term.parts[0], {"sum", "negative"})
    return " + " + _bracketed(term, {"sum"})


def _bracketed(node: Node, loose: set[str]) -> str:
    return f"({plain(node)})" if node.op in loose else plain(node)


def _operand(node: Node) -> str:
    return f"({plain(node)})" if node.parts else plain(node)
