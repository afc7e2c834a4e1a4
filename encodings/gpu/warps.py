"""The ops by which the lanes of a warp work together.

A function with a warp op is run by all lanes, and `verifier/semantics/warps.py` then gives these ops their meaning.
"""

from __future__ import annotations

import math

from verifier.errors import Unsupported
from verifier.ir import INDEX, IntegerAttr, Operation, OpParser, SSAValue, TypeCheck, VectorType
from verifier.semantics import Execution, Value, op

from .._regions import all_indices


def _warp_syntax(p: OpParser) -> None:
    p.operands("laneid", "(")
    p.expect("[")
    p.op.attributes["warp_size"] = IntegerAttr(p.integer())
    p.expect("]")
    if p.accept("args"):
        p.expect("(")
        p.typed_operands("args")
        p.expect(")")
    p.results(p.arrow_types())
    p.region()
    p.attr_dict()


def _check_distributed(check: TypeCheck, whole: SSAValue, part: SSAValue, lanes: int) -> None:
    if whole.type == part.type:
        return
    a, b = check.expect(whole, VectorType), check.expect(part, VectorType)
    check.require(a.rank == b.rank and a.element == b.element, "needs one rank and element type in what it distributes")
    sizes = [(x, y) for x, y in zip(a.shape, b.shape, strict=True) if isinstance(x, int) and isinstance(y, int)]
    if a.scalable or b.scalable or len(sizes) < a.rank:
        raise Unsupported("the distribution of a vector whose size is not fixed")
    divides = all(x % y == 0 for x, y in sizes) and math.prod(x // y for x, y in sizes) == lanes
    check.require(divides, f"cannot distribute {a} to {lanes} lanes as {b}")


def _warp_types(check: TypeCheck, op: Operation) -> None:
    all_indices(check, op.group("laneid"), "its lane id")
    if op.int("warp_size") < 1:
        raise Unsupported("a warp without lanes")
    body = check.block(0)
    yielded = check.terminator(body, "gpu.yield").operands
    check.require(len(body.arguments) == len(op.group("args")), "needs an argument of its region for each of its own")
    check.require(len(yielded) == len(op.results), "needs to yield a value for each result")
    for whole, part in zip((*body.arguments, *yielded), (*op.group("args"), *op.results), strict=True):
        _check_distributed(check, whole, part, op.int("warp_size"))


@op(
    "gpu.warp_execute_on_lane_0",
    operands="laneid, args*",
    results="results*",
    regions="body",
    attributes="warp_size",
    implicit_terminator="gpu.yield",
    syntax=_warp_syntax,
    types=_warp_types,
)
def warp_execute_on_lane_0(run: Execution, op: Operation, _lane: Value, _args: list[Value]) -> None:
    raise Unsupported(f"{op.name} cannot be run by one lane alone", op.location, op.name)


@op("gpu.yield", operands="values*", results="", terminator=True, syntax="attr-dict ($values : type($values))?")
def yield_(run: Execution, op: Operation, values: list[Value]) -> list[Value]:
    return values


def _opaque_to_one_thread(run: Execution, op: Operation) -> list[Value]:
    return run.outside.unknown_op(op, [])


op("gpu.barrier", results="", syntax="attr-dict")(_opaque_to_one_thread)
op(
    "gpu.lane_id",
    syntax="(upper_bound int($upper_bound, index))? attr-dict",
    infer=INDEX,
    types=lambda check, op: all_indices(check, op.results, "its result"),
)(_opaque_to_one_thread)
