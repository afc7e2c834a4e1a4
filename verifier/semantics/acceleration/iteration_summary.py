"""One iteration of a loop in a replay, run on symbols for all that may differ between iterations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from verifier.errors import Unsupported
from verifier.ir import Type
from verifier.semantics.acceleration.overlays import Overlay, Recording, any_value, compacted
from verifier.semantics.execution import Execution, GiveUp
from verifier.semantics.externals import Externals
from verifier.semantics.records import CLOCK, Ending, Event, NeverReturns, Stopped, somewhere
from verifier.semantics.unrolling import LoopBody, Unroller
from verifier.semantics.values import Scalar, Tensor
from verifier.semantics.views import NeedsFlatMemory, Value
from verifier.terms import FALSE, INT, TRUE, Symbol, Term, any_of

MOST_OPS = 2000
INNER_TRIPS = 4  # of an inner loop whose length varies


@dataclass
class Variable:
    place: int  # among the carried values, and then the run's state
    symbol: Term
    next: Term


@dataclass
class IterationSummary:
    """What an iteration does unless `stop` holds, which covers every hazard and the loop's end."""

    number: Term
    stop: Term
    variables: list[Variable] = field(default_factory=list)
    memory: dict[int, Recording] = field(default_factory=dict)  # by place, as the iteration leaves it
    events: list[Event] = field(default_factory=list)


class _NoCalls(Externals):
    def call(
        self, callee: str, operands: Sequence[Value], types: Sequence[Type], *, may_be_poison: bool = False
    ) -> list[Value]:
        if self.is_pure(callee):
            return super().call(callee, operands, types)
        self._run.end_if(Ending.UNFINISHED, TRUE, "a call")
        raise NeverReturns


def summarise_iteration(
    run: Execution, carried: list[Value], iteration: LoopBody, last: int, with_calls: bool
) -> IterationSummary | None:
    """Leaves the run as it is. Without `with_calls`, an iteration that makes an opaque call stops."""
    saved, buffers = dict(vars(run)), len(run.memory.buffers)
    run.hazards, run.events, run.trace = [], [], None
    run.loops, run.budget = Unroller(INNER_TRIPS), run.executed + MOST_OPS
    run.outside = run.outside if with_calls else _NoCalls(run)
    try:
        return _on_symbols(run, carried, iteration, Symbol("iteration", INT, 0, last)())
    except (GiveUp, Stopped, NeverReturns, Unsupported, NeedsFlatMemory):
        return None
    finally:
        vars(run).update(saved)
        del run.memory.buffers[buffers:]


def _on_symbols(run: Execution, carried: list[Value], iteration: LoopBody, number: Term) -> IterationSummary:
    state = run.state
    before = [*map(_varying, carried)]
    before += [_varying(value) if slot[0] in ("clock", "contents") else value for slot, value in state.items()]
    run.state = dict(zip(state, before[len(carried) :], strict=True))  # type: ignore[arg-type]
    again, following = iteration(number, before[: len(carried)])
    if any(
        slot[0] == "live" and getattr(run.state[slot], "bits", None) is not FALSE for slot in run.state.keys() - state
    ):
        raise GiveUp("a buffer outlives the iteration")
    stops = [~again, *(somewhere(hazard.scope, hazard.condition) for hazard in run.hazards)]
    found = IterationSummary(number, FALSE)
    clock = len(carried) + list(state).index(CLOCK)
    for place, (old, new) in enumerate(zip(before, [*following, *(run.state[slot] for slot in state)], strict=True)):
        if isinstance(old, Scalar) and isinstance(new, Scalar):
            stops.append(old.poison ^ new.poison)
            if old.bits.is_constant:
                stops.append(old.bits != new.bits)
            elif place == clock or (old.bits.low <= new.bits.low and new.bits.high <= old.bits.high):
                found.variables.append(Variable(place, old.bits, new.bits))
            else:
                raise GiveUp("a carried value has no bounds")
        elif isinstance(old, Recording) and isinstance(new, Recording) and old.start is new.start:
            found.memory[place] = new
        elif old is not new:
            raise GiveUp("a tensor or a memref is replaced")
    for event in run.events:
        if event.scope or event.unordered or not all(type(operand) is Scalar for operand in event.operands):
            raise GiveUp("a call sees more than scalars")
        # No memory that can change has escaped, or the call would have replaced its contents.
        found.events.append(replace(event, state=event.state and dict(state), after={}))
    found.stop = any_of(stops)
    return found


def _varying(value: Value) -> Value:
    if isinstance(value, Scalar):
        if type(value) is not Scalar or not (value.bits.is_constant and value.poison.is_constant):
            raise GiveUp("a value is not one constant")
        return Scalar(any_value("carried", value.bits.sort)(), value.poison)
    return Recording(Overlay(compacted(value), {}, changing=True)) if isinstance(value, Tensor) else value
