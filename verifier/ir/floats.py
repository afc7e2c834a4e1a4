"""Float literals and their bit patterns."""

import math
from fractions import Fraction

# Bits of exponent and of fraction, for the formats with IEEE-754's infinities and NaNs that a double holds exactly.
IEEE_FORMATS = {
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 10),
    "f32": (8, 23),
    "f64": (11, 52),
    "f8E5M2": (5, 2),
    "f8E4M3": (4, 3),
    "f8E3M4": (3, 4),
}


def encode(value: float, format: str) -> int:
    """The bit pattern nearest to `value`, ties to even."""
    exponent_bits, fraction_bits = IEEE_FORMATS[format]
    sign = (math.copysign(1, value) < 0) << (exponent_bits + fraction_bits)
    infinity = ((1 << exponent_bits) - 1) << fraction_bits
    if math.isnan(value):
        return sign | infinity | 1 << (fraction_bits - 1)
    if math.isinf(value):
        return sign | infinity
    if value == 0:
        return sign
    lowest = 2 - (1 << (exponent_bits - 1))
    exponent = max(math.frexp(value)[1] - 1, lowest)
    significand = round(Fraction(abs(value)) * Fraction(2) ** (fraction_bits - exponent))
    # The significand's leading one carries into the exponent field.
    return sign | min(((exponent - lowest) << fraction_bits) + significand, infinity)


def decode(bits: int, format: str) -> float:
    """The value of a bit pattern."""
    exponent_bits, fraction_bits = IEEE_FORMATS[format]
    high, fraction = divmod(bits, 1 << fraction_bits)
    negative, exponent = divmod(high, 1 << exponent_bits)
    if exponent == (1 << exponent_bits) - 1:
        size = math.nan if fraction else math.inf
    else:
        significand = fraction | (exponent > 0) << fraction_bits
        size = math.ldexp(significand, max(exponent, 1) - (1 << (exponent_bits - 1)) + 1 - fraction_bits)
    return -size if negative else size


def decimal(value: float) -> str:
    """The shortest literal that MLIR reads as this double. MLIR needs the point."""
    if math.isinf(value):
        return "1.0e999" if value > 0 else "-1.0e999"
    text = repr(value)
    return text if "." in text else text.replace("e", ".0e")
