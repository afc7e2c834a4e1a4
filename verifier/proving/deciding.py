"""One verdict from the models of memory: distinct buffers, and then overlapping ones."""

from __future__ import annotations

from verifier.ir import MemRefType
from verifier.options import Options
from verifier.proving.attempt import Attempt
from verifier.proving.differences import with_unread_differences
from verifier.proving.inquiry import Inquiry
from verifier.proving.pair import Pair
from verifier.results import Kind, Result, Verdict
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms import clock


def decide(pair: Pair, options: Options, solver: Solver, prefer: Kind | None, polish: bool, searches: bool) -> Result:
    """The verdict of running both programs, qualified by the differences that no run reads."""
    return with_unread_differences(_by_running(pair, options, solver, prefer, polish, searches), pair, options)


def _by_running(
    pair: Pair, options: Options, solver: Solver, prefer: Kind | None, polish: bool, searches: bool
) -> Result:
    """With distinct buffers first, so that a counterexample needs aliasing only if it must."""

    deadline = clock.now() + clock.left()

    def within(flat: bool, aliased: bool, share: float) -> tuple[Result, Attempt]:
        end = clock.now() + (deadline - clock.now()) * share
        attempt = Attempt(Inquiry(pair, options, solver, end, flat, aliased, prefer, searches))
        return attempt.result(polish), attempt

    allowed = not options.distinct_memrefs
    expected = allowed and _has_several_memrefs(pair)
    try:
        result, first = within(False, False, 0.7 if expected else 1)
    except NeedsFlatMemory:
        result, first = within(True, False, 0.7 if expected else 1)
    # Every proof has runs. Without any, a guess only says whether to search on.
    matters = any(run.memory.overlap_matters for run in first.runs) if first.runs else expected
    if not (allowed and matters) or result.verdict in (Verdict.REFUTED, Verdict.UNSUPPORTED):
        return result
    if result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        second = within(True, True, 1)[0]
        if result.verdict is Verdict.PROVED and second.verdict in (Verdict.BOUNDED, Verdict.UNKNOWN):
            second.reason += "; it is proved where no memrefs overlap (--distinct-memrefs)"
        second.formula = result.formula or second.formula
        return result if second.verdict is Verdict.VACUOUS else second
    overlapping = Attempt(Inquiry(pair, options, solver, deadline, True, True, prefer, searches))
    return overlapping.refutation_only(polish) or result


def _has_several_memrefs(pair: Pair) -> bool:
    """A guess that overlap will matter, and is worth keeping time for."""
    elements = [type.element for type in pair.before.function.type.inputs if isinstance(type, MemRefType)]
    return len(set(elements)) < len(elements) + bool(pair.shared_globals and elements)
