"""Checking each pass of a log, and by transitivity all of them together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from verifier.comparison.comparing import Subject
from verifier.compilers.logs import read_log
from verifier.files import STANDARD_INPUT, read_input
from verifier.findings import WHOLE_CHUNK, Finding, Key, PassResult, Programs, Skipped
from verifier.options import Options
from verifier.proving.kernel.verdict import Link, by_transitivity
from verifier.results import Result, Verdict
from verifier.sources.generic_form import comparison_of
from verifier.sources.history import BETWEEN, Change, changes_in
from verifier.sources.steps import Step
from verifier.workers.executor import Outcome, Products
from verifier.workers.joins import join


def check_log(path: str, source: str | None, options: Options, mlir_opt: str | None) -> Products:
    """The work for a log or a tree of dumps. `source` is the file that the compiler was given."""
    changes = changes_in(read_log(path), read_input(source)[1] if source else "")
    changes = [each for each in changes if each.name != BETWEEN or each.before != each.after]
    file, steps = STANDARD_INPUT if path == "-" else path, []
    for number, change in enumerate(changes, 1):
        origin = Finding(Key(file, step=number), Result(WHOLE_CHUNK, Verdict.UNKNOWN, location=change.location))
        names = (f"<{side} {change.name}>" for side in ("before", "after"))
        programs = Programs(
            change.before, change.after, "", "", next(names), next(names), (*change.name.split(" or "),)
        )
        origin.pass_name = change.name
        steps.append(
            Step(change.name, Subject(origin, programs, options, lenient=True, mlir_opt=mlir_opt, is_compiled=True))
        )
    tasks = [comparison_of(step.subject) for step in steps if not step.is_idle]
    return join(tasks, partial(_concluded, changes, steps))


def _concluded(changes: Sequence[Change], steps: Sequence[Step], outcomes: list[list[Outcome]]) -> Products:
    products: list[Outcome] = []
    checked = iter(outcomes)
    for change, step in zip(changes, steps, strict=True):
        found = [_in_log(change, each) for each in (_without_check(change, step) if step.is_idle else next(checked))]
        step.findings = {each.result.name: each for each in found if isinstance(each, Finding)}
        changed = [each for each in step.findings.values() if each.result.changed]
        products += changed or list(step.findings.values())[: change.name != BETWEEN]
        products += (each for each in found if isinstance(each, Skipped))
    refuted = (each for each in products if isinstance(each, Finding) and each.result.verdict is Verdict.REFUTED)
    for name, finding in {each.result.name: each for each in reversed(list(refuted))}.items():
        finding.passes = _rows(steps[: finding.key.step], name)
    return [*products, *_through_all(changes, steps)]


def _without_check(change: Change, step: Step) -> list[Outcome]:
    result = None if change.unchecked else by_transitivity(WHOLE_CHUNK, change.before, change.after, [])
    return [
        step.subject.origin.about(result or Result(WHOLE_CHUNK, Verdict.UNSUPPORTED, f"unchecked: {change.unchecked}"))
    ]


def _in_log(change: Change, outcome: Outcome) -> Outcome:
    """Points at the dump, as the texts that were compared are pieced together."""
    if isinstance(outcome, Skipped):
        return replace(outcome, location=change.location)
    if not isinstance(outcome, Finding):
        return outcome
    result = replace(outcome.result, location=change.location)
    if change.doubt and result.verdict is Verdict.REFUTED:
        reason = f"{result.reason}; but {change.doubt}"
        return replace(
            outcome, result=Result(result.name, Verdict.UNKNOWN, reason, location=change.location), programs=None
        )
    if change.doubt and change.name != BETWEEN:
        result.assumptions = [*result.assumptions, "the pass changed no global; the log does not show that"]
    return replace(outcome, result=result)


def _rows(steps: Sequence[Step], function: str) -> tuple[PassResult, ...]:
    """Where a pass has no verdict on the function, that on the module stands for it."""
    found = (step.findings.get(function) or step.findings.get(WHOLE_CHUNK) for step in steps)
    return tuple(PassResult(step.name, each.result if each else None) for step, each in zip(steps, found, strict=True))


def _through_all(changes: Sequence[Change], steps: Sequence[Step]) -> Iterator[Finding]:
    """A proof for each function that several passes change, if the log shows them all and each is proved."""
    if any(change.unchecked for change in changes) or not steps:
        return
    first, last = steps[0].subject, steps[-1].subject
    for name in dict.fromkeys(name for step in steps for name in step.findings if name != WHOLE_CHUNK):
        rows = _rows(steps, name)
        links = [Link(*step.subject.texts, row.result) for step, row in zip(steps, rows, strict=True)]
        proved = by_transitivity(name, first.texts[0], last.texts[1], links)
        if proved and sum(row.changed for row in rows) > 1:
            proved.reason, proved.location = f"through {len(rows)} passes", changes[0].location
            yield Finding(replace(last.origin.key, step=len(steps) + 1, function=name), proved, passes=rows)
