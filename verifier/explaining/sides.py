"""From a refutation to its explanation."""

from __future__ import annotations

import math
from itertools import islice
from typing import Any

from verifier.explaining.faults import hazard_fault, poison_origin
from verifier.explaining.listing import Listing
from verifier.explaining.loops import loop_tables
from verifier.explaining.model import Call, Explanation, Fault, Grid, Side
from verifier.explaining.slicing import Slice, Trace
from verifier.explaining.structure import Structure, changed_ops, rewritten_names
from verifier.explaining.values import Cell, Seen, grid_of
from verifier.ir import MemRefType, Module, Operation, Program, verify
from verifier.options import Options
from verifier.proving import Pair
from verifier.proving.counterexamples.differences import Difference, Replay
from verifier.proving.counterexamples.replay import replay
from verifier.results import Kind, Result, Witness
from verifier.semantics import Dialects, Scalar
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.execution import Loops
from verifier.semantics.records import Ending, Event, Hazard
from verifier.semantics.views import MemRef
from verifier.terms import TRUE

MOST_CALLS = 8
MOST_GRIDS = 3
MOST_OPS = 10_000  # of a run that has made a wrong call by then


def explain(
    pair: Pair, result: Result, options: Options, readable: tuple[Module | None, Module | None] = (None, None)
) -> Explanation:
    """`readable` holds the two modules in custom form, where the pair was read from generic form."""
    structures = Structure(pair.before), Structure(pair.after)
    changed = changed_ops(*structures)
    source = _Account(pair.before, structures[0], changed, readable[0])
    target = _Account(pair.after, structures[1], changed, readable[1])
    words, grids, executed = "", [], None
    if result.kind is Kind.INVALID_IR:
        target.blame_invalid(options, changed)
        for account in (source, target):
            for op in filter(changed.__contains__, account.structure.ops):
                account.lead_to_types(op)
    elif result.counterexample:
        runs = _traced(pair, result.counterexample.witness, result.kind, options)
        if difference := runs.difference:
            ours = _Run(source, runs.source, runs.source_hazard, difference)
            theirs = _Run(target, runs.target, runs.target_hazard, difference)
            ours.tell(seek_poison=False)
            theirs.tell(seek_poison=True)
            words, grids, executed = difference.words, _grids(ours, theirs), ours.trace.moments.keys()
    rewritten = rewritten_names(*structures, changed, source.leading, executed or ())
    return Explanation(words, source.finished(), target.finished(), grids, rewritten)


class _Abridged(Pair):
    def run(
        self, side: str, env: Environment, loops: Loops, budget: float = math.inf, *rest: Any, **named: Any
    ) -> Outcome:
        return super().run(side, env, loops, min(budget, MOST_OPS), *rest, **named)


def _traced(pair: Pair, witness: Witness, kind: Kind | None, options: Options) -> Replay:
    """What follows a wrong call does not matter, so the start of two long runs may be enough."""
    if kind is Kind.WRONG_EFFECTS:
        abridged = _Abridged(pair.source, pair.target, pair.source_name, pair.target_name, pair.requires, pair.passes)
        runs = replay(abridged, witness, options, trace=True)
        if runs.difference and runs.difference.part == "call":
            return runs
    return replay(pair, witness, options, trace=True)


class _Account:
    """One side of an explanation, while it is being made."""

    def __init__(
        self, program: Program, structure: Structure, changed: set[Operation], readable: Module | None
    ) -> None:
        self.program, self.structure = program, structure
        entry, *callees = structure.functions
        # A callee that is the same on both sides is not to blame, so the account stays outside it.
        self.told = [entry, *(callee for callee in callees if not changed.isdisjoint(callee.walk()))]
        self.listing = Listing(program, self.told, readable)
        self.leading: set[Operation] = set()
        self.side = Side(program.function.location.file, [])
        for line in filter(None, map(self.listing.line_of, changed)):
            line.changed = True

    def lead(self, op: Operation, values: str = "", *, culprit: bool = False) -> None:
        self.leading.add(op)
        if line := self.listing.line_of(op):
            line.leads, line.culprit = True, line.culprit or culprit
            if values and values not in line.values:
                line.values = f"{line.values}; {values}" if line.values and not culprit else values
        for each in (op, *self.structure.around(op)):
            for line in self.listing.openers(self.structure.block.get(each)):
                line.frames = True
            if each is not op and (line := self.listing.line_of(each)):
                line.frames = True

    def lead_to_types(self, op: Operation) -> None:
        """Without a run to follow: the op, and those that make its operands."""
        for each in (op, *filter(None, map(self.structure.maker.get, op.operands))):
            self.lead(each)

    def blame_invalid(self, options: Options, changed: set[Operation]) -> None:
        program = self.program
        for violation in islice(verify(program.module, program.function, Dialects.load(options.encodings).spec), 1):
            there = [op for op in self.structure.ops if op.location == violation.location]
            if op := next((op for op in there if op.name in violation.message), next(iter(there), None)):
                self.side.fault = Fault("invalid IR", op.name, op.location.line, violation.message)
                self.lead_to_types(op)
                ends = [end for end in self.structure.terminators & changed if self.structure.parent[end] is op]
                for each in (op, *ends):
                    self.lead(each, culprit=True)

    def finished(self) -> Side:
        self.side.lines = self.listing.bounded()
        return self.side


class _Run:
    """One side's replay."""

    def __init__(self, account: _Account, outcome: Outcome, hazard: Hazard | None, difference: Difference) -> None:
        self.account, self.outcome, self.hazard, self.difference = account, outcome, hazard, difference
        self.trace = Trace(outcome, account.structure)
        self.cell: Cell | None = tuple(difference.index) if difference.index is not None else None
        self.slice = Slice(self.trace, self.cell, account.told)
        self.events = [event for event in outcome.run.events if event.when is TRUE]
        position = difference.position if difference.part == "call" else None
        self.event = next((event for event in self.events if event.time.known == position), None)

    @property
    def _returned(self) -> int | None:
        """The operand of the return that differs, unless a calling convention or a warp has moved the results."""
        last = self.trace.steps[-1].operands if self.trace.steps else ()
        is_moved = len(self.outcome.signature.results) != len(last)
        return self.difference.position if self.difference.part == "result" and not is_moved else None

    def tell(self, seek_poison: bool) -> None:
        account, side = self.account, self.account.side
        culprits = self._slice_from_difference()
        side.fault = hazard_fault(self.hazard) if self.difference.part == "ending" else None
        is_about_poison = self.difference.kind is Kind.MORE_POISON or (side.fault and "poison" in side.fault.condition)
        if seek_poison and is_about_poison and (origin := poison_origin(self.slice)):
            at, fault = origin
            culprits.append(at)
            if side.fault:
                side.fault.condition += f", which comes from {fault.op} on line {fault.line}: {fault.condition}"
            side.fault = side.fault or fault
        for op, moment in self.slice.shown.items():
            account.lead(op, "" if moment is None else self._values(moment))
        for at in culprits:
            account.lead(self.trace.steps[at].op, self._values(at, every_operand=True), culprit=True)
        is_unfinished = self.hazard is not None and self.hazard.ending is Ending.UNFINISHED
        side.abridged = is_unfinished and self.difference.part == "call"
        side.loops = loop_tables(self.slice)
        passed = sum(len(calls) for _, calls in self.outcome.run.passed_calls)
        side.calls, side.call_count = self._calls(), len(self.events) + passed

    def _slice_from_difference(self) -> list[int]:
        """Gives the moments at which the difference shows."""
        trace, difference, end = self.trace, self.difference, len(self.trace.steps)
        if self.event is not None:
            earlier = sum(event.op is self.event.op for event in self.events[: self.events.index(self.event)])
            moments = trace.moments.get(self.event.op, [])
            at = moments[min(earlier, len(moments) - 1)] if moments else None
            operands = None
        elif self.hazard is not None and self.hazard.op is not None:
            at, operands = self._moment_of(self.hazard.op), None
        else:
            at = end - 1 if end and difference.part != "memory" else None
            operands = None if self._returned is None else [self._returned]
        culprits = [] if at is None else [at]
        if at is not None:
            self.slice.add(at, operands)
        if (buffer := self.buffer()) and isinstance(buffer.value, MemRef):
            writer = self.slice.add_memory(end if at is None else at, buffer.value)
            if writer is None:
                self._tell_of_missed_writes(buffer.value)
            else:
                culprits.append(writer)
        for each in culprits:
            self.slice.add_control(trace.steps[each].op, each)
        return culprits

    def _tell_of_missed_writes(self, view: MemRef) -> None:
        """Nothing changed the cell: the ops that might have, and what kept them from it."""
        body = self.account.program.function.body
        arguments = zip(body.blocks[0].arguments if body else (), self.outcome.arguments, strict=False)
        names = {ssa for ssa, value in arguments if value is view}
        for op in self.account.structure.ops:
            if not op.results and op not in self.account.structure.terminators and not names.isdisjoint(op.operands):
                moments = self.trace.moments.get(op, [0])
                self.account.lead(op, "leaves that element as it is" if op in self.trace.moments else "never runs")
                self.slice.add_control(op, moments[-1])

    def _moment_of(self, op: Operation) -> int | None:
        """The last execution of the op, or of the nearest around it that the trace holds."""
        moments = (self.trace.moments.get(each) for each in (op, *self.account.structure.around(op)))
        return next((each[-1] for each in moments if each), None)

    def _values(self, at: int, every_operand: bool = False) -> str:
        trace, op = self.trace, self.trace.steps[at].op
        before = trace.state_before(at)
        given = {
            ssa.name: Seen(trace.env, value, ssa.type, before)
            for ssa, value in trace.operands(at)
            if every_operand or (ssa in trace.structure.owner and isinstance(value, Scalar) and not op.regions)
        }
        if every_operand and self._returned is not None and op in trace.structure.terminators:
            given = {name: seen for name, seen in given.items() if name == op.operands[self._returned].name}
        made = {ssa.name: trace.seen(at, ssa, value) for ssa, value in trace.results(at)}
        for ssa, value in trace.operands(at):
            if isinstance(value, MemRef) and trace.changes(at, value):
                made[ssa.name] = trace.seen(at, ssa, value)
        parts = [", ".join(f"{name} = {seen}" for name, seen in values.items()) for values in (given, made)]
        return " -> ".join(filter(None, parts))

    def _calls(self) -> list[Call]:
        position = self.difference.position if self.difference.part == "call" else None
        start = max(position + 2 - MOST_CALLS, 0) if position is not None else 0
        window = [(event.time.data, event) for event in self.events if start <= event.time.data < start + MOST_CALLS]
        return [Call(number, self._call_text(event), number == position) for number, event in window]

    def _call_text(self, event: Event) -> str:
        given = ", ".join(map(str, self.operands_of(event)))
        types = event.signature.results if event.signature else [ssa.type for ssa in event.op.results]
        results = zip(event.results, types, strict=False)
        made = ", ".join(str(Seen(self.trace.env, value, type, event.state)) for value, type in results)
        callee = event.callee.split()[0] if event.callee.startswith(event.op.name) else event.callee
        return f"{callee}({given})" + (f" -> {made}" if made else "")

    def operands_of(self, event: Event) -> list[Seen]:
        operands = zip(event.operands, event.operand_types, strict=False)
        return [Seen(self.trace.env, value, type, event.state) for value, type in operands]

    def results(self) -> list[Seen]:
        results = zip(self.outcome.results or [], self.outcome.signature.results, strict=False)
        return [Seen(self.trace.env, value, type, self.outcome.run.state) for value, type in results]

    def buffer(self) -> Seen | None:
        """The argument or global that the difference names, as it is when the difference shows."""
        run = self.outcome.run
        for view in (*self.outcome.arguments, *run.memory.globals.values(), *(self.outcome.results or ())):
            if isinstance(view, MemRef) and any(p.buffer.name == self.difference.buffer for p in view.places):
                type = MemRefType((None,) * view.rank, view.places[0].buffer.element)
                return Seen(self.trace.env, view, type, self.event.state if self.event else run.state)
        return None


def _grids(source: _Run, target: _Run) -> list[Grid]:
    difference = source.difference
    compared: list[tuple[str, Seen, Seen, bool]] = []
    if (ours := source.buffer()) and (theirs := target.buffer()):
        when = f"at call {difference.position}" if source.event else "at the end"
        compared.append((f"{difference.buffer} {when}", ours, theirs, True))
    elif source.event and target.event:
        for at, (a, b) in enumerate(
            zip(source.operands_of(source.event), target.operands_of(target.event), strict=False)
        ):
            compared.append((f"operand {at} of call {difference.position}", a, b, at == difference.operand))
    elif not source.hazard and not target.hazard:
        for at, (a, b) in enumerate(zip(source.results(), target.results(), strict=False)):
            compared.append((f"result {at}", a, b, at == difference.position))
    grids = (grid_of(title, a, b, source.cell if is_named else None) for title, a, b, is_named in compared)
    return list(filter(None, grids))[:MOST_GRIDS]
