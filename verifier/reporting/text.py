"""The terminal form of a run."""

from collections import Counter

from tabulate import tabulate

from verifier.drivers.findings import Finding, Run
from verifier.results import Verdict


def render(run: Run) -> str:
    rows = [(f.result.name, f.result.verdict, f.result.kind, f.result.reason.partition("\n")[0]) for f in run.findings]
    parts = [tabulate(rows, ("name", "verdict", "kind", "reason"), disable_numparse=True)] if rows else []
    parts += [explain(finding) for finding in run.findings if finding.result.verdict is Verdict.REFUTED]
    parts += [f"skipped {each.location}: {each.reason}: {each.detail}" for each in run.skipped]
    if subjects := run.unsupported_subjects():
        parts.append(tabulate(subjects, ("unsupported", "would unlock", "blocks")))
    counts = Counter(f.result.verdict if f.result.changed else "unchanged" for f in run.findings)
    parts.append(", ".join(f"{count} {what}" for what, count in counts.items()) or "nothing was checked")
    return "\n\n".join(parts + ["interrupted"] * run.interrupted) + "\n"


def explain(finding: Finding) -> str:
    result = finding.result
    lines = [f"{result.location or finding.key.file}: {result.name}: {result.reason}"]
    if example := result.counterexample:
        lines += [f"{each.name}: {each.type} = {each.value}" for each in example.inputs]
        lines += [f"source gives {example.source}", f"target gives {example.target}"]
    command = finding.invocation and finding.invocation.command(finding.key.file)
    facts = {"pass": finding.pass_name, "pattern": finding.pattern, "command": command}
    return "\n  ".join(lines + [f"{name}: {value}" for name, value in facts.items() if value])
