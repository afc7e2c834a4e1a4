"""The precondition and the postcondition of a pair, in readable notation."""

from __future__ import annotations

from verifier.proving.kernel.observations import of_memory, of_values
from verifier.proving.kernel.proof import Proof
from verifier.proving.kernel.refinement import Refinement
from verifier.results import Formula
from verifier.semantics import Scalar, Tensor, Value
from verifier.semantics.entry import Outcome
from verifier.semantics.records import CLOCK, Ending, Event, Scope, term_in
from verifier.terms import FALSE, TRUE, Notation, Term

MOST_LINES = 60
Line = tuple[str | Term, ...]


def formula_of(proof: Proof, summary: tuple[str, ...]) -> Formula:
    source, target = proof.source, proof.target
    before = _safety(source, "source", tuple(set(Ending) - {Ending.LARGE}))
    after = _safety(target, "target", tuple(set(Ending) - {Ending.ABORTED}))
    if source.run.events or target.run.events:
        after.append(
            (
                "the same calls, in order and in number: ",
                term_in(source.run.state, CLOCK),
                " and ",
                term_in(target.run.state, CLOCK),
            )
        )
        after += [
            _call(side, event, proof.refinement)
            for side, run in (("source", source), ("target", target))
            for event in run.run.events
        ]
    if source.results is not None and target.results is not None:
        states = source.run.state, target.run.state
        for seen in (
            *of_values("result", source.results, target.results, source.signature.results, states),
            *of_memory(*states),
        ):
            a, b = _value(seen.source, proof.refinement), _value(seen.target, proof.refinement)
            if seen.type or any(x is not y for x, y in zip(a, b, strict=False) if isinstance(x, Term)):
                after.append((f"{seen.what}: target ", *b, " refines source ", *a))
    lines = [*before[:MOST_LINES], *after[:MOST_LINES]]
    notation = Notation([part for line in lines for part in line if isinstance(part, Term)])

    def spelt(some: list[Line]) -> tuple[str, ...]:
        """A condition that several ops have is given once."""
        texts: dict[str, str] = {}
        for line in some[:MOST_LINES]:
            text = "".join(part if isinstance(part, str) else notation[part] for part in line)
            texts.setdefault(text.partition("    // ")[0], text)
        return (*texts.values(), *([f"and {len(some) - MOST_LINES} more"] if len(some) > MOST_LINES else []))

    return Formula(
        spelt(before) or ("true",),
        spelt(after) or ("true",),
        tuple(notation.definitions),
        summary,
    )


def _for_all(scope: Scope) -> Line:
    return tuple(part for index, count in scope for part in (f"for all {index.name} in [0, ", count, "): "))


def _safety(outcome: Outcome, side: str, endings: tuple[Ending, ...]) -> list[Line]:
    lines: list[Line] = []
    for hazard in outcome.run.hazards:
        if hazard.ending in endings:
            where = f"{side}, line {hazard.op.location.line}" if hazard.op else side
            why = (hazard.reason or "required") if hazard.ending is Ending.ASSUMED_AWAY else f"or else {hazard.reason}"
            lines.append((*_for_all(hazard.scope), ~hazard.condition, f"    // {where}: {why}"))
    return lines


def _value(value: Value, refinement: Refinement) -> Line:
    if isinstance(value, Tensor):
        return ("at each cell ", *_value(value.at(refinement.cell(value.shape)), refinement))
    if not isinstance(value, Scalar):
        return ("a view of ", " or ".join(place.buffer.name for place in value.places))
    pieces = (
        ("(", part.bits, ")") if part.poison is FALSE else ("(poison if ", part.poison, ", else ", part.bits, ")")
        for part in value.parts
    )
    return tuple(each for piece in pieces for each in piece)


def _call(side: str, event: Event, refinement: Refinement) -> Line:
    operands = [part for operand in event.operands for part in (" ", *_value(operand, refinement))]
    condition = () if event.when is TRUE else (" if ", event.when)
    return (
        f"  {side}: ",
        *_for_all(event.scope),
        "call number ",
        event.time,
        f" is {event.callee}",
        *operands,
        *condition,
    )
