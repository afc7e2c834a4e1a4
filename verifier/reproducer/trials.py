"""Test inputs for a cross-check: those on which the source is defined, each with what the source fixes of its output.

Only the source is interpreted. What our interpreter makes of the target has no say, as it shares the prover's faults.
"""

from __future__ import annotations

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verifier.errors import Unsupported
from verifier.ir import MemRefType
from verifier.options import Options
from verifier.proving import Pair
from verifier.proving.counterexamples.sampling import Sampler, Style, constants_of
from verifier.reproducer.assembly import Assembly, NotRunnable
from verifier.reproducer.harness import Harness
from verifier.reproducer.inputs import MOST_LISTED, buffer_of, is_live, numbers
from verifier.reproducer.observations import Line
from verifier.results import Input, Role, Witness
from verifier.semantics import MemRef, Tensor, known_count
from verifier.semantics.acceleration import Replayer
from verifier.semantics.concrete import first_hazard
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import Filler
from verifier.semantics.execution import GiveUp
from verifier.semantics.json_values import elements_in, to_json
from verifier.semantics.records import Ending
from verifier.semantics.views import NeedsFlatMemory, Origin
from verifier.terms import BOOL, FALSE, INT, Constant, FloatFormat, Symbol
from verifier.terms.clock import OutOfTime, charge, now, within
from verifier.terms.floats import status

MOST_TRIALS, MOST_DRAWS = 30, 50
MOST_OVERLAPPING = 3  # further trials, for each placing of memrefs over each other
MOST_OPS = 9000  # in one run
MOST_ELEMENTS = 1 << 16  # of one value

# In the nominal seconds of the work clock.
MOST_WORK = 0.4  # for one run
BUDGET = 0.03  # after which no further input is drawn
_LINE = 2e-5  # to feed, print and compare one element

_STYLES = (Style.PLAIN, Style.SMALL, Style.EDGE, Style.OWN, Style.TINY, Style.EDGE, Style.CORNER, Style.ZEROS)
_AFFINE = ("affine.", "scf.parallel", "scf.forall")  # whose overflow a proof may rule out by bounding the source
_TOO_LARGE = "its runs are too large"


@dataclass(frozen=True)
class Trial:
    """One input, with the source's run on it."""

    outcome: Outcome
    lines: dict[str, Line]  # what a native run should print, by label
    is_approximate: bool  # the last digits of floats are open
    placing: object  # trials with equal placings of their memrefs can share a harness

    @property
    def witness(self) -> Witness:
        assert self.outcome.run.env.witness is not None
        return self.outcome.run.env.witness

    @property
    def may_take_long(self) -> bool:
        """Whether a right target may outlast any limit, as an interchanged nest of 0 by 2^60 iterations does."""
        values = (value for table in self.witness.tables.values() for value in table.values())
        return self.outcome.run.looped and any(isinstance(x, int) and abs(x) > MOST_ELEMENTS for x in values)

    def differs(self, label: str, source: str, target: str) -> bool:
        """Whether two texts that were printed under this label differ in something that the source fixes."""
        line = self.lines.get(label)
        if line is None:  # an element of a large value, whose bare label is listed if any element may be poison
            whole = label.rpartition("[")[0]
            is_exact = not (self.is_approximate or self.outcome.run.fastmath.flags_used)
            return is_exact and f"{whole} has shape" in self.lines and whole not in self.lines and source != target
        if not line.is_defined or line.value is None or not isinstance(format := line.value.bits.sort, FloatFormat):
            return line.is_defined and source != target
        a, b = line.read(source), line.read(target)
        if repr(a) == repr(b) or (a == b and self.outcome.run.fastmath.flags_used):
            return False
        slack = 2.0 ** (-format.precision / 2)
        return not (self.is_approximate and a != b and math.isclose(a, b, rel_tol=slack, abs_tol=slack))

    def inputs(self, names: list[str]) -> list[Input]:
        """The arguments, which have these names, the mutable globals, and the results of opaque calls."""
        outcome, run = self.outcome, self.outcome.run
        given = list(zip(names, outcome.signature.inputs, outcome.arguments, strict=True))
        for name, view in run.memory.globals.items():
            if (buffer := buffer_of(view)) and buffer.writable:
                given.append((name, MemRefType(numbers(view.shape), buffer.element), view))
        found = []
        for name, type, value in given:
            found.append(Input(name, str(type), to_json(run.env, value, type, outcome.initial)))
            if run.env.aliased and isinstance(value, MemRef) and (buffer := buffer_of(value)):
                found.append(Input(f"address of {name}", "index", (buffer.base + value.offset).known))
        for number, event in enumerate(run.events):
            for at, (value, result) in enumerate(zip(event.results, event.op.results, strict=False)):
                shown = to_json(run.env, value, result.type, event.after)
                found.append(Input(f"result {at} of call {number}", str(result.type), shown))
        return found


def draw_trials(pair: Pair, options: Options, fillers: Iterable[Filler] | None = None) -> list[Trial]:
    """The same for the same pair. Raises NotRunnable, with the commonest reason, where there are none."""
    drawn = list(itertools.islice(edge_and_random(pair) if fillers is None else fillers, MOST_DRAWS))
    obstacles: Counter[str] = Counter()
    try:
        trials = _collect(pair, options, drawn, Witness(), obstacles)
    except NeedsFlatMemory:
        trials = _collect(pair, options, drawn, Witness(flat=True), obstacles)
    if not trials:
        raise NotRunnable(obstacles.most_common(1)[0][0])
    if not options.distinct_memrefs and _may_overlap(trials[0].outcome):
        for step in (0, 1):
            placed = [_placed(filler, step) for filler in drawn[step : MOST_DRAWS // 4]]
            found = _collect(pair, options, placed, Witness(flat=True, aliased=True), obstacles)
            trials += [trial for trial in found if trial.placing == found[0].placing]
    return trials


def edge_and_random(pair: Pair) -> Iterator[Filler]:
    """Endless ways to make up inputs. The first are small, and so the likeliest to leave the source defined."""
    constants = constants_of((*pair.before.operations(), *pair.after.operations()))
    for round in itertools.count():
        for at, style in enumerate(_STYLES):
            yield Sampler(9 * round + at, style, constants)
            if at % 3 == 1:
                yield _random_bits(9 * round + at)
        size = (9, 16, 0, 33)[round % 4]
        yield from (of_size(size, size, round), of_size(size, round % 2, round))


def of_size(extent: int, scalar: int, seed: int = 0) -> Filler:
    """Small elements, with one value for all dynamic extents and one for all integer scalars."""
    small = Sampler(seed, Style.SMALL)

    def fill(unknown: Symbol, args: tuple[Constant, ...], usual: int | None) -> Constant:
        if unknown.sort is not INT or args or usual is not None:
            return small(unknown, args, usual)
        return extent if unknown.low >= 0 else scalar

    return fill


def _random_bits(seed: int) -> Filler:
    small, dice = Sampler(seed, Style.SMALL), random.Random(seed)

    def fill(unknown: Symbol, args: tuple[Constant, ...], usual: int | None) -> Constant:
        if isinstance(unknown.sort, FloatFormat):
            return unknown.sort.round(dice.uniform(-1, 1) * 10 ** dice.randint(-2, 3))
        if unknown.sort is BOOL or usual is not None or unknown.low >= 0:
            return small(unknown, args, usual)
        return dice.randint(int(unknown.low), int(unknown.high))

    return fill


def _placed(filler: Filler, step: int) -> Filler:
    """With each memref `step` elements after the one before."""
    bases = itertools.count(0, step)
    return lambda unknown, args, usual: next(bases) if unknown.role is Role.BASE else filler(unknown, args, usual)


def _may_overlap(outcome: Outcome) -> bool:
    outside = [buffer for buffer in outcome.run.memory.buffers if buffer.origin in (Origin.ARGUMENT, Origin.GLOBAL)]
    elements = [buffer.element for buffer in outside if buffer.writable]
    return len(set(elements)) < len(elements)


def _collect(
    pair: Pair, options: Options, fillers: list[Filler], memory: Witness, obstacles: Counter[str]
) -> list[Trial]:
    """`memory` says which model of memory to use."""
    trials: dict[str, Trial] = {}
    started = now()
    most, budget = (MOST_OVERLAPPING, BUDGET / 4) if memory.aliased else (MOST_TRIALS, BUDGET)
    for filler in fillers:
        witness = Witness(flat=memory.flat, aliased=memory.aliased)
        env = pair.env(options, flat=witness.flat, aliased=witness.aliased).fix(witness, filler)
        status.clear()
        try:
            with within(MOST_WORK):
                trial = _trial(pair, pair.run("source", env, Replayer(every_call=True), MOST_OPS, trace=True))
            trials.setdefault(repr(witness.tables), trial)
        except (GiveUp, OutOfTime, RecursionError):
            obstacles[_TOO_LARGE] += 1
        except (NotRunnable, Unsupported) as error:
            obstacles[error.message if isinstance(error, Unsupported) else str(error)] += 1
        is_only_input = not any(witness.tables.values())
        if is_only_input or len(trials) == most or now() - started > budget * (1 if trials else 5):
            break
    return list(trials.values())


def _trial(pair: Pair, outcome: Outcome) -> Trial:
    """Raises NotRunnable where two right programs could print different things."""
    run = outcome.run
    if (hazard := first_hazard(outcome)) and hazard.ending is Ending.UNFINISHED:
        raise NotRunnable(_TOO_LARGE)
    if hazard or outcome.results is None:
        raise NotRunnable("no input was found on which the source is defined and returns")
    if run.may_overflow or (run.may_be_large and any(op.name.startswith(_AFFINE) for op in pair.after.operations())):
        raise NotRunnable("a proof may assume that affine values are smaller")
    _require_printable(outcome)
    harness = Harness(Assembly(), "@main", pair.before, [outcome])
    [lines] = harness.expected()  # tensors are lazy, so only now has all the arithmetic been done
    charge(len(lines) * _LINE)
    is_unordered = any(trips.high > 1 for event in run.events for _, trips, *_ in event.unordered)
    if is_unordered or "order" in run.fastmath.flags_used:
        raise NotRunnable("the source leaves an order open")
    if run.has_choices or run.approximations:
        raise NotRunnable(next(iter(run.approximations), "the source leaves its result open"))
    may_round = bool(run.fastmath.flags_used) and run.fastmath.exactness_margin <= 0
    if may_round and (status.inexact or pair.decides_on_floats or not _has_small_floats(outcome)):
        raise NotRunnable("the source's float freedoms leave its rounding open")
    return Trial(outcome, {line.label: line for line in lines}, may_round or status.approximate, harness.placing)


def _require_printable(outcome: Outcome) -> None:
    run = outcome.run
    made = (*outcome.arguments, *run.memory.globals.values(), *(x for step in run.trace or () for x in step.results))
    if any((known_count(value.shape) or 0) > MOST_ELEMENTS for value in made if isinstance(value, MemRef | Tensor)):
        raise NotRunnable(_TOO_LARGE)
    passed = [(value, run.state) for value in outcome.results or ()]
    passed += [(value, event.state) for event in run.events for value in event.operands if event.state]
    for value, state in passed:
        if isinstance(value, MemRef) and (value.poison is not FALSE or not is_live(state, buffer_of(value))):
            raise NotRunnable("the source passes on a memref that is poison or freed")
    if run.env.aliased and any(buffer.origin is Origin.FOREIGN for buffer in run.memory.buffers):
        raise NotRunnable("a memref from opaque code cannot be made to overlap")
    for value in outcome.arguments:
        if isinstance(value, MemRef | Tensor) and math.prod(shape := numbers(value.shape)) > MOST_LISTED:
            # The harness feeds zeros for the elements of a large value that were not read.
            elements, dice = (
                elements_in(outcome.initial, value) if isinstance(value, MemRef) else value,
                random.Random(0),
            )
            for index in ([0] * len(shape), *([dice.randrange(dim) for dim in shape] for _ in range(8))):
                elements.at(index)


def _has_small_floats(outcome: Outcome) -> bool:
    """Whether the float inputs are such that no other order of exact arithmetic overflows or cancels badly."""
    witness = outcome.run.env.witness
    assert witness is not None
    floats = (value for table in witness.tables.values() for value in table.values() if isinstance(value, float))
    return all(abs(value) <= 32 and (2 * value).is_integer() for value in floats)
