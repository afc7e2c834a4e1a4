"""The memref that `vector.type_cast` gives, whose elements are parts or groups of another's, and accesses to it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, cast

from verifier.errors import Unsupported
from verifier.semantics import Execution, Index, MemRef, Scalar, Tensor, Value, choose_lazily, in_range, same_index
from verifier.terms import integer

RECAST_USERS = ("memref.load", "memref.store", "vector.load", "vector.store")  # those that use the functions here


@dataclass(frozen=True, eq=False, kw_only=True)
class Recast(MemRef):
    """Its shape followed by `lanes` is the shape of `base` followed by that of an element. It has no places itself."""

    base: MemRef
    lanes: Index
    is_private: bool  # `base` was allocated beside the cast
    parallel_depth: int  # at the cast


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
