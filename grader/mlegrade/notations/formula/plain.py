"""A formula as plain text, with brackets enough that it reads back as the same formula."""

from .limits import shortened
from .spelling import shown
from .tree import PEAKS, SERIES, Node

SERIES_SIGNS = {"sum": "∑", "prod": "∏"}
OPEN_ENDED = {"add", "derivative", *SERIES, *PEAKS}  # which would take in a factor after them
_LOOSE = {*OPEN_ENDED, "negative", "product", "over", "matmul"}


def quoted(node: Node) -> str:
    return shortened(plain(node))


def plain(node: Node) -> str:
    match node.op, node.parts:
        case "number" | "constant", _:
            return node.text
        case "symbol", _ if all(node.shape):
            return node.text.upper()
        case "symbol" | "word", _:
            return shown(node.text)
        case "estimate", _:
            return shown(f"{node.text}_hat")
        case "add", (first, *rest):
            return _bracketed(first, {"add", "derivative"}) + "".join(map(_later_term, rest))
        case "negative", (part,):
            return "-" + _bracketed(part, {"add", "negative"})
        case "product", (Node(op="negative", parts=(first,)), *rest) if first.op == "over":
            return "-" + plain(node.with_parts(first, *rest))
        case "product", (first, *rest):
            sign = "∘" if sum(not part.is_scalar for part in node.parts) > 1 else "*"
            return sign.join([_leading(first), *(_bracketed(factor, _LOOSE - {"product"}) for factor in rest)])
        case "matmul", (left, right):
            return f"{_leading(left)} {_bracketed(right, _LOOSE)}"
        case "over", (top, bottom):
            return f"{_leading(top)}/{_bracketed(bottom, _LOOSE)}"
        case "power", (base, exponent):
            return f"{_operand(base)}^{_operand(exponent)}"
        case "transpose", (part,):
            return f"{_operand(part)}^T"
        case "inverse", (part,):
            return f"{_operand(part)}^(-1)"
        case "entry", _:
            array, indices = subscripts(node)
            name = shown(array.text) if array.op == "symbol" else _operand(array)
            return f"{name}_{indices}" if len(indices) == 1 else f"{name}_{{{indices}}}"
        case "norm", (part,):
            return f"‖{plain(part)}‖"
        case "factorial", (part,):
            return f"{_operand(part)}!"
        case "sum" | "prod", (body, *limits):
            below = f"_{node.text}" if node.text else ""
            if limits:
                below = f"_{{{node.text or 'i'}={plain(limits[0])}}}^{_operand(limits[1])}"
            return f"{SERIES_SIGNS[node.op]}{below} {_bracketed(body, {'add'})}"
        case "derivative", (part,):
            return f"d/d{shown(node.text)} ({plain(part)})"
        case "argmax" | "argmin", (part,):
            return f"{node.op}_{shown(node.text)} {plain(part)}"
        case function, arguments:
            return f"{'Γ' if function == 'gamma' else function}({', '.join(map(plain, arguments))})"


def subscripts(entry: Node) -> tuple[Node, str]:
    """The array that an entry is taken from, and its one or two indices."""
    array = entry.parts[0]
    return (array.parts[0], f"{array.text},{entry.text}") if array.op == "entry" else (array, entry.text)


def ends_open(node: Node) -> bool:
    return node.op in OPEN_ENDED or (node.op == "negative" and node.parts[0].op in OPEN_ENDED - {"add"})


def _leading(node: Node) -> str:
    return f"({plain(node)})" if node.op == "over" or ends_open(node) else plain(node)


def _later_term(term: Node) -> str:
    if term.op == "negative":
        return " - " + _bracketed(term.parts[0], {"add", "negative"})
    return " + " + _bracketed(term, {"add"})


def _bracketed(node: Node, loose: set[str]) -> str:
    return f"({plain(node)})" if node.op in loose else plain(node)


def _operand(node: Node) -> str:
    return f"({plain(node)})" if node.parts and node.op not in ("entry", "norm") else plain(node)
