"""The rule of simulation, which proves a long program piece by piece, at its cut points.

Both programs run with a symbol for each large value (`definitions`). The target's pieces are then taken in order.

Premises, for each symbol of the target that is given a match:
1. In every cell of its shape, its definition equals the matched term, but where `unless` holds. This may suppose that
   the source is defined until the value is made. Any symbol may be unfolded, and the others are arbitrary. An exact
   reduction may be compared by the rule for reductions.
2. Or else the matched term is a symbol of the source, whose definition permits the target's by the fastmath rule. That
   definition is private, and no premise has unfolded it before or does so later.
A nest of loops is matched by the rule of induction, under its premises.

Conclusion: the target's run is the same with the matches in place of its symbols, up to the time at which the source
is undefined, in one run that the source may make.

Why: by induction on the pieces, as each premise is stated with the earlier matches in place, and holds whatever the
folded symbols stand for. Bits, poison and the contents of buffers are all such symbols. Shapes, hazards and calls are
not matched, and remain obligations. In the source's run each free value is what the target's same op gives, but for
those of 2: no other premise or obligation speaks of them, so each is chosen once.

A piece that has no match keeps its definition, and so becomes part of the pieces that use it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Protocol

from verifier.proving.kernel.assumptions import Occurrences, SourceAssumptions
from verifier.proving.kernel.choices import FUSABLE
from verifier.proving.kernel.definitions import Cut, CutPoints, Definition, Definitions, IsLarge
from verifier.proving.kernel.fastmath import FastmathRule, unfenced
from verifier.proving.kernel.loops.equations import Loop
from verifier.proving.kernel.loops.folds import with_narrow_accumulators
from verifier.proving.kernel.loops.induction import Alignment, Induction
from verifier.proving.kernel.loops.mappings import Pairings
from verifier.proving.kernel.loops.reductions import ReductionRule
from verifier.proving.kernel.loops.substitution import Substitution
from verifier.proving.kernel.loops.summaries import Heuristics, Summariser
from verifier.proving.kernel.proof import Proof, stated
from verifier.proving.pair import Pair
from verifier.semantics import Scalar, in_range
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.execution import GiveUp
from verifier.semantics.memory import Memory
from verifier.smt import Answer, Manner, Solver
from verifier.terms import (
    FALSE,
    INT,
    Replacement,
    Symbol,
    Term,
    clock,
    ite,
    maximum,
    minimum,
    postorder,
    substitute,
    transform,
)
from verifier.terms.clock import OutOfTime
from verifier.terms.fastmath import fence
from verifier.terms.substitution import rebuild

CHECK_SECONDS, NEST_SECONDS = 0.5, 1.0
_EXACT = ("float_add", "float_mul", "float_div", "float_convert", "float_abs", "float_less", "is_nan", "library")


@dataclass(frozen=True, eq=False)
class Match:
    """A guess that a symbol of the target is `value`, over its own cells."""

    value: Term
    unfolded: Sequence[Symbol] = ()  # the definitions that show it
    unless: Term = FALSE
    uses_freedom: bool = False  # by premise 2


class Matcher(Protocol):
    """The heuristic that proposes matches, best first. The first that holds is kept."""

    def values(self, cut: Cut, definition: Definition) -> Iterable[Match]: ...

    def nests(self, induction: Induction) -> Iterable[Alignment]: ...


class _Equality(FastmathRule):
    """Plain equality in place of the fastmath rule, as the free values that are left have been chosen."""

    def permits(self, source: Term, target: Term) -> Term:
        return source == target


class _ByElement(Memory):
    """Memory on which a structured op is the nest of loops that it stands for."""

    by_element = True


class Simulation:
    """One proof by simulation. It runs both programs and checks the premises; `known` has the conclusions so far."""

    def __init__(
        self,
        pair: Pair,
        env: Environment,
        solver: Solver,
        heuristics: Heuristics,
        is_large: IsLarge,
        pairings: Pairings,
        by_element: bool = False,
    ) -> None:
        self.definitions, self._solver, self._pairings = Definitions(), solver, pairings
        self._by_element = by_element
        self.known: dict[Symbol, Replacement] = {}
        self.matches: list[Term] = []  # the terms of the source in those
        self.chosen: set[Symbol] = set()  # by premise 2
        self._flags_used: set[str] = set()
        self._notes: dict[str, None] = {}
        env.chooses_alike = True  # no policy for the source's choices could reach those inside a definition
        before = Summariser(solver, heuristics)
        after = Summariser(solver, heuristics, before)
        self._source_loops, self._target_loops = before.loops, after.loops
        self.source, self.source_pieces = self._run(pair, "source", env, before, is_large)
        self._of_source = frozenset(self.definitions)
        if any(loop.has_atomics and loop.again is not None for loop in self._source_loops):
            raise GiveUp("a loop holds an atomic, and may be waiting")
        self.target, self.target_pieces = self._run(pair, "target", env, after, is_large)
        self._assumptions = SourceAssumptions(self.source.run)

    def _run(
        self, pair: Pair, side: str, env: Environment, loops: Summariser, is_large: IsLarge
    ) -> tuple[Outcome, list[Cut | list[Loop]]]:
        env.cut_points = cuts = CutPoints(self.definitions, loops.loops, is_large)
        outcome = pair.run(side, env, loops, loops.heuristics.budget, memory=_ByElement if self._by_element else Memory)
        env.cut_points = None
        cuts.cut(outcome.run, [])
        self._notes |= loops.notes
        return outcome, cuts.pieces

    def sweep(self, matcher: Matcher) -> None:
        for piece in self.target_pieces:
            clock.check_time()
            if isinstance(piece, list):
                self._match_nest(piece, matcher)
                continue
            for definition in piece.definitions:
                definition.body = _clamped(self.rewritten(definition.body), definition.symbol)
                any(self._accepts(piece, definition, match) for match in matcher.values(piece, definition))

    def rewritten(self, term: Term) -> Term:
        """A term of the target, with the matches in place."""
        return substitute(term, self._known_in([term]))

    def _known_in(self, terms: Iterable[Term]) -> dict[Symbol, Replacement]:
        return {t.data: self.known[t.data] for t in postorder(terms) if t.op == "apply" and t.data in self.known}

    def _match_nest(self, nest: list[Loop], matcher: Matcher) -> None:
        if not any(loop.recurring or loop.again is not None for loop in nest):
            return
        for loop in nest:
            sizes = [*[count for _, count in loop.outer], *[dim for each in loop.variables for dim in each.shape]]
            loop.substitute(self._known_in([*loop.terms(), *sizes]))
        rules = [Induction(self._source_loops, nest, x, self._solver) for x in (Occurrences(()), self._assumptions)]
        for guess in matcher.nests(rules[0]):
            if not (found := rules[0].established([guess], {})):
                # All the hazards of a long program make a query that the solver is slow to give up.
                with suppress(OutOfTime), clock.within(NEST_SECONDS):
                    found = rules[1].established([guess], {})
            if found:
                self.known |= found
                self.matches += [each.value for each in guess.invariants]
                self._notes |= dict.fromkeys(guess.notes)
                return

    def can_choose(self, value: Term) -> bool:
        """Whether the term is a symbol that premise 2 applies to."""
        found = self.definitions.get(value.data) if value.op == "apply" and value.data in self._of_source else None
        return found is not None and found.is_free and found.is_private

    def broken(self, cut: Cut, definition: Definition, match: Match) -> tuple[Term, list[Symbol], FastmathRule]:
        """Where the premise fails; the symbols that it unfolds; and the rule that has counted the flags."""
        definitions = self.definitions
        symbols = [each for each in match.unfolded if each in definitions and each not in self.chosen]
        if match.uses_freedom:
            symbols = [each for each in symbols if not (each in self._of_source and definitions[each].is_free)]
        value = definitions.unfolded([match.value], [match.value.data])[0] if match.uses_freedom else match.value
        terms = definitions.unfolded([value, definition.body, match.unless], symbols)
        if terms[0] is not terms[1] and any(term.op in ("fence", "fold") for term in postorder(terms)):
            terms = transform(terms, lambda term: with_narrow_accumulators(_without_idle_fences(term)))
        expected, made, unless = terms
        may_regroup = expected is not made and (match.uses_freedom or expected not in definitions.free)
        rule = ReductionRule(self._alone(made), self._pairings) if may_regroup else _Equality()
        inside = self.rewritten(in_range([cell() for cell in cut.cells], cut.shape))
        return inside & ~unless & ~rule.permits(expected, made), symbols, rule

    def _alone(self, term: Term) -> Outcome:
        """The target, as if it computed nothing else."""
        run = copy(self.target.run)
        run.hazards, run.events, run.state, run.fastmath = [], [], {}, copy(run.fastmath)
        run.fastmath.values = dict.fromkeys(self.definitions.free.roots([term]))
        return replace(self.target, run=run, results=[Scalar(term)])

    def _accepts(self, cut: Cut, definition: Definition, match: Match) -> bool:
        symbol, value = definition.symbol, match.value
        if value.sort is not symbol.sort or (match.uses_freedom and not self.can_choose(value)):
            return False
        broken, unfolded, rule = self.broken(cut, definition, match)
        is_always = self._is_impossible(broken)
        if not is_always:
            (excused,) = self.definitions.unfolded([self._assumptions.by(self.rewritten(cut.time))], unfolded)
            if excused is FALSE or not self._is_impossible(broken, ~excused):
                return False
        for each in unfolded:
            self.definitions[each].is_private = False
        if match.uses_freedom:
            self.chosen.add(value.data)
            self.definitions[value.data].is_private = False
            value.data.reassociated = symbol.reassociated
            self._flags_used |= rule.flags_used
        own = symbol(*[cell() for cell in cut.cells])
        whole = ite(match.unless, own, value)

        def at(*index: Term) -> Term:
            found = substitute(whole, dict(zip(cut.cells, index, strict=True)))
            return found if is_always and not index else _clamped(found, symbol)

        self.known[symbol] = at
        self.matches.append(value)
        return True

    def _is_impossible(self, *conditions: Term) -> bool:
        if conditions[0] is FALSE:
            return True
        manner = Manner.QUICK if conditions[0].depth else Manner.THOROUGH
        reply = self._solver.check(conditions, CHECK_SECONDS, efforts=2, models=False, manner=manner)
        return reply.answer is Answer.UNSAT

    def concluded(self) -> Proof:
        """The obligations that are left."""
        self.definitions.reveal(but=self.chosen)
        rule = _Equality()
        rule.flags_used = self._flags_used
        proof = stated(self.source, Substitution(self.known).outcome(self.target), rule)
        count = sum(symbol in self.definitions for symbol in self.known)
        proof.strategies = [*self._notes, f"simulation: {count} values of the target are matched with the source's"]
        proof.has_loops = bool(self._source_loops or self._target_loops)
        proof.has_recurrences = any(loop.recurring for loop in (*self._source_loops, *self._target_loops))
        return proof


def _clamped(value: Term, symbol: Symbol) -> Term:
    """In the symbol's range, for which terms were folded, even at a cell or an iteration that no premise covers.

    A definition that left its symbol's range there would rule out that input.
    """
    if value.sort is INT:
        value = maximum(value, int(symbol.low)) if value.low < symbol.low else value
        value = minimum(value, int(symbol.high)) if value.high > symbol.high else value
    return value


def _without_idle_fences(term: Term) -> Term:
    """A fence does nothing around a value that has been chosen to be exact, or under an op that may not regroup."""
    if term.op == "fence":
        return fence(term.args[0])
    if term.op in _EXACT or (term.op == "fastmath" and term.data == FUSABLE):
        found = rebuild(term, list(map(unfenced, term.args)))
        return found if found.op == term.op else term
    return term
