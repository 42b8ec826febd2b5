"""The vocabulary in which statements are described: scopes, variables and the links along which objects travel."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

# Depth says how far inside a value something lies: `x.append(1)` changes x at depth 0, `x[0].append(1)` at depth 1.
ANY_DEPTH = 4

# (shift, least): what lies at depth d in a result, for d >= least, may lie at depth d + shift in its source.
Relation = tuple[int, int]
SAME: Relation = (0, 0)  # the object itself, or a view of it
PART: Relation = (1, 0)  # an item or attribute
HOLDER: Relation = (-1, 1)  # a new container with the source in it
COPY: Relation = (0, 1)  # a new container with the same items
PAIRS: Relation = (-1, 2)  # new tuples around the same items, as from zip
COMPUTED: Relation = (0, ANY_DEPTH)  # shares nothing, unless a class overloads the operation
UNKNOWN: Relation = (ANY_DEPTH, 0)

Node = Hashable  # a global's name, a Variable, a Scope (standing for its function) or a token
Value = list[tuple[Node, int, int]]  # the nodes that an expression may share objects with, and how
Link = tuple[Node, Value]  # the node may be given the value


def shifted(depth: int, shift: int) -> int:
    return ANY_DEPTH if depth == ANY_DEPTH or shift == ANY_DEPTH else min(depth + shift, ANY_DEPTH)


def related(value: Value, relation: Relation) -> Value:
    """The value of something that has this relation to `value`."""
    shift, least = relation
    if shift == ANY_DEPTH:
        return [(node, shift, least) for node, _, _ in value]
    return [(node, shifted(inner, shift), max(least, shifted(floor, -shift))) for node, inner, floor in value]


@dataclass(eq=False, slots=True)
class Variable:
    """A name as one scope sees it, or an intermediate result."""

    runner: Scope  # the function or top-level statement in which it is evaluated
    owner: Node = None  # the global name or Variable that it refers to
    kinds: frozenset[str] = frozenset()  # how it is bound here: "def", "import", "number" or "other"
    called: bool = False
    uses: frozenset[str] = frozenset()  # uses other than calls: "" for itself, ".a.b" for an attribute


class Scope:
    """A top-level statement, function, class body or comprehension."""

    def __init__(self, kind: str, parent: Scope | None = None) -> None:
        self.kind = kind
        self.parent = parent
        self.runner: Scope = parent.runner if parent and kind in ("class", "comprehension") else self
        self.variables: dict[str, Variable] = {}
        self.declared: dict[str, str] = {}  # name -> "global" or "nonlocal"
        self.parameters: dict[str, Variable] = {}
        self.result = object()

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            self.variables[name] = Variable(self.runner)
        return self.variables[name]


class Call(NamedTuple):
    """What a call does depends on other statements, so it is only recorded."""

    result: Variable
    root: Variable | None  # np, in np.random.seed(0)
    path: str  # ".random.seed"
    method: str  # "seed"; empty if the callee is not an attribute
    target: Value  # the receiver of a method, otherwise the callee
    arguments: list[Value]
    keywords: dict[str, Value]
    unpacks: bool  # has *arguments or **keywords


@dataclass(eq=False)
class Effects:
    """What one top-level statement may do, whatever surrounds it."""

    binds: frozenset[str] = frozenset()  # globals that executing it may bind or delete
    reads: frozenset[str] = frozenset()  # globals that it, or anything it defines, may read
    mentions: frozenset[str] = frozenset()  # every name or longest dotted name that it spells or imports
    imports: dict[str, str] = field(default_factory=dict)  # alias, or "*" + module -> dotted origin

    scope: Scope = field(default_factory=lambda: Scope("statement"))
    reads_now: set[str] = field(default_factory=set)
    reads_later: set[Node] = field(default_factory=set)  # by its functions: globals, captured variables, defaults
    variables: list[Variable] = field(default_factory=list)
    shared: list[Variable] = field(default_factory=list)  # those whose owner outlives a call of their runner
    origins: list[tuple[Variable, str]] = field(default_factory=list)
    functions: list[tuple[Scope, Variable | None]] = field(default_factory=list)  # named, if calls can be matched
    links: list[Link] = field(default_factory=list)
    changes: list[Value] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    iterators: list[Node] = field(default_factory=list)
    loose_methods: list[Variable] = field(default_factory=list)  # such as `xs.append`, kept to be called later
    sets_attributes: bool = False
