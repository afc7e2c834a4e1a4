"""Replaying a given input on a pair of functions, such as the counterexample of another pair."""

from __future__ import annotations

import math
from contextlib import suppress

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving.check import work_budget
from verifier.proving.counterexamples.needs import Refutation
from verifier.proving.counterexamples.replay import refutation, refuted, replay
from verifier.proving.counterexamples.sampling import Sampler, Style
from verifier.proving.kernel.unread import with_unread_differences
from verifier.proving.pair import Pair
from verifier.proving.validity import require_comparable
from verifier.results import Result, Verdict, Witness
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending
from verifier.semantics.views import NeedsFlatMemory
from verifier.terms import forget_terms
from verifier.terms.clock import OutOfTime, metered

_FAILURES = Unsupported, NeedsFlatMemory, OutOfTime, RecursionError


def check_on_input(pair: Pair, options: Options, witness: Witness) -> Result:
    """`refuted` if two valid functions differ on the witness, else `unknown`. What it lacks is made up."""
    result = Result(pair.source_name, Verdict.UNKNOWN, "the functions agree on this input")
    with suppress(*_FAILURES), metered(work_budget(pair, options), options.timeout):
        require_comparable(pair, options)
        witness = witness.copy()
        runs = refutation(pair, witness, Sampler(0, Style.PLAIN), options, math.inf)
        if runs and runs.difference:
            result = with_unread_differences(refuted(Refutation(pair, witness, runs, runs.difference)), pair, options)
    forget_terms()
    result.location = result.location or pair.before.function.location
    return result


def overflows_beyond(bound: int, before: Pair, after: Pair, options: Options, witness: Witness) -> bool:
    """Whether a step's proof leaves an input out by its bound: the step's source has a size, loop bound or affine value
    beyond it, and one of its sides overflows. In doubt, no.

    The witness is an input of the whole pipeline. So the pairs lead from its source to each side of the step.
    """
    is_left_out = False
    with suppress(*_FAILURES, GiveUp), metered(work_budget(after, options), options.timeout):
        sides = [replay(pair, witness.copy(), options) for pair in (before, after)]
        endings = [each.target_hazard.ending for each in sides if each.target_hazard]
        overflows = Ending.OVERFLOW in endings or any(each.target.run.may_overflow for each in sides)
        is_left_out = overflows and sides[0].target.run.largest_boundable > bound
    forget_terms()
    return is_left_out
