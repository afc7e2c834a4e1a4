"""A pipeline as a list of steps, each the run of one pass on the output of the one before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from verifier.comparison.comparing import Subject
from verifier.compilers.compiler import Ending
from verifier.compilers.pipelines import Pass
from verifier.findings import Finding, Programs
from verifier.outline import Chunk
from verifier.results import Verdict
from verifier.sources.failures import first_error
from verifier.sources.jobs import Job

# Passes that share state, or depend on the order of uses, give another program alone than together.
REMAINDER = "(to the pipeline's own output)"


class CannotSplit(Exception):
    """A pass fails when it is run alone. The message says how."""


@dataclass
class Step:
    """One pass, or one named pipeline, with the programs before and after it."""

    name: str
    subject: Subject
    run_by: Pass | None = None  # None for the remainder
    given: Chunk | None = None  # what the compiler was given
    findings: dict[str, Finding] = field(default_factory=dict)  # by function
    parts: list[Step] = field(default_factory=list)  # of a named pipeline that was not proved as one

    @property
    def is_idle(self) -> bool:
        return self.subject.programs.before == self.subject.programs.after

    def verdict(self, function: str) -> Verdict | None:
        """None where there is nothing to check."""
        return None if self.is_idle else self.findings[function].result.verdict


def run_steps(job: Job, chunk: Chunk, passes: Sequence[Pass], given: Chunk, ends: Programs) -> list[Step]:
    """Steps that lead from one end to the other. `given` is the source as the compiler takes it; `chunk` the user's."""
    steps, before = [], ends.before
    for each in passes:
        alone = replace(job, stages=(each.flags,))
        [reply] = alone.transform([given])
        if reply.ending is not Ending.SUCCESS:
            how = first_error(reply) if reply.ending is Ending.ERROR else reply.ending.name.lower().replace("_", " ")
            raise CannotSplit(f"{each.name} fails when it is run alone: {how}")
        programs = replace(alone.programs(chunk, "", reply.output), before=before)
        steps.append(Step(each.name, Subject(alone.finding(chunk), programs, job.options, lenient=True), each, given))
        given, before = Chunk(reply.output), programs.after or ""
    if before != ends.after:
        rest = Subject(job.finding(chunk), replace(ends, before=before), job.options, lenient=True)
        steps.append(Step(REMAINDER, rest))
    return steps


def chain_of(steps: Sequence[Step], function: str) -> Iterator[Step]:
    """The steps that speak for a function: those of a named pipeline, where they tell more than it does."""
    for step in steps:
        verdict = step.verdict(function)
        if step.parts and verdict not in (None, Verdict.PROVED):
            is_located = any(part.verdict(function) is Verdict.REFUTED for part in step.parts)
            yield from step.parts if is_located or verdict is not Verdict.REFUTED else [step]
        else:
            yield step
