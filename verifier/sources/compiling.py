"""Compiling chunks together, and narrowing a failure down to a chunk and then to a function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from verifier.comparison.comparing import Comparison
from verifier.compilers.compiler import Ending, Reply
from verifier.errors import LocatedError, Location
from verifier.findings import WHOLE_CHUNK, Finding, Skipped
from verifier.outline import Chunk, isolate
from verifier.results import Kind, Result, Verdict
from verifier.sources.failures import (
    Fault,
    failure,
    find_faults,
    first_error,
    is_expected,
    refutation,
    undecided,
    unreadable,
)
from verifier.sources.jobs import Job
from verifier.sources.lowering import RUNS
from verifier.sources.pipelines import by_steps
from verifier.workers.executor import GRACE, Outcome, Products, Task

_BATCH_CHARACTERS = 1 << 20


def compilations(job: Job, chunks: Sequence[Chunk], *, flags_are_new: bool = False) -> list[Compilation]:
    batches: list[list[Chunk]] = []
    size = _BATCH_CHARACTERS
    for chunk in chunks:
        size += len(chunk.text)
        if size > _BATCH_CHARACTERS:
            batches.append([])
            size = len(chunk.text)
        batches[-1].append(chunk)
    return [Compilation(job, tuple(batch), flags_are_new) for batch in batches]


@dataclass(frozen=True)
class _CompilerTask(Task):
    """A task that runs the compiler."""

    job: Job

    @property
    def deadline(self) -> float:
        """Each run of the compiler has its own time limit, so this only backs those up."""
        runs = 2 + 3 * len(self.job.stages)
        return (runs + (runs + RUNS) * bool(self.job.options.lower)) * self.job.options.timeout + 4 * GRACE


@dataclass(frozen=True)
class Compilation(_CompilerTask):
    """Runs the compiler on some chunks at once, and gives a comparison or a failure for each."""

    chunks: tuple[Chunk, ...]
    flags_are_new: bool = False  # whether the compiler may yet turn out to refuse them

    def run(self) -> Products:
        job, chunks = self.job, self.chunks
        afters = job.transform(chunks)
        if all(after.is_shared and after.ending is not Ending.ERROR for after in afters):
            return self._smaller(chunks, afters[0].ending)
        if self.flags_are_new and all(after.ending is Ending.ERROR for after in afters):
            for refusal in filter(None, map(job.compiler.refusal, job.stages)):
                return [_refused(job, chunks, refusal)]
        products: list[Outcome | Task] = []
        failed: list[tuple[Chunk, Reply, Reply]] = []
        for chunk, before, after in zip(chunks, job.compile(job.reading, chunks), afters, strict=True):
            if before.is_shared or after.is_shared:
                products.append(Compilation(job, (chunk,)))
            elif before.ending is not Ending.SUCCESS:
                products += _by_function(job, chunk, before, unreadable(job, chunk, before))
            elif after.ending is not Ending.SUCCESS:
                failed.append((chunk, before, after))
            else:
                subject = job.subject(chunk, before.output, after.output)
                ends = Comparison(subject, chunk.only, partial(_Unparsed, job, chunk), chunk.with_rest)
                products += by_steps(job, chunk, ends) if job.by_steps and not subject.lowering else [ends]
        faults = find_faults(job, [each[0] for each in failed], [each[2] for each in failed])
        for (chunk, before, after), fault in zip(failed, faults, strict=True):
            products += _by_function(job, chunk, after, failure(job, chunk, before.output, after, fault))
        return products

    def lost(self, why: str) -> Products:
        if len(self.chunks) > 1:
            return self._smaller(self.chunks, Ending.OUT_OF_TIME)
        return undecided(self.job, self.chunks[0], f"{why} while compiling")

    def _smaller(self, chunks: tuple[Chunk, ...], ending: Ending) -> Products:
        return [Compilation(self.job, group) for group in _split(chunks, ending)]


def _split(chunks: tuple[Chunk, ...], ending: Ending) -> list[tuple[Chunk, ...]]:
    """The chunks in two halves, or one by one where each failing half would cost the whole time limit again."""
    size = 1 if ending is Ending.OUT_OF_TIME else (len(chunks) + 1) // 2
    return [chunks[at : at + size] for at in range(0, len(chunks), size)]


def _parts(chunk: Chunk) -> list[Chunk]:
    """One chunk a function, or none where there is nothing to take apart."""
    parts = isolate(chunk) if chunk.only is None else []
    return parts if len(parts) > 1 else []


def _refused(job: Job, chunks: Sequence[Chunk], refusal: str) -> Outcome:
    reason, line = "the compiler refuses the flags", job.key.run_line
    message = refusal.splitlines()[0]
    if any(is_expected(job, chunk, Reply(Ending.ERROR, "", refusal)) for chunk in chunks):
        return Skipped(reason, Location(job.key.file, line), message)
    result = Result(WHOLE_CHUNK, Verdict.UNSUPPORTED, f"{reason}: {message}", location=Location(job.key.file, line))
    return job.finding(chunks[0]).about(result)


def _by_function(job: Job, chunk: Chunk, failed: Reply, outcomes: Sequence[Outcome]) -> Products:
    """Replaces what a chunk's failure says of all its functions by a try of each."""
    if not (parts := _parts(chunk)) or _needs_no_input(job, failed):
        return outcomes
    job = replace(job, error_is_expected=is_expected(job, chunk, failed))
    joint = []
    if isinstance(first := outcomes[0], Finding):
        whole = replace(first.result, name=WHOLE_CHUNK, location=Location(job.key.file, chunk.line))
        joint.append(_JointFault(job, (tuple(parts),), first.about(whole)))
    return [*compilations(job, parts), *joint]


def _needs_no_input(job: Job, failed: Reply) -> bool:
    """Whether an error is the flags' own, such as a library that is missing: an empty module then gives it too."""
    if failed.ending is not Ending.ERROR or first_error(failed).startswith(f"{job.key.file}:"):
        return False
    [reply] = job.transform([Chunk("module {}")])
    return reply.ending is Ending.ERROR and first_error(reply) == first_error(failed)


@dataclass(frozen=True)
class _JointFault(_CompilerTask):
    """Keeps the failure of a whole chunk, unless one of its functions fails in the same way alone."""

    groups: tuple[tuple[Chunk, ...], ...]  # the functions that are yet to try
    finding: Finding

    def run(self) -> Products:
        parts, rest = self.groups[0], self.groups[1:]
        replies = self.job.transform(parts)
        if shared := next((reply for reply in replies if reply.is_shared), None):
            rest = (*_split(parts, shared.ending), *rest)
        else:
            faults = zip(replies, find_faults(self.job, parts, replies), strict=True)
            kinds = [fault and fault.kind for reply, fault in faults if reply.ending is not Ending.SUCCESS]
            if self.finding.result.kind in kinds:
                return []
        return [replace(self, groups=rest) if rest else self.finding]

    def lost(self, why: str) -> Products:
        return [self.finding]


@dataclass(frozen=True)
class _Unparsed(_CompilerTask):
    """Follows up an output that we cannot parse. It is the compiler's fault only if that cannot read it either."""

    chunk: Chunk
    error: LocatedError

    def run(self) -> Products:
        job, chunk = self.job, self.chunk
        if parts := _parts(chunk):
            return compilations(job, parts)
        [before], [after] = job.compile(job.reading, [chunk]), job.transform([chunk])
        permissive = (*job.reading, "--allow-unregistered-dialect")
        source, target = (job.compile(permissive, [Chunk(reply.output)])[0] for reply in (before, after))
        if source.ending is Ending.SUCCESS and target.ending is Ending.ERROR:
            reason = f"the compiler cannot read its own output: {first_error(target).rpartition('error: ')[2]}"
            return [refutation(job, chunk, before.output, Fault(Kind.INVALID_IR, reason, after.output))]
        return self.lost("")

    def lost(self, why: str) -> Products:
        reason = f"cannot parse what the compiler printed: {self.error.message}"
        return undecided(self.job, self.chunk, reason, Verdict.UNSUPPORTED)
