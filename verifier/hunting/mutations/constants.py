"""Mutations of constants and of attributes."""

from __future__ import annotations

from dataclasses import replace

from verifier.hunting.mutations.draft import Draft, Inapplicable
from verifier.ir import (
    DYNAMIC,
    SEGMENT_SIZES,
    AffineBinary,
    AffineConstant,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseArray,
    DenseElements,
    DialectAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    TensorType,
    Type,
    VectorType,
)

_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "-0.5", "3.0", "0.1", "inf", "-inf", "nan")
_KEYWORDS: dict[str, list[tuple[str, ...]]] = {
    "arith.overflow": [("none", "nsw", "nuw", "nsw, nuw")],
    "arith.fastmath": [("none", "nnan", "ninf", "nsz")],
    "vector.kind": [
        ("add", "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor"),
        ("add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf"),
    ],
}
_MOST_PREDICATES = 16


def _constants(draft: Draft) -> list[Operation]:
    return [op for op in draft.ops() if op.name.endswith(".constant") and op.has("value")]


def constant_to_argument(draft: Draft) -> None:
    value = draft.pick(_constants(draft)).results[0]
    op, at = draft.pick(draft.uses(value))
    op.operands[at] = argument = draft.argument(value.type)
    draft.redirect(value, argument, draft.pick((0, 1)))


def constant_to_edge(draft: Draft) -> None:
    op = draft.pick(_constants(draft))
    old = op.attributes["value"]
    op.attributes["value"] = _nearby(draft, old) if draft.chance(0.3) else _edge(draft, op.type)


def operand_to_constant(draft: Draft) -> None:
    op, at = draft.pick(draft.uses())
    type = op.operands[at].type
    op.operands[at] = draft.constant(_edge(draft, type), type)


def change_attribute(draft: Draft) -> None:
    """Flips a flag or a predicate, or changes one entry of a list or a map."""
    op, name = draft.pick((op, name) for op in draft.ops() for name in op.attributes if name != SEGMENT_SIZES)
    old = op.attributes[name]
    if name == "predicate" and isinstance(old, IntegerAttr):
        op.attributes[name] = replace(old, value=draft.dice.randrange(_MOST_PREDICATES))
    else:
        op.attributes[name] = _nearby(draft, old)


def _edge(draft: Draft, type: Type) -> IntegerAttr | FloatAttr | DenseElements:
    match type:
        case IntegerType() | IndexType():
            width = type.width if isinstance(type, IntegerType) else 64
            least = -(1 << max(width - 1, 0))
            wide = (least, least + 1, -least - 1, width - 1, width, 1 << width // 2)
            return IntegerAttr(draft.pick((0, 1, -1, 2, -2, 3, 4) if draft.chance(0.7) else wide), type)
        case FloatType():
            return FloatAttr(draft.pick(_FLOATS), type)
        case TensorType() | VectorType() if None not in type.shape:
            element = _edge(draft, type.element)
            if not isinstance(element, DenseElements):
                return DenseElements((element,), type)
    raise Inapplicable


def _nearby(draft: Draft, old: Attribute) -> Attribute:
    match old:
        case IntegerAttr(value):
            return replace(old, value=_near(draft, value))
        case DialectAttr(name, body) if name.lstrip("#") in _KEYWORDS:
            family = draft.pick(each for each in _KEYWORDS[name.lstrip("#")] if body in each)
            return replace(old, body=draft.pick(word for word in family if word != body))
        case DenseArray() | ArrayAttr() | DenseElements() | AffineMap():
            field = "results" if isinstance(old, AffineMap) else "values"
            items = list(getattr(old, field))
            at, other = (draft.pick(range(len(items))) for _ in range(2))
            if items[at] != items[other] and DYNAMIC not in (items[at], items[other]) and draft.chance():
                items[at], items[other] = items[other], items[at]
            else:
                items[at] = _nearby_item(draft, items[at])
            return replace(old, **{field: tuple(items)})  # type: ignore[arg-type]
    raise Inapplicable


def _nearby_item(draft: Draft, item: object) -> object:
    match item:
        case int() if item != DYNAMIC:
            return _near(draft, item)
        case AffineConstant(value):
            return AffineConstant(_near(draft, value))
        case AffineBinary():
            side = draft.pick(("left", "right"))
            return replace(item, **{side: _nearby_item(draft, getattr(item, side))})  # type: ignore[arg-type]
        case AffineExpr():
            operator = draft.pick(("+", "*", "mod", "floordiv", "ceildiv"))
            return AffineBinary(operator, item, AffineConstant(draft.pick((1, 2, 3, 4))))
        case Attribute():
            return _nearby(draft, item)
    raise Inapplicable


def _near(draft: Draft, value: int) -> int:
    return draft.pick(each for each in (0, 1, value + 1, value + 1, value - 1, value * 2, -value) if each != value)
