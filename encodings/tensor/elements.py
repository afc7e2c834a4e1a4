"""Ops that make a tensor, or deal with single elements and dimensions."""

from __future__ import annotations

from typing import cast

from verifier.errors import Unsupported
from verifier.ir import INDEX, Operation, Region, TensorType, TypeCheck, UnrankedType, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, Unranked, Value, op, pick
from verifier.terms import lift, product_of, within

from .._regions import all_indices, inside, yields
from .._slices import position
from .._unranked import dimension


def any_tensor(check: TypeCheck, type: object) -> TensorType | None:
    """Requires a tensor, and gives it if it is ranked."""
    return None if isinstance(type, UnrankedType) and type.kind == "tensor" else check.expect(type, TensorType)


def result_type(op: Operation) -> TensorType:
    assert isinstance(op.type, TensorType)
    return op.type


def sized(check: TypeCheck, op: Operation) -> TensorType:
    result, sizes = check.expect(op.type, TensorType), op.group("sizes")
    check.require(len(sizes) == result.shape.count(None), "needs a size for each dynamic dimension")
    all_indices(check, sizes, "its sizes")
    return result


def new_shape(run: Execution, op: Operation, sizes: list[Scalar]) -> Index:
    shape = run.shape(result_type(op), run.indices(sizes))
    run.require_sizes(shape)
    return shape


@op(
    "tensor.empty", operands="sizes*", syntax="`(` $sizes `)` attr-dict : type($result)", types=sized, speculatable=True
)
def empty(run: Execution, op: Operation, sizes: list[Scalar]) -> Tensor:
    return Tensor.splat(new_shape(run, op, sizes), run.uninitialised(result_type(op).element))


@op(
    "tensor.splat",
    operands="input, sizes*",
    syntax="$input ([$sizes])? attr-dict : type($result)",
    types=lambda check, op: check.same(op.operand("input"), sized(check, op).element, "its input and the element"),
    speculatable=True,
)
def splat(run: Execution, op: Operation, value: Scalar, sizes: list[Scalar]) -> Tensor:
    return Tensor.splat(new_shape(run, op, sizes), value)


def from_elements_types(check: TypeCheck, op: Operation) -> None:
    result = check.expect(op.type, TensorType)
    check.require(None not in result.shape, "needs a static shape")
    check.require(product_of(map(check.extent, result.shape)) == len(op.operands), "needs an operand for each element")
    check.same(op.operands, [result.element] * len(op.operands), "its operands and the element")


@op(
    "tensor.from_elements",
    operands="elements*",
    syntax="$elements attr-dict : type($result)",
    types=from_elements_types,
)
def from_elements(run: Execution, op: Operation, elements: list[Scalar]) -> Tensor:
    result = result_type(op)
    return Tensor.of(run.shape(result), elements or [run.zero(result.element)])


def check_generator(check: TypeCheck, result: TensorType) -> None:
    yields(check, 0, [INDEX] * result.rank, "tensor.yield", [result.element])


def generated(run: Execution, region: Region, index: Index) -> Scalar:
    (element,) = run.region(region, [Scalar(at) for at in index])
    return cast(Scalar, element)  # or a vector


@op(
    "tensor.generate",
    operands="sizes*",
    regions="body",
    syntax="$sizes $body attr-dict : type($result)",
    types=lambda check, op: check_generator(check, sized(check, op)),
)
def generate(run: Execution, op: Operation, sizes: list[Scalar]) -> Tensor:
    return run.tabulate(new_shape(run, op, sizes), lambda index: generated(run, op.regions[0], index))


@op(
    "tensor.yield",
    operands="value",
    results="",
    syntax="$value attr-dict : type($value)",
    types=inside("tensor.generate", "tensor.pad"),
    terminator=True,
)
def yield_(run: Execution, op: Operation, value: Value) -> Value:
    return value


def indexed(check: TypeCheck, op: Operation) -> TensorType:
    tensor = check.expect(op.operand("tensor"), TensorType)
    check.require(len(op.group("indices")) == tensor.rank, "needs one index for each dimension")
    all_indices(check, op.group("indices"))
    return tensor


@op(
    "tensor.extract",
    operands="tensor, indices*",
    syntax="$tensor [$indices] attr-dict : type($tensor)",
    infer=lambda op: element_of(op.operand("tensor").type),
    types=lambda check, op: check.same(op.type, indexed(check, op).element, "its result and the element"),
    speculatable=True,
)
def extract(run: Execution, op: Operation, tensor: Tensor, indices: list[Scalar]) -> Scalar:
    return tensor.at(position(run, tensor, indices))


def insert_types(check: TypeCheck, op: Operation) -> None:
    tensor = indexed(check, op)
    check.same(op.operand("scalar"), tensor.element, "the scalar and the element")
    check.same(op.type, tensor, "the result and the destination")


@op(
    "tensor.insert",
    operands="scalar, tensor, indices*",
    syntax="$scalar into $tensor [$indices] attr-dict : type($tensor, $result)",
    types=insert_types,
    speculatable=True,
)
def insert(run: Execution, op: Operation, scalar: Scalar, tensor: Tensor, indices: list[Scalar]) -> Tensor:
    return tensor.updated(position(run, tensor, indices), scalar)


def dim_types(check: TypeCheck, op: Operation) -> None:
    source = any_tensor(check, op.operand("source").type)
    check.require(source is None or source.rank > 0, "needs a tensor that has dimensions")
    all_indices(check, [op.operand("index"), *op.results], "its index, its result")


@op(
    "tensor.dim",
    operands="source, index",
    syntax="attr-dict $source, $index : type($source)",
    infer=INDEX,
    types=dim_types,
    unranked=True,
)
def dim(run: Execution, op: Operation, source: Tensor | Unranked, index: Scalar) -> Scalar:
    if isinstance(source, Unranked):
        return dimension(run, source, index)
    if not source.rank:
        raise Unsupported("a dimension of an unranked tensor that has none", subject="unranked tensor")
    at = run.defined(index)
    run.undefined_if(~within(at, source.rank), "the tensor has no such dimension")
    return pick(at, source.rank, lambda chosen: Scalar(run.size(source.shape[chosen])))


def rank_types(check: TypeCheck, op: Operation) -> None:
    any_tensor(check, op.operand("tensor").type)
    all_indices(check, op.results, "its result")


@op(
    "tensor.rank",
    operands="tensor",
    syntax="$tensor attr-dict : type($tensor)",
    infer=INDEX,
    types=rank_types,
    unranked=True,
)
def rank(run: Execution, op: Operation, tensor: Tensor | Unranked) -> Scalar:
    return Scalar(lift(tensor.rank))
