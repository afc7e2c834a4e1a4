"""The provers by themselves. In a whole check a sample may refute first, and so hide an unsound proof."""

from support.pairs import STEADY

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving import provers
from verifier.semantics.execution import GiveUp
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms.clock import metered

WORK = 4  # nominal seconds for one prover
BY_DEFAULT = tuple(prover for prover in provers.ALL if prover is not provers.UNROLL_FULL)


def is_proved_by(prover, pair, aliased=False, flat=False, **options):
    """A prover that runs out has not rejected the pair, so that fails the test. The solver must give a model."""
    options = Options(**{**STEADY, **options})
    solver = Solver(options)
    with metered(WORK) as meter:
        try:
            proof = prover(pair, pair.env(options, flat=flat, aliased=aliased), solver)
        except NeedsFlatMemory:
            return is_proved_by(prover, pair, aliased, True, **vars(options))
        except (GiveUp, Unsupported):
            assert meter.work < WORK, f"{prover.name} ran out"
            return False
        is_proved = proof.discharge(solver, WORK / 2, lambda _: False)
    assert is_proved or proof.is_doubted or proof.answer.value != "unknown", f"the solver ran out for {prover.name}"
    return is_proved


def provers_that_prove(pair, aliased=False, among=BY_DEFAULT, **options):
    options = {"solver_steps": 200_000, **options}
    return [prover.name for prover in among if is_proved_by(prover, pair, aliased, **options)]
