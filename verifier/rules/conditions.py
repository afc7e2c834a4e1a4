"""Conditions as the engine takes them: `requires`, --assume, and what is left of a `when` for the solver."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache

from verifier.errors import InputError, Unsupported
from verifier.ir import I1, FloatType, IndexType, IntegerType, Type, extent_term
from verifier.options import Options
from verifier.rules.arithmetic import is_float
from verifier.rules.evaluation import Definitions, Scope, suggestion
from verifier.rules.parser import parse_expression
from verifier.rules.symbolic import in_run
from verifier.rules.syntax import Node, RuleFile
from verifier.rules.values import AnyConstant, Datum, Misuse, extents_of
from verifier.semantics import Scalar, Value
from verifier.semantics.entry import Precondition
from verifier.semantics.environment import Environment
from verifier.semantics.values import Struct
from verifier.terms import BOOL, FORMATS, TRUE, Term, all_of, lift, postorder, substitute, symbol, variable


class Placeholders:
    """Arguments known only by name, and perhaps by type, to try a condition out. None stands for any name."""

    def __init__(self, types: Mapping[str, Type | None] | None) -> None:
        self._types, self.is_typed = types, types is not None
        self.uses: set[tuple[str, str | int]] = set()  # of an argument's value, its poison, or a dimension

    def has(self, name: str) -> bool:
        return self._types is None or name in self._types

    def _type(self, name: str) -> Type | None:
        return self._types[name] if self._types else None

    def number(self, name: str) -> Term:
        type = self._type(name) or I1
        self.uses.add((str(name), "value"))
        if isinstance(type, FloatType) and type.name in FORMATS:
            return symbol(str(name), FORMATS[type.name])()
        if not isinstance(type, IndexType | IntegerType):
            raise Misuse(f"{name} is not an integer or an IEEE float")
        return variable(str(name))

    def poison(self, name: str) -> Term:
        if not isinstance(self._type(name) or I1, IndexType | IntegerType | FloatType):
            raise Misuse(f"{name} is not an integer or a float")
        self.uses.add((str(name), "poison"))
        return symbol(f"is_poison({name})", BOOL)()

    def dim(self, name: str, position: int) -> Term:
        if (type := self._type(name)) and not 0 <= position < getattr(type, "rank", 0):
            raise Misuse(f"{name} has no dimension {position}")
        self.uses.add((str(name), position))
        return variable(f"dim({name}, {position})")

    @property
    def mentioned(self) -> set[str]:
        return {name for name, _ in self.uses}


class _Actual:
    """The arguments of a run."""

    is_typed = True

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = values
        self._read: dict[str, Term] = {}  # whether each is poison
        self._asked: set[str] = set()

    def has(self, name: str) -> bool:
        return name in self._values

    def _scalar(self, name: str) -> Scalar:
        value = self._values[name]
        if not isinstance(value, Scalar) or isinstance(value, Struct):
            raise Misuse(f"{name} is not an integer or a float")
        return value

    def number(self, name: str) -> Term:
        self._read[name] = self._scalar(name).poison
        return self._scalar(name).bits

    def poison(self, name: str) -> Term:
        self._asked.add(name)
        return self._scalar(name).poison

    def dim(self, name: str, position: int) -> Term:
        value = self._values[name]
        if isinstance(value, Scalar) or not 0 <= position < len(value.shape):
            raise Misuse(f"{name} has no dimension {position}")
        return value.shape[position]

    def not_poison(self) -> list[Term]:
        """Reading a value demands that it is not poison, unless the condition itself asks."""
        return [~poison for name, poison in self._read.items() if name not in self._asked]


def requirement(text: str, node: Node, definitions: Definitions, chosen: Mapping[str, Datum]) -> Precondition:
    def holds(env: Environment, values: Mapping[str, Value]) -> Term:
        arguments = _Actual(values)
        fresh = replace(definitions, index_width=env.options.index_width, steps=0)
        truth = lift(Scope(fresh, chosen, arguments).condition(node))
        return all_of([_with_parameters(env, truth, chosen), *arguments.not_poison()])

    return Precondition(text, holds)


def residue(text: str, node: Node, definitions: Definitions, chosen: Mapping[str, Datum]) -> Precondition:
    """A `when` over what is symbolic. Where it fails, the pattern does not apply, so the target may be ill-typed."""

    def truth() -> Term:
        return lift(Scope(replace(definitions, steps=0), chosen).condition(node))

    # The check of types knows integers only, and no type depends on a float.
    has_floats = any(map(is_float, postorder([truth()])))
    return Precondition(text, lambda env, _: _with_parameters(env, truth(), chosen), excuses_invalid_ir=not has_floats)


def _with_parameters(env: Environment, term: Term, chosen: Mapping[str, Datum]) -> Term:
    """In a replay, extents and symbolic constants are numbers."""
    own = [value.term(name) for name, value in chosen.items() if isinstance(value, AnyConstant)]
    own += [extent_term(extent) for value in chosen.values() for extent in extents_of(value)]
    changed = {each.data: in_run(each, env) for each in own if each.op == "apply"}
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
