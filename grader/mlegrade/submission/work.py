"""The file to be graded, with its helper modules: what to run, and what can be said without running it."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname

from ..assignment import Outline
from . import slicing, slips
from .files import Files
from .source import Source, is_stub, place
from .statements import Broken, Statement

# Worth importing once, in the template. A fixed list, as no student may choose what a template runs.
_WARM = ["numpy.random", *(f"scipy.{name}" for name in ("stats", "special", "optimize", "linalg", "integrate"))]


class Work:
    def __init__(self, main: Source, helpers: list[Source], files: Files, outline: Outline) -> None:
        self.main, self.helpers, self._outline = main, helpers, outline
        self.folder = dirname(main.path)
        self.files = {path: data for path, data in files.items() if path != main.path or not main.is_notebook}
        self._sources = [main, *helpers]
        self._uses: dict[str, set[str]] = {}
        self._may_use: dict[str, set[str]] = {}
        self.wanted = set(outline)  # the questions that `steps` is for
        self.notes: list[str] = []
        self.attention: list[str] = []

    @cached_property
    def steps(self) -> list[Statement]:
        return self._needed(self.main.statements, self.wanted)

    @cached_property
    def helper_steps(self) -> dict[str, list[Statement]]:
        steps = {}
        for helper in self.helpers:
            others = [each for source in self._sources if source is not helper for each in source.statements]
            spelled = {part for each in others for name in each.effects.mentions for part in name.split(".")}
            wanted = {*self._outline, "__all__", *spelled, *(name for each in others for name in each.effects.reads)}
            steps[helper.path] = self._needed([each for each in helper.statements if not each.in_main], wanted)
        return steps

    @cached_property
    def warm(self) -> list[str]:
        every = [*self.steps, *(step for steps in self.helper_steps.values() for step in steps)]
        imports = {alias: origin for source in self._sources for alias, origin in source.imports.items()}
        spelled = " ".join(_resolve(name, imports) for step in every for name in step.effects.mentions)
        return [module for module in _WARM if module in spelled]

    def definition(self, name: str) -> Statement | Broken | None:
        """The last word on a name, looking through imports from helper modules."""
        found = [piece for source in self._sources if (piece := source.last(name))]
        own = [piece for piece in found if isinstance(piece, Broken) or not _is_import(piece)]
        starred = any(alias.startswith("*") for alias in self.main.imports)
        if self.main.last(name) or starred:
            return next(iter([piece for piece in own if starred and not is_stub(piece)] or own or found), None)
        return None

    def is_attempted(self, question: str) -> bool:
        piece = self.definition(question)
        return self.main.has_answer(question) or (piece is not None and not is_stub(piece))

    def obstacle(self, name: str) -> str:
        """Why a name cannot be right, if that shows in the text."""
        piece = self.definition(name)
        if isinstance(piece, Broken):
            return f"Python cannot read `{name}`.\n{self.quote(piece.label, piece.line)}\n{piece.cause}"
        if piece is self.main.last(name) and (replaced := slips.replaced(self.main, name)):
            return replaced
        if piece and not is_stub(piece):
            return slips.inside_itself(self.main, name)
        return slips.misplaced(self.main, name, self._outline) or ("Not attempted." if piece else "")

    def quote(self, label: str, line: int) -> str:
        return max((source.quote(label, line) for source in self._sources), key=len)

    def add_remarks(self) -> None:
        """Note what the student should know about the file, whatever the marks, and what staff should."""
        main, outline = self.main, self._outline
        unanswered = [main.last(name) for name in outline if not main.has_answer(name)]
        scratch = [each for each in main.broken if each not in unanswered]  # those are told with their question
        for broken in list({each.label: each for each in scratch[::-1]}.values())[::-1][:5]:
            where = place(broken.label, broken.line)
            self.notes.append(f"Python cannot read {where}, so it was skipped ({broken.cause}).")
        self.notes += filter(None, (slips.defined_twice(main, name) for name in outline))
        needed = {*outline, *(used for name in outline for used in self.uses(name))}
        hidden = dict(slips.hidden(main, outline, filter(None, map(main.last_sound, needed))))
        self.notes += hidden.values()
        # In a live notebook such an answer may well have worked.
        taken = [*(name for name in outline if slips.replaced(main, name) and self.obstacle(name)), *hidden]
        self.attention += [f"Other code takes the name `{name}`, which may have cost marks." for name in taken]

    def uses(self, name: str) -> set[str]:
        """The names that an answer may depend on, directly or not."""
        if name not in self._uses:
            self._uses[name] = {used for _, statement in self._reach(name) for used in self._referred(statement)}
        return self._uses[name]

    def may_use(self, name: str) -> set[str]:
        """As `uses`, and through every statement that could have a part in its value."""
        if name not in self._may_use:
            read = {used for each in self._needed(self.main.statements, {name}) for used in self._referred(each)}
            self._may_use[name] = self.uses(name).union(read, *map(self.uses, read))
        return self._may_use[name]

    def defined_by(self, name: str) -> set[str]:
        """The names in an answer's own code. It may read a variable without being defined by what computed that."""
        results = [
            each
            for each in self.uses(name) - self._outline.keys()
            if isinstance(made := self.definition(each), Statement) and not _makes_function(made.node)
        ]
        return {used for _, statement in self._reach(name, results) for used in self._referred(statement)}

    def shortcut(self, question: str, forbidden: list[str]) -> str:
        """Where an answer uses something forbidden. What other answers use is their own affair."""
        for source, statement in self._reach(question, self._outline) if forbidden else ():
            effects = statement.effects
            if _is_import(statement):
                continue
            heads = effects.reads | effects.imports.keys()
            imports = source.imports | effects.imports
            used = {_resolve(name, imports) for name in effects.mentions | heads if name.partition(".")[0] in heads}
            for name in forbidden:
                if f"*{name}" in imports:
                    unbound = effects.reads - source.definitions.keys()
                    used |= {name} if unbound & set(slips.exports(name)) else set()
                if any(each == name or each.startswith(f"{name}.") for each in used):
                    return (
                        f"This question asks you not to use `{name}`, and the code at "
                        f"{place(statement.label, statement.line)} does. Write these steps yourself."
                    )
        return ""

    def _reach(self, name: str, avoiding: Iterable[str] = ()) -> Iterator[tuple[Source, Statement]]:
        pending, seen = [name], {name, *avoiding}
        while pending:
            current = pending.pop()
            for source in self._sources:
                if statement := source.last_sound(current):
                    yield source, statement
                    pending += sorted(fresh := self._referred(statement) - seen)
                    seen |= fresh
                    if source is self.main and isinstance(statement.node, ast.FunctionDef):
                        break

    def _referred(self, statement: Statement) -> set[str]:
        dotted = statement.effects.mentions if self.helpers else ()
        modules = self._modules
        inner = {parts[-1] for name in dotted if modules & set(parts := _resolve(name, self.main.imports).split("."))}
        return inner | statement.effects.reads

    @cached_property
    def _modules(self) -> set[str]:
        return {part for helper in self.helpers for part in re.sub(r"\.py$", "", helper.path).split("/")}

    def _needed(self, statements: list[Statement], wanted: set[str]) -> list[Statement]:
        indexes = slicing.needed([each.effects for each in statements], wanted, self._modules)
        return [statements[index] for index in indexes]


def _resolve(name: str, imports: dict[str, str]) -> str:
    head, dot, rest = name.partition(".")
    return imports.get(head, head) + dot + rest


def _makes_function(node: ast.stmt) -> bool:
    is_alias = isinstance(node, ast.Assign) and isinstance(node.value, ast.Name | ast.Lambda)
    return is_alias or isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _is_import(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Import | ast.ImportFrom)
