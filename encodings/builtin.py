"""The builtin dialect's cast. It follows the calling conventions of the lowering to LLVM.

Of any other, MLIR promises only that it is pure and that a cast back undoes it.
"""

from __future__ import annotations

from verifier.ir import MemRefType, Operation, ShapedType, StructType, Type, TypeCheck
from verifier.semantics import Execution, Scalar, Value, converted, op

from ._uses import uses_in


def cast_types(check: TypeCheck, op: Operation) -> None:
    check.require(bool(op.results), "needs a result")


@op(
    "builtin.unrealized_conversion_cast",
    operands="inputs*",
    results="outputs*",
    syntax="($inputs : type($inputs))? to type($outputs) attr-dict",
    types=cast_types,
)
def unrealized_conversion_cast(run: Execution, op: Operation, inputs: list[Value]) -> list[Value]:
    sources, targets = [each.type for each in op.operands], [each.type for each in op.results]
    if sources == targets:
        return inputs
    if undone := _undone(run, op):
        return undone
    if (values := converted(run, inputs, sources, targets)) is not None:
        return list(values)
    match inputs, targets:
        case [Scalar() as value], [target] if all(_is_one_scalar(run, type) for type in (sources[0], target)):
            run.unmodelled.setdefault(op.name, op)
            if value.bits.op == "apply" and value.bits.data.name == _name(target, sources[0]):
                return [Scalar(value.bits.args[0], value.poison)]
            return [Scalar(run.env.scalar(_name(sources[0], target), target, (value.bits,)).bits, value.poison)]
    return run.outside.unknown_op(op, inputs)


def _undone(run: Execution, op: Operation) -> list[Value] | None:
    """A descriptor that is cast to a memref and straight back keeps what a memref lacks, such as its two pointers."""
    uses = uses_in(run.calls[-1].op)

    def undoes(later: Operation, earlier: Operation) -> bool:
        is_pair = later.name == earlier.name and later.operands == earlier.results
        types = [[each.type for each in values] for values in (later.results, earlier.operands)]
        return is_pair and types[0] == types[1] and uses.block[later] is uses.block[earlier]

    if [type(each.type) for each in op.operands] == [MemRefType]:
        maker = uses.maker.get(op.operands[0])
        return list(map(run.value, maker.operands)) if maker and undoes(op, maker) else None
    is_to_memref = [type(each.type) for each in op.results] == [MemRefType]
    if is_to_memref and all(undoes(user, op) for user in uses.users.get(op.results[0], ())):
        return [run.poison(op.type)]  # nothing reads it
    return None


def _is_one_scalar(run: Execution, type: Type) -> bool:
    return not isinstance(run.env.model(type), ShapedType | StructType)


def _name(source: Type, target: Type) -> str:
    return f"unrealized cast from {source} to {target}"
