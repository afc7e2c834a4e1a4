"""Loads, stores, copies and atomics."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verifier.ir import INDEX, FloatType, MemRefType, Operation, Program, TypeCheck
from verifier.semantics import Execution, Index, MemRef, Scalar, Value, op, row_major_strides, same_index
from verifier.terms import TRUE, Term, integer, product_of

from .._atomic_kinds import KIND_WORDS, KINDS, check_kind, kind_of
from .._buffers import PREFETCH_ATTRIBUTES, any_memref, element_of_memref, for_shared_cells, prefetch_hints
from .._combiners import combine
from .._elementwise import is_signless
from .._order import depends_on_order
from .._regions import all_indices, inside, yields
from .._slices import require_same_shape
from .._vector_memory import load_element, store_element
from .alignment import check_alignment, require_aligned

ELEMENT = "$memref [$indices]"


def index_types(check: TypeCheck, op: Operation) -> MemRefType:
    type = check.expect(op.operand("memref"), MemRefType)
    check.require(len(op.group("indices")) == type.rank, "needs an index for each dimension")
    all_indices(check, op.group("indices"))
    return type


def access_types(check: TypeCheck, op: Operation) -> None:
    check.same((op.results or op.operands)[0], index_types(check, op).element, "the value and the element")
    check_alignment(check, op)


@op(
    "memref.load",
    operands="memref, indices*",
    attributes="alignment",
    defaults={"nontemporal": "false"},
    syntax=f"{ELEMENT} attr-dict : type($memref)",
    infer=element_of_memref,
    types=access_types,
)
def load(run: Execution, op: Operation, memref: MemRef, indices: list[Scalar]) -> Value:
    require_aligned(run, op, memref, index := run.indices(indices))
    return load_element(run, memref, index)


@op(
    "memref.store",
    operands="value, memref, indices*",
    results="",
    attributes="alignment",
    defaults={"nontemporal": "false"},
    syntax=f"$value, {ELEMENT} attr-dict : type($memref)",
    types=access_types,
)
def store(run: Execution, op: Operation, value: Scalar, memref: MemRef, indices: list[Scalar]) -> None:
    require_aligned(run, op, memref, index := run.indices(indices))
    store_element(run, memref, index, value)


@op(
    "memref.prefetch",
    operands="memref, indices*",
    results="",
    attributes=PREFETCH_ATTRIBUTES,
    syntax=(ELEMENT, prefetch_hints, "attr-dict : type($memref)"),
    types=index_types,
)
def prefetch(run: Execution, op: Operation, memref: MemRef, indices: list[Scalar]) -> None:
    """A hint, which may name any address."""


def copy_types(check: TypeCheck, op: Operation) -> None:
    source, target = (any_memref(check, operand.type) for operand in op.operands)
    check.same(source.element, target.element, "the element types")
    if isinstance(source, MemRefType) and isinstance(target, MemRefType):
        check.compatible(source.shape, target.shape, "its shapes")


@op(
    "memref.copy",
    operands="source, target",
    results="",
    syntax="$source, $target attr-dict : type($source) to type($target)",
    types=copy_types,
)
def copy(run: Execution, op: Operation, source: MemRef, target: MemRef) -> None:
    """An overlap is undefined, but a copy onto itself is none: bufferization leaves one wherever it works in place."""
    require_same_shape(run, source.shape, target.shape, documented=True)

    def overlap(read: Index, written: Index, shared: Term) -> None:
        elsewhere = shared & ~same_index(read, written)
        run.undefined_if(elsewhere, "the source and the target of a copy overlap in part", documented=False)

    if run.env.block_types is not None and _is_contiguous(source) and _is_contiguous(target):
        # One range of addresses, which is the very term that a lowering to `memcpy` gives.
        count = run.wrap(product_of(source.shape), INDEX)
        source, target = (each.reinterpreted([count], [integer(1)], each.offset) for each in (source, target))
    if not run.memory.is_same_view(source, target):
        for_shared_cells(run, source, target, overlap)
    run.memory.write(target, run.memory.read(source))


def _is_contiguous(view: MemRef) -> bool:
    return same_index(view.strides, row_major_strides(view.shape)) is TRUE


def atomic_types(check: TypeCheck, op: Operation) -> None:
    element = index_types(check, op).element
    check.require(is_signless(element) or isinstance(element, FloatType), "needs signless integers or floats")
    check.same(op.type, element, "the result and the element")
    if op.regions:
        yields(check, 0, [element], "memref.atomic_yield", [element])
    else:
        check.same(op.operand("value"), element, "the value and the element")
        check_kind(check, op.int("kind"), element)


@lru_cache(maxsize=64)
def commutes(atomic: Operation, symbols: tuple[Operation, ...]) -> bool:
    """Whether nothing shows in which order this atomic and the program's others happen."""
    ops = [op for symbol in symbols for op in symbol.walk()]
    rivals = [op for op in ops if op.name.endswith("atomic_rmw") and op.results and op.type == atomic.type]
    kinds = {KINDS[op.int("kind")] if op.name == "memref.atomic_rmw" else "assign" for op in rivals}
    is_used = any(atomic.results[0] in op.operands for op in ops)
    return len(kinds) == 1 and kinds.isdisjoint(("assign", "addf", "mulf")) and not is_used  # sums and products round


def update(run: Execution, op: Operation, memref: MemRef, index: Index, new: Callable[[Scalar], Value]) -> Scalar:
    """Gives the old value, as the lowering does."""
    if run.parallel and not commutes(op, tuple(Program(run.module, run.calls[0]).symbols())):
        depends_on_order(run, op, "what an atomic reads")
    old = run.memory.load(memref, index, atomic=True)
    value = new(old)
    assert isinstance(value, Scalar)
    run.memory.store(memref, index, value, atomic=True)
    return old


@op(
    "memref.atomic_rmw",
    operands="value, memref, indices*",
    syntax=f"enum($kind, {KIND_WORDS}) $value, {ELEMENT} attr-dict"
    " : `(` type($value), type($memref) `)` -> type($result)",
    types=atomic_types,
)
def atomic_rmw(run: Execution, op: Operation, value: Scalar, memref: MemRef, indices: list[Scalar]) -> Scalar:
    kind = kind_of(run, op.int("kind"))

    def new(old: Scalar) -> Scalar:
        return value if kind == "assign" else combine(run, kind, old, value, op.type)

    return update(run, op, memref, run.indices(indices), new)


@op(
    "memref.generic_atomic_rmw",
    operands="memref, indices*",
    regions="body",
    syntax=f"{ELEMENT} : type($memref) $body attr-dict",
    infer=element_of_memref,
    types=atomic_types,
)
def generic_atomic_rmw(run: Execution, op: Operation, memref: MemRef, indices: list[Scalar]) -> Scalar:
    return update(run, op, memref, run.indices(indices), lambda old: run.region(op.regions[0], [old])[0])


@op(
    "memref.atomic_yield",
    operands="value",
    results="",
    terminator=True,
    syntax="$value attr-dict : type($value)",
    types=inside("memref.generic_atomic_rmw"),
)
def atomic_yield(run: Execution, op: Operation, value: Scalar) -> Scalar:
    return value
