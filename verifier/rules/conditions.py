"""Conditions as the engine takes them: `requires`, --assume, and what is left of a `when` for the solver."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache

from verifier.errors import InputError, Unsupported
from verifier.ir import I1, IndexType, IntegerType, TensorType, Type, extent_term
from verifier.options import Options
from verifier.rules.evaluation import Definitions, Scope, suggestion
from verifier.rules.parser import parse_expression
from verifier.rules.syntax import Node, RuleFile
from verifier.rules.values import Datum, Misuse, extents_of
from verifier.semantics import Scalar, Value
from verifier.semantics.entry import Precondition
from verifier.semantics.environment import Environment
from verifier.semantics.layouts import shape_of
from verifier.semantics.values import Struct
from verifier.terms import INT, TRUE, Term, all_of, lift, substitute, variable


class Placeholders:
    """Arguments known only by name, and perhaps by type, to try a condition out. None stands for any name."""

    def __init__(self, names: Collection[str] | None, types: Mapping[str, Type] | None = None) -> None:
        self._names, self._types = names, types or {}
        self.integers: set[str] = set()
        self.dims: set[tuple[str, int]] = set()

    def has(self, name: str) -> bool:
        return self._names is None or name in self._names

    def integer(self, name: str) -> Term:
        if not isinstance(self._types.get(name, I1), IndexType | IntegerType):
            raise Misuse(f"{name} is not an integer")
        self.integers.add(str(name))
        return variable(str(name))

    def dim(self, name: str, position: int) -> Term:
        if name in self._types and not 0 <= position < getattr(self._types[name], "rank", 0):
            raise Misuse(f"{name} has no dimension {position}")
        self.dims.add((str(name), position))
        return variable(f"dim({name}, {position})")

    @property
    def mentioned(self) -> set[str]:
        return self.integers | {name for name, _ in self.dims}


class _Actual:
    """The arguments of a run. Reading one also demands that it is not poison."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = values
        self.not_poison: list[Term] = []

    def has(self, name: str) -> bool:
        return name in self._values

    def integer(self, name: str) -> Term:
        value = self._values[name]
        if not isinstance(value, Scalar) or isinstance(value, Struct) or value.bits.sort is not INT:
            raise Misuse(f"{name} is not an integer")
        self.not_poison.append(~value.poison)
        return value.bits

    def dim(self, name: str, position: int) -> Term:
        value = self._values[name]
        if isinstance(value, Scalar) or not 0 <= position < len(value.shape):
            raise Misuse(f"{name} has no dimension {position}")
        return value.shape[position]


def requirement(text: str, node: Node, definitions: Definitions, chosen: Mapping[str, Datum]) -> Precondition:
    def holds(env: Environment, values: Mapping[str, Value]) -> Term:
        arguments = _Actual(values)
        fresh = replace(definitions, index_width=env.options.index_width, steps=0)
        truth = lift(Scope(fresh, chosen, arguments).condition(node))
        return all_of([_with_extents(env, truth, chosen), *arguments.not_poison])

    return Precondition(text, holds)


def residue(text: str, node: Node, definitions: Definitions, chosen: Mapping[str, Datum]) -> Precondition:
    """A `when` over symbolic extents. Where it fails, the pattern does not apply, so the target may be ill-typed."""

    def holds(env: Environment, values: Mapping[str, Value]) -> Term:
        return _with_extents(env, lift(Scope(replace(definitions, steps=0), chosen).condition(node)), chosen)

    return Precondition(text, holds, excuses_invalid_ir=True)


def _with_extents(env: Environment, term: Term, chosen: Mapping[str, Datum]) -> Term:
    """In a replay, an extent is a constant."""
    extents = tuple({extent: None for value in chosen.values() for extent in extents_of(value)})
    sizes = shape_of(env, TensorType(extents, I1))
    changed = {extent_term(extent).data: size for extent, size in zip(extents, sizes, strict=True)}
    return substitute(term, changed) if changed else term


@cache
def _assumption(text: str) -> tuple[Precondition, frozenset[str]]:
    """With the arguments that it names."""
    file = RuleFile("--assume", text)
    node, definitions, named = parse_expression(file), Definitions(file, Options.index_width), Placeholders(None)
    Scope(definitions, {}, named).condition(node)
    inner = requirement(file.quote(node), node, definitions, {})

    def holds(env: Environment, values: Mapping[str, Value]) -> Term:
        try:
            return inner.holds(env, values) if named.mentioned <= values.keys() else TRUE
        except InputError as error:
            raise Unsupported(f"cannot assume `{inner.text}`: {error.message}", subject="--assume") from None

    return Precondition(inner.text, holds), frozenset(named.mentioned)


def preconditions(texts: Iterable[str]) -> tuple[Precondition, ...]:
    """Conditions in the language of `requires`. Each says nothing of a function that lacks an argument it names."""
    return tuple(_assumption(text)[0] for text in texts)


def require_a_use(texts: Iterable[str], signatures: Collection[Collection[str]]) -> None:
    """A condition that speaks of none of the functions, each given by its arguments' names, is a mistake."""
    for text in texts:
        named = _assumption(text)[1]
        if signatures and not any(named.issubset(each) for each in signatures):
            known = sorted({name for each in signatures for name in each})
            what = f"all of {', '.join(sorted(named))}"
            if unknown := min(named.difference(known), default=None):
                what = f"an argument {unknown}{suggestion(unknown, known)}"
            raise InputError(f"--assume '{text}': no checked function has {what}")
