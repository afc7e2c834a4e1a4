"""The iteration space of a structured op, and how its operands' shapes must fit it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from verifier.ir import (
    AffineBinary,
    AffineDim,
    AffineExpr,
    AffineMap,
    Dim,
    MemRefType,
    Operation,
    TensorType,
    Type,
    TypeCheck,
    UnrankedType,
    VectorType,
    element_of,
)
from verifier.semantics import Execution, Index, affine_value
from verifier.terms import Term, all_of, any_of, integer, maximum, minimum, sum_of, within

from .._regions import yields

Size = TypeVar("Size")


@dataclass(frozen=True)
class Structure:
    maps: tuple[AffineMap, ...]  # from the loops' indices to each operand's, inputs first
    loops: int
    reductions: frozenset[int] = frozenset()  # the other loops are parallel

    def sizes(self, loop: int, shapes: Sequence[Sequence[Size]]) -> list[Size]:
        """The dimensions that a loop indexes alone."""
        return [size for expr, size in self.accesses(shapes) if expr == AffineDim(loop)]

    def accesses(self, shapes: Sequence[Sequence[Size]]) -> Iterator[tuple[AffineExpr, Size]]:
        for map, shape in zip(self.maps, shapes, strict=True):
            yield from zip(map.results, shape, strict=True)


def static_shape(type: Type) -> tuple[Dim, ...]:
    """The shape that the loops index. Anything but a tensor or a buffer, even a vector, is one element."""
    return type.shape if isinstance(type, TensorType | MemRefType) else ()


def payload_type(type: Type) -> Type:
    return type if isinstance(type, VectorType) else element_of(type)


def plain_loops(map: AffineMap) -> list[int]:
    return [expr.position for expr in map.results if isinstance(expr, AffineDim)]


def is_projection(map: AffineMap) -> bool:
    """Whether the results are distinct loops."""
    return len(set(plain_loops(map))) == len(map.results)


def apply(map: AffineMap, index: Sequence[Term]) -> Index:
    return tuple([affine_value(expr, index) for expr in map.results])


def is_linear(expr: AffineExpr) -> bool:
    return all(part.operator in "+*" for part in expr.walk() if isinstance(part, AffineBinary))


def slopes(expr: AffineExpr, loops: int) -> list[Term]:
    """The factor of each loop in a linear expression."""
    origin = affine_value(expr, [integer(0)] * loops)
    return [affine_value(expr, [integer(int(at == loop)) for at in range(loops)]) - origin for loop in range(loops)]


def check_structure(check: TypeCheck, op: Operation, structure: Structure) -> None:
    types, outputs = [value.type for value in op.operands], op.group("outputs")
    check.require(not any(isinstance(type, UnrankedType) for type in types), "needs ranked operands")
    kinds = {type.__class__ for type in types} & {TensorType, MemRefType}
    check.require(len(kinds) < 2, "cannot mix tensors and buffers")
    check.require(all(value.type.__class__ in kinds for value in outputs), "needs tensors or buffers as outputs")
    check.same(op.results, outputs if TensorType in kinds else [], "its results and its tensor outputs")
    check.require(len(structure.maps) == len(types), "needs an indexing map for each operand")
    for map, type in zip(structure.maps, types, strict=True):
        check.require(
            (map.dims, map.symbols) == (structure.loops, 0), f"needs maps of just its {structure.loops} loops"
        )
        check.require(len(map.results) == len(static_shape(type)), f"needs a map result for each dimension of {type}")
    elements = [payload_type(type) for type in types]
    yields(check, 0, elements, "linalg.yield", elements[len(types) - len(outputs) :])
    _check_static_shapes(check, structure, [static_shape(type) for type in types])


def _check_static_shapes(check: TypeCheck, structure: Structure, shapes: list[tuple[Dim, ...]]) -> None:
    """Check that the maps stay inside the static shapes.

    MLIR looks only where every loop is static, at the first and last iteration, and not at an empty dimension.
    """
    sizes = [structure.sizes(loop, shapes) for loop in range(structure.loops)]
    check.require(all(sizes), "needs each loop to be a dimension of some operand")
    if any(each[0] is None for each in sizes):
        return
    corners = [integer(0)] * structure.loops, [check.extent(each[0]) - 1 for each in sizes]
    for expr, dim in structure.accesses(shapes):
        if dim is not None:
            size, (first, last) = check.extent(dim), (affine_value(expr, corner) for corner in corners)
            fits = last + 1 == size if isinstance(expr, AffineDim) else within(first, size) & within(last, size)
            check.require((size == 0) | fits, f"has a dimension of size {dim}, which does not fit the range of {expr}")


def loop_extents(run: Execution, structure: Structure, shapes: Sequence[Index]) -> Index:
    """The trip count of each loop. Shapes that disagree with them are undefined."""
    sizes = [structure.sizes(loop, shapes) for loop in range(structure.loops)]
    extents = tuple([min(each, key=lambda size: size.high - size.low) for each in sizes])
    disagree = any_of(size != extent for each, extent in zip(sizes, extents, strict=True) for size in each)
    run.undefined_if(disagree, "the operands' shapes disagree")
    for expr, size in structure.accesses(shapes):
        if not isinstance(expr, AffineDim):
            _require_in_range(run, expr, size, extents)
    return extents


def _require_in_range(run: Execution, expr: AffineExpr, size: Term, extents: Index) -> None:
    reason = f"the index {expr} is out of range"

    def positive_divisor(part: AffineBinary, right: Term, _: Term) -> None:
        if part.operator not in "+*":
            run.undefined_if(right <= 0, "an affine divisor is not positive", documented=False)

    if not is_linear(expr):
        run.for_all(
            extents, lambda at: run.undefined_if(~within(affine_value(expr, at, (), positive_divisor), size), reason)
        )
        return
    origin, steps = (
        affine_value(expr, [integer(0)] * len(extents)),
        list(zip(slopes(expr, len(extents)), extents, strict=True)),
    )
    lowest = origin + sum_of(minimum(slope, 0) * (extent - 1) for slope, extent in steps)
    highest = origin + sum_of(maximum(slope, 0) * (extent - 1) for slope, extent in steps)
    iterates, overhangs = all_of(extent > 0 for extent in extents), (lowest < 0) | (highest >= size)
    run.undefined_if(iterates & overhangs, reason)
    # Tiling takes the shapes to fit even where there is no iteration.
    run.approximate_if(~iterates & overhangs, "a linalg op without iterations overhangs its operand")
