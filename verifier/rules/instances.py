"""One instance of a rule: two functions as text, and the pair that the engine checks."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from verifier.errors import InputError, LocatedError, Location
from verifier.ir import Module, Type
from verifier.options import Options
from verifier.proving import Pair
from verifier.rules.conditions import Placeholders, preconditions, requirement, residue
from verifier.rules.evaluation import Definitions, Scope
from verifier.rules.syntax import Node, Rule, RuleFile, Variant, line_starts
from verifier.rules.values import Datum, Origin, Text, show
from verifier.semantics import Dialects

Choice = Mapping[str, Datum]  # a value for each parameter; a function parameter's is its type


def shown(chosen: Choice) -> dict[str, str]:
    return {name: show(value) for name, value in chosen.items() if name[0] != "@"}


def explained(message: str, chosen: Choice) -> str:
    parameters = ", ".join(f"{name} = {value}" for name, value in shown(chosen).items())
    return f"{message} (with {parameters})" if parameters else message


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

    @property
    def aliases(self) -> tuple[tuple[str, Type], ...]:
        return tuple((name, value) for name, value in self.chosen.items() if name[0] == "!")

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
        try:
            return _parse(self.rule.file, text, text.origins, self.aliases, options.encodings)
        except InputError as error:
            raise InputError(explained(error.message, self.chosen), error.location) from None

    def pair(self, options: Options) -> Pair:
        rule, variant, name = self.rule, self.variant, self.rule.function_name
        source, target = self.module(self.source, options), self.module(self.target, options)
        self._check_arguments(source)
        requires = [
            make(text, node, self.definitions, self.chosen)
            for make, nodes in ((residue, list(self.undecided)), (requirement, variant.requires))
            for text, node in zip(rule.spell_out(variant, nodes), nodes, strict=True)
        ]
        return Pair(source, target, name, name, (*requires, *preconditions(options.assume)))

    def _check_arguments(self, source: Module) -> None:
        """Whether `requires` suits the types of the arguments, which only the parser knows."""
        function = source.functions.get(self.rule.function_name)
        if self.variant.requires and function and function.body and not function.problem:
            types = {argument.name: argument.type for argument in function.body.blocks[0].arguments}
            scope = Scope(replace(self.definitions, steps=0), self.chosen, Placeholders(types, types))
            for node in self.variant.requires:
                scope.condition(node)


@lru_cache(maxsize=16)
def _parse(
    file: RuleFile,
    text: Text,
    origins: tuple[Origin, ...],  # for the cache, as equal texts may come from different places
    aliases: tuple[tuple[str, Type], ...],
    encodings: tuple[str, ...],
) -> Module:
    starts = line_starts(text)

    def in_rule(location: Location) -> Location:
        own = location.file == file.name and location.line <= len(starts)
        return file.location(text.origin(starts[location.line - 1] + location.column - 1)) if own else location

    try:
        module = Dialects.load(encodings).parse(str(text), file.name, aliases=dict(aliases))
    except LocatedError as error:
        error.location = error.location and in_rule(error.location)
        raise
    for op in module.op.walk():
        op.location = in_rule(op.location)
        if op.unread and op.unread.problem.location:
            op.unread.problem.location = in_rule(op.unread.problem.location)
    return module
