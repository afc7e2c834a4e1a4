"""Both sides make the same stores, perhaps in another order.

Each store of the target is paired with one of the source that writes the same function of the same reads to the same
cell, one to one. If every two accesses to a cell, of which one writes, also keep their order, then by induction each
read sees what its partner saw, and the final memory is the same. No loop need be solved for that.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from verifier.proving.freedoms import Freedoms
from verifier.proving.loops.guessing import Read, images, preimage, unwrapped_all
from verifier.proving.loops.model import Loop
from verifier.proving.loops.statements import Instance, Log, Name, Point, points_of
from verifier.proving.obligations import in_scope
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, same_index
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending, Hazard, Scope, contents_in
from verifier.smt import Solver
from verifier.terms import (
    FALSE,
    TRUE,
    Replacement,
    Symbol,
    Term,
    all_of,
    any_of,
    implies,
    integer,
    local_like,
    postorder,
    show,
    substitute_all,
)

CHECK_SECONDS = 3.0
MOST_GUESSES = 24  # for one pair of stores
MOST_TRIED = 4  # by the solver, for one store of the target
_EXCUSES = (Ending.UNDEFINED, Ending.ASSUMED_AWAY)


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


class Reordering:
    def __init__(self, source: Outcome, target: Outcome, loops: Sequence[Loop], solver: Solver) -> None:
        self._source, self._target, self._solver = source, target, solver
        self._parallel = {loop.index for loop in loops if loop.parallel}
        self._ours, self._theirs = points_of(source.run), points_of(target.run)
        self._readers = {
            symbol: point
            for point in (*self._ours, *self._theirs)
            if point.version
            for symbol in (point.version.bits, point.version.poison)
        }
        self._commuting: dict[Point, bool] = {}
        self._accumulated: set[Twin] = set()  # reads of partial results, which differ between the sides
        self.freedoms = Freedoms()
        self.notes: list[str] = []
        if source.run.events or target.run.events:
            raise GiveUp("there are opaque calls")
        if any(loop.again is not None or any(track.recurrence for track in loop.tracks) for loop in loops):
            raise GiveUp("a loop carries values that have no closed form")
        for point in (*self._ours, *self._theirs):
            if any(map(self._is_read, (point.when, *point.cell, *[count for _, count in point.scope]))):
                raise GiveUp("which cells are touched depends on memory that changes")

    def establish(self, written: set[Name]) -> None:
        """Give both runs the same final memory, or give up."""
        pairings: list[Pairing] = []
        for store in self._theirs:
            if store.writes:
                pairings.append(self._pair(store, pairings))
        for store in self._ours:
            if store.writes:
                self._require_covered(store, [each for each in pairings if each.store.source.point is store])
        results = [value for value in self._target.results or () if isinstance(value, Scalar)]
        expected = [value for value in self._source.results or () if isinstance(value, Scalar)]
        returned = self._paired_reads(results, expected) or []
        for at, pairing in enumerate(pairings):
            self._require_order(pairing, pairings[at:], pairings, returned)
        self._require_no_other_race(pairings)
        self._drop_excused_hazards(pairings)
        self._target.results = self._target.results and [_seen(value, returned) for value in self._target.results]
        _end_alike(self._source.run, self._target.run, written)
        for pairing in pairings:
            theirs, ours = pairing.store.target, pairing.store.source
            self.notes.append(
                f"target, line {theirs.point.line}: reordering: the store in iteration {_shown(theirs.indices)} is "
                f"that of the source's line {ours.point.line} in iteration {_shown(ours.indices)}"
            )

    def _is_read(self, term: Term) -> bool:
        return not self._readers.keys().isdisjoint(term.locals)

    def _never(self, *conditions: Term) -> bool:
        self._source.run.world.check_time()
        return all_of(conditions) is FALSE or self._solver.impossible(conditions, CHECK_SECONDS, efforts=2)

    def _facts(self, run: Execution, at: Instance, of_reads: bool = False) -> Term:
        """That nothing which excuses the target happens in this iteration, or around it."""
        endings = _EXCUSES if run is self._source.run else (Ending.ASSUMED_AWAY,)
        by_depth: dict[int, list[Term]] = {}
        for hazard in run.hazards:
            usable = hazard.ending in endings and (of_reads or not self._is_read(hazard.condition))
            if usable and hazard.limits is None and _encloses(hazard.scope, at.point.scope):
                by_depth.setdefault(len(hazard.scope), []).append(hazard.condition)
        return all_of(implies(at.inside(depth), ~any_of(at.terms(ends))) for depth, ends in by_depth.items())

    def _context(self, store: Twin) -> Term:
        return self._facts(self._source.run, store.source) & self._facts(self._target.run, store.target)

    # The pairing

    def _reads(self, values: Sequence[Scalar]) -> list[Instance]:
        terms = postorder([term for value in values for term in (value.bits, value.poison)])
        found = {
            (self._readers[term.data].order, *[arg.id for arg in term.args]): (self._readers[term.data], term.args)
            for term in terms
            if term.op == "apply" and term.data in self._readers
        }
        if any(each.level for _, args in found.values() for arg in args for each in arg.locals):
            raise GiveUp("a reduction reads memory that changes")
        return [Instance(p, args[: len(p.scope)], args[len(p.scope) :]) for _, (p, args) in sorted(found.items())]

    def _cells(self, store: Point) -> list[Read]:
        """The cell that a store writes, and then those that its value depends on."""
        assert store.value is not None
        cells: list[Read] = [(store.array, store.cell), *[(r.point.array, r.cell) for r in self._reads([store.value])]]
        for term in postorder([store.value.bits]):
            if term.op == "apply" and term.args and not term.data.local:
                cells += [(term.data, term.args)] * (not any(each.level for each in term.locals))
        return [(array, tuple(unwrapped_all(cell))) for array, cell in cells]

    def _paired_reads(self, theirs: Sequence[Scalar], ours: Sequence[Scalar]) -> list[Twin] | None:
        """Of equal candidates, the first goes with the first."""
        candidates, twins = self._reads(ours), []
        for read in self._reads(theirs):
            cell = unwrapped_all(read.cell)
            alike = [each for each in candidates if each.point.array == read.point.array]
            if not alike:
                return None
            best = min(alike, key=lambda each: _distance(unwrapped_all(each.cell), cell))
            candidates.append(candidates.pop(candidates.index(best)))
            twins.append(Twin(read, best))
        return twins

    def _guesses(self, store: Point, earlier: Sequence[Pairing]) -> Iterator[Pairing]:
        """First those that look right, and among them those with a store that is not yet taken."""
        assert store.value is not None
        ranked, cells = [], self._cells(store)
        for rival in self._ours:
            if rival.value is None or rival.array != store.array:
                continue
            taken = any(each.store.source.point is rival for each in earlier)
            for image in itertools.islice(images(rival.scope, store.scope, self._cells(rival), cells), MOST_GUESSES):
                self._source.run.world.check_time()
                ours = Instance.of(rival, image)
                value = _value(ours)
                if (reads := self._paired_reads([store.value], [value])) is None:
                    continue
                pairing = Pairing(Twin(Instance.of(store, store.indices), ours), reads)
                a, b = unwrapped_all([value.bits, _seen_scalar(store.value, reads).bits])
                looks = (Freedoms().permits(a, b) is not TRUE, _distance(unwrapped_all(ours.cell), cells[0][1]), taken)
                ranked.append((looks, pairing))
        ranked.sort(key=lambda each: each[0])
        unique = {(p.store.source.point, *[at.id for at in p.store.source.indices]): p for _, p in ranked}
        return itertools.islice(unique.values(), MOST_TRIED)

    def _pair(self, store: Point, earlier: Sequence[Pairing]) -> Pairing:
        assert store.value is not None
        for pairing in self._guesses(store, earlier):
            theirs, ours = pairing.store.target, pairing.store.source
            a, b = _value(ours), _seen_scalar(store.value, pairing.reads)
            cells = [same_index(each.source.cell, each.target.cell) for each in (pairing.store, *pairing.reads)]
            same = [ours.happens, *cells, a.poison == b.poison, a.poison | self.freedoms.permits(a.bits, b.bits)]
            if self._never(theirs.happens, ~all_of(same), self._context(pairing.store)):
                return pairing
        raise GiveUp(f"no store of the source was found for the target's at line {store.line}")

    def _require_covered(self, store: Point, pairings: Sequence[Pairing]) -> None:
        ours, ways = Instance.of(store, store.indices), []
        for pairing in pairings:
            indices = preimage(pairing.scope, pairing.store.source.indices, store.scope)
            twin = pairing.store.substituted({y: at for (y, _), at in zip(pairing.scope, indices, strict=True)})
            found = twin.target.happens & same_index(twin.source.indices, ours.indices)
            ways.append(found | ~self._facts(self._target.run, twin.target))
        if not self._never(ours.happens, ~any_of(ways), self._facts(self._source.run, ours)):
            raise GiveUp(f"the target may leave out the source's store at line {store.line}")

    # The order

    def _precedes(self, a: Instance, b: Instance) -> Term:
        earlier = TRUE if a.point.order < b.point.order else FALSE
        for _, x, y in reversed(_shared(a, b)):
            earlier = (x < y) | ((x == y) & earlier)
        return earlier

    def _unordered(self, a: Instance, b: Instance) -> Term:
        """Whether the outermost loop that tells them apart is parallel."""
        apart = FALSE
        for index, x, y in reversed(_shared(a, b)):
            apart = (x != y) | apart if index in self._parallel else (x == y) & apart
        return apart

    def _disorder(self, write: Twin, other: Twin, may_swap: bool) -> Term:
        a, b = write.source, other.source
        if (meet := _meet(a, b)) is FALSE:
            return FALSE
        swapped = FALSE if may_swap else self._precedes(write.target, other.target) != self._precedes(a, b)
        repeated = _same(a, b) & ~_same(write.target, other.target)
        races = self._unordered(a, b)
        if not b.point.writes and races is not FALSE:
            races &= b.happens & same_index(b.terms(b.point.cell), b.cell) if b.point.touches else FALSE
        return meet & ~races & (swapped | repeated | self._unordered(write.target, other.target))

    def _require_order(
        self, pairing: Pairing, later: Sequence[Pairing], everyone: Sequence[Pairing], returned: Sequence[Twin]
    ) -> None:
        """Of one store: against the later stores, and against all reads."""
        write = pairing.store.substituted({index: local_like(index)() for index, _ in pairing.scope})
        happens, context = write.target.happens & write.source.happens, self._context(write)

        def is_kept(other: Pairing, swaps: bool) -> bool:
            own = self._accumulator(other) if swaps else None
            accesses = [*other.reads, *([other.store] if other in later else [])]
            wrong = any_of(self._disorder(write, each, swaps and each in (own, other.store)) for each in accesses)
            both = happens & other.store.target.happens & other.store.source.happens
            return wrong is FALSE or self._never(both, wrong, context, self._context(other.store))

        for other in everyone:
            if is_kept(other, False):
                continue
            if not (self._commute(pairing, other) and is_kept(other, True)):
                lines = f"{pairing.store.target.point.line} and {other.store.target.point.line}"
                raise GiveUp(f"the target's stores at lines {lines} may depend on each other in another order")
            alike = [each for each in everyone if each.store.source.point is other.store.source.point]
            self._accumulated.update(filter(None, map(self._accumulator, alike)))
            self._require_all_adjacent(alike)
        if not self._never(happens, any_of(self._disorder(write, each, False) for each in returned), context):
            raise GiveUp("a result may be read at another time")

    def _accumulator(self, pairing: Pairing) -> Twin | None:
        """The read of the cell that is stored to, in the same iteration and with no store between, on both sides."""
        for read in pairing.reads:
            sides = ((read.source, pairing.store.source, self._ours), (read.target, pairing.store.target, self._theirs))
            if same_index(read.source.cell, pairing.store.source.cell) is TRUE and all(
                load.point.array == store.point.array
                and _encloses(load.point.scope, store.point.scope)
                and len(load.indices) == len(store.indices)
                and same_index(load.indices, store.indices) is TRUE
                and not any(
                    p.writes and p.store is store.point.store and load.point.order < p.order < store.point.order
                    for p in points
                )
                for load, store, points in sides
            ):
                return read
        return None

    def _require_all_adjacent(self, pairings: Sequence[Pairing]) -> None:
        if not all(map(self._accumulator, pairings)):
            raise GiveUp("a reduction's load and store are apart")

    def _commute(self, a: Pairing, b: Pairing) -> bool:
        """Whether both are one store of the source that updates a cell, and any two of its updates may swap."""
        store, read = a.store.source.point, self._accumulator(a)
        if store is not b.store.source.point or read is None or (version := read.source.point.version) is None:
            return False
        if store not in self._commuting:
            assert store.value is not None
            first, second = (_value(Instance.of(store, tuple([local_like(i)() for i in store.indices]))) for _ in "ab")
            start = Scalar(local_like(version.bits)(), local_like(version.poison)())

            def updated(step: Scalar, old: Scalar) -> Scalar:
                replacements = {version.bits: old.bits, version.poison: old.poison}
                return Scalar(*substitute_all([step.bits, step.poison], replacements))

            x, y = updated(second, updated(first, start)), updated(first, updated(second, start))
            reads_once = sum(each.point is read.source.point for each in self._reads([store.value])) == 1
            same = (x.poison == y.poison) & (x.poison | self.freedoms.permits(x.bits, y.bits))
            self._commuting[store] = reads_once and self._never(~same)
            self.notes += [f"source, line {store.line}: commuting updates: any order gives the same"]
        return self._commuting[store]

    def _require_no_other_race(self, pairings: Sequence[Pairing]) -> None:
        """Of the target's reads that no store stands for in all their iterations."""
        covered = {read.target.point for pairing in pairings for read in _own_reads(pairing)}
        for point in self._theirs:
            if point.writes or not point.touches or point in covered:
                continue
            read = Instance.of(point, tuple([local_like(index)() for index in point.indices]))
            for store in (pairing.store.target for pairing in pairings):
                if not self._never(_meet(store, read), self._unordered(store, read), store.happens, read.happens):
                    raise GiveUp(f"the target's read at line {point.line} may race")

    # Undefined behaviour

    def _drop_excused_hazards(self, pairings: Sequence[Pairing]) -> None:
        """The pairing says in which iteration the source is undefined too, which the solver would have to guess."""
        groups: dict[tuple[Symbol, ...], list[Hazard]] = {}
        for hazard in self._target.run.hazards:
            if hazard.ending is Ending.UNDEFINED:
                groups.setdefault(tuple([index for index, _ in hazard.scope]), []).append(hazard)
        excused: set[Hazard] = set()
        for indices, hazards in groups.items():
            scope, facts, reads = hazards[0].scope, [], []
            hazards = [each for each in hazards if in_scope(each.scope) is in_scope(scope)]
            for pairing in (each for each in pairings if _encloses(scope, each.scope)):
                first = pairing.store.source.substituted({y: integer(0) for y, _ in pairing.scope[len(indices) :]})
                facts.append(self._facts(self._source.run, first, of_reads=True))
                reads += [each for each in _own_reads(pairing) if each not in self._accumulated]
            ends = substitute_all([hazard.condition for hazard in hazards], _as_the_source(reads))
            if facts and self._never(in_scope(scope), any_of(ends), *facts):
                excused.update(hazards)
        self._target.run.hazards = [hazard for hazard in self._target.run.hazards if hazard not in excused]


def _own_reads(pairing: Pairing) -> Iterator[Twin]:
    """The loads that happen just when the store does."""
    store = pairing.store.target
    for read in pairing.reads:
        load = read.target
        together = _encloses(load.point.scope, pairing.scope) and len(load.indices) == len(store.indices)
        if together and load.point.touches and load.point.when is store.point.when:
            if same_index((*load.indices, *load.cell), (*store.indices, *load.point.cell)) is TRUE:
                yield read


def _encloses(outer: Scope, inner: Scope) -> bool:
    return len(outer) <= len(inner) and all(a is b for (a, _), (b, _) in zip(outer, inner, strict=False))


def _shared(a: Instance, b: Instance) -> list[tuple[Symbol, Term, Term]]:
    """The loops around both, and the iteration that each is in."""
    levels = zip(a.point.scope, b.point.scope, a.indices, b.indices, strict=False)
    return [(one[0], x, y) for one, _, x, y in itertools.takewhile(lambda level: level[0][0] is level[1][0], levels)]


def _same(a: Instance, b: Instance) -> Term:
    return same_index(a.indices, b.indices) if a.point is b.point else FALSE


def _meet(a: Instance, b: Instance) -> Term:
    """Holds wherever they touch one cell. Buffers that may overlap may do so anywhere."""
    if a.point.store is not b.point.store:
        return FALSE
    return same_index(a.cell, b.cell) if a.point.array == b.point.array else TRUE


def _value(store: Instance) -> Scalar:
    assert store.point.value is not None
    return Scalar(*store.terms([store.point.value.bits, store.point.value.poison]))


def _distance(a: Sequence[Term], b: Sequence[Term]) -> int:
    return sum(2 if (x - y).known else x is not y for x, y in zip(a, b, strict=True))


def _as_the_source(reads: Sequence[Twin]) -> dict[Symbol, Replacement]:
    """Makes each of these reads see what the source's memory holds at the time of its twin."""
    seen: dict[Term, Term] = {}
    for read in reads:
        assert read.target.point.version and read.source.point.version
        theirs = read.target.point.version.at([*read.target.indices, *read.target.cell])
        ours = read.source.point.version.at([*read.source.indices, *read.source.cell])
        seen |= {theirs.bits: ours.bits, theirs.poison: ours.poison}

    def looked_up(symbol: Symbol, *args: Term) -> Term:
        return seen.get(symbol(*args), symbol(*args))

    return {term.data: partial(looked_up, term.data) for term in seen}


def _seen_scalar(value: Scalar, reads: Sequence[Twin]) -> Scalar:
    return Scalar(*substitute_all([value.bits, value.poison], _as_the_source(reads)))


def _seen(value: Value, reads: Sequence[Twin]) -> Value:
    plain = [read for read in reads if same_index(read.source.cell, read.target.cell) is TRUE]
    return _seen_scalar(value, plain) if isinstance(value, Scalar) else value


def _end_alike(source: Execution, target: Execution, written: set[Name]) -> None:
    finals: dict[Name, Callable[[Index], Scalar]] = {}
    for run in (source, target):
        assert isinstance(run.memory, Log)
        for store, buffer in {buffer.store: buffer for buffer in run.memory.buffers}.items():
            if (name := run.memory.store_names[store]) in written:
                unknown = partial(run.world.scalar, f"final{len(finals)}", buffer.element, may_be_poison=True)
                shape = contents_in(run.state, store).shape
                run.state["contents", store] = Tensor(shape, finals.setdefault(name, unknown))


def _shown(indices: Index) -> str:
    return f"({', '.join(map(show, indices))})"
