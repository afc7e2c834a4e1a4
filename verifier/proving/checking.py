"""The verdict on one pair of functions."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving.pair import Pair
from verifier.proving.validity import invalid_target, require_comparable, violations, with_valid_source
from verifier.results import Kind, Result, Verdict
from verifier.terms import forget_terms
from verifier.terms.clock import OutOfTime

STACK_BYTES = 256 << 20
DEEPEST_CALLS = 200_000


def check_function(pair: Pair, options: Options, *, prefer: Kind | None = None, polish: bool = True) -> Result:
    """Raises InputError where the source is invalid.

    `prefer` is the kind of counterexample to look for first. Without `polish`, it is not shrunk.
    """
    started = time.monotonic()
    try:
        result = on_a_deep_stack(lambda: _check(pair, options, started + options.timeout, prefer, polish))
    except Unsupported as error:
        subjects = [error.subject] if error.subject else []
        result = Result(
            pair.source_name, Verdict.UNSUPPORTED, error.message, location=error.location, unsupported=subjects
        )
    except OutOfTime:
        result = Result(pair.source_name, Verdict.UNKNOWN, "out of time while encoding the functions")
    except (MemoryError, RecursionError):
        result = Result(pair.source_name, Verdict.UNKNOWN, "out of memory while building the formula")
    finally:
        forget_terms()
    result.location = result.location or pair.before.function.location
    result.seconds = time.monotonic() - started
    return result


def on_a_deep_stack(work: Callable[[], Result]) -> Result:
    """An element of a tensor is computed through all the ops that made it, however long their chain."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    size, limit = threading.stack_size(STACK_BYTES), sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, DEEPEST_CALLS))
    try:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join()
        return future.result()
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(limit)


def _check(pair: Pair, options: Options, deadline: float, prefer: Kind | None, polish: bool) -> Result:
    world = pair.world(options, deadline, flat=False, aliased=False)
    before, after = pair.before, pair.after
    unchanged = pair.is_unchanged
    pair = with_valid_source(pair, violations(before, world))
    if unchanged:
        for function in before.functions():
            if function.problem:
                raise function.problem
        return Result(pair.source_name, Verdict.PROVED, changed=False)
    from verifier.proving.deciding import decide
    from verifier.smt import Solver

    solver = Solver(options, deadline, pair.source_name)
    if (found := violations(after, world)) and (
        result := invalid_target(pair, found, world, solver, options.timeout / 2)
    ):
        return result
    require_comparable(pair)
    return decide(pair, options, solver, deadline, prefer, polish)
