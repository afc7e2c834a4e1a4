"""That every two accesses to a cell, of which one writes, come in the target in the source's order."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.loops.logged_runs import LoggedRuns
from verifier.proving.loops.statements import Instance, Point
from verifier.proving.loops.twins import Pairing, Twin, encloses, is_same, meet, own_reads, shared_loops
from verifier.semantics import Scalar, same_index
from verifier.semantics.execution import GiveUp
from verifier.terms import FALSE, TRUE, Term, any_of, local_like, substitute_all


class Dependences:
    """Two that race in the source may come in any order, and so may updates of a cell that commute."""

    def __init__(self, runs: LoggedRuns) -> None:
        self._runs = runs
        self._commuting: dict[Point, bool] = {}
        self.partial_results: set[Twin] = set()  # reads of reordered updates, which differ between the sides

    def require_kept(self, pairings: Sequence[Pairing], returned: Sequence[Twin]) -> None:
        for at, pairing in enumerate(pairings):
            self._require_order(pairing, pairings[at:], pairings, returned)
        self._require_no_other_race(pairings)

    def _precedes(self, a: Instance, b: Instance) -> Term:
        earlier = TRUE if a.point.order < b.point.order else FALSE
        for _, x, y in reversed(shared_loops(a, b)):
            earlier = (x < y) | ((x == y) & earlier)
        return earlier

    def _unordered(self, a: Instance, b: Instance) -> Term:
        """Whether the outermost loop that tells them apart is parallel."""
        apart = FALSE
        for index, x, y in reversed(shared_loops(a, b)):
            apart = (x != y) | apart if index in self._runs.parallel else (x == y) & apart
        return apart

    def _disorder(self, write: Twin, other: Twin, may_swap: bool) -> Term:
        a, b = write.source, other.source
        if (together := meet(a, b)) is FALSE:
            return FALSE
        swapped = FALSE if may_swap else self._precedes(write.target, other.target) != self._precedes(a, b)
        repeated = is_same(a, b) & ~is_same(write.target, other.target)
        races = self._unordered(a, b)
        if not b.point.writes and races is not FALSE:
            races &= b.happens & same_index(b.terms(b.point.cell), b.cell) if b.point.touches else FALSE
        return together & ~races & (swapped | repeated | self._unordered(write.target, other.target))

    def _require_order(
        self, pairing: Pairing, later: Sequence[Pairing], everyone: Sequence[Pairing], returned: Sequence[Twin]
    ) -> None:
        """Of one store: against the later stores, and against all reads."""
        write = pairing.store.substituted({index: local_like(index)() for index, _ in pairing.scope})
        happens, context = write.target.happens & write.source.happens, self._runs.context(write)

        def is_kept(other: Pairing, swaps: bool) -> bool:
            own = self._accumulator(other) if swaps else None
            accesses = [*other.reads, *([other.store] if other in later else [])]
            wrong = any_of(self._disorder(write, each, swaps and each in (own, other.store)) for each in accesses)
            both = happens & other.store.target.happens & other.store.source.happens
            return wrong is FALSE or self._runs.never(both, wrong, context, self._runs.context(other.store))

        for other in everyone:
            if is_kept(other, False):
                continue
            doubt = self._runs.doubt
            if not (self._commute(pairing, other) and is_kept(other, True)):
                self._runs.doubt = doubt
                lines = f"{pairing.store.target.point.line} and {other.store.target.point.line}"
                raise self._runs.stuck(
                    f"the target's stores at lines {lines} may depend on each other in another order"
                )
            alike = [each for each in everyone if each.store.source.point is other.store.source.point]
            self.partial_results.update(filter(None, map(self._accumulator, alike)))
            self._require_all_adjacent(alike)
        if not self._runs.never(happens, any_of(self._disorder(write, each, False) for each in returned), context):
            raise GiveUp("a result may be read at another time")

    def _accumulator(self, pairing: Pairing) -> Twin | None:
        """The read of the cell that is stored to, in the same iteration and with no store between, on both sides."""
        for read in pairing.reads:
            sides = (
                (read.source, pairing.store.source, self._runs.ours),
                (read.target, pairing.store.target, self._runs.theirs),
            )
            if same_index(read.source.cell, pairing.store.source.cell) is TRUE and all(
                load.point.array == store.point.array
                and encloses(load.point.scope, store.point.scope)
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
            first, second = (store.elsewhere().value for _ in range(2))
            start = Scalar(local_like(version.bits)(), local_like(version.poison)())

            def updated(step: Scalar, old: Scalar) -> Scalar:
                replacements = {version.bits: old.bits, version.poison: old.poison}
                return Scalar(*substitute_all([step.bits, step.poison], replacements))

            x, y = updated(second, updated(first, start)), updated(first, updated(second, start))
            reads_once = sum(each.point is read.source.point for each in self._runs.reads([store.value])) == 1
            swap = FastmathRule()  # both orders are the source's, so no value of the target is chosen
            same = (x.poison == y.poison) & (x.poison | swap.permits(x.bits, y.bits))
            self._runs.fastmath.flags_used |= swap.flags_used
            self._commuting[store] = reads_once and self._runs.never(~same)
            note = f"source, line {store.line}: commuting updates: any order gives the same"
            self._runs.notes += [note] * self._commuting[store]
        return self._commuting[store]

    def _require_no_other_race(self, pairings: Sequence[Pairing]) -> None:
        """Of the target's reads that no store stands for in all their iterations."""
        covered = {read.target.point for pairing in pairings for read in own_reads(pairing)}
        for point in self._runs.theirs:
            if point.writes or not point.touches or point in covered:
                continue
            read = point.elsewhere()
            for store in (pairing.store.target for pairing in pairings):
                if not self._runs.never(meet(store, read), self._unordered(store, read), store.happens, read.happens):
                    raise self._runs.stuck(f"the target's read at line {point.line} may race")
