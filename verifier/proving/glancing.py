"""A first look at a pair: a few concrete runs, and no solver."""

from __future__ import annotations

import time
from contextlib import suppress

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving.deciding import GLANCE
from verifier.proving.pair import Pair
from verifier.proving.search import Search
from verifier.proving.validity import require_comparable
from verifier.results import Kind, Need
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms import forget_terms

_OPS = 500  # in one run


def glance(pair: Pair, options: Options) -> tuple[Kind, list[Need]] | None:
    """How two valid functions differ on made-up inputs, if they do. It is a hint: `check_function` gives verdicts."""
    deadline = time.monotonic() + options.timeout
    try:
        with suppress(Unsupported, NeedsFlatMemory, RecursionError):
            require_comparable(pair)
            search = Search(pair, options, Solver(options, deadline, pair.source_name), deadline, False, False, None)
            search.sample(GLANCE, _OPS, options.timeout)
            if (best := search.best) and not (best.runs.source.run.unmodelled or best.runs.target.run.unmodelled):
                return best.difference.kind, search.needs()
        return None
    finally:
        forget_terms()
