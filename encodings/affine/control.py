"""Loops and branches whose bounds and conditions are affine."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from itertools import islice

from verifier.errors import Unsupported
from verifier.ir import (
    I32,
    INDEX,
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    ArrayAttr,
    DenseElements,
    IntegerAttr,
    IntegerSet,
    Operation,
    OpParser,
    SSAValue,
    TensorType,
    TypeCheck,
)
from verifier.semantics import Execution, Scalar, Value, op
from verifier.terms import Term, all_of, integer, maximum, minimum

from .._atomic_kinds import KINDS, check_kind, kind_of
from .._combiners import identity, reduce_step
from .._control import Range, if_then_else, iteration, largest_signed, parallel_nest
from .._regions import inside, two_arms, yields
from .maps import applied, check_affine_operands, check_operands, mark_captured, results_of


def check_applied(check: TypeCheck, function: AffineMap | IntegerSet, operands: list[SSAValue]) -> None:
    check_operands(check, function, operands)
    check_affine_operands(check, operands[: function.dims], operands[function.dims :])


def bounds(run: Execution, op: Operation, attribute: str, operands: list[Scalar]) -> list[Term]:
    return [run.decided(value, "a bound") for value in results_of(run, op.attr(attribute, AffineMap), operands)]


@op(
    "affine.yield",
    operands="values*",
    results="",
    terminator=True,
    syntax="attr-dict ($values : type($values))?",
    types=inside("affine.for", "affine.if", "affine.parallel"),
)
def yield_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


def if_types(check: TypeCheck, op: Operation) -> None:
    check_applied(check, op.attr("condition", IntegerSet), op.operands)
    two_arms(check, op, "affine.yield")


@op(
    "affine.if",
    operands="operands*",
    results="results*",
    attributes="condition",
    regions="then, otherwise",
    implicit_terminator="affine.yield",
    syntax=(lambda p: applied(p, "condition", "operands"), "arrow-types($results) $then (else $otherwise)? attr-dict"),
    types=if_types,
)
def if_(run: Execution, op: Operation, operands: list[Scalar]) -> list[Value]:
    mark_captured(run, op)
    condition = op.attr("condition", IntegerSet)
    sides = AffineMap(condition.dims, condition.symbols, tuple(each.expr for each in condition.constraints))
    values = [run.decided(value) for value in results_of(run, sides, operands)]
    holds = [x == 0 if each.is_equality else x >= 0 for each, x in zip(condition.constraints, values, strict=True)]
    return if_then_else(run, op, all_of(holds))


def bound_syntax(p: OpParser, name: str, extreme: str) -> None:
    attribute, group = f"{name}BoundMap", f"{name}BoundOperands"
    p.accept(extreme)
    if p.at_integer():
        p.op.attributes[attribute] = AffineMap(0, 0, (AffineConstant(p.integer()),))
        if p.accept(":"):
            p.type()
    elif p.at_operand():
        p.operand(group)
        p.op.attributes[attribute] = AffineMap(0, 1, (AffineSymbol(0),))
    else:
        applied(p, attribute, group)


def for_syntax(p: OpParser) -> None:
    induction = p.argument(INDEX)
    p.expect("=")
    bound_syntax(p, "lower", "max")
    p.expect("to")
    bound_syntax(p, "upper", "min")
    p.op.attributes["step"] = IntegerAttr(p.integer() if p.accept("step") else 1, INDEX)
    carried, inits = p.assignments("inits") if p.accept("iter_args") else ([], [])
    types = p.arrow_types()
    p.typed(inits, types)
    p.results(types)
    p.region([induction, *p.declare(carried, types)])


def for_types(check: TypeCheck, op: Operation) -> None:
    for name in ("lower", "upper"):
        map = op.attr(f"{name}BoundMap", AffineMap)
        check.require(bool(map.results), f"needs a result in its {name} bound")
        check_applied(check, map, op.group(f"{name}BoundOperands"))
    check.same(op.group("inits"), op.results, "its initial values and results")
    yields(check, 0, [INDEX, *op.results], "affine.yield", op.results)


@op(
    "affine.for",
    operands="lowerBoundOperands*, upperBoundOperands*, inits*",
    results="results*",
    attributes="lowerBoundMap, upperBoundMap, step",
    regions="body",
    implicit_terminator="affine.yield",
    syntax=(for_syntax, "attr-dict"),
    types=for_types,
)
def for_(run: Execution, op: Operation, lower: list[Scalar], upper: list[Scalar], inits: list[Value]) -> list[Value]:
    mark_captured(run, op)
    start = reduce(maximum, bounds(run, op, "lowerBoundMap", lower))
    span = Range(start, reduce(minimum, bounds(run, op, "upperBoundMap", upper)), integer(op.int("step")))
    run.undefined_if(span.step <= 0, "a step is not positive", documented=False)
    run.overflow_if(span.passes(largest_signed(run.width(INDEX))))
    return run.loop(span.trips, inits, lambda k, carried: iteration(run, op.regions[0], [Scalar(span.at(k)), *carried]))


def grouped_bounds_syntax(p: OpParser, name: str, extreme: str) -> None:
    """`(0, max(%i, symbol(%n)))`, as one map and the size of each group."""
    dims: list[SSAValue] = []
    symbols: list[SSAValue] = []

    def renumbered(expr: AffineExpr, own_dims: list[SSAValue], own_symbols: list[SSAValue]) -> AffineExpr:
        if isinstance(expr, AffineBinary):
            left, right = (renumbered(side, own_dims, own_symbols) for side in (expr.left, expr.right))
            return replace(expr, left=left, right=right)
        if not isinstance(expr, AffineDim | AffineSymbol):
            return expr
        own, shared = (own_dims, dims) if isinstance(expr, AffineDim) else (own_symbols, symbols)
        if own[expr.position] not in shared:
            shared.append(own[expr.position])
        return replace(expr, position=shared.index(own[expr.position]))

    def read_group() -> list[AffineExpr]:
        map, operands = p.affine_indices(None, "(" if p.accept(extreme) else None)
        return [renumbered(expr, operands[: map.dims], operands[map.dims :]) for expr in map.results]

    groups = p.delimited("(", read_group)
    p.add("operands", dims + symbols)
    sizes = tuple(IntegerAttr(len(group), I32) for group in groups)
    p.op.attributes[f"{name}BoundsMap"] = AffineMap(len(dims), len(symbols), tuple(x for each in groups for x in each))
    p.op.attributes[f"{name}BoundsGroups"] = DenseElements(sizes, TensorType((len(sizes),), I32))


def parallel_syntax(p: OpParser) -> None:
    inductions = p.delimited("(", lambda: p.argument(INDEX))
    p.expect("=")
    grouped_bounds_syntax(p, "lower", "max")
    p.expect("to")
    grouped_bounds_syntax(p, "upper", "min")
    steps = p.delimited("(", p.integer) if p.accept("step") else [1] * len(inductions)
    kinds = p.delimited("(", lambda: KINDS.index(p.keyword(*KINDS))) if p.accept("reduce") else []
    p.op.attributes["steps"] = ArrayAttr(tuple(map(IntegerAttr, steps)))
    p.op.attributes["reductions"] = ArrayAttr(tuple(map(IntegerAttr, kinds)))
    p.results(p.arrow_types())
    p.region(inductions)


def lower_operand_count(op: Operation) -> int:
    map = op.attr("lowerBoundsMap", AffineMap)
    return map.dims + map.symbols


def parallel_types(check: TypeCheck, op: Operation) -> None:
    rank, split = len(op.ints("steps")), lower_operand_count(op)
    for name, operands in (("lower", op.operands[:split]), ("upper", op.operands[split:])):
        map, groups = op.attr(f"{name}BoundsMap", AffineMap), op.ints(f"{name}BoundsGroups")
        fits = len(groups) == rank and sum(groups) == len(map.results) and all(size > 0 for size in groups)
        check.require(fits, f"needs {name} bounds for each dimension")
        check_applied(check, map, operands)
    check.require(len(op.ints("reductions")) == len(op.results), "needs a reduction for each result")
    for kind, result in zip(op.ints("reductions"), op.results, strict=True):
        check_kind(check, kind, result.type)
    yields(check, 0, [INDEX] * rank, "affine.yield", op.results)


@op(
    "affine.parallel",
    operands="operands*",
    results="results*",
    attributes="lowerBoundsMap, lowerBoundsGroups, upperBoundsMap, upperBoundsGroups, steps, reductions",
    regions="body",
    implicit_terminator="affine.yield",
    syntax=(parallel_syntax, "attr-dict"),
    types=parallel_types,
)
def parallel(run: Execution, op: Operation, operands: list[Scalar]) -> list[Value]:
    mark_captured(run, op)
    split = lower_operand_count(op)
    lower = iter(bounds(run, op, "lowerBoundsMap", operands[:split]))
    upper = iter(bounds(run, op, "upperBoundsMap", operands[split:]))
    dimensions = zip(op.ints("lowerBoundsGroups"), op.ints("upperBoundsGroups"), op.ints("steps"), strict=True)
    spans = [
        Range(reduce(maximum, islice(lower, lowers)), reduce(minimum, islice(upper, uppers)), integer(step))
        for lowers, uppers, step in dimensions
    ]
    reductions = [
        (kind_of(run, kind), result.type) for kind, result in zip(op.ints("reductions"), op.results, strict=True)
    ]
    if any(kind == "assign" for kind, _ in reductions):
        raise Unsupported("a reduction by assign, which has no identity", op.location, "affine.parallel reduce assign")

    def body(inductions: list[Value], totals: list[Value]) -> list[Value]:
        values = run.region(op.regions[0], inductions)
        results: list[Value] = []
        for (kind, type), total, value in zip(reductions, totals, values, strict=True):
            assert isinstance(total, Scalar) and isinstance(value, Scalar)
            results.append(reduce_step(run, kind, total, value, type))
        return results

    # MLIR starts a float sum at +0.
    starts = [run.zero(type) if kind == "addf" else identity(run, kind, type) for kind, type in reductions]
    return list(map(run.fastmath.reduction_result, parallel_nest(run, spans, starts, body)))
