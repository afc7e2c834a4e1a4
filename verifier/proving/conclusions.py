"""What was found, as a Result."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verifier.errors import Unsupported
from verifier.ir import MemRefType
from verifier.proving.kernel.proof import Proof
from verifier.proving.kernel.refinement import is_observable
from verifier.proving.pair import Pair
from verifier.proving.search import Search
from verifier.proving.vacuity import Undecided, why_vacuous
from verifier.results import Counterexample, Input, Json, Result, Verdict
from verifier.semantics import MemRef
from verifier.semantics.entry import Outcome
from verifier.semantics.json_values import LARGEST_SHOWN, to_json
from verifier.semantics.records import Hazard
from verifier.smt import Answer, Solver
from verifier.terms.clock import OutOfTime, metered

SHOWING_SECONDS = 0.4


def proved(pair: Pair, proof: Proof, solver: Solver) -> Result:
    """Or vacuous, where the solver shows that no run is left but trivial ones."""
    source, target, refinement = proof.source.run, proof.target.run, proof.refinement
    assumptions = [*_required(pair), *{**source.notes, **target.notes}, *refinement.assumptions.listed()]
    try:
        if reason := why_vacuous(proof, solver):
            return Result(pair.source_name, Verdict.VACUOUS, reason)
    except (Undecided, OutOfTime):
        assumptions.append("the source is defined on some input that is not trivial, which the solver could not show")
    if refinement.uses_bound:
        bound = f"±2^{refinement.bound.bit_length() - 1}"
        assumptions.append(
            f"against affine overflow, the source's sizes, offsets, bounds and affine values are within {bound}"
        )
    for name in {**source.unmodelled, **target.unmodelled}:
        assumptions.append(f"{name} has no encoding, and stands as an opaque call")
    if used := proof.refinement.fastmath.flags_used:
        assumptions.append(f"the source's float freedoms are used: {', '.join(sorted(used))}")
    if target.fastmath.values:
        assumptions.append("ops with the same fastmath flags or open order give the same value on the same operands")
    observable = is_observable(proof.source)
    return Result(
        pair.source_name, Verdict.PROVED, observable=observable, assumptions=assumptions, strategies=proof.strategies
    )


def refuted(pair: Pair, search: Search) -> Result:
    assert search.best is not None
    witness, runs, difference = search.best.witness, search.best.runs, search.best.difference
    source, names = runs.source, pair.before.argument_names
    named = zip(names, source.signature.inputs, source.arguments, strict=False)
    inputs = [
        Input(name, str(type), to_json(source.run.world, value, type, source.initial)) for name, type, value in named
    ]
    results = _returned(source, runs.source_hazard), _returned(runs.target, runs.target_hazard)
    return Result(
        pair.source_name,
        Verdict.REFUTED,
        difference.words,
        difference.kind,
        needs=search.needs(),
        assumptions=_required(pair),
        counterexample=Counterexample([*inputs, *_circumstances(source, names)], *results, witness),
    )


def undecided(pair: Pair, proofs: Sequence[Proof], search: Search, obstacle: str, step: str) -> Result:
    """`obstacle` kept a proof from being stated, and `step` was under way last."""
    require_modelled(*(outcome for proof in proofs for outcome in (proof.source, proof.target)))
    if search.zero_sign:
        reason = f"for some input, {search.zero_sign.words}; no other difference was found, and a reordered sum"
        return Result(pair.source_name, Verdict.UNKNOWN, f"{reason} is not refuted for the sign of a zero")
    bound = search.bound_reached
    tried = next((proof for proof in proofs if proof.open), None)
    failed = f"it could not be shown that {tried.open[0].claim}" if tried else obstacle
    if tried and tried.failures:
        failed += f" ({tried.failures[-1]})"
    if search.approximation:
        failed += f"; a difference was found, but {search.approximation}"
    if bound and (not tried or tried.has_loops):
        reason = f"no counterexample with up to {bound} trips of each loop, and no proof: {failed}"
        return Result(pair.source_name, Verdict.BOUNDED, reason)
    if tried and tried.answer in (Answer.SAT, Answer.MAYBE):
        flags = (tried.source.run.fastmath.flags_used | tried.target.run.fastmath.flags_used) - {"order"}
        why = f", perhaps for a float freedom ({', '.join(sorted(flags))})" if flags else ""
        return Result(pair.source_name, Verdict.UNKNOWN, f"{failed}{why}, and no replay showed a difference")
    return Result(
        pair.source_name, Verdict.UNKNOWN, obstacle if obstacle and not tried else f"out of time while {step}"
    )


def require_modelled(*outcomes: Outcome) -> None:
    """An op without an encoding may stand in a proof, and in nothing less."""
    for name, op in (entry for outcome in outcomes for entry in outcome.run.unmodelled.items()):
        raise Unsupported(f"{name} has no encoding", op.location, name)


def _required(pair: Pair) -> list[str]:
    return [each.text for each in pair.requires if each.text and not each.excuses_invalid_ir]


def _returned(outcome: Outcome, hazard: Hazard | None) -> list[Json]:
    values = list(zip([] if hazard else outcome.results or [], outcome.signature.results, strict=False))
    world, state = outcome.run.world, outcome.run.state
    for largest in (LARGEST_SHOWN, 1):
        # The replay computed only the elements that it compared, and the others may be dear.
        with suppress(OutOfTime), metered(SHOWING_SECONDS):
            return [to_json(world, value, type, state, largest) for value, type in values]
    return ["?"] * len(values)


def _circumstances(source: Outcome, names: list[str]) -> list[Input]:
    """What a run depends on beside its arguments' elements."""
    world = source.run.world
    assert world.witness is not None
    found = [
        Input("vscale", "index", world.vscale().known)
        for name, table in world.witness.tables.items()
        if name == "vscale" and table
    ]
    for name, view in (*zip(names, source.arguments, strict=False), *source.run.memory.globals.items()):
        if isinstance(view, MemRef) and world.aliased:
            found.append(Input(f"address of {name}", "index", (view.places[0].buffer.base + view.offset).known))
        if isinstance(view, MemRef) and name not in names and view.places[0].buffer.writable:
            type = MemRefType(tuple(dim.known for dim in view.shape), view.places[0].buffer.element)
            found.append(Input(name, str(type), to_json(world, view, type, source.initial)))
    return found
