"""Proofs from the summaries of both sides' loops: by aligning their iterations, or by pairing their stores."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from verifier.proving.approaches import Approach
from verifier.proving.heuristics import closed_forms, invariants
from verifier.proving.kernel.loops.induction import by_induction
from verifier.proving.kernel.loops.summaries import Heuristics, summarised
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.loops.logged_runs import LoggedRuns
from verifier.proving.loops.reductions import Reductions
from verifier.proving.loops.reordering import Reordering
from verifier.proving.loops.statements import Log, stores_written
from verifier.proving.pair import Pair
from verifier.semantics.entry import Outcome
from verifier.semantics.world import World
from verifier.smt import Solver


def _heuristics(approach: Approach) -> Heuristics:
    return Heuristics(approach.strategies or (), closed_forms.trip_counts, approach.unrolled, approach.budget)


def _regrouped(source: Outcome, target: Outcome) -> Proof:
    reductions = Reductions(source, target)
    proof = stated(source, target, reductions)
    proof.strategies = reductions.notes_or_give_up()
    return proof


def aligned(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    align = invariants.alignment if approach.guesses else invariants.lockstep
    return by_induction(pair, world, solver, _heuristics(approach), align, _regrouped if approach.regroups else stated)


def reordered(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    heuristics = _heuristics(approach)
    trial = summarised(pair, world, None, replace(heuristics, closed_forms=()), partial(Log, written=None))
    written = {name for outcome, _ in trial for name in stores_written(outcome.run)}
    (source, ours), (target, theirs) = summarised(pair, world, solver, heuristics, partial(Log, written=written))
    runs = LoggedRuns(source, target, [*ours.loops, *theirs.loops], solver)
    Reordering(runs).establish(written)
    proof = stated(source, target, runs.fastmath)
    proof.strategies, proof.has_loops = [*ours.notes, *theirs.notes, *runs.notes], True
    return proof
