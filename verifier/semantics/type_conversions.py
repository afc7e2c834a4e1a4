"""Which representations lead from a type of the source to types of the target, and casts that follow one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from verifier.ir import (
    IndexType,
    IntegerType,
    MemRefType,
    ShapedType,
    StructType,
    TensorType,
    Type,
    UnrankedType,
    VectorType,
)
from verifier.semantics.environment import Environment
from verifier.semantics.layouts import strided_layout, strides_and_offset
from verifier.semantics.mapped_layouts import normalised
from verifier.semantics.representations import (
    BarePointer,
    Copied,
    Descriptor,
    Fields,
    Flat,
    Halves,
    HalvesInMemory,
    InBuffer,
    Normalised,
    Packed,
    Representation,
    Signless,
    Supplier,
    UnrankedDescriptor,
    Widened,
    is_same_vector,
    lanes_of,
    signless,
)
from verifier.semantics.values import (
    same_index,
)
from verifier.semantics.views import POINTER, MemRef
from verifier.terms import Term, all_of, any_of

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution


def representations(env: Environment, source: Type, following: Sequence[Type]) -> Iterator[Representation]:
    """Each way in which the first few of some types of the target could hold a value of `source`."""
    if not following:
        return
    first = following[0]
    if first == source:
        yield Representation(source, (first,))
    elif isinstance(source, TensorType) and source.encoding is None:
        is_alike = isinstance(first, MemRefType) and first.element == source.element and _may_agree(first, source)
        for inner in representations(env, first if is_alike else MemRefType(source.shape, source.element), following):
            if not isinstance(inner, Copied):  # nothing would check what the target does to the copy
                yield InBuffer(source, inner.targets, inner)
    elif isinstance(source, UnrankedType) and source.kind == "tensor":
        for inner in representations(env, UnrankedType("memref", source.element), following):
            yield InBuffer(source, inner.targets, inner)
    elif isinstance(first, UnrankedType):
        return
    elif isinstance(source, UnrankedType):
        fields = [IntegerType(env.options.index_width), POINTER]
        for held in (following[:1], following[:2]):
            is_plain = not any(isinstance(each, UnrankedType) for each in held)
            if is_plain and [leaf for each in held for leaf in _leaves(env, each)] == fields:
                yield UnrankedDescriptor(source, tuple(held))
                break
    elif isinstance(source, MemRefType):
        yield from _of_memref(env, source, following)
    elif kind := _of_plain_value(env, source, first):
        yield kind(source, (first,))


def _may_agree(a: ShapedType, b: ShapedType) -> bool:
    return a.rank == b.rank and all(x == y or None in (x, y) for x, y in zip(a.shape, b.shape, strict=True))


def _of_two_memrefs(source: MemRefType, target: MemRefType) -> type[Representation] | None:
    old, new = source.element, target.element
    if target.layout is not None or target.space != source.space:
        return None
    if old == new:
        return Normalised if target == (normalised(source) or _addresses(source)) else None
    if source.layout is not None or not isinstance(old, IntegerType):
        return None
    if old.width % 2 == 0 and new == VectorType((2,), IntegerType(old.width // 2)) and target.shape == source.shape:
        return HalvesInMemory
    if not isinstance(new, IntegerType) or old.width >= min(new.width, 9) or new.width % max(old.width, 1):
        return None
    sizes = [dim for dim in source.shape if isinstance(dim, int)]
    count = -(-math.prod(sizes) * old.width // new.width) if len(sizes) == source.rank else None
    return Packed if old.width and target.shape == (count,) * min(source.rank, 1) else None


def _addresses(type: MemRefType) -> MemRefType | None:
    """The list of all the addresses up to the last element's, if the type states them."""
    if not (layout := strided_layout(type)):
        return None
    offset, *numbers = [x for x in (layout.offset, *layout.strides, *type.shape) if isinstance(x, int) and x >= 0] or [
        0
    ]
    if len(numbers) < 2 * type.rank or layout.offset is None:
        return None
    last = offset + sum((size - 1) * stride for stride, size in zip(numbers, numbers[type.rank :], strict=False))
    return MemRefType((last + 1,), type.element, None, type.space)


def _of_memref(env: Environment, source: MemRefType, following: Sequence[Type]) -> Iterator[Representation]:
    if isinstance(following[0], MemRefType):
        if kind := _of_two_memrefs(source, following[0]):
            yield kind(source, (following[0],))
        return
    layout = strided_layout(source)
    fields = [POINTER, POINTER, *[IntegerType(env.options.index_width)] * (1 + 2 * source.rank)]
    if _leaves(env, following[0]) == fields:
        yield Descriptor(source, (following[0],))
    if env.model(following[0]) == POINTER:
        if [env.model(type) for type in following[: len(fields)]] == fields:
            yield Descriptor(source, tuple(following[: len(fields)]))
        if None not in (*source.shape, *((layout.offset, *layout.strides) if layout else ())):
            yield BarePointer(source, (following[0],))


def _of_plain_value(env: Environment, source: Type, target: Type) -> type[Representation] | None:
    if isinstance(target, MemRefType | TensorType) or isinstance(source, TensorType):
        return None
    if not isinstance(target, VectorType) and is_same_vector(env, source, target):
        return Fields
    (shape, element), (new_shape, new_element) = lanes_of(source), lanes_of(target)
    is_fixed = not any(isinstance(each, VectorType) and each.scalable for each in (source, target))
    is_like = replace(source, element=new_element) == target if isinstance(source, VectorType) else new_shape is None
    if is_like and signless(env, element) == new_element:
        return Signless
    if isinstance(element, IntegerType) and isinstance(new_element, IntegerType):
        if is_like and element.width < 8 <= new_element.width:
            return Widened
        if is_fixed and new_shape == (*(shape or ()), 2) and element == IntegerType(2 * new_element.width):
            return Halves
    if not is_fixed:
        return None
    if shape is not None and new_shape == (math.prod(shape),) and signless(env, element) == new_element:
        return Flat
    is_composite = isinstance(env.model(source), VectorType | StructType) and env.model(source) != POINTER
    if is_composite and isinstance(env.model(target), StructType):
        return Fields if [signless(env, x) for x in _leaves(env, source)] == _leaves(env, target) else None
    return None


def _leaves(env: Environment, type: Type) -> list[Type]:
    """The scalars and pointers that make up a type."""
    model = env.model(type)
    if isinstance(model, VectorType) and not model.scalable:
        return _leaves(env, model.element) * math.prod(model.shape)
    if isinstance(model, StructType) and model != POINTER:
        return [leaf for field in model.fields for leaf in _leaves(env, field)]
    return [model]


def converted(run: Execution, values: Sequence[Any], sources: Sequence[Type], targets: Sequence[Type]) -> Any:
    """A cast from a value to its representation or back, as a list. None unless just one that loses nothing fits."""

    def fitting(one: Sequence[Type], several: Sequence[Type]) -> Representation | None:
        found = representations(run.env, one[0], several) if len(one) == 1 else ()
        is_one_lane = any(lanes_of(each)[0] == () for each in one)  # LLVM has no vector without dimensions
        exact = (Signless, Fields, Descriptor, UnrankedDescriptor, *[Flat] * is_one_lane)
        return next((each for each in found if each.targets == tuple(several) and isinstance(each, exact)), None)

    if lowering := fitting(sources, targets):
        return lowering.lower(run, values[0], Supplier(run.op.name))
    if (lifting := fitting(targets, sources)) is None:
        return None
    value = lifting.lift(run, values)
    if isinstance(lifting.source, MemRefType):
        run.assume(value.poison | _fits(run, value, lifting.source), "a descriptor agrees with its memref's type")
    return [value]


def _fits(run: Execution, view: MemRef, type: MemRefType) -> Term:
    """A lowering reads some sizes, strides and offsets from the type, and others from the descriptor."""
    shape = run.shape(type, [size for size, dim in zip(view.shape, type.shape, strict=True) if dim is None])
    strides, offset = strides_and_offset(type, shape, lambda at, _: view.offset if at is None else view.strides[at])
    steps = zip(shape, view.strides, strides, strict=True)
    is_alike = all_of((size <= 1) | (own == run.wrap(stated, IndexType())) for size, own, stated in steps)
    return same_index(view.shape, shape) & (any_of(size <= 0 for size in shape) | (is_alike & (view.offset == offset)))
