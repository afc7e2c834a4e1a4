"""One instance of a rule: two functions as text, and the pair that the engine checks."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from verifier.errors import InputError, LocatedError, Location
from verifier.ir import FunctionType, Module, Type
from verifier.options import Options
from verifier.proving import Pair
from verifier.rules.conditions import preconditions, requirement, residue
from verifier.rules.evaluation import Definitions, Scope
from verifier.rules.symbolic import MARKER, Spliced, attach, require_places, with_placeholders
from verifier.rules.syntax import Node, Rule, RuleFile, Variant, line_starts
from verifier.rules.values import Datum, Origin, Text, show
from verifier.semantics import Dialects

Choice = Mapping[str, Datum]  # a value for each parameter; a function parameter's is its type
_ARGUMENT = re.compile(r"(%[\w$.-]+)\s*:\s*([!\w.]*(?:<[^%]*?>(?=\s*(?:,\s*%|\)|\{)))?)")


def shown(chosen: Choice) -> dict[str, str]:
    return {name: show(value) for name, value in chosen.items() if name[0] != "@"}


def explained(message: str, chosen: Choice) -> str:
    parameters = ", ".join(f"{name} = {value}" for name, value in shown(chosen).items())
    return f"{message} (with {parameters})" if parameters else message


@contextmanager
def blaming(chosen: Choice) -> Iterator[None]:
    """Errors name the parameters."""
    try:
        yield
    except InputError as error:
        raise InputError(explained(error.message, chosen), error.location) from None


def module_text(rule: Rule, scope: Scope, body: Node, prologue: str = "") -> Text:
    parts = [scope.text(line) for line in rule.lines]
    for parameter in rule.parameters:
        if isinstance(type := scope.chosen[parameter.name], FunctionType) and parameter.name[0] == "@":
            parts.append(Text.at(f"func.func private {parameter.name}{type}\n", parameter.members.start))
    head = Text.at(f"func.func @{rule.function_name}", body.start)
    ops = scope.text(replace(body, start=body.start + 1))
    return Text.of([*parts, head, scope.text(rule.signature), Text.at("{" + prologue, body.start), ops])


def written_types(rule: Rule, scope: Scope) -> dict[str, str]:
    """Of the arguments, by name."""
    return dict(_ARGUMENT.findall(re.sub(r"//.*", "", scope.text(rule.signature))))


def argument_types(rule: Rule, scope: Scope) -> dict[str, Type | None]:
    """By name. A type that cannot be read is left to the parser of MLIR to report."""
    types: dict[str, Type | None] = {}
    for name, written in written_types(rule, scope).items():
        types[name] = None
        with suppress(InputError):
            types[name] = scope.type(written, rule.signature)
    return types


class Symbolic(NamedTuple):
    """One side of an instance that has terms in its text."""

    module: Module
    text: Text
    spliced: Spliced
    types: dict[int, Type]  # of the constant at each marker's offset


@dataclass(frozen=True, eq=False)
class Instance:
    rule: Rule
    variant: Variant
    definitions: Definitions
    chosen: Choice
    source: Text  # a module, in which the type parameters are free aliases
    target: Text
    undecided: tuple[Node, ...] = ()  # the conditions of `when` that are left to the solver
    conditions: tuple[object, ...] = ()  # equal for instances whose `when` and `requires` say the same
    computed: tuple[tuple[str, Type], ...] = ()  # the aliases of the types with computed extents

    def scope(self) -> Scope:
        return Scope(replace(self.definitions, steps=0), self.chosen)

    @property
    def aliases(self) -> tuple[tuple[str, Type], ...]:
        return (*((name, value) for name, value in self.chosen.items() if name[0] == "!"), *self.computed)

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(name for name in self.chosen if name[0] == "@")

    @property
    def claim(self) -> Hashable:
        """Instances with the same claim get the same verdict."""
        return self.rule, self.variant.target, self.source, self.target, self.aliases, self.conditions

    def options(self, given: Options) -> Options:
        """A rule applies in any context, so its arguments may be poison."""
        return replace(given, poison_inputs=True, pure=(*given.pure, *(name[1:] for name in self.functions)))

    def module(self, text: Text, options: Options) -> Module:
        """The source or the target, with locations in the rule file."""
        if MARKER.search(text):
            return self.symbolic(self.rule.source if text is self.source else self.variant.target, options).module
        with blaming(self.chosen):
            return _parse(self.rule.file, text, text.origins, self.aliases, options.encodings)

    def with_prologue(self, ops: str, options: Options) -> Module:
        """The source, with some ops before all its own."""
        return self.symbolic(self.rule.source, options, ops).module

    def symbolic(self, body: Node, options: Options, prologue: str = "") -> Symbolic:
        """One side, expanded anew, as terms do not travel between processes."""
        scope = self.scope()
        text = module_text(self.rule, scope, body, prologue)
        aliases = {**dict(self.aliases), **scope.computed}
        with blaming(self.chosen):
            require_places(self.rule.file, text)
            module, types = _read(self.rule.file, text, aliases, options.encodings, scope.spliced)
        return Symbolic(module, text, scope.spliced, types)

    def pair(self, options: Options) -> Pair:
        rule, variant, name = self.rule, self.variant, self.rule.function_name
        source, target = self.module(self.source, options), self.module(self.target, options)
        requires = [
            make(text, node, self.definitions, self.chosen)
            for make, nodes in ((residue, list(self.undecided)), (requirement, variant.requires))
            for text, node in zip(rule.spell_out(variant, nodes), nodes, strict=True)
        ]
        return Pair(source, target, name, name, (*requires, *preconditions(options.assume)))


@lru_cache(maxsize=16)
def _parse(
    file: RuleFile,
    text: Text,
    origins: tuple[Origin, ...],  # for the cache, as equal texts may come from different places
    aliases: tuple[tuple[str, Type], ...],
    encodings: tuple[str, ...],
) -> Module:
    return _read(file, text, dict(aliases), encodings, {})[0]


def _read(
    file: RuleFile, text: Text, aliases: dict[str, Type], encodings: tuple[str, ...], spliced: Spliced
) -> tuple[Module, dict[int, Type]]:
    starts = line_starts(text)

    def in_rule(location: Location) -> Location:
        own = location.file == file.name and location.line <= len(starts)
        return file.location(text.origin(starts[location.line - 1] + location.column - 1)) if own else location

    try:
        module = Dialects.load(encodings).parse(with_placeholders(str(text), spliced), file.name, aliases=aliases)
    except LocatedError as error:
        error.location = error.location and in_rule(error.location)
        raise
    types = attach(module, text, spliced, in_rule) if spliced else {}
    for op in module.op.walk():
        op.location = in_rule(op.location)
        if op.unread and op.unread.problem.location:
            op.unread.problem.location = in_rule(op.unread.problem.location)
    return module, types
