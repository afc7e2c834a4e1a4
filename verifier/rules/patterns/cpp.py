"""The few forms of C++ predicates whose meaning is certain. All else is reported as not understood."""

from __future__ import annotations

import re
from collections.abc import Mapping

from verifier.ir import (
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    OpaqueType,
    ShapedType,
    TensorType,
    Type,
    VectorType,
    element_of,
    parse_type,
)
from verifier.rules.arithmetic import ORDERS

COMPARISON = r"==|!=|<=|>=|<|>"
_CLASSES: dict[str, type | tuple[type, ...]] = {
    "IntegerType": IntegerType,
    "IndexType": IndexType,
    "FloatType": FloatType,
    "ShapedType": ShapedType,
    "VectorType": VectorType,
    "FixedVectorType": VectorType,
    "TensorType": TensorType,
    "RankedTensorType": TensorType,
    "MemRefType": MemRefType,
    "BaseMemRefType": MemRefType,
    "UnrankedTensorType": (),
    "UnrankedMemRefType": (),
}
_METHODS: dict[str, type | tuple[type, ...]] = {
    "isIndex": IndexType,
    "isFloat": FloatType,
    "hasRank": ShapedType,
    "hasTrait<ValueSemantics>": (VectorType, TensorType),
    **dict.fromkeys(("isInteger", "isSignlessInteger"), IntegerType),
    **dict.fromkeys(("isSignedInteger", "isUnsignedInteger", "isScalable"), ()),
    **dict.fromkeys(("isIntOrIndex", "isSignlessIntOrIndex"), (IntegerType, IndexType)),
    **dict.fromkeys(("isIntOrFloat", "isSignlessIntOrFloat"), (IntegerType, FloatType)),
    **dict.fromkeys(("isIntOrIndexOrFloat", "isSignlessIntOrIndexOrFloat"), (IntegerType, IndexType, FloatType)),
}


def normal(code: str) -> str:
    """Without comments, spaces and the namespaces of LLVM and MLIR, and with one spelling for the tests of uses."""
    code = re.sub(r"//.*|/\*(?s:.*?)\*/", "", code)
    code = re.sub(r"\s+", "", re.sub(r"(?<![\w:])(::)?(mlir|llvm)::", "", code))
    return re.sub(r"->(?=use_empty|hasOneUse)", ".", code).replace(".getUses().empty()", ".use_empty()")


def _outermost(code: str) -> str:
    """With all that is inside brackets blanked."""
    depth, kept = 0, []
    for each in code:
        depth -= each in ")}"
        kept.append(" " if depth else each)
        depth += each in "({"
    return "".join(kept)


def split(code: str) -> tuple[str, list[str]]:
    """The outermost connective, which is `||`, `&&`, `!` or none, and its operands."""
    while re.fullmatch(r"\( *\)", outer := _outermost(code)):
        code = code[1:-1]
    if re.search(r"[?,;]", re.sub(r"<[\w,]*>", "", outer)):
        return "", [code]
    for sign in ("||", "&&"):
        if cuts := [found.start() for found in re.finditer(re.escape(sign), outer)]:
            return sign, [code[start + 2 : end] for start, end in zip([-2, *cuts], [*cuts, len(code)], strict=True)]
    is_negation = re.fullmatch(r"![!\w$.() ]*", re.sub(r"<[\w,]*>", "", outer))
    return ("!", [code[1:]]) if is_negation else ("", [code])


def conjuncts(code: str) -> list[str]:
    sign, parts = split(code)
    if sign == "&&":
        return [each for part in parts for each in conjuncts(part)]
    return parts if not sign else [code]


def admits(predicate: str, type: Type) -> bool | None:
    """Whether a predicate over `$_self` holds of a signless, ranked, fixed-size type. None where that is not known."""
    return _truth(predicate, {"$_self": type})


def _truth(code: str, names: Mapping[str, Type]) -> bool | None:
    sign, parts = split(code)
    if not sign:
        return _atom(parts[0], names)
    truths = [_truth(part, names) for part in parts]
    if sign == "!":
        return None if truths[0] is None else not truths[0]
    decisive = sign == "||"
    return decisive if decisive in truths else None if None in truths else not decisive


def _atom(code: str, names: Mapping[str, Type]) -> bool | None:
    if code in ("true", "false"):
        return code == "true"
    if found := re.fullmatch(r"\[\]\(TypeelementType\)\{return(.*);\}\((.*)\)", code):
        element = _type(found[2], names)
        return None if element is None else _truth(found[1], {**names, "elementType": element})
    if found := re.fullmatch(r"isa<([\w,]+)>\((.*)\)", code):
        type = _type(found[2], names)
        return None if type is None else _is_a(type, found[1].split(","))
    if found := re.fullmatch(r"(.*)\.([\w<>]+)\((\d{0,9})\)", code):
        type = _type(found[1], names)
        return None if type is None else _method(type, found[2], found[3])
    if found := re.fullmatch(rf"(.*)\.(getRank|getWidth|getIntOrFloatBitWidth)\(\)({COMPARISON})(\d{{1,9}})", code):
        measure = "rank" if found[2] == "getRank" else "width"
        return _compared(getattr(_type(found[1], names), measure, None), found[3], int(found[4]))
    return None


def _compared(left: int | None, sign: str, right: int) -> bool | None:
    if left is None:
        return None
    return bool(ORDERS[sign](left, right)) if sign in ORDERS else (left == right) == (sign == "==")


def _is_a(type: Type, classes: list[str]) -> bool | None:
    known = [
        isinstance(type, OpaqueType) if name == "ComplexType" else isinstance(type, _CLASSES[name])
        for name in classes
        if name in (*_CLASSES, "ComplexType")
    ]
    return any(known) or (False if len(known) == len(classes) else None)


def _method(type: Type, name: str, width: str) -> bool | None:
    if name in _METHODS:
        return isinstance(type, _METHODS[name]) and (not width or getattr(type, "width", None) == int(width))
    if name in ("isF16", "isBF16", "isTF32", "isF32", "isF64", "isF80", "isF128"):
        return str(type) == name[2:].lower()
    return None not in type.shape if name == "hasStaticShape" and isinstance(type, ShapedType) else None


def _type(code: str, names: Mapping[str, Type]) -> Type | None:
    if found := re.fullmatch(r"(.*)\.getElementType\(\)", code):
        whole = _type(found[1], names)
        if isinstance(whole, OpaqueType):
            return parse_type(whole.body or "", {})
        return whole.element if isinstance(whole, ShapedType) else None
    if found := re.fullmatch(r"(cast<\w+>|getElementTypeOrSelf|)\((.*)\)", code):
        inner = _type(found[2], names)
        return element_of(inner) if inner and found[1].startswith("get") else inner
    return names.get(code)


def built_type(code: str) -> str | None:
    """The type that a call of the builder makes, as MLIR spells it."""
    if found := re.fullmatch(r"\$_builder\.get(I\d+|B?F\d+|Index)Type\(\)", code):
        return found[1].lower()
    found = re.fullmatch(r"\$_builder\.getIntegerType\((\d+)\)", code)
    return found and f"i{found[1]}"


def number(code: str) -> str | None:
    """A literal, in the language of rules."""
    if code in ("true", "false"):
        return "1" if code == "true" else "0"
    found = re.fullmatch(r"(-?(?:0|[1-9]\d{0,30})(?:\.\d+(?:[eE][+-]?\d{1,2})?)?)", code)
    # A float literal is rounded twice on its way to a double, unless it is a short binary fraction.
    found = found or re.fullmatch(r"(-?\d{1,6}\.(?:0|5|25|75|125)0*)f", code)
    return found and found[1]
