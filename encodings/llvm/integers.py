"""The intrinsics on integers."""

from __future__ import annotations

import operator
from collections.abc import Callable

from verifier.ir import I1, Operation, TypeCheck, element_of
from verifier.semantics import Execution, Scalar, Struct, Value, op
from verifier.terms import Term, fits_signed, fits_unsigned, signed, unsigned

from .._elementwise import FIXED_INTEGERS, each_element, elementwise, with_element
from ..math.integers import UNARY
from .arithmetic import all_alike
from .types import Record, aggregate, require_lanes


def unary(name: str, counterpart: str, flag: str = "", excluded: Callable[[int], int] = lambda width: 0) -> None:
    """Where the attribute `flag` is true, one operand is `excluded` and gives poison."""

    @elementwise(f"llvm.intr.{name}", operands="in", attributes=flag, types=all_alike(FIXED_INTEGERS))
    def meaning(run: Execution, op: Operation, a: Scalar) -> Scalar:
        width = run.width(element_of(op.type))
        result = Scalar(signed(UNARY[counterpart](a.bits, width), width), a.poison)
        return result.poison_if(a.bits == excluded(width)) if flag and op.int(flag) else result


unary("abs", "absi", "is_int_min_poison", lambda width: -(1 << width >> 1))
unary("ctlz", "ctlz", "is_zero_poison")
unary("cttz", "cttz", "is_zero_poison")
unary("ctpop", "ctpop")


def overflow_types(check: TypeCheck, op: Operation) -> None:
    type = op.operands[0].type
    require_lanes(check, type)
    FIXED_INTEGERS.require(check, type)
    check.same(op.operands[1], type, "its operands")
    check.require(aggregate(op.type) == Record((type, with_element(type, I1)), False), "needs a result and a flag")


def with_overflow(name: str, exact: Callable[[Term, Term], Term], *, is_signed: bool) -> None:
    @op(f"llvm.intr.{name}.with.overflow", operands="lhs, rhs", types=overflow_types)
    def meaning(run: Execution, op: Operation, lhs: Value, rhs: Value) -> Struct:
        width = run.width(element_of(op.operands[0].type))

        def compute(a: Scalar, b: Scalar) -> list[Scalar]:
            result = exact(*[x.bits if is_signed else unsigned(x.bits, width) for x in (a, b)])
            fits, poison = (fits_signed if is_signed else fits_unsigned)(result, width), a.poison | b.poison
            return [Scalar(signed(result, width), poison), Scalar.of_truth(~fits, poison)]

        return Struct(each_element(run, [lhs, rhs], 2, compute))  # type: ignore[arg-type]


for name in ("add", "sub", "mul"):
    with_overflow(f"s{name}", getattr(operator, name), is_signed=True)
    with_overflow(f"u{name}", getattr(operator, name), is_signed=False)
