"""Local changes in a long function, proved where they stand.

Where a new value of the target equals one of the source's, whatever the values around it are, it takes the source's
term. All that follows is then the same term on both sides, and never reaches the solver.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from itertools import islice

from verifier.semantics import Scalar
from verifier.smt import Solver
from verifier.terms import BOOL, FALSE, INT, Replacement, Symbol, Term, clock, integer, postorder, substitute
from verifier.terms.bits import is_bounded
from verifier.terms.substitution import rebuild

REACH = 12  # values, on either side, that one local change may span
MOST_TERMS = 80
SAMPLES = 12
QUERY_SECONDS = 0.5
_POLYNOMIAL = ("wrap", "sum", "product")


class Merger:
    """Is shown each scalar that an op gives, first the source's and then the target's."""

    def __init__(self, solver: Solver, seconds: float) -> None:
        self._solver, self._seconds = solver, seconds
        self._sources: list[Term] = []
        self._positions: dict[Term, int] = {}
        self._shared: set[Term] = set()
        self._cursor = self._misses = 0

    def __call__(self, side: str, value: Scalar) -> Scalar:
        term = value.bits
        if term.is_constant or term in self._shared:
            return value
        if side == "source":
            if self._positions.setdefault(term, len(self._sources)) == len(self._sources):
                self._sources.append(term)
            return value
        found = term if term in self._positions else self._equal_source(term)
        if found is None:
            self._misses += 1
            return value
        self._shared.add(found)
        self._cursor, self._misses = self._positions[found], 0
        return Scalar(found, value.poison)

    def _equal_source(self, term: Term) -> Term | None:
        if term.sort is not INT or self._misses > REACH or self._seconds <= 0:
            return None
        started = clock.now()
        nearby = self._sources[max(self._cursor - 2, 0) : self._cursor + REACH]
        found = next((other for other in nearby if other.sort is INT and self._are_equal(term, other)), None)
        self._seconds -= clock.now() - started
        return found

    def _are_equal(self, a: Term, b: Term) -> bool:
        # A sum absorbs the sums that it adds, so the second try leaves only what they are made of arbitrary.
        cuts = (self._shared.__contains__, lambda term: term in self._shared and term.op not in _POLYNOMIAL)
        for is_cut in cuts:
            found = _abstracted(a != b, is_cut)
            if found and _seems_never(*found) and self._solver.impossible([found[0]], QUERY_SECONDS):
                return True
        return False


def _abstracted(condition: Term, is_cut: Callable[[Term], bool]) -> tuple[Term, list[Symbol]] | None:
    """With a variable for each term at the cut, if that leaves a small condition on bounded integers."""

    def is_leaf(term: Term) -> bool:
        return is_cut(term) or term.op == "apply"

    terms = list(islice(postorder([condition], lambda term: () if is_leaf(term) else term.args), MOST_TERMS))
    if terms[-1] is not condition or any(is_leaf(term) and not is_bounded(term) for term in terms):
        return None
    if any(term.sort not in (INT, BOOL) or (term.depth and not is_leaf(term)) for term in terms):
        return None
    variables = {term: Symbol("value", INT, term.low, term.high) for term in terms if is_leaf(term)}
    done: dict[Term, Term] = {}
    for term in terms:
        done[term] = variables[term]() if term in variables else rebuild(term, [done[arg] for arg in term.args])
    return done[condition], list(variables.values())


def _seems_never(condition: Term, variables: list[Symbol]) -> bool:
    dice = random.Random(0)
    for _ in range(SAMPLES):
        values: dict[Symbol, Replacement] = {x: integer(dice.randint(int(x.low), int(x.high))) for x in variables}
        if substitute(condition, values) is not FALSE:
            return False
    return True
