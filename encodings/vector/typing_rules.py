"""What the type rules of vector ops share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from verifier.errors import Unsupported
from verifier.ir import I1, Operation, SSAValue, Type, TypeCheck, VectorType


class Axis(NamedTuple):
    size: int
    scalable: bool = False


def axes(type: Type) -> list[Axis]:
    """A scalar has none."""
    if not isinstance(type, VectorType):
        return []
    return [Axis(size, at in type.scalable) for at, size in enumerate(type.shape)]


def vector_of(dims: Iterable[Axis], element: Type) -> VectorType:
    listed = list(dims)
    return VectorType(
        tuple(axis.size for axis in listed), element, frozenset(at for at, axis in enumerate(listed) if axis.scalable)
    )


def vector_or_scalar(dims: list[Axis], element: Type) -> Type:
    return vector_of(dims, element) if dims else element


def mask_for(type: Type) -> VectorType:
    return vector_of(axes(type), I1)


def vector(check: TypeCheck, value: SSAValue | Type, least_rank: int = 0) -> VectorType:
    type = check.expect(value, VectorType)
    check.require(type.rank >= least_rank, f"needs a vector of rank {least_rank} or more, not {type}")
    return type


def same_lanes(check: TypeCheck, value: SSAValue, wanted: VectorType, what: str) -> None:
    """For where MLIR's verifier compares the sizes alone. What else it lets through has no meaning."""
    found = vector(check, value)
    check.same_shape(found.shape, wanted.shape, what)
    if found != wanted:
        raise Unsupported(f"{check.op.name} with {found} in the place of {wanted}", subject=check.op.name)


def source_and_result(check: TypeCheck, op: Operation, least_rank: int = 0) -> tuple[VectorType, VectorType]:
    """The first operand and the result, which are vectors of one element type."""
    source, result = vector(check, op.operands[0], least_rank), vector(check, op.type, least_rank)
    check.same(source.element, result.element, "its element types")
    return source, result
