"""Pairs written as @src and @tgt in one text."""

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving import Pair, approaches, check_function
from verifier.semantics import Dialects
from verifier.semantics.execution import GiveUp
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms.clock import OutOfTime, metered

# The wall clock is far away, so that a busy machine changes no verdict.
STEADY = {"timeout": 600}


def pair_of(text):
    module = Dialects.load().parse(text, "pair.mlir")
    return Pair(module, module, "src", "tgt")


def check_text(text, **options):
    return check_function(pair_of(text), Options(**{**STEADY, **options}))


def approaches_that_prove(pair, aliased=False, **options):
    """Each approach on its own: a sample that refutes first would hide a false proof."""
    options = Options(**{**STEADY, "solver_steps": 300_000, **options})
    solver = Solver(options)

    def proves(approach, flat):
        try:
            with metered(1):
                attempt = approaches.prepare(pair, pair.world(options, flat=flat, aliased=aliased), solver, approach)
            return attempt.discharge(solver, 60, lambda _: False)
        except NeedsFlatMemory:
            return proves(approach, True)
        except (GiveUp, Unsupported, OutOfTime):
            return False

    named = {name: each for name, each in vars(approaches).items() if isinstance(each, approaches.Approach)}
    return [name for name, approach in named.items() if proves(approach, False)]
