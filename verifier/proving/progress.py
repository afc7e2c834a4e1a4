"""What the techniques have learnt about a pair so far, under one model of memory."""

from __future__ import annotations

import math
from dataclasses import replace

from verifier.proving.counterexamples.search import Search
from verifier.proving.inquiry import Inquiry
from verifier.proving.kernel.loops.equations import Stuck
from verifier.proving.kernel.proof import Proof
from verifier.proving.provers import CLOSED_FORMS, UNROLL_CHEAP, UNROLL_SMALL, Prover, TooCostly
from verifier.semantics.execution import GiveUp, TooLong
from verifier.smt import Model
from verifier.terms import Term, clock
from verifier.terms.clock import OutOfTime

# Ops for the replay of a solver's model. That of a loop's summary seldom has few trips, so it is not worth many.
SHORT_REPLAY, LONG_REPLAY = 150, 5000


class Progress:
    """The state that the steps of the schedule share: proofs so far, and the search for a counterexample."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.search = inquiry, Search(inquiry)
        self._stated: dict[Prover, Proof | None] = {}
        self.complete: Proof | None = None
        self.obstacle = ""  # what kept a proof from being stated
        self.step = "encoding the functions"  # what was under way last
        self.lead: list[Term] = []  # where to look for a counterexample: a pairing of stores failed there
        self.is_too_long = False  # to unroll
        self.is_costly = False  # to unroll, although it may not be too long
        self.is_hopeless = False
        self.missing_flags: tuple[str, ...] = ()  # of fastmath, with which there is a proof

    def with_overlap(self) -> Progress:
        """A new start, with buffers that may overlap. What did not suit distinct ones suits these no better."""
        fresh = Progress(replace(self.inquiry, flat=True, aliased=True))
        fresh.is_too_long, fresh.is_costly = self.is_too_long, self.is_costly
        gave_up = [prover for prover, proof in self._stated.items() if proof is None]
        fresh._stated = {prover: None for prover in (UNROLL_CHEAP, UNROLL_SMALL) if prover in gave_up}
        return fresh

    @property
    def is_decided(self) -> bool:
        return bool(self.complete or self.search.best or self.is_hopeless or self.missing_flags)

    @property
    def proofs(self) -> list[Proof]:
        """Those about the whole programs, whose failures may lead to a counterexample."""
        return [proof for proof in self._stated.values() if proof and not proof.first_unmatched]

    @property
    def simulations(self) -> list[Proof]:
        return [proof for proof in self._stated.values() if proof and proof.first_unmatched]

    @property
    def unrolled(self) -> Proof | None:
        """The obligations with every loop unrolled, where the loops are short enough for that."""
        return self._stated.get(UNROLL_CHEAP) or self._stated.get(UNROLL_SMALL)

    @property
    def first(self) -> Proof | None:
        """The most general statement of the obligations."""
        return self.unrolled or self._stated.get(CLOSED_FORMS)

    def state(self, prover: Prover) -> Proof | None:
        """A prover's obligations, or None where it does not suit. One that ran out of work is tried again."""
        if prover not in self._stated and not (self.search.zero_sign and self.proofs):
            try:
                self._stated[prover] = prover(self.inquiry.pair, self.inquiry.env(), self.inquiry.solver)
            except GiveUp as error:
                self._gave_up(prover, error)
            except OutOfTime:
                self.obstacle = self.obstacle or "the budget of work ran out while summarising loops"
        return self._stated.get(prover)

    def _gave_up(self, prover: Prover, error: GiveUp) -> None:
        if clock.left():
            self._stated[prover] = None
        self.is_too_long |= isinstance(error, TooLong)
        self.is_costly |= isinstance(error, TooCostly)
        if isinstance(error, Stuck):
            self.lead = error.lead
        if prover.explains_failure or isinstance(error, Stuck):
            self.obstacle = str(error)

    def discharge(self, proof: Proof, seconds: float = math.inf, quick: bool = False) -> None:
        """Go on with a proof's open obligations. Each model of the solver's is replayed, as it may refute."""

        def refutes(model: Model) -> bool:
            with clock.within(clock.left() / 3):
                return self.search.try_model(model, SHORT_REPLAY if quick and proof.has_loops else LONG_REPLAY)

        if proof.open:
            self.step = f"showing that {proof.open[0].claim}"
        if not self.search.zero_sign and proof.discharge(self.inquiry.solver, seconds, refutes, quick):
            self.complete = proof
