"""The memory model: allocation, loads, stores and lifetimes, with their undefined behaviour."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations, pairwise
from itertools import count as count_from
from typing import TYPE_CHECKING

from verifier.errors import Unsupported
from verifier.ir import MemRefType, Type
from verifier.semantics.layouts import bytes_of, memory_space, static_strides_nest, strided_layout, strides_and_offset
from verifier.semantics.mapped_layouts import normalised, through_map
from verifier.semantics.pointers import Pointers
from verifier.semantics.records import Access, contents_in, somewhere, term_in
from verifier.semantics.sharing import Sharing
from verifier.semantics.values import (
    Index,
    Scalar,
    Tensor,
    choose_lazily,
    in_range,
    known_count,
    known_values,
    positions,
    row_major_strides,
    same_index,
    select_scalar,
)
from verifier.semantics.views import Buffer, Mapping, MemRef, NeedsFlatMemory, Origin, Place, address_finder
from verifier.terms import (
    FALSE,
    TRUE,
    Term,
    all_of,
    any_of,
    fits_signed,
    index_below,
    integer,
    ite,
    maximum,
    minimum,
    product_of,
    signed,
    sum_of,
    within,
)

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

# What one lane of a bulk store does: whether it writes, where, and what. Like a tensor's element, it is lazy.
Lane = Callable[[Index], tuple[Term, Index, Scalar]]
FEW_LANES = 64


def reach(shape: Index, strides: Index, offset: Term, layout_is_identity: bool) -> Term:
    """One more than the highest address."""
    if layout_is_identity:
        return product_of(shape)
    last = offset + sum_of(maximum((dim - 1) * stride, 0) for dim, stride in zip(shape, strides, strict=True))
    return ite(any_of(dim == 0 for dim in shape), offset, last + 1)


def lowest_address(shape: Index, strides: Index, offset: Term) -> Term:
    return offset + sum_of(minimum((dim - 1) * stride, 0) for dim, stride in zip(shape, strides, strict=True))


class Memory:
    """The buffers of one run and the operations on them, which encodings reach as `run.memory`."""

    by_element = False  # whether ops should load and store one element at a time

    def __init__(self, run: Execution) -> None:
        self._run = run
        self.buffers: list[Buffer] = []
        self.globals: dict[str, MemRef] = {}
        self.sharing, self.pointers = Sharing(run), Pointers(run)
        self._numbers = count_from(1)
        self.may_repeat: set[Buffer] = set()  # those whose dynamic layout could give two elements one address
        self._used: dict[Buffer, bool] = {}  # with whether a use would notice another buffer in the same memory
        self._stored_to: set[Buffer] = set()
        self._underaligned: set[Buffer] = set()  # those with an access that need not be aligned for its elements
        self._freed_before: dict[Buffer, int] = {}  # the serial from which on buffers may have its address
        self.atomics = 0  # how many atomic accesses have been run
        self._stack: list[Buffer] = []

    def add(self, buffer: Buffer, shape: Index, strides: Index, offset: Term, identity: Term) -> MemRef:
        """Make a buffer live, and give the view of it that has this layout. Its contents are the caller's job."""
        self.buffers.append(buffer)
        buffer.elements, buffer.layout = product_of(shape), (shape, strides)
        buffer.number, buffer.scope = next(self._numbers), tuple([index() for index, _ in self._run.scope])
        buffer.address_width = 0 if self._run.env.block_types is None else self._run.env.options.index_width
        buffer.alignment = max(buffer.alignment, bytes_of(self._run.env, buffer.element) or 1)
        buffer.row_major = _identical((offset, *strides), (integer(0), *row_major_strides(shape)))
        self._run.state["live", buffer] = Scalar(TRUE)
        self._run.state["identity", buffer] = Scalar(identity)
        find = address_finder(MemRef(shape, strides, offset, ()), buffer) if buffer.flat else _same
        return MemRef(shape, strides, offset, (Place(TRUE, buffer, _same, find),))

    def allocate(self, type: MemRefType, shape: Index, *, on_stack: bool = False, alignment: int = 1) -> MemRef:
        """A fresh buffer whose elements are uninitialised."""
        run = self._run

        def undetermined(_position: int | None, _usual: Term) -> Term:
            raise Unsupported(f"an allocation of {type}, whose layout is dynamic", subject="dynamic layout")

        if whole := normalised(type):
            view = self.allocate(whole, run.shape(whole), on_stack=on_stack, alignment=alignment)
            return through_map(run.env, view, type)
        run.env.model(type)
        run.require_sizes(shape)
        run.note("allocation succeeds")
        strides, offset = strides_and_offset(type, shape, undetermined)
        if strided_layout(type) and min(stride.low for stride in (offset, *strides)) < 0:
            text = "the layout of an allocation gives no address below its start"
            run.assume(lowest_address(shape, strides, offset) >= 0, text)
        repeats = not static_strides_nest(type, math.inf)
        if repeats and not run.env.flat:
            raise NeedsFlatMemory
        cells = (reach(shape, strides, offset, strided_layout(type) is None),) if run.env.flat else shape
        if run.env.block_types is not None:  # in the normal form, as the size that a lowering computes is
            cells = (signed(cells[0], run.env.options.index_width),)
        name = run.op.results[0].name if run.op.results else run.op.name
        buffer = Buffer(name, Origin.STACK if on_stack else Origin.HEAP, type.element, cells, run.env.flat, object())
        buffer.space, buffer.alignment, buffer.repeats = memory_space(type), alignment, repeats
        run.state["contents", buffer.store] = Tensor.splat(cells, run.uninitialised(type.element))
        if on_stack:
            self._stack.append(buffer)
        return self.add(buffer, shape, strides, offset, integer(0))

    @contextmanager
    def stack_frame(self) -> Iterator[None]:
        """What is allocated on the stack inside dies at the end."""
        depth = len(self._stack)
        try:
            yield
        finally:
            self.release_stack(depth, TRUE)
            del self._stack[depth:]

    @property
    def stack_depth(self) -> int:
        return len(self._stack)

    def release_stack(self, depth: int, when: Term) -> None:
        """End the lives of the buffers that were put on the stack since it had this depth."""
        state = self._run.state
        for buffer in self._stack[depth:]:
            if ("live", buffer) in state:
                state["live", buffer] = Scalar(term_in(state, ("live", buffer)) & ~when)
                self.use(buffer, exclusively=True)
                self.sharing.changed(buffer)
                self._freed_before.setdefault(buffer, self.buffers[-1].serial + 1)

    def free(self, view: MemRef) -> None:
        run = self._run
        if run.env.ignores_frees:
            return
        self._require_live(view)
        if run.parallel:  # it races with every access
            run.for_all(view.shape, lambda index: self._touch(view, index, writes=True))
        for place in view.places:
            buffer = place.buffer
            run.undefined_if(
                place.when & (buffer.origin in (Origin.STACK, Origin.GLOBAL)), "frees memory that is not on the heap"
            )
            run.undefined_if(place.when & (buffer.origin is Origin.LENT), "frees an argument, which the caller owns")
            self.use(buffer, exclusively=True)
            self.sharing.before_change(place, frees=True)
            self._freed_before.setdefault(buffer, self.buffers[-1].serial + 1)
            # A base buffer has no size of its own, and stands for all of it, as does any cast to its start.
            whole = (product_of(view.shape) >= buffer.elements) | ((view.offset == 0) & place.raw)
            run.undefined_if(place.when & ~whole, "frees part of a buffer", documented=False)
            for other in self.buffers:
                if other.store is buffer.store and ("live", other) in run.state:
                    dies = run.guard & place.when & buffer.meets(other)
                    run.state["live", other] = Scalar(term_in(run.state, ("live", other)) & ~dies)

    def _require_live(self, view: MemRef) -> None:
        run = self._run
        run.undefined_if(view.poison, "the memref is poison", documented=False)
        dead = any_of(place.when & ~term_in(run.state, ("live", place.buffer)) for place in view.places)
        run.undefined_if(dead, "the buffer's lifetime has ended")
        run.outside.require_not_freed(view)

    def _touch(self, view: MemRef, index: Index, *, writes: bool, atomic: bool = False) -> None:
        """All that an access risks, but for an index out of range."""
        self.atomics += atomic
        run = self._run
        self._require_live(view)
        if run.env.block_types is not None:
            run.restrict(_monotone(index, view.shape, view.strides))
        for place in view.places:
            buffer, cell = place.buffer, view.cell(place, index)
            if place.raw:
                self._require_inside(place, cell[0] - buffer.base)
                if buffer.address_width and known_values(view.strides) is None:  # the cell has the wrapped address
                    wraps = ~fits_signed(place.shift + view.address(index), buffer.address_width)
                    run.undefined_if(place.when & wraps, "an address overflows", documented=False)
            elif run.env.bounds_addresses and buffer.flat:
                run.restrict(_monotone(place.locate(index), *buffer.layout))
            self.use(buffer, exclusively=writes)
            if writes:
                what = "an argument that is not writable" if buffer.origin is Origin.LENT else "a constant global"
                run.undefined_if(place.when & (not buffer.writable), f"writes {what}")
                self.sharing.before_change(place)
                self._stored_to.add(buffer)
            else:
                self.sharing.before_read(place, cell)
            if run.parallel:
                run.accesses.append(Access(buffer.store, cell, run.guard & place.when, writes, atomic, run.scope))

    def _require_inside(self, place: Place, address: Term) -> None:
        buffer, outside = place.buffer, place.when & ~within(address, place.buffer.shape[0])
        if buffer.slack is not None and (buffer.slack + buffer.tail).known != 0:
            size = self.pointers.size_of(buffer.element)
            is_padding = (address * size >= -buffer.slack) & ((address + 1 - buffer.shape[0]) * size <= buffer.tail)
            self._run.assume(~(outside & is_padding), "the bytes that were added to align a block are not accessed")
        self._run.undefined_if(outside, "the address is outside the buffer")

    def load(self, view: MemRef, index: Sequence[Term], *, atomic: bool = False) -> Scalar:
        self._run.undefined_if(~in_range(index, view.shape), "the index is out of range")
        self._touch(view, tuple(index), writes=False, atomic=atomic)
        return self.peek(view).at(index)

    def store(self, view: MemRef, index: Sequence[Term], value: Scalar, *, atomic: bool = False) -> None:
        self._run.undefined_if(~in_range(index, view.shape), "the index is out of range")
        self._touch(view, tuple(index), writes=True, atomic=atomic)
        self._put(view, tuple(index), value)

    def _put(self, view: MemRef, index: Index, value: Scalar) -> None:
        for place in view.places:
            old = contents_in(self._run.state, place.buffer.store)
            self._set(place, old.updated(view.cell(place, index), value, self._run.guard & place.when))

    def _set(self, place: Place, contents: Tensor) -> None:
        self._run.require_effects_allowed()
        self._run.state["contents", place.buffer.store] = contents
        self.sharing.written(place.buffer.store, lambda other: place.when & place.buffer.meets(other))

    def peek(self, view: MemRef) -> Tensor:
        """The elements as they are now. This is no access: nothing is checked."""
        sources = [(place, contents_in(self._run.state, place.buffer.store)) for place in view.places]
        if not sources:
            raise Unsupported("an access through a memref that is always poison", subject="poison memref")

        def element(index: Index) -> Scalar:
            result = sources[0][1].at(view.cell(sources[0][0], index))
            for place, contents in sources[1:]:
                result = select_scalar(place.when, contents.at(view.cell(place, index)), result)
            return result

        return Tensor(view.shape, element)

    def read(self, view: MemRef, enabled: Callable[[Index], Term] | None = None) -> Tensor:
        """Load every element, or those that are `enabled`."""

        def touch(index: Index) -> None:
            with self._run.under(TRUE if enabled is None else enabled(index)):
                self._touch(view, index, writes=False)

        self._run.for_all(view.shape, touch)
        return self.peek(view)

    def write(self, view: MemRef, value: Tensor) -> None:
        """Store every element. The shapes must agree."""
        self.scatter(view, view.shape, lambda lane: (TRUE, lane, value.at(lane)), _same)

    def scatter(self, view: MemRef, lanes: Index, lane: Lane, lane_of: Mapping | None = None) -> None:
        """A store for each lane of the shape `lanes` that is enabled, in row-major order.

        `lane_of` gives the only lane that can write an index. With it, the cost does not depend on the shape.
        """
        run = self._run

        def each(at: Index, action: Callable[[Index, Scalar], None]) -> None:
            enabled, index, value = lane(at)
            if enabled is not FALSE:
                with run.under(enabled):
                    action(index, value)

        def store(index: Index, value: Scalar) -> None:
            self.store(view, index, value)

        count = known_count(lanes)
        is_few = count is not None and count <= FEW_LANES
        if is_few and (
            lane_of is None or known_values((view.offset, *lane((integer(0),) * len(lanes))[1])) is not None
        ):
            for at in positions(lanes):
                each(at, store)
        elif lane_of is None or (self.by_element and not is_few) or any(place.find is None for place in view.places):
            run.nest(lanes, [], lambda at, _: each(at, store) or [])  # type: ignore[func-returns-value]
        else:

            def check(index: Index, _: Scalar) -> None:
                run.undefined_if(~in_range(index, view.shape), "the index is out of range")
                self._touch(view, index, writes=True)

            run.for_all(lanes, lambda at: each(at, check))
            for place in view.places:
                self._overwrite(view, place, lanes, lane, lane_of)

    def _overwrite(self, view: MemRef, place: Place, lanes: Index, lane: Lane, lane_of: Mapping) -> None:
        old, when, find = contents_in(self._run.state, place.buffer.store), self._run.guard & place.when, place.find
        assert find is not None

        def element(cell: Index) -> Scalar:
            at = lane_of(find(cell))
            # No cell outside the buffer is ever seen, so a store to all of it needs no test.
            is_whole = _identical(at, cell) and _identical(lanes, old.shape)
            if (inside := when if is_whole else when & in_range(at, lanes)) is FALSE:
                return old.at(cell)
            enabled, index, value = lane(at)
            written = all_of([inside, enabled, same_index(view.cell(place, index), cell)])
            return choose_lazily(written, lambda: value, lambda: old.at(cell))

        self._set(place, Tensor(old.shape, element))

    def share_a_buffer(self, a: MemRef, b: MemRef) -> Term:
        """Whether freeing one would end the other."""
        pairs = [(p, q) for p in a.places for q in b.places]
        for buffer in (x.buffer for p, q in pairs if p.buffer is not q.buffer for x in (p, q)):
            self.sharing.told_apart.add(buffer)
            self.use(buffer, exclusively=True)
        return any_of(p.when & q.when & p.buffer.meets(q.buffer) for p, q in pairs)

    def is_same_view(self, a: MemRef, b: MemRef) -> bool:
        """Whether the two plainly have the same elements in the same order."""
        starts = {(place.buffer, place.shift) for place in a.places + b.places}
        return len(starts) == 1 and _identical((a.offset, *a.strides), (b.offset, *b.strides))

    def overlap_in_part(self, a: MemRef, b: MemRef) -> Term:
        """Whether the buffers of two views have some memory in common, and not all."""
        return any_of(
            p.when & q.when & x.meets(y) & ~same_index((x.base, *x.shape), (y.base, *y.shape))
            for p in a.places
            for q in b.places
            if (x := p.buffer).store is (y := q.buffer).store
        )

    def share_an_element(self, a: MemRef, b: MemRef) -> Term:
        """Whether some element of one is an element of the other."""
        for place in a.places + b.places:
            self.use(place.buffer, exclusively=True)
        shape = a.shape + b.shape
        if (count := known_count(shape)) is not None and count <= FEW_LANES**2 and self._run.env.witness is not None:
            return any_of(self.share_a_cell(a, at[: a.rank], b, at[a.rank :]) for at in positions(shape))
        scope = [(index_below(dim), dim) for dim in shape]
        at = tuple([index() for index, _ in scope])
        shared = self.share_a_cell(a, at[: a.rank], b, at[a.rank :])
        return FALSE if shared is FALSE else somewhere(scope, shared)

    def share_a_cell(self, a: MemRef, a_index: Index, b: MemRef, b_index: Index) -> Term:
        """Whether two elements are the same memory."""
        return any_of(
            p.when & q.when & same_index(a.cell(p, a_index), b.cell(q, b_index))
            for p in a.places
            for q in b.places
            if p.buffer.store is q.buffer.store
        )

    # Addresses

    def address_token(self, view: MemRef) -> Term:
        """Stands for the address of the view's buffer, in a comparison that `compare_addresses` has checked."""
        token = integer(0)
        for place in view.places:
            token = ite(place.when, place.buffer.serial, token)
        return token

    def compare_addresses(self, a: MemRef, b: MemRef) -> None:
        """What it risks to take distinct buffers for distinct addresses."""
        run, sharing = self._run, self.sharing
        for p, q in ((p, q) for p in a.places for q in b.places if p.buffer is not q.buffer):
            (old, new), when = sorted((p.buffer, q.buffer), key=lambda buffer: buffer.serial), p.when & q.when
            if (old.is_external and new.is_external) or old in new.may_be:
                raise Unsupported(
                    "the addresses of two buffers that the function did not allocate", subject=run.op.name
                )
            run.note("live buffers have distinct addresses, even empty ones")
            run.approximate_if(when & ((old.elements == 0) | (new.elements == 0)), "an empty buffer has no address")
            sharing.told_apart.update((old, new))
            if new.serial >= self._freed_before.get(old, math.inf):
                reason = "compares the address of a freed buffer with that of a later one"
                sharing.shows_if(when & ~sharing.is_live(a if old is p.buffer else b), reason, certain=False)
            if sharing.may_be_one(old, new):
                sharing.shows_if(when, "compares the addresses of buffers that may be shared", certain=False)

    def element_type(self, view: MemRef) -> Type:
        return view.places[0].buffer.element

    def lands_in_buffer(self, view: MemRef, index: Index) -> Term:
        """Whether an index, which may be out of range, gives an address inside the view's buffer."""
        address = view.address(index)
        return any_of(p.when & within(address + p.shift, product_of(p.buffer.shape)) for p in view.places)

    def misaligned(self, view: MemRef, index: Index | None, alignment: int) -> Term:
        """Whether the address of an element, or with None of the view's buffer, is no multiple of so many bytes."""
        found = FALSE
        for buffer in (place.buffer for place in view.places if place.buffer.skew.known != 0):
            if alignment < self.pointers.size_of(buffer.element):
                self._underaligned.add(buffer)
        for place in view.places if alignment > 1 else ():
            if place.address:
                raise Unsupported(
                    "the alignment of a memref that has no strides", subject="memref with an affine layout"
                )
            size = bytes_of(self._run.env, place.buffer.element)
            if size is None:
                raise Unsupported(f"the alignment of {place.buffer.element}", subject="alignment of an opaque element")
            cell = place.shift if index is None else place.shift + view.address(index)
            self._run.note("a buffer has the alignment that was asked for it, and at least that of its elements")
            found |= place.when & ((self._start(place.buffer, size) + place.buffer.skew + cell * size) % alignment != 0)
        return found

    def _start(self, buffer: Buffer, size: int) -> Term:
        """A buffer's address, as far as alignment can tell. One unknown serves all allocations: it may be the worst."""
        run, env = self._run, self._run.env
        if buffer.origin is not Origin.GLOBAL and env.aliased and self._is_open(buffer):
            return buffer.base * size
        name = buffer.name if buffer.is_external else "an allocation"
        args = [term_in(run.state, ("identity", buffer))] if buffer.origin is Origin.FOREIGN else []
        unknown = env.unknown(f"address of {name}", low=0, high=env.size_limit - 1, usual=0)
        return unknown(*args) * buffer.alignment

    # Overlap

    def use(self, buffer: Buffer, *, exclusively: bool) -> None:
        """Record a use. It is exclusive if it changes the buffer, or depends on its being no other."""
        self._used[buffer] = exclusively or self._used.get(buffer, False)

    def _is_open(self, buffer: Buffer) -> bool:
        """Whether it may overlap other buffers from outside."""
        return buffer.is_external and buffer.writable and buffer.name not in self._run.env.unaliased

    def _conflicts(self) -> Iterator[tuple[Buffer, Buffer]]:
        """The pairs of used buffers whose overlap would show. Distinct buffers can hold all that read-only ones can."""
        used = self._used
        external = list(filter(self._is_open, used))
        pairs = [(a, b) for a, b in combinations(external, 2) if (a.origin, b.origin) != (Origin.GLOBAL,) * 2]
        pairs += [(a, b) for a in external for b in a.may_be if b in used]
        return ((a, b) for a, b in pairs if used[a] or used[b])

    @property
    def overlap_matters(self) -> bool:
        """Whether this run could go otherwise in an environment whose buffers overlap."""
        return any(a.kind == b.kind for a, b in self._conflicts())

    @property
    def may_overlap_in_bytes(self) -> bool:
        """Whether it would matter if pointers from outside led to parts of each other's elements. No environment does.

        A pointer has no element type that could keep it apart, unless it is the aligned pointer of a memref's
        descriptor, which follows an allocated pointer that is never accessed.
        """
        pointers = self.pointers
        blocks = [buffer for buffer in self.buffers if buffer.is_external and buffer in pointers.unsized]
        idle = {buffer for buffer in blocks if pointers.block_type(pointers.unsized[buffer]).element is None}
        untyped = set(blocks) - idle - {after for before, after in pairwise(self.buffers) if before in idle}
        return any(
            {a, b} & untyped and not {a, b} & idle and (a.kind != b.kind or {a, b} & self._underaligned)
            for a, b in self._conflicts()
        )

    def list_assumptions(self) -> None:
        """Note what no environment has, where it would have mattered to this run."""
        run = self._run
        if any(a.kind != b.kind for a, b in self._conflicts()):
            run.note("memrefs of different element types or memory spaces do not overlap")
        if run.env.options.distinct_memrefs and self.overlap_matters:
            run.note("memref arguments and globals do not overlap")
        if self._stored_to & self.may_repeat:
            run.note("a memref with a dynamic layout does not overlap itself")
        if any(buffer.origin in (Origin.ARGUMENT, Origin.FOREIGN) for buffer in self._stored_to):
            run.note("the memrefs that the function is given are writable")


def _monotone(index: Index, shape: Index, strides: Index) -> Term:
    """A tautology, with which linear reasoning shows that an address stays within its memref."""

    def is_ordered(step: Term, at: Term, size: Term) -> Term:
        return (at * step >= 0) & (at * step <= (size - 1) * step)

    return all_of(
        ~within(at, size) | ite(stride < 0, is_ordered(-stride, at, size), is_ordered(stride, at, size))
        for at, size, stride in zip(index, shape, strides, strict=False)
        if not (stride.is_constant or at.is_constant)
    )


def _identical(a: Index, b: Index) -> bool:
    return len(a) == len(b) and all(x is y for x, y in zip(a, b, strict=True))


def _same(index: Index) -> Index:
    return index
