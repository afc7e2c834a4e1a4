"""A quick differential test of a pair: a few concrete runs, and no solver."""

from __future__ import annotations

from contextlib import suppress

from verifier.errors import LocatedError, Unsupported
from verifier.ir import Module
from verifier.options import Options
from verifier.proving.counterexamples.needs import needs
from verifier.proving.counterexamples.sampling import Sampler
from verifier.proving.counterexamples.search import Search
from verifier.proving.inquiry import Inquiry
from verifier.proving.pair import Pair
from verifier.proving.schedule import QUICK_TEST
from verifier.proving.validity import require_comparable
from verifier.results import Kind, Need, Witness
from verifier.semantics.acceleration import Replayer
from verifier.semantics.concrete import first_hazard
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms import forget_terms
from verifier.terms.clock import metered

_OPS = 500  # in one run


def quick_test(pair: Pair, options: Options) -> tuple[Kind, list[Need]] | None:
    """How two valid functions differ on made-up inputs, if they do. It is a hint: `check_function` gives verdicts."""
    try:
        with suppress(Unsupported, NeedsFlatMemory, RecursionError), metered(timeout=options.timeout):
            require_comparable(pair, options)
            search = Search(Inquiry(pair, options, Solver(options, pair.source_name)))
            search.sample(QUICK_TEST, _OPS)
            if (best := search.best) and best.runs.is_modelled:
                return best.difference.kind, needs(best)
        return None
    finally:
        forget_terms()


def seems_undefined(module: Module, name: str, options: Options) -> bool:
    """Whether a valid function is undefined on each of a few made-up inputs. Time has no part in the answer."""
    pair = Pair(module, module, name, name)
    try:
        for seed, style in enumerate(QUICK_TEST):
            env = pair.env(options, flat=False, aliased=False).fix(Witness(), Sampler(seed, style))
            hazard = first_hazard(pair.run("source", env, Replayer(), _OPS))
            if hazard is None or hazard.ending is not Ending.UNDEFINED:
                return False
        return True
    except (LocatedError, GiveUp, NeedsFlatMemory, RecursionError):
        return False
    finally:
        forget_terms()
