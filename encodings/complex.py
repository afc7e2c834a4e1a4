"""The complex dialect. A number is a struct of its real and imaginary parts.

MLIR's lowerings agree on sums and products, which are exact here. They differ on every other function, in the last
digits and at infinities, NaNs and branch cuts. So the solver knows nothing of those, and a replay trusts its own value
only where the function is smooth.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from verifier.ir import (
    I1,
    ArrayAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    OpaqueType,
    Operation,
    StructType,
    Type,
    TypeCheck,
    holds_floats,
    parse_type,
)
from verifier.semantics import Execution, Scalar, Struct, op, type_model
from verifier.terms import (
    TRUE,
    LibraryFunction,
    Term,
    float_abs,
    float_constant,
    float_less,
    float_neg,
    format_of,
    is_nan,
    signed,
    unsigned,
)

from ._casts import bitcast
from ._elementwise import is_signless
from ._floats import FASTMATH, NO_FASTMATH, binary, compare, either_zero, fastmath, finish, literal, value_of
from .math.library import atan2

LARGEST_OPERAND, LARGEST_RESULT, STEEPEST = 32, 1024, 8  # of a call that a replay trusts
STEP = 2**-10
# These keep a small error small. After any other op on floats, the last digits of a function may decide anything.
_CONTINUOUS = frozenset(
    [f"arith.{name}" for name in ("addf", "subf", "mulf", "negf", "extf", "truncf", "select")] + ["math.absf"]
)
_DISCONTINUOUS = frozenset({"complex.eq", "complex.neq", "complex.bitcast", "func.call_indirect"})


@lru_cache(maxsize=32)
def part_of(type: Type) -> Type | None:
    """The type of both parts, if this is a complex type."""
    return parse_type(type.body) if isinstance(type, OpaqueType) and type.name == "complex" and type.body else None


@type_model("complex")
def parts(type: OpaqueType) -> Type:
    part = part_of(type)
    return type if part is None else StructType((part, part))


def _part(op: Operation) -> Type:
    """For an op whose first operand is complex."""
    if (part := part_of(op.operands[0].type)) is None:
        raise op.malformed(f"needs a complex number, not {op.operands[0].type}")
    return part


def _float_part(check: TypeCheck, type: Type) -> Type:
    if not isinstance(part := part_of(type), FloatType):
        check.fail(f"needs a complex number of floats, not {type}")
    return part


def _same_types(check: TypeCheck, op: Operation) -> None:
    _float_part(check, op.type)
    check.same(op.operands, [op.type] * len(op.operands), "its operands and its result")


def _real_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.type, _float_part(check, op.operands[0].type), "its result and its operand's parts")


_FLAGGED = f"{FASTMATH} attr-dict :"
UNARY: dict[str, Any] = {
    "operands": "complex",
    "syntax": f"$complex {_FLAGGED} type($complex, $result)",
    "defaults": NO_FASTMATH,
    "types": _same_types,
}
BINARY: dict[str, Any] = UNARY | {"operands": "lhs, rhs", "syntax": f"$lhs, $rhs {_FLAGGED} type($lhs, $rhs, $result)"}
TO_REAL: dict[str, Any] = UNARY | {
    "syntax": f"$complex {_FLAGGED} type($complex)",
    "infer": _part,
    "types": _real_types,
}


def _constant_types(check: TypeCheck, op: Operation) -> None:
    values, part = op.attr("value", ArrayAttr).values, part_of(op.type)
    fit = [isinstance(value, FloatAttr | IntegerAttr) and value.type == part for value in values]
    check.require(fit == [True, True], f"needs two numbers, of the type of the parts of {op.type}")


@op("complex.constant", syntax="$value attr-dict : type($result)", types=_constant_types)
def constant(run: Execution, op: Operation) -> Struct:
    values = op.attr("value", ArrayAttr).values
    return Struct(literal(run, value) for value in values if isinstance(value, FloatAttr | IntegerAttr))


def _create_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.operands, [_float_part(check, op.type)] * 2, "its operands and its result's parts")


@op(
    "complex.create",
    operands="real, imaginary",
    syntax="$real, $imaginary attr-dict : type($result)",
    types=_create_types,
)
def create(run: Execution, op: Operation, real: Scalar, imaginary: Scalar) -> Struct:
    return Struct([real, imaginary])


def _moved(run: Execution, op: Operation, part: Scalar, *, negated: bool = False) -> Scalar:
    """One part of the operand, as the op's flags leave it."""
    if not (negated or fastmath(op)):
        return part
    x = value_of(part, _part(op))
    return finish(run, float_neg(x) if negated else x, [x], _part(op), fastmath(op), rounds=False).poison_if(
        part.poison
    )


@op("complex.re", **TO_REAL)
def re(run: Execution, op: Operation, z: Struct) -> Scalar:
    return _moved(run, op, z.fields[0])


@op("complex.im", **TO_REAL)
def im(run: Execution, op: Operation, z: Struct) -> Scalar:
    return _moved(run, op, z.fields[1])


@op("complex.neg", **UNARY)
def neg(run: Execution, op: Operation, z: Struct) -> Scalar:
    return z.map(partial(_moved, run, op, negated=True))


@op("complex.conj", **UNARY)
def conj(run: Execution, op: Operation, z: Struct) -> Struct:
    return Struct([_moved(run, op, z.fields[0]), _moved(run, op, z.fields[1], negated=True)])


def _by_parts(name: str, run: Execution, op: Operation, z: Struct, w: Struct) -> Struct:
    return Struct(binary(run, name, a, b, _part(op), fastmath(op)) for a, b in zip(z.fields, w.fields, strict=True))


@op("complex.add", **BINARY)
def add(run: Execution, op: Operation, z: Struct, w: Struct) -> Struct:
    return _by_parts("addf", run, op, z, w)


@op("complex.sub", **BINARY)
def sub(run: Execution, op: Operation, z: Struct, w: Struct) -> Struct:
    return _by_parts("subf", run, op, z, w)


@op("complex.mul", **BINARY)
def mul(run: Execution, op: Operation, z: Struct, w: Struct) -> Struct:
    (a, b), (c, d), step = z.fields, w.fields, partial(binary, run, type=_part(op), flags=fastmath(op))
    real = step("subf", step("mulf", a, c), step("mulf", b, d))
    imaginary = step("addf", step("mulf", b, c), step("mulf", a, d))
    run.note("complex.mul rounds each step of (ac - bd, bc + ad), and recovers no infinity from NaNs")
    lost = is_nan(value_of(real, _part(op))) & is_nan(value_of(imaginary, _part(op)))
    run.approximate_if(lost, "some lowerings of complex.mul recover an infinity where both parts are NaN")
    return Struct([real, imaginary])


def _comparison_types(check: TypeCheck, op: Operation) -> None:
    _float_part(check, op.operands[0].type)
    check.same([op.operands[1], op.type], [op.operands[0], I1], "its operands, and its result and i1")


COMPARISON: dict[str, Any] = {
    "operands": "lhs, rhs",
    "syntax": "$lhs, $rhs attr-dict : type($lhs, $rhs)",
    "infer": I1,
    "types": _comparison_types,
}


@op("complex.eq", **COMPARISON)
def eq(run: Execution, op: Operation, z: Struct, w: Struct) -> Scalar:
    real, imaginary = (compare("oeq", a, b, _part(op)) for a, b in zip(z.fields, w.fields, strict=True))
    return Scalar.of_truth(real.truth & imaginary.truth, z.poison | w.poison)


@op("complex.neq", **COMPARISON)
def neq(run: Execution, op: Operation, z: Struct, w: Struct) -> Scalar:
    equal = eq(run, op, z, w)
    return Scalar.of_truth(~equal.truth, equal.poison)


def _bitcast_types(check: TypeCheck, op: Operation) -> None:
    if op.operands[0].type == op.type:
        return
    pair, whole = (op.type, op.operands[0].type) if part_of(op.type) else (op.operands[0].type, op.type)
    part = part_of(pair)
    if not (isinstance(part, IntegerType | FloatType) and isinstance(whole, IntegerType | FloatType)):
        check.fail("needs a complex number on one side, and an integer or a float on the other")
    check.require(whole.width == 2 * part.width, "needs types of one width")


@op(
    "complex.bitcast",
    operands="operand",
    syntax="$operand attr-dict : type($operand) to type($result)",
    types=_bitcast_types,
)
def bitcast_(run: Execution, op: Operation, value: Scalar) -> Scalar:
    source, target = op.operands[0].type, op.type
    if source == target:
        return value
    run.note("complex.bitcast has the real part in the low bits")
    run.approximate_if(TRUE, "MLIR does not say in which bits complex.bitcast has the real part")
    part = part_of(source) or part_of(target)
    assert part is not None
    width = run.width(part)
    half, whole = IntegerType(width), IntegerType(2 * width)
    if isinstance(value, Struct):
        low, high = (bitcast(run, each, part, half).bits for each in value.fields)
        return bitcast(run, Scalar(high * (1 << width) + unsigned(low, width), value.poison), whole, target)
    bits = bitcast(run, value, source, whole).bits
    halves = signed(bits, width), bits // (1 << width)
    return Struct(bitcast(run, Scalar(each, value.poison), half, part) for each in halves)


# Library functions


def _evaluated(function: Callable[..., complex], *parts: float) -> complex:
    """The parts of each complex operand come in turn, and then an integer exponent if there is one."""
    numbers = [*map(complex, parts[::2], parts[1::2]), *parts[len(parts) // 2 * 2 :]]
    try:
        return complex(function(*numbers))
    except (ArithmeticError, ValueError):
        return complex(math.nan, math.nan)


def _slope(function: Callable[..., complex], *parts: float) -> float:
    """How fast the function changes beside this point, relative to its size. Large at a pole or a branch cut."""
    value = _evaluated(function, *parts)
    if (
        not all(abs(part) <= LARGEST_OPERAND for part in parts)
        or not math.hypot(value.real, value.imag) <= LARGEST_RESULT
    ):
        return math.inf
    moves = [(at, step) for at, part in enumerate(parts) if isinstance(part, float) for step in (STEP, -STEP)]
    changes = [_evaluated(function, *parts[:at], parts[at] + step, *parts[at + 1 :]) - value for at, step in moves]
    sizes = [math.hypot(change.real, change.imag) for change in changes]
    return max(sizes) / STEP / max(abs(value), 1) if all(map(math.isfinite, sizes)) else math.inf


@lru_cache(maxsize=8)
def _may_magnify_errors(function: Operation) -> bool:
    return any(
        op.name in _DISCONTINUOUS
        or op.name.endswith(".call")
        or (op.name.startswith(("arith.", "math.")) and op.name not in _CONTINUOUS)
        for op in function.walk()
        if any(holds_floats(operand.type) for operand in op.operands)
    )


def _operands(run: Execution, op: Operation, numbers: Sequence[Struct]) -> list[Term]:
    given = [value_of(part, _part(op)) for number in numbers for part in number.fields]
    return [either_zero(run, part, fastmath(op), "", given) for part in given]


def _finished(
    run: Execution, op: Operation, result: Term, operands: Sequence[Term], values: Sequence[Scalar]
) -> Scalar:
    floats = [operand for operand in operands if operand.sort is result.sort]
    finished = finish(run, result, floats, _part(op), fastmath(op))
    for value in values:
        finished = finished.poison_if(value.poison)
    return finished


def library(name: str, compute: Callable[..., complex], spec: dict[str, Any]) -> None:
    """An op that each lowering computes in its own way."""
    real = LibraryFunction(f"complex.{name}.re", lambda *parts: _evaluated(compute, *parts[:-1]).real)
    imaginary = LibraryFunction(f"complex.{name}.im", lambda *parts: _evaluated(compute, *parts[:-1]).imag)
    slope = LibraryFunction(f"complex.{name}.slope", partial(_slope, compute))

    @op(f"complex.{name}", **spec)
    def meaning(run: Execution, op: Operation, *values: Scalar) -> Scalar:
        operands = _operands(run, op, [value for value in values if isinstance(value, Struct)])
        operands += [value.bits for value in values if not isinstance(value, Struct)]
        is_precise = str(_part(op)) in ("f32", "f64") and not any(_may_magnify_errors(f.op) for f in run.calls)
        is_smooth = float_less(slope(*operands), float_constant(STEEPEST, format_of(operands[0])))
        run.approximate_if(~(is_smooth & is_precise), f"the lowerings of {op.name} may differ on these operands")
        # As an argument, this keeps a proof from taking our value on constants for that of every lowering.
        lowering = run.env.unknown("the lowering of complex functions", low=0, high=1, usual=0)()
        if spec is TO_REAL:  # no modulus depends on a sign
            return _finished(run, op, real(*map(float_abs, operands), lowering), operands, values)
        return Struct(_finished(run, op, part(*operands, lowering), operands, values) for part in (real, imaginary))


def _powi_types(check: TypeCheck, op: Operation) -> None:
    _float_part(check, op.type)
    check.same(op.operands[0], op.type, "its base and its result")
    check.require(is_signless(op.operands[1].type), "needs a signless integer as its exponent")


POWI = BINARY | {"syntax": f"$lhs, $rhs {_FLAGGED} type($lhs, $result), type($rhs)", "types": _powi_types}

for _name in ("exp", "log", "sqrt", "sin", "cos", "tan", "tanh"):
    library(_name, getattr(cmath, _name), UNARY)
library("expm1", lambda z: cmath.exp(z) - 1, UNARY)
library("log1p", lambda z: cmath.log(1 + z), UNARY)
library("rsqrt", lambda z: 1 / cmath.sqrt(z), UNARY)
library("sign", lambda z: z and z / abs(z), UNARY)
library("abs", abs, TO_REAL)
library("div", lambda z, w: z / w, BINARY)
library("pow", pow, BINARY)
library("powi", pow, POWI)
library("atan2", lambda y, x: -1j * cmath.log((x + 1j * y) / cmath.sqrt(x * x + y * y)), BINARY)


@op("complex.angle", **TO_REAL)
def angle(run: Execution, op: Operation, z: Struct) -> Scalar:
    real, imaginary = _operands(run, op, [z])
    return _finished(run, op, atan2(imaginary, real), [imaginary, real], [z])
