"""Ops that compute indices."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import takewhile

from verifier.ir import DYNAMIC, I1, INDEX, AffineMap, IntegerAttr, Operation, OpParser, SSAValue, TypeCheck
from verifier.semantics import Execution, Scalar, delinearize, in_range, op, row_major_strides
from verifier.terms import Term, any_of, integer, maximum, minimum, product_of, sum_of

from .._regions import all_indices
from .._slices import check_mixed, mixed_terms
from .maps import applied, check_operands, results_of

BASIS = "mixed($dynamic_basis, $static_basis, paren)"


def map_syntax(p: OpParser) -> None:
    applied(p, "map", "operands")
    p.attr_dict()


def check_no_counter_as_symbol(check: TypeCheck, symbols: list[SSAValue]) -> None:
    for loop in takewhile(lambda parent: parent.name.startswith("affine."), check.ancestors):
        for counter in check.block(0, loop).arguments[:1]:
            check.require(counter not in symbols, f"cannot use {counter.name} as an affine symbol")


def map_types(check: TypeCheck, op: Operation) -> None:
    map = op.attr("map", AffineMap)
    check_operands(check, map, op.operands)
    all_indices(check, op.results, "its result")
    if op.name == "affine.apply":
        check.require(len(map.results) == 1, "needs a map with one result")
        check_no_counter_as_symbol(check, op.operands[map.dims :])
    check.require(bool(map.results), "needs a map with a result")


def define(name: str, combine: Callable[[Term, Term], Term]) -> None:
    @op(
        name, operands="operands*", attributes="map", infer=INDEX, syntax=map_syntax, types=map_types, speculatable=True
    )
    def meaning(run: Execution, op: Operation, operands: list[Scalar]) -> Scalar:
        values = results_of(run, op.attr("map", AffineMap), operands)
        return Scalar(reduce(combine, [value.bits for value in values]), any_of(value.poison for value in values))


define("affine.apply", lambda only, _: only)
define("affine.min", minimum)
define("affine.max", maximum)


def check_basis(check: TypeCheck, op: Operation, digits: int) -> tuple[int | None, ...]:
    all_indices(check, op.operands + op.results, "its operands and results")
    count = len(op.ints("static_basis"))
    check.require(count in (digits, digits - 1), "needs a basis element for each index, or for all but the first")
    return check_mixed(check, op, "dynamic_basis", "static_basis", count)


def assume_outer_bound(run: Execution, first: Scalar, bound: Term) -> None:
    """Passes may rely on an outer bound, but no lowering uses it. An index may be negative, unless that bound is 1."""
    holds = (first.bits < bound) & ((bound != 1) | (first.bits >= 0))
    run.assume(first.poison | holds, "the first index keeps to the outer bound of its affine basis", is_hint=True)


def delinearize_types(check: TypeCheck, op: Operation) -> None:
    basis = check_basis(check, op, len(op.results))
    check.require(all(size is None or size > 0 for size in basis), "needs a positive basis")


@op(
    "affine.delinearize_index",
    operands="linear_index, dynamic_basis*",
    results="multi_index*",
    syntax=f"$linear_index into {BASIS} attr-dict : type($multi_index)",
    types=delinearize_types,
    speculatable=True,
)
def delinearize_index(run: Execution, op: Operation, position: Scalar, _basis: list[Scalar]) -> list[Scalar]:
    basis = mixed_terms(run, op, "dynamic_basis", "static_basis")
    if not op.results:
        return []
    run.undefined_if(any_of(size <= 0 for size in basis), "a basis element is not positive")
    has_outer_bound = len(basis) == len(op.results)
    shape = basis if has_outer_bound else (integer(1), *basis)
    run.boundable(position, *map(Scalar, basis))
    poison = position.poison | run.affine(Scalar(product_of(shape[1:]))).poison
    digits = [Scalar(digit, poison) for digit in delinearize(position.bits, shape)]
    if has_outer_bound:
        assume_outer_bound(run, digits[0], basis[0])
    return digits


@op(
    "affine.linearize_index",
    operands="multi_index*, dynamic_basis*",
    defaults={"disjoint": "false"},
    properties="disjoint",
    syntax=f"(disjoint unit($disjoint))? [$multi_index] by {BASIS} attr-dict : type($result)",
    types=lambda check, op: check_basis(check, op, len(op.group("multi_index"))),
)
def linearize_index(run: Execution, op: Operation, digits: list[Scalar], dynamic: list[Scalar]) -> Scalar:
    """With `disjoint`, an inner index that is out of its range gives poison."""
    rest = iter(dynamic)
    basis = [next(rest) if size == DYNAMIC else Scalar(integer(size)) for size in op.ints("static_basis")]
    if basis and len(basis) == len(digits):
        assume_outer_bound(run, digits[0].poison_if(basis[0].poison), basis.pop(0).bits)
    index, inner = [digit.bits for digit in digits], [size.bits for size in basis]
    poison = any_of(value.poison for value in digits + basis)
    if op.attributes["disjoint"] != IntegerAttr(0, I1):
        poison |= ~in_range(index[1:], inner)
    strides = row_major_strides([integer(1), *inner][: len(index)])
    terms = [digit * stride for digit, stride in zip(index, strides, strict=True)]
    run.boundable(*digits, *basis)
    # The lowering adds the terms in any order, with nsw.
    extremes = [sum_of(clamp(term, 0) for term in terms) for clamp in (minimum, maximum)]
    poison = any_of(run.affine(Scalar(step, poison)).poison for step in (*strides, *extremes))
    return Scalar(sum_of(terms), poison)
