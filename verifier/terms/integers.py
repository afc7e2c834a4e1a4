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
        return term.data[0], dict(zip(term.args, term.data[1:]))  # noqa: B905 (a keyword doubles its time)
    return 0, {term: 1}


def times(a: Bound, b: Bound) -> Bound:
    if a == 0 or b == 0:
        return 0
    if isinstance(a, float) or isinstance(b, float):
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return a * b


def ranged(op: str, args: tuple[Term, ...], data: object, low: Bound, high: Bound) -> Term:
    if (low < -TRACKED or high > TRACKED) and low != high:
        low = min(low, TRACKED) if low >= -TRACKED else -math.inf
        high = max(high, -TRACKED) if high <= TRACKED else math.inf
    return make(op, args, data, INT, low, high)


def linear(offset: int, parts: Parts) -> Term:
    atoms = sorted([atom for atom, factor in parts.items() if factor], key=by_age)
    if not atoms:
        return integer(offset)
    if len(atoms) == 1 and offset == 0 and parts[atoms[0]] == 1:
        return atoms[0]
    data, low, high = [offset], offset, offset
    has_low = has_high = True  # an infinity cannot be added to an integer that is too large for a float
    for atom in atoms:
        factor = parts[atom]
        data.append(factor)
        least, most = (atom.low, atom.high) if factor > 0 else (atom.high, atom.low)
        if isinstance(least, float):
            has_low = False
        else:
            low += factor * least
        if isinstance(most, float):
            has_high = False
        else:
            high += factor * most
    return ranged("sum", tuple(atoms), tuple(data), low if has_low else -math.inf, high if has_high else math.inf)


def add(a: Term, b: Term, scale: int) -> Term:
    """a + scale * b"""
    assert a.sort is INT and b.sort is INT, "arithmetic operators take integers; see float_add"
    if b.op == "constant":
        if a.op == "constant":
            return integer(a.data + scale * b.data)
        if b.data == 0:
            return a
        if a.low > -TRACKED and a.high < TRACKED:
            return _shifted(a, scale * b.data)
    offset, parts = linear_parts(a)
    other_offset, other_parts = linear_parts(b)
    for atom, factor in other_parts.items():
        parts[atom] = parts.get(atom, 0) + scale * factor
    return linear(offset + scale * other_offset, parts)


def _shifted(a: Term, by: int) -> Term:
    """A shortcut for the commonest sum: a bounded term and a constant."""
    args, data = (a.args, a.data) if a.op == "sum" and len(a.args) <= SUM_LIMIT else ((a,), (0, 1))
    data = (data[0] + by, *data[1:])
    return args[0] if data == (0, 1) else ranged("sum", args, data, a.low + by, a.high + by)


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
        return a if b.data == 1 and a.sort is b.sort is INT else add(integer(0), a, b.data)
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
    atom = term.args[0] if term.op == "sum" and len(term.args) == 1 else term
    if atom.op != "ite" or not (atom.args[1].is_constant and atom.args[2].is_constant):
        return None
    offset, factor = (0, 1) if atom is term else term.data
    then, otherwise = (operation(integer(offset + factor * arm.data)) for arm in atom.args[1:])
    return logic.ite(atom.args[0], then, otherwise)


def _leads_negative(parts: Parts) -> bool:
    """Of `linear_parts`, whose atoms are in order."""
    return next(iter(parts.values())) < 0


def at_least(a: Term, b: Term) -> Term:
    if a.sort is b.sort is INT and (a.low >= b.high or a.high < b.low):
        return TRUE if a.low >= b.high else FALSE
    return non_negative(add(a, b, -1))


def non_negative(term: Term) -> Term:
    if term.low >= 0:
        return TRUE
    if term.high < 0:
        return FALSE
    if (chosen := over_constant_arms(term, non_negative)) is not None:
        return chosen
    if term.op != "sum" or term.data[1] == 1:  # in normal form already
        return make("non_negative", (term,), None, BOOL)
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
    if (rises := (x <= y) is TRUE) or (y <= x) is TRUE:
        return x if rises else y
    return ranged("min", (x, y), None, min(x.low, y.low), min(x.high, y.high))


def maximum(a: Term | int, b: Term | int) -> Term:
    x, y = sorted((lift(a), lift(b)), key=by_age)
    if (rises := (x <= y) is TRUE) or (y <= x) is TRUE:
        return y if rises else x
    return ranged("max", (x, y), None, max(x.low, y.low), max(x.high, y.high))


def within(index: Term, count: Term | int) -> Term:
    end = lift(count)
    return TRUE if index.low >= 0 and index.high < end.low else (index >= 0) & (index < end)
