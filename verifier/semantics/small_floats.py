"""Float formats without infinities. A value is held as its bit pattern, with one pattern for all NaNs."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from verifier.results import Json
from verifier.semantics.values import Scalar, choose_lazily, pick, select_scalar
from verifier.terms import (
    FALSE,
    FORMATS,
    TRUE,
    Rounding,
    Term,
    float_abs,
    float_constant,
    float_convert,
    float_from_bits,
    float_less,
    float_neg,
    float_to_bits,
    format_of,
    integer,
    is_infinite,
    is_nan,
    is_negative,
    ite,
    signed,
    unsigned,
)

F32 = FORMATS["f32"]  # holds every value of these formats
_EXPONENT_ONE = 1 << 23  # in the bits of an f32, whose exponent field is a scale


@dataclass(frozen=True)
class SmallFormat:
    exponent_bits: int
    fraction_bits: int
    bias: int
    nan: int | None = None  # its unsigned pattern

    @property
    def is_scale(self) -> bool:
        """Only powers of two: no sign, no zero and no subnormals."""
        return self.fraction_bits == 0

    @property
    def magnitude_bits(self) -> int:
        return self.exponent_bits + self.fraction_bits

    @property
    def width(self) -> int:
        return self.magnitude_bits + (not self.is_scale)

    @property
    def count(self) -> int:
        """Of the magnitudes that are numbers."""
        patterns = 1 << self.magnitude_bits
        return patterns - (self.nan == patterns - 1)

    def magnitude(self, pattern: int) -> float:
        exponent, fraction = divmod(pattern, 1 << self.fraction_bits)
        if exponent == 0 and not self.is_scale:
            return math.ldexp(fraction, 1 - self.bias - self.fraction_bits)
        return math.ldexp(fraction + (1 << self.fraction_bits), exponent - self.bias - self.fraction_bits)

    def is_nan(self, bits: Term) -> Term:
        if self.nan is None:
            return FALSE
        return unsigned(bits, self.nan.bit_length()) == self.nan

    def canonical(self, bits: Term) -> Term:
        return bits if self.nan is None else ite(self.is_nan(bits), signed(integer(self.nan), self.width), bits)

    def decode(self, bits: Term) -> Term:
        """The value as an f32."""
        position = unsigned(bits, self.magnitude_bits)
        if self.is_scale:
            value = float_from_bits(ite(position == 0, F32.to_bits(self.magnitude(0)), position * _EXPONENT_ONE), F32)
        else:
            size = pick(position, self.count, lambda at: Scalar(float_constant(self.magnitude(at), F32))).bits
            value = ite(bits < 0, float_neg(size), size)
        return ite(self.is_nan(bits), float_constant(math.nan, F32), value)

    def encode(self, value: Term, mode: Rounding) -> Scalar:
        """What is too large becomes NaN, or the largest number where there is no NaN. What has no sign or no NaN
        gives poison for one."""
        value = value if format_of(value).holds(F32) else float_convert(value, F32)
        negative, size = is_negative(value), float_abs(value)
        away = {Rounding.UP: ~negative, Rounding.DOWN: negative, Rounding.TOWARD_ZERO: FALSE}.get(mode)

        def reaches(pattern: int) -> Term:
            below, own = self.magnitude(pattern - 1), self.magnitude(pattern)
            if away is not None:
                return ite(away, _exceeds(size, below, FALSE), _exceeds(size, own, TRUE))
            tie_goes_up = mode is Rounding.NEAREST_AWAY or self.is_scale or pattern % 2 == 0
            return _exceeds(size, (below + own) / 2, TRUE if tie_goes_up else FALSE)

        if self.is_scale and away is FALSE and value.sort is F32:
            pattern = unsigned(float_to_bits(value) // _EXPONENT_ONE, self.exponent_bits)
        else:
            pattern = _last(0, self.count, reaches).bits
        keeps_sign = negative & (pattern != 0) if self.nan == 1 << self.magnitude_bits else negative
        sign = 0 if self.is_scale else ite(keeps_sign, 1 << self.magnitude_bits, 0)
        number = Scalar(signed(pattern + sign, self.width), negative if self.is_scale else FALSE)
        if self.nan is None:
            return number.poison_if(is_nan(value))
        overflows = reaches(self.count) & (TRUE if away is None else away)
        nan = Scalar(signed(integer(self.nan), self.width))
        return select_scalar(is_nan(value) | is_infinite(value) | overflows, nan, number)


def _exceeds(size: Term, limit: float, or_equals: Term) -> Term:
    """Against a limit that the format of `size` may not hold."""
    format = format_of(size)
    if or_equals is TRUE:
        return ~float_less(size, float_constant(format.round(Fraction(limit), Rounding.UP), format))
    return float_less(float_constant(format.round(Fraction(limit), Rounding.DOWN), format), size)


def _last(low: int, high: int, holds: Callable[[int], Term]) -> Scalar:
    """The last number in [low, high) of which `holds` is true, by bisection."""
    if high - low == 1:
        return Scalar(integer(low))
    middle = (low + high) // 2
    return choose_lazily(holds(middle), lambda: _last(middle, high, holds), lambda: _last(low, middle, holds))


SMALL_FORMATS = {
    "f4E2M1FN": SmallFormat(2, 1, bias=1),
    "f6E2M3FN": SmallFormat(2, 3, bias=1),
    "f6E3M2FN": SmallFormat(3, 2, bias=3),
    "f8E4M3FN": SmallFormat(4, 3, bias=7, nan=0x7F),
    "f8E4M3FNUZ": SmallFormat(4, 3, bias=8, nan=0x80),
    "f8E4M3B11FNUZ": SmallFormat(4, 3, bias=11, nan=0x80),
    "f8E5M2FNUZ": SmallFormat(5, 2, bias=16, nan=0x80),
    "f8E8M0FNU": SmallFormat(8, 0, bias=127, nan=0xFF),
}


def as_numbers(value: Json, type: str) -> Json:
    """For people: a JSON value of this type, with the number for each bit pattern of a small float."""
    element = re.match(r"(?:(?:tensor|memref|vector)<(?:[^<>,]*x)?)?(f\d\w+)", type)
    if (format := SMALL_FORMATS.get(element[1]) if element else None) is None:
        return value
    if isinstance(value, list):
        return [as_numbers(each, type) for each in value]
    if isinstance(value, dict):
        return value | {"first": as_numbers(value["first"], type)}
    if not isinstance(value, int):
        return value
    if value % (1 << format.width) == format.nan:
        return "nan"
    size = format.magnitude(value % (1 << format.magnitude_bits))
    return -size if value < 0 and not format.is_scale else size
