"""One pair under one model of memory, and the means and the time to decide it."""

from __future__ import annotations

import time
from dataclasses import dataclass

from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.results import Kind, Witness
from verifier.semantics.world import World
from verifier.smt import Solver


@dataclass(frozen=True)
class Inquiry:
    pair: Pair
    options: Options
    solver: Solver
    deadline: float
    flat: bool = False
    aliased: bool = False
    prefer: Kind | None = None  # the kind of counterexample to look for first

    def left(self, share: float = 1, most: float = float("inf")) -> float:
        return min((self.deadline - time.monotonic()) * share, most)

    def after(self, seconds: float) -> float:
        """When a step must end. Under a limit of steps, only the deadline counts, so that load changes nothing."""
        return self.deadline if self.options.solver_steps else min(time.monotonic() + seconds, self.deadline)

    def world(self, deadline: float) -> World:
        return self.pair.world(self.options, deadline, flat=self.flat, aliased=self.aliased)

    def witness(self) -> Witness:
        return Witness(flat=self.flat, aliased=self.aliased)
