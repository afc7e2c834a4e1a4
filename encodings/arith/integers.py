"""Integer arithmetic and comparison."""

from __future__ import annotations

from typing import Any

from verifier.ir import I1, Operation, TypeCheck, element_of
from verifier.semantics import Execution, Scalar
from verifier.terms import Term, signed, unsigned

from .._elementwise import INTEGERS, booleans_like_operand, compatible_shapes, elementwise
from .._integers import BINARY, PREDICATES, Flags, compare

OVERFLOW = "(overflow angled($overflowFlags, #arith.overflow))?"
NO_OVERFLOW = {"overflowFlags": "#arith.overflow<none>"}


def promises(op: Operation) -> Flags:
    flags = op.flags("overflowFlags")
    if not flags <= {"nsw", "nuw"}:
        raise op.malformed("takes only nsw and nuw as overflow flags")
    return flags | {"exact"} if op.has("isExact") else flags


def binary(name: str, flags: str = "", **spec: Any) -> None:
    syntax = f"$lhs, $rhs {flags} attr-dict : type($lhs, $rhs, $result)"

    @elementwise(f"arith.{name}", operands="lhs, rhs", syntax=syntax, types=INTEGERS.same, **spec)
    def meaning(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
        return BINARY[name](run, a, b, run.width(element_of(op.type)), promises(op))


for name in ("addi", "subi", "muli", "shli"):
    binary(name, OVERFLOW, defaults=NO_OVERFLOW)
for name in ("divsi", "divui", "shrsi", "shrui"):
    binary(name, "(exact unit($isExact))?")
for name in ("floordivsi", "remsi", "remui"):
    binary(name, speculatable=True)
for name in ("ceildivsi", "ceildivui", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"):
    binary(name)


def carry_types(check: TypeCheck, op: Operation) -> None:
    INTEGERS.require(check, op.type)
    check.same(op.operands, [op.type, op.type], "its operands and its sum")
    check.same(element_of(op.results[1].type), I1, "its overflow and the type i1")
    compatible_shapes(check, op.results[1].type, op.type)


@elementwise(
    "arith.addui_extended",
    operands="lhs, rhs",
    results="sum, overflow",
    syntax="$lhs, $rhs attr-dict : type($lhs, $rhs, $sum), type($overflow)",
    types=carry_types,
)
def addui_extended(run: Execution, op: Operation, a: Scalar, b: Scalar) -> list[Scalar]:
    width, poison = run.width(element_of(op.type)), a.poison | b.poison
    total = unsigned(a.bits, width) + unsigned(b.bits, width)
    return [Scalar(signed(total, width), poison), Scalar.of_truth(total >= 1 << width, poison)]


def extended_types(check: TypeCheck, op: Operation) -> None:
    INTEGERS.same(check, op)
    check.same(op.operands[1], op.type, "its operands and results")


EXTENDED: dict[str, Any] = {
    "operands": "lhs, rhs",
    "results": "low, high",
    "syntax": "$lhs, $rhs attr-dict : type($lhs, $rhs, $low, $high)",
    "types": extended_types,
}


def halves(product: Term, width: int, poison: Term) -> list[Scalar]:
    return [Scalar(signed(half, width), poison) for half in (product, product // (1 << width))]


@elementwise("arith.mulsi_extended", **EXTENDED)
def mulsi_extended(run: Execution, op: Operation, a: Scalar, b: Scalar) -> list[Scalar]:
    return halves(a.bits * b.bits, run.width(element_of(op.type)), a.poison | b.poison)


@elementwise("arith.mului_extended", **EXTENDED)
def mului_extended(run: Execution, op: Operation, a: Scalar, b: Scalar) -> list[Scalar]:
    width = run.width(element_of(op.type))
    return halves(unsigned(a.bits, width) * unsigned(b.bits, width), width, a.poison | b.poison)


def cmpi_types(check: TypeCheck, op: Operation) -> None:
    INTEGERS.test(check, op)
    check.require(0 <= op.int("predicate") < len(PREDICATES), "has an unknown predicate")


@elementwise(
    "arith.cmpi",
    operands="lhs, rhs",
    syntax=f"enum($predicate, {' '.join(PREDICATES)}), $lhs, $rhs attr-dict : type($lhs, $rhs)",
    infer=booleans_like_operand,
    types=cmpi_types,
)
def cmpi(run: Execution, op: Operation, a: Scalar, b: Scalar) -> Scalar:
    return compare(PREDICATES[op.int("predicate")], a, b)
