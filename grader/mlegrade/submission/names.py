"""The one record of what a statement binds, reads and imports."""

import ast
from dataclasses import dataclass, field
from types import CodeType


@dataclass
class Names:
    """All but `attributes` are global names."""

    binds: set[str] = field(default_factory=set)  # may be bound or deleted when it runs
    assigns: set[str] = field(default_factory=set)  # those that `=`, `def`, `class` or `import` binds
    settles: set[str] = field(default_factory=set)  # those that are surely bound afresh, unless it fails
    changes: set[str] = field(default_factory=set)  # as in `x[0] = 1`, `x.a = 1` or `global x`
    reads_now: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)  # when a function that it defines is called
    paths: set[str] = field(default_factory=set)  # each read in full, as in `np.linalg.solve`
    attributes: set[str] = field(default_factory=set)  # of anything
    imports: dict[str, str] = field(default_factory=dict)  # by alias, or by "*" and the module
    modules: set[str] = field(default_factory=set)  # every dotted name that it imports, in functions too
    is_inert: bool = False  # running it does no more than bind names to things that nothing can change

    @property
    def reads(self) -> set[str]:
        return self.reads_now | self.reads_later

    @property
    def has_star(self) -> bool:
        return any(alias.startswith("*") for alias in self.imports)


def of(node: ast.stmt, code: CodeType) -> Names:
    """`code` is what the statement compiled to. The compiler has already told its globals from its locals."""
    reader = _Reader()
    reader.visit(node, in_function=False, is_top=True)
    names, globals_ = reader.names, _spelt_globals(code)
    names.reads_now = (names.reads_now & globals_) - reader.counters
    names.reads_later &= globals_
    names.changes &= globals_
    names.paths = {path for path in names.paths if path.partition(".")[0] in globals_ or names.imports}
    names.is_inert = _is_inert(node)
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.FunctionDef | ast.ClassDef | ast.ImportFrom):
        names.settles = names.assigns
    elif isinstance(node, ast.Import):  # `import a.b` only adds to `a`
        names.settles = {alias.asname or alias.name for alias in node.names} & names.assigns
    return names


def resolve(path: str, imports: dict[str, str]) -> str:
    """A dotted name in full: `numpy.log` for `np.log`."""
    head, dot, rest = path.partition(".")
    return imports.get(head, head) + dot + rest


class _Reader:
    def __init__(self) -> None:
        self.names = Names()
        self.counters: set[str] = set()  # of top-level loops, which need no earlier value

    def visit(self, node: ast.AST, in_function: bool, is_top: bool) -> None:
        """`is_top` is whether a name that is bound here is a global."""
        names = self.names
        match node:
            case ast.Constant():
                return
            case ast.Name(name, ast.Load()):
                return self._read(name, name, in_function)
            case ast.Name(name, context):
                return self._bind(name, is_top, is_assigned=isinstance(context, ast.Store))
            case ast.Attribute() | ast.Subscript():
                if not isinstance(node.ctx, ast.Load):
                    names.changes.add(_root(node))
                if isinstance(node, ast.Attribute):
                    return self._attribute(node, in_function, is_top)
            case ast.AugAssign(ast.Name(name)):
                self._read(name, name, in_function)
            case ast.AnnAssign(target, _, value):  # annotations are never evaluated
                return self._visit_all([target, value] if value else [], in_function, is_top)
            case ast.For(target, items, body, orelse):
                self._bind_counters(target, is_top)
                return self._visit_all([items, *body, *orelse], in_function, is_top)
            case ast.withitem(manager, ast.expr() as target):
                self._bind_counters(target, is_top)
                return self.visit(manager, in_function, is_top)
            case ast.comprehension(_, items, conditions):
                return self._visit_all([items, *conditions], in_function, is_top)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                return self._function(node, in_function, is_top)
            case ast.ClassDef(name):
                self._bind(name, is_top)
                is_top = False
            case ast.Import() | ast.ImportFrom():
                return self._import(node, is_top)
            case ast.Global(declared):
                names.changes.update(declared)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                self._bind(name, is_top, is_assigned=False)
        for child in ast.iter_child_nodes(node):
            if child._fields:  # operators and contexts have none
                self.visit(child, in_function, is_top)
        return None

    def _visit_all(self, nodes: list[ast.expr | ast.stmt], in_function: bool, is_top: bool) -> None:
        for node in nodes:
            self.visit(node, in_function, is_top)

    def _read(self, name: str, path: str, in_function: bool) -> None:
        (self.names.reads_later if in_function else self.names.reads_now).add(name)
        self.names.paths.add(path)

    def _bind(self, name: str, is_top: bool, is_assigned: bool = True) -> None:
        if is_top:
            self.names.binds.add(name)
            if is_assigned:
                self.names.assigns.add(name)

    def _bind_counters(self, target: ast.expr, is_top: bool) -> None:
        for node in ast.walk(target) if is_top else ():
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.names.binds.add(node.id)
                self.counters |= {node.id} - self.names.reads_now

    def _attribute(self, node: ast.expr, in_function: bool, is_top: bool) -> None:
        parts: list[str] = []
        while isinstance(node, ast.Attribute):
            parts.insert(0, node.attr)
            node = node.value
        self.names.attributes.update(parts)
        if isinstance(node, ast.Name):
            self._read(node.id, ".".join([node.id, *parts]), in_function)
        else:
            self.visit(node, in_function, is_top)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, inside: bool, is_top: bool) -> None:
        self._visit_all(_defaults(node), inside, is_top)
        if isinstance(node, ast.Lambda):
            self.visit(node.body, in_function=True, is_top=False)
        else:
            self._bind(node.name, is_top)
            self._visit_all([*node.decorator_list], inside, is_top)
            self._visit_all([*node.body], in_function=True, is_top=False)

    def _import(self, node: ast.Import | ast.ImportFrom, is_top: bool) -> None:
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
        for alias in node.names:
            origin = (prefix + alias.name).removesuffix(".*")
            self.names.modules.add(origin)
            if alias.name == "*":
                self.names.imports["*" + origin] = origin
            else:
                name = alias.asname or alias.name.partition(".")[0]
                self.names.imports[name] = origin if alias.asname or prefix else name
                self._bind(name, is_top)


def _spelt_globals(code: CodeType) -> set[str]:
    spelt = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            spelt |= _spelt_globals(constant)
    return spelt


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _defaults(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.expr | ast.stmt]:
    return [*function.args.defaults, *filter(None, function.args.kw_defaults)]


def _is_inert(node: ast.AST | None) -> bool:
    match node:
        case None | ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Constant() | ast.Expr(ast.Constant()):
            return True
        case ast.FunctionDef(decorator_list=[]) | ast.Lambda():
            return all(map(_is_inert, _defaults(node)))
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value) | ast.UnaryOp(_, value):
            return _is_inert(value)
        case ast.BinOp(left, _, right):
            return _is_inert(left) and _is_inert(right)
    return False
