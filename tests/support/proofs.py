"""The provers by themselves. In a whole check a sample may refute first, and so hide an unsound proof."""

from support.pairs import STEADY

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving import provers
from verifier.semantics.execution import GiveUp
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms import forget_terms
from verifier.terms.clock import metered

WORK = 4  # nominal seconds for one prover
BY_DEFAULT = tuple(prover for prover in provers.ALL if prover is not provers.UNROLL_FULL)


def is_proved_by(prover, pair, aliased=False, **options):
    return bool(_those_that_prove([prover], pair, aliased, options))


def provers_that_prove(pair, aliased=False, among=BY_DEFAULT, quick=False, **options):
    """With `quick`, a query gets only the encodings that answer at once or never."""
    return _those_that_prove(among, pair, aliased, {"solver_steps": 200_000, **options}, quick)


def _those_that_prove(among, pair, aliased, options, quick=False):
    """As in a check, the provers share a solver, and no term of an earlier test changes the order in their queries."""
    forget_terms()
    options = Options(**{**STEADY, **options})
    solver = Solver(options)
    return [prover.name for prover in among if _proves(prover, pair, options, solver, aliased, quick)]


def _proves(prover, pair, options, solver, aliased, quick, flat=False):
    """A prover that runs out has not rejected the pair, so that fails the test. The solver must give a model."""
    with metered(WORK) as meter:
        try:
            proof = prover(pair, pair.env(options, flat=flat, aliased=aliased), solver)
        except NeedsFlatMemory:
            return _proves(prover, pair, options, solver, aliased, quick, flat=True)
        except (GiveUp, Unsupported):
            assert meter.work < WORK, f"{prover.name} ran out"
            return False
        is_proved = proof.discharge(solver, WORK / 2, lambda _: False, quick)
    assert is_proved or proof.is_doubted or proof.answer.value != "unknown", f"the solver ran out for {prover.name}"
    return is_proved
