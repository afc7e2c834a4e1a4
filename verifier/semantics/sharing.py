"""Aliasing that bufferization leaves open: tensors and buffers that may or may not share memory.

A clone, and the buffer of a tensor, are copies here. MLIR lets them share memory instead, and where a program could
tell, it is undefined. Whether they share is an unknown of the env, one for each way of telling. So a source that
could tell is still compared, and excuses no other fault of the target's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from verifier.ir import MemRefType, Operation, SSAValue, TensorType
from verifier.semantics.records import Slot, State, term_in
from verifier.semantics.values import Index, Scalar, Tensor, same_index
from verifier.semantics.views import BackedTensor, Buffer, MemRef, Origin, Place, Value
from verifier.terms import FALSE, TRUE, Term, any_of, product_of

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution


@dataclass(eq=False)
class _Copy:
    """A buffer that is modelled as a copy of `source`, although it may share its memory."""

    view: MemRef
    source: MemRef | Tensor  # the original of a clone, or a tensor that must not change
    certain: bool  # that a write to it breaks the rule; otherwise it could only not be ruled out
    when: Term
    state: State  # just after it was made
    reader: Operation | None = None  # the latest

    @property
    def is_clone(self) -> bool:
        return isinstance(self.source, MemRef)

    @property
    def originals(self) -> tuple[MemRef, ...]:
        """The memrefs that it may share memory with."""
        if isinstance(self.source, MemRef):
            return (self.source,)
        return self.source.views if isinstance(self.source, BackedTensor) else ()


@lru_cache(maxsize=64)
def _derived(function: Operation, reader: Operation) -> tuple[list[Operation], set[SSAValue]]:
    """The ops after `reader`, and the tensors that they compute from its result, perhaps in place."""
    ops = list(function.walk())
    after = ops[ops.index(reader) + 1 :] if reader in ops else []
    derived: set[SSAValue] = set()
    for op in after:
        operands = {operand for inner in op.walk() for operand in inner.operands}
        if not (derived.isdisjoint(operands) and operands.isdisjoint(reader.results)):
            derived.update(result for result in op.results if isinstance(result.type, TensorType))
    return after, derived


@lru_cache(maxsize=64)
def _before_last_derived_use(function: Operation, reader: Operation) -> frozenset[Operation]:
    after, derived = _derived(function, reader)
    last = max((at for at, op in enumerate(after) if not derived.isdisjoint(op.operands)), default=0)
    return frozenset(after[:last])


def _leaves_a_block(function: Operation, reader: Operation) -> bool:
    """Whether a terminator passes on the result of `reader`, or a tensor that is computed from it."""
    tensors = {*reader.results, *_derived(function, reader)[1]}
    blocks = (block for op in function.walk() for region in op.regions for block in region.blocks)
    return any(not tensors.isdisjoint(op.operands) for block in blocks for op in block.operations[-1:])


class Sharing:
    """The copies of one run, and the checks that the program cannot tell them from shared memory."""

    def __init__(self, run: Execution) -> None:
        self._run = run
        self._copies: dict[Buffer, _Copy] = {}
        self._changes: Counter[object] = Counter()  # by store
        self._claims: dict[Buffer, dict[Operation, bool]] = {}  # the ops that give tensors access, and their restrict
        self._readers: dict[Buffer, dict[Operation, None]] = {}  # the ops that made a tensor of each
        self.open_layouts: set[Buffer] = set()  # of tensors that came from elsewhere, in a type with dynamic strides
        self.told_apart: set[Buffer] = set()  # those that were asked whether they are another
        self.is_guessed = False  # a tensor was given a buffer that it need not have

    def _choice(self, name: str, *args: Term) -> Term:
        return self._run.env.unknown(name, low=0, high=1, usual=0)(*args) == 1

    def shows_if(self, condition: Term, reason: str, *, certain: bool, documented: bool = False) -> None:
        """The program could tell a copy from shared memory. Unless that is `certain`, it refutes nothing."""
        if condition is not FALSE:
            shares = self._choice(f"sharing shows: {reason}")
            self._run.approximate_if(condition & ~shares if certain else condition, reason)
            self._run.undefined_if(condition & shares, reason, documented=documented and certain)

    def is_live(self, view: MemRef) -> Term:
        state = self._run.state
        return any_of(p.when & term_in(state, ("live", p.buffer)) for p in view.places if ("live", p.buffer) in state)

    # Buffers that are copies

    def add_copy(self, view: MemRef, source: MemRef | Tensor, *, certain: bool = True) -> None:
        self._copies[view.places[0].buffer] = _Copy(view, source, certain, self._run.guard, dict(self._run.state))

    def may_be_one(self, old: Buffer, new: Buffer) -> bool:
        """Whether the later buffer is a copy that may share the earlier one's memory."""
        copy, other = self._copies.get(new), self._copies.get(old)
        if copy is None:
            return False
        is_original = any(place.buffer is old for view in copy.originals for place in view.places)
        return is_original or (other is not None and not copy.is_clone and not other.is_clone)

    def before_read(self, place: Place, cell: Index) -> None:
        """The buffer of a tensor must not be read where the buffer that the tensor came from has changed."""
        copy = self._copies.get(place.buffer)
        if copy and isinstance(tensor := copy.source, BackedTensor):
            copy.reader, find, now = self._run.op, copy.view.places[0].find, tensor.reread()
            if now is not tensor.contents:
                stale = _newly_poison(tensor.at(find(cell)), now.at(find(cell))) if find else TRUE
                reason = "reads the buffer of a tensor whose own buffer has changed"
                self.shows_if(place.when & stale, reason, certain=find is not None)

    def before_change(self, place: Place, *, frees: bool = False) -> None:
        """What a write or a free risks. A clone and its original are freed apart."""
        buffer = place.buffer
        self.changed(buffer)
        self._run.undefined_if(place.when & place.read_only, "changes a read_only buffer")
        run = self._run
        if any(run.op in _before_last_derived_use(run.calls[-1].op, op) for op in self._readers.get(buffer, ())):
            lives_there = self._choice(f"a derived tensor lives in a {'freed' if frees else 'written'} buffer")
            run.assume(~(place.when & lives_there), "no buffer changes while a tensor derived from its own is in use")
        own = self._copies.get(buffer)
        if own and not own.is_clone:
            reason = "changes the buffer of a tensor that is read-only, or may be read again"
            self.shows_if(place.when, reason, certain=own.certain)
        for copy in () if frees else self._copies.values():
            reason = "writes a clone or its original" if copy.is_clone else "an op writes what its input may share"
            for original in copy.originals if copy.is_clone or copy.reader is self._run.op else ():
                both_live = place.when & copy.when & self.is_live(copy.view) & self.is_live(original)
                is_whole = (product_of(original.shape) == buffer.elements) is TRUE
                hits = TRUE if copy is own else any_of(p.when & p.buffer.meets(buffer) for p in original.places)
                certain = copy.is_clone and (copy is own or is_whole)
                self.shows_if(both_live & hits, reason, certain=certain, documented=True)

    def before_exposure(self, view: MemRef | None) -> None:
        """Other code gets this view, or with None all that has escaped. It could write what must not change."""
        run = self._run

        def leaves_alone(exposed: Place, when: Term) -> None:
            identity = term_in(run.state, ("identity", exposed.buffer))
            writes = when & exposed.when & (identity != 0) & self._choice("other code writes buffer", identity)
            run.assume(~writes, "no other code writes a clone, its original, or the buffer of a read-only tensor")

        for place in view.places if view else ():
            copy = self._copies.get(place.buffer)
            if place.read_only or (copy and not copy.is_clone):
                leaves_alone(place, TRUE)
            elif copy:
                leaves_alone(place, any_of(map(self.is_live, copy.originals)))
        for copy in () if view else self._copies.values():
            for place in (p for original in copy.originals for p in original.places if ("live", p.buffer) in run.state):
                leaves_alone(place, copy.when & self.is_live(copy.view))

    def could_show(self) -> bool:
        """Whether this run on constants could have gone otherwise if copies were their originals."""
        now = self._run.state
        for buffer, copy in self._copies.items():
            for original in copy.originals:
                layouts = [(view.offset, *view.strides) for view in (original, copy.view)]
                if buffer in self.told_apart or (copy.is_clone and same_index(*layouts) is not TRUE):
                    return True
                slots: list[Slot] = [("identity", buffer)]
                for place in original.places if copy.is_clone else ():
                    slots += [("contents", place.buffer.store), ("live", place.buffer)]
                if any(now.get(slot) is not copy.state.get(slot) for slot in slots):
                    return True
        return self.is_guessed

    # Tensors that are read from buffers

    def changed(self, buffer: Buffer) -> None:
        self._changes[buffer.store] += 1

    def _changes_to(self, views: Sequence[MemRef]) -> int:
        return sum(self._changes[place.buffer.store] for view in views for place in view.places)

    def claim(self, view: MemRef, *, restrict: bool) -> None:
        """The running op gives tensors access to the view. With `restrict`, it promises to be their only way there."""
        run = self._run
        for place in view.places:
            buffer, claims = place.buffer, self._claims.setdefault(place.buffer, {})
            for other, is_restrict in claims.items():
                # A tensor may be materialized where it came from, unless that is restrict itself.
                if other is not run.op and any(
                    promises and (rival.results or (restrict and is_restrict))
                    for promises, rival in ((restrict, other), (is_restrict, run.op))
                ):
                    block_ops = (b.operations for op in run.calls[-1].op.walk() for r in op.regions for b in r.blocks)
                    certain = other.operands[-1] is run.op.operands[-1] and any(
                        other in ops and run.op in ops for ops in block_ops
                    )
                    self.shows_if(place.when, "tensors reach a restrict buffer in two ways", certain=certain)
            claims[run.op] = restrict
            if restrict:
                run.memory.use(buffer, exclusively=True)
                overlaps = any_of(buffer.meets(other) for other in run.memory.buffers if other is not buffer)
                reason = "a restrict buffer overlaps another argument or global"
                run.undefined_if(place.when & overlaps, reason, documented=False)

    def lend(self, view: MemRef, poison: Scalar, *, certain: bool) -> None:
        """The view's tensor is writable, so it may be updated in place, and leave anything in the view.

        That happens here at once. Unless it is `certain` that the time makes no difference, it refutes nothing.
        """
        run, why = self._run, "a writable tensor may overwrite its buffer"
        in_place = run.env.unknown("writable tensors are updated in place", low=0, high=1)() == 1
        run.approximate_if(~in_place if certain else TRUE, why)
        run.note(why)
        if in_place is not FALSE:
            with run.under(in_place):
                run.memory.write(view, Tensor.splat(view.shape, poison))

    def backed(self, contents: Tensor, view: MemRef, type: MemRefType) -> BackedTensor:
        """The tensor that was read from the view. An element is poison once the view's has changed or died."""
        run, memory = self._run, self._run.memory
        slots: list[Slot] = [s for p in view.places for s in (("contents", p.buffer.store), ("live", p.buffer))]
        state, then = [run.state[slot] for slot in slots], memory.peek(view)
        before = self._changes_to([view])
        for place in view.places:
            self._readers.setdefault(place.buffer, {})[run.op] = None
            if place.buffer.origin is Origin.STACK and _leaves_a_block(run.calls[-1].op, run.op):
                outlives = self._choice("a tensor lives in a stack buffer that has ended")
                run.assume(~(place.when & outlives), "no tensor outlives the stack buffer that it was read from")

        def reread() -> Tensor:
            has_changed = self._changes_to([view]) != before
            if not has_changed and not memory.by_element and state == [run.state.get(slot) for slot in slots]:
                return contents
            shares, why = (
                self._choice("tensors live in their buffers"),
                "a tensor's element is poison once its buffer's has changed or been freed",
            )
            if has_changed:
                run.approximate_if(~shares, why)
            if shares is FALSE:
                return contents
            run.note(why)
            now, dead = memory.peek(view), ~self.is_live(view)

            def element(index: Index) -> Scalar:
                pairs = zip(then.at(index).parts, now.at(index).parts, strict=True)
                differs = any_of((a.poison ^ b.poison) | (~a.poison & (a.bits != b.bits)) for a, b in pairs)
                return contents.at(index).poison_if(shares & (dead | differs))

            return Tensor(contents.shape, element)

        return BackedTensor(contents, reread, (view,), (view, type))

    def carry(self, initial: Sequence[Value], loop: Callable[[], list[Value]]) -> list[Value] | None:
        """Run a loop. A summary forgets where carried tensors live, so any result may be one of those still.

        None where the loop changes such a tensor's buffer, which its body might then fail to see.
        """
        backed = [value for value in initial if isinstance(value, BackedTensor)]
        if not backed or self._run.env.witness is not None:
            return loop()
        views = tuple(view for tensor in backed for view in tensor.views)
        before, results = self._changes_to(views), loop()
        if self._changes_to(views) != before:
            return None
        return [_perhaps(value, backed, views) if isinstance(value, Tensor) else value for value in results]

    # Layouts

    def rely_on_layout(self, view: MemRef) -> None:
        """The running op takes a layout for granted. That of a tensor's buffer is contiguous only by our choice."""
        for place in view.places:
            if place.buffer in self.open_layouts:
                text = "the buffer of a tensor is contiguous where a cast takes it to be"
                self._run.assume(~(place.when & self._choice("buffers of tensors are strided")), text)


def _newly_poison(old: Scalar, new: Scalar) -> Term:
    return any_of(b.poison & ~a.poison for a, b in zip(old.parts, new.parts, strict=True))


def _perhaps(result: Tensor, backed: Sequence[BackedTensor], views: tuple[MemRef, ...]) -> BackedTensor:
    """A tensor each of whose elements may be that of one of `backed`, if it is equal to that."""

    def reread() -> Tensor:
        now = result.current() if isinstance(result, BackedTensor) else result
        stale = [(old, new) for old in backed if old.rank == result.rank and (new := old.current()) is not old]

        def element(index: Index) -> Scalar:
            pairs = [pair for old, new in stale for pair in zip(old.at(index).parts, new.at(index).parts, strict=True)]

            def part(value: Scalar) -> Scalar:
                alike = [(old, new) for old, new in pairs if old.bits.sort is value.bits.sort]
                return value.poison_if(any_of(_newly_poison(old, new) & (old.bits == value.bits) for old, new in alike))

            return now.at(index).map(part)

        return Tensor(result.shape, element) if stale else now

    return BackedTensor(result, reread, views + (result.views if isinstance(result, BackedTensor) else ()))
