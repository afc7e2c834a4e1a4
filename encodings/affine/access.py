"""Loads and stores whose subscripts are affine."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import AffineMap, MemRefType, Operation, TypeCheck, VectorType
from verifier.semantics import Execution, Index, MemRef, Scalar, Tensor, op
from verifier.terms import integer

from .._buffers import PREFETCH_ATTRIBUTES, element_of_memref, prefetch_hints, sliced
from .._slices import Slice
from ..vector.windows import require_whole_bytes
from .maps import check_affine_operands, check_operands, subscripts

ACCESS = "$memref affine($map, $indices)"


def access_types(check: TypeCheck, op: Operation) -> MemRefType:
    type, map = check.expect(op.operand("memref"), MemRefType), op.attr("map", AffineMap)
    check.require(len(map.results) == type.rank, "needs a subscript for each dimension")
    check_operands(check, map, op.group("indices"))
    check_affine_operands(check, op.group("indices")[: map.dims], op.group("indices")[map.dims :])
    return type


def scalar_types(check: TypeCheck, op: Operation) -> None:
    check.same((op.results or op.operands)[0], access_types(check, op).element, "the value and the element")


def vector_types(check: TypeCheck, op: Operation) -> None:
    vector = check.expect((op.results or op.operands)[0], VectorType)
    check.require(vector.rank > 0, "needs a vector with a dimension")
    check.same(vector.element, access_types(check, op).element, "the element types")


@op(
    "affine.load",
    operands="memref, indices*",
    syntax=f"{ACCESS} attr-dict : type($memref)",
    infer=element_of_memref,
    types=scalar_types,
)
def load(run: Execution, op: Operation, memref: MemRef, operands: list[Scalar]) -> Scalar:
    return run.memory.load(memref, subscripts(run, op, operands))


@op(
    "affine.store",
    operands="value, memref, indices*",
    results="",
    syntax=f"$value, {ACCESS} attr-dict : type($memref)",
    types=scalar_types,
)
def store(run: Execution, op: Operation, value: Scalar, memref: MemRef, operands: list[Scalar]) -> None:
    run.memory.store(memref, subscripts(run, op, operands), value)


def window(run: Execution, op: Operation, memref: MemRef, operands: list[Scalar], shape: Index) -> MemRef:
    """The elements that a vector covers, along the last dimensions."""
    outer, ones = memref.rank - len(shape), (integer(1),) * memref.rank
    if outer < 0:
        raise Unsupported(f"{op.name} of a vector with more dimensions than the memref", op.location, op.name)
    region = Slice(subscripts(run, op, operands), ones[:outer] + shape, ones, tuple(range(outer, memref.rank)))
    run.undefined_if(~region.inside(memref.shape), "the vector is out of range", documented=False)
    require_whole_bytes(run, memref, shape[-1:])
    return sliced(memref, region)


@op(
    "affine.vector_load",
    operands="memref, indices*",
    syntax=f"{ACCESS} attr-dict : type($memref), type($result)",
    types=vector_types,
)
def vector_load(run: Execution, op: Operation, memref: MemRef, operands: list[Scalar]) -> Tensor:
    assert isinstance(op.type, VectorType)
    return run.memory.read(window(run, op, memref, operands, run.shape(op.type)))


@op(
    "affine.vector_store",
    operands="value, memref, indices*",
    results="",
    syntax=f"$value, {ACCESS} attr-dict : type($memref), type($value)",
    types=vector_types,
)
def vector_store(run: Execution, op: Operation, value: Tensor, memref: MemRef, operands: list[Scalar]) -> None:
    run.memory.write(window(run, op, memref, operands, value.shape), value)


@op(
    "affine.prefetch",
    operands="memref, indices*",
    results="",
    attributes=PREFETCH_ATTRIBUTES,
    syntax=(ACCESS, prefetch_hints, "attr-dict : type($memref)"),
    types=access_types,
)
def prefetch(run: Execution, op: Operation, memref: MemRef, operands: list[Scalar]) -> None:
    """A hint, which may name any address."""
