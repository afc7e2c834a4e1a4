"""Opaque code: what it may do to memory, and what an observer sees of its calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import chain, islice
from typing import TYPE_CHECKING, cast

from verifier.errors import Unsupported
from verifier.ir import I32, MemRefType, OpaqueType, Operation, Type, UnrankedType
from verifier.results import Need
from verifier.semantics.control_flow import Jump, Jumps
from verifier.semantics.inputs import Inputs
from verifier.semantics.records import CLOCK, ESCAPES, Ending, Event, contents_in, term_in
from verifier.semantics.values import (
    Index,
    Scalar,
    Tensor,
    known_count,
    linearize,
)
from verifier.semantics.views import (
    Buffer,
    MemRef,
    NeedsFlatMemory,
    Origin,
    Value,
    select,
)
from verifier.terms import FALSE, TRUE, Term, any_of, integer, ite
from verifier.terms.clock import ELEMENT, spend

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution

LARGEST_PURE_OPERAND = 256


class Externals(Inputs):
    """The inputs and the opaque calls of one run, which encodings reach as `run.outside`.

    Opaque code is a function without a body, or an op without an encoding. Its results are uninterpreted functions.
    """

    def __init__(self, run: Execution) -> None:
        super().__init__(run)
        self._calls = 0  # of opaque code that may change memory

    def require_not_freed(self, view: MemRef) -> None:
        """Opaque code may free what it can reach. So the target may use only what the source uses by then."""
        run, env = self._run, self._env
        now = term_in(run.state, CLOCK)
        if env.witness is not None or now.known == 0 or run.convention.ownership:
            return
        for place in view.places:
            if place.buffer.origin not in (Origin.STACK, Origin.GLOBAL):
                identity = term_in(run.state, ("identity", place.buffer))
                freed = (identity != 0) & (env.unknown("the call that frees buffer", low=0)(identity) < now)
                if (since := self._returned_at.get(place.buffer)) is not None:
                    freed &= since + 1 < now
                run.assume(~(place.when & freed), "opaque code frees no buffer that the source goes on to use")

    @contextmanager
    def in_any_order(self, trips: Term) -> Iterator[None]:
        """Around a parallel loop. Its opaque calls may race with its accesses to the memory that they can reach."""
        run = self._run
        calls, first, buffers = self._calls, len(run.accesses), [slot for slot in run.state if slot[0] == "identity"]
        yield
        if self._calls == calls:
            return
        escaped = {b.store for kind, b in buffers if isinstance(b, Buffer) and term_in(run.state, (kind, b)).known != 0}
        if any(access.store in escaped for access in run.accesses[first:]):
            races = self._env.unknown("opaque code races with a parallel loop", low=0, high=1, usual=0)() == 1
            run.assume(~(races & (trips > 1)), "opaque code in a parallel loop does not race with its other iterations")

    def is_pure(self, callee: str) -> bool:
        """Whether the user declared this opaque function or op a function of its operands."""
        return any(fnmatchcase(callee.split()[0].lstrip("@"), glob.lstrip("@")) for glob in self._env.options.pure)

    def call(
        self, callee: str, operands: Sequence[Value], types: Sequence[Type], *, may_be_poison: bool = False
    ) -> list[Value]:
        """Run opaque code. It is observable, may change the memory that has escaped, and may not return."""
        if self.is_pure(callee):
            return self._pure_call(callee, operands, types)
        return self.effectful_call(callee, operands, types, may_be_poison)

    def effectful_call(
        self, callee: str, operands: Sequence[Value], types: Sequence[Type], may_be_poison: bool
    ) -> list[Value]:
        run = self._run
        run.require_effects_allowed()
        time = term_in(run.state, CLOCK)
        is_call, before = run.op.name.endswith((".call", ".call_indirect")), dict(run.state)
        hidden = self._out_of_reach(operands)
        operands = self.escape(operands)
        self._calls += 1
        run.memory.sharing.before_exposure(None)
        seen = dict(run.state)
        seen.update({("identity", buffer): Scalar(integer(0)) for buffer in hidden})
        run.state[CLOCK] = Scalar(time + ite(run.guard, 1, 0))
        self._scramble_escaped_memory(time, hidden)
        has_ownership = run.convention.ownership and not self._env.ignores_frees
        only_borrows = has_ownership and (is_call or not self._has_memref(types))
        if only_borrows:
            run.state.update({slot: old for slot, old in before.items() if slot[0] in ("identity", "escapes")})
        results: list[Value] = []
        for at, type in enumerate(types):
            name = f"{callee}#{at}: {type}"
            if isinstance(model := self._env.model(type), MemRefType):
                owned = only_borrows and self._buffer(name, model, Origin.HEAP, (time,), integer(0))
                results.append(owned or self._foreign(name, model, time))
            elif self._env.holds_pointer(type):
                results.append(self._with_pointers(name, type, time))
            else:
                results.append(self.arbitrary(name, type, (time,), may_be_poison))
        if not only_borrows:
            self.escape(results)
        after = {} if self._env.witness is None else dict(run.state)
        run.events.append(
            Event(
                callee, run.guard, time, tuple(operands), seen, run.op, run.scope, run.parallel, tuple(results), after
            )
        )
        return results

    def observe(self, what: str, operands: Sequence[Value] = (), *, sees_memory: bool = False) -> None:
        """An effect that changes no memory, such as an abort.

        With `sees_memory`, a proof keeps stores on their side of it, as MLIR does. No run could show one that moved.
        """
        run = self._run
        run.require_effects_allowed()
        time = term_in(run.state, CLOCK)
        if any(map(run.memory.pointers.views_in, operands)):
            raise Unsupported(f"{run.op.name} shows a pointer", subject=run.op.name)
        has_escaped = any(slot[0] == "identity" and term_in(run.state, slot).known != 0 for slot in run.state)
        seen = dict(run.state) if sees_memory and has_escaped and self._env.witness is None else {}
        if seen:
            run.note(f"{run.op.name} changes no memory")
        run.events.append(Event(what, run.guard, time, tuple(operands), seen, run.op, run.scope, run.parallel, ()))
        run.state[CLOCK] = Scalar(time + ite(run.guard, 1, 0))

    def escape(self, values: Sequence[Value]) -> list[Value]:
        """Let other code reach the buffers of these values. Gives the values as it sees them."""
        state, pointers = self._run.state, self._run.memory.pointers
        for view in (
            x for value in values for x in ([value] if isinstance(value, MemRef) else pointers.views_in(value))
        ):
            for place in view.places:
                buffer = place.buffer
                if not (buffer.flat or buffer.row_major or buffer.is_external):
                    raise NeedsFlatMemory  # it is compared by address with a buffer of perhaps another layout
                if self._env.holds_pointer(buffer.element):
                    raise Unsupported("memory that holds pointers escapes", subject="pointer in memory or in a vector")
                self._passed[buffer] = None
                identity, escapes = term_in(state, ("identity", buffer)), term_in(state, ESCAPES)
                if (now := self._run.guard & place.when & (identity == 0)) is not FALSE:
                    state["identity", buffer] = Scalar(ite(now, escapes + 1, identity))
                    state[ESCAPES] = Scalar(escapes + ite(now, 1, 0))
            self._run.memory.sharing.before_exposure(view)
        return list(map(pointers.as_observed, values))

    def _out_of_reach(self, operands: Sequence[Value]) -> list[Buffer]:
        """The arguments that are no operand, where opaque code is taken to touch only the memory that it is given."""
        run = self._run
        if Need.UNPASSED_MEMORY not in self._env.options.disregarded:
            return []
        views = (
            x for each in operands for x in ([each] if isinstance(each, MemRef) else run.memory.pointers.views_in(each))
        )
        given = {place.buffer.store for view in views for place in view.places}
        return [each for each in run.memory.buffers if each.origin is Origin.ARGUMENT and each.store not in given]

    def _scramble_escaped_memory(self, time: Term, hidden: list[Buffer]) -> None:
        run = self._run
        spend(ELEMENT * len(run.memory.buffers))  # a loop that allocates makes thousands
        for buffer in {
            b.store: b
            for b in reversed(run.memory.buffers)
            if b.writable and ("live", b) in run.state and b not in hidden
        }.values():
            identity = term_in(run.state, ("identity", buffer))
            is_shared = buffer.store in self._shared_stores.values()
            if (reached := run.guard & (is_shared or identity != 0)) is not FALSE:
                old = contents_in(run.state, buffer.store)
                new = select(reached, self._scrambled(buffer, old.shape, time, identity), old)
                assert isinstance(new, Tensor)
                run.state["contents", buffer.store] = new
                run.memory.sharing.changed(buffer)
                run.memory.sharing.written(buffer.store, lambda _: reached)

    def _scrambled(self, buffer: Buffer, cells: Index, time: Term, identity: Term) -> Tensor:
        env = self._env
        if buffer.origin in (Origin.ARGUMENT, Origin.GLOBAL) or buffer.store in self._shared_stores.values():
            return Tensor(cells, lambda cell: env.scalar(f"written.{buffer.name}", buffer.element, (time, *cell)))
        return Tensor(
            cells,
            lambda cell: env.scalar(
                f"written.{buffer.element}", buffer.element, (time, identity, linearize(cell, cells))
            ),
        )

    def _pure_call(self, callee: str, operands: Sequence[Value], types: Sequence[Type]) -> list[Value]:
        scalars: list[Scalar] = []
        for operand in operands:
            if isinstance(operand, Scalar) or (
                isinstance(operand, Tensor)
                and (count := known_count(operand.shape)) is not None
                and count <= LARGEST_PURE_OPERAND
            ):
                scalars += operand.parts
            else:
                raise Unsupported(
                    f"{callee} cannot be pure: an operand is a memref or a large tensor", subject="pure call"
                )
        if self._has_memref(types) or any(map(self._run.memory.pointers.views_in, operands)):
            raise Unsupported(f"{callee} cannot be pure: it returns a memref, or takes a pointer", subject="pure call")
        self._run.note(f"{callee.split()[0]} is a function of its operands, and gives poison just where one is poison")
        poison, args = any_of(scalar.poison for scalar in scalars), tuple(scalar.bits for scalar in scalars)
        names = [callee if len(types) == 1 else f"{callee}#{at}" for at in range(len(types))]
        results = (self.arbitrary(name, type, args) for name, type in zip(names, types, strict=True))
        return [result.map(lambda part: Scalar(part.bits, poison)) for result in results]

    def _has_memref(self, types: Sequence[Type]) -> bool:
        return any(isinstance(self._env.model(x), MemRefType) or self._env.holds_pointer(x) for x in types)

    def unknown_op(self, op: Operation, operands: Sequence[Value]) -> list[Value]:
        """An op without an encoding, as opaque code."""
        run, unregistered = self._run, self._is_unregistered(op)
        types = [result.type for result in op.results]
        # A registered op that makes one memref from another is probably a view, which opaque code cannot stand for.
        is_view = self._has_memref(types) and self._has_memref([x.type for x in op.operands])
        if op.regions or (is_view and not unregistered):
            raise Unsupported(f"{op.name} has no encoding", op.location, op.name)
        if not unregistered:
            run.unmodelled.setdefault(op.name, op)
            if (len(run.calls) > 1 or _is_in_scope(run.calls[0].op, op)) and any(map(_may_point, types)):
                message = f"{op.name} has no encoding, and may give stack memory that ends before the function does"
                raise Unsupported(message, op.location, op.name)
        return self.call(_callee(op), operands, types, may_be_poison=not unregistered)

    def _is_unregistered(self, op: Operation) -> bool:
        dialect, dialects = op.name.partition(".")[0], self._env.options.dialects
        return "." not in op.name or dialect == "test" or (dialects is not None and dialect not in dialects)

    def unknown_terminator(self, op: Operation) -> Jumps:
        """An unregistered op that ends a block, as opaque code that picks a successor and gives it its arguments.

        Without successors it leaves the checked function, with results that only it knows.
        """
        run, blocks = self._run, op.successors
        is_outermost = len(run.calls) == 1 and any(op is x.operations[-1] for x in run.calls[0].op.regions[0].blocks)
        if op.regions or op.results or not (is_outermost and self._is_unregistered(op)) or self.is_pure(op.name):
            raise Unsupported(f"the terminator {op.name} has no encoding", op.location, op.name)
        for each in (x for x in op.operands if isinstance(x.type, UnrankedType)):
            raise Unsupported(f"{op.name} is given the unranked {each.type}", op.location, "unranked value")
        given = [[each.type for each in block.arguments] for block in blocks]
        callee = _callee(op) + "".join(f", to ({', '.join(map(str, types))})" for types in given)
        callee += ", leaving the function" * (not blocks)
        types = [*[I32] * bool(blocks), *chain.from_iterable(given)]
        outer, run.op = run.op, op
        results = iter(self.call(callee, list(map(run.value, op.operands)), types))
        if not blocks:
            run.end_if(Ending.ABORTED, TRUE, f"{op.name} leaves the function")
            return Jumps([])
        run.op, choice = outer, cast(Scalar, next(results)).bits % len(blocks)
        return Jumps([Jump(choice == at, x, list(islice(results, len(x.arguments)))) for at, x in enumerate(blocks)])


def _callee(op: Operation) -> str:
    attributes = ", ".join(f"{name} = {value}" for name, value in sorted({**op.attributes, **op.discardable}.items()))
    signature = f"({', '.join(str(x.type) for x in op.operands)}) -> ({', '.join(str(x.type) for x in op.results)})"
    return f"{op.name} {{{attributes}}} : {signature}" if attributes else f"{op.name} : {signature}"


def _may_point(type: Type) -> bool:
    return isinstance(type, MemRefType) or (isinstance(type, OpaqueType) and type.name.startswith("!"))


def _is_in_scope(function: Operation, op: Operation) -> bool:
    return any(op in scope.walk() for scope in function.walk() if scope.name == "memref.alloca_scope")
