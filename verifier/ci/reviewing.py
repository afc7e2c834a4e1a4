"""What a new build of a compiler breaks or repairs, beside an old one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.findings import CheckedByCallers, Finding, Run, Standing
from verifier.results import Result, Verdict


def mark_against_base(run: Run, base: Sequence[Finding]) -> None:
    """Gives each finding its standing. A result is known where the old build did no better.

    One that was lost never is: both builds share the machine, and nothing was learnt of the new one.
    """
    if not run.interrupted:
        run.findings += list(_lost_proofs(run, base))
        run.sort()
    earlier = {finding.key: finding.result for finding in base}
    for finding in run.findings:
        now, then = finding.result, earlier.get(finding.key)
        finding.base_verdict = then.verdict if then else None
        was_refuted = then is not None and then.verdict is Verdict.REFUTED
        if now.verdict is Verdict.PROVED:
            if was_refuted:
                finding.standing = Standing.REPAIRED
        else:
            is_known = then is not None and then.verdict is not Verdict.PROVED
            if then and now.verdict is Verdict.REFUTED:
                is_known = then.kind is now.kind
            finding.standing = Standing.KNOWN if is_known and not finding.is_lost else Standing.NEW


def _lost_proofs(run: Run, base: Sequence[Finding]) -> Iterator[Finding]:
    """A result for each function that is proved with the old build and has none with the new one."""
    present = {finding.key for finding in run.findings}
    skips = {(each.location.file, each.function): each for each in run.skipped}
    covered = {(each.location, each.function) for each in run.skipped if isinstance(each, CheckedByCallers)}
    for old in base:
        name, location = old.result.name, old.result.location
        if old.result.verdict is Verdict.PROVED and old.key not in present and (location, name) not in covered:
            skip = skips.get((old.key.file, name))
            why = f"{skip.reason}: {skip.detail}" if skip else "the new one gives no result"
            reason = f"it is proved with the old build, but {why}"
            yield replace(old, result=Result(name, Verdict.UNSUPPORTED, reason, location=location))
