"""A pattern, as the readers of DRR and PDLL describe it: ops that it matches, conditions, and ops that it creates.

What is not yet known is a placeholder in text: `!?1` for a type, `%?2` for a value, `$?3` for an attribute. Matching
may unify two of them. Creating ops never does, so that a target which does not suit its source is found to be invalid.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, NoReturn

from verifier.errors import InputError, Location, Unsupported
from verifier.rules.patterns import cpp, universe
from verifier.rules.patterns.ods import Enum, OpDefinition, Slot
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
_ATTRIBUTE_TESTS = {"IntegerAttr": "{}.isIntOrIndex()", "FloatAttr": "{}.isFloat()", "BoolAttr": "{}.isInteger(1)"}
_INTEGER_TESTS = {
    "isZero": "{n} == 0",
    "isOne": "unsigned({n}, {t}) == 1",
    "isAllOnes": "{n} == -1",
    "isNegative": "{n} < 0",
    "isNonNegative": "{n} >= 0",
    "isStrictlyPositive": "{n} > 0",
    "isPowerOf2": "is_power_of_two(unsigned({n}, {t}))",
}


class Thing(NamedTuple):
    """What a symbol of a pattern stands for."""

    kind: str  # "value", "type", "number", or "choice" for any other attribute
    text: str  # an expression of the rule language
    type: str = ""  # likewise, of a value or a number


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


def refuse(message: str, subject: str) -> NoReturn:
    raise Unsupported(message, subject=subject)


def not_understood(name: str | None, code: str) -> NoReturn:
    what = f"{name}, `{code}`," if name and code else f"`{name or code}`"
    refuse(f"the C++ of {what} is not understood; a `native` definition can give it a meaning", name or code)


def case(enum: Enum, *values: int) -> Thing:
    """One case, or some flags together."""
    value = reduce(operator.or_, values)
    if enum.are_flags:
        return Thing("choice", f"[{', '.join(f'`{each}`' for each in enum.flags if enum.cases[each] & value)}]")
    for name, number in enum.cases.items():
        if number == value:
            return Thing("choice", f"`{name}`")
    refuse(f"{value} is no case of {enum.name}", enum.name)


@dataclass(eq=False)
class Builder:
    natives: Mapping[str, Native]
    matched: list[Op] = field(default_factory=list)  # the root is the last
    created: list[Op] = field(default_factory=list)
    replacements: list[Thing] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # values that have no use
    hints: dict[str, str] = field(default_factory=dict)  # a name for each placeholder, in the order of their making
    tests: list[tuple[str, str]] = field(default_factory=list)  # a type, and a predicate that it meets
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
        a, b = self.resolved(one.text), self.resolved(other.text)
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
                self.conditions.append(self._condition(part, things) or not_understood(name, code))

    def _narrowed(self, code: str, things: Sequence[Thing]) -> bool:
        """Whether the predicate could be taken into the types, the values or their uses."""
        if found := re.fullmatch(r"\$(\d+)(\.getType\(\))?==\$(\d+)\2?", code):
            sides = [self._operand(each, things) for each in code.split("==")]
            if sides[0] and sides[1] and sides[0].kind == sides[1].kind:
                self.unify(sides[0], sides[1])
                return True
        if (found := re.fullmatch(r"\$(\d+)\.(use_empty|hasOneUse)\(\)", code)) and things[
            int(found[1])
        ].kind == "value":
            self.unused += [things[int(found[1])].text] * (found[2] == "use_empty")  # other uses change no meaning
            return True
        if len(mentioned := set(re.findall(r"\$\d+", code))) != 1:
            return code == "true"
        subject = mentioned.pop()
        thing = things[int(subject[1:])]
        code = code.replace(subject, "$_self") if thing.kind == "type" else _of_type(code, subject, thing)
        if thing.kind == "choice" or not universe.understands(code):
            return False
        self.tests.append((thing.type or thing.text, code))
        return True

    def _operand(self, code: str, things: Sequence[Thing]) -> Thing | None:
        if found := re.fullmatch(r"\$(\d+)(\.getType\(\))?", code):
            thing = things[int(found[1])] if int(found[1]) < len(things) else None
            return thing if not (thing and found[2]) else Thing("type", thing.type) if thing.type else None
        if (found := re.fullmatch(r"getElementTypeOrSelf\((.*)\)", code)) and (
            thing := self._operand(found[1], things)
        ):
            return None if thing.kind == "choice" else Thing("type", f"element({thing.type or thing.text})")
        built = cpp.built_type(code)
        return Thing("type", built) if built else None

    def _condition(self, code: str, things: Sequence[Thing]) -> str | None:
        sign, parts = cpp.split(code)
        if sign:
            texts = [self._condition(part, things) for part in parts]
            joined = (" or " if sign == "||" else " and ").join(f"({text})" for text in texts)
            return None if None in texts else "not " * (sign == "!") + joined
        number = r"cast<IntegerAttr>\(\$(\d+)\)"
        compared = rf"{number}\.(?:getInt|getValue\(\)\.getSExtValue)\(\)({cpp.COMPARISON})(-?(?:0|[1-9]\d{{0,17}}))"
        found = re.fullmatch(compared, parts[0]) or re.fullmatch(rf"{number}\.getValue\(\)\.(\w+)\(\)()", parts[0])
        if found and (thing := things[int(found[1])]).kind == "number" and (found[3] or found[2] in _INTEGER_TESTS):
            self.tests.append((thing.type, "$_self.isIntOrIndex()"))  # or the cast would fail
            test = f"{{n}} {found[2]} {found[3]}" if found[3] else _INTEGER_TESTS[found[2]]
            return test.format(
                n=f"wrap({thing.text}, {thing.type})" if "?" not in thing.text else thing.text, t=thing.type
            )
        width = r"\.getIntOrFloatBitWidth\(\)"
        if found := re.fullmatch(rf"(.*){width}({cpp.COMPARISON})(.*){width}", parts[0]):
            a, b = self._operand(found[1], things), self._operand(found[3], things)
            if a and b and a.kind == b.kind == "type":
                for each in (a, b):  # or the call would fail
                    whole = re.fullmatch(r"element\((.*)\)", each.text)
                    subject = "getElementTypeOrSelf($_self)" if whole else "$_self"
                    self.tests.append((whole[1] if whole else each.text, f"{subject}.isIntOrFloat()"))
                return f"width({a.text}) {found[2]} width({b.text})"
        if found := re.fullmatch(r"\$(\d+)\.getValue\(\)(==|!=)(?:\w*::)*(\w+)::(\w+)", parts[0]):
            thing = things[int(found[1])]
            slot = self.parameters.get(thing.text)
            enum = slot.enum if isinstance(slot, Slot) and not slot.is_optional else None
            if enum and enum.name == found[3] and found[4] in enum.symbols:
                return f"{thing.text} {found[2]} {case(enum, enum.symbols[found[4]]).text}"
        if found := re.fullmatch(r"(.*)(==|!=)(.*)", parts[0]):
            a, b = self._operand(found[1], things), self._operand(found[3], things)
            if a and b and a.kind == b.kind and a.kind in ("type", "choice"):
                return f"{a.text} {found[2]} {b.text}"
        return None

    def call(self, name: str | None, code: str, things: Sequence[Thing]) -> Thing:
        """What a piece of C++ gives, where a pattern creates ops."""
        if native := self._native(name, code):
            text, type = (node and self._expanded(native, node, things) for node in (native.body, native.type))
            if "%?" in f"{text}{type}":
                refuse(f"the meaning of {native.name} depends on a value that is no constant", native.name)
            return Thing("number", f"({text})", type) if type else Thing("choice", f"({text})")
        if thing := self._operand(code, things):
            return thing
        found = re.fullmatch(r"\$_builder\.get(Integer|Float|Zero|One)Attr\(([^,]*)(?:,(.*))?\)", code)
        if found and (thing := self._operand(found[2], things)) and thing.kind == "type":
            literal = cpp.number(found[3] or "") if found[1] in ("Integer", "Float") else str(int(found[1] == "One"))
            if literal and (found[1] == "Float" or "." not in literal):
                return Thing("number", literal, thing.text)
        found = re.fullmatch(r"\$_builder\.get(?:(I\d+)Integer|(F\d+)Float|(Index|Bool))Attr\((.*)\)", code)
        if found and (literal := cpp.number(found[4])) and (found[2] or "." not in literal):
            return Thing("number", literal, (found[1] or found[2] or found[3]).lower().replace("bool", "i1"))
        not_understood(name, code)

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
            text = self._number(given[node.data], native)
            return f"${{{text}}}" if written[node.start] == "$" else text
        if node.kind == "comprehension" and node.data in given:
            raise native.file.error(f"{node.data} is an argument too", node.start)
        parts, start = [], node.start
        for child in sorted(node.children, key=lambda each: each.start):
            parts += [written[start : child.start], self._expanded(native, child, things)]
            start = child.end
        return "".join([*parts, written[start : node.end]])

    def _number(self, thing: Thing, native: Native) -> str:
        if op := self.definers.get(self.resolved(thing.text)):
            if not op.definition.is_constant:
                refuse(f"the meaning of {native.name} reads the result of {op.definition.name}", native.name)
            [thing] = op.attributes.values()
        return thing.text if PLACEHOLDER.fullmatch(thing.text) else f"({thing.text})"


def _of_type(code: str, subject: str, thing: Thing) -> str:
    """A predicate over a value or a number, as one over its type, in so far as it is one."""
    own = re.escape(subject)
    if thing.kind == "number":
        for name, test in _ATTRIBUTE_TESTS.items():
            code = code.replace(f"isa<{name}>({subject})", test.format("$_self"))
        code = re.sub(rf"cast<\w+Attr>\({own}\)", subject, code.replace(f"isa<TypedAttr>({subject})", "true"))
    return code.replace(f"getElementTypeOrSelf({subject})", "getElementTypeOrSelf($_self)").replace(
        f"{subject}.getType()", "$_self"
    )


def _implied(op: Op, result: Slot) -> str | None:
    definition = op.definition
    if definition.is_constant:
        return next(iter(op.attributes.values())).type
    for slot, operand in zip(definition.operands, op.operands, strict=True):
        if any(slot.name in group and result.name in group for group in definition.same_types):
            return operand.type
    allowed = universe.allowed([result.predicate])
    if len(allowed) == 1:
        return allowed[0]
    scalars = [each for each in allowed if "<" not in each]
    if len(scalars) == 1 and "Elementwise" in definition.traits and op.operands:
        return f"with_element({op.operands[0].type}, {scalars[0]})"
    return None
