"""The ways in which a target may hold a value of one of the source's types. A calling convention is made of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from verifier.errors import Unsupported
from verifier.ir import (
    IndexType,
    IntegerType,
    MemRefType,
    StructType,
    Type,
    UnrankedType,
    VectorType,
    element_of,
)
from verifier.semantics.environment import Environment
from verifier.semantics.layouts import strides_and_offset
from verifier.semantics.mapped_layouts import normalised, through_map, without_map
from verifier.semantics.values import (
    Index,
    Scalar,
    Struct,
    Tensor,
    delinearize,
    linearize,
    pick,
    select_scalar,
)
from verifier.semantics.views import POINTER, MemRef, Origin, Pointer
from verifier.terms import any_of, ceil_div, integer, product_of, signed, sum_of, unsigned

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

HIGHEST_RANK = 64


@dataclass(frozen=True)
class Supplier:
    """The origin of a value that is handed to the target. What the source leaves open is an unknown of this name."""

    name: str
    args: Index = ()
    origin: Origin = Origin.LENT  # of a buffer that is made for it
    writable: bool = True


@dataclass(frozen=True)
class Representation:
    """A value of type `source`, held in values of the types `targets`. This base class keeps the bits as they are."""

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
        return [value if self._is_alike(run) else _rebuilt(run, self.targets[0], value.parts)]

    def _is_alike(self, run: Execution) -> bool:
        return is_same_vector(run.env, self.source, self.targets[0])

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        return values[0] if self._is_alike(run) else _rebuilt(run, self.source, values[0].parts)


class Flat(Representation):
    name, text = "flat-vectors", "a vector is flattened in row-major order"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        return [Tensor(run.shape(self.targets[0]), lambda at: value.at(delinearize(at[0], value.shape)))]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        shape = run.shape(self.source)
        return Tensor(shape, lambda at: values[0].at([linearize(at, shape)]))


class Halves(Representation):
    """A wide integer as a vector of two halves, as in wide-integer emulation."""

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
    """A narrow integer in a wider one, as in narrow-type emulation."""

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
    """A memref as LLVM's memref descriptor, whose fields are one struct, or an argument each."""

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


class UnrankedDescriptor(Representation):
    """The two fields are one struct, or an argument each."""

    name, text = Descriptor.name, "an unranked memref is its rank, and the address of its descriptor"

    def _ranked(self, run: Execution, rank: int) -> Descriptor:
        assert isinstance(self.source, UnrankedType)
        fields = StructType((POINTER, POINTER, *[IntegerType(run.env.options.index_width)] * (1 + 2 * rank)))
        return Descriptor(MemRefType((None,) * rank, self.source.element), (fields,))

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        pointers, ranked = run.memory.pointers, self._ranked(run, value.rank)
        word = pointers.size_of(POINTER)
        address = pointers.alloca(Scalar(integer((3 + 2 * value.rank) * word)), word)
        pointers.store(address, ranked.lower(run, value, supplier)[0], ranked.targets[0])
        fields = [Scalar(integer(value.rank), value.poison), address]
        return fields if len(self.targets) > 1 else [Struct(fields)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        rank, *address = Struct(values).parts
        if (known := rank.bits.known) is None or not 0 <= known <= HIGHEST_RANK:
            raise Unsupported("an unranked memref whose rank is not plain", subject="unranked memref")
        ranked = self._ranked(run, known)
        view = ranked.lift(run, [run.memory.pointers.load(Pointer(address), ranked.targets[0])])
        return replace(view, poison=view.poison | rank.poison)


class BarePointer(Representation):
    """A memref of a static shape as one pointer, as in the bare-pointer calling convention."""

    name, text = (
        "bare-pointers",
        "a memref is one pointer. One that is given to the target is both its allocated and its aligned pointer",
    )

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        for place in value.places:
            place.buffer.slack = integer(0)
        return [run.memory.pointers.aligned(value)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        assert isinstance(self.source, MemRefType)
        shape = run.shape(self.source)
        strides, offset = strides_and_offset(self.source, shape, lambda _, usual: usual)
        return run.memory.pointers.memref(self.source.element, None, values[0], offset, shape, strides)


class Normalised(Representation):
    """A memref with a layout as one with the identity layout, as after `normalize-memrefs`."""

    name, text = "layouts", "a memref with a layout is one without, which is indexed by the results of the layout's map"

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        assert isinstance(self.source, MemRefType)
        shape = run.shape(self.targets[0])
        return [without_map(value, shape) if normalised(self.source) else value.reinterpreted(shape, [integer(1)], 0)]

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        assert isinstance(self.source, MemRefType)
        if normalised(self.source):
            return through_map(run.env, values[0], self.source)
        shape = run.shape(self.source)
        return values[0].reinterpreted(shape, *strides_and_offset(self.source, shape, lambda _, usual: usual))


class Copied(Representation):
    """A memref whose elements change their type. The target works on a copy, which is written back at the end.

    So it must overlap no other memref, no opaque code may see it, and as a result it is compared by its contents.
    """

    def encoded(self, run: Execution, contents: Tensor) -> Tensor:
        raise NotImplementedError

    def decoded(self, run: Execution, contents: Tensor, shape: Index) -> Tensor:
        raise NotImplementedError

    def lower(self, run: Execution, value: Any, supplier: Supplier) -> list[Any]:
        assert isinstance(self.targets[0], MemRefType)
        contents = self.encoded(run, run.memory.peek(value))
        return [run.outside.holding(contents, self.targets[0], replace(supplier, origin=Origin.HEAP))]

    def write_back(self, run: Execution, original: MemRef, copy: MemRef) -> None:
        def write() -> list[Any]:
            run.memory.write(original, self.decoded(run, run.memory.peek(copy), original.shape))
            return []

        def free() -> list[Any]:
            run.memory.free(original)
            return []

        run.branch(run.memory.sharing.is_live(copy), write, free)

    def lift(self, run: Execution, values: Sequence[Any]) -> Any:
        assert isinstance(self.source, MemRefType)
        if None in self.source.shape:
            raise Unsupported(f"a {self.source} that is passed with other elements", subject="changed signature")
        return self.decoded(run, run.memory.read(values[0]), run.shape(self.source))


class HalvesInMemory(Copied):
    """A memref of wide integers as a memref of their `Halves`."""

    name = Halves.name
    text = "a memref of wide integers holds vectors of their halves, the low one first, and overlaps no other"

    def _of_element(self) -> Halves:
        return Halves(element_of(self.source), (element_of(self.targets[0]),))

    def encoded(self, run: Execution, contents: Tensor) -> Tensor:
        how = self._of_element()
        return Tensor(contents.shape, lambda at: how.lower(run, contents.at(at), Supplier(""))[0])

    def decoded(self, run: Execution, contents: Tensor, shape: Index) -> Tensor:
        how = self._of_element()
        return Tensor(shape, lambda at: how.lift(run, [contents.at(at)]))


class Packed(Copied):
    """A memref of narrow integers, packed several to a word."""

    name = Widened.name
    text = "a memref of narrow integers is packed in row-major order from the lowest bits on, and overlaps no other"

    @property
    def _widths(self) -> tuple[int, int]:
        return _width(element_of(self.source)), _width(element_of(self.targets[0]))

    def encoded(self, run: Execution, contents: Tensor) -> Tensor:
        (narrow, wide), shape = self._widths, contents.shape
        count = wide // narrow

        def word(at: Index) -> Scalar:
            if not at:  # the one element of a memref without dimensions leaves bits over
                only, spare = contents.at(()), run.env.scalar(f"the spare bits of {self.source}", IntegerType(wide))
                return Scalar(signed(only.bits + spare.bits * (1 << narrow), wide), only.poison)
            lanes = [contents.at(delinearize(at[0] * count + lane, shape)) for lane in range(count)]
            bits = sum_of(unsigned(each.bits, narrow) * (1 << lane * narrow) for lane, each in enumerate(lanes))
            return Scalar(signed(bits, wide), any_of(each.poison for each in lanes))

        return Tensor([ceil_div(product_of(shape), count)] * min(len(shape), 1), word)

    def decoded(self, run: Execution, contents: Tensor, shape: Index) -> Tensor:
        narrow, wide = self._widths

        def element(at: Index) -> Scalar:
            position, count = linearize(at, shape), wide // narrow
            word = contents.at([position // count] * contents.rank)
            return pick(
                position % count,
                count,
                lambda lane: Scalar(signed(word.bits // (1 << lane * narrow), narrow), word.poison),
            )

        return Tensor(shape, element)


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


def is_same_vector(env: Environment, source: Type, target: Type) -> bool:
    """Whether the target's type is modelled as the source's vector, as LLVM's arrays of vectors are."""
    return isinstance(source, VectorType) and replace(source, element=signless(env, source.element)) == env.model(
        target
    )


def lanes_of(type: Type) -> tuple[tuple[int, ...] | None, Type]:
    return (type.shape, type.element) if isinstance(type, VectorType) else (None, type)


def signless(env: Environment, type: Type) -> Type:
    if isinstance(type, IndexType):
        return IntegerType(env.options.index_width)
    return IntegerType(type.width) if isinstance(type, IntegerType) else type


def _width(type: Type) -> int:
    element = lanes_of(type)[1]
    assert isinstance(element, IntegerType)
    return element.width


def _rebuilt(run: Execution, type: Type, parts: Sequence[Scalar]) -> Any:
    return run.zero(type).rebuilt(iter(parts))
