"""Seeded arguments for a function, as JSON."""

import math
import random

from verifier.ir import I1, FloatType, IndexType, ShapedType, StructType
from verifier.terms import BOOL, FORMATS

# Small values keep most runs defined and float sums exact; the others look for faults at the edges.
STYLES = ("small", "edge", "tiny", "random", "edge", "small")


def draw_arguments(types, style, rng, model=lambda type: type):
    size = rng.choice([2, 3, 4])
    uneven = rng.random() < 0.4  # most ops want their dynamic sizes to agree

    def value(type):
        if isinstance(type := model(type), StructType):
            return list(map(value, type.fields))
        if not isinstance(type, ShapedType):
            return _scalar(type, style, rng)
        shape = [dim if dim is not None else rng.randrange(6) if uneven else size for dim in type.shape]
        return nested(shape, type.element)

    def nested(shape, element):
        return [nested(shape[1:], element) for _ in range(shape[0])] if shape else value(element)

    return [value(type) for type in types]


def outside_values(seed):
    """Small values for mutable globals, and for all that opaque code gives and writes."""

    def fill(unknown, args, usual):
        if usual is not None or unknown.sort is BOOL:
            return usual or 0
        number = random.Random(f"{seed} {unknown.name} {args}").randrange(4)
        return -(number & 1) if unknown.high == 0 else number

    return fill


def _scalar(type, style, rng):
    if type == I1:
        return rng.random() < 0.5
    if isinstance(type, FloatType) and type.name in FORMATS:
        number = _float(FORMATS[type.name], style, rng)
        return number if math.isfinite(number) else repr(number)
    width = getattr(type, "width", 64)
    half = 1 << width >> 1
    if style == "tiny":
        number = rng.randrange(3)
    elif style == "small":
        number = rng.randrange(5) if isinstance(type, IndexType) else rng.randint(-9, 9)
    elif style == "edge":
        number = rng.choice([0, 1, -1, 2, -2, 7, half - 1, half - 2, -half, 1 - half, half >> 1, width, width - 1])
    else:
        number = rng.getrandbits(rng.choice([width, rng.randint(1, width)])) * rng.choice([1, -1])
    return (number + half) % (2 * half) - half


def _float(format, style, rng):
    if style in ("tiny", "small"):
        return float(rng.randint(1, 4)) if style == "tiny" else rng.randint(-16, 16) / 4
    if style == "edge":
        ulp = 2.0 ** (1 - format.precision)
        sizes = [0.0, 0.0, 1.0, 0.5, 1.5, 2.5, 1 + ulp, 0.5 - ulp / 4, format.largest, format.smallest, math.inf]
        return rng.choice([*sizes, math.nan]) * rng.choice([1, -1])
    return rng.uniform(-1, 1) * 10 ** rng.randint(-2, 3) if rng.random() < 0.8 else _any_pattern(format, rng)


def _any_pattern(format, rng):
    return format.from_bits(rng.getrandbits(format.width))
