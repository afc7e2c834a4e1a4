"""The interpreter. On symbols it is symbolic execution, and builds a formula; on constants it is a replay.

Paths are merged, not forked: both arms of a branch run, each under its path condition (`guard`), and every effect is
conditional on that.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, cast

from verifier.errors import LocatedError, Unsupported
from verifier.ir import (
    INDEX,
    Block,
    FloatAttr,
    Function,
    IntegerAttr,
    MemRefType,
    Module,
    Operation,
    Region,
    ShapedType,
    SSAValue,
    SymbolRef,
    Type,
    UnrankedType,
)
from verifier.results import Need, Role, Unknown
from verifier.semantics.control_flow import Jumps, run_blocks
from verifier.semantics.conventions import Convention
from verifier.semantics.environment import Environment
from verifier.semantics.externals import Externals
from verifier.semantics.fastmath import Fastmath
from verifier.semantics.layouts import shape_of
from verifier.semantics.libm import call_math_op, math_op_of
from verifier.semantics.memory import Memory
from verifier.semantics.path_state import PathState
from verifier.semantics.records import Access, Ending, Event, NeverReturns, Scope, Step, Stopped, somewhere
from verifier.semantics.unranked import Unranked
from verifier.semantics.values import Index, Scalar, Tensor, known_count, positions, terms_of, with_terms
from verifier.semantics.views import BackedTensor, MemRef, NeedsFlatMemory, Value, select
from verifier.terms import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    FloatFormat,
    Symbol,
    Term,
    any_of,
    boolean,
    constant,
    integer,
    lift,
    postorder,
    substitute_all,
)
from verifier.terms.clock import OP, OutOfTime, spend

Body = Callable[[Term, list[Value]], Sequence[Value]]
EAGER_ELEMENTS = 64  # a replay computes a tensor of this size at once, and a larger one on demand


@dataclass(frozen=True, eq=False)
class Iteration:
    """The effect of one iteration of a `while` loop."""

    again: Term
    carried: Sequence[Value]  # for the next pass, where `again` holds
    results: Sequence[Value] | None  # of the loop, where it does not; None if this pass cannot be the last


class Loops(Protocol):
    """A way to run loops and recursion: by unrolling, or by a summary."""

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]: ...

    def repeated(
        self, run: Execution, carried: list[Value], iteration: Callable[[list[Value]], Iteration]
    ) -> list[Value]: ...

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        """The results, or None to enter the function again."""


class GiveUp(Exception):
    """This way of running loops does not suit the program."""


class TooLong(GiveUp):
    """A run has executed more ops than its budget allows."""


class Execution(PathState):
    """One run of one program, which encodings get as `run`.

    To the path condition and its hazards it adds the SSA values, the memory and the opaque calls (see `records`).
    """

    def __init__(
        self, env: Environment, module: Module, loops: Loops, side: str = "source", budget: float = math.inf
    ) -> None:
        super().__init__(env, side, module.op)
        self.module, self.loops, self.budget = module, loops, budget
        self.parallel: tuple[tuple[Term, Term], ...] = ()
        self.iterations: tuple[int, ...] = ()
        self.calls: list[Function] = []
        self.memory, self.outside, self.fastmath = Memory(self), Externals(self), Fastmath(self)
        self.convention = Convention()
        self.ranges: list[Scope] = []  # each scope that was entered
        self.events: list[Event] = []
        self.accesses: list[Access] = []
        self.unmodelled: dict[str, Operation] = {}
        self.trace: list[Step] | None = None
        self.executed = 0
        self.passed_over = 0  # iterations that a replay did not interpret, and that its trace and events lack
        self.passed_calls: list[tuple[int, list[tuple[Any, ...]]]] = []  # theirs, each stretch with its place in events
        self.looped = False
        self.has_choices = False
        self.picking: dict[Operation, None] = {}  # the ops that called `pick`
        self._choices: Counter[tuple[object, ...]] = Counter()
        self.left_uninitialised = False
        self._values: dict[SSAValue, Value] = {}
        self._effects_allowed = True
        self._index_symbols: dict[tuple[int, float], Symbol] = {}

    # Types and constants

    def shape(self, type: Type, dynamic: Sequence[Term] = ()) -> Index:
        """The run-time shape of a type, given a size for each `?`."""
        model = self.env.model(type)
        assert isinstance(model, ShapedType), f"{type} has no shape"
        return shape_of(self.env, model, dynamic)

    def constant(self, attribute: IntegerAttr | FloatAttr) -> Scalar:
        sort = self.env.sort(attribute.type)
        if isinstance(sort, FloatFormat):
            assert isinstance(attribute, FloatAttr)
            return Scalar(constant(sort.from_bits(attribute.bits), sort))
        return Scalar(
            self.wrap(
                integer(attribute.value if isinstance(attribute, IntegerAttr) else attribute.bits), attribute.type
            )
        )

    def zero(self, type: Type) -> Scalar:
        return self.env.build(type, lambda part, _: Scalar(constant(0, self.env.sort(part))))

    def poison(self, type: Type) -> Value:
        model = self.env.model(type)
        if not isinstance(model, ShapedType):
            return self.zero(model).poison_if(TRUE)
        if isinstance(model, MemRefType):
            zeros = (integer(0),) * model.rank
            return MemRef(self.shape(model, zeros), zeros, integer(0), (), TRUE)
        if None in model.shape:
            raise Unsupported(f"poison of type {type}, whose shape is dynamic", subject="poison with a dynamic shape")
        return Tensor.splat(self.shape(model), self.zero(model.element).poison_if(TRUE))

    def uninitialised(self, element: Type) -> Scalar:
        self.left_uninitialised = True
        self.note("an uninitialised element is poison")
        return self.zero(element).poison_if(boolean(Need.UNINITIALISED_MEMORY not in self.env.options.disregarded))

    # Choices

    def choose(self, name: str, *operands: Term) -> Term:
        """A boolean that the implementation picks."""
        self.note(f"{name} makes the same choice whenever its operands are the same")
        sorts = ",".join(operand.sort.name for operand in operands)
        side = "target" if self.env.chooses_alike else self.side
        self.has_choices |= side == "source"
        if side == "source" and self.env.witness is not None:
            # A replay must try all that the source may do, and there two ops choose apart.
            key = (name, *[operand.id for operand in operands])
            self._choices[key] += 1
            operands = (*operands, integer(self._choices[key]))
        role = Role.SOURCE_CHOICE if side == "source" else Role.TARGET_CHOICE
        return self.env.unknown(Unknown(f"{name}({sorts})", role), BOOL)(*operands)

    def pick(self, name: str, operand: Term) -> Term:
        """An `index` that the implementation picks anew each time. A replay tries only one, so it refutes nothing.

        Without a guess, the source's nth pick is the target's nth, where they have the same operand.
        """
        self.approximate_if(TRUE, f"{name} may give other values")
        self.picking[self.op] = None
        self._choices[name,] += 1
        guess = self.env.picks.get(self.op) if self.side == "source" else None
        if guess is not None and _is_integer_of_inputs(guess):
            return self.wrap(guess, INDEX)
        label = f"{name}, pick {self._choices[name,]} in {len(self.scope)} loops"
        return self.env.unknown(label, INT, *self.env.range(INDEX))(operand, *[index() for index, _ in self.scope])

    # Control

    def abort_if(self, condition: Term, what: str) -> None:
        if self.guard & condition is not FALSE:
            with self.under(condition):
                self.outside.observe(what)
                self.end_if(Ending.ABORTED, TRUE, what)

    def branch(
        self, condition: Term, then: Callable[[], Sequence[Value]], otherwise: Callable[[], Sequence[Value]]
    ) -> list[Value]:
        if condition.is_constant:
            return list(then() if condition is TRUE else otherwise())
        a, b = self.attempt(condition, then), self.attempt(~condition, otherwise)
        if a is not None and b is not None:
            return [select(condition, x, y) for x, y in zip(a, b, strict=True)]
        if (only := a if b is None else b) is None:
            raise NeverReturns
        return only

    def attempt(self, condition: Term, code: Callable[[], Sequence[Value]]) -> list[Value] | None:
        """Run `code` where the condition holds. None where it is never run, or never returns."""
        outer, self.guard = self.guard, self.guard & condition
        try:
            return None if self.guard is FALSE else list(code())
        except NeverReturns:
            return None
        finally:
            self.guard = outer

    def loop(self, trips: Term | int, carried: Sequence[Value], body: Body, *, parallel: bool = False) -> list[Value]:
        """`carried = body(k, carried)` for k = 0, ..., trips - 1. With `parallel`, a data race is undefined."""
        count, passed, self.looped = lift(trips), list(carried), True

        def paid(k: Term, values: list[Value]) -> Sequence[Value]:
            self._spend()  # a reduction's body may run no op
            values = list(body(k, values))
            passed.extend(each for each in values if isinstance(each, BackedTensor))
            return values

        if count.high <= 0:
            return list(carried)
        with self.outside.in_any_order(count) if parallel else nullcontext():
            return self._carrying(passed, lambda: self.loops.counted(self, count, list(carried), paid, parallel))

    def nest(
        self,
        shape: Sequence[Term],
        carried: Sequence[Value],
        body: Callable[[Index, list[Value]], Sequence[Value]],
        *,
        parallel: bool = False,
    ) -> list[Value]:
        """A loop for each dimension, the last innermost."""

        def level(index: Index, values: list[Value]) -> Sequence[Value]:
            if len(index) == len(shape):
                return body(index, values)
            return self.loop(shape[len(index)], values, lambda k, inner: level((*index, k), inner), parallel=parallel)

        return list(level((), list(carried)))

    def repeat(self, carried: Sequence[Value], iteration: Callable[[list[Value]], Iteration]) -> list[Value]:
        """A `while` loop, whose trip count is not known in advance and which may never end."""
        passed = list(carried)

        def watched(values: list[Value]) -> Iteration:
            taken = iteration(values)
            passed.extend(each for each in (*taken.carried, *(taken.results or ())) if isinstance(each, BackedTensor))
            return taken

        return self._carrying(passed, lambda: self.loops.repeated(self, list(carried), watched))

    def _carrying(self, passed: Sequence[Value], loop: Callable[[], list[Value]]) -> list[Value]:
        if (results := self.memory.sharing.carry(passed, loop)) is None:
            raise GiveUp("a loop changes the buffer of a tensor that it carries")
        return results

    @contextmanager
    def ranging(self, scope: Scope) -> Iterator[None]:
        """What happens inside happens for every value of these indices."""
        outer = self.scope
        self.scope = (*outer, *scope)
        self.ranges.append(self.scope)
        try:
            yield
        finally:
            self.scope = outer

    def tabulate(self, shape: Sequence[Term], element: Callable[[Index], Scalar]) -> Tensor:
        """A tensor whose elements may run ops: they may load and be undefined, but not store or call opaque code."""
        return self.tabulate_all(shape, 1, lambda index: [element(index)])[0]

    def for_all(self, shape: Sequence[Term], check: Callable[[Index], None]) -> None:
        """Run `check`, which states undefined behaviour, at every index."""

        def checked(index: Index) -> list[Scalar]:
            check(index)
            return []

        self.tabulate_all(shape, 0, checked)

    def tabulate_all(
        self, shape: Sequence[Term], count: int, elements: Callable[[Index], Sequence[Scalar]]
    ) -> list[Tensor]:
        """`count` tensors of one shape, computed together."""
        allowed, self._effects_allowed = self._effects_allowed, False
        try:
            size = known_count(shape)
            store = None if self.scope else self.env.tabulated
            is_small = size and size <= EAGER_ELEMENTS and self.env.witness is not None and not self.scope
            if not store and (size == 1 or is_small):
                rows = [elements(index) for index in positions(shape)]
                return [Tensor.of(shape, [row[at] for row in rows]) for at in range(count)]
            indices = [self._index_symbol(len(self.scope) + at, dim) for at, dim in enumerate(shape)]
            with self.ranging(tuple(zip(indices, shape, strict=True))):
                templates = elements(tuple([index() for index in indices]))
            tensors = [from_template(shape, indices, template) for template in templates]
            return [cast(Tensor, store(each)) for each in tensors] if store else tensors
        finally:
            self._effects_allowed = allowed

    def _index_symbol(self, depth: int, count: Term) -> Symbol:
        # Shared between ops, so that a chain of elementwise ops substitutes nothing.
        high = max(count.high - 1, 1)
        return self._index_symbols.setdefault((depth, high), Symbol(f"i{depth}", INT, 0, high, local=True))

    def require_effects_allowed(self) -> None:
        if not self._effects_allowed:
            raise Unsupported(
                f"{self.op.name} has an effect inside an op that computes a tensor", self.op.location, self.op.name
            )

    # Running IR

    def value(self, ssa: SSAValue) -> Value:
        value = self._values[ssa]
        return value.current() if isinstance(value, BackedTensor) else value

    def value_or_poison(self, ssa: SSAValue) -> Value:
        """For a value whose definition may have been skipped."""
        return self._values[ssa] if ssa in self._values else self.poison(ssa.type)

    def bind(self, names: Sequence[SSAValue], values: Sequence[Value]) -> None:
        self._values.update(zip(names, values, strict=True))

    def region(self, region: Region, arguments: Sequence[Value] = ()) -> list[Value]:
        """What the region yields. It may have several blocks."""
        return run_blocks(self, region, list(arguments))

    def body(self, block: Block, arguments: Sequence[Value] = ()) -> Operation:
        """Run all but the terminator, and return that."""
        self.bind(block.arguments, arguments)
        for op in block.operations[:-1]:
            self.step(op)
        return block.operations[-1]

    def callee(self, op: Operation, attribute: str) -> Function:
        """The function that a symbol among the op's attributes refers to."""
        symbol = op.attr(attribute, SymbolRef)
        if (function := self.module.function_of(self.module.lookup(symbol, self.calls[-1]))) is None:
            raise op.malformed(f"refers to {symbol}, which is no function")
        return function

    def call(self, function: Function, arguments: Sequence[Value]) -> list[Value]:
        if function.problem is not None:
            raise function.problem
        if function.body is None:
            name = math_op_of(function)
            return call_math_op(self, name) if name else self.convention.call(self, function, arguments)
        if function in self.calls and (results := self.loops.recursive(self, function, list(arguments))) is not None:
            return results
        values, self._values = self._values, {}
        self.calls.append(function)
        try:
            with self.memory.stack_frame():
                results = self.region(function.body, arguments)
            # A tensor may have lived in the frame. A replay takes it to be copied out, as a lowering may do that.
            return [x.current() if isinstance(x, BackedTensor) and self.env.witness is None else x for x in results]
        finally:
            self.calls.pop()
            self._values = values

    def _spend(self) -> None:
        self.executed += 1
        if self.executed > self.budget:
            raise TooLong(f"more than {self.budget} ops were run")
        spend(OP)

    def step(self, op: Operation) -> list[Value] | Jumps:
        """Run one op. A terminator gives what it yields, or where it jumps."""
        self._spend()
        outer, self.op = self.op, op
        results: list[Value] | Jumps = []
        try:
            cuts = None if self.scope else self.env.cut_points
            results = cuts(self, partial(self._meaning, op)) if cuts else self._meaning(op)
            if op.results:
                assert isinstance(results, list)
                if self.memory.sharing.homes:
                    results = self.memory.sharing.in_place([self._values[x] for x in op.operands], results)
                self.bind(op.results, results)
            return results
        except LocatedError as error:
            error.location = error.location or op.location
            raise
        except (Stopped, NeverReturns, GiveUp, OutOfTime, NeedsFlatMemory, MemoryError):
            raise
        except Exception as error:
            raise self.env.dialects.failure(op, error) from error
        finally:
            self.op = outer
            if self.trace is not None and not self.scope:
                made = tuple(results) if op.results and isinstance(results, list) else ()
                given = tuple(self._values[x] for x in op.operands)
                self.trace.append(Step(op, given, made, self.iterations, dict(self.state)))

    def _meaning(self, op: Operation) -> list[Value] | Jumps:
        if op in self.env.left_out:
            self.restrict(FALSE)
        encoding = self.env.dialects.encoding(op.name)
        if not (encoding and encoding.unranked):
            for each in op.operands:
                if type(self._values[each]) is Unranked:  # type: ignore[comparison-overlap]
                    raise Unsupported(f"{op.name} is given the unranked {each.type}", op.location, "unranked value")
        for result in op.results:
            if not (isinstance(result.type, UnrankedType) and encoding and encoding.unranked):
                self.env.model(result.type)
        if encoding is None:
            return self.outside.unknown_op(op, list(map(self.value, op.operands)))
        results = encoding.run(self, op)
        return self._poisoned(results) if self.excused and isinstance(results, list) else results

    def _poisoned(self, results: list[Value]) -> list[Value]:
        """An op that is let off its undefined behaviour still gives nothing that the target could use."""
        wrong = any_of(somewhere(scope[len(self.scope) :], condition) for scope, condition in self.excused)
        self.excused.clear()
        return [replace(x, poison=x.poison | wrong) if isinstance(x, MemRef) else x.poison_if(wrong) for x in results]


def _is_integer_of_inputs(term: Term) -> bool:
    """Any other symbol, such as a loop's index, belongs to the run that made it."""
    symbols = [each.data for each in postorder([term]) if each.op == "apply"]
    return term.sort is INT and all(each.unknown and not each.local for each in symbols)


def from_template(shape: Sequence[Term], indices: Sequence[Symbol], template: Scalar) -> Tensor:
    """The tensor whose element at `indices` is `template`."""

    def element(index: Index) -> Scalar:
        moved = {symbol: at for symbol, at in zip(indices, index, strict=True) if at is not symbol()}
        return with_terms(template, substitute_all(terms_of(template), moved)) if moved else template

    return Tensor(shape, element)
