"""The provers by themselves. In a whole check a sample may refute first, and so hide an unsound proof."""

from verifier.options import Options
from verifier.proving import approaches
from verifier.semantics.execution import GiveUp
from verifier.smt import Solver
from verifier.terms.clock import OutOfTime, metered

LOOP_APPROACHES = ("LOCKSTEP", "REORDERED", "CLOSED", "REGROUPED", "ALIGNED")
PATIENCE = 0.5  # seconds; a prover that cannot succeed would go on for as long as it is let


def is_proved_by(name, pair, aliased=False, seconds=PATIENCE):
    options = Options()
    solver, world = Solver(options), pair.world(options, flat=aliased, aliased=aliased)
    try:
        with metered(seconds):
            attempt = approaches.prepare(pair, world, solver, getattr(approaches, name))
    except (GiveUp, OutOfTime):
        return False
    return attempt.discharge(solver, seconds, lambda _: True)
