"""Scaling integers by a multiplier and a shift."""

from __future__ import annotations

from verifier.ir import IntegerType, Operation, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor
from verifier.terms import (
    Term,
    integer,
    ite,
    maximum,
    minimum,
    shift_amount,
    shift_left,
    shift_right,
    signed,
    unsigned,
    within,
)

from .._elementwise import elementwise
from .rules import INTEGER, choice, element, exact, only, require, require_rank, saturated, tosa, unsupported


def rounding_shift(value: Term, shift: Term) -> Term:
    """A shift to the right by less than 64, which rounds halves up."""
    bits = shift_amount(shift, 64)
    return shift_right(value + shift_left(integer(1), bits) // 2, bits)


def scaled(op: Operation, value: Term, multiplier: Term, shift: Term) -> Term:
    product = value * multiplier
    if choice(op, "rounding_mode", "SINGLE_ROUND", "DOUBLE_ROUND") == "DOUBLE_ROUND":
        product += ite(shift > 31, ite(value >= 0, 1 << 30, -(1 << 30)), 0)
    return rounding_shift(product, shift)


@elementwise("tosa.apply_scale", operands="value, multiplier, shift", attributes="rounding_mode")
def apply_scale(run: Execution, op: Operation, value: Scalar, multiplier: Scalar, shift: Scalar) -> Scalar:
    """MLIR's own op. It lacks the conditions of `rescale`, as the lowering of `mul` uses it too."""
    if not all(isinstance(element_of(each.type), IntegerType) for each in (*op.operands, *op.results)):
        raise unsupported(op, "on anything but integers")
    result = run.wrap(scaled(op, value.bits, multiplier.bits, shift.bits), element_of(op.type))
    return Scalar(result, value.poison | multiplier.poison | shift.poison | ~within(shift.bits, 64))


def _width_and_sign(op: Operation, names: str, flag: str) -> tuple[int, bool]:
    type = element(op, names)
    if not isinstance(type, IntegerType) or type.width not in ((8, 16) if op.int(flag) else (8, 16, 32, 48)):
        raise unsupported(op, f"on {'unsigned ' * bool(op.int(flag))}{type}")
    if type.signedness == "u" and not op.int(flag):
        raise unsupported(op, f"on {type} without {flag}")
    return type.width, bool(op.int(flag))


def _zero_point(run: Execution, tensor: Tensor, width: int, is_unsigned: bool) -> Term:
    value = run.defined(only(run, tensor), "a zero point")
    value = unsigned(value, width) if is_unsigned else value
    if width != 8:
        require(run, (value == 0) | (value == (32768 if is_unsigned else 0)), "a zero point is out of range")
    return value


@tosa(
    "rescale",
    "input, multiplier, shift, input_zp, output_zp",
    attributes="scale32, rounding_mode, per_channel, input_unsigned, output_unsigned",
)
def rescale(
    run: Execution,
    op: Operation,
    input: Tensor,
    multipliers: Tensor,
    shifts: Tensor,
    input_zp: Tensor,
    output_zp: Tensor,
) -> Tensor:
    width, is_unsigned = _width_and_sign(op, "input input_zp", "input_unsigned")
    out_width, gives_unsigned = _width_and_sign(op, "result output_zp", "output_unsigned")
    is_wide, per_channel = bool(op.int("scale32")), bool(op.int("per_channel"))
    widths = [run.width(element(op, name, [INTEGER])) for name in ("multiplier", "shift")]
    is_legal = width < 48 if is_wide else choice(op, "rounding_mode", "SINGLE_ROUND")
    if not is_legal or widths != [32 if is_wide else 16, 8] or out_width > 32 or (per_channel and not input.rank):
        raise unsupported(op, "with these types")
    require_rank(op, 1, multipliers, shifts)
    channels = input.shape[-1] if per_channel else 1
    require(run, (multipliers.shape[0] == channels) & (shifts.shape[0] == channels), "the scales have the wrong size")
    before = _zero_point(run, input_zp, width, is_unsigned)
    after = _zero_point(run, output_zp, out_width, gives_unsigned)

    def at(index: Index) -> Scalar:
        channel, given = index[-1:] if per_channel else [0], input.at(index)
        multiplier, shift = (run.defined(each.at(channel), "a scale") for each in (multipliers, shifts))
        value = (unsigned(given.bits, width) if is_unsigned else given.bits) - before
        require(run, (multiplier >= 0) & (shift >= 2) & (shift <= 62), "the multiplier or the shift is out of range")
        if is_wide:
            half = shift_left(integer(1), shift_amount(shift, 64)) // 2
            require(run, (value >= -half) & (value < half), "the value is too large for its shift", given)
        result = exact(run, exact(run, scaled(op, value, multiplier, shift), 32, given).bits + after, 32, given)
        if not gives_unsigned:
            return Scalar(saturated(result.bits, out_width), given.poison)
        clipped = minimum(maximum(result.bits, integer(0)), integer((1 << out_width) - 1))
        return Scalar(signed(clipped, out_width), given.poison)

    return run.tabulate(input.shape, at)
