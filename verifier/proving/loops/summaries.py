"""Running a loop's body once, on symbols that stand for any iteration."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verifier.ir import Function, Operation
from verifier.proving.kernel.assumptions import in_scope
from verifier.proving.kernel.refinement import shared_depth
from verifier.proving.loops.closed_forms import Strategy, turning_points
from verifier.proving.loops.model import Loop, Track, where_in_range
from verifier.proving.loops.rewriting import Rewriter, cells_of
from verifier.proving.loops.solving import WIDEST, Equations, of_width
from verifier.proving.loops.statements import Log
from verifier.semantics import Execution, MemRef, Scalar, Tensor, Turn, Value, same_index, select
from verifier.semantics.execution import Body, GiveUp
from verifier.semantics.records import CLOCK, Ending, Event, Hazard, NeverReturns, Slot, State, somewhere, term_in
from verifier.semantics.unrolling import Unroller, conflict, without_order
from verifier.smt import Solver
from verifier.terms import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    Symbol,
    Term,
    all_of,
    any_of,
    boolean,
    conjuncts,
    exists,
    index_below,
    local_like,
    maximum,
    show,
    substitute,
    substitute_all,
    transform,
)
from verifier.terms.clock import check_time

SIDE_CONDITION_SECONDS = 1.0
RECENT_HAZARDS = 24
Key = int | Slot  # the position of a carried value, or a slot of the state
_PLAIN_ENDINGS = (Ending.UNDEFINED, Ending.ASSUMED_AWAY, Ending.OVERFLOW)


@dataclass
class _Changes:
    """What a loop turned out to change, beyond what every loop is supposed to."""

    slots: set[Key] = field(default_factory=set)
    poison: set[Key] = field(default_factory=set)


@dataclass
class _Carried:
    before: Scalar | Tensor
    head: Scalar | Tensor
    bits: Track
    poison: Track | None


class Summariser:
    def __init__(self, solver: Solver | None, strategies: Sequence[Strategy], unrolled: int) -> None:
        """Loops of at most `unrolled` constant trips are written out. Without a solver, no side condition holds."""
        self.solver, self.strategies, self._unrolled = solver, strategies, unrolled
        self.loops: list[Loop] = []  # each after those inside it
        self.notes: dict[str, None] = {}
        self.path: Term = TRUE  # the guards of the loops around the one being run
        self.changes: dict[Operation, _Changes] = {}

    def impossible(self, *conditions: Term) -> bool:
        return self.solver is not None and self.solver.impossible(conditions, SIDE_CONDITION_SECONDS, efforts=2)

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        if trips.high <= 1 or (trips.is_constant and trips.high <= self._unrolled):
            return Unroller(None).counted(run, trips, carried, body, parallel)
        trips = maximum(trips, 0)
        loop = Loop(run.op, run.scope, index_below(trips), Symbol("n", INT, 0, trips.high, local=True), trips, parallel)

        def turn(values: list[Value]) -> Turn:
            return Turn(TRUE, body(loop.index(), values), None)

        return _Summary(self, run, loop, carried).counted(turn, parallel)

    def repeated(self, run: Execution, carried: list[Value], turn: Callable[[list[Value]], Turn]) -> list[Value]:
        index, done = Symbol("k", INT, 0, local=True), Symbol("n", INT, 0, local=True)
        count = Symbol(f"trips@{run.op.location.line}", INT, 0, local=True)
        loop = Loop(run.op, run.scope, index, done, count(*[each() for each, _ in run.scope]), again=TRUE)

        def went_on(application: Term) -> Term:
            assert loop.again is not None
            earlier = index_below(loop.trips)
            stopped = exists(earlier, loop.trips, ~substitute(loop.again, {index: earlier()}))
            return where_in_range(loop.outer_indices, application.args, ~stopped & _ends_in_time(loop))

        count.axiom = went_on
        return _Summary(self, run, loop, carried).repeated(turn)

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        """By induction on the depth: the inner call is opaque, and both sides must make it alike."""
        allowed = run.world.options.poison_inputs
        plain = all(isinstance(value, Scalar) and (allowed or value.poison is FALSE) for value in arguments)
        if function is not run.calls[0] or not plain or run.world.has_preconditions or run.memory.buffers:
            raise GiveUp(f"@{function.name} is recursive")
        if not all(isinstance(run.poison(type), Scalar) for type in function.type.results):
            raise GiveUp(f"@{function.name} is recursive, and returns a shaped value")
        self.notes[f"line {run.op.location.line}: induction on the depth of recursion"] = None
        return run.outside.effectful_call("the function itself", arguments, function.type.results, may_be_poison=True)


class _Summary:
    """One loop. Its body runs under no guard, which is put back on the records afterwards."""

    def __init__(self, owner: Summariser, run: Execution, loop: Loop, carried: list[Value]) -> None:
        self._owner, self._run, self._loop, self._carried = owner, run, loop, carried
        self._guard, self._state = run.guard, dict(run.state)
        self._marks = [len(records) for records in self._records()]
        self._changes = owner.changes.setdefault(run.op, _Changes())
        self._entries: dict[Key, _Carried] = {}
        self._after: State = {}

    def _records(self) -> list[list[Any]]:
        run = self._run
        return [run.hazards, run.events, run.accesses, self._owner.loops, run.memory.buffers]

    def counted(self, turn: Callable[[list[Value]], Turn], parallel: bool) -> list[Value]:
        run, loop = self._run, self._loop
        with without_order(run, loop.trips, parallel):
            self._summarise(turn, loop.trips)
        final = Rewriter(loop.heads_after(loop.trips))
        ends = {key: final.value(entry.head) for key, entry in self._entries.items()}
        if parallel and not isinstance(run.memory, Log):
            self._races()
        self._leave({slot: ends[slot] for slot in self._state if slot in ends})
        return [ends.get(at, value) for at, value in enumerate(self._carried)]

    def repeated(self, turn: Callable[[list[Value]], Turn]) -> list[Value]:
        run, loop = self._run, self._loop
        taken = self._summarise(turn, loop.trips + 1)
        at_the_end = {loop.index: loop.trips}
        # The calls of the last turn are recorded, so the target is followed to the end of that.
        cut_at = loop.start_time if run.side == "source" else loop.end_time
        if loop.again is not None and cut_at is not None:
            goes_on, time = substitute_all([loop.again, cut_at], at_the_end)
            cut = Hazard(Ending.UNFINISHED, self._guard & goes_on, time, "the loop goes on", loop.op, run.scope)
            run.hazards.append(cut)
        heads, last = Rewriter(loop.heads_after(loop.index())), Rewriter(at_the_end)

        def leaving(value: Value) -> Value:
            if isinstance(value, Scalar):
                value = Scalar(*_supposing(~taken.again, [value.bits, value.poison]))
            return last.value(heads.value(value))

        self._leave({slot: _stored(leaving(self._after[slot])) for slot in self._state if slot in self._entries})
        if taken.results is None:
            raise NeverReturns
        self._require_no_inner_buffer(taken.results)
        return list(map(leaving, taken.results))

    def _leave(self, ends: State) -> None:
        self._run.state = {
            **self._state,
            **{slot: _stored(select(self._guard, end, self._state[slot])) for slot, end in ends.items()},
        }

    def _summarise(self, turn: Callable[[list[Value]], Turn], count: Term) -> Turn:
        run, loop, owner = self._run, self._loop, self._owner
        path, owner.path, run.guard = owner.path, owner.path & self._guard, TRUE
        try:
            with run.ranging(((loop.index, count),)):
                while (taken := self._execute(turn)) is None:
                    for records, mark in zip(self._records(), self._marks, strict=True):
                        del records[mark:]
                inner = owner.loops[self._marks[3] :]
                equations = Equations(loop, inner, owner.strategies, self._never)
                equations.solve()
                trips = self._exact_trips()
        finally:
            owner.path, run.guard = path, self._guard
        owner.notes.update(dict.fromkeys(f"{run.side}, {note}" for note in equations.notes))
        heads = loop.heads_after(loop.index())
        if trips is not None:
            owner.notes[f"{run.side}, line {loop.line}: counted loop: makes {show(trips)} trips"] = None
            heads[loop.trips.data], loop.again = lambda *_: trips, None
        rewriter = Rewriter(heads, self._guard)
        hazards, events, accesses = self._marks[:3]
        run.hazards[hazards:] = [h for h in map(rewriter.hazard, run.hazards[hazards:]) if h.condition is not FALSE]
        run.events[events:] = [_timed(rewriter.event(event)) for event in run.events[events:]]
        run.accesses[accesses:] = map(rewriter.access, run.accesses[accesses:])
        for each in (*inner, loop):
            each.substitute(heads)
            each.reached &= self._guard
            each.parent = each.parent or (None if each is loop else loop)
        owner.loops.append(loop)
        del run.memory.buffers[self._marks[4] :]
        return taken

    def _exact_trips(self) -> Term | None:
        """Of a `while` loop, where it goes on until then and no longer, unless the run ends first."""
        run, loop = self._run, self._loop
        if loop.again is None:
            return None
        heads = Rewriter(loop.heads_after(loop.index()))
        again, k = heads.term(loop.again), loop.index()
        ends = any_of(heads.term(h.condition) for h in run.hazards[self._marks[0] :] if self._is_fact(h))
        context = [in_scope(loop.outer), self._owner.path, *self._facts(run.hazards[: self._marks[0]])]
        for trips in turning_points(again, loop.index):
            late = substitute(again & ~ends, {loop.index: trips})
            if all(self._owner.impossible(wrong, *context) for wrong in (late, (k < trips) & ~again)):
                return trips
        return None

    def _is_fact(self, hazard: Hazard) -> bool:
        plain = hazard.ending in _PLAIN_ENDINGS and hazard.limits is None
        return plain and shared_depth(hazard.scope, self._run.scope) == len(hazard.scope)

    def _facts(self, hazards: Sequence[Hazard]) -> list[Term]:
        """That the run has not ended before the loop, nor in this iteration: nothing after its end matters."""
        return [~hazard.condition for hazard in list(filter(self._is_fact, hazards))[-RECENT_HAZARDS:]]

    def _execute(self, turn: Callable[[list[Value]], Turn]) -> Turn | None:
        """Run the body, and make the tracks. None if it changed more than was supposed, and must run again."""
        run, loop, changes = self._run, self._loop, self._changes
        before = _by_key(self._carried, self._state)
        varies: list[Key] = [
            *range(len(self._carried)),
            CLOCK,
            *[s for s in self._state if s[0] == "contents" or s in changes.slots],
        ]
        self._entries = {key: self._enter(key, value) for key in varies if not isinstance(value := before[key], MemRef)}
        heads = {key: self._entries[key].head if key in self._entries else value for key, value in before.items()}
        run.state = {slot: _stored(heads[slot]) for slot in self._state}
        loop.start_time = term_in(run.state, CLOCK)
        values = [heads[at] for at in range(len(self._carried))]
        try:
            taken = turn(values)
        except NeverReturns:
            raise GiveUp(f"the body of the loop at line {loop.line} never ends") from None
        self._after = run.state
        loop.end_time = term_in(run.state, CLOCK)
        loop.again = None if loop.again is None else taken.again
        self._require_no_inner_buffer(())
        after = _by_key(taken.carried, run.state)
        settled = [self._follow(key, heads[key], after[key], taken.again) for key in before]
        loop.tracks = [track for entry in self._entries.values() for track in (entry.bits, entry.poison) if track]
        for key in [key for key in self._state if key in self._entries and after[key] is heads[key]]:
            del self._entries[key]
        return taken if all(settled) else None

    def _require_no_inner_buffer(self, values: Sequence[Value]) -> None:
        escaped = any(
            kind == "identity" and term_in(self._after, (kind, owner)).known != 0
            for kind, owner in self._after.keys() - self._state.keys()
        )
        if escaped or any(
            ("live", p.buffer) not in self._state for value in values if isinstance(value, MemRef) for p in value.places
        ):
            raise GiveUp(f"a buffer made in the loop at line {self._loop.line} outlives its iteration")

    def _enter(self, key: Key, value: Scalar | Tensor) -> _Carried:
        name, shape = self._name(key), value.shape if isinstance(value, Tensor) else ()
        cells = cells_of(shape)
        first = _element(value, cells)
        if key == CLOCK:
            head = Symbol(name, INT, 0, local=True)
        else:
            head = of_width(name, WIDEST) if first.bits.sort is INT else local_like(first.bits, name)
        bits = Track(name, head, cells, shape, first.bits, first.bits, is_clock=key == CLOCK)
        if first.poison is not FALSE or key in self._changes.poison:
            bits.poison = Track(
                f"poison.{name}", Symbol(f"poison.{name}", BOOL, local=True), cells, shape, first.poison, first.poison
            )
        poison = bits.poison

        def element(index: Sequence[Term]) -> Scalar:
            return Scalar(head(*index), poison.head(*index) if poison else FALSE)

        return _Carried(value, Tensor(shape, element) if isinstance(value, Tensor) else element(()), bits, poison)

    def _name(self, key: Key) -> str:
        op = self._loop.op
        if isinstance(key, int):
            return op.results[key].name if len(op.results) == len(self._carried) else f"carried{key}"
        assert isinstance(key, tuple)
        owners = [buffer.name for buffer in self._run.memory.buffers if key[1] is buffer or key[1] is buffer.store]
        return "calls" if key == CLOCK else "+".join(owners) if key[0] == "contents" else ".".join([key[0], *owners])

    def _follow(self, key: Key, head: Value, after: Value, again: Term) -> bool:
        """Record what the iteration makes of one value. False if that was not provided for."""
        entry = self._entries.get(key)
        if isinstance(after, MemRef) or entry is None:
            if after is head or (isinstance(after, Scalar) and isinstance(head, Scalar) and after.bits is head.bits):
                return True
            if isinstance(after, MemRef):
                raise GiveUp(f"the loop at line {self._loop.line} carries a memref that changes")
            self._changes.slots.add(key)
            return False
        if isinstance(after, Tensor) and not self._never(again & ~same_index(after.shape, entry.bits.shape)):
            raise GiveUp(f"the loop at line {self._loop.line} carries a tensor whose shape may change")
        element = _element(after, entry.bits.cells)
        entry.bits.next, poison = _supposing(again, [element.bits, element.poison])
        if entry.poison:
            entry.poison.next = poison
        elif poison is not FALSE:
            self._changes.poison.add(key)
            return False
        return True

    def _never(self, condition: Term, *, even_after_the_end: bool = False) -> bool:
        if condition.is_constant:
            return condition is FALSE
        run = self._run
        check_time()
        facts = [] if even_after_the_end else self._facts(run.hazards)
        return self._owner.impossible(condition, in_scope(run.scope), self._owner.path, *facts)

    def _races(self) -> None:
        run, loop, depth = self._run, self._loop, len(self._run.scope)
        stores = {owner for kind, owner in self._state if kind == "contents"}
        accesses = [access for access in run.accesses[self._marks[2] :] if access.store in stores]
        others = [access.renamed(depth) for access in accesses]
        found = []
        for at, a in enumerate(accesses):
            for b in others[at:]:
                if (races := conflict(a, b, depth + 1)) is not FALSE:
                    found.append(somewhere([b.scope[depth]], races & (b.scope[depth][0]() != loop.index())))
        if (race := any_of(found)) is not FALSE:
            scope = (*run.scope, (loop.index, loop.trips))
            reason = "two iterations of a parallel loop race on memory"
            run.hazards.append(Hazard(Ending.RACE, race, term_in(self._state, CLOCK), reason, loop.op, scope))


def _by_key(carried: Sequence[Value], state: State) -> dict[Key, Value]:
    items: list[tuple[Key, Value]] = [*enumerate(carried), *state.items()]
    return dict(items)


def _stored(value: Value) -> Scalar | Tensor:
    assert not isinstance(value, MemRef)
    return value


def _element(value: Scalar | Tensor, cells: Sequence[Symbol]) -> Scalar:
    return value.at([cell() for cell in cells]) if isinstance(value, Tensor) else value


def _ends_in_time(loop: Loop) -> Term:
    """A loop whose test fails somewhere, as a search's does at the end of its range, is followed to its end."""
    if loop.again is None or loop.outer:  # there the test may still speak of an outer loop's heads
        return TRUE
    bounds = list(turning_points(loop.again, loop.index))
    last, *at_bounds = (substitute(loop.again, {loop.index: count}) for count in (loop.trips, *bounds))
    return all_of(again | (~last & (loop.trips <= bound)) for again, bound in zip(at_bounds, bounds, strict=True))


def _timed(event: Event) -> Event:
    """A call's time is linear in the index once the condition of the call is supposed."""
    return replace(event, time=_supposing(event.when, [event.time])[0])


def _supposing(condition: Term, terms: list[Term]) -> list[Term]:
    """Simpler terms that are equal where the condition holds."""
    known = {part.args[0] if part.op == "not" else part: boolean(part.op != "not") for part in conjuncts(condition)}
    return transform(terms, lambda term: known.get(term, term)) if known and condition is not FALSE else terms
