"""Guessing the element type of each block of raw bytes from its uses, by running the function once through.

Nothing here is trusted. An access that does not fit the guess is `unsupported`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from verifier.errors import Unsupported
from verifier.ir import Function, Program, Type, VectorType
from verifier.semantics.environment import Environment
from verifier.semantics.execution import Body, Execution, GiveUp, Iteration, Loops
from verifier.semantics.memory import Memory
from verifier.semantics.pointers import BYTE, BlockType, Pointers
from verifier.semantics.records import NeverReturns
from verifier.semantics.values import Index, Scalar, Tensor
from verifier.semantics.views import POINTER, MemRef, Place, Pointer, Value
from verifier.terms import INT, TRUE, Symbol, Term, integer

WIDEST_ALIGNMENT = 1 << 20


Runner = Callable[[Environment, Loops, Callable[[Execution], Memory]], object]


def has_pointers(program: Program, env: Environment) -> bool:
    types = dict.fromkeys(value.type for op in program.operations() for value in (*op.operands, *op.results))
    return any(map(env.holds_pointer, (*program.function.type.inputs, *types)))


def guess_block_types(like: Environment, runners: Sequence[Runner]) -> dict[object, BlockType] | None:
    """For the programs with pointers that these run, or None if there is none."""
    env = Environment(like.options, like.dialects, flat=True)
    env.block_types = {}
    for runner in runners:
        env.unknowns.clear()  # a block from outside may have got its type meanwhile
        with suppress(Unsupported, GiveUp):  # the real run says why
            runner(env, _OnePass(), _TypingMemory)
    return env.block_types if runners else None


class _OnePass:
    """A way to run loops for type inference: each body once, on arbitrary scalars."""

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        return _arbitrary(body(Symbol("k", INT, 0)(), _arbitrary(carried)))

    def repeated(
        self, run: Execution, carried: list[Value], iteration: Callable[[list[Value]], Iteration]
    ) -> list[Value]:
        if (results := iteration(_arbitrary(carried)).results) is None:
            raise NeverReturns
        return list(results)

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        raise NeverReturns


def _arbitrary(values: Sequence[Value]) -> list[Value]:
    return [Scalar(Symbol("carried", x.bits.sort)()) if type(x) is Scalar else x for x in values]


class _TypingMemory(Memory):
    """Memory whose raw blocks take the type of their first access, and note it in `env.block_types`."""

    def __init__(self, run: Execution) -> None:
        super().__init__(run)
        self.pointers = _TypingPointers(run)
        run.scope = ((Symbol("once", INT, 0, 1, local=True), integer(2)),)  # so that no hazard ends the run

    def _put(self, view: MemRef, index: Index, value: Scalar) -> None:
        """On every path, so that a descriptor which a loop's body stores is read back as it was."""
        guard, self._run.guard = self._run.guard, TRUE
        try:
            super()._put(view, index, value)
        finally:
            self._run.guard = guard


class _TypingPointers(Pointers):
    """The pointer operations of `_TypingMemory`."""

    def __init__(self, run: Execution) -> None:
        super().__init__(run)
        assert run.env.block_types is not None
        self._types = run.env.block_types
        self._copies: list[list[BlockType]] = []

    def block_type(self, key: object) -> BlockType:
        return BlockType(self._types.setdefault(key, BlockType()).element)

    def _guesses(self, pointer: Pointer) -> list[BlockType]:
        buffers = (place.buffer for place in self._places(pointer))
        return [self._types[self.unsized[b]] if b in self.unsized else BlockType(b.element) for b in buffers]

    def _typed(self, pointer: Pointer, element: Type) -> tuple[Place, ...]:
        places, state = self._places(pointer), self._run.state
        for place, guess in zip(places, self._guesses(pointer), strict=True):
            is_respelt = guess.element is not None and self._as_stored(guess.element) == self._as_stored(element)
            # A memref's own spelling, such as `index`, is the one that the other side's buffer has.
            is_coarser = element == POINTER or isinstance(element, VectorType)
            if guess.element in (None, BYTE) or is_coarser or (is_respelt and element != self._as_stored(element)):
                guess.element = element
            if place.buffer in self.unsized and self._as_stored(place.buffer.element) != self._as_stored(element):
                place.buffer.element = element
                state["contents", place.buffer.store] = Tensor.splat(place.buffer.shape, self._run.zero(element))
        self._follow_copies()
        return places

    def memcpy(self, target: Pointer, source: Pointer, size: Scalar, *, may_overlap: bool = False) -> None:
        self._copies.append([*self._guesses(target), *self._guesses(source)])
        self._follow_copies()

    def _follow_copies(self) -> None:
        for guesses in self._copies * len(self._copies):
            element = next((each.element for each in guesses if each.element not in (None, BYTE)), None)
            for each in guesses:
                each.element = element if element and each.element in (None, BYTE) else each.element

    def _moved(self, pointer: Pointer, distance: Scalar) -> Pointer:
        span = distance.bits.high + 1
        for guess in self._guesses(pointer):
            if distance.bits.low == 0 and isinstance(span, int) and span <= WIDEST_ALIGNMENT and not span & span - 1:
                guess.alignment = max(guess.alignment, span)
        return pointer

    def _alignment(self, buffer: object) -> int:
        return 1

    def _require_distinct_numbers(self, buffers: object = ()) -> None:
        pass
