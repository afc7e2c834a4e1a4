"""The problem that techniques work on: a pair of functions, under one model of memory."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.results import Kind, Witness
from verifier.semantics.environment import Environment
from verifier.smt import Solver


@dataclass(frozen=True)
class Inquiry:
    """A pair with its options, its solver and its model of memory. What is learnt goes in a `Progress`."""

    pair: Pair
    options: Options
    solver: Solver
    prefer: Kind | None = None  # the kind of counterexample to look for first
    searches: bool = True  # for counterexamples at all
    minimises: bool = True  # the one that it finds
    flat: bool = False  # memory has addresses
    aliased: bool = False  # buffers from outside may overlap

    def env(self) -> Environment:
        return self.pair.env(self.options, flat=self.flat, aliased=self.aliased)

    def witness(self, summarised: bool = False) -> Witness:
        return Witness(flat=self.flat, aliased=self.aliased, summarised=summarised)
