"""Integer arithmetic on scalars of a given width. `flags` may hold "nsw", "nuw" and "exact"."""

from __future__ import annotations

import operator
from collections.abc import Callable

from verifier.semantics import Execution, Scalar
from verifier.terms import (
    FALSE,
    Term,
    bit_and,
    bit_or,
    bit_xor,
    ceil_div,
    fits_signed,
    fits_unsigned,
    ite,
    maximum,
    minimum,
    shift_amount,
    shift_left,
    shift_right,
    signed,
    trunc_div,
    trunc_rem,
    unsigned,
    within,
)

Flags = frozenset[str]
Binary = Callable[[Execution, Scalar, Scalar, int, Flags], Scalar]
Exact = Callable[[Term, Term], Term]
NO_FLAGS: Flags = frozenset()

PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


def unsigned_less(a: Term, b: Term) -> Term:
    """Read without a sign, the negative values lie above all others."""
    return ite((a < 0) == (b < 0), a < b, b < 0)


def compare(predicate: str, a: Scalar, b: Scalar) -> Scalar:
    x, y = a.bits, b.bits
    less = unsigned_less if predicate[0] == "u" else operator.lt
    relation = predicate[-2:]
    if relation in ("eq", "ne"):
        return Scalar.of_truth(x == y if relation == "eq" else x != y, a.poison | b.poison)
    holds = less(x, y) if relation in ("lt", "ge") else less(y, x)
    return Scalar.of_truth(~holds if relation in ("ge", "le") else holds, a.poison | b.poison)


def wrapped(exact: Callable[..., Term], operands: list[Term], source_width: int, width: int, flags: Flags) -> Scalar:
    """An exact result cut down to `width` bits, and poison where that breaks `nsw` or `nuw`."""
    result = exact(*operands)
    poison = ~fits_signed(result, width) if "nsw" in flags else FALSE
    if "nuw" in flags:
        poison |= ~fits_unsigned(exact(*[unsigned(operand, source_width) for operand in operands]), width)
    return Scalar(signed(result, width), poison)


def _wrapping(exact: Exact, breaks_nuw: Exact | None = None) -> Binary:
    """`breaks_nuw` tells by the operands' signs, where `nsw` holds. That is linear, and so suits addresses."""

    def meaning(run: Execution, a: Scalar, b: Scalar, width: int, flags: Flags) -> Scalar:
        poison = a.poison | b.poison
        if breaks_nuw and flags >= {"nsw", "nuw"}:
            poison, flags = poison | breaks_nuw(a.bits, b.bits), flags - {"nuw"}
        return wrapped(exact, [a.bits, b.bits], width, width, flags).poison_if(poison)

    return meaning


def _total(compute: Exact) -> Binary:
    return lambda run, a, b, width, flags: Scalar(compute(a.bits, b.bits), a.poison | b.poison)


def _division(divide: Exact, *, is_signed: bool) -> Binary:
    def meaning(run: Execution, a: Scalar, b: Scalar, width: int, flags: Flags) -> Scalar:
        x, y = a.bits, run.defined(b, "the divisor")
        run.undefined_if(y == 0, "division by zero")
        if is_signed:
            run.undefined_if((a.poison | (x == -(1 << width >> 1))) & (y == -1), "signed division overflows")
        else:
            x, y = unsigned(x, width), unsigned(y, width)
        inexact = trunc_rem(x, y) != 0 if "exact" in flags else FALSE
        return Scalar(signed(divide(x, y), width), a.poison | inexact)

    return meaning


def _shift(shift: Callable[[Term, Term, int, Flags], Scalar]) -> Binary:
    def meaning(run: Execution, a: Scalar, b: Scalar, width: int, flags: Flags) -> Scalar:
        shifted = shift(a.bits, shift_amount(b.bits, width), width, flags)
        return shifted.poison_if(a.poison | b.poison | ~within(b.bits, width))

    return meaning


def _left(a: Term, amount: Term, width: int, flags: Flags) -> Scalar:
    return wrapped(lambda x: shift_left(x, amount), [a], width, width, flags)


def _right(a: Term, amount: Term, width: int, flags: Flags) -> Scalar:
    result = shift_right(a, amount)
    return Scalar(signed(result, width), shift_left(result, amount) != a if "exact" in flags else FALSE)


def _unsigned_extreme(*, largest: bool) -> Exact:
    def extreme(a: Term, b: Term) -> Term:
        usual, other = (maximum, minimum) if largest else (minimum, maximum)
        return ite((a < 0) == (b < 0), usual(a, b), other(a, b))

    return extreme


# By their names in arith.
BINARY: dict[str, Binary] = {
    "addi": _wrapping(operator.add, lambda a, b: ((a < 0) & (b < 0)) | (((a < 0) | (b < 0)) & (a + b >= 0))),
    "subi": _wrapping(operator.sub),
    "muli": _wrapping(operator.mul, lambda a, b: ((a < 0) & ((b < 0) | (b > 1))) | ((b < 0) & (a > 1))),
    "divsi": _division(trunc_div, is_signed=True),
    "divui": _division(operator.floordiv, is_signed=False),
    "ceildivsi": _division(ceil_div, is_signed=True),
    "ceildivui": _division(lambda a, b: (a + b - 1) // b, is_signed=False),
    "floordivsi": _division(operator.floordiv, is_signed=True),
    "remsi": _division(trunc_rem, is_signed=True),
    "remui": _division(operator.mod, is_signed=False),
    "andi": _total(bit_and),
    "ori": _total(bit_or),
    "xori": _total(bit_xor),
    "minsi": _total(minimum),
    "maxsi": _total(maximum),
    "minui": _total(_unsigned_extreme(largest=False)),
    "maxui": _total(_unsigned_extreme(largest=True)),
    "shli": _shift(_left),
    "shrsi": _shift(_right),
    "shrui": _shift(lambda a, amount, width, flags: _right(unsigned(a, width), amount, width, flags)),
}
