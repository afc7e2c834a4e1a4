"""Refinement as verification conditions. Each obligation is given by the condition under which it is broken.

Time counts opaque calls. A hazard of the source excuses whatever the target does at that time or later.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier.proving.kernel.assumptions import ASSUMED, Occurrences, SourceAssumptions, in_scope
from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.kernel.observations import Observation, keeps_order, of_call, of_memory, of_values, same_callee
from verifier.results import Kind, Need, Role, Unknown
from verifier.semantics import Index, Scalar, Tensor, in_range, known_count, positions
from verifier.semantics.entry import Outcome
from verifier.semantics.records import CLOCK, Ending, Event, Hazard, Scope, somewhere, term_in
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Symbol,
    Term,
    all_of,
    any_of,
    implies,
    outside_binders,
    postorder,
    substitute,
    within,
)

MOST_LEMMAS = 64
_ENDLESS = (Ending.SPINS, Ending.UNFINISHED)


@dataclass(frozen=True, eq=False)
class Obligation:
    """One claim that a proof must show, by showing that `broken` cannot hold while the source is defined."""

    kind: Kind
    claim: str
    broken: Term
    time: Term  # when it matters
    is_overflow: bool = False  # of an affine value in the target
    scope: Scope = ()  # of the target's hazards that it is about
    hazards: tuple[Term, ...] = ()  # their conditions. Where it is broken, one of them holds


def cell_unknown(rank: int, position: int) -> Unknown:
    return Unknown(f"rank {rank}", Role.CELL, position)


class Refinement:
    """The generator of obligations and queries for two symbolic runs.

    With `bounded`, for bounded model checking, runs of the target that were cut short are left out. Otherwise the
    target must be shown to end.
    """

    def __init__(self, source: Outcome, target: Outcome, *, bounded: bool = False) -> None:
        self._source, self._target, self._bounded = source, target, bounded
        self._may_leak = Need.LEAK in source.run.env.options.disregarded
        self.fastmath = FastmathRule(target)
        target_races = any(hazard.ending is Ending.RACE for hazard in target.run.hazards)
        self.assumptions = SourceAssumptions(source.run, races=bounded or target_races or source.run.env.counts_races)
        self._bounds = list(source.run.env.value_bounds)
        self.uses_bound = any(hazard.ending is Ending.OVERFLOW for hazard in source.run.hazards)
        self._cells: dict[tuple[int, int, float], Symbol] = {}
        self._observed: list[Obligation] = []

    @property
    def bound(self) -> int:
        """On the source's sizes, loop bounds and affine values, to rule out affine overflow in the target."""
        return self._bounds[0]

    def tighten_bound(self) -> bool:
        """Take the next bound, if there is one."""
        has_next = len(self._bounds) > 1
        del self._bounds[:has_next]
        return has_next

    def excluded_by_bound(self) -> Term:
        return self.assumptions.exceeds(self.bound) if len(self._bounds) == 1 else FALSE

    def listed(self) -> list[str]:
        """What the discharged obligations rest on, beside the notes of the two runs."""
        listed = self.assumptions.listed()
        if self.uses_bound:
            bounded = "the source's sizes, strides, offsets, bounds and affine values"
            listed.append(f"against affine overflow, {bounded} are within ±2^{self.bound.bit_length() - 1}")
        if given := self._source.run.env.options.fastmath:
            listed.append(f"every float op of the source has the flags {', '.join(dict.fromkeys(given))} (--fastmath)")
        if used := self.fastmath.flags_used:
            listed.append(f"the source's float freedoms are used: {', '.join(sorted(used))}")
        if self._target.run.fastmath.values:
            listed.append("ops with the same fastmath flags or open order give the same value on the same operands")
        return listed

    def _is_left_out(self, hazard: Hazard) -> bool:
        return self._bounded and hazard.ending in (*ASSUMED, Ending.UNFINISHED)

    def obligations(self) -> list[Obligation]:
        """Those that are not plainly met, and not yet with the source's assumptions."""
        self._observed = [*self._at_the_end(), *self._calls()]
        return self._supposing(ASSUMED)

    def hidden_by_bound(self) -> list[Term]:
        """A query for a fault other than overflow, on an input that only the tighter bound has ruled out.

        Such an input overflows in the target, if only in a dead value, and so the obligations say nothing of it.
        """
        loosest = self._source.run.env.value_bounds[0]
        if self.bound == loosest:
            return [FALSE]
        others = [each for each in self._supposing((Ending.ASSUMED_AWAY,)) if not each.is_overflow]
        return [*self.any_broken(others), self.excluded_by_bound(), ~self.assumptions.exceeds(loosest)]

    def _supposing(self, assumed: Sequence[Ending]) -> list[Obligation]:
        # The target's own assumptions are obligations too, so the others may use them as lemmas.
        # In a search, nothing that follows any hazard of the target is a wrong value.
        lemmas = Occurrences(h for h in self._target.run.hazards if self._bounded or h.ending in assumed)
        found = [replace(o, broken=o.broken & ~lemmas.by(o.time)) for o in self._observed]
        return [each for each in (*found, *self._hazards(assumed)) if each.broken is not FALSE]

    def query(self, obligation: Obligation) -> list[Term]:
        broken, time, assumptions = obligation.broken, obligation.time, self.assumptions
        excused = assumptions.by(time) | assumptions.limits_on(broken, time)
        if obligation.is_overflow and (exceeds := assumptions.exceeds(self.bound, time)) is not FALSE:
            self.uses_bound = True
            return [broken, ~(excused | exceeds), *_bounds_of_products(broken, self.bound)]
        return [broken, ~excused]

    def in_the_same_iteration(self, obligation: Obligation) -> list[Term] | None:
        """A small query whose impossibility is enough: of the source's assumptions, it has one instance each.

        That is the iteration with the obligation's indices, in the loops that have its trip counts. None where the
        source has no such nest.
        """
        scope, excuses, is_matched = obligation.scope, [], False
        large = self.assumptions.beyond(self.bound) if scope and obligation.is_overflow else []
        self.uses_bound |= bool(large)
        for hazard in (*self.assumptions.hazards, *large) if scope else ():
            around = list(zip(hazard.scope, scope, strict=False))
            same = {index: other() for (index, _), (other, _) in around}
            if len(hazard.scope) <= len(scope) and all(substitute(a, same) is b for (_, a), (_, b) in around):
                excuses.append(substitute(hazard.condition & (hazard.time <= obligation.time), same))
                is_matched |= len(hazard.scope) == len(scope)
        return [in_scope(scope), obligation.broken, ~any_of(excuses)] if is_matched else None

    def any_broken(self, obligations: Sequence[Obligation]) -> list[Term]:
        if len({(each.time.id, each.is_overflow) for each in obligations}) == 1:
            return self.query(replace(obligations[0], broken=any_of(each.broken for each in obligations)))
        return [any_of(all_of(self.query(each)) for each in obligations)]

    def cell(self, shape: Index) -> Index:
        """Some index into the shape. The counterexample's value for it tells a replay where to look."""
        cell = []
        for at, dim in enumerate(shape):
            key = (len(shape), at, max(dim.high - 1, 0))
            fresh = Symbol(f"index{at}", INT, 0, key[2], local=True, unknown=cell_unknown(len(shape), at))
            cell.append(self._cells.setdefault(key, fresh)())
        return tuple(cell)

    def _scalars(self, source: Scalar, target: Scalar) -> tuple[Term, Term]:
        pairs = [(a, b) for a, b in zip(source.parts, target.parts, strict=True) if a.poison is not TRUE]
        return any_of(self._is_wrong(a, b) for a, b in pairs), any_of(~a.poison & b.poison for a, b in pairs)

    def _is_wrong(self, source: Scalar, target: Scalar) -> Term:
        # A proof need not tell a wrong value from poison, and is simpler if it does not.
        defined = ~source.poison & ~target.poison if self._bounded else ~source.poison
        same = source.bits == target.bits if self._bounded else self.fastmath.permits(source.bits, target.bits)
        return defined & ~same

    def _differences(self, seen: Observation) -> tuple[Term, Term]:
        """Where the target has another value, and where it has poison."""
        source, target = seen.source, seen.target
        if seen.when is FALSE:
            return FALSE, FALSE
        if isinstance(source, Scalar) and isinstance(target, Scalar):
            wrong, poison = self._scalars(source, target)
            return seen.when & wrong, seen.when & poison
        assert isinstance(source, Tensor) and isinstance(target, Tensor)
        count, written_out = known_count(source.shape), None
        if count is not None and count <= self.fastmath.most_written_out:
            each = (self._scalars(source.at(at), target.at(at)) for at in positions(source.shape))
            open_ = [pair for pair in each if any_of(pair) is not FALSE]
            written_out = seen.when & any_of(pair[0] for pair in open_), seen.when & any_of(pair[1] for pair in open_)
            if len(open_) <= 1:
                return written_out
        cell = self.cell(source.shape)
        wrong, poison = self._scalars(source.at(cell), target.at(cell))
        inside = seen.when & in_range(cell, source.shape)
        # One index serves where all elements are made alike. Where they are moved about, it only adds choices.
        if written_out and _size(written_out) < 2 * _size((wrong, poison)):
            return written_out
        return inside & wrong, inside & poison

    def _at_the_end(self) -> Iterator[Obligation]:
        source, target = self._source, self._target
        if target.results is None:
            return
        time = term_in(target.run.state, CLOCK)
        if source.results is None:
            yield Obligation(Kind.WRONG_EFFECTS, "the target returns only after all the source's calls", TRUE, time)
            return
        yield Obligation(Kind.WRONG_EFFECTS, "both make as many calls", term_in(source.run.state, CLOCK) != time, time)
        states = source.run.state, target.run.state
        results = of_values("result", source.results, target.results, source.signature.results, states)
        for seen in (*results, *of_memory(*states, self._may_leak)):
            wrong, poison = self._differences(seen)
            yield Obligation(
                Kind.WRONG_MEMORY if seen.buffer else Kind.WRONG_VALUE, f"{seen.what} is the same", wrong, time
            )
            yield Obligation(Kind.MORE_POISON, f"{seen.what} is poison only where it was", poison, time)

    def _calls(self) -> Iterator[Obligation]:
        by_time: dict[int | None, list[Event]] = {}
        for event in self._source.run.events:
            by_time.setdefault(event.time.known, []).append(event)
        for event in self._target.run.events:
            at = event.time.known
            candidates = self._source.run.events if at is None else (*by_time.get(at, ()), *by_time.get(None, ()))
            matched = any_of(self._match(other, event) for other in candidates if same_callee(other, event))
            claim = f"the source makes the call of {event.callee} at line {event.op.location.line}"
            yield Obligation(Kind.WRONG_EFFECTS, claim, in_scope(event.scope) & event.when & ~matched, event.time)

    def _match(self, source: Event, target: Event) -> Term:
        # One call has each time, so one choice of the compared cells serves all candidates.
        together = source.when & (source.time == target.time)
        if together is FALSE:
            return FALSE
        differs = any_of(part for seen in of_call(source, target, self._may_leak) for part in self._differences(seen))
        matches = together & ~differs & (TRUE if self._bounded else keeps_order(source, target))
        if not source.scope or len(source.scope) != len(target.scope):
            return somewhere(source.scope, matches)
        # Most often it is the call of the same iteration.
        same = {index: other() for (index, _), (other, _) in zip(source.scope, target.scope, strict=True)}
        inside = all_of(within(same[index], substitute(count, same)) for index, count in source.scope)
        return (inside & substitute(matches, same)) | somewhere(source.scope, matches)

    def _hazards(self, assumed: Sequence[Ending]) -> Iterator[Obligation]:
        now = Symbol("now")()

        def by_now(hazard: Hazard) -> Term:
            return somewhere(hazard.scope, hazard.condition & (hazard.time <= now))

        known = {by_now(hazard) for hazard in self.assumptions.hazards}
        lemmas: list[Hazard] = []
        groups: dict[tuple[object, ...], list[tuple[Hazard, Term]]] = {}
        for hazard in self._target.run.hazards:
            if by_now(hazard) in known or hazard.ending is Ending.ABORTED:
                continue
            if not self._is_left_out(hazard):
                # Only earlier lemmas count: later values may be the garbage that this hazard made.
                earlier = any_of(_seen_from(hazard.scope, lemma) for lemma in lemmas[-MOST_LEMMAS:])
                kind = hazard.ending in _ENDLESS, hazard.ending is Ending.OVERFLOW
                key = (*kind, hazard.time.id, *[(index, count.id) for index, count in hazard.scope])
                groups.setdefault(key, []).append((hazard, hazard.condition & ~earlier))
            if hazard.ending in assumed or self._is_left_out(hazard):
                lemmas.append(hazard)
        for group in groups.values():
            first = group[0][0]
            endless, overflows = first.ending in _ENDLESS, first.ending is Ending.OVERFLOW
            where = f" at line {first.op.location.line}" if first.op else ""
            claim = f"the target is defined{where}{' and after' if group[1:] else ''}"
            if endless or overflows:
                claim = f"this never happens{where}: {first.reason}"
            elif all(hazard.ending is Ending.ASSUMED_AWAY for hazard, _ in group):
                claim = f"the target keeps to what it assumes{where}" + f" ({first.reason})" * bool(first.reason)
            broken = in_scope(first.scope) & any_of(condition for _, condition in group)
            failure = Kind.NON_TERMINATION if endless else Kind.INTRODUCES_UB
            conditions = tuple(dict.fromkeys(hazard.condition for hazard, _ in group))
            yield Obligation(failure, claim, broken, first.time, overflows, first.scope, conditions)


def _bounds_of_products(goal: Term, bound: int) -> Iterator[Term]:
    """Valid facts that a linear solver lacks: a product of two factors within ±bound is within its square."""
    for term in postorder([goal], outside_binders):
        if term.op == "product" and len(term.args) == 2:
            small = all_of((factor >= -bound) & (factor <= bound) for factor in term.args)
            yield implies(small, (term >= -bound * bound) & (term <= bound * bound))


def _size(terms: Sequence[Term]) -> int:
    return sum(1 for _ in postorder(terms))


def shared_depth(a: Scope, b: Scope) -> int:
    return len(
        list(
            itertools.takewhile(
                lambda pair: pair[0][0] is pair[1][0] and pair[0][1] is pair[1][1], zip(a, b, strict=False)
            )
        )
    )


def _seen_from(scope: Scope, hazard: Hazard) -> Term:
    """The hazard, in the same iteration of the loops that both are in."""
    return somewhere(hazard.scope[shared_depth(scope, hazard.scope) :], hazard.condition)


def is_observable(source: Outcome) -> bool:
    def defined(value: object) -> bool:
        if isinstance(value, Tensor):
            return defined(value.at([Symbol("at", local=True)() for _ in value.shape]))
        return not isinstance(value, Scalar) or any(part.poison is not TRUE for part in value.parts)

    def changed(before: Scalar | Tensor, after: Scalar | Tensor) -> bool:
        if isinstance(before, Scalar) and isinstance(after, Scalar):
            return before.bits is not after.bits
        return before is not after

    state = source.run.state
    values: Sequence[object] = source.results or ()
    return (
        bool(source.run.events)
        or any(map(defined, values))
        or any(changed(old, state[slot]) for slot, old in source.initial.items())
    )
