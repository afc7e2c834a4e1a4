"""The backward slice of a trace: the executed ops that a value came from.

A value that an op only hands on stays the same object, which shows the way through regions, branches and calls
without knowing any op.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence

from verifier.explaining.structure import Structure
from verifier.explaining.values import Cell, Seen
from verifier.ir import I1, Operation, SSAValue
from verifier.semantics.entry import Outcome
from verifier.semantics.records import State, Step, contents_in
from verifier.semantics.values import Scalar, is_identical
from verifier.semantics.views import MemRef, Value
from verifier.terms import integer

MOST_FOLLOWED = 5000  # values
MOST_WRITES = 256  # looked at, for one read of memory


class Trace:
    """The steps of a replay, each op after those inside it. A moment is an index into them."""

    def __init__(self, outcome: Outcome, structure: Structure) -> None:
        self.env, self.structure, self._initial = outcome.run.env, structure, outcome.initial
        self.steps: Sequence[Step] = outcome.run.trace or []
        self.moments: dict[Operation, list[int]] = {}
        self.uses: dict[int, list[int]] = {}  # by the identity of a value
        self.writes: dict[object, list[int]] = {}  # by store
        for at, step in enumerate(self.steps):
            self.moments.setdefault(step.op, []).append(at)
            for value in step.operands:
                self.uses.setdefault(id(value), []).append(at)
            before = self.state_before(at)
            for slot, contents in step.state.items():
                if slot[0] == "contents" and before.get(slot) is not contents:
                    self.writes.setdefault(slot[1], []).append(at)

    def state_before(self, at: int) -> State:
        return self.steps[at - 1].state if at else self._initial

    def changes(self, at: int, view: MemRef) -> bool:
        before, after = self.state_before(at), self.steps[at].state
        return any(
            before.get(("contents", place.buffer.store)) is not after.get(("contents", place.buffer.store))
            for place in view.places
        )

    def last(self, op: Operation, before: int) -> int:
        """When the op last ended; -1 if it has not yet."""
        return next(iter(_latest(self.moments.get(op, []), before, 1)), -1)

    def next(self, op: Operation, start: int) -> int | None:
        return _earliest(self.moments.get(op, []), start)

    def seen(self, at: int, ssa: SSAValue, value: Value) -> Seen:
        return Seen(self.env, value, ssa.type, self.steps[at].state)

    def operands(self, at: int) -> list[tuple[SSAValue, Value]]:
        return list(zip(self.steps[at].op.operands, self.steps[at].operands, strict=True))

    def results(self, at: int) -> list[tuple[SSAValue, Value]]:
        return list(zip(self.steps[at].op.results, self.steps[at].results, strict=False))


class Slice:
    """`cell` is the element of interest, where the difference is in a shaped value.

    The result of a call is followed into the callee only if that is one of `entered`.
    """

    def __init__(self, trace: Trace, cell: Cell | None, entered: Sequence[Operation]) -> None:
        self.trace, self.cell, self._entered = trace, cell, entered
        self.shown: dict[Operation, int | None] = {}  # each op, and its moment nearest to the difference
        self.distance: dict[SSAValue, int] = {}  # a rank: the nearer to the difference, the lower
        self.reached: set[int] = set()
        self._followed: set[tuple[int, SSAValue]] = set()
        self._pending: deque[tuple[int, SSAValue, Value]] = deque()

    def add(self, at: int, operands: Iterable[int] | None = None) -> None:
        """Takes in a step, and all that leads to these of its operands (by default, to all)."""
        self._take(at, operands)
        self._finish()

    def add_memory(self, at: int, view: MemRef) -> int | None:
        """Takes in the writes that made what the view holds at a moment. Gives that of the cell, if there is one."""
        writer = self._take_writes(at, view, self.cell)
        self._finish()
        return writer

    def add_control(self, op: Operation, at: int) -> None:
        """Takes in the loops and branches around an op, which decide whether it runs."""
        for outer in self.trace.structure.around(op):
            ended = self.trace.next(outer, at)
            if ended is not None:
                self.add(ended)

    def _finish(self) -> None:
        while self._pending and len(self._followed) < MOST_FOLLOWED:
            at, ssa, value = self._pending.popleft()
            if (at, ssa) not in self._followed:
                self._followed.add((at, ssa))
                self.distance.setdefault(ssa, len(self.distance))
                self._follow(at, ssa, value)

    def _take(self, at: int, positions: Iterable[int] | None = None) -> None:
        self.reached.add(at)
        self.shown.setdefault(self.trace.steps[at].op, at)
        operands = self.trace.operands(at)
        self._pending += [(at, *operands[each]) for each in (range(len(operands)) if positions is None else positions)]

    def _take_carrier(self, at: int, value: Value) -> None:
        """A step that hands the value on: only that operand matters, and any condition."""
        operands = enumerate(self.trace.operands(at))
        self._take(at, [position for position, (ssa, given) in operands if given is value or ssa.type == I1])

    def _follow(self, at: int, ssa: SSAValue, value: Value) -> None:
        trace, structure = self.trace, self.trace.structure
        op = trace.steps[at].op
        if isinstance(value, MemRef) and (op.results or op.regions or not trace.changes(at, value)):
            self._take_writes(at, value, None)  # what a plain store or copy overwrites does not matter
        if ssa in structure.maker:
            if (made := trace.last(structure.maker[ssa], at)) >= 0:
                self._follow_result(made, ssa, value)
        elif (owner := structure.owner.get(ssa)) is None:
            return
        elif (carrier := self._carrier(value, owner, at)) is not None:
            self._take_carrier(carrier, value)
        elif (entered := trace.next(owner, at)) is not None:
            if value in trace.steps[entered].operands:
                self._take_carrier(entered, value)
            else:
                self._take(entered)
        elif owner is not structure.functions[0]:
            uses = trace.uses.get(id(value), [])
            later = uses[bisect_left(uses, at) :]
            call = next((use for use in later if structure.function_of(trace.steps[use].op) is not owner), None)
            if call is not None:
                self._take_carrier(call, value)

    def _carrier(self, value: Value, owner: Operation, before: int) -> int | None:
        """The last terminator that handed the value on, in this execution of the op that holds it."""
        trace, structure = self.trace, self.trace.structure
        start, is_function = trace.last(owner, before), owner in structure.functions
        for at in _latest(trace.uses.get(id(value), []), before, MOST_FOLLOWED):
            op = trace.steps[at].op
            if at <= start:
                break
            if op in structure.terminators and structure.parent[op] is owner and (op.successors or not is_function):
                return at
        return None

    def _follow_result(self, made: int, ssa: SSAValue, value: Value) -> None:
        trace, structure = self.trace, self.trace.structure
        op, previous = trace.steps[made].op, trace.steps[max(made - 1, 0)]
        callee = structure.function_of(previous.op)
        if op.regions:
            self._take(made)
            element = trace.seen(made, ssa, value).element(self.cell)
            for part in (value, element):
                if part is not None and (carrier := self._carrier(part, op, made)) is not None:
                    self._take_carrier(carrier, part)
                    return
            self._take_inside(op, made)
        elif callee is not structure.function_of(op) and callee in self._entered and value in previous.operands:
            self._take(made, ())
            self._take_carrier(made - 1, value)
        else:
            self._take(made)

    def _take_inside(self, op: Operation, made: int) -> None:
        """An op that combines what its regions give: their terminators, and whatever those hold."""
        trace = self.trace
        start = trace.last(op, made)
        ends = [block.operations[-1] for region in op.regions for block in region.blocks if block.operations]
        for inner in (inner for end in ends for inner in end.walk()):
            if (at := trace.last(inner, made)) > start:
                self._take(at)
            elif inner not in trace.moments:
                # The op around it read it without running it.
                self.shown.setdefault(inner, None)
                for maker in filter(None, map(trace.structure.maker.get, inner.operands)):
                    if (at := trace.last(maker, made)) >= 0:
                        self._take(at)

    def _take_writes(self, before: int, view: MemRef, cell: Cell | None) -> int | None:
        trace, writer = self.trace, None
        read = trace.steps[before].results if before < len(trace.steps) else ()
        for store in {place.buffer.store for place in view.places}:
            writes = _latest(trace.writes.get(store, []), before, MOST_WRITES)
            writer = next((at for at in writes if self._wrote(at, store, view, read, cell)), None)
            for at in writes if writer is None else [writer]:
                if at not in self.reached:
                    self._take(at)
        return writer

    def _wrote(self, at: int, store: object, view: MemRef, read: Sequence[Value], index: Cell | None) -> bool:
        """Whether the step stored the scalar that was read, or else changed the element at the index."""
        step = self.trace.steps[at]
        if any(isinstance(value, Scalar) for value in read):
            return any(value in step.operands for value in read)
        earlier = self.trace.state_before(at)
        if index is None or len(index) != view.rank or ("contents", store) not in earlier:
            return False
        place = next(place for place in view.places if place.buffer.store is store)
        cell = view.cell(place, tuple(map(integer, index)))
        new, old = (contents_in(state, store).at(cell) for state in (step.state, earlier))
        return not is_identical(new, old)


def _latest(moments: list[int], before: int, count: int) -> list[int]:
    """The latest first."""
    end = bisect_left(moments, before)
    return moments[max(end - count, 0) : end][::-1]


def _earliest(moments: list[int], start: int) -> int | None:
    at = bisect_left(moments, start)
    return moments[at] if at < len(moments) else None
