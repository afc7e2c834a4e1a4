"""The provers. Each is a rule of the kernel, with the heuristics that guess for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.proving.heuristics import closed_forms, invariants, matching
from verifier.proving.heuristics.divergence import first_unmatched, has_unmatched_loop
from verifier.proving.heuristics.pairings import PAIRINGS
from verifier.proving.kernel.loops.induction import by_induction
from verifier.proving.kernel.loops.permutation import by_permutation
from verifier.proving.kernel.loops.reductions import by_reductions
from verifier.proving.kernel.loops.solving import Strategy
from verifier.proving.kernel.loops.summaries import Heuristics
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.kernel.simulation import Simulation
from verifier.proving.pair import Pair
from verifier.semantics.environment import Environment
from verifier.semantics.execution import GiveUp
from verifier.semantics.fastmath import GIVEN
from verifier.semantics.unrolling import Unroller
from verifier.smt import Solver
from verifier.terms import clock
from verifier.terms.clock import OutOfTime

Rule = Callable[[Pair, Environment, Solver], Proof]
FEW_OPS = 1500  # beyond the function's own, for the loops that are called small
CHEAP_TERMS, TERMS_PER_OP = 20_000, 200
OPS_PER_SECOND = 40_000  # of symbolic execution of both sides, at best


@dataclass(frozen=True)
class Prover:
    """A named way to prove refinement.

    Calling it generates a pair's proof obligations, or raises GiveUp where it does not suit the programs.
    """

    name: str
    rule: Rule
    explains_failure: bool = False  # it suits most loops, so its reason for giving up is the one to report
    waived: frozenset[str] = frozenset()  # fastmath flags that the source does not use
    has_given_flags: bool = False  # all of the source's ops have those of --fastmath, and not just its reductions
    counts_races: bool = False  # of the source, as excuses
    overflow_is_poison: bool = False  # in the target's affine values, which then need not be shown to fit

    def __call__(self, pair: Pair, env: Environment, solver: Solver) -> Proof:
        env.waived = self.waived if self.has_given_flags else self.waived | {GIVEN}
        env.counts_races = self.counts_races
        env.overflow_is_poison = self.overflow_is_poison
        return self.rule(pair, env, solver)


class TooCostly(GiveUp):
    """Unrolling builds so many terms that the loops' summaries should be tried first."""


def _unrolled(pair: Pair, env: Environment, solver: Solver, ops: float) -> Proof:
    source, target = (pair.run(side, env, Unroller(None), ops) for side in ("source", "target"))
    return stated(source, target)


def _small(pair: Pair, env: Environment, solver: Solver) -> Proof:
    return _unrolled(pair, env, solver, FEW_OPS + pair.size)


def _cheap(pair: Pair, env: Environment, solver: Solver) -> Proof:
    try:
        with clock.within((CHEAP_TERMS + TERMS_PER_OP * pair.size) * clock.TERM):
            return _small(pair, env, solver)
    except OutOfTime:
        raise TooCostly from None


def _full(pair: Pair, env: Environment, solver: Solver) -> Proof:
    return _unrolled(pair, env, solver, OPS_PER_SECOND * clock.left())


def with_summaries(
    rule: Callable[[Pair, Environment, Solver, Heuristics], Proof],
    strategies: Sequence[Strategy] = closed_forms.ALL,
    unrolled: int = 1,
    ops: float = 200_000,
) -> Rule:
    """A rule on summaries of the loops. Those with at most `unrolled` constant trips are unrolled instead."""
    heuristics = Heuristics(strategies, closed_forms.trip_counts, unrolled, ops, closed_forms.counter)
    return lambda pair, env, solver: rule(pair, env, solver, heuristics)


def simulated(pair: Pair, env: Environment, solver: Solver, heuristics: Heuristics, by_element: bool = False) -> Proof:
    env.wraps_affine, env.bounds_addresses = pair.lowers("affine."), pair.lowers("memref.subview")
    simulation = Simulation(pair, env, solver, heuristics, matching.what_to_name(pair), PAIRINGS, by_element)
    simulation.sweep(matching.Matching(simulation))
    proof = simulation.concluded()
    proof.first_unmatched = partial(first_unmatched, simulation)
    proof.is_doubted = bool(proof.open) and has_unmatched_loop(simulation)  # a solver does no induction
    return proof


def without_copies(pair: Pair, env: Environment, solver: Solver, heuristics: Heuristics) -> Proof:
    return simulated(pair, env, solver, replace(heuristics, is_unrolled=closed_forms.is_within_a_vector))


in_lockstep = partial(by_induction, align=invariants.lockstep)
aligned = partial(by_induction, align=invariants.alignment)
regrouped = partial(in_lockstep, state=partial(by_reductions, pairings=PAIRINGS))

UNROLL_CHEAP = Prover("unrolling that builds few terms", _cheap)
UNROLL_SMALL = Prover("unrolling of small loops", _small)
UNROLL_FULL = Prover("unrolling of all loops", _full)
LOCKSTEP = Prover("lockstep", with_summaries(in_lockstep, closed_forms.PLAIN))
CLOSED_FORMS = Prover("closed forms", with_summaries(aligned), explains_failure=True)
REGROUPING = Prover("regrouping", with_summaries(regrouped))
REORDERING = Prover("reordering", with_summaries(partial(by_permutation, pairings=PAIRINGS)))
ALIGNMENT = Prover("alignment", with_summaries(aligned, closed_forms.COUNTING), explains_failure=True)
UNROLL_INNER = Prover("unrolling of short loops", with_summaries(aligned, unrolled=8, ops=5000), explains_failure=True)
SIMULATION = Prover("simulation in lockstep", with_summaries(simulated, closed_forms.KEEPING_STORES))
SIMULATION_BY_ELEMENT = Prover(
    "simulation of structured ops as loops",
    with_summaries(partial(simulated, by_element=True), closed_forms.KEEPING_STORES),
)
SIMULATION_OF_COPIES = Prover("simulation but for copies", with_summaries(without_copies, closed_forms.SOLVING_COPIES))
SIMULATION_OF_CLOSED_FORMS = Prover("simulation of closed forms", with_summaries(simulated))
UNROLL_WITH_FLAGS = Prover("unrolling with the given flags", _small, has_given_flags=True)
REGROUPING_WITH_FLAGS = Prover("regrouping with the given flags", with_summaries(regrouped), has_given_flags=True)

WITH_GIVEN_FLAGS = (UNROLL_WITH_FLAGS, REGROUPING_WITH_FLAGS)
WITH_SUMMARIES = (LOCKSTEP, REORDERING, CLOSED_FORMS, REGROUPING, ALIGNMENT)
ALL = (UNROLL_SMALL, *WITH_SUMMARIES, UNROLL_INNER, UNROLL_FULL)
