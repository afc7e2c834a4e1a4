"""Hands each of the kernel's rules for loops its heuristics."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from verifier.proving.heuristics import closed_forms, invariants
from verifier.proving.heuristics.pairings import PAIRINGS
from verifier.proving.kernel.loops.induction import by_induction
from verifier.proving.kernel.loops.permutation import by_permutation
from verifier.proving.kernel.loops.reductions import by_reductions
from verifier.proving.kernel.loops.solving import Strategy
from verifier.proving.kernel.loops.summaries import Heuristics


def guessing(strategies: Sequence[Strategy], unrolled: int, budget: float) -> Heuristics:
    return Heuristics(strategies, closed_forms.trip_counts, unrolled, budget)


# Each is called with a pair, a world, a solver and `guessing(...)`, and gives a Proof or raises GiveUp.
in_lockstep = partial(by_induction, align=invariants.lockstep)
aligned = partial(by_induction, align=invariants.alignment)
regrouped = partial(in_lockstep, state=partial(by_reductions, pairings=PAIRINGS))
reordered = partial(by_permutation, pairings=PAIRINGS)
