"""Replays of nests too long to run: on constants, a loop's closed form gives any one cell at the cost of that cell."""

from __future__ import annotations

from collections.abc import Callable

from verifier.ir import Function
from verifier.proving.heuristics import closed_forms
from verifier.proving.kernel.loops.summaries import Heuristics, Summariser
from verifier.semantics import Execution, Iteration, Scalar, Tensor, Value
from verifier.semantics.execution import Body, GiveUp
from verifier.semantics.unrolling import Unroller
from verifier.smt import Solver
from verifier.terms import FALSE, TRUE, Term, integer, outside_binders, postorder
from verifier.terms.clock import check_time
from verifier.terms.core import BINDERS
from verifier.terms.substitution import instantiate, rebuild

WRITTEN_OUT = 4
MOST_TRIPS = 1 << 16  # of a reduction for one cell


class Evaluator(Summariser):
    """Gives up on a loop that makes calls, or that has no closed form."""

    def __init__(self, solver: Solver) -> None:
        super().__init__(solver, Heuristics(closed_forms.ALL, closed_forms.trip_counts, WRITTEN_OUT))
        self._inside = False

    def counted(self, run: Execution, trips: Term, carried: list[Value], body: Body, parallel: bool) -> list[Value]:
        if self._inside:
            return super().counted(run, trips, carried, body, parallel)
        if run.scope or trips.high <= WRITTEN_OUT:  # a scope here is a tensor's, whose elements come on demand
            return Unroller(None).counted(run, trips, carried, body, parallel)
        state, calls, hazards = dict(run.state), len(run.events), len(run.hazards)
        try:
            self._inside = True
            results = super().counted(run, trips, carried, body, parallel)
            if any(event.scope for event in run.events) or any(loop.recurring for loop in self.loops):
                raise GiveUp("a long loop has no closed form")
        except GiveUp:
            run.state, run.events, run.hazards = state, run.events[:calls], run.hazards[:hazards]
            raise
        finally:
            self._inside = False
        run.state = {
            slot: old if (old := state.get(slot)) is new else _evaluating(new) for slot, new in run.state.items()
        }
        return [_evaluating(value) if isinstance(value, Scalar | Tensor) else value for value in results]

    def repeated(
        self, run: Execution, carried: list[Value], iteration: Callable[[list[Value]], Iteration]
    ) -> list[Value]:
        raise GiveUp("a while loop has no closed form")

    def recursive(self, run: Execution, function: Function, arguments: list[Value]) -> list[Value] | None:
        raise GiveUp("the opaque call that stands for a recursion is no real run")


def _evaluating(value: Scalar | Tensor) -> Scalar | Tensor:
    return value.map(lambda part: Scalar(evaluated(part.bits), evaluated(part.poison)))


def evaluated(root: Term) -> Term:
    """With each binder that has no unknown left worked out."""
    done: dict[Term, Term] = {}
    for term in postorder([root], lambda term: outside_binders(term) if term.depth else ()):
        if not term.depth:
            done[term] = term
            continue
        outer = [done[arg] for arg in outside_binders(term)]
        if term.op in BINDERS and not term.locals and outer[0].known is not None and outer[0].known <= MOST_TRIPS:
            done[term] = _run_out(term, outer[0].known, outer[1:])
        else:
            done[term] = rebuild(term, [*outer, *term.args[len(outer) :]])
    return done[root]


def _run_out(binder: Term, trips: int, state: list[Term]) -> Term:
    found = FALSE
    for at in range(trips):
        check_time()
        values = [evaluated(body) for body in instantiate(binder, [integer(at), *state])]
        if binder.op == "fold":
            state = values
        elif (found := found | values[0]) is TRUE:
            break
    return state[0] if binder.op == "fold" else found
