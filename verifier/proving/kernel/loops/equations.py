"""A loop as equations: what each carried value starts as, and what one iteration makes of it.

A value that has no closed form is a recurrence: an uninterpreted function of the outer indices, of a count of
iterations and of a cell, whose axiom is its equation. An axiom that no function met would prove anything. These define
a function by recursion on the count, so there always is one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from verifier.ir import Operation
from verifier.semantics import Index, in_range
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Scope
from verifier.terms import (
    TRUE,
    Replacement,
    Symbol,
    Term,
    all_of,
    conjuncts,
    exists,
    implies,
    index_below,
    integer,
    ite,
    maximum,
    minimum,
    substitute,
    substitute_all,
)

Replacements = Mapping[Symbol, Replacement]


@dataclass(eq=False)
class LoopVariable:
    """The bits or the poison of one carried value, buffer or count of calls. A tensor's are functions of `cells`."""

    name: str
    phi: Symbol  # stands for it at the start of the present iteration
    cells: tuple[Symbol, ...]
    shape: Index
    initial: Term
    next: Term
    is_clock: bool = False  # it counts opaque calls
    is_poison: bool = False
    poison: LoopVariable | None = None  # of these bits, where they may be poison
    solution: Term | None = None  # its value after `Loop.iterations` iterations
    recurrence: Symbol | None = None  # stands for the solution where no closed form was found

    @property
    def current(self) -> Term:
        """The phi, at the cell that `next` is about."""
        return self.phi(*[cell() for cell in self.cells])

    @property
    def in_shape(self) -> Term:
        return in_range([cell() for cell in self.cells], self.shape)

    def replacement(self, term: Term) -> Replacement:
        """A term over `cells`, in the form that can replace the phi."""
        return function_of(self.cells, term) if self.cells else term


@dataclass(eq=False)
class Loop:
    """One loop of a run. Inside another loop, its terms are over the indices of `outer`."""

    op: Operation
    outer: Scope
    parent: Loop | None
    index: Symbol  # the present iteration, from 0
    iterations: Symbol  # a count of iterations, up to and including `trips`
    trips: Term
    parallel: bool = False
    reached: Term = TRUE
    variables: list[LoopVariable] = field(default_factory=list)
    # The test of a `while` loop. `trips` is then an unknown: any number of iterations that the loop goes on after.
    again: Term | None = None
    start_time: Term = TRUE  # the clock at the start and at the end of an iteration
    end_time: Term = TRUE
    has_atomics: bool = False

    @property
    def line(self) -> int:
        return self.op.location.line

    @property
    def outer_indices(self) -> list[Symbol]:
        return [index for index, _ in self.outer]

    @property
    def recurring(self) -> list[LoopVariable]:
        return [variable for variable in self.variables if variable.recurrence]

    def after(self, variable: LoopVariable, count: Term) -> Term:
        assert variable.solution is not None
        return substitute(variable.solution, {self.iterations: count})

    def phis_after(self, count: Term, variables: Sequence[LoopVariable] | None = None) -> dict[Symbol, Replacement]:
        chosen = self.variables if variables is None else variables
        return {each.phi: each.replacement(self.after(each, count)) for each in chosen}

    def terms(self) -> list[Term]:
        own = [self.trips, self.reached, self.again, self.start_time, self.end_time]
        carried = [term for each in self.variables for term in (each.initial, each.next, each.solution)]
        return [term for term in (*own, *carried) if term is not None]

    def substitute(self, replacements: Replacements) -> None:
        sizes = [*[count for _, count in self.outer], *[dim for each in self.variables for dim in each.shape]]
        old = [*self.terms(), *sizes]
        new = dict(zip(old, substitute_all(old, replacements), strict=True))
        self.trips, self.reached = new[self.trips], new[self.reached]
        self.start_time, self.end_time = new[self.start_time], new[self.end_time]
        self.again = None if self.again is None else new[self.again]
        self.outer = tuple((index, new[count]) for index, count in self.outer)
        for each in self.variables:
            each.initial, each.next, each.shape = (
                new[each.initial],
                new[each.next],
                tuple(map(new.__getitem__, each.shape)),
            )
            each.solution = None if each.solution is None else new[each.solution]

    def working(self, variable: LoopVariable, count: Term) -> tuple[Term, Term]:
        """A range of the first `count` iterations, outside which a guard leaves the variable as it is."""
        found = guarded(variable.next, self.after(variable, self.index()))
        return index_range(conjuncts(found[0]) if found else (), self.index, count)[:2]

    def recurrence_axiom(self, variable: LoopVariable, application: Term) -> Term:
        """Its equation; that idle iterations change nothing; and for the clock, that it never decreases."""
        count = self.iterations()
        now, stepped = self.after(variable, count), substitute(variable.next, {self.index: count - 1})
        facts = [now == ite(count > 0, stepped, variable.initial)]
        first, end = self.working(variable, count)
        if first.known != 0 or end is not count:
            facts.append(now == ite(first < end, self.after(variable, end), variable.initial))
        if variable.is_clock:
            following = substitute(variable.next, {self.index: count})
            later = (now <= following) & (following <= self.after(variable, self.trips))
            facts += [now >= variable.initial, implies(count < self.trips, later)]
        fact = implies(count <= self.trips, all_of(facts))
        return implies(*self.instance(fact, application.args, self.iterations, *variable.cells))

    def trips_axiom(self, bounds: Sequence[Term], application: Term) -> Term:
        """A `while` loop went on after each of its `trips`. If its test fails at a bound, it is followed to its end."""
        assert self.again is not None
        earlier, bounds = index_below(self.trips), [maximum(bound, 0) for bound in bounds]
        went_on, last, *tests = (substitute(self.again, {self.index: at}) for at in (earlier(), self.trips, *bounds))
        ends = [test | (~last & (self.trips <= bound)) for test, bound in zip(tests, bounds, strict=True)]
        return implies(*self.instance(~exists(earlier, self.trips, ~went_on) & all_of(ends), application.args))

    def instance(self, term: Term, values: Sequence[Term], *symbols: Symbol) -> tuple[Term, Term]:
        """The term with values for the outer indices and `symbols`, and first the condition on which that is exact.

        Terms are folded for symbols in their ranges. And until an outer loop is solved, its phis stand for its present
        iteration, so a term that has one says nothing of any other.
        """
        given = dict(zip((*self.outer_indices, *symbols), values, strict=True))
        exact = [value >= each.low for each, value in given.items() if isinstance(each.low, int)]
        exact += [value <= each.high for each, value in given.items() if isinstance(each.high, int)]
        around = self.parent
        while around:
            if any(variable.phi in term.locals for variable in around.variables):
                exact += [given[index] == index() for index in (*around.outer_indices, around.index)]
            around = around.parent
        return all_of(exact), substitute(term, given)


class Stuck(GiveUp):
    """A model of `lead` has sizes at which a premise fails, and so perhaps the rewrite."""

    def __init__(self, message: str, lead: list[Term]) -> None:
        super().__init__(message)
        self.lead = lead


def function_of(parameters: Sequence[Symbol], term: Term) -> Replacement:
    return lambda *values: substitute(term, dict(zip(parameters, values, strict=True)))


def guarded(term: Term, idle: Term) -> tuple[Term, Term] | None:
    """The condition and the value of a term that is `idle` otherwise."""
    if term.op == "ite" and term.args[2] is idle:
        return term.args[0], term.args[1]
    return (~term.args[0], term.args[2]) if term.op == "ite" and term.args[1] is idle else None


def linear_in(term: Term, index: Symbol) -> tuple[Term, Term] | None:
    """(start, step) where the term is start + index * step."""
    start = substitute(term, {index: integer(0)})
    step = substitute(term, {index: integer(1)}) - start
    return (start, step) if step.known != 0 and start + index() * step is term else None


def index_range(conditions: Sequence[Term], index: Symbol, count: Term) -> tuple[Term, Term, list[Term]]:
    """The range of indices below `count` that the affine conditions let through, and the other conditions."""
    first, end, others = integer(0), count, []
    for condition in conditions:
        test, line = condition.args[0] if condition.op == "not" else condition, None
        if test.op == "non_negative":
            line = linear_in(test.args[0] if test is condition else -1 - test.args[0], index)
        elif condition.op == "is_zero":
            line = linear_in(condition.args[0], index)
        if line is None or (slope := line[1].known) is None:
            others.append(condition)
        elif condition.op == "is_zero":
            start = line[0] if slope > 0 else -line[0]
            first, end = maximum(first, -(start // abs(slope))), minimum(end, -start // abs(slope) + 1)
        elif slope > 0:
            first = maximum(first, -(line[0] // slope))
        else:
            end = minimum(end, line[0] // -slope + 1)
    return first, end, others
