"""Choose the top-level statements that the graded names can depend on. When in doubt, a statement runs.

effects.py describes each statement alone, in the terms of flow.py. program.py joins them to find which code may
change which variable, with what library.py knows of outside functions. Here that is followed back from the answers.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence

from .flow import Effects, Node
from .library import NAMESPACE, RANDOM, READS_FILES, SETTINGS, WRITES_FILES
from .program import Program


def needed(statements: Sequence[Effects], wanted: Iterable[str], local_modules: Collection[str] = ()) -> list[int]:
    """The indexes to run so that the wanted names end as they would if every statement ran.

    Any statement may fail, so a later binding never makes an earlier one needless.
    """
    end, wanted = len(statements), set(wanted)
    program = Program(dict.fromkeys(statements), local_modules)
    places: dict[Node, list[int]] = defaultdict(list)
    binders: dict[Node, deque[int]] = defaultdict(deque)
    for index, statement in enumerate(statements):
        places[statement.scope].append(index)
        for name in statement.binds:
            binders[name].append(index)

    def indexes(nodes: Iterable[Node]) -> list[int]:
        return [index for node in nodes for index in places.get(node, ())]

    users = {
        state: set(program.reach(program.states[state], set()))
        for state in (RANDOM, READS_FILES, WRITES_FILES, SETTINGS, NAMESPACE)
    }
    if indexes(users[NAMESPACE]) or users[NAMESPACE] & wanted:
        return list(range(end))
    binders[RANDOM] = deque(sorted(indexes(users[RANDOM])))
    binders[READS_FILES] = deque(sorted(indexes(users[WRITES_FILES])))

    chosen: set[int] = set()
    seen: set[Node] = set()
    pending = indexes(users[SETTINGS])
    # A demand is a name and the place where it is read. Objects can be shared, so changes count wherever they are.
    demands: list[tuple[Node, int]] = [(name, end) for name in wanted]
    demands += [(state, end) for state in (RANDOM, READS_FILES) if users[state] & wanted]
    while demands or pending:
        if demands:
            node, place = demands.pop()
            earlier = binders.get(node)
            while earlier and earlier[0] < place:
                pending.append(earlier.popleft())
            if node in program.changers:
                pending += indexes(program.reach(program.changers.pop(node), seen))
        elif (index := pending.pop()) not in chosen:
            chosen.add(index)
            statement = statements[index]
            demands += [(name, index) for name in statement.reads_now]
            demands += [(state, index) for state in (RANDOM, READS_FILES) if statement.scope in users[state]]
            demands += [(node, end) for node in statement.reads_later]
            demands += [(name, 0) for name in statement.binds]  # it may have given a needed object another name
    return sorted(chosen)
