"""linalg.softmax, as exp(x - max) / sum(exp(x - max)) along one dimension."""

from __future__ import annotations

import math

from verifier.errors import Unsupported
from verifier.ir import FloatType, Operation, ShapedType, TensorType, TypeCheck, element_of
from verifier.semantics import Execution, Index, MemRef, Scalar, Tensor, Value, op

from .._floats import COMBINING, binary, finish, number, value_of
from .._integers import NO_FLAGS
from .._slices import require_same_shape
from ..math.library import UNARY


def softmax_types(check: TypeCheck, op: Operation) -> None:
    source, output = (check.expect(value, ShapedType) for value in op.operands)
    check.compatible(source.shape, output.shape, "its shapes")
    check.require(0 <= op.int("dimension") < source.rank, "needs a dimension below the rank")
    check.same(op.results, [output] if isinstance(output, TensorType) else [], "its results and its tensor output")


@op(
    "linalg.softmax",
    operands="input, output",
    results="results*",
    syntax="attr-dict dimension `(` int($dimension) `)` ins `(` $input : type($input) `)`"
    " outs `(` $output : type($output) `)` arrow-types($results)",
    types=softmax_types,
)
def softmax(run: Execution, op: Operation, source: Value, output: Value) -> Tensor | None:
    type, result = (element_of(value.type) for value in op.operands)
    if isinstance(type, FloatType) and type == result:
        if isinstance(source, Tensor) and isinstance(output, Tensor):
            require_same_shape(run, source.shape, output.shape)
            return _normalised(run, source, op.int("dimension"), type)
        if isinstance(source, MemRef) and isinstance(output, MemRef):
            require_same_shape(run, source.shape, output.shape)
            if not run.memory.is_same_view(source, output):
                run.assume(~run.memory.share_an_element(source, output), f"the memrefs of {op.name} do not overlap")
            run.memory.write(output, _normalised(run, run.memory.read(source), op.int("dimension"), type))
            return None
    raise Unsupported(f"{op.name} on anything but two tensors or memrefs of one float type", op.location, op.name)


def _normalised(run: Execution, source: Tensor, axis: int, type: FloatType) -> Tensor:
    def row(index: Index) -> Index:
        return index[:axis] + index[axis + 1 :]

    def reduced(values: Tensor, name: str, start: float) -> Tensor:
        def element(at: Index) -> Scalar:
            def step(k: Index, carried: list[Value]) -> list[Value]:
                assert isinstance(carried[0], Scalar)
                return [binary(run, name, values.at(at[:axis] + k + at[axis:]), carried[0], type, COMBINING)]

            (total,) = run.nest([values.shape[axis]], [number(start, type)], step)
            assert isinstance(total, Scalar)
            return run.fastmath.reduction_result(total)

        return run.tabulate(row(values.shape), element)

    largest = reduced(source, "maxnumf", math.nan)

    def exponential(index: Index) -> Scalar:
        shifted = binary(run, "subf", source.at(index), largest.at(row(index)), type)
        exponent = value_of(shifted, type)
        return finish(run, UNARY["exp"](exponent), [exponent], type, NO_FLAGS).poison_if(shifted.poison)

    weights = run.tabulate(source.shape, exponential)
    totals = reduced(weights, "addf", 0.0)
    return run.tabulate(source.shape, lambda at: binary(run, "divf", weights.at(at), totals.at(row(at)), type))
