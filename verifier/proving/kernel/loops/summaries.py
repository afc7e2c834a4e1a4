"""Symbolic execution of a loop for every trip count: its body runs once, on symbols that stand for any iteration.

That gives the loop's equations. Once they are solved, the solutions replace the symbols in all that the body recorded,
so each hazard, call and access is a term over the index of the iteration.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from verifier.ir import Function, Operation, VectorType
from verifier.proving.kernel.assumptions import frees_the_target, in_scope
from verifier.proving.kernel.loops.accesses import AccessLog
from verifier.proving.kernel.loops.counters import CounterGuess, NotCounted, as_counted, guessed
from verifier.proving.kernel.loops.dry_runs import arbitrary, dry_run, undone
from verifier.proving.kernel.loops.equations import Loop, LoopVariable
from verifier.proving.kernel.loops.folds import WIDEST, of_width
from verifier.proving.kernel.loops.solving import Equations, Premises, Strategy
from verifier.proving.kernel.loops.substitution import Substitution, cells_of, shape_of, supposing
from verifier.proving.kernel.refinement import shared_depth
from verifier.proving.pair import Pair
from verifier.semantics import (
    Execution,
    Index,
    Iteration,
    MemRef,
    Scalar,
    Struct,
    Tensor,
    Value,
    is_identical,
    same_index,
    select,
    terms_of,
    with_terms,
)
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.execution import Body, GiveUp
from verifier.semantics.memory import Memory
from verifier.semantics.records import (
    CLOCK,
    Ending,
    Event,
    Hazard,
    NeverReturns,
    Slot,
    State,
    changed,
    in_iteration,
    somewhere,
    term_in,
)
from verifier.semantics.unrolling import Unroller, conflict, without_order
from verifier.smt import Solver
from verifier.terms import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    Symbol,
    Term,
    any_of,
    index_below,
    local_like,
    maximum,
    show,
    substitute,
    substitute_all,
)
from verifier.terms.clock import OutOfTime, check_time, left

SIDE_CONDITION_SECONDS = 1.0
RECENT_HAZARDS, FARTHEST_HAZARD = 24, 500
FEW_BUFFERS = 6  # for which a loop has variables even if it stores to none
Key = int | Slot  # the position of a carried value, or a slot of the state


@dataclass
class _Changes:
    """What a loop turned out to change, beyond what every loop is supposed to."""

    slots: set[Key] = field(default_factory=set)
    poison: set[tuple[Key, int]] = field(default_factory=set)  # with the position of a part
    parts: set[tuple[Key, int]] = field(default_factory=set)  # of structs


@dataclass
class _Carried:
    phi: Scalar | Tensor
    shape: Index
    cells: tuple[Symbol, ...]
    variables: list[LoopVariable | None]  # for each part of an element, unless it is supposed to stay as it is


@dataclass(frozen=True)
class Heuristics:
    """Where the guesses at a loop's solution come from, and how much is run."""

    closed_forms: Sequence[Strategy]
    trip_counts: Callable[[Term, Symbol], Iterable[Term]]  # of a `while` loop, from its test and its index
    unrolled: int  # loops of at most this many constant trips are written out
    budget: float = math.inf  # ops
    counter: CounterGuess | None = None  # of a `while` loop
    is_unrolled: Callable[[Operation, Term], bool] = lambda _op, _trips: False  # others that are written out


def summarised(
    pair: Pair,
    env: Environment,
    solver: Solver | None,
    heuristics: Heuristics,
    memory: Callable[[Execution], Memory] = Memory,
) -> list[tuple[Outcome, Summariser]]:
    """The runs of the source and of the target, each with its loops."""
    env.chooses_alike = True  # no policy for the source's choices could reach those inside a recurrence
    source = Summariser(solver, heuristics)
    before = pair.run("source", env, source, heuristics.budget, memory=memory)
    target = Summariser(solver, heuristics, source)
    target.path = before.precondition  # nothing is claimed of other inputs
    return [(before, source), (pair.run("target", env, target, heuristics.budget, memory=memory), target)]


class Summariser:
    """Runs the loops of one program. Without a solver, a side condition holds only where it folds."""

    def __init__(self, solver: Solver | None, heuristics: Heuristics, source: Summariser | None = None) -> None:
        """One that runs the target is given the source's, which runs first."""
        self.solver, self.heuristics, self._source = solver, heuristics, source
        self.idle: set[Slot] = set()  # what the running nest is supposed to leave alone
        self._uncounted: set[Operation] = set()  # `while` loops
        self.loops: list[Loop] = []  # each after those inside it
        self.notes: dict[str, None] = {}
        self.running: Loop | None = None  # the innermost loop whose body is being run
        self.path: Term = TRUE  # the guards of that loop and of those around it, and the target's precondition
        self.changes: dict[Operation, _Changes] = {}

    def impossible(self, condition: Term, *premises: Term) -> bool:
        if condition is FALSE or self.solver is None:
            return condition is FALSE
        check_time()
        query = [condition, *premises]
        # The layers of a network ask the same of other buffers, and so do the other side and later techniques.
        answers = self.solver.side_conditions
        if (shape := shape_of(query)) not in answers:
            is_impossible = self.solver.impossible(query, SIDE_CONDITION_SECONDS, efforts=2)
            if not (is_impossible or left()):
                raise OutOfTime  # an answer that the budget cut short is not kept
            answers[shape] = is_impossible
        return answers[shape]

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        is_short = trips.high <= self.heuristics.unrolled or self.heuristics.is_unrolled(run.op, trips)
        if trips.high <= 1 or (trips.is_constant and is_short):
            return Unroller(None).counted(run, trips, carried, body, parallel)
        trips = maximum(trips, 0)
        index, iterations = index_below(trips), Symbol("n", INT, 0, trips.high, local=True)
        loop = Loop(run.op, run.scope, self.running, index, iterations, trips, parallel)

        def iteration(values: list[Value]) -> Iteration:
            with without_order(run, trips, parallel):
                return Iteration(TRUE, body(index(), values), None)

        return _Summary(self, run, loop, carried).counted(iteration)

    def repeated(
        self, run: Execution, carried: list[Value], iteration: Callable[[list[Value]], Iteration]
    ) -> list[Value]:
        op, guess = run.op, self.heuristics.counter

        def never(condition: Term) -> bool:
            return self.impossible(condition, in_scope(run.scope), self.path)

        if guess and op not in self._uncounted and (counter := guessed(run, carried, iteration, guess)):
            # A counter that may overflow in the source too is left to do so on both sides.
            may_stop = self._source is not None and not self._source._uncounted
            with suppress(NotCounted, NeverReturns), undone(run, self.loops):
                results = as_counted(run, carried, iteration, counter, never, may_stop)
                count = show(counter.trips)
                self.notes[f"{run.side}, line {op.location.line}: counted loop: makes {count} trips"] = None
                return results
        self._uncounted.add(op)
        index, iterations = Symbol("k", INT, 0, local=True), Symbol("n", INT, 0, local=True)
        trips = Symbol(f"trips@{run.op.location.line}", INT, 0, local=True)(*[each() for each, _ in run.scope])
        loop = Loop(run.op, run.scope, self.running, index, iterations, trips, again=TRUE)
        return _Summary(self, run, loop, carried).repeated(iteration)

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        """By induction on the depth: the inner call is opaque, and both sides must make it alike."""
        allowed = run.env.options.poison_inputs
        plain = all(isinstance(value, Scalar) and (allowed or value.poison is FALSE) for value in arguments)
        if function is not run.calls[0] or not plain or run.env.has_preconditions or run.memory.buffers:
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
        self._clock = term_in(run.state, CLOCK)  # the clock's phi, once the body has run

    def _records(self) -> list[list[Any]]:
        run = self._run
        return [run.hazards, run.events, run.accesses, self._owner.loops, run.memory.buffers, run.ranges]

    def counted(self, iteration: Callable[[list[Value]], Iteration]) -> list[Value]:
        run, loop = self._run, self._loop
        self._summarise(iteration, loop.trips)
        final = Substitution(loop.phis_after(loop.trips))
        ends = {key: final.value(entry.phi) for key, entry in self._entries.items()}
        if loop.parallel:
            times = term_in(self._state, CLOCK), loop.end_time, final.term(self._clock)
            run.events[self._marks[1] :] = [
                in_iteration(e, len(run.parallel), times) for e in run.events[self._marks[1] :]
            ]
        if loop.parallel and not isinstance(run.memory, AccessLog):
            self._races()
        self._leave({key: _stored(end) for key, end in ends.items() if not isinstance(key, int)})
        return [ends.get(at, value) for at, value in enumerate(self._carried)]

    def repeated(self, iteration: Callable[[list[Value]], Iteration]) -> list[Value]:
        """The loop is cut after `trips` iterations, whatever that is. A cut where it would go on is a hazard."""
        run, loop, atomics = self._run, self._loop, self._run.memory.atomics
        taken = self._summarise(iteration, loop.trips + 1)
        loop.has_atomics = run.memory.atomics > atomics
        at_the_end = {loop.index: loop.trips}
        # The calls of the last iteration are recorded, so the target is followed to the end of that.
        cut_at = loop.start_time if run.side == "source" else loop.end_time
        if loop.again is not None:
            bounds = [] if loop.outer else self._guessed_trips(loop.again)
            loop.trips.data.axiom = partial(loop.trips_axiom, bounds)
            goes_on, time = substitute_all([loop.again, cut_at], at_the_end)
            cut = Hazard(Ending.UNFINISHED, self._guard & goes_on, time, "the loop goes on", loop.op, run.scope)
            run.hazards.append(cut)
        phis, last = Substitution(loop.phis_after(loop.index())), Substitution(at_the_end)

        def leaving(value: Value) -> Value:
            if isinstance(value, Scalar):
                value = with_terms(value, supposing(~taken.again, list(terms_of(value))))
            return last.value(phis.value(value))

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

    def _summarise(self, iteration: Callable[[list[Value]], Iteration], count: Term) -> Iteration:
        run, loop, owner = self._run, self._loop, self._owner
        if loop.parent is None and len(run.memory.buffers) > FEW_BUFFERS:
            with dry_run(run):
                iteration(arbitrary(self._carried))
                owner.idle = set(self._state).difference(changed(self._state, run.state))
        path, owner.path, run.guard = owner.path, owner.path & self._guard, TRUE
        owner.running = loop
        try:
            with run.ranging(((loop.index, count),)):
                self._marks[5] = len(run.ranges)
                while (taken := self._execute(iteration)) is None:
                    for records, mark in zip(self._records(), self._marks, strict=True):
                        del records[mark:]
                inner = owner.loops[self._marks[3] :]
                equations = Equations(loop, inner, owner.heuristics.closed_forms, self._premises())
                equations.solve()
                trips = self._exact_trips()
        finally:
            owner.path, owner.running, run.guard = path, loop.parent, self._guard
            owner.idle = owner.idle if loop.parent else set()
        owner.notes.update(dict.fromkeys(f"{run.side}, line {loop.line}: {note}" for note in equations.notes))
        phis = loop.phis_after(loop.index())
        if trips is not None:
            owner.notes[f"{run.side}, line {loop.line}: counted loop: makes {show(trips)} trips"] = None
            phis[loop.trips.data], loop.again = lambda *_: trips, None
        solved = Substitution(phis, self._guard)
        hazards, events, accesses = self._marks[:3]
        run.hazards[hazards:] = [h for h in map(solved.hazard, run.hazards[hazards:]) if h.condition is not FALSE]
        run.events[events:] = [_timed(solved.event(event)) for event in run.events[events:]]
        run.accesses[accesses:] = map(solved.access, run.accesses[accesses:])
        # The last test of a `while` loop is no trip.
        own, first = (*run.scope, (loop.index, loop.trips)), self._marks[5] - 1
        run.ranges[first:] = [solved.scope((*own, *scope[len(own) :])) for scope in run.ranges[first:]]
        for each in (*inner, loop):
            each.substitute(phis)
            each.reached &= self._guard
        owner.loops.append(loop)
        del run.memory.buffers[self._marks[4] :]
        return taken

    def _exact_trips(self) -> Term | None:
        """The trip count of a `while` loop: its test holds until then, and there it fails or the run ends."""
        run, loop = self._run, self._loop
        if loop.again is None:
            return None
        phis = Substitution(loop.phis_after(loop.index()))
        again, k = phis.term(loop.again), loop.index()
        ends = any_of(phis.term(h.condition) for h in run.hazards[self._marks[0] :] if self._is_fact(h))
        context = [in_scope(loop.outer), self._owner.path, *self._facts(run.hazards[: self._marks[0]])]
        for trips in self._guessed_trips(again):
            late = substitute(again & ~ends, {loop.index: trips})
            if all(self._owner.impossible(wrong, *context) for wrong in (late, (k < trips) & ~again)):
                return trips
        return None

    def _guessed_trips(self, again: Term) -> list[Term]:
        loop = self._loop
        varying = {loop.index, loop.iterations, loop.trips.data, *[each.phi for each in loop.variables]}
        guesses = self._owner.heuristics.trip_counts(again, loop.index)
        return [maximum(guess, 0) for guess in guesses if varying.isdisjoint(guess.locals)]

    def _premises(self) -> Premises:
        reached = in_scope(self._run.scope), self._owner.path
        return Premises(self._owner.impossible, reached, self._facts(self._run.hazards))

    def _is_fact(self, hazard: Hazard) -> bool:
        """Whether it surely ends the run, and is about this iteration of each loop around it."""
        return frees_the_target(hazard) and shared_depth(hazard.scope, self._run.scope) == len(hazard.scope)

    def _facts(self, hazards: Sequence[Hazard]) -> list[Term]:
        """That none of these has ended the run. On either side, a hazard thus excuses only what runs after it."""
        recent = islice(filter(self._is_fact, reversed(hazards[-FARTHEST_HAZARD:])), RECENT_HAZARDS)
        return [~hazard.condition for hazard in recent][::-1]

    def _execute(self, iteration: Callable[[list[Value]], Iteration]) -> Iteration | None:
        """Run the body, and make the variables. None if it changed more than was supposed, and must run again."""
        run, loop, changes = self._run, self._loop, self._changes
        before, idle = _by_key(self._carried, self._state), self._owner.idle
        # A buffer of vectors needs a variable for each lane, so it gets them only once it is seen to change.
        wide = {buffer.store for buffer in run.memory.buffers if isinstance(buffer.element, VectorType)}
        stored = [slot for slot in self._state if slot[0] == "contents" and slot not in idle and slot[1] not in wide]
        slots = [slot for slot in self._state if slot in changes.slots or slot in stored] if changes.slots else stored
        varies: list[Key] = [*range(len(self._carried)), CLOCK, *slots]
        self._entries = {key: self._enter(key, value) for key in varies if not isinstance(value := before[key], MemRef)}
        parts = [part for entry in self._entries.values() for part in entry.variables if part]
        loop.variables = [each for part in parts for each in (part, part.poison) if each]
        phis = before | {key: entry.phi for key, entry in self._entries.items()}
        run.state = self._state | {slot: _stored(phis[slot]) for slot in (CLOCK, *slots)}
        loop.start_time = self._clock = term_in(run.state, CLOCK)
        values = [phis[at] for at in range(len(self._carried))]
        try:
            taken = iteration(values)
        except NeverReturns:
            raise GiveUp(f"the body of the loop at line {loop.line} never ends") from None
        self._after = run.state
        loop.end_time = term_in(run.state, CLOCK)
        loop.again = None if loop.again is None else taken.again
        self._require_no_inner_buffer(())
        after = _by_key(taken.carried, run.state)
        keys = dict.fromkeys([*self._entries, *changed(phis, after)])
        settled = [self._follow(key, phis[key], after[key], taken.again) for key in keys]
        for key in [key for key in self._entries if not isinstance(key, int) and after[key] is phis[key]]:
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
        """A part of a struct is a variable only once it is seen to change, so a descriptor keeps what is known."""
        name, shape = self._name(key), value.shape if isinstance(value, Tensor) else ()
        cells = cells_of(shape)
        first = _element(value, cells)

        def variable(at: int, part: Scalar) -> LoopVariable | None:
            if isinstance(value, Struct) and (key, at) not in self._changes.parts:
                return None
            own = name if part is first else f"{name}.part{at}"
            if key == CLOCK:
                phi = Symbol(own, INT, 0, local=True)
            else:
                phi = of_width(own, WIDEST) if part.bits.sort is INT else local_like(part.bits, own)
            bits = LoopVariable(own, phi, cells, shape, part.bits, part.bits, is_clock=key == CLOCK)
            if part.poison is not FALSE or (key, at) in self._changes.poison:
                flag = Symbol(f"poison.{own}", BOOL, local=True)
                bits.poison = LoopVariable(flag.name, flag, cells, shape, part.poison, part.poison, is_poison=True)
            return bits

        variables = [variable(at, part) for at, part in enumerate(first.parts)]

        def element(index: Sequence[Term]) -> Scalar:
            return first.rebuilt(
                Scalar(each.phi(*index), each.poison.phi(*index) if each.poison else FALSE) if each else part
                for each, part in zip(variables, first.parts, strict=True)
            )

        return _Carried(Tensor(shape, element) if isinstance(value, Tensor) else element(()), shape, cells, variables)

    def _name(self, key: Key) -> str:
        op = self._loop.op
        if isinstance(key, int):
            return op.results[key].name if len(op.results) == len(self._carried) else f"carried{key}"
        assert isinstance(key, tuple)
        owners = [buffer.name for buffer in self._run.memory.buffers if key[1] is buffer or key[1] is buffer.store]
        return "calls" if key == CLOCK else "+".join(owners) if key[0] == "contents" else ".".join([key[0], *owners])

    def _follow(self, key: Key, phi: Value, after: Value, again: Term) -> bool:
        """Record what the iteration makes of one value. False if that was not provided for."""
        entry = self._entries.get(key)
        if isinstance(after, MemRef) or entry is None:
            if after is phi or (isinstance(after, Scalar) and isinstance(phi, Scalar) and after.bits is phi.bits):
                return True
            if isinstance(after, MemRef):
                raise GiveUp(f"the loop at line {self._loop.line} carries a memref that changes")
            self._changes.slots.add(key)
            return False
        resized = again & ~same_index(after.shape, entry.shape) if isinstance(after, Tensor) else FALSE
        if resized is not FALSE and not self._premises().never(resized):
            raise GiveUp(f"the loop at line {self._loop.line} carries a tensor whose shape may change")
        parts, is_foreseen = _element(after, entry.cells).parts, True
        for at, (variable, part) in enumerate(zip(entry.variables, parts, strict=True)):
            if variable is None:
                if not is_identical(part, entry.phi.parts[at]):
                    self._changes.parts.add((key, at))
                    is_foreseen = False
                continue
            variable.next, poison = supposing(again, [part.bits, part.poison])
            if variable.poison:
                variable.poison.next = poison
            elif poison is not FALSE:
                self._changes.poison.add((key, at))
                is_foreseen = False
        return is_foreseen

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
    return {**dict(enumerate(carried)), **state}  # type: ignore[dict-item]


def _stored(value: Value) -> Scalar | Tensor:
    assert not isinstance(value, MemRef)
    return value


def _element(value: Scalar | Tensor, cells: Sequence[Symbol]) -> Scalar:
    return value.at([cell() for cell in cells]) if isinstance(value, Tensor) else value


def _timed(event: Event) -> Event:
    """A call's time is linear in the index once the condition of the call is supposed."""
    return replace(event, time=supposing(event.when, [event.time])[0])
