"""A proof attempt: the obligations from the symbolic execution of both sides, and discharging them with the solver."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from verifier.errors import Unsupported
from verifier.ir import Operation
from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.kernel.refinement import Obligation, Refinement
from verifier.results import Role
from verifier.semantics.entry import Outcome
from verifier.smt import Answer, Manner, Model, Solver
from verifier.terms import (
    FALSE,
    Replacement,
    Symbol,
    Term,
    all_of,
    boolean,
    clock,
    local_like,
    postorder,
    substitute,
    symbol,
)

MOST_CHOICES = 3
BOUND_SECONDS = 0.2
_HAS_MODEL = (Answer.SAT, Answer.MAYBE)  # a query with a loop or a tensor in it is never more than `maybe`


@dataclass
class Proof:
    """The obligations that one prover stated for a pair. It is complete when none is left in `open`."""

    source: Outcome
    target: Outcome
    refinement: Refinement
    obligations: list[Obligation]
    strategies: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    has_loops: bool = False
    has_recurrences: bool = False  # some loop was left without a closed form
    open: list[Obligation] = field(default_factory=list)
    answer: Answer = Answer.UNKNOWN  # for the first that is open
    is_doubted: bool = False  # some encoding of that one has a model
    # Of a proof by simulation: the ops of the source and the target at which an obligation starts to fail.
    first_unmatched: Callable[[Term], tuple[Operation, Operation] | None] | None = None

    @property
    def overlap_matters(self) -> bool:
        return self.source.run.memory.overlap_matters or self.target.run.memory.overlap_matters

    def discharge(self, solver: Solver, seconds: float, accept: Callable[[Model], bool], quick: bool = False) -> bool:
        """Go on with the open obligations, and stop at the first that resists. `accept` is shown each model.

        A simulation has obligations for each nest of a long program, and has the `seconds` for each.
        """
        end = clock.now() + seconds
        while self.open:
            end = clock.now() + seconds if self.first_unmatched else end
            if self._holds_in_lockstep(self.open[0], solver, end - clock.now()):
                if not self._close(self.open[:1], solver, accept):
                    return False
                continue
            # A choice of the source's must suit all obligations at once.
            batch = self.open if self.source.run.has_choices else _batch(self.open)
            query = self.refinement.any_broken(batch)
            query = _under_every_policy(query) if self.source.run.has_choices else query
            reply = solver.check(
                query,
                end - clock.now(),
                accept,
                2 if quick else 3,
                manner=Manner.QUICK if quick else Manner.THOROUGH,
            )
            self.answer = reply.answer
            self.is_doubted = reply.answer is not Answer.UNSAT and (self.is_doubted or reply.is_doubted)
            if reply.answer is Answer.SAT:
                accept(reply.model)
            if reply.answer is not Answer.UNSAT:
                if any(each.is_overflow for each in batch) and reply.is_doubted and self.refinement.tighten_bound():
                    continue
                return False
            if not self._close(batch, solver, accept):
                return False
        return True

    def _close(self, shown: list[Obligation], solver: Solver, accept: Callable[[Model], bool]) -> bool:
        """Take these off the open obligations. The last stay open if the bound hides a fault."""
        left = [each for each in self.open if each not in shown]
        if not left and self._bound_hides_a_fault(solver, accept):
            self.answer, self.is_doubted = Answer.SAT, True
            return False
        self.open = left
        return True

    def _bound_hides_a_fault(self, solver: Solver, accept: Callable[[Model], bool]) -> bool:
        """The tighter bound may rule out overflow, but no truncation. It is listed, so only a model counts."""
        query = self.refinement.hidden_by_bound()
        if all_of(query) is FALSE or (reply := solver.check(query, BOUND_SECONDS)).answer not in _HAS_MODEL:
            return False
        accept(reply.model)
        return True

    def _holds_in_lockstep(self, obligation: Obligation, solver: Solver, seconds: float) -> bool:
        query = None if self.source.run.has_choices else self.refinement.in_the_same_iteration(obligation)
        if query is None or solver.impossible(query, seconds / 2):
            return query is not None
        if not self.first_unmatched or len(obligation.hazards) < 2:
            return False
        # The addresses of a nest are easier one at a time.
        scope, _, defined = query
        return all(solver.impossible([scope, hazard, defined], seconds / 2) for hazard in obligation.hazards)


def _batch(obligations: list[Obligation]) -> list[Obligation]:
    """Many small obligations make one query."""
    first = obligations[0]
    if len(obligations) < 6:
        return [first]
    return [
        each
        for each in obligations
        if each.time is first.time
        and each.kind is first.kind
        and each.is_overflow is first.is_overflow
        and (each is first or not each.broken.locals)
    ][:32]


def _under_every_policy(query: list[Term]) -> list[Term]:
    """The source may choose to suit the target, so a failure must survive each policy that is tried."""
    whole = all_of(query)
    applied = dict.fromkeys(term.data for term in postorder([whole]) if term.op == "apply")
    chosen = [each for each in applied if each.role is Role.SOURCE_CHOICE]
    policies: list[dict[Symbol, Replacement]] = [
        {old: symbol(old.unknown._replace(role=Role.TARGET_CHOICE), old.sort) for old in chosen if old.unknown}
    ]
    for bits in range(1 << len(chosen)) if len(chosen) <= MOST_CHOICES else (0, -1):
        policies.append({old: _always(bool(bits >> at & 1)) for at, old in enumerate(chosen)})
    # Each policy may fail at a cell or an iteration of its own.
    places = [each for each in applied if each in whole.locals]
    return [substitute(whole, {**policy, **{each: local_like(each)() for each in places}}) for policy in policies]


def _always(choice: bool) -> Replacement:
    return lambda *_: boolean(choice)


def stated(source: Outcome, target: Outcome, fastmath: FastmathRule | None = None) -> Proof:
    for op, what in target.run.fastmath.unordered.items():
        raise Unsupported(f"{what} depends on the order of parallel iterations", op.location, f"order of {op.name}")
    refinement = Refinement(source, target)
    refinement.fastmath = fastmath or refinement.fastmath
    obligations = refinement.obligations()
    return Proof(source, target, refinement, obligations, open=list(obligations))
