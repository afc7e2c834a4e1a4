"""Relating the target's recurrences to the source's loops, with invariants that are guessed and then checked.

A guess says: after k trips, a target's track is what a source's track is after `offset + stride * k`. That covers
lockstep, peeling, unrolling, strip-mining, fusion and fission. A guess that holds at the start and over one iteration
replaces the recurrence, so that the final formula speaks of the source's loops alone.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verifier.proving.kernel.assumptions import Occurrences, in_scope
from verifier.proving.loops.guessing import LONGEST_STRIDE, tile_size
from verifier.proving.loops.lockstep import in_lockstep, is_open
from verifier.proving.loops.model import Loop, Track, with_applications
from verifier.semantics import Index, in_range
from verifier.semantics.execution import GiveUp
from verifier.semantics.world import World
from verifier.smt import Solver
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Replacement,
    Symbol,
    Term,
    all_of,
    implies,
    integer,
    ite,
    linear_parts,
    maximum,
    minimum,
    postorder,
    show,
    signed,
    substitute,
    substitute_all,
    within,
)
from verifier.terms.clock import check_time

CHECK_SECONDS = 1.5
MOST_PLACEMENTS = 10
MOST_RIVALS = 3  # source tracks tried for one target track


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the iterations of a target's loop fall in a source's loop."""

    loop: Loop
    outer: tuple[Term, ...]  # the source loop's outer indices
    position: Term  # over the target loop's `done`

    def terms(self, terms: Sequence[Term]) -> list[Term]:
        return substitute_all(terms, dict(zip(self.loop.outer_indices, self.outer, strict=True)))

    @property
    def trips(self) -> Term:
        return self.terms([self.loop.trips])[0]

    def goes_on(self, target: Loop) -> Term:
        """A fact that the solver would not find: a `while` loop passes the test that a rotated one makes early."""
        if self.loop.again is None:
            return TRUE
        following = substitute(self.position, {target.done: target.index()}) + 1
        outer = dict(zip(self.loop.outer_indices, self.outer, strict=True))
        counts = self.terms([count for _, count in self.loop.outer])
        inside = in_range((*self.outer, following), (*counts, self.trips))
        return implies(inside, substitute(self.loop.again, {**outer, self.loop.index: following}))

    def loads(self, track: Track) -> Iterator[Index]:
        """The cells of a tensor that the source's next iteration reads, which a target may keep at hand."""
        for term in postorder([track.next]):
            cell = term.args[len(self.outer) + 1 :]
            if term.op == "apply" and term.data is track.recurrence and cell:
                known = {*self.loop.outer_indices, self.loop.index}
                if all(at.locals <= known for at in cell):
                    outer = dict(zip(self.loop.outer_indices, self.outer, strict=True))
                    yield tuple(substitute_all(cell, {**outer, self.loop.index: self.position}))

    def value(self, track: Track, cell: Index) -> Term:
        assert track.solution is not None
        moved = {**dict(zip(self.loop.outer_indices, self.outer, strict=True)), self.loop.done: self.position}
        return substitute(track.solution, {**moved, **dict(zip(track.cells, cell, strict=True))})

    def stepped(self, claim: Term, target: Loop) -> Term | None:
        """A stronger claim, in which the source's steps during one iteration of the target are written out."""
        start, end = (substitute(self.position, {target.done: target.index() + more}) for more in (0, 1))
        steps, tracks = (end - start).known or 0, [t for t in self.loop.tracks if t.recurrence and not t.cells]
        if not tracks or not 0 < steps <= LONGEST_STRIDE:
            return None
        outer = dict(zip(self.loop.outer_indices, self.outer, strict=True))
        for at in reversed(range(steps)):
            values = substitute_all([track.next for track in tracks], {**outer, self.loop.index: start + at})
            later = [track.recurrence(*self.outer, start + at + 1) for track in tracks if track.recurrence]
            claim = with_applications([claim], dict(zip(later, values, strict=True)))[0]
        counts = self.terms([count for _, count in self.loop.outer])
        return claim & in_range(self.outer, counts) & (start >= 0) & (end <= self.trips)


@dataclass(frozen=True, eq=False)
class Guess:
    placement: Placement
    rival: Track
    cell: Index  # of the rival
    weak: bool  # only where the source is not poison
    width: int | None = None  # where the target keeps only the low bits

    @property
    def value(self) -> Term:
        value = self.placement.value(self.rival, self.cell)
        return value if self.width is None else signed(value, self.width)


@dataclass
class Aligned:
    replacements: dict[Symbol, Replacement] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def copy(self) -> Aligned:
        return Aligned(dict(self.replacements), list(self.notes))

    def apply(self, term: Term) -> Term:
        return substitute(term, self.replacements)


class Aligner:
    def __init__(
        self,
        source: list[Loop],
        target: list[Loop],
        excuses: Occurrences,
        assumed: Occurrences,
        solver: Solver,
        world: World,
    ) -> None:
        self._source, self._target, self._excuses, self._assumed = source, target, excuses, assumed
        self._solver, self._world = solver, world
        self.failures: list[str] = []

    def align(self, *, guess: bool) -> Aligned:
        """Without `guess`, gives up on a nest that is not in lockstep."""
        known = Aligned()
        for loop in self._target:
            if loop.parent is not None or not is_open(loop, self._target):
                continue
            if found := in_lockstep(loop, self._target, self._source, known.replacements):
                known.replacements.update(found[1])
                known.notes.append(
                    f"target, line {loop.line}: lockstep: it is the source's nest at line {found[0].line}"
                )
            elif guess:
                known = self._align(loop, [], known)
            else:
                raise GiveUp(f"the target's loop at line {loop.line} is none of the source's")
        return known

    def _children(self, parent: Loop | None, placements: list[Placement], known: Aligned) -> Aligned:
        for loop in self._target:
            if loop.parent is parent and is_open(loop, self._target):
                known = self._align(loop, placements, known)
        return known

    def _holds(self, loop: Loop, claim: Term, time: Term, in_iteration: bool, known: Aligned, efforts: int = 2) -> bool:
        check_time()
        where = in_scope(loop.outer) & loop.reached & (within(loop.index(), loop.trips) if in_iteration else TRUE)
        if (broken := known.apply(where) & ~claim) is FALSE:
            return True
        time = known.apply(time)
        return self._solver.impossible(
            [broken, ~self._excuses.by(time), ~self._assumed.by(time)], CHECK_SECONDS, efforts
        )

    def _align(self, loop: Loop, around: list[Placement], known: Aligned) -> Aligned:
        open_tracks = [track for track in loop.tracks if track.recurrence]
        placements = list(itertools.islice(self._placements(loop, around, known, open_tracks), MOST_PLACEMENTS))
        best: tuple[int, Aligned] = (-1, known)
        for count in self._counts(loop, placements, known):
            counted = known.copy()
            if count is not None:
                counted.replacements[loop.trips.data] = _function(loop.outer_indices, count)
                counted.notes.append(f"target, line {loop.line}: makes {show(count)} trips")
            if (found := self._invariants(loop, open_tracks, placements, counted, count is not None)) is not None:
                if count is None or self._ends(loop, found):
                    return found
                best = max(best, (len(found.replacements), found), key=lambda each: each[0])
        return best[1]

    def _counts(self, loop: Loop, placements: list[Placement], known: Aligned) -> Iterator[Term | None]:
        """Guesses at the trip count of a `while` loop: that of a source's loop, or one less if it is rotated."""
        if loop.again is None:
            yield None
            return
        plain = [each for each in placements if each.position is loop.done()]
        has_guard = bool(plain) and plain[0].loop.reached is TRUE and loop.reached is not TRUE
        counts = [each.trips - less for less in ((1, 0) if has_guard else (0, 1)) for each in plain]
        yield from dict.fromkeys(maximum(count, 0) for count in counts)

    def _ends(self, loop: Loop, known: Aligned) -> bool:
        assert loop.again is not None and loop.end_time is not None
        goes_on, time = substitute_all([loop.again, loop.end_time], {loop.index: loop.trips})
        return self._holds(loop, ~known.apply(goes_on), time, False, known, efforts=3)

    def _placements(
        self, loop: Loop, around: list[Placement], known: Aligned, tracks: list[Track]
    ) -> Iterator[Placement]:
        done, seen = loop.done(), set()
        starts: list[tuple[Loop, tuple[Term, ...], Term]] = []
        # Where a track starts as a source's recurrence, the loop takes up the source's from there.
        owners = {track.recurrence: other for other in self._source for track in other.tracks if track.recurrence}
        for track in tracks:
            for term in postorder([known.apply(track.initial)], lambda term: term.args if term.op == "ite" else ()):
                if term.op == "apply" and (other := owners.get(term.data)):
                    starts.append((other, term.args[: len(other.outer)], term.args[len(other.outer)]))
        fresh: list[tuple[Loop, tuple[Term, ...]]] = []
        if loop.parent is None:
            fresh += [(other, ()) for other in self._source if other.parent is None and not other.outer]
        for placement in around:
            assert loop.parent is not None
            inside = (*placement.outer, substitute(placement.position, {loop.parent.done: loop.parent.index()}))
            fresh += [
                (other, inside)
                for other in self._source
                if other.parent is placement.loop and len(other.outer) == len(inside)
            ]
        # Loops inside the element of a tensor have its indices around them.
        own = tuple(index() for index in loop.outer_indices)
        fresh += [(other, own) for other in self._source if own and len(other.outer) == len(own) and not around]
        rank = [other for other in self._target if other.parent is loop.parent].index(loop)
        unlike = [(-_likeness(loop.terms(), other.terms()), abs(at - rank), at) for at, (other, _) in enumerate(fresh)]
        fresh = [fresh[at] for *_, at in sorted(unlike)]
        nested = [(other, outer, integer(0)) for other, outer in fresh]
        candidates = [
            (other, outer, offset + stride * done)
            for other, outer, offset in (*nested, *starts)
            for stride in _strides(loop, other)
        ]
        candidates.sort(
            key=lambda each: (
                not any(
                    each[0] is s[0] and linear_parts(each[2] - s[2])[1].keys() <= {done}
                    for s in starts
                    if s[2].known != 0
                )
            )
        )
        for inner in (other for other in self._target if other.parent is loop):
            size = tile_size(loop.index, inner.trips)
            for other, outer in fresh if loop.index not in size.locals else ():
                limit = Placement(other, outer, done).trips
                tile = (other, outer, minimum(done * size, limit))
                candidates.insert(0 if _is_padded(inner) else len(candidates), tile)
        candidates += [(other, outer, minimum(Placement(other, outer, done).trips, 1) + done) for other, outer in fresh]
        for other, outer in fresh[:1]:  # the remainder of an unrolled loop may come first
            for stride in (each for each in _strides(loop, other) if each > 1):
                candidates.append((other, outer, Placement(other, outer, done).trips % stride + stride * done))
        candidates[:0] = [(other, outer, first + done) for other, outer in fresh for first in _delays(other, outer)]
        if loop.parent and _is_padded(loop):
            candidates[:0] = [(a, b, minimum(at + done, Placement(a, b, done).trips)) for a, b, at in starts[:1]]
        for other, outer, position in candidates:
            if (key := (id(other), position.id, *[term.id for term in outer])) not in seen:
                seen.add(key)
                yield Placement(other, outer, position)

    def _guesses(self, loop: Loop, track: Track, placements: list[Placement], known: Aligned) -> Iterator[Guess]:
        """Those that hold before the first iteration."""
        assert loop.start_time is not None
        start_time = substitute(loop.start_time, {loop.index: integer(0)})
        for placement in placements:
            alike = [
                t
                for t in placement.loop.tracks
                if (t.head.sort, len(t.cells), t.is_clock) == (track.head.sort, len(track.cells), track.is_clock)
            ]
            alike = [t for t in alike if t.solution is not t.initial]
            alike.sort(
                key=lambda t: (
                    -_likeness([track.next], [t.next]),
                    abs(placement.loop.tracks.index(t) - loop.tracks.index(track)),
                )
            )
            rivals = [(rival, tuple([cell() for cell in track.cells])) for rival in alike[:MOST_RIVALS]]
            if not track.cells and not track.is_clock:
                tensors = [t for t in placement.loop.tracks if t.head.sort is track.head.sort and t.cells]
                rivals += [(rival, cell) for rival in tensors for cell in placement.loads(rival)][:MOST_RIVALS]
            for rival, cell in rivals:
                strengths = (False, True) if rival.poison or rival.name.startswith("poison.") else (False,)
                for width, weak in itertools.product(_widths(track, rival), strengths):
                    guess = Guess(placement, rival, cell, weak, width)
                    claim = self._claim(loop, track, guess, integer(0), known.apply(track.initial))
                    if self._holds(loop, claim, start_time, False, known):
                        yield guess

    def _claim(self, loop: Loop, track: Track, guess: Guess, count: Term, value: Term) -> Term:
        """That `value` is what the guess says of the track after `count` trips."""
        theirs = substitute(guess.value, {loop.done: count})
        if not guess.weak:
            return implies(track.in_shape, theirs == value)
        if guess.rival.poison is None:
            return implies(track.in_shape & value, theirs)
        poison = substitute(guess.placement.value(guess.rival.poison, guess.cell), {loop.done: count})
        return implies(track.in_shape & ~poison, theirs == value)

    def _survives(self, loop: Loop, track: Track, guess: Guess, known: Aligned) -> bool:
        """Whether the guess holds after an iteration, if all hold before it."""
        assert loop.end_time is not None
        claim = self._claim(loop, track, guess, loop.index() + 1, known.apply(track.next))
        written_out = guess.placement.stepped(claim, loop)
        claims = [claim] if written_out is None else [written_out, claim]
        return any(self._holds(loop, each, loop.end_time, True, known, 3) for each in claims)

    def _replacement(self, loop: Loop, track: Track, guess: Guess) -> Replacement:
        assert track.solution is not None
        value = guess.value
        if guess.weak and guess.rival.poison is None:
            value &= track.solution
        elif guess.weak and guess.rival.poison:
            value = ite(guess.placement.value(guess.rival.poison, guess.cell), track.solution, value)
        return _function((*loop.outer_indices, loop.done, *track.cells), value)

    def _invariants(
        self, loop: Loop, tracks: list[Track], placements: list[Placement], known: Aligned, counted: bool
    ) -> Aligned | None:
        """Suppose a guess for each track, and move on from those that an iteration breaks. None for a wrong count."""
        assert loop.start_time is not None and loop.end_time is not None
        supply = {track: self._guesses(loop, track, placements, known) for track in tracks}
        chosen = {track: guess for track in tracks if (guess := next(supply[track], None))}
        while True:
            trial = known.copy()
            trial.replacements.update(
                {t.recurrence: self._replacement(loop, t, g) for t, g in chosen.items() if t.recurrence}
            )
            used = list(dict.fromkeys(guess.placement for guess in chosen.values())) or placements[:2]
            trial = self._children(loop, used, trial)
            broken = [track for track, guess in chosen.items() if not self._survives(loop, track, guess, trial)]
            if not broken:
                break
            for track in broken:
                self.failures.append(
                    f"no invariant was found for {track.name} in the target's loop at line {loop.line}"
                )
                del chosen[track]
                if guess := next(supply[track], None):
                    chosen[track] = guess
        if counted and loop.again is not None:
            claim = implies(all_of(each.goes_on(loop) for each in used), trial.apply(loop.again))
            if not self._holds(loop, claim, loop.start_time, True, trial, 3):
                return None
        for track, guess in chosen.items():
            placement, relation = guess.placement, "refines" if guess.weak else "is"
            theirs = f"{guess.rival.name} of the source's line {placement.loop.line} after {show(placement.position)}"
            theirs += f", in {guess.width} bits" if guess.width else ""
            trial.notes.append(f"target, line {loop.line}: alignment: {track.name} after n trips {relation} {theirs}")
        return trial


def _function(variables: Sequence[Symbol], term: Term) -> Replacement:
    return lambda *values: substitute(term, dict(zip(variables, values, strict=True)))


def _widths(target: Track, source: Track) -> list[int | None]:
    ours, theirs = target.recurrence, source.recurrence
    if ours and theirs and ours.sort is INT and not target.is_clock and ours.high < theirs.high:
        return [int(ours.high).bit_length() + 1, None]
    return [None]


def _is_padded(loop: Loop) -> bool:
    """Whether a guard skips its last iterations, as in a tile of constant size."""
    ends = (loop.working(track, loop.trips)[1] for track in loop.tracks if track.recurrence)
    return loop.trips.is_constant and any(end is not loop.trips for end in ends)


def _delays(source: Loop, outer: tuple[Term, ...]) -> list[Term]:
    """The iterations at which guards first let the loop's work through."""
    firsts = (source.working(track, source.trips)[0] for track in source.tracks if track.recurrence and not track.cells)
    delays = [minimum(first, source.trips) for first in dict.fromkeys(firsts) if first.known != 0]
    return Placement(source, outer, source.done()).terms(delays[:1])


def _slopes(loop: Loop) -> set[int]:
    """The constant coefficients of the index."""
    index = loop.index()
    sums = (
        term
        for term in postorder(loop.terms(), lambda term: term.args if loop.index in term.locals else ())
        if term.sort is INT
    )
    return {abs(factor) for term in sums if (factor := linear_parts(term)[1].get(index))}


def _strides(target: Loop, source: Loop) -> list[int]:
    """How many of the source's iterations one of the target's may stand for."""
    ratios = {a // b for a in _slopes(target) for b in _slopes(source) if a % b == 0}
    divisors = {term.args[1].known for term in postorder([target.trips]) if term.op in ("div", "quot")}
    sizes = [
        sum(loop.index in term.locals for term in postorder([t.next for t in loop.tracks])) for loop in (target, source)
    ]
    estimate = max(sizes[0] / max(sizes[1], 1), 1)
    found = {1, *[n for n in (*ratios, *divisors) if n and n <= LONGEST_STRIDE]}
    return sorted(found, key=lambda n: abs(n - estimate))[:3]


def _likeness(a: Sequence[Term], b: Sequence[Term]) -> float:
    def profile(terms: Sequence[Term]) -> Counter[object]:
        unique = {(t.op, t.data.name if t.op == "apply" and not t.data.local else t.known) for t in postorder(terms)}
        return Counter(unique)

    x, y = profile(a), profile(b)
    return (x & y).total() / max((x | y).total(), 1)
