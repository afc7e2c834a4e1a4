"""Both sides make the same stores, perhaps in another order.

Each store of the target is paired with one of the source that writes the same function of the same reads to the same
cell, one to one. If every two accesses to a cell, of which one writes, also keep their order, then by induction each
read sees what its partner saw, and the final memory is the same. No loop need be solved for that.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from verifier.proving.kernel.assumptions import in_scope
from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.loops.dependences import Dependences
from verifier.proving.loops.guessing import Read, images, input_reads, unwrapped_all
from verifier.proving.loops.logged_runs import LoggedRuns
from verifier.proving.loops.statements import Instance, Log, Name, Point
from verifier.proving.loops.twins import Pairing, Twin, as_the_source, encloses, own_reads, reaching, seen_scalar
from verifier.semantics import Execution, Index, Scalar, Tensor, Value, same_index
from verifier.semantics.records import Ending, Hazard, contents_in
from verifier.terms import (
    TRUE,
    Symbol,
    Term,
    all_of,
    any_of,
    integer,
    show,
)
from verifier.terms.clock import check_time

MOST_GUESSES = 24  # for one pair of stores
MOST_TRIED = 4  # by the solver, for one store of the target


class Reordering:
    def __init__(self, runs: LoggedRuns) -> None:
        self._runs = runs

    def establish(self, written: set[Name]) -> None:
        """Give both runs the same final memory, or give up."""
        pairings: list[Pairing] = []
        for store in self._runs.theirs:
            if store.writes:
                pairings.append(self._pair(store, pairings))
        for store in self._runs.ours:
            if store.writes:
                self._require_covered(store, [each for each in pairings if each.store.source.point is store])
        results = [value for value in self._runs.target.results or () if isinstance(value, Scalar)]
        expected = [value for value in self._runs.source.results or () if isinstance(value, Scalar)]
        returned = self._paired_reads(results, expected) or []
        dependences = Dependences(self._runs)
        dependences.require_kept(pairings, returned)
        self._drop_excused_hazards(pairings, dependences.partial_results)
        self._runs.target.results = self._runs.target.results and [
            _seen(value, returned) for value in self._runs.target.results
        ]
        _end_alike(self._runs.source.run, self._runs.target.run, written)
        for pairing in pairings:
            theirs, ours = pairing.store.target, pairing.store.source
            self._runs.notes.append(
                f"target, line {theirs.point.line}: reordering: the store in iteration {_shown(theirs.indices)} is "
                f"that of the source's line {ours.point.line} in iteration {_shown(ours.indices)}"
            )

    def _cells(self, store: Point) -> list[Read]:
        """The cell that a store writes, and then those that its value depends on."""
        assert store.value is not None
        cells: list[Read] = [
            (store.array, store.cell),
            *[(r.point.array, r.cell) for r in self._runs.reads([store.value])],
        ]
        return [(array, tuple(unwrapped_all(cell))) for array, cell in cells] + input_reads(store.value.bits)

    def _paired_reads(self, theirs: Sequence[Scalar], ours: Sequence[Scalar]) -> list[Twin] | None:
        """Of equal candidates, the first goes with the first."""
        candidates, twins = self._runs.reads(ours), []
        for read in self._runs.reads(theirs):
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
        for rival in self._runs.ours:
            if rival.value is None or rival.array != store.array:
                continue
            taken = [each.store.source.indices for each in earlier if each.store.source.point is rival]
            for image in itertools.islice(images(rival.scope, store.scope, self._cells(rival), cells), MOST_GUESSES):
                check_time()
                ours = Instance.of(rival, image)
                value = ours.value
                if (reads := self._paired_reads([store.value], [value])) is None:
                    continue
                pairing = Pairing(Twin(Instance.of(store, store.indices), ours), reads)
                a, b = unwrapped_all([value.bits, seen_scalar(store.value, reads).bits])
                looks = (FastmathRule().permits(a, b) is not TRUE, _distance(unwrapped_all(ours.cell), cells[0][1]))
                repeats = any(same_index(image, other) is TRUE for other in taken if image)
                ranked.append(((*looks, repeats, bool(taken)), pairing))
        ranked.sort(key=lambda each: each[0])
        unique = {(p.store.source.point, *[at.id for at in p.store.source.indices]): p for _, p in ranked}
        return itertools.islice(unique.values(), MOST_TRIED)

    def _pair(self, store: Point, earlier: Sequence[Pairing]) -> Pairing:
        assert store.value is not None
        doubts = []
        for pairing in self._guesses(store, earlier):
            theirs, ours = pairing.store.target, pairing.store.source
            a, b = ours.value, seen_scalar(store.value, pairing.reads)
            cells = [same_index(each.source.cell, each.target.cell) for each in (pairing.store, *pairing.reads)]
            same = [ours.happens, *cells, a.poison == b.poison, a.poison | self._runs.fastmath.permits(a.bits, b.bits)]
            if self._runs.never(theirs.happens, ~all_of(same), self._runs.context(pairing.store)):
                return pairing
            doubts.append(self._runs.doubt)
        self._runs.doubt = doubts[0] if doubts else ()
        raise self._runs.stuck(f"no store of the source was found for the target's at line {store.line}")

    def _require_covered(self, store: Point, pairings: Sequence[Pairing]) -> None:
        ours, ways = Instance.of(store, store.indices), []
        for pairing in pairings:
            theirs, found = reaching(pairing.store, store)
            ways.append(found | ~self._runs.facts(self._runs.target.run, theirs))
        if not self._runs.never(ours.happens, ~any_of(ways), self._runs.facts(self._runs.source.run, ours)):
            raise self._runs.stuck(f"the target may leave out the source's store at line {store.line}")

    def _drop_excused_hazards(self, pairings: Sequence[Pairing], unlike: set[Twin]) -> None:
        """The pairing says in which iteration the source is undefined too, which the solver would have to guess."""
        groups: dict[tuple[Symbol, ...], list[Hazard]] = {}
        for hazard in self._runs.target.run.hazards:
            if hazard.ending is Ending.UNDEFINED:
                groups.setdefault(tuple([index for index, _ in hazard.scope]), []).append(hazard)
        excused: set[Hazard] = set()
        for indices, hazards in groups.items():
            scope, facts, reads = hazards[0].scope, [], []
            hazards = [each for each in hazards if in_scope(each.scope) is in_scope(scope)]
            for pairing in (each for each in pairings if encloses(scope, each.scope)):
                first = pairing.store.source.substituted({y: integer(0) for y, _ in pairing.scope[len(indices) :]})
                facts.append(self._runs.facts(self._runs.source.run, first, of_reads=True))
                reads += [each for each in own_reads(pairing) if each not in unlike]
            ends = as_the_source([hazard.condition for hazard in hazards], reads)
            if facts and self._runs.never(in_scope(scope), any_of(ends), *facts):
                excused.update(hazards)
        self._runs.target.run.hazards = [hazard for hazard in self._runs.target.run.hazards if hazard not in excused]


def _distance(a: Sequence[Term], b: Sequence[Term]) -> int:
    return sum(2 if (x - y).known else x is not y for x, y in zip(a, b, strict=True))


def _seen(value: Value, reads: Sequence[Twin]) -> Value:
    plain = [read for read in reads if same_index(read.source.cell, read.target.cell) is TRUE]
    return seen_scalar(value, plain) if isinstance(value, Scalar) else value


def _end_alike(source: Execution, target: Execution, written: set[Name]) -> None:
    finals: dict[Name, Callable[[Index], Scalar]] = {}
    for run in (source, target):
        assert isinstance(run.memory, Log)
        for store, buffer in {buffer.store: buffer for buffer in run.memory.buffers}.items():
            if (name := run.memory.store_names.get(store, ())) in written:
                unknown = partial(run.world.scalar, f"final{len(finals)}", buffer.element, may_be_poison=True)
                shape = contents_in(run.state, store).shape
                run.state["contents", store] = Tensor(shape, finals.setdefault(name, unknown))


def _shown(indices: Index) -> str:
    return f"({', '.join(map(show, indices))})"
