"""The hunt for a counterexample: made-up inputs, then the solver on unrolled loops."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.ir import FloatType, Operation, Program, element_of
from verifier.proving.diving import deep_inputs
from verifier.proving.inquiry import Inquiry
from verifier.proving.kernel.fastmath import exact, is_regrouped
from verifier.proving.kernel.refinement import CELL, Refinement
from verifier.proving.replays import PRIORITY, Difference, Replay, refutation
from verifier.proving.sampling import Sampler, Style, constants_of
from verifier.proving.shrinking import copy_of, shrink
from verifier.results import Kind, Need, Witness
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import term_in
from verifier.semantics.unrolling import Unroller
from verifier.semantics.world import Filler, table_key
from verifier.smt import Answer, Manner, Model
from verifier.terms import FALSE, INT, Replacement, Symbol, Term, clock, postorder, substitute_all
from verifier.terms.clock import OutOfTime

SMALL = 8
DEPTHS = (1 << 4, 1 << 8, 1 << 11, 1 << 14, 1 << 17, 1 << 20, 1 << 22, 1 << 33, None)
MIDDLING = (1 << 6, 1 << 11)
READABLE = 32
HUGE = 1 << 31
LONGEST_REPLAY = 500_000_000  # ops, most of which are not interpreted
UNROLLED_OPS = 6000
FUTILE_REPLAYS = 12


@dataclass
class Finding:
    witness: Witness
    runs: Replay
    difference: Difference
    speculated: bool  # whether the target is undefined at an op that was hoisted

    @property
    def disputable(self) -> bool:
        """Whether it has a need that another counterexample may lack."""
        hazard = self.runs.target_hazard
        ends_disputably = bool(self.difference.part == "ending" and hazard and hazard.need)
        return uses_poison(self.witness) or self.speculated or ends_disputably


def largest_number(witness: Witness) -> int:
    values = (value for name, table in witness.tables.items() if not name.startswith(CELL) for value in table.values())
    return max((abs(value) for value in values if type(value) is int), default=0)


def uses_poison(witness: Witness) -> bool:
    return any(any(table.values()) for name, table in witness.tables.items() if name.startswith("poison."))


def _filled(witness: Witness, model: Model) -> Witness:
    for symbol, entries in model.items():
        if symbol.name.startswith(f"{CELL}."):
            witness.tables.setdefault(symbol.name, {})[str(symbol.high),] = entries[0][1]
        elif not symbol.local:
            witness.tables.setdefault(symbol.name, {}).update({table_key(args): value for args, value in entries})
    return witness


def narrowed(assertions: Sequence[Term], limit: int | None, poison: bool) -> list[Term]:
    """The query for inputs within the limit, and unless `poison`, for defined ones."""
    replacements: dict[Symbol, Replacement] = {}
    for symbol in dict.fromkeys(
        term.data for term in postorder(assertions) if term.op == "apply" and not term.data.local
    ):
        if symbol.name.startswith("poison.") and not poison:
            replacements[symbol] = lambda *_: FALSE
        elif symbol.sort is INT and limit and not symbol.axiom and ".stride" not in symbol.name:
            replacements[symbol] = Symbol(symbol.name, INT, max(symbol.low, -limit), min(symbol.high, limit))
    return substitute_all(assertions, replacements) if replacements else list(assertions)


class Search:
    """Keeps the best finding: of the preferred kind, needing nothing, of the most telling kind, and small."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._pair, self._solver, self._prefer = inquiry, inquiry.pair, inquiry.solver, inquiry.prefer
        self._unrolled: dict[int, dict[Kind, list[Term]] | None] = {}
        self._models: dict[object, float] = {}  # that showed nothing, with the seconds that each had if too few
        self._compared = self._groundless = 0  # replays, and those of them in which no difference could count
        self._seeds: dict[Style, int] = {}
        self._wants_small = False
        self._summarised = False
        self._constants: list[int | float] | None = None
        self.best: Finding | None = None
        self.zero_sign: Difference | None = None  # it rules out a proof, and is no ground for a refutation
        self.approximation = ""  # why a difference that a replay showed does not count
        self.is_misled = False  # the solver finds differences that a float freedom excuses
        self.bound_reached = 0  # no counterexample has this many trips or fewer

    def _rank(self, kind: Kind) -> int:
        return -1 if kind is self._prefer else PRIORITY[kind]

    def _could_improve(self, kind: Kind) -> bool:
        best = self.best
        return (
            best is None
            or best.disputable
            or (self._wants_small and largest_number(best.witness) > READABLE)
            or (best.difference.kind is not self._prefer and self._rank(kind) < self._rank(best.difference.kind))
        )

    @property
    def settled(self) -> bool:
        return self._is_futile or not self._could_improve(self._prefer or Kind.WRONG_VALUE)

    @property
    def _is_futile(self) -> bool:
        """Whether run after run meets an op without an encoding, or something else that rules out a refutation."""
        return not self._inquiry.searches or self._groundless == self._compared >= (1 if self.best else FUTILE_REPLAYS)

    def _replay(self, witness: Witness, filler: Filler, budget: float, deadline: float) -> Finding | None:
        inquiry = self._inquiry
        deadline = min(deadline, inquiry.deadline)
        try:
            with clock.within(deadline - clock.now()):
                runs = refutation(self._pair, witness, filler, inquiry.options, budget)
        except OutOfTime:
            return None
        if runs is None:
            return None
        self._compared += 1
        self._groundless += runs.is_open or not runs.is_modelled
        if runs.is_modelled and not runs.is_open:
            self.zero_sign = self.zero_sign or runs.zero_sign
        self.approximation = self.approximation or runs.excused
        if runs.difference is None:
            return None
        return Finding(witness, runs, runs.difference, self._was_speculated(runs, runs.difference))

    def _keep(self, found: Finding | None) -> bool:
        def badness(finding: Finding) -> tuple[bool | int, ...]:
            kind, largest = finding.difference.kind, largest_number(finding.witness)
            return kind is not self._prefer, finding.disputable, largest > HUGE, self._rank(kind), largest > READABLE

        if found and (self.best is None or badness(found) < badness(self.best)):
            self.best = found
        return found is not None

    def sample(self, styles: Sequence[Style], budget: int, seconds: float) -> None:
        end = self._inquiry.after(seconds)
        if self._constants is None:
            self._constants = constants_of((*self._pair.before.operations(), *self._pair.after.operations()))
        for style in styles:
            if self.settled or clock.now() > end:
                return
            seed = self._seeds[style] = self._seeds.get(style, -1) + 1
            sampler = Sampler(seed + 1024 * list(Style).index(style), style, self._constants, poison=seed % 6 == 5)
            witness = replace(self._inquiry.witness(), summarised=self._summarised)
            self._keep(self._replay(witness, sampler, budget, end))

    def by_closed_forms(self, query: list[Term], seconds: float) -> None:
        """For nests of constant size that are too long to run. `query` is what a proof could not rule out."""
        if self._is_futile:
            return
        end, self._summarised = clock.now() + seconds, True
        try:
            reply = self._solver.check(narrowed(exact(query), None, False), seconds / 4, lambda _: True, 1)
            if not self.try_model(reply.model, seconds / 2):
                self.sample((Style.TINY,), LONGEST_REPLAY, end - clock.now())
        finally:
            self._summarised = False

    def dive(self, seconds: float) -> None:
        end = self._inquiry.after(seconds)
        for filler in deep_inputs(self._pair):
            witness = self._inquiry.witness()
            if self._is_futile or clock.now() > end or self._keep(self._replay(witness, filler, LONGEST_REPLAY, end)):
                return

    def try_model(self, model: Model, seconds: float = 1.0, budget: float = LONGEST_REPLAY) -> bool:
        """Replay what the solver found. What it leaves open is made up."""
        if not self._inquiry.searches:
            return False
        end = self._inquiry.after(seconds)
        given = _filled(self._inquiry.witness(), model)
        given.summarised = self._summarised
        key = repr(sorted(given.tables.items())), self._summarised, budget
        if self._models.get(key, 0) > seconds / 2:
            return False
        compact = copy_of(given)
        compact.tables = {name: table for name, table in compact.tables.items() if ".stride" not in name}
        witnesses = [given] if len(compact.tables) == len(given.tables) else [compact, given]
        if any(
            self._keep(self._replay(copy_of(each), Sampler(0, style), budget, end))
            for each in witnesses
            for style in ((Style.PLAIN, Style.TINY) if self._has_floats else (Style.PLAIN,))
        ):
            return True
        self._models[key] = seconds if clock.now() > end else math.inf
        return False

    @cached_property
    def _has_floats(self) -> bool:
        return any(
            isinstance(element_of(result.type), FloatType)
            for op in self._pair.before.operations()
            for result in op.results
        )

    def unroll(self, bound: int, seconds: float) -> None:
        """Ask the solver for a run in which no loop of unknown length makes more than `bound` trips."""
        end = clock.now() + seconds
        if self._is_futile or (queries := self._queries(bound, seconds / 2)) is None:
            return
        clean = [self._solve(kind, queries[kind], end) for kind in sorted(queries, key=self._rank)]
        if all(clean):
            self.bound_reached = max(self.bound_reached, bound)

    def _queries(self, bound: int, seconds: float) -> dict[Kind, list[Term]] | None:
        """For each kind of fault, that a run within the bound shows it."""
        if bound not in self._unrolled:
            world = self._inquiry.world()
            world.overflow_is_poison = True
            try:
                with clock.within(self._inquiry.after(seconds) - clock.now()):
                    source, target = (
                        self._pair.run(side, world, Unroller(bound), UNROLLED_OPS * bound)
                        for side in ("source", "target")
                    )
                    refinement = Refinement(source, target, bounded=True)
                    found = refinement.obligations()
                    self._unrolled[bound] = {
                        kind: refinement.any_broken([each for each in found if each.kind is kind])
                        for kind in {each.kind for each in found}
                    }
            except (GiveUp, OutOfTime):
                self._unrolled[bound] = None
        return self._unrolled[bound]

    def _solve(self, kind: Kind, query: list[Term], end: float) -> bool:
        """True where the query has no solution."""
        if not self._could_improve(kind):
            return False
        # Rounding is all that the exact readers could add, and a freedom excuses it.
        regrouped = kind is not Kind.INTRODUCES_UB and is_regrouped(query)
        manner, query = Manner.QUICK if regrouped else Manner.HOPEFUL, exact(query)
        may_poison = any(term.op == "apply" and term.data.name.startswith("poison.") for term in postorder(query))
        stages = [(SMALL, False), (None, False), *([(None, True)] if may_poison else [])]
        answer = Answer.UNKNOWN
        for limit, poison in stages:
            if not self._could_improve(kind) or (poison and self.best) or (limit is None and self._wants_small):
                return False
            left = end - clock.now()
            boxed = narrowed(query, limit, poison)
            reply = self._solver.check(boxed, left / 2, accept=self.try_model, efforts=2, manner=manner)
            answer = reply.answer
            if regrouped and answer is Answer.MAYBE and not self.best:
                self.is_misled = True  # larger inputs would only give the same model again
                return False
            if answer is Answer.SAT and not self.try_model(reply.model, left) and limit is None:
                # A model that is too large to replay may have a smaller brother.
                for middling in (1 << 10, 1 << 21):
                    again = self._solver.check(
                        narrowed(query, middling, poison),
                        (end - clock.now()) / 2,
                        accept=self.try_model,
                        efforts=1,
                    )
                    if again.answer is Answer.SAT and self.try_model(again.model, left):
                        break
        return answer is Answer.UNSAT

    def follow(self, query: list[Term], seconds: float, depths: Sequence[int | None] = DEPTHS) -> None:
        """Where an induction step fails, the inputs that reach that step may be a counterexample, however deep."""
        end = clock.now() + seconds
        query = exact(query)
        for limit in depths[: 0 if self._is_futile else 1 if self.is_misled else None]:
            reply = self._solver.check(narrowed(query, limit, False), (end - clock.now()) / 4, lambda _: True, 2)
            if reply.model and self.try_model(reply.model, (end - clock.now()) / (1 if limit == depths[-1] else 2)):
                return

    def polish(self, seconds: float) -> None:
        assert self.best is not None
        end = clock.now() + seconds
        if largest_number(self.best.witness) > READABLE:
            # Shrinking moves one unknown at a time, and may be stuck where a fresh start is not.
            self._wants_small = True
            self.sample((Style.SMALL, Style.PLAIN) * 8, 1000, seconds / 6)
            if not self.settled:
                self.unroll(2, seconds / 3)
        best = self.best
        budget = 4 * (best.runs.source.run.executed + best.runs.target.run.executed) + 100

        def still_fails(witness: Witness) -> bool:
            found = self._replay(witness, Sampler(0, Style.PLAIN), budget, end)
            if found is None or found.difference.kind is not best.difference.kind or found.disputable > best.disputable:
                return False
            self.best = found
            return True

        shrink(best.witness, still_fails, end)

    def needs(self) -> list[Need]:
        assert self.best is not None
        witness, runs, difference = self.best.witness, self.best.runs, self.best.difference
        hazard = runs.target_hazard if difference.part == "ending" else None
        found = {
            Need.POISON_ARGUMENT: uses_poison(witness),
            Need.ALIASING: witness.aliased,
            Need.HUGE_VALUE: largest_number(witness) > HUGE,
            Need.BRANCH_ON_POISON: hazard is not None and hazard.need is Need.BRANCH_ON_POISON,
            Need.SPECULATED_PURE_OP: self.best.speculated,
            Need.UNINITIALISED_MEMORY: self._needs_uninitialised(),
            Need.OPAQUE_OP: _rests_on_opaque_op(runs, difference),
            Need.UNDOCUMENTED_UB: hazard is not None and hazard.need is Need.UNDOCUMENTED_UB,
        }
        return [need for need, holds in found.items() if holds]

    def _needs_uninitialised(self) -> bool:
        assert self.best is not None
        if not self.best.runs.target.run.left_uninitialised:
            return False
        budget = 4 * (self.best.runs.source.run.executed + self.best.runs.target.run.executed) + 100
        with clock.metered():
            zeroed = refutation(
                self._pair, copy_of(self.best.witness), Sampler(0, Style.PLAIN), self._inquiry.options, budget, True
            )
        return zeroed is None or zeroed.difference is None

    def _was_speculated(self, runs: Replay, difference: Difference) -> bool:
        """The op to blame is one that passes may hoist, and what it was made from stands inside more regions."""
        op = difference.op
        encoding = op and runs.target.run.world.dialects.encoding(op.name)
        if op is None or difference.part != "ending" or not encoding or not encoding.speculatable:
            return False
        before = _depth(self._pair.before, lambda other: other.name == op.name or other.location == op.location)
        return before > _depth(self._pair.after, lambda other: other is op)


def _depth(program: Program, chosen: Callable[[Operation], bool]) -> int:
    holders = (each for each in program.operations() if each.regions)
    return sum(any(inner is not each and chosen(inner) for inner in each.walk()) for each in holders)


def _rests_on_opaque_op(runs: Replay, difference: Difference) -> bool:
    """Whether such an op shows the difference, gave a value, reached memory, or came before the source ended."""
    return any(
        event.results
        or runs.source_hazard
        or any(kind == "identity" and term_in(event.state, (kind, owner)).known != 0 for kind, owner in event.state)
        or (difference.part == "call" and difference.position in (None, event.time.known))
        or run.passed_calls
        for run in (runs.source.run, runs.target.run)
        for event in run.events
        if not event.callee.startswith("@") and run.world.dialects.encoding(event.op.name) is None
    )
