"""One pair under one model of memory, and the means and the time to decide it."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.results import Kind, Witness
from verifier.semantics.world import World
from verifier.smt import Solver
from verifier.terms import clock


@dataclass(frozen=True)
class Inquiry:
    pair: Pair
    options: Options
    solver: Solver
    deadline: float
    flat: bool = False
    aliased: bool = False
    prefer: Kind | None = None  # the kind of counterexample to look for first
    searches: bool = True

    def left(self, share: float = 1, most: float = float("inf")) -> float:
        return min((self.deadline - clock.now()) * share, clock.left(), most)

    def after(self, seconds: float) -> float:
        return min(clock.now() + seconds, self.deadline)

    def world(self) -> World:
        return self.pair.world(self.options, flat=self.flat, aliased=self.aliased)

    def witness(self) -> Witness:
        return Witness(flat=self.flat, aliased=self.aliased)
