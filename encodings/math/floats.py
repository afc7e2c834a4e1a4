"""The float functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import Operation, TypeCheck, element_of
from verifier.semantics import Execution, Scalar
from verifier.terms import (
    FORMATS,
    Rounding,
    Term,
    any_of,
    float_abs,
    float_constant,
    float_div,
    float_fma,
    float_less,
    float_neg,
    float_round,
    float_sqrt,
    format_of,
    is_infinite,
    is_nan,
    is_negative,
    ite,
)

from .._elementwise import FLOATS, INTEGERS, booleans_like_operand, compatible_shapes, elementwise
from .._floats import (
    EXTREMES,
    FASTMATH,
    NO_FASTMATH,
    broken_promise,
    either_zero,
    finish,
    flags_of,
    nan_bits,
    value_of,
)
from . import library


def spec(operands: str, results: str = "result") -> dict[str, Any]:
    values = "$" + operands.replace(", ", ", $")
    syntax = f"{values} {FASTMATH} attr-dict : type({values}, ${results.replace(', ', ', $')})"
    return {"operands": operands, "results": results, "syntax": syntax, "defaults": NO_FASTMATH, "types": FLOATS.same}


def apply(
    run: Execution, op: Operation, compute: Callable[..., Term], *operands: Scalar, rounds: bool = True
) -> Scalar:
    type, flags = element_of(op.type), flags_of(run, op)
    name = "float_fma" if compute is float_fma else ""
    given = [value_of(operand, type) for operand in operands]
    values = [either_zero(run, value, flags, name, given) for value in given]
    finished = finish(run, compute(*values), values, type, flags, rounds=rounds, name=name)
    return finished.poison_if(any_of(each.poison for each in operands))


MEANINGS: dict[str, Callable[..., Scalar]] = {}  # of the ops that `function` registers, on scalars


def function(name: str, operands: str, compute: Callable[..., Term], *, rounds: bool = True) -> None:
    @elementwise(f"math.{name}", **spec(operands))
    def meaning(run: Execution, op: Operation, *values: Scalar) -> Scalar:
        return apply(run, op, compute, *values, rounds=rounds)

    MEANINGS[name] = meaning


TO_INTEGRAL = {
    "ceil": Rounding.UP,
    "floor": Rounding.DOWN,
    "trunc": Rounding.TOWARD_ZERO,
    "round": Rounding.NEAREST_AWAY,
    "roundeven": Rounding.NEAREST_EVEN,
}
for name, mode in TO_INTEGRAL.items():
    function(name, "operand", partial(float_round, mode=mode), rounds=False)
for name, unary in library.UNARY.items():
    function(name, "operand", unary)
function("absf", "operand", float_abs, rounds=False)
function("sqrt", "operand", float_sqrt)
function("atan2", "lhs, rhs", library.atan2)
function("powf", "lhs, rhs", library.power)


@elementwise("math.rsqrt", **spec("operand"))
def rsqrt(run: Execution, op: Operation, a: Scalar) -> Scalar:
    run.note("math.rsqrt divides 1 by the rounded square root")
    return apply(run, op, lambda x: float_div(float_constant(1.0, format_of(x)), float_sqrt(x)), a)


@elementwise("math.fma", **spec("a, b, c"))
def fma(run: Execution, op: Operation, a: Scalar, b: Scalar, c: Scalar) -> Scalar:
    if (type := str(element_of(op.type))) not in FORMATS:
        raise Unsupported(f"math.fma on {type}", op.location, type)
    return apply(run, op, float_fma, a, b, c)


@elementwise("math.sincos", **spec("operand", "sin, cos"))
def sincos(run: Execution, op: Operation, a: Scalar) -> list[Scalar]:
    return [apply(run, op, library.UNARY[name], a) for name in ("sin", "cos")]


@elementwise("math.copysign", **spec("lhs, rhs"))
def copysign(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    def compute(size: Term, sign: Term) -> Term:
        negative = ite(is_nan(sign), nan_bits(run, sign) >= 1 << (format_of(sign).width - 1), is_negative(sign))
        return ite(negative, float_neg(float_abs(size)), float_abs(size))

    return apply(run, op, compute, a, b, rounds=False)


@elementwise(
    "math.clampf",
    operands="value, min, max",
    syntax=f"$value to [$min, $max] {FASTMATH} attr-dict : type($value, $min, $max, $result)",
    defaults=NO_FASTMATH,
    types=FLOATS.same,
)
def clampf(run: Execution, op: Operation, value: Scalar, low: Scalar, high: Scalar) -> Scalar:
    """The clamp as MLIR 22 documents and expands it, although that has the bounds the wrong way round."""
    run.note("math.clampf is maximumf(minimumf(value, min), max), as in MLIR 22")
    least, most = (partial(EXTREMES[name], run) for name in ("minimumf", "maximumf"))
    return apply(run, op, lambda x, a, b: most(least(x, a), b), value, low, high, rounds=False)


def fpowi_types(check: TypeCheck, op: Operation) -> None:
    base, exponent = op.operands
    FLOATS.require(check, op.type)
    INTEGERS.require(check, exponent.type)
    check.same(base, op.type, "its base and its result")
    compatible_shapes(check, exponent.type, op.type)


@elementwise(
    "math.fpowi",
    operands="lhs, rhs",
    syntax=f"$lhs, $rhs {FASTMATH} attr-dict : type($lhs, $result), type($rhs)",
    defaults=NO_FASTMATH,
    types=fpowi_types,
)
def fpowi(run: Execution, op: Operation, base: Scalar, exponent: Scalar) -> Scalar:
    return apply(run, op, lambda x: library.power(x, exponent.bits), base).poison_if(exponent.poison)


def is_finite(a: Term) -> Term:
    return ~is_nan(a) & ~is_infinite(a)


def is_normal(a: Term) -> Term:
    format = format_of(a)
    return is_finite(a) & ~float_less(float_abs(a), float_constant(2.0 ** (1 - format.bias), format))


def classification(name: str, holds: Callable[[Term], Term]) -> None:
    @elementwise(
        f"math.{name}",
        operands="operand",
        syntax="$operand attr-dict : type($operand)",
        defaults=NO_FASTMATH,
        infer=booleans_like_operand,
        types=FLOATS.test,
    )
    def meaning(run: Execution, op: Operation, a: Scalar) -> Scalar:
        type = element_of(op.operands[0].type)
        if holds is is_normal and str(type) not in FORMATS:
            raise Unsupported(f"{op.name} on {type}", op.location, str(type))
        value = value_of(a, type)
        return Scalar.of_truth(holds(value), a.poison | broken_promise([value], flags_of(run, op)))


classification("isnan", is_nan)
classification("isinf", is_infinite)
classification("isfinite", is_finite)
classification("isnormal", is_normal)
