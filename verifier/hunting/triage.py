"""From a suspect mutant to a finding: checked in full, blamed, shrunk, explained and confirmed."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from verifier.compilers.pipelines import passes_of
from verifier.errors import LocatedError
from verifier.findings import WHOLE_CHUNK, Finding, Key
from verifier.hunting.oracle import Mutant, Tally
from verifier.outline import Chunk, op_names
from verifier.refutations import add_explanations
from verifier.reproducer.reproducer import confirm
from verifier.results import Kind, Verdict
from verifier.semantics import Dialects
from verifier.sources.bisect import EachPass, FindPattern
from verifier.sources.compiling import compilations
from verifier.sources.jobs import Job
from verifier.workers.executor import Note, Outcome, Products, Task, attempt, drain

_CHECKS = 20  # how many times --timeout a step of triage may take
_SCAFFOLDING = (".module", ".func", ".return", ".constant", ".yield")


class Bug(NamedTuple):
    """What findings are grouped by."""

    pass_name: str
    culprit: str  # the pattern; without one, the ops that the pass changes in the shrunk program
    kind: str

    @property
    def ops(self) -> set[str]:
        return set(self.culprit[1:-1].split()) if self.culprit.startswith("[") else set()

    def covers(self, other: Bug) -> bool:
        """Whether the other is a crash of the same pass, on the same ops and some that shrinking could not remove."""
        are_crashes = self.kind == other.kind == Kind.CRASH
        return are_crashes and self.pass_name == other.pass_name and set() < self.ops < other.ops


@dataclass(frozen=True)
class Case(Task):
    """A suspect under triage. As a task it takes its next step, and comes back in a `Triaged`."""

    number: int
    job: Job  # once blamed, of the guilty pass alone
    mutant: Mutant
    line: int  # of its seed
    bug: Bug | None = None
    finding: Finding | None = None
    is_repaired: bool = False  # of an earlier run's finding: its input is now proved

    @property
    def deadline(self) -> float:
        return _CHECKS * self.job.options.timeout

    def run(self) -> Products:
        started = time.monotonic()
        case = self._documented() if self.bug else self._blamed()
        return [Tally(self.mutant.origin, time.monotonic() - started, Counter()), Triaged(case, bool(self.bug))]

    def lost(self, why: str) -> Products:
        return [Tally(self.mutant.origin, self.deadline, Counter()), Triaged(self, bool(self.bug))]

    @property
    def _own_job(self) -> Job:
        """The job with lines that count in the mutant, and not in the test."""
        return replace(self.job, key=Key("before.mlir"))

    def _refutation(self, work: Iterable[Outcome | Task]) -> Finding | None:
        return next((each for each in self._findings(work) if each.result.verdict is Verdict.REFUTED), None)

    def _findings(self, work: Iterable[Outcome | Task]) -> Iterator[Finding]:
        names = (self.mutant.name, self.mutant.name.rpartition("::")[2], WHOLE_CHUNK)
        return (each for each in drain(_Inline(), work) if isinstance(each, Finding) and each.result.name in names)

    def _blamed(self) -> Case:
        job, chunk = self._own_job, Chunk(self.mutant.text)
        passes = tuple(each for flags in job.stages for each in passes_of(job.compiler, flags))
        found = self._refutation([EachPass(job, passes, chunk)]) if passes else None
        # A pass by itself may be beyond the model, where the whole pipeline is not.
        if not found and len(passes) != 1 and (found := self._refutation(compilations(job, [chunk]))):
            found = self._refutation([FindPattern(job)(found)])
        if not found or not found.invocation or not found.programs:
            return self
        job = replace(self.job, stages=found.invocation.stages, pass_name=found.pass_name)
        pass_name = found.pass_name or ",".join(each.name for each in passes)
        bug = Bug(pass_name, found.pattern or "", str(found.result.kind))
        if job.options.lower:  # the finding holds the lowered source, which is no input for the pass
            return replace(self, bug=bug, finding=found)
        return replace(self, job=job, mutant=replace(self.mutant, text=found.programs.before), bug=bug, finding=found)

    def _documented(self) -> Case:
        assert self.bug
        options = self.job.options
        work = [self.finding] if self.finding else compilations(self._own_job, [Chunk(self.mutant.text)])
        findings = list(self._findings(work))
        if not (found := self.finding or self._refutation(findings)):
            return replace(self, is_repaired={each.result.verdict for each in findings} == {Verdict.PROVED})
        add_explanations([found], options, _Inline(), reproduce=True)
        found = found.smallest or found
        assert found.programs and found.invocation
        found.extra["confirmed"] = confirm(found.reproducer).confirmed if found.reproducer else None
        return replace(
            self,
            job=self.job if options.lower else replace(self.job, stages=found.invocation.stages),
            mutant=self.mutant if options.lower else replace(self.mutant, text=found.programs.before),
            bug=self.bug._replace(culprit=self.bug.culprit or _changed_ops(found, Dialects.load(options.encodings))),
            finding=found,
        )


@dataclass(frozen=True)
class Triaged(Note):
    """A case after one step of triage."""

    case: Case  # without a finding where the full check did not refute
    is_final: bool


class _Inline:
    """An executor within a task, whose deadline covers all that is run here."""

    slots = 1

    def submit(self, task: Task) -> Future[Products]:
        future: Future[Products] = Future()
        future.set_result(attempt(task))
        return future

    def close(self) -> None:
        pass


def _changed_ops(finding: Finding, dialects: Dialects) -> str:
    """The ops that the pass removed, or else all of them. In brackets, to tell them from a pattern."""
    assert finding.programs

    def names(text: str) -> Counter[str]:
        functions = dialects.parse(text, "").functions.values()
        is_read = not any(function.problem for function in functions)  # the custom forms of tosa and llvm are not
        found = [op.name for function in functions for op in function.op.walk()] if is_read else op_names(text)
        return Counter(name for name in found if not name.endswith(_SCAFFOLDING))

    before, after = Counter[str](), Counter[str]()
    with suppress(LocatedError):
        before = names(finding.programs.before)
        after = names(finding.programs.after or "")
    return f"[{' '.join(sorted(before - after or before))}]"
