"""C++ predicates on the symbols of a pattern, as conditions of the rule language."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verifier.rules.patterns import cpp, universe
from verifier.rules.patterns.ods import Slot
from verifier.rules.patterns.things import Thing, named_case

INTEGER, FLOAT = "$_self.isIntOrIndex()", "$_self.isFloat()"
_ATTRIBUTE_TESTS = {"IntegerAttr": INTEGER, "FloatAttr": FLOAT, "BoolAttr": "$_self.isInteger(1)"}
_INTEGER_TESTS = {
    "isZero": "{n} == 0",
    "isOne": "unsigned({n}, {t}) == 1",
    "isAllOnes": "{n} == -1",
    "isNegative": "{n} < 0",
    "isNonNegative": "{n} >= 0",
    "isStrictlyPositive": "{n} > 0",
    "isPowerOf2": "is_power_of_two(unsigned({n}, {t}))",
    "isMinSignedValue": "{n} == -(1 << width({t}) - 1)",
    "isMaxSignedValue": "{n} == (1 << width({t}) - 1) - 1",
}
_FLOAT_TESTS = {
    "isZero": "{n} == 0.0",
    "isPosZero": "{n} == 0.0 and not is_negative({n})",
    "isNegZero": "{n} == 0.0 and is_negative({n})",
    "isNaN": "is_nan({n})",
    "isFinite": "is_finite({n})",
    "isInfinity": "not is_finite({n}) and not is_nan({n})",
}
# MLIR's matchers of constants, each with the types that it matches.
MATCHERS = {
    "m_Zero": (_INTEGER_TESTS["isZero"], INTEGER),
    "m_NonZero": ("{n} != 0", INTEGER),
    "m_One": (_INTEGER_TESTS["isOne"], INTEGER),
    "m_AnyZeroFloat": (_FLOAT_TESTS["isZero"], FLOAT),
    "m_PosZeroFloat": (_FLOAT_TESTS["isPosZero"], FLOAT),
    "m_NegZeroFloat": (_FLOAT_TESTS["isNegZero"], FLOAT),
    "m_OneFloat": ("{n} == 1.0", FLOAT),
}
_INTEGER = r"-?(?:0|[1-9]\d{0,17})"

TypeTest = tuple[str, str]  # a type, and a C++ predicate over `$_self` that it meets


class Condition(NamedTuple):
    """An expression, and the types without which its C++ would crash."""

    text: str
    needs: tuple[TypeTest, ...] = ()
    may_need: tuple[TypeTest, ...] = ()  # likewise, in operands of `&&` and `||` that C++ may skip


def operand(code: str, things: Sequence[Thing]) -> Thing | None:
    """The symbol or the type that a C++ expression gives."""
    if found := re.fullmatch(r"\$(\d{1,9})(\.getType\(\))?", code):
        thing = things[int(found[1])] if int(found[1]) < len(things) else None
        return thing if not (thing and found[2]) else Thing("type", thing.type) if thing.type else None
    if (found := re.fullmatch(r"getElementTypeOrSelf\((.*)\)", code)) and (thing := operand(found[1], things)):
        return None if thing.kind == "choice" else Thing("type", f"element({thing.type or thing.text})")
    if found := re.fullmatch(r"cast<(?:Typed|Integer|Float)Attr>\((\$\d+)\)", code):
        return operand(found[1], things)
    built = cpp.built_type(code)
    return Thing("type", built) if built else None


def on_its_type(code: str, subject: str, thing: Thing) -> str:
    """A predicate over a symbol, as one over its type, in so far as it is one."""
    if thing.kind == "type":
        return code.replace(subject, "$_self")
    if thing.kind == "number":
        for name, test in _ATTRIBUTE_TESTS.items():
            code = code.replace(f"isa<{name}>({subject})", test)
        code = code.replace(f"isa<TypedAttr>({subject})", "true")
        code = re.sub(rf"cast<\w+Attr>\({re.escape(subject)}\)", subject, code)
    code = code.replace(f"getElementTypeOrSelf({subject})", "getElementTypeOrSelf($_self)")
    return code.replace(f"{subject}.getType()", "$_self")


def condition(code: str, things: Sequence[Thing], slots: Mapping[str, Slot]) -> Condition | None:
    """None where it is not understood. `slots` has the attributes that the pattern leaves open."""
    sign, parts = cpp.split(code)
    if not sign:
        return _on_number(parts[0], things) or _on_choice(parts[0], things, slots) or _on_types(parts[0], things)
    found = [each for part in parts if (each := condition(part, things, slots))]
    if len(found) < len(parts):
        return None
    joined = (" or " if sign == "||" else " and ").join(f"({each.text})" for each in found)
    later = tuple(test for each in found[1:] for test in (*each.needs, *each.may_need))
    return Condition("not " * (sign == "!") + joined, found[0].needs, found[0].may_need + later)


def _on_number(code: str, things: Sequence[Thing]) -> Condition | None:
    found = re.fullmatch(r"(?:cast<(Integer|Float)Attr>\(\$(\d+)\)|\$(\d+)(?=\.getInt\())\.(.*)", code)
    if not found or (thing := things[int(found[2] or found[3])]).kind != "number":
        return None
    is_float, rest = found[1] == "Float", found[4]
    test = None
    if method := re.fullmatch(r"getValue\(\)\.(\w+)\(\)", rest):
        test = (_FLOAT_TESTS if is_float else _INTEGER_TESTS).get(method[1])
    elif is_float:
        # Every format holds these exactly. A zero is left out, as its sign would count.
        exactly = re.fullmatch(r"getValue\(\)\.isExactlyValue\((-?(?:[1-9]\d?\.0|0\.5))\)", rest)
        test = exactly and f"{{n}} == {exactly[1]}"
    elif compared := re.fullmatch(rf"(?:getInt|getValue\(\)\.getSExtValue)\(\)({cpp.COMPARISON})({_INTEGER})", rest):
        test = f"{{n}} {compared[1]} {compared[2]}"
    needs = ((thing.type, FLOAT if is_float else INTEGER),)
    return Condition(test.format(n=thing.exact, t=thing.type), needs) if test else None


def _on_choice(code: str, things: Sequence[Thing], slots: Mapping[str, Slot]) -> Condition | None:
    found = re.search(r"\$(\d+)", code)
    if not found or (slot := slots.get(text := things[int(found[1])].text)) is None:
        return None
    code, enum = code.replace(found[0], "$_self", 1), slot.enum
    if code in ("$_self", "$_self!=nullptr", "$_self==nullptr"):
        if enum and (enum.are_flags or not slot.is_optional):
            return None
        return Condition("not " * ("==" in code) + (f"{text} != {universe.ABSENT}" if enum else text))
    if not enum or slot.is_optional:
        return None
    if (found := re.fullmatch(r"\$_self\.getValue\(\)(==|!=)([\w:]+)", code)) and (given := named_case(enum, found[2])):
        return Condition(f"{text} {found[1]} {given.text}")
    found = re.fullmatch(r"bitEnumContains(All|Any)\(\$_self\.getValue\(\),(.*)\)", code)
    if found and enum.are_flags and (given := named_case(enum, found[2])):
        return Condition(f"len({text} & {given.text}) " + (f"== len({given.text})" if found[1] == "All" else "> 0"))
    return None


def _on_types(code: str, things: Sequence[Thing]) -> Condition | None:
    width = r"\.getIntOrFloatBitWidth\(\)"
    if found := re.fullmatch(rf"(.*){width}({cpp.COMPARISON})(?:(.*){width}|(0|[1-9]\d{{0,8}}))", code):
        sides = [operand(each, things) for each in (found[1], found[3]) if each is not None]
        types = [each.text for each in sides if each and each.kind == "type"]
        if len(types) == len(sides):
            right = found[4] or f"width({types[1]})"
            return Condition(f"width({types[0]}) {found[2]} {right}", tuple(map(_has_a_width, types)))
    if found := re.fullmatch(r"(.*)(==|!=)(.*)", code):
        a, b = operand(found[1], things), operand(found[3], things)
        if a and b and a.kind == b.kind and a.kind in ("type", "choice"):
            return Condition(f"{a.text} {found[2]} {b.text}")
    return None


def _has_a_width(type: str) -> TypeTest:
    whole = re.fullmatch(r"element\((.*)\)", type)
    return (whole[1], "getElementTypeOrSelf($_self).isIntOrFloat()") if whole else (type, "$_self.isIntOrFloat()")
