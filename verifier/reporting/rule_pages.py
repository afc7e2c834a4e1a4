"""A Markdown page for each rule of a `prove` run, and an index. They hold no timings and no paths."""

from itertools import groupby
from pathlib import Path

from verifier.findings import Finding, Run
from verifier.reporting.markdown import code, escape, fenced, join, notes, section, table
from verifier.reporting.summary import conclusion, verdict_of

INDEX = "README.md"
_GENERATED = "`make reports` writes this page."


def pages(run: Run) -> dict[str, str]:
    """By file name."""
    rules = {rule: list(group) for rule, group in groupby(run.findings, _rule_of)}
    rows = [
        (f"[{code(rule)}]({rule}.md)" if finding is findings[0] else "", *_outcome(finding))
        for rule, findings in rules.items()
        for finding in findings
    ]
    index = [
        "# The catalogue's reports",
        f"{escape(conclusion(run))}. {_GENERATED}",
        table(("rule", "variant", "expected", "verdict"), rows),
    ]
    return {INDEX: join(index)} | {f"{rule}.md": _page(rule, findings) for rule, findings in rules.items()}


def _rule_of(finding: Finding) -> str:
    assert finding.variant
    return finding.variant.rule


def _outcome(finding: Finding) -> tuple[str, str, str]:
    assert finding.variant
    return code(finding.variant.variant or finding.variant.rule), finding.variant.expected, verdict_of(finding)


def _page(rule: str, findings: list[Finding]) -> str:
    record, file = findings[0].variant, Path(findings[0].key.file).name
    assert record
    rows = [(*_outcome(finding), notes([finding])) for finding in findings]
    return join(
        [
            f"# {escape(rule)}",
            f"The verdicts on [{code(file)}](../rewrites/{file}). {_GENERATED}",
            table(("variant", "expected", "verdict", "notes"), rows),
            "## The rule",
            fenced(record.text),
            *(section(finding, level=2) for finding in findings),
        ]
    )
