"""Shapes, strides and affine expressions as terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from verifier.errors import Unsupported
from verifier.ir import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    ShapedType,
    StridedLayout,
    Type,
    VectorType,
    extent_term,
)
from verifier.semantics.environment import Environment
from verifier.semantics.values import Index, row_major_strides
from verifier.terms import Term, integer, sum_of, variable

_OPERATIONS = {"+": Term.__add__, "*": Term.__mul__, "floordiv": Term.__floordiv__, "mod": Term.__mod__}


def shape_of(env: Environment, type: ShapedType, dynamic: Iterable[Term] = ()) -> Index:
    """The run-time shape, given a size for each `?`."""
    sizes = iter(dynamic)
    shape = []
    for at, dim in enumerate(type.shape):
        if dim is None:
            shape.append(next(sizes))
        elif isinstance(dim, int):
            shape.append(dim * env.vscale() if isinstance(type, VectorType) and at in type.scalable else integer(dim))
        else:
            shape.append(extent_term(dim, lambda name, low, high: env.unknown(name, low=low, high=high)()))
    return tuple(shape)


def affine_value(
    expr: AffineExpr,
    dims: Sequence[Term],
    symbols: Sequence[Term] = (),
    seen: Callable[[AffineBinary, Term, Term], None] | None = None,
) -> Term:
    """The exact value. `seen` is told each operation, its right operand and its value."""
    if isinstance(expr, AffineConstant):
        return integer(expr.value)
    if isinstance(expr, AffineDim):
        return dims[expr.position]
    if isinstance(expr, AffineSymbol):
        return symbols[expr.position]
    assert isinstance(expr, AffineBinary)
    left, right = affine_value(expr.left, dims, symbols, seen), affine_value(expr.right, dims, symbols, seen)
    value = (left + right - 1) // right if expr.operator == "ceildiv" else _OPERATIONS[expr.operator](left, right)
    if seen is not None:
        seen(expr, right, value)
    return value


def strided_layout(type: MemRefType) -> StridedLayout | None:
    """The layout as strides, or None for the identity."""
    layout = type.layout
    if layout is None or isinstance(layout, StridedLayout):
        return layout
    if isinstance(layout, AffineMap) and layout.is_identity:
        return None
    if isinstance(layout, AffineMap) and len(layout.results) == 1:
        dims = [variable(f"d{at}") for at in range(layout.dims)]
        symbols = [variable(f"s{at}") for at in range(layout.symbols)]
        offset, *neighbours = [
            affine_value(layout.results[0], [integer(int(dim is moved)) for dim in dims], symbols)
            for moved in (None, *dims)
        ]
        strides = [address - offset for address in neighbours]
        if affine_value(layout.results[0], dims, symbols) is offset + sum_of(map(Term.__mul__, dims, strides)):
            return StridedLayout(tuple(stride.known for stride in strides), offset.known)
    raise Unsupported(f"the layout {layout}, which is not given by strides", subject="memref with an affine layout")


def strides_and_offset(
    type: MemRefType, shape: Index, dynamic: Callable[[int | None, Term], Term]
) -> tuple[Index, Term]:
    """`dynamic(position, usual)` gives each `?` stride, innermost first, and with position None a `?` offset."""
    layout = strided_layout(type)
    if layout is None:
        return row_major_strides(shape), integer(0)
    strides: list[Term] = []
    usual = integer(1)
    for at, stride in reversed(list(enumerate(layout.strides))):
        strides.insert(0, dynamic(at, usual) if stride is None else integer(stride))
        usual = strides[0] * shape[at]
    return tuple(strides), dynamic(None, integer(0)) if layout.offset is None else integer(layout.offset)


def strides_nest(sizes: Iterable[float], strides: Iterable[int]) -> bool:
    """Whether each stride steps over all that the smaller ones reach. Then no two elements have one address."""
    covered = 0.0
    for stride, size in sorted(zip(map(abs, strides), sizes, strict=True)):
        if size > 1:
            if stride <= covered:
                return False
            covered += stride * (size - 1)
    return True


def static_strides_nest(type: MemRefType, dynamic_size: float) -> bool:
    """Whether the strides that the type states nest, if each size that it leaves open is `dynamic_size`."""
    layout = strided_layout(type)
    dims = zip(type.shape, layout.strides, strict=True) if layout else ()
    stated = [(size if isinstance(size, int) else dynamic_size, stride) for size, stride in dims if stride is not None]
    return strides_nest([size for size, _ in stated], [stride for _, stride in stated])


def memory_space(type: MemRefType) -> str:
    space = type.space.value if isinstance(type.space, IntegerAttr) else type.space
    return "" if space in (None, 0) else str(space)


def bytes_of(env: Environment, element: Type) -> int | None:
    """The room that an element takes in a memref, which is also its natural alignment. None for a token."""
    if not isinstance(element, IndexType | IntegerType | FloatType):
        return None
    return 1 << max((env.width(element) - 1).bit_length() - 3, 0)
