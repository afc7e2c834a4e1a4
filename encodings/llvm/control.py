"""Branches, and the ops that end or constrain a run."""

from __future__ import annotations

from verifier.ir import I1, Operation, StringAttr, TypeCheck
from verifier.semantics import Execution, Jumps, Pointer, Scalar, op
from verifier.terms import TRUE

from .. import cf
from .arithmetic import unsupported_attribute
from .memory import misaligned

op("llvm.br", operands="destOperands*", results="", successors="dest(destOperands)", terminator=True)(cf.branch)
op(
    "llvm.cond_br",
    operands="condition, trueOperands*, falseOperands*",
    results="",
    attributes="branch_weights",
    successors="trueDest(trueOperands), falseDest(falseOperands)",
    terminator=True,
    types=cf.conditional_types,
)(cf.conditional)
op(
    "llvm.switch",
    operands="flag, defaultOperands*, caseOperands*",
    results="",
    attributes="case_values, case_operand_segments, branch_weights",
    successors="default(defaultOperands), cases*",
    terminator=True,
    types=cf.switch_types,
)(cf.switch)


@op("llvm.unreachable", results="", terminator=True)
def unreachable(run: Execution, op: Operation) -> Jumps:
    run.undefined_if(TRUE, "llvm.unreachable is reached")
    return Jumps([])


def assume_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.operand("cond"), I1, "the condition and i1")
    check.require(sum(op.ints("op_bundle_sizes")) == len(op.group("bundles")), "needs sizes that fit its bundles")


@op(
    "llvm.intr.assume",
    operands="cond, bundles*",
    results="",
    defaults={"op_bundle_sizes": "array<i32>", "op_bundle_tags": "[]"},
    types=assume_types,
)
def assume(run: Execution, op: Operation, condition: Scalar, bundles: list[Scalar]) -> None:
    run.undefined_if(condition.poison | ~condition.truth, "what llvm.intr.assume states is false")
    tags = [tag.value for tag in op.array("op_bundle_tags", StringAttr)]
    match tags, bundles:
        case [], []:
            pass
        case ["align"], [Pointer() as pointer, bound] if (
            bound.bits.known or 0
        ) > 0 and bound.bits.data.bit_count() == 1:
            broken = pointer.poison | bound.poison | misaligned(run, pointer, bound.bits.data)
            run.undefined_if(broken, f"the address is not aligned to {bound.bits.data} bytes")
        case _:
            raise unsupported_attribute(op, "op_bundle_tags")
