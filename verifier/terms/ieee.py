"""IEEE-754 binary formats of up to 64 bits. A Python float holds any of their values exactly."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from verifier.terms.sorts import Sort


class Rounding(StrEnum):
    """An IEEE-754 rounding mode, by its name in SMT-LIB."""

    NEAREST_EVEN = "RNE"
    NEAREST_AWAY = "RNA"
    DOWN = "RTN"
    UP = "RTP"
    TOWARD_ZERO = "RTZ"


def round_to_integer(value: Fraction, mode: Rounding) -> int:
    match mode:
        case Rounding.NEAREST_EVEN:
            return round(value)
        case Rounding.NEAREST_AWAY:
            return math.trunc(value + Fraction(1 if value > 0 else -1, 2))
        case Rounding.DOWN:
            return math.floor(value)
        case Rounding.UP:
            return math.ceil(value)
        case Rounding.TOWARD_ZERO:
            return math.trunc(value)


@dataclass(eq=False, frozen=True, slots=True)
class FloatFormat(Sort):
    """The sort of a float type, with rounding to it and conversion to and from its bits."""

    exponent_bits: int
    precision: int  # counts the hidden bit

    @property
    def width(self) -> int:
        return self.exponent_bits + self.precision

    @property
    def bias(self) -> int:
        return (1 << (self.exponent_bits - 1)) - 1

    @property
    def largest(self) -> float:
        return math.ldexp((1 << self.precision) - 1, self.bias - self.precision + 1)

    @property
    def smallest(self) -> float:
        return math.ldexp(1, 2 - self.bias - self.precision)

    def holds(self, other: FloatFormat) -> bool:
        return self.exponent_bits >= other.exponent_bits and self.precision >= other.precision

    def round(self, value: Fraction | float, mode: Rounding = Rounding.NEAREST_EVEN) -> float:
        if value == 0 or (isinstance(value, float) and not math.isfinite(value)):
            return float(value)
        if isinstance(value, float) and mode is Rounding.NEAREST_EVEN and abs(value) <= self.largest:
            # Scaling by a power of two is exact, and Python rounds ties to even.
            last_place = max(math.frexp(value)[1], 2 - self.bias) - self.precision
            return math.copysign(math.ldexp(round(math.ldexp(value, -last_place)), last_place), value)
        exact = Fraction(value)
        sign = 1 if exact > 0 else -1
        exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
        if abs(exact) < Fraction(2) ** exponent:
            exponent -= 1
        quantum = Fraction(2) ** (max(exponent, 1 - self.bias) - self.precision + 1)
        rounded = abs(round_to_integer(exact / quantum, mode)) * quantum
        if rounded > self.largest:
            stays_finite = mode in (Rounding.TOWARD_ZERO, Rounding.DOWN if sign > 0 else Rounding.UP)
            return sign * (self.largest if stays_finite else math.inf)
        return math.copysign(float(rounded), sign)

    def from_bits(self, bits: int) -> float:
        hidden = 1 << (self.precision - 1)
        exponent, fraction = divmod(bits % (1 << (self.width - 1)), hidden)
        if exponent == (1 << self.exponent_bits) - 1:
            magnitude = math.nan if fraction else math.inf
        else:
            significand = fraction + hidden if exponent else fraction
            magnitude = math.ldexp(significand, max(exponent, 1) - self.bias - self.precision + 1)
        return -magnitude if bits >> (self.width - 1) & 1 else magnitude

    def to_bits(self, value: float) -> int:
        """The unsigned bit pattern; for NaN, that of the positive quiet one."""
        hidden = 1 << (self.precision - 1)
        infinity = ((1 << self.exponent_bits) - 1) * hidden
        if math.isnan(value):
            return infinity + hidden // 2
        sign = (math.copysign(1, value) < 0) << (self.width - 1)
        if math.isinf(value) or value == 0:
            return sign + (infinity if value else 0)
        exponent = max(math.frexp(value)[1] - 1, 1 - self.bias)
        significand = int(math.ldexp(abs(value), self.precision - 1 - exponent))
        return sign + (exponent + self.bias - 1) * hidden + significand


F16 = FloatFormat("f16", 5, 11)
F32 = FloatFormat("f32", 8, 24)
F64 = FloatFormat("f64", 11, 53)
FORMATS = {
    format.name: format
    for format in (
        F16,
        F32,
        F64,
        FloatFormat("bf16", 8, 8),
        FloatFormat("tf32", 8, 11),
        FloatFormat("f8E5M2", 5, 3),
        FloatFormat("f8E4M3", 4, 4),
        FloatFormat("f8E3M4", 3, 5),
    )
}
