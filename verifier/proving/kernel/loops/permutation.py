"""The rule of permutation: both sides make the same stores, perhaps in another order. No loop need be solved for it.

Premises:
1. No cell that is touched depends on memory that changes, there is no opaque call, and the buffers start alike.
2. Each store of the target is mapped to one of the source, and each read that it depends on to one of that store's.
   They are of the same cells, and where the reads see the same, the stores write the same.
3. Every store of the source is reached, and none twice.
4. Two accesses to one cell, of which one writes, keep their order (`dependences`).

Conclusion: each mapped read sees what its partner sees, and the final memory is the same.

Why: by induction on the target's accesses in order. By 3 and 4, the last store before a read is mapped to the last
store before its partner, and by 2 and the hypothesis those wrote the same.

The premises may suppose that the source is defined. They may also suppose that the target meets the assumptions that do
not depend on memory, as those remain obligations, and are shown without this rule.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from verifier.proving.kernel.assumptions import in_scope
from verifier.proving.kernel.loops.accesses import AccessLog, Name, Statement, Version, encloses, stores_written
from verifier.proving.kernel.loops.dependences import Dependences, LoggedRuns, StoreMapping, stores_alike
from verifier.proving.kernel.loops.mappings import AccessMapping, Pairings, as_the_source
from verifier.proving.kernel.loops.substitution import cells_of
from verifier.proving.kernel.loops.summaries import Heuristics, summarised
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.pair import Pair
from verifier.semantics import Index, Scalar, Tensor, is_identical, same_index, terms_of, with_terms
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending, Hazard, contents_in
from verifier.smt import Solver
from verifier.terms import TRUE, Term, all_of, any_of, integer, show


def by_permutation(pair: Pair, env: Environment, solver: Solver, heuristics: Heuristics, pairings: Pairings) -> Proof:
    """The obligations that are left once the final memory is shown to be the same. Gives up where a premise fails."""
    trial = summarised(pair, env, None, replace(heuristics, closed_forms=()), partial(AccessLog, written=None))
    written = {name for outcome, _ in trial for name in stores_written(outcome.run)}
    (source, before), (target, after) = summarised(pair, env, solver, heuristics, partial(AccessLog, written=written))
    runs = LoggedRuns(source, target, [*before.loops, *after.loops], solver)
    source, target = _Permutation(runs, pairings).concluded(written)
    proof = stated(source, target, runs.fastmath)
    proof.strategies, proof.has_loops = [*before.notes, *after.notes, *runs.notes], True
    return proof


class _Permutation:
    def __init__(self, runs: LoggedRuns, pairings: Pairings) -> None:
        self._runs, self._pairings = runs, pairings
        self._mappings: list[StoreMapping] = []

    def concluded(self, written: set[Name]) -> tuple[Outcome, Outcome]:
        """Checks the premises, and gives both runs as the conclusion describes them."""
        runs = self._runs
        for store in runs.in_target:
            if store.writes:
                self._mappings.append(self._mapping(store))
        for store in runs.in_source:
            if store.writes:
                self._require_reached(store)
        reads = self._reads(_scalar_results(runs.target), _scalar_results(runs.source))
        returned = [each for each in reads if same_index(each.source.cell, each.target.cell) is TRUE]
        partial_sums = Dependences(runs, self._mappings).require_kept(returned)
        source, target = _ending_alike(runs.source, runs.target, written)
        never = set(self._impossible_hazards(partial_sums))
        target.run.hazards = [hazard for hazard in target.run.hazards if hazard not in never]
        target.results = target.results and [
            with_terms(x, as_the_source(terms_of(x), returned)) if isinstance(x, Scalar) else x for x in target.results
        ]
        for made, expected in ((each.store.target, each.store.source) for each in self._mappings):
            runs.notes.append(
                f"target, line {made.statement.line}: reordering: the store in iteration "
                f"{_shown(made.indices)} is that of the source's line {expected.statement.line} "
                f"in iteration {_shown(expected.indices)}"
            )
        return source, target

    def _reads(self, target: Sequence[Term], source: Sequence[Term]) -> list[AccessMapping]:
        """The target's reads in these terms, each with one of the source's from the same buffer. Some may be left."""
        made, candidates = self._runs.reads(*target), self._runs.reads(*source)
        pairs = zip(made, [candidates[at] for at in self._pairings.reads(made, candidates)], strict=False)
        return [AccessMapping(a, b) for a, b in pairs if a.statement.array == b.statement.array]

    def _mapping(self, store: Statement) -> StoreMapping:
        """The first candidate that meets premise 2."""
        runs, doubts = self._runs, []
        stores = [each for each in runs.in_source if each.writes and each.array == store.array]
        for guess in self._pairings.statements(store, stores, runs.reads, [each.store for each in self._mappings]):
            if (mapping := AccessMapping.of(store, guess, stores)) is None:
                continue
            expected, value = mapping.source.value, mapping.target.value
            reads = self._reads(terms_of(value), terms_of(expected))
            value = with_terms(value, as_the_source(terms_of(value), reads))
            cells = [same_index(each.source.cell, each.target.cell) for each in (mapping, *reads)]
            same = stores_alike(runs.fastmath, expected, value)
            if runs.never(
                mapping.target.happens, ~all_of([mapping.source.happens, *cells, same]), runs.context(mapping)
            ):
                return StoreMapping(mapping, reads)
            doubts.append(runs.doubt)
        runs.doubt = doubts[0] if doubts else ()
        raise runs.stuck(f"no store of the source was found for the target's at line {store.line}")

    def _require_reached(self, store: Statement) -> None:
        runs = self._runs
        left_out, tried = self._pairings.left_out(store, [each.store for each in self._mappings])
        if not runs.never(left_out, runs.source_facts(store.at(store.indices)), *map(runs.target_facts, tried)):
            raise runs.stuck(f"the target may leave out the source's store at line {store.line}")

    def _impossible_hazards(self, partial_sums: set[AccessMapping]) -> Iterator[Hazard]:
        """The mapping says in which iteration the source would be undefined too, which a solver must guess."""
        groups: dict[tuple[object, ...], list[Hazard]] = {}
        for hazard in self._runs.target.run.hazards:
            if hazard.ending is Ending.UNDEFINED:
                groups.setdefault(tuple([(index, count.id) for index, count in hazard.scope]), []).append(hazard)
        for hazards in groups.values():
            scope, facts, reads = hazards[0].scope, [], []
            for each in self._mappings:
                if encloses(scope, inner := each.store.target.statement.scope):
                    first = each.store.source.substituted({index: integer(0) for index, _ in inner[len(scope) :]})
                    facts.append(self._runs.source_facts(first, of_reads=True))
                    reads += [read for read in each.own_reads() if read not in partial_sums]
            ends = as_the_source([hazard.condition for hazard in hazards], reads)
            if facts and self._runs.never(in_scope(scope), any_of(ends), *facts):
                yield from hazards


def _ending_alike(source: Outcome, target: Outcome, written: set[Name]) -> list[Outcome]:
    """Copies in which each written buffer ends with the same unknown contents. A log leaves them as they started."""
    starts: dict[Name, tuple[Index, Scalar, Version]] = {}
    copies = [replace(outcome, run=copy(outcome.run)) for outcome in (source, target)]
    for run in (outcome.run for outcome in copies):
        assert isinstance(run.memory, AccessLog)
        run.state = dict(run.state)
        for store, buffer in {buffer.store: buffer for buffer in run.memory.buffers}.items():
            if (name := run.memory.store_names.get(store, ())) in written:
                contents = contents_in(run.state, store)
                cell = tuple([each() for each in cells_of(contents.shape)])
                cell, start, final = starts.setdefault(
                    name, (cell, contents.at(cell), Version.of(run, buffer, "final"))
                )
                if not is_identical(contents.at(cell), start):
                    raise GiveUp(f"the buffer {buffer.name} starts with other contents")
                run.state["contents", store] = Tensor(contents.shape, final.at)
    return copies


def _scalar_results(outcome: Outcome) -> Index:
    return terms_of(*[x for x in outcome.results or () if isinstance(x, Scalar)])


def _shown(indices: Index) -> str:
    return f"({', '.join(map(show, indices))})"
