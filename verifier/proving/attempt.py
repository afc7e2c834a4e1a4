"""The order of work under one model of memory: cheap things first, and proof and search in turns."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from dataclasses import replace

from verifier.proving import approaches, conclusions
from verifier.proving.approaches import Approach, prepare
from verifier.proving.formulas import formula_of
from verifier.proving.inquiry import Inquiry
from verifier.proving.kernel.loops.equations import Stuck
from verifier.proving.kernel.proof import Proof
from verifier.proving.sampling import Style
from verifier.proving.search import MIDDLING, Search
from verifier.results import Result
from verifier.semantics.execution import Execution, GiveUp, TooLong
from verifier.semantics.records import Ending
from verifier.smt import Answer, Model
from verifier.terms import FloatFormat, Term, clock
from verifier.terms.clock import OutOfTime

CHEAP_TERMS, TERMS_PER_OP = 15_000, 150  # what loops may cost to write out, before their summaries are tried
SYMBOLIC_OPS_PER_SECOND = 40_000  # of both sides together, at best
BRIEFLY = 1.0  # seconds, however many there are
GLANCE = (Style.PLAIN, Style.SMALL, Style.EDGE, Style.SMALL, Style.SMALL, Style.TINY)
SURVEY = (Style.PLAIN, Style.TINY, Style.SMALL, Style.EDGE, Style.OWN, Style.EDGE, Style.SMALL, Style.OWN) * 6


class Attempt:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._pair, self._solver, self._left = inquiry, inquiry.pair, inquiry.solver, inquiry.left
        self._search = Search(inquiry)
        self._proofs: list[Proof] = []
        self._prepared: dict[Approach, Proof | None] = {}
        self._obstacle = ""
        self._lead: list[Term] = []  # where a pairing of stores failed
        self._quick = True
        self._too_long = False  # to write out
        self._is_dear = False  # to write out, although it may not be too long
        self._model_budget = 150  # ops; a model of a loop's summary seldom has few trips
        self._slice = 0.0  # the seconds for the next proof
        self._step = "encoding the functions"

    @property
    def runs(self) -> list[Execution]:
        """The runs on symbols, of every proof that was tried."""
        return [outcome.run for proof in self._proofs for outcome in (proof.source, proof.target)]

    def result(self, polish: bool) -> Result:
        try:
            with clock.within(self._left()):
                proof = self._work()
        except OutOfTime:
            proof = None
        if proof:
            result = conclusions.proved(self._pair, proof, self._solver)
        else:
            result = self._refuted(polish) or conclusions.undecided(
                self._pair, self._proofs, self._search, self._obstacle, self._step
            )
        return self._with_formula(result, proof)

    def refutation_only(self, polish: bool) -> Result | None:
        self._search.sample(SURVEY[:14], 5000, self._left(0.4))
        if not self._search.best:
            self._search.unroll(2, self._left(0.8))
        return (result := self._refuted(polish)) and self._with_formula(result)

    def _prepare(self, approach: Approach, share: float) -> Proof | None:
        if self._search.zero_sign and self._proofs:
            return None
        if approach not in self._prepared:
            end = self._inquiry.after(self._inquiry.left(share))
            proof = self._prepare_by(approach, end)
            if clock.now() > end:  # it may have been cut short, and do better with more time
                return proof
            self._prepared[approach] = proof
        return self._prepared[approach]

    def _prepare_by(self, approach: Approach, end: float) -> Proof | None:
        try:
            with clock.within(min(end - clock.now(), approach.terms * clock.TERM)):
                self._proofs.append(prepare(self._pair, self._inquiry.world(), self._solver, approach))
        except GiveUp as error:
            self._too_long |= isinstance(error, TooLong)
            self._lead = error.lead if isinstance(error, Stuck) else self._lead
            self._obstacle = str(error) if approach.is_general or isinstance(error, Stuck) else self._obstacle
            return None
        except OutOfTime:
            if clock.now() < end:
                self._is_dear = True
                return None
            self._obstacle = self._obstacle or "out of time while summarising loops"
            return None
        return self._proofs[-1]

    def _accept(self, model: Model) -> bool:
        return self._search.try_model(model, self._left(0.1), self._model_budget)

    def _work(self) -> Proof | None:
        search = self._search
        for proof in self._turns():
            if search.best:
                break
            if proof and proof.open:
                self._step = f"showing that {proof.open[0].claim}"
            if proof and not search.zero_sign and proof.discharge(self._solver, self._slice, self._accept, self._quick):
                return proof
        if search.best and not search.settled:
            search.sample(SURVEY[:7], 1000, self._left(0.1))
            search.unroll(2, self._left(0.3, 1))
        return None

    def _turns(self) -> Iterator[Proof | None]:
        """Each proof to try next: all that suit briefly, and then in earnest. The search runs in between."""
        straight = yield from self._written_out()
        first = straight or self._prepare(approaches.CLOSED, 0.5)
        self._slice = self._left(0.3, BRIEFLY)
        yield first
        self._survey(first)
        yield None
        if first and first.source.run.unmodelled.keys() != first.target.run.unmodelled.keys():
            return  # an op without an encoding was rewritten, and no effort will tell whether rightly
        for approach in _other_approaches(straight)[:2]:
            self._slice = self._left(0.05, BRIEFLY / 3)
            yield self._prepare(approach, 0.1)
        self._quick = False
        yield from self._in_earnest(straight, first)
        if straight and straight.answer is Answer.SAT:
            return
        for approach in _other_approaches(straight):
            if approach is approaches.RUN_OUT:
                approach = replace(approach, budget=self._affordable_ops(0.5))
            proof = self._prepare(approach, 0.5)
            self._slice = self._left(0.4)
            yield proof
        if not straight:
            yield from self._deep_search()
        for proof in self._proofs:
            if proof.answer is Answer.UNKNOWN:
                self._slice = self._left(0.95)
                yield proof

    def _written_out(self) -> Generator[Proof | None, None, Proof | None]:
        """Returns the proof without loops, if there is one. Where that is dear, the plainest summaries come first."""
        size, budget = self._pair.size, approaches.WRITTEN_OUT.budget
        written_out, share = replace(approaches.WRITTEN_OUT, budget=budget + size), 0.9 if size > budget else 0.4
        straight = self._prepare(replace(written_out, terms=CHEAP_TERMS + TERMS_PER_OP * size), share)
        if straight is None:
            self._search.sample(GLANCE, 300, self._left(0.1, 0.1))
            yield None
            for approach, part in ((approaches.LOCKSTEP, 0.1), (approaches.REORDERED, 0.3)):
                self._slice = self._left(part)
                yield self._prepare(approach, 2 * part)
            if self._lead:
                yield from self._following(self._lead)
            if self._is_dear:
                straight = self._prepare(written_out, share)
        if straight is not None:
            self._model_budget = 5000
        return straight

    def _in_earnest(self, straight: Proof | None, first: Proof | None) -> Iterator[Proof | None]:
        """The first proof with every reader, and the solver's search."""
        search, self._slice = self._search, self._left(0.3)
        yield straight if straight and straight.answer is not Answer.SAT else None
        self._step = "searching for a counterexample"
        search.unroll(2, self._left(0.25))
        yield None
        if self._too_long:
            search.by_closed_forms(first.refinement.query(first.open[0]) if first else [], self._left(0.4))
        elif first and first.is_doubted and not straight and not search.is_misled:
            search.follow(first.refinement.query(first.open[0]), self._left(0.15), MIDDLING)
        self._slice, self._model_budget = self._left(0.15), 5000
        yield None if straight else first
        if straight and straight.answer is not Answer.UNKNOWN and straight.source.run.looped:
            search.sample((Style.TINY, Style.SMALL), 100_000, self._left(0.3))
            yield None
        if first and first.open[0].is_overflow:
            self._slice = self._left(0.2)
            yield self._prepare(
                replace(approaches.CLOSED if first.has_loops else approaches.WRITTEN_OUT, poisons=True), 0.2
            )
        if first:
            yield self._with_more_of_the_source(first)

    def _deep_search(self) -> Iterator[None]:
        search = self._search
        search.dive(self._left(0.6))
        yield None
        search.sample((Style.OWN, Style.TINY) * 4, 100_000, self._left(0.3))
        yield None
        if not search.is_misled:
            search.unroll(5, self._left(0.3))
            yield None
        for proof in self._proofs[:2]:
            if proof.is_doubted and proof.answer is not Answer.SAT:
                search.follow(proof.refinement.query(proof.open[0]), self._left(0.7))
                yield None

    def _survey(self, failed: Proof | None) -> None:
        search, count = self._search, len(SURVEY)
        if failed and "reassoc" in failed.source.run.fastmath.flags_used:
            search.sample((Style.ZEROS,) * 4, 20_000, self._left(0.1, 0.5))
            # Where floats are all that varies, little more is learnt: a difference counts only if none was rounded.
            if all(isinstance(each.sort, FloatFormat) for each in failed.source.run.world.unknowns.values()):
                count = 8
        search.sample((Style.CORNER,) * count, 60, self._left(0.05, 0.1))
        search.sample(SURVEY[:count], 2000, self._left(0.1, 0.5))

    def _affordable_ops(self, share: float) -> float:
        return self._left(share) * SYMBOLIC_OPS_PER_SECOND

    def _following(self, lead: list[Term]) -> Iterator[None]:
        if self._too_long:
            self._search.by_closed_forms(lead, self._left(0.2))
            yield None
        self._search.follow(lead, self._left(0.2))
        yield None
        if self._inquiry.aliased:
            self._search.sample((Style.PLAIN, Style.SMALL) * 4, 100_000, self._left(0.4))
            yield None

    def _with_more_of_the_source(self, failed: Proof) -> Proof | None:
        """The source need not use a freedom that the target has dropped, and its races free the target."""
        source, target = failed.source.run, failed.target.run
        waived = source.fastmath.flags_dropped_by(target.fastmath)
        races = any(hazard.ending is Ending.RACE for hazard in source.hazards)
        if not waived and not races:
            return None
        approach = approaches.CLOSED if failed.has_loops else approaches.WRITTEN_OUT
        self._slice = self._left(0.1)
        return self._prepare(replace(approach, waived=waived, counts_races=races), 0.15)

    def _refuted(self, polish: bool) -> Result | None:
        search = self._search
        if search.best is None:
            return None
        conclusions.require_modelled(search.best.runs.source, search.best.runs.target)
        if polish:
            search.polish(self._left(0.5, 2))
        return conclusions.refuted(self._pair, search)

    def _with_formula(self, result: Result, proof: Proof | None = None) -> Result:
        if self._inquiry.options.show_formula:
            with clock.metered():
                proof = proof or (self._proofs[0] if self._proofs else self._prepare_by(approaches.CLOSED, 1))
                result.formula = formula_of(proof) if proof else None
        return result


def _other_approaches(straight: Proof | None) -> list[Approach]:
    """Those that remain once the first has failed."""
    if straight is None:
        return [approaches.REGROUPED, approaches.ALIGNED, approaches.PARTLY_WRITTEN_OUT, approaches.RUN_OUT]
    has_loops = straight.source.run.looped or straight.target.run.looped
    return [approaches.CLOSED, approaches.ALIGNED] if has_loops and straight.answer is not Answer.SAT else []
