"""A pattern, as the readers of DRR and PDLL describe it: ops that it matches, conditions, and ops that it creates.

What is not yet known is a placeholder in text: `!?1` for a type, `%?2` for a value, `$?3` for an attribute. Matching
may unify two of them. Creating ops never does, so that a target which does not suit its source is found to be invalid.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from verifier.errors import InputError, Location
from verifier.rules.patterns import cpp, predicates, universe
from verifier.rules.patterns.ods import SAME_ELEMENTS, OpDefinition, Slot
from verifier.rules.patterns.predicates import TypeTest, operand
from verifier.rules.patterns.things import Thing, not_understood, refuse
from verifier.rules.syntax import Native, Node

PLACEHOLDER = re.compile(r"[!%$]\?\d+")
CONSTANT = OpDefinition(
    "arith.constant",
    [Slot("value", "attribute", "true")],
    [Slot("result", "result", "true")],
    [],
    frozenset({"Pure"}),
)
_SCALAR = "$_self.isIntOrIndexOrFloat()"


@dataclass(eq=False)
class Op:
    definition: OpDefinition
    operands: list[Thing]
    attributes: dict[Slot, Thing]
    results: list[Thing]


@dataclass(frozen=True)
class Found:
    """A pattern in a file."""

    name: str | None
    location: Location
    build: Callable[[Builder], None]


@dataclass(eq=False)
class Builder:
    natives: Mapping[str, Native]
    matched: list[Op] = field(default_factory=list)  # the root is the last
    created: list[Op] = field(default_factory=list)
    replacements: list[Thing] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # values that have no use
    hints: dict[str, str] = field(default_factory=dict)  # a name for each placeholder, in the order of their making
    tests: list[TypeTest] = field(default_factory=list)
    values: dict[str, Thing] = field(default_factory=dict)
    parameters: dict[str, Slot | Thing | list[str]] = field(default_factory=dict)  # an attribute, a number, or a set
    definers: dict[str, Op] = field(default_factory=dict)
    _same: dict[str, str] = field(default_factory=dict)

    def _fresh(self, sigil: str, hint: str) -> str:
        self.hints[made := f"{sigil}?{len(self.hints)}"] = hint
        return made

    def resolved(self, text: str) -> str:
        return PLACEHOLDER.sub(
            lambda found: self.resolved(self._same[found[0]]) if found[0] in self._same else found[0], text
        )

    def type(self) -> Thing:
        return Thing("type", self._fresh("!", "T"))

    def value(self, hint: str | None = None, type: str | None = None) -> Thing:
        made = Thing("value", self._fresh("%", hint or "v"), type or self.type().text)
        self.values[made.text] = made
        return made

    def one_of(self, hint: str, members: list[str]) -> str:
        self.parameters[made := self._fresh("$", hint)] = members
        return made

    def attribute(self, op: OpDefinition, slot: Slot, hint: str | None = None) -> Thing:
        """Any that the op allows there."""
        if op.is_constant:
            number = Thing("number", self._fresh("$", hint or "C"), self.type().text)
            self.parameters[number.text] = number
            self.tests.append((number.type, _SCALAR))
            return number
        if slot.kind == "attribute":
            refuse(
                f"the attribute `{slot.name}` of {op.name} is neither a constant's number, an enum nor a flag", op.name
            )
        self.parameters[made := self._fresh("$", hint or slot.name)] = slot
        return Thing("choice", made)

    def unify(self, one: Thing, other: Thing) -> None:
        if one.kind != other.kind:
            raise InputError(f"one symbol stands for a {one.kind} and for a {other.kind}")
        if one.type:
            self.unify(Thing("type", one.type), Thing("type", other.type))
        a, b = (self.resolved(each.exact if each.kind == "number" else each.text) for each in (one, other))
        if a == b:
            return
        for new, old in ((b, a), (a, b)):
            is_like = one.kind != "choice" or old not in self.parameters or self._domain(old) == self._domain(new)
            if PLACEHOLDER.fullmatch(new) and new not in self.definers and new not in old and is_like:
                self._same[new] = old
                return
        if one.kind == "value":
            refuse("two ops of the pattern must be the same op", "one op matched twice")
        self.conditions.append(f"{a} == {b}")

    def _domain(self, parameter: str) -> object:
        slot = self.parameters.get(parameter)
        return (slot.enum and slot.enum.name, slot.is_optional) if isinstance(slot, Slot) else None

    def match(self, op: OpDefinition, operands: list[Thing], attributes: dict[Slot, Thing], hint: str | None) -> Op:
        results = [self.value(hint or op.name.rpartition(".")[2]) for _ in op.results]
        made = self._op(op, operands, attributes, results)
        slots = dict(zip((*op.operands, *op.results), (*operands, *results), strict=True))
        self.tests += [(value.type, slot.predicate) for slot, value in slots.items()]
        groups = [[value for slot, value in slots.items() if slot.name in group] for group in op.same_types]
        for group in groups + [[*attributes.values(), *results]] * op.is_constant:
            for each in group[1:]:
                self.unify(Thing("type", group[0].type), Thing("type", each.type))
        if SAME_ELEMENTS in op.traits:
            first, *others = dict.fromkeys(f"element({self.resolved(each.type)})" for each in slots.values())
            self.conditions += [f"{first} == {each}" for each in others]
        self.matched.append(made)
        return made

    def create(
        self,
        op: OpDefinition,
        operands: list[Thing],
        attributes: dict[Slot, Thing],
        types: Sequence[str],
        fallback: Sequence[str],
    ) -> Op:
        """Without `types`, each result has that which the op implies, or else that of the value which it replaces."""
        if types and len(types) != len(op.results):
            raise InputError(f"{op.name} has {len(op.results)} result(s), and is given {len(types)} type(s)")
        made = self._op(op, operands, attributes, [])
        for at, slot in enumerate(op.results):
            type = types[at] if types else _implied(made, slot) or next(iter(fallback[at:]), None)
            if type is None:
                refuse(f"the result type of the new {op.name} is not given, and does not follow", op.name)
            made.results.append(self.value(f"new_{op.name.rpartition('.')[2]}", type))
        self.definers |= {each.text: made for each in made.results}
        self.created.append(made)
        return made

    def _op(self, op: OpDefinition, operands: list[Thing], attributes: dict[Slot, Thing], results: list[Thing]) -> Op:
        if len(operands) != len(op.operands) or any(each.kind != "value" for each in operands):
            raise InputError(f"{op.name} takes {len(op.operands)} value(s) as its operands")
        for slot, given in attributes.items():
            if op.is_constant and given.kind == "choice":
                refuse(f"the value of {op.name} has no type; a `native` gives one with `->`", op.name)
            if given.kind != ("number" if op.is_constant else "choice") or (slot.kind == "attribute") != op.is_constant:
                refuse(f"this {given.kind} is not understood as `{slot.name}` of {op.name}", op.name)
        if op.is_constant and not attributes:
            raise InputError(f"{op.name} needs a value")
        made = Op(op, operands, attributes, results)
        self.definers |= {each.text: made for each in results}
        return made

    def constrain(self, name: str | None, code: str, things: Sequence[Thing], *, negated: bool = False) -> None:
        """`code` is a C++ predicate over `$0`, `$1` and so on, as `cpp.normal` gives it; empty if it is unknown."""
        if native := self._native(name, code):
            self.conditions.append(f"{'not ' * negated}({self._expanded(native, native.body, things)})")
            return
        mentioned = {int(each) for each in re.findall(r"\$(\d{1,9})", code)}
        if not code or not mentioned <= set(range(len(things))):
            not_understood(name, code)
        for part in cpp.conjuncts(f"!({code})" if negated else code):
            if not self._narrowed(part, things):
                slots = {text: each for text, each in self.parameters.items() if isinstance(each, Slot)}
                found = predicates.condition(part, things, slots) or not_understood(name, code)
                self.tests += found.needs
                # Where C++ skips an operand, the pattern matches types on which that operand has no meaning.
                if not all(map(self._is_implied, found.may_need)):
                    not_understood(name, code)
                self.conditions.append(found.text)

    def _is_implied(self, test: TypeTest) -> bool:
        known = [predicate for type, predicate in self.tests if self.resolved(type) == self.resolved(test[0])]
        return universe.allowed(known) == universe.allowed([*known, test[1]])

    def _narrowed(self, code: str, things: Sequence[Thing]) -> bool:
        """Whether the predicate could be taken into the types, the values or their uses."""
        if found := re.fullmatch(r"\$(\d+)(\.getType\(\))?==\$(\d+)\2?", code):
            sides = [operand(each, things) for each in code.split("==")]
            if sides[0] and sides[1] and sides[0].kind == sides[1].kind:
                self.unify(sides[0], sides[1])
                return True
        if (found := re.fullmatch(r"\$(\d+)\.(use_empty|hasOneUse)\(\)", code)) and things[
            int(found[1])
        ].kind == "value":
            self.unused += [things[int(found[1])].text] * (found[2] == "use_empty")  # other uses change no meaning
            return True
        if found := re.fullmatch(r"all_equal\(\{(.*)\}\)", code):
            types = [each for part in found[1].split(",") if (each := operand(part, things)) and each.kind == "type"]
            if len(types) == found[1].count(",") + 1:
                for each in types[1:]:
                    self.unify(types[0], each)
                return True
        # Only as a conjunct: a value that is not the constant 0 may still be 0.
        found = re.fullmatch(r"matchPattern\(\$(\d+),(\w+)\(\)\)", code)
        if found and found[2] in predicates.MATCHERS and (thing := things[int(found[1])]).type:
            test, types_matched = predicates.MATCHERS[found[2]]
            self.tests.append((thing.type, types_matched))
            self.conditions.append(test.format(n=self._read(thing, found[2]), t=thing.type))
            return True
        if len(mentioned := set(re.findall(r"\$\d+", code))) != 1:
            return code == "true"
        subject = mentioned.pop()
        thing = things[int(subject[1:])]
        code = predicates.on_its_type(code, subject, thing)
        if thing.kind == "choice" or not universe.understands(code):
            return False
        self.tests.append((thing.type or thing.text, code))
        return True

    def call(self, name: str | None, code: str, things: Sequence[Thing]) -> Thing:
        """What a piece of C++ gives, where a pattern creates ops."""
        if native := self._native(name, code):
            text, type = (node and self._expanded(native, node, things) for node in (native.body, native.type))
            if "%?" in f"{text}{type}":
                refuse(f"the meaning of {native.name} depends on a value that is no constant", native.name)
            return Thing("number", f"({text})", type) if type else Thing("choice", f"({text})")
        if thing := operand(code, things):
            return thing
        found = re.fullmatch(r"\$_builder\.get(Integer|Float|Zero|One)Attr\(([^,]*)(?:,(.*))?\)", code)
        if found and (thing := operand(found[2], things)) and thing.kind == "type":
            literal = cpp.number(found[3] or "") if found[1] in ("Integer", "Float") else str(int(found[1] == "One"))
            if literal and (found[1] == "Float" or "." not in literal):
                return Thing("number", literal, thing.text)
        found = re.fullmatch(r"\$_builder\.get(?:(I\d+)Integer|(F\d+)Float|(Index|Bool))Attr\((.*)\)", code)
        if found and (literal := cpp.number(found[4])) and (found[2] or "." not in literal):
            return Thing("number", literal, (found[1] or found[2] or found[3]).lower().replace("bool", "i1"))
        return not_understood(name, code)

    def _native(self, name: str | None, code: str) -> Native | None:
        by_code = (
            each
            for each in self.natives.values()
            if code and cpp.conjuncts(cpp.normal(each.name)) == cpp.conjuncts(code)
        )
        return self.natives.get(name or "") or next(by_code, None)

    def _expanded(self, native: Native, node: Node, things: Sequence[Thing]) -> str:
        """The user's expression, with the pattern's symbols for its arguments."""
        if len(things) != len(native.formals):
            raise native.file.error(f"a pattern gives {native.name} {len(things)} argument(s)", native.start)
        given, written = dict(zip(native.formals, things, strict=True)), native.file.text
        if node.kind == "call" and node.data == "type":
            thing = given.get(node.children[0].data) if len(node.children) == 1 else None
            if not thing or not thing.type:
                raise native.file.error("`type` takes an argument that is a value or a number", node.start)
            return thing.type
        if node.kind == "name" and node.data in given:
            text = self._read(given[node.data], native.name)
            return f"${{{text}}}" if written[node.start] == "$" else text
        if node.kind == "comprehension" and node.data in given:
            raise native.file.error(f"{node.data} is an argument too", node.start)
        parts, start = [], node.start
        for child in sorted(node.children, key=lambda each: each.start):
            parts += [written[start : child.start], self._expanded(native, child, things)]
            start = child.end
        return "".join([*parts, written[start : node.end]])

    def _read(self, thing: Thing, reader: str) -> str:
        """The expression for a symbol's value."""
        if op := self.definers.get(self.resolved(thing.text)):
            if not op.definition.is_constant:
                refuse(f"the meaning of {reader} reads the result of {op.definition.name}", reader)
            [thing] = op.attributes.values()
        elif thing.kind == "value":
            self.tests.append((thing.type, _SCALAR))
        if thing.kind == "number":
            return thing.exact
        return thing.text if PLACEHOLDER.fullmatch(thing.text) else f"({thing.text})"


def _implied(op: Op, result: Slot) -> str | None:
    definition = op.definition
    if definition.is_constant:
        return next(iter(op.attributes.values())).type
    for slot, given in zip(definition.operands, op.operands, strict=True):
        if any(slot.name in group and result.name in group for group in definition.same_types):
            return given.type
    allowed = universe.allowed([result.predicate])
    if len(allowed) == 1:
        return allowed[0]
    scalars = [each for each in allowed if "<" not in each]
    if len(scalars) == 1 and "Elementwise" in definition.traits and op.operands:
        return f"with_element({op.operands[0].type}, {scalars[0]})"
    return None
