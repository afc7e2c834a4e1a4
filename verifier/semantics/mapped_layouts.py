"""Memrefs whose layout is an affine map that no strides express, such as a tiling or a permutation.

Such a memref is a view of its normalised one, which has the identity layout and a dimension for each result of the map.
"""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMap, MemRefType
from verifier.semantics.environment import Environment
from verifier.semantics.layouts import affine_value, strided_layout
from verifier.semantics.values import Index, row_major_strides
from verifier.semantics.views import MemRef, address_finder
from verifier.terms import integer, linear_parts, variable


def normalised(type: MemRefType) -> MemRefType | None:
    """The type that `--normalize-memrefs` gives it. None if it is strided, dynamic, or not plainly one-to-one."""
    layout, sizes = type.layout, [dim for dim in type.shape if isinstance(dim, int) and dim > 0]
    if not isinstance(layout, AffineMap) or layout.symbols or len(sizes) < type.rank:
        return None
    try:
        strided_layout(type)
    except Unsupported:
        highest = [_highest(result, sizes) for result in layout.results]
        if None not in highest and _is_injective(layout):
            return MemRefType(tuple([(high or 0) + 1 for high in highest]), type.element, None, type.space)
    return None


def _highest(expr: AffineExpr, sizes: list[int]) -> int | None:
    """Of an expression that is never negative. A remainder is taken to reach its modulus, as a tile is whole."""
    if isinstance(expr, AffineDim):
        return sizes[expr.position] - 1
    if isinstance(expr, AffineConstant):
        return expr.value if expr.value >= 0 else None
    assert isinstance(expr, AffineBinary)
    left, right = _highest(expr.left, sizes), _highest(expr.right, sizes)
    if left is None or right is None:
        return None
    if expr.operator in ("+", "*"):
        return left + right if expr.operator == "+" else left * right
    if not isinstance(expr.right, AffineConstant) or not right:
        return None
    return {"mod": right - 1, "floordiv": left // right, "ceildiv": -(-left // right)}[expr.operator]


def _is_injective(layout: AffineMap) -> bool:
    """Whether each dimension is a result by itself, scaled or shifted, or is split into a quotient and a remainder."""
    dims = [variable(f"d{at}") for at in range(layout.dims)]
    results = [affine_value(result, dims) for result in layout.results]
    moduli = [each.args[1] for each in results if each.op == "mod"]
    return all(
        any(set(linear_parts(each)[1]) == {dim} for each in results)
        or any(set(results) >= {dim // modulus, dim % modulus} for modulus in moduli)
        for dim in dims
    )


def through_map(env: Environment, whole: MemRef, type: MemRefType) -> MemRef:
    """The view that has this type, of a memref that has the normalised one."""
    layout = type.layout
    assert isinstance(layout, AffineMap)

    def mapped(index: Index) -> Index:
        return tuple([affine_value(result, index) for result in layout.results])

    # It has no strides, and no op that is valid on it reads them. These only tell one layout from another.
    strides = [
        env.unknown(f"stride {at} of {layout}", low=1, high=env.size_limit, usual=1)() for at in range(type.rank)
    ]
    shape = [integer(dim) for dim in type.shape if isinstance(dim, int)]
    view = whole.reindexed(shape, strides, whole.offset, mapped, None)
    return replace(view, places=tuple(replace(p, address=lambda at: whole.address(mapped(at))) for p in view.places))


def without_map(view: MemRef, shape: Index) -> MemRef:
    """The inverse of `through_map`, for a memref that came from outside and so is all of its buffer."""
    whole = MemRef(shape, row_major_strides(shape), integer(0), (), view.poison)

    def same(index: Index) -> Index:
        return index

    places = [
        replace(p, locate=same, find=address_finder(whole, p.buffer) if p.buffer.flat else same, address=None)
        for p in view.places
    ]
    return replace(whole, places=tuple(places))
