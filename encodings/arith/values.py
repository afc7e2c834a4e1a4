"""Constants and `select`, which serve every type."""

from __future__ import annotations

from dataclasses import replace

from verifier.ir import (
    I1,
    Attribute,
    DenseElements,
    ElidedElements,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    OpParser,
    SparseElements,
    SymbolicAttr,
    TypeCheck,
    VectorType,
)
from verifier.semantics import Execution, MemRef, Scalar, Tensor, Value, op, same_index, select, select_scalar
from verifier.terms import FALSE

from .._constants import constant_value
from .._elementwise import each_element, is_container, with_element


def constant_types(check: TypeCheck, op: Operation) -> None:
    value = op.attr("value", Attribute)
    check.require(hasattr(value, "type"), "needs a value that has a type")
    if not isinstance(value, IntegerAttr | FloatAttr | DenseElements | SparseElements | ElidedElements | SymbolicAttr):
        check.require(is_container(op.type), "needs an integer, a float or elements as its value")
        return
    check.same(value.type, op.type, "its value and its result")
    check.require(not (isinstance(op.type, IntegerType) and op.type.signedness), "needs a signless integer type")
    if isinstance(op.type, VectorType) and op.type.scalable:
        is_splat = isinstance(value, SymbolicAttr) or (isinstance(value, DenseElements) and value.splat is not None)
        check.require(is_splat, "needs a splat for a scalable vector")


@op("arith.constant", syntax="attr-dict $value", infer="value", types=constant_types)
def constant(run: Execution, op: Operation) -> Value:
    value = op.attr("value", Attribute)
    if not isinstance(value, SymbolicAttr):
        return constant_value(run, value)
    number = Scalar(value.term(run.env))
    return Tensor.splat(run.shape(op.type), number) if is_container(op.type) else number


def select_type_syntax(p: OpParser) -> None:
    types = p.types()
    if len(types) > 2:
        raise p.error("'arith.select' takes one or two types")
    operands = p.draft.operands
    p.typed(operands["condition"], types[0] if len(types) == 2 else I1)
    p.typed(operands["true_value"] + operands["false_value"], types[-1])
    p.results(types[-1])


def select_types(check: TypeCheck, op: Operation) -> None:
    condition, *arms = op.operands
    check.same(arms, [op.type, op.type], "its arms and its result")
    if condition.type != I1:
        check.require(is_container(op.type), f"needs an i1 as its condition, not {condition.type}")
        check.same(condition, with_element(op.type, I1), "its condition and its result's shape")


@op(
    "arith.select",
    operands="condition, true_value, false_value",
    syntax=("$condition, $true_value, $false_value attr-dict :", select_type_syntax),
    types=select_types,
)
def select_(run: Execution, op: Operation, condition: Scalar | Tensor, then: Value, otherwise: Value) -> Value:
    """The arm that is not taken may be poison."""
    if isinstance(condition, Tensor):
        return each_element(
            run, [condition, then, otherwise], 1, lambda c, a, b: [select_scalar(c.truth, a, b).poison_if(c.poison)]
        )[0]
    chosen = select(condition.truth, then, otherwise)
    if condition.poison is FALSE:
        return chosen
    if isinstance(chosen, MemRef):
        return replace(chosen, poison=chosen.poison | condition.poison)
    if isinstance(then, Tensor) and isinstance(otherwise, Tensor):
        # Only elements can be poison, so such a result has no shape to give.
        shapeless = condition.poison & ~same_index(then.shape, otherwise.shape)
        run.assume(~shapeless, "no select on poison is between tensors of different shapes")
    return chosen.poison_if(condition.poison)
