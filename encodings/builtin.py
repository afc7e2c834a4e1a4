"""The builtin dialect's cast, of which MLIR promises only that it is pure and that a cast back undoes it."""

from __future__ import annotations

from verifier.ir import Operation, ShapedType, StructType, Type, TypeCheck
from verifier.semantics import Execution, Scalar, Value, op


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
    match inputs, targets:
        case [Scalar() as value], [target] if all(_is_one_scalar(run, type) for type in (sources[0], target)):
            run.unmodelled.setdefault(op.name, op)
            if value.bits.op == "apply" and value.bits.data.name == _name(target, sources[0]):
                return [Scalar(value.bits.args[0], value.poison)]
            return [Scalar(run.env.scalar(_name(sources[0], target), target, (value.bits,)).bits, value.poison)]
    return run.outside.unknown_op(op, inputs)


def _is_one_scalar(run: Execution, type: Type) -> bool:
    return not isinstance(run.env.model(type), ShapedType | StructType)


def _name(source: Type, target: Type) -> str:
    return f"unrealized cast from {source} to {target}"
