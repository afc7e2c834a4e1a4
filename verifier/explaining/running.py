"""Executing one function on the user's arguments, and telling what happened."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.errors import InputError, Location, Unsupported
from verifier.explaining.faults import hazard_fault, poison_origin
from verifier.explaining.model import Fault
from verifier.explaining.slicing import Slice, Trace
from verifier.explaining.structure import Structure
from verifier.explaining.values import Seen
from verifier.files import read_input
from verifier.ir import ComplexElement, DenseElements, FloatAttr, IntegerAttr, MemRefType, Module, Program, Type, verify
from verifier.options import Options
from verifier.results import Json, Role
from verifier.semantics import Dialects, MemRef, Value
from verifier.semantics.concrete import Finished, execute, zeros
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Filler
from verifier.semantics.execution import GiveUp
from verifier.semantics.json_values import to_json
from verifier.semantics.records import Event, State, term_in
from verifier.terms import FALSE, INT, Constant, Symbol, integer, signed
from verifier.terms.clock import OutOfTime, metered

RETURNED = "returned"


@dataclass
class Named:
    """A result or a buffer at the end of a run."""

    name: str
    type: str
    value: Json
    poison: Fault | None = None  # where the poison in it comes from, unless that is an argument


@dataclass
class Call:
    """One call of opaque code."""

    callee: str
    operands: list[Json]
    results: list[Json]


@dataclass
class RunReport:
    """What `run` prints. Its fields are those of the JSON."""

    function: str
    file: str
    ending: str  # RETURNED, a fault's `what`, or "assumed away"
    fault: Fault | None = None
    poison: Fault | None = None  # that led to the fault
    results: list[Named] = field(default_factory=list)
    memory: list[Named] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)


def run_function(path: str, name: str | None, arguments: str, options: Options) -> RunReport:
    """Executes a function of a file. Raises `Unsupported` where the run cannot be followed to its end."""
    file, text = read_input(path)
    dialects = Dialects.load(options.encodings)
    module = dialects.parse(text, file)
    program = Program(module, module.functions[_chosen(module, name)])
    for function in program.functions():
        if function.problem:
            raise function.problem
        for violation in verify(module, function, dialects.spec):
            raise InputError(violation.message, violation.location)
    values, filler = _arguments(program, arguments), _initial_values(program)
    try:
        with metered(timeout=options.timeout):
            finished = execute(program, values, options, filler=filler)
        # A trace keeps every value alive, so it is made only where there is something to explain.
        if finished.hazard or "poison" in json.dumps([finished.results, finished.memory]):
            with metered(timeout=2 * options.timeout):
                finished = execute(program, values, options, filler=filler, trace=True)
        return _Reporter(program, finished).report()
    except (OutOfTime, GiveUp, RecursionError) as error:
        why = f"after {options.timeout:g} s (--timeout)" if isinstance(error, OutOfTime) else f"as {error}"
        raise Unsupported(f"the run was stopped {why}", program.function.location) from None


def _chosen(module: Module, name: str | None) -> str:
    defined = [key for key, function in module.functions.items() if function.body]
    if name is not None and name.removeprefix("@") in defined:
        return name.removeprefix("@")
    public = [key for key in defined if not module.functions[key].private] or defined
    if name is None and len(public) == 1:
        return public[0]
    problem = "name a function with --function" if name is None else f"@{name.removeprefix('@')} is not defined"
    choices = ", ".join(f"@{key}" for key in defined[:20]) + ", ..." * (len(defined) > 20)
    raise InputError(f"{problem}: there is {choices}" if defined else "no function is defined", Location(module.file))


def _arguments(program: Program, text: str) -> list[Json]:
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--args is not JSON: {error}") from None
    names = program.argument_names
    if isinstance(given, list):
        given = dict(zip([*names, *(f"number {at + 1}" for at in range(len(names), len(given)))], given, strict=False))
    elif isinstance(given, dict):
        given = {"%" + name.removeprefix("%"): value for name, value in given.items()}
    else:
        raise InputError("--args must be a JSON list, or an object with the arguments' names")
    for name in given:
        if name not in names:
            raise InputError(f"@{program.function.name} has no argument {name}", program.function.location)
    for name, type in zip(names, program.function.type.inputs, strict=True):
        if name not in given:
            raise InputError(f"--args lacks the argument {name} : {type}", program.function.location)
    return [given[name] for name in names]


def _initial_values(program: Program) -> Filler:
    """Mutable globals start as they are initialised. All else that comes from outside is zero."""
    initial = {
        f"@{op.string('sym_name')}": value
        for op in program.globals().values()
        if isinstance(value := op.attributes.get("initial_value"), DenseElements)
    }

    def fill(unknown: Symbol, cell: tuple[Constant, ...], usual: int | None) -> Constant:
        key = unknown.unknown
        if (dense := initial.get(key.owner if key and key.role is Role.VALUE else "")) is None or not dense.values:
            return zeros(unknown, cell, usual)
        sizes = [size for size in dense.type.shape if isinstance(size, int)]
        position = sum(int(at) * math.prod(sizes[dim + 1 : len(cell)]) for dim, at in enumerate(cell))
        element = dense.values[position % len(dense.values)]
        if isinstance(element, ComplexElement):
            element = element.imaginary if key and key.position else element.real
        assert isinstance(element, IntegerAttr | FloatAttr)
        if isinstance(element, FloatAttr) and unknown.sort is not INT:
            return element.value
        bits = element.bits if isinstance(element, FloatAttr) else element.value
        return int(signed(integer(bits), int(-unknown.low).bit_length()).data)

    return fill


class _Reporter:
    """Turns a finished execution into its report."""

    def __init__(self, program: Program, finished: Finished) -> None:
        self._program, self._hazard = program, finished.hazard
        self._outcome: Outcome = finished.outcome
        self._run = finished.outcome.run
        self._trace = Trace(finished.outcome, Structure(program))

    def report(self) -> RunReport:
        function, hazard, results = self._program.function, self._hazard, self._outcome.results
        report = RunReport(function.name, function.location.file, RETURNED)
        events = self._run.events[: hazard.time.known] if hazard else self._run.events
        report.calls = [self._call(event) for event in events if event.op.name != "cf.assert"]
        if hazard is not None:
            op = hazard.op or function.op
            report.fault = hazard_fault(hazard) or Fault(hazard.ending.value, op.name, op.location.line, hazard.reason)
            report.ending = report.fault.what
            if "poison" in hazard.reason and (moments := self._trace.moments.get(op)):
                slice = self._slice(None)
                slice.add(moments[-1])
                report.poison = _origin(slice)
        elif results is not None:
            for at, (value, type) in enumerate(zip(results, function.type.results, strict=True)):
                report.results.append(self._named(f"result {at}", value, type, at))
            report.memory = [self._named(name, view, type, None) for name, view, type in self._memory()]
        return report

    def _memory(self) -> Iterator[tuple[str, MemRef, Type]]:
        program = self._program
        for name, value, type in zip(
            program.argument_names, self._outcome.arguments, program.function.type.inputs, strict=True
        ):
            if isinstance(value, MemRef):
                yield name, value, type
        for name, view in self._run.memory.globals.items():
            if (buffer := view.places[0].buffer).writable:
                yield name, view, MemRefType(tuple(size.known for size in view.shape), buffer.element)

    def _json(self, value: Value, type: Type, state: State) -> Json:
        places = value.places if isinstance(value, MemRef) and value.poison is FALSE else ()
        if places and all((place.when & term_in(state, ("live", place.buffer))) is FALSE for place in places):
            return "freed"
        return to_json(self._run.env, value, type, state)

    def _call(self, event: Event) -> Call:
        passed = event.op.operands[len(event.op.operands) - len(event.operands) :]
        return Call(
            event.callee.partition(" : ")[0],
            [self._json(value, ssa.type, event.state) for value, ssa in zip(event.operands, passed, strict=True)],
            [
                self._json(value, ssa.type, event.after)
                for value, ssa in zip(event.results, event.op.results, strict=False)
            ],
        )

    def _named(self, name: str, value: Value, type: Type, position: int | None) -> Named:
        named = Named(name, str(type), self._json(value, type, self._run.state))
        seen, end = Seen(self._run.env, value, type, self._run.state), len(self._trace.steps)
        if end and named.value != "freed" and seen.holds_poison():
            slice = self._slice(next((cell for cell in seen.cells() if seen.cell(cell) == "poison"), None))
            if position is not None:
                slice.add(end - 1, [position])
            elif isinstance(value, MemRef):
                slice.add_memory(end, value)
            named.poison = _origin(slice)
        return named

    def _slice(self, cell: tuple[int, ...] | None) -> Slice:
        return Slice(self._trace, cell, self._trace.structure.functions)


def _origin(slice: Slice) -> Fault | None:
    found = poison_origin(slice)
    return found[1] if found else None
