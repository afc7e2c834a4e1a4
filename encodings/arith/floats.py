"""Float arithmetic and comparison."""

from __future__ import annotations

from verifier.ir import Operation, TypeCheck, element_of
from verifier.semantics import Execution, Scalar
from verifier.terms import float_neg

from .. import _floats
from .._elementwise import FLOATS, booleans_like_operand, elementwise
from .._floats import FASTMATH, NO_FASTMATH, PREDICATES, finish, flags_of, value_of


def binary(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    return _floats.binary(run, op.name.removeprefix("arith."), a, b, element_of(op.type), flags_of(run, op))


for name in (*_floats.ARITHMETIC, *_floats.EXTREMES):
    elementwise(
        f"arith.{name}",
        operands="lhs, rhs",
        syntax=f"$lhs, $rhs {FASTMATH} attr-dict : type($lhs, $rhs, $result)",
        defaults=NO_FASTMATH,
        types=FLOATS.same,
    )(binary)


@elementwise(
    "arith.negf",
    operands="operand",
    syntax=f"$operand {FASTMATH} attr-dict : type($operand, $result)",
    defaults=NO_FASTMATH,
    types=FLOATS.same,
)
def negf(run: Execution, op: Operation, a: Scalar) -> Scalar:
    type = element_of(op.type)
    value = value_of(a, type)
    return finish(run, float_neg(value), [value], type, flags_of(run, op), rounds=False).poison_if(a.poison)


def cmpf_types(check: TypeCheck, op: Operation) -> None:
    FLOATS.test(check, op)
    check.require(0 <= op.int("predicate") < len(PREDICATES), "has an unknown predicate")


@elementwise(
    "arith.cmpf",
    operands="lhs, rhs",
    syntax=f"enum($predicate, {' '.join(PREDICATES)}), $lhs, $rhs {FASTMATH} attr-dict : type($lhs, $rhs)",
    defaults=NO_FASTMATH,
    infer=booleans_like_operand,
    types=cmpf_types,
)
def cmpf(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    return _floats.compare(PREDICATES[op.int("predicate")], a, b, element_of(op.operands[0].type), flags_of(run, op))
