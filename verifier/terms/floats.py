"""Floating-point terms. Folding uses only identities that hold for every value, with all NaNs taken as equal."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from verifier.terms.core import FALSE, Term, boolean, by_age, constant, integer, make
from verifier.terms.ieee import F32, FloatFormat, Rounding, round_to_integer
from verifier.terms.logic import ite
from verifier.terms.sorts import BOOL, INT


@dataclass
class Status:
    """Sticky flags of constant arithmetic, like IEEE's. A replay reads them to judge a difference between floats."""

    inexact: bool = False  # some result was rounded, or was not finite
    approximate: bool = False  # a library function was used, whose last digits differ between libraries
    outgrown: bool = False  # a sum or product of integers left the range in which its format holds them all
    library: int = 0  # other than 0, it picks a library that errs a little. Its negative picks the opposite errors

    def clear(self) -> None:
        self.inexact = self.approximate = self.outgrown = False


status = Status()
_REGROUPED = ("float_add", "float_mul", "float_fma")


def format_of(a: Term) -> FloatFormat:
    assert isinstance(a.sort, FloatFormat), f"expected a float, not {a.sort.name}"
    return a.sort


def float_constant(value: float | Fraction, format: FloatFormat) -> Term:
    return constant(format.round(value), format)


def _is(a: Term, value: float) -> bool:
    if a.op != "constant":
        return False
    return a.data != a.data if value != value else a.data == value and repr(a.data) == repr(value)


def _rounded(exact: Fraction | float, format: FloatFormat, mode: Rounding = Rounding.NEAREST_EVEN) -> Term:
    result = format.round(exact, mode)
    if result != exact or not math.isfinite(result):
        status.inexact = True
    return constant(result, format)


def _is_exact_in_doubles(op: str, format: FloatFormat, x: float, y: float) -> bool:
    """Whether a double holds this sum or product exactly. Most of a replay's need no fractions for that reason."""
    if op == "float_add":
        total = x + y
        return total - x == y and total - y == x and math.isfinite(total)
    return F32.holds(format) or (x.is_integer() and y.is_integer() and abs(x * y) < 2**53)


def _arithmetic(op: str, args: tuple[Term, ...], exact: Callable[..., Fraction], special: Callable[..., float]) -> Term:
    """The term of a rounding op. On constants, `special` gives what fractions cannot: infinities, NaN and -0."""
    format = format_of(args[0])
    assert args[1].sort is format and args[-1].sort is format
    values = [arg.data for arg in args if arg.op == "constant"]
    if any(map(math.isnan, values)):
        return _rounded(math.nan, format)
    if len(values) < len(args):
        return make(op, args, None, format)
    if op in ("float_add", "float_mul") and _is_exact_in_doubles(op, format, *values):
        result = _rounded(special(*values), format)
    elif all(map(math.isfinite, values)) and not (op in ("float_div", "float_rem") and values[1] == 0):
        result = _rounded(exact(*map(Fraction, values)) or special(*values), format)
    else:
        result = _rounded(special(*values), format)
    if op in _REGROUPED and max(map(abs, (*values, result.data))) >= 1 << format.precision:
        status.outgrown |= all(value.is_integer() or math.isinf(value) for value in values)
    return result


def float_add(a: Term, b: Term) -> Term:
    if _is(a, -0.0) or _is(b, -0.0):
        return b if _is(a, -0.0) else a
    return _arithmetic("float_add", tuple(sorted((a, b), key=by_age)), lambda x, y: x + y, lambda x, y: x + y)


def float_sub(a: Term, b: Term) -> Term:
    return float_add(a, float_neg(b))


def float_mul(a: Term, b: Term) -> Term:
    for x, y in ((a, b), (b, a)):
        if _is(y, 1.0) or _is(y, -1.0):
            return x if y.data > 0 else float_neg(x)
        if x.op == "float_neg":
            return float_neg(float_mul(x.args[0], y))
    return _arithmetic("float_mul", tuple(sorted((a, b), key=by_age)), lambda x, y: x * y, lambda x, y: x * y)


def float_div(a: Term, b: Term) -> Term:
    if b.is_constant and math.isfinite(b.data) and abs(math.frexp(b.data)[0]) == 0.5:
        reciprocal = 1 / Fraction(b.data)
        if format_of(b).round(reciprocal) == reciprocal:
            return float_mul(a, float_constant(reciprocal, format_of(b)))
    if a.op == "float_neg" or b.op == "float_neg":
        return float_neg(float_div(a.args[0], b) if a.op == "float_neg" else float_div(a, b.args[0]))
    return _arithmetic(
        "float_div", (a, b), lambda x, y: x / y, lambda x, y: x / y if y else x * math.copysign(math.inf, y)
    )


def float_rem(a: Term, b: Term) -> Term:
    """C's fmod."""

    def special(x: float, y: float) -> float:
        return math.nan if y == 0 or math.isinf(x) else math.fmod(x, y)

    return _arithmetic("float_rem", (a, b), lambda x, y: x - y * math.trunc(x / y), special)


def float_fma(a: Term, b: Term, c: Term) -> Term:
    def special(x: float, y: float, z: float) -> float:
        return z if math.isinf(z) and math.isfinite(x) and math.isfinite(y) else x * y + z

    return _arithmetic("float_fma", (*sorted((a, b), key=by_age), c), lambda x, y, z: x * y + z, special)


def float_sqrt(a: Term) -> Term:
    if not a.is_constant:
        return make("float_sqrt", (a,), None, a.sort)
    root = _rounded(math.nan if a.data < 0 else math.sqrt(a.data), format_of(a))
    if math.isfinite(root.data) and Fraction(root.data) ** 2 != a.data:
        status.inexact = True
    return root


def float_neg(a: Term) -> Term:
    if a.is_constant:
        return constant(-a.data, format_of(a))
    return a.args[0] if a.op == "float_neg" else make("float_neg", (a,), None, a.sort)


def float_abs(a: Term) -> Term:
    if a.is_constant:
        return constant(abs(a.data), format_of(a))
    return float_abs(a.args[0]) if a.op in ("float_neg", "float_abs") else make("float_abs", (a,), None, a.sort)


def float_round(a: Term, mode: Rounding) -> Term:
    """`a` rounded to an integral value of the same format."""
    if a.op == "float_round" or (a.is_constant and not math.isfinite(a.data)):
        return a
    if a.is_constant:
        return float_constant(math.copysign(round_to_integer(Fraction(a.data), mode), a.data), format_of(a))
    return make("float_round", (a,), mode, a.sort)


def float_convert(a: Term, format: FloatFormat, mode: Rounding = Rounding.NEAREST_EVEN) -> Term:
    if a.sort is format:
        return a
    if a.is_constant:
        return _rounded(a.data, format, mode)
    if a.op == "float_convert" and format_of(a).holds(format_of(a.args[0])):
        return float_convert(a.args[0], format, mode)
    return make("float_convert", (a,), Rounding.NEAREST_EVEN if format.holds(format_of(a)) else mode, format)


def float_from_integer(a: Term, format: FloatFormat) -> Term:
    return _rounded(Fraction(a.data), format) if a.is_constant else make("float_from_integer", (a,), None, format)


def float_to_integer(a: Term, width: int) -> Term:
    """`a` rounded towards zero where that fits `width` signed bits, and 0 otherwise."""
    half = 1 << (width - 1)
    if a.is_constant:
        return integer(int(a.data) if math.isfinite(a.data) and -half <= int(a.data) < half else 0)
    return make("float_to_integer", (a,), width, INT, -half, half - 1)


def float_from_bits(bits: Term, format: FloatFormat) -> Term:
    """The float whose pattern is the low bits of an integer."""
    if bits.is_constant:
        return constant(format.from_bits(bits.data), format)
    if bits.op == "wrap" and bits.data >= format.width:
        return float_from_bits(bits.args[0], format)
    if bits.op == "float_to_bits" and bits.args[0].sort is format:
        return bits.args[0]
    return make("float_from_bits", (bits,), None, format)


def float_to_bits(a: Term) -> Term:
    """The unsigned bit pattern; for NaN, that of the positive quiet one."""
    format = format_of(a)
    if a.is_constant:
        return integer(format.to_bits(a.data))
    return make("float_to_bits", (a,), None, INT, 0, (1 << format.width) - 1)


def float_less(a: Term, b: Term) -> Term:
    if a is b or _is(a, math.nan) or _is(b, math.nan):
        return FALSE
    return boolean(a.data < b.data) if a.is_constant and b.is_constant else make("float_less", (a, b), None, BOOL)


def float_equal(a: Term, b: Term) -> Term:
    """IEEE's comparison: NaN equals nothing, and the zeros are equal."""
    if a is b:
        return ~is_nan(a)
    if _is(a, math.nan) or _is(b, math.nan) or (a.is_constant and b.is_constant):
        return boolean(a.is_constant and b.is_constant and a.data == b.data)
    return make("float_equal", tuple(sorted((a, b), key=by_age)), None, BOOL)


def float_extreme(a: Term, b: Term, *, largest: bool) -> Term:
    """IEEE's maximum or minimum: NaN wins, and -0 is below +0. So it is associative and commutative."""
    beats = float_less(b, a) if largest else float_less(a, b)
    return ite(is_nan(a) | beats | (float_equal(a, b) & (is_negative(a) ^ largest)), a, b)


def is_nan(a: Term) -> Term:
    if a.op in ("float_neg", "float_abs", "float_convert", "float_round"):
        return is_nan(a.args[0])
    return boolean(math.isnan(a.data)) if a.is_constant else make("is_nan", (a,), None, BOOL)


def is_infinite(a: Term) -> Term:
    return float_abs(a) == constant(math.inf, a.sort)


def is_negative(a: Term) -> Term:
    """The sign bit, and false for NaN."""
    if a.is_constant:
        return boolean(math.copysign(1, a.data) < 0 and not math.isnan(a.data))
    return make("is_negative", (a,), None, BOOL)


@dataclass(frozen=True)
class LibraryFunction:
    """A function such as `exp`: uninterpreted for the solver, and computed in doubles in a replay."""

    name: str
    compute: Callable[..., float]  # must not raise

    def __call__(self, *args: Term) -> Term:
        if all(arg.is_constant for arg in args):
            status.approximate = status.inexact = True
            numbers, format = [arg.data for arg in args], format_of(args[0])
            value = self.compute(*numbers)
            if status.library:
                share = Random(f"{abs(status.library)} {self.name} {numbers}").uniform(-1, 1)
                value *= 1 + share * math.copysign(min(2.0 ** max(5 - format.precision, -14), 0.5), status.library)
            return float_constant(value, format)
        return make("library", args, self, args[0].sort)
