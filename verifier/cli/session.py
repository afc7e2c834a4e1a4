"""The course that every command with verdicts takes: prepare, collect results, judge them, report."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.ci.baseline import Baseline
from verifier.ci.policy import Policy, require_used_assumptions, status_of
from verifier.ci.reviewing import mark_against_base
from verifier.cli.basics import load_encodings, write_out
from verifier.cli.flags import options_of
from verifier.cli.paths import inputs_of, require_harmless_outputs
from verifier.cli.progress import watching
from verifier.comparison.comparing import excuse_specialised
from verifier.errors import InputError
from verifier.files import require_writable, uninterrupted, write_whole
from verifier.findings import Finding, Run
from verifier.options import Options
from verifier.reporting import render
from verifier.workers.executor import Executor, Outcome, Progress, Task
from verifier.workers.joins import drain_with_joins
from verifier.workers.pool import LocalPool

if TYPE_CHECKING:
    from verifier.compilers.compiler import Compiler

Work = Iterable[Outcome | Task]


class Session:
    """One command that gives verdicts. Bad usage raises when it is made, before any work starts."""

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.options = options_of(arguments)
        self._output = None if arguments.output in (None, "-") else Path(arguments.output)
        self._folder = None
        inputs = inputs_of(arguments) if self._output or arguments.report_dir else []
        require_harmless_outputs(arguments, inputs)
        if arguments.report_dir:
            from verifier.reporting.folder import ReportFolder

            self._folder = ReportFolder(arguments.report_dir, [*inputs, *filter(None, [self._output])])
        if self._output:
            require_writable(self._output)
        self._baseline = _baseline_of(arguments)
        if self.options.assume:
            from verifier.rules import preconditions

            preconditions(self.options.assume)
        if self.options.cross_check:
            from verifier.reproducer.toolchain import Toolchain

            Toolchain.find()
        for folder in filter(None, (self.options.emit_smt, self.options.cache)):
            Path(folder).mkdir(parents=True, exist_ok=True)
        load_encodings(self.options)  # workers that are forked later inherit them

    def close(self) -> None:
        if "executor" in vars(self):
            self.executor.close()

    @cached_property
    def executor(self) -> Executor:
        """The workers. They serve the whole command, so that those which explain have loaded the engine already."""
        if address := getattr(self.arguments, "scheduler", None):
            from verifier.workers.cluster import Cluster

            return Cluster(address, self.arguments.memory)
        return LocalPool(self.arguments.jobs, self.arguments.memory)

    def collect(self, work: Work, *, announce: bool = False) -> Run:
        """Does the work, up to a Ctrl-C. With `announce`, each refutation gets a line on standard error at once."""
        run, progress = Run(self.arguments.command, self.options), Progress()
        try:
            with watching(progress, announce) as show:
                for outcome in drain_with_joins(self.executor, work, progress):
                    run.add(outcome)
                    if isinstance(outcome, Finding):
                        show(outcome)
        except KeyboardInterrupt:
            run.interrupted = True
        excuse_specialised(run)
        run.sort()
        return run

    @cached_property
    def compiler(self) -> Compiler:
        from verifier.compilers.compiler import Compiler

        return Compiler.find(self.arguments.mlir_opt, self.options.timeout)

    def use_compiler(self) -> Compiler:
        """Gives the compiler. From here on, the ops of dialects that it lacks are unregistered."""
        self.options = self.compiler.options_for(self.options)
        if self.options.lower:
            from verifier.compilers.flags import parse_stage

            self.options = replace(self.options, lower=parse_stage(self.options.lower).flags)
            if refusal := self.compiler.refusal(self.options.lower):
                raise InputError(f"{self.compiler.program} refuses the flags of --lower:\n{refusal}")
        return self.compiler

    def collect_compiled(self, work: Callable[[Compiler, Options], Work], *, announce: bool = False) -> Run:
        """The same for work that takes a compiler, which with --base-opt is done with both."""
        compiler = self.use_compiler()
        current = work(compiler, self.options)
        if not self.arguments.base_opt:
            return self.collect(current, announce=announce)
        old = replace(compiler.find(self.arguments.base_opt, self.options.timeout), also_named=compiler.program)
        for build in (old, compiler):  # a failure that they share would count as known
            build.require_working()
        base = self.collect(work(old, replace(old.options_for(self.options), emit_smt=None, cross_check=False)))
        run = (
            self.collect(current, announce=announce) if not base.interrupted else replace(base, findings=[], skipped=[])
        )
        mark_against_base(run, base.findings)
        return run

    def conclude(self, run: Run) -> int:
        """Applies the baseline, --fail-on and --tolerate, writes the report, and gives the exit status."""
        require_used_assumptions(run)
        if self._baseline:
            if self.arguments.update_baseline and not run.interrupted:
                every_run_line = run.command == "lit" and not self.arguments.first_run
                self._baseline.update(run.findings, every_run_line=every_run_line)
            self._baseline.mark(run.findings)
        self.mark_failing(run.findings)
        self.report(run)
        return status_of(run)

    def mark_failing(self, findings: Iterable[Finding]) -> None:
        policy = Policy(
            tolerate=frozenset(self.arguments.tolerate or ()), wants_proofs=self.arguments.command != "hunt"
        )
        if self.arguments.fail_on:
            policy = replace(policy, fail_on=frozenset(self.arguments.fail_on))
        for finding in findings:
            policy.mark(finding)

    def report(self, run: Run) -> None:
        self._explain(run)
        text = ""
        try:
            with uninterrupted():
                self.close()
                text = render(run, self.arguments.format, terminal=not self._output and sys.stdout.isatty())
                if self._folder and run.interrupted and self._folder.has_whole_report:
                    print(f"the run was stopped, so {self._folder.path} keeps its earlier report", file=sys.stderr)
                elif self._folder:
                    self._folder.write(run)
        finally:  # neither form of the report is lost with the other
            if text:
                self.emit(text)

    def emit(self, text: str) -> None:
        if self._output:
            write_whole(self._output, text)
        else:
            write_out(text)

    def _explain(self, run: Run) -> None:
        """Explains the refutations. It comes last, as bisecting and shrinking change them."""
        if (refuted := run.explainable()) and not run.interrupted:
            from verifier.refutations import add_explanations

            try:
                add_explanations(refuted, run.options, self.executor, reproduce=self._folder is not None)
            except KeyboardInterrupt:
                run.interrupted = True


def _baseline_of(arguments: Namespace) -> Baseline | None:
    path, update = getattr(arguments, "baseline", None), getattr(arguments, "update_baseline", False)
    if path is None:
        if update:
            raise InputError("--update-baseline needs --baseline FILE")
        return None
    if update:
        require_writable(path)
    return Baseline(path, may_be_missing=update)
