"""Ops that rearrange a vector's elements or bits."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import FloatType, IntegerType, Operation, Type, TypeCheck, VectorType, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, delinearize, linearize, op, pick
from verifier.terms import TRUE, Term, any_of, integer, signed, sum_of, unsigned

from .._casts import bitcast as same_bits
from .elements import POISON_INDEX
from .typing_rules import Axis, axes, same_lanes, source_and_result, vector, vector_of

_CAST = "$source attr-dict : type($source) to type($result)"


def _result_shape(run: Execution, op: Operation) -> Index:
    assert isinstance(op.type, VectorType)
    return run.shape(op.type)


def _broadcast_types(check: TypeCheck, op: Operation) -> None:
    source, result = op.operands[0].type, vector(check, op.type)
    check.same(source.element if isinstance(source, VectorType) else source, result.element, "its element types")
    check.require(len(axes(source)) <= result.rank, "cannot lower the rank")
    for old, new in zip(reversed(axes(source)), reversed(axes(result)), strict=False):
        check.require(old in (new, Axis(1)), "stretches only dimensions of fixed size 1")


@op("vector.broadcast", operands="source", syntax=_CAST, types=_broadcast_types)
def broadcast(run: Execution, op: Operation, source: Scalar | Tensor) -> Tensor:
    if isinstance(source, Scalar):
        return Tensor.splat(_result_shape(run, op), source)

    def element(at: Index) -> Scalar:
        trailing = at[len(at) - source.rank :]
        return source.at([0 if size.known == 1 else lane for lane, size in zip(trailing, source.shape, strict=True)])

    return Tensor(_result_shape(run, op), element)


op(
    "vector.splat",
    operands="input",
    syntax="$input attr-dict : type($result)",
    types=lambda check, op: check.same(op.operands[0], vector(check, op.type).element, "its operand and the element"),
)(broadcast)


def _transpose_types(check: TypeCheck, op: Operation) -> None:
    (source, result), order = source_and_result(check, op), op.ints("permutation")
    check.require(sorted(order) == list(range(source.rank)), "needs a permutation of its dimensions")
    permuted = vector_of([axes(source)[at] for at in order], result.element)
    same_lanes(check, op.results[0], permuted, "its result and the permuted shape")


@op(
    "vector.transpose",
    operands="source",
    syntax="$source, ints($permutation) attr-dict : type($source) to type($result)",
    types=_transpose_types,
)
def transpose(run: Execution, op: Operation, source: Tensor) -> Tensor:
    inverse = sorted(range(source.rank), key=op.ints("permutation").__getitem__)
    return Tensor(_result_shape(run, op), lambda at: source.at([at[dim] for dim in inverse]))


def _shape_cast_types(check: TypeCheck, op: Operation) -> None:
    source, result = source_and_result(check, op)
    check.require(math.prod(source.shape) == math.prod(result.shape), "needs to keep the number of elements")
    check.require(len(source.scalable) == len(result.scalable), "needs to keep the number of scalable dimensions")


def _equal_runs(old: list[Axis], new: list[Axis]) -> list[tuple[slice, slice]]:
    """The shortest runs of dimensions that hold as many elements on both sides. Dimensions of size 1 are gone."""

    def count(dims: list[Axis]) -> tuple[int, int]:
        return math.prod(axis.size for axis in dims), sum(axis.scalable for axis in dims)

    ends = {count(new[:end]): end for end in range(len(new) + 1)}
    cuts = [(end, ends[count(old[:end])]) for end in range(len(old) + 1) if count(old[:end]) in ends]
    return [(slice(a, c), slice(b, d)) for (a, b), (c, d) in itertools.pairwise(cuts)]


@op("vector.shape_cast", operands="source", syntax=_CAST, types=_shape_cast_types)
def shape_cast(run: Execution, op: Operation, source: Tensor) -> Tensor:
    shape, old, new = _result_shape(run, op), axes(op.operands[0].type), axes(op.type)
    old_dims, new_dims = ([at for at, axis in enumerate(dims) if axis != Axis(1)] for dims in (old, new))
    runs = _equal_runs([old[at] for at in old_dims], [new[at] for at in new_dims])

    def element(at: Index) -> Scalar:
        index = [integer(0)] * source.rank
        for old_run, new_run in runs:
            position = linearize([at[dim] for dim in new_dims[new_run]], [shape[dim] for dim in new_dims[new_run]])
            digits = delinearize(position, [source.shape[dim] for dim in old_dims[old_run]])
            for dim, digit in zip(old_dims[old_run], digits, strict=True):
                index[dim] = digit
        return source.at(index)

    return Tensor(shape, element)


def _shuffled_type(op: Operation) -> VectorType:
    first = op.operands[0].type
    return vector_of([Axis(len(op.ints("mask"))), *axes(first)[1:]], element_of(first))


def _shuffle_types(check: TypeCheck, op: Operation) -> None:
    (a, b), mask = (vector(check, operand) for operand in op.operands), op.ints("mask")
    check.require(not a.scalable and not b.scalable, "cannot shuffle scalable vectors")
    check.same(a.element, b.element, "its element types")
    check.require(a.rank == b.rank and a.shape[1:] == b.shape[1:], "needs operands that differ only in dimension 0")
    rows = a.shape[0] + b.shape[0] if a.rank else 2
    check.require(bool(mask) and all(POISON_INDEX <= at < rows for at in mask), f"needs indices below {rows}")
    check.same(op.type, _shuffled_type(op), "its result and its mask")


@op(
    "vector.shuffle",
    operands="v1, v2",
    syntax="$v1, $v2 ints($mask) attr-dict : type($v1), type($v2)",
    infer=_shuffled_type,
    types=_shuffle_types,
)
def shuffle(run: Execution, op: Operation, a: Tensor, b: Tensor) -> Tensor:
    mask, poison = op.ints("mask"), run.zero(element_of(op.type)).poison_if(TRUE)
    split = a.shape[0].data if a.rank else 1

    def chosen(row: int, rest: Index) -> Scalar:
        if row == POISON_INDEX:
            return poison
        source, row = (a, row) if row < split else (b, row - split)
        return source.at((integer(row), *rest)[: source.rank])

    return Tensor(_result_shape(run, op), lambda at: pick(at[0], len(mask), lambda k: chosen(mask[k], at[1:])))


def _doubled(half: VectorType) -> VectorType:
    return replace(half, shape=(*half.shape[:-1], 2 * math.prod(half.shape[-1:])))


def _interleave_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.operands[0], op.operands[1], "its operands")
    check.same(op.type, _doubled(vector(check, op.operands[0])), "its result and twice an operand")


@op(
    "vector.interleave",
    operands="lhs, rhs",
    syntax="$lhs, $rhs attr-dict : type($lhs, $rhs) -> type($result)",
    types=_interleave_types,
)
def interleave(run: Execution, op: Operation, even: Tensor, odd: Tensor) -> Tensor:
    def element(at: Index) -> Scalar:
        index = (*at[:-1], at[-1] // 2)[: even.rank]
        return pick(at[-1] % 2, 2, lambda side: (even, odd)[side].at(index))

    return Tensor(_result_shape(run, op), element)


def _deinterleave_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.results[0], op.results[1], "its results")
    check.same(op.operands[0], _doubled(vector(check, op.type, 1)), "its operand and twice a result")


@op(
    "vector.deinterleave",
    operands="source",
    results="even, odd",
    syntax="$source attr-dict : type($source) -> type($even, $odd)",
    types=_deinterleave_types,
)
def deinterleave(run: Execution, op: Operation, source: Tensor) -> list[Tensor]:
    def half(parity: int) -> Tensor:
        return Tensor(_result_shape(run, op), lambda at: source.at((*at[:-1], 2 * at[-1] + parity)))

    return [half(0), half(1)]


def _stated_width(element: Type) -> int:
    return element.width if isinstance(element, IntegerType | FloatType) else 64


def _bitcast_types(check: TypeCheck, op: Operation) -> None:
    source, result = vector(check, op.operands[0]), vector(check, op.type)
    check.require(source.rank == result.rank and source.shape[:-1] == result.shape[:-1], "changes only its last size")
    old, new = (math.prod(type.shape[-1:]) * _stated_width(type.element) for type in (source, result))
    check.require(old == new, "needs to keep the number of bits")
    if source.scalable != result.scalable:  # MLIR's verifier does not look
        raise Unsupported("a bitcast that changes which dimensions are scalable", subject=op.name)


@op("vector.bitcast", operands="source", syntax=_CAST, types=_bitcast_types)
def bitcast(run: Execution, op: Operation, source: Tensor) -> Tensor:
    return regrouped_bits(run, source, element_of(op.operands[0].type), element_of(op.type), _result_shape(run, op))


def regrouped_bits(run: Execution, source: Tensor, old: Type, new: Type, shape: Index) -> Tensor:
    """Lane 0 holds the lowest bits, as on a little-endian machine. A lane is poison if any of its bits is."""
    old_width, new_width = run.width(old), run.width(new)
    if (old_width, new_width) != (_stated_width(old), _stated_width(new)) or not old_width * new_width:
        raise Unsupported(f"a bitcast from {old} to {new} at this width", subject=run.op.name)
    if old_width == new_width:
        return run.tabulate(source.shape, lambda at: same_bits(run, source.at(at), old, new))
    run.note("vectors are little-endian")
    bits = run.tabulate(source.shape, lambda at: same_bits(run, source.at(at), old, IntegerType(old_width)))
    period = math.lcm(old_width, new_width)

    def regrouped(row: Index, first: Term, low: int) -> Scalar:
        """The bits from `low` on, counted from the lane `first`."""
        parts, poisons = [], []
        for lane in range(low // old_width, -(-(low + new_width) // old_width)):
            element, shift = bits.at((*row, first + lane)), lane * old_width - low
            value = unsigned(element.bits, old_width)
            parts.append(value * (1 << shift) if shift >= 0 else value // (1 << -shift))
            poisons.append(element.poison)
        return Scalar(signed(sum_of(parts), new_width), any_of(poisons))

    def element(at: Index) -> Scalar:
        lanes = period // new_width
        first = at[-1] // lanes * (period // old_width)
        found = pick(at[-1] % lanes, lanes, lambda lane: regrouped(at[:-1], first, lane * new_width))
        return same_bits(run, found, IntegerType(new_width), new)

    return run.tabulate(shape, element)
