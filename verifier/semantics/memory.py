"""Loads, stores and lifetimes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from verifier.errors import Unsupported
from verifier.ir import MemRefType
from verifier.semantics.layouts import strided_layout, strides_and_offset
from verifier.semantics.records import Access, Slot, State, contents_in, term_in
from verifier.semantics.values import (
    Index,
    Scalar,
    Tensor,
    choose_lazily,
    in_range,
    known_count,
    known_values,
    positions,
    same_index,
    select_scalar,
)
from verifier.semantics.views import Buffer, Mapping, MemRef, Origin, Place, address_finder
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, integer, maximum, product_of, sum_of, within

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

# What one lane of a bulk store does: whether it writes, where, and what. Like a tensor's element, it is lazy.
Lane = Callable[[Index], tuple[Term, Index, Scalar]]
FEW_LANES = 64


def reach(shape: Index, strides: Index, offset: Term, layout_is_identity: bool) -> Term:
    """One more than the highest address."""
    if layout_is_identity:
        return product_of(shape)
    return offset + 1 + sum_of(maximum((dim - 1) * stride, 0) for dim, stride in zip(shape, strides, strict=True))


class Memory:
    by_element = False  # whether ops should load and store one element at a time

    def __init__(self, run: Execution) -> None:
        self._run = run
        self.buffers: list[Buffer] = []
        self.globals: dict[str, MemRef] = {}
        self.feels_overlap = False  # a buffer that may overlap is written, freed, or asked whether it does
        self.clones: list[tuple[MemRef, MemRef, State]] = []  # each original, its clone, and the state just after
        self.located: set[Buffer] = set()  # those whose address was taken
        self.stand_ins: set[Buffer] = set()  # copies here, which an implementation may let be another buffer
        self.told_apart: set[Buffer] = set()  # those that were asked whether they are another
        self.atomics = 0  # how many atomic accesses have been run
        self._stack: list[Buffer] = []

    def add(self, buffer: Buffer, shape: Index, strides: Index, offset: Term, identity: Term) -> MemRef:
        """Make a buffer live, and give the view of it that has this layout. Its contents are the caller's job."""
        self.buffers.append(buffer)
        buffer.elements = product_of(shape)
        self._run.state["live", buffer] = Scalar(TRUE)
        self._run.state["identity", buffer] = Scalar(identity)
        find = address_finder(MemRef(shape, strides, offset, ()), buffer) if buffer.flat else _same
        return MemRef(shape, strides, offset, (Place(TRUE, buffer, _same, find),))

    def allocate(self, type: MemRefType, shape: Index, *, on_stack: bool = False) -> MemRef:
        """A fresh buffer whose elements are uninitialised."""
        run = self._run

        def undetermined(_position: int | None, _usual: Term) -> Term:
            raise Unsupported(f"an allocation of {type}, whose layout is dynamic", subject="dynamic layout")

        run.world.model(type)
        run.require_sizes(shape)
        strides, offset = strides_and_offset(type, shape, undetermined)
        cells = (reach(shape, strides, offset, strided_layout(type) is None),) if run.world.flat else shape
        name = run.op.results[0].name if run.op.results else run.op.name
        buffer = Buffer(name, Origin.STACK if on_stack else Origin.HEAP, type.element, cells, run.world.flat, object())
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
            for buffer in self._stack[depth:]:
                if ("live", buffer) in self._run.state:
                    self._run.state["live", buffer] = Scalar(FALSE)
            del self._stack[depth:]

    def free(self, view: MemRef) -> None:
        run = self._run
        self._require_live(view)
        if run.parallel:  # it races with every access
            run.for_all(view.shape, lambda index: self._touch(view, index, writes=True))
        for place in view.places:
            buffer = place.buffer
            run.undefined_if(
                place.when & (buffer.origin in (Origin.STACK, Origin.GLOBAL)), "frees memory that is not on the heap"
            )
            self.feels_overlap |= buffer.may_overlap
            # A base buffer has no size of its own, and stands for all of it.
            whole = (product_of(view.shape) >= buffer.elements) | ((view.offset == 0) & place.raw)
            run.undefined_if(place.when & ~whole, "frees part of a buffer")
            for other in self.buffers:
                if other.store is buffer.store and ("live", other) in run.state:
                    dies = run.guard & place.when & (TRUE if other is buffer else buffer.overlaps(other))
                    run.state["live", other] = Scalar(term_in(run.state, ("live", other)) & ~dies)

    def _require_live(self, view: MemRef) -> None:
        run = self._run
        run.undefined_if(view.poison, "the memref is poison")
        dead = any_of(place.when & ~term_in(run.state, ("live", place.buffer)) for place in view.places)
        run.undefined_if(dead, "the buffer's lifetime has ended")

    def _touch(self, view: MemRef, index: Index, *, writes: bool, atomic: bool = False) -> None:
        """All that an access risks, but for an index out of range."""
        self.atomics += atomic
        run = self._run
        self._require_live(view)
        for place in view.places:
            buffer, cell = place.buffer, view.cell(place, index)
            if place.raw:
                run.undefined_if(
                    place.when & ~within(cell[0] - buffer.base, buffer.shape[0]), "the address is outside the buffer"
                )
            if writes and not buffer.writable:
                run.undefined_if(place.when, "writes a constant global")
            if run.parallel:
                run.accesses.append(Access(buffer.store, cell, run.guard & place.when, writes, atomic, run.scope))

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
        self.feels_overlap |= place.buffer.may_overlap
        self._run.state["contents", place.buffer.store] = contents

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
        if (
            count is not None
            and count <= FEW_LANES
            and (lane_of is None or known_values((view.offset, *lane((integer(0),) * len(lanes))[1])) is not None)
        ):
            for at in positions(lanes):
                each(at, store)
        elif lane_of is None or any(place.find is None for place in view.places):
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
        self.told_apart.update(x.buffer for p, q in pairs if p.buffer is not q.buffer for x in (p, q))
        self.feels_overlap |= any(
            p.buffer is not q.buffer and p.buffer.may_overlap and q.buffer.may_overlap for p, q in pairs
        )
        return any_of(
            p.when & q.when & (TRUE if p.buffer is q.buffer else p.buffer.overlaps(q.buffer))
            for p, q in pairs
            if p.buffer.store is q.buffer.store
        )

    def clone_shows(self) -> bool:
        """Whether a clone that aliased its original could have changed this run on constants."""
        now = self._run.state
        for original, clone, then in self.clones:
            if any(place.buffer in self.located or place.buffer in self.told_apart for place in clone.places):
                return True
            if same_index((original.offset, *original.strides), (clone.offset, *clone.strides)) is not TRUE:
                return True
            slots: list[Slot] = [("contents", place.buffer.store) for place in original.places + clone.places]
            slots += [("live", place.buffer) for place in original.places]
            slots += [("identity", place.buffer) for place in clone.places]
            if any(now.get(slot) is not then.get(slot) for slot in slots):
                return True
        return False

    def share_a_cell(self, a: MemRef, a_index: Index, b: MemRef, b_index: Index) -> Term:
        """Whether two elements are the same memory."""
        return any_of(
            p.when & q.when & same_index(a.cell(p, a_index), b.cell(q, b_index))
            for p in a.places
            for q in b.places
            if p.buffer.store is q.buffer.store
        )


def _identical(a: Index, b: Index) -> bool:
    return len(a) == len(b) and all(x is y for x, y in zip(a, b, strict=True))


def _same(index: Index) -> Index:
    return index
