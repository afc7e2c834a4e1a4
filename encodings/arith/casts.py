"""The casts of the arith dialect: between integers, `index` and floats, and with a scale."""

from __future__ import annotations

import operator
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import INDEX, FloatType, MemRefType, Operation, Type, TypeCheck, TypeRule, UnrankedType, element_of
from verifier.semantics import Execution, MemRef, Scalar, select_scalar
from verifier.terms import Rounding, Term, float_abs, float_neg

from .._casts import bitcast, convert
from .._elementwise import (
    FIXED_INTEGERS,
    FLOATS,
    INTEGERS,
    Elements,
    cast_types,
    compatible_shapes,
    elementwise,
    is_container,
    is_signless,
)
from .._floats import FASTMATH, binary, broken_promise, finish, flags_of, rounded_to, value_of
from .._integers import Flags, wrapped
from .integers import NO_OVERFLOW, OVERFLOW, promises

TYPES = "attr-dict : type($in) to type($result)"
ROUNDINGS = {
    "to_nearest_even": Rounding.NEAREST_EVEN,
    "downward": Rounding.DOWN,
    "upward": Rounding.UP,
    "toward_zero": Rounding.TOWARD_ZERO,
    "to_nearest_away": Rounding.NEAREST_AWAY,
}
ROUNDING = f"(enum($roundingmode, {' '.join(ROUNDINGS)}, i32))?"
SCALE = FloatType("f8E8M0FNU", 8)
NUMBERS = Elements("signless integers or floats", lambda type: is_signless(type) or isinstance(type, FloatType))


def ends(op: Operation, operand: Scalar | MemRef) -> tuple[Type, Type]:
    """The element types that a cast goes from and to."""
    if isinstance(operand, MemRef):
        raise Unsupported(f"{op.name} of a memref", op.location, f"{op.name} of a memref")
    return element_of(op.operands[0].type), element_of(op.type)


def or_memrefs(rule: TypeRule) -> TypeRule:
    """A type rule that also admits a cast from one memref to another."""

    def either(check: TypeCheck, op: Operation) -> None:
        types = op.operands[0].type, op.type
        if not all(isinstance(t, MemRefType) or (isinstance(t, UnrankedType) and t.kind == "memref") for t in types):
            rule(check, op)

    return either


def index_cast_types(check: TypeCheck, op: Operation) -> None:
    cast_types(INTEGERS, INTEGERS)(check, op)
    source, target = element_of(op.operands[0].type), element_of(op.type)
    check.require((source == INDEX) != (target == INDEX), f"cannot cast {source} to {target}")


def conversion(name: str, types: TypeRule, *, is_signed: bool) -> None:
    """Register a cast that converts a value, reading or giving integers as signed or as unsigned."""
    flag = "(nneg unit($nonNeg))?" if name in ("extui", "uitofp", "index_castui") else ""  # newer than MLIR 22

    @elementwise(f"arith.{name}", operands="in", syntax=f"$in {flag} {TYPES}", properties="nonNeg", types=types)
    def meaning(run: Execution, op: Operation, a: Scalar) -> Scalar:
        result = convert(run, a, *ends(op, a), is_signed=is_signed)
        return result.poison_if(a.bits < 0) if op.has("nonNeg") else result


conversion("extsi", cast_types(FIXED_INTEGERS, FIXED_INTEGERS, operator.lt), is_signed=True)
conversion("extui", cast_types(FIXED_INTEGERS, FIXED_INTEGERS, operator.lt), is_signed=False)
conversion("sitofp", cast_types(FIXED_INTEGERS, FLOATS), is_signed=True)
conversion("uitofp", cast_types(FIXED_INTEGERS, FLOATS), is_signed=False)
conversion("fptosi", cast_types(FLOATS, FIXED_INTEGERS), is_signed=True)
conversion("fptoui", cast_types(FLOATS, FIXED_INTEGERS), is_signed=False)
conversion("index_cast", or_memrefs(index_cast_types), is_signed=True)
conversion("index_castui", or_memrefs(index_cast_types), is_signed=False)


@elementwise(
    "arith.trunci",
    operands="in",
    syntax=f"$in {OVERFLOW} {TYPES}",
    defaults=NO_OVERFLOW,
    types=cast_types(FIXED_INTEGERS, FIXED_INTEGERS, operator.gt),
)
def trunci(run: Execution, op: Operation, a: Scalar) -> Scalar:
    source, target = map(run.width, ends(op, a))
    return wrapped(lambda x: x, [a.bits], source, target, promises(op)).poison_if(a.poison)


@elementwise(
    "arith.bitcast", operands="in", syntax=f"$in {TYPES}", types=or_memrefs(cast_types(NUMBERS, NUMBERS, operator.eq))
)
def bitcast_(run: Execution, op: Operation, a: Scalar) -> Scalar:
    return bitcast(run, a, *ends(op, a))


def narrowing_types(check: TypeCheck, op: Operation) -> None:
    cast_types(FLOATS, FLOATS, operator.gt)(check, op)
    check.require(not op.has("roundingmode") or 0 <= op.int("roundingmode") < len(ROUNDINGS), "has an unknown rounding")


widening_types = cast_types(FLOATS, FLOATS, operator.lt)


def resized(
    run: Execution, a: Scalar, source: Type, target: Type, flags: Flags, mode: Rounding | None = None
) -> Scalar:
    """A float converted to a wider or narrower float type."""
    value = value_of(a, source)
    result = rounded_to(value, target, mode or Rounding.NEAREST_EVEN)
    if target == SCALE and mode is None:
        # MLIR's documents round to the nearest scale, and its lowering keeps the exponent's bits.
        down = rounded_to(value, target, Rounding.TOWARD_ZERO)
        result = select_scalar(run.choose("rounding to a scale", value), down, result)
    # A cast that undoes a widening folds to the narrow value. An earlier cast that gave that one gains no `contract`.
    undoes = (narrow := _unconverted(value)) is not None and narrow.sort is result.bits.sort
    if kept := flags - {"contract"} if undoes else flags:
        result = finish(run, value_of(result, target), [], target, kept).poison_if(result.poison)
    if (
        "contract" in flags
        and (original := before_contracted_cast(value)) is not None
        and original.sort is result.bits.sort
    ):
        result = select_scalar(run.choose("contracting two casts", original), Scalar(original, result.poison), result)
    return result.poison_if(a.poison | broken_promise([value], flags))


def before_contracted_cast(value: Term) -> Term | None:
    """The operand of the `contract` cast that gave this value. A cast back with `contract` may be dropped with it."""
    if value.op == "fastmath" and "contract" in value.data.flags and len(value.args) == 1:
        return _unconverted(value.args[0])
    return None


def _unconverted(cast: Term) -> Term | None:
    """A cast is moved inside the ops that only change a sign."""
    if cast.op in ("float_neg", "float_abs") and (inner := _unconverted(cast.args[0])) is not None:
        return float_neg(inner) if cast.op == "float_neg" else float_abs(inner)
    return cast.args[0] if cast.op == "float_convert" else None


def rounding(op: Operation) -> Rounding | None:
    return list(ROUNDINGS.values())[op.int("roundingmode")] if op.has("roundingmode") else None


@elementwise("arith.extf", operands="in", syntax=f"$in {FASTMATH} {TYPES}", types=widening_types)
@elementwise("arith.truncf", operands="in", syntax=f"$in {ROUNDING} {FASTMATH} {TYPES}", types=narrowing_types)
def resize_float(run: Execution, op: Operation, a: Scalar) -> Scalar:
    return resized(run, a, *ends(op, a), flags_of(run, op), rounding(op))


def scaling(flags: str, rule: TypeRule) -> dict[str, Any]:
    """The operands, syntax and type rule of a scaling cast."""

    def types(check: TypeCheck, op: Operation) -> None:
        rule(check, op)
        FLOATS.require(check, scale := op.operand("scale").type)
        if is_container(scale):
            compatible_shapes(check, scale, op.type)

    syntax = f"$in, $scale {flags} attr-dict : type($in), type($scale) to type($result)"
    return {"operands": "in, scale", "syntax": syntax, "types": types}


def factor(run: Execution, op: Operation, scale: Scalar, type: Type) -> Scalar:
    """The scale as a power of two of this type."""
    given, flags = element_of(op.operand("scale").type), flags_of(run, op)
    return resized(run, scale if given == SCALE else resized(run, scale, given, SCALE, flags), SCALE, type, flags)


@elementwise("arith.scaling_extf", **scaling(FASTMATH, widening_types))
def scaling_extf(run: Execution, op: Operation, a: Scalar, scale: Scalar) -> Scalar:
    (source, target), flags = ends(op, a), flags_of(run, op)
    return binary(run, "mulf", resized(run, a, source, target, flags), factor(run, op, scale, target), target, flags)


@elementwise("arith.scaling_truncf", **scaling(f"{ROUNDING} {FASTMATH}", narrowing_types))
def scaling_truncf(run: Execution, op: Operation, a: Scalar, scale: Scalar) -> Scalar:
    (source, target), flags = ends(op, a), flags_of(run, op)
    scaled = binary(run, "divf", a, factor(run, op, scale, source), source, flags)
    return resized(run, scaled, source, target, flags, rounding(op))
