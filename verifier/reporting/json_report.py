"""The JSON form of a run."""

import json
from collections import Counter
from dataclasses import asdict

from verifier.findings import Finding, PassResult, Run
from verifier.reporting.causes import cause_of, caveat_of
from verifier.results import Json, Result, Verdict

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
    result, key = finding.result, finding.key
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
        "counterexample": _counterexample(result),
        "file": key.file,
        "failing": finding.failing,
    }
    optional: dict[str, Json] = {
        "limit": result.limit,
        "other_inputs": result.other_inputs,
        "unsupported": result.unsupported,
        "not_cross_checked": result.not_cross_checked,
        "strategies": result.strategies,
        "formula": result.formula and asdict(result.formula),
        "explanation": finding.explanation and asdict(finding.explanation),
        "run_line": key.run_line,
        "chunk": key.chunk,
        "step": key.step,
        "pass": finding.culprit.name if finding.culprit else finding.pass_name,
        "passes": list(map(_pass, finding.passes)),
        "pattern": finding.pattern,
        "cause": cause_of(finding),
        "caveat": caveat_of(finding),
        "standing": finding.standing,
        "base_verdict": finding.base_verdict,
    }
    if finding.invocation:
        fields |= {"chunk": key.chunk, "command": finding.invocation.command(key.file)}
        optional["before"] = finding.programs and finding.programs.before
    return fields | {name: value for name, value in optional.items() if value} | finding.extra


def _counterexample(result: Result) -> Json:
    if (example := result.counterexample) is None:
        return None
    return {"inputs": [asdict(each) for each in example.inputs], "source": example.source, "target": example.target}


def _pass(row: PassResult) -> dict[str, Json]:
    result = row.result
    return {
        "pass": row.name,
        "verdict": result.verdict if result else Verdict.PROVED,
        "kind": result and result.kind,
        "changed": row.changed,
        "needs": result.needs if result else [],
        "assumptions": result.assumptions if result else [],
        "reason": result.reason if result else "",
        "seconds": round(result.seconds, 3) if result else 0,
        "counterexample": result and _counterexample(result),
    }
