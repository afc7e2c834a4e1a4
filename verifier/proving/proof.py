"""One attempt at a proof: run both sides on symbols, and show that no obligation can be broken."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from verifier.proving.freedoms import Freedoms
from verifier.proving.loops import closed_forms
from verifier.proving.loops.alignment import Aligner
from verifier.proving.loops.logged_runs import LoggedRuns
from verifier.proving.loops.reductions import Reductions
from verifier.proving.loops.reordering import Reordering
from verifier.proving.loops.rewriting import Rewriter
from verifier.proving.loops.statements import Log, Name, stores_written
from verifier.proving.loops.summaries import Summariser
from verifier.proving.merging import Merger
from verifier.proving.obligations import Excuses, Obligation, Refinement
from verifier.proving.pair import Pair
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending
from verifier.semantics.unrolling import Unroller
from verifier.semantics.world import World
from verifier.smt import Answer, Manner, Model, Solver
from verifier.terms import (
    FALSE,
    Replacement,
    Symbol,
    Term,
    all_of,
    boolean,
    local_like,
    postorder,
    substitute,
    symbol,
)

MOST_CHOICES = 3
LONG_FUNCTION = 100  # ops


@dataclass(frozen=True)
class Approach:
    """Without strategies, loops are run out, which needs constant control."""

    strategies: Sequence[closed_forms.Strategy] | None
    unrolled: int = 0  # with strategies: loops of this many constant trips are written out
    budget: float = 200_000  # ops
    guesses: bool = True  # at invariants, for nests that are not in lockstep
    regroups: bool = False  # the operands of reductions are paired
    reorders: bool = False  # stores are paired, in place of solving for memory
    waived: frozenset[str] = frozenset()  # float freedoms that the source does not use
    counts_races: bool = False  # of the source, as excuses
    terms: float = float("inf")  # that it may build

    @property
    def is_general(self) -> bool:
        """Then its reason for giving up is worth telling."""
        return self.strategies is not None and self.guesses and not self.reorders


WRITTEN_OUT = Approach(None, budget=1500)
CLOSED = Approach(closed_forms.ALL, unrolled=1)
LOCKSTEP = Approach(closed_forms.PLAIN, unrolled=1, guesses=False)
REGROUPED = Approach(closed_forms.ALL, unrolled=1, guesses=False, regroups=True)
REORDERED = Approach(closed_forms.ALL, unrolled=1, reorders=True)
ALIGNED = Approach(closed_forms.COUNTING, unrolled=1)
PARTLY_WRITTEN_OUT = Approach(closed_forms.ALL, unrolled=8, budget=5000)
RUN_OUT = Approach(None, budget=float("inf"))


@dataclass
class Proof:
    source: Outcome
    target: Outcome
    refinement: Refinement
    obligations: list[Obligation]
    strategies: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    has_loops: bool = False
    open: list[Obligation] = field(default_factory=list)
    answer: Answer = Answer.UNKNOWN  # for the first that is open

    def discharge(self, solver: Solver, seconds: float, accept: Callable[[Model], bool], quick: bool = False) -> bool:
        """Go on with the open obligations, and stop at the first that resists. `accept` is shown each model."""
        end = time.monotonic() + seconds
        while self.open:
            # A choice of the source's must suit all obligations at once.
            batch = self.open if self.source.run.has_choices else _batch(self.open)
            query = self.refinement.any_broken(batch)
            query = _under_every_policy(query) if self.source.run.has_choices else query
            reply = solver.check(
                query,
                end - time.monotonic(),
                accept,
                2 if quick else 3,
                manner=Manner.QUICK if quick else Manner.THOROUGH,
            )
            self.answer = reply.answer
            if reply.answer is Answer.SAT:
                accept(reply.model)
            if reply.answer is not Answer.UNSAT:
                return False
            self.open = [each for each in self.open if each not in batch]
        return True


def _batch(obligations: list[Obligation]) -> list[Obligation]:
    """Many small obligations make one query."""
    first = obligations[0]
    if len(obligations) < 6:
        return [first]
    return [
        each
        for each in obligations
        if each.time is first.time and each.kind is first.kind and (each is first or not each.broken.locals)
    ][:32]


def _under_every_policy(query: list[Term]) -> list[Term]:
    """The source may choose to suit the target, so a failure must survive each policy that is tried."""
    whole = all_of(query)
    applied = dict.fromkeys(term.data for term in postorder([whole]) if term.op == "apply")
    chosen = [each for each in applied if each.name.startswith("choice.source.")]
    policies: list[dict[Symbol, Replacement]] = [
        {old: symbol(old.name.replace("source", "target", 1), old.sort) for old in chosen}
    ]
    for bits in range(1 << len(chosen)) if len(chosen) <= MOST_CHOICES else (0, -1):
        policies.append({old: _always(bool(bits >> at & 1)) for at, old in enumerate(chosen)})
    # Each policy may fail at a cell or an iteration of its own.
    places = [each for each in applied if each in whole.locals]
    return [substitute(whole, {**policy, **{each: local_like(each)() for each in places}}) for policy in policies]


def _always(choice: bool) -> Replacement:
    return lambda *_: boolean(choice)


def prepare(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    """Raises GiveUp where the approach does not suit the programs."""
    world.waived, world.counts_races = approach.waived, approach.counts_races
    if approach is RUN_OUT:
        approach = replace(approach, budget=world.options.most_ops)
    if approach.strategies is None:
        if pair.size > LONG_FUNCTION:
            world.revise = Merger(solver, (world.deadline - time.monotonic()) / 4)
        source, target = (pair.run(side, world, Unroller(None), approach.budget) for side in ("source", "target"))
        return _stated(source, target)
    world.chooses_alike = True  # a policy could not reach the choices inside a recurrence
    if approach.reorders:
        return _reordered(pair, world, solver, approach)
    ours, theirs = (Summariser(solver, approach.strategies, approach.unrolled) for _ in range(2))
    source, target = (
        pair.run("source", world, ours, approach.budget),
        pair.run("target", world, theirs, approach.budget),
    )
    excuses = Excuses(hazard for hazard in source.run.hazards if hazard.ending is not Ending.RACE)
    assumed = Excuses(
        hazard for hazard in target.run.hazards if hazard.ending is Ending.ASSUMED_AWAY and not hazard.condition.depth
    )
    aligner = Aligner(ours.loops, theirs.loops, excuses, assumed, solver, world)
    aligned = aligner.align(guess=approach.guesses)
    if aligned.replacements:
        _rewrite(target, Rewriter(aligned.replacements))
    freedoms = Reductions() if approach.regroups else Freedoms()
    proof = _stated(source, target, freedoms)
    freedoms.used |= aligner.freedoms.used
    if isinstance(freedoms, Reductions):
        aligned.notes += freedoms.notes_or_give_up()
    proof.strategies, proof.failures = [*ours.notes, *theirs.notes, *aligned.notes], aligner.failures
    proof.has_loops = True
    return proof


def _reordered(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    def run(side: str, loops: Summariser, written: set[Name] | None) -> Outcome:
        return pair.run(side, world, loops, approach.budget, memory=partial(Log, written=written))

    written: set[Name] = set()
    for side in ("source", "target"):
        written |= stores_written(run(side, Summariser(None, closed_forms.PLAIN, approach.unrolled), None).run)
    ours, theirs = (Summariser(solver, approach.strategies or (), approach.unrolled) for _ in range(2))
    source, target = run("source", ours, written), run("target", theirs, written)
    runs = LoggedRuns(source, target, [*ours.loops, *theirs.loops], solver)
    Reordering(runs).establish(written)
    proof = _stated(source, target)
    proof.refinement.freedoms.used |= runs.freedoms.used
    proof.strategies, proof.has_loops = [*ours.notes, *theirs.notes, *runs.notes], True
    return proof


def _stated(source: Outcome, target: Outcome, freedoms: Freedoms | None = None) -> Proof:
    if "order" in target.run.granted - source.run.granted:
        raise GiveUp("the target's result depends on an order that MLIR leaves open, and the source's does not")
    refinement = Refinement(source, target)
    refinement.freedoms = freedoms or refinement.freedoms
    obligations = refinement.obligations()
    return Proof(source, target, refinement, obligations, open=list(obligations))


def _rewrite(outcome: Outcome, rewriter: Rewriter) -> None:
    run = outcome.run
    run.hazards = [hazard for hazard in map(rewriter.hazard, run.hazards) if hazard.condition is not FALSE]
    run.events, run.state = list(map(rewriter.event, run.events)), rewriter.state(run.state)
    outcome.results = outcome.results and list(map(rewriter.value, outcome.results))
