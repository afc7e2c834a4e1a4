"""Running both programs on constants. Nothing else refutes a target that is valid IR."""

from __future__ import annotations

import itertools
import math
from contextlib import suppress
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.ir import MemRefType, Type
from verifier.options import Options
from verifier.proving.counterexamples.differences import (
    Comparison,
    Difference,
    Replay,
    excuse_new_constants,
    missing_constants,
)
from verifier.proving.counterexamples.needs import Refutation, needs
from verifier.proving.counterexamples.sampling import Sampler, Style
from verifier.proving.kernel.assumptions import ASSUMED
from verifier.proving.pair import Pair
from verifier.results import Counterexample, Input, Json, Kind, Need, Result, Role, Unknown, Verdict, Witness
from verifier.semantics import MemRef, Tensor, Value, row_major_strides
from verifier.semantics.acceleration import Replayer
from verifier.semantics.concrete import first_hazard, zeros
from verifier.semantics.entry import Outcome
from verifier.semantics.environment import VSCALE, Environment, Filler
from verifier.semantics.execution import GiveUp, Loops
from verifier.semantics.json_values import LARGEST_SHOWN, to_json
from verifier.semantics.records import CLOCK, Hazard, term_in
from verifier.semantics.views import NeedsFlatMemory, Origin
from verifier.terms.clock import OutOfTime, metered
from verifier.terms.floats import status

MOST_CHOICES = 6
OTHER_LIBRARIES = (1, -1, 2, -2)  # values of `status.library`
MOST_ENTRIES = 1 << 13
EXTRA_CALLS = 1000  # that a target may make beyond the source's, before its run is left
SHOWING_SECONDS = 0.4


def refuted(found: Refutation) -> Result:
    """The verdict for a replay that differs."""
    pair, runs, difference = found.pair, found.runs, found.difference
    require_modelled(runs.source, runs.target)
    runs.reveal()
    source, names = runs.source, pair.before.argument_names
    with metered():
        named = zip(names, source.signature.inputs, source.arguments, strict=False)
        inputs = [_input(source, name, type, value) for name, type, value in named]
        inputs += _circumstances(source, names)
        for owner, each in missing_constants(pair.before).items():
            if Unknown(owner) in source.run.env.unknowns:
                shown = _input(source, owner, each.type, source.run.outside.arbitrary(owner, each.type))
                inputs.append(replace(shown, name=f"dense_resource<{each.name}>"))
        rests_on = needs(found, _readings_needed(found))
    results = _returned(source, runs.source_hazard), _returned(runs.target, runs.target_hazard)
    return Result(
        pair.source_name,
        Verdict.REFUTED,
        difference.words,
        difference.kind,
        needs=rests_on,
        assumptions=[*pair.required, *source.run.convention.listed],
        counterexample=Counterexample(inputs, *results, found.witness, list(map(str, source.signature.results))),
    )


def _readings_needed(found: Refutation) -> list[Need]:
    """The needs that, once disregarded, take the difference with them."""
    source, target = found.runs.source.run, found.runs.target.run
    is_of_values = found.difference.kind in (Kind.WRONG_VALUE, Kind.WRONG_MEMORY)
    has_arguments = any(buffer.origin is Origin.ARGUMENT for buffer in source.memory.buffers)
    possible = {
        Need.UNINITIALISED_MEMORY: target.left_uninitialised and not (found.witness.on_arrays and is_of_values),
        Need.UNPASSED_MEMORY: has_arguments and bool(source.events or target.events),
        Need.HUGE_VALUE: found.may_rest_on_huge_index,
    }

    def is_needed(need: Need) -> bool:
        options = replace(target.env.options, disregarded=(*target.env.options.disregarded, need))
        again = refutation(found.pair, found.witness.copy(), Sampler(0, Style.PLAIN), options, found.ops)
        return again.difference is None if again else need is not Need.UNPASSED_MEMORY

    return [need for need, may in possible.items() if may and is_needed(need)]


def require_modelled(*outcomes: Outcome) -> None:
    """An op without an encoding may stand in a proof, and in nothing less."""
    for name, op in (entry for outcome in outcomes for entry in outcome.run.unmodelled.items()):
        raise Unsupported(f"{name} has no encoding", op.location, name)


def replay(pair: Pair, witness: Witness, options: Options, trace: bool = False) -> Replay:
    """Both runs on a counterexample."""
    env = pair.env(options, flat=witness.flat, aliased=witness.aliased).fix(witness, zeros)
    found = _run_both(pair, env, math.inf, trace, thorough=True)
    assert found is not None
    found.reveal()
    difference = found.difference
    if (
        trace
        and difference
        and difference.part == "call"
        and (found.source.run.passed_calls or found.target.run.passed_calls)
    ):
        return _run_both(pair, env, math.inf, trace, thorough=True, watched=difference.position) or found
    return found


def replays_alike(pair: Pair, witness: Witness, options: Options) -> bool:
    with suppress(GiveUp):
        return replay(pair, witness, options).difference is None
    return True


def refutation(pair: Pair, witness: Witness, filler: Filler, options: Options, budget: float) -> Replay | None:
    """The runs, with a difference if there is one whatever the source chooses. The witness gains what it lacked.

    None where they could not be compared.
    """

    def attempt(tables: Witness) -> Replay | None:
        env = pair.env(options, flat=witness.flat, aliased=witness.aliased).fix(tables, filler)
        try:
            return _run_both(pair, env, budget, False, thorough=False)
        except GiveUp:
            return None

    def stands_with(library: int, difference: Difference) -> bool:
        status.library = library
        try:
            again = attempt(witness.copy())
        finally:
            status.library = 0
        return bool(again and again.difference and difference.is_like(again.difference))

    found = attempt(witness)
    # A subtraction, a comparison or a cast may magnify the last digits of a library function.
    libraries = OTHER_LIBRARIES if status.approximate and not witness.on_arrays else ()
    if found and found.difference and not all(stands_with(library, found.difference) for library in libraries):
        return replace(found, difference=None, excused="it rests on the last digits of a library function")
    choices = _source_choices(witness)
    if found is None or found.difference is None or not choices:
        return found
    few = len(choices) <= MOST_CHOICES
    for picks in (
        itertools.product((False, True), repeat=len(choices))
        if few
        else ([False] * len(choices), [True] * len(choices))
    ):
        other = witness.copy()
        for (name, key), pick in zip(choices, picks, strict=True):
            other.tables[name][key] = pick
        again = attempt(other)
        if again is None or again.difference is None or not (few or again.difference == found.difference):
            return None
        if few and (later := [each for each in _source_choices(other) if each not in choices]):  # led to by this pick
            for name, key in later:
                witness.tables.setdefault(name, {})[key] = False
            return refutation(pair, witness, filler, options, budget)
    return found


def _source_choices(witness: Witness) -> list[tuple[Unknown, tuple[int | str, ...]]]:
    return [(name, key) for name, table in witness.tables.items() if name.role is Role.SOURCE_CHOICE for key in table]


def _run_both(
    pair: Pair, env: Environment, budget: float, trace: bool, thorough: bool, watched: int | None = None
) -> Replay | None:
    if env.witness and env.witness.on_arrays:
        from verifier.proving.counterexamples.arrays.comparison import compare  # with NumPy, slow to import
        from verifier.proving.counterexamples.arrays.runs import ArrayRuns

        return compare(ArrayRuns(pair, env, trace), env.witness, keeps_all=thorough)
    status.clear()
    env.most_entries = MOST_ENTRIES
    summarised = env.witness is not None and env.witness.summarised
    loops: Loops = _evaluator(env) if summarised else Replayer(watched=watched)
    source = pair.run("source", env, loops, budget, trace)
    ended = first_hazard(source)
    if ended and not thorough and (ended.ending in ASSUMED or ended.time.known == 0):
        return None
    most_calls = term_in(source.run.state, CLOCK).high + EXTRA_CALLS
    loops = _evaluator(env) if summarised else Replayer(watched=watched, most_calls=most_calls)
    target = pair.run("target", env, loops, max(budget, 20 * source.run.executed), trace)
    excuse_new_constants(pair, target)
    found = Replay(source, target, ended, first_hazard(target))
    difference = None if "order" in source.run.fastmath.flags_used else Comparison(found, env).first()
    found.excused = found.approximation(difference) if difference else ""
    if difference and not (found.is_open or found.excused) and _is_beyond_fastmath(difference, source, pair):
        found.difference = difference
    return found


def _evaluator(env: Environment) -> Loops:
    from verifier.proving.counterexamples.evaluating import Evaluator
    from verifier.smt import Solver

    return Evaluator(Solver(replace(env.options, emit_smt=None)))


def _is_beyond_fastmath(difference: Difference, source: Outcome, pair: Pair) -> bool:
    """If nothing was rounded, both sides computed with real numbers, where order and fusion make no difference."""
    run = source.run
    # The target may distribute a product, and so reach larger integers than the source saw.
    stays_small = run.fastmath.exactness_margin > 0 and not run.passed_over and not status.outgrown
    is_determined = not run.fastmath.flags_used or stays_small or not status.inexact
    return is_determined or (difference.kind is Kind.INTRODUCES_UB and not pair.decides_on_floats)


def _returned(outcome: Outcome, hazard: Hazard | None) -> list[Json]:
    values = list(zip([] if hazard else outcome.results or [], outcome.signature.results, strict=False))
    env, state = outcome.run.env, outcome.run.state

    def shown(value: Value, type: Type, largest: int) -> Json:
        with suppress(Unsupported, NeedsFlatMemory):
            return to_json(env, value, type, state, largest)
        return "?"

    for largest in (LARGEST_SHOWN, 1):
        # The replay computed only the elements that it compared, and the others may be dear.
        with suppress(OutOfTime), metered(SHOWING_SECONDS):
            return [shown(value, type, largest) for value, type in values]
    return ["?"] * len(values)


def _circumstances(source: Outcome, names: list[str]) -> list[Input]:
    """What a run depends on beside its arguments' elements."""
    env = source.run.env
    assert env.witness is not None
    found = [
        Input("vscale", "index", env.vscale().known)
        for name, table in env.witness.tables.items()
        if name == VSCALE and table
    ]
    for name, value in zip(names, source.arguments, strict=False):
        if isinstance(value, Tensor) or (isinstance(value, MemRef) and _is_laid_out_oddly(value)):
            # The target may have a tensor in a buffer.
            keys = [key for key in env.unknowns if key.owner == name and key.role in (Role.OFFSET, Role.STRIDE)]
            found += [Input(str(key), "index", env.unknowns[key]().known) for key in sorted(keys)]
    for name, block in source.run.memory.pointers.arguments.items():
        type = MemRefType((None,), block.places[0].buffer.element)
        found.append(Input(f"memory at {name}", str(type), to_json(env, block, type, source.initial)))
        offset, skew = env.unknowns[Unknown(name, Role.OFFSET)](), block.places[0].buffer.skew
        for what, number in ((f"elements before {name}", offset), (f"misalignment of {name}", skew)):
            found += [Input(what, "index", number.known)] if number.known else []
    for name, view in (*zip(names, source.arguments, strict=False), *source.run.memory.globals.items()):
        if isinstance(view, MemRef) and env.aliased:
            found.append(Input(f"address of {name}", "index", (view.places[0].buffer.base + view.offset).known))
        if isinstance(view, MemRef) and name not in names and view.places[0].buffer.writable:
            type = MemRefType(tuple(dim.known for dim in view.shape), view.places[0].buffer.element)
            found.append(_input(source, name, type, view))
    return found


def _is_laid_out_oddly(view: MemRef) -> bool:
    usual = zip(view.strides, row_major_strides(view.shape), strict=True)
    return view.offset.known != 0 or any(stride is not dense for stride, dense in usual)


def _input(source: Outcome, name: str, type: Type, value: Value) -> Input:
    """Of a large input, the JSON has the first elements, and the exceptions where it is otherwise one value."""
    env = source.run.env
    assert env.witness is not None
    shown = to_json(env, value, type, source.initial)
    if isinstance(shown, dict) and env.witness.on_arrays and not env.flat and Unknown(name) in env.witness.tables:
        shown |= _in_short(env.witness, Unknown(name))
    return Input(name, str(type), shown)


def _in_short(witness: Witness, unknown: Unknown) -> dict[str, Json]:
    points = sorted(witness.tables[unknown].items())
    exceptions = [[list(index), x if math.isfinite(x) else repr(x)] for index, x in points]
    return {"elsewhere": witness.elsewhere.get(unknown, 0), "exceptions": exceptions}
