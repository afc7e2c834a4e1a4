"""Conversions between scalar types."""

from __future__ import annotations

from verifier.ir import FloatType, Type
from verifier.semantics import SMALL_FORMATS, Execution, Scalar
from verifier.terms import (
    FALSE,
    FORMATS,
    Rounding,
    Term,
    float_constant,
    float_from_bits,
    float_from_integer,
    float_less,
    float_to_bits,
    float_to_integer,
    format_of,
    is_nan,
    ite,
    signed,
    unsigned,
)

from ._floats import nan_bits, rounded_to, value_of


def convert(run: Execution, a: Scalar, source: Type, target: Type, *, is_signed: bool = True) -> Scalar:
    """The cast that keeps the number as well as it can, between any two of integer, index and float."""
    if source == target:
        return a
    if isinstance(source, FloatType):
        value = value_of(a, source)
        if isinstance(target, FloatType):
            return rounded_to(value, target).poison_if(a.poison)
        return _truncated(value, run.width(target), is_signed).poison_if(a.poison)
    exact = a.bits if is_signed else unsigned(a.bits, run.width(source))
    if isinstance(target, FloatType):
        # An integer that f32 rounds is beyond the range of every small format.
        return rounded_to(float_from_integer(exact, FORMATS.get(target.name, FORMATS["f32"])), target).poison_if(
            a.poison
        )
    return Scalar(run.wrap(exact, target), a.poison)


def _truncated(value: Term, width: int, is_signed: bool) -> Scalar:
    format = format_of(value)
    low = -(1 << width >> 1) if is_signed else 0
    below = float_constant(format.round(low - 1, Rounding.DOWN), format)
    above = float_constant(format.round(low + (1 << width), Rounding.UP), format)
    fits = float_less(below, value) & float_less(value, above)
    return Scalar(signed(float_to_integer(value, max(width + (not is_signed), 1)), width), ~fits)


def bitcast(run: Execution, a: Scalar, source: Type, target: Type) -> Scalar:
    """The same bits, read as another type of the same width."""
    if source == target:
        return a
    bits = a.bits
    if str(source) in FORMATS:
        bits = run.wrap(ite(is_nan(bits), nan_bits(run, bits), float_to_bits(bits)), source)
    elif (small := SMALL_FORMATS.get(str(source))) and small.nan == 0x7F and small.is_nan(bits) is not FALSE:
        bits = ite(small.is_nan(bits) & ~run.choose("reading a NaN as bits", bits), -1, bits)
    if str(target) in FORMATS:
        bits = float_from_bits(bits, FORMATS[str(target)])
    elif str(target) in SMALL_FORMATS:
        bits = SMALL_FORMATS[str(target)].canonical(bits)
    return Scalar(bits, a.poison)
