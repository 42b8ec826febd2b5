"""What is sent to a new worker to load it with a version of the work."""

from .. import limits
from ..assignment import Assignment
from ..execution.patience import Patience
from ..sandbox import wire
from ..submission.names import resolve
from ..submission.selection import DRAWING
from ..submission.statements import Statement
from ..submission.work import Work
from .versions import Keep, Version

_PANDAS_DRAWS = {"plot", "hist", "boxplot"}


class Plan:
    def __init__(self, assignment: Assignment, work: Work, version: Version, patience: Patience) -> None:
        self._packages = assignment.packages
        self._mended = {mend.statement: mend.code for mend in version.mends}
        script = version.script
        own = {at: work.main.statements[at] for at in script.positions}
        if script.is_thorough:
            modules = {module.path: module.statements for module in work.modules}
        else:
            modules = work.in_modules(list(own.values()), [keep.name for keep in script.keeps])
        modules = {path: [each for each in statements if not each.in_main] for path, statements in modules.items()}
        self._in_modules = [each for statements in modules.values() for each in statements]
        every = [*own.values(), *self._in_modules]

        self.skipped = {each: stop for each in every if (stop := patience.skips(each, version))}
        ordered: list[tuple[int, str, Statement | Keep]] = [(at, "", each) for at, each in own.items()]
        ordered += [(keep.position, keep.name, keep) for keep in script.keeps]  # just after its statement
        self.steps = [step for *_, step in sorted(ordered, key=lambda each: each[:2]) if step not in self.skipped]

        imported = {module for each in every for module in each.names.modules}
        # Drawing takes far longer than any answer. It is real in the thorough script, which follows any failure.
        draws = (
            script.is_thorough or "matplotlib" in self._packages or any(name.startswith("pylab") for name in imported)
        )
        self.warm = self._worth_warming(every, imported, draws)
        code = {path: [self._code(each) for each in modules[path] if each not in self.skipped] for path in modules}
        parameters = {name: assignment.outline[name] for name in sorted(version.pinned)}
        pins = {str(name): None if names is None else len(names) for name, names in parameters.items()}
        self.preparation = wire.encode(wire.Prepare(self._packages, work.folder, code, pins, draws))

    def request(self, step: Statement | Keep) -> bytes:
        return wire.encode(
            wire.Keep(step.name, step.is_value) if isinstance(step, Keep) else wire.Execute(self._code(step))
        )

    def running(self, step: Statement, error: wire.Raised) -> Statement:
        """The statement that an error is from: the step itself, or one in a module that it was importing."""
        for frame in reversed([frame for frame in error.frames if frame.function == "<module>"]):
            for statement in self._in_modules:
                if statement.covers(frame.label, frame.line) and statement not in self.skipped:
                    return statement
        return step

    def _code(self, statement: Statement) -> bytes:
        return self._mended.get(statement, statement.code)

    def _worth_warming(self, statements: list[Statement], imported: set[str], draws: bool) -> list[str]:
        """The large packages that these import, each down to its first part, as in `scipy.stats`."""
        slow = {*self._packages, *limits.DISPLAY_PACKAGES} - {"numpy", "selfcheck", *DRAWING}
        names = {name for name in imported if name.partition(".")[0] in slow}
        if names & slow:  # a bare `import scipy` loads its parts as they are used
            imports = {alias: origin for each in statements for alias, origin in each.names.imports.items()}
            used = (resolve(path, imports) for each in statements for path in each.names.paths)
            names |= {name for name in used if name.partition(".")[0] in names and name.count(".") > 1}
        warm = {".".join(name.split(".")[:2]) for name in names}
        through_pandas = "pandas" in names and any(each.names.attributes & _PANDAS_DRAWS for each in statements)
        if draws and (through_pandas or any(name.startswith(DRAWING) for name in imported)):
            warm.add("matplotlib.pyplot")
        return sorted(warm)
