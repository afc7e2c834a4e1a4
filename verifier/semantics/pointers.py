"""Pointers: a block and an offset in bytes, as in Alive2.

A block is a `Buffer` of flat memory, and all its cells have one type. An access through a pointer is an access through
a one-dimensional memref, so a load that was lowered from `memref.load` reads the very term that the original did.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verifier.errors import Unsupported
from verifier.ir import IndexType, IntegerType, MemRefType, Operation, StructType, Type, VectorType
from verifier.results import Role, Unknown
from verifier.semantics.addresses import address_origin, is_only_realigned
from verifier.semantics.layouts import bytes_of
from verifier.semantics.records import term_in
from verifier.semantics.values import Index, Scalar, Struct, Tensor, positions
from verifier.semantics.views import POINTER, Buffer, MemRef, NeedsFlatMemory, Origin, Place, Pointer, Value
from verifier.terms import FALSE, TRUE, Term, any_of, fits_signed, integer, ite, lift, signed, within

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

BYTE = IntegerType(8)
MALLOC_ALIGNMENT = 16
MOST_SLACK = 4096  # bytes between where a memref was allocated and its aligned start


@dataclass
class BlockType:
    """The element type in which a block of raw bytes is modelled. It is a guess, which every access checks."""

    element: Type | None = None  # None if the block is never accessed
    alignment: int = 1  # to which the program rounds the block's address up. The cells start there


class Pointers:
    """The operations on pointers, as `run.memory.pointers`.

    Offsets count from a block's first cell, and block 0 is no memory.
    """

    def __init__(self, run: Execution) -> None:
        self._run, self._env = run, run.env
        self._blocks: dict[int, Buffer] = {}  # by number
        self.unsized: dict[Buffer, object] = {}  # the blocks of raw bytes, each with its key in `env.block_types`
        self.arguments: dict[str, MemRef] = {}  # the memory behind each pointer argument
        self._casts: set[Operation] = set()  # those that have given the address of a block
        self._has_inner_block = self._has_unknown_block = False

    # Blocks

    @staticmethod
    def null() -> Pointer:
        return Pointer.into(integer(0), integer(0))

    def block_type(self, key: object) -> BlockType:
        """`key` is the op that allocates the block, or the name of a pointer from outside."""
        return (self._env.block_types or {}).get(key) or BlockType()

    def malloc(self, size: Scalar, alignment: int = MALLOC_ALIGNMENT) -> Pointer:
        """Uninitialised bytes on the heap."""
        return self._allocate(size, alignment, on_stack=False)

    def alloca(self, size: Scalar, alignment: int) -> Pointer:
        """Uninitialised bytes that last until the function returns."""
        return self._allocate(size, alignment, on_stack=True)

    def _allocate(self, size: Scalar, alignment: int, *, on_stack: bool) -> Pointer:
        run, guess = self._run, self.block_type(self._run.op)
        total, element = run.defined(size, "the size"), guess.element or BYTE
        step, padding = self.size_of(element), guess.alignment if guess.alignment > 1 else 0
        # The count of cells is in the normal form of that of a memref, from which the size may have been computed.
        exact = total.args[0] if total.op == "wrap" else total
        cells = signed((exact - padding) // step, self._env.options.index_width)
        rest = (exact - padding) % step
        text = "the size of an allocation does not wrap around, and leaves room for its alignment"
        run.assume((cells >= 0) & fits_signed(cells * step + padding + rest, self._env.options.index_width), text)
        type, aligned_to = MemRefType((None,), element), max(alignment, guess.alignment)
        if aligned_to < step:  # every buffer is taken to be aligned for its elements
            raise Unsupported(f"{element} in memory with an alignment of {aligned_to}", subject="misaligned block")
        view = run.memory.allocate(type, (cells,), on_stack=on_stack, alignment=aligned_to)
        buffer = view.places[0].buffer
        self.unsized[buffer] = run.op
        buffer.slack = (
            self._unknown("padding", buffer, (padding - 1) // alignment) * alignment if padding else integer(0)
        )
        buffer.tail = padding + rest - buffer.slack
        return self.allocated(view)

    def _unknown(self, what: str, buffer: Buffer, most: int) -> Term:
        """A part of a block's address. A replay gives all blocks the same, so that it cannot tell the sides apart."""
        unknown = self._env.unknown(f"the {what} of a block, up to {most}", low=0, high=most)
        if self._env.witness is not None:
            return unknown()
        return unknown(integer(buffer.number), *buffer.scope)

    def _slack(self, buffer: Buffer) -> Term:
        """The bytes of the block before its first cell."""
        if buffer.slack is not None:
            return buffer.slack
        is_allocated = buffer.origin not in (Origin.STACK, Origin.GLOBAL)
        return self._unknown("padding", buffer, MOST_SLACK) if is_allocated else integer(0)

    def from_outside(self, name: str, view: MemRef, *time: Term) -> Pointer:
        """A pointer that is an argument, or that opaque code returns. It may be misaligned, or have cells before it."""
        buffer = view.places[0].buffer
        if len(view.places) > 1 or buffer.may_be:
            raise Unsupported("opaque code returns a pointer, perhaps one that it was given", subject="opaque pointer")
        env, step = self._env, self.size_of(buffer.element)
        cells = env.unknown(Unknown(name, Role.OFFSET), low=0, high=env.size_limit - 1, usual=0)(*time)
        if step > 1:
            buffer.skew = env.unknown(f"the misalignment of {name}", low=0, high=step - 1, usual=0)(*time)
        self.unsized[buffer], buffer.slack = name, integer(0)
        if buffer.origin is Origin.ARGUMENT:
            self.arguments[name] = view
        return Pointer.into(self.aligned(view).block, cells * step)

    def free(self, pointer: Pointer) -> None:
        run = self._run
        run.undefined_if(pointer.poison, "the pointer is poison")
        places = self._places(pointer)
        run.undefined_if(~self._is_start(pointer) & ~pointer.is_null, "frees a pointer that no allocation gave")
        if places:
            with run.under(pointer.block != 0):
                run.memory.free(MemRef((), (), integer(0), places).reinterpreted((), (), 0))
        for place in places:
            self._free_aliases(place)

    def _free_aliases(self, freed: Place) -> None:
        """Two pointers from outside may lead to one block, as the allocated and aligned ones of a descriptor do."""
        run, outside = self._run, [each for each in self.unsized if each.is_external]
        for other in outside if freed.buffer in outside else ():
            if other is not freed.buffer and ("live", other) in run.state:
                name = f"{' and '.join(sorted((freed.buffer.name, other.name)))} are one block"
                dies = run.guard & freed.when & (self._env.unknown(name, low=0, high=1, usual=0)() == 1)
                run.approximate_if(dies, "two pointers from outside may lead to one block")
                run.state["live", other] = Scalar(term_in(run.state, ("live", other)) & ~dies)

    def _is_start(self, pointer: Pointer) -> Term:
        return any_of(p.when & (pointer.offset == -self._slack(p.buffer)) for p in self._places(pointer))

    def _places(self, pointer: Pointer) -> tuple[Place, ...]:
        """The blocks that it may point into."""
        numbers = _alternatives(pointer.block)
        if numbers is None:
            self._has_unknown_block = True
            numbers = [number for number, buffer in self._blocks.items() if ("live", buffer) in self._run.state]
        buffers = [self._blocks[number] for number in dict.fromkeys(numbers) if number]
        self._require_distinct_numbers(buffers)
        return tuple([Place(pointer.block == each.number, each, lambda index: index, None) for each in buffers])

    def _require_distinct_numbers(self, buffers: Sequence[Buffer] = ()) -> None:
        """In the summary of a loop, one number stands for the blocks of all iterations."""
        if (self._has_inner_block and self._has_unknown_block) or any(
            ("live", buffer) not in self._run.state for buffer in buffers
        ):
            from verifier.semantics.execution import GiveUp

            raise GiveUp("a pointer may outlive the iteration that made its block")

    # Memrefs

    def aligned(self, view: MemRef) -> Pointer:
        """The pointer from which the memref's offset counts."""
        return self._into(view, allocated=False)

    def allocated(self, view: MemRef) -> Pointer:
        """The pointer by which the memref's buffer is freed."""
        return self._into(view, allocated=True)

    def _into(self, view: MemRef, *, allocated: bool) -> Pointer:
        block = offset = integer(0)
        for at, place in enumerate(view.places):
            buffer = place.buffer
            if not buffer.flat:
                raise NeedsFlatMemory
            if place.read_only:
                raise Unsupported("a pointer to a read_only buffer", subject="pointer to a read_only buffer")
            self._has_inner_block |= buffer.number not in self._blocks and bool(self._run.scope)
            self._blocks[buffer.number] = buffer
            start = -self._slack(buffer) if allocated else integer(place.shift * self.size_of(buffer.element))
            # The places of a memref leave no case out, and a pointer that is null has none.
            when = place.when if at else TRUE
            block, offset = ite(when, buffer.number, block), ite(when, start, offset)
        self._require_distinct_numbers()
        return Pointer.into(block, offset, view.poison)

    def memref(
        self, element: Type, allocated: Pointer | None, aligned: Pointer, offset: Term, shape: Index, strides: Index
    ) -> MemRef:
        """The memref that a descriptor describes. It is poison unless `allocated` is what would free it."""
        places, poison = self._typed(aligned, element), aligned.poison | (aligned.block == 0)
        for place in places if allocated else ():
            assert allocated is not None
            buffer = place.buffer
            frees = (allocated.block == buffer.number) & (allocated.offset == -self._slack(buffer))
            if buffer.is_external and buffer in self.unsized:
                if allocated.block is not aligned.block:
                    raise Unsupported("a memref made of two pointers from outside", subject="memref from pointers")
                text = "a pointer from outside that a memref is made of is the aligned start of its block"
                self._run.assume(~place.when | (frees & (buffer.skew == 0)), text)
            if buffer.origin not in (Origin.STACK, Origin.GLOBAL):
                poison |= place.when & (allocated.poison | ~frees)
        skipped, step = aligned.offset, self.size_of(element)
        if aligned.poison is not TRUE and skipped.known != 0 and allocated is not None:
            text = "the aligned pointer of a descriptor is the first cell of its block"
            self._run.assume(poison | (skipped == 0), text)
            skipped = integer(0)
        self._run.assume(poison | (skipped % step == 0), "a pointer is aligned for its elements")
        return MemRef((), (), integer(0), places, poison).reinterpreted(shape, strides, offset + skipped // step)

    def elements(self, pointer: Pointer, element: Type, count: Term | int, alignment: int = 1) -> MemRef:
        """The memory from the pointer on, as a memref of `count` elements. Each access to it is checked."""
        run, step = self._run, self.size_of(element)
        run.assume(
            pointer.poison | (pointer.block != 0) | (pointer.offset == 0), "no integer is used as an address to access"
        )
        run.assume(pointer.poison | (pointer.offset % step == 0), "a pointer is aligned for its elements")
        whole = MemRef((), (), integer(0), self._typed(pointer, element), pointer.poison | (pointer.block == 0))
        view = whole.reinterpreted((lift(count),), (integer(1),), pointer.offset // step)
        if alignment > step or any(place.buffer.skew.known != 0 for place in view.places):
            run.undefined_if(run.memory.misaligned(view, (integer(0),), alignment), "the pointer is not aligned")
        return view

    def _typed(self, pointer: Pointer, element: Type) -> tuple[Place, ...]:
        """The places of a pointer, through which `element` is accessed."""
        places = self._places(pointer)
        for place in places:
            if self._as_stored(place.buffer.element) != self._as_stored(element):
                message = f"a block that holds {place.buffer.element} is accessed as {element}"
                raise Unsupported(message, subject="memory accessed with two types")
        return places

    def _as_stored(self, element: Type) -> Type:
        model = self._env.model(element)
        return IntegerType(self._env.width(model)) if isinstance(model, IndexType | IntegerType) else model

    def size_of(self, element: Type) -> int:
        """The bytes of one cell."""
        if self._env.model(element) == POINTER:
            return self._env.options.index_width // 8
        if isinstance(element, VectorType) and element.rank and not element.scalable:  # each row is padded
            bits = element.shape[-1] * self._env.width(element.element)
            return math.prod(element.shape[:-1]) << max((bits - 1).bit_length() - 3, 0)
        if (size := bytes_of(self._env, element)) is None:
            raise Unsupported(f"a pointer to elements of {element}", subject="pointer to a composite element")
        return size

    # Accesses

    def load(self, pointer: Pointer, type: Type, alignment: int = 1) -> Value:
        """A scalar, a pointer, a vector, or a struct whose fields are all of one size."""
        types = self._cell_types(type)
        view = self._cells(pointer, types, alignment)
        if not view.places:
            return self._run.poison(type)
        if len(types) == 1:
            cells = [self._run.memory.load(view, [integer(0)])]
        else:
            cells = list(map(self._run.memory.read(view).at, positions(view.shape)))
        parts: list[Scalar] = []
        for cell, wanted in zip(cells, types, strict=True):
            if isinstance(cell, Pointer) and wanted != POINTER:
                self._run.assume(cell.poison | (cell.block == 0), "no stored pointer is read as an integer")
                cell = Scalar(signed(cell.offset, self._env.width(wanted)), cell.poison)
            parts += cell.parts
        return self._template(type).rebuilt(iter(parts))

    def store(self, pointer: Pointer, value: Scalar | Tensor, type: Type, alignment: int = 1) -> None:
        view, cells = self._cells(pointer, self._cell_types(type), alignment), list(cells_of(value))
        if any(place.buffer.element == POINTER for place in view.places):
            cells = [x if isinstance(x, Pointer) else Pointer.into(integer(0), x.bits, x.poison) for x in cells]
        if len(cells) == 1:
            self._run.memory.store(view, [integer(0)], cells[0])
        else:
            self._run.memory.write(view, Tensor.of(view.shape, cells))

    def _cells(self, pointer: Pointer, types: Sequence[Type], alignment: int) -> MemRef:
        """A block of pointers may hold integers of their size too, as a stored descriptor has both."""
        stored = list(dict.fromkeys(map(self._as_stored, types)))
        word = IntegerType(self._env.options.index_width)
        holds_pointers = POINTER in stored or any(p.buffer.element == POINTER for p in self._places(pointer))
        if holds_pointers and {POINTER, word}.issuperset(stored):
            stored = [POINTER]
        if len(stored) != 1:
            raise Unsupported("an access to fields of several types", subject="memory accessed with two types")
        view = self.elements(pointer, stored[0], len(types), alignment)
        self._run.undefined_if(view.poison, "the pointer is null or poison")
        return replace(view, poison=FALSE)

    def _template(self, type: Type) -> Scalar | Tensor:
        value = self._run.poison(type)
        assert not isinstance(value, MemRef)
        return value

    def _cell_types(self, type: Type, *, is_field: bool = False) -> list[Type]:
        """In the order of their addresses, for a type that has no padding."""
        model = self._env.model(type)
        if isinstance(model, VectorType):
            lanes, step = model.shape[0] if model.rank else 1, self.size_of(model.element)
            is_padded = is_field and lanes & lanes - 1
            if model.rank > 1 or model.scalable or is_padded or self._env.width(model.element) != 8 * step:
                raise Unsupported(f"the layout of {type} in memory", subject="vector with padding or packed bits")
            return [model.element] * lanes
        if not isinstance(model, StructType) or model == POINTER:
            return [model]
        if len(set(model.fields)) > 1 and any(isinstance(each, VectorType) for each in self._inside(model)):
            raise Unsupported(f"the layout of {type} in memory", subject="struct with padding")
        return [cell for field in model.fields for cell in self._cell_types(field, is_field=True)]

    def _inside(self, type: Type) -> Iterator[Type]:
        yield (model := self._env.model(type))
        for field in model.fields if isinstance(model, StructType) else ():
            yield from self._inside(field)

    def memcpy(self, target: Pointer, source: Pointer, size: Scalar, *, may_overlap: bool = False) -> None:
        """The two ranges must be the same or apart, unless they `may_overlap`."""
        run, element = self._run, self._copied(target, source)
        total, step = run.defined(size, "the size"), self.size_of(element)
        run.undefined_if(total < 0, "the size is larger than any block")
        # As in `_allocate`, the count is in the normal form of that of a memref.
        exact, width = total.args[0] if total.op == "wrap" else total, self._env.options.index_width
        count = signed(exact // step, width)
        run.assume((exact % step == 0) & fits_signed(count * step, width), "a copy is of whole elements")
        with run.under(count > 0):
            into, out_of = (self.elements(each, element, count) for each in (target, source))
            run.undefined_if(into.poison | out_of.poison, "a pointer is null or poison")
            for p, q in ((p, q) for p in into.places for q in out_of.places if p.buffer.store is q.buffer.store):
                gap = into.cell(p, (integer(0),))[0] - out_of.cell(q, (integer(0),))[0]
                overlaps = p.when & q.when & (gap != 0) & (gap < count) & (-gap < count)
                run.undefined_if(overlaps & (not may_overlap), "the ranges of a copy overlap")
        if into.places and out_of.places and count.high > 0:
            run.memory.write(into, run.memory.read(out_of))

    def _copied(self, target: Pointer, source: Pointer) -> Type:
        return next((p.buffer.element for each in (target, source) for p in self._places(each)), BYTE)

    # Arithmetic

    def advanced(self, pointer: Pointer, distance: Scalar, *, inbounds: bool = False) -> Pointer:
        """The pointer so many bytes on. With `inbounds`, it is poison if it moves from or to outside its block."""
        offset, poison = pointer.offset + distance.bits, pointer.poison | distance.poison
        fits = fits_signed(offset, self._env.options.index_width)
        self._run.assume(poison | fits, "the offset of a pointer does not wrap around")
        if inbounds:
            poison |= (distance.bits != 0) & ~(
                self._is_inside(pointer, pointer.offset) & self._is_inside(pointer, offset)
            )
        return Pointer.into(pointer.block, offset, poison)

    def _is_inside(self, pointer: Pointer, offset: Term) -> Term:
        """Whether the offset is in the pointer's block, or at its end."""
        return any_of(
            p.when & (offset >= -self._slack(p.buffer)) & (offset <= self._end(p.buffer)) for p in self._places(pointer)
        )

    def _end(self, buffer: Buffer) -> Term:
        return buffer.shape[0] * self.size_of(buffer.element) + buffer.tail

    def equal(self, a: Pointer, b: Pointer) -> Scalar:
        """An `i1`. Pointers into distinct blocks differ, as long as neither has left its own."""
        run, poison = self._run, a.poison | b.poison
        views = [MemRef((), (), integer(0), self._places(each)) for each in (a, b)]
        if (apart := ~poison & (a.block != b.block)) is not FALSE:
            if any(p.buffer.is_external and p.buffer in self.unsized for view in views for p in view.places):
                raise Unsupported("a comparison with a pointer from outside", subject="comparison of pointers")
            run.memory.compare_addresses(*views)
            for each, view in zip((a, b), views, strict=True):
                inside = any_of(p.when & within(each.offset, self._end(p.buffer)) for p in view.places)
                text = "pointers into distinct blocks are compared only while they lie inside them"
                run.assume(~apart | (each.offset == 0) | self._is_start(each) | inside, text)
        return Scalar.of_truth((a.block == b.block) & (a.offset == b.offset), poison)

    def distance(self, a: Pointer, b: Pointer) -> Scalar:
        """How many bytes `a` lies after `b`, which orders two pointers of one block."""
        poison = a.poison | b.poison
        inside = self._is_inside(a, a.offset) & self._is_inside(b, b.offset)
        self._run.assume(poison | ((a.block == b.block) & inside), "pointers are ordered only inside one block")
        return Scalar(a.offset - b.offset, poison)

    def to_integer(self, pointer: Pointer) -> Scalar:
        """For the running op. The address of a block may only be computed with, and made a pointer again."""
        run = self._run
        if self._places(pointer) and not is_only_realigned(run.env, run.calls[-1].op, run.op):
            raise Unsupported("an address that is used for more than aligning it", run.op.location, run.op.name)
        if self._places(pointer):
            self._casts.add(run.op)
        return Scalar(self._address(pointer), pointer.poison)

    def from_integer(self, address: Scalar) -> Pointer:
        """For the running op. It points into the block whose address the integer was computed from, if any."""
        run = self._run
        origin = address_origin(run.env, run.calls[-1].op, run.op, self._casts)
        if origin is None:
            return Pointer.into(integer(0), address.bits, address.poison)
        pointer = run.value(origin)
        assert isinstance(pointer, Pointer)
        return self._moved(pointer, Scalar(address.bits - self._address(pointer), address.poison))

    def _moved(self, pointer: Pointer, distance: Scalar) -> Pointer:
        moved = self.advanced(pointer, distance)
        text = "a pointer that is made from an address stays in that address's block"
        self._run.assume(moved.poison | self._is_inside(moved, moved.offset), text)
        return moved

    def _address(self, pointer: Pointer) -> Term:
        start, width = integer(0), self._env.options.index_width
        for place in self._places(pointer):
            buffer = place.buffer
            unit, least = self._alignment(buffer), 2 * max(MOST_SLACK, buffer.alignment)
            self._run.note("addresses lie in the lower quarter of the address space")
            steps = self._unknown("address", buffer, ((1 << width - 2) - least) // unit)
            start = ite(place.when, least + steps * unit + buffer.skew, start)
        return signed(start + pointer.offset, width)

    def _alignment(self, buffer: Buffer) -> int:
        return buffer.alignment

    # Leaving the function

    def views_in(self, value: Value) -> list[MemRef]:
        """The blocks that a value points into, as memrefs."""
        if not self._blocks or isinstance(value, MemRef) or type(value) is Scalar:
            return []
        if isinstance(value, Tensor):
            if self.views_in(value.at([0] * value.rank)):
                raise Unsupported("a vector of pointers leaves the function", subject="vector of pointers")
            return []
        return [MemRef((), (), integer(0), self._places(x)) for x in cells_of(value) if isinstance(x, Pointer)]

    def as_observed(self, value: Value) -> Value:
        """With each block, which has escaped, given by its identity. That is the same on both sides."""
        if not self._blocks or not isinstance(value, Struct):
            return value
        parts: list[Scalar] = []
        for cell in cells_of(value):
            if isinstance(cell, Pointer):
                identity = integer(0)
                for place in self._places(cell):
                    identity = ite(place.when, term_in(self._run.state, ("identity", place.buffer)), identity)
                cell = Pointer.into(identity, cell.offset, cell.poison)
            parts += cell.parts
        return value.rebuilt(iter(parts))


def cells_of(value: Scalar | Tensor) -> Iterator[Scalar]:
    """The scalars and pointers of a struct or a vector, in order."""
    if isinstance(value, Tensor):
        for index in positions(value.shape):
            yield from cells_of(value.at(index))
    elif isinstance(value, Struct) and not isinstance(value, Pointer):
        for field in value.fields:
            yield from cells_of(field)
    else:
        yield value


def _alternatives(block: Term) -> list[int] | None:
    """The numbers that a term chooses among, if that is all it does."""
    numbers, terms = [], [block]
    for term in terms:
        if term.known is not None:
            numbers.append(term.known)
        elif term.op == "ite":
            terms += [arm for arm in term.args[1:] if not any(arm is seen for seen in terms)]
        else:
            return None
    return numbers
