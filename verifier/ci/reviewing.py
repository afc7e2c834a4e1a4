"""What a new build of a compiler breaks or repairs, beside an old one."""

from collections.abc import Sequence

from verifier.findings import Finding, Run, Standing
from verifier.results import Verdict


def mark_against_base(run: Run, base: Sequence[Finding]) -> None:
    """A result is known where the old build did no better."""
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
            finding.standing = Standing.KNOWN if is_known else Standing.NEW
