"""Both programs as tables, for fixed sizes and scalars. They can be compared on any elements of the inputs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from verifier.ir import FloatType, element_of
from verifier.proving.counterexamples.arrays.tables import Tables, TabulatingLoops
from verifier.proving.counterexamples.differences import Replay, excuse_new_constants
from verifier.proving.kernel.observations import Observation, of_memory, of_values
from verifier.proving.pair import Pair
from verifier.results import Role
from verifier.semantics import MemRef, Scalar, Tensor, is_identical
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending, Hazard, contents_in, somewhere
from verifier.smt import Solver
from verifier.terms import FALSE, FORMATS, Symbol, postorder
from verifier.terms.floats import status


@dataclass(frozen=True, eq=False)
class Probe:
    """One part of an observation: the tables of its condition, and of the bits and poison on each side."""

    seen: Observation
    shape: tuple[int, ...]
    when: Symbol
    source: tuple[Symbol, Symbol]
    target: tuple[Symbol, Symbol]
    is_whole: bool  # an element has no other part


class ArrayRuns:
    """Raises GiveUp where a run is not one that tables describe, or is one that cannot refute."""

    def __init__(self, pair: Pair, env: Environment, trace: bool = False, earlier: Solver | None = None) -> None:
        """What an `earlier` solver has found out about loops is not asked again."""
        self._solver = Solver(replace(env.options, emit_smt=None))
        self._solver.side_conditions = (earlier or self._solver).side_conditions
        self.env, self.tables = env, Tables()
        env.tabulated = self.tables
        status.clear()
        self.source, self.target = self._run(pair, "source", trace), self._run(pair, "target", trace)
        excuse_new_constants(pair, self.target)
        fastmath = self.source.run.fastmath
        self.tables.regroups = fastmath.exactness_margin <= 0  # it has a freedom that no term stands for
        if status.approximate or (self.tables.regroups and status.inexact):
            raise GiveUp("constants were folded without a bound on the error")
        is_unbounded = self.tables.regroups and not fastmath.flags_used <= {"reassoc", "contract", "nsz"}
        # A sum in a type that is held as bits goes through integers, which carry no bound from one step to the next.
        types = (element_of(result.type) for op in pair.before.operations() for result in op.results)
        is_unbounded |= self.tables.regroups and any(isinstance(x, FloatType) and x.name not in FORMATS for x in types)
        if is_unbounded or Replay(self.source, self.target, None, None).is_open:
            raise GiveUp("the source may do otherwise")
        if self.source.results is None:
            raise GiveUp("the source does not return")
        self.hazards = [list(map(self._reached, side.run.hazards)) for side in (self.source, self.target)]
        self.probes = [probe for seen in self._observations() for probe in self._probes(seen)]

    def _run(self, pair: Pair, side: str, trace: bool) -> Outcome:
        outcome = pair.run(side, self.env, TabulatingLoops(self._solver, self.tables), trace=trace)
        if outcome.run.events or outcome.run.unmodelled:
            raise GiveUp("opaque code is called")
        if cut := next((each for each in outcome.run.hazards if each.ending is Ending.UNFINISHED), None):
            raise GiveUp(cut.reason)
        return outcome

    def _reached(self, hazard: Hazard) -> tuple[Hazard, Symbol]:
        return hazard, self.tables.symbol(somewhere(hazard.scope, hazard.condition))

    def _observations(self) -> list[Observation]:
        source, target = self.source, self.target
        if source.results is None or target.results is None:
            return []
        states = source.run.state, target.run.state
        results = of_values("result", source.results, target.results, source.signature.results, states)
        return [seen for seen in (*results, *of_memory(*states)) if seen.when is not FALSE]

    def _probes(self, seen: Observation) -> list[Probe]:
        tables = self.tables
        ours, shape = tables.template(seen.source)
        theirs, _ = tables.template(seen.target, seen.source.shape if isinstance(seen.source, Tensor) else None)

        def stored(part: Scalar) -> tuple[Symbol, Symbol]:
            return tables.symbol(part.bits, shape), tables.symbol(part.poison, shape)

        return [
            Probe(seen, shape, tables.symbol(seen.when), stored(a), stored(b), a is ours)
            for a, b in zip(ours.parts, theirs.parts, strict=True)
            if not is_identical(a, b) and 0 not in shape
        ]

    @property
    def may_differ(self) -> bool:
        """Unless the target computes the same tables, and has no hazard of its own."""
        ours, theirs = ({reached for _, reached in side} for side in self.hazards)
        return bool(self.probes or theirs - ours)

    @cached_property
    def uses_library(self) -> bool:
        return any(term.op == "library" for term in postorder(table.term for table in self.tables.of.values()))

    @cached_property
    def inputs(self) -> dict[Symbol, tuple[int, ...]]:
        """The elements that a witness gives, each with its shape. An elided constant's is as far as it is read."""
        shapes: dict[Symbol, tuple[int, ...]] = {}
        for term in postorder(table.term for table in self.tables.of.values()):
            if term.op == "apply" and term.args and term.data.role is Role.VALUE:
                reach = [int(min(max(at.high, 0), 1 << 20)) + 1 for at in term.args]
                shapes[term.data] = tuple(map(max, reach, shapes.get(term.data, reach)))
        for value in (*self.source.arguments, *self.source.run.memory.globals.values()):
            if not isinstance(value, Scalar | Tensor | MemRef):  # an unranked one
                continue
            if isinstance(value, MemRef):
                value = contents_in(self.source.initial, value.places[0].buffer.store)
            element, shape = self.tables.template(value)
            for term in postorder(part.bits for part in element.parts):
                if term.op == "apply" and term.data in shapes and len(term.args) == len(shape):
                    shapes[term.data] = shape
        return shapes
