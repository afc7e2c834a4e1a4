"""Finding the pass, and within it the rewrite pattern, that makes a pipeline wrong."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from verifier.comparison.comparing import Comparison, Subject
from verifier.compilers.compiler import Ending
from verifier.compilers.pipelines import Pass
from verifier.findings import Finding
from verifier.outline import Chunk
from verifier.results import Kind, Verdict
from verifier.sources.failures import failure, find_faults, undecided, unreadable
from verifier.sources.jobs import Job
from verifier.sources.lowering import RUNS
from verifier.workers.executor import GRACE, Outcome, Products, Task

_ATTEMPT = re.compile(r"begins .*?Action `apply-pattern pattern: (.*?) \((?=[%\w\"])")


@dataclass(frozen=True)
class EachPass(Task):
    """Checks the first of some passes alone, and goes on with the others on its output."""

    job: Job
    passes: tuple[Pass, ...]
    chunk: Chunk  # the user's
    current: str | None = None  # the IR so far, after the first pass
    step: int = 1

    @property
    def deadline(self) -> float:
        return (3 + (1 + RUNS) * bool(self.job.options.lower)) * self.job.options.timeout + 4 * GRACE

    @property
    def _job(self) -> Job:
        name, flags = self.passes[0].name, self.passes[0].flags
        return replace(self.job, key=replace(self.job.key, step=self.step), stages=(flags,), pass_name=name)

    def run(self) -> Products:
        job, chunk, current = self._job, self.chunk, self.current
        if current is None:
            [reading] = job.compile(job.reading, [chunk])
            if reading.ending is not Ending.SUCCESS:
                return unreadable(job, chunk, reading)
            current = reading.output
        [reply] = job.transform([Chunk(current)])
        if reply.ending is not Ending.SUCCESS:
            [fault] = find_faults(job, [Chunk(current)], [reply])
            outcomes = failure(job, chunk, current, reply, fault)
            return [FindPattern(job)(each) if isinstance(each, Finding) else each for each in outcomes]
        subject = replace(job.subject(chunk, current, reply.output), on_refuted=FindPattern(job))
        rest = (
            [replace(self, passes=self.passes[1:], current=reply.output, step=self.step + 1)] if self.passes[1:] else []
        )
        return [Comparison(subject), *rest]

    def lost(self, why: str) -> Products:
        return undecided(self._job, self.chunk, f"{why} while compiling")


@dataclass(frozen=True)
class FindPattern:
    """Turns a refutation into the search for its pattern."""

    job: Job

    def __call__(self, finding: Finding) -> Outcome | Task:
        # Under --lower the finding holds the lowered source, on which the pass has nothing to do.
        return _Bisection(self.job, finding) if finding.programs and not self.job.options.lower else finding


@dataclass(frozen=True)
class _Bisection(Task):
    """Stops the pass after so many attempts at a pattern, until one attempt is what makes its output wrong."""

    job: Job
    finding: Finding
    attempts: tuple[str, ...] = ()  # the pattern of each, failed ones included
    right: int = -1  # after this many the output is right; -1 until 0 is tried, as folding alone may be to blame
    wrong: int = 0

    @property
    def deadline(self) -> float:
        return 3 * self.job.options.timeout + 4 * GRACE

    def run(self) -> Products:
        assert self.finding.programs
        chunk = Chunk(self.finding.programs.before)
        if not self.attempts:
            [logged] = self.job.transform([chunk], ("--log-actions-to=-",))
            attempts = tuple(_ATTEMPT.findall(logged.printed))
            return [replace(self, attempts=attempts, wrong=len(attempts)) if attempts else self.finding]
        if self.wrong - self.right == 1:
            pattern = self.attempts[self.right].replace("(anonymous namespace)::", "") if self.wrong else None
            return [replace(self.finding, pattern=pattern)]
        middle = (self.right + self.wrong) // 2
        match self._verdict_after(middle, chunk):
            case Verdict.REFUTED:
                return [replace(self, wrong=middle)]
            case Verdict.PROVED | Verdict.BOUNDED:
                return [replace(self, right=middle)]
            case _:
                return [self.finding]

    def _verdict_after(self, count: int, chunk: Chunk) -> Verdict:
        assert self.finding.programs
        counter = f"--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={count}"
        job = replace(self.job, stages=((*self.job.stages[0], counter),))
        [reply] = job.transform([chunk])
        if reply.ending is not Ending.SUCCESS:
            [fault] = find_faults(job, [chunk], [reply])
            return Verdict.REFUTED if fault and fault.kind is self.finding.result.kind else Verdict.UNKNOWN
        if self.finding.programs.after is None or self.finding.result.kind is Kind.INVALID_IR:
            return Verdict.PROVED  # the fault that is sought is gone
        programs = replace(self.finding.programs, after=reply.output)
        return Subject(self.finding, programs, job.options).check(programs.source_name).verdict

    def lost(self, why: str) -> Products:
        return [self.finding]
