"""The rule of induction, which states the target's recurrences in terms of the source's.

Premises, for each loop of the target that is given invariants: they hold after 0 iterations; and if they hold after k,
then the loops inside meet their own premises, and they hold after k + 1. For a `while` loop that is given a trip
count, its test holds until then. Each premise need hold only while the source is defined.

Conclusion: the target's run is the same with the invariants in place of its recurrences, up to the time at which the
source is undefined, after which nothing counts. That follows by induction on the iterations of each nest.

Where both nests have the same equations (they run in lockstep), the premises fold, and no solver is asked.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from verifier.proving.kernel.assumptions import Occurrences, SourceAssumptions, in_scope
from verifier.proving.kernel.loops.equations import Loop, LoopVariable, Replacements, function_of
from verifier.proving.kernel.loops.substitution import Substitution
from verifier.proving.kernel.loops.summaries import Heuristics, summarised
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.pair import Pair
from verifier.semantics import Index, known_count, positions
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import somewhere
from verifier.smt import Solver
from verifier.terms import (
    FALSE,
    TRUE,
    Symbol,
    Term,
    all_of,
    any_of,
    conjuncts,
    implies,
    integer,
    ite,
    maximum,
    substitute,
    substitute_all,
    within,
)
from verifier.terms.clock import check_time

CHECK_SECONDS = 1.5
FEW_CELLS = 256
LONGEST_STRIDE = 16  # iterations of the source that are written out for one of the target


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the iterations of a target's loop fall in a source's. It only tells the rule which equations to unfold."""

    loop: Loop
    outer: Index  # the indices around the source's loop
    position: Term  # how many iterations that has made, over the target loop's `iterations`


@dataclass(frozen=True, eq=False)
class Invariant:
    """After the loop's `iterations`, a variable has this value, but where `unless` holds."""

    variable: LoopVariable
    placement: Placement
    value: Term
    unless: Term = FALSE


@dataclass(eq=False)
class Alignment:
    """The guesses about one loop of the target, and about those inside it."""

    loop: Loop
    invariants: list[Invariant]
    trips: Term | None = None  # of a `while` loop
    placements: Sequence[Placement] = ()  # the source's `while` loops whose tests show that it makes those trips
    inner: list[Alignment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def supposed(self, known: Replacements) -> Replacements:
        """The replacements that are right if these guesses are, but for the inner loops'."""
        loop, found = self.loop, dict(known)
        if self.trips is not None:
            found[loop.trips.data] = function_of(loop.outer_indices, maximum(self.trips, 0))
        for each in self.invariants:
            assert each.variable.recurrence and each.variable.solution is not None
            parameters = (*loop.outer_indices, loop.iterations, *each.variable.cells)
            found[each.variable.recurrence] = function_of(
                parameters, ite(each.unless, each.variable.solution, each.value)
            )
        return found


class Induction:
    """Checks premises. `known` replaces the unknowns that are established or supposed so far."""

    def __init__(self, source: list[Loop], target: list[Loop], assumptions: Occurrences, solver: Solver | None) -> None:
        self.source, self.target, self._assumptions, self._solver = source, target, assumptions, solver
        self.failures: list[str] = []
        self._answers: dict[tuple[int, int], tuple[bool, int]] = {}  # a search asks the same before the rule does

    def without_solver(self) -> Induction:
        return Induction(self.source, self.target, self._assumptions, None)

    def established(
        self, guesses: Sequence[Alignment], known: Replacements, parent: Loop | None = None
    ) -> Replacements | None:
        """With the conclusions about these loops directly inside `parent`, or None where a premise fails."""
        for guess in guesses:
            loop, claims = guess.loop, [term for each in guess.invariants for term in (each.value, each.unless)]
            if loop not in self.target or loop.parent is not parent or (guess.trips is not None and loop.again is None):
                return None
            if any(loop.index in term.locals for term in (*claims, guess.trips) if term is not None):
                return None
            if not all(
                each.variable in loop.recurring and self.holds_at_first(loop, each, known) for each in guess.invariants
            ):
                return None
            after = self.established(guess.inner, guess.supposed(known), loop)
            if after is None or not all(self.is_kept(loop, each, after) for each in guess.invariants):
                return None
            if guess.trips is not None and not self.goes_on(loop, guess.placements, after):
                return None
            known = after
        return known

    def holds_at_first(self, loop: Loop, invariant: Invariant, known: Replacements) -> bool:
        time = substitute(loop.start_time, {loop.index: integer(0)})
        claims = _claims(loop, invariant, None, substitute(invariant.variable.initial, known))
        return self.holds(loop, claims, time, known, efforts=2)

    def is_kept(self, loop: Loop, invariant: Invariant, known: Replacements) -> bool:
        claims = _claims(loop, invariant, loop.index(), substitute(invariant.variable.next, known))
        if self._solver:
            claims[0] = all_of(x for x in conjuncts(claims[0]) if not _folds_in_each_cell(invariant.variable, x))
        return self.holds(loop, claims, loop.end_time, known, within(loop.index(), loop.trips))

    def goes_on(self, loop: Loop, placements: Sequence[Placement], known: Replacements) -> bool:
        """Whether a `while` loop passes its test before each of its trips. A rotated one makes the source's early."""
        assert loop.again is not None
        again, lemmas, claims = substitute(loop.again, known), [], []
        for each, ahead in itertools.product(placements, (0, 1)):
            if (of := each.loop).again is not None:
                there = (*each.outer, substitute(each.position, {loop.iterations: loop.index()}) + ahead)
                is_trip = all_of(of.instance(of.index() < of.trips, there, of.index))
                test = of.instance(of.again, there, of.index)[1]
                lemmas.append(implies(is_trip, test))
                claims += [is_trip] * (test is again)
        claims.append(implies(all_of(lemmas), again))
        return self.holds(loop, claims, loop.start_time, known, within(loop.index(), loop.trips))

    def holds(
        self, loop: Loop, claims: Sequence[Term], time: Term, known: Replacements, where: Term = TRUE, efforts: int = 3
    ) -> bool:
        """Whether one of the claims holds wherever the loop is reached, and the source is defined at that time."""
        check_time()
        time, *premises = substitute_all([time, in_scope(loop.outer), loop.reached, where], known)
        given = {part for premise in premises for part in conjuncts(premise)}
        if any(given.issuperset(conjuncts(claim)) for claim in claims):
            return True
        return any(self._impossible(all_of(premises) & ~claim, time, efforts) for claim in claims)

    def _impossible(self, broken: Term, time: Term, efforts: int) -> bool:
        if broken is FALSE or self._solver is None:
            return broken is FALSE
        answer, tried = self._answers.get((broken.id, time.id), (False, 0))
        if not answer and tried < efforts:
            answer = self._solver.impossible([broken, ~self._assumptions.by(time)], CHECK_SECONDS, efforts)
            self._answers[broken.id, time.id] = answer, efforts
        return answer


def _claims(loop: Loop, invariant: Invariant, iteration: Term | None, actual: Term) -> list[Term]:
    """Sufficient conditions for the invariant after an iteration, or at the start, where the variable is `actual`.

    In the first, the source's recurrences are unfolded over the iterations that the source makes meanwhile.
    """
    source, count = invariant.placement, integer(0) if iteration is None else iteration + 1
    end = substitute(source.position, {loop.iterations: count})
    if iteration is None:
        steps = int(end.known == 0)
    else:
        steps = (end - substitute(source.position, {loop.iterations: iteration})).known or 0
    plain = unfolded = substitute_all([invariant.value, invariant.unless], {loop.iterations: count})
    exact: list[Term] = []

    def unfold(variable: LoopVariable, at: Term, *args: Term) -> Term:
        of, n = source.loop, source.loop.iterations()
        assert variable.recurrence
        if args[len(of.outer)] is not at:
            return variable.recurrence(*args)
        if at.known == 0:
            inside, value = of.instance(variable.initial, args, of.iterations, *variable.cells)
            exact.append(inside)
            return value
        exact.extend(of.instance((n > 0) & (n <= of.trips), args, of.iterations, *variable.cells))
        earlier = (*args[: len(of.outer)], at - 1, *args[len(of.outer) + 1 :])
        return of.instance(variable.next, earlier, of.index, *variable.cells)[1]

    for back in range(steps if steps <= LONGEST_STRIDE else 0):
        variables = [each for each in source.loop.recurring if steps == 1 or not each.cells]
        unfolded = substitute_all(
            unfolded, {v.recurrence: partial(unfold, v, end - back) for v in variables if v.recurrence}
        )
    claims = [implies(invariant.variable.in_shape, unless | (value == actual)) for value, unless in (unfolded, plain)]
    return list(dict.fromkeys([claims[0] & all_of(exact), claims[1]]))


def _folds_in_each_cell(variable: LoopVariable, claim: Term) -> bool:
    """Whether a claim about a few cells is plainly true of each, as where two programs order a vector's lanes apart."""
    if not 0 < (known_count(variable.shape) or 0) <= FEW_CELLS or not variable.cells:
        return False
    return all(
        substitute(claim, dict(zip(variable.cells, at, strict=True))) is TRUE for at in positions(variable.shape)
    )


def by_induction(
    pair: Pair,
    env: Environment,
    solver: Solver,
    heuristics: Heuristics,
    align: Callable[[Induction], list[Alignment]],
    state: Callable[[Outcome, Outcome], Proof] = stated,
) -> Proof:
    """The obligations of both summarised runs, once the target's speak of the source's loops."""
    (source, source_loops), (target, target_loops) = summarised(pair, env, solver, heuristics)
    before, after = source_loops.loops, target_loops.loops
    waits = [loop for loop in before if loop.has_atomics and loop.again is not None]
    # A loop without effects may be taken to end, but one with an atomic may be waiting for another thread. So its cut
    # excuses no premise, and nor does whatever seems to follow it.
    assumptions = Occurrences(()) if waits else SourceAssumptions(source.run)
    induction = Induction(before, after, assumptions, solver)
    alignments = align(induction)
    if (known := induction.established(alignments, {})) is None:
        raise GiveUp("an invariant that was guessed does not hold")
    now = Symbol("now")()
    if waits and not solver.impossible([_waiting(waits, now), ~substitute(_waiting(after, now), known)], CHECK_SECONDS):
        raise GiveUp(f"the loop at line {waits[0].line} holds an atomic, and may go on where the target does not")
    proof = state(source, Substitution(known).outcome(target) if known else target)
    proof.strategies[:0] = [*source_loops.notes, *target_loops.notes, *[note for a in alignments for note in a.notes]]
    proof.failures, proof.has_loops = induction.failures, True
    return proof


def _waiting(loops: Sequence[Loop], now: Term) -> Term:
    """Whether by now a `while` loop that holds an atomic has been cut where it would go on."""
    return any_of(
        somewhere(
            loop.outer, substitute(loop.reached & loop.again & (loop.start_time <= now), {loop.index: loop.trips})
        )
        for loop in loops
        if loop.has_atomics and loop.again is not None
    )
