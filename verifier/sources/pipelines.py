"""Checking a pipeline by its steps, for the functions that its two ends leave undecided or refute.

The ends are compared briefly. Then each pass is run alone, and the steps are checked in parallel. If all are proved, so
is the pipeline. If not, the ends get the counterexample of a refuted step, and then a check in earnest.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from verifier.comparison.comparing import Comparison, Subject
from verifier.compilers.pipelines import names_several_passes, parts_of, passes_of
from verifier.findings import WHOLE_CHUNK, CheckedByCallers, Finding, PassResult, Skipped
from verifier.ir import MemRefType, Program
from verifier.outline import Chunk, leaf
from verifier.proving import Pair
from verifier.proving.check import with_share
from verifier.proving.kernel.verdict import Link, by_transitivity, unfused_in_steps
from verifier.results import Result, Verdict
from verifier.sources.jobs import Job
from verifier.sources.steps import REMAINDER, CannotSplit, Step, chain_of, run_steps
from verifier.workers.executor import GRACE, Outcome, Products, Task
from verifier.workers.joins import join

# Shares of the usual work: for the first look at the ends, and for the second where a step is too hard.
BRIEF_SHARE, SECOND_SHARE = 0.1, 0.4
_MOST_PASSES = 100  # for which the deadline of splitting allows; each run has a limit of its own
_LEVELS = ("stablehlo", "tosa", "linalg", "vector", "affine", "scf", "cf", "memref", "tensor", "arith", "llvm")


def by_steps(job: Job, chunk: Chunk, ends: Comparison) -> Products:
    """The work for the comparison of a pipeline's two ends."""
    subject = ends.subject
    if subject.programs.before == subject.programs.after:
        return [ends]
    is_brief = names_several_passes([flag for flags in job.stages for flag in flags])
    if is_brief:
        ends = replace(ends, subject=replace(subject, options=with_share(subject.options, BRIEF_SHARE)))
    return join([ends], _Pipeline(job, chunk, subject, is_brief).after_ends, _is_open)


def _is_open(outcome: Outcome) -> bool:
    """Whether the steps may tell more of a function."""
    if not isinstance(outcome, Finding) or not outcome.is_paired or outcome.result.name == WHOLE_CHUNK:
        return False
    return outcome.result.verdict not in (Verdict.PROVED, Verdict.VACUOUS)


@dataclass(frozen=True)
class _Pipeline:
    """One run of a pipeline on one chunk, and what is known of it so far."""

    job: Job
    chunk: Chunk
    ends: Subject
    is_brief: bool  # whether `findings` had less than the usual effort
    findings: Sequence[Finding] = ()  # of the ends, for each function that is open
    steps: Sequence[Step] = ()

    def after_ends(self, outcomes: list[list[Outcome]]) -> Products:
        findings = [each for each in outcomes[0] if isinstance(each, Finding)]
        return [_Splitting(replace(self, findings=findings))] if findings else []

    def unproved(self, step: Step) -> list[str]:
        names = (each.result.name for each in self.findings)
        return [name for name in names if step.verdict(name) not in (None, Verdict.PROVED)]

    def checking(self, wanted: Sequence[tuple[Step, str]], then: type[_PipelineTask]) -> Products:
        """Checks each of these functions in its step."""
        wanted = [(step, name) for step, name in wanted if not step.is_idle]
        tasks = [_comparison(self._within_convention(step.subject, name), name) for step, name in wanted]
        return join(tasks, partial(self._after_steps, wanted, then))

    def _within_convention(self, step: Subject, name: str) -> Subject:
        """The buffers of tensors overlap nothing, so a step on them may assume that, and lists it.

        That ends where a descriptor has become several arguments, as its two pointers share a buffer.
        """
        source, target = (module.functions[name].type.inputs for module in self.ends.modules())
        if name not in self._on_tensors or (len(source) != len(target) and "!llvm.ptr" in step.programs.before):
            return step
        return replace(step, options=replace(step.options, distinct_memrefs=True))

    @cached_property
    def _on_tensors(self) -> set[str]:
        """The open functions that have no memref and no pointer at the source's end."""
        names = (each.result.name for each in self.findings)
        return {name for name in names if not self.ends.pair(name).source_has_memory(self.ends.options)}

    def _after_steps(
        self, wanted: Sequence[tuple[Step, str]], then: type[_PipelineTask], outcomes: list[list[Outcome]]
    ) -> Products:
        for (step, name), found in zip(wanted, outcomes, strict=True):
            step.findings[name] = _finding_of(step.subject, name, found)
        return [then(self)]

    def unsplit(self, why: str = "") -> Products:
        return [
            product for finding in self.findings for product in _Ending(self.ends, finding, why).work(self.is_brief)
        ]


def _comparison(subject: Subject, name: str) -> Comparison:
    return Comparison(subject, leaf(name), with_rest=False)


def _finding_of(subject: Subject, name: str, outcomes: Sequence[Outcome]) -> Finding:
    """What a comparison says of a function. One that it skips is not proved by that."""
    for each in outcomes:
        if isinstance(each, Finding) and each.result.name == name:
            return each
    skip = next((each for each in outcomes if isinstance(each, Skipped) and each.function == name), None)
    reason = "the function was not checked" if skip is None else skip.detail if skip.bad_input else skip.reason
    finding = subject.origin.about(Result(name, Verdict.UNSUPPORTED, reason))
    return replace(finding, is_left_to_callers=isinstance(skip, CheckedByCallers))


@dataclass(frozen=True)
class _PipelineTask(Task):
    """A task about all the open functions of a pipeline."""

    pipeline: _Pipeline

    @property
    def deadline(self) -> float:
        return _MOST_PASSES * (self.pipeline.job.options.timeout + GRACE)

    def lost(self, why: str) -> Products:
        return self.pipeline.unsplit(f"{why} while checking the passes one by one")


class _Splitting(_PipelineTask):
    """Runs each pass alone. A named pipeline stays one step for now, unless it is all that there is."""

    def run(self) -> Products:
        pipeline, job, chunk = self.pipeline, self.pipeline.job, self.pipeline.chunk
        passes = [each for flags in job.stages for each in passes_of(job.compiler, flags, expand=False)]
        if len(passes) == 1:
            passes = parts_of(job.compiler, passes[0])
        if len(passes) < 2:
            return pipeline.unsplit()
        if "llvm.intr.fmuladd" in pipeline.ends.texts[1]:
            job = replace(job, options=replace(job.options, unfused=unfused_in_steps(pipeline.ends.modules()[0])))
        try:
            steps = run_steps(job, chunk, passes, chunk, pipeline.ends.programs)
        except CannotSplit as error:
            return pipeline.unsplit(str(error))
        wanted = [(step, finding.result.name) for step in steps for finding in pipeline.findings]
        return replace(pipeline, job=job, steps=steps).checking(wanted, _Refining)


class _Refining(_PipelineTask):
    """Splits each named pipeline that was not proved as one step."""

    def run(self) -> Products:
        pipeline, job, wanted = self.pipeline, self.pipeline.job, []
        for step in pipeline.steps:
            names = pipeline.unproved(step)
            if names and step.run_by and step.given and len(passes := parts_of(job.compiler, step.run_by)) > 1:
                try:
                    step.parts = run_steps(job, pipeline.chunk, passes, step.given, step.subject.programs)
                except CannotSplit:
                    continue
                wanted += [(part, name) for part in step.parts for name in names]
        return pipeline.checking(wanted, _Concluding)


class _Concluding(_PipelineTask):
    """Gives each function the verdict of its steps, or else hands it back to the ends."""

    def run(self) -> Products:
        return [product for finding in self.pipeline.findings for product in self._concluded(finding)]

    def _concluded(self, finding: Finding) -> Products:
        ends, name = self.pipeline.ends, finding.result.name
        steps = list(chain_of(self.pipeline.steps, name))
        found = [None if step.is_idle else step.findings[name] for step in steps]
        rows = [PassResult(step.name, each.result if each else None) for step, each in zip(steps, found, strict=True)]
        links = [Link(*step.subject.texts, row.result) for step, row in zip(steps, rows, strict=True)]
        shown = tuple(row for row in rows if row.name != REMAINDER or row.changed)
        proved = by_transitivity(name, *ends.texts, links)
        if proved and (finding.result.verdict is not Verdict.REFUTED or _is_left_out(ends, finding.result, links)):
            count = sum(row.name != REMAINDER for row in rows)
            proved.reason = f"through {count} passes{_levels(ends, name)}"
            proved.location = ends.modules()[0].functions[name].location
            proved.seconds = finding.result.seconds + sum(row.result.seconds for row in rows if row.result)
            if counted := [row.result for row in rows if row.result and row.changed]:
                least = min(counted, key=lambda result: result.cross_checked)
                proved.cross_checked, proved.not_cross_checked = least.cross_checked, least.not_cross_checked
            return [replace(finding, result=proved, passes=shown, is_lost=False, explanation=None)]
        unproved = [each for each in found if each and each.result.verdict is not Verdict.PROVED]
        is_fitted = unproved and all(each.callers or each.is_left_to_callers for each in unproved)
        # A pass that made all the changes has had the check that the ends would get.
        any_refuted = any(each.result.verdict is Verdict.REFUTED for each in (finding, *unproved))
        is_same_check = len(unproved) == sum(row.changed for row in rows) == 1 and not (is_fitted or any_refuted)
        if is_same_check:
            finding = replace(finding, result=unproved[0].result)
        ending = _Ending(
            ends if any_refuted or is_fitted else replace(ends, options=with_share(ends.options, SECOND_SHARE)),
            replace(finding, passes=shown, is_lost=finding.is_lost or any(each.is_lost for each in unproved)),
            callers=ends.entry_points(name) if is_fitted else (),
        )
        return ending.work(self.pipeline.is_brief and not is_same_check)


def _is_left_out(ends: Subject, refutation: Result, links: Sequence[Link]) -> bool:
    """Whether the bound that a step lists rules out the ends' counterexample. As for one pass, it is then no fault."""
    from verifier.proving.given_input import overflows_beyond

    def up_to(text: str) -> Pair:
        return replace(ends, programs=replace(ends.programs, after=text)).pair(refutation.name)

    example = refutation.counterexample
    return example is not None and any(
        overflows_beyond(step.value_bound, up_to(source), up_to(target), ends.options, example.witness)
        for source, target, step in links
        if step and step.value_bound
    )


@dataclass(frozen=True)
class _Ending:
    """The verdict on a function that its steps do not prove. Only the two ends can refute it."""

    ends: Subject
    finding: Finding  # the best that the ends gave so far
    why_unsplit: str = ""
    callers: tuple[str, ...] = ()  # of a private function that a step fitted to them

    def work(self, in_earnest: bool) -> Products:
        """Tries a refuted step's counterexample on the ends. With `in_earnest`, they get the usual effort too."""
        name, culprit = self.finding.result.name, self.finding.culprit
        subjects = [self.ends] * in_earnest
        example = culprit and culprit.result and culprit.result.counterexample
        if example and self.finding.result.verdict is not Verdict.REFUTED:
            subjects.append(replace(self.ends, witness=example.witness, options=replace(self.ends.options, cache=None)))
        return join([_comparison(subject, name) for subject in subjects], partial(self._after_ends, in_earnest))

    def _after_ends(self, in_earnest: bool, outcomes: list[list[Outcome]]) -> Products:
        earlier = self.finding
        found = [_finding_of(self.ends, earlier.result.name, each) for each in outcomes]
        refuted = [each for each in (*found, earlier) if each.result.verdict is Verdict.REFUTED]
        best = refuted[0] if refuted else found[0] if in_earnest else earlier
        if best.result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
            return [best]
        if not refuted:
            best = replace(best, result=self._undecided(best.result), callers=self.callers)
            best.is_lost |= bool(earlier.passes) and earlier.is_lost
        return [replace(best, passes=earlier.passes)]

    def _undecided(self, ends: Result) -> Result:
        """Names the first pass that is refuted, or else the first that is not proved."""
        rows = self.finding.passes
        row = self.finding.culprit or next((row for row in rows if row.changed and not row.is_proved), None)
        if row is None or row.result is None:
            return replace(ends, reason="; ".join(filter(None, (ends.reason, self.why_unsplit))))
        step, title = row.result, f"pass {rows.index(row) + 1}, {row.name},"
        if step.verdict is Verdict.REFUTED:
            reason = f"{title} is refuted, but no run of the whole pipeline shows it: {step.reason}"
            return replace(ends, verdict=Verdict.UNKNOWN, reason=reason, counterexample=step.counterexample)
        reason = f"{title} is {step.verdict}: {step.reason}"
        if ends.verdict is Verdict.BOUNDED:
            return replace(ends, reason=reason if step.reason == ends.reason else f"{ends.reason}; {reason}")
        if step.verdict is Verdict.UNSUPPORTED:
            return replace(step, reason=reason, location=step.location or ends.location)
        return Result(ends.name, Verdict.UNKNOWN, reason, location=ends.location, limit=step.limit or ends.limit)


def _levels(ends: Subject, name: str) -> str:
    """The most abstract dialect of each end, as in ", from linalg on tensors to llvm"."""

    def level(program: Program) -> str | None:
        ops = list(program.operations())
        dialects = {op.name.partition(".")[0] for op in ops}
        if (found := next((each for each in _LEVELS if each in dialects), None)) != "linalg":
            return found
        types = [operand.type for op in ops if op.name.startswith("linalg.") for operand in op.operands]
        return f"linalg on {'buffers' if any(isinstance(type, MemRefType) for type in types) else 'tensors'}"

    first, last = (level(Program(module, module.functions[name])) for module in ends.modules())
    return f", from {first} to {last}" if first and last and first != last else ""
