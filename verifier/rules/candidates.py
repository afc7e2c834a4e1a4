"""The conditions that `prove --suggest` tries, the weakest first. Nothing here is trusted: each is then proved.

As in Alive-Infer, a candidate must be false on every counterexample so far. How weak it is, is judged by the share of
some sample inputs that it admits.
"""

from __future__ import annotations

import itertools
import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.errors import InputError
from verifier.ir import FloatType, IndexType, IntegerType, ShapedType, Type
from verifier.results import Role, Unknown, Witness
from verifier.rules.conditions import Placeholders
from verifier.rules.evaluation import Definitions, Scope
from verifier.rules.instances import Choice, Instance, argument_types, written_types
from verifier.rules.parser import parse_file
from verifier.rules.plain import chosen_at
from verifier.rules.syntax import Node, Rule, Variant
from verifier.rules.values import AnyConstant, Datum, Misuse, is_fixed, show
from verifier.terms import BOOL, Term

SAMPLES, MOST_NUMBERS, MOST_MEMBERS = 128, 8, 10
# A second condition must admit this much more to be worth reading, and a pattern can test a `when`.
PAIR, WHEN = 0.6, 2.0

_OF_INTEGER = (
    "{a} != 0;{a} != -1;fits({a} + 1, {t});fits({a} - 1, {t});{a} >= 0;{a} > 0;{a} <= 0;{a} < 0;"
    "0 <= {a} < width({t});is_power_of_two({a});{a} == 0;{a} == 1"
)
_OF_INTEGERS = (
    "{a} != {b};fits({a} + {b}, {t});fits({a} - {b}, {t});fits({b} - {a}, {t});fits({a} * {b}, {t});"
    "fits({a} + {b}, {t}) and unsigned({a}, {t}) + unsigned({b}, {t}) < 2 ** width({t});"
    "{a} <= {b};{b} <= {a};{a} < {b};{b} < {a};({a} & {b}) == 0;{a} == {b}"
)
_OF_FLOAT = "not is_nan({a});is_finite({a});{a} != 0.0;not is_negative({a});{a} > 0.0"
_FLOATS = (0.0, -0.0, math.nan, math.inf, -math.inf, *(sign * n / 2 for sign in (1, -1) for n in range(1, 13)))


@dataclass(frozen=True)
class Condition:
    text: str
    node: Node
    keyword: str  # `requires` if it speaks of an argument, and otherwise `when`


Candidate = tuple[Condition, ...]


# What the points of one instance have in common: its parameters, the types of its arguments, and each `when`'s truth.
_Shared = tuple[Choice, Mapping[str, Type | None], dict[Condition, bool]]


class _Point:
    """A choice of parameters, and numbers for the arguments."""

    is_typed = True

    def __init__(self, definitions: Definitions, instance: _Shared, witness: Witness) -> None:
        self._definitions, self._witness, self._is_poisoned = definitions, witness, False
        chosen, self._types, self._known = instance
        self._chosen = chosen_at(chosen, witness)
        self._has_constants = any(isinstance(each, AnyConstant) for each in chosen.values())

    def _read(self, name: str, role: Role, position: int | None = None) -> Datum:
        key = Unknown(name, role, position)
        return self._witness.tables.get(key, {}).get((), self._witness.elsewhere.get(key, 0))

    def has(self, name: str) -> bool:
        return name in self._types

    def number(self, name: str) -> Datum:
        self._is_poisoned |= self.poison(name)
        return (float if isinstance(self._types[name], FloatType) else int)(self._read(name, Role.VALUE))

    def poison(self, name: str) -> bool:
        return bool(self._read(name, Role.POISON))

    def dim(self, name: str, position: int) -> int:
        shape = getattr(self._types[name], "shape", ())
        if position >= len(shape):
            raise Misuse(f"{name} has no dimension {position}")
        return int(shape[position] if isinstance(shape[position], int) else self._read(name, Role.SIZE, position))

    def meets(self, condition: Condition) -> bool:
        if condition.keyword == "requires":
            return self._holds(condition.node, self)
        if self._has_constants or condition not in self._known:
            self._known[condition] = self._holds(condition.node, None)
        return self._known[condition]

    def _holds(self, node: Node, arguments: _Point | None) -> bool:
        self._is_poisoned, self._definitions.steps = False, 0
        with suppress(InputError):
            return Scope(self._definitions, self._chosen, arguments).condition(node) is True and not self._is_poisoned
        return False


class Candidates:
    """For one variant. `rule` and `variant` are read anew from a text that holds all the conditions too."""

    def __init__(self, proved: Sequence[Instance], others: Sequence[Instance]) -> None:
        self._instances = [*others, *proved]
        first = others[0]
        texts = [*_of_parameters(proved, others), *first.variant.lets, *_of_numbers(first)]
        self.rule, self.variant, nodes = _with_conditions(first.rule, first.variant, list(dict.fromkeys(texts)))
        self._definitions = replace(
            first.definitions, file=self.rule.file, lets=self.variant.lets, lines=self.rule.lines
        )
        self._conditions = [each for node in nodes if (each := self._condition(node, first))]
        self._excluded = dict.fromkeys(self._conditions, 0)  # a bit for each counterexample
        self._admitted: dict[Condition, int] = {}  # a bit for each sample
        self._counterexamples = 0
        self._shared: dict[Instance, _Shared] = {}
        self._tried: set[Candidate] = set()

    def _condition(self, node: Node, instance: Instance) -> Condition | None:
        arguments = Placeholders(argument_types(instance.rule, instance.scope()))
        for keyword, known in (("when", None), ("requires", arguments)):
            with suppress(InputError):
                value = Scope(replace(self._definitions, steps=0), instance.chosen, known).value(node)
                if isinstance(value, bool) or (isinstance(value, Term) and value.sort is BOOL):
                    return Condition(self.rule.file.quote(node), node, keyword)
        return None

    def _point(self, instance: Instance, witness: Witness) -> _Point:
        if instance not in self._shared:
            self._shared[instance] = instance.chosen, argument_types(instance.rule, instance.scope()), {}
        return _Point(self._definitions, self._shared[instance], witness)

    def exclude(self, instance: Instance, counterexample: Witness, *, by_when: bool) -> None:
        point = self._point(instance, counterexample)
        for each in self._conditions:
            if (each.keyword == "when" or not by_when) and not point.meets(each):
                self._excluded[each] |= 1 << self._counterexamples
        self._counterexamples += 1

    @cached_property
    def _samples(self) -> list[_Point]:
        dice = random.Random(0)
        instances = itertools.islice(itertools.cycle(dice.sample(self._instances, len(self._instances))), 8 * SAMPLES)
        points = (self._point(each, _sample(each, dice)) for each in instances)
        given = [Condition("", each, "when") for each in self.variant.when]
        given += [Condition("", each, "requires") for each in self.variant.requires]
        return list(itertools.islice((each for each in points if all(map(each.meets, given))), SAMPLES))

    def _admits(self, condition: Condition) -> int:
        if condition not in self._admitted:
            self._admitted[condition] = sum(each.meets(condition) << at for at, each in enumerate(self._samples))
        return self._admitted[condition]

    def _weakness(self, candidate: Candidate) -> float:
        count = (self._admits(candidate[0]) & self._admits(candidate[-1])).bit_count()
        return (
            count
            * PAIR ** (len(candidate) - 1 + sum(" or " in each.text for each in candidate))
            * (WHEN if all(each.keyword == "when" for each in candidate) else 1)
        )

    def next(self) -> Candidate | None:
        """The weakest that has not been tried, and is false on every counterexample."""
        everything = (1 << self._counterexamples) - 1
        found: list[Candidate] = [(each,) for each, excluded in self._excluded.items() if excluded == everything]
        partial = [each for each, excluded in self._excluded.items() if 0 < excluded < everything]
        found += [
            (a, b) for a, b in itertools.combinations(partial, 2) if self._excluded[a] | self._excluded[b] == everything
        ]
        best = max((each for each in found if each not in self._tried), key=self._weakness, default=None)
        if best is None or not self._weakness(best):
            return None
        self._tried.add(best)
        return best

    def variant_with(self, candidate: Candidate) -> Variant:
        def added(keyword: str) -> list[Node]:
            return [each.node for each in candidate if each.keyword == keyword]

        variant = self.variant
        return replace(variant, when=variant.when + added("when"), requires=variant.requires + added("requires"))


def _with_conditions(rule: Rule, variant: Variant, texts: Sequence[str]) -> tuple[Rule, Variant, list[Node]]:
    """The conditions are parsed as part of the rule, just as the user would write them."""
    written, clause = rule.file.text, f" requires {', '.join(['True', *texts])}\n"
    at = variant.end - 1
    rules, _ = parse_file(replace(rule.file, text=written[:at] + clause + written[at:]))
    [again] = [each for each in rules if each.name == rule.name]
    [same] = [each for each in again.variants if each.name == variant.name]
    count = len(variant.requires)
    return again, replace(same, requires=same.requires[:count]), same.requires[count + 1 :]


def _spelling(value: Datum) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_spelling, value))}]"
    if isinstance(value, str) and re.fullmatch(r"%\w+(#\d+)?", value, re.ASCII):
        return value
    is_text = isinstance(value, str) or (
        isinstance(value, Type) and not isinstance(value, IndexType | IntegerType | FloatType)
    )
    return f"`{str(value).replace('$', '$$')}`" if is_text else str(value)


def _of_parameters(proved: Sequence[Instance], others: Sequence[Instance]) -> Iterator[str]:
    everything = [each.chosen for each in (*others, *proved)]
    names = [name for name in everything[0] if name[0] != "@" and len({show(each[name]) for each in everything}) > 1]
    types = [name for name in everything[0] if name[0] == "!"]
    yield from (f"{name} {sign} 0" for name in names if type(everything[0][name]) is int for sign in (">=", ">"))
    yield from (f"width({a}) {sign} width({b})" for a, b in itertools.permutations(types, 2) for sign in (">=", ">"))
    yield from (f"{a} {sign} {b}" for a, b in itertools.combinations(names, 2) for sign in ("!=", "=="))
    yield from (f"width({name}) > 1" for name in types)
    tests = []
    for name in names:
        members = list(dict.fromkeys(_spelling(each[name]) for each in everything if is_fixed(each[name])))
        wrong = {_spelling(each.chosen[name]) for each in others}
        if len(members) <= MOST_MEMBERS:
            tests += [
                (name, f"{name} {sign} {member}") for member in members for sign in ("==", "!=")[: len(members) - 1]
            ]
        if 1 < len(right := [each for each in members if each not in wrong]) <= MOST_MEMBERS:
            tests.append((name, f"{name} in [{', '.join(right)}]"))
    yield from (text for _, text in tests)
    if len(tests) <= 3 * MOST_MEMBERS:
        yield from (f"{a} or {b}" for (one, a), (other, b) in itertools.combinations(tests, 2) if one != other)


def _of_numbers(instance: Instance) -> Iterator[str]:
    """Over the arguments, the symbolic constants, and the parameters that are integers."""
    rule, scope = instance.rule, instance.scope()
    types, written = argument_types(rule, scope), written_types(rule, scope)
    integers = {name: written[name] for name, type in types.items() if isinstance(type, IndexType | IntegerType)}
    floats = [name for name, type in types.items() if isinstance(type, FloatType)]
    yield from (f"not is_poison({name})" for name in (*integers, *floats))
    usual = next(iter(integers.values()), "index")
    narrower = [name for name, type in instance.aliases if isinstance(type, IntegerType)]
    fixed = {}
    for parameter in rule.parameters:
        value, call = instance.chosen[parameter.name], parameter.members.children[:1]
        if isinstance(value, AnyConstant) and value.format:
            floats.append(parameter.name)
        elif isinstance(value, AnyConstant):
            fixed[parameter.name] = rule.file.quote(call[0].children[0]) if len(call[0].children) == 1 else usual
        elif type(value) is int:
            fixed[parameter.name] = usual
    for a, b in itertools.combinations(list(fixed)[:MOST_NUMBERS], 2):
        yield from (f"fits({a} {sign} {b}, {each})" for sign in "+-*" for each in narrower)
    numbers = list({**fixed, **integers}.items())[:MOST_NUMBERS]
    for a, t in numbers:
        yield from _OF_INTEGER.format(a=a, t=t).split(";")
        yield from (f"fits({a}, {each})" for each in (*narrower, "i32", "i8") if each != t)
    for (a, t), (b, u) in itertools.combinations(numbers, 2):
        if t == u or a in fixed:
            yield from _OF_INTEGERS.format(a=a, b=b, t=u).split(";")
    for a in floats[:MOST_NUMBERS]:
        yield from _OF_FLOAT.format(a=a).split(";")
    yield from (f"{a} != {b}" for a, b in itertools.combinations(floats[:MOST_NUMBERS], 2))
    shapes = {name: type.shape for name, type in types.items() if isinstance(type, ShapedType)}
    sizes = [f"dim({name}, {at})" for name, shape in shapes.items() for at, dim in enumerate(shape) if dim is None]
    indices = [name for name in integers if isinstance(types[name], IndexType)][:MOST_NUMBERS]
    for at, size in enumerate(sizes[:MOST_NUMBERS]):
        yield from (f"{other} {sign} {size}" for other in (*sizes[:at], *indices) for sign in ("<=", "<", "=="))


def _sample(instance: Instance, dice: random.Random) -> Witness:
    """Mostly small numbers, as real programs have them."""

    def integer(low: int, high: int) -> int:
        small = dice.randint(-4, 9)
        return min(max(dice.choice([small] * 6 + [dice.randint(low, high), dice.choice((low, high))]), low), high)

    values: dict[Unknown, int | float | bool] = {}
    for name, type in argument_types(instance.rule, instance.scope()).items():
        values[Unknown(name, Role.POISON)] = dice.random() < 0.02
        if isinstance(type, IndexType | IntegerType):
            half = 1 << getattr(type, "width", instance.definitions.index_width) >> 1
            values[Unknown(name)] = integer(-half, max(half - 1, 0))
        elif isinstance(type, ShapedType):
            values |= {Unknown(name, Role.SIZE, at): dice.randint(1, 4) for at in range(type.rank)}
        else:
            values[Unknown(name)] = dice.choice(_FLOATS)
    for name, value in instance.chosen.items():
        if isinstance(value, AnyConstant):
            values[Unknown(f"${name}")] = (
                dice.choice(_FLOATS) if value.format else integer(int(value.low), int(value.high))
            )
    return Witness({key: {(): value} for key, value in values.items()})
