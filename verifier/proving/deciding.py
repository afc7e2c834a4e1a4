"""The order of work for one pair: cheap things first, and proof and search in turns."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import MemRefType, TypeAttr
from verifier.options import Options
from verifier.proving import proof as approaches
from verifier.proving.formulas import formula_of
from verifier.proving.loops.logged_runs import Stuck
from verifier.proving.obligations import Excuses, is_observable
from verifier.proving.pair import Pair
from verifier.proving.proof import Approach, Proof, prepare
from verifier.proving.sampling import Style
from verifier.proving.search import Search
from verifier.results import Counterexample, Input, Json, Kind, Result, Verdict
from verifier.semantics import MemRef
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp, TooLong
from verifier.semantics.json_values import LARGEST_SHOWN, to_json
from verifier.semantics.outside import overlap_class
from verifier.semantics.records import Ending, Hazard
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Answer, Model, Solver
from verifier.terms import Term
from verifier.terms.clock import OutOfTime, until

SHOWING_SECONDS = 0.4
GLANCE = (Style.PLAIN, Style.SMALL, Style.EDGE, Style.SMALL, Style.SMALL, Style.TINY)
SURVEY = (Style.PLAIN, Style.TINY, Style.SMALL, Style.EDGE, Style.OWN, Style.EDGE, Style.SMALL, Style.OWN) * 6


def decide(pair: Pair, options: Options, solver: Solver, deadline: float, prefer: Kind | None, polish: bool) -> Result:
    """With distinct buffers first, so that a counterexample needs aliasing only if it must."""

    def within(flat: bool, aliased: bool, share: float) -> tuple[Result, _Attempt]:
        end = time.monotonic() + (deadline - time.monotonic()) * share
        attempt = _Attempt(pair, options, solver, end, flat, aliased, prefer)
        return attempt.result(polish), attempt

    may_alias = not options.distinct_memrefs and _may_alias(pair)
    try:
        result, first = within(False, False, 0.7 if may_alias else 1)
    except NeedsFlatMemory:
        result, first = within(True, False, 0.7 if may_alias else 1)
    if options.distinct_memrefs and _may_alias(pair):
        result.assumptions += ["memref arguments and globals do not overlap"] * (result.verdict is Verdict.PROVED)
    if not may_alias or result.verdict in (Verdict.REFUTED, Verdict.UNSUPPORTED) or first.only_reads():
        return result
    if result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        second = within(True, True, 1)[0]
        if second.verdict in (Verdict.BOUNDED, Verdict.UNKNOWN):
            second.reason += "; it is proved where no memrefs overlap (--distinct-memrefs)" * (
                result.verdict is Verdict.PROVED
            )
        second.formula = result.formula or second.formula
        return result if second.verdict is Verdict.VACUOUS else second
    overlapping = _Attempt(pair, options, solver, deadline, True, True, prefer)
    return overlapping.refutation_only(polish) or result


def _may_alias(pair: Pair) -> bool:
    arguments = [
        t
        for name, t in zip(pair.before.argument_names, pair.before.function.type.inputs, strict=True)
        if name not in pair.unaliased
    ]
    globals_ = {**pair.before.globals(), **pair.after.globals()}.values()
    shared = [
        a.value
        for op in globals_
        if "constant" not in op.attributes
        for a in op.attributes.values()
        if isinstance(a, TypeAttr)
    ]
    classes = [overlap_class(type) for type in arguments if isinstance(type, MemRefType)]
    return len(set(classes)) < len(classes) or any(
        isinstance(type, MemRefType) and overlap_class(type) in classes for type in shared
    )


class _Attempt:
    """Under one model of memory."""

    def __init__(
        self,
        pair: Pair,
        options: Options,
        solver: Solver,
        deadline: float,
        flat: bool,
        aliased: bool,
        prefer: Kind | None,
    ) -> None:
        self._pair, self._options, self._solver, self._deadline = pair, options, solver, deadline
        self._flat, self._aliased = flat, aliased
        self._search = Search(pair, options, solver, deadline, flat, aliased, prefer)
        self._proofs: list[Proof] = []
        self._obstacle = ""
        self._lead: list[Term] = []  # where a pairing of stores failed
        self._quick = True
        self._too_long = False  # to write out
        self._model_budget = 150  # ops; a model of a loop's summary seldom has few trips
        self._slice = 0.0  # the seconds for the next proof
        self._step = "encoding the functions"

    def _left(self, share: float = 1, most: float = float("inf")) -> float:
        return min((self._deadline - time.monotonic()) * share, most)

    def only_reads(self) -> bool:
        """Then overlap changes nothing: distinct buffers can hold whatever overlapping ones do."""
        outcomes = [outcome for proof in self._proofs[:1] for outcome in (proof.source, proof.target)]
        return bool(outcomes) and not any(outcome.run.memory.feels_overlap for outcome in outcomes)

    def result(self, polish: bool) -> Result:
        try:
            with until(self._deadline):
                proof = self._work()
        except OutOfTime:
            proof = None
        return self._proved(proof) if proof else self._refuted(polish) or self._undecided()

    def refutation_only(self, polish: bool) -> Result | None:
        self._search.sample(SURVEY[:14], 5000, self._left(0.4))
        if not self._search.best:
            self._search.unroll(2, self._left(0.8))
        return self._refuted(polish)

    def _prepare(self, approach: Approach, share: float) -> Proof | None:
        end = self._deadline if self._options.solver_steps else time.monotonic() + self._left(share)
        world = self._pair.world(self._options, end, flat=self._flat, aliased=self._aliased)
        try:
            with until(end):
                self._proofs.append(prepare(self._pair, world, self._solver, approach))
        except GiveUp as error:
            self._too_long |= isinstance(error, TooLong)
            self._lead = error.lead if isinstance(error, Stuck) else self._lead
            self._obstacle = str(error) if approach.is_general or isinstance(error, Stuck) else self._obstacle
            return None
        except OutOfTime:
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
            if proof and proof.discharge(self._solver, self._slice, self._accept, self._quick):
                return proof
        if search.best and not search.settled:
            search.sample(SURVEY[:7], 1000, self._left(0.1))
            search.unroll(2, self._left(0.3, 1))
        return None

    def _turns(self) -> Iterator[Proof | None]:
        """Each proof to try next. The search runs in between."""
        search = self._search
        size, budget = self._pair.size, approaches.WRITTEN_OUT.budget
        straight = self._prepare(replace(approaches.WRITTEN_OUT, budget=budget + size), 0.9 if size > budget else 0.4)
        if straight is not None:
            self._model_budget = 5000
        else:
            search.sample(GLANCE, 300, self._left(0.1))
            yield None
            for approach, share in ((approaches.LOCKSTEP, 0.1), (approaches.REORDERED, 0.3)):
                self._slice = self._left(share)
                yield self._prepare(approach, 2 * share)
            if self._too_long:
                search.by_closed_forms(self._lead or [], self._left(0.2))
                yield None
            if self._lead:
                search.follow(self._lead, self._left(0.2))
                yield None
            if self._lead and self._aliased:
                search.sample((Style.PLAIN, Style.SMALL) * 4, 100_000, self._left(0.4))
                yield None
        self._slice = self._left(0.3)
        first = straight or self._prepare(approaches.CLOSED, 0.5)
        yield first
        search.sample((Style.CORNER,) * 48, 60, self._left(0.05, 0.1))
        search.sample(SURVEY, 2000, self._left(0.1, 0.5))
        self._quick, self._slice = False, self._left(0.3)
        yield straight if straight and straight.answer is not Answer.SAT else None
        self._step = "searching for a counterexample"
        search.unroll(2, self._left(0.25))
        if first and first.open and self._too_long and not search.best:
            search.by_closed_forms(first.refinement.query(first.open[0]), self._left(0.4))
        self._slice, self._model_budget = self._left(0.15), 5000
        yield None if straight else first
        if straight and straight.answer is not Answer.UNKNOWN and straight.source.run.looped:
            search.sample((Style.TINY, Style.SMALL), 100_000, self._left(0.3))
            yield None
        if first:
            yield self._with_more_of_the_source(first)
        if straight and straight.answer is Answer.SAT:
            return
        later = (
            [approaches.CLOSED, approaches.ALIGNED]
            if straight
            else [approaches.REGROUPED, approaches.ALIGNED, approaches.PARTLY_WRITTEN_OUT, approaches.RUN_OUT]
        )
        for approach in later if not straight or straight.source.run.looped or straight.target.run.looped else ():
            proof = self._prepare(approach, 0.5)
            self._slice = self._left(0.4)
            yield proof
        if not straight:
            search.dive(self._left(0.6))
            yield None
            search.sample((Style.OWN, Style.TINY) * 4, 100_000, self._left(0.3))
            yield None
            search.unroll(5, self._left(0.3))
            yield None
            for proof in self._proofs[:2]:
                if proof.open and proof.answer is Answer.MAYBE:
                    search.follow(proof.refinement.query(proof.open[0]), self._left(0.7))
                    yield None
        for proof in self._proofs:
            if proof.answer is Answer.UNKNOWN:
                self._slice = self._left(0.95)
                yield proof

    def _with_more_of_the_source(self, failed: Proof) -> Proof | None:
        """The source need not use a freedom that the target has dropped, and its races free the target."""
        source, target = failed.source.run, failed.target.run
        waived = frozenset(source.granted - target.granted - {"order"})
        races = any(hazard.ending is Ending.RACE for hazard in source.hazards)
        if not waived and not races:
            return None
        approach = approaches.CLOSED if failed.has_loops else approaches.WRITTEN_OUT
        self._slice = self._left(0.1)
        return self._prepare(replace(approach, waived=waived, counts_races=races), 0.15)

    def _proved(self, proof: Proof) -> Result:
        source, target = proof.source.run, proof.target.run
        result = self._result(Verdict.PROVED, "")
        undefined = Excuses(
            h
            for h in source.hazards
            if h.ending not in (Ending.ABORTED, Ending.UNFINISHED)
            and (h.ending is not Ending.RACE or h.condition.is_constant or source.world.counts_races)
        ).ever()
        assumed = Excuses(h for h in target.hazards if h.ending is Ending.ASSUMED_AWAY).ever()
        if (
            self._solver.check([~undefined, ~assumed], self._left(0.8, 0.5), accept=lambda _: True).answer
            is Answer.UNSAT
        ):
            return self._result(Verdict.VACUOUS, _why_vacuous(source.hazards))
        unmodelled = [
            f"{name} has no encoding, and stands as an opaque call"
            for name in {**source.unmodelled, **target.unmodelled}
        ]
        freedoms = (
            [f"the source's float freedoms are used: {', '.join(sorted(used))}"]
            if (used := proof.refinement.freedoms.used)
            else []
        )
        required = [each.text for each in self._pair.requires if each.text and not each.excuses_invalid_ir]
        result.assumptions = [*required, *{**source.notes, **target.notes}, *unmodelled, *freedoms]
        result.observable, result.strategies = is_observable(proof.source), proof.strategies
        if self._options.show_formula:
            result.formula = formula_of(proof)
        return result

    def _result(self, verdict: Verdict, reason: str) -> Result:
        return Result(self._pair.source_name, verdict, reason)

    def _with_formula(self, result: Result) -> Result:
        if self._options.show_formula:
            self._deadline = max(self._deadline, time.monotonic() + 1)
            proof = self._proofs[0] if self._proofs else self._prepare(approaches.CLOSED, 1)
            result.formula = formula_of(proof) if proof else None
        return result

    def _require_modelled(self, *outcomes: Outcome) -> None:
        for name, op in (entry for outcome in outcomes for entry in outcome.run.unmodelled.items()):
            raise Unsupported(f"{name} has no encoding", op.location, name)

    def _refuted(self, polish: bool) -> Result | None:
        search = self._search
        if search.best is None:
            return None
        self._require_modelled(search.best.runs.source, search.best.runs.target)
        if polish:
            search.polish(self._left(0.5, 2))
        witness, runs, difference = search.best.witness, search.best.runs, search.best.difference
        source = runs.source
        named = zip(self._pair.before.argument_names, source.signature.inputs, source.arguments, strict=False)
        inputs = [
            Input(name, str(type), to_json(source.run.world, value, type, source.initial))
            for name, type, value in named
        ]
        inputs += _circumstances(source, self._pair.before.argument_names)
        result = self._result(Verdict.REFUTED, difference.words)
        result.kind, result.needs = difference.kind, search.needs()
        result.counterexample = Counterexample(
            inputs, _returned(source, runs.source_hazard), _returned(runs.target, runs.target_hazard), witness
        )
        result.assumptions = [each.text for each in self._pair.requires if each.text and not each.excuses_invalid_ir]
        return self._with_formula(result)

    def _undecided(self) -> Result:
        self._require_modelled(*(outcome for proof in self._proofs for outcome in (proof.source, proof.target)))
        tried = next((proof for proof in self._proofs if proof.open), None)
        failed = f"it could not be shown that {tried.open[0].claim}" if tried else self._obstacle
        if tried and tried.failures:
            failed += f" ({tried.failures[-1]})"
        bound = self._search.bound_reached
        if bound and (not tried or tried.has_loops):
            reason = f"no counterexample with up to {bound} trips of each loop, and no proof: {failed}"
            return self._with_formula(self._result(Verdict.BOUNDED, reason))
        if tried and tried.answer in (Answer.SAT, Answer.MAYBE):
            granted = tried.source.run.granted | tried.target.run.granted
            why = f", perhaps for a float freedom ({', '.join(sorted(granted))})" if granted else ""
            return self._with_formula(
                self._result(Verdict.UNKNOWN, f"{failed}{why}, and no replay showed a difference")
            )
        return self._with_formula(
            self._result(
                Verdict.UNKNOWN, self._obstacle if not tried and self._obstacle else f"out of time while {self._step}"
            )
        )


def _why_vacuous(hazards: list[Hazard]) -> str:
    certain = next((h for h in hazards if h.condition.is_constant and h.ending is Ending.UNDEFINED and h.op), None)
    if certain and certain.op:
        return (
            f"the source is always undefined: {certain.reason}, at {certain.op.name} on line {certain.op.location.line}"
        )
    return "the source is undefined on every input, or the assumptions leave no run"


def _returned(outcome: Outcome, hazard: Hazard | None) -> list[Json]:
    values = list(zip([] if hazard else outcome.results or [], outcome.signature.results, strict=False))
    world, state = outcome.run.world, outcome.run.state
    for largest in (LARGEST_SHOWN, 1):
        # The replay computed only the elements that it compared, and the others may be dear.
        with suppress(OutOfTime), until(time.monotonic() + SHOWING_SECONDS):
            return [to_json(world, value, type, state, largest) for value, type in values]
    return ["?"] * len(values)


def _circumstances(source: Outcome, names: list[str]) -> list[Input]:
    """What a run depends on beside its arguments' elements."""
    world = source.run.world
    assert world.witness is not None
    found = [
        Input("vscale", "index", world.vscale().known)
        for name, table in world.witness.tables.items()
        if name == "vscale" and table
    ]
    for name, view in (*zip(names, source.arguments, strict=False), *source.run.memory.globals.items()):
        if isinstance(view, MemRef) and world.aliased:
            found.append(Input(f"address of {name}", "index", (view.places[0].buffer.base + view.offset).known))
        if isinstance(view, MemRef) and name not in names and view.places[0].buffer.writable:
            type = MemRefType(tuple(dim.known for dim in view.shape), view.places[0].buffer.element)
            found.append(Input(name, str(type), to_json(world, view, type, source.initial)))
    return found
