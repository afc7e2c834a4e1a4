"""The ways in which a target may hold a value of one of the source's types. A calling convention is made of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from verifier.ir import IndexType, IntegerType, MemRefType, StructType, TensorType, Type, VectorType
from verifier.semantics.environment import Environment
from verifier.semantics.layouts import strided_layout, strides_and_offset
from verifier.semantics.values import Index, Scalar, Struct, Tensor, delinearize, linearize, select_scalar
from verifier.semantics.views import POINTER, MemRef, Origin, Pointer
from verifier.terms import any_of, signed, unsigned

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution


@dataclass(frozen=True)
class Supplier:
    """Who hands a value to the target. What the source's value leaves open is an unknown of this name."""

    name: str
    args: Index = ()
    origin: Origin = Origin.LENT  # of a buffer that is made for it
    writable: bool = True


@dataclass(frozen=True)
class Representation:
    """A value of type `source`, held in values of the types `targets`. As it stands here, the bits are the same."""

    source: Type
    targets: tuple[Type, ...]

    name: ClassVar[str] = ""  # as `--convention` takes it
    text: ClassVar[str] = ""  # as a result lists it

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        """The target's values for one of the source's."""
        return [value]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        """The source's value that the target's stand for."""
        return values[0]

    def chain(self) -> list[Representation]:
        """It, and those that it is built on."""
        return [self]


class Dropped(Representation):
    name, text = "dead-arguments", "the arguments that the target lacks are not passed"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        return []


class Signless(Representation):
    name, text = "index", "index, and a signed or unsigned integer, is the signless integer of its width"


class Fields(Representation):
    name, text = "structs", "a vector or a complex number is a struct or an array of its elements, in order"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        return [_rebuilt(run, self.targets[0], value.parts)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        return _rebuilt(run, self.source, values[0].parts)


class Flat(Representation):
    name, text = "flat-vectors", "a vector is flattened in row-major order"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        return [Tensor(run.shape(self.targets[0]), lambda at: value.at(delinearize(at[0], value.shape)))]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        shape = run.shape(self.source)
        return Tensor(shape, lambda at: values[0].at([linearize(at, shape)]))


class Halves(Representation):
    name, text = "wide-integers", "a wide integer is a vector of its two halves, the low one first"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        width = _width(self.targets[0])

        def half(at: Index) -> Scalar:
            whole = value.at(at[:-1]) if isinstance(value, Tensor) else value
            low, high = (Scalar(signed(bits, width), whole.poison) for bits in (whole.bits, whole.bits // (1 << width)))
            return select_scalar(at[-1] == 0, low, high)

        return [Tensor(run.shape(self.targets[0]), half)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        width = _width(self.targets[0])

        def whole(at: Index) -> Scalar:
            low, high = (values[0].at((*at, half)) for half in (0, 1))
            return Scalar(high.bits * (1 << width) + unsigned(low.bits, width), low.poison | high.poison)

        return Tensor(run.shape(self.source), whole) if isinstance(self.source, VectorType) else whole(())


class Widened(Representation):
    name, text = "narrow-integers", "a narrow integer is the low bits of a wider one, whose other bits are arbitrary"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        narrow, wide = _width(self.source), _width(self.targets[0])
        upper = run.env.unknown(f"the upper bits of {supplier.name}", low=0, high=(1 << wide - narrow) - 1, usual=0)

        def widened(part: Scalar, at: Index) -> Scalar:
            return Scalar(signed(part.bits + upper(*supplier.args, *at) * (1 << narrow), wide), part.poison)

        is_vector = isinstance(value, Tensor)
        return [Tensor(value.shape, lambda at: widened(value.at(at), at)) if is_vector else widened(value, ())]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        return values[0].map(lambda part: Scalar(signed(part.bits, _width(self.source)), part.poison))


class Descriptor(Representation):
    """The fields are one struct, or an argument each."""

    name = "descriptors"
    text = "a memref is its allocated and aligned pointers, offset, sizes and strides"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        pointers = run.memory.pointers
        numbers = [run.wrap(term, IndexType()) for term in (value.offset, *value.shape, *value.strides)]
        fields = [pointers.allocated(value), pointers.aligned(value), *[Scalar(x, value.poison) for x in numbers]]
        return fields if len(self.targets) > 1 else [_rebuilt(run, self.targets[0], Struct(fields).parts)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        assert isinstance(self.source, MemRefType)
        parts, rank = Struct(values).parts, self.source.rank
        offset, *rest = (part.bits for part in parts[4:])
        allocated, aligned = Pointer(parts[:2]), Pointer(parts[2:4])
        view = run.memory.pointers.memref(
            self.source.element, allocated, aligned, offset, tuple(rest[:rank]), tuple(rest[rank:])
        )
        return replace(view, poison=view.poison | any_of(part.poison for part in parts[4:]))


class BarePointer(Representation):
    name, text = "bare-pointers", "a memref is its aligned pointer, and is not freed through it"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        return [run.memory.pointers.aligned(value)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        assert isinstance(self.source, MemRefType)
        shape = run.shape(self.source)
        strides, offset = strides_and_offset(self.source, shape, lambda _, usual: usual)
        return run.memory.pointers.memref(self.source.element, None, values[0], offset, shape, strides)


@dataclass(frozen=True)
class InBuffer(Representation):
    """A tensor in a memref, which `inner` represents."""

    inner: Representation

    name = "buffers"
    text = "a tensor is a buffer of its own, which the callee may write unless it is marked otherwise, but not free"

    def buffer(self, run: Execution, value: Tensor, supplier: Supplier) -> MemRef:
        assert isinstance(self.inner.source, MemRefType)
        return run.outside.holding(value, self.inner.source, supplier)

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        return self.inner.lower(run, self.buffer(run, value, supplier), supplier)

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        view = self.inner.lift(run, values)
        run.undefined_if(view.poison, "the memref that stands for a tensor is poison")
        return run.memory.read(view)

    def chain(self) -> list[Representation]:
        return [self, *self.inner.chain()]


def representations(env: Environment, source: Type, following: Sequence[Type]) -> Iterator[Representation]:
    """Each way in which the first few of some types of the target could hold a value of `source`."""
    if not following:
        return
    first = following[0]
    if first == source:
        yield Representation(source, (first,))
    elif isinstance(source, TensorType) and source.encoding is None:
        is_alike = isinstance(first, MemRefType) and (first.shape, first.element) == (source.shape, source.element)
        for inner in representations(env, first if is_alike else MemRefType(source.shape, source.element), following):
            yield InBuffer(source, inner.targets, inner)
    elif isinstance(source, MemRefType):
        yield from _of_memref(env, source, following)
    elif kind := _of_plain_value(env, source, first):
        yield kind(source, (first,))


def _of_memref(env: Environment, source: MemRefType, following: Sequence[Type]) -> Iterator[Representation]:
    if isinstance(following[0], MemRefType):
        return
    fields = [POINTER, POINTER, *[IntegerType(env.options.index_width)] * (1 + 2 * source.rank)]
    if _leaves(env, following[0]) == fields:
        yield Descriptor(source, (following[0],))
    if env.model(following[0]) == POINTER:
        if [env.model(type) for type in following[: len(fields)]] == fields:
            yield Descriptor(source, tuple(following[: len(fields)]))
        layout = strided_layout(source)
        if None not in (*source.shape, *((layout.offset, *layout.strides) if layout else ())):
            yield BarePointer(source, (following[0],))


def _of_plain_value(env: Environment, source: Type, target: Type) -> type[Representation] | None:
    if isinstance(target, MemRefType | TensorType) or isinstance(source, TensorType):
        return None
    (shape, element), (new_shape, new_element) = _lanes(source), _lanes(target)
    is_fixed = not any(isinstance(each, VectorType) and each.scalable for each in (source, target))
    is_like = replace(source, element=new_element) == target if isinstance(source, VectorType) else new_shape is None
    if is_like and _signless(env, element) == new_element:
        return Signless
    if isinstance(element, IntegerType) and isinstance(new_element, IntegerType):
        if is_like and element.width < 8 <= new_element.width:
            return Widened
        if is_fixed and new_shape == (*(shape or ()), 2) and element == IntegerType(2 * new_element.width):
            return Halves
    if not is_fixed:
        return None
    if shape is not None and new_shape == (math.prod(shape),) and _signless(env, element) == new_element:
        return Flat
    is_composite = isinstance(env.model(source), VectorType | StructType) and env.model(source) != POINTER
    if is_composite and isinstance(env.model(target), StructType):
        return Fields if [_signless(env, x) for x in _leaves(env, source)] == _leaves(env, target) else None
    return None


def _lanes(type: Type) -> tuple[tuple[int, ...] | None, Type]:
    return (type.shape, type.element) if isinstance(type, VectorType) else (None, type)


def _signless(env: Environment, type: Type) -> Type:
    if isinstance(type, IndexType):
        return IntegerType(env.options.index_width)
    return IntegerType(type.width) if isinstance(type, IntegerType) else type


def _width(type: Type) -> int:
    element = _lanes(type)[1]
    assert isinstance(element, IntegerType)
    return element.width


def _leaves(env: Environment, type: Type) -> list[Type]:
    """The scalars and pointers that make up a type."""
    model = env.model(type)
    if isinstance(model, VectorType) and not model.scalable:
        return _leaves(env, model.element) * math.prod(model.shape)
    if isinstance(model, StructType) and model != POINTER:
        return [leaf for field in model.fields for leaf in _leaves(env, field)]
    return [model]


def _rebuilt(run: Execution, type: Type, parts: Sequence[Scalar]) -> Any:
    return run.zero(type).rebuilt(iter(parts))


def converted(run: Execution, values: Sequence[Any], sources: Sequence[Type], targets: Sequence[Type]) -> Any:
    """A cast from a value to its representation or back, as a list. None unless just one that loses nothing fits."""

    def fitting(one: Sequence[Type], several: Sequence[Type]) -> Representation | None:
        found = representations(run.env, one[0], several) if len(one) == 1 else ()
        exact = (Signless, Fields, Descriptor)
        return next((each for each in found if each.targets == tuple(several) and isinstance(each, exact)), None)

    if lowering := fitting(sources, targets):
        return lowering.lower(run, values[0], Supplier(run.op.name))
    return [lifting.lift(run, values)] if (lifting := fitting(targets, sources)) else None
