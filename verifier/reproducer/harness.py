"""MLIR that feeds a function the inputs of replays, plays their opaque code, and prints all that can be observed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from verifier.ir import I1, INDEX, MemRefType, Program, Type, UnrankedType, element_of
from verifier.reproducer import inputs
from verifier.reproducer.assembly import Assembly, Body, NotRunnable, any_view, flat
from verifier.reproducer.escapes import Escape, Escaped, Slot, escapes_of
from verifier.reproducer.inputs import Image, Layout, buffer_of, is_live, numbers
from verifier.reproducer.observations import SEPARATOR, Line, Observation
from verifier.reproducer.printing import flush, parts_of, points_alike, print_indices, show
from verifier.reproducer.subject import Stub, Subject, callee_of, in_main_memory
from verifier.results import Witness
from verifier.semantics.entry import Outcome
from verifier.semantics.records import Event, State, Step
from verifier.semantics.values import Scalar
from verifier.semantics.views import Buffer, MemRef, Origin, Value
from verifier.terms import boolean, integer

NEXT_INPUT = "----"  # the line before each run, where there are several


@dataclass(frozen=True)
class _Case:
    """One input: the interpreter's run on it, and what the harness prints of that run."""

    outcome: Outcome
    witness: Witness
    views: dict[str, MemRef]  # the memref arguments and mutable globals
    escapes: dict[Slot, Escape]
    seen: list[Observation]

    @staticmethod
    def of(outcome: Outcome) -> _Case:
        env = outcome.run.env
        assert env.witness is not None
        has_gaps = outcome.run.passed_calls or (outcome.run.passed_over and outcome.run.trace)
        if has_gaps or (env.witness.elsewhere and not env.witness.on_arrays):
            raise NotRunnable("its run makes too many calls, or reads too many inputs, to write them out")
        if outcome.run.convention.listed:
            raise NotRunnable("the native harness does not follow calling conventions")
        if any(isinstance(type, UnrankedType) for type in outcome.signature.inputs):
            raise NotRunnable("the native harness passes nothing that is unranked")
        if any(map(env.holds_pointer, (*outcome.signature.inputs, *outcome.signature.results))):
            raise NotRunnable("the native harness passes no pointers")
        passed = [*outcome.arguments, *(outcome.results or ()), *outcome.run.memory.globals.values()]
        passed += [value for event in outcome.run.events for value in (*event.operands, *event.results)]
        if any(place.address for value in passed if isinstance(value, MemRef) for place in value.places):
            raise NotRunnable("the native harness passes no memref whose layout has no strides")
        if env.options.index_width != 64:
            raise NotRunnable(f"index has 64 bits on this processor, not {env.options.index_width}")
        values = [*outcome.arguments, *outcome.run.memory.globals.values()]
        views = {_buffer(view).name: view for view in values if isinstance(view, MemRef) and _buffer(view).writable}
        return _Case(outcome, env.witness, views, escapes_of(outcome.run.events), [])

    def escaped_by(self, event: Event) -> dict[Slot, Escape]:
        """Those of `escapes` that a call can reach."""
        return {
            slot: escape
            for slot, escape in self.escapes.items()
            if escape.event.time.data <= event.time.data and ("live", escape.buffer) in event.state
        }


_Moment = tuple[_Case, State] | None  # for each row


class Harness:
    """The native test driver: a function `symbol`, without arguments, that runs the program once for each outcome.

    With `last_call`, the process ends in that opaque call, as opaque code may.
    """

    def __init__(
        self,
        assembly: Assembly,
        symbol: str,
        program: Program,
        outcomes: Sequence[Outcome],
        last_call: int | None = None,
    ) -> None:
        self._assembly, self._program = assembly, program
        assembly.model = outcomes[0].run.env.model
        self._cases = [_Case.of(outcome) for outcome in outcomes]
        self._views = self._cases[0].views
        self._groups = _overlapping(self._views)
        self._moved = frozenset(_global_name(name) for group in self._groups if len(group) > 1 for name in group)
        self._subject = Subject(assembly, program, outcomes[0].run.env.dialects, self._moved)
        self._calls = [(case, event) for case in self._cases for event in case.outcome.run.events]
        self._variables: dict[tuple[str, Type], str] = {}  # through which opaque code reaches memory
        self._escaped = Escaped(assembly, [case.escapes for case in self._cases])
        self._input = ""  # the variable that holds the number of the current input
        if any(stub.is_input for stub in self._subject.stubs.values()):
            self._input = assembly.variable("input", INDEX, "dense<0>")
        self.replays_pure_calls = False  # by their number, so it suits only the program that made the outcomes
        self._define_entry(symbol)
        if self._subject.stubs:
            self._counter = assembly.variable("calls", INDEX, "dense<0>")
        for callee, stub in self._subject.stubs.items():
            steps = [(case, step) for case in self._cases for step in case.outcome.run.trace or ()]
            steps = [(case, step) for case, step in steps if step.results and callee_of(step) == callee]
            self.replays_pure_calls |= outcomes[0].run.outside.is_pure(callee) and not stub.is_input
            if stub.is_input:
                self._define_input_stub(stub, steps)
            elif steps and all(callee_of(event) != callee for _, event in self._calls):
                self.replays_pure_calls = True
                self._define_pure_stub(stub, steps)
            else:
                self._define_stub(callee, stub, len(self._calls) if last_call is None else last_call)

    @property
    def placing(self) -> object:
        """Which buffers overlap, and at what distances. It must be the same in all the outcomes."""
        bases = [numbers([_buffer(self._views[name]).base for name in group]) for group in self._groups]
        return frozenset(
            tuple((name, base - own[0]) for name, base in zip(group, own, strict=True))
            for group, own in zip(self._groups, bases, strict=True)
        )

    def expected(self, focus: tuple[int, ...] | None = None) -> list[list[Line]]:
        """For each outcome, the lines that it predicts."""
        return [[line for seen in case.seen for line in seen.lines(case.witness, focus)] for case in self._cases]

    def _define_entry(self, symbol: str) -> None:
        body = Body(self._assembly)
        if len(self._cases) == 1:
            body.row = body.index(0)
            self._run(body)
        else:
            with body.loop(body.index(len(self._cases)), "input") as body.row:
                print_indices(body, body.string(NEXT_INPUT + "\n"), [])
                flush(body)
                if self._input:
                    body.store(self._input, INDEX, body.row)
                self._run(body)
        self._assembly.parts.append(
            "// Feeds the inputs, and prints the results and the final memory.\n" + body.function(symbol)
        )

    def _run(self, body: Body) -> None:
        cases, type = self._cases, self._program.function.type
        memory: dict[tuple[str, Type], str] = {}
        for group in self._groups:
            memory |= self._set_up(body, group)
        for (name, kept), value in memory.items():
            if self._subject.stubs:
                self._variables[name, kept] = self._assembly.variable(f"memory_of_{name[1:]}", kept)
                body.store(self._variables[name, kept], kept, value)
        arguments = []
        for at, (name, given) in enumerate(zip(self._program.argument_names, type.inputs, strict=True)):
            if isinstance(first := cases[0].outcome.arguments[at], MemRef):
                view = memory[_buffer(first).name, _type_of(first)]
                arguments.append(body.cast(view, _type_of(first), in_main_memory(given), name))
            else:
                rows = [(case.outcome.arguments[at], case.outcome.initial, case.witness) for case in cases]
                arguments.append(inputs.feed(body, given, rows, name))
        call = f"func.call {self._subject.entry}({', '.join(arguments)}) : {in_main_memory(type)}"
        results = body.let_all(call, ["result"] * len(type.results))
        ends = [None if case.outcome.results is None else (case, case.outcome.run.state) for case in cases]
        for at, (result, returned) in enumerate(zip(results, type.results, strict=True)):
            values = [case.outcome.results[at] if case.outcome.results else None for case in cases]
            self._show_passed(body, f"result {at}", result, in_main_memory(returned), memory, ends, values)
        self._show_memory(body, "finally, ", memory, ends)
        self._show_escaped(body, "finally, ", [case.escapes for case in cases], ends)
        flush(body)

    def _set_up(self, body: Body, group: list[str]) -> dict[tuple[str, Type], str]:
        """Allocates and fills a group of overlapping buffers. Gives the names of each one's cells and of its view."""
        buffers = [_buffer(self._views[name]) for name in group]
        element, bases = buffers[0].element, numbers([buffer.base for buffer in buffers])
        images = [_image(case, group, case.outcome.initial) for case in self._cases]
        own = {
            name: self._subject.globals[_global_name(name)]
            for name, buffer in zip(group, buffers, strict=True)
            if buffer.origin is Origin.GLOBAL and _global_name(name) in self._subject.globals
        }
        if own and len(group) == 1:
            symbol, type = own[group[0]]
            whole = body.let(f"memref.get_global {symbol} : {type}", group[0])
            memories = [inputs.cells_of(body, whole, type, body.index(images[0].size))]
            inputs.fill(body, memories[0], element, images, group[0])
        else:
            memories = inputs.allocate(body, element, images, [base - bases[0] for base in bases], group[0])
        made: dict[tuple[str, Type], str] = {}
        for name, cells in zip(group, memories, strict=True):
            view = inputs.view_of(body, cells, element, [Layout.of(case.views[name]) for case in self._cases])
            made |= {(name, flat(element)): cells, (name, _type_of(self._views[name])): view}
            if name in own and len(group) > 1:
                self._define_moved_global(body, *own[name], view, _type_of(self._views[name]))
        return made

    def _define_moved_global(self, body: Body, symbol: str, type: Type, view: str, view_type: Type) -> None:
        variable = self._assembly.variable("moved_global", view_type)
        body.store(variable, view_type, view)
        getter = Body(self._assembly)
        value = getter.cast(getter.load(variable, view_type), view_type, type)
        self._assembly.parts.append(getter.function(symbol, [(value, type)]))

    def _show_passed(
        self,
        body: Body,
        label: str,
        value: str,
        type: Type,
        memory: dict[tuple[str, Type], str],
        moments: Sequence[_Moment],
        values: Sequence[Value | None],
    ) -> None:
        """Prints a result or an operand, and for a memref also its layout and the argument that it points into."""
        _show(body, label, value, type, moments, values)
        if not isinstance(type, MemRefType):
            return
        views = [view if isinstance(view, MemRef) else None for view in values]
        parts = ["offset", *(f"stride {at}" for at in range(type.rank))]
        for at, (part, number) in enumerate(zip(parts, parts_of(body, value, type)[1:], strict=True)):
            _show(body, f"{label} has {part}", number, INDEX, moments, [view and _placing(view, at) for view in views])
        for name, outer in self._views.items() if memory else ():
            if (cells := flat(_buffer(outer).element)).element == type.element:
                same = points_alike(body, (value, type), (memory[name, cells], cells))
                truths = [v and Scalar.of_truth(boolean(_is_in(v, name)), v.poison) for v in views]
                _show(body, f"{label} is in {_escaped(name)}", same, I1, moments, truths)

    def _show_memory(
        self, body: Body, prefix: str, memory: dict[tuple[str, Type], str], moments: Sequence[_Moment]
    ) -> None:
        for name, view in self._views.items():
            values = [moment and moment[0].views[name] for moment in moments]
            _show(body, prefix + _escaped(name), memory[name, _type_of(view)], _type_of(view), moments, values)
            buffer = _buffer(view)
            if len(self._cases) == 1 and buffer.flat and numbers(buffer.shape)[0] > math.prod(numbers(view.shape)):
                cells, whole = flat(buffer.element), view.reinterpreted(buffer.shape, [integer(1)], 0)
                label = f"{prefix}the buffer of {_escaped(name)}"
                _show(body, label, memory[name, cells], cells, moments, [whole] * len(moments))

    def _counting(self, stub: Stub, counter: str) -> Body:
        """A function whose row is the number of calls so far."""
        body = Body(self._assembly, [("operand", type) for type in stub.type.inputs])
        body.row = body.load(counter, INDEX, "call")
        body.store(counter, INDEX, body.let(f"arith.addi {body.row}, {body.index(1)} : index"))
        return body

    def _define_input_stub(self, stub: Stub, steps: Sequence[tuple[_Case, Step]]) -> None:
        """Defines the stub of an op that gives one value throughout a run."""
        body, [type] = Body(self._assembly), stub.type.results
        body.row = body.load(self._input, INDEX, "input")
        values = {id(case): (step.results[0], step.state, case.witness) for case, step in steps}
        value = inputs.feed(body, type, [values.get(id(case)) for case in self._cases], "r")
        self._assembly.parts.append(body.function(stub.symbol, [(value, type)]))

    def _define_pure_stub(self, stub: Stub, steps: Sequence[tuple[_Case, Step]]) -> None:
        body = self._counting(stub, self._assembly.variable("uses", INDEX, "dense<0>"))
        body.row = body.let(f"arith.minui {body.row}, {body.index(len(steps) - 1)} : index")
        results = [
            (
                inputs.feed(body, type, [(step.results[at], step.state, case.witness) for case, step in steps], "r"),
                type,
            )
            for at, type in enumerate(stub.type.results)
        ]
        self._assembly.parts.append(body.function(stub.symbol, results))

    def _define_stub(self, callee: str, stub: Stub, last_call: int) -> None:
        body = self._counting(stub, self._counter)
        calls = [call if callee_of(call[1]) == callee else None for call in self._calls]
        before = [call and (call[0], call[1].state) for call in calls]
        escaping = [call and (call[0].escapes, call[1]) for call in calls]
        print_indices(body, body.string(f"call %ld{SEPARATOR}{_escaped(callee, '')}\n"), [body.row])
        for row, call in enumerate(calls):
            if call:
                call[0].seen.append(Observation(f"call {row}", _escaped(callee, "") % (), INDEX, {}))
        memory = {}
        if any(call and call[1].state for call in calls):
            memory = {key: body.load(variable, key[1], key[0]) for key, variable in self._variables.items()}
        for at, (operand, type) in enumerate(zip(body.parameters, stub.type.inputs, strict=True)):
            values = [call and call[1].operands[at] for call in calls]
            self._show_passed(body, f"call %ld, operand {at}", operand, type, memory, before, values)
            self._escaped.remember(body, operand, type, at, escaping)
        if memory:
            self._show_memory(body, "call %ld, ", memory, before)
        reached = [call[0].escaped_by(call[1]) if call else {} for call in calls]
        escaped = self._show_escaped(body, "call %ld, ", reached, before)
        flush(body)
        with body.nested(f"scf.if {body.let(f'arith.cmpi uge, {body.row}, {body.index(last_call)} : index', 'last')}"):
            self._assembly.declare("llvm.func @exit(i32)")
            body.do(f"llvm.call @exit({body.let('arith.constant 0 : i32')}) : (i32) -> ()")
        for group in self._groups if memory else ():
            element = _buffer(self._views[group[0]]).element
            images = [_image(call[0], group, call[1].after) if call else Image() for call in calls]
            inputs.fill(body, memory[group[0], flat(element)], element, images, f"written_to_{group[0][1:]}")
        for slot, cells in escaped.items():
            images = [
                row[slot].image(call[1].after, call[0].witness) if call and slot in row else Image()
                for call, row in zip(calls, reached, strict=True)
            ]
            inputs.fill(body, cells, slot[1], images, "written")
        results = [
            (inputs.feed(body, type, [c and (c[1].results[at], c[1].after, c[0].witness) for c in calls], "r"), type)
            for at, type in enumerate(stub.type.results)
        ]
        for at, (result, type) in enumerate(results, len(stub.type.inputs)):
            self._escaped.remember(body, result, type, at, escaping)
        about = "// Opaque code. It prints what it sees, and acts by the number of the call.\n"
        self._assembly.parts.append(about + body.function(stub.symbol, results))

    def _show_escaped(
        self, body: Body, prefix: str, rows: Sequence[dict[Slot, Escape]], moments: Sequence[_Moment]
    ) -> dict[Slot, str]:
        escaped = dict(self._escaped.reach(body, rows))
        for slot, cells in escaped.items():
            views = [row[slot].cells() if slot in row else None for row in rows]
            if any(views):
                _show(body, f"{prefix}escaped {slot[1]} buffer {slot[0]}", cells, flat(slot[1]), moments, views)
        return escaped


def _show(
    body: Body, label: str, value: str, type: Type, moments: Sequence[_Moment], values: Sequence[Value | None]
) -> None:
    show(body, label, value, type)
    for row, (moment, expected) in enumerate(zip(moments, values, strict=True)):
        if moment and expected:
            text = label % ((row,) if label.startswith("call %ld") else ())
            moment[0].seen.append(Observation(text, expected, type, moment[1], body.assembly.scalars(element_of(type))))


def _placing(view: MemRef, at: int) -> Scalar:
    """The offset (`at` is 0) or a stride of a view. It is poison, and so not compared, if it leads to no element."""
    shape = numbers(view.shape)
    idle = 0 in shape or (at > 0 and shape[at - 1] == 1)
    return Scalar((view.offset, *view.strides)[at], view.poison | idle)


def _is_in(view: MemRef, name: str) -> bool:
    buffer = buffer_of(view)
    return buffer is not None and buffer.name == name and buffer.origin in (Origin.ARGUMENT, Origin.GLOBAL)


def _image(case: _Case, group: list[str], state: State) -> Image:
    views = [case.views[name] for name in group]
    live = any(is_live(state, _buffer(view)) for view in views)
    return inputs.image_under(views, state, case.witness) if live else Image()


def _overlapping(views: dict[str, MemRef]) -> list[list[str]]:
    """The names in groups that share memory, each by ascending address."""
    groups: list[list[str]] = []
    last: dict[object, tuple[list[str], int]] = {}  # of each store: its newest group, and where that ends
    for name in sorted(views, key=lambda name: numbers([_buffer(views[name]).base])):
        buffer = _buffer(views[name])
        start, size = numbers([buffer.base, buffer.shape[0] if buffer.flat else integer(0)])
        group, end = last.get(buffer.store, ([], 0))
        if start >= end:
            groups.append(group := [])
        group.append(name)
        last[buffer.store] = group, max(end, start + size)
    return groups


def _buffer(view: MemRef) -> Buffer:
    return view.places[0].buffer if len(view.places) == 1 else buffer_of(view) or view.places[0].buffer


def _type_of(view: MemRef) -> MemRefType:
    return any_view(view.rank, _buffer(view).element)


def _global_name(buffer_name: str) -> str:
    return buffer_name.removeprefix("@")


def _escaped(text: str, forbidden: str = "=") -> str:
    """The user's text as part of a format that prints one line."""
    return "".join(each if each.isprintable() and each not in forbidden else "?" for each in text).replace("%", "%%")
