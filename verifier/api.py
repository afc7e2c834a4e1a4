"""The Python API, which `verifier` exports. Its records are its own, so that those of the engine are free to change."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

from verifier.ci.policy import Policy, Status, require_used_assumptions, status_of
from verifier.comparison.comparing import Subject
from verifier.errors import InputError
from verifier.findings import Finding, Key, Programs, Run
from verifier.options import CONVENTIONS, LONGEST_TIMEOUT, Options, fastmath_flags
from verifier.reporting import FORMATS, render
from verifier.semantics import Dialects
from verifier.sources.generic_form import comparison_of
from verifier.workers.executor import Progress, drain
from verifier.workers.pool import LocalPool

__all__ = ["Counterexample", "InputError", "Report", "Result", "check", "prove"]


class Settings(TypedDict, total=False):
    """The keywords of `check` and `prove`. Each means what the flag of its name does."""

    timeout: float
    effort: float
    index_width: Literal[32, 64]
    poison_inputs: bool
    distinct_memrefs: bool
    fastmath: Iterable[str]
    pure: Iterable[str]
    assume: Iterable[str]
    conventions: Iterable[str]
    encodings: Iterable[str | os.PathLike[str]]


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """The inputs by their SSA names, and each side's results. Values are as in the JSON report."""

    inputs: dict[str, Any]
    source: list[Any]
    target: list[Any]


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one function, or on one variant of a rule."""

    name: str
    verdict: str
    kind: str | None
    reason: str
    assumptions: tuple[str, ...]
    needs: tuple[str, ...]
    counterexample: Counterexample | None
    ok: bool  # proved, or for a variant, as it expects

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Report:
    """All that a call found. It is true only where the command would exit with 0."""

    results: tuple[Result, ...]
    ok: bool
    _run: Run = field(repr=False, compare=False)

    def render(self, format: str = "text") -> str:
        """The report as the command prints it with this `--format`."""
        if format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}")
        return render(self._run, format)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.render()


def check(before: str, after: str, **settings: Unpack[Settings]) -> Report:
    """Check each function of the MLIR text `after` against its namesake in `before`."""
    if not (isinstance(before, str) and isinstance(after, str)):
        raise TypeError("check takes two texts of MLIR; read files first")
    run = Run("check", _options(settings))
    programs = Programs(before, after, "", "", "<before>", "<after>")
    subject = Subject(Finding.blank(Key(programs.before_file)), programs, run.options)
    with closing(LocalPool(1)) as pool:
        for outcome in drain(pool, [comparison_of(subject)]):
            run.add(outcome)
    run.sort()
    return _concluded(run)


def prove(rule: str | os.PathLike[str], **settings: Unpack[Settings]) -> Report:
    """Check a file of rules, a folder of them, or `rule` or `rule/variant` of the catalogue."""
    from verifier.rules.catalogue import select
    from verifier.sources.rules.proofs import Proofs

    run = Run("prove", _options(settings))
    proofs = Proofs(select([os.fspath(rule)]), run.options)
    with closing(LocalPool(1)) as pool:
        proofs.carry_out(pool, Progress(), lambda finding: None)
    run.findings = proofs.findings()
    return _concluded(run)


def _options(settings: Settings) -> Options:
    given: dict[str, Any] = dict(settings)
    for name in given.keys() - Settings.__annotations__:
        raise TypeError(f"unexpected keyword `{name}`; choose from {', '.join(Settings.__annotations__)}")
    for name in given.keys() & {"fastmath", "pure", "assume", "conventions", "encodings"}:
        if isinstance(given[name], str | os.PathLike):
            raise TypeError(f"{name} takes a list")
        given[name] = tuple(map(os.fspath, given[name]))
    given["fastmath"] = fastmath_flags(given.get("fastmath", ()))
    options = Options(**given)
    if options.index_width not in (32, 64):
        raise ValueError("index_width must be 32 or 64")
    for name in set(options.conventions).difference(CONVENTIONS):
        raise ValueError(f"there is no convention `{name}`; choose from {', '.join(CONVENTIONS)}")
    if not options.effort > 0:
        raise ValueError("effort must be above 0")
    if not 0 < options.timeout <= LONGEST_TIMEOUT:
        raise ValueError(f"timeout must be above 0 and at most {LONGEST_TIMEOUT}")
    for problem in Dialects.load(options.encodings).problems:
        raise InputError(problem.message, problem.location)
    return options


def _concluded(run: Run) -> Report:
    from verifier.refutations import add_explanations

    require_used_assumptions(run)
    for finding in run.findings:
        Policy().mark(finding)
    if refuted := run.explainable():
        with closing(LocalPool(1)) as pool:
            add_explanations(refuted, run.options, pool, reproduce=False)
    return Report(results=tuple(map(_result, run.findings)), ok=status_of(run) is Status.PROVED, _run=run)


def _result(finding: Finding) -> Result:
    result, example = finding.result, None
    if found := result.counterexample:
        inputs = {each.name: each.value for each in found.inputs}
        example = Counterexample(inputs=inputs, source=found.source, target=found.target)
    return Result(
        name=result.name,
        verdict=result.verdict.value,
        kind=result.kind.value if result.kind else None,
        reason=result.reason,
        assumptions=tuple(result.assumptions),
        needs=tuple(need.value for need in result.needs),
        counterexample=example,
        ok=not finding.failing,
    )
