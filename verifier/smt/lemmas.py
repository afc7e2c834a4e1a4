"""Linear facts about products and quotients. With them, a linear solver decides most loop arithmetic at any width."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from verifier.terms import (
    TRUE,
    Term,
    all_of,
    implies,
    integer,
    linear_parts,
    outside_binders,
    postorder,
    product_of,
    trunc_div,
    trunc_rem,
)
from verifier.terms.integers import factors_of

MOST_PAIRS = 150
DIVISIONS = ("div", "mod", "quot", "rem")


def is_nonlinear(term: Term) -> bool:
    return term.op == "product" or (term.op in DIVISIONS and not term.args[1].is_constant)


def division_lemma(a: Term, b: Term, floor: bool) -> Term:
    """Defines the quotient and the remainder."""
    q, r = (a // b, a % b) if floor else (trunc_div(a, b), trunc_rem(a, b))
    if floor:
        small = implies(b > 0, (r >= 0) & (r < b)) & implies(b < 0, (r <= 0) & (r > b))
    else:
        signs = implies(a >= 0, r >= 0) & implies(a <= 0, r <= 0)
        small = signs & implies(b > 0, (r < b) & (r > -b)) & implies(b < 0, (r > b) & (r < -b))
    return all_of([a == q * b + r, small, implies(b == 0, (q == 0) & (r == a))])


def cancelling_lemma(a: Term, b: Term) -> Term:
    """Whole multiples of a product or an unknown pass through a floor division by it, as in (i * n + j) / n."""
    offset, parts = linear_parts(a)
    whole, rest = integer(0), integer(offset)
    for atom, factor in parts.items():
        left = Counter(factors_of(atom))
        left.subtract(factors_of(b))
        if min(left.values()) < 0:
            rest += factor * atom
        else:
            whole += factor * product_of(left.elements())
    if whole.known == 0 or whole * b + rest is not a:
        return TRUE
    return implies(b != 0, (a // b == whole + rest // b) & (a % b == rest % b))


def small_quotient_lemma(a: Term, b: Term) -> Term:
    return implies((a >= 0) & (a < b), (a // b == 0) & (a % b == a))


def scaling_lemma(m: Term, n: Term, scale: Term, coarse: bool = False) -> Term:
    """Multiples of one scale are ordered like their multipliers, and at least the scale apart."""
    gap, scaled = n - m, n * scale - m * scale
    facts = [
        implies(gap == 0, scaled == 0),
        implies((gap > 0) & (scale >= 0), scaled >= scale),
        implies((gap < 0) & (scale >= 0), scaled <= -scale),
    ]
    if not coarse:
        facts += [
            implies(gap == 1, scaled == scale),
            implies(gap == -1, scaled == -scale),
            implies((gap > 0) & (scale <= 0), scaled <= scale),
            implies((gap < 0) & (scale <= 0), scaled >= -scale),
        ]
    return all_of(facts)


def wrapping_lemma(m: Term, wrapped: Term) -> Term:
    """A multiple of a wrapped value, where the wrap moves it by at most one turn."""
    inner, turn = wrapped.args[0], int(wrapped.high - wrapped.low) + 1
    return all_of(implies(wrapped == inner + by, m * wrapped == m * inner + m * by) for by in (0, turn, -turn))


def nonlinear_lemmas(assertions: Sequence[Term], coarse: bool) -> list[Term]:
    found = [term for term in postorder(assertions, outside_binders) if is_nonlinear(term)]
    if not found:
        return []
    passing = [cancelling_lemma(*term.args) for term in found if term.op in ("div", "mod")]
    found += [term for term in postorder(passing, outside_binders) if term.op in DIVISIONS and is_nonlinear(term)]
    divisions = {
        (term.args[0].id, term.args[1].id, term.op in ("div", "mod")): term for term in found if term.op != "product"
    }
    lemmas = [division_lemma(term.args[0], term.args[1], floor) for (_, _, floor), term in divisions.items()]
    lemmas += [*passing, *[small_quotient_lemma(*term.args) for (_, _, floor), term in divisions.items() if floor]]
    for product in [term for term in postorder([*found, *lemmas], outside_binders) if term.op == "product"]:
        for at, factor in enumerate(product.args):
            if factor.op == "wrap" or (factor.op == "mod" and factor.args[1].is_constant):
                lemmas.append(wrapping_lemma(product_of(product.args[:at] + product.args[at + 1 :]), factor))
    multipliers: dict[Term, dict[Term, None]] = {}
    pending = [term for term in postorder([*found, *lemmas], outside_binders) if term.op == "product"]
    for product in pending:
        for at, factor in enumerate(product.args):
            rest = product_of(product.args[:at] + product.args[at + 1 :])
            multipliers.setdefault(factor, {})[rest] = None
            if rest.op == "product" and len(rest.args) < 4 and not any(rest is other for other in pending):
                pending.append(rest)
    for division in divisions.values():
        # A divisor that is a sum was multiplied out, so it is a scale that no product shows.
        atoms = list(linear_parts(division.args[1])[1])
        if division.args[1] is not atoms[0]:
            common = [m for m in multipliers.get(atoms[0], {}) if all(m in multipliers.get(atom, {}) for atom in atoms)]
            multipliers[division.args[1]] = dict.fromkeys(common)
    lemmas += [scaling_lemma(integer(0), m, scale, coarse) for scale, each in multipliers.items() for m in each]
    lemmas += itertools.islice(_pairs(multipliers, coarse), MOST_PAIRS)
    return [lemma for lemma in lemmas if lemma is not TRUE]


def _pairs(multipliers: dict[Term, dict[Term, None]], coarse: bool) -> Iterator[Term]:
    for scale, each in multipliers.items():
        for m, n in itertools.combinations(each, 2):
            yield scaling_lemma(m, n, scale, coarse)
            if not coarse and any(x.op in ("div", "quot") and x.low < 0 for x in (m, n)):
                yield scaling_lemma(-m, n, scale)
