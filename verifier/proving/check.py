"""The verdict on one pair of functions."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from verifier.errors import Unsupported
from verifier.options import Options
from verifier.proving.kernel.callees import by_callees
from verifier.proving.kernel.verdict import by_identity
from verifier.proving.ownership import confirmed
from verifier.proving.pair import Pair
from verifier.proving.validity import invalid_target, require_comparable, violations, with_valid_source
from verifier.results import Kind, Result, Verdict
from verifier.terms import clock, forget_terms
from verifier.terms.clock import OutOfTime

WORK, WORK_PER_OP, WORK_PER_TIMEOUT = 7.0, 0.002, 0.75
DEEPEST_CALLS = 16_000  # of Python, which the usual stack of 8 MiB holds


def check_function(pair: Pair, options: Options, *, prefer: Kind | None = None, polish: bool = True) -> Result:
    """The verdict on a pair. Raises InputError where the source is invalid.

    `prefer` is the kind of counterexample to look for first. Without `polish`, it is not shrunk.
    """
    proof = by_callees(pair, options, prove_only)
    return proof or _limited(pair, options, lambda: _check_tolerantly(pair, options, prefer, polish))


def _check_tolerantly(pair: Pair, options: Options, prefer: Kind | None, polish: bool) -> Result:
    result = _check(pair, options, prefer, polish, True)
    if options.tolerate and result.needs:
        from verifier.proving.tolerating import on_other_inputs

        result.other_inputs = on_other_inputs(pair, options, result, lambda p, o: _check(p, o, None, False, True))
    return result


def prove_only(pair: Pair, options: Options) -> Result:
    """The provers alone, for testing them: a counterexample that is found first would hide a false proof."""
    return _limited(pair, options, lambda: _check(pair, options, None, False, False))


def work_budget(pair: Pair, options: Options) -> float:
    """In nominal seconds. It fits into a short timeout, and does not grow with a long one."""
    return min(WORK * options.effort + WORK_PER_OP * pair.size, WORK_PER_TIMEOUT * options.timeout)


def with_share(options: Options, share: float) -> Options:
    """For a check with this share of the work, also where the timeout is what limits that."""
    return replace(options, effort=share * min(options.effort, WORK_PER_TIMEOUT * options.timeout / WORK))


def _limited(pair: Pair, options: Options, check: Callable[[], Result]) -> Result:
    started, name = time.monotonic(), pair.source_name
    sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST_CALLS))
    with clock.metered(work_budget(pair, options), options.timeout) as meter:
        try:
            result = check()
        except Unsupported as error:
            subjects = [error.subject] if error.subject else []
            result = Result(name, Verdict.UNSUPPORTED, error.message, location=error.location, unsupported=subjects)
        except OutOfTime:
            result = Result(name, Verdict.UNKNOWN, "the budget of work ran out while encoding the functions")
        except (MemoryError, RecursionError):
            result = Result(name, Verdict.UNKNOWN, "out of memory while building the formula", limit="memory")
        finally:
            forget_terms()
    if meter.struck:
        result.limit = result.limit or "time"
        if result.verdict in (Verdict.UNKNOWN, Verdict.BOUNDED):
            result.reason += f"; out of time: the clock cut the work short (--timeout {options.timeout:g})"
    result.location = result.location or pair.before.function.location
    result.seconds, result.work = time.monotonic() - started, meter.work
    return result


def _check(pair: Pair, options: Options, prefer: Kind | None, minimises: bool, searches: bool) -> Result:
    env = pair.env(options, flat=False, aliased=False)
    valid = with_valid_source(pair, violations(pair.before, env))
    if result := by_identity(pair):
        return result
    from verifier.proving.decide import decide  # with the solver, this is slow to import
    from verifier.proving.inquiry import Inquiry
    from verifier.smt import AnyWidthSolver, Solver

    gc.collect(0)  # the last check's runs are cycles, and are quickest to free while they are in the processor's cache
    name, width = pair.source_name, pair.varying_width
    solver = AnyWidthSolver(options, name, width) if width and not options.emit_smt else Solver(options, name)
    with closing(solver):
        if (found := violations(pair.after, env)) and (
            result := invalid_target(valid, found, env, solver, clock.left() / 2)
        ):
            return result
        require_comparable(valid, options)
        result = decide(Inquiry(valid, options, solver, prefer, searches, minimises))
    return confirmed(result, pair, options, lambda other: _check(other, options, None, False, False))
