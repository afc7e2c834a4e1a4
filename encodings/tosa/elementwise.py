"""The ops that compute each element from those at its position, and `cast`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from verifier.ir import FloatAttr, FloatType, IntegerAttr, Operation, Type
from verifier.semantics import Execution, Scalar, Tensor, select_scalar
from verifier.terms import (
    Rounding,
    Term,
    boolean,
    float_abs,
    float_constant,
    float_less,
    float_neg,
    float_round,
    float_sqrt,
    format_of,
    integer,
    is_infinite,
    is_nan,
    ite,
    maximum,
    shift_amount,
    shift_left,
    shift_right,
    signed,
    unsigned,
    within,
)

from .. import _floats, _integers
from .._casts import convert
from .._integers import NO_FLAGS
from ..math import library
from ..math.integers import count
from .rules import (
    BOOLEAN,
    FLOAT,
    INTEGER,
    NAN_MODE,
    NUMBER,
    broadcast,
    element,
    exact,
    extreme,
    kind_of,
    only,
    require,
    require_rank,
    saturated,
    tosa,
    unsupported,
    zero_point,
)

Compute = Callable[..., Scalar]  # takes the run, the op, the operands' element type, and an element of each


def pointwise(name: str, operands: str, kinds: Sequence[str], compute: Compute, **spec: Any) -> None:
    """An op whose operands and result have one element type."""

    @tosa(name, operands, **spec)
    def meaning(run: Execution, op: Operation, *tensors: Tensor) -> Tensor:
        type = element(op, f"{operands.replace(',', '')} result", kinds)
        return broadcast(run, op, tensors, partial(compute, run, op, type))


def arithmetic(name: str, on_integers: Callable[[Term, Term], Term]) -> None:
    def compute(run: Execution, op: Operation, type: Type, a: Scalar, b: Scalar) -> Scalar:
        if isinstance(type, FloatType):
            return _floats.binary(run, f"{name}f", a, b, type)
        return exact(run, on_integers(a.bits, b.bits), run.width(type), a, b)

    pointwise(name, "a, b", NUMBER, compute)


def like_arith(name: str, theirs: str, kind: str) -> None:
    def compute(run: Execution, op: Operation, type: Type, a: Scalar, b: Scalar) -> Scalar:
        if theirs.startswith("sh"):
            require(run, within(b.bits, run.width(type)), "the shift is out of range", b)
        return _integers.BINARY[theirs](run, a, b, run.width(type), NO_FLAGS)

    pointwise(name, "a, b", [kind], compute)


def unary(name: str, kind: str, function: Callable[[Term], Term]) -> None:
    pointwise(name, "a", [kind], lambda run, op, type, a: Scalar(function(a.bits), a.poison))


def comparison(name: str, on_integers: str, on_floats: str) -> None:
    @tosa(name, "a, b")
    def meaning(run: Execution, op: Operation, *tensors: Tensor) -> Tensor:
        element(op, "result", [BOOLEAN])
        if isinstance(type := element(op, "a b", NUMBER), FloatType):
            return broadcast(run, op, tensors, lambda a, b: _floats.compare(on_floats, a, b, type))
        return broadcast(run, op, tensors, partial(_integers.compare, on_integers))


def extremum(name: str, largest: bool) -> None:
    def compute(run: Execution, op: Operation, type: Type, a: Scalar, b: Scalar) -> Scalar:
        return extreme(run, op, a, b, type, largest=largest)

    pointwise(name, "a, b", NUMBER, compute, defaults=NAN_MODE)


def reciprocal(run: Execution, op: Operation, type: Type, a: Scalar) -> Scalar:
    return _floats.binary(run, "divf", _floats.number(1, type), a, type)


def rsqrt(run: Execution, op: Operation, type: Type, a: Scalar) -> Scalar:
    run.note("tosa.rsqrt divides 1 by the rounded square root")
    return reciprocal(run, op, type, Scalar(float_sqrt(a.bits), a.poison))


def sigmoid(run: Execution, op: Operation, type: Type, a: Scalar) -> Scalar:
    run.note("tosa.sigmoid is 1 / (1 + exp(-x)), rounded at each step")
    power = Scalar(library.UNARY["exp"](float_neg(a.bits)), a.poison)
    return reciprocal(run, op, type, _floats.binary(run, "addf", _floats.number(1, type), power, type))


def power(run: Execution, op: Operation, type: Type, a: Scalar, b: Scalar) -> Scalar:
    x, y, zero = a.bits, b.bits, _floats.number(0, type).bits
    is_finite = ~(is_nan(x) | is_nan(y) | is_infinite(x) | is_infinite(y))
    is_defined = ~float_less(x, zero) & (float_less(zero, x) | float_less(zero, y))
    require(run, is_finite & is_defined, "the base or the exponent is out of range", a, b)
    return Scalar(library.power(x, y), a.poison | b.poison)


def absolute(run: Execution, op: Operation, type: Type, a: Scalar) -> Scalar:
    if isinstance(type, FloatType):
        return Scalar(float_abs(a.bits), a.poison)
    return exact(run, maximum(a.bits, -a.bits), run.width(type), a)


def leading_zeros(run: Execution, op: Operation, type: Type, a: Scalar) -> Scalar:
    width = run.width(type)
    return Scalar(signed(count(lambda bit: unsigned(a.bits, width) < 1 << bit, width), width), a.poison)


def arithmetic_shift(run: Execution, op: Operation, type: Type, a: Scalar, b: Scalar) -> Scalar:
    width = run.width(type)
    require(run, within(b.bits, width), "the shift is out of range", b)
    result = shift_right(a.bits, shift_amount(b.bits, width))
    if op.int("round"):
        result += ite(b.bits > 0, shift_right(a.bits, shift_amount(b.bits - 1, width)) % 2, 0)
    return Scalar(signed(result, width), a.poison | b.poison)


def clamp(run: Execution, op: Operation, type: Type, a: Scalar) -> Scalar:
    bounds = [op.attributes.get(name) for name in ("min_val", "max_val")]
    typed = [bound for bound in bounds if isinstance(bound, IntegerAttr | FloatAttr) and bound.type == type]
    if len(typed) != 2:
        raise unsupported(op, "with bounds of another type")
    low, high = map(run.constant, typed)
    require(run, boolean(low.bits.data <= high.bits.data), "the bounds are not in order")
    return extreme(run, op, extreme(run, op, a, low, type, largest=True), high, type, largest=False)


arithmetic("add", operator.add)
arithmetic("sub", operator.sub)
for name in ("and", "or", "xor"):
    like_arith(f"bitwise_{name}", f"{name}i", INTEGER)
    like_arith(f"logical_{name}", f"{name}i", BOOLEAN)
like_arith("intdiv", "divsi", INTEGER)
like_arith("logical_left_shift", "shli", INTEGER)
like_arith("logical_right_shift", "shrui", INTEGER)
unary("bitwise_not", INTEGER, lambda x: -1 - x)
unary("logical_not", BOOLEAN, lambda x: ite(x == 0, -1, 0))
unary("ceil", FLOAT, partial(float_round, mode=Rounding.UP))
unary("floor", FLOAT, partial(float_round, mode=Rounding.DOWN))
for name in ("cos", "sin", "exp", "log", "erf", "tanh"):
    unary(name, FLOAT, library.UNARY[name])
comparison("equal", "eq", "oeq")
comparison("greater", "sgt", "ogt")
comparison("greater_equal", "sge", "oge")
extremum("maximum", largest=True)
extremum("minimum", largest=False)
pointwise("reciprocal", "a", [FLOAT], reciprocal)
pointwise("rsqrt", "a", [FLOAT], rsqrt)
pointwise("sigmoid", "a", [FLOAT], sigmoid)
pointwise("pow", "a, b", [FLOAT], power)
pointwise("abs", "a", NUMBER, absolute)
pointwise("clz", "a", [INTEGER], leading_zeros)
pointwise("arithmetic_right_shift", "a, b", [INTEGER], arithmetic_shift, attributes="round")
pointwise("clamp", "a", NUMBER, clamp, attributes="min_val, max_val", defaults=NAN_MODE)


@tosa("mul", "a, b, shift")
def mul(run: Execution, op: Operation, a: Tensor, b: Tensor, shift: Tensor) -> Tensor:
    type, amount = element(op, "a b", NUMBER), run.defined(only(run, shift), "the shift")
    element(op, "shift", [INTEGER])
    require(run, within(amount, 64) if str(type) == "i32" else amount == 0, "the shift is out of range")
    if isinstance(type, FloatType):
        element(op, "a result")
        return broadcast(run, op, [a, b], lambda x, y: _floats.binary(run, "mulf", x, y, type))
    width, bits = run.width(element(op, "result", [INTEGER])), shift_amount(amount, 64)

    def product(x: Scalar, y: Scalar) -> Scalar:
        """Without a shift, the low bits."""
        with run.under(amount > 0):
            return exact(run, shift_right(x.bits * y.bits + shift_left(integer(1), bits) // 2, bits), width, x, y)

    return broadcast(run, op, [a, b], product)


@tosa("negate", "input, input_zp, output_zp")
def negate(run: Execution, op: Operation, input: Tensor, *zero_points: Tensor) -> Tensor:
    type = element(op, "input input_zp output_zp result", NUMBER)
    before, after = (zero_point(run, each, type) for each in zero_points)

    def negated(a: Scalar) -> Scalar:
        if isinstance(type, FloatType):
            return Scalar(float_neg(a.bits), a.poison)
        wide = exact(run, before - a.bits + after, max(run.width(type), 32), a)
        return Scalar(saturated(wide.bits, run.width(type)), a.poison)

    return broadcast(run, op, [input], negated)


@tosa("select", "condition, a, b")
def select(run: Execution, op: Operation, *tensors: Tensor) -> Tensor:
    element(op, "condition", [BOOLEAN])
    element(op, "a b result")
    return broadcast(run, op, tensors, lambda c, a, b: select_scalar(c.truth, a, b).poison_if(c.poison))


@tosa("table", "input, table")
def table(run: Execution, op: Operation, input: Tensor, entries: Tensor) -> Tensor:
    """A lookup of 8 bits, or one of 16 bits that interpolates between 513 entries, and gains 7 bits by it."""
    types = str(element(op, "input table")), str(element(op, "result"))
    if types not in (("i8", "i8"), ("i16", "i32")):
        raise unsupported(op, f"from {types[0]} to {types[1]}")
    require_rank(op, 1, entries)
    require(run, entries.shape[0] == (256 if types[0] == "i8" else 513), "the table has the wrong size")

    def looked_up(a: Scalar) -> Scalar:
        x = run.defined(a)
        if types[0] == "i8":
            return entries.at([x + 128])
        base, following = (entries.at([(x + 32768) // 128 + step]) for step in (0, 1))
        slope = exact(run, following.bits - base.bits, 16, base, following)
        return Scalar(base.bits * 128 + slope.bits * (x % 128), slope.poison)

    return broadcast(run, op, [input], looked_up)


@tosa("cast", "input")
def cast(run: Execution, op: Operation, input: Tensor) -> Tensor:
    source, target = (element(op, name, (BOOLEAN, *NUMBER)) for name in ("input", "result"))

    def converted(a: Scalar) -> Scalar:
        if kind_of(target) == BOOLEAN:
            return Scalar.of_truth(~_floats.is_zero(a.bits) if kind_of(source) == FLOAT else a.truth, a.poison)
        if (kind_of(source), kind_of(target)) == (FLOAT, INTEGER):
            run.note("tosa.cast of a NaN to an integer is poison")
            return _nearest_integer(run, a, source, target).poison_if(is_nan(a.bits))
        return convert(run, a, source, target, is_signed=kind_of(source) != BOOLEAN)

    return broadcast(run, op, [input], converted)


def _nearest_integer(run: Execution, a: Scalar, source: Type, target: Type) -> Scalar:
    """Ties go to even, and what is out of range saturates."""
    whole, half = float_round(a.bits, Rounding.NEAREST_EVEN), 1 << run.width(target) >> 1
    inside = convert(run, Scalar(whole), source, target)
    is_low = float_less(whole, float_constant(0.0, format_of(whole)))
    return Scalar(ite(inside.poison, ite(is_low, -half, half - 1), inside.bits), a.poison)
