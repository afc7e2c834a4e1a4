"""Vectors that are put together lane by lane, as unrolling leaves them.

At an unknown index such a vector is a case for each lane, and a loop over tiles multiplies the cases. But mostly all
lanes do the same to neighbouring cells, and then one formula in the index gives them all.
"""

from __future__ import annotations

from functools import cache, partial

from verifier.semantics import Index, Scalar, Tensor, known_count, known_values, positions, terms_of, with_terms
from verifier.terms import INT, Symbol, Term, integer, linear_parts, postorder, substitute_all

FEWEST_LANES, MOST_LANES = 8, 1024
Reads = dict[tuple[object, ...], list[Term]]


def as_one_formula(vector: Tensor) -> Tensor:
    """The same vector. The formula is a guess, and is used only if it gives the very terms of each lane."""
    if not FEWEST_LANES <= (known_count(vector.shape) or 0) <= MOST_LANES:
        return vector
    axes = [Symbol("lane", INT, local=True) for _ in vector.shape]

    def at(formula: list[Term], index: Index) -> list[Term]:
        return substitute_all(formula, dict(zip(axes, index, strict=True)))

    @cache
    def checked() -> list[Term] | None:
        formula = _guessed(vector, axes)
        for index in positions(vector.shape):
            if any(a is not b for a, b in zip(at(formula, index), terms_of(vector.at(index)), strict=True)):
                return None
        return formula

    def element(index: Index) -> Scalar:
        if known_values(index) is not None or (formula := checked()) is None:
            return vector.at(index)
        return with_terms(vector.at([0] * vector.rank), at(formula, index))

    return Tensor(vector.shape, element)


def _guessed(vector: Tensor, axes: list[Symbol]) -> list[Term]:
    """The first lane, in which each cell that is read moves along an axis as it does from there to the next lane."""
    first = terms_of(vector.at([0] * vector.rank))
    reads = _reads(first)
    cells = {(read.data, *read.args): list(read.args) for alike in reads.values() for read in alike}
    for axis, lane in enumerate(axes):
        following = [int(other == axis and size.high > 1) for other, size in enumerate(vector.shape)]
        for key, moved in _reads(terms_of(vector.at(following))).items():
            for old, new in zip(reads.get(key, ()), moved, strict=False):
                cell = cells[old.data, *old.args]
                cell[:] = [at + (b - a) * lane() for at, a, b in zip(cell, old.args, new.args, strict=True)]

    def moved_read(array: Symbol, *cell: Term) -> Term:
        return array(*cells.get((array, *cell), cell))

    return substitute_all(first, {alike[0].data: partial(moved_read, alike[0].data) for alike in reads.values()})


def _reads(terms: Index) -> Reads:
    """The cells that the terms read, in order, grouped so that those of a group are constant distances apart."""
    found: Reads = {}
    reads = [term for term in postorder(terms) if term.op == "apply" and term.args]
    for read in sorted(reads, key=_offsets):
        bases = [(at - integer(offset)).id for at, offset in zip(read.args, _offsets(read), strict=True)]
        found.setdefault((read.data, *bases), []).append(read)
    return found


def _offsets(read: Term) -> list[int]:
    return [linear_parts(at)[0] for at in read.args]
