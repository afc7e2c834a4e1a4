"""Mutations of types, and detours of a value through another type."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from verifier.hunting.mutations.draft import Draft, Inapplicable
from verifier.ir import (
    INDEX,
    ArrayAttr,
    Attribute,
    DenseArray,
    DenseElements,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    ShapedType,
    SSAValue,
    TensorType,
    Type,
    VectorType,
    element_of,
    floats,
)

_INTEGERS = tuple(map(IntegerType, (1, 8, 8, 16, 32, 64)))
_FLOATS = (FloatType("f16", 16), FloatType("f32", 32), FloatType("f64", 64))


def change_element_type(draft: Draft) -> None:
    old = element_of(draft.pick(draft.values()).type)
    new = _other_element(draft, old)
    _retype(draft, lambda type: _with_element(type, new) if element_of(type) == old else type)


def change_extent(draft: Draft) -> None:
    """Static to dynamic or back, or to another size: in one argument, in one type, or wherever that extent stands."""
    value = draft.pick(value for value in draft.values() if isinstance(value.type, ShapedType) and value.type.rank)
    chosen = value.type
    assert isinstance(chosen, ShapedType)
    at = draft.dice.randrange(chosen.rank)
    old, may_be_dynamic = chosen.shape[at], not isinstance(chosen, VectorType)
    new = None if old is not None and may_be_dynamic and draft.chance(0.6) else draft.pick({1, 2, 3, 4} - {old})
    changed = replace(chosen, shape=(*chosen.shape[:at], new, *chosen.shape[at + 1 :]))

    def everywhere(type: Type) -> Type:
        if not isinstance(type, ShapedType) or (new is None and isinstance(type, VectorType)):
            return type
        return replace(type, shape=tuple(new if dim == old else dim for dim in type.shape))

    if value in draft.entry.arguments and draft.chance(0.3):
        value.type = changed
    elif draft.chance():
        _retype(draft, lambda type: changed if type == chosen else type)
    else:
        _retype(draft, everywhere)
        for op in draft.ops() if isinstance(old, int) and new else ():
            for name, sizes in op.attributes.items():
                if name.endswith(("sizes", "shape")) and isinstance(sizes, DenseArray) and new:
                    op.attributes[name] = replace(sizes, values=tuple(new if n == old else n for n in sizes.values))


def pass_through_cast(draft: Draft) -> None:
    """There and back again, or else from a new argument of the other type."""
    op, at = draft.pick(draft.uses())
    value = op.operands[at]
    type, element = value.type, element_of(value.type)
    if isinstance(type, TensorType | MemRefType) and type.rank:
        flipped = draft.dice.randrange(type.rank)
        dim = None if type.shape[flipped] is not None else draft.pick((1, 2, 4))
        other: Type = replace(type, shape=(*type.shape[:flipped], dim, *type.shape[flipped + 1 :]))
        there = back = f"{_dialect(type)}.cast"
    else:
        other = _with_element(type, _other_element(draft, element))
        there, back = _conversion(draft, element, element_of(other)), _conversion(draft, element_of(other), element)
    between = draft.emit(op, there, value, other) if draft.chance(0.7) else draft.argument(other)
    op.operands[at] = draft.emit(op, back, between, type)


def pass_through_reshape(draft: Draft) -> None:
    """To one dimension and back, or for a value that has only one, to two."""
    op, at = draft.pick((op, at) for op, at in draft.uses() if isinstance(op.operands[at].type, ShapedType))
    value = op.operands[at]
    type = value.type
    assert isinstance(type, ShapedType)
    sizes = [dim for dim in type.shape if isinstance(dim, int)]
    if not sizes or len(sizes) < type.rank:
        raise Inapplicable
    count = math.prod(sizes)
    rows = draft.pick(each for each in (1, 2, 3) if count % each == 0)
    other = replace(type, shape=(count,) if type.rank > 1 else (rows, count // rows))
    op.operands[at] = _reshaped(draft, op, _reshaped(draft, op, value, other), type)


def _reshaped(draft: Draft, anchor: Operation, value: SSAValue, type: ShapedType) -> SSAValue:
    assert isinstance(value.type, ShapedType)
    if isinstance(type, VectorType):
        return draft.emit(anchor, "vector.shape_cast", value, type)
    groups = ArrayAttr((ArrayAttr(tuple(map(IntegerAttr, range(max(type.rank, value.type.rank))))),))
    if type.rank == 1:
        return draft.emit(anchor, f"{_dialect(type)}.collapse_shape", value, type, reassociation=groups)
    shape = DenseArray(tuple(dim for dim in type.shape if isinstance(dim, int)))
    name = f"{_dialect(type)}.expand_shape"
    return draft.emit(anchor, name, value, type, reassociation=groups, static_output_shape=shape)


def _dialect(type: ShapedType) -> str:
    return "tensor" if isinstance(type, TensorType) else "memref"


def _conversion(draft: Draft, old: Type, new: Type) -> str:
    if isinstance(old, FloatType) and isinstance(new, FloatType):
        return "arith.extf" if new.width > old.width else "arith.truncf"
    if isinstance(old, IntegerType) and isinstance(new, IntegerType):
        return draft.pick(("arith.extsi", "arith.extui")) if new.width > old.width else "arith.trunci"
    return draft.pick(("arith.index_cast", "arith.index_castui"))


def _other_element(draft: Draft, old: Type) -> Type:
    if not isinstance(old, IntegerType | IndexType | FloatType):
        raise Inapplicable
    return draft.pick(each for each in (_FLOATS if isinstance(old, FloatType) else (*_INTEGERS, INDEX)) if each != old)


def _with_element(type: Type, element: Type) -> Type:
    return replace(type, element=element) if isinstance(type, ShapedType) else element


def _retype(draft: Draft, change: Callable[[Type], Type]) -> None:
    for value in draft.values():
        value.type = change(value.type)
    for op in draft.ops():
        if op.results and op.has("value"):
            op.attributes["value"] = _converted(op.attributes["value"], op.type)


def _converted(constant: Attribute, type: Type) -> Attribute:
    match constant, type:
        case IntegerAttr(value), _:
            return IntegerAttr(value, type)
        case FloatAttr(int(bits), old), FloatType() if old != type and old in _FLOATS:
            return FloatAttr(repr(floats.decode(bits, old.name)), type)
        case DenseElements(values, old), ShapedType() if old != type and None not in type.shape:
            kept = values if old.shape == type.shape else values[:1]
            return DenseElements(tuple(_converted(each, type.element) for each in kept), type)  # type: ignore[misc]
    return constant
