"""Describe one top-level statement, without running it and without looking at any other."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Any

from . import library
from .flow import COMPUTED, COPY, HOLDER, PART, SAME, UNKNOWN, Call, Effects, Node, Scope, Value, Variable, related

_RAISED = "<raised>"


def of(node: ast.stmt) -> Effects:
    reader = _Reader()
    reader.read(node)
    return reader.finish()


class _Reader:
    """Each `on_` method records what a kind of node does, and gives its value if it is an expression."""

    def __init__(self) -> None:
        self.effects = Effects()
        self.scope = self.effects.scope
        self.scopes = [self.scope]
        self.mentions: set[str] = set()
        self.assigned: set[Variable] = set()  # certainly bound by this statement already, like a loop's counter
        self.inherited: set[Variable] = set()  # read while not in `assigned`

    def read(self, node: ast.AST | None) -> Value:
        if node is None or type(node) is ast.Constant:
            return []
        return _HANDLERS.get(type(node), _Reader.anything)(self, node) or []

    def read_all(self, nodes: Iterable[ast.AST | None]) -> Value:
        return [source for node in nodes for source in self.read(node)]

    def anything(self, node: ast.AST) -> Value:
        return self.read_all(ast.iter_child_nodes(node))

    def block(self, body: Iterable[ast.AST], target: ast.expr | None = None, value: Value | None = None) -> None:
        before = set(self.assigned)
        if target:
            self.assign(target, value or [], "other" if value is not None else "number")
        self.read_all(body)
        self.assigned = before

    def enter(self, kind: str) -> Scope:
        self.scope = Scope(kind, self.scope)
        self.scopes.append(self.scope)
        return self.scope

    def temporary(self, value: Value) -> Variable:
        variable = Variable(self.scope.runner, uses=frozenset([""]))
        self.effects.variables.append(variable)
        self.link(variable, value)
        return variable

    def link(self, node: Node, value: Value) -> None:
        if value:
            self.effects.links.append((node, value))

    def bind(self, name: str, value: Value, kind: str = "other", scope: Scope | None = None) -> Variable:
        variable = (scope or self.scope).variable(name)
        variable.kinds |= {kind}
        self.link(variable, value)
        return variable

    def store(self, container: Value, contents: Value) -> None:
        self.effects.changes.append(container)
        if contents:
            self.link(self.temporary(container), contents)
            self.effects.changes.append([(self.effects.variables[-1], *SAME)])

    def assign(self, target: ast.expr, value: Value, kind: str = "other") -> None:
        if isinstance(target, ast.Name):
            self.assigned.add(self.bind(target.id, value, kind))
        elif isinstance(target, ast.Tuple | ast.List):
            for item in target.elts:
                self.assign(item, related(value, PART))
        elif isinstance(target, ast.Starred):
            self.assign(target.value, related(value, HOLDER))
        elif isinstance(target, ast.Subscript):
            held = value if _is_slice(target.slice) else related(value, HOLDER)
            self.store(self.read(target.value), related(held, COPY) + related(self.read(target.slice), COMPUTED))
        elif isinstance(target, ast.Attribute):
            self.effects.sets_attributes |= getattr(target.value, "id", "") != "self"
            self.store(self.read(target.value), related(value, HOLDER))

    def dotted(self, node: ast.expr, called: bool = False) -> tuple[Variable | None, list[str], Value]:
        """Read `root.a.b`, giving the root's variable if it is a name, the attributes, and the root's value."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return None, attributes, self.read(node)
        spelt = ".".join([node.id, *attributes])
        self.mentions.add(spelt)
        variable = self.scope.variable(node.id)
        if variable not in self.assigned:
            self.inherited.add(variable)
        if called:
            variable.called = True
        else:
            variable.uses |= {spelt[len(node.id) :]}
        return variable, attributes, [(variable, *SAME)]

    def on_Name_Attribute(self, node: ast.Name | ast.Attribute) -> Value:
        if not isinstance(node.ctx, ast.Load):
            self.assign(node, [])
        _, attributes, value = self.dotted(node)
        value = _attribute(value, attributes)
        if attributes and attributes[-1] in library.CHANGING_METHODS:
            self.effects.loose_methods.append(self.temporary(value))
            return [(self.effects.loose_methods[-1], *SAME)]
        return value

    def on_Subscript(self, node: ast.Subscript) -> Value:
        self.read(node.slice)
        return related(self.read(node.value), SAME if _is_slice(node.slice) else PART)

    def on_BinOp(self, node: ast.BinOp) -> Value:
        joins = isinstance(node.op, ast.Add | ast.Mult | ast.BitOr)
        return related(self.read(node.left) + self.read(node.right), COPY if joins else COMPUTED)

    def on_UnaryOp_Compare_JoinedStr(self, node: ast.expr) -> Value:
        return related(self.anything(node), COMPUTED)

    def on_List_Tuple_Set(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        return related(self.read_all(node.elts), HOLDER)

    def on_Dict(self, node: ast.Dict) -> Value:
        items = [item if key else ast.Starred(item) for key, item in zip(node.keys, node.values, strict=True)]
        return related(self.read_all([*node.keys, *items]), HOLDER)

    def on_Starred(self, node: ast.Starred) -> Value:
        return related(self.read(node.value), PART)

    def on_NamedExpr(self, node: ast.NamedExpr) -> Value:
        value, scope = self.read(node.value), self.scope
        while scope.kind in ("comprehension", "generator") and scope.parent:
            scope = scope.parent
        if scope is not self.scope:
            self.scope.declared[node.target.id] = "nonlocal"
            self.bind(node.target.id, [], scope=scope)
        self.bind(node.target.id, value)
        return value

    def on_Call(self, node: ast.Call) -> Value:
        arguments = [self.read(argument) for argument in node.args]
        keywords = {word.arg: self.read(word.value) for word in node.keywords if word.arg}
        spread = [related(self.read(word.value), PART) for word in node.keywords if not word.arg]
        unpacks = bool(spread) or any(isinstance(argument, ast.Starred) for argument in node.args)
        return self.call(node.func, arguments + spread, keywords, unpacks)

    def call(self, callee: ast.expr, arguments: list[Value], keywords: dict[str, Value], unpacks: bool) -> Value:
        root, attributes, value = self.dotted(callee, called=True)
        result, method = self.temporary([]), attributes[-1] if attributes else ""
        path, target = ".".join(["", *attributes]), _attribute(value, attributes[:-1])
        self.effects.calls.append(Call(result, root, path, method, target, arguments, keywords, unpacks))
        return [(result, *SAME)]

    def on_ListComp_SetComp_DictComp_GeneratorExp(self, node: ast.ListComp | ast.DictComp | ast.GeneratorExp) -> Value:
        outer, first, lazy = self.scope, self.read(node.generators[0].iter), isinstance(node, ast.GeneratorExp)
        scope = self.enter("generator" if lazy else "comprehension")
        for number, loop in enumerate(node.generators):
            self.assign(loop.target, related(self.read(loop.iter) if number else first, PART))
            self.read_all(loop.ifs)
        value = related(self.read_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]), HOLDER)
        self.scope = outer
        if not lazy:
            return value
        self.effects.iterators.append(self.temporary(value + related([*first, (scope, *SAME)], COMPUTED)))
        return [(self.effects.iterators[-1], *SAME)]

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, name: str | None) -> Value:
        signature, outer = node.args, self.scope
        named = [*signature.posonlyargs, *signature.args]
        defaults = dict(zip(reversed(named), reversed(signature.defaults), strict=False))
        defaults |= {
            word: given for word, given in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if given
        }
        kept = {
            parameter: self.temporary(self.read(given))
            for parameter, given in defaults.items()
            if not _is_number(given)
        }
        collectors = [parameter for parameter in (signature.vararg, signature.kwarg) if parameter]
        parameters = [*named, *signature.kwonlyargs, *collectors]
        self.read_all([getattr(node, "returns", None), *(parameter.annotation for parameter in parameters)])
        scope = self.enter("function")
        for parameter in parameters:
            scope.parameters[parameter.arg] = self.bind(parameter.arg, [])
            if parameter in kept:
                default = Variable(scope, owner=kept[parameter])
                self.effects.shared.append(default)
                self.link(scope.parameters[parameter.arg], [(default, *SAME)])
        if isinstance(node, ast.Lambda):
            self.link(scope.result, self.read(node.body))
        else:
            self.block(node.body)
        if isinstance(node, ast.AsyncFunctionDef):
            self.on_Yield_YieldFrom(ast.Yield(None))
        self.scope = outer
        self.link(scope, [(scope.result, *HOLDER)])
        value: Value = [(scope, *SAME)]
        plain = not collectors and outer.kind != "class"
        variable = self.bind(name, value, "def" if plain else "other") if name else None
        self.effects.functions.append((scope, variable if plain else None))
        return value

    def on_Lambda(self, node: ast.Lambda) -> Value:
        return [(self.temporary(self.function(node, None)), *SAME)]

    def on_FunctionDef_AsyncFunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        if node.decorator_list:
            self.decorate(node, self.function(node, None))
        else:
            self.function(node, node.name)

    def on_ClassDef(self, node: ast.ClassDef) -> None:
        outer, bases = self.scope, self.read_all([*node.bases, *node.keywords])
        scope = self.enter("class")
        self.block(node.body)
        self.scope = outer
        self.decorate(node, bases + [(member, *HOLDER) for member in scope.variables.values() if member.kinds])

    def decorate(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: Value) -> None:
        for decorator in reversed(node.decorator_list):
            value = self.call(decorator, [[(self.temporary(value), *SAME)]], {}, False)
        self.bind(node.name, value)

    def on_Return(self, node: ast.Return) -> None:
        self.link(self.scope.runner.result, self.read(node.value))

    def on_Yield_YieldFrom(self, node: ast.Yield | ast.YieldFrom) -> Value:
        runner, given = (
            self.scope.runner,
            related(self.read(node.value), HOLDER if isinstance(node, ast.Yield) else SAME),
        )
        self.link(runner.result, [*given, (runner, *COMPUTED)])
        self.effects.iterators.append(runner.result)
        return [(runner.result, *UNKNOWN)]

    def on_Assign(self, node: ast.Assign) -> None:
        if isinstance(node.value, ast.Lambda) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
            self.function(node.value, node.targets[0].id)
            return
        value = self.read(node.value)
        for target in node.targets:
            self.assign(target, value, "number" if _is_number(node.value) else "other")

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.on_Assign(ast.Assign([node.target], node.value))
        self.read(node.annotation)

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        value = self.read(node.value)
        if isinstance(node.target, ast.Subscript):
            old = self.read(node.target)
        else:
            _, attributes, root = self.dotted(node.target)
            old = _attribute(root, attributes)
        self.effects.changes.append(old)
        self.assign(node.target, related(value, COPY), "number" if _is_number(node.value) else "other")

    def on_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.read(target)
            if isinstance(target, ast.Subscript):
                self.assign(target, [])

    def on_For_AsyncFor(self, node: ast.For) -> None:
        items = related(self.read(node.iter), PART)
        counts = isinstance(node.iter, ast.Call) and getattr(node.iter.func, "id", "") == "range"
        self.block(node.body, node.target, None if counts else items)
        self.block(node.orelse)

    def on_If_While_Try_TryStar(self, node: ast.stmt) -> None:
        self.read(getattr(node, "test", None))
        for part in ("body", "handlers", "orelse", "finalbody"):
            self.block(getattr(node, part, ()))

    def on_With_AsyncWith(self, node: ast.With) -> None:
        before = set(self.assigned)
        for item in node.items:
            manager = self.read(item.context_expr)
            self.effects.changes.append(manager)
            if item.optional_vars:
                self.assign(item.optional_vars, manager + related(manager, PART))
        self.read_all(node.body)
        self.assigned = before

    def on_Raise(self, node: ast.Raise) -> None:
        self.link(_RAISED, self.anything(node))

    def on_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        self.read(node.type)
        self.block(node.body, ast.Name(node.name) if node.name else None, [(_RAISED, *SAME)])

    def on_Match(self, node: ast.Match) -> None:
        subject = related(self.read(node.subject), UNKNOWN)
        for case in node.cases:
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    self.bind(name, subject)
            self.block(ast.iter_child_nodes(case))

    def on_Global_Nonlocal(self, node: ast.Global | ast.Nonlocal) -> None:
        self.scope.declared.update(dict.fromkeys(node.names, type(node).__name__.lower()))

    def on_Import_ImportFrom(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
        for alias in node.names:
            origin = (prefix + alias.name).removesuffix(".*")
            self.mentions.add(origin)
            if alias.name == "*":
                self.effects.imports["*" + origin] = origin
                continue
            name = alias.asname or alias.name.partition(".")[0]
            self.effects.imports[name] = origin if alias.asname or prefix else name
            self.effects.origins.append((self.bind(name, [], "import"), self.effects.imports[name]))

    def finish(self) -> Effects:
        """Find what each name refers to, which is known only once all of its scope has been read."""
        effects, binds, reads = self.effects, set(), set()
        for scope in self.scopes:
            effects.variables += scope.variables.values()
            for name, variable in scope.variables.items():
                owner = variable.owner = _owner(scope, name)
                if owner is variable:
                    if scope.kind == "class" and variable in self.inherited:  # `x = x` in a class reads the global
                        self.link(variable, [(name, *SAME)])
                        effects.shared.append(Variable(scope.runner, name))
                        self.link(variable, [(effects.shared[-1], *SAME)])
                        reads.add(name)
                        effects.reads_later.add(name)
                    continue
                if variable.kinds:
                    self.link(owner, [(variable, *SAME)])
                effects.shared.append(variable)
                if isinstance(owner, str) and (variable.called or variable.uses):
                    reads.add(name)
                if isinstance(owner, str) and scope.runner is effects.scope:
                    if variable.kinds:
                        binds.add(name)
                    if variable in self.inherited:
                        effects.reads_now.add(name)
        for variable in effects.shared:
            if variable.called or variable.uses or not variable.kinds:
                self.link(variable, [(variable.owner, *SAME)])
            if variable.runner is not effects.scope:
                effects.reads_later.add(variable.owner)
        effects.binds, effects.reads, effects.mentions = frozenset(binds), frozenset(reads), frozenset(self.mentions)
        return effects


_HANDLERS: dict[type | None, Callable[[_Reader, Any], Value | None]] = {
    getattr(ast, kind, None): method
    for name, method in vars(_Reader).items()
    if name.startswith("on_")
    for kind in name.split("_")[1:]
}


def _owner(start: Scope, name: str) -> Node:
    scope = start
    while scope.parent and scope.declared.get(name) != "global":
        variable = scope.variables.get(name)
        if variable and variable.kinds and name not in scope.declared and (scope is start or scope.kind != "class"):
            return variable
        scope = scope.parent
    return name


def _attribute(value: Value, attributes: list[str]) -> Value:
    for attribute in attributes:
        value = related(value, COMPUTED if attribute in library.NUMBER_ATTRIBUTES else PART)
    return value


def _is_slice(index: ast.expr) -> bool:
    return any(isinstance(part, ast.Slice) for part in getattr(index, "elts", [index]))


def _is_number(node: ast.expr) -> bool:
    """Whether it is made of literals that nothing can change."""
    if isinstance(node, ast.BinOp):
        return _is_number(node.left) and _is_number(node.right)
    return isinstance(node, ast.Constant) or (isinstance(node, ast.UnaryOp) and _is_number(node.operand))
