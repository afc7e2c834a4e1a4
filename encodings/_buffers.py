"""What the dialects that work on memrefs share: layouts in types, views, and copies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
    I32,
    Extent,
    IntegerAttr,
    MemRefType,
    Operation,
    OpParser,
    StridedLayout,
    Type,
    TypeCheck,
    UnrankedType,
    element_of,
)
from verifier.semantics import Execution, Index, MemRef, Tensor, in_range, row_major_strides, strided_layout
from verifier.terms import FALSE, Term, any_of, integer

from ._slices import Slice, require_same_shape

Static = int | None  # None is `?`
PREFETCH_ATTRIBUTES = "isWrite, localityHint, isDataCache"


def prefetch_hints(p: OpParser) -> None:
    p.expect(",")
    p.op.attributes["isWrite"] = IntegerAttr(p.keyword("read", "write") == "write", I1)
    p.expect(",", "locality", "<")
    p.op.attributes["localityHint"] = IntegerAttr(p.integer(), I32)
    p.expect(">", ",")
    p.op.attributes["isDataCache"] = IntegerAttr(p.keyword("data", "instr") == "data", I1)


def element_of_memref(op: Operation) -> Type:
    return element_of(op.operand("memref").type)


def memref_type(type: Type) -> MemRefType:
    """For a meaning, which runs only on verified ops."""
    if isinstance(type, UnrankedType):
        raise Unsupported(f"the unranked type {type}", subject="unranked memref")
    assert isinstance(type, MemRefType)
    return type


def any_memref(check: TypeCheck, type: Type) -> MemRefType | UnrankedType:
    return type if isinstance(type, UnrankedType) and type.kind == "memref" else check.expect(type, MemRefType)


def static_product(a: Static | Extent, b: Static | Extent) -> Static:
    """As MLIR infers layouts: zero times `?` is zero."""
    if isinstance(a, Extent) or isinstance(b, Extent):
        raise Unsupported("a stride that depends on a symbolic extent", subject="symbolic stride")
    return 0 if 0 in (a, b) else None if a is None or b is None else a * b


def static_layout(type: MemRefType) -> StridedLayout:
    """What the type says of its strides and offset, be its layout the identity."""
    if (layout := strided_layout(type)) is not None:
        return layout
    strides: list[Static] = [1]
    for dim in reversed(type.shape[1:]):
        strides.append(static_product(strides[-1], dim or None))
    return StridedLayout(tuple(reversed(strides[: type.rank])))


def is_identity(type: MemRefType) -> bool:
    """As MLIR's verifiers see it: by the layout's map, which for `strided<[1]>` is the identity too."""
    return type.layout is None or strided_layout(type) in (None, StridedLayout((1,)))


def entries(layout: StridedLayout) -> tuple[Static, ...]:
    return (layout.offset, *layout.strides)


def always_has_layout(source: MemRefType, target: MemRefType) -> bool:
    """Whether a cast between these types, which have one shape, cannot fail."""
    if strided_layout(target) is None:
        return strided_layout(source) is None
    pairs = zip(entries(static_layout(source)), entries(static_layout(target)), strict=True)
    return all(wanted in (None, given) for given, wanted in pairs)


def typed(run: Execution, view: MemRef, type: Type) -> MemRef:
    """The view with the constants of its type. It is undefined where that type does not describe it."""
    type = memref_type(type)
    shape = run.shape(type, [size for size, dim in zip(view.shape, type.shape, strict=True) if dim is None])
    require_same_shape(run, view.shape, shape, "the memref's sizes and its type")
    view = replace(view, shape=shape)
    actual = (view.offset, *view.strides)
    layout = static_layout(replace(type, shape=tuple(None if isinstance(x, Extent) else x for x in type.shape)))
    stated = [given if entry is None else integer(entry) for given, entry in zip(actual, entries(layout), strict=True)]
    differs = any_of(a != b for a, b in zip(actual, stated, strict=True))
    if strided_layout(type) is None:
        differs |= has_other_strides(view, row_major_strides(shape))
    run.undefined_if(differs, "the memref's strides or offset and its type disagree", documented=False)
    return replace(view, offset=stated[0], strides=tuple(stated[1:]))


def has_other_strides(view: MemRef, strides: Index) -> Term:
    """Whether these strides would give some element another address."""
    moved = any_of((size > 1) & (a != b) for size, a, b in zip(view.shape, view.strides, strides, strict=True))
    return moved & ~any_of(size == 0 for size in view.shape)


def sliced(view: MemRef, region: Slice) -> MemRef:
    strides = [view.strides[at] * region.strides[at] for at in region.kept]
    inverse = region.index if region.repeats is FALSE else None
    return view.reindexed(region.shape, strides, view.address(region.offsets), region.cell, inverse)


def buffer_of(run: Execution, contents: Tensor, type: Type) -> MemRef:
    """A fresh buffer with these elements, in row-major order where its type leaves that open."""
    type = memref_type(type)
    contiguous = replace(type, layout=None)
    view = run.memory.allocate(contiguous if always_has_layout(contiguous, type) else type, contents.shape)
    run.memory.write(view, contents)
    return typed(run, view, type)


def for_shared_cells(run: Execution, a: MemRef, b: MemRef, shared: Callable[[Index, Index, Term], None]) -> None:
    """Tell `shared` of pairs of elements, and whether they are the same memory. No such pair is left out."""
    pairs = [(p, q) for p in a.places for q in b.places if p.buffer.store is q.buffer.store]

    def tell(i: Index, j: Index) -> None:
        shared(i, j, in_range(j, b.shape) & run.memory.share_a_cell(a, i, b, j))

    def look_up(i: Index) -> None:
        for p, q in pairs:
            assert q.find is not None
            tell(i, q.find(a.cell(p, i)))

    if any(q.find is None for _, q in pairs):
        run.for_all(a.shape + b.shape, lambda both: tell(both[: a.rank], both[a.rank :]))
    elif pairs:
        run.for_all(a.shape, look_up)
