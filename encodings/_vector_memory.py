"""A memref, such as `vector.type_cast` gives, whose elements are parts or groups of another's, and accesses to it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, cast

from verifier.errors import Unsupported
from verifier.ir import MemRefType, Operation, Type, VectorType
from verifier.semantics import (
    Execution,
    Index,
    MemRef,
    Scalar,
    Tensor,
    Value,
    bytes_of,
    choose_lazily,
    in_range,
    same_index,
)
from verifier.terms import integer

from ._uses import uses_in

# The ops that may be given a `Recast`.
RECAST_USERS = frozenset(
    ("memref.load", "memref.store", "memref.dealloc", "vector.load", "vector.store", "vector.type_cast")
) | {"builtin.unrealized_conversion_cast"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Recast(MemRef):
    """Its shape followed by `lanes` is the shape of `base` followed by that of an element. It has no places itself."""

    base: MemRef
    lanes: Index
    is_private: bool  # `base` was allocated beside the cast
    parallel_depth: int  # at the cast
    is_split: bool = False  # it is all of `base`, which holds the parts of its vectors for the sake of pointers


def is_dense(run: Execution, vector: VectorType) -> bool:
    """Whether in memory it is just its lanes. LLVM packs bits, and pads each row to a power of two bytes."""
    size = bytes_of(run.env, vector.element)
    return size is not None and run.width(vector.element) == 8 * size and vector.shape[-1].bit_count() == 1


def row_bytes(run: Execution, vector: VectorType) -> int:
    """The room that a row takes in memory, which is also the vector's alignment."""
    return 1 << max((math.prod(vector.shape[-1:]) * run.width(vector.element) - 1).bit_length() - 3, 0)


def cells_in_memory(run: Execution, op: Operation, type: Type) -> MemRefType | None:
    """The lanes, or else the rows, of one element of a memref of vectors that the op gives, if it is held as those.

    It is where the program has pointers, as those may see each alone.
    """
    vector = type.element if isinstance(type, MemRefType) and run.env.block_types is not None else None
    if not isinstance(vector, VectorType) or vector.scalable or not vector.rank:
        return None
    if any(user.name not in RECAST_USERS for user in uses_in(run.calls[-1].op).users.get(op.results[0], ())):
        return None
    if is_dense(run, vector):
        return MemRefType(vector.shape, vector.element)
    return MemRefType(vector.shape[:-1], VectorType(vector.shape[-1:], vector.element)) if vector.rank > 1 else None


def as_vectors(run: Execution, base: MemRef, type: MemRefType) -> Recast:
    """A memref of lanes or rows, whose last dimensions are seen as those of the vectors of `type`."""
    zeros, shape, lanes = (integer(0),) * type.rank, base.shape[: type.rank], run.shape(type.element)
    return Recast(
        shape, zeros, integer(0), (), base=base, lanes=lanes, is_private=False, parallel_depth=0, is_split=True
    )


def inner(element: Any, index: Index) -> Scalar:
    """What a vector holds at its leading indices: itself, a vector of a lower rank, or a scalar."""
    if not index:
        return cast(Scalar, element)
    if len(index) == element.rank:
        return cast(Scalar, element.at(index))
    return cast(Scalar, Tensor(element.shape[len(index) :], lambda rest: element.at((*index, *rest))))


def load_element(run: Execution, view: MemRef, index: Index) -> Value:
    if not isinstance(view, Recast):
        return run.memory.load(view, index)
    run.undefined_if(~in_range(index, view.shape), "the index is out of range")
    if view.rank >= (rank := view.base.rank):
        return inner(_whole(run, view, index), index[rank:])
    cells = run.memory.read(_cells(view.base, index))
    return Tensor(view.lanes, lambda lane: inner(cells.at(lane[: cells.rank]), lane[cells.rank :]))


def store_element(run: Execution, view: MemRef, index: Index, value: Any) -> None:
    if not isinstance(view, Recast):
        run.memory.store(view, index, value)
        return
    run.undefined_if(~in_range(index, view.shape), "the index is out of range")
    if view.rank < (rank := view.base.rank):
        cells = _cells(view.base, index)
        run.memory.write(cells, Tensor(cells.shape, lambda cell: inner(value, cell)))
        return
    old, row = _whole(run, view, index), index[rank:]

    def element(lane: Index) -> Scalar:
        is_written = same_index(lane[: len(row)], row)
        return choose_lazily(is_written, lambda: inner(value, lane[len(row) :]), lambda: old.at(lane))

    run.memory.store(view.base, index[:rank], cast(Scalar, Tensor(old.shape, element)))


def _whole(run: Execution, view: Recast, index: Index) -> Any:
    """The element of the base that holds this one. Iterations that use different parts of it would seem to race."""
    if len(run.parallel) > (view.parallel_depth if view.is_private else 0):
        raise Unsupported("parallel iterations share the result of vector.type_cast", subject="vector.type_cast")
    return run.memory.load(view.base, index[: view.base.rank])


def _cells(base: MemRef, index: Index) -> MemRef:
    """The elements that have these leading indices."""
    given = len(index)
    start = base.address((*index, *[integer(0)] * (base.rank - given)))
    return base.reindexed(
        base.shape[given:], base.strides[given:], start, lambda cell: (*index, *cell), lambda cell: cell[given:]
    )
