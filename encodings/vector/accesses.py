"""Loads and stores of whole vectors: plain, masked, gathered and compressed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import IndexType, IntegerType, MemRefType, Operation, TensorType, TypeCheck, VectorType, element_of
from verifier.semantics import (
    Execution,
    Index,
    MemRef,
    Scalar,
    Tensor,
    Value,
    known_count,
    known_values,
    op,
    positions,
    same_index,
    strided_layout,
)
from verifier.terms import Term, integer, ite, product_of

from .._vector_memory import Recast, load_element, store_element
from ..memref.alignment import check_alignment, require_aligned
from .masks import blend, both, maskable
from .transfers import indexed_base
from .typing_rules import mask_for, same_lanes, vector
from .windows import Source, Window, require_whole_bytes, undefined_outside

_MASKED_LOAD = "$base [$indices], $mask, $value attr-dict : type($base), type($mask), type($value) into type($result)"
_MASKED_STORE = "$base [$indices], $mask, $value attr-dict : type($base), type($mask), type($value)"
_INDEXED = (
    "$base [$indices] [$offsets], $mask, $value attr-dict : type($base), type($offsets), type($mask), type($value)"
)
_MOST_LISTED_LANES = 1024


def _access_types(check: TypeCheck, op: Operation, type: VectorType) -> MemRefType | TensorType:
    base = indexed_base(check, op)
    if isinstance(base.element, VectorType):
        raise Unsupported(f"{op.name} on {base}, whose elements are vectors", subject=op.name)
    check.same(base.element, type.element, "the element types of its base and its vector")
    check_alignment(check, op)
    return base


def _plain_types(check: TypeCheck, op: Operation) -> None:
    type = vector(check, (op.results or op.operands)[0])
    if isinstance(element_of(op.operand("base").type), VectorType):
        check.same(check.expect(indexed_base(check, op), MemRefType).element, type, "its vector and the element")
        check_alignment(check, op)
        return
    base = check.expect(_access_types(check, op, type), MemRefType)
    check.require(type.rank <= base.rank, "needs a base of at least the vector's rank")
    if type.scalable or any(size != 1 for size in type.shape):
        layout = strided_layout(base)
        check.require(layout is None or layout.strides[-1] == 1, "needs a last stride of 1")


def _lane_types(check: TypeCheck, op: Operation) -> MemRefType | TensorType:
    type = vector(check, op.operand("value"), 1)
    same_lanes(check, op.operand("mask"), mask_for(type), "the shapes of its mask and its vector")
    return _access_types(check, op, type)


def _masked_types(check: TypeCheck, op: Operation) -> None:
    check.expect(_lane_types(check, op), MemRefType)
    check.same(op.results, [op.operand("value")] * len(op.results), "its result and its passthru")


def _indexed_types(check: TypeCheck, op: Operation) -> None:
    base, offsets = _lane_types(check, op), vector(check, op.operand("offsets"))
    check.require(isinstance(offsets.element, IntegerType | IndexType), "needs a vector of integer offsets")
    same_lanes(check, op.operand("mask"), mask_for(offsets), "the shapes of its mask and its offsets")
    if op.name == "vector.gather":
        check.same(op.type, op.operand("value"), "its result and its passthru")
    else:
        check.same(op.results, [base] if isinstance(base, TensorType) else [], "its result and its base")


def _window(
    run: Execution, op: Operation, base: MemRef, indices: list[Scalar], shape: Index, mask: Tensor | None = None
) -> Window:
    """A lane that overruns is undefined: MLIR leaves it to the machine, which may trap."""
    _require_contiguous(op, len(shape), product_of(shape))
    start = run.indices(indices)
    _require_aligned_start(run, op, base, start, mask)
    if shape and not base.rank:  # a row of one element
        start, one = (integer(0),), (integer(1),)
        base = base.reindexed(one, one, base.offset, lambda _: (), lambda _: start)
    walked = range(base.rank - len(shape), base.rank)
    return Window(base, start, walked, shape, mask, by_address=True, documented=mask is not None)


def _require_aligned_start(run: Execution, op: Operation, base: MemRef, start: Index, mask: Tensor | None) -> None:
    """With every lane off there is no access, and no claim."""
    if mask is None:
        require_aligned(run, op, base, start)
    elif op.has("alignment"):
        run.for_all(mask.shape, lambda lane: require_aligned(run, op, base, start, mask.at(lane).truth))


def _require_contiguous(op: Operation, rank: int, lanes: Term) -> None:
    base = op.operand("base").type
    assert isinstance(base, MemRefType)
    layout = strided_layout(base)
    if rank > max(base.rank, 1) or (lanes.known != 1 and layout is not None and layout.strides[-1:] not in ((), (1,))):
        raise Unsupported(f"{op.name} on {base}, which has no contiguous rows for it", op.location, op.name)


def _is_one_element(op: Operation, base: MemRef) -> bool:
    """Whether the base is a memref of vectors."""
    has_vectors = isinstance(element_of(op.operand("base").type), VectorType)
    if isinstance(base, Recast) and not has_vectors:
        raise Unsupported(f"{op.name} of scalars from the result of vector.type_cast", subject="vector.type_cast")
    return has_vectors


# `nontemporal` is a hint to the cache.
@op(
    "vector.load",
    operands="base, indices*",
    attributes="alignment",
    defaults={"nontemporal": "false"},
    syntax="$base [$indices] attr-dict : type($base), type($result)",
    types=_plain_types,
)
def load(run: Execution, op: Operation, base: MemRef, indices: list[Scalar]) -> Value:
    if not _is_one_element(op, base):
        return _window(run, op, base, indices, run.shape(op.type)).read(run)
    require_aligned(run, op, base, index := run.indices(indices))
    return load_element(run, base, index)


@op(
    "vector.store",
    operands="value, base, indices*",
    results="",
    attributes="alignment",
    defaults={"nontemporal": "false"},
    syntax="$value, $base [$indices] attr-dict : type($base), type($value)",
    types=_plain_types,
)
def store(run: Execution, op: Operation, value: Tensor, base: MemRef, indices: list[Scalar]) -> None:
    if not _is_one_element(op, base):
        _window(run, op, base, indices, value.shape).write(run, value)
        return
    require_aligned(run, op, base, index := run.indices(indices))
    store_element(run, base, index, value)


_MASKED: dict[str, Any] = {"operands": "base, indices*, mask, value", "attributes": "alignment", "types": _masked_types}


@op("vector.maskedload", syntax=_MASKED_LOAD, **_MASKED)
def maskedload(
    run: Execution, op: Operation, base: MemRef, indices: list[Scalar], mask: Tensor, passthru: Tensor
) -> Tensor:
    return _window(run, op, base, indices, mask.shape, mask).read(run, passthru.at)


@op("vector.maskedstore", results="", syntax=_MASKED_STORE, **_MASKED)
def maskedstore(
    run: Execution, op: Operation, base: MemRef, indices: list[Scalar], mask: Tensor, value: Tensor
) -> None:
    _window(run, op, base, indices, mask.shape, mask).write(run, value)


class _Lanes:
    """Lanes that each have their own offset along the last dimension."""

    def __init__(
        self, run: Execution, op: Operation, base: Source, start: Index, offsets: Tensor, mask: Tensor
    ) -> None:
        if not start:
            raise Unsupported(f"{op.name} on a base of rank 0", op.location, op.name)
        self._run, self._base, self._start, self._offsets, self._mask = run, base, start, offsets, mask
        self._op, self._aligns_each = op, "offsets" in (group.name for group in op.layout)
        run.boundable(*map(Scalar, start))
        run.for_all(mask.shape, self._check)

    def _index(self, lane: Index) -> Index:
        return (*self._start[:-1], self._start[-1] + self._offsets.at(lane).bits)

    def _check(self, lane: Index) -> None:
        run, mask = self._run, self._mask.at(lane)
        run.defined(mask, "a lane of the mask")
        run.undefined_if(mask.truth & self._offsets.at(lane).poison, "an index is poison", documented=False)
        undefined_outside(run, self._base, self._index(lane), mask.truth, by_address=True, documented=True)
        if self._aligns_each and isinstance(self._base, MemRef):
            require_aligned(run, self._op, self._base, self._index(lane), mask.truth)

    def read(self, passthru: Tensor) -> Tensor:
        base, mask, memory = self._base, self._mask, self._run.memory
        if isinstance(base, MemRef):
            contents = memory.peek(base)
            self._each_enabled(lambda lane: memory.load(base, self._index(lane)))
        else:
            contents = base
        return blend(mask, Tensor(mask.shape, lambda lane: contents.at(self._index(lane))), passthru)

    def write(self, value: Tensor) -> list[Tensor]:
        run, base, mask = self._run, self._base, self._mask
        if isinstance(base, MemRef):
            run.memory.scatter(base, mask.shape, lambda lane: (mask.at(lane).truth, self._index(lane), value.at(lane)))
            return []

        def put(lane: Index, carried: list[Value]) -> list[Tensor]:
            (so_far,) = carried
            assert isinstance(so_far, Tensor)
            return [so_far.updated(self._index(lane), value.at(lane), mask.at(lane).truth)]

        (result,) = run.nest(mask.shape, [base], put)
        assert isinstance(result, Tensor)
        return [result]

    def _each_enabled(self, action: Callable[[Index], object]) -> None:
        def guarded(lane: Index) -> None:
            with self._run.under(self._mask.at(lane).truth):
                action(lane)

        self._run.for_all(self._mask.shape, guarded)


@op(
    "vector.gather",
    operands="base, indices*, offsets, mask, value",
    attributes="alignment",
    syntax=f"{_INDEXED} into type($result)",
    types=_indexed_types,
)
def gather(
    run: Execution,
    op: Operation,
    base: Source,
    indices: list[Scalar],
    offsets: Tensor,
    mask: Tensor,
    passthru: Tensor,
    lanes: Tensor | None = None,
) -> Tensor:
    """Lanes that a `vector.mask` switches off are poison: the manual leaves them open, and the lowering gives 0."""
    found = _Lanes(run, op, base, run.indices(indices), offsets, both(mask, lanes) or mask).read(passthru)
    open_lanes = run.poison(op.type)
    assert isinstance(open_lanes, Tensor)
    if lanes is not None:
        run.note("a lane of vector.gather that a vector.mask switches off is poison")
    return found if lanes is None else blend(lanes, found, open_lanes)


maskable("vector.gather", lambda op: mask_for(op.type))


@op(
    "vector.scatter",
    operands="base, indices*, offsets, mask, value",
    results="result?",
    attributes="alignment",
    syntax=f"{_INDEXED} (-> type($result))?",
    types=_indexed_types,
)
def scatter(
    run: Execution, op: Operation, base: Source, indices: list[Scalar], offsets: Tensor, mask: Tensor, value: Tensor
) -> list[Tensor]:
    def check_pair(pair: Index) -> None:
        a, b = pair[: mask.rank], pair[mask.rank :]
        clash = mask.at(a).truth & mask.at(b).truth & (offsets.at(a).bits == offsets.at(b).bits)
        run.undefined_if(clash & ~same_index(a, b), "two enabled lanes have the same index")

    lanes = _Lanes(run, op, base, run.indices(indices), offsets, mask)
    if not _distinct_constants(offsets):
        run.for_all(mask.shape * 2, check_pair)
    return lanes.write(value)


def _distinct_constants(offsets: Tensor) -> bool:
    count = known_count(offsets.shape)
    if count is None or count > _MOST_LISTED_LANES:
        return False
    values = known_values([offsets.at(lane).bits for lane in positions(offsets.shape)])
    return values is not None and len(set(values)) == count


def _packed(run: Execution, op: Operation, base: MemRef, indices: list[Scalar], mask: Tensor) -> _Lanes:
    """Each enabled lane takes the next element."""
    count = mask.shape[0].known
    if mask.rank != 1 or count is None or count > _MOST_LISTED_LANES:
        raise Unsupported(f"{op.name} with a mask of type {op.operand('mask').type}", op.location, op.name)
    _require_contiguous(op, 1, mask.shape[0])
    before = [integer(0)]
    for lane in positions(mask.shape):
        before.append(before[-1] + ite(mask.at(lane).truth, 1, 0))
    offsets = Tensor.of(mask.shape, [Scalar(enabled) for enabled in before[:-1]])
    start = run.indices(indices)
    _require_aligned_start(run, op, base, start, mask)
    require_whole_bytes(run, base, mask.shape)
    return _Lanes(run, op, base, start, offsets, mask)


@op("vector.expandload", syntax=_MASKED_LOAD, **_MASKED)
def expandload(
    run: Execution, op: Operation, base: MemRef, indices: list[Scalar], mask: Tensor, passthru: Tensor
) -> Tensor:
    return _packed(run, op, base, indices, mask).read(passthru)


@op("vector.compressstore", results="", syntax=_MASKED_STORE, **_MASKED)
def compressstore(
    run: Execution, op: Operation, base: MemRef, indices: list[Scalar], mask: Tensor, value: Tensor
) -> None:
    _packed(run, op, base, indices, mask).write(value)
