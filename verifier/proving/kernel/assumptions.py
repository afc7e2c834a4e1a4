"""What a proof may assume: that the source has met no hazard so far, such as undefined behaviour.

Time counts opaque calls. Once the source is undefined, aborts or breaks a listed assumption, every behaviour of the
target from that time on refines it. Nothing that the target does is ever assumed.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from verifier.results import Need
from verifier.semantics import Execution
from verifier.semantics.records import VALUE_BOUND, Ending, Hazard, Scope, somewhere
from verifier.terms import FALSE, Term, all_of, any_of, integer, postorder, substitute, within

ASSUMED = (Ending.ASSUMED_AWAY, Ending.OVERFLOW)
_OUR_CHOICES = (Need.UNDOCUMENTED_UB, Need.BRANCH_ON_POISON)


def in_scope(scope: Scope) -> Term:
    return all_of(within(index(), count) for index, count in scope)


class Occurrences:
    """A set of hazards, as the condition that one of them has happened by a given time."""

    def __init__(self, hazards: Iterable[Hazard]) -> None:
        groups: dict[tuple[object, ...], list[Hazard]] = {}
        for hazard in hazards:
            key = (hazard.time.id, *[(index, count.id) for index, count in hazard.scope])
            groups.setdefault(key, []).append(hazard)
        self._groups = [(some[0].scope, some[0].time, any_of(h.condition for h in some)) for some in groups.values()]
        self._by_time: dict[Term, Term] = {}

    def by(self, time: Term) -> Term:
        if time not in self._by_time:
            self._by_time[time] = any_of(
                somewhere(scope, condition & (at <= time)) for scope, at, condition in self._groups
            )
        return self._by_time[time]

    def ever(self) -> Term:
        return any_of(somewhere(scope, condition) for scope, _, condition in self._groups)


def frees_the_target(hazard: Hazard, races: bool = False) -> bool:
    """Whether a hazard of the source excuses what follows it. Races and limits on products are slow, so are opt-in."""
    return hazard.ending is not Ending.LARGE and hazard.limits is None and (races or hazard.ending is not Ending.RACE)


class SourceAssumptions(Occurrences):
    """The hazards of the source's run that excuse the target."""

    def __init__(self, source: Execution, *, races: bool = False) -> None:
        self.hazards = [hazard for hazard in source.hazards if frees_the_target(hazard, races)]
        super().__init__(self.hazards)
        self._limits = [hazard for hazard in source.hazards if hazard.limits is not None]
        self._large = [hazard for hazard in source.hazards if hazard.ending is Ending.LARGE]
        self._any_large = Occurrences(self._large)

    def limits_on(self, goal: Term, time: Term) -> Term:
        """That a shape has too many elements. This only slows the solver, unless the goal multiplies those sizes."""
        if not self._limits:
            return FALSE
        sought = [set(term.args) for term in postorder([goal]) if term.op == "product"]
        return any_of(
            somewhere(hazard.scope, hazard.condition & (hazard.time <= time))
            for hazard in self._limits
            if any(
                factors <= set(term.args)
                for term in postorder([hazard.condition])
                if term.op == "product"
                for factors in sought
            )
        )

    def exceeds(self, bound: int, time: Term | None = None) -> Term:
        """That a size, loop bound or affine value is beyond ±bound. This may excuse affine overflow, and no more."""
        happened = self._any_large.ever() if time is None else self._any_large.by(time)
        return substitute(happened, {VALUE_BOUND: integer(bound)})

    def beyond(self, bound: int) -> list[Hazard]:
        """The hazards that make up `exceeds`."""
        return [replace(x, condition=substitute(x.condition, {VALUE_BOUND: integer(bound)})) for x in self._large]

    def listed(self) -> list[str]:
        """The undefined behaviour that the source can reach, and that is our choice rather than MLIR's."""
        reasons = [
            "a loop never ends and has no effect"
            if hazard.ending in (Ending.SPINS, Ending.UNFINISHED)
            else hazard.reason
            for hazard in self.hazards
            if hazard.need in _OUR_CHOICES or hazard.ending in (Ending.RACE, Ending.SPINS, Ending.UNFINISHED)
        ]
        return [f"the source is taken to be undefined where {reason}" for reason in dict.fromkeys(reasons)]
