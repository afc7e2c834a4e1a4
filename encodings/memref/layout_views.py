"""Ops that read, restate or replace a memref's sizes, strides and offset."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations, compress

from verifier.errors import Unsupported
from verifier.ir import INDEX, Extent, MemRefType, Operation, TypeCheck, UnrankedType
from verifier.semantics import (
    Execution,
    MemRef,
    Scalar,
    Unranked,
    Value,
    delinearize,
    linearize,
    memory_space,
    op,
    pick,
    row_major_strides,
)
from verifier.terms import FALSE, TRUE, Term, integer, ite, product_of, within

from .._addresses import compared_with
from .._buffers import always_has_layout, any_memref, entries, is_identity, memref_type, static_layout, typed
from .._regions import all_indices
from .._slices import SLICE_OPERANDS, check_mixed, mixed_terms
from .._unranked import dimension, require_one_rank
from .alignment import alignment_of, check_alignment
from .arenas import BYTE, arenas, bytes_in

CAST = "$source attr-dict : type($source) to type($result)"
OF_THE_FIRST = "memref.assume_alignment speaks of the first element, and not of the start of the buffer"


def query_types(check: TypeCheck, op: Operation) -> None:
    source = any_memref(check, op.operands[0].type)
    all_indices(check, op.operands[1:] + op.results)
    is_scalar = isinstance(source, MemRefType) and source.rank == 0
    check.require(op.name == "memref.rank" or not is_scalar, "needs a memref with a dimension")


@op(
    "memref.dim",
    operands="source, index",
    syntax="attr-dict $source, $index : type($source)",
    infer=INDEX,
    types=query_types,
    unranked=True,
)
def dim(run: Execution, op: Operation, source: MemRef | Unranked, index: Scalar) -> Scalar:
    if isinstance(source, Unranked):
        return dimension(run, source, index)
    if not source.rank:
        raise Unsupported("a dimension of an unranked memref that has none", subject="unranked memref")
    position = run.defined(index, "the dimension")
    run.undefined_if(~within(position, integer(source.rank)), "the memref has no such dimension")
    return pick(position, source.rank, lambda at: Scalar(run.size(source.shape[at]), source.poison))


@op(
    "memref.rank",
    operands="source",
    syntax="$source attr-dict : type($source)",
    infer=INDEX,
    types=query_types,
    unranked=True,
)
def rank(run: Execution, op: Operation, source: MemRef | Unranked) -> Scalar:
    return Scalar(source.rank) if isinstance(source, Unranked) else Scalar(integer(source.rank), source.poison)


def cast_types(check: TypeCheck, op: Operation) -> None:
    source, result = any_memref(check, op.operands[0].type), any_memref(check, op.type)
    check.same(source.element, result.element, "the element types")
    check.require(source.space == result.space, "needs its source and result in one memory space")
    if isinstance(source, MemRefType) and isinstance(result, MemRefType):
        check.compatible(source.shape, result.shape, "its shapes")
        if source.layout != result.layout:
            # Since MLIR 24, a dimension of size 1 may change its stride.
            counts = [True, *(1 not in sizes for sizes in zip(source.shape, result.shape, strict=False))]
            old, new = (list(compress(entries(static_layout(type)), counts)) for type in (source, result))
            check.compatible(old, new, "its offsets and strides")


def _with_unit_strides(view: MemRef, op: Operation) -> MemRef:
    """Where the types give a dimension of size 1 two strides, the result's prevails. No address depends on it."""
    old, new = op.operands[0].type, op.type
    if not (isinstance(old, MemRefType) and isinstance(new, MemRefType)) or 1 not in (*old.shape, *new.shape):
        return view
    if any(isinstance(dim, Extent) for dim in (*old.shape, *new.shape)):
        return view
    stated = zip(entries(static_layout(old))[1:], entries(static_layout(new))[1:], view.strides, strict=True)
    return replace(view, strides=tuple(now if None in (a, b) or a == b else integer(b or 0) for a, b, now in stated))


@op("memref.cast", operands="source", syntax=CAST, types=cast_types, speculatable=True, unranked=True)
def cast(run: Execution, op: Operation, source: MemRef | Unranked) -> Value:
    if isinstance(source, Unranked):
        raise Unsupported(f"a cast of {op.operands[0].type}, whose rank is not known", op.location, "unranked memref")
    if isinstance(op.type, UnrankedType):
        require_one_rank(run, op.results[0])
        return source
    if source.rank != memref_type(op.type).rank:
        run.undefined_if(TRUE, "the memref's rank and its type disagree", documented=False)
        return run.poison(op.type)
    if not isinstance(old := op.operands[0].type, MemRefType) or not always_has_layout(old, memref_type(op.type)):
        run.memory.sharing.rely_on_layout(source)
    return typed(run, _with_unit_strides(source, op), op.type)


def space_cast_types(check: TypeCheck, op: Operation) -> None:
    source, result = any_memref(check, op.operands[0].type), any_memref(check, op.type)
    check.same(replace(source, space=result.space), result, "all but the memory spaces")


@op("memref.memory_space_cast", operands="source", syntax=CAST, types=space_cast_types)
def memory_space_cast(run: Execution, op: Operation, source: MemRef) -> MemRef:
    """Whether one space can reach another's memory is up to the machine. A buffer's own space always can."""
    space = memory_space(memref_type(op.type))
    for place in source.places:
        if (own := place.buffer.space) != space:
            text = f"memory of space {own or 0} can be reached from space {space or 0}"
            run.assume(~place.when | (run.env.unknown(text, low=0, high=1, usual=1)() == 1), text)
    return source


def promise_types(check: TypeCheck, op: Operation) -> None:
    check.require(bool(op.operands), "needs an operand")
    check.same([check.expect(operand, MemRefType) for operand in op.operands], op.results, "its operands and results")
    check_alignment(check, op)


@op(
    "memref.assume_alignment",
    operands="memref",
    syntax="$memref, int($alignment, i32) attr-dict : type($memref, $result)",
    types=promise_types,
)
def assume_alignment(run: Execution, op: Operation, memref: MemRef) -> MemRef:
    """The lowering speaks of the first element. The manual and the run-time check speak of the buffer."""
    first, start = (run.memory.misaligned(memref, at, alignment_of(op)) for at in ((integer(0),) * memref.rank, None))
    if first is not start:
        run.note(OF_THE_FIRST)
        run.approximate_if(first ^ start, OF_THE_FIRST)
    return replace(memref, poison=memref.poison | first)


@op(
    "memref.distinct_objects",
    operands="memrefs*",
    results="results*",
    syntax="$memrefs attr-dict : type($memrefs)",
    infer="memrefs",
    types=promise_types,
    speculatable=True,
)
def distinct_objects(run: Execution, op: Operation, memrefs: list[MemRef]) -> list[MemRef]:
    """Only an access through a result is undefined where the memrefs overlap, so such results are poison."""
    overlaps: list[Term] = [FALSE] * len(memrefs)
    for (i, a), (j, b) in combinations(enumerate(memrefs), 2):
        shared = run.memory.share_an_element(a, b)
        overlaps[i], overlaps[j] = overlaps[i] | shared, overlaps[j] | shared
    if any(each is not FALSE for each in overlaps):
        run.note("the results of memref.distinct_objects are poison where they overlap")
    return [replace(memref, poison=memref.poison | each) for memref, each in zip(memrefs, overlaps, strict=True)]


def metadata_types(check: TypeCheck, op: Operation) -> None:
    source = check.expect(op.operands[0], MemRefType)
    base = replace(source, shape=(), layout=None)
    check.same(op.results, [base, *[INDEX] * (1 + 2 * source.rank)], "its results and its source's metadata")


@op(
    "memref.extract_strided_metadata",
    operands="source",
    results="results*",
    syntax="$source : type($source) -> type($results) attr-dict",
    types=metadata_types,
)
def extract_strided_metadata(run: Execution, op: Operation, source: MemRef) -> list[Value]:
    # The limit on the count of elements does not bound the strides of an empty shape.
    run.boundable(*(Scalar(stride, source.poison) for stride in source.strides))
    numbers = [Scalar(run.wrap(term, INDEX), source.poison) for term in (source.offset, *source.shape, *source.strides)]
    return [source.reinterpreted((), (), 0), *numbers]


POINTER = "memref.extract_aligned_pointer_as_index"


def pointer_types(check: TypeCheck, op: Operation) -> None:
    any_memref(check, op.operands[0].type)
    all_indices(check, op.results, "its result")


@op(POINTER, operands="source", syntax="$source : type($source) -> type($result) attr-dict", types=pointer_types)
def extract_aligned_pointer_as_index(run: Execution, op: Operation, source: MemRef) -> Scalar:
    """Only as deallocation uses it, to ask whether two memrefs have one buffer. So any distinct numbers will do."""
    if any(place.shift for place in source.places):
        raise Unsupported("the address of a shifted memref.view", op.location, op.name)
    if (makers := compared_with(run, op)) is None:
        raise Unsupported("an address that is not just compared with another", op.location, op.name)
    for maker in makers:  # the later of the two finds both memrefs
        other = run.value_or_poison(maker.operands[0])
        assert isinstance(other, MemRef)
        run.memory.compare_addresses(source, other)
    return Scalar(run.memory.address_token(source), source.poison)


def reinterpret_types(check: TypeCheck, op: Operation) -> None:
    source, result = any_memref(check, op.operands[0].type), check.expect(op.type, MemRefType)
    check.same(source.element, result.element, "the element types")
    check.require(source.space == result.space, "needs its source and result in one memory space")
    layout = static_layout(result)
    for name, stated in (("offsets", (layout.offset,)), ("sizes", result.shape), ("strides", layout.strides)):
        for given, entry in zip(check_mixed(check, op, name, f"static_{name}", len(stated)), stated, strict=True):
            check.require(name == "strides" or (given or 0) >= 0, f"needs {name} that are not negative")
            if entry is not None:
                check.same_dim(given, entry, f"its {name} and its result's")


@op(
    "memref.reinterpret_cast",
    operands=f"source, {SLICE_OPERANDS}",
    syntax="$source to offset: mixed($offsets, $static_offsets), sizes: mixed($sizes, $static_sizes),"
    " strides: mixed($strides, $static_strides) attr-dict : type($source) to type($result)",
    types=reinterpret_types,
    speculatable=True,
)
def reinterpret_cast(run: Execution, op: Operation, source: MemRef, *_lists: list[Scalar]) -> MemRef:
    """The offset counts from the start of the source's buffer, not of its view."""
    offset, sizes, strides = (mixed_terms(run, op, name, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    run.require_sizes(sizes)
    run.boundable(*map(Scalar, (*offset, *strides)))
    run.strided_by([ite(size > 1, stride, 1) for size, stride in zip(sizes, strides, strict=True)])
    if memref_type(op.operands[0].type).rank:  # a base buffer has no layout
        run.memory.sharing.rely_on_layout(source)
    return typed(run, source.reinterpreted(sizes, strides, offset[0]), op.type)


def view_types(check: TypeCheck, op: Operation) -> None:
    source, result = check.expect(op.operands[0], MemRefType), check.expect(op.type, MemRefType)
    check.require(source.rank == 1 and source.element == BYTE, "needs a list of bytes as its source")
    check.require(is_identity(source) and is_identity(result), "needs memrefs without a layout")
    check.require(source.space == result.space, "needs its source and result in one memory space")
    check.require(len(op.group("sizes")) == result.shape.count(None), "needs a size for each `?`")
    all_indices(check, op.operands[1:], "its shift and sizes")


@op(
    "memref.view",
    operands="source, byte_shift, sizes*",
    syntax="$source [$byte_shift] [$sizes] attr-dict : type($source) to type($result)",
    types=view_types,
    speculatable=True,
)
def view(run: Execution, op: Operation, source: MemRef, shift: Scalar, sizes: list[Scalar]) -> MemRef:
    """The source of a view of another type is an arena, which is held in elements of that type."""
    type = memref_type(op.type)
    size = bytes_in(type.element)
    is_argument = len(run.calls) == 1 and op.operands[0] in run.calls[0].op.regions[0].blocks[0].arguments
    is_arena = op.operands[0] in arenas(run.calls[-1].op) or (
        is_argument and run.memory.element_type(source) == type.element
    )
    if size is None or (type.element != BYTE and not is_arena):
        raise Unsupported(f"memref.view of bytes as {type.element}", op.location, op.name)
    skipped = run.defined(shift, "the shift").known
    if skipped is None or skipped % size:
        raise Unsupported("memref.view with a shift that is no constant number of elements", op.location, op.name)
    start, shape = skipped // size, run.shape(type, [run.defined(each, "a size") for each in sizes])
    run.require_sizes(shape)
    overruns = (integer(start) < 0) | (product_of(shape) + start > source.shape[0])
    run.undefined_if(overruns, "a memref.view is out of range", documented=False)
    found = source.reindexed(
        shape,
        row_major_strides(shape),
        source.offset,
        lambda index: (linearize(index, shape) + start,),
        lambda index: delinearize(index[0] - start, shape),
    )
    return replace(found, places=tuple(replace(place, shift=place.shift + start) for place in found.places))
