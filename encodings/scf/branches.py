"""Regions that run at most once."""

from __future__ import annotations

from functools import partial

from verifier.ir import I1, INDEX, DenseArray, Operation, OpParser, TypeCheck
from verifier.semantics import Execution, NeverReturns, Scalar, Value, op, select
from verifier.terms import all_of, integer

from .._control import if_then_else
from .._regions import all_indices, inside, two_arms, yields


@op(
    "scf.yield",
    operands="values*",
    results="",
    terminator=True,
    syntax="attr-dict ($values : type($values))?",
    types=inside("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"),
)
def yield_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


def if_types(check: TypeCheck, op: Operation) -> None:
    check.same(op.operand("condition"), I1, "the condition and i1")
    two_arms(check, op, "scf.yield")


@op(
    "scf.if",
    operands="condition",
    results="results*",
    regions="then, otherwise",
    implicit_terminator="scf.yield",
    syntax="$condition arrow-types($results) $then (else $otherwise)? attr-dict",
    types=if_types,
)
def if_(run: Execution, op: Operation, condition: Scalar) -> list[Value]:
    return if_then_else(run, op, run.decided(condition) != 0)


def execute_region_types(check: TypeCheck, op: Operation) -> None:
    blocks = op.regions[0].blocks
    check.require(bool(blocks) and not blocks[0].arguments, "needs an entry block without arguments")
    for block in blocks:
        if block.operations and block.operations[-1].name == "scf.yield":
            check.same(block.operations[-1].operands, op.results, "what it yields and its results")


@op(
    "scf.execute_region",
    results="results*",
    regions="body",
    syntax="arrow-types($results) (no_inline unit($no_inline))? $body attr-dict",
    types=execute_region_types,
)
def execute_region(run: Execution, op: Operation) -> list[Value]:
    return run.region(op.regions[0])


def cases_syntax(p: OpParser) -> None:
    cases = []
    while p.accept("case"):
        cases.append(p.integer())
        p.region()
    p.op.attributes["cases"] = DenseArray(tuple(cases))
    p.expect("default")
    p.region()
    p.op.regions.insert(0, p.op.regions.pop())


def index_switch_types(check: TypeCheck, op: Operation) -> None:
    all_indices(check, op.operands, "its operand")
    cases = op.ints("cases")
    check.require(len(cases) == len(op.regions) - 1, "needs a region for each case")
    check.require(len(set(cases)) == len(cases), "has a case twice")
    for region in range(len(op.regions)):
        yields(check, region, [], "scf.yield", op.results)


@op(
    "scf.index_switch",
    operands="arg",
    results="results*",
    attributes="cases",
    regions="default, caseRegions*",
    implicit_terminator="scf.yield",
    syntax=("$arg attr-dict (-> type($results))?", cases_syntax),
    types=index_switch_types,
)
def index_switch(run: Execution, op: Operation, selector: Scalar) -> list[Value]:
    bits = run.decided(selector, "the index")
    matches = [bits == run.wrap(integer(case), INDEX) for case in op.ints("cases")]
    results: list[Value] | None = None
    for taken, region in zip([all_of(~each for each in matches), *matches], op.regions, strict=True):
        if (arm := run.attempt(taken, partial(run.region, region))) is not None:
            results = [select(taken, new, old) for new, old in zip(arm, results or arm, strict=True)]
    if results is None:
        raise NeverReturns
    return results
