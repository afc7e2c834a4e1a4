"""What a run found, as plain data for the reports."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from verifier.errors import Location
from verifier.options import Options
from verifier.results import Json, Result, Verdict

if TYPE_CHECKING:
    from verifier.explaining import Explanation

Flags = tuple[str, ...]

WHOLE_CHUNK = "(module)"  # stands for the function's name where a result is of no one function


@dataclass(frozen=True, order=True)
class Key:
    """Which check a result belongs to. Reports are sorted by it."""

    file: str
    run_line: int = 0  # the line of the RUN command; 0 outside `lit`
    chunk: int = 0  # counted from 0, in a file that is split
    step: int = 0  # with --each-pass, the place of the pass in its pipeline, from 1
    function: str = ""


@dataclass(frozen=True)
class Invocation:
    """How a compiler made the target: the flags of each stage of a pipe, without input, output and printing flags."""

    program: str
    version: str
    stages: tuple[Flags, ...]
    test_folder: str | None = None  # set where the flags come from a test, as in `Compiler`

    @property
    def verifies(self) -> bool:
        """Whether the compiler ran its own verifier on the output."""
        return not any(flag.lstrip("-").lower() in ("verify-each=0", "verify-each=false") for flag in self.stages[-1])

    def command(self, file: str) -> str:
        """The shell command that does the same to `file`."""
        first, *rest = self.stages
        return " | ".join(map(shlex.join, [(self.program, file, *first), *((self.program, *each) for each in rest)]))


@dataclass(frozen=True)
class Programs:
    """The texts of the two modules that hold a function, and its name in each."""

    before: str
    after: str | None  # None where the compiler crashed or gave no output
    source_name: str
    target_name: str
    before_file: str
    after_file: str
    passes: tuple[str, ...] | None = None  # the names of those that made the target, where they are known


class Standing(StrEnum):
    """A result beside the baseline, or beside that of --base-opt."""

    NEW = "new"
    KNOWN = "known"
    REPAIRED = "repaired"


@dataclass
class Agreement:
    """On how many instances the real pass does what a variant says."""

    agrees: int = 0
    differs: int = 0
    undecided: int = 0
    idle: int = 0  # the pass left the source as it was, and the variant's target is only equivalent to it


@dataclass(frozen=True)
class Suggestion:
    """Further conditions under which a refuted variant is proved, and an input that they admit."""

    when: list[str]
    requires: list[str]
    parameters: dict[str, str]
    inputs: list[Json]  # each has a name, a type and a value

    def __str__(self) -> str:
        clauses = {"when": self.when, "requires": self.requires}
        return "  ".join(f"{keyword} {', '.join(texts)}" for keyword, texts in clauses.items() if texts)


@dataclass
class VariantRecord:
    """What `prove` knows of a variant, beyond its result."""

    rule: str
    variant: str  # empty for a rule without variants
    expected: str  # "proved", or a kind of refutation
    meets: bool | None  # whether the expectation is met; None where that is undecided
    text: str  # of the whole rule file
    sets: list[str]  # such as "!I in index, integer"
    when: list[str]
    instances: dict[str, int]  # by verdict, and "unmatched"
    parameters: dict[str, str]  # of the instance that the counterexample, the formula or the reason is of
    equivalent: bool | None = None  # of a proved variant: whether the source refines the target too
    confirmed: bool | None = None  # with --confirm: whether the real pass shows the counterexample
    agreement: Agreement | None = None  # with --confirm
    warnings: list[str] = field(default_factory=list)  # each starts with its place
    covers: str = ""  # of a pattern: the types and flags that were checked
    suggested: Suggestion | None = None  # with --suggest

    @property
    def counts(self) -> str:
        return ", ".join(f"{count} {what}" for what, count in self.instances.items() if count)


@dataclass(frozen=True)
class Reproducer:
    """The files that show a refutation with stock MLIR tools."""

    files: dict[str, str]  # by name; run.sh is meant to be executable
    shows: str  # what run.sh can show, in a sentence or two


@dataclass(frozen=True, eq=False)
class PassResult:
    """What one pass of a pipeline did to a function."""

    name: str
    result: Result | None  # None where the pass changed nothing in the module

    @property
    def changed(self) -> bool:
        return self.result is not None and self.result.changed

    @property
    def is_proved(self) -> bool:
        return self.result is None or self.result.verdict is Verdict.PROVED


@dataclass
class Finding:
    """One checked function, or one variant of a rule."""

    key: Key
    result: Result
    programs: Programs | None = None  # kept for refutations only, so that memory stays flat
    invocation: Invocation | None = None
    pass_name: str | None = None
    pattern: str | None = None
    passes: tuple[PassResult, ...] = ()  # of a pipeline that was checked by its steps
    is_paired: bool = False  # both sides define the function, and differ in it
    is_left_to_callers: bool = False  # a step changed the signature of this private function, or removed it
    callers: tuple[str, ...] = ()  # of a refuted private function: those that reach it and can be called from outside
    arguments: frozenset[str] | None = None  # with --assume: the names of the source's, where it could be read
    standing: Standing | None = None
    base_verdict: Verdict | None = None  # with --base-opt
    is_lost: bool = False  # a worker or a compiler was killed or failed, so the verdict tells nothing of the function
    failing: bool = False  # whether it counts against the exit status
    extra: dict[str, Json] = field(default_factory=dict)  # a command's own fields of the JSON, such as `expected`
    variant: VariantRecord | None = None
    explanation: Explanation | None = None
    reproducer: Reproducer | None = None  # with --report-dir
    smallest: Finding | None = None  # with --report-dir: the same fault in a shrunk program, which the folder holds

    @property
    def judged_as(self) -> Verdict:
        """The verdict for the exit status. A variant counts by its expectation."""
        remaining = self.result.other_inputs  # all that counts of a tolerated refutation
        if remaining not in (None, Verdict.PROVED, Verdict.REFUTED) and not (self.variant and self.variant.meets):
            return Verdict.UNKNOWN
        if self.variant is None:
            return self.result.verdict
        if self.variant.meets is None:
            return Verdict.UNKNOWN if self.result.verdict is Verdict.REFUTED else self.result.verdict
        return Verdict.PROVED if self.variant.meets else Verdict.REFUTED

    @property
    def culprit(self) -> PassResult | None:
        """The first pass of the pipeline that is refuted."""
        return next((each for each in self.passes if each.result and each.result.verdict is Verdict.REFUTED), None)

    @staticmethod
    def blank(key: Key, line: int = 1) -> Finding:
        """A record that knows only its place, for `about`."""
        return Finding(key, Result(WHOLE_CHUNK, Verdict.UNKNOWN, location=Location(key.file, line)))

    @staticmethod
    def undecided(key: Key, verdict: Verdict, reason: str, line: int = 1) -> Finding:
        """The record of a file or a RUN line that could not be checked at all."""
        return Finding.blank(key).about(Result(WHOLE_CHUNK, verdict, reason, location=Location(key.file, line)))

    def about(self, result: Result) -> Finding:
        """The record of another function from the same place."""
        return replace(self, key=replace(self.key, function=result.name), result=result, extra={})


@dataclass(frozen=True)
class Skipped:
    """Something that needs no check, and so fails no run. What could not be checked is a `Finding`.

    Summaries count by `reason`; `detail` quotes the RUN line or the message.
    """

    reason: str
    location: Location
    detail: str = ""
    function: str | None = None
    bad_input: bool = False  # makes the exit status 2


class CheckedByCallers(Skipped):
    """A private function that has no verdict of its own, as those of its callers cover it."""

    @classmethod
    def of(cls, function: str, location: Location, reason: str) -> CheckedByCallers:
        return cls(reason, location, "its callers are checked through it", function)


@dataclass
class Run:
    """All that one command found."""

    command: str  # "check", "lit", ...
    options: Options = field(default_factory=Options)
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    interrupted: bool = False
    summary: dict[str, Json] = field(default_factory=dict)  # a command's own fields of the JSON's summary

    def add(self, outcome: object) -> None:
        if isinstance(outcome, Finding):
            self.findings.append(outcome)
        elif isinstance(outcome, Skipped):
            self.skipped.append(outcome)

    def sort(self) -> None:
        self.findings.sort(key=lambda finding: finding.key)
        self.skipped.sort(key=lambda each: (each.location.file, each.location.line, each.reason, each.detail))

    def explainable(self) -> list[Finding]:
        return [each for each in self.findings if each.result.verdict is Verdict.REFUTED and each.programs]

    def unsupported_subjects(self) -> list[tuple[str, int, int]]:
        """Each op, type or attribute without a model, the functions that it alone blocks, and all that it blocks."""
        blocked = [set(f.result.unsupported) for f in self.findings if f.result.verdict is Verdict.UNSUPPORTED]
        total = Counter(subject for subjects in blocked for subject in subjects)
        alone = Counter(subject for subjects in blocked if len(subjects) == 1 for subject in subjects)
        return sorted(((name, alone[name], total[name]) for name in total), key=lambda row: (-row[1], -row[2], row[0]))
