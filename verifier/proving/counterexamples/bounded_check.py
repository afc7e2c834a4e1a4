"""Asking the solver for counterexamples: by bounded model checking, and from the queries that a proof left open."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.proving.counterexamples.sampling import Style
from verifier.proving.counterexamples.search import LONGEST_REPLAY, Search
from verifier.proving.kernel.fastmath import exact, is_regrouped
from verifier.proving.kernel.refinement import Refinement
from verifier.results import Kind, Role
from verifier.semantics.execution import GiveUp
from verifier.semantics.unrolling import Unroller
from verifier.smt import Answer, Manner, Model
from verifier.terms import FALSE, INT, Replacement, Symbol, Term, clock, postorder, substitute_all
from verifier.terms.clock import OutOfTime

# Limits on the magnitude of the inputs.
SMALL = 8
REPLAYABLE = (1 << 10, 1 << 21)
DEPTHS = (1 << 4, 1 << 8, 1 << 11, 1 << 14, 1 << 17, 1 << 20, 1 << 22, 1 << 33, None)
OPS_PER_TRIP = 6000


def _inputs(assertions: Sequence[Term]) -> list[Symbol]:
    applied = (term.data for term in postorder(assertions) if term.op == "apply")
    return [symbol for symbol in dict.fromkeys(applied) if not symbol.local]


def narrowed(assertions: Sequence[Term], limit: int | None, poison: bool = False) -> list[Term]:
    """The query for inputs within the limit, and unless `poison`, for defined ones."""
    replacements: dict[Symbol, Replacement] = {}
    for symbol in _inputs(assertions):
        if symbol.role is Role.POISON and not poison:
            replacements[symbol] = lambda *_: FALSE
        elif symbol.sort is INT and limit and not symbol.axiom and symbol.role is not Role.STRIDE:
            low, high = max(symbol.low, -limit), min(symbol.high, limit)
            replacements[symbol] = Symbol(symbol.name, INT, low, high, unknown=symbol.unknown)
    return substitute_all(assertions, replacements) if replacements else list(assertions)


def unroll(search: Search, trips: int) -> None:
    """Look for a run in which no loop of unknown length makes more than this many trips."""
    if search.is_futile:
        return
    if trips not in search.unrolled:
        search.unrolled[trips] = _queries(search, trips)
    if (queries := search.unrolled[trips]) is not None:
        clean = [_solve(search, kind, queries[kind]) for kind in sorted(queries, key=search.rank)]
        if all(clean):
            search.bound_reached = max(search.bound_reached, trips)


def _queries(search: Search, trips: int) -> dict[Kind, list[Term]] | None:
    """For each kind of fault, that a run within the bound shows it."""
    pair, env = search.inquiry.pair, search.inquiry.env()
    env.overflow_is_poison = True
    try:
        with clock.within(clock.left() / 2):
            runs = (pair.run(side, env, Unroller(trips), OPS_PER_TRIP * trips) for side in ("source", "target"))
            refinement = Refinement(*runs, bounded=True)
            found = refinement.obligations()
            kinds = dict.fromkeys(each.kind for each in found)
            return {kind: refinement.any_broken([each for each in found if each.kind is kind]) for kind in kinds}
    except (GiveUp, OutOfTime):
        return None


def _solve(search: Search, kind: Kind, query: list[Term]) -> bool:
    """True where the query has no solution."""
    if not search.could_improve(kind):
        return False

    def refutes(model: Model) -> bool:
        with clock.within(1):
            return search.try_model(model)

    # Rounding is all that the exact encodings could add, and a fastmath flag excuses it.
    solver, regrouped = search.inquiry.solver, kind is not Kind.INTRODUCES_UB and is_regrouped(query)
    manner, query = Manner.QUICK if regrouped else Manner.HOPEFUL, exact(query)
    may_poison = any(symbol.role is Role.POISON for symbol in _inputs(query))
    answer = Answer.UNKNOWN
    for limit, poison in [(SMALL, False), (None, False), *([(None, True)] if may_poison else [])]:
        if not search.could_improve(kind) or (poison and search.best) or (limit is None and search.wants_small):
            return False
        reply = solver.check(narrowed(query, limit, poison), clock.left() / 2, refutes, efforts=2, manner=manner)
        answer = reply.answer
        if regrouped and answer is Answer.MAYBE and not search.best:
            search.is_misled = True  # larger inputs would only give the same model again
            return False
        if answer is Answer.SAT and not search.try_model(reply.model) and limit is None:
            for smaller in REPLAYABLE:  # the model may have been too large to replay
                again = solver.check(narrowed(query, smaller, poison), clock.left() / 2, refutes, efforts=1)
                if again.answer is Answer.SAT and search.try_model(again.model):
                    break
    return answer is Answer.UNSAT


def follow(search: Search, query: list[Term], limits: Sequence[int | None] = DEPTHS) -> None:
    """Where an induction step fails, the inputs that reach that step may be a counterexample, however deep."""
    query = exact(query)
    for limit in limits[: 0 if search.is_futile else 1 if search.is_misled else None]:
        reply = search.inquiry.solver.check(narrowed(query, limit), clock.left() / 4, lambda _: True, 2)
        with clock.within(clock.left() / (1 if limit == limits[-1] else 2)):
            if reply.model and search.try_model(reply.model):
                return


def by_closed_forms(search: Search, query: list[Term]) -> None:
    """For nests of constant size that are too long to run. `query` is what a proof could not rule out."""
    if search.is_futile:
        return
    reply = search.inquiry.solver.check(narrowed(exact(query), None), clock.left() / 4, lambda _: True, 1)
    with clock.within(clock.left() * 2 / 3):
        if search.try_model(reply.model, summarised=True):
            return
    search.sample((Style.TINY,), LONGEST_REPLAY, summarised=True)
