"""`vector.type_cast`, which moves dimensions between a memref and its elements."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import MemRefType, Operation, Type, TypeCheck, VectorType, element_of
from verifier.semantics import Execution, MemRef, bytes_of, op, strided_layout
from verifier.terms import integer

from .._uses import uses_in
from .._vector_memory import RECAST_USERS, Recast, as_vectors


def _lanes(element: Type) -> tuple[int, ...]:
    return element.shape if isinstance(element, VectorType) else ()


def _types(check: TypeCheck, op: Operation) -> None:
    old, new = (check.expect(value, MemRefType) for value in (op.operands[0], op.results[0]))
    check.require(None not in old.shape, "needs a static shape")
    check.require(old.space == new.space, "needs one memory space")
    check.same(element_of(old.element), element_of(new.element), "the scalar types")
    check.require((*old.shape, *_lanes(old.element)) == (*new.shape, *_lanes(new.element)), "must keep the dimensions")


@op("vector.type_cast", operands="memref", syntax="$memref attr-dict : type($memref) to type($result)", types=_types)
def type_cast(run: Execution, op: Operation, base: MemRef) -> MemRef:
    old, new, uses = op.operands[0].type, op.type, uses_in(run.calls[-1].op)
    assert isinstance(old, MemRefType) and isinstance(new, MemRefType)
    if old == new:
        return base
    if strided_layout(old) or strided_layout(new) or old.rank == new.rank:
        raise Unsupported(f"a cast from {old} to {new}", subject=op.name)
    if others := [user.name for user in uses.users.get(op.results[0], ()) if user.name not in RECAST_USERS]:
        raise Unsupported(f"{others[0]} uses the result of {op.name}", subject=op.name)
    lanes = tuple(map(integer, _lanes(new.element)))
    if isinstance(base, Recast):
        if not base.is_split and _lanes(old.element) and lanes:  # the rows stay what they are
            return replace(base, shape=run.shape(new), strides=(integer(0),) * new.rank, lanes=lanes)
        if not base.is_split or new.rank > base.base.rank:
            raise Unsupported(f"{op.name} of a memref that is already seen otherwise", subject=op.name)
        return base.base if new.rank == base.base.rank else as_vectors(run, base.base, new)
    if not (_lanes(old.element) and _lanes(new.element)):
        _require_dense_rows(run, base, old, new)
    maker = uses.maker.get(op.operands[0])
    is_private = maker is not None and maker.name.startswith("memref.alloc") and uses.block[maker] is uses.block[op]
    return Recast(
        run.shape(new),
        (integer(0),) * new.rank,
        integer(0),
        (),
        base=base,
        lanes=lanes,
        is_private=is_private,
        parallel_depth=len(run.parallel),
    )


def _require_dense_rows(run: Execution, base: MemRef, old: MemRefType, new: MemRefType) -> None:
    """In memory each row of a vector is padded to a power of two bytes, and is aligned to as many."""
    scalar, count = element_of(old.element), (_lanes(old.element) or _lanes(new.element))[-1]
    size = bytes_of(run.env, scalar)
    if size is None or run.width(scalar) != 8 * size or count.bit_count() != 1:
        raise Unsupported(f"a cast from {old} to {new}, whose rows may be padded or packed", subject="vector.type_cast")
    if _lanes(new.element):
        start = (integer(0),) * base.rank
        run.assume(
            ~run.memory.misaligned(base, start, size * count), "a memref that is cast to vectors is aligned for them"
        )
