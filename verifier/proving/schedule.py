"""The order in which techniques are tried, and the share of the remaining work that each may use.

Cheap things come first, and proofs and searches take turns. Nothing here is trusted: a poor order only loses verdicts.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from verifier.ir import VectorType
from verifier.proving import techniques as t
from verifier.proving.counterexamples.sampling import Style
from verifier.proving.counterexamples.sparse_inputs import CHEAPEST, FIRST, LATER
from verifier.proving.picking import has_picks, prove_with_the_targets_picks
from verifier.proving.progress import Progress
from verifier.proving.provers import (
    ALIGNMENT,
    CLOSED_FORMS,
    LOCKSTEP,
    REGROUPING,
    REGROUPING_WITH_FLAGS,
    REORDERING,
    SIMULATION,
    SIMULATION_BY_ELEMENT,
    SIMULATION_OF_CLOSED_FORMS,
    SIMULATION_OF_COPIES,
    UNROLL_CHEAP,
    UNROLL_FULL,
    UNROLL_INNER,
    UNROLL_SMALL,
    UNROLL_WITH_FLAGS,
)
from verifier.proving.techniques import BoundedCheck, Prove, Technique, Test
from verifier.semantics.fastmath import NEGATIONS
from verifier.smt import Answer
from verifier.terms import FloatFormat, clock
from verifier.terms.clock import OutOfTime

Condition = Callable[[Progress], bool]
QUICK_TEST = (Style.PLAIN, Style.SMALL, Style.EDGE, Style.SMALL, Style.SMALL, Style.TINY)
SURVEY = (Style.PLAIN, Style.TINY, Style.SMALL, Style.EDGE, Style.OWN, Style.EDGE, Style.SMALL, Style.OWN) * 6


@dataclass(frozen=True)
class Step:
    """A row of the schedule: a technique, its budget, and when it applies."""

    technique: Technique
    share: float  # of the work that is left
    when: Condition = lambda _: True
    most: float = math.inf  # seconds of work


def unrolled(p: Progress) -> bool:
    """Both programs were run to their ends with every loop unrolled."""
    return p.unrolled is not None


def summarised(p: Progress) -> bool:
    return p.unrolled is None


def may_suit_induction(p: Progress) -> bool:
    """There are loops, and unrolling them has not shown that the obligations fail."""
    proof = p.unrolled
    return proof is None or ((proof.source.run.looped or proof.target.run.looped) and proof.answer is not Answer.SAT)


def unrolled_loops(p: Progress) -> bool:
    return unrolled(p) and may_suit_induction(p)


def doubted_loops(p: Progress) -> bool:
    return p.unrolled is not None and p.unrolled.source.run.looped and p.unrolled.answer is not Answer.UNKNOWN


def is_induction_worthwhile(p: Progress) -> bool:
    """Not if the solver found a possible counterexample to the unrolled programs, as induction would meet the same."""
    return may_suit_induction(p) and not doubted_loops(p)


def reorders_overlap(p: Progress) -> bool:
    """Stores in another order were proved for distinct buffers, and may depend on each other where those overlap."""
    return has_lead(p) and p.inquiry.aliased


def longer_than(ops: int) -> Condition:
    return lambda p: p.inquiry.pair.size > ops


def stores_in_loops(p: Progress) -> bool:
    """A simulation in lockstep has left loops as they are, or did not get that far."""
    return all(proof.has_recurrences for proof in p.simulations[:1])


def has_vectors(p: Progress) -> bool:
    return any(isinstance(each.type, VectorType) for op in p.inquiry.pair.after.operations() for each in op.results)


def lowers_structured_ops(p: Progress) -> bool:
    """The target has loops or addresses for what the source does to whole buffers."""
    pair = p.inquiry.pair
    has_some = any(op.name.startswith(("linalg.", "memref.copy", "bufferization.")) for op in pair.before.operations())
    return has_some and (p.inquiry.flat or pair.lowers("linalg."))


def lowers_contraction(p: Progress) -> bool:
    """The target then computes lane by lane."""
    return p.inquiry.pair.lowers("vector.contract") or p.inquiry.pair.lowers("vector.multi_reduction")


def suits_simulation(p: Progress) -> bool:
    """Whether it is better proved in pieces: a long program, or a short one with loops over addresses or vectors."""
    computes_addresses = p.inquiry.flat and not p.inquiry.aliased
    return longer_than(30)(p) or (summarised(p) and (computes_addresses or has_vectors(p)))


def simulations(when: Condition, share: float, solving: float) -> tuple[Step, ...]:
    """With the loops that store in lockstep, and then with more and more of them solved."""

    def has_loops(p: Progress) -> bool:
        return when(p) and stores_in_loops(p)

    return (
        Step(Prove(SIMULATION_OF_COPIES, solving), share / 2, lambda p: when(p) and lowers_contraction(p)),
        Step(Prove(SIMULATION, solving), share, when),
        Step(
            t.SimulateWithFewerFlags(SIMULATION_BY_ELEMENT, solving),
            share,
            lambda p: has_loops(p) and lowers_structured_ops(p),
        ),
        Step(Prove(SIMULATION_OF_COPIES, solving), share, lambda p: has_loops(p) and has_vectors(p)),
        Step(
            t.SimulateWithFewerFlags(SIMULATION_OF_CLOSED_FORMS, solving),
            share,
            lambda p: has_loops(p) and bool(p.simulations),
        ),
        Step(Prove(SIMULATION_OF_CLOSED_FORMS, solving), share, has_loops),
    )


def has_large_values(p: Progress) -> bool:
    """Too large for the interpreter to compute many times."""
    return p.search.most_elements >= 256


def has_lead(p: Progress) -> bool:
    return bool(p.lead)


def has_given_flags(p: Progress) -> bool:
    return bool(p.inquiry.options.fastmath)


def reassociates(p: Progress) -> bool:
    return p.first is not None and "reassoc" in p.first.source.run.fastmath.flags_used


def excuses_all_rounding(p: Progress) -> bool:
    """As an ordered `vector.reduction` does, which MLIR's own rewrites regroup."""
    return reassociates(p) and p.unrolled is not None and p.unrolled.source.run.fastmath.exactness_margin <= 0


def drops_negations(p: Progress) -> bool:
    """Their flags hide from the solver that the signs cancel, and it is slow to give up."""
    proof = p.unrolled
    return proof is not None and NEGATIONS in proof.source.run.fastmath.flags_dropped_by(proof.target.run.fastmath)


def only_rounding_varies(p: Progress) -> bool:
    """Then more samples teach little, as a difference counts only where nothing was rounded."""
    inputs = p.first.source.run.env.unknowns.values() if p.first else ()
    return reassociates(p) and all(isinstance(each.sort, FloatFormat) for each in inputs)


SCHEDULE = (
    # A long program is too much for any prover that takes it whole.
    Step(Test(QUICK_TEST[:2], ops=0), 0.1, lambda p: longer_than(100)(p) and not has_large_values(p)),
    Step(Prove(SIMULATION_OF_COPIES, solving=0.5), 0.4, lambda p: longer_than(400)(p) and lowers_contraction(p)),
    Step(Prove(SIMULATION, solving=0.5), 0.7, longer_than(400)),
    Step(t.TestOnArrays(CHEAPEST), 0.6, lambda p: longer_than(400)(p) and has_large_values(p) and p.inquiry.flat),
    Step(t.TestOnArrays(CHEAPEST), 0.35, lambda p: longer_than(400)(p) and has_large_values(p)),
    *simulations(longer_than(400), share=0.7, solving=0.5),
    *simulations(longer_than(100), share=0.4, solving=0.5),
    Step(t.TestOnArrays(FIRST), 0.85, lambda p: longer_than(100)(p) and p.search.most_elements > 0),
    # A brief turn for everything that suits.
    Step(Prove(UNROLL_CHEAP, solving=1), 0.9),
    Step(Test(QUICK_TEST, ops=300), 0.1, summarised, most=0.1),
    Step(Prove(LOCKSTEP, solving=0.7), 0.3, summarised),
    *simulations(suits_simulation, share=0.2, solving=0.4),
    Step(t.TestOnArrays(FIRST), 0.3, lambda p: summarised(p) and has_large_values(p)),
    Step(Prove(REORDERING, solving=2), 0.7, summarised),
    Step(t.replay_lead_by_closed_forms, 0.2, lambda p: has_lead(p) and p.is_too_long),
    Step(t.follow_lead, 0.2, has_lead),
    Step(Test((Style.PLAIN, Style.SMALL) * 4, ops=100_000), 0.4, reorders_overlap),
    Step(Prove(UNROLL_SMALL, solving=1), 0.6, lambda p: p.is_costly, most=1.5),
    Step(Prove(CLOSED_FORMS, solving=1), 0.6, lambda p: summarised(p) and not reorders_overlap(p)),
    Step(Prove(CLOSED_FORMS, solving=0.3), 0.2, lambda p: summarised(p) and reorders_overlap(p)),
    Step(Prove(REGROUPING, solving=0.5), 0.2, lambda p: reassociates(p) if summarised(p) else unrolled_loops(p)),
    Step(prove_with_the_targets_picks, 0.8, has_picks),
    Step(Prove(UNROLL_WITH_FLAGS, solving=1), 0.3, lambda p: has_given_flags(p) and unrolled(p)),
    Step(Prove(REGROUPING_WITH_FLAGS, solving=0.5), 0.2, has_given_flags),
    Step(Test((Style.ZEROS,) * 4, ops=20_000), 0.1, reassociates, most=0.5),
    Step(Test((Style.CORNER,) * len(SURVEY), ops=60), 0.05, lambda p: not only_rounding_varies(p), most=0.1),
    Step(Test(SURVEY[:8], ops=2000), 0.1, most=0.25),
    Step(Test(SURVEY[8:], ops=2000), 0.1, lambda p: not only_rounding_varies(p), most=0.35),
    Step(t.stop_at_rewritten_opaque_op, 1),
    Step(t.StopAtMissingFlags(("nsz",), REGROUPING), 0.2, reassociates),
    Step(Prove(REGROUPING, solving=0.3), 0.15, lambda p: summarised(p) and not reassociates(p)),
    Step(Prove(CLOSED_FORMS, solving=0.3), 0.15, unrolled_loops),
    Step(Prove(ALIGNMENT, solving=0.3), 0.15, may_suit_induction),
    Step(t.TestOnArrays((*FIRST, *LATER)), 0.3, lambda p: has_large_values(p) or reassociates(p)),
    Step(t.prove_with_races_and_fewer_flags, 0.1, drops_negations),
    # The first proof with every encoding for the solver, and the solver's own search.
    Step(t.resume_first, 0.3, unrolled),
    Step(t.StopAtMissingFlags(("reassoc", "nsz"), UNROLL_WITH_FLAGS), 0.2, excuses_all_rounding),
    Step(BoundedCheck(trips=2), 0.25),
    Step(t.replay_first_by_closed_forms, 0.4, lambda p: p.is_too_long),
    Step(t.follow_first, 0.15, lambda p: summarised(p) and not p.is_too_long),
    Step(t.resume_first, 0.15, summarised),
    Step(Test((Style.TINY, Style.SMALL), ops=100_000), 0.3, doubted_loops),
    Step(t.prove_with_overflow_as_poison, 0.3),
    Step(t.prove_with_races_and_fewer_flags, 0.25),
    Step(t.stop, 1, lambda p: reorders_overlap(p) and p.is_too_long),
    # The other provers, with the full effort of the solver.
    *simulations(longer_than(0), share=0.3, solving=0.5),
    Step(Prove(UNROLL_WITH_FLAGS), 0.5, lambda p: has_given_flags(p) and unrolled(p)),
    Step(Prove(REGROUPING), 0.6, summarised),
    Step(Prove(CLOSED_FORMS), 0.6, lambda p: unrolled(p) and is_induction_worthwhile(p)),
    Step(Prove(ALIGNMENT), 0.6, is_induction_worthwhile),
    Step(Prove(UNROLL_INNER), 0.6, summarised),
    Step(Prove(UNROLL_FULL), 0.7, summarised),
    # Faults that show late in a loop.
    Step(t.test_boundary_inputs, 0.6, summarised),
    Step(Test((Style.OWN, Style.TINY) * 4, ops=100_000), 0.3, summarised),
    Step(BoundedCheck(trips=5), 0.3, lambda p: summarised(p) and not p.search.is_misled),
    Step(t.follow_failed_steps, 0.8, lambda p: summarised(p) and not p.search.zero_sign),
    Step(t.resume_unfinished, 0.95),
)

# Where nothing is proved even for distinct buffers, overlapping ones may still give a counterexample.
SEARCH_ONLY = (Step(Test(SURVEY[:14], ops=5000), 0.4), Step(BoundedCheck(trips=2), 0.8))

# Once there is a counterexample: one that needs less, or is of a more telling kind, and then a smaller one.
IMPROVE = (Step(Test(SURVEY[:7], ops=1000), 0.1), Step(BoundedCheck(trips=2), 0.3, most=1))
MINIMISE = Step(t.minimise, 0.5, most=2)


def run(steps: Sequence[Step], progress: Progress, is_done: Condition) -> None:
    for step in steps:
        if is_done(progress) or not clock.left():
            return
        if step.when(progress):
            with suppress(OutOfTime), clock.within(min(step.share * clock.left(), step.most)):
                step.technique(progress)
