"""Integer division, remainders and wrapping to a width. All are total: x / 0 is 0, and x mod 0 is x."""

from __future__ import annotations

import math

from verifier.terms.core import TRUE, Bound, Term, integer, lift, make
from verifier.terms.integers import (
    Parts,
    factors_of,
    linear,
    linear_parts,
    maximum,
    over_constant_arms,
    product_of,
    ranged,
)
from verifier.terms.logic import ite
from verifier.terms.sorts import INT


def _floor(bound: Bound, divisor: int) -> Bound:
    return bound if isinstance(bound, float) else bound // divisor


def _magnitude(term: Term) -> Bound:
    return max(-term.low, term.high)


def _split_multiples(a: Term, divisor: int) -> tuple[Term, Term]:
    """(whole, rest) with a = whole * divisor + rest."""
    offset, parts = linear_parts(a)
    whole = {atom: factor // divisor for atom, factor in parts.items() if factor % divisor == 0}
    rest = {atom: factor for atom, factor in parts.items() if atom not in whole}
    return linear(offset // divisor, whole), linear(offset % divisor, rest)


def floor_div(a: Term, b: Term) -> Term:
    if b.op != "constant":
        if a.known == 0:
            return a
        low = min(a.low, 0) if b.low >= 0 else -_magnitude(a)
        return ranged("div", (a, b), None, low, max(a.high, 0) if b.low >= 0 else _magnitude(a))
    divisor = b.data
    if divisor <= 0:
        return floor_div(-a, -b) if divisor else b
    if a.op == "constant":
        return integer(a.data // divisor)
    whole, rest = _split_multiples(a, divisor)
    if rest.op == "div" and rest.args[1].is_constant:
        return whole + floor_div(rest.args[0], rest.args[1] * divisor)
    return whole + ranged("div", (rest, b), None, _floor(rest.low, divisor), _floor(rest.high, divisor))


def _unwrapped(atom: Term, modulus: int) -> Term:
    """A simpler term that is congruent to `atom`."""
    if atom.op == "wrap" and (1 << atom.data) % modulus == 0:
        return atom.args[0]
    if atom.op == "mod" and atom.args[1].is_constant and atom.args[1].data % modulus == 0:
        return atom.args[0]
    return atom


def _unwrapped_factor(factor: Term, modulus: int) -> Term:
    """Also inside a choice between a value and a constant, as a count of trips is."""
    if factor.op == "ite" and any(arm.is_constant for arm in factor.args[1:]):
        return ite(factor.args[0], *(_unwrapped(arm, modulus) for arm in factor.args[1:]))
    return _unwrapped(factor, modulus)


def _congruent(a: Term, modulus: int) -> Term:
    """The normal form of `a` modulo `modulus`."""
    offset, parts = linear_parts(a)
    reduced: Parts = {}
    for atom, factor in parts.items():
        unwrapped = _unwrapped_factor if atom.op == "product" else _unwrapped
        inner_offset, inner = linear_parts(product_of(unwrapped(each, modulus) for each in factors_of(atom)))
        offset += factor * inner_offset
        for each, inner_factor in inner.items():
            reduced[each] = reduced.get(each, 0) + factor * inner_factor
    half = (modulus - 1) // 2
    centred = {atom: (factor + half) % modulus - half for atom, factor in reduced.items()}
    return linear((offset + half) % modulus - half, centred)


def _into_window(a: Term, low: int, modulus: int) -> Term | None:
    """`a` moved into [low, low + modulus), where one shift does that for all its values."""
    if isinstance(a.low, float) or isinstance(a.high, float):
        return None
    turns = (a.low - low) // modulus
    if turns == (a.high - low) // modulus:
        return a - turns * modulus
    return over_constant_arms(a, lambda arm: integer((arm.data - low) % modulus + low))


def floor_mod(a: Term, b: Term) -> Term:
    if b.op != "constant":
        if a.known == 0:
            return a
        if a.op == "mod" and any(each is b for each in factors_of(a.args[1])):
            return floor_mod(a.args[0], b)
        low, high = min(b.low + 1, 0), max(b.high - 1, 0)
        if b.low <= 0 <= b.high:
            low, high = min(low, a.low), max(high, a.high)
        return ranged("mod", (a, b), None, low, min(high, a.high) if a.low >= 0 and b.low >= 0 else high)
    modulus = b.data
    if modulus <= 0:
        return -floor_mod(-a, -b) if modulus else a
    if a.op == "constant":
        return integer(a.data % modulus)
    if (moved := _into_window(a, 0, modulus)) is not None:
        return moved
    a = _congruent(a, modulus)
    if (moved := _into_window(a, 0, modulus)) is not None:
        return moved
    return make("mod", (a, b), None, INT, 0, modulus - 1)


def ceil_div(a: Term, b: Term | int) -> Term:
    divisor = lift(b)
    return floor_div(a + divisor - 1, divisor) if divisor.low > 0 else -floor_div(-a, divisor)


def trip_count(span: Term, step: Term | int) -> Term:
    """How many steps it takes to cover `span`. It means nothing unless the step is positive."""
    return maximum((span + step - 1) // step, 0)


def trunc_div(a: Term, b: Term) -> Term:
    """The quotient rounded towards zero."""
    if a.low >= 0 and b.low >= 0:
        return floor_div(a, b)
    if b.op == "constant":
        if b.data <= 0:
            return -trunc_div(a, -b) if b.data else b
        if a.high <= 0 or b.data == 1:
            return -floor_div(-a, b)
        return ranged("quot", (a, b), None, -_floor(-a.low, b.data), max(_floor(a.high, b.data), 0))
    if b.low >= 0:
        return ranged("quot", (a, b), None, min(a.low, 0), max(a.high, 0))
    return ranged("quot", (a, b), None, -_magnitude(a), _magnitude(a))


def trunc_rem(a: Term, b: Term) -> Term:
    """The remainder with the sign of `a`."""
    if a.low >= 0 and b.low >= 0:
        return floor_mod(a, b)
    if b.op == "constant":
        if b.data <= 0:
            return trunc_rem(a, -b) if b.data else a
        if a.high <= 0:
            return -floor_mod(-a, b)
    limit = math.inf if b.low <= 0 <= b.high else _magnitude(b) - 1
    return ranged("rem", (a, b), None, max(min(a.low, 0), -limit), min(max(a.high, 0), limit))


def signed(a: Term, width: int) -> Term:
    """The low `width` bits, read as two's complement."""
    if width == 0:
        return integer(0)
    half = 1 << (width - 1)
    if -half <= a.low and a.high < half:
        return a
    if (moved := _into_window(a, -half, 2 * half)) is not None:
        return moved
    a = _congruent(a, 2 * half)
    if (moved := _into_window(a, -half, 2 * half)) is not None:
        return moved
    return make("wrap", (a,), width, INT, -half, half - 1)


def unsigned(a: Term, width: int) -> Term:
    """The low `width` bits, read without a sign."""
    return floor_mod(a, integer(1 << width))


def fits_signed(a: Term, width: int) -> Term:
    half = 1 << width >> 1
    return TRUE if -half <= a.low and a.high < half else (a >= -half) & (a < max(half, 1))


def fits_unsigned(a: Term, width: int) -> Term:
    return (a >= 0) & (a < 1 << width)
