"""Substituting symbols throughout values, and the records of a run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, overload

from verifier.proving.kernel.loops.accesses import Statement
from verifier.proving.kernel.loops.equations import Replacements
from verifier.semantics import Index, MemRef, Scalar, Tensor, Value, terms_of, with_terms
from verifier.semantics.entry import Outcome
from verifier.semantics.records import Access, Event, Hazard, Scope, State
from verifier.semantics.views import Mapping, Place
from verifier.terms import FALSE, INT, TRUE, Symbol, Term, boolean, conjuncts, postorder, substitute_all, transform


def cells_of(shape: Sequence[Term]) -> tuple[Symbol, ...]:
    return tuple(Symbol(f"c{at}", INT, 0, max(dim.high - 1, 1), local=True) for at, dim in enumerate(shape))


def shape_of(terms: Sequence[Term]) -> tuple[object, ...]:
    """The same for two lists of terms only if renaming symbols that have no axiom makes one into the other."""
    numbers: dict[Term | Symbol, int] = {}
    parts: list[object] = []
    for term in postorder(terms):
        data: Any = repr(term.data) if term.is_constant else term.data
        if term.op == "apply" and not (data.axiom or data.level or data.meaning):
            data = numbers.setdefault(data, len(numbers))
        numbers[term] = len(numbers)
        parts.append((term.op, data, term.sort, term.low, term.high, *[numbers[arg] for arg in term.args]))
    return (*parts, *[numbers[term] for term in terms])


def supposing(condition: Term, terms: list[Term]) -> list[Term]:
    """Simpler terms that are equal where the condition holds."""
    known = {part.args[0] if part.op == "not" else part: boolean(part.op != "not") for part in conjuncts(condition)}
    return transform(terms, lambda term: known.get(term, term)) if known and condition is not FALSE else terms


class Substitution:
    """Replaces symbols. Records also come to depend on `guard`."""

    def __init__(self, replacements: Replacements, guard: Term = TRUE) -> None:
        self._replacements, self._guard = replacements, guard
        self._terms: dict[Term, Term] = {}
        self._tensors: dict[Tensor, Tensor] = {}

    def terms(self, terms: Sequence[Term]) -> Index:
        if missing := [term for term in terms if term not in self._terms]:
            self._terms.update(zip(missing, substitute_all(missing, self._replacements), strict=True))
        return tuple([self._terms[term] for term in terms])

    def term(self, term: Term) -> Term:
        return self.terms([term])[0]

    def _mapping(self, function: Mapping) -> Mapping:
        """The argument is not rewritten: it may be over the same symbols, meaning another iteration."""

        def rewritten(index: Index) -> Index:
            if all(term.locals.isdisjoint(self._replacements) for term in index):
                return self.terms(function(index))
            stand_ins = [Symbol("at", INT, at.low, max(at.high, at.low + 1), local=True) for at in index]
            template = self.terms(function(tuple([each() for each in stand_ins])))
            return tuple(substitute_all(template, dict(zip(stand_ins, index, strict=True))))

        return rewritten

    @overload
    def value(self, value: Scalar) -> Scalar: ...
    @overload
    def value(self, value: Scalar | Tensor) -> Scalar | Tensor: ...
    @overload
    def value(self, value: Value) -> Value: ...
    def value(self, value: Value) -> Value:
        if isinstance(value, Scalar):
            return with_terms(value, self.terms(terms_of(value)))
        if isinstance(value, Tensor):
            if value not in self._tensors:
                self._tensors[value] = Tensor(self.terms(value.shape), self._elements(value))
            return self._tensors[value]
        assert isinstance(value, MemRef)
        offset, poison = self.terms([value.offset, value.poison])
        places = tuple(self._place(place) for place in value.places)
        return MemRef(self.terms(value.shape), self.terms(value.strides), offset, places, poison)

    def _elements(self, tensor: Tensor) -> Callable[[Index], Scalar]:
        last: Scalar  # any element shows how to rebuild another

        def terms(index: Index) -> Index:
            nonlocal last
            return terms_of(last := tensor.at(index))

        rewritten = self._mapping(terms)

        def element(index: Index) -> Scalar:
            found = rewritten(index)
            return with_terms(last, found)

        return element

    def _place(self, place: Place) -> Place:
        find = place.find and self._mapping(place.find)
        return replace(place, when=self.term(place.when), locate=self._mapping(place.locate), find=find)

    def state(self, state: State) -> State:
        return {slot: self.value(value) for slot, value in state.items()}

    def outcome(self, outcome: Outcome) -> Outcome:
        """The same run, with the replacements made in all that refinement reads."""
        run = copy(outcome.run)
        run.hazards = [hazard for hazard in map(self.hazard, run.hazards) if hazard.condition is not FALSE]
        run.events, run.state = list(map(self.event, run.events)), self.state(run.state)
        return replace(outcome, run=run, results=outcome.results and list(map(self.value, outcome.results)))

    def scope(self, scope: Scope) -> Scope:
        return tuple((index, self.term(count)) for index, count in scope)

    def hazard(self, hazard: Hazard) -> Hazard:
        condition, time = self.terms([hazard.condition, hazard.time])
        return replace(hazard, condition=self._guard & condition, time=time, scope=self.scope(hazard.scope))

    def event(self, event: Event) -> Event:
        return replace(
            event,
            when=self._guard & self.term(event.when),
            time=self.term(event.time),
            operands=tuple(map(self.value, event.operands)),
            state=self.state(event.state),
            scope=self.scope(event.scope),
            unordered=tuple(map(self.terms, event.unordered)),
        )

    def access(self, access: Access) -> Access:
        if isinstance(access, Statement) and access.value is not None:
            access = replace(access, value=self.value(access.value))
        return replace(
            access,
            when=self._guard & self.term(access.when),
            cell=self.terms(access.cell),
            scope=self.scope(access.scope),
        )
