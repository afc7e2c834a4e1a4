"""Running a compiler's passes on the chunks of a file, and telling its ways of failing apart."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.drivers.comparing import Comparison, Subject
from verifier.drivers.compiler import Compiler, Ending, Reply
from verifier.drivers.executor import GRACE, Outcome, Products, Task
from verifier.drivers.findings import WHOLE_CHUNK, Finding, Flags, Invocation, Key, Programs, Skipped
from verifier.drivers.flags import reading_flags
from verifier.drivers.origins import relocate, relocate_messages, restore_names
from verifier.drivers.outline import Chunk, definitions, isolate
from verifier.errors import InputError, Location
from verifier.options import Options
from verifier.results import Kind, Result, Verdict

PASS_DECLINED = "the pass reported an error"

_MARKER = "// =-=-= next chunk =-=-="
_BATCH = (f"--split-input-file={_MARKER}", f"--output-split-marker={_MARKER}")
_BATCH_CHARACTERS = 1 << 20
_MESSAGE_CHARACTERS = 2000


@dataclass(frozen=True)
class Job:
    """What to do to each chunk of one file."""

    key: Key
    compiler: Compiler
    stages: tuple[Flags, ...]
    options: Options
    strict: bool = False  # whether an input that the compiler cannot read is the user's error
    pass_name: str | None = None

    @property
    def reading(self) -> Flags:
        return reading_flags(self.stages[0])

    def compile(self, flags: Flags, chunks: Sequence[Chunk]) -> list[Reply]:
        """One run for all the chunks. Where it dies on several, each has that reply, though one may be to blame."""
        text = f"\n{_MARKER}\n".join(chunk.text for chunk in chunks)
        if len(chunks) == 1:
            reply, file, shift = (
                self.compiler.compile(flags, text, self.options.timeout),
                self.key.file,
                chunks[0].line - 1,
            )
            output, messages = relocate(reply.output, file, shift), relocate_messages(reply.messages, file, shift)
            return [replace(reply, output=output, messages=messages)]
        reply = self.compiler.compile(flags + _BATCH, text, self.options.timeout)
        outputs = reply.output.split(_MARKER + "\n")
        if reply.ending not in (Ending.SUCCESS, Ending.ERROR) or len(outputs) != len(chunks):
            return [Reply(Ending.ERROR if reply.ending is Ending.SUCCESS else reply.ending, "", "")] * len(chunks)
        replies, line = [], 1
        for chunk, output in zip(chunks, outputs, strict=True):
            ending = Ending.SUCCESS if output.strip() else Ending.ERROR
            replies.append(Reply(ending, relocate(output, self.key.file, chunk.line - line), ""))
            line += chunk.text.count("\n") + 2
        return replies

    def transform(self, chunks: Sequence[Chunk], extra: Flags = ()) -> list[Reply]:
        """For each chunk, the reply of the last stage, or of the first that failed."""
        replies = self.compile(self.stages[0] + extra, chunks)
        for flags in self.stages[1:]:
            alive = [index for index, reply in enumerate(replies) if reply.ending is Ending.SUCCESS]
            inputs = [Chunk(replies[index].output) for index in alive]
            for index, reply in zip(alive, self.compile(flags + extra, inputs) if alive else [], strict=True):
                replies[index] = reply
        return replies

    def finding(self, chunk: Chunk) -> Finding:
        """The record that each function of the chunk starts from."""
        invocation = Invocation(self.compiler.program, self.compiler.version, self.stages)
        blank = Finding.blank(replace(self.key, chunk=chunk.index), chunk.line)
        return replace(blank, invocation=invocation, pass_name=self.pass_name)

    def programs(self, chunk: Chunk, before: str, after: str | None, name: str = "") -> Programs:
        file = self.key.file
        return Programs(restore_names(before, chunk), after and restore_names(after, chunk), name, name, file, file)


def compilations(job: Job, chunks: Sequence[Chunk]) -> list[Compilation]:
    """Starting a compiler costs more than most chunks do, so many share a run."""
    batches: list[list[Chunk]] = []
    size = _BATCH_CHARACTERS
    for chunk in chunks:
        size += len(chunk.text)
        if size > _BATCH_CHARACTERS:
            batches.append([])
            size = len(chunk.text)
        batches[-1].append(chunk)
    return [Compilation(job, tuple(batch)) for batch in batches]


@dataclass(frozen=True)
class Compilation(Task):
    """Compiles chunks together. Those that fail are tried alone, and then one function at a time."""

    job: Job
    chunks: tuple[Chunk, ...]

    @property
    def deadline(self) -> float:
        return (1 + 2 * len(self.job.stages)) * self.job.options.timeout + 4 * GRACE

    def run(self) -> Products:
        job, chunks = self.job, self.chunks
        afters = job.transform(chunks)
        if len(chunks) > 2 and all(after.ending is Ending.CRASH for after in afters):
            return [Compilation(job, chunks[: len(chunks) // 2]), Compilation(job, chunks[len(chunks) // 2 :])]
        products: list[Outcome | Task] = []
        for chunk, before, after in zip(chunks, job.compile(job.reading, chunks), afters, strict=True):
            if before.ending is after.ending is Ending.SUCCESS:
                programs = job.programs(chunk, before.output, after.output)
                products.append(Comparison(Subject(job.finding(chunk), programs, job.options), chunk.only))
            elif len(chunks) > 1:
                products.append(Compilation(job, (chunk,)))
            else:
                products += _after_failure(job, chunk, before, after)
        return products

    def lost(self, why: str) -> Products:
        if len(self.chunks) > 1:
            return [Compilation(self.job, (chunk,)) for chunk in self.chunks]
        return undecided(self.job, self.chunks[0], f"{why} while compiling")


def undecided(job: Job, chunk: Chunk, reason: str) -> list[Finding]:
    return [_finding(job, chunk, name, line, Verdict.UNKNOWN, reason) for name, line in _functions(chunk)]


def fault_of(job: Job, chunk: Chunk, failed: Reply) -> tuple[Kind, str, str | None] | None:
    """The kind, reason and output of a failure that is the compiler's fault, and not a pass that declines."""
    if failed.ending is Ending.CRASH:
        lines = failed.messages.splitlines()
        said = [line for line in lines if any(sign in line for sign in ("Assertion", "LLVM ERROR", "UNREACHABLE"))]
        return Kind.CRASH, "\n".join([f"the compiler crashed ({signal.strsignal(-failed.status)})", *said[:1]]), None
    if failed.ending is Ending.ERROR:
        # The error was the verifier's if it goes away with the verifier.
        [unverified] = job.transform([chunk], ("--verify-each=false",))
        if unverified.ending in (Ending.SUCCESS, Ending.CRASH):
            return Kind.INVALID_IR, f"the output fails verification: {_first_error(failed)}", unverified.output or None
    return None


def failure(job: Job, chunk: Chunk, before: str, failed: Reply, given: Chunk | None = None) -> list[Outcome]:
    """What a failed run says of a readable chunk's functions. `given` was its input, if that was not the chunk."""
    functions = _functions(chunk)
    if fault := fault_of(job, given or chunk, failed):
        kind, reason, after = fault
        name, line = functions[0] if len(functions) == 1 else (WHOLE_CHUNK, chunk.line)
        finding = _finding(job, chunk, name, line, Verdict.REFUTED, reason)
        finding.result.kind, finding.programs = kind, job.programs(chunk, before, after, name)
        return [finding]
    if failed.ending is Ending.ERROR:
        return [*_skipped(job, chunk, PASS_DECLINED, failed)]
    lacking = "time" if failed.ending is Ending.OUT_OF_TIME else "memory"
    return [*undecided(job, chunk, f"the compiler ran out of {lacking}")]


def unreadable(job: Job, chunk: Chunk, failed: Reply) -> list[Outcome]:
    if failed.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY):
        return [*undecided(job, chunk, "the compiler ran out of time or memory while reading the input")]
    if job.strict:
        raise InputError(
            f"{job.compiler.program} cannot read the input:\n{failed.messages[:_MESSAGE_CHARACTERS].strip()}"
        )
    return [*_skipped(job, chunk, "the compiler cannot read the input", failed)]


def _after_failure(job: Job, chunk: Chunk, before: Reply, after: Reply) -> Products:
    readable = before.ending is Ending.SUCCESS
    outcomes = failure(job, chunk, before.output, after) if readable else unreadable(job, chunk, before)
    if chunk.only is not None or len(parts := isolate(chunk)) < 2:
        return outcomes
    refuted = [each for each in outcomes if isinstance(each, Finding) and each.result.verdict is Verdict.REFUTED]
    return [*compilations(job, parts), *(_JointFault(job, tuple(parts), each) for each in refuted)]


@dataclass(frozen=True)
class _JointFault(Task):
    """Keeps the refutation of a whole chunk, unless one of its functions shows a fault alone."""

    job: Job
    parts: tuple[Chunk, ...]
    finding: Finding

    @property
    def deadline(self) -> float:
        return 2 * len(self.job.stages) * self.job.options.timeout + GRACE

    def run(self) -> Products:
        [reply] = self.job.transform(self.parts[:1])
        if fault_of(self.job, self.parts[0], reply):
            return []
        return [replace(self, parts=self.parts[1:]) if self.parts[1:] else self.finding]

    def lost(self, why: str) -> Products:
        return [self.finding]


def _functions(chunk: Chunk) -> list[tuple[str, int]]:
    spans = [span for span in definitions(chunk.text) if chunk.only in (None, span.name)]
    return [(span.name, chunk.line + span.line - 1) for span in spans] or [(WHOLE_CHUNK, chunk.line)]


def _finding(job: Job, chunk: Chunk, name: str, line: int, verdict: Verdict, reason: str) -> Finding:
    return job.finding(chunk).about(Result(name, verdict, reason, location=Location(job.key.file, line)))


def _skipped(job: Job, chunk: Chunk, reason: str, failed: Reply) -> list[Skipped]:
    return [
        Skipped(reason, Location(job.key.file, line), _first_error(failed), name) for name, line in _functions(chunk)
    ]


def _first_error(reply: Reply) -> str:
    lines = reply.messages.splitlines()
    first = next((line for line in lines if "error" in line), lines[0] if lines else "no message")
    return first[:_MESSAGE_CHARACTERS]
