"""Views that pick, permute or regroup the elements of a memref."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import (
    INDEX,
    AffineDim,
    AffineMap,
    Extent,
    MemRefType,
    Operation,
    OpParser,
    StridedLayout,
    TypeCheck,
    UnrankedType,
)
from verifier.semantics import (
    Execution,
    Index,
    MemRef,
    Scalar,
    Unranked,
    delinearize,
    linearize,
    op,
    row_major_strides,
    strided_layout,
)
from verifier.terms import integer, product_of

from .._buffers import (
    Static,
    any_memref,
    has_other_strides,
    is_identity,
    memref_type,
    sliced,
    static_layout,
    static_product,
    typed,
)
from .._elementwise import is_signless
from .._reshapes import (
    COLLAPSE_SYNTAX,
    EXPAND_OPERANDS,
    EXPAND_SYNTAX,
    check_output_shape,
    check_reassociation,
    collapsing,
    expanding,
)
from .._slices import SLICE_OPERANDS, SLICE_SYNTAX, check_slice, mixed_dims, require_same_shape, slice_of
from .._unranked import reshaped


def source_and_result(check: TypeCheck, op: Operation) -> tuple[MemRefType, MemRefType]:
    source, result = check.expect(op.operands[0], MemRefType), check.expect(op.type, MemRefType)
    check.same(source.element, result.element, "the element types")
    check.require(source.space == result.space, "needs its source and result in one memory space")
    return source, result


def require_layout(check: TypeCheck, result: MemRefType, layout: StridedLayout) -> None:
    check.require(static_layout(result) == layout, f"needs its result to have the layout {layout}")


def kept_by_strides(op: Operation) -> tuple[int, ...] | None:
    """The dimensions that a subview keeps: the last that have its result's sizes and strides, if any do."""
    source, result = memref_type(op.operands[0].type), memref_type(op.type)
    strides = map(static_product, static_layout(source).strides, mixed_dims(op, "static_strides"))
    wanted, kept = list(zip(result.shape, static_layout(result).strides, strict=True)), []
    for at, (size, stride) in reversed(list(enumerate(zip(mixed_dims(op, "static_sizes"), strides, strict=True)))):
        if wanted and stride == wanted[-1][1] and (size == wanted[-1][0] or isinstance(wanted[-1][0], Extent)):
            kept.append(at)
            wanted.pop()
        elif size != 1:
            return None
    return None if wanted else tuple(reversed(kept))


def subview_types(check: TypeCheck, op: Operation) -> None:
    source, result = source_and_result(check, op)
    check_slice(check, op, source, result)
    layout = static_layout(source)
    terms = [layout.offset, *map(static_product, layout.strides, mixed_dims(op, "static_offsets"))]
    offset = None if None in terms else sum(term or 0 for term in terms)
    fits = static_layout(result).offset == offset and kept_by_strides(op) is not None
    check.require(fits, "needs a result whose layout follows from its source's, its offsets and its strides")


@op(
    "memref.subview",
    operands=f"source, {SLICE_OPERANDS}",
    syntax=f"$source {SLICE_SYNTAX} attr-dict : type($source) to type($result)",
    types=subview_types,
    speculatable=True,
)
def subview(run: Execution, op: Operation, source: MemRef, *_lists: list[Scalar]) -> MemRef:
    region = slice_of(run, op, source.shape, memref_type(op.type))
    view = sliced(source, replace(region, kept=kept_by_strides(op) or ()))
    run.boundable(Scalar(view.offset, source.poison))
    return typed(run, view, op.type)


def check_regrouping(check: TypeCheck, source: MemRefType, result: MemRefType) -> bool:
    """Whether there are strides to check: the identity layout stays the identity, and no other becomes it."""
    is_strided = not is_identity(source)
    check.require(is_strided == (strided_layout(result) is not None), "needs a layout on both types or on neither")
    return is_strided


def expand_types(check: TypeCheck, op: Operation) -> None:
    source, result = source_and_result(check, op)
    check_reassociation(check, op, result, source)
    check_output_shape(check, op, result)
    if check_regrouping(check, source, result):
        layout, strides = static_layout(source), list[Static]([1] * result.rank)
        for group, stride in zip(op.int_lists("reassociation"), layout.strides, strict=True):
            for at in reversed(group):
                strides[at], stride = stride, static_product(stride, result.shape[at])
        require_layout(check, result, StridedLayout(tuple(strides), layout.offset))


def spread(groups: tuple[tuple[int, ...], ...], strides: Index, expanded: Index) -> Index:
    """The strides of an expanded shape, given that of each group."""
    inner = [row_major_strides([expanded[at] for at in group]) for group in groups]
    spread = [stride * step for stride, steps in zip(strides, inner, strict=True) for step in steps]
    return tuple(spread) or (integer(1),) * len(expanded)


@op("memref.expand_shape", operands=EXPAND_OPERANDS, syntax=EXPAND_SYNTAX, types=expand_types, speculatable=True)
def expand_shape(run: Execution, op: Operation, source: MemRef, _sizes: list[Scalar]) -> MemRef:
    split = expanding(run, op, source.shape)
    strides = spread(split.groups, source.strides, split.expanded)
    return regrouped(run, op, source.reindexed(split.expanded, strides, source.offset, split.collapse, split.expand))


def regrouped(run: Execution, op: Operation, view: MemRef) -> MemRef:
    """Regrouping a contiguous memref gives a contiguous one, so only a layout has anything to disagree with."""
    if strided_layout(memref_type(op.type)) is None:
        return replace(view, strides=row_major_strides(view.shape))
    return typed(run, view, op.type)


def innermost(type: MemRefType, group: tuple[int, ...]) -> int:
    """The dimension whose stride a collapsed group has: one of size 1 may have any."""
    return next((at for at in reversed(group) if type.shape[at] != 1), group[0])


def collapse_types(check: TypeCheck, op: Operation) -> None:
    source, result = source_and_result(check, op)
    check_reassociation(check, op, source, result)
    if check_regrouping(check, source, result):
        layout, strides = static_layout(source), []
        for group in op.int_lists("reassociation"):
            inner = innermost(source, group)
            stride = layout.strides[inner] if source.shape[inner] is not None or inner == group[0] else None
            strides.append(stride)
            for at in reversed(group[:-1]):
                stride = static_product(stride, source.shape[at + 1])
                agrees = source.shape[at] == 1 or stride is None or layout.strides[at] in (None, stride)
                check.require(agrees, "cannot collapse dimensions that are not contiguous")
        require_layout(check, result, StridedLayout(tuple(strides), layout.offset))


@op("memref.collapse_shape", operands="src", syntax=COLLAPSE_SYNTAX, types=collapse_types, speculatable=True)
def collapse_shape(run: Execution, op: Operation, source: MemRef) -> MemRef:
    join, type = collapsing(run, op, source.shape), memref_type(op.operands[0].type)
    strides = tuple(source.strides[innermost(type, group)] for group in join.groups)
    if strided_layout(type) is not None:
        run.memory.sharing.rely_on_layout(source)
        has_gaps = has_other_strides(source, spread(join.groups, strides, source.shape))
        run.undefined_if(has_gaps, "the collapsed dimensions are not contiguous")
    return regrouped(run, op, source.reindexed(join.collapsed, strides, source.offset, join.expand, join.collapse))


def permutation_syntax(p: OpParser) -> None:
    names = p.delimited("(", p.keyword)
    p.expect("->")
    order = p.delimited("(", lambda: names.index(p.keyword(*names)))
    p.op.attributes["permutation"] = AffineMap.projection(len(names), order)


def permutation(op: Operation) -> list[int]:
    return [expr.position if isinstance(expr, AffineDim) else -1 for expr in op.attr("permutation", AffineMap).results]


def transpose_types(check: TypeCheck, op: Operation) -> None:
    (source, result), order = source_and_result(check, op), permutation(op)
    check.require(sorted(order) == list(range(source.rank)), "needs a permutation of its source's dimensions")
    check.same_shape([source.shape[at] for at in order], result.shape)
    layout = static_layout(source)
    require_layout(check, result, StridedLayout(tuple(layout.strides[at] for at in order), layout.offset))


@op(
    "memref.transpose",
    operands="source",
    attributes="permutation",
    syntax=("$source", permutation_syntax, "attr-dict : type($source) to type($result)"),
    types=transpose_types,
)
def transpose(run: Execution, op: Operation, source: MemRef) -> MemRef:
    order = permutation(op)

    def forth(index: Index) -> Index:
        return tuple([index[at] for at in order])

    def back(index: Index) -> Index:
        return tuple([index[order.index(at)] for at in range(source.rank)])

    return typed(run, source.reindexed(forth(source.shape), forth(source.strides), source.offset, back, forth), op.type)


def reshape_types(check: TypeCheck, op: Operation) -> None:
    source, result = any_memref(check, op.operands[0].type), any_memref(check, op.type)
    sizes = check.expect(op.operand("shape"), MemRefType)
    check.require(sizes.rank == 1 and (sizes.element == INDEX or is_signless(sizes.element)), "needs a list of sizes")
    check.same(source.element, result.element, "the element types")
    for type in (source, result):
        check.require(not isinstance(type, MemRefType) or is_identity(type), "needs memrefs without a layout")
    if isinstance(result, MemRefType):
        check.same_dim(sizes.shape[0], result.rank, "the number of sizes and its result's rank")


@op(
    "memref.reshape",
    operands="source, shape",
    syntax="$source `(` $shape `)` attr-dict : functional-type(operands, results)",
    types=reshape_types,
    speculatable=True,
    unranked=True,
)
def reshape(run: Execution, op: Operation, source: MemRef | Unranked, sizes: MemRef) -> MemRef | Unranked:
    if isinstance(source, Unranked):
        if not isinstance(op.type, UnrankedType):
            raise Unsupported(f"a reshape of {op.operands[0].type} to a ranked memref", op.location, "unranked memref")
        return reshaped(run, run.memory.read(sizes), source.count, None)
    rank = memref_type(op.type).rank
    shape = tuple(run.defined(run.memory.load(sizes, [integer(at)]), "a size") for at in range(rank))
    require_same_shape(run, (product_of(shape),), (product_of(source.shape),), "the counts of elements")
    run.require_sizes(shape)
    view = source.reindexed(
        shape,
        row_major_strides(shape),
        source.offset,
        lambda index: delinearize(linearize(index, shape), source.shape),
        lambda index: delinearize(linearize(index, source.shape), shape),
    )
    return typed(run, view, op.type)
