"""The maximum and the average over a window. Padding takes part in neither."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from operator import add

from verifier.ir import FloatType, IntegerType, Operation
from verifier.semantics import Execution, Index, Scalar, Tensor
from verifier.terms import Term, integer, ite, maximum, minimum, product_of

from .._casts import convert
from .._floats import binary
from .convolutions import Window, accumulator, centred, integers
from .layout import padded
from .reductions import Elements, extremum, lowest, total
from .rules import NAN_MODE, NUMBER, element, require_rank, saturated, tosa, unsupported, zero_point
from .scaling import rounding_shift


def pooled(
    run: Execution,
    op: Operation,
    input: Tensor,
    neutral: Scalar,
    reduce: Callable[[Index, Elements, list[Term]], Scalar],
) -> Tensor:
    """`reduce` takes the kernel's shape, a window's elements, and its counts of rows and columns without padding."""
    require_rank(op, 4, input)
    kernel = integers(op, "kernel", 2, 1)
    window = Window(run, op, input.shape, list(map(integer, kernel)))
    if any(edge >= kernel[at // 2] for at, edge in enumerate(window.edges[2:6])):
        raise unsupported(op, "with pad out of range")
    wide = padded(input, window.edges, neutral)

    def at(index: Index) -> Scalar:
        n, position, channel = index[0], index[1:3], index[3]
        firsts = [position[d] * window.strides[d] - window.edges[2 + 2 * d] for d in range(2)]
        overhangs = [
            minimum(first, 0) + minimum(input.shape[1 + d] - first - kernel[d], 0) for d, first in enumerate(firsts)
        ]
        counts = [maximum(1, overhang + size) for overhang, size in zip(overhangs, kernel, strict=True)]
        return reduce(window.kernel, lambda k: wide.at((n, *window.at(position, k), channel)), counts)

    return run.tabulate((input.shape[0], *window.positions, input.shape[3]), at)


@tosa("max_pool2d", "input", attributes="kernel, stride, pad", defaults=NAN_MODE)
def max_pool2d(run: Execution, op: Operation, input: Tensor) -> Tensor:
    type, largest = element(op, "input result", NUMBER), extremum(largest=True)
    neutral = lowest(run, op, type, largest=True)
    return pooled(run, op, input, neutral, lambda kernel, values, _: largest(run, op, type, kernel, values))


@tosa("avg_pool2d", "input, input_zp, output_zp", attributes="kernel, stride, pad, acc_type")
def avg_pool2d(run: Execution, op: Operation, input: Tensor, input_zp: Tensor, output_zp: Tensor) -> Tensor:
    type = element(op, "input output_zp result", NUMBER)
    sums_in, offset = accumulator(op, type), zero_point(run, output_zp, type)

    def average(kernel: Index, values: Elements, counts: list[Term]) -> Scalar:
        sum, count = total(run, sums_in, kernel, values, run.width(type)), product_of(counts)
        if isinstance(type, FloatType):
            divisor = convert(run, Scalar(count), IntegerType(64), sums_in)
            return convert(run, binary(run, "divf", sum, divisor, sums_in), sums_in, type)
        edges = map(add, op.ints("pad")[::2], op.ints("pad")[1::2])
        sides = [range(max(size - edge, 1), size + 1) for size, edge in zip(op.ints("kernel"), edges, strict=True)]
        first, *others = sorted({rows * columns for rows, columns in product(*sides)})
        quotient = _divided(sum.bits, first)
        for other in others:
            quotient = ite(count == other, _divided(sum.bits, other), quotient)
        return Scalar(saturated(quotient + offset, run.width(type)), sum.poison)

    if sums_in != IntegerType(32) and not isinstance(sums_in, FloatType):
        raise unsupported(op, f"that sums in {sums_in}")
    return pooled(run, op, centred(run, op, "input", input, input_zp, sums_in), run.zero(sums_in), average)


def _divided(value: Term, divisor: int) -> Term:
    """TOSA divides by multiplying with a reciprocal of 31 bits."""
    bits = (divisor - 1).bit_length()
    return rounding_shift(value * ((((1 << 30) + 1) << bits) // divisor), integer(30 + bits))
