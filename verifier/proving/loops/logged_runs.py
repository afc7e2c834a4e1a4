"""Two runs whose memory was logged, and questions to the solver about their iterations."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.ir import INDEX
from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.kernel.loops.equations import Loop, Stuck
from verifier.proving.loops.statements import Instance, points_of
from verifier.proving.loops.twins import Twin, encloses
from verifier.semantics import Execution, MemRef, Scalar
from verifier.semantics.entry import Outcome
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending
from verifier.smt import Solver
from verifier.terms import FALSE, Term, all_of, any_of, implies, maximum, postorder
from verifier.terms.clock import check_time

CHECK_SECONDS = 3.0
MARGIN = 2  # elements, for the reach of a stencil
_EXCUSES = (Ending.UNDEFINED, Ending.ASSUMED_AWAY, Ending.OVERFLOW)


class LoggedRuns:
    def __init__(self, source: Outcome, target: Outcome, loops: Sequence[Loop], solver: Solver) -> None:
        self.doubt: Sequence[Term] = ()  # the last thing that the solver could not rule out
        self.source, self.target, self._solver = source, target, solver
        self.parallel = {loop.index for loop in loops if loop.parallel}
        self.ours, self.theirs = points_of(source.run), points_of(target.run)
        self._readers = {
            symbol: point
            for point in (*self.ours, *self.theirs)
            if point.version
            for symbol in (point.version.bits, point.version.poison)
        }
        self.fastmath = FastmathRule(target, is_logged=True)
        self.notes: list[str] = []
        if source.run.events or target.run.events:
            raise GiveUp("there are opaque calls")
        if any(loop.again is not None or loop.recurring for loop in loops):
            raise GiveUp("a loop carries values that have no closed form")
        for point in (*self.ours, *self.theirs):
            if any(map(self.is_read, (point.when, *point.cell, *[count for _, count in point.scope]))):
                raise GiveUp("which cells are touched depends on memory that changes")

    def is_read(self, term: Term) -> bool:
        return not self._readers.keys().isdisjoint(term.locals)

    def never(self, *conditions: Term) -> bool:
        check_time()
        if all_of(conditions) is FALSE:
            return True
        if any(term.op == "product" for term in postorder(conditions)):
            conditions += tuple([~h.condition for h in self.source.run.hazards if h.limits is not None and not h.scope])
        if self._solver.impossible(conditions, CHECK_SECONDS, efforts=2):
            return True
        self.doubt = conditions
        return False

    def stuck(self, message: str) -> GiveUp:
        """Sizes are often arguments. With buffers well beyond them, the source is likely to be defined."""
        given = list(zip(self.source.arguments, self.source.signature.inputs, strict=False))
        sizes = [value.bits for value, type in given if isinstance(value, Scalar) and type == INDEX]
        dims = [dim for value, _ in given if isinstance(value, MemRef) for dim in value.shape if not dim.is_constant]
        roomy = [dim >= maximum(size, 0) + MARGIN for dim in dims for size in sizes]
        return Stuck(message, [*self.doubt, *roomy]) if self.doubt else GiveUp(message)

    def facts(self, run: Execution, at: Instance, of_reads: bool = False) -> Term:
        """That nothing which excuses the target happens in this iteration, or around it."""
        endings = _EXCUSES if run is self.source.run else (Ending.ASSUMED_AWAY,)
        by_depth: dict[int, list[Term]] = {}
        for hazard in run.hazards:
            usable = hazard.ending in endings and (of_reads or not self.is_read(hazard.condition))
            if usable and hazard.limits is None and encloses(hazard.scope, at.point.scope):
                by_depth.setdefault(len(hazard.scope), []).append(hazard.condition)
        return all_of(implies(at.inside(depth), ~any_of(at.terms(ends))) for depth, ends in by_depth.items())

    def context(self, store: Twin) -> Term:
        return self.facts(self.source.run, store.source) & self.facts(self.target.run, store.target)

    def reads(self, values: Sequence[Scalar]) -> list[Instance]:
        terms = postorder([term for value in values for term in (value.bits, value.poison)])
        found = {
            (self._readers[term.data].order, *[arg.id for arg in term.args]): (self._readers[term.data], term.args)
            for term in terms
            if term.op == "apply" and term.data in self._readers
        }
        if any(each.level for _, args in found.values() for arg in args for each in arg.locals):
            raise GiveUp("a reduction reads memory that changes")
        return [Instance(p, args[: len(p.scope)], args[len(p.scope) :]) for _, (p, args) in sorted(found.items())]
