"""Pairs written as @src and @tgt in one text."""

import math

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving import Pair, approaches, check_function
from verifier.semantics import Dialects
from verifier.semantics.execution import GiveUp
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver

# Work limits the solver, so that a busy machine changes no verdict.
STEADY = {"timeout": 120, "solver_steps": 3_000_000}


def pair_of(text):
    module = Dialects.load().parse(text, "pair.mlir")
    return Pair(module, module, "src", "tgt")


def check_text(text, **options):
    return check_function(pair_of(text), Options(**{**STEADY, **options}))


def approaches_that_prove(pair, aliased=False, **options):
    """Each approach on its own: a sample that refutes first would hide a false proof."""
    options = Options(**{**STEADY, "solver_steps": 300_000, **options})
    solver = Solver(options, math.inf)

    def proves(approach, flat):
        try:
            attempt = approaches.prepare(
                pair, pair.world(options, math.inf, flat=flat, aliased=aliased), solver, approach
            )
            return attempt.discharge(solver, math.inf, lambda _: False)
        except NeedsFlatMemory:
            return proves(approach, True)
        except (GiveUp, Unsupported):
            return False

    named = {name: each for name, each in vars(approaches).items() if isinstance(each, approaches.Approach)}
    return [name for name, approach in named.items() if proves(approach, False)]
