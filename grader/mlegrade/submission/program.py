"""Join the statements' effects into one graph, and work out what may be changed and by which code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from . import library
from .flow import (
    ANY_DEPTH,
    COMPUTED,
    COPY,
    HOLDER,
    PART,
    SAME,
    UNKNOWN,
    Call,
    Effects,
    Node,
    Scope,
    Value,
    Variable,
    related,
    shifted,
)
from .library import NAMESPACE, RANDOM, READS_FILES, SETTINGS, WRITES_FILES, Behaviour

_MOST_STARS = 20
_ANY_ARGUMENT = "<argument>"  # of a call whose callee is not known
_HELPER = Behaviour(frozenset([SETTINGS, RANDOM, READS_FILES, WRITES_FILES]), iterator=True, changes_arguments=True)


class Program:
    """Order is ignored here: every link that any statement may make is taken to hold throughout."""

    def __init__(self, statements: Collection[Effects], local_modules: Collection[str]) -> None:
        self.changers: dict[Node, list[Node]] = defaultdict(list)  # lasting variable -> code that may change it
        self.states: dict[str, list[Node]] = defaultdict(list)  # unnamed state -> code that uses it

        self._local_modules = local_modules
        self._sources: dict[Node, Value] = defaultdict(list)
        self._receivers: dict[Node, Value] = defaultdict(list)
        self._kinds: dict[Node, frozenset[str]] = {}
        self._origins: dict[Node, set[str]] = defaultdict(set)
        self._stars = {origin for each in statements for alias, origin in each.imports.items() if alias[0] == "*"}
        if len(self._stars) > _MOST_STARS:
            self._stars = {"__main__"}  # so that a name of unknown origin may do anything
        self._changes: Value = []
        self._iterators: list[Node] = []
        self._meddlers: list[Node] = []  # callables that may change whatever is within reach of their caller
        self._handled: set[Variable] = set()  # used as values, not just called by name
        self._sets_attributes = any(each.sets_attributes for each in statements)
        for each in statements:
            self._add(each)
        for each in statements:
            for call in each.calls:
                self._call(call)
        for variable in [variable for variable in self._handled if variable.owner]:
            self._reference(variable)
        changed = self._spread_changes(self._passed_functions(statements))
        self._find_changers(statements, changed, self._spread_iterators())

    def reach(self, code: Iterable[Node], seen: set[Node]) -> Iterator[Node]:
        """Everything not yet seen that may hold or run this code: variables, functions and statements."""
        pending = list(code)
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                yield node
                pending += [receiver for receiver, _, _ in self._receivers.get(node, ())]
                if isinstance(node, Variable) and (node.called or node.uses):
                    pending.append(node.runner)

    def _add(self, effects: Effects) -> None:
        for node, value in effects.links:
            self._link(node, value)
        for variable in effects.variables:
            if variable.kinds:
                self._kinds[variable.owner] = variable.kinds.union(self._kinds.get(variable.owner, ()))
            if variable.uses:
                self._handled.add(variable)
        for variable, origin in effects.origins:
            self._origins[variable.owner].add(origin)
        for function, name in effects.functions:
            if name:
                self._link((name.owner, "return"), [(function.result, *SAME)])
                for place, (word, parameter) in enumerate(function.parameters.items()):
                    self._link(parameter, [((name.owner, place), *SAME), ((name.owner, word), *SAME)])
        for alias, origin in effects.imports.items():
            module = origin.partition(".")[0]
            if alias[0] == "*" or module == "__future__" or module in self._local_modules:
                self.states[SETTINGS].append(effects.scope)
            if module in self._local_modules:
                for state in _HELPER.states:
                    self.states[state].append(effects.scope)
        for value in effects.changes:
            self._change(value)
        self._iterators += effects.iterators
        self._meddlers += effects.loose_methods

    def _link(self, node: Node, value: Value) -> None:
        self._sources[node] += value
        self._send(value, node)

    def _send(self, value: Value, node: Node) -> None:
        for source, shift, least in value:
            self._receivers[source].append((node, shift, least))

    def _change(self, value: Value, depth: int = 0) -> None:
        self._changes += [(node, shifted(depth, shift), 0) for node, shift, least in value if depth >= least]

    def _store(self, container: Value, contents: Value, depth: int = 0) -> None:
        alias = object()
        self._link(alias, container + contents)
        self._change([(alias, *SAME)], depth)

    def _imported(self, variable: Variable, path: str) -> list[str]:
        """The dotted names outside the program that this variable and path may stand for."""
        owner = variable.owner
        origins = list(self._origins.get(owner, ()))
        if isinstance(owner, str):
            if owner in library.BUILTINS or owner == "__builtins__":
                origins.append(f"builtins.{owner}")
            elif owner not in self._kinds:
                origins += [f"{module}.{owner}" for module in self._stars]
        return [origin + path for origin in origins]

    def _behaviour(self, dotted: str, result: Variable) -> Behaviour:
        local = dotted.partition(".")[0] in self._local_modules
        if local or dotted == "builtins.getattr":
            self._meddlers.append(result)
        self._sets_attributes |= dotted == "builtins.setattr"
        return _HELPER if local else library.function(dotted)

    def _reference(self, variable: Variable) -> None:
        """A library's function that is passed around, as in `draw = np.random.rand`, acts wherever it arrives."""
        if variable.owner in self._origins or variable.owner not in self._kinds:
            for dotted in [dotted for path in variable.uses for dotted in self._imported(variable, path)]:
                behaviour = self._behaviour(dotted, variable)
                for state in behaviour.states:
                    self.states[state].append(variable)
                if behaviour.changes_arguments:
                    self._meddlers.append(variable)

    def _call(self, call: Call) -> None:
        root = call.root
        kinds = self._kinds.get(root.owner, frozenset()) if root else frozenset(["other"])
        if root:
            for dotted in self._imported(root, call.path):
                self._apply(self._behaviour(dotted, call.result), call, [])
            if kinds <= {"import"}:
                return
            if kinds <= {"def", "import"} and not call.method and not call.unpacks:
                for slot, argument in [*enumerate(call.arguments), *call.keywords.items()]:
                    self._link((root.owner, slot), argument)
                self._link(call.result, [((root.owner, "return"), *SAME)])
                return
            self._handled.add(root)
        self._apply(library.method(call.method) if call.method else Behaviour(), call, call.target)

    def _apply(self, behaviour: Behaviour, call: Call, target: Value) -> None:
        given = [source for argument in (*call.arguments, *call.keywords.values()) for source in argument]
        everything = given + target
        for state in behaviour.states:
            self.states[state].append(call.result.runner)
        for relation in behaviour.result:
            self._link(call.result, related(everything, relation))
        if UNKNOWN in behaviour.result:
            self._send(given, _ANY_ARGUMENT)
        if behaviour.iterator:
            self._iterators.append(call.result)
            self._link(call.result, related(everything, COMPUTED))
        if behaviour.changes_receiver and target:
            self._store(target, related(given, HOLDER) + related(given, COPY))
        if behaviour.changes_arguments:
            self._store(given, [], ANY_DEPTH)
        written = call.arguments[behaviour.place_of_out :] if behaviour.place_of_out else []
        for word, argument in call.keywords.items():
            if word in library.CHANGED_KEYWORDS:
                written.append(argument + related(argument, PART))
            elif word.startswith(library.IN_PLACE_KEYWORDS):
                written.append(everything)
        for value in written:
            self._change(value)
            self._link(call.result, value)

    def _passed_functions(self, statements: Iterable[Effects]) -> dict[Node, Scope]:
        """The parameters of the functions that may be called other than by name, each with its function."""
        passed = {variable.owner for variable in self._handled}
        parameters: dict[Node, Scope] = {}
        for each in statements:
            for function, name in each.functions:
                if name is None or name.owner in passed:
                    parameters.update(dict.fromkeys(function.parameters.values(), function))
        self._receivers[_ANY_ARGUMENT] = [(parameter, *SAME) for parameter in parameters]
        return parameters

    def _spread_changes(self, passed: dict[Node, Scope]) -> dict[Node, int]:
        """Follow each change back to everything that the changed object may have come from."""
        changed: dict[Node, int] = {}
        within_reach: dict[Scope, Value] = defaultdict(list)
        for variable in self._handled:
            within_reach[variable.runner].append((variable, *SAME))
        meddling: set[Node] = set()
        mirrored: set[tuple[Node, Node, int]] = set()
        while self._changes or self._meddlers:
            if self._meddlers:
                node = self._meddlers.pop()
                if node not in meddling:
                    meddling.add(node)
                    self._meddlers += [receiver for receiver, _, _ in self._receivers.get(node, ())]
                    if isinstance(node, Variable) and node in self._handled and node.runner in within_reach:
                        self._store(within_reach.pop(node.runner), [], ANY_DEPTH)
                continue
            node, depth, _ = self._changes.pop()
            if depth <= changed.get(node, -1):
                continue
            changed[node] = depth
            if node in passed:
                self._meddlers.append(passed[node])
            for source, shift, least in list(self._sources.get(node, ())):
                if depth < least:
                    continue
                self._changes.append((source, shifted(depth, shift), 0))
                if (node, source, shift) not in mirrored:
                    # What is put into an object through one name can be taken out through the other.
                    back = (ANY_DEPTH, 1) if shift == ANY_DEPTH else (-shift, max(shift + 1, 1))
                    mirrored.update([(node, source, shift), (source, node, back[0])])
                    self._link(source, [(node, *back)])
                    if source in changed:
                        self._change([(node, *back)], changed[source])
                    if source in passed:
                        self._meddlers.append(passed[source])
                    if node in meddling:
                        self._meddlers.append(source)
        return changed

    def _spread_iterators(self) -> dict[Node, int]:
        """Everything that may be or hold an iterator, with its greatest depth."""
        found: dict[Node, int] = {}
        pending = [(node, 0) for node in self._iterators]
        while pending:
            node, depth = pending.pop()
            if depth > found.get(node, -1):
                found[node] = depth
                for receiver, shift, least in self._receivers.get(node, ()):
                    inside = shifted(depth, shift if shift == ANY_DEPTH else -shift)
                    if inside >= least:
                        pending.append((receiver, inside))
        return found

    def _find_changers(self, statements: Iterable[Effects], changed: Collection[Node], lazy: Collection[Node]) -> None:
        fixed = {"number", "import"} if self._sets_attributes else {"number", "import", "def"}
        for each in statements:
            for variable in each.shared:
                owner, runner = variable.owner, variable.runner
                if isinstance(owner, Variable) and owner.runner is runner:
                    continue
                used = variable.called or variable.uses or not variable.kinds
                altered = used and (variable in changed or owner in lazy)
                rebound = variable.kinds and runner is not each.scope
                if rebound or (altered and not self._kinds.get(owner, {"other"}) <= fixed):
                    self.changers[owner].append(runner)
                if used and variable in changed and self._is_setting(variable):
                    self.states[SETTINGS].append(runner)
        self.states[SETTINGS] += self.states[NAMESPACE]

    def _is_setting(self, variable: Variable) -> bool:
        modules = {origin.partition(".")[0] for origin in self._origins.get(variable.owner, ())}
        return not modules <= library.DISPLAY_MODULES
