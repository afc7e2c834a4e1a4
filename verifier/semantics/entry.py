"""Running a function from its entry: making its arguments, assuming its preconditions and collecting its results."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from verifier.errors import Unsupported
from verifier.ir import FunctionType, Operation, Program
from verifier.semantics.conventions import Convention
from verifier.semantics.environment import Environment
from verifier.semantics.execution import Execution, GiveUp, Loops
from verifier.semantics.memory import Memory
from verifier.semantics.records import CLOCK, Ending, Hazard, NeverReturns, State, Stopped, term_in
from verifier.semantics.sharing import RETURNED_CLONE
from verifier.semantics.views import Buffer, MemRef, NeedsFlatMemory, Value
from verifier.terms import TRUE, Term


@dataclass(frozen=True)
class Precondition:
    """A condition over the arguments, which it is given by their SSA names."""

    text: str
    holds: Callable[[Environment, Mapping[str, Value]], Term]
    excuses_invalid_ir: bool = False  # it speaks of a rule's extents alone, as the rest of a `when` does


@dataclass
class Outcome:
    """One finished run of a function, symbolic or concrete: its arguments, its results and its `Execution`."""

    run: Execution
    signature: FunctionType  # the source's on both sides, as are the types of the values below
    arguments: list[Value]  # as far as the run got
    initial: State
    results: list[Value] | None  # None where the function cannot return
    names: Sequence[str] = ()  # of the arguments
    precondition: Term = TRUE


def run_program(
    env: Environment,
    program: Program,
    loops: Loops,
    *,
    side: str = "source",
    names: Sequence[str] | None = None,
    requires: Sequence[Precondition] = (),
    other_globals: Mapping[str, Operation] | None = None,
    budget: float = math.inf,
    trace: bool = False,
    memory: Callable[[Execution], Memory] = Memory,
    convention: Convention | None = None,
) -> Outcome:
    """`names` are those of the unknowns for the arguments. `other_globals` exist too, if only for opaque code."""
    if env.block_types is not None and not env.flat:
        raise NeedsFlatMemory
    run = Execution(env, program.module, loops, side, budget)
    run.memory, run.convention = memory(run), convention or run.convention
    outcome = Outcome(run, run.convention.observed_type(program.function), [], {}, None)
    run.op = program.function.op
    outcome.names = names = program.argument_names if names is None else names
    env.unaliased |= run.convention.copied(names)
    try:
        for name, type in zip(names, outcome.signature.inputs, strict=True):
            outcome.arguments.append(run.outside.argument(name, type))
        for _, op in sorted({**(other_globals or {}), **program.globals()}.items()):
            if env.dialects.encoding(op.name) is None:
                raise Unsupported(f"{op.name} has no encoding", op.location, op.name)
            run.step(op)
        for condition in requires:
            holds = env.adopt(condition.holds(env, dict(zip(names, outcome.arguments, strict=True))))
            outcome.precondition &= holds
            run.restrict(holds)
        outcome.initial = dict(run.state)
        run.trace = [] if trace else None
        outcome.results = run.outside.escape(run.convention.run(run, program.function, names, outcome.arguments))
    except (Stopped, NeverReturns):
        pass
    except GiveUp as error:
        if env.witness is None:
            raise
        # What a replay did so far still counts.
        run.hazards.append(Hazard(Ending.UNFINISHED, TRUE, term_in(run.state, CLOCK), str(error), None))
    except Unsupported as error:
        error.location = error.location or program.function.location
        raise
    if any(place.shift for view in _passed(outcome) for place in view.places):
        raise Unsupported("a shifted memref.view that leaves the function", program.function.location, "memref.view")
    run.convention.require_unseen_copies(run)
    run.memory.list_assumptions()
    is_replay = side == "source" and env.witness is not None
    if is_replay and (run.memory.sharing.could_show() or _may_share_buffers(outcome, program)):
        run.approximate_if(TRUE, "a clone, a poison memref or equal constants may share a buffer")
    elif is_replay and run.memory.sharing.gives_away_a_clone():
        run.approximate_if(TRUE, RETURNED_CLONE)
    return outcome


def _passed(outcome: Outcome) -> Iterator[MemRef]:
    """The memrefs that are returned, or given to opaque code."""
    values = chain(outcome.results or (), *(event.operands for event in outcome.run.events))
    return (value for value in values if isinstance(value, MemRef))


def _may_share_buffers(outcome: Outcome, program: Program) -> bool:
    """Whether the target may let another number of buffers escape, so that pairing them in order says nothing.

    A poison memref may become any buffer, and equal constants may become one.
    """
    run = outcome.run
    escaped = [b for b in run.memory.buffers if ("identity", b) in run.state and _has_escaped(run.state, b)]
    if escaped and any(view.poison is TRUE for view in _passed(outcome)):
        return True
    if len(names := [buffer.name for buffer in escaped if not buffer.writable]) < 2:
        return False
    definitions = {f"@{op.string('sym_name')}": op for op in program.globals().values()}
    values = [definitions[name].attributes.get("initial_value", name) for name in names]
    return len(set(map(str, values))) < len(values)


def _has_escaped(state: State, buffer: Buffer) -> bool:
    return term_in(state, ("identity", buffer)).low > 0
