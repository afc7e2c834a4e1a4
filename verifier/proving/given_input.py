"""Replaying a given input on a pair of functions, such as the counterexample of another pair."""

from __future__ import annotations

import math
from contextlib import suppress

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving.check import work_budget
from verifier.proving.counterexamples.needs import Refutation
from verifier.proving.counterexamples.replay import refutation, refuted
from verifier.proving.counterexamples.sampling import Sampler, Style
from verifier.proving.kernel.unread import with_unread_differences
from verifier.proving.pair import Pair
from verifier.proving.validity import require_comparable
from verifier.results import Result, Verdict, Witness
from verifier.semantics.views import NeedsFlatMemory
from verifier.terms import forget_terms
from verifier.terms.clock import OutOfTime, metered


def check_on_input(pair: Pair, options: Options, witness: Witness) -> Result:
    """`refuted` if two valid functions differ on the witness, else `unknown`. What it lacks is made up."""
    result = Result(pair.source_name, Verdict.UNKNOWN, "the functions agree on this input")
    failures = Unsupported, NeedsFlatMemory, OutOfTime, RecursionError
    with suppress(*failures), metered(work_budget(pair, options), options.timeout):
        require_comparable(pair, options)
        witness = witness.copy()
        runs = refutation(pair, witness, Sampler(0, Style.PLAIN), options, math.inf)
        if runs and runs.difference:
            result = with_unread_differences(refuted(Refutation(pair, witness, runs, runs.difference)), pair, options)
    forget_terms()
    result.location = result.location or pair.before.function.location
    return result
