"""Integer instructions, casts, comparisons and `select`. Each builds the terms that its counterpart in arith does."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import (
    I1,
    FloatType,
    IntegerType,
    Operation,
    Type,
    TypeCheck,
    TypeRule,
    VectorType,
    element_of,
)
from verifier.semantics import Execution, Pointer, Scalar, Tensor, Value, op
from verifier.terms import bit_and, integer

from .._casts import bitcast, convert
from .._elementwise import FIXED_INTEGERS, FLOATS, Elements, cast_types, elementwise, is_signless, with_element
from .._integers import BINARY, PREDICATES, Flags, compare, wrapped
from ..arith.values import select_
from ..vector.shapes import regrouped_bits
from .types import is_pointer, require_lanes, require_memory, require_same

NO_OVERFLOW = {"overflowFlags": "0 : i32"}
NO_FASTMATH = {"fastmathFlags": "#llvm.fastmath<none>"}
COMPARABLE = Elements("integers or pointers", lambda type: is_signless(type) or is_pointer(type))


def on_lanes(rule: TypeRule) -> TypeRule:
    """A type rule of arith, for the types that LLVM has."""

    def narrower(check: TypeCheck, op: Operation) -> None:
        require_lanes(check, *(value.type for value in (*op.operands, *op.results)))
        rule(check, op)

    return narrower


def all_alike(elements: Elements) -> TypeRule:
    def rule(check: TypeCheck, op: Operation) -> None:
        elements.require(check, op.type)
        check.same(op.operands, [op.type] * len(op.operands), "its operands and its result")

    return on_lanes(rule)


def unsupported_attribute(op: Operation, name: str) -> Unsupported:
    message = f"{op.name} with {name} = {op.attributes[name]} has no encoding"
    return Unsupported(message, op.location, f"{op.name} {{{name}}}")


def require_defaults(run: Execution, op: Operation, *names: str) -> None:
    """Refuses these attributes unless they say nothing."""
    spec = run.env.dialects.spec(op.name)
    assert spec is not None
    for name in names:
        if op.attributes[name] != spec.default_attributes[name]:
            raise unsupported_attribute(op, name)


def bit_flags(op: Operation, name: str, *flags: str) -> Flags:
    """Those that an integer attribute sets, named from its lowest bit up."""
    bits = op.int(name) if op.has(name) else 0
    if bits >> len(flags):
        raise unsupported_attribute(op, name)
    return frozenset(flag for at, flag in enumerate(flags) if bits >> at & 1)


def promises(op: Operation) -> Flags:
    flags = bit_flags(op, "overflowFlags", "nsw", "nuw")
    return flags | {"exact"} if op.has("isExact") else flags


def binary(name: str, counterpart: str, **spec: Any) -> None:
    @elementwise(f"llvm.{name}", operands="lhs, rhs", types=all_alike(FIXED_INTEGERS), **spec)
    def meaning(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
        result = BINARY[counterpart](run, a, b, run.width(element_of(op.type)), promises(op))
        return result.poison_if(bit_and(a.bits, b.bits) != 0) if op.has("isDisjoint") else result


for name in ("add", "sub", "mul", "shl"):
    binary(name, f"{name}i", defaults=NO_OVERFLOW, properties="overflowFlags")
for name, counterpart in {"sdiv": "divsi", "udiv": "divui", "ashr": "shrsi", "lshr": "shrui"}.items():
    binary(name, counterpart, units="isExact")
for name, counterpart in {"srem": "remsi", "urem": "remui", "and": "andi", "xor": "xori"}.items():
    binary(name, counterpart)
binary("or", "ori", units="isDisjoint")
for name in ("smin", "smax", "umin", "umax"):
    binary(f"intr.{name}", f"{name[1:]}{name[0]}i")


def icmp_types(check: TypeCheck, op: Operation) -> None:
    COMPARABLE.test(check, op)
    check.require(0 <= op.int("predicate") < len(PREDICATES), "has an unknown predicate")


@elementwise("llvm.icmp", operands="lhs, rhs", attributes="predicate", types=on_lanes(icmp_types))
def icmp(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    predicate, type = PREDICATES[op.int("predicate")], op.operands[0].type
    if not is_pointer(element_of(type)):
        return compare(predicate, a, b)
    require_memory(run, type)
    assert isinstance(a, Pointer) and isinstance(b, Pointer)
    if predicate in ("eq", "ne"):
        return compare(predicate, run.memory.pointers.equal(a, b), Scalar(integer(-1)))
    return compare(f"s{predicate[1:]}", run.memory.pointers.distance(a, b), Scalar(integer(0)))


def select_types(check: TypeCheck, op: Operation) -> None:
    condition, *arms = op.operands
    for arm in arms:
        require_same(check, arm.type, op.type, "its arms and its result")
    check.same(element_of(condition.type), I1, "its condition and i1")


@op("llvm.select", operands="condition, trueValue, falseValue", defaults=NO_FASTMATH, types=select_types)
def select(run: Execution, op: Operation, condition: Scalar | Tensor, then: Value, otherwise: Value) -> Value:
    require_defaults(run, op, "fastmathFlags")
    if op.operands[0].type not in (I1, with_element(op.type, I1)):
        raise op.malformed("needs a lane of its condition for each of its result")
    return select_(run, op, condition, then, otherwise)


def conversion(
    name: str,
    source: Elements,
    target: Elements,
    widths: Callable[[int, int], bool] | None = None,
    *,
    is_signed: bool = True,
    units: str = "",
) -> None:
    @elementwise(f"llvm.{name}", operands="arg", units=units, types=on_lanes(cast_types(source, target, widths)))
    def meaning(run: Execution, op: Operation, a: Scalar) -> Scalar:
        result = convert(run, a, element_of(op.operands[0].type), element_of(op.type), is_signed=is_signed)
        return result.poison_if(a.bits < 0) if op.has("nonNeg") else result


conversion("sext", FIXED_INTEGERS, FIXED_INTEGERS, operator.lt)
conversion("zext", FIXED_INTEGERS, FIXED_INTEGERS, operator.lt, is_signed=False, units="nonNeg")
conversion("sitofp", FIXED_INTEGERS, FLOATS)
conversion("uitofp", FIXED_INTEGERS, FLOATS, is_signed=False, units="nonNeg")
conversion("fptosi", FLOATS, FIXED_INTEGERS)
conversion("fptoui", FLOATS, FIXED_INTEGERS, is_signed=False)
conversion("fpext", FLOATS, FLOATS, operator.lt)
conversion("fptrunc", FLOATS, FLOATS, operator.gt)


@elementwise(
    "llvm.trunc",
    operands="arg",
    defaults=NO_OVERFLOW,
    properties="overflowFlags",
    types=on_lanes(cast_types(FIXED_INTEGERS, FIXED_INTEGERS, operator.gt)),
)
def trunc(run: Execution, op: Operation, a: Scalar) -> Scalar:
    source, target = (run.width(element_of(value.type)) for value in (op.operands[0], op.results[0]))
    return wrapped(lambda x: x, [a.bits], source, target, promises(op)).poison_if(a.poison)


def _size(type: Type) -> tuple[int, bool] | None:
    """In bits, with whether it is scalable. None unless it is made of numbers."""
    if not isinstance(element := element_of(type), IntegerType | FloatType):
        return None
    return (
        (type.shape[0] * element.width, bool(type.scalable)) if isinstance(type, VectorType) else (element.width, False)
    )


@op("llvm.bitcast", operands="arg", types=on_lanes(lambda check, op: None))
def bitcast_(run: Execution, op: Operation, value: Scalar | Tensor) -> Value:
    old, new = op.operands[0].type, op.type
    if old == new:
        return value
    if _size(old) is None or _size(old) != _size(new):
        raise Unsupported(f"a bitcast from {old} to {new}", subject=op.name)
    if isinstance(value, Scalar) and not isinstance(new, VectorType):
        return bitcast(run, value, old, new)
    lanes = value if isinstance(value, Tensor) else Tensor.splat([1], value)
    shape = run.shape(new) if isinstance(new, VectorType) else (integer(1),)
    result = regrouped_bits(run, lanes, element_of(old), element_of(new), shape)
    return result if isinstance(new, VectorType) else result.at([0])
