"""When a float that the target computes is one that the source's fastmath flags and free orders permit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    FloatFormat,
    Term,
    all_of,
    any_of,
    float_add,
    float_constant,
    float_div,
    float_mul,
    format_of,
    implies,
    index_below,
    ite,
    local_like,
    loose,
    postorder,
    transform,
    within,
)
from verifier.terms.floats import is_passed_on
from verifier.terms.substitution import instantiate

_ASSOCIATIVE = ("float_add", "float_mul")
_SWAPS = (*_ASSOCIATIVE, "float_fma")


def has_freedom(terms: Sequence[Term]) -> bool:
    return any(term.op == "loose" for term in postorder(terms))


def is_regrouped(terms: Sequence[Term]) -> bool:
    """Whether some sum or product may be taken in another order."""
    return any(term.op == "loose" and "reassoc" in term.data for term in postorder(terms))


def exact(terms: Sequence[Term]) -> list[Term]:
    """With no freedom used: that is always one of the permitted results."""
    return (
        transform(terms, lambda term: term.args[0] if term.op == "loose" else term)
        if has_freedom(terms)
        else list(terms)
    )


def _opened(term: Term) -> tuple[Term, frozenset[str]]:
    return (term.args[0], term.data) if term.op == "loose" else (term, frozenset())


class Freedoms:
    """`used` gathers the freedoms that a match relied on."""

    def __init__(self) -> None:
        self.used: set[str] = set()
        self._matches: dict[tuple[int, int], Term] = {}
        self._free: dict[Term, bool] = {}
        self._exact: dict[Term, Term] = {}
        self._prints: dict[Term, int] = {}

    def permits(self, source: Term, target: Term) -> Term:
        """A sufficient condition. It may have fresh variables, and must be shown for all their values."""
        if source is target or not isinstance(source.sort, FloatFormat) or not self._is_free(source):
            if source is not target and not isinstance(source.sort, FloatFormat) and self._is_free(source):
                return (source == target) | (self._exactly(source) == target)
            return source == target
        key = (source.id, target.id)
        if key not in self._matches:
            plain = self._exactly(source) == target
            self._matches[key] = (
                plain if plain is TRUE else self._by_structure(source, target) | plain | (source == target)
            )
        return self._matches[key]

    def _is_free(self, root: Term) -> bool:
        for term in postorder([root], lambda term: () if term in self._free else term.args):
            if term not in self._free:
                self._free[term] = term.op == "loose" or any(self._free[arg] for arg in term.args)
        return self._free[root]

    def _exactly(self, term: Term) -> Term:
        if term not in self._exact:
            self._exact[term] = exact([term])[0]
        return self._exact[term]

    def _by_structure(self, source: Term, target: Term) -> Term:
        if source.op == "ite" and target.op == "ite" and source.args[0] is target.args[0]:
            return ite(
                source.args[0],
                self.permits(source.args[1], target.args[1]),
                self.permits(source.args[2], target.args[2]),
            )
        if target.op == "ite":
            return ite(target.args[0], self.permits(source, target.args[1]), self.permits(source, target.args[2]))
        if source.op == "ite":
            return ite(source.args[0], self.permits(source.args[1], target), self.permits(source.args[2], target))
        (a, granted), (b, taken) = _opened(source), _opened(target)
        if not taken <= granted:
            return FALSE
        if "reassoc" in granted and a.op in _SWAPS:
            return self._in_any_order(source, target, "float_mul" if a.op == "float_mul" else "float_add", granted)
        if "contract" in granted and {a.op, b.op} == {"float_add", "float_fma"}:
            return self._in_any_order(source, target, "float_add", granted)
        if "arcp" in granted and (a.op, b.op) == ("float_div", "float_mul"):
            self.used.add("arcp")
            factors = a.args[0], loose(float_div(float_constant(1.0, format_of(a)), a.args[1]), granted)
            return any_of(all_of(map(self.permits, factors, order)) for order in (b.args, b.args[::-1]))
        if a.op == "fold" and b.op == "fold":
            return self._folds(a, b)
        if a.op != b.op or a.data != b.data or a.sort is not b.sort or not a.args:
            return FALSE
        if [arg.sort for arg in a.args] != [arg.sort for arg in b.args]:
            return FALSE
        straight = all_of(map(self.permits, a.args, b.args))
        if a.op in _SWAPS and straight is not TRUE:
            return straight | all_of(map(self.permits, a.args, (b.args[1], b.args[0], *b.args[2:])))
        return straight

    def _folds(self, a: Term, b: Term) -> Term:
        size = len(a.data)
        if [(v.sort, v.low, v.high) for v in a.data[1:]] != [(v.sort, v.low, v.high) for v in b.data[1:]]:
            return FALSE
        index, state = index_below(a.args[0], "witness")(), [local_like(variable)() for variable in a.data[1:]]
        steps = all_of(map(self.permits, instantiate(a, [index, *state]), instantiate(b, [index, *state])))
        same_range = (a.args[0] == b.args[0]) | ((a.args[0] <= 0) & (b.args[0] <= 0))
        return all_of(
            [same_range, *map(self.permits, a.args[1:size], b.args[1:size]), implies(within(index, a.args[0]), steps)]
        )

    def _in_any_order(self, source: Term, target: Term, op: str, granted: frozenset[str]) -> Term:
        """The source's operands, each used once. Without "reassoc" that is one sum, fused or not."""
        leaves, pending, reassociates = [], [source], "reassoc" in granted
        while pending:
            term = pending.pop()
            inner, flags = _opened(term)
            if (term is source or (reassociates and flags >= granted)) and (parts := _parts(inner, op, granted, flags)):
                pending += parts
            else:
                leaves.append(term)
        waiting: dict[int, list[Term]] = {}
        for leaf in leaves:
            waiting.setdefault(self._print(leaf), []).append(leaf)
        pairs, strays, theirs = [], [], [(target, False)]
        while theirs:
            term, fused = theirs.pop()
            inner, flags = _opened(term)
            if term is not target and waiting.get(self._print(term)):
                pairs.append((waiting[self._print(term)].pop(), term, fused))
            elif (
                (term is target or reassociates)
                and not fused
                and flags <= granted
                and (parts := _parts(inner, op, granted, flags))
            ):
                fuses = inner.op == "float_fma" and not _is_exact_product(*inner.args[:2])
                theirs += [(part, fuses and at == 0) for at, part in enumerate(parts)]
            else:
                strays.append((term, fused))
        left = [leaf for group in waiting.values() for leaf in group]
        if op == "float_add" and reassociates and any(map(_is_zero, leaves)):
            # A sum that has +0.0 in it once is the same with it any number of times, as when each part starts from it.
            if any(_is_zero(term) for _, term, _ in pairs):
                left = [leaf for leaf in left if not _is_zero(leaf)]
            strays = [stray for stray in strays if not _is_zero(stray[0])]
        constants = [leaf for leaf in left if leaf.is_constant]
        if reassociates and len(constants) > 1 and len(left) > len(strays):
            folded = reduce(float_add if op == "float_add" else float_mul, constants)
            left = [*[leaf for leaf in left if not leaf.is_constant], folded]
        if len(left) != len(strays):
            return FALSE
        left.sort(key=lambda leaf: (_opened(leaf)[0].op, leaf.id))
        strays.sort(key=lambda stray: (_opened(stray[0])[0].op, stray[0].id))
        pairs += [(leaf, *stray) for leaf, stray in zip(left, strays, strict=True)]
        if any(fused and "contract" not in _opened(leaf)[1] for leaf, _, fused in pairs):
            return FALSE
        self.used |= granted & {"reassoc", "contract"}
        return all_of(self.permits(leaf, other) for leaf, other, _ in pairs)

    def _print(self, root: Term) -> int:
        """A hash that ignores freedoms and the order of sums and products. It only guides the pairing."""
        prints = self._prints
        for term in postorder([root], lambda term: () if term in prints or term.op == "apply" else term.args):
            if term in prints:
                continue
            args = [prints[arg] for arg in term.args] if term.op != "apply" else []
            if term.op in ("loose", "float_add"):
                prints[term] = sum(args)
            elif term.op in ("float_mul", "float_fma"):
                prints[term] = args[0] * args[1] % ((1 << 61) - 1) + sum(args[2:])
            else:
                prints[term] = hash((len(term.op), *args)) if args and term.sort is not INT else hash((term.id, 1))
        return prints[root]


def _is_zero(term: Term) -> bool:
    return term.is_constant and repr(term.data) == "0.0"


def _is_exact_product(a: Term, b: Term) -> bool:
    """Then fusing it changes nothing."""
    product = float_mul(a, b)
    if not product.is_constant:
        return any(factor.is_constant and abs(factor.data) == 1 for factor in (a, b))
    if not all(factor.is_constant and math.isfinite(factor.data) for factor in (a, b)):
        return True
    return bool(product.data == Fraction(a.data) * Fraction(b.data))


def _parts(term: Term, op: str, granted: frozenset[str], flags: frozenset[str]) -> list[Term]:
    if term.op == op:
        return list(term.args)
    if op == "float_add" and term.op == "float_fma" and "contract" in granted:
        product = float_mul(term.args[0], term.args[1])
        return [product if is_passed_on(product, term.args[:2]) else loose(product, flags), term.args[2]]
    return []
