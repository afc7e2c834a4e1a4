"""From a loop's equations to a solution for each variable: a closed form where a guess holds, else a recurrence.

A solution is exact until the run ends, say in undefined behaviour. Nothing that it says of later iterations counts,
as the clock's solution is exact even then: whatever seems to happen after the end has a time no earlier than it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from verifier.proving.kernel.loops.equations import Loop, LoopVariable
from verifier.proving.kernel.loops.folds import as_flag, as_folds, narrowed
from verifier.terms import BOOL, INT, Symbol, Term, any_of, integer, postorder, show, signed, substitute_all

LONGEST_SHOWN = 60  # subterms


class AsFlag:
    """A guess that the rule `as_flag` applies."""


@dataclass(frozen=True, eq=False)
class AsFolds:
    """A guess that the rule `as_folds` applies, perhaps to a loop over tiles of this size."""

    tile_size: Term | None = None


Guess = list[Term] | AsFlag | AsFolds  # a list has the value of each variable after `loop.iterations`
# Given a group of variables whose steps depend on no other unsolved one. A proof shows the function's name.
Strategy = Callable[[Loop, list[LoopVariable]], Iterable[Guess]]


@dataclass(frozen=True, eq=False)
class Premises:
    """What a side condition about an iteration may suppose."""

    impossible: Callable[..., bool]  # whether the conditions are shown not to hold together
    reached: Sequence[Term]  # the loop is reached, and the iteration is one of its own
    survived: Sequence[Term]  # the run ended neither before the loop nor in this iteration

    def never(self, condition: Term) -> bool:
        return self.impossible(condition, *self.reached, *self.survived)


class Equations:
    """Solves one loop. `inner` are the loops inside it, whose recurrences may depend on its phis."""

    def __init__(self, loop: Loop, inner: Sequence[Loop], strategies: Sequence[Strategy], premises: Premises) -> None:
        self._loop, self._strategies, self._premises = loop, strategies, premises
        self._open = list(loop.variables)
        self._behind = {v.recurrence: v.initial.locals | v.next.locals for each in inner for v in each.recurring}
        self._behind |= {each.trips.data: each.again.locals for each in inner if each.again is not None}
        self._copies: dict[LoopVariable, LoopVariable] = {}  # each with the variable that it always equals
        self.notes: list[str] = []

    def solve(self) -> None:
        self._settle_unchanged()
        self._merge_copies()
        while self._open:
            group = min(self._groups(), key=len)
            if not self._try(group):
                self._recur(group)

    def _is_inductive(self, group: list[LoopVariable], values: list[Term]) -> bool:
        """Premises: the values after 0 iterations are the initial ones, and each iteration that the run survives takes
        those after k to those after k + 1. Conclusion, by induction on k: they are the solution.

        The clock's step must hold where the run has ended too, or undefined behaviour would seem to recur at an earlier
        time, and excuse calls that came before it. And the clock must not fall even in a loop that is not reached, as
        the axiom of an outer clock says that it never does.
        """
        loop, premises, k = self._loop, self._premises, self._loop.index()
        sorts_differ = [each.sort for each in values] != [each.phi.sort for each in group]
        if sorts_differ or not all(map(self._is_closed, values)):
            return False
        first, now, later = (substitute_all(values, {loop.iterations: count}) for count in (integer(0), k, k + 1))
        phis = {each.phi: each.replacement(value) for each, value in zip(group, now, strict=True)}
        stepped = substitute_all([each.next for each in group], phis)
        base = any_of(each.in_shape & (a != each.initial) for each, a in zip(group, first, strict=True))
        step = any_of(each.in_shape & (a != b) for each, a, b in zip(group, stepped, later, strict=True))
        if clocks := [value < each.initial for each, value in zip(group, values, strict=True) if each.is_clock]:
            falls = any_of(clocks) & (loop.iterations() <= loop.trips)
            return premises.impossible(step, *premises.reached) and premises.impossible(base | falls)
        return premises.never(step) and premises.impossible(base)

    def _is_closed(self, guess: Term) -> bool:
        """Whether it is the same in every iteration, and defined without the variables that are still open."""
        varying = {self._loop.index, *[each.phi for each in self._loop.variables]}
        return varying.isdisjoint(guess.locals) and self._hidden(guess).isdisjoint(each.phi for each in self._open)

    def _checked(self, group: list[LoopVariable], guess: Guess) -> list[Term] | None:
        if isinstance(guess, AsFlag):
            return as_flag(self._loop, group)
        if not isinstance(guess, AsFolds):
            return guess if self._is_inductive(group, guess) else None
        size = guess.tile_size
        if size is not None and (self._loop.iterations in size.locals or not self._is_closed(size)):
            return None
        return as_folds(self._loop, group, size, self._premises.never)

    def _try(self, group: list[LoopVariable]) -> bool:
        phis = {each.phi for each in group}
        if any(phis & self._hidden(each.next) for each in group):
            return False
        for strategy in self._strategies:
            for guess in strategy(self._loop, group):
                if (solutions := self._checked(group, guess)) is not None:
                    self._settle(group, solutions)
                    self.notes += [f"{strategy.__name__.replace('_', ' ')}: {self._shown(each)}" for each in group]
                    if isinstance(guess, AsFolds) and guess.tile_size is not None:
                        self.notes.append("tiles of a reduction joined")
                    return True
        return False

    def _recur(self, group: list[LoopVariable]) -> None:
        loop, solutions = self._loop, []
        for each, narrow in zip(group, narrowed(group), strict=True):
            name, range_, axiom = f"{each.name}@{loop.line}", narrow.variable, partial(loop.recurrence_axiom, each)
            each.recurrence = Symbol(name, range_.sort, range_.low, range_.high, local=True, axiom=axiom)
            solutions.append(each.recurrence(*[at() for at in (*loop.outer_indices, loop.iterations, *each.cells)]))
        self._settle(group, solutions)
        for each, solution in zip(group, solutions, strict=True):
            if solution.sort is INT and not each.is_clock:
                each.next = signed(each.next, int(solution.high).bit_length() + 1)
            first, end = loop.working(each, loop.trips)
            if not each.cells and (first.known != 0 or end is not loop.trips):
                self.notes.append(f"guarded range: {each.name} changes only in iterations [{show(first)}, {show(end)})")

    def _settle(self, group: Sequence[LoopVariable], solutions: Sequence[Term]) -> None:
        loop = self._loop
        for each, solution in zip(group, solutions, strict=True):
            each.solution = solution
            self._open.remove(each)
        for copy, original in self._copies.items():
            copy.solution = original.solution
        steps = substitute_all([each.next for each in loop.variables], loop.phis_after(loop.index(), group))
        for each, step in zip(loop.variables, steps, strict=True):
            each.next = step

    def _settle_unchanged(self) -> None:
        """By induction, variables stay as they began if an iteration that finds them all so leaves them so."""
        kept = list(self._open)
        while True:
            steps = substitute_all([v.next for v in kept], {v.phi: v.replacement(v.initial) for v in kept})
            still = [each for each, step in zip(kept, steps, strict=True) if step is each.initial]
            if len(still) == len(kept):
                return self._settle(kept, steps)
            kept = still

    def _merge_copies(self) -> None:
        """By induction, scalars that start alike and step alike are one. An inner recurrence would hide their uses."""
        scalars = [v for v in self._open if not (v.cells or v.is_clock or v.phi.sort is BOOL or self._behind)]
        originals = _first_alike(scalars, [each.initial.id for each in scalars])
        while copies := {each: original for each, original in originals.items() if each is not original}:
            phis = {copy.phi: original.current for copy, original in copies.items()}
            steps = dict(zip(self._open, substitute_all([each.next for each in self._open], phis), strict=True))
            finer = _first_alike(scalars, [(originals[each], steps[each].id) for each in scalars])
            if finer == originals:
                for each, step in steps.items():
                    each.next = step
                self._copies, self._open = copies, [each for each in self._open if each not in copies]
                self.notes += [f"copy: {a.name} is always {b.name}" for a, b in copies.items()]
                return
            originals = finer

    def _hidden(self, term: Term) -> set[Symbol]:
        """What the term depends on through the unknowns of inner loops, which no substitution reaches."""
        found: set[Symbol] = set()
        pending = list(term.locals)
        for symbol in pending:
            fresh = self._behind.get(symbol, frozenset()) - found
            found |= fresh
            pending += fresh
        return found

    def _groups(self) -> list[list[LoopVariable]]:
        """For each open variable, all the open ones that it depends on."""
        uses = {each: each.next.locals | self._hidden(each.next) for each in self._open}
        groups = [[each] for each in self._open]
        for group in groups:
            for member in group:
                group += [other for other in self._open if other.phi in uses[member] and other not in group]
        return groups

    def _shown(self, variable: LoopVariable) -> str:
        assert variable.solution is not None
        cells = f"[{', '.join(cell.name for cell in variable.cells)}]" if variable.cells else ""
        brief = sum(1 for _ in postorder([variable.solution])) <= LONGEST_SHOWN
        return variable.name + cells + (f" = {show(variable.solution)} after n trips" if brief else "")


def _first_alike(variables: list[LoopVariable], keys: Sequence[object]) -> dict[LoopVariable, LoopVariable]:
    firsts: dict[object, LoopVariable] = {}
    return {each: firsts.setdefault(key, each) for each, key in zip(variables, keys, strict=True)}
