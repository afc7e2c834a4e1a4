"""Deciding a pair by running the schedule: first with distinct buffers, and then with ones that may alias."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from verifier.ir import MemRefType
from verifier.proving import schedule
from verifier.proving.counterexamples.replay import refuted
from verifier.proving.inquiry import Inquiry
from verifier.proving.kernel.unread import with_unread_differences
from verifier.proving.kernel.verdict import by_refinement
from verifier.proving.progress import Progress
from verifier.proving.provers import CLOSED_FORMS
from verifier.proving.undecided import undecided
from verifier.proving.vacuity import unless_vacuous
from verifier.results import Result
from verifier.semantics.views import NeedsFlatMemory
from verifier.terms import clock
from verifier.terms.clock import OutOfTime

DISTINCT_SHARE = 0.7  # of the work, where overlap is likely to matter
FORMULA_SECONDS = 2


def decide(inquiry: Inquiry) -> Result:
    may_overlap = not inquiry.options.distinct_memrefs
    is_likely = may_overlap and _has_several_memrefs(inquiry)
    with clock.within(clock.left() * (DISTINCT_SHARE if is_likely else 1)):
        try:
            distinct = last = _attempt(Progress(inquiry))
        except NeedsFlatMemory:
            distinct = last = _attempt(Progress(replace(inquiry, flat=True)))
    proofs = [distinct.complete] if distinct.complete else distinct.proofs
    matters = any(proof.overlap_matters for proof in proofs) if proofs else is_likely
    if may_overlap and matters and not (distinct.search.best or distinct.is_hopeless):
        found = _attempt(distinct.with_overlap(), schedule.SCHEDULE if distinct.complete else schedule.SEARCH_ONLY)
        last = found if distinct.complete or found.search.best else distinct
    result = _verdict(distinct, last)
    if inquiry.options.show_formula:
        from verifier.proving.formulas import formula_of
        from verifier.proving.short_formulas import summary_of

        with suppress(OutOfTime), clock.metered(FORMULA_SECONDS):
            proof = distinct.complete or next(iter(distinct.proofs), None) or distinct.state(CLOSED_FORMS)
            if proof:
                with clock.within(FORMULA_SECONDS / 2):  # a proof in lockstep only names what its loops compute
                    solved = distinct.state(CLOSED_FORMS) if proof.has_loops else None
                result.formula = formula_of(proof, summary_of(solved or proof, inquiry.pair, inquiry.solver))
    return result


def _attempt(progress: Progress, steps: tuple[schedule.Step, ...] = schedule.SCHEDULE) -> Progress:
    inquiry = progress.inquiry
    schedule.run(steps, progress, lambda p: p.is_decided)
    best = progress.search.best
    # A rule's instance that is refuted as expected is only counted. The one that is shown is checked again.
    if best and (inquiry.minimises or best.difference.kind is not inquiry.prefer):
        schedule.run(schedule.IMPROVE, progress, lambda p: p.search.is_settled)
    return progress


def _verdict(distinct: Progress, last: Progress) -> Result:
    inquiry = last.inquiry
    if last.search.best:
        if inquiry.minimises and last.search.best.runs.is_modelled:
            schedule.run([schedule.MINIMISE], last, lambda _: False)
        return with_unread_differences(refuted(last.search.best), inquiry.pair, inquiry.options)
    if last.complete and (result := by_refinement(inquiry.pair, last.complete)):
        return unless_vacuous(result, distinct.complete or last.complete, inquiry.solver)
    result = undecided(last)
    if distinct.complete:
        result.reason += "; it is proved where no memrefs overlap (--distinct-memrefs)"
    return with_unread_differences(result, inquiry.pair, inquiry.options)


def _has_several_memrefs(inquiry: Inquiry) -> bool:
    pair = inquiry.pair
    elements = [type.element for type in pair.before.function.type.inputs if isinstance(type, MemRefType)]
    return len(set(elements)) < len(elements) + bool(pair.shared_globals and elements)
