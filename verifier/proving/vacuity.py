"""The vacuity check: whether the source has a defined run at all, with elements in shapes and trips in loops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from verifier.proving.kernel.assumptions import Occurrences, frees_the_target
from verifier.proving.kernel.proof import Proof
from verifier.results import Need, Result, Verdict
from verifier.semantics import MemRef, Tensor
from verifier.semantics.entry import Outcome
from verifier.semantics.records import Ending, Hazard, Scope, somewhere
from verifier.smt import Answer, Model, Solver, holds_for_small_values
from verifier.terms import FALSE, TRUE, Term, all_of, any_of, clock, constant, postorder, substitute
from verifier.terms.clock import OutOfTime

QUERY_SECONDS, CHECK_SECONDS = 0.5, 1.5


class _Undecided(Exception):
    """The solver could not tell."""


def unless_vacuous(proved: Result, proof: Proof, solver: Solver) -> Result:
    """The result, or `vacuous` in its place. The check has a budget of its own, as the proof may have spent all."""
    try:
        with clock.metered(CHECK_SECONDS, max(clock.wall_left(), CHECK_SECONDS)):
            reason = _why_vacuous(proof, solver)
    except (_Undecided, OutOfTime):
        proved.assumptions.append("the source is defined on an input that is not trivial: the check for that ran out")
        return proved
    return Result(proved.name, Verdict.VACUOUS, reason) if reason else proved


def _why_vacuous(proof: Proof, solver: Solver) -> str | None:
    """None where the proof covers a run that is not trivial."""
    source = proof.source
    races = source.run.env.counts_races
    hazards = [
        hazard
        for hazard in source.run.hazards
        if frees_the_target(hazard, races or hazard.condition.is_constant)
        and hazard.ending not in (Ending.ABORTED, Ending.UNFINISHED)
    ]
    defined = [~Occurrences(hazards).ever(), ~proof.refinement.excluded_by_bound()]

    def never(*conditions: Term) -> bool:
        if holds_for_small_values(conditions):
            return False
        reply = solver.check(conditions, QUERY_SECONDS, accept=partial(_may_satisfy, conditions))
        if reply.answer is Answer.UNKNOWN:
            raise _Undecided
        return reply.answer is Answer.UNSAT

    names = zip(source.names, source.arguments, strict=False)
    shapes = {name: value.shape for name, value in names if isinstance(value, Tensor | MemRef)}
    filled = {name: all_of(dim > 0 for dim in shape) for name, shape in shapes.items()}
    filled = {name: condition for name, condition in filled.items() if not condition.is_constant}
    nests = _innermost_nests(source)
    iterates = any_of(somewhere(scope, TRUE) for scope in nests) if nests else TRUE
    if not never(*defined, iterates, *filled.values()):
        return None
    if never(*defined):
        return _always_undefined(hazards)
    # A rule's `requires` belongs to its text: it may well speak of loops without trips.
    text = TRUE if source.run.env.options.assume else source.precondition
    # A trip count means nothing where a bound is poison, or the step that it divides by is not positive.
    text &= ~Occurrences(h for h in hazards if h.need is Need.BRANCH_ON_POISON and not h.scope).ever()
    text &= all_of(term.args[1] > 0 for term in postorder([iterates]) if term.op == "div" and not term.locals)
    for name, condition in filled.items():
        if never(*defined, condition) and not never(text, condition):
            return f"the source is undefined, or left out by the assumptions, unless {name} is empty"
    if never(*defined, iterates) and not never(text, iterates):
        return "the source is undefined, or left out by the assumptions, unless its loops make no trip"
    return None


def _may_satisfy(conditions: Sequence[Term], model: Model) -> bool:
    """The model of an abstraction may have wrong products or bits. Then a finer encoding has to tell."""
    values = {symbol: constant(table[0][1], symbol.sort) for symbol, table in model.items() if not table[0][0]}
    return substitute(all_of(conditions), values) is not FALSE


def _innermost_nests(source: Outcome) -> list[Scope]:
    """The ranges of the loops and elementwise ops that hold no other, where the inputs determine their bounds."""

    def is_closed(scope: Scope) -> bool:
        indices = {index for index, _ in scope}
        return all(each in indices or each.axiom for _, count in scope for each in count.locals)

    def key(scope: Scope) -> tuple[object, ...]:
        return tuple([(index, count.id) for index, count in scope])

    scopes = {key(each): each for each in source.run.ranges}
    outer = {each[:depth] for each in scopes for depth in range(len(each))}
    return [scope for each, scope in scopes.items() if scope and each not in outer and is_closed(scope)]


def _always_undefined(hazards: list[Hazard]) -> str:
    for hazard in hazards:
        if hazard.condition.is_constant and hazard.ending is Ending.UNDEFINED and (op := hazard.op):
            return f"the source is always undefined: {hazard.reason}, at {op.name} on line {op.location.line}"
    return "the source is undefined on every input, or the assumptions leave no run"
