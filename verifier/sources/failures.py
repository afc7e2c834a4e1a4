"""Telling a compiler's ways of failing apart, and what each says of a chunk's functions."""

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.compilers.compiler import SANITIZER_REPORT, Ending, Reply
from verifier.errors import InputError, Location
from verifier.findings import WHOLE_CHUNK, Finding, Skipped
from verifier.outline import Chunk, definitions
from verifier.results import Kind, Result, Verdict
from verifier.sources.jobs import Job
from verifier.workers.executor import Outcome

_MESSAGE_CHARACTERS = 2000
_EXPECTED_ERROR = re.compile(r"expected-error(-re)?\b[^{\n]*\{\{(.*)\}\}")


@dataclass(frozen=True)
class Fault:
    """A failure that is the compiler's fault, unlike a pass that declines."""

    kind: Kind
    reason: str
    output: str | None = None


def find_faults(job: Job, chunks: Sequence[Chunk], replies: Sequence[Reply]) -> list[Fault | None]:
    """For each chunk that the compiler can read, the fault in its reply to the job, if there is one."""
    faults = [_crash(reply) if reply.ending is Ending.CRASH else None for reply in replies]
    # An error was the verifier's if it goes away with the verifier.
    unverified = ("--verify-each=false",)
    failed = [index for index, reply in enumerate(replies) if reply.ending is Ending.ERROR]
    for index, again in zip(failed, job.transform([chunks[index] for index in failed], unverified), strict=True):
        if again.is_shared and again.ending is not Ending.ERROR:
            [again] = job.transform([chunks[index]], unverified)
        if again.ending in (Ending.SUCCESS, Ending.CRASH):
            reason = f"the output fails verification: {first_error(replies[index])}"
            faults[index] = Fault(Kind.INVALID_IR, reason, again.output or None)
    return faults


def failure(job: Job, chunk: Chunk, before: str, failed: Reply, fault: Fault | None) -> Sequence[Outcome]:
    """The outcomes of a chunk that the compiler can read, and on which its passes fail."""
    if fault:
        return [refutation(job, chunk, before, fault)]
    if failed.ending is Ending.ERROR:
        return _declined(job, chunk, "the pass reported an error", failed)
    return _exhausted(job, chunk, failed)


def _exhausted(job: Job, chunk: Chunk, failed: Reply, when: str = "") -> list[Finding]:
    if failed.ending is Ending.OUT_OF_TIME:
        return undecided(job, chunk, f"the compiler ran out of time{when}")
    how = "was killed, by someone or for lack of memory" if failed.status == -signal.SIGKILL else "ran out of memory"
    return [replace(each, is_lost=True) for each in undecided(job, chunk, f"the compiler {how}{when}")]


def refutation(job: Job, chunk: Chunk, before: str, fault: Fault) -> Finding:
    functions = _functions(job, chunk)
    name, location = functions[0] if len(functions) == 1 else (WHOLE_CHUNK, Location(job.key.file, chunk.line))
    finding = job.finding(chunk).about(Result(name, Verdict.REFUTED, fault.reason, fault.kind, location=location))
    finding.programs = job.programs(chunk, before, fault.output, name)
    return finding


def unreadable(job: Job, chunk: Chunk, failed: Reply) -> Sequence[Outcome]:
    """The outcomes of a chunk on which the compiler fails without any pass."""
    if failed.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY):
        return _exhausted(job, chunk, failed, " while reading the input")
    if failed.ending is Ending.CRASH:
        crash = _crash(failed)
        return [refutation(job, chunk, chunk.text, Fault(crash.kind, f"while reading the input, {crash.reason}"))]
    if job.strict:
        message = failed.messages[:_MESSAGE_CHARACTERS].strip()
        raise InputError(f"{job.compiler.program} cannot read the input:\n{message}")
    return _declined(job, chunk, "the compiler cannot read the input", failed)


def undecided(job: Job, chunk: Chunk, reason: str, verdict: Verdict = Verdict.UNKNOWN) -> list[Finding]:
    results = [Result(name, verdict, reason, location=location) for name, location in _functions(job, chunk)]
    return [job.finding(chunk).about(result) for result in results]


def first_error(reply: Reply) -> str:
    lines = reply.messages.splitlines()
    first = next((line for line in lines if "error" in line), lines[0] if lines else "no message")
    return first[:_MESSAGE_CHARACTERS]


def _crash(reply: Reply) -> Fault:
    signs = ("Assertion", "LLVM ERROR", "UNREACHABLE")
    said = [line for line in reply.messages.splitlines() if any(sign in line for sign in signs)]
    if report := SANITIZER_REPORT.search(reply.messages):
        said.append(report[1] or report[2])
    how = f" ({signal.strsignal(-reply.status)})" if reply.status < 0 else ""
    return Fault(Kind.CRASH, ": ".join([f"the compiler crashed{how}", *said[:1]]))


def _functions(job: Job, chunk: Chunk) -> list[tuple[str, Location]]:
    spans = [span for span in definitions(chunk.text) if chunk.only in (None, span.name)]
    places = [(span.name, span.line) for span in spans] or [(WHOLE_CHUNK, 1)]
    return [(name, Location(job.key.file, chunk.line + line - 1)) for name, line in places]


def is_expected(job: Job, chunk: Chunk, failed: Reply) -> bool:
    """Whether the test asks for this error."""
    if job.error_is_expected:
        return True
    # MLIR 22 quotes each expectation as unmet, even without --verify-diagnostics.
    errors = [line for line in failed.messages.splitlines() if "error: " in line and "was not produced" not in line]
    for is_pattern, text in _EXPECTED_ERROR.findall(chunk.text) if job.verifies_diagnostics else ():
        literals = re.split(r"\{\{.*?\}\}", text) if is_pattern else [text]
        if any(all(literal in line for literal in literals) for line in errors):
            return True
    return False


def _declined(job: Job, chunk: Chunk, reason: str, failed: Reply) -> Sequence[Outcome]:
    if is_expected(job, chunk, failed):
        return [Skipped(reason, location, first_error(failed), name) for name, location in _functions(job, chunk)]
    return undecided(job, chunk, f"{reason}: {first_error(failed)}", Verdict.UNSUPPORTED)
