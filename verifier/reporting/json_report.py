"""The JSON form of a run."""

import json
from collections import Counter
from dataclasses import asdict

from verifier.findings import Finding, Run
from verifier.results import Json

SCHEMA = 1


def render(run: Run) -> str:
    return json.dumps(report(run), indent=1) + "\n"


def report(run: Run) -> dict[str, Json]:
    changed = [finding.result for finding in run.findings if finding.result.changed]
    summary = {
        "verdicts": Counter(result.verdict for result in changed),
        "unchanged": len(run.findings) - len(changed),
        "unobservable": sum(not result.observable for result in changed),
        "skipped": Counter(skipped.reason for skipped in run.skipped),
        "unsupported": [
            {"name": name, "unlocks": alone, "blocks": total} for name, alone, total in run.unsupported_subjects()
        ],
    }
    return {
        "schema": SCHEMA,
        "results": [describe(finding) for finding in run.findings],
        "skipped": [asdict(skipped) for skipped in run.skipped],
        "summary": summary | run.summary,
        "interrupted": run.interrupted,
    }


def describe(finding: Finding) -> dict[str, Json]:
    result, key, example = finding.result, finding.key, finding.result.counterexample
    fields = {
        "name": result.name,
        "verdict": result.verdict,
        "kind": result.kind,
        "changed": result.changed,
        "observable": result.observable,
        "needs": result.needs,
        "assumptions": result.assumptions,
        "cross_checked": result.cross_checked,
        "reason": result.reason,
        "seconds": round(result.seconds, 3),
        "location": result.location and asdict(result.location),
        "counterexample": example
        and {"inputs": [asdict(each) for each in example.inputs], "source": example.source, "target": example.target},
        "file": key.file,
        "failing": finding.failing,
    }
    optional: dict[str, Json] = {
        "limit": result.limit,
        "unsupported": result.unsupported,
        "not_cross_checked": result.not_cross_checked,
        "strategies": result.strategies,
        "formula": result.formula and asdict(result.formula),
        "explanation": finding.explanation and asdict(finding.explanation),
        "run_line": key.run_line,
        "chunk": key.chunk,
        "step": key.step,
        "pass": finding.pass_name,
        "pattern": finding.pattern,
        "standing": finding.standing,
        "base_verdict": finding.base_verdict,
    }
    if finding.invocation:
        fields |= {"chunk": key.chunk, "command": finding.invocation.command(key.file)}
        optional["before"] = finding.programs and finding.programs.before
    return fields | {name: value for name, value in optional.items() if value} | finding.extra
