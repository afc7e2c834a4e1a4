"""linalg.softmax, as exp(x - max) / sum(exp(x - max)) along one dimension."""

from __future__ import annotations

import math

from verifier.errors import Unsupported
from verifier.ir import FloatType, Operation, ShapedType, TensorType, TypeCheck, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, op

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
def softmax(run: Execution, op: Operation, source: Value, output: Value) -> Tensor:
    axis, (type, result) = op.int("dimension"), (element_of(value.type) for value in op.operands)
    if not (
        isinstance(source, Tensor) and isinstance(output, Tensor) and isinstance(type, FloatType) and type == result
    ):
        raise Unsupported(f"{op.name} on anything but tensors of one float type", op.location, op.name)
    require_same_shape(run, source.shape, output.shape)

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
