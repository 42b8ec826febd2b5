"""The requests that load a script into a worker."""

from collections.abc import Mapping

from .. import limits
from ..assignment import Assignment
from ..sandbox import wire
from ..submission import selection
from ..submission.names import resolve
from ..submission.statements import Statement
from ..submission.work import Work
from .script import Reading, Script

LoadStep = Statement | Reading


class Plan:
    def __init__(self, assignment: Assignment, work: Work, script: Script) -> None:
        self._work, self._script, self._repairs = work, script, script.repairs
        self._packages, self._answers = assignment.packages, assignment.roots
        own = {at: work.main.statements[at] for at in script.positions}
        if script.is_thorough:
            modules = {module.path: module.statements for module in work.modules}
        else:
            modules = work.in_modules(list(own.values()), [reading.name for reading in script.readings])
        self._modules = {path: [each for each in found if not each.in_main] for path, found in modules.items()}
        self.in_modules = [each for statements in self._modules.values() for each in statements]
        every = [*own.values(), *self.in_modules]

        ordered: list[tuple[int, str, LoadStep]] = [(at, "", each) for at, each in own.items()]
        ordered += [(each.position, each.name, each) for each in script.readings]  # just after its statement
        self.steps = [step for *_, step in sorted(ordered, key=lambda each: each[:2])]

        imported = {module for each in every for module in each.names.modules}
        # Drawing takes far longer than any answer. It is real in the thorough script, which follows any failure.
        self._draws = (
            script.is_thorough or "matplotlib" in self._packages or any(name.startswith("pylab") for name in imported)
        )
        self.warm = self._worth_warming(every, imported)

    def may_follow(self, earlier: "Plan") -> bool:
        """Whether the earlier script can have left nothing in its process that this one would not put there itself.

        That may be a changed library, or a note of what the reference gave.
        """
        if not (self.warm <= earlier.warm and earlier._script.lent <= self._script.lent):
            return False
        extra = earlier._script.positions - self._script.positions
        is_in_modules = any(not each.names.is_inert for each in set(earlier.in_modules) - set(self.in_modules))
        return not is_in_modules and not any(selection.acts_outside(self._work.main, at, self._answers) for at in extra)

    def requests(
        self, steps: list[LoadStep], lent: dict[str, int | None], left_out: Mapping[LoadStep, object]
    ) -> list[bytes]:
        code = {
            path: [self._code(each) for each in statements if each not in left_out]
            for path, statements in self._modules.items()
        }
        first = wire.Prepare(self._packages, self._work.folder, code, lent, self._draws)
        rest = (wire.Keep(*step[1:]) if isinstance(step, Reading) else wire.Execute(self._code(step)) for step in steps)
        return list(map(wire.encode, [first, *rest]))

    def source_of(self, error: wire.Raised, step: Statement) -> Statement:
        """The statement that an error is from: the step itself, or one in a module that it was importing."""
        for frame in reversed([frame for frame in error.frames if frame.function == "<module>"]):
            for statement in self.in_modules:
                if statement.covers(frame.label, frame.line):
                    return statement
        return step

    def _code(self, statement: Statement) -> bytes:
        return self._repairs.get(statement, statement.code)

    def _worth_warming(self, statements: list[Statement], imported: set[str]) -> set[str]:
        """The large packages that these import, each down to its first part, as in `scipy.stats`."""
        slow = {*self._packages, *limits.DISPLAY_PACKAGES} - {"numpy", "selfcheck", *selection.DRAWING}
        names = {name for name in imported if name.partition(".")[0] in slow}
        if names & slow:  # a bare `import scipy` loads its parts as they are used
            imports = {alias: origin for each in statements for alias, origin in each.names.imports.items()}
            used = (resolve(path, imports) for each in statements for path in each.names.paths)
            names |= {name for name in used if name.partition(".")[0] in names and name.count(".") > 1}
        names |= {name for name in imported if name.startswith("numpy.testing")}  # test cells import it
        warm = {".".join(name.split(".")[:2]) for name in names}
        through_pandas = "pandas" in names and any(
            each.names.attributes & selection.PANDAS_DRAWS for each in statements
        )
        if self._draws and (through_pandas or any(name.startswith(selection.DRAWING) for name in imported)):
            warm.add("matplotlib.pyplot")
        return warm
