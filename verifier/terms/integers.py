"""Exact integers, kept as polynomials in a normal form so that ring identities need no solver."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from verifier.terms import logic
from verifier.terms.core import FALSE, TRUE, Bound, Term, by_age, integer, lift, make
from verifier.terms.sorts import BOOL, INT

Parts = dict[Term, int]  # atom -> coefficient
SUM_LIMIT = 80  # a longer sum is one atom, so that growing one stays linear
DISTRIBUTE_LIMIT = 16
DEGREE_LIMIT = 8
TRACKED = 1 << 1000  # beyond this a bound is infinite, which also keeps it comparable with floats


def linear_parts(term: Term) -> tuple[int, Parts]:
    """The constant and the coefficients of `term`."""
    if term.op == "constant":
        return term.data, {}
    if term.op == "sum" and len(term.args) <= SUM_LIMIT:
        return term.data[0], dict(zip(term.args, term.data[1:], strict=True))
    return 0, {term: 1}


def times(a: Bound, b: Bound) -> Bound:
    if a == 0 or b == 0:
        return 0
    if isinstance(a, float) or isinstance(b, float):
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return a * b


def ranged(op: str, args: tuple[Term, ...], data: object, low: Bound, high: Bound) -> Term:
    if low != high:
        low = min(low, TRACKED) if low >= -TRACKED else -math.inf
        high = max(high, -TRACKED) if high <= TRACKED else math.inf
    return make(op, args, data, INT, low, high)


def linear(offset: int, parts: Parts) -> Term:
    atoms = sorted([atom for atom, factor in parts.items() if factor], key=by_age)
    if not atoms:
        return integer(offset)
    if len(atoms) == 1 and offset == 0 and parts[atoms[0]] == 1:
        return atoms[0]
    ends = [(times(parts[atom], atom.low), times(parts[atom], atom.high)) for atom in atoms]
    low, high = _total(offset, [min(pair) for pair in ends]), _total(offset, [max(pair) for pair in ends])
    return ranged("sum", tuple(atoms), (offset, *[parts[atom] for atom in atoms]), low, high)


def _total(offset: int, bounds: list[Bound]) -> Bound:
    for bound in bounds:
        if isinstance(bound, float):
            return bound
    return offset + sum(bounds)


def add(a: Term, b: Term, scale: int) -> Term:
    """a + scale * b"""
    assert a.sort is INT and b.sort is INT, "arithmetic operators take integers; see float_add"
    if b.op == "constant":
        if a.op == "constant":
            return integer(a.data + scale * b.data)
        if b.data == 0:
            return a
    offset, parts = linear_parts(a)
    other_offset, other_parts = linear_parts(b)
    for atom, factor in other_parts.items():
        parts[atom] = parts.get(atom, 0) + scale * factor
    return linear(offset + scale * other_offset, parts)


def factors_of(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "product" else (term,)


def _monomial(a: Term, b: Term) -> Term:
    factors = factors_of(a) + factors_of(b)
    if len(factors) > DEGREE_LIMIT:
        factors = (a, b)
    corners = [times(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return ranged("product", tuple(sorted(factors, key=by_age)), None, min(corners), max(corners))


def multiply(a: Term, b: Term) -> Term:
    if a.op == "constant":
        a, b = b, a
    if b.op == "constant":
        return add(integer(0), a, b.data)
    assert a.sort is INT and b.sort is INT, "arithmetic operators take integers; see float_mul"
    (a_offset, a_parts), (b_offset, b_parts) = linear_parts(a), linear_parts(b)
    if len(a_parts) * len(b_parts) > DISTRIBUTE_LIMIT:
        return _monomial(a, b)
    parts = {atom: factor * b_offset for atom, factor in a_parts.items()}
    for y, y_factor in b_parts.items():
        parts[y] = parts.get(y, 0) + y_factor * a_offset
        for x, x_factor in a_parts.items():
            both = _monomial(x, y)
            parts[both] = parts.get(both, 0) + x_factor * y_factor
    return linear(a_offset * b_offset, parts)


def sum_of(terms: Iterable[Term | int]) -> Term:
    return sum(terms, integer(0))  # type: ignore[return-value]


def product_of(terms: Iterable[Term | int]) -> Term:
    result = integer(1)
    for term in terms:
        result = result * term
    return result


def over_constant_arms(term: Term, operation: Callable[[Term], Term]) -> Term | None:
    """Apply `operation` to both values of a term that only chooses between two constants, as an `i1` does."""
    offset, parts = linear_parts(term)
    if len(parts) != 1:
        return None
    ((atom, factor),) = parts.items()
    if atom.op != "ite" or not (atom.args[1].is_constant and atom.args[2].is_constant):
        return None
    then, otherwise = (operation(integer(offset + factor * arm.data)) for arm in atom.args[1:])
    return logic.ite(atom.args[0], then, otherwise)


def _leads_negative(parts: Parts) -> bool:
    return parts[min(parts, key=by_age)] < 0


def non_negative(term: Term) -> Term:
    if term.low >= 0:
        return TRUE
    if term.high < 0:
        return FALSE
    if (chosen := over_constant_arms(term, non_negative)) is not None:
        return chosen
    offset, parts = linear_parts(term)
    if _leads_negative(parts):
        return ~non_negative(-1 - term)
    common = math.gcd(*parts.values())
    if common > 1:
        term = linear(offset // common, {atom: factor // common for atom, factor in parts.items()})
    return make("non_negative", (term,), None, BOOL)


def is_zero(term: Term) -> Term:
    if term.low > 0 or term.high < 0:
        return FALSE
    if term.op == "constant":
        return TRUE
    if (chosen := over_constant_arms(term, is_zero)) is not None:
        return chosen
    offset, parts = linear_parts(term)
    common = math.gcd(*parts.values()) * (-1 if _leads_negative(parts) else 1)
    if offset % common:
        return FALSE
    if common != 1:
        term = linear(offset // common, {atom: factor // common for atom, factor in parts.items()})
    return make("is_zero", (term,), None, BOOL)


def minimum(a: Term | int, b: Term | int) -> Term:
    x, y = sorted((lift(a), lift(b)), key=by_age)
    if (x <= y) is TRUE or (y <= x) is TRUE:
        return x if (x <= y) is TRUE else y
    return ranged("min", (x, y), None, min(x.low, y.low), min(x.high, y.high))


def maximum(a: Term | int, b: Term | int) -> Term:
    x, y = sorted((lift(a), lift(b)), key=by_age)
    if (x <= y) is TRUE or (y <= x) is TRUE:
        return y if (x <= y) is TRUE else x
    return ranged("max", (x, y), None, max(x.low, y.low), max(x.high, y.high))


def within(index: Term, count: Term | int) -> Term:
    return (index >= 0) & (index < count)
