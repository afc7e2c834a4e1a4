"""Bitwise operations on exact integers, read as two's complement with the sign extended for ever."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from verifier.terms.core import Bound, Term, by_age, integer
from verifier.terms.division import unsigned
from verifier.terms.integers import ranged, times
from verifier.terms.logic import ite


def signed_width(*terms: Term) -> int:
    """The fewest bits that hold every value of the terms. They must be bounded."""
    return 1 + max(max(int(term.high), ~int(term.low), 0).bit_length() for term in terms)


def is_bounded(term: Term) -> bool:
    return term.low != -math.inf and term.high != math.inf


def _bitwise(
    op: str, a: Term, b: Term, compute: Callable[[int, int], int], truth: Callable[[Term, Term], Term]
) -> Term:
    if a.is_constant and b.is_constant:
        return integer(compute(a.data, b.data))
    for all_set in (-1, 1):
        if all(min(0, all_set) <= x.low and x.high <= max(0, all_set) for x in (a, b)):
            return ite(truth(a != 0, b != 0), all_set, 0)
    top = 1 << (signed_width(a, b) - 1) if is_bounded(a) and is_bounded(b) else math.inf
    low: Bound = 0 if min(a.low, b.low) >= 0 else -top
    high: Bound = top - 1
    if op == "bit_and" and max(a.low, b.low) >= 0:
        low, high = 0, min(x.high for x in (a, b) if x.low >= 0)
    return ranged(op, tuple(sorted((a, b), key=by_age)), None, low, high)


def bit_not(a: Term) -> Term:
    return -1 - a


def bit_and(a: Term, b: Term) -> Term:
    for x, mask in ((a, b.known), (b, a.known)):
        if mask == -1 or a is b:
            return x
        if mask is not None and mask >= 0 and mask & (mask + 1) == 0:
            return unsigned(x, mask.bit_length())
    return _bitwise("bit_and", a, b, operator.and_, operator.and_)


def bit_or(a: Term, b: Term) -> Term:
    for x, y in ((a, b), (b, a)):
        if y.known == 0 or x.known == -1 or a is b:
            return x
    return _bitwise("bit_or", a, b, operator.or_, operator.or_)


def bit_xor(a: Term, b: Term) -> Term:
    if a is b:
        return integer(0)
    for x, y in ((a, b), (b, a)):
        if y.known in (0, -1):
            return bit_not(x) if y.known else x
    return _bitwise("bit_xor", a, b, operator.xor, operator.xor)


def shift_amount(amount: Term, width: int) -> Term:
    """Equal to `amount` where that is in [0, width), and small enough for the shifts below where it is not."""
    return unsigned(amount, (width - 1).bit_length())


def shift_left(a: Term, amount: Term) -> Term:
    """a * 2**amount, not wrapped."""
    assert amount.low >= 0 and is_bounded(amount), "see shift_amount"
    if amount.is_constant or a.known == 0:
        return a * (1 << int(amount.low))
    corners = [times(x, 1 << int(n)) for x in (a.low, a.high) for n in (amount.low, amount.high)]
    return ranged("shift_left", (a, amount), None, min(corners), max(corners))


def shift_right(a: Term, amount: Term) -> Term:
    """a / 2**amount, rounded down."""
    assert amount.low >= 0 and is_bounded(amount), "see shift_amount"
    if amount.is_constant or a.known == 0:
        return a // (1 << int(amount.low))
    return ranged("shift_right", (a, amount), None, min(a.low, 0), max(a.high, -1))
