"""The builtin dialect's cast. It follows the calling conventions of the lowering to LLVM.

Of any other, MLIR promises only that it is pure and that a cast back undoes it.
"""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import I1, MemRefType, Operation, ShapedType, StructType, Type, TypeCheck, UnrankedType, VectorType
from verifier.semantics import Execution, MemRef, Scalar, Unranked, Value, converted, op, row_major_strides
from verifier.terms import all_of, any_of, product_of

from ._buffers import memref_type
from ._unranked import require_one_rank
from ._uses import uses_in
from ._vector_memory import Recast, as_vectors, cells_in_memory, row_bytes


def cast_types(check: TypeCheck, op: Operation) -> None:
    check.require(bool(op.results), "needs a result")


@op(
    "builtin.unrealized_conversion_cast",
    operands="inputs*",
    results="outputs*",
    syntax="($inputs : type($inputs))? to type($outputs) attr-dict",
    types=cast_types,
    unranked=True,
)
def unrealized_conversion_cast(run: Execution, op: Operation, inputs: list[Value]) -> list[Value]:
    sources, targets = [each.type for each in op.operands], [each.type for each in op.results]
    if any(isinstance(each, Unranked) for each in inputs):
        raise Unsupported(f"{op.name} of a value whose rank is not known", op.location, "unranked value")
    for result in (each for each in op.results if isinstance(each.type, UnrankedType)):
        require_one_rank(run, result)
    if any(isinstance(each, Recast) for each in inputs):
        return _undone(run, op) or _to_descriptor(run, inputs[0], sources, targets)
    if sources == targets:
        return inputs
    if undone := _undone(run, op):
        return undone
    if cells := cells_in_memory(run, op, op.type):
        return _from_descriptor(run, inputs, sources, targets, cells)
    if (values := converted(run, inputs, sources, targets)) is not None:
        return list(values)
    match inputs, targets:
        case [Scalar() as value], [target] if all(_is_one_scalar(run, type) for type in (sources[0], target)):
            run.unmodelled.setdefault(op.name, op)
            if value.bits.op == "apply" and value.bits.data.name == _name(target, sources[0]):
                return [Scalar(value.bits.args[0], value.poison)]
            return [Scalar(run.env.scalar(_name(sources[0], target), target, (value.bits,)).bits, value.poison)]
    return run.outside.unknown_op(op, inputs)


def _to_descriptor(run: Execution, view: Value, sources: list[Type], targets: list[Type]) -> list[Value]:
    """Of a memref of vectors that is held as lanes or rows. Its offset and strides count vectors."""
    if isinstance(view, Recast) and view.is_split:
        base, lanes = view.base, product_of(view.base.shape[view.rank :])
        offset, *strides = steps = (base.offset, *base.strides[: view.rank])
        run.assume(all_of(each % lanes == 0 for each in steps), "a memref of vectors starts at a whole vector")
        counted = replace(base, shape=view.shape, strides=tuple(x // lanes for x in strides), offset=offset // lanes)
        if (values := converted(run, [counted], sources, targets)) is not None:
            return list(values)
    raise Unsupported(f"a cast from {sources[0]} to {targets[0]}", subject=run.op.name)


def _from_descriptor(
    run: Execution, inputs: list[Value], sources: list[Type], targets: list[Type], cells: MemRefType
) -> list[Value]:
    type = memref_type(targets[0])
    is_plain = len(targets) == 1 and not any(isinstance(each, MemRef) for each in inputs)
    if not is_plain or (values := converted(run, inputs, sources, [replace(type, element=cells.element)])) is None:
        raise Unsupported(f"a cast to {type}", subject=run.op.name)
    (counted,), inner = values, run.shape(cells)
    lanes = product_of(inner)
    strides = (*[stride * lanes for stride in counted.strides], *row_major_strides(inner))
    base = counted.reinterpreted((*counted.shape, *inner), strides, counted.offset * lanes)
    assert isinstance(type.element, VectorType)
    alignment = row_bytes(run, type.element)
    if not isinstance(cells.element, VectorType):
        misaligned = run.memory.misaligned(base, None, alignment)
    else:
        misaligned = any_of(p.when for p in base.places if not p.buffer.is_external and p.buffer.alignment < alignment)
    run.assume(base.poison | ~misaligned, "a memref that is cast to vectors is aligned for them")
    return [as_vectors(run, base, type)]


def _undone(run: Execution, op: Operation) -> list[Value] | None:
    """A descriptor that is cast to a memref and straight back keeps what a memref lacks, such as its two pointers."""
    uses = uses_in(run.calls[-1].op)

    def undoes(later: Operation, earlier: Operation) -> bool:
        is_pair = later.name == earlier.name and later.operands == earlier.results
        types = [[each.type for each in values] for values in (later.results, earlier.operands)]
        return is_pair and types[0] == types[1] and uses.block[later] is uses.block[earlier]

    if [type(each.type) for each in op.operands] in ([MemRefType], [UnrankedType]):
        maker = uses.maker.get(op.operands[0])
        return list(map(run.value, maker.operands)) if maker and undoes(op, maker) else None
    is_to_memref = [type(each.type) for each in op.results] in ([MemRefType], [UnrankedType])
    if is_to_memref and all(undoes(user, op) for user in uses.users.get(op.results[0], ())):
        return [run.poison(MemRefType((), I1) if isinstance(op.type, UnrankedType) else op.type)]  # nothing reads it
    return None


def _is_one_scalar(run: Execution, type: Type) -> bool:
    return not isinstance(run.env.model(type), ShapedType | StructType)


def _name(source: Type, target: Type) -> str:
    return f"unrealized cast from {source} to {target}"
