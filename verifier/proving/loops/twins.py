"""Accesses of the target, each with the one of the source that it stands for."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.proving.kernel.loops.substitution import with_applications
from verifier.proving.loops.guessing import preimage
from verifier.proving.loops.statements import Instance, Point
from verifier.semantics import Scalar, same_index
from verifier.semantics.records import Scope
from verifier.terms import FALSE, TRUE, Symbol, Term


@dataclass(frozen=True, eq=False)
class Twin:
    """An access of the target, and the source's that it stands for. Both are over the target's indices."""

    target: Instance
    source: Instance

    def substituted(self, replacements: dict[Symbol, Term]) -> Twin:
        return Twin(self.target.substituted(replacements), self.source.substituted(replacements))


@dataclass(frozen=True, eq=False)
class Pairing:
    store: Twin
    reads: list[Twin]

    @property
    def scope(self) -> Scope:
        return self.store.target.point.scope


def reaching(twin: Twin, ours: Point) -> tuple[Instance, Term]:
    """A guess at the target's iteration that stands for the source's present one, and whether it does."""
    scope = twin.target.point.scope
    indices = preimage(scope, twin.source.indices, ours.scope)
    moved = twin.substituted({index: at for (index, _), at in zip(scope, indices, strict=True)})
    return moved.target, moved.target.happens & same_index(moved.source.indices, ours.indices)


def own_reads(pairing: Pairing) -> Iterator[Twin]:
    """The loads that happen just when the store does."""
    store = pairing.store.target
    for read in pairing.reads:
        load = read.target
        together = (
            load.point.touches and encloses(load.point.scope, pairing.scope) and len(load.indices) == len(store.indices)
        )
        plain = together and same_index((*load.indices, *load.cell), (*store.indices, *load.point.cell)) is TRUE
        if plain and load.point.when is store.point.when:
            yield read


def encloses(outer: Scope, inner: Scope) -> bool:
    return len(outer) <= len(inner) and all(a is b for (a, _), (b, _) in zip(outer, inner, strict=False))


def shared_loops(a: Instance, b: Instance) -> list[tuple[Symbol, Term, Term]]:
    """The loops around both, and the iteration that each is in."""
    levels = zip(a.point.scope, b.point.scope, a.indices, b.indices, strict=False)
    return [(one[0], x, y) for one, _, x, y in itertools.takewhile(lambda level: level[0][0] is level[1][0], levels)]


def is_same(a: Instance, b: Instance) -> Term:
    return same_index(a.indices, b.indices) if a.point is b.point else FALSE


def meet(a: Instance, b: Instance) -> Term:
    """Holds wherever they touch one cell. Buffers that may overlap may do so anywhere."""
    if a.point.store is not b.point.store:
        return FALSE
    return same_index(a.cell, b.cell) if a.point.array == b.point.array else TRUE


def as_the_source(terms: Sequence[Term], reads: Sequence[Twin]) -> list[Term]:
    """With each of these reads seeing what its twin does."""
    seen: dict[Term, Term] = {}
    for read in reads:
        assert read.target.point.version and read.source.point.version
        theirs = read.target.point.version.at([*read.target.indices, *read.target.cell])
        ours = read.source.point.version.at([*read.source.indices, *read.source.cell])
        seen |= {theirs.bits: ours.bits, theirs.poison: ours.poison}
    return with_applications(terms, seen)


def seen_scalar(value: Scalar, reads: Sequence[Twin]) -> Scalar:
    return Scalar(*as_the_source([value.bits, value.poison], reads))
