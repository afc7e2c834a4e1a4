"""Consistency of fastmath choices: each nondeterministic (*free*) value of the source is chosen once.

This is premise 2 of the rule in `fastmath`, and must hold however many results, calls and cells use the value.

A choice pairs a free term of the source with the target's term for it. A free term that the target has itself is
paired with itself. Terms have local symbols, such as the index of a cell, so one choice stands for many.
The premise is that any two choices for one execution of an op give one value. Terms do not say which execution they
come from, so it is demanded wherever a necessary condition for that holds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from verifier.semantics import Scalar, Tensor, Value, terms_of
from verifier.semantics.entry import Outcome
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    FloatFormat,
    Replacement,
    Symbol,
    Term,
    all_of,
    any_of,
    implies,
    integer,
    ite,
    linear_parts,
    local_like,
    postorder,
    substitute,
    substitute_all,
)
from verifier.terms.fastmath import COMMUTATIVE, FreeOp, reassociated_op
from verifier.terms.logic import conjuncts
from verifier.terms.substitution import instantiate

FUSABLE = FreeOp("float_mul", frozenset({"contract"}))  # its own value is exact
_SYMMETRIC = (*COMMUTATIVE, "float_equal", "fastmath")


class FreeTerms:
    """The set of terms that have a `fastmath` term or a fence in them."""

    def __init__(self) -> None:
        self._known: dict[Term, bool] = {}

    def __contains__(self, root: Term) -> bool:
        known = self._known
        if root not in known:
            for term in postorder([root], lambda term: () if term in known else term.args):
                if term not in known:
                    known[term] = term.op in ("fastmath", "fence") or any(known[arg] for arg in term.args)
        return known[root]

    def is_choice(self, term: Term) -> bool:
        """Whether the term's value is open even where those of its operands are settled."""
        if term.op == "fold":
            return any(body in self for body in term.args[len(term.data) :])
        return term.op == "fastmath" and term.data != FUSABLE

    def roots(self, terms: Iterable[Term]) -> list[Term]:
        """The choices in `terms` whose values count: not the partial sums of a sum in any order, nor a fold's steps."""
        found: dict[Term, None] = {}
        pending: list[tuple[Term, str | None]] = [(term, None) for term in terms]
        seen: set[tuple[int, str | None]] = set()
        accumulators: set[Symbol] = set()
        while pending:
            term, around = pending.pop()
            if term not in self or (term.id, around) in seen:
                continue
            seen.add((term.id, around))
            if term.op == "ite":
                pending += [(term.args[0], None), (term.args[1], around), (term.args[2], around)]
                continue
            op = reassociated_op(term)
            if self.is_choice(term) and term.locals.isdisjoint(accumulators) and (op is None or op != around):
                found[term] = None
            accumulators.update(term.data[1:] if term.op == "fold" else ())
            pending += [(arg, op) for arg in (term.args[:-1] if term.op == "fastmath" and op else term.args)]
        return list(found)


@dataclass(frozen=True, eq=False)
class _Choice:
    """A free term of the source, and the target's term that is chosen as its value."""

    source: Term
    target: Term
    when: Term  # necessary for a proof to rest on it
    step: frozenset[Symbol]  # the index and state of the folds whose running values it depends on

    @cached_property
    def elsewhere(self) -> list[Term]:
        """Its three terms at any other cell or iteration."""
        return substitute_all([self.source, self.target, self.when], self._renaming(self.step))

    @cached_property
    def again(self) -> tuple[Term, Term]:
        """A condition and its target at any cell or iteration where the source may be this same execution.

        Every index in the source is then as it is here.
        """
        indices = _indices(self.source)
        renaming = self._renaming(self.step | {each.data for each in indices if each.op == "apply" and not each.args})
        target, when, *others = substitute_all([self.target, self.when, *indices], renaming)
        return when & all_of(x == y for x, y in zip(indices, others, strict=True)), target

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether it may be the same term at other indices, as `x[i] + x[j]` is. It then stands for two executions."""
        shapes: dict[Term, object] = {}
        numbers: dict[object, int] = {}
        for term in postorder([self.source], lambda term: term.args if term.locals else ()):
            args = [arg for arg in (term.args if term.locals else ()) if arg.sort is not INT]
            shape = (term.op, term.data if term.op == "apply" else None, *sorted([str(shapes[arg]) for arg in args]))
            shapes[term] = numbers.setdefault(shape if term.locals else term.id, len(numbers))
            unordered = set(args if term.op in ("and", "same") else args[:2] if term.op in _SYMMETRIC else ())
            if len({shapes[arg] for arg in unordered}) < len(unordered):
                return True
        return False

    def _renaming(self, fixed: frozenset[Symbol]) -> dict[Symbol, Replacement]:
        return {each: local_like(each) for each in (self.source.locals | self.target.locals | self.when.locals) - fixed}

    @cached_property
    def is_ground(self) -> bool:
        """Whether every index in it is known. Two such terms that differ come from different executions."""
        if self.source.locals:
            return False
        return all(term.is_constant or isinstance(term.sort, FloatFormat) for term in postorder([self.source]))


class Choices:
    """The choices of one proof. Each method that makes one gives the condition that it agrees with all before it."""

    def __init__(self, target: Outcome, free: FreeTerms, is_logged: bool) -> None:
        self._target, self._free, self._is_logged = target, free, is_logged
        self._inputs = set(target.run.env.unknowns.values())
        self._steps: dict[Symbol, frozenset[Symbol]] = {}
        self._exact: list[_Choice] = []
        self._others: list[_Choice] = []
        self._coincide: dict[tuple[int, int], Term] = {}

    def enter_step(self, index: Symbol, state: Sequence[Symbol], target: Sequence[Term]) -> None:
        """One step of two folds is about to be compared. The fold as a whole is a choice of its own."""
        self._steps.update(dict.fromkeys(state, frozenset({index, *state})))
        self._others += [kept for kept in map(self._as_itself, self._free.roots(target)) if kept.step]

    def exactly(self, source: Term, value: Term, when: Term) -> Term:
        """Choose to use no freedom anywhere in `source`. Such choices agree with each other."""
        self._exact.append(self._choice(source, value, when))
        return self._agrees(self._exact[-1], (*self._kept, *self._others))

    def choose(self, source: Term, target: Term, when: Term) -> Term:
        choice = self._choice(source, target, when)
        self._others.append(choice)
        return self._agrees(choice, (*self._kept, *self._others, *self._exact))

    def _choice(self, source: Term, target: Term, when: Term) -> _Choice:
        return _Choice(source, target, when, frozenset().union(*[self._steps.get(x, ()) for x in source.locals]))

    def _as_itself(self, term: Term) -> _Choice:
        return self._choice(term, term, TRUE)

    @cached_property
    def _kept(self) -> list[_Choice]:
        """The target's own free values, on which any equality with the source's may rest."""
        made = list(self._target.run.fastmath.values)
        terms = list(_terms_of(self._target)) if made else []
        # A recurrence hides the terms of its loop.
        if self._is_logged or any(t.op == "apply" and t.args and t.data not in self._inputs for t in postorder(terms)):
            terms += made
        return list(map(self._as_itself, self._free.roots(terms)))

    def _agrees(self, choice: _Choice, earlier: Iterable[_Choice]) -> Term:
        conditions = []
        for other in earlier:
            if bool(choice.step) != bool(other.step):
                continue
            if choice.is_ground and other.is_ground and choice.source is not other.source:
                continue
            for same, target in self._coincidences(choice, other):
                if same is not FALSE:
                    conditions.append(implies(same, _given(same, choice.target == target)))
        return all_of(conditions)

    def _coincidences(self, choice: _Choice, other: _Choice) -> Iterator[tuple[Term, Term]]:
        """Conditions, one of which holds where both are for one execution, each with the other's target there."""
        if choice.source is other.source and not other.is_symmetric:
            yield other.again
            return
        source, target, when = other.elsewhere
        for same in _cases(self._may_coincide(choice.source, source)):
            yield same & when, target

    def _may_coincide(self, a: Term, b: Term) -> Term:
        """Necessary for two terms to be one value of the source. Substitution folds no `fastmath` term or input."""
        if a is b or a.sort is not b.sort:
            return TRUE if a is b else FALSE
        if (key := (a.id, b.id)) not in self._coincide:
            self._coincide[key] = self._by_structure(a, b)
        return self._coincide[key]

    def _by_structure(self, a: Term, b: Term) -> Term:
        for x, y in ((a, b), (b, a)):
            if x.op == "fence":
                return self._may_coincide(x.args[0], y)
            if x.op == "ite" and x in self._free and x.args[0] not in self._free:
                return ite(x.args[0], self._may_coincide(x.args[1], y), self._may_coincide(x.args[2], y))
        if a.op == "fastmath" == b.op:
            if a.data != b.data or len(a.args) != len(b.args):
                return FALSE
            ours, theirs = a.args[:-1] or a.args, b.args[:-1] or b.args
            orders = [theirs, (theirs[1], theirs[0], *theirs[2:])] if a.data.name in COMMUTATIVE else [theirs]
            return any_of(all_of(map(self._may_coincide, ours, order)) for order in orders)
        for x, y in ((a, b), (b, a)):
            if x.op == "apply" and x.data in self._steps and self._is_rigid(y):
                return FALSE  # only steps are compared with steps, and each has what its fold carries as a symbol
            if x.op == "fold" and self._is_rigid(y) and all(self._is_apart(end, y) for end in _ends(x)):
                return FALSE
        if self._is_rigid(a) and self._is_rigid(b):
            is_same_input = a.op == "apply" and a.data is b.data
            return all_of(x == y for x, y in zip(a.args, b.args, strict=True)) if is_same_input else FALSE
        if a.op == "fold" == b.op:
            (ours_first, ours_skip), (theirs_first, theirs_skip) = _first_step(a), _first_step(b)
            return self._may_coincide(ours_first, theirs_first) | ((ours_skip | theirs_skip) & self._share_inputs(a, b))
        return self._share_inputs(a, b) if "fold" in (a.op, b.op) else a == b

    def _is_rigid(self, term: Term) -> bool:
        """Whether substitution leaves its op as it is."""
        return term.op in ("fastmath", "constant") or (term.op == "apply" and term.data in self._inputs)

    def _is_apart(self, a: Term, b: Term) -> bool:
        return self._is_rigid(a) and a is not b and (a.op != b.op or a.data != b.data)

    def _share_inputs(self, a: Term, b: Term) -> Term:
        ours, theirs = self._read_by(a), self._read_by(b)
        return FALSE if ours and theirs and ours.isdisjoint(theirs) else a == b

    def _read_by(self, root: Term) -> set[Symbol]:
        """The float inputs that a term is made of; none where a loop hides some."""
        read = {t.data for t in postorder([root]) if t.op == "apply" and t.sort is not INT and not t.data.level}
        return {each for each in read if isinstance(each.sort, FloatFormat)} if read <= self._inputs else set()


def _first_step(term: Term) -> tuple[Term, Term]:
    """Where a chain of folds begins, which two that end in the same execution have in common. And the condition that a
    fold on the way has no step in this cell or iteration: a term for just that one lacks the fold, and begins later."""
    is_skipped = FALSE
    while term.op == "fold":
        count, *starts = term.args[: len(term.data)]
        is_skipped |= count <= 0 if count.locals else FALSE
        term = starts[0] if starts[0].op == "fold" else instantiate(term, [integer(0), *starts])[0]
    return term, is_skipped


def _ends(fold: Term) -> Iterator[Term]:
    """What may give a fold its value: a start, or the last op of a step."""
    arms = list(postorder([fold], lambda t: t.args[1:] if t.op in ("ite", "fold") else t.args * (t.op == "fence")))
    bound = {each for term in arms if term.op == "fold" for each in term.data} - fold.locals
    return (t for t in arms if t.op not in ("ite", "fold", "fence") and not (t.op == "apply" and t.data in bound))


def _cases(condition: Term) -> list[Term]:
    """The alternatives of a disjunction, so that each may fix indices."""
    return [~part for part in conjuncts(~condition)] if condition.op == "not" else [condition]


def _given(condition: Term, claim: Term) -> Term:
    """`claim`, with the local indices that `condition` fixes put in, as the solver cannot look into a fold."""
    equations = [part for part in conjuncts(condition) if part.op == "is_zero"]
    while equations and claim is not TRUE:
        equation = equations.pop()
        for atom, factor in linear_parts(equation.args[0])[1].items() if equation.op == "is_zero" else ():
            if atom.op == "apply" and atom.data.local and not atom.args and abs(factor) == 1:
                value = atom - equation.args[0] * factor
                claim, *equations = substitute_all([claim, *equations], {atom.data: value})
                break
    return claim


def _indices(source: Term) -> list[Term]:
    """The integers, conditions and loop-carried values in a term that depend on its local symbols."""
    found: list[Term] = []
    for term in postorder([source], lambda term: term.args if term.locals else ()):
        if term.op == "apply" and term.data.local and term.sort is not INT:
            found.append(term)
        if term.op == "apply" or isinstance(term.sort, FloatFormat):
            found += [arg for arg in term.args if not isinstance(arg.sort, FloatFormat) and arg.locals]
    # In a fold, those of the first step will do.
    found = [substitute(each, {x: integer(0) for x in each.locals if x.level and x.sort is INT}) for each in found]
    return [each for each in dict.fromkeys(found) if not any(x.level for x in each.locals)]


def _terms_of(outcome: Outcome) -> Iterator[Term]:
    """Every term that says what a run does."""
    run = outcome.run
    values: list[Value] = [*(outcome.results or ()), *run.state.values()]
    for event in run.events:
        values += [*event.operands, *event.state.values()]
        yield from (event.when, *[count for _, count in event.scope])
    yield from (hazard.condition for hazard in run.hazards)
    for value in values:
        if not isinstance(value, Scalar):
            yield from value.shape
        if isinstance(value, Tensor):
            cell = [Symbol("cell", INT, 0, max(dim.high - 1, 1), local=True)() for dim in value.shape]
            yield from terms_of(value.at(cell))
        elif isinstance(value, Scalar):
            yield from terms_of(value)
        else:
            yield from (value.offset, *value.strides, *[place.when for place in value.places])
