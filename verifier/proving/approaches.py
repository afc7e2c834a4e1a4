"""The ways to run both sides on symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.proving.heuristics import closed_forms
from verifier.proving.kernel.loops.solving import Strategy
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.merging import Merger
from verifier.proving.pair import Pair
from verifier.semantics.unrolling import Unroller
from verifier.semantics.world import World
from verifier.smt import Solver
from verifier.terms import clock

LONG_FUNCTION = 100  # ops


@dataclass(frozen=True)
class Approach:
    """Without strategies, loops are run out, which needs constant control."""

    strategies: Sequence[Strategy] | None
    unrolled: int = 0  # with strategies: loops of this many constant trips are written out
    budget: float = 200_000  # ops
    guesses: bool = True  # at invariants, for nests that are not in lockstep
    regroups: bool = False  # the operands of reductions are paired
    reorders: bool = False  # stores are paired, in place of solving for memory
    waived: frozenset[str] = frozenset()  # float freedoms that the source does not use
    counts_races: bool = False  # of the source, as excuses
    poisons: bool = False  # an affine overflow of the target is poison, and need not be ruled out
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


def prepare(pair: Pair, world: World, solver: Solver, approach: Approach) -> Proof:
    """Raises GiveUp where the approach does not suit the programs."""
    world.waived, world.counts_races = approach.waived, approach.counts_races
    world.overflow_is_poison = approach.poisons
    if approach.strategies is None:
        if pair.size > LONG_FUNCTION:
            world.revise = Merger(solver, clock.left() / 4)
        source, target = (pair.run(side, world, Unroller(None), approach.budget) for side in ("source", "target"))
        return stated(source, target)
    from verifier.proving import loop_proofs  # most functions have no loop

    rule = loop_proofs.aligned if approach.guesses else loop_proofs.in_lockstep
    rule = loop_proofs.reordered if approach.reorders else loop_proofs.regrouped if approach.regroups else rule
    return rule(pair, world, solver, loop_proofs.guessing(approach.strategies, approach.unrolled, approach.budget))
