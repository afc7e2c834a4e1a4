"""The calling convention of a function with `gpu.warp_execute_on_lane_0`: every lane of a warp runs it.

A *phase* is what the lanes do between two barriers. It is a parallel loop over the lanes, so they must not race in it.
The function's arguments and results are those of any one lane, and the other lanes have arbitrary arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from verifier.errors import Unsupported
from verifier.ir import Block, Function, MemRefType, Operation, Program, SSAValue, Type, TypeAttr, UnitAttr
from verifier.semantics.conventions import Convention
from verifier.semantics.execution import Execution
from verifier.semantics.layouts import memory_space
from verifier.semantics.records import CLOCK, Ending, Hazard, NeverReturns, term_in
from verifier.semantics.unrolling import Unroller
from verifier.semantics.values import Index, Scalar, Tensor, delinearize, known_values, linearize, pick
from verifier.semantics.views import Value, select
from verifier.terms import FALSE, TRUE, Term, boolean, integer, within

WARP_OP, BARRIER, LANE_ID = "gpu.warp_execute_on_lane_0", "gpu.barrier", "gpu.lane_id"
WORKGROUP_SPACES = ("3", "#gpu.address_space<workgroup>")
Action = Callable[[int], object]  # what a lane does, given its id


@dataclass(frozen=True)
class Warp(Convention):
    """One warp of `size` lanes, and no other thread."""

    size: int = 1
    lane_id: int | None = None  # the position of the argument that holds it
    uniform: tuple[tuple[int, str], ...] = ()  # the position and name of each other one that all lanes share
    in_source: frozenset[str] = frozenset()  # the globals that the source's module has

    @staticmethod
    def of(before: Program, after: Program) -> Warp | None:
        """Read from the source alone, as the target must not choose how many lanes there are."""
        if not any(op.name == WARP_OP for op in before.operations()):
            for op in (op for op in after.operations() if op.name == WARP_OP):
                raise Unsupported(f"only the target has {WARP_OP}, so no warp size is given", op.location, WARP_OP)
            return None
        for each in (before, after):
            _require_straight_line(each)
        block = _block(before.function)
        ops = [op for op in block.operations if op.name == WARP_OP]
        shared, own = _meant_to_be_uniform(block), ops[0].operands[0]
        lane_id = next((at for at, each in enumerate(block.arguments) if each is own), None)
        uniform = [
            (at, name)
            for at, (each, name) in enumerate(zip(block.arguments, before.argument_names, strict=True))
            if at != lane_id and (each in shared or isinstance(each.type, MemRefType))
        ]
        names = {op.symbol or "" for each in (before, after) for op in each.globals().values()}
        in_source = frozenset(f"@{name}" for name in names if before.module.lookup(name, before.function))
        return Warp(size=ops[0].int("warp_size"), lane_id=lane_id, uniform=tuple(uniform), in_source=in_source)

    @property
    def threads(self) -> int:
        return self.size

    @property
    def listed(self) -> list[str]:
        names = ", ".join(name for _, name in self.uniform)
        texts = [f"only a warp of {self.size} lanes runs the function, with a barrier before it and one after it"]
        texts += [f"argument {self.lane_id} is the lane id"] * (self.lane_id is not None)
        texts += [f"all lanes have the same {names}"] * bool(names)
        return [f"calling convention: {text}" for text in texts]

    def run(self, run: Execution, function: Function, names: Sequence[str], arguments: Sequence[Value]) -> list[Value]:
        for text in self.listed:
            run.note(text)
        given = None if self.lane_id is None else arguments[self.lane_id]
        if isinstance(given, Scalar):
            run.restrict(~given.poison & within(own := given.bits, integer(self.size)))
        else:
            own = run.env.unknown(LANE_ID, low=0, high=self.size - 1)()
        block, uniform = _block(function), dict(self.uniform)

        def argument(lane: int, at: int) -> Value:
            if at == self.lane_id or at in uniform:
                return arguments[at] if at in uniform else Scalar(integer(lane))
            run.approximate_if(boolean(run.env.has_preconditions), "a precondition speaks of one lane's arguments")
            other = run.outside.arbitrary(f"{names[at]} by lane", block.arguments[at].type, (integer(lane),))
            return select(own == lane, arguments[at], other)

        values = [{x: argument(lane, at) for at, x in enumerate(block.arguments)} for lane in range(self.size)]
        run.calls.append(function)
        with run.memory.stack_frame():
            _allocate_scratch(run, Program(run.module, function), self.in_source)
            _Lanes(run, values).execute(block.operations[:-1])
        run.calls.pop()
        run.op = block.operations[-1]
        return [_of_lane(own, [lane[each] for lane in values]) for each in run.op.operands]


def _block(function: Function) -> Block:
    assert function.body
    return function.body.blocks[0]


def _require_straight_line(program: Program) -> None:
    """All lanes must reach each barrier together."""
    function = program.function
    if (
        not function.body
        or len(function.body.blocks) != 1
        or not _block(function).operations[-1].name.endswith("return")
    ):
        raise Unsupported(f"{WARP_OP} in a function of several blocks", function.location, WARP_OP)
    outermost = set() if function in program.callees() else set(_block(function).operations)
    for op in program.operations():
        if op.name in (WARP_OP, BARRIER, LANE_ID) and op not in outermost:
            raise Unsupported(f"{op.name} in a callee, or inside another op", op.location, f"nested {op.name}")


def _meant_to_be_uniform(block: Block) -> set[SSAValue]:
    """The values that a warp op takes from lane 0 alone, and those that they are computed from."""
    found: set[SSAValue] = set()
    for op in reversed(block.operations):
        if op.name == WARP_OP:
            passed = zip(op.operands[1:], op.regions[0].blocks[0].arguments, strict=False)
            found.update(operand for operand, argument in passed if operand.type == argument.type)
            found.update(operand for inner in op.walk() if inner is not op for operand in inner.operands)
        elif not found.isdisjoint(op.results):
            found.update(operand for inner in op.walk() for operand in inner.operands)
    return found


def _allocate_scratch(run: Execution, program: Program, in_source: Collection[str]) -> None:
    """Workgroup memory that a lowering adds for the lanes to exchange values. It lasts as long as the function runs."""
    for op in program.globals().values():
        name = f"@{op.symbol}"
        is_blank = not op.has("constant") and isinstance(op.attributes.get("initial_value", UnitAttr()), UnitAttr)
        if op.name != "memref.global" or op.visibility != "private" or not is_blank or name in in_source:
            continue
        type = op.attr("type", TypeAttr).value
        if isinstance(type, MemRefType) and memory_space(type) in WORKGROUP_SPACES:
            run.note("opaque code cannot reach private workgroup memory that it is not given")
            unused = run.memory.globals[name].places[0].buffer
            run.state["identity", unused] = Scalar(integer(0))
            view = run.memory.allocate(type, run.shape(type), on_stack=True, alignment=unused.alignment)
            view.places[0].buffer.name, run.memory.globals[name] = name, view


def _of_lane(lane: Term, values: Sequence[Value], first: int = 0) -> Value:
    if (half := len(values) // 2) == 0:
        return values[0]
    return select(
        lane < first + half, _of_lane(lane, values[:half], first), _of_lane(lane, values[half:], first + half)
    )


class _Position(NamedTuple):
    """How many of each record a run has made."""

    events: int
    accesses: int
    hazards: int
    time: Term

    @staticmethod
    def of(run: Execution) -> _Position:
        return _Position(len(run.events), len(run.accesses), len(run.hazards), term_in(run.state, CLOCK))


def _is_of_lanes(run: Execution, hazard: Hazard) -> bool:
    return hazard.ending is Ending.RACE and hazard.op is run.calls[-1].op


def _order_calls_of_one_lane(run: Execution, start: _Position, spans: Sequence[tuple[_Position, _Position]]) -> None:
    """Where only one lane of a phase makes opaque calls or touches what they reach, the calls have a fixed order.

    The other lanes may all run before it.
    """
    live = (buffer for buffer in run.memory.buffers if ("identity", buffer) in run.state)
    escaped = {buffer.store for buffer in live if term_in(run.state, ("identity", buffer)).known != 0}
    seen = [
        (a, b)
        for a, b in spans
        if b.events > a.events or any(each.store in escaped for each in run.accesses[a.accesses : b.accesses])
    ]
    if len(seen) != 1:
        return
    run.events[start.events :] = [replace(each, unordered=each.unordered[1:]) for each in run.events[start.events :]]
    later = seen[0][1].hazards
    run.hazards[later:] = [replace(each, time=start.time) for each in run.hazards[later:]]
    del run.accesses[start.accesses :]


class _Lanes:
    """The SSA values of each lane, and the ops of the outermost block on them."""

    def __init__(self, run: Execution, values: list[dict[SSAValue, Value]]) -> None:
        self._run, self._values = run, values

    def execute(self, ops: Sequence[Operation]) -> None:
        phase: list[Action] = []
        for action in (*[each for op in ops for each in self._actions(op)], None):
            if action:
                phase.append(action)
            elif phase:
                self._run_phase(phase)
                phase = []

    def _actions(self, op: Operation) -> Iterator[Action | None]:
        """None is a barrier. A warp op has those of the lowering that MLIR documents for it."""
        if op.name == BARRIER:
            yield None
        elif op.name == WARP_OP:
            yield partial(self._require_lane_id, op)
            yield from [None] * bool(op.operands[1:])
            yield partial(self._on_lane_0, op)
            yield from [None] * bool(op.results)
        else:
            yield partial(self._step, op)

    def _run_phase(self, actions: Sequence[Action]) -> None:
        run, trips = self._run, integer(len(self._values))
        start, spans = _Position.of(run), list[tuple[_Position, _Position]]()
        writers: dict[object, Term] = {}
        finished: list[Term] = []

        def as_lane(lane: Term, _: list[Value]) -> list[Value]:
            first, values = _Position.of(run), self._values[lane.data]
            run.bind(list(values), list(values.values()))
            try:
                for action in actions:
                    action(lane.data)
            finally:
                spans.append((first, _Position.of(run)))
                run.events[first.events :] = [  # opaque code can tell which lane calls it
                    replace(each, callee=f"{each.callee} by lane {lane.data}") for each in run.events[first.events :]
                ]
            for access in run.accesses[first.accesses :] if run.env.witness is not None else ():
                if access.writes and writers.setdefault((access.store, known_values(access.cell)), lane) is not lane:
                    run.approximate_if(TRUE, "several lanes write one cell, which GPUs allow")
            finished.append(lane)
            run.op = run.calls[-1].op
            return []

        with run.outside.in_any_order(trips):
            try:
                Unroller(None).counted(run, trips, [], as_lane, parallel=True)
            finally:
                run.hazards[start.hazards :] = [
                    replace(each, reason="two lanes of the warp race on memory") if _is_of_lanes(run, each) else each
                    for each in run.hazards[start.hazards :]
                ]
                _order_calls_of_one_lane(run, start, spans)
        if len(finished) < len(self._values):
            raise NeverReturns

    def _step(self, op: Operation, lane: int) -> None:
        run = self._run
        if op.name == LANE_ID:
            run.op = op
            if op.has("upper_bound"):
                run.undefined_if(integer(lane) >= op.int("upper_bound"), "the lane id is beyond its upper bound")
            run.bind(op.results, [Scalar(integer(lane))])
        else:
            run.step(op)
        self._values[lane].update((each, run.value(each)) for each in op.results)

    def _require_lane_id(self, op: Operation, lane: int) -> None:
        given = self._values[lane][op.operands[0]]
        is_own = isinstance(given, Scalar) and given.bits.known == lane and given.poison is FALSE
        if not is_own or op.int("warp_size") != len(self._values):
            raise Unsupported(f"{WARP_OP} with another lane id or size than the warp's", op.location, WARP_OP)

    def _on_lane_0(self, op: Operation, lane: int) -> None:
        if lane:
            return
        run, body = self._run, op.regions[0].blocks[0]
        run.op = op
        arguments = [
            self._gathered(operand, argument.type)
            for operand, argument in zip(op.operands[1:], body.arguments, strict=True)
        ]
        yielded = run.region(op.regions[0], arguments)
        for result, whole, inner in zip(op.results, yielded, body.operations[-1].operands, strict=True):
            for at, values in enumerate(self._values):
                values[result] = whole if result.type == inner.type else self._share(whole, result.type, at)

    def _grid(self, whole: Index, part: Index) -> Index:
        """How many lanes share each dimension."""
        grid = tuple([a // b for a, b in zip(whole, part, strict=True)])
        if sum(each.known != 1 for each in grid) > 1:
            self._run.note("the lanes are laid out in row-major order over several distributed dimensions")
        return grid

    def _gathered(self, operand: SSAValue, type: Type) -> Value:
        values = [each[operand] for each in self._values]
        if operand.type == type:
            return values[0]
        whole, part = self._run.shape(type), self._run.shape(operand.type)
        grid, parts = self._grid(whole, part), [each for each in values if isinstance(each, Tensor)]

        def element(index: Index) -> Scalar:
            lane = linearize([at // size for at, size in zip(index, part, strict=True)], grid)
            inside = [at % size for at, size in zip(index, part, strict=True)]
            return pick(lane, len(parts), lambda at: parts[at].at(inside))

        return Tensor(whole, element)

    def _share(self, whole: Value, type: Type, lane: int) -> Tensor:
        assert isinstance(whole, Tensor)
        part = self._run.shape(type)
        start = [
            at * size for at, size in zip(delinearize(integer(lane), self._grid(whole.shape, part)), part, strict=True)
        ]
        return Tensor(part, lambda index: whole.at([a + b for a, b in zip(start, index, strict=True)]))
