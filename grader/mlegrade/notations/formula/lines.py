"""Reads each statement of an answer into the sides of its equals signs."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .labels import LineLabel, is_label, label
from .limits import MAX_LINES, Unreadable
from .names import Lexicon
from .parser import parse
from .statements import ARITHMETIC, cut, is_prose, statements
from .tokens import Token, Tokens, has, tokens
from .tree import PI, Node


class Unread(NamedTuple):
    text: str
    problem: str
    kind: Literal["algebra", "remark", "other"]  # a remark is prose, or a check with numbers


Side = Node | LineLabel | Unread


@dataclass
class WorkingLine:
    number: int
    sides: list[Side]
    relations: list[str]  # the sign before each side: none before the first, unless it carries on the line above
    tokens: Tokens
    text: str
    may_be_a_term: bool = False  # it starts with a minus sign, and could as well be the rest of the line above

    @property
    def continues(self) -> bool:
        return bool(self.relations[0])


class LineReader:
    """Reads one student's text."""

    def __init__(self, text: str, name: str, names: Lexicon) -> None:
        self._text, self._name, self._names = text, name, names
        self._definitions: dict[tuple[str, ...], Node] = {}  # by the tokens of their labels

    def lines(self) -> list[WorkingLine]:
        stated = list(statements(tokens(self._text, self._names)))
        if not stated:
            raise Unreadable(f"{self._name} has no formula in it.")
        if len(stated) > MAX_LINES:
            raise Unreadable(f"{self._name} has {len(stated)} lines. The limit is {MAX_LINES}.")
        lines: list[WorkingLine] = []
        for statement in stated:
            line = self._line(len(lines) + 1, statement)
            if lines and statement[0].value == "-":
                lines += self._settled(lines.pop(), line)
            else:
                lines.append(line)
        return lines

    def _settled(self, above: WorkingLine, line: WorkingLine) -> list[WorkingLine]:
        """Two lines, of which the second starts with a minus sign. They become one if it is a term of the first."""
        before, after = above.sides[-1], line.sides[0]
        if not (isinstance(before, Node) and isinstance(after, Node)):
            return [above, line]
        old, new = _named_in(before), _named_in(after)
        is_whole = new == old or (new > old and after.op == "add")
        is_indented = self._column(line) > self._column(above)
        is_after_equation = len(above.sides) > 1 and isinstance(above.sides[-2], Node)
        if not (is_whole or is_after_equation) and (is_indented or new - old):
            joined = self._line(above.number, above.tokens + line.tokens)
            joined.may_be_a_term = above.may_be_a_term
            return [joined]
        is_set_off = is_indented or not line.tokens[0].touches(line.tokens[1])
        line.may_be_a_term = len(line.sides) == 1 and (is_set_off or not is_whole)
        return [above, line]

    def _line(self, number: int, statement: Tokens) -> WorkingLine:
        relations, parts = map(list, zip(*cut(statement, "RELATION"), strict=True))
        if not parts[0]:
            del relations[0], parts[0]
        sides = [self._side(part, place, len(parts)) for place, part in enumerate(parts)]
        if isinstance(sides[0], LineLabel) and isinstance(sides[1], Node) and relations[1] == "=":
            self._definitions[_values(parts[0])] = sides[1]
        return WorkingLine(number, sides, relations, statement, self._typed(statement))

    def _side(self, side: Tokens, place: int, count: int) -> Side:
        text = self._typed(side)
        may_be_a_label = count > 1 and (text == self._name or is_label(side))
        is_being_defined = may_be_a_label and place == 0 and not has(side, "PEAK")
        try:
            return parse(side if is_being_defined else self._with_definitions(side), self._names)
        except Unreadable as error:
            if may_be_a_label and (place < count - 1 or has(side, "WORD")):
                return label(side, str(error))
            if has(side, "SYMBOL") and has(side, *ARITHMETIC, "CALL", "SERIES") and not has(side[:1], "ASIDE"):
                return Unread(text, str(error), "algebra")
            is_remark = sum(map(is_prose, side)) > 1 or has(side[:1], "ASIDE") or not has(side, "SYMBOL", "WORD")
            return Unread(text, str(error), "remark" if side and is_remark else "other")

    def _with_definitions(self, side: Tokens) -> Tokens:
        """After `r = y − Xw`, the name r stands for that formula. A name with other arguments is another name."""
        side = list(side)
        for name in sorted(self._definitions, key=len, reverse=True):
            for start in reversed(range(len(side))):
                end = start + len(name)
                is_called = has(side[end : end + 1], "OPEN") and side[end - 1].touches(side[end])
                if _values(side[start:end]) == name and not is_called:
                    span = (side[start].span[0], side[end - 1].span[1])
                    side[start:end] = [Token("DEFINED", "a name", span, self._names, self._definitions[name])]
        return side

    def _typed(self, run: Tokens) -> str:
        return " ".join(self._text[run[0].span[0] : run[-1].span[1]].split()) if run else ""

    def _column(self, line: WorkingLine) -> int:
        start = line.tokens[0].span[0]
        return start - self._text.rfind("\n", 0, start)


def _named_in(formula: Node) -> frozenset[str]:
    """Its symbols and π, none of which a step of working can bring in."""
    return formula.symbols | {node.text for node in formula.walk() if node == PI}


def _values(run: Tokens) -> tuple[str, ...]:
    return tuple(token.value for token in run)
