"""What the type rules of vector ops share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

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


def source_and_result(check: TypeCheck, op: Operation, least_rank: int = 0) -> tuple[VectorType, VectorType]:
    """The first operand and the result, which are vectors of one element type."""
    source, result = vector(check, op.operands[0], least_rank), vector(check, op.type, least_rank)
    check.same(source.element, result.element, "its element types")
    return source, result
