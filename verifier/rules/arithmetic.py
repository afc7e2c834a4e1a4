"""Arithmetic in expressions. A number is an exact integer, a float, or a term of either sort."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from verifier import terms
from verifier.rules.limits import MAX_BITS, MAX_SYMBOLIC_BITS
from verifier.rules.values import Datum, Misuse, describe
from verifier.terms import FloatFormat, Term, any_of, float_constant, ite, lift, maximum, minimum
from verifier.terms.bits import is_bounded, signed_width

Truth = bool | Term
Binary = Callable[[Datum, Datum], Datum]

ORDERS: dict[str, Binary] = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ON_INTEGERS: dict[str, Binary] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
_ON_FLOATS = {sign: _ON_INTEGERS[sign] for sign in "+-*%"} | {"/": operator.truediv, "**": operator.pow}
_ON_INTEGER_TERMS = _ON_INTEGERS | {
    "&": terms.bit_and,
    "|": terms.bit_or,
    "^": terms.bit_xor,
    "<<": lambda value, amount: terms.shift_left(value, _clamped(amount)),
    ">>": lambda value, amount: terms.shift_right(value, _clamped(amount)),
}
_ON_FLOAT_TERMS = {"+": terms.float_add, "-": terms.float_sub, "*": terms.float_mul, "/": terms.float_div}


def _clamped(amount: Term) -> Term:
    return minimum(maximum(amount, 0), MAX_SYMBOLIC_BITS)


def is_float(number: Datum) -> bool:
    return isinstance(number, float) or (isinstance(number, Term) and isinstance(number.sort, FloatFormat))


def integral(number: Datum) -> Datum:
    if is_float(number):
        raise Misuse(f"expected an integer, found {describe(number)}")
    return number


def alike(left: Datum, right: Datum) -> tuple[Datum, Datum]:
    """Two plain numbers, or two terms of one sort. A plain number is rounded to the format of a float that it meets."""
    sorts = {each.sort for each in (left, right) if isinstance(each, Term)}
    if not sorts:
        return left, right
    sort = sorts.pop()
    if sorts or (not isinstance(sort, FloatFormat) and (is_float(left) or is_float(right))):
        both_floats = is_float(left) and is_float(right)
        raise Misuse("these floats have different types" if both_floats else "a symbolic integer cannot meet a float")
    if not isinstance(sort, FloatFormat):
        return lift(left), lift(right)
    left, right = (each if isinstance(each, Term) else float_constant(float(each), sort) for each in (left, right))
    return left, right


def binary(sign: str, left: Datum, right: Datum) -> Datum:
    if sign == "**" and isinstance(right, Term) and type(left) is int and left == 2:
        sign, left = "<<", 1
    left, right = alike(left, right)
    floats, symbolic = is_float(left) or is_float(right), isinstance(left, Term)
    if sign == "**" and not (floats or symbolic):
        if right < 0 or (abs(left) > 1 and (left.bit_length() - 1) * right >= MAX_BITS):
            raise Misuse(f"a power needs an exponent of 0 or more, and a result of at most {MAX_BITS} bits")
        return _checked(left**right)
    table = (_ON_FLOAT_TERMS if floats else _ON_INTEGER_TERMS) if symbolic else _ON_FLOATS if floats else _ON_INTEGERS
    if sign not in table:
        raise Misuse(f"`{sign}` does not take {describe(left)} and {describe(right)}")
    if symbolic:
        return table[sign](left, right)
    if sign in ("<<", ">>") and not 0 <= right <= MAX_BITS:
        raise Misuse(f"a shift is by between 0 and {MAX_BITS} bits")
    try:
        return _checked(table[sign](left, right))
    except ZeroDivisionError:
        raise Misuse("division by zero") from None


def _checked(result: Datum) -> Datum:
    if isinstance(result, complex):
        raise Misuse("this power is no real number")
    if result.bit_length() > MAX_BITS if isinstance(result, int) else not math.isfinite(result):
        raise Misuse(f"this number is too large; an integer may have {MAX_BITS} bits")
    return result


def compare(sign: str, left: Datum, right: Datum) -> Truth:
    """`==` or an order. On floats these are IEEE's: false for NaN, and the zeros are equal."""
    left, right = alike(left, right)
    if not (isinstance(left, Term) and is_float(left)):
        holds: Truth = ORDERS.get(sign, operator.eq)(left, right)
        return holds
    less = terms.float_less(*((left, right) if sign[0] == "<" else (right, left)))
    equal = terms.float_equal(left, right)
    return equal if sign == "==" else less | equal if sign.endswith("=") else less


def choose(test: Truth, then: Datum, otherwise: Datum) -> Datum:
    if not isinstance(test, Term):
        return then if test else otherwise
    then, otherwise = alike(then, otherwise)
    if isinstance(then, float) or isinstance(otherwise, float):
        raise Misuse("a symbolic choice between floats needs one of them to be symbolic, for its type")
    return ite(test, lift(then), lift(otherwise))


def extreme(sign: str, left: Datum, right: Datum) -> Datum:
    """As in Python: `right` only where it is strictly beyond `left`."""
    left, right = alike(left, right)
    if isinstance(left, Term) and not is_float(left):
        return (minimum if sign == "<" else maximum)(left, right)
    return choose(compare(sign, right, left), right, left)


def negative(number: Datum) -> Datum:
    return terms.float_neg(number) if isinstance(number, Term) and is_float(number) else -number


def absolute(number: Datum) -> Datum:
    if not isinstance(number, Term):
        return abs(number)
    return terms.float_abs(number) if is_float(number) else maximum(number, -number)


def _exponents(number: Term) -> range:
    if is_bounded(number) and signed_width(number) > MAX_BITS:
        raise Misuse(f"this number is too large; an integer may have {MAX_BITS} bits")
    return range(signed_width(number) - 1 if is_bounded(number) else MAX_SYMBOLIC_BITS)


def is_power_of_two(number: Datum) -> Truth:
    if isinstance(integral(number), Term):
        return any_of(number == 1 << exponent for exponent in _exponents(number))
    return bool(number > 0 and number.bit_count() == 1)


def log2(number: Datum) -> Datum:
    """Rounded down, and 0 below 1."""
    if not isinstance(integral(number), Term):
        return max(number, 1).bit_length() - 1
    result = lift(0)
    for exponent in _exponents(number):
        result = ite(number >= 1 << exponent, exponent, result)
    return result


def _float_test(symbolic: Callable[[Term], Term], plain: Callable[[float], bool]) -> Callable[[Datum], Truth]:
    def test(number: Datum) -> Truth:
        if not is_float(number):
            raise Misuse(f"expected a float, found {describe(number)}")
        return symbolic(number) if isinstance(number, Term) else plain(number)

    return test


FLOAT_TESTS = {
    "is_nan": _float_test(terms.is_nan, math.isnan),
    "is_finite": _float_test(lambda x: ~terms.is_nan(x) & ~terms.is_infinite(x), math.isfinite),
    "is_negative": _float_test(terms.is_negative, lambda x: math.copysign(1, x) < 0 and not math.isnan(x)),
}
UNARY: dict[str, Callable[[Datum], Datum]] = {
    "abs": absolute,
    "log2": log2,
    "is_power_of_two": is_power_of_two,
    **FLOAT_TESTS,
}
