"""Constants, and the ops that move elements."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Unsupported
from verifier.ir import INDEX, Attribute, OpaqueType, Operation, TensorType, Type
from verifier.semantics import (
    Execution,
    Index,
    Scalar,
    Tensor,
    choose_lazily,
    delinearize,
    in_range,
    known_values,
    linearize,
    op,
    same_index,
    type_model,
)
from verifier.terms import Term, all_of, boolean, integer, ite, lift, maximum, product_of, sum_of

from .._constants import constant_value
from .._slices import typed_shape
from .rules import axis_of, element, only, require, require_rank, tosa, unsupported

INFERRED = -1  # in MLIR, a size that follows from the others


@type_model("!tosa.shape")
def shape_model(type: OpaqueType) -> Type:
    if not (type.body or "").strip().isdecimal():
        raise Unsupported(f"the type {type}", subject=type.name)
    return TensorType((int(type.body or ""),), INDEX)


@op("tosa.const", attributes="values")
@op("tosa.const_shape", attributes="values")
def const(run: Execution, op: Operation) -> Scalar | Tensor:
    values = op.attr("values", Attribute)
    if op.name == "tosa.const_shape" and run.shape(op.type)[0].known == 0:
        return Tensor.splat([0], run.zero(INDEX))
    if getattr(values, "type", None) != run.env.model(op.type):
        raise unsupported(op, "with values of another type")
    return constant_value(run, values)


def _entries(run: Execution, op: Operation, shape: Tensor, count: int, least: int = INFERRED) -> Index:
    """The entries of a shape."""
    if known_values(shape.shape) != (count,):
        raise unsupported(op, "with a shape of another rank")
    values = run.indices([shape.at([at]) for at in range(count)])
    if any(value.high < least for value in values):  # MLIR lets -1 stand for what is not known yet
        raise unsupported(op, "with a shape out of range")
    require(run, all_of(value >= least for value in values), "a shape is out of range")
    return values


@tosa("identity", "input")
def identity(run: Execution, op: Operation, input: Tensor) -> Tensor:
    element(op, "input result")
    return input


@tosa("reshape", "input, shape")
def reshape(run: Execution, op: Operation, input: Tensor, sizes: Tensor) -> Tensor:
    element(op, "input result")
    if not isinstance(op.type, TensorType):
        raise unsupported(op, f"to {op.type}")
    given, total = _entries(run, op, sizes, op.type.rank), product_of(input.shape)
    require(run, all_of(size != 0 for size in given), "a size is zero")
    require(run, sum_of(ite(size == INFERRED, 1, 0) for size in given) <= 1, "several sizes are to be inferred")
    rest = total // product_of([maximum(size, integer(1)) for size in given])
    shape = typed_shape(run, op.type, tuple([ite(size == INFERRED, rest, size) for size in given]))
    require(run, product_of(shape) == total, "the counts of elements differ")
    run.require_sizes(shape)
    return Tensor(shape, lambda index: input.at(delinearize(linearize(index, shape), input.shape)))


@tosa("transpose", "input", attributes="perms")
def transpose(run: Execution, op: Operation, input: Tensor) -> Tensor:
    element(op, "input result")
    if sorted(order := op.ints("perms")) != list(range(input.rank)):
        raise unsupported(op, "without a permutation")
    shape = [input.shape[dim] for dim in order]
    return Tensor(shape, lambda index: input.at([index[order.index(dim)] for dim in range(input.rank)]))


@tosa("reverse", "input", attributes="axis")
def reverse(run: Execution, op: Operation, input: Tensor) -> Tensor:
    element(op, "input result")
    axis = axis_of(op, input)
    return Tensor(input.shape, lambda at: input.at((*at[:axis], input.shape[axis] - 1 - at[axis], *at[axis + 1 :])))


@tosa("slice", "input, start, size")
def slice_(run: Execution, op: Operation, input: Tensor, start: Tensor, size: Tensor) -> Tensor:
    element(op, "input result")
    firsts = _entries(run, op, start, input.rank, least=0)
    dims = list(zip(firsts, _entries(run, op, size, input.rank), input.shape, strict=True))
    shape = [ite(count == INFERRED, whole - first, count) for first, count, whole in dims]
    fits = all_of((count > 0) & (count + first <= whole) for count, (first, _, whole) in zip(shape, dims, strict=True))
    require(run, fits, "the slice is empty or out of range")
    return Tensor(shape, lambda index: input.at([at + first for at, first in zip(index, firsts, strict=True)]))


@tosa("tile", "input, multiples")
def tile(run: Execution, op: Operation, input: Tensor, multiples: Tensor) -> Tensor:
    element(op, "input result")
    times = _entries(run, op, multiples, input.rank, least=1)
    run.require_sizes(shape := [size * each for size, each in zip(input.shape, times, strict=True)])

    def at(index: Index) -> Scalar:
        return input.at(
            [i if each.known == 1 else i % size for i, size, each in zip(index, input.shape, times, strict=True)]
        )

    return Tensor(shape, at)


def padded(input: Tensor, edges: Sequence[Term | int], value: Scalar) -> Tensor:
    """`edges` has the padding before and after each dimension in turn."""
    lows, highs = list(map(lift, edges[::2])), list(map(lift, edges[1::2]))
    dims = [dim for dim in range(input.rank) if (lows[dim].known, highs[dim].known) != (0, 0)]

    def at(index: Index) -> Scalar:
        inner = [each - low for each, low in zip(index, lows, strict=True)]
        is_inside = in_range([inner[dim] for dim in dims], [input.shape[dim] for dim in dims])
        return choose_lazily(is_inside, lambda: input.at(inner), lambda: value)

    return Tensor([size + low + high for size, low, high in zip(input.shape, lows, highs, strict=True)], at)


@tosa("pad", "input, padding, value")
def pad(run: Execution, op: Operation, input: Tensor, padding: Tensor, value: Tensor) -> Tensor:
    element(op, "input value result")
    result = padded(input, _entries(run, op, padding, 2 * input.rank, least=0), only(run, value))
    run.require_sizes(result.shape)
    return result


@tosa("concat", "inputs*", attributes="axis")
def concat(run: Execution, op: Operation, inputs: list[Tensor]) -> Tensor:
    element(op, "inputs result")
    require(run, boolean(bool(inputs)), "there is no operand")
    first, axis = inputs[0], axis_of(op, inputs[0])
    require_rank(op, first.rank, *inputs)
    others = [each.shape[:axis] + each.shape[axis + 1 :] for each in inputs]
    require(run, all_of(same_index(others[0], each) for each in others), "the shapes differ beside the axis")
    shape = [*first.shape[:axis], sum_of(each.shape[axis] for each in inputs), *first.shape[axis + 1 :]]
    run.require_sizes(shape)

    def among(parts: list[Tensor], index: Index) -> Scalar:
        if len(parts) == 1:
            return parts[0].at(index)
        left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        size = sum_of(each.shape[axis] for each in left)
        moved = (*index[:axis], index[axis] - size, *index[axis + 1 :])
        return choose_lazily(index[axis] < size, lambda: among(left, index), lambda: among(right, moved))

    return Tensor(shape, lambda index: among(inputs, index))
