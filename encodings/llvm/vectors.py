"""Ops that move or combine the lanes of vectors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import I1, I32, FloatType, IntegerType, Operation, Type, TypeCheck, VectorType, element_of
from verifier.semantics import Execution, Index, Scalar, Struct, Tensor, choose_lazily, op, pick
from verifier.terms import FALSE, Term, fits_signed, integer, signed, unsigned, within

from .._combiners import combine
from .._floats import flags_of
from ..vector.reductions import accumulate, first_lane
from .arithmetic import NO_FASTMATH, unsupported_attribute
from .floats import running_as
from .types import Record, aggregate, require_lanes


def vector(check: TypeCheck, type: Type) -> VectorType:
    require_lanes(check, type)
    return check.expect(type, VectorType)


def _position(run: Execution, op: Operation, position: Scalar, lanes: Tensor) -> tuple[Term, Term]:
    """The lane, which is read without a sign, and whether it is poison or past the end."""
    width = run.width(op.operands[-1].type)
    lane = position.bits if lanes.shape[0].high <= 1 << width >> 1 else unsigned(position.bits, width)
    return lane, position.poison | ~within(lane, lanes.shape[0])


def element_types(check: TypeCheck, op: Operation) -> None:
    whole, is_insert = vector(check, op.operands[0].type), len(op.operands) == 3
    check.expect(op.operands[-1], IntegerType, "the position")
    check.same(op.operands[1] if is_insert else op.type, whole.element, "the value and the element")
    check.same(op.type if is_insert else whole, whole, "its vector and its result")


@op("llvm.extractelement", operands="vector, position", types=element_types)
def extractelement(run: Execution, op: Operation, lanes: Tensor, position: Scalar) -> Scalar:
    lane, is_outside = _position(run, op, position, lanes)
    return lanes.at([lane]).poison_if(is_outside)


@op("llvm.insertelement", operands="vector, value, position", types=element_types)
def insertelement(run: Execution, op: Operation, lanes: Tensor, value: Scalar, position: Scalar) -> Tensor:
    lane, is_outside = _position(run, op, position, lanes)
    result = lanes.updated([lane], value)
    return result if is_outside is FALSE else result.poison_if(is_outside)


def shuffle_types(check: TypeCheck, op: Operation) -> None:
    source, mask = vector(check, op.operands[0].type), op.ints("mask")
    check.same(op.operands[1], source, "its operands")
    check.same(op.type, VectorType((len(mask),), source.element, source.scalable), "its result and its mask")
    check.require(not source.scalable or not any(mask), "can only splat a scalable vector")


@op("llvm.shufflevector", operands="v1, v2", attributes="mask", types=shuffle_types)
def shufflevector(run: Execution, op: Operation, first: Tensor, second: Tensor) -> Tensor:
    mask, count, poison = op.ints("mask"), first.shape[0].known, run.poison(element_of(op.type))
    if not any(mask):
        return Tensor(run.shape(op.type), lambda _: first.at([0]))
    assert count is not None and isinstance(poison, Scalar)
    if not all(-1 <= lane < 2 * count for lane in mask):
        raise unsupported_attribute(op, "mask")

    def lane(at: int) -> Scalar:
        return poison if mask[at] < 0 else (first, second)[mask[at] // count].at([mask[at] % count])

    return Tensor([len(mask)], lambda at: pick(at[0], len(mask), lane))


def _start(run: Execution, op: Operation, whole: Type, part: Type) -> Term:
    """Where a part starts. LLVM asks for a multiple of its length, and scales that with a scalable part."""
    assert isinstance(whole, VectorType) and isinstance(part, VectorType)
    position, length = op.int("pos"), part.shape[0]
    if position < 0 or position % length or position + length > whole.shape[0] or part.scalable > whole.scalable:
        raise unsupported_attribute(op, "pos")
    return position * run.env.vscale() if part.scalable else integer(position)


def part_types(check: TypeCheck, op: Operation) -> None:
    vectors = [vector(check, value.type) for value in (*op.operands, *op.results)]
    check.same([each.element for each in vectors], [vectors[0].element] * len(vectors), "the element types")
    check.same(op.type if len(op.operands) == 2 else vectors[0], vectors[0], "its destination and its result")


@op("llvm.intr.vector.extract", operands="srcvec", attributes="pos", types=part_types)
def extract_part(run: Execution, op: Operation, whole: Tensor) -> Tensor:
    start = _start(run, op, op.operands[0].type, op.type)
    return Tensor(run.shape(op.type), lambda at: whole.at([start + at[0]]))


@op("llvm.intr.vector.insert", operands="dstvec, srcvec", attributes="pos", types=part_types)
def insert_part(run: Execution, op: Operation, whole: Tensor, part: Tensor) -> Tensor:
    start = _start(run, op, op.type, op.operands[1].type)

    def lane(at: Index) -> Scalar:
        inner = at[0] - start
        return choose_lazily(within(inner, part.shape[0]), lambda: part.at([inner]), lambda: whole.at(at))

    return Tensor(whole.shape, lane)


def _doubled(half: VectorType) -> VectorType:
    return VectorType((2 * half.shape[0],), half.element, half.scalable)


def interleave_types(check: TypeCheck, op: Operation) -> None:
    half = vector(check, op.operands[0].type)
    check.same([op.operands[1], op.type], [half, _doubled(half)], "its operands and the halves of its result")


@op("llvm.intr.vector.interleave2", operands="vec1, vec2", types=interleave_types)
def interleave(run: Execution, op: Operation, even: Tensor, odd: Tensor) -> Tensor:
    def lane(at: Index) -> Scalar:
        return choose_lazily(at[0] % 2 == 0, lambda: even.at([at[0] // 2]), lambda: odd.at([at[0] // 2]))

    return Tensor(run.shape(op.type), lane)


@op("llvm.intr.vector.deinterleave2", operands="vec", types=lambda check, op: vector(check, op.operands[0].type))
def deinterleave(run: Execution, op: Operation, whole: Tensor) -> Struct:
    match aggregate(op.type):
        case Record((VectorType() as half, other)) if other == half and _doubled(half) == op.operands[0].type:
            shape = run.shape(half)
            return Struct(
                [Tensor(shape, lambda at: whole.at([2 * at[0]])), Tensor(shape, lambda at: whole.at([2 * at[0] + 1]))]
            )
    raise op.malformed("needs a struct of its operand's halves")


@op("llvm.intr.vscale", types=lambda check, op: check.expect(op.type, IntegerType))
def vscale(run: Execution, op: Operation) -> Scalar:
    value = run.env.vscale()
    if run.width(op.type) < 32:
        raise Unsupported(f"vscale as {op.type}", subject=op.name)
    return Scalar(value)


@op("llvm.intr.stepvector", types=lambda check, op: check.expect(vector(check, op.type).element, IntegerType))
def stepvector(run: Execution, op: Operation) -> Tensor:
    shape, width = run.shape(op.type), run.width(element_of(op.type))
    run.assume(fits_signed(shape[0] - 1, width), "the lanes of llvm.intr.stepvector can be counted in its type")
    return Tensor(shape, lambda at: Scalar(signed(at[0], width)))


def lane_mask_types(check: TypeCheck, op: Operation) -> None:
    check.same(vector(check, op.type).element, I1, "its lanes and i1")
    check.same(op.operands[1], check.expect(op.operands[0], IntegerType), "its operands")


@op("llvm.intr.get.active.lane.mask", operands="base, n", types=lane_mask_types)
def active_lane_mask(run: Execution, op: Operation, base: Scalar, count: Scalar) -> Tensor:
    first, end = (unsigned(each.bits, run.width(op.operands[0].type)) for each in (base, count))
    run.assume(count.poison | (end != 0), "llvm.intr.get.active.lane.mask has a bound above 0")  # releases differ
    return Tensor(run.shape(op.type), lambda at: Scalar.of_truth(first + at[0] < end, base.poison | count.poison))


def reduction_types(elements: type[Type]) -> Callable[[TypeCheck, Operation], None]:
    def rule(check: TypeCheck, op: Operation) -> None:
        check.expect(op.type, elements)
        types = [*(each.type for each in op.operands[:-1]), vector(check, op.operands[-1].type).element]
        check.same(types, [op.type] * len(types), "its start, its lanes and its result")

    return rule


def reduction(name: str, kind: str) -> None:
    """The lanes are combined from left to right. Only `reassoc` frees the order of a float sum or product."""
    is_float = name.startswith("f")

    @op(
        f"llvm.intr.vector.reduce.{name}",
        operands="start_value, input" if name in ("fadd", "fmul") else "in",
        defaults=NO_FASTMATH if is_float else {},
        types=reduction_types(FloatType if is_float else IntegerType),
    )
    def meaning(run: Execution, op: Operation, *operands: Any) -> Scalar:
        *start, lanes = operands
        skipped = 1 - len(start)
        with running_as(run, "vector.reduction") as twin:
            flags = flags_of(run, twin)

            def step(so_far: Scalar, at: Index) -> Scalar:
                return combine(run, kind, so_far, lanes.at([at[0] + skipped]), op.type, flags)

            first = start[0] if start else first_lane(run, lanes, op.type, flags)
            return accumulate(run, [lanes.shape[0] - skipped], first, step)


def predicated_reduction(name: str, kind: str) -> None:
    """Of the lanes before a length, those that the mask enables."""

    def types(check: TypeCheck, op: Operation) -> None:
        lanes = vector(check, op.operands[1].type)
        check.expect(op.type, FloatType if name.startswith("f") else IntegerType)
        wanted = [op.type, replace(lanes, element=op.type), replace(lanes, element=I1), I32]
        check.same(op.operands, wanted, "its operands and its result")

    @op(f"llvm.intr.vp.reduce.{name}", operands="start, val, mask, evl", types=types)
    def meaning(run: Execution, op: Operation, start: Scalar, lanes: Tensor, mask: Tensor, length: Scalar) -> Scalar:
        count = run.defined(length, "the length")
        run.undefined_if((count < 0) | (count > lanes.shape[0]), "the length is above that of the vector")

        def step(so_far: Scalar, at: Index) -> Scalar:
            return combine(run, kind, so_far, lanes.at(at), op.type)

        return accumulate(run, [count], start, step, mask.at)


KINDS = {name: name for name in ("add", "mul", "and", "or", "xor")} | {"fadd": "add", "fmul": "mul"}
for name in ("min", "max"):
    KINDS |= {f"s{name}": f"{name}si", f"u{name}": f"{name}ui", f"f{name}": f"{name}numf"}
    reduction(f"f{name}imum", f"{name}imumf")
for name, kind in KINDS.items():
    reduction(name, kind)
    predicated_reduction(name, kind)
