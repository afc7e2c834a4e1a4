"""From a rule to its instances."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from verifier.ir import Dim, Extent, FloatType, IndexType, IntegerType
from verifier.rules.conditions import Placeholders
from verifier.rules.evaluation import Definitions, Scope
from verifier.rules.instances import Choice, Instance, argument_types, blaming, module_text
from verifier.rules.limits import MAX_INSTANCES
from verifier.rules.operators import both
from verifier.rules.syntax import Node, Parameter, Rule, Variant
from verifier.rules.values import UNNAMED, AnyConstant, Datum, describe, extents_of, is_fixed
from verifier.terms import FALSE, TRUE, Term, conjuncts, lift, linear_parts


def choices(rule: Rule, index_width: int) -> list[Choice]:
    """Every way to choose the parameters, the last one varying fastest."""
    definitions = Definitions(rule.file, index_width, rule.lets, rule.lines)
    made: list[Choice] = [{}]
    for parameter in rule.parameters:
        earlier, made = made, []
        for chosen in earlier:
            scope = Scope(definitions, chosen)
            with blaming(chosen):
                members = scope.value(parameter.members)
                made += [{**chosen, parameter.name: _taken(rule, scope, parameter, each)} for each in members]
            if len(made) > MAX_INSTANCES:
                message = f"with {parameter.name}, the rule has more than the limit of {MAX_INSTANCES} instances"
                raise rule.file.error(message, parameter.members.start)
        if not made:
            raise rule.file.error(f"the set of {parameter.name} is empty", parameter.members.start)
    return made


def _taken(rule: Rule, scope: Scope, parameter: Parameter, member: Datum) -> Datum:
    name, node = parameter.name, parameter.members
    if name[0] == "!":
        type = scope.type(member, node)
        shape = enumerate(getattr(type, "shape", ()))
        named = tuple(Extent(f"{name[1:]}{at}") if dim == UNNAMED else dim for at, dim in shape)
        if any(isinstance(dim, Extent) and dim.operator for dim in named):
            raise rule.file.error(
                f"a type with computed extents is no parameter; write `{name} = ${{...}}`", node.start
            )
        return replace(type, shape=named) if extents_of(type) else type  # type: ignore[type-var]
    if name[0] == "@":
        if not all(isinstance(type, IndexType | IntegerType | FloatType) for type in member.inputs + member.results):
            raise rule.file.error("a function parameter takes and gives integers, indices and floats", node.start)
    elif not is_fixed(member) and not isinstance(member, AnyConstant):
        raise rule.file.error(f"{name} cannot be {describe(member)}; a symbolic type needs a name like !T", node.start)
    return member


def with_extents(chosen: Choice, size: Callable[[Extent], Dim]) -> Choice:
    def sized(type: Datum) -> Datum:
        return replace(type, shape=tuple(size(dim) if isinstance(dim, Extent) else dim for dim in type.shape))

    return {name: sized(value) if extents_of(value) else value for name, value in chosen.items()}


class Expander:
    """Makes the instances of one variant."""

    def __init__(self, rule: Rule, variant: Variant, index_width: int) -> None:
        self._rule, self._variant = rule, variant
        self._definitions = Definitions(rule.file, index_width, variant.lets, rule.lines, variant.name)

    def instance(self, chosen: Choice) -> Instance | None:
        """None where the pattern does not match."""
        with blaming(chosen):
            while True:
                scope = Scope(self._definitions, chosen)
                if (undecided := self._undecided(scope)) is None:
                    return None
                matches = lift(both(list(undecided.values())))
                if matches is FALSE:
                    return None
                if not (equated := _equation(matches)):
                    return self._built(scope, undecided)
                chosen = with_extents(chosen, lambda extent: equated.get(extent, extent))

    def source(self, chosen: Choice) -> Instance:
        """The instance that leaves the source as it is, whether or not the pattern matches."""
        with blaming(chosen):
            text = module_text(self._rule, Scope(self._definitions, chosen), self._rule.source)
        variant = replace(self._variant, requires=[], target=self._rule.source)
        return Instance(self._rule, variant, self._definitions, chosen, text, text)

    def _undecided(self, scope: Scope) -> dict[Node, Term] | None:
        """The conditions of `when` that rest on something symbolic. Each may rely on those before it."""
        undecided = {}
        for node in self._variant.when:
            truth = lift(scope.condition(node))
            if truth is FALSE:
                return None
            if truth is not TRUE:
                undecided[node] = truth
        return undecided

    def _built(self, scope: Scope, undecided: Mapping[Node, Term]) -> Instance:
        rule, variant = self._rule, self._variant
        source, target = module_text(rule, scope, rule.source), module_text(rule, scope, variant.target)
        conditions: list[object] = [term.id for term in undecided.values()]
        types = argument_types(rule, scope) if variant.requires else {}
        for node in variant.requires:
            arguments = Placeholders(types)
            required = lift(Scope(self._definitions, scope.chosen, arguments).condition(node))
            if required is not TRUE or arguments.uses:
                conditions.append((required.id, frozenset(arguments.uses)))
        return Instance(
            rule,
            variant,
            self._definitions,
            scope.chosen,
            source,
            target,
            tuple(undecided),
            tuple(conditions),
            tuple(scope.computed.items()),
        )


def signature_of(instance: Instance) -> frozenset[str]:
    """The names of the arguments."""
    return frozenset(argument_types(instance.rule, instance.scope()))


def _equation(condition: Term) -> dict[Extent, Dim]:
    """An extent that `condition` equates with an earlier one or with a number, if there is one."""
    for conjunct in conjuncts(condition):
        offset, parts = linear_parts(conjunct.args[0]) if conjunct.op == "is_zero" else (0, {})
        if all(atom.op == "apply" and not atom.data.name.startswith("$") for atom in parts):
            extents = [Extent(name) for name in sorted(atom.data.name for atom in parts)]
            if list(parts.values()) == [1] and offset <= 0:
                return {extents[0]: -offset}
            if sorted(parts.values()) == [-1, 1] and offset == 0:
                return {extents[1]: extents[0]}
    return {}
