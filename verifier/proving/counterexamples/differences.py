"""The first difference that an observer sees between two runs on constants."""

from __future__ import annotations

import itertools
import json
import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import (
    Attribute,
    DenseElements,
    ElidedElements,
    FloatAttr,
    IntegerAttr,
    Operation,
    Program,
    SparseElements,
    Type,
    element_of,
)
from verifier.proving.kernel.assumptions import ASSUMED
from verifier.proving.kernel.observations import Observation, of_call, of_memory, of_values, same_callee
from verifier.proving.kernel.refinement import cell_unknown
from verifier.proving.pair import Pair
from verifier.results import Json, Kind, Need
from verifier.semantics import Index, Scalar, Tensor, in_range, known_count, positions
from verifier.semantics.acceleration import PassedCall, as_event, cells_to_compare, every_call
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Environment
from verifier.semantics.json_values import to_json
from verifier.semantics.records import Ending, Event, Hazard, term_in
from verifier.semantics.sharing import RETURNED_CLONE
from verifier.semantics.small_floats import as_numbers
from verifier.semantics.views import Origin
from verifier.terms import FALSE, TRUE, FloatFormat, integer
from verifier.terms.clock import ELEMENT, spend
from verifier.terms.floats import status

COMPARED_IN_ORDER, COMPARED_WHOLE = 64, 1024  # elements
PRIORITY = {kind: at for at, kind in enumerate(Kind)}


@dataclass(frozen=True)
class Difference:
    kind: Kind
    words: str
    part: str  # "result", "memory", "call" or "ending"
    position: int | None = None  # of the result or the call
    operand: int | None = None
    buffer: str | None = None
    index: tuple[int, ...] | None = None
    source: Json = None
    target: Json = None
    op: Operation | None = None  # the target's, where one is to blame
    is_leak: bool = False  # the target keeps a buffer that the source frees

    def is_like(self, other: Difference) -> bool:
        """Whether it is in the same place, and of much the same size."""
        places = [(x.kind, x.part, x.position, x.operand, x.buffer, x.index) for x in (self, other)]
        return places[0] == places[1] and _is_gap_alike(self.source, self.target, other.source, other.target)


def _is_gap_alike(*values: Any) -> bool:
    """Of a source's and a target's value, and of those of another replay. In a struct, one field's will do."""
    a, b, c, d = values
    if all(isinstance(each, list) for each in values):
        return any(fields[0] != fields[1] and _is_gap_alike(*fields) for fields in zip(*values, strict=True))
    if all(type(each) in (int, float) for each in values):
        return bool(2 * abs((a - b) - (c - d)) <= abs(a - b))
    return all(x == y or {type(x), type(y)} <= {int, float, list} for x, y in ((a, c), (b, d)))


@dataclass
class Replay:
    source: Outcome
    target: Outcome
    source_hazard: Hazard | None
    target_hazard: Hazard | None
    difference: Difference | None = None
    zero_sign: Difference | None = None  # one that no order of a sum explains, and that is not held against the target
    excused: str = ""  # why a difference that the runs show does not count
    reveal: Callable[[], None] = lambda: None  # of a replay on arrays: from then on, its elements are constants

    def approximation(self, of: Difference | None = None) -> str:
        """Why the runs may have gone otherwise, and not have shown this difference, or without one, any."""
        source, target = self.source.run, self.target.run
        if source.may_be_large and (source.may_overflow or target.may_overflow):
            return "an affine value overflows, on inputs that a proof may leave out"
        arguments = [buffer.name for buffer in source.memory.buffers if buffer.origin is Origin.ARGUMENT]
        is_in_argument = of is None or (of.part == "memory" and of.index is not None and of.buffer in arguments)
        reasons = source.approximations | target.approximations
        return next((each for each in reasons if not (is_in_argument and each == RETURNED_CLONE)), "")

    @property
    def is_open(self) -> bool:
        """Whether the source may have done otherwise, in ways that a replay does not try."""
        return "order" in self.source.run.fastmath.flags_used or bool(self.approximation())

    @property
    def is_modelled(self) -> bool:
        return not (self.source.run.unmodelled or self.target.run.unmodelled)


def missing_constants(program: Program) -> dict[str, ElidedElements]:
    """Those whose data the file lacks, by the owners of their unknowns."""
    attributes = (value for op in program.operations() for value in op.attributes.values())
    return {str(each): each for each in attributes if isinstance(each, ElidedElements)}


def excuse_new_constants(pair: Pair, target: Outcome) -> None:
    """The target may have computed such a constant from the source's, as by folding a transposition."""
    before, after = missing_constants(pair.before), missing_constants(pair.after)
    gone = {each.type.element for name, each in before.items() if name not in after}
    if after.keys() - before.keys():
        target.run.approximations["the target has a constant without data that the source has not"] = None
    elif gone and _literals(pair.after, gone) - _literals(pair.before, gone):
        target.run.approximations["the target may have the values of a constant without data"] = None


def _literals(program: Program, elements: set[Type]) -> set[Attribute]:
    """The values of the constants and globals whose elements have one of these types."""
    values = (op.attributes.get(name) for op in program.operations() for name in ("value", "initial_value"))
    numbers = (x for x in values if isinstance(x, DenseElements | SparseElements | FloatAttr | IntegerAttr))
    return {each for each in numbers if element_of(each.type) in elements}


def _calls(outcome: Outcome, hazard: Hazard | None) -> list[Event | PassedCall]:
    return every_call(outcome.run)[: hazard.time.known if hazard else None]


def _only_shows_numbers(event: Event) -> bool:
    """Whether a call gives nothing, reaches no memory, and takes only scalars and small vectors."""
    has_escaped = any(slot[0] == "identity" and term_in(event.state, slot).known != 0 for slot in event.state)
    sizes = [1 if isinstance(x, Scalar) else isinstance(x, Tensor) and known_count(x.shape) for x in event.operands]
    return not (event.results or has_escaped) and all(size and size <= COMPARED_IN_ORDER for size in sizes)


def _numbers(event: Event) -> list[Scalar]:
    return [part for each in event.operands if isinstance(each, Scalar | Tensor) for part in each.parts]


class Comparison:
    def __init__(self, runs: Replay, env: Environment) -> None:
        self._runs, self._env = runs, env

    def first(self) -> Difference | None:
        runs = self._runs
        ended, stopped = runs.source_hazard, runs.target_hazard
        if any(hazard and hazard.ending in ASSUMED for hazard in (ended, stopped)):
            return None
        expected, made = _calls(runs.source, ended), _calls(runs.target, stopped)
        for at, call in enumerate(expected):
            if at < len(made) and call == made[at]:  # both were passed over
                continue
            spend(ELEMENT)
            a = as_event(call, at)
            if a.unordered:
                if ended or stopped or runs.source.run.passed_calls or runs.target.run.passed_calls:
                    return None
                return self._among_unordered(at, runs.source.run.events, runs.target.run.events)
            if at == len(made):
                words = f"call {at} is of {a.callee} in the source, and the target returns without it"
                return (
                    self.ending(stopped)
                    if stopped
                    else Difference(Kind.WRONG_EFFECTS, words, "call", at, source=a.callee)
                )
            if difference := self._call(at, a, as_event(made[at], at)):
                return difference
        if ended:
            return None
        if extra := [as_event(call, len(expected)) for call in made[len(expected) : len(expected) + 1]]:
            words = f"call {len(expected)} is of {extra[0].callee} in the target, and the source returns without it"
            return Difference(Kind.WRONG_EFFECTS, words, "call", len(expected), target=extra[0].callee, op=extra[0].op)
        return self.ending(stopped) if stopped else self._at_the_end()

    def _among_unordered(self, start: int, expected: list[Event], made: list[Event]) -> Difference | None:
        """Calls in a parallel loop come in any order. While none gives the program anything, they are a multiset."""
        expected, made = expected[start:], made[start:]
        if not all(map(_only_shows_numbers, (*expected, *made))):
            return None
        if any(part.poison is not FALSE for event in expected for part in _numbers(event)):
            return None

        def spelt(events: list[Event]) -> list[str]:
            return sorted(f"{event.callee}{[part.bits.data for part in _numbers(event)]}" for event in events)

        if spelt(expected) == spelt(made):
            return self._at_the_end()
        if status.inexact or self._runs.source.run.fastmath.flags_used:
            return None
        return Difference(Kind.WRONG_EFFECTS, f"from call {start} on, the calls differ in every order", "call", start)

    def ending(self, hazard: Hazard) -> Difference | None:
        where = f"{hazard.op.name} at line {hazard.op.location.line}" if hazard.op else "the target"
        if hazard.ending is Ending.SPINS:
            return Difference(
                Kind.NON_TERMINATION,
                f"the target never ends: at {where}, {hazard.reason}",
                "ending",
                op=hazard.op,
            )
        if hazard.ending in (Ending.UNDEFINED, Ending.RACE):
            return Difference(
                Kind.INTRODUCES_UB, f"the target is undefined at {where}: {hazard.reason}", "ending", op=hazard.op
            )
        return None

    def _call(self, at: int, source: Event, target: Event) -> Difference | None:
        if not same_callee(source, target):
            if source.callee.partition(" : (")[0] == target.callee.partition(" : (")[0]:
                # Whether it may take these types instead depends on what it means.
                name = source.op.name
                raise Unsupported(f"the types of the opaque op {name} changed", target.op.location, name)
            words = f"call {at} is of {source.callee} in the source and of {target.callee} in the target"
            return Difference(
                Kind.WRONG_EFFECTS, words, "call", at, source=source.callee, target=target.callee, op=target.op
            )
        found = self._most_telling(of_call(source, target, Need.LEAK in self._env.options.disregarded))
        if found is None:
            return None
        kind = found.kind if found.kind is Kind.MORE_POISON else Kind.WRONG_EFFECTS
        words = f"at call {at}, of {source.callee}, {found.words}"
        return replace(found, kind=kind, words=words, part="call", position=at, operand=found.position, op=target.op)

    def _at_the_end(self) -> Difference | None:
        source, target = self._runs.source, self._runs.target
        if source.results is None or target.results is None:
            return None
        states = source.run.state, target.run.state
        return self._most_telling(
            (
                *of_values("result", source.results, target.results, source.signature.results, states),
                *of_memory(*states, Need.LEAK in self._env.options.disregarded),
            )
        )

    def _most_telling(self, observations: Iterable[Observation]) -> Difference | None:
        best = None
        for seen in observations:
            for found in self._differences(seen) if seen.when is TRUE else ():
                if found.kind is not Kind.MORE_POISON:
                    return found
                best = best or found
        return best

    def _differences(self, seen: Observation) -> Iterator[Difference]:
        if isinstance(seen.source, Scalar) and isinstance(seen.target, Scalar):
            yield from self._scalars(seen, None, seen.source, seen.target)
        elif isinstance(seen.source, Tensor) and isinstance(seen.target, Tensor):
            for index in self._places(seen.source, seen.target):
                spend(ELEMENT)
                yield from self._scalars(
                    seen, tuple(at.data for at in index), seen.source.at(index), seen.target.at(index)
                )

    def _places(self, source: Tensor, target: Tensor) -> Iterable[Index]:
        """Where the solver looked; then all of a small tensor, or of a large one what was written, and a sample."""
        if (count := known_count(source.shape) or 0) <= COMPARED_IN_ORDER:
            return positions(source.shape)
        hints = self._env.witness.cells if self._env.witness else {}
        hinted = itertools.product(*[hints.get(cell_unknown(source.rank, at), [0]) for at in range(source.rank)])
        dims, dice = [int(dim.data) for dim in source.shape], random.Random(0)
        if count <= COMPARED_WHOLE:
            cells = (*hinted, *itertools.product(*map(range, dims)))
        else:
            sample = [tuple([dice.choice((0, 1, dim - 1, dice.randrange(dim))) for dim in dims]) for _ in range(12)]
            cells = (*hinted, *cells_to_compare(source, target), *sample)
        indices = (tuple([integer(int(at)) for at in cell]) for cell in cells if len(cell) == source.rank)
        return (index for index in indices if in_range(index, source.shape) is TRUE)

    def _scalars(
        self, seen: Observation, index: tuple[int, ...] | None, source: Scalar, target: Scalar
    ) -> Iterator[Difference]:
        run = self._runs.source.run
        for a, b in zip(source.parts, target.parts, strict=True):
            if a.poison is not FALSE or not a.bits.is_constant:
                continue
            if b.poison is TRUE:
                yield self.described(Kind.MORE_POISON, seen, index, source, target)
            elif b.poison is FALSE and b.bits.is_constant and self._differ(a, b):
                kind = Kind.WRONG_MEMORY if seen.buffer else Kind.WRONG_VALUE
                found = self.described(kind, seen, index, source, target)
                if a.bits.data != b.bits.data or run.fastmath.flags_used <= {"contract"}:
                    yield found
                elif run.fastmath.flags_used <= {"reassoc", "contract"} and not (status.inexact or run.has_choices):
                    self._runs.zero_sign = self._runs.zero_sign or found

    def described(
        self, kind: Kind, seen: Observation, index: tuple[int, ...] | None, source: Scalar, target: Scalar
    ) -> Difference:
        type = seen.type and (seen.type if seen.buffer else element_of(self._env.model(seen.type)))
        a, b = (
            to_json(self._env, x, type, {}) if type else "poison" if x.poison is TRUE else x.bits.data
            for x in (source, target)
        )
        a, b = as_numbers(a, str(type)), as_numbers(b, str(type))
        what = f"element {list(index)} of {seen.what}" if index else seen.what
        values = (
            "differs"
            if seen.what.startswith("the buffer of")
            else f"is {_spelt(a)} in the source and {_spelt(b)} in the target"
        )
        buffer = seen.buffer.name if seen.buffer else None
        part, is_leak = "memory" if buffer else "result", seen.is_liveness and target.bits is TRUE
        return Difference(kind, f"{what} {values}", part, seen.position, None, buffer, index, a, b, is_leak=is_leak)

    def _differ(self, source: Scalar, target: Scalar) -> bool:
        if (source.bits == target.bits) is TRUE:
            return False
        a, b, format = source.bits.data, target.bits.data, source.bits.sort
        if not isinstance(format, FloatFormat) or not status.approximate:
            return True
        # Libraries differ in their last digits, and in where they overflow.
        if math.isnan(a) or math.isnan(b):
            return math.isfinite(a) or math.isfinite(b)
        return bool(abs(a - b) > max(2.0 ** (5 - format.precision), 0.01) * max(abs(a), abs(b), 1))


def _spelt(value: Json) -> str:
    return json.dumps(value).replace('"', "")
