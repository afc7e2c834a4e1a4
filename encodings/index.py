"""The index dialect: the arithmetic of arith, without flags, on single indices."""

from __future__ import annotations

from verifier.ir import I1, INDEX, IntegerAttr, IntegerType, Operation, Type, TypeCheck, TypeRule
from verifier.semantics import Execution, Scalar, op
from verifier.terms import integer

from ._casts import convert
from ._integers import BINARY, NO_FLAGS, PREDICATES, compare

IN_ARITH = {
    "add": "addi",
    "sub": "subi",
    "mul": "muli",
    "divs": "divsi",
    "divu": "divui",
    "ceildivs": "ceildivsi",
    "ceildivu": "ceildivui",
    "floordivs": "floordivsi",
    "rems": "remsi",
    "remu": "remui",
    "maxs": "maxsi",
    "maxu": "maxui",
    "mins": "minsi",
    "minu": "minui",
    "shl": "shli",
    "shrs": "shrsi",
    "shru": "shrui",
    "and": "andi",
    "or": "ori",
    "xor": "xori",
}


def from_indices(result: Type) -> TypeRule:
    def rule(check: TypeCheck, op: Operation) -> None:
        check.same(op.operands, [INDEX] * len(op.operands), "its operands and the type index")
        check.same(op.type, result, f"its result and the type {result}")
        if op.has("value"):
            check.same(op.attr("value", IntegerAttr).type, result, "its value and its result")

    return rule


def binary(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    return BINARY[IN_ARITH[op.name.removeprefix("index.")]](run, a, b, run.width(INDEX), NO_FLAGS)


for name in IN_ARITH:
    op(f"index.{name}", operands="lhs, rhs", syntax="$lhs, $rhs attr-dict", infer=INDEX, types=from_indices(INDEX))(
        binary
    )


def cmp_types(check: TypeCheck, op: Operation) -> None:
    from_indices(I1)(check, op)
    check.require(op.keyword("pred") in PREDICATES, "has an unknown predicate")


@op(
    "index.cmp",
    operands="lhs, rhs",
    syntax="keyword($pred, #index<cmp_predicate>) `(` $lhs, $rhs `)` attr-dict",
    infer=I1,
    types=cmp_types,
)
def cmp(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    return compare(op.keyword("pred"), a, b)


def cast_types(check: TypeCheck, op: Operation) -> None:
    source, target = op.operands[0].type, op.type
    fixed = target if source == INDEX else source
    check.require(INDEX in (source, target) and isinstance(fixed, IntegerType), f"cannot cast {source} to {target}")


@op("index.casts", operands="input", syntax="$input attr-dict : type($input) to type($result)", types=cast_types)
@op("index.castu", operands="input", syntax="$input attr-dict : type($input) to type($result)", types=cast_types)
def cast(run: Execution, op: Operation, a: Scalar) -> Scalar:
    return convert(run, a, op.operands[0].type, op.type, is_signed=op.name == "index.casts")


@op("index.constant", syntax="attr-dict int($value, index)", infer=INDEX, types=from_indices(INDEX))
@op("index.bool.constant", syntax="attr-dict $value", infer=I1, types=from_indices(I1))
def constant(run: Execution, op: Operation) -> Scalar:
    return run.constant(op.attr("value", IntegerAttr))


@op("index.sizeof", syntax="attr-dict", infer=INDEX, types=from_indices(INDEX))
def sizeof(run: Execution, op: Operation) -> Scalar:
    return Scalar(integer(run.width(INDEX)))
