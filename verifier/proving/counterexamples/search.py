"""The state of a search for a counterexample: the inputs that were tried, and the best that was found."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

from verifier.ir import ShapedType, holds_floats
from verifier.proving.counterexamples.differences import PRIORITY, Difference
from verifier.proving.counterexamples.needs import Refutation, is_disputable, largest_number
from verifier.proving.counterexamples.replay import refutation
from verifier.proving.counterexamples.sampling import Sampler, Style, constants_of
from verifier.proving.counterexamples.sparse_inputs import LARGEST_BLOCK, Pattern, SparseSearch
from verifier.proving.inquiry import Inquiry
from verifier.proving.pair import HUGE
from verifier.results import Kind, Role, Witness
from verifier.semantics.block_types import has_pointers
from verifier.semantics.environment import Filler, table_key
from verifier.smt import Model
from verifier.terms import Term, clock
from verifier.terms.clock import OutOfTime

READABLE = 32  # the largest number in a counterexample that is called small
LONGEST_REPLAY = 500_000_000  # ops, most of which are not interpreted
FUTILE_REPLAYS = 12
MOST_WASTED = 0.08  # seconds of work on samples of which none ran to its end


def _filled(witness: Witness, model: Model) -> Witness:
    for symbol, entries in model.items():
        if symbol.unknown and symbol.role is Role.CELL:
            witness.cells.setdefault(symbol.unknown, []).append(int(entries[0][1]))
        elif symbol.unknown:
            witness.tables.setdefault(symbol.unknown, {}).update({table_key(args): value for args, value in entries})
    return witness


class Search:
    """Keeps the best counterexample: of the preferred kind, needing nothing, of the most telling kind, and small."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self._pair, self._prefer = inquiry, inquiry.pair, inquiry.prefer
        self._models: dict[object, float] = {}  # that showed nothing, with the work that each had if too little
        self._compared = self._groundless = 0  # replays, and those of them in which no difference could count
        self._wasted: list[tuple[int, float]] = []  # of each sample that came to no end: its limit on ops, and its work
        self._seeds: dict[Style, int] = {}
        self._sparse = SparseSearch(inquiry)
        self.unrolled: dict[int, dict[Kind, list[Term]] | None] = {}  # the queries of bounded checks, by their bound
        self.best: Refutation | None = None
        self.zero_sign: Difference | None = None  # it rules out a proof, and is no ground for a refutation
        self.approximation = ""  # why a difference that a replay showed does not count
        self.wants_small = False
        self.is_misled = False  # the solver finds differences that a fastmath flag excuses
        self.bound_reached = 0  # no counterexample has this many trips or fewer

    def rank(self, kind: Kind) -> int:
        return -1 if kind is self._prefer else PRIORITY[kind]

    def could_improve(self, kind: Kind) -> bool:
        best = self.best
        return (
            best is None
            or is_disputable(best)
            or (self.wants_small and largest_number(best.witness) > READABLE)
            or self.rank(kind) < self.rank(best.difference.kind)
        )

    @property
    def is_settled(self) -> bool:
        return self.is_futile or not self.could_improve(self._prefer or Kind.WRONG_VALUE)

    @property
    def is_futile(self) -> bool:
        """Whether run after run meets an op without an encoding, or something else that rules out a refutation."""
        return not self.inquiry.searches or self._groundless == self._compared >= (1 if self.best else FUTILE_REPLAYS)

    def replay(self, witness: Witness, filler: Filler, ops: float) -> Refutation | None:
        try:
            runs = refutation(self._pair, witness, filler, self.inquiry.options, ops)
        except OutOfTime:
            return None
        if runs is None:
            return None
        self._compared += 1
        self._groundless += runs.is_open or not runs.is_modelled
        if runs.is_modelled and not runs.is_open:
            self.zero_sign = self.zero_sign or runs.zero_sign
        self.approximation = self.approximation or runs.excused
        return Refutation(self._pair, witness, runs, runs.difference) if runs.difference else None

    def _keep(self, found: Refutation | None) -> bool:
        def badness(each: Refutation) -> tuple[bool | int, ...]:
            kind, largest = each.difference.kind, largest_number(each.witness)
            return kind is not self._prefer, is_disputable(each), largest > HUGE, self.rank(kind), largest > READABLE

        if found and (self.best is None or badness(found) < badness(self.best)):
            self.best = found
        return found is not None

    @cached_property
    def _constants(self) -> list[int | float]:
        return constants_of((*self._pair.before.operations(), *self._pair.after.operations()))

    @cached_property
    def _has_floats(self) -> bool:
        results = (result for op in self._pair.before.operations() for result in op.results)
        return any(holds_floats(result.type) for result in results)

    @cached_property
    def most_elements(self) -> int:
        """Of a shaped value of the source, in its static dimensions. Without one, 0, or many if there are pointers."""
        values = (value for op in self._pair.before.operations() for value in (*op.operands, *op.results))
        shapes = (value.type.shape for value in values if isinstance(value.type, ShapedType))
        most = max((math.prod(dim for dim in shape if isinstance(dim, int)) for shape in shapes), default=0)
        return most or (LARGEST_BLOCK if has_pointers(self._pair.before, self.inquiry.env()) else 0)

    def sample(self, styles: Sequence[Style], ops: int, summarised: bool = False) -> None:
        """Replay a made-up input of each style."""
        for style in styles:
            if self.is_settled or not clock.left() or (not summarised and self._is_out_of_reach(ops)):
                return
            started, compared = clock.now(), self._compared
            seed = self._seeds[style] = self._seeds.get(style, -1) + 1
            sampler = Sampler(seed + 1024 * list(Style).index(style), style, self._constants, poison=seed % 6 == 5)
            self._keep(self.replay(self.inquiry.witness(summarised), sampler, ops + self._pair.size))
            if self._compared == compared:
                self._wasted.append((ops, clock.now() - started))

    def _is_out_of_reach(self, ops: int) -> bool:
        """Whether samples with at least this many ops have cost much, and no replay has ever come to an end."""
        wasted = [work for most, work in self._wasted if most >= ops]
        return not self._compared and len(wasted) > 1 and sum(wasted) > MOST_WASTED

    def try_patterns(self, patterns: Sequence[Pattern]) -> None:
        """Replay whole tensors on a sparse input of each pattern, until one refutes."""
        if self.inquiry.searches and not (self.inquiry.aliased or self.best):
            self._keep(self._sparse.first(patterns))

    def try_fillers(self, fillers: Iterable[Filler]) -> None:
        """Replay the input that each makes up, until one refutes."""
        for filler in fillers:
            if self.is_futile or not clock.left():
                return
            if self._keep(self.replay(self.inquiry.witness(), filler, LONGEST_REPLAY)):
                return

    def try_model(self, model: Model, ops: float = LONGEST_REPLAY, summarised: bool = False) -> bool:
        """Replay what the solver found. What it leaves open is made up."""
        given, seconds = _filled(self.inquiry.witness(summarised), model), clock.left()
        key = repr(sorted(given.tables.items())), repr(given.cells), summarised, ops
        if not self.inquiry.searches or self._models.get(key, 0) > seconds / 2:
            return False
        compact = given.copy(without=[unknown for unknown in given.tables if unknown.role is Role.STRIDE])
        if any(
            self._keep(self.replay(each.copy(), Sampler(0, style), ops))
            for each in ([given] if len(compact.tables) == len(given.tables) else [compact, given])
            for style in ((Style.PLAIN, Style.TINY) if self._has_floats else (Style.PLAIN,))
        ):
            return True
        self._models[key] = math.inf if clock.left() else seconds
        return False
