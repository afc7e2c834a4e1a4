"""The integer functions."""

from __future__ import annotations

from collections.abc import Callable

from verifier.ir import Operation, element_of
from verifier.semantics import Execution, Scalar
from verifier.terms import Term, integer, ite, maximum, signed, sum_of, unsigned

from .._elementwise import INTEGERS, elementwise


def unary(name: str, compute: Callable[[Term, int], Term]) -> None:
    syntax = "$operand attr-dict : type($operand, $result)"

    @elementwise(f"math.{name}", operands="operand", syntax=syntax, types=INTEGERS.same)
    def meaning(run: Execution, op: Operation, a: Scalar) -> Scalar:
        width = run.width(element_of(op.type))
        return Scalar(signed(compute(a.bits, width), width), a.poison)


def is_set(a: Term, bit: int) -> Term:
    return a // (1 << bit) % 2 == 1


def count(holds: Callable[[int], Term], width: int) -> Term:
    return sum_of(ite(holds(bit), 1, 0) for bit in range(width))


UNARY: dict[str, Callable[[Term, int], Term]] = {
    "absi": lambda a, width: maximum(a, -a),
    "ctpop": lambda a, width: count(lambda bit: is_set(a, bit), width),
    "ctlz": lambda a, width: count(lambda bit: unsigned(a, width) < 1 << bit, width),
    "cttz": lambda a, width: count(lambda bit: unsigned(a, bit + 1) == 0, width),
}
for name, compute in UNARY.items():
    unary(name, compute)


@elementwise(
    "math.ipowi", operands="lhs, rhs", syntax="$lhs, $rhs attr-dict : type($lhs, $rhs, $result)", types=INTEGERS.same
)
def ipowi(run: Execution, op: Operation, base: Scalar, exponent: Scalar) -> Scalar:
    """An integer power. A negative one is 1 divided by the positive one, towards zero.

    The op may be hoisted, so a negative power of 0 is poison.
    """
    width, x, n = run.width(element_of(op.type)), base.bits, exponent.bits
    result = integer(1)
    for bit in reversed(range(int(max(n.high, 0)).bit_length())):
        square = signed(result * result, width)
        result = ite(is_set(n, bit), signed(square * x, width), square)
    inverse = ite(x == -1, ite(is_set(n, 0), -1, 1), ite(x == 1, 1, 0))
    return Scalar(signed(ite(n < 0, inverse, result), width), base.poison | exponent.poison | ((n < 0) & (x == 0)))
