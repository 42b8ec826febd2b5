"""Builds a formula from tokens by the rules of grammar.lark."""

from functools import cache
from pathlib import Path

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from . import ambiguity
from .ambiguity import Ending, Piece
from .limits import MAX_DEPTH, Unreadable, shortened
from .names import Names, shown
from .operations import FUNCTIONS, root
from .tree import Node, apply, product

_PARTNERS = {"(": ")", "[": "]", "{": "}", "|": "|"}


def parse(tokens: list[Token], names: Names) -> Node:
    _check_words(tokens, names)
    _check_brackets(tokens)
    parser = _parser().parse_interactive("")
    for token in tokens:
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            raise Unreadable(_misplaced(token)) from None
    try:
        piece: Piece = parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        where = f"after {shown(tokens[-1].value)}" if tokens else "on one side of an = sign"
        raise Unreadable(f"Something is missing {where}.") from None
    return piece.node


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Builder())


def _check_words(tokens: list[Token], names: Names) -> None:
    for token in tokens:
        if token.type == "WORD":
            raise Unreadable(names.unknown(token.value))
        if token.type == "STRANGE":
            raise Unreadable(f"The sign {shortened(token.value)} has no meaning in a formula here.")


def _check_brackets(tokens: list[Token]) -> None:
    opened: list[str] = []
    for token in tokens:
        if token.type == "OPEN":
            opened.append(token.value)
        elif token.type == "CLOSE":
            if not opened:
                raise Unreadable(f"There is a {token} that closes no bracket.")
            if _PARTNERS[opened[-1]] != token.value:
                raise Unreadable(f"A {opened[-1]} is closed by a {token}.")
            opened.pop()
    if opened:
        raise Unreadable(f"There is a {opened[-1]} that is never closed.")


def _misplaced(token: Token) -> str:
    if token.type == "COMMA":
        return "A comma is out of place. Give one formula, and write decimals with a point, as in 0.5."
    return f"Something is missing before {shortened(shown(token.value))}, or it is out of place."


def _piece(node: Node, *sources: Piece | Token, ending: Ending = "closed") -> Piece:
    """A new level of the formula, made from these pieces and tokens."""
    depth = 1 + max((each.depth for each in sources if isinstance(each, Piece)), default=0)
    if depth > MAX_DEPTH:
        raise Unreadable(f"The formula has more than {MAX_DEPTH} levels of brackets, powers and functions.")
    first, last = sources[0], sources[-1]
    return Piece(
        node,
        first.first if isinstance(first, Piece) else first,
        last.last if isinstance(last, Piece) else last,
        depth,
        ending,
    )


def _called(function: Token, *arguments: Node) -> Node:
    build, counts = FUNCTIONS[function.value]
    if len(arguments) not in counts:
        raise Unreadable(f"{function} takes {'one value' if counts[0] == 1 else 'two values'}.")
    return build(*arguments)


@v_args(inline=True)
class _Builder(Transformer[Token, Piece]):
    """Has a method for each rule. Lark calls them as it parses, so no depth of input makes it recurse."""

    def sum(self, *items: Piece | Token) -> Piece:
        first, steps = _alternating(items)
        if not steps:
            return first
        terms = [apply("negative", term.node) if sign == "-" else term.node for sign, term in steps]
        return _piece(apply("sum", first.node, *terms), *items)

    def term(self, *items: Piece | Token) -> Piece:
        before, steps = _alternating(items)
        whole, factors = before, [before.node]
        for operator, piece in steps:
            ambiguity.check_operator(before, operator, piece)
            if operator.type == "OVER":
                factors = [apply("over", product(factors), piece.node)]
                whole = _piece(factors[0], whole, piece)
            else:
                factors.append(piece.node)
            before = piece
        return _piece(product(factors), whole, *items) if len(factors) > 1 else whole

    def sign(self, sign: Token, piece: Piece) -> Piece:
        node = apply("negative", piece.node) if sign == "-" else piece.node
        return _piece(node, sign, piece, ending=piece.ending)._replace(factors=piece.factors)

    def run(self, first: Piece, *rest: Piece) -> Piece:
        pieces = [first]
        for piece in rest:
            before = pieces[-1]
            if ambiguity.extends_argument(before, piece):
                node = apply(before.node.op, product([*_factors(before.node.parts[0]), piece.node]))
                pieces[-1] = before._replace(node=node, last=piece.last, depth=max(before.depth, piece.depth + 2))
            else:
                ambiguity.check_neighbours(before, piece)
                pieces.append(piece)
        if len(pieces) == 1:
            return pieces[0]
        factors = [piece.node for piece in pieces]
        return _piece(product(factors), *pieces, ending=pieces[-1].ending)._replace(factors=tuple(factors))

    def power(self, base: Piece, operator: Token, exponent: Piece) -> Piece:
        ambiguity.check_power(base, operator, exponent)
        ending: Ending = exponent.ending
        if operator == "^" and exponent.first.type == "SIGN":
            ending = "signed exponent"
        elif operator == "^" and exponent.last.type != "CLOSE" and ending == "closed":
            ending = "exponent"
        return _piece(apply("power", base.node, exponent.node), base, exponent, ending=ending)

    def bare_call(self, function: Token, argument: Piece) -> Piece:
        return _piece(_called(function, argument.node), function, argument, ending="argument")

    def derivative(self, variable: Token, group: Piece) -> Piece:
        if group.node.holds("derivative"):
            raise Unreadable("Take one derivative at a time.")
        return _piece(Node("derivative", (group.node,), variable.value), variable, group, ending="argument")

    def factorial(self, piece: Piece, bang: Token) -> Piece:
        return _piece(apply("factorial", piece.node), piece, bang)

    def call(self, function: Token, group: Piece) -> Piece:
        return _piece(_called(function, group.node), function, group)

    def call_with_two(self, function: Token, _: Token, one: Piece, __: Token, two: Piece, close: Token) -> Piece:
        return _piece(_called(function, one.node, two.node), function, one, two, close)

    def fraction(self, command: Token, top: Piece, bottom: Piece) -> Piece:
        return _piece(apply("over", top.node, bottom.node), command, top, bottom)

    def binomial(self, command: Token, top: Piece, bottom: Piece) -> Piece:
        return _piece(apply("choose", top.node, bottom.node), command, top, bottom)

    def nth_root(self, command: Token, degree: Piece, inside: Piece) -> Piece:
        return _piece(root(inside.node, degree.node), command, degree, inside)

    def leaf(self, token: Token) -> Piece:
        return Piece(Node(token.type.lower(), text=token.value), token, token)

    def group(self, opening: Token, inside: Piece, closing: Token) -> Piece:
        return _piece(apply("abs", inside.node) if opening == "|" else inside.node, opening, inside, closing)

    def infix(self, opening: Token, top: Piece, command: Token, bottom: Piece, closing: Token) -> Piece:
        return _piece(apply(command.value.lstrip("\\"), top.node, bottom.node), opening, top, bottom, closing)


def _alternating(items: tuple[Piece | Token, ...]) -> tuple[Piece, list[tuple[Token, Piece]]]:
    """The first piece, and each later one with the operator before it."""
    first, *pieces = (each for each in items if isinstance(each, Piece))
    operators = (each for each in items if isinstance(each, Token))
    return first, list(zip(operators, pieces, strict=True))


def _factors(node: Node) -> tuple[Node, ...]:
    return node.parts if node.op == "product" else (node,)
