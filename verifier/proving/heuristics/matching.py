"""Guesses at which value or nest of the source each one of the target is, for the kernel's rule of simulation.

A value is sought by its signature, and else among those that follow the last match. The two definitions are unfolded
until they use the same symbols. If that does not show the match, they are unfolded further.
"""

from __future__ import annotations

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from verifier.ir import ShapedType
from verifier.proving.heuristics.invariants import as_copy
from verifier.proving.heuristics.signatures import Signatures
from verifier.proving.kernel.definitions import Cut, Definition, IsLarge
from verifier.proving.kernel.loops.induction import Alignment, Induction
from verifier.proving.kernel.simulation import Match, Simulation
from verifier.proving.pair import Pair
from verifier.semantics import Index, delinearize, linearize
from verifier.terms import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    Replacement,
    Sort,
    Symbol,
    Term,
    constant,
    postorder,
    product_of,
    substitute,
    substitute_all,
)

SMALL_SCALAR = 24  # subterms
MOST_ALIKE, MOST_NEARBY, MOST_NESTS = 3, 8, 3  # candidates
MOST_UNMATCHED, MOST_MATCHED, MOST_REDUCTIONS = 48, 4, 3  # definitions that one match unfolds
MOST_FAILURES = 4  # more than the successes since; then only what needs no solver is guessed
MOST_MISSES, MISSED_REDUCTION = 100, 16  # after so many values in a row without a match, the rest are not tried
SAMPLES = 6


def what_to_name(pair: Pair) -> IsLarge:
    operations = (op for program in (pair.before, pair.after) for op in program.operations())
    has_indices = any(
        op.successors or any(isinstance(x.type, ShapedType) for x in op.operands) or (op.regions and op.operands)
        for op in operations
    )
    return all_but_indices if has_indices else every_operation


def every_operation(term: Term, is_element: bool) -> bool:
    """Names all but views and constants."""
    return term.op != "apply" or any(arg.op == "apply" and arg.args for arg in postorder(term.args))


def all_but_indices(term: Term, is_element: bool) -> bool:
    """Leaves short integer scalars as they are, as the rules for loops must see sizes and bounds."""
    if is_element or term.sort not in (INT, BOOL) or term.depth:
        return every_operation(term, is_element)
    subterms = list(islice(postorder([term]), SMALL_SCALAR + 1))
    return len(subterms) > SMALL_SCALAR or any(each.op == "fastmath" for each in subterms)


class Matching:
    def __init__(self, simulation: Simulation) -> None:
        self._rule, self._definitions = simulation, simulation.definitions
        self._signatures = Signatures(self._definitions)
        cuts = [each for each in simulation.source_pieces if isinstance(each, Cut)]
        cuts = [each for each in cuts if not (each.bits.is_constant and each.poison.is_constant)]
        self._cuts = list(
            {tuple([term.id for term in (cut.bits, cut.poison, *cut.shape)]): cut for cut in cuts}.values()
        )
        self._by_signature: dict[tuple[Sort, int], list[int]] = {}
        for at, cut in enumerate(self._cuts):
            for term in (term for term in (cut.bits, cut.poison) if not term.is_constant):
                self._by_signature.setdefault((term.sort, self._signatures.of(term)), []).append(at)
        nests = [each for each in simulation.source_pieces if isinstance(each, list)]
        self._nests = [nest[-1] for nest in nests if any(loop.recurring or loop.again is not None for loop in nest)]
        self._cursor = self._next_nest = self._failures = self._misses = 0
        self._uses: dict[Symbol, list[Symbol]] = {}
        self._partner: tuple[Cut, Term] | None = None  # the last cut that was matched, and the source's poison for it
        self._last: tuple[Symbol, int, Match, Cut, Term] | None = None
        self.matched: set[Symbol] = set()  # the source's

    def nests(self, induction: Induction) -> Iterator[Alignment]:
        """In lockstep with one of those that follow the last match. One that needs no solver comes first."""
        loop, start = induction.target[-1], self._next_nest
        nearby = [*range(start, min(start + MOST_NEARBY, len(self._nests))), *range(max(start - MOST_NEARBY, 0), start)]
        guesses = ((at, guess) for at in nearby if (guess := as_copy(induction, loop, self._nests[at])))
        doubtful = []
        for at, guess in guesses:
            if induction.without_solver().established([guess], {}) is not None:
                doubtful = [(at, guess)]
                break
            doubtful += [(at, guess)] * (self._failures < MOST_FAILURES)
        for at, guess in doubtful[:MOST_NESTS]:
            self._next_nest, self._misses = at + 1, 0
            yield guess
            self._failures += 1
        self._next_nest, self._failures = start, MOST_FAILURES  # little that follows a lost nest can be matched

    def values(self, cut: Cut, definition: Definition) -> Iterator[Match]:
        self._learn()
        self._misses += MISSED_REDUCTION if definition.body.depth and definition.symbol.sort is not BOOL else 1
        if self._misses > MOST_MISSES:
            return
        self._signatures.of(definition.symbol(*[cell() for cell in cut.cells]))
        if definition.symbol.sort is BOOL:
            yield from self._poisons(cut, definition)
            return
        for at, match, poison in self._candidates(cut, definition):
            self._last = definition.symbol, at, match, cut, poison
            yield match
            self._failures += 1

    def _learn(self) -> None:
        """Take note of the last guess, if the kernel has accepted it."""
        if self._last and self._last[0] in self._rule.known:
            _, at, match, cut, poison = self._last
            self._cursor, self._partner, self._last = at, (cut, poison), None
            self._failures, self._misses = max(self._failures - 1, 0), 0
            self.matched.update(self._definitions.used_by(match.value))

    def _poisons(self, cut: Cut, definition: Definition) -> Iterator[Match]:
        """The poison of the source's value, or none at all, or none but where the source has some."""
        poisons = [self._partner[1]] if self._partner and self._partner[0] is cut else []
        for other in [self._cuts[at] for at in self._alike(cut, definition)[:MOST_ALIKE] if not poisons]:
            poisons.append(
                substitute(other.poison, dict(zip(other.cells, next(_indexings(cut, other.shape)), strict=True)))
            )
        poisons = [each for each in poisons if each is not FALSE]
        for value, unless in (*[(each, FALSE) for each in (*poisons, FALSE)], *[(FALSE, each) for each in poisons[:1]]):
            if (unfolded := self._to_frontier(definition, value | unless)) is not None:
                match = Match(value, unfolded, unless)
                if self._survives_tests(cut, definition, match):
                    yield match
                    self._failures += 1

    def _alike(self, cut: Cut, definition: Definition) -> list[int]:
        """The source's values with the same signature, those after the last match first."""
        alike = self._by_signature.get((definition.body.sort, self._signatures.of(definition.body)), [])
        middle = bisect_left(alike, self._cursor + 1)
        alike = [*alike[middle : middle + MOST_NEARBY], *reversed(alike[max(middle - MOST_NEARBY, 0) : middle])]
        return [at for at in alike if self._fits(cut, self._cuts[at])]

    def _candidates(self, cut: Cut, definition: Definition) -> Iterator[tuple[int, Match, Term]]:
        alike = self._alike(cut, definition)
        nearby = range(max(self._cursor - 1, 0), min(self._cursor + 1 + MOST_NEARBY, len(self._cuts)))
        others = [at for at in nearby if at not in alike and self._fits(cut, self._cuts[at])]
        doubtful: list[tuple[int, Match, Term]] = []
        for at in alike:
            for match, poison in self._matches(cut, definition, self._cuts[at]):
                if self._rule.broken(cut, definition, match)[0] is FALSE:
                    yield at, match, poison
                doubtful.append((at, match, poison))
        yield from islice((each for each in doubtful if self._survives_tests(cut, definition, each[1])), MOST_ALIKE)
        for at in others:
            for match, poison in self._matches(cut, definition, self._cuts[at]):
                if self._survives_tests(cut, definition, match, surely=True):
                    yield at, match, poison
        for at, match, poison in doubtful[:1]:
            for wider in self._widened(definition, match, poison):
                if self._survives_tests(cut, definition, wider):
                    yield at, wider, poison

    def _fits(self, cut: Cut, other: Cut) -> bool:
        counts = self._rule.rewritten(product_of(cut.shape)), product_of(other.shape)
        is_alike = counts[0] is counts[1] or (
            len(cut.shape) == len(other.shape) and (counts[0] == counts[1]) is not FALSE
        )
        return cut.bits.sort is other.bits.sort and is_alike

    def _matches(self, cut: Cut, definition: Definition, other: Cut) -> Iterator[tuple[Match, Term]]:
        if (unfolded := self._to_frontier(definition, other.bits)) is None:
            return
        for index in _indexings(cut, other.shape):
            value, poison = substitute_all([other.bits, other.poison], dict(zip(other.cells, index, strict=True)))
            match = Match(value, unfolded)
            if not self._rule.can_choose(value) or self._rule.broken(cut, definition, match)[0] is FALSE:
                yield match, poison
            else:
                yield Match(value, unfolded, uses_freedom=True), poison

    def _widened(self, definition: Definition, match: Match, poison: Term) -> Iterator[Match]:
        if poison is not FALSE:
            yield Match(match.value, [*match.unfolded, *self._definitions.used_by(poison)], poison, match.uses_freedom)
        unfolded, roots = dict.fromkeys(match.unfolded), self._used_by(definition.symbol)
        for _ in range(2):
            below = [*roots, *[used for each in unfolded for used in self._used_by(each)]]
            if not (more := [each for each in below if each not in unfolded and not self._is_dear(each)]):
                return
            unfolded |= dict.fromkeys(more)
            yield Match(match.value, list(unfolded), uses_freedom=match.uses_freedom)

    def _used_by(self, symbol: Symbol) -> list[Symbol]:
        if symbol not in self._uses:
            self._uses[symbol] = self._definitions.used_by(self._definitions[symbol].body)
        return self._uses[symbol]

    def _is_dear(self, symbol: Symbol) -> bool:
        """A matched reduction is hardly ever computed again."""
        return symbol in self._rule.chosen or (symbol in self.matched and self._definitions[symbol].body.depth > 0)

    def _to_frontier(self, definition: Definition, value: Term) -> list[Symbol] | None:
        """The symbols to unfold, the latest first, until both terms use the same. None if they are too far apart."""
        sides = set(self._used_by(definition.symbol)), set(self._definitions.used_by(value))
        unfolded: list[Symbol] = []
        again = 0
        while pending := [
            each
            for each in sides[0] ^ sides[1]
            if each not in self.matched or (again < MOST_MATCHED and not self._is_dear(each))
        ]:
            reductions = sum(self._definitions[each].body.depth > 0 for each in unfolded)
            if len(unfolded) == MOST_UNMATCHED or reductions > MOST_REDUCTIONS:
                return None
            latest = max(pending, key=lambda each: self._definitions[each].position)
            unfolded.append(latest)
            again += latest in self.matched
            side = sides[latest in sides[1]]
            side.remove(latest)
            side.update(self._used_by(latest))
        return unfolded

    def _survives_tests(self, cut: Cut, definition: Definition, match: Match, surely: bool = False) -> bool:
        """Whether the premise holds on some random values. With `surely`, a test that cannot be run fails."""
        broken, dice = self._rule.broken(cut, definition, match)[0], random.Random(0)
        if self._failures >= MOST_FAILURES:
            return broken is FALSE
        if broken.is_constant or broken.depth:
            return broken is FALSE or (broken is not TRUE and not surely)
        symbols = list(dict.fromkeys(term.data for term in postorder([broken]) if term.op == "apply"))
        for _ in range(SAMPLES):
            found = substitute(broken, {each: _random_function(each, dice) for each in symbols})
            if found is TRUE or (surely and found is not FALSE):
                return False
        return True


def _random_function(symbol: Symbol, dice: random.Random) -> Replacement:
    table: dict[tuple[int, ...], Term] = {}

    def value(*args: Term) -> Term:
        if symbol.sort is not INT:
            made = dice.random() < 0.5 if symbol.sort is BOOL else dice.randint(-32, 32) / 4
        else:
            reach = 1 << dice.choice((3, 8, 64))
            low = int(min(max(symbol.low, -reach), symbol.high))
            made = dice.randint(low, int(max(min(symbol.high, reach), low)))
        return table.setdefault(tuple([arg.id for arg in args]), constant(made, symbol.sort))

    return value


def _indexings(cut: Cut, shape: Index) -> Iterator[Sequence[Term]]:
    """The cell of the source's value that a cell of the target's may be: the same, transposed or reshaped."""
    cells = [cell() for cell in cut.cells]
    orders = permutations(range(len(cells))) if len(cells) == len(shape) <= 4 else ()
    fitting = [o for o in orders if all((cut.shape[at] == dim) is not FALSE for at, dim in zip(o, shape, strict=True))]
    yield from ([cells[at] for at in order] for order in fitting[:2])
    if not fitting or fitting[0] != tuple(range(len(cells))):
        yield delinearize(linearize(cells, cut.shape), shape)
