"""Quantifier instantiation: binders and axioms become finitely many lemmas, so the solver sees no quantifier.

A binder itself is left uninterpreted. Every lemma is valid, so a poor choice of them can only lose a proof.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.terms import (
    INT,
    TRUE,
    Symbol,
    Term,
    all_of,
    conjuncts,
    implies,
    index_below,
    integer,
    linear_parts,
    outside_binders,
    postorder,
    within,
)
from verifier.terms.core import BINDERS
from verifier.terms.integers import linear
from verifier.terms.substitution import instantiate, unroll


@dataclass(frozen=True)
class Effort:
    """The limits on one attempt at instantiation."""

    rounds: int
    guesses: int  # instances of one binder
    instances: int  # of all together
    unfoldings: int  # how often an axiom may lead to another
    written_out: int  # a binder of at most this many trips is unrolled


EFFORTS = (Effort(2, 5, 60, 2, 2), Effort(3, 12, 400, 5, 4), Effort(4, 32, 1500, 10, 32))
MOST_AXIOMS = 600
MOST_FOLD_PAIRS = 60
_COMPARISONS = ("non_negative", "is_zero")

# Where an integer stands: as an argument of a symbol, or as the operand of a kind of op.
Site = tuple[object, int]


def is_quantified(assertions: Sequence[Term]) -> bool:
    return any(
        term.op in BINDERS or (term.op == "apply" and term.data.axiom)
        for term in postorder(assertions, outside_binders)
    )


def _sites(term: Term) -> Iterator[tuple[Site, Term]]:
    if term.op == "apply":
        yield from (((term.data, at), arg) for at, arg in enumerate(term.args) if arg.sort is INT)
    elif term.op in _COMPARISONS:
        yield ("comparison", 0), term.args[0]
    elif term.op in ("wrap", "div", "mod"):
        yield (term.op, 0), term.args[0]


def _without_wraps(term: Term) -> Term:
    """Index arithmetic seldom wraps, so a guess may suppose that it does not."""
    offset, parts = linear_parts(term)
    if all(atom.op != "wrap" for atom in parts):
        return term
    return sum((n * (atom.args[0] if atom.op == "wrap" else atom) for atom, n in parts.items()), integer(offset))


class Instantiation:
    """A query with the lemmas for its binders and axioms added, in `assertions`."""

    def __init__(self, assertions: Sequence[Term], effort: Effort) -> None:
        self.assertions = list(assertions)
        self._effort = effort
        self._seen: set[tuple[int, bool]] = set()
        self._ground: dict[Site, dict[Term, None]] = {}
        self._witnesses: dict[Term, None] = {}
        self._counts: dict[Term, None] = {}
        self._denied: dict[Term, set[Term]] = {}  # each `exists` that may be false, and where it has been tried
        self._folds: list[Term] = []
        self._axioms = self._pairs = self._instances = 0
        self._pending = [(term, True, 0) for term in reversed(assertions)]
        self._drain()
        for _ in range(effort.rounds):
            self._instantiate_all()

    def _add(self, lemma: Term, generation: int) -> None:
        if lemma is not TRUE:
            self.assertions.append(lemma)
            self._pending.append((lemma, True, generation))

    def _relate(self, premise: Term, conclusion: Term, explored: Term, positive: bool) -> None:
        """Add an implication of which only one side is new."""
        if (lemma := implies(premise, conclusion)) is not TRUE:
            self.assertions.append(lemma)
            self._pending.append((explored, positive, 0))

    def _drain(self) -> None:
        """Visit each subterm in each polarity in which it occurs, the early generations first."""
        while self._pending:
            stack, self._pending = self._pending, []
            while stack:
                term, positive, generation = stack.pop()
                if (term.id, positive) in self._seen:
                    continue
                if (term.id, not positive) not in self._seen:
                    self._meet(term, generation)
                self._seen.add((term.id, positive))
                if term.op == "exists" and term.args[0].high > self._effort.written_out:
                    self._skolemise(term) if positive else self._denied.setdefault(term, set())
                if term.op in ("not", "and"):
                    stack += [(arg, positive == (term.op == "and"), generation) for arg in reversed(term.args)]
                else:
                    stack += [
                        (arg, sign, generation) for arg in reversed(outside_binders(term)) for sign in (True, False)
                    ]

    def _meet(self, term: Term, generation: int) -> None:
        for site, operand in _sites(term):
            self._ground.setdefault(site, {})[_without_wraps(operand)] = None
        if term.op == "apply" and term.data.local and not term.args and not term.data.axiom and term.sort is INT:
            self._witnesses[term] = None
        if term.op in BINDERS:
            self._counts[term.args[0]] = None
            if term.args[0].high <= self._effort.written_out:
                self._add(written_out(term), generation)
            elif term.op == "fold":
                self._compare_fold(term, generation)
        elif (
            term.op == "apply"
            and term.data.axiom
            and generation < self._effort.unfoldings
            and self._axioms < MOST_AXIOMS
        ):
            self._axioms += 1
            self._add(term.data.axiom(term), generation + 1)

    def _witness(self, count: Term) -> Term:
        witness = index_below(count, "witness")()
        self._witnesses[witness] = None
        return witness

    def _skolemise(self, binder: Term) -> None:
        witness = self._witness(binder.args[0])
        holds = within(witness, binder.args[0]) & instantiate(binder, [witness])[0]
        self._relate(binder, holds, holds, True)

    def _compare_fold(self, fold: Term, generation: int) -> None:
        self._add(implies(fold.args[0] <= 0, fold == fold.args[1]), generation)
        for other in reversed(self._folds):
            if [v.sort for v in other.data] == [v.sort for v in fold.data] and self._pairs < MOST_FOLD_PAIRS:
                self._pairs += 1
                self._add(fold_congruence(fold, other, self._witness(fold.args[0])), generation)
        self._folds.append(fold)

    def _instantiate_all(self) -> None:
        """One round. An instance's own binders are served in the same round, so a nest costs one."""
        ground = {site: list(terms) for site, terms in self._ground.items()}
        served: set[Term] = set()
        while fresh := [binder for binder in self._denied if binder not in served]:
            served.update(fresh)
            queues = [(binder, self._guesses(binder, ground)) for binder in fresh]
            # Everyone's best guess comes before anyone's second best.
            for rank in range(self._effort.guesses):
                for binder, guesses in queues:
                    if rank < len(guesses) and self._instances < self._effort.instances:
                        self._try(binder, guesses[rank])
            self._drain()

    def _try(self, binder: Term, index: Term) -> None:
        self._denied[binder].add(index)
        self._instances += 1
        holds = within(index, binder.args[0]) & instantiate(binder, [index])[0]
        self._relate(holds, binder, holds, False)

    def _guesses(self, binder: Term, ground: dict[Site, list[Term]]) -> list[Term]:
        count, tried = binder.args[0], self._denied[binder]
        votes: dict[Term, float] = {}
        for site, factor, rest in _triggers(binder):
            weight = 3 if isinstance(site[0], Symbol) else 1
            for operand in ground.get(site, ())[:48]:
                for guess in _solutions(site, factor, rest, operand):
                    votes[guess] = votes.get(guess, 0) + weight
        for guess in _edges(binder):
            votes[guess] = votes.get(guess, 0) + 2
        for witness in self._witnesses:
            votes[witness] = votes.get(witness, 0) + 1
        scored = {guess: self._score(guess, n) for guess, n in votes.items()}
        ranked = sorted(scored, key=lambda guess: -scored[guess])
        # A `while` loop's count is pinned down by those of other loops.
        others = [n - less for n in self._counts for less in (0, 1) if n is not count]
        ends = [count - 1, *(others[:2] if count.high == float("inf") else ()), integer(0)]
        order = dict.fromkeys([*ranked[:2], *ends, *ranked[2:6], *others, *ranked[6:]])
        possible = [guess for guess in order if guess.high >= 0 and (guess < count).data is not False]
        return [guess for guess in possible[: self._effort.guesses] if guess not in tried]

    def _score(self, guess: Term, votes: float) -> float:
        """An index that a witness reaches is the likeliest to matter."""
        reached = any(symbol() in self._witnesses for symbol in guess.locals if not symbol.axiom)
        return (votes + 4 * reached) / (1 + len(linear_parts(guess)[1]) / 4)


def _triggers(binder: Term) -> list[tuple[Site, int, Term]]:
    """The places where the body has `factor * index + rest`. Inner indices are taken for 0."""
    index = binder.data[0]
    variable, found = index(), {}
    for term in postorder([binder.args[1]], lambda term: term.args if index in term.locals else ()):
        for site, operand in _sites(term) if index in term.locals else ():
            offset, parts = linear_parts(_without_wraps(operand))
            if (factor := parts.pop(variable, 0)) and all(index not in atom.locals for atom in parts):
                rest = linear(offset, {atom: n for atom, n in parts.items() if not any(s.level for s in atom.locals)})
                found[site, factor, rest.id] = (site, factor, rest)
    return list(found.values())[:24]


def _edges(binder: Term) -> Iterator[Term]:
    """The last index that each upper bound in the body lets through."""
    index = binder.data[0]
    for part in conjuncts(binder.args[1]):
        test = part.args[0] if part.op == "not" else part
        if test.op == "non_negative":
            offset, parts = linear_parts(test.args[0] if test is part else -1 - test.args[0])
            if (factor := parts.pop(index(), 0)) < 0 and all(index not in atom.locals for atom in parts):
                yield linear(offset, parts) // -factor


def _solutions(site: Site, factor: int, rest: Term, operand: Term) -> Iterator[Term]:
    if isinstance(site[0], Symbol):
        yield (operand - rest) // factor
        return
    # A comparison matches where the rest cancels. It may have been turned round by the normal form.
    wanted = linear_parts(rest)[1]
    for form in (operand, -1 - operand, -operand) if site[0] == "comparison" else (operand,):
        parts = linear_parts(form - rest)[1]
        if (wanted and not any(atom in parts for atom in wanted)) or (not wanted and form is operand and form.locals):
            yield (form - rest) // factor


def written_out(binder: Term) -> Term:
    """In an instance at an impossible index, the steps of a fold may leave its range, and then nothing is said."""
    value = unroll(binder, int(binder.args[0].high))
    lows = [value >= binder.low] if isinstance(binder.low, int) else []
    highs = [value <= binder.high] if isinstance(binder.high, int) else []
    return implies(all_of([*lows, *highs]), binder == value)


def fold_congruence(a: Term, b: Term, index: Term) -> Term:
    """Two folds are equal, or they differ in range, in a start, or in one step. `index` must be fresh."""
    size = len(a.data)
    if any((x.low, x.high) != (y.low, y.high) for x, y in zip(a.data[1:], b.data[1:], strict=True)):
        return TRUE
    state = [Symbol("state", x.sort, x.low, x.high)() for x in a.data[1:]]
    steps = zip(instantiate(a, [index, *state]), instantiate(b, [index, *state]), strict=True)
    same_step = implies(within(index, a.args[0]), all_of(x == y for x, y in steps))
    same_range = (a.args[0] == b.args[0]) | ((a.args[0] <= 0) & (b.args[0] <= 0))
    same_start = all_of(x == y for x, y in zip(a.args[1:size], b.args[1:size], strict=True))
    return implies(same_range & same_start & same_step, a == b)
