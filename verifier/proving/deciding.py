"""One verdict from the models of memory: distinct buffers, and then overlapping ones."""

from __future__ import annotations

from verifier.ir import MemRefType, TypeAttr
from verifier.options import Options
from verifier.proving.attempt import Attempt
from verifier.proving.differences import with_unread_differences
from verifier.proving.inquiry import Inquiry
from verifier.proving.pair import Pair
from verifier.results import Kind, Result, Verdict
from verifier.semantics import Dialects
from verifier.semantics.outside import overlap_class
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

    could_alias = _may_alias(pair, Dialects.load(options.encodings))
    may_alias = could_alias and not options.distinct_memrefs
    try:
        result, first = within(False, False, 0.7 if may_alias else 1)
    except NeedsFlatMemory:
        result, first = within(True, False, 0.7 if may_alias else 1)
    if options.distinct_memrefs and could_alias and result.verdict is Verdict.PROVED:
        result.assumptions.append("memref arguments and globals do not overlap")
    if not may_alias or result.verdict in (Verdict.REFUTED, Verdict.UNSUPPORTED) or first.only_reads():
        return result
    if result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        second = within(True, True, 1)[0]
        if result.verdict is Verdict.PROVED and second.verdict in (Verdict.BOUNDED, Verdict.UNKNOWN):
            second.reason += "; it is proved where no memrefs overlap (--distinct-memrefs)"
        second.formula = result.formula or second.formula
        return result if second.verdict is Verdict.VACUOUS else second
    overlapping = Attempt(Inquiry(pair, options, solver, deadline, True, True, prefer, searches))
    return overlapping.refutation_only(polish) or result


def _may_alias(pair: Pair, dialects: Dialects) -> bool:
    """Whether two of the memrefs that come from outside are of one class, and are not both globals."""
    source = pair.before
    named = zip(source.argument_names, source.function.type.inputs, strict=True)
    given = [type for name, type in named if name not in pair.unaliased]
    # A declaration may be called twice.
    given += 2 * [type for function in source.functions() if function.body is None for type in function.type.results]
    given += [result.type for op in source.operations() if not dialects.encoding(op.name) for result in op.results]
    mutable = [op for op in {**source.globals(), **pair.after.globals()}.values() if "constant" not in op.attributes]
    shared = [each.value for op in mutable for each in op.attributes.values() if isinstance(each, TypeAttr)]
    classes = [overlap_class(type) for type in given if isinstance(type, MemRefType)]
    classes += {overlap_class(type) for type in shared if isinstance(type, MemRefType)}
    return len(set(classes)) < len(classes)
