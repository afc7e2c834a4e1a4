"""The techniques that the schedule runs: proof attempts, random testing and bounded model checking.

Each adds to a pair's `Progress`, within the work that it is given.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verifier.options import fastmath_flags
from verifier.proving.counterexamples import bounded_check, minimising
from verifier.proving.counterexamples.boundary_inputs import boundary_inputs
from verifier.proving.counterexamples.sampling import Style
from verifier.proving.counterexamples.sparse_inputs import Pattern
from verifier.proving.kernel.proof import Proof
from verifier.proving.progress import Progress
from verifier.proving.provers import CLOSED_FORMS, UNROLL_SMALL, Prover
from verifier.semantics.records import Ending
from verifier.smt import Answer
from verifier.terms import Term, clock

Technique = Callable[[Progress], None]
MIDDLING = (1 << 6, 1 << 11)  # limits on the inputs


@dataclass(frozen=True)
class Prove:
    """A proof attempt: generate a prover's obligations, and put them to the solver.

    With a limit of `solving` seconds, only the quick encodings are tried.
    """

    prover: Prover
    solving: float = math.inf

    def __call__(self, progress: Progress) -> None:
        # A simulation whose query has a model has left a cut point unmatched, and more work will not match it.
        if (proof := progress.state(self.prover)) and not (proof.first_unmatched and proof.is_doubted):
            progress.discharge(proof, self.solving, quick=self.solving < math.inf)


@dataclass(frozen=True)
class Test:
    """Random testing: replay both programs on a generated input of each style, for at most `ops` ops."""

    styles: Sequence[Style]
    ops: int

    def __call__(self, progress: Progress) -> None:
        progress.search.sample(self.styles, self.ops)


@dataclass(frozen=True)
class TestOnArrays:
    """Replay both programs on whole tensors, with a sparse input of each pattern."""

    patterns: Sequence[Pattern]

    def __call__(self, progress: Progress) -> None:
        progress.search.try_patterns(self.patterns)


@dataclass(frozen=True)
class BoundedCheck:
    """Bounded model checking: ask the solver for a counterexample with at most `trips` trips of each loop."""

    trips: int

    def __call__(self, progress: Progress) -> None:
        progress.step = "searching for a counterexample"
        bounded_check.unroll(progress.search, self.trips)


@dataclass(frozen=True)
class StopAtMissingFlags:
    """A proof that needs these fastmath flags leaves only differences that no replay refutes. Name them, and stop."""

    flags: tuple[str, ...]
    prover: Prover

    def __call__(self, progress: Progress) -> None:
        inquiry = progress.inquiry
        flags = fastmath_flags((*inquiry.options.fastmath, *self.flags))
        trial = Progress(replace(inquiry, options=replace(inquiry.options, fastmath=flags), searches=False))
        if self.flags[0] not in inquiry.options.fastmath:
            Prove(self.prover, solving=0.5)(trial)
        if trial.complete and self.flags[0] in trial.complete.refinement.fastmath.flags_used:
            progress.missing_flags = flags


def resume_first(progress: Progress) -> None:
    if progress.first and (progress.first.has_loops or progress.first.answer is not Answer.SAT):
        progress.discharge(progress.first)


def resume_unfinished(progress: Progress) -> None:
    """Give all that is left to the proofs on which the solver ran out."""
    if not (progress.unrolled and progress.unrolled.answer is Answer.SAT):
        for proof in progress.proofs:
            if proof.answer is Answer.UNKNOWN and not progress.is_decided:
                progress.discharge(proof)


def _like(proof: Proof) -> Prover:
    return CLOSED_FORMS if proof.has_loops else UNROLL_SMALL


def prove_with_overflow_as_poison(progress: Progress) -> None:
    """The target may compute an affine value that overflows, and then not use it."""
    if failed := next((proof for proof in progress.proofs if proof.open[0].is_overflow), None):
        Prove(replace(_like(failed), overflow_is_poison=True))(progress)


def prove_with_races_and_fewer_flags(progress: Progress) -> None:
    """The source need not use a fastmath flag that the target has dropped, and its races free the target."""
    if first := progress.first:
        source, target = first.source.run, first.target.run
        waived = source.fastmath.flags_dropped_by(target.fastmath)
        races = any(hazard.ending is Ending.RACE for hazard in source.hazards)
        if waived or races:
            Prove(replace(_like(first), waived=waived, counts_races=races))(progress)


@dataclass(frozen=True)
class SimulateWithFewerFlags:
    """The source does without the fastmath flags that the target has dropped, so that their loops are alike."""

    prover: Prover
    solving: float

    def __call__(self, progress: Progress) -> None:
        waived = frozenset[str]()
        for first in progress.simulations[:1]:
            waived = first.source.run.fastmath.flags_dropped_by(first.target.run.fastmath)
        Prove(replace(self.prover, waived=waived), self.solving)(progress)


def stop(progress: Progress) -> None:
    """Skip the rest of the schedule."""
    progress.is_hopeless = True


def stop_at_rewritten_opaque_op(progress: Progress) -> None:
    """No effort will tell whether an op without an encoding was rewritten rightly."""
    if first := progress.first:
        progress.is_hopeless = first.source.run.unmodelled.keys() != first.target.run.unmodelled.keys()


def _failed_query(proof: Proof) -> list[Term]:
    return proof.refinement.query(proof.open[0])


def follow_lead(progress: Progress) -> None:
    bounded_check.follow(progress.search, progress.lead)


def follow_first(progress: Progress) -> None:
    if progress.first and progress.first.is_doubted and not progress.search.is_misled:
        bounded_check.follow(progress.search, _failed_query(progress.first), MIDDLING)


def follow_failed_steps(progress: Progress) -> None:
    for proof in progress.proofs[:2]:
        if proof.is_doubted and proof.answer is not Answer.SAT and not progress.is_decided:
            with clock.within(0.8 * clock.left()):
                bounded_check.follow(progress.search, _failed_query(proof))


def replay_lead_by_closed_forms(progress: Progress) -> None:
    bounded_check.by_closed_forms(progress.search, progress.lead)


def replay_first_by_closed_forms(progress: Progress) -> None:
    bounded_check.by_closed_forms(progress.search, _failed_query(progress.first) if progress.first else [])


def test_boundary_inputs(progress: Progress) -> None:
    progress.search.try_fillers(boundary_inputs(progress.inquiry.pair))


def minimise(progress: Progress) -> None:
    minimising.minimise(progress.search)
