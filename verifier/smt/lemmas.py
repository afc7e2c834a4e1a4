"""Linear lemmas on products and quotients. With them, a linear solver decides most loop arithmetic at any width."""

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
MOST_LIMITS, LARGEST_LIMIT = 2, 1 << 16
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


def rounding_lemma(a: Term, b: Term) -> Term:
    """The floor division, from the truncating one."""
    q, r = trunc_div(a, b), trunc_rem(a, b)
    exact, below = (a // b == q) & (a % b == r), (a // b == q - 1) & (a % b == r + b)
    return implies(b > 0, implies(r >= 0, exact) & implies(r < 0, below))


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


def nesting_lemma(a: Term, b: Term, c: Term) -> Term:
    """Dividing by one size and then by another is dividing by their product, as in a delinearization."""
    return implies((b > 0) & (c > 0), (a // b // c == a // (b * c)) & (a // b % c == a % (b * c) // b))


def carrying_lemma(a: Term, b: Term, x: Term) -> Term:
    """Where a dividend holds `x % b`, the whole of `x` may stand there, as when a slice starts inside a tile."""
    whole = a - x % b + x
    return implies(b != 0, (a // b == whole // b - x // b) & (a % b == whole % b))


def _rewritings(a: Term, b: Term) -> Iterator[Term]:
    """Other ways to spell the quotient and the remainder."""
    yield cancelling_lemma(a, b)
    if a.op == "div" and is_nonlinear(a):
        yield nesting_lemma(a.args[0], a.args[1], b)
    for atom, factor in linear_parts(a)[1].items():
        if atom.op == "mod" and atom.args[1] is b and factor == 1:
            yield carrying_lemma(a, b, atom.args[0])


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


def remainder_lemma(m: Term, a: Term, b: Term, *, floor: bool = True) -> Term:
    """A multiple of a remainder, as when an index is delinearized and linearized again."""
    q, r = (a // b, a % b) if floor else (trunc_div(a, b), trunc_rem(a, b))
    return m * r == m * a - m * q * b


def nonlinear_lemmas(assertions: Sequence[Term], coarse: bool) -> list[Term]:
    found = [term for term in postorder(assertions, outside_binders) if is_nonlinear(term)]
    if not found:
        return []
    passing = [lemma for term in found if term.op in ("div", "mod") for lemma in _rewritings(*term.args)]
    found += [term for term in postorder(passing, outside_binders) if term.op in DIVISIONS and is_nonlinear(term)]
    divisions = {
        (term.args[0].id, term.args[1].id, term.op in ("div", "mod")): term for term in found if term.op != "product"
    }
    lemmas = [division_lemma(term.args[0], term.args[1], floor) for (_, _, floor), term in divisions.items()]
    lemmas += [*passing, *[small_quotient_lemma(*term.args) for (_, _, floor), term in divisions.items() if floor]]
    if any(floor for _, _, floor in divisions):
        lemmas += [rounding_lemma(*term.args) for (_, _, floor), term in divisions.items() if not floor]
    lemmas += _groupings(found)
    for product in [term for term in postorder([*found, *lemmas], outside_binders) if term.op == "product"]:
        for at, factor in enumerate(product.args):
            if factor.op == "wrap" or (factor.op == "mod" and factor.args[1].is_constant):
                lemmas.append(wrapping_lemma(product_of(product.args[:at] + product.args[at + 1 :]), factor))
            elif factor.op == "mod":
                lemmas.append(remainder_lemma(product_of(product.args[:at] + product.args[at + 1 :]), *factor.args))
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
    limits = _limits(assertions)
    lemmas += [
        scaling_lemma(integer(limit), m, scale, coarse)
        for scale, each in multipliers.items()
        for m in each
        for limit in limits.get(m, [])[:MOST_LIMITS]
    ]
    lemmas += itertools.islice(_pairs(multipliers, coarse), MOST_PAIRS)
    return [lemma for lemma in lemmas if lemma is not TRUE]


def _groupings(found: Sequence[Term]) -> Iterator[Term]:
    """Where steps are counted in groups of a constant size and something is divided by a group, as after unrolling."""
    divisors = [term.args[1] for term in found if term.op != "product"]
    groups = [linear_parts(each.args[0] if each.op == "wrap" else each) for each in divisors]
    for product in (term for term in found if term.op == "product" and len(term.args) == 2):
        for step, count in (product.args, product.args[::-1]):
            if count.op in DIVISIONS and (0, {step: count.args[1].known}) in groups:
                yield remainder_lemma(step, *count.args, floor=count.op in ("div", "mod"))


def _limits(assertions: Sequence[Term]) -> dict[Term, list[int]]:
    """The small constants that an atom is compared with, as the number of a tile is with the count of threads."""
    limits: dict[Term, list[int]] = {}
    for term in postorder(assertions, outside_binders):
        offset, parts = linear_parts(term.args[0]) if term.op == "non_negative" else (0, {})
        if list(parts.values()) == [1] and 1 < -offset <= LARGEST_LIMIT:
            limits.setdefault(next(iter(parts)), []).append(-offset)
    return limits


def _pairs(multipliers: dict[Term, dict[Term, None]], coarse: bool) -> Iterator[Term]:
    for scale, each in multipliers.items():
        for m, n in itertools.combinations(each, 2):
            yield scaling_lemma(m, n, scale, coarse)
            if not coarse and any(x.op in ("div", "quot") and x.low < 0 for x in (m, n)):
                yield scaling_lemma(-m, n, scale)
