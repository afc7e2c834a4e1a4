"""The technique for a source that may pick any integer within bounds: have it pick what the target has instead."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verifier.ir import Operation, SSAValue
from verifier.proving.kernel.proof import Proof
from verifier.proving.pair import Pair
from verifier.proving.progress import Progress
from verifier.proving.provers import CLOSED_FORMS
from verifier.proving.techniques import Prove
from verifier.semantics import Scalar, Value
from verifier.semantics.environment import Environment
from verifier.smt import Solver
from verifier.terms import Term


def has_picks(progress: Progress) -> bool:
    return any(proof.source.run.picking for proof in progress.proofs)


def prove_with_the_targets_picks(progress: Progress) -> None:
    if not (proof := progress.state(CLOSED_FORMS)):
        return
    makers = {result: op for op in proof.source.run.picking for result in op.results}
    picks: dict[Operation, Term] = {
        makers[name]: value.bits
        for name, value in _counterparts(progress.inquiry.pair, proof)
        if name in makers and type(value) is Scalar
    }

    def rule(pair: Pair, env: Environment, solver: Solver) -> Proof:
        env.picks = picks
        return CLOSED_FORMS.rule(pair, env, solver)

    Prove(replace(CLOSED_FORMS, rule=rule))(progress)


def _counterparts(pair: Pair, proof: Proof) -> Iterator[tuple[SSAValue, Value]]:
    """What the source passes to opaque code or returns, each with the target's value in the same place."""
    for ours, theirs in zip(proof.source.run.events, proof.target.run.events, strict=False):
        yield from zip(ours.op.operands, theirs.operands, strict=False)
    assert pair.before.function.body
    yield from zip(
        pair.before.function.body.blocks[-1].operations[-1].operands, proof.target.results or (), strict=False
    )
