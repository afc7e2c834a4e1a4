"""One verdict from the models of memory: distinct buffers, and then overlapping ones."""

from __future__ import annotations

import time

from verifier.ir import MemRefType, TypeAttr
from verifier.options import Options
from verifier.proving.attempt import Attempt
from verifier.proving.pair import Pair
from verifier.results import Kind, Result, Verdict
from verifier.semantics.outside import overlap_class
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver


def decide(pair: Pair, options: Options, solver: Solver, deadline: float, prefer: Kind | None, polish: bool) -> Result:
    """With distinct buffers first, so that a counterexample needs aliasing only if it must."""

    def within(flat: bool, aliased: bool, share: float) -> tuple[Result, Attempt]:
        end = time.monotonic() + (deadline - time.monotonic()) * share
        attempt = Attempt(pair, options, solver, end, flat, aliased, prefer)
        return attempt.result(polish), attempt

    may_alias = not options.distinct_memrefs and _may_alias(pair)
    try:
        result, first = within(False, False, 0.7 if may_alias else 1)
    except NeedsFlatMemory:
        result, first = within(True, False, 0.7 if may_alias else 1)
    if options.distinct_memrefs and _may_alias(pair) and result.verdict is Verdict.PROVED:
        result.assumptions.append("memref arguments and globals do not overlap")
    if not may_alias or result.verdict in (Verdict.REFUTED, Verdict.UNSUPPORTED) or first.only_reads():
        return result
    if result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        second = within(True, True, 1)[0]
        if result.verdict is Verdict.PROVED and second.verdict in (Verdict.BOUNDED, Verdict.UNKNOWN):
            second.reason += "; it is proved where no memrefs overlap (--distinct-memrefs)"
        second.formula = result.formula or second.formula
        return result if second.verdict is Verdict.VACUOUS else second
    overlapping = Attempt(pair, options, solver, deadline, True, True, prefer)
    return overlapping.refutation_only(polish) or result


def _may_alias(pair: Pair) -> bool:
    arguments = [
        t
        for name, t in zip(pair.before.argument_names, pair.before.function.type.inputs, strict=True)
        if name not in pair.unaliased
    ]
    globals_ = {**pair.before.globals(), **pair.after.globals()}.values()
    shared = [
        a.value
        for op in globals_
        if "constant" not in op.attributes
        for a in op.attributes.values()
        if isinstance(a, TypeAttr)
    ]
    classes = [overlap_class(type) for type in arguments if isinstance(type, MemRefType)]
    return len(set(classes)) < len(classes) or any(
        isinstance(type, MemRefType) and overlap_class(type) in classes for type in shared
    )
