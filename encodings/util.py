"""IREE's util dialect: functions, immutable globals, and the ops that pass a value on with a hint or an assumption."""

from __future__ import annotations

import re
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import (
    INDEX,
    ArrayAttr,
    Attribute,
    DialectAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    TypeAttr,
    TypeCheck,
    element_of,
)
from verifier.semantics import Execution, NeverReturns, Scalar, Tensor, Value, define_functions, define_globals, op
from verifier.terms import TRUE, Term, all_of, any_of, float_equal, unsigned

from ._casts import convert
from ._constants import constant_value
from ._floats import value_of

_UNTIED = IntegerAttr(-1, INDEX)


def _drop_empty_ties(op: Operation) -> None:
    ties = op.attributes.get("tied_operands")
    if isinstance(ties, ArrayAttr) and all(each == _UNTIED for each in ties.values):
        del op.attributes["tied_operands"]


define_functions("util", hints="inlining_policy", promises="tied_operands nosideeffects", normalise=_drop_empty_ties)
define_globals("util", hints="inlining_policy")


@op(
    "util.initializer",
    results="",
    regions="body",
    defaults={"function_type": "() -> ()"},
    syntax="attr-dict-with-keyword $body",
    isolated=True,
)
def initializer(run: Execution, op: Operation) -> None:
    raise Unsupported("an initializer inside a function", op.location, op.name)


@op("util.global.store.indirect", operands="value, address", results="")
def store_indirect(run: Execution, op: Operation, value: Value, address: Value) -> None:
    raise Unsupported(f"{op.name} writes a global", op.location, "mutable util.global")


def _passes_on(check: TypeCheck, op: Operation) -> None:
    check.same(op.operands, op.results, "its operands and results")


@op(
    "util.optimization_barrier",
    operands="values*",
    results="outputs*",
    syntax="attr-dict ($values : type($values))?",
    infer="values",
    types=_passes_on,
)
def optimization_barrier(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


@op(
    "util.unfoldable_constant",
    syntax="attr-dict $value",
    infer="value",
    types=lambda check, op: check.same(op.type, getattr(op.attr("value", Attribute), "type", None) or ()),
)
def unfoldable_constant(run: Execution, op: Operation) -> Value:
    return constant_value(run, op.attr("value", Attribute))


def _meets(value: Term, assumption: Attribute) -> Term:
    """Whether an unsigned value meets `#util.int.assumption<umin = 1, umax = 8, udiv = 2>`."""
    is_assumption = isinstance(assumption, DialectAttr) and assumption.name == "util.int.assumption"
    entries = (assumption.body or "").split(",") if isinstance(assumption, DialectAttr) else []
    found = [re.fullmatch(r"\s*(umin|umax|udiv(?!\s*=\s*0))\s*=\s*(\d+)\s*", each) for each in entries if each.strip()]
    if not is_assumption or not all(found):
        raise Unsupported(f"the assumption {assumption}", subject="util.assume.int")
    bounds = [(each[1], int(each[2])) for each in found if each]
    return all_of(value >= n if key == "umin" else value <= n if key == "umax" else value % n == 0 for key, n in bounds)


@op(
    "util.assume.int",
    operands="values*",
    results="outputs*",
    attributes="assumptions",
    types=_passes_on,
    speculatable=True,
)
def assume_int(run: Execution, op: Operation, values: list[Scalar]) -> list[Scalar]:
    """Each operand has one assumption, or one in each of several rows. All those of some row hold."""
    columns = [each.values for each in op.array("assumptions", ArrayAttr)]
    rows = max(map(len, columns), default=1)
    if len(columns) != len(values) or any(len(column) not in (1, rows) for column in columns) or not rows:
        raise op.malformed("needs one assumption for each operand, or equally many")
    numbers = [unsigned(value.bits, run.width(each.type)) for value, each in zip(values, op.operands, strict=True)]
    entries = list(zip(values, numbers, columns, strict=True))
    holds = any_of(
        all_of(value.poison | _meets(number, column[row % len(column)]) for value, number, column in entries)
        for row in range(rows)
    )
    run.assume(holds, "the operands of util.assume.int meet its assumptions")
    return values


@op(
    "util.numeric.optional_narrow",
    operands="operand",
    attributes="min_value, max_value",
    syntax="$operand : type($operand, $result) as $semantic_type attr-dict",
    types=_passes_on,
)
def optional_narrow(run: Execution, op: Operation, operand: Scalar | Tensor) -> Value:
    """The promise that each element is an integer of the narrow type, and within the bounds."""
    narrow, element = op.attr("semantic_type", TypeAttr).value, element_of(op.type)
    if not (isinstance(narrow, IntegerType) and narrow.signedness and isinstance(element, FloatType)):
        raise Unsupported(f"{op.name} of {element} as {narrow}", op.location, op.name)
    count = 1 << narrow.width
    low = 0 if str(narrow).startswith("u") else -(count >> 1)
    least, most = (
        (op.int(name) - low) % count + low if op.has(name) else otherwise
        for name, otherwise in (("min_value", low), ("max_value", low + count - 1))
    )
    wide = replace(narrow, width=narrow.width + 1, signedness="")

    def check(value: Scalar) -> None:
        number = convert(run, value, element, wide)
        is_exact = float_equal(value_of(convert(run, number, wide, element), element), value_of(value, element))
        fits = ~number.poison & is_exact & (number.bits >= least) & (number.bits <= most)
        run.assume(value.poison | fits, f"the operand of {op.name} fits its narrow type")

    if isinstance(operand, Tensor):
        run.for_all(operand.shape, lambda index: check(operand.at(index)))
    else:
        check(operand)
    return operand


@op("util.unreachable", results="", syntax="(string($message))? attr-dict", terminator=True)
def unreachable(run: Execution, op: Operation) -> None:
    run.undefined_if(TRUE, "util.unreachable is reached")
    raise NeverReturns
