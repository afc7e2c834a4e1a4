"""Searching at real sizes, with inputs that are one value but for some small integers.

Few terms of a sum are then not zero, so that most sums are exact and error bounds stay tight through a deep network.
"""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from verifier.proving.counterexamples.arrays.runs import ArrayRuns
from verifier.proving.counterexamples.needs import Refutation
from verifier.proving.counterexamples.sampling import Sampler, Style
from verifier.proving.inquiry import Inquiry
from verifier.results import Role, Unknown, Witness
from verifier.semantics.block_types import has_pointers
from verifier.semantics.execution import GiveUp
from verifier.terms import INT, Constant, FloatFormat, Symbol, clock
from verifier.terms.clock import OutOfTime

LARGEST_BLOCK = 1 << 20
MOST_POINTS = 4096  # of one input
FEWEST_INPUTS, MOST_INPUTS = 4, 60  # that are filled
THINNING_SECONDS, MOST_THINNINGS = 1.0, 40
Cell = tuple[int, ...]


def _corners(shape: Cell, dice: random.Random) -> list[Cell]:
    """Few cells, which meet those of other inputs in a product: the ends of the diagonal, and some corners."""
    last = tuple(size - 1 for size in shape)
    return [(0,) * len(shape), last, *[tuple(dice.choice((0, end)) for end in last) for _ in range(2)]]


def _of_vectors(shape: Cell, dice: random.Random) -> list[Cell]:
    """Only biases and scales have any. All rows of an activation are then alike, and are computed once."""
    return _corners(shape, dice) if math.prod(shape) == max(shape) else []


def _covering(shape: Cell, dice: random.Random) -> list[Cell]:
    """Cells in which each index of each axis occurs, as in a permutation matrix."""
    count = min(max(*shape, math.prod(shape) // max(shape)), MOST_POINTS)
    axes = [[at * max(size // count, 1) % size for at in range(count)] for size in shape]
    for axis in axes:
        dice.shuffle(axis)
    return [*zip(*axes, strict=True), tuple(size - 1 for size in shape)]


@dataclass(frozen=True)
class Pattern:
    """Inputs that are `rest`, but for `values` at some cells."""

    cells: Callable[[Cell, random.Random], list[Cell]]
    values: tuple[float, ...]
    rest: int = 0
    size: int = 67  # of each dynamic dimension: some whole tiles, and a part of one
    inputs: range = range(MOST_INPUTS + 1)  # how many it may fill
    wide: bool = False  # integers have any number of bits
    needs_integers: bool = False  # it is idle without an input of those


# Activations and norms are nearly linear on these. On larger ones, error bounds soon outgrow any difference.
SMALL = (3 / 1024, -3 / 1024)
CHEAPEST = (
    Pattern(_corners, (1, 2, 3), size=3),
    Pattern(_of_vectors, SMALL, size=3, inputs=range(MOST_INPUTS, sys.maxsize)),
    # Requantisation shifts out the effect of any small multiplier.
    Pattern(_covering, (1, 2, -1), size=3, wide=True, needs_integers=True),
)
FIRST = (
    *CHEAPEST,
    Pattern(_corners, SMALL, size=3, inputs=range(sys.maxsize)),
    Pattern(_covering, (1, 2, -1), size=3),
)
LATER = (
    # Digits that half of f32's, or of f64's, do not hold, so that a loss of precision shows.
    *[Pattern(_covering, (1 + 2.0**-digits, 1), size=3) for digits in (13, 27)],
    Pattern(_covering, (2, 3), rest=1),
    Pattern(_covering, (1, 2, 3)),
    Pattern(_covering, (1, -1, 5, -7, 12), wide=True),
)


def _windows(count: int) -> list[int]:
    """How many inputs to fill, of those that are read last. Zeros keep the layers before them exact, and cheap."""
    return [*_windows(count // 3), count] if count > 3 * FEWEST_INPUTS else [count]


def _filled(runs: ArrayRuns, pattern: Pattern, window: int) -> Witness:
    assert runs.env.witness is not None
    witness, dice = runs.env.witness.copy(), random.Random(0)

    def held(symbol: Symbol, value: float) -> Constant:
        if symbol.sort is INT:
            return int(min(max(math.ceil(value), symbol.low), symbol.high))
        assert isinstance(symbol.sort, FloatFormat)
        return symbol.sort.round(float(value))

    def drawn(symbol: Symbol) -> Constant:
        if symbol.sort is INT and (symbol.high < 1 or (pattern.wide and symbol.high < 1 << 31)):
            return dice.randint(int(symbol.low), int(symbol.high)) >> dice.randint(0, int(symbol.high).bit_length())
        return held(symbol, dice.choice(pattern.values))

    for at, (symbol, shape) in enumerate(reversed(runs.inputs.items())):
        assert symbol.unknown is not None
        cells = pattern.cells(shape, dice) if at < window and 0 not in shape else []
        clock.charge(clock.ELEMENT / 2 * len(cells))
        rest = witness.elsewhere[symbol.unknown] = held(symbol, pattern.rest if at < window else 0)
        witness.tables[symbol.unknown] = {cell: value for cell in cells if (value := drawn(symbol)) != rest}
    return witness


class SparseSearch:
    """Remembers the runs between its turns, as they serve all inputs of their sizes."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._runs: dict[int, ArrayRuns | None] = {}
        self._tried: set[tuple[Pattern, int]] = set()
        self._is_hopeless = False

    def _runs_at(self, size: int) -> ArrayRuns | None:
        inquiry, sampler = self._inquiry, Sampler(1, Style.PLAIN)
        for runs in filter(None, self._runs.values()):
            if not any(unknown.role is Role.SIZE for unknown in runs.env.unknowns):
                return runs

        def filler(unknown: Symbol, args: tuple[Constant, ...], usual: int | None) -> Constant:
            if unknown.role is Role.SIZE:  # only the block behind a pointer has a usual size
                return size if usual is None else min(usual, LARGEST_BLOCK)
            is_word = unknown.role is Role.VALUE and not args and unknown.low == -(1 << inquiry.options.index_width - 1)
            if is_word and has_pointers(inquiry.pair.before, inquiry.env()):  # it may be a size in a descriptor
                return size
            return sampler(unknown, args, usual)

        if size not in self._runs:
            witness, self._runs[size] = inquiry.witness(), None
            witness.on_arrays = True
            try:
                self._runs[size] = ArrayRuns(inquiry.pair, inquiry.env().fix(witness, filler), earlier=inquiry.solver)
            except GiveUp:
                self._is_hopeless = not any(unknown.role is Role.SIZE for unknown in witness.tables)
            except OutOfTime:
                del self._runs[size]  # a later turn may have more
                raise
        return self._runs[size]

    def first(self, patterns: Sequence[Pattern]) -> Refutation | None:
        for runs, pattern, window in self._trials(patterns):
            with suppress(GiveUp):
                if found := self._try(runs, pattern, window):
                    return found
        return None

    def _trials(self, patterns: Sequence[Pattern]) -> Iterator[tuple[ArrayRuns, Pattern, int]]:
        for pattern in patterns:
            if not self._is_hopeless and (runs := self._runs_at(pattern.size)) and runs.may_differ:
                is_idle = pattern.needs_integers and all(each.sort is not INT for each in runs.inputs)
                for window in [] if is_idle else _windows(len(runs.inputs)):
                    if window in pattern.inputs and not self._is_hopeless and (pattern, window) not in self._tried:
                        yield runs, pattern, window

    def _try(self, runs: ArrayRuns, pattern: Pattern, window: int) -> Refutation | None:
        started = clock.now()
        try:
            found = self._refutation(runs, _filled(runs, pattern, window))
        except GiveUp:
            self._is_hopeless = True  # the sizes stand in the way, and not the values
            raise
        self._tried.add((pattern, window))
        if found and clock.now() - started < THINNING_SECONDS / 2:
            with suppress(OutOfTime, GiveUp), clock.within(THINNING_SECONDS):
                for thinner in self._thinned(runs, found):
                    found = thinner
        return found

    def _refutation(self, runs: ArrayRuns, witness: Witness) -> Refutation | None:
        from verifier.proving.counterexamples.arrays.comparison import compare  # with NumPy, slow to import

        replay = compare(runs, witness)
        return Refutation(self._inquiry.pair, witness, replay, replay.difference) if replay.difference else None

    def _thinned(self, runs: ArrayRuns, found: Refutation) -> Iterator[Refutation]:
        """Drop points for as long as the same kind of difference shows, in ever smaller groups."""
        keys = [symbol.unknown for symbol in runs.inputs if symbol.unknown]
        points = [(key, cell) for key in keys for cell in found.witness.tables[key]]
        for group, _ in zip(_halves(points), range(MOST_THINNINGS), strict=False):
            witness = found.witness.copy()
            for key, cell in group:
                del witness.tables[key][cell]
            if (again := self._refutation(runs, witness)) and again.difference.kind is found.difference.kind:
                yield (found := again)
                group.clear()


Point = tuple[Unknown, tuple[int | str, ...]]


def _halves(points: list[Point]) -> Iterator[list[Point]]:
    """All the points, and then the halves of each group that the caller has not emptied, the largest first."""
    groups = [points]
    for group in groups:
        if group:
            yield group
        if len(group) > 1:
            groups += [group[: len(group) // 2], group[len(group) // 2 :]]
