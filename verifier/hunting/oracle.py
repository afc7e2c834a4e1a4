"""The quick verdict on one compiled mutant."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass

from verifier.errors import LocatedError
from verifier.options import Options
from verifier.outline import Chunk
from verifier.proving import Pair, check_function
from verifier.proving.quick_test import quick_test
from verifier.results import Kind, Need, Verdict
from verifier.semantics import Dialects
from verifier.sources.jobs import Job
from verifier.sources.lowering import RUNS
from verifier.workers.executor import GRACE, Note, Products, Task

CHECKED = ("proved", "refuted", "bounded", "unknown", "vacuous")  # the fates of mutants that a check could run on


@dataclass(frozen=True)
class Mutant:
    """A changed copy of a seed."""

    origin: str  # its seed's identity
    name: str
    text: str
    steps: tuple[str, ...] = ()  # the names of its mutations


@dataclass(frozen=True)
class Tally(Note):
    """Time that went into a seed, and what became of its mutants."""

    origin: str
    seconds: float
    counts: Counter[str]


@dataclass(frozen=True)
class Suspect(Note):
    """A mutant that seems miscompiled, and has yet to be checked in full."""

    mutant: Mutant
    kind: Kind
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True)
class Oracle(Task):
    """Checks one mutant against what the compiler made of it: a few concrete runs, and then the solver."""

    mutant: Mutant
    output: str
    options: Options
    job: Job | None = None  # the one that made the output, for --lower

    @property
    def deadline(self) -> float:
        return 2 * self.options.timeout + 3 * GRACE + (RUNS * self.job.options.timeout if self.job else 0)

    def run(self) -> Products:
        started = time.monotonic()
        try:
            fate = self._fate()
        except LocatedError:
            fate = Verdict.UNSUPPORTED.value
        word, suspects = (Verdict.REFUTED.value, [fate]) if isinstance(fate, Suspect) else (fate, [])
        return [Tally(self.mutant.origin, time.monotonic() - started, Counter([word])), *suspects]

    def lost(self, why: str) -> Products:
        return [Tally(self.mutant.origin, self.deadline, Counter(["lost"]))]

    def _fate(self) -> str | Suspect:
        name, parse = self.mutant.name, Dialects.load(self.options.encodings).parse
        source, target = parse(self.mutant.text, "before.mlir"), parse(self.output, "after.mlir")
        if name not in target.functions or not target.functions[name].body:
            return Verdict.UNSUPPORTED.value
        if source.fingerprint(source.functions[name]) == target.fingerprint(target.functions[name]):
            return "unchanged"
        if self.job:
            subject = self.job.subject(Chunk(self.mutant.text), self.mutant.text, self.output)
            source, target = subject.modules()
            is_kept = name in source.functions and name in target.functions
            if not is_kept or (subject.lowering and subject.lowering.refusal):
                return Verdict.UNSUPPORTED.value
        pair = Pair(source, target, name, name)
        if difference := quick_test(pair, self.options):
            return Suspect(self.mutant, difference[0], tuple(difference[1]))
        result = check_function(pair, self.options, polish=False)
        if result.kind is Kind.INVALID_IR:  # the compiler's verifier accepted it, so the model falls short
            return Verdict.UNSUPPORTED.value
        return Suspect(self.mutant, result.kind, tuple(result.needs)) if result.kind else result.verdict.value
