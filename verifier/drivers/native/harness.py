"""MLIR that feeds a function the inputs of replays, plays their opaque code, and prints all that can be observed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from verifier.drivers.native import feeding
from verifier.drivers.native.assembly import Assembly, Body, NotRunnable, any_view, flat
from verifier.drivers.native.feeding import Image, Layout, buffer_of, is_live, numbers
from verifier.drivers.native.observations import SEPARATOR, Line, Observation
from verifier.drivers.native.printing import flush, print_indices, show
from verifier.drivers.native.subject import Stub, Subject, callee_of, in_main_memory
from verifier.ir import I1, INDEX, MemRefType, Type
from verifier.results import Witness
from verifier.semantics.entry import Outcome, Program
from verifier.semantics.json_values import elements_in
from verifier.semantics.records import Event, State
from verifier.semantics.views import Buffer, MemRef, Origin, Value
from verifier.terms import integer

NEXT_INPUT = "----"  # the line before each run, where there are several


@dataclass(frozen=True)
class _Case:
    outcome: Outcome
    witness: Witness
    views: dict[str, MemRef]  # the memref arguments and mutable globals
    seen: list[Observation]

    @staticmethod
    def of(outcome: Outcome) -> _Case:
        world = outcome.run.world
        assert world.witness is not None
        if world.options.index_width != 64:
            raise NotRunnable(f"index has 64 bits on this processor, not {world.options.index_width}")
        values = [*outcome.arguments, *outcome.run.memory.globals.values()]
        views = {_buffer(view).name: view for view in values if isinstance(view, MemRef) and _buffer(view).writable}
        return _Case(outcome, world.witness, views, [])


_Moment = tuple[_Case, State] | None  # for each row


class Harness:
    """Defines `symbol`, which takes nothing, and runs the program once for each outcome.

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
        self._cases = [_Case.of(outcome) for outcome in outcomes]
        self._views = self._cases[0].views
        self._groups = _overlapping(self._views)
        self._moved = frozenset(_global_name(name) for group in self._groups if len(group) > 1 for name in group)
        self._subject = Subject(assembly, program, outcomes[0].run.world.dialects, self._moved)
        self._calls = [(case, event) for case in self._cases for event in case.outcome.run.events]
        self._variables: dict[tuple[str, Type], str] = {}  # through which opaque code reaches memory
        self._define_entry(symbol)
        if self._subject.stubs:
            self._counter = assembly.variable("calls", INDEX, "dense<0>")
        for callee, stub in self._subject.stubs.items():
            self._define_stub(callee, stub, len(self._calls) if last_call is None else last_call)

    def expected(self) -> list[list[Line]]:
        """For each outcome, the lines that it predicts."""
        return [[line for seen in case.seen for line in seen.lines(case.witness)] for case in self._cases]

    def _define_entry(self, symbol: str) -> None:
        body = Body(self._assembly)
        if len(self._cases) == 1:
            body.row = body.index(0)
            self._run(body)
        else:
            with body.loop(body.index(len(self._cases)), "input") as body.row:
                print_indices(body, body.string(NEXT_INPUT + "\n"), [])
                self._run(body)
        self._assembly.parts.append(body.function(symbol))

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
                arguments.append(feeding.feed(body, given, rows, name))
        call = f"func.call {self._subject.entry}({', '.join(arguments)}) : {in_main_memory(type)}"
        results = body.let_all(call, ["result"] * len(type.results))
        ends = [None if case.outcome.results is None else (case, case.outcome.run.state) for case in cases]
        for at, (result, returned) in enumerate(zip(results, type.results, strict=True)):
            values = [case.outcome.results[at] if case.outcome.results else None for case in cases]
            _show(body, f"result {at}", result, in_main_memory(returned), ends, values)
        self._show_memory(body, "finally, ", memory, ends)
        flush(body)

    def _set_up(self, body: Body, group: list[str]) -> dict[tuple[str, Type], str]:
        """Each buffer's cells, and the view of them."""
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
            layout = f"offset: [0], sizes: [{body.index(images[0].size)}], strides: [1]"
            memories = [body.let(f"memref.reinterpret_cast {whole} to {layout} : {type} to {flat(element)}", "memory")]
            feeding.fill(body, memories[0], element, images, group[0])
        else:
            memories = feeding.allocate(body, element, images, [base - bases[0] for base in bases], group[0])
        made: dict[tuple[str, Type], str] = {}
        for name, cells in zip(group, memories, strict=True):
            view = feeding.view_of(body, cells, element, [Layout.of(case.views[name]) for case in self._cases])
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

    def _define_stub(self, callee: str, stub: Stub, last_call: int) -> None:
        body = Body(self._assembly, [("operand", type) for type in stub.type.inputs])
        body.row = body.load(self._counter, INDEX, "call")
        body.store(self._counter, INDEX, body.let(f"arith.addi {body.row}, {body.index(1)} : index"))
        calls = [call if callee_of(call[1]) == callee else None for call in self._calls]
        before = [call and (call[0], call[1].state) for call in calls]
        print_indices(body, body.string(f"call %ld{SEPARATOR}{_escaped(callee, '')}\n"), [body.row])
        for row, call in enumerate(calls):
            if call:
                call[0].seen.append(Observation(f"call {row}", _escaped(callee, "") % (), INDEX, {}))
        for at, (operand, type) in enumerate(zip(body.parameters, stub.type.inputs, strict=True)):
            _show(body, f"call %ld, operand {at}", operand, type, before, [c and c[1].operands[at] for c in calls])
        memory = {}
        if any(call and call[1].state for call in calls):
            memory = {key: body.load(variable, key[1], key[0]) for key, variable in self._variables.items()}
            self._show_memory(body, "call %ld, ", memory, before)
        flush(body)
        with body.nested(f"scf.if {body.let(f'arith.cmpi uge, {body.row}, {body.index(last_call)} : index', 'last')}"):
            self._assembly.declare("llvm.func @exit(i32)")
            body.do(f"llvm.call @exit({body.let('arith.constant 0 : i32')}) : (i32) -> ()")
        for group in self._groups if memory else ():
            element = _buffer(self._views[group[0]]).element
            images = [_image(call[0], group, call[1].after) if call else Image() for call in calls]
            feeding.fill(body, memory[group[0], flat(element)], element, images, f"written_to_{group[0][1:]}")
        for at, type in enumerate(stub.type.inputs):
            if isinstance(type, MemRefType):
                _write_operand(body, at, type, calls)
        results = [
            (feeding.feed(body, type, [c and (c[1].results[at], c[1].after, c[0].witness) for c in calls], "r"), type)
            for at, type in enumerate(stub.type.results)
        ]
        self._assembly.parts.append(body.function(stub.symbol, results))


def _write_operand(body: Body, at: int, type: MemRefType, calls: Sequence[tuple[_Case, Event] | None]) -> None:
    """What opaque code does to a buffer that the program allocated."""
    layouts, images = [Layout.compact([0] * type.rank)] * len(calls), [Image()] * len(calls)
    for row, call in enumerate(calls):
        if not call or not isinstance(view := call[1].operands[at], MemRef):
            continue
        buffer, after = buffer_of(view), call[1].after
        if buffer and is_live(after, buffer) and buffer.writable and buffer.name not in call[0].views:
            layouts[row] = Layout.compact(numbers(view.shape))
            images[row] = feeding.image_of(elements_in(after, view), layouts[row], call[0].witness)
    if any(image.size for image in images):
        with body.nested(f"scf.if {body.pick([image.size > 0 for image in images], I1, 'writes')}"):
            memory = feeding.allocate(body, type.element, images, [0], "written")[0]
            source = feeding.view_of(body, memory, type.element, layouts)
            body.do(f"memref.copy {source}, {body.parameters[at]} : {any_view(type.rank, type.element)} to {type}")


def _show(
    body: Body, label: str, value: str, type: Type, moments: Sequence[_Moment], values: Sequence[Value | None]
) -> None:
    show(body, label, value, type)
    for row, (moment, expected) in enumerate(zip(moments, values, strict=True)):
        if moment and expected:
            text = label % ((row,) if label.startswith("call %ld") else ())
            moment[0].seen.append(Observation(text, expected, type, moment[1]))


def _image(case: _Case, group: list[str], state: State) -> Image:
    views = [case.views[name] for name in group]
    live = any(is_live(state, _buffer(view)) for view in views)
    return feeding.image_under(views, state, case.witness) if live else Image()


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
