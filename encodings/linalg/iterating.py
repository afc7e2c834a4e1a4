"""The meaning of every structured op: run the payload at each point of the iteration space."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import cast

from verifier.ir import AffineConstant, AffineDim, AffineMap, MemRefType, Operation, TensorType, holds_floats
from verifier.semantics import (
    Execution,
    Index,
    MemRef,
    Scalar,
    Tensor,
    Value,
    choose_lazily,
    same_index,
)
from verifier.terms import FALSE, Term, all_of, integer

from .._order import depends_on_order
from .payload import Payload
from .structure import Structure, apply, is_linear, is_projection, loop_extents, plain_loops, slopes


def iterate(run: Execution, op: Operation, structure: Structure) -> list[Value]:
    return _Iteration(run, op, structure).results()


class _Iteration:
    """One execution of a structured op."""

    def __init__(self, run: Execution, op: Operation, structure: Structure) -> None:
        self.run, self.op, self.maps, self.payload = run, op, structure.maps, Payload(op)
        self.values = [run.value(operand) for operand in op.operands]
        # The others are passed whole to every iteration.
        self.indexed: dict[int, Tensor | MemRef] = {
            at: value
            for at, value in enumerate(self.values)
            if not isinstance(value, Scalar) and isinstance(op.operands[at].type, TensorType | MemRefType)
        }
        self.outputs = range(len(self.values) - len(op.group("outputs")), len(self.values))
        shapes = [self.indexed[at].shape if at in self.indexed else () for at in range(len(self.values))]
        self.extents = loop_extents(run, structure, shapes)
        self.loops = range(structure.loops)
        self.parallel = [loop for loop in self.loops if loop not in structure.reductions]
        self.buffers = {at: value for at, value in self.indexed.items() if isinstance(value, MemRef)}
        reduced = [n for n in range(len(self.outputs)) if self._is_reduced(n, structure.reductions)]
        self.follows = run.fastmath.may_follow_reduction
        self.summed = {n: self._repeating(self.maps[self.outputs[n]]) for n in reduced}  # the loops of one element
        for n in [n for n in reduced if self.follows or run.fastmath.has_own_reassoc]:
            if holds_floats(self.payload.accumulators[n].type) and self._is_tangled(n):
                depends_on_order(run, op, f"an output of {op.name} that its reduction loops index")
                reduced.remove(n)  # no fence could say where an element's sum starts and ends
        self.fenced = [n for n in reduced if self.payload.is_fenced(n)]
        self.flags = {inner: flags for n in reduced for inner, flags in self.payload.combining_flags(n).items()}
        # The outputs, by number, whose values depend on the order of the iterations in other ways.
        self.unordered = [
            n
            for n in reduced
            if self._repeating(self.maps[self.outputs[n]]).difference(self.parallel)
            and not self.payload.is_order_free(n)
        ]

    def results(self) -> list[Value]:
        repeated = {loop for at in self.outputs for loop in self._repeating(self.maps[at])}
        collides = not repeated.isdisjoint(self.parallel)
        if collides and not self.buffers:
            depends_on_order(self.run, self.op, f"an output of {self.op.name} that a parallel loop does not index")
        has_effects = self.payload.has_effects(self.run)
        if not has_effects and self._outputs_align() and not (self.buffers and (collides or self._may_alias())):
            return self._cell_by_cell()
        self._excuse_order()
        # With the parallel loops outermost, any two of their iterations that conflict are a race.
        reorder = self.buffers and not has_effects
        return self._in_order(sorted(self.loops, key=lambda loop: loop not in self.parallel) if reorder else self.loops)

    def _indexing(self, output: int) -> set[int]:
        """The loops that a linear expression of an output's map has."""
        map = self.maps[self.outputs[output]]
        return {
            loop
            for expr in map.results
            for loop, slope in zip(self.loops, slopes(expr, map.dims) if is_linear(expr) else (), strict=False)
            if slope.known != 0
        }

    def _is_reduced(self, output: int, reductions: Collection[int]) -> bool:
        """Whether some reduction loop does not give each of its iterations an element of its own."""
        indexing, map = self._indexing(output), self.maps[self.outputs[output]]
        return any(loop not in indexing or loop in self._repeating(map) for loop in reductions)

    def _is_tangled(self, output: int) -> bool:
        """Whether the steps for one element are not just all iterations of some loops."""
        is_plain = all(map(is_linear, self.maps[self.outputs[output]].results))
        return not (is_plain and self.summed[output].isdisjoint(self._indexing(output)))

    def _is_first(self, output: int, index: Index) -> Term:
        """Whether this step starts an element of the output, where an earlier reduction may have made its value."""
        return all_of(index[loop] == 0 for loop in sorted(self.summed[output])) if self.follows else FALSE

    def _excuse_order(self) -> None:
        """Keep a replay from refuting what another order of the iterations could explain."""
        for n in self.unordered:
            self.run.fastmath.excuse_open_order("reassoc" if self.payload.commutes(n) else "order")

    def _step(self, index: Index, arguments: Sequence[Value]) -> list[Scalar]:
        """The payload's results at one point."""
        fastmath, block = self.run.fastmath, self.payload.block
        yielded = self.payload.evaluate(self.run, index, arguments, self.flags)
        for n in self.unordered:
            type = block.arguments[self.outputs[n]].type
            yielded[n] = fastmath.in_open_order(yielded[n], type, self._is_first(n, index))
        return yielded

    def _repeating(self, map: AffineMap) -> set[int]:
        """The loops along which an operand's element may come up again."""
        unknown = {loop for loop in self.loops if self.extents[loop].high > 1}
        for expr in [expr for expr in map.results if is_linear(expr)] * len(map.results):
            factors = slopes(expr, map.dims)
            steps = sorted((abs(factors[loop].data), loop) for loop in unknown if factors[loop].known)
            reach: float = 0
            for step, loop in steps:
                if step <= reach:
                    break
                reach += step * (self.extents[loop].high - 1)
            else:
                unknown.difference_update(loop for _, loop in steps)
        return unknown

    def _outputs_align(self) -> bool:
        """Whether all outputs are indexed by the same loops, each once, and by constants."""
        maps = [self.maps[at] for at in self.outputs]
        return len({frozenset(plain_loops(map)) for map in maps}) == 1 and all(
            len(set(plain_loops(map))) == sum(not isinstance(expr, AffineConstant) for expr in map.results)
            for map in maps
        )

    def _may_alias(self) -> bool:
        """Whether an iteration may touch an element that another one writes."""

        def conflicts(output: int, other: int) -> bool:
            a, b, map = self.buffers[output], self.buffers[other], self.maps[output]
            in_place = a is b and map == self.maps[other] and len(plain_loops(map)) == len(self.loops)
            return not in_place and any(p.buffer.store is q.buffer.store for p in a.places for q in b.places)

        touched = [at for at in self.buffers if at in self.outputs or self.payload.reads(at)]
        return (
            self.payload.loads
            or self.run.memory.by_element
            # Without an inverse, a view may overlap itself.
            or any(place.find is None for at in self.outputs for place in self.buffers[at].places)
            or not all(is_projection(self.maps[at]) for at in self.outputs)
            or any(conflicts(output, other) for output in self.outputs for other in touched if other != output)
        )

    def _runs_beside(self, at: int) -> Term:
        """Whether the loops that do not index an operand have any iterations."""
        return all_of(self.extents[loop] > 0 for loop in self.loops if loop not in plain_loops(self.maps[at]))

    def _arguments(self, values: Sequence[Value], index: Index) -> list[Value]:
        """The element of each operand. One that the payload ignores is not loaded."""

        def element(at: int, value: Value) -> Value:
            if at not in self.indexed or isinstance(value, Scalar):
                return value
            if not self.payload.reads(at):
                return self.run.poison(self.payload.block.arguments[at].type)
            cell = apply(self.maps[at], index)
            return value.at(cell) if isinstance(value, Tensor) else self.run.memory.load(value, cell)

        return [element(at, value) for at, value in enumerate(values)]

    def _cell_by_cell(self) -> list[Value]:
        """Each output element by itself, as a reduction over the loops that do not index it."""
        run, values = self.run, list(self.values)
        for at, view in self.buffers.items():
            if not self.payload.reads(at):
                values[at] = run.memory.peek(view)
            elif is_projection(self.maps[at]):
                with run.under(self._runs_beside(at)):
                    values[at] = run.memory.read(view)
        inputs = values[: self.outputs.start]
        inits = [value for value in values[self.outputs.start :] if isinstance(value, Tensor)]
        outer = plain_loops(self.maps[self.outputs[0]])
        inner = [loop for loop in self.loops if loop not in outer]

        def elements(cell: Index) -> list[Scalar]:
            def step(rest: Index, accumulators: Sequence[Value]) -> list[Scalar]:
                index = self._point(outer + inner, cell + rest)
                return self._step(index, [*self._arguments(inputs, index), *accumulators])

            first = self._point(outer, cell)
            starts = [init.at(apply(self.maps[at], first)) for at, init in zip(self.outputs, inits, strict=True)]
            starts = [run.fastmath.reduction_start(x) if n in self.fenced else x for n, x in enumerate(starts)]
            shape = tuple([self.extents[loop] for loop in inner])
            ends = cast(list[Scalar], run.nest(shape, starts, step))
            # One combining op may also combine partial results, which no order of the iterations does.
            regroups = any(map(self.payload.has_one_combining_op, self.unordered))
            if self.unordered and (regroups or not run.fastmath.is_any_order_alike(shape, step, starts, ends)):
                self._excuse_order()
            return [run.fastmath.reduction_result(x) if n in self.fenced else x for n, x in enumerate(ends)]

        tables = run.tabulate_all([self.extents[loop] for loop in outer], len(inits), elements)
        results = [
            _placed(table, outer, self.maps[at], init)
            for table, at, init in zip(tables, self.outputs, inits, strict=True)
        ]
        if not self.buffers:
            return list(results)
        for at, result in zip(self.outputs, results, strict=True):
            with run.under(self._runs_beside(at)):
                run.memory.write(self.buffers[at], result)
        return []

    def _point(self, loops: Sequence[int], indices: Index) -> Index:
        given = dict(zip(loops, indices, strict=True))
        return tuple([given.get(loop, integer(0)) for loop in self.loops])

    def _in_order(self, loops: Sequence[int]) -> list[Value]:
        """A nest of these loops, which carries the outputs or stores to them."""
        run = self.run

        def step(index: Index, carried: list[Value]) -> list[Value]:
            values = [*self.values[: self.outputs.start], *carried] if carried else self.values
            arguments = self._arguments(values, index)
            for n in self.fenced:
                at = self.outputs[n]
                arguments[at] = run.fastmath.reduction_start(arguments[at], self._is_first(n, index))
            with run.memory.stack_frame():
                yielded = self._step(index, arguments)
            for n in self.fenced:
                is_last = all_of(index[loop] == self.extents[loop] - 1 for loop in sorted(self.summed[n]))
                yielded[n] = run.fastmath.reduction_result(yielded[n], is_last)
            updated: list[Value] = []
            for at, element in zip(self.outputs, yielded, strict=True):
                output, cell = values[at], apply(self.maps[at], index)
                if isinstance(output, MemRef):
                    run.memory.store(output, cell, element)
                elif isinstance(output, Tensor):
                    updated.append(output.updated(cell, element))
            return updated

        def level(indices: Index) -> Callable[[list[Value]], list[Value]]:
            if len(indices) == len(loops):
                return lambda carried: step(self._point(loops, indices), carried)
            loop = loops[len(indices)]
            return lambda carried: run.loop(
                self.extents[loop],
                carried,
                lambda k, inner: level((*indices, k))(inner),
                parallel=loop in self.parallel,
            )

        return level(())([] if self.buffers else self.values[self.outputs.start :])


def _placed(table: Tensor, loops: list[int], map: AffineMap, init: Tensor) -> Tensor:
    """`init`, with `table`, which is indexed by `loops`, written through `map`."""
    sources = [map.results.index(AffineDim(loop)) for loop in loops]
    fixed = {at: integer(expr.value) for at, expr in enumerate(map.results) if isinstance(expr, AffineConstant)}
    shape = list(init.shape)
    for at, size in zip(sources, table.shape, strict=True):
        shape[at] = size

    def element(cell: Index) -> Scalar:
        written = same_index([cell[at] for at in fixed], list(fixed.values()))
        return choose_lazily(written, lambda: table.at([cell[at] for at in sources]), lambda: init.at(cell))

    return Tensor(shape, element)
