"""Mappings from the target's statement instances to the source's, and the conditions that make one a bijection."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from verifier.proving.kernel.loops.accesses import Instance, Statement
from verifier.semantics import Index, same_index, terms_of
from verifier.semantics.records import Scope
from verifier.terms import FALSE, Symbol, Term, any_of, local_like, substitute_all

Candidate = tuple[Statement, Index]  # a statement of the source, and its indices over those of one of the target
Reads = Callable[..., list[Instance]]  # the reads of changing memory in some terms


@dataclass(frozen=True, eq=False)
class AccessMapping:
    """An instance of the target, and the source's that it stands for. Both are over the target's indices."""

    target: Instance
    source: Instance

    @staticmethod
    def of(
        target: Statement, guess: Candidate, among: Sequence[Statement], fixed: Iterable[Symbol] = ()
    ) -> AccessMapping | None:
        """None unless the guess is a function of the target's own indices, and of symbols that no loop changes."""
        source, image = guess
        allowed = {*fixed, *[index for index, _ in target.scope]}
        if source not in among or not all(at.locals <= allowed for at in image):
            return None
        return AccessMapping(target.at(target.indices), source.at(image))

    def at(self, indices: Index) -> AccessMapping:
        """In another iteration of the target."""
        moved = {index: at for (index, _), at in zip(self.target.statement.scope, indices, strict=True)}
        return AccessMapping(self.target.substituted(moved), self.source.substituted(moved))

    def elsewhere(self) -> AccessMapping:
        return self.at(tuple([local_like(index)() for index, _ in self.target.statement.scope]))


@dataclass(frozen=True)
class Pairings:
    """Where the guesses at mappings come from."""

    # For a store or an operand of the target, given the source's, the reads in a value, and the mappings so far.
    statements: Callable[[Statement, Sequence[Statement], Reads, Sequence[AccessMapping]], Iterable[Candidate]]
    # For each read of the target, the position of one of the source's.
    reads: Callable[[Sequence[Instance], Sequence[Instance]], list[int]]
    preimage: Callable[[Scope, Index, Scope], Index]  # the target's iteration that a mapping takes to the source's

    def left_out(self, source: Statement, mappings: Iterable[AccessMapping]) -> tuple[Term, list[Instance]]:
        """A condition that holds if no mapping reaches the source's present instance, and the instances tried."""
        own = (each for each in mappings if each.source.statement is source)
        tried = [m.at(self.preimage(m.target.statement.scope, m.source.indices, source.scope)) for m in own]
        reached = any_of(each.target.happens & same_index(each.source.indices, source.indices) for each in tried)
        return source.at(source.indices).happens & ~reached, [each.target for each in tried]


def is_same(a: Instance, b: Instance) -> Term:
    return same_index(a.indices, b.indices) if a.statement is b.statement else FALSE


def collide(a: AccessMapping, b: AccessMapping) -> Term:
    """Whether two instances of the target stand for one of the source."""
    return is_same(a.source, b.source) & ~is_same(a.target, b.target)


def as_the_source(terms: Sequence[Term], reads: Sequence[AccessMapping]) -> list[Term]:
    """With each of these reads seeing what its partner does."""
    seen: dict[Term, Term] = {}
    for read in reads:
        seen |= zip(terms_of(read.target.seen), terms_of(read.source.seen), strict=True)

    def looked_up(symbol: Symbol, *args: Term) -> Term:
        return seen.get(symbol(*args), symbol(*args))

    return substitute_all(terms, {term.data: partial(looked_up, term.data) for term in seen if term.op == "apply"})
