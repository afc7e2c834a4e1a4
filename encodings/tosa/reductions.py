"""Reductions along an axis, and the sums that other ops make. TOSA leaves the order of a float sum open."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from verifier.ir import FloatType, Operation, Type
from verifier.semantics import Execution, Index, Scalar, Tensor, select_scalar
from verifier.terms import Term, fits_signed, integer, is_nan, signed

from .. import _floats
from .._combiners import combine, identity, reduce_step
from .rules import BOOLEAN, FLOAT, INTEGER, NAN_MODE, NUMBER, axis_of, element, extreme, ignores_nan, require, tosa

Elements = Callable[[Index], Scalar]
Reducer = Callable[[Execution, Operation, Type, Sequence[Term], Elements], Scalar]


def fold(run: Execution, shape: Sequence[Term], start: Scalar, step: Callable[[Scalar, Index], Scalar]) -> Scalar:
    def body(index: Index, carried: list[Any]) -> list[Scalar]:
        return [step(carried[0], index)]

    (total,) = run.nest(shape, [start], body)
    assert isinstance(total, Scalar)
    return total


def total(
    run: Execution, type: Type, shape: Sequence[Term], terms: Elements, bits: int, bias: Scalar | None = None
) -> Scalar:
    """The sum of the terms and the bias. For integers, no partial sum of the terms may overflow, nor the whole.

    No term is beyond ±2^bits, so a short sum needs no check.
    """
    start = bias or run.zero(type)
    if isinstance(type, FloatType):
        start = run.fastmath.reduction_start(start)
        return run.fastmath.reduction_result(
            fold(run, shape, start, lambda sum, index: reduce_step(run, "add", sum, terms(index), type))
        )
    width, count = run.width(type), math.prod(size.high for size in shape)

    def step(sum: Scalar, index: Index) -> Scalar:
        term = terms(index)
        if count * 2**bits >= 1 << width - 1:
            partial = signed(sum.bits - start.bits, width) + term.bits
            require(run, fits_signed(partial, width), "the accumulator overflows", sum, term)
        return Scalar(signed(sum.bits + term.bits, width), sum.poison | term.poison)

    result = fold(run, shape, start, step)
    if bias:
        whole = signed(result.bits - bias.bits, width) + bias.bits
        require(run, fits_signed(whole, width), "the sum with the bias overflows", result)
    return result


def lowest(run: Execution, op: Operation, type: Type, *, largest: bool) -> Scalar:
    """Where the search for a maximum or a minimum starts."""
    if not isinstance(type, FloatType):
        return identity(run, "maxs" if largest else "mins", type)
    return _floats.number(math.nan if ignores_nan(op) else -math.inf if largest else math.inf, type)


def extremum(*, largest: bool) -> Reducer:
    def reduced(run: Execution, op: Operation, type: Type, shape: Sequence[Term], values: Elements) -> Scalar:
        start = lowest(run, op, type, largest=largest)
        return fold(run, shape, start, lambda best, at: extreme(run, op, values(at), best, type, largest=largest))

    return reduced


def logical(kind: str) -> Reducer:
    def reduced(run: Execution, op: Operation, type: Type, shape: Sequence[Term], values: Elements) -> Scalar:
        return fold(run, shape, identity(run, kind, type), lambda sum, at: combine(run, kind, values(at), sum, type))

    return reduced


def product(run: Execution, op: Operation, type: Type, shape: Sequence[Term], values: Elements) -> Scalar:
    result = fold(
        run, shape, identity(run, "mul", type), lambda sum, at: reduce_step(run, "mul", sum, values(at), type)
    )
    return run.fastmath.reduction_result(result)


def reduction(name: str, kinds: Sequence[str], reducer: Reducer, **spec: Any) -> None:
    @tosa(f"reduce_{name}", "input", attributes="axis", **spec)
    def meaning(run: Execution, op: Operation, input: Tensor) -> Tensor:
        type, axis = element(op, "input result", kinds), axis_of(op, input)

        def at(rest: Index) -> Scalar:
            return reducer(run, op, type, [input.shape[axis]], lambda k: input.at(rest[:axis] + k + rest[axis:]))

        rows = run.tabulate(input.shape[:axis] + input.shape[axis + 1 :], at)
        shape = (*input.shape[:axis], integer(1), *input.shape[axis + 1 :])
        return Tensor(shape, lambda index: rows.at(index[:axis] + index[axis + 1 :]))


reduction("all", [BOOLEAN], logical("and"))
reduction("any", [BOOLEAN], logical("or"))
reduction("max", NUMBER, extremum(largest=True), defaults=NAN_MODE)
reduction("min", NUMBER, extremum(largest=False), defaults=NAN_MODE)
reduction("product", [FLOAT], product)
reduction("sum", NUMBER, lambda run, op, type, shape, values: total(run, type, shape, values, run.width(type)))


@tosa("argmax", "input", attributes="axis", defaults=NAN_MODE)
def argmax(run: Execution, op: Operation, input: Tensor) -> Tensor:
    """The first position of the maximum. A NaN that propagates is the maximum."""
    type, result, axis = element(op, "input", NUMBER), element(op, "result", [INTEGER]), axis_of(op, input)
    require(run, fits_signed(input.shape[axis] - 1, run.width(result)), "the positions do not fit the result")

    def beats(value: Scalar, best: Scalar) -> Term:
        if not isinstance(type, FloatType):
            return value.bits > best.bits
        return _floats.compare("ugt", value, best, type).truth & ~is_nan((value if ignores_nan(op) else best).bits)

    def at(rest: Index) -> Scalar:
        def step(k: Index, carried: list[Any]) -> list[Scalar]:
            (position, best), value = carried, input.at(rest[:axis] + k + rest[axis:])
            wins, poison = beats(value, best), value.poison | best.poison
            pairs = (Scalar(run.wrap(k[0], result)), position), (value, best)
            return [select_scalar(wins, new, old).poison_if(poison) for new, old in pairs]

        position, _ = run.nest([input.shape[axis]], [run.zero(result), lowest(run, op, type, largest=True)], step)
        assert isinstance(position, Scalar)
        return position

    return run.tabulate(input.shape[:axis] + input.shape[axis + 1 :], at)
