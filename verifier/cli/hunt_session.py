"""A hunt as the user sees it: findings saved and announced as they come, and a table at the end."""

from __future__ import annotations

import math
import sys
import time
from argparse import Namespace
from collections import Counter
from contextlib import closing
from dataclasses import replace

from verifier.ci.baseline import Entry
from verifier.ci.policy import Status, status_of
from verifier.cli.session import Session, Work
from verifier.compilers.compiler import Compiler
from verifier.errors import InputError
from verifier.files import uninterrupted
from verifier.findings import Finding, Run
from verifier.hunting import JOURNAL
from verifier.hunting.campaign import Campaign, Limits
from verifier.hunting.dedup import Deduplicator, finding_of
from verifier.hunting.journal import Journal
from verifier.hunting.oracle import CHECKED
from verifier.hunting.seeds import LitSeeds, seeds_of
from verifier.hunting.triage import Bug
from verifier.reporting import hunts, render
from verifier.results import Verdict
from verifier.sources.lit_tests import find_tests
from verifier.sources.optimising import Request

_SAVE_SECONDS, _PROGRESS_SECONDS = 10, 60
_QUOTED_REASONS = 5


class HuntSession(Session):
    """One `hunt` command."""

    def __init__(self, arguments: Namespace) -> None:
        compiler, files = Compiler.find(arguments.mlir_opt, arguments.timeout), find_tests(arguments.paths)
        super().__init__(arguments)
        self.options = replace(compiler.options_for(self.options), tolerate=())
        self._sources = self._sources_of(files, compiler)
        self._journal = self._journal_of(compiler)
        self._dedup = Deduplicator(self._journal, self._is_known)
        limits = Limits(arguments.budget, arguments.mutant_timeout, arguments.rounds or math.inf)
        self._campaign = Campaign(self._journal, self._dedup, limits, arguments.function or ["*"])

    def hunt(self) -> int:
        interrupted = False
        try:
            self._follow()
        except KeyboardInterrupt:
            interrupted = True
        campaign = self._campaign
        if not campaign.usable and not interrupted:
            raise InputError(self._why_nothing())
        run = replace(self._run(), interrupted=interrupted)
        with uninterrupted():
            self._journal.write(self.arguments.report_dir)
            self._write_folder(run)
        for case in self._dedup.gone:
            fate = "did not show again" if case.is_repaired else "is undecided now"
            _tell(f"finding {case.number} of the earlier run {fate}: {' '.join(case.bug or ())}")
        if self._baseline and self.arguments.update_baseline and not interrupted:
            self._baseline.add(map(_entry, self._dedup.bugs))
            for finding in run.findings:
                finding.failing = False
        self.emit(hunts.render(run) if self.arguments.format == "text" else render(run, self.arguments.format))
        status = status_of(run)
        if status not in (Status.PROVED, Status.UNDECIDED):
            return status
        is_open = any(case.bug and not case.is_repaired and not self._is_known(case.bug) for case in self._dedup.gone)
        if is_open and Verdict.UNKNOWN in (self.arguments.fail_on or Verdict):
            return Status.UNDECIDED
        return Status.PROVED if any(fate in campaign.fates() for fate in CHECKED) else status

    def _follow(self) -> None:
        saved = told = time.monotonic()
        cases = len(self._journal.cases)
        with closing(self.executor) as executor:
            for case in self._campaign.run(executor, self._sources):
                now = time.monotonic()
                if case or cases != len(self._journal.cases) or now - saved > _SAVE_SECONDS:
                    self._journal.write(self.arguments.report_dir)
                    saved, cases = now, len(self._journal.cases)
                if case:
                    self._write_folder(self._run())
                    _tell("found: " + "  ".join(hunts.row(finding_of(case))))
                if now - told > _PROGRESS_SECONDS:
                    _tell(hunts.conclusion(self._run()))
                    told = now

    def _run(self) -> Run:
        campaign = self._campaign
        findings: list[Finding] = self._dedup.findings()
        self.mark_failing(findings)
        summary = {"seeds": campaign.usable, "mutants": campaign.fates(), "known": len(self._dedup.hidden)}
        skipped = sorted(campaign.skipped, key=lambda each: (each.location.file, each.location.line, each.reason))
        return Run("hunt", self.options, findings, skipped, summary=summary)

    def _write_folder(self, run: Run) -> None:
        """Writes the report folder, once the earlier run's findings are back. Those that are not keep their folders."""
        if self._folder and not self._dedup.restoring:
            unlisted = self._journal.cases.keys() - {case.number for case in self._dedup.bugs.values()}
            self._folder.write(run, keep=tuple(f"{number}-" for number in unlisted))

    def _sources_of(self, files: list[str], compiler: Compiler) -> Work:
        if not self.arguments.pass_flags:
            return [LitSeeds(file, compiler, self.options) for file in files]
        requests = [Request.read(file, self.arguments.pass_flags, compiler) for file in files]
        return [seed for each in requests for seed in seeds_of(each.job(compiler, self.options), each.chunks)]

    def _journal_of(self, compiler: Compiler) -> Journal:
        folder, seed = self.arguments.report_dir, self.arguments.seed
        if not self.arguments.resume:
            if (folder / JOURNAL).exists():
                raise InputError(f"{folder} holds an earlier hunt: go on with --resume, or name another --report-dir")
            return Journal(seed or 0)
        journal = Journal.read(folder, compiler, self.options)
        journal.seed = journal.seed if seed is None else seed
        return journal

    def _is_known(self, bug: Bug) -> bool:
        return self._baseline is not None and _entry(bug) in self._baseline

    def _why_nothing(self) -> str:
        skipped = self._campaign.skipped
        lines = ["no function matches --function"] if self.arguments.function else []
        for reason, count in Counter(each.reason for each in skipped).most_common(_QUOTED_REASONS):
            first = next(each for each in skipped if each.reason == reason)
            more = f" (and {count - 1} more)" * (count > 1)
            lines.append(": ".join(filter(None, (str(first.location), reason, first.detail))) + more)
        return "\n  ".join(["there is no usable test:", *lines])


def _entry(bug: Bug) -> Entry:
    """A bug's line in the baseline. It names no file, as any test may lead to the bug."""
    return Entry("", bug.pass_name, bug.culprit, Verdict.REFUTED.value, bug.kind)


def _tell(line: str) -> None:
    print("".join(each if each.isprintable() else "?" for each in line), file=sys.stderr)
