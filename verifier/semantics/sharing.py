"""Aliasing that bufferization leaves open: tensors and buffers that may or may not share memory.

A clone, and the buffer of a tensor, are copies here. MLIR lets them share memory instead, and where a program could
tell, it is undefined. Whether they share is an unknown of the env, one for each way of telling. So a source that
could tell is still compared, and excuses no other fault of the target's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verifier.ir import MemRefType, Operation, TensorType, UnrankedType
from verifier.semantics.records import Slot, State, term_in
from verifier.semantics.values import Index, Scalar, Tensor, same_index
from verifier.semantics.views import BackedTensor, Buffer, MemRef, Origin, Place, Value, all_homes
from verifier.terms import FALSE, TRUE, Term, any_of, product_of

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

# Of a run that makes no call. What it leaves in its arguments is the same either way.
RETURNED_CLONE = "a clone that is returned may be its original"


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
        return tuple(self.source.homes) if isinstance(self.source, BackedTensor) else ()


class Sharing:
    """The copies of one run, and the checks that the program cannot tell them from shared memory."""

    def __init__(self, run: Execution) -> None:
        self._run = run
        self._copies: dict[Buffer, _Copy] = {}
        self._changes: Counter[object] = Counter()  # by store
        self._claims: dict[Buffer, dict[Operation, bool]] = {}  # the ops that give tensors access, and their restrict
        self.homes: dict[MemRef, bool] = {}  # in a proof, a view for each to_tensor, and whether it is writable
        self.open_layouts: set[Buffer] = set()  # of tensors that came from elsewhere, in a type with dynamic strides
        self.borrowed: set[Buffer] = set()  # of tensors that may live in a writable argument
        self.told_apart: set[Buffer] = set()  # those that were asked whether they are another
        self.is_guessed = False  # a tensor was given a buffer that it need not have

    def _choice(self, name: str, *args: Term) -> Term:
        return self._run.env.unknown(name, low=0, high=1, usual=0)(*args) == 1

    def choice_about(self, name: str, tensor: Tensor | None) -> Term:
        """A choice that may differ between tensors, so that what the source does to one excuses nothing of another."""
        keys = [part.bits for part in tensor.at([0] * tensor.rank).parts[:1]] if tensor else []
        return self._choice(" of ".join([name, *[key.sort.name for key in keys]]), *keys)

    def shows_if(
        self, condition: Term, reason: str, *, certain: bool, documented: bool = False, about: Tensor | None = None
    ) -> None:
        """The program could tell a copy from shared memory. Unless that is `certain`, it refutes nothing."""
        if condition is not FALSE:
            # What the source only might do excuses nothing that the target surely does.
            shares = self.choice_about(f"sharing may show: {reason}", about)
            shares |= self.choice_about(f"sharing shows: {reason}", about) if certain else FALSE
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
        own = self._copies.get(buffer)
        if own and isinstance(own.source, Tensor):
            reason = "changes the buffer of a tensor that is read-only, or may be read again"
            self.shows_if(place.when, reason, certain=own.certain, about=own.source)
        elif frees and buffer in self.borrowed:
            self.shows_if(place.when, "frees the buffer of a tensor that the caller owns", certain=False)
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
        """Whether this run on constants could have gone otherwise if copies were their originals.

        That leaves out which buffer a run without calls hands to its caller: see `gives_away_a_clone`.
        """
        now = self._run.state
        for buffer, copy in self._copies.items():
            for original in copy.originals:
                layouts = [(view.offset, *view.strides) for view in (original, copy.view)]
                if buffer in self.told_apart or (copy.is_clone and same_index(*layouts) is not TRUE):
                    return True
                slots: list[Slot] = [("identity", buffer)] if self._run.events or not copy.is_clone else []
                for place in original.places if copy.is_clone else ():
                    slots += [("contents", place.buffer.store), ("live", place.buffer)]
                if any(now.get(slot) is not copy.state.get(slot) for slot in slots):
                    return True
        return self.is_guessed

    def gives_away_a_clone(self) -> bool:
        now, clones = self._run.state, [(buffer, copy) for buffer, copy in self._copies.items() if copy.is_clone]
        return any(now.get(("identity", buffer)) is not copy.state.get(("identity", buffer)) for buffer, copy in clones)

    # Tensors that are read from buffers

    def changed(self, buffer: Buffer) -> None:
        self._changes[buffer.store] += 1

    def _changes_to(self, view: MemRef) -> int:
        return sum(self._changes[place.buffer.store] for place in view.places)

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

    def backed(self, contents: Tensor, view: MemRef, type: MemRefType, *, writable: bool) -> BackedTensor:
        """The tensor that was read from the view. An element is poison once the view's has changed or died."""
        run, memory = self._run, self._run.memory
        slots: list[Slot] = [s for p in view.places for s in (("contents", p.buffer.store), ("live", p.buffer))]
        state, then = [run.state[slot] for slot in slots], memory.peek(view)
        before = self._changes_to(view)
        home = replace(view)  # an object of its own, which stands for this reading of the view
        if run.env.witness is None:
            run.state["written", home], self.homes[home] = Scalar(FALSE), writable

        def reread() -> Tensor:
            has_changed = self._changes_to(view) != before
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

        tensor = BackedTensor(contents, reread, {home: TRUE}, (view, type))
        # The buffer of a tensor may be one that this tensor lives in.
        sources = (copy.source for place in view.places if (copy := self._copies.get(place.buffer)))
        homes = all_homes([each.homes for each in sources if isinstance(each, BackedTensor)])
        return self._computed_in(tensor, homes) if homes and run.env.witness is None else tensor

    def written(self, store: object, hits: Callable[[Buffer], Term]) -> None:
        """The running op writes the buffers of this store that it `hits`, and so spoils what is computed in them."""
        state = self._run.state
        for home in (home for home in self.homes if ("written", home) in state):
            if (now := any_of(p.when & hits(p.buffer) for p in home.places if p.buffer.store is store)) is not FALSE:
                state["written", home] = Scalar(term_in(state, ("written", home)) | (self._run.guard & now))

    def in_place(self, operands: Sequence[Value], results: list[Value]) -> list[Value]:
        """The running op's results, where each tensor may live in the memory of any operand.

        Whether it does is a choice for each kind of op and each operand, so the source excuses no other way of it.
        """
        run, homes = self._run, dict[MemRef, Term]()
        # The encoding of a slice or a call has already said where its result lives.
        computed = [
            isinstance(ssa.type, TensorType | UnrankedType) and (run.op.regions or not isinstance(value, BackedTensor))
            for ssa, value in zip(run.op.results, results, strict=True)
        ]
        for at, operand in enumerate(operands if any(computed) else ()):
            for home, when in operand.homes.items() if isinstance(operand, BackedTensor) else ():
                homes[home] = homes.get(home, FALSE) | (when & self._choice(f"{run.op.name} works in operand {at}"))
        overwrites = any_of(when & self._is_spoilt(home) for home, when in homes.items() if self.homes[home])
        run.assume(~overwrites, "no op updates a writable tensor in place once its buffer is written or freed")
        return [
            self._computed_in(value, homes) if homes and is_computed and isinstance(value, Tensor) else value
            for is_computed, value in zip(computed, results, strict=True)
        ]

    def lives_in_a_frame(self, tensor: Tensor) -> bool:
        """Whether it may live on the stack or in a caller's buffer, which can end with no sign in this function."""
        places = [place for home in tensor.homes for place in home.places] if isinstance(tensor, BackedTensor) else []
        return any(place.buffer.origin is Origin.STACK or len(self._run.calls) > 1 for place in places)

    def _is_spoilt(self, home: MemRef) -> Term:
        return term_in(self._run.state, ("written", home)) | ~self.is_live(home)

    def _computed_in(self, tensor: Tensor, homes: dict[MemRef, Term]) -> BackedTensor:
        """A tensor that is poison as a whole once a buffer that it lives in has been written or has died."""
        run, own = self._run, tensor if isinstance(tensor, BackedTensor) else BackedTensor(tensor, lambda: tensor, {})

        def reread() -> Tensor:
            if (lost := any_of(when & self._is_spoilt(home) for home, when in homes.items())) is FALSE:
                return own.reread()
            run.note("a tensor that is computed from a to_tensor may be poison once that buffer is written or freed")
            return own.reread().poison_if(lost)

        return BackedTensor(own.contents, reread, all_homes([own.homes, homes]), own.whole)

    def carry(self, passed: Sequence[Value], loop: Callable[[], list[Value]]) -> list[Value] | None:
        """Run a loop, which adds what its iterations yield to `passed`, the values that it starts from.

        A summary forgets where tensors live, so any result may live where one of those does. None where the loop
        changes such a buffer, which its body might then fail to see.
        """
        run = self._run
        if run.env.witness is not None:
            return loop()
        before, results = self._changes.copy(), loop()
        views = dict.fromkeys(home for value in passed if isinstance(value, BackedTensor) for home in value.homes)
        if not views:
            return results
        if any(self._changes[p.buffer.store] != before[p.buffer.store] for view in views for p in view.places):
            return None
        run.state.update({("written", home): Scalar(FALSE) for home in views if ("written", home) not in run.state})
        homes = dict.fromkeys(views, self._choice("a loop gives a tensor that it carried"))
        return [self._computed_in(value, homes) if isinstance(value, Tensor) else value for value in results]

    # Layouts

    def rely_on_layout(self, view: MemRef) -> None:
        """The running op takes a layout for granted. That of a tensor's buffer is contiguous only by our choice."""
        for place in view.places:
            if place.buffer in self.open_layouts:
                text = "the buffer of a tensor is contiguous where a cast takes it to be"
                self._run.assume(~(place.when & self._choice("buffers of tensors are strided")), text)


def _newly_poison(old: Scalar, new: Scalar) -> Term:
    return any_of(b.poison & ~a.poison for a, b in zip(old.parts, new.parts, strict=True))
