"""Proofs from the summaries of both sides' loops: by aligning their iterations, or by pairing their stores."""

from __future__ import annotations

from functools import partial

from verifier.proving.approaches import Approach
from verifier.proving.kernel.assumptions import Occurrences, SourceAssumptions
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.loops import closed_forms
from verifier.proving.loops.alignment import Aligner
from verifier.proving.loops.logged_runs import LoggedRuns
from verifier.proving.loops.reductions import Reductions
from verifier.proving.loops.reordering import Reordering
from verifier.proving.loops.rewriting import Rewriter
from verifier.proving.loops.statements import Log, Name, stores_written
from verifier.proving.loops.summaries import Summariser
from verifier.proving.pair import Pair
from verifier.semantics.entry import Outcome
from verifier.semantics.records import Ending
from verifier.semantics.world import World
from verifier.smt import Solver
from verifier.terms import (
    FALSE,
)


def aligned(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    ours, theirs = (Summariser(solver, approach.strategies or (), approach.unrolled) for _ in range(2))
    source, target = (
        pair.run("source", world, ours, approach.budget),
        pair.run("target", world, theirs, approach.budget),
    )
    excuses = SourceAssumptions(source.run)
    assumed = Occurrences(
        hazard for hazard in target.run.hazards if hazard.ending is Ending.ASSUMED_AWAY and not hazard.condition.depth
    )
    aligner = Aligner(ours.loops, theirs.loops, excuses, assumed, solver, world)
    alignment = aligner.align(guess=approach.guesses)
    if alignment.replacements:
        _rewrite(target, Rewriter(alignment.replacements))
    reductions = Reductions(source, target) if approach.regroups else None
    proof = stated(source, target, reductions)
    if reductions:
        alignment.notes += reductions.notes_or_give_up()
    proof.strategies, proof.failures = [*ours.notes, *theirs.notes, *alignment.notes], aligner.failures
    proof.has_loops = True
    return proof


def reordered(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    def run(side: str, loops: Summariser, written: set[Name] | None) -> Outcome:
        return pair.run(side, world, loops, approach.budget, memory=partial(Log, written=written))

    written: set[Name] = set()
    for side in ("source", "target"):
        written |= stores_written(run(side, Summariser(None, closed_forms.PLAIN, approach.unrolled), None).run)
    ours, theirs = (Summariser(solver, approach.strategies or (), approach.unrolled) for _ in range(2))
    source, target = run("source", ours, written), run("target", theirs, written)
    runs = LoggedRuns(source, target, [*ours.loops, *theirs.loops], solver)
    Reordering(runs).establish(written)
    proof = stated(source, target, runs.fastmath)
    proof.strategies, proof.has_loops = [*ours.notes, *theirs.notes, *runs.notes], True
    return proof


def _rewrite(outcome: Outcome, rewriter: Rewriter) -> None:
    run = outcome.run
    run.hazards = [hazard for hazard in map(rewriter.hazard, run.hazards) if hazard.condition is not FALSE]
    run.events, run.state = list(map(rewriter.event, run.events)), rewriter.state(run.state)
    outcome.results = outcome.results and list(map(rewriter.value, outcome.results))
