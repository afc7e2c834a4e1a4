"""SARIF 2.1.0: a result for everything but a proof and a variant that is as expected."""

import json
import os
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from verifier.errors import Location
from verifier.findings import Finding, Run, Standing
from verifier.reporting.markdown import section
from verifier.reporting.summary import expectation_of, place_of, title_of, verdict_of
from verifier.reporting.text import body
from verifier.results import Json, Kind, Verdict

_RULES: dict[str, str] = {
    Kind.WRONG_VALUE: "The target returns another value than the source",
    Kind.WRONG_MEMORY: "The target leaves other contents in memory than the source",
    Kind.WRONG_EFFECTS: "The target makes other opaque calls than the source",
    Kind.NON_TERMINATION: "The target runs for ever where the source ends",
    Kind.INTRODUCES_UB: "The target is undefined where the source is not",
    Kind.MORE_POISON: "The target gives poison where the source does not",
    Kind.INVALID_IR: "The target fails verification",
    Kind.CRASH: "The compiler crashes",
    Verdict.BOUNDED: "There is no counterexample within the bounds, and no proof",
    Verdict.UNKNOWN: "The check ran out of time or memory",
    Verdict.UNSUPPORTED: "Something has no model",
    Verdict.VACUOUS: "No run of the source is defined",
    Verdict.PROVED: "A variant that should be refuted is proved",
}
_BASELINE_STATES = {Standing.NEW: "new", Standing.KNOWN: "unchanged"}


def render(run: Run) -> str:
    results = [_result(finding) for finding in run.findings if finding.judged_as is not Verdict.PROVED]
    notifications = [
        {
            "level": "error" if skipped.bad_input else "note",
            "message": {"text": ": ".join(filter(None, (skipped.function, skipped.reason, skipped.detail)))},
            "locations": [_location(skipped.location)],
        }
        for skipped in run.skipped
    ]
    driver = {
        "name": "mlir-verify",
        "version": version("mlir-verify"),
        "rules": [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()],
    }
    complete = not run.interrupted and not any(skipped.bad_input for skipped in run.skipped)
    invocation = {"executionSuccessful": complete, "toolExecutionNotifications": notifications}
    report = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }
    return json.dumps(report, indent=1) + "\n"


def _result(finding: Finding) -> dict[str, Json]:
    result = finding.result
    level = "note" if not finding.failing else "error" if finding.judged_as is Verdict.REFUTED else "warning"
    heading = f"{title_of(finding)}: {verdict_of(finding)} {expectation_of(finding)}".rstrip()
    # Square brackets would start a link in the text of a message.
    text = "\n".join([heading, *body(finding)]).replace("](", "] (")
    fields = {
        "ruleId": result.kind or result.verdict,
        "level": level,
        "message": {"text": text, "markdown": section(finding)},
        "locations": [_location(place_of(finding)) | {"logicalLocations": [{"name": result.name}]}],
        "properties": {"verdict": result.verdict, "needs": result.needs},
    }
    state = finding.standing and _BASELINE_STATES.get(finding.standing)
    return fields | ({"baselineState": state} if state else {})


def _location(place: Location) -> dict[str, Json]:
    """A file below the working folder is relative to it, as code hosts expect."""
    path = Path(place.file)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"startLine": max(place.line, 1), "startColumn": max(place.column, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
