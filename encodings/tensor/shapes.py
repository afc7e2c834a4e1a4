"""Ops that keep the elements, in row-major order, and change the type."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import FloatType, IntegerType, Operation, TensorType, TypeCheck, UnrankedType, element_of
from verifier.semantics import (
    Execution,
    Index,
    Scalar,
    Tensor,
    Unranked,
    delinearize,
    linearize,
    op,
    rearranged,
    same_index,
)
from verifier.terms import TRUE, integer, product_of

from .. import _casts
from .._elementwise import INTEGERS
from .._reshapes import (
    COLLAPSE_SYNTAX,
    EXPAND_OPERANDS,
    EXPAND_SYNTAX,
    check_output_shape,
    check_reassociation,
    collapsing,
    expanding,
)
from .._slices import require_same_shape, typed_shape
from .._unranked import require_one_rank, reshaped
from .elements import any_tensor, result_type

CAST = "$source attr-dict : type($source) to type($result)"


def compatible_shapes(check: TypeCheck, op: Operation) -> None:
    source, result = any_tensor(check, op.operands[0].type), any_tensor(check, op.type)
    if source and result:
        check.compatible(source.shape, result.shape, "its shapes")


def cast_types(check: TypeCheck, op: Operation) -> None:
    compatible_shapes(check, op)
    check.same(element_of(op.operands[0].type), element_of(op.type), "the element types")


@op("tensor.cast", operands="source", syntax=CAST, types=cast_types, speculatable=True, unranked=True)
def cast(run: Execution, op: Operation, source: Tensor | Unranked) -> Tensor | Unranked:
    if isinstance(op.type, UnrankedType):
        if not isinstance(source, Unranked):
            require_one_rank(run, op.results[0])
        return source
    if isinstance(source, Unranked):
        rank = result_type(op).rank
        run.undefined_if(source.rank != rank, "the tensor's rank and its type disagree", documented=False)
        shape = typed_shape(run, result_type(op), tuple([source.size(integer(at)) for at in range(rank)]))
        run.require_sizes(shape)
        return _in_shape(source, shape)
    if source.rank != result_type(op).rank:
        raise Unsupported(f"a cast of an unranked tensor to {op.type}, of another rank", subject="unranked tensor")
    shape = typed_shape(run, result_type(op), source.shape)
    return source if same_index(shape, source.shape) is TRUE else rearranged(source, shape, lambda index: index)


def _in_shape(source: Unranked, shape: Index) -> Tensor:
    element = source.element
    assert element
    return Tensor(shape, lambda index: element(linearize(index, shape)))


def bitcast_types(check: TypeCheck, op: Operation) -> None:
    compatible_shapes(check, op)
    types = [element_of(op.operands[0].type), element_of(op.type)]
    widths = [type.width for type in types if isinstance(type, IntegerType | FloatType)]
    check.require(len(widths) == 2 and widths[0] == widths[1], "needs integers or floats of one width")


@op("tensor.bitcast", operands="source", syntax=CAST, types=bitcast_types, speculatable=True)
def bitcast(run: Execution, op: Operation, source: Tensor) -> Tensor:
    before, after = element_of(op.operands[0].type), result_type(op)
    shape = typed_shape(run, after, source.shape)
    return run.tabulate(shape, lambda index: _casts.bitcast(run, source.at(index), before, after.element))


def reshape_types(check: TypeCheck, op: Operation) -> None:
    source, result = any_tensor(check, op.operand("source").type), any_tensor(check, op.type)
    check.same(element_of(op.operand("source").type), element_of(op.type), "the element types")
    sizes = check.expect(op.operand("shape"), TensorType, "the shape")
    check.require(sizes.rank == 1, "needs a shape of rank 1")
    INTEGERS.require(check, sizes)
    if result:
        check.same_dim(sizes.shape[0], result.rank, "the length of the shape and the result's rank")
    if source and result and None not in source.shape + result.shape:
        before, after = (product_of(map(check.extent, each.shape)) for each in (source, result))
        check.require(before == after, f"needs as many elements in {result} as in {source}")


@op(
    "tensor.reshape",
    operands="source, shape",
    syntax="$source `(` $shape `)` attr-dict : functional-type(operands, results)",
    types=reshape_types,
    speculatable=True,
    unranked=True,
)
def reshape(run: Execution, op: Operation, source: Tensor | Unranked, sizes: Tensor) -> Tensor | Unranked:
    count = source.count if isinstance(source, Unranked) else product_of(source.shape)
    if isinstance(op.type, UnrankedType):
        if not isinstance(source, Unranked):
            raise Unsupported(f"a reshape of a ranked tensor to {op.type}", op.location, "unranked tensor")
        return reshaped(run, sizes, count, source.element)
    result = result_type(op)
    shape = typed_shape(run, result, run.indices([sizes.at([at]) for at in range(result.rank)]))
    require_same_shape(run, (product_of(shape),), (count,), "the counts of elements")
    run.require_sizes(shape)
    if isinstance(source, Unranked):
        return _in_shape(source, shape)
    if len(shape) == source.rank and same_index(shape, source.shape) is TRUE:
        return source
    return rearranged(source, shape, lambda index: delinearize(linearize(index, shape), source.shape))


def collapse_types(check: TypeCheck, op: Operation) -> None:
    check_reassociation(check, op, check.expect(op.operand("src"), TensorType), check.expect(op.type, TensorType))


@op("tensor.collapse_shape", operands="src", syntax=COLLAPSE_SYNTAX, types=collapse_types)
def collapse_shape(run: Execution, op: Operation, source: Tensor) -> Tensor:
    groups = collapsing(run, op, source.shape)
    return rearranged(source, groups.collapsed, groups.expand)


def expand_types(check: TypeCheck, op: Operation) -> None:
    result = check.expect(op.type, TensorType)
    check_reassociation(check, op, result, check.expect(op.operand("src"), TensorType))
    check_output_shape(check, op, result)


@op("tensor.expand_shape", operands=EXPAND_OPERANDS, syntax=EXPAND_SYNTAX, types=expand_types, speculatable=True)
def expand_shape(run: Execution, op: Operation, source: Tensor, sizes: list[Scalar]) -> Tensor:
    groups = expanding(run, op, source.shape)
    return rearranged(source, groups.expanded, groups.collapse)
