"""A loop as equations: what each carried quantity starts as, and what one iteration makes of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from verifier.ir import Operation
from verifier.proving.loops.guards import guarded, index_range
from verifier.semantics import Index, in_range
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Scope
from verifier.terms import TRUE, Replacement, Symbol, Term, all_of, conjuncts, implies, ite, substitute, substitute_all

Replacements = Mapping[Symbol, Replacement]


class Never(Protocol):
    def __call__(self, condition: Term, *, even_after_the_end: bool = False) -> bool:
        """Whether the solver shows that it holds in no iteration, but for those that end the run or follow its end."""


@dataclass(eq=False)
class Track:
    """The bits or the poison of one carried value. A tensor's are functions of `cells`."""

    name: str
    head: Symbol  # stands for it at the start of an iteration
    cells: tuple[Symbol, ...]
    shape: Index
    initial: Term
    next: Term
    is_clock: bool = False
    poison: Track | None = None  # of a track of bits, where that is a track too
    solution: Term | None = None  # its value after `Loop.done` iterations
    recurrence: Symbol | None = None  # stands for the solution where no closed form was found

    @property
    def own(self) -> Term:
        """The head, at the cell that `next` is about."""
        return self.head(*[cell() for cell in self.cells])

    @property
    def in_shape(self) -> Term:
        return in_range([cell() for cell in self.cells], self.shape)

    def function(self, term: Term) -> Callable[..., Term]:
        """A term over `cells`, as a replacement for the head."""
        return lambda *index: substitute(term, dict(zip(self.cells, index, strict=True)))

    def replacement(self, term: Term) -> Replacement:
        return self.function(term) if self.cells else term


@dataclass(eq=False)
class Loop:
    op: Operation
    outer: Scope
    index: Symbol  # the iteration
    done: Symbol  # a count of iterations, up to and including `trips`
    trips: Term
    parallel: bool = False
    reached: Term = TRUE
    tracks: list[Track] = field(default_factory=list)
    parent: Loop | None = None
    # Of a `while` loop. `trips` is then an unknown: any number of iterations that the loop really goes on after.
    again: Term | None = None
    start_time: Term | None = None  # the clock at the start and at the end of an iteration
    end_time: Term | None = None

    @property
    def line(self) -> int:
        return self.op.location.line

    @property
    def outer_indices(self) -> list[Symbol]:
        return [index for index, _ in self.outer]

    def after(self, track: Track, count: Term) -> Term:
        assert track.solution is not None
        return substitute(track.solution, {self.done: count})

    def heads_after(self, count: Term, tracks: Sequence[Track] | None = None) -> dict[Symbol, Replacement]:
        return {
            track.head: track.replacement(self.after(track, count))
            for track in (self.tracks if tracks is None else tracks)
        }

    def terms(self) -> list[Term]:
        own = [self.trips, self.reached, self.again, self.start_time, self.end_time]
        of_tracks = [term for track in self.tracks for term in (track.initial, track.next, track.solution)]
        return [term for term in (*own, *of_tracks) if term is not None]

    def substitute(self, replacements: Replacements) -> None:
        old = [
            *self.terms(),
            *[count for _, count in self.outer],
            *[dim for track in self.tracks for dim in track.shape],
        ]
        new = dict(zip(old, substitute_all(old, replacements), strict=True))

        def renew(term: Term | None) -> Term | None:
            return None if term is None else new[term]

        self.trips, self.reached, self.again = new[self.trips], new[self.reached], renew(self.again)
        self.start_time, self.end_time = renew(self.start_time), renew(self.end_time)
        self.outer = tuple((index, new[count]) for index, count in self.outer)
        for track in self.tracks:
            track.initial, track.next, track.solution = new[track.initial], new[track.next], renew(track.solution)
            track.shape = tuple(new[dim] for dim in track.shape)

    def working(self, track: Track, count: Term) -> tuple[Term, Term]:
        """A range of the first `count` iterations, outside which a guard leaves the track as it is."""
        found = guarded(track.next, self.after(track, self.index()))
        return index_range(conjuncts(found[0]) if found else (), self.index, count)[:2]

    def unfolding(self, track: Track, application: Term) -> Term:
        """The axiom of a recurrence. The equations were folded for indices in range, so it speaks only of those."""
        variables = (*self.outer_indices, self.done, *track.cells)
        count = self.done()
        stepped = substitute(track.next, {self.index: count - 1})
        facts = [track.solution == ite(count > 0, stepped, track.initial)] if track.solution is not None else []
        first, end = self.working(track, count)
        if first.known != 0 or end is not count:
            facts.append(self.after(track, count) == ite(first < end, self.after(track, end), track.initial))
        if track.is_clock:
            now, following = self.after(track, count), substitute(track.next, {self.index: count})
            later = (now <= following) & (following <= self.after(track, self.trips))
            facts += [now >= track.initial, implies(count < self.trips, later)]
        return where_in_range(variables, application.args, implies(count <= self.trips, all_of(facts)))


def where_in_range(variables: Sequence[Symbol], values: Sequence[Term], fact: Term) -> Term:
    given = dict(zip(variables, values, strict=True))
    lows = [value >= int(variable.low) for variable, value in given.items() if isinstance(variable.low, int)]
    highs = [value <= int(variable.high) for variable, value in given.items() if isinstance(variable.high, int)]
    return implies(all_of([*lows, *highs]), substitute(fact, given))


def with_applications(terms: Sequence[Term], values: Mapping[Term, Term]) -> list[Term]:
    """Replace these applications of symbols, and no others."""

    def looked_up(symbol: Symbol, *args: Term) -> Term:
        return values.get(symbol(*args), symbol(*args))

    return substitute_all(terms, {term.data: partial(looked_up, term.data) for term in values if term.op == "apply"})


class Stuck(GiveUp):
    """A model of `lead` has sizes at which the pairing fails, and so perhaps the rewrite."""

    def __init__(self, message: str, lead: list[Term]) -> None:
        super().__init__(message)
        self.lead = lead
