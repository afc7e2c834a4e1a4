"""The cf dialect: branches between blocks, and assertions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from verifier.ir import (
    I1,
    I32,
    DenseArray,
    DenseElements,
    IntegerAttr,
    IntegerType,
    Operation,
    OpParser,
    TypeCheck,
    VectorType,
)
from verifier.semantics import Execution, Jump, Jumps, Scalar, Value, op
from verifier.terms import TRUE, integer

T = TypeVar("T")


@op("cf.br", operands="destOperands*", results="", successors="dest(destOperands)", terminator=True,
    syntax="$dest attr-dict")  # fmt: skip
def branch(run: Execution, op: Operation, values: list[Value]) -> Jumps:
    return Jumps([Jump(TRUE, op.successors[0], values)])


def conditional_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.operand("condition"), I1, "the condition and i1")
    if op.has("branch_weights") and (weights := op.ints("branch_weights")):
        check.require(len(weights) == 2 and any(weights), "needs a weight for each successor, and not all zero")


@op(
    "cf.cond_br",
    operands="condition, trueOperands*, falseOperands*",
    results="",
    successors="trueDest(trueOperands), falseDest(falseOperands)",
    terminator=True,
    syntax="$condition (weights `(` ints($branch_weights, i32) `)`)? , $trueDest, $falseDest attr-dict",
    types=conditional_types,
)
def conditional(run: Execution, op: Operation, condition: Scalar, then: list[Value], otherwise: list[Value]) -> Jumps:
    taken = run.decided(condition) != 0
    return Jumps([Jump(taken, op.successors[0], then), Jump(~taken, op.successors[1], otherwise)])


def switch_syntax(p: OpParser) -> None:
    flag = p.operand("flag")
    p.expect(":")
    type = p.type()
    p.typed(flag, type)
    p.expect(",", "[", "default", ":")
    p.successor("defaultOperands")
    cases, sizes = [], list[int]()
    while p.accept(","):
        cases.append(IntegerAttr(p.integer(), type))
        p.expect(":")
        p.successor("caseOperands")
        sizes.append(len(p.draft.operands.get("caseOperands", ())) - sum(sizes))
    p.expect("]")
    p.op.attributes["case_operand_segments"] = DenseArray(tuple(sizes), I32)
    if cases:
        p.op.attributes["case_values"] = DenseElements(tuple(cases), VectorType((len(cases),), type))
    p.attr_dict()


def case_values(op: Operation) -> tuple[int, ...]:
    return op.ints("case_values") if op.has("case_values") else ()


def by_case(op: Operation, operands: Sequence[T]) -> list[list[T]]:
    rest = iter(operands)
    return [list(islice(rest, size)) for size in op.ints("case_operand_segments")]


def switch_types(check: TypeCheck, op: Operation) -> None:
    flag = check.expect(op.operand("flag"), IntegerType, "the flag")
    sizes, operands = op.ints("case_operand_segments"), op.group("caseOperands")
    check.require(len(case_values(op)) == len(sizes) == len(op.successors) - 1, "needs a value for each case")
    check.require(min(sizes, default=0) >= 0 and sum(sizes) == len(operands), "needs segments that fit its operands")
    if op.has("case_values"):
        check.same(flag, op.attr("case_values", DenseElements).type.element, "the flag and the cases")
    for block, values in zip(op.successors[1:], by_case(op, operands), strict=True):
        check.branch(block, values)


@op(
    "cf.switch",
    operands="flag, defaultOperands*, caseOperands*",
    results="",
    attributes="case_values, case_operand_segments",
    successors="default(defaultOperands), cases*",
    terminator=True,
    syntax=switch_syntax,
    types=switch_types,
)
def switch(run: Execution, op: Operation, flag: Scalar, default: list[Value], operands: list[Value]) -> Jumps:
    bits, ways, unmatched = run.decided(flag, "the flag"), [], TRUE
    for case, block, values in zip(case_values(op), op.successors[1:], by_case(op, operands), strict=True):
        matches = bits == run.wrap(integer(case), op.operand("flag").type)
        ways.append(Jump(unmatched & matches, block, values))
        unmatched &= ~matches
    return Jumps([*ways, Jump(unmatched, op.successors[0], default)])


def assert_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.operand("arg"), I1, "the condition and i1")
    op.string("msg")


@op("cf.assert", operands="arg", results="", syntax="$arg, string($msg) attr-dict", types=assert_types)
def assert_(run: Execution, op: Operation, condition: Scalar) -> None:
    run.abort_if(run.decided(condition) == 0, f"cf.assert {op.attributes['msg']}")
