"""SARIF 2.1.0: a result for everything but a proof and a variant that is as expected."""

import hashlib
import json
import os
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from verifier.errors import Location
from verifier.findings import Finding, Run, Standing
from verifier.reporting.causes import cause_of
from verifier.reporting.markdown import section
from verifier.reporting.summary import expectation_of, place_of, title_of, verdict_of
from verifier.reporting.text import body
from verifier.results import Json, Kind, Verdict

_REPLAYED = "Both programs were run on the input that the message gives."
_REPRODUCE = "Run again with --report-dir for a reproducer and the text of an issue. A baseline excuses known findings."
_NO_PROOF = "This is neither a proof nor a sign of a fault."


class _Rule(NamedTuple):
    short: str
    more: str = _REPLAYED
    help: str = _REPRODUCE


_RULES: dict[str, _Rule] = {
    Kind.WRONG_VALUE: _Rule("The target returns another value than the source"),
    Kind.WRONG_MEMORY: _Rule("The target leaves other contents in memory than the source"),
    Kind.WRONG_EFFECTS: _Rule("The target makes other opaque calls than the source"),
    Kind.NON_TERMINATION: _Rule("The target runs for ever where the source ends"),
    Kind.INTRODUCES_UB: _Rule("The target is undefined where the source is not"),
    Kind.MORE_POISON: _Rule("The target gives poison where the source does not"),
    Kind.INVALID_IR: _Rule("The target fails verification", "The source passes it."),
    Kind.CRASH: _Rule("The compiler crashes", "It reads the same input without the passes."),
    Verdict.BOUNDED: _Rule(
        "There is no counterexample within the bounds, and no proof",
        "Longer runs were not tried.",
        "Try a higher --effort.",
    ),
    Verdict.UNKNOWN: _Rule("Neither a proof nor a counterexample was found", _NO_PROOF, "Try a higher --effort."),
    Verdict.UNSUPPORTED: _Rule("Something has no model", _NO_PROOF, "Give the op or type a meaning with --encoding."),
    Verdict.VACUOUS: _Rule(
        "No run of the source is defined", "So any target would do.", "Mend the source, or the assumptions."
    ),
    Verdict.PROVED: _Rule(
        "A variant that should be refuted is proved", "No instance shows a fault.", "Mend the variant, or its `expect`."
    ),
}
_BASELINE_STATES = {Standing.NEW: "new", Standing.KNOWN: "unchanged"}


def render(run: Run) -> str:
    seen: Counter[str] = Counter()
    results = [_result(finding, seen) for finding in run.findings if finding.judged_as is not Verdict.PROVED]
    notifications = [
        {
            "level": "error" if skipped.bad_input else "note",
            "message": {"text": _literal(": ".join(filter(None, (skipped.function, skipped.reason, skipped.detail))))},
            "locations": [_location(skipped.location)],
        }
        for skipped in run.skipped
    ]
    driver = {
        "name": "mlir-verify",
        "version": version("mlir-verify"),
        "rules": [
            {
                "id": name,
                "shortDescription": {"text": rule.short},
                "fullDescription": {"text": f"{rule.short}. {rule.more}"},
                "help": {"text": rule.help},
            }
            for name, rule in _RULES.items()
        ],
    }
    complete = not run.interrupted and not any(skipped.bad_input for skipped in run.skipped)
    invocation = {"executionSuccessful": complete, "toolExecutionNotifications": notifications}
    report = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": driver},
                "invocations": [invocation],
                "columnKind": "unicodeCodePoints",
                "results": results,
            }
        ],
    }
    return json.dumps(report, indent=1) + "\n"


def _literal(text: str) -> str:
    """Single braces are placeholders in a message."""
    return text.replace("{", "{{").replace("}", "}}")


def _fingerprint(finding: Finding, seen: Counter[str]) -> str:
    """It holds no line, so it outlives edits. The flags tell RUN lines apart, and a count tells namesakes apart."""
    stages = finding.invocation.stages if finding.invocation else ()
    flags = [flag.replace(f"{Path.cwd()}/", "") for stage in stages for flag in stage]
    subject = ascii((_uri(finding.key.file), flags, finding.key.step, finding.result.name))
    seen[subject] += 1
    return f"{hashlib.sha256(subject.encode()).hexdigest()[:16]}:{seen[subject]}"


def _result(finding: Finding, seen: Counter[str]) -> dict[str, Json]:
    result = finding.result
    level = "note" if not finding.failing else "error" if finding.judged_as is Verdict.REFUTED else "warning"
    heading = f"{title_of(finding)}: {verdict_of(finding)} {expectation_of(finding)}".rstrip()
    # Square brackets would start a link in the text of a message.
    text = "\n".join([heading, *body(finding)]).replace("](", "] (")
    fingerprint = _fingerprint(finding, seen)
    fields = {
        "ruleId": result.kind or result.verdict,
        "level": level,
        "message": {"text": _literal(text), "markdown": _literal(section(finding))},
        # GitHub reads only the first, and without it would hash the line, which all RUN lines share.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint, "mlirVerify/v1": fingerprint},
        "locations": [_location(place_of(finding)) | {"logicalLocations": [{"name": result.name}]}],
        "properties": {"verdict": result.verdict, "needs": result.needs, "cause": cause_of(finding)},
    }
    state = finding.standing and _BASELINE_STATES.get(finding.standing)
    return fields | ({"baselineState": state} if state else {})


def _uri(file: str) -> str:
    """A file below the working folder is relative to it, as code hosts expect."""
    path = Path(file)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _location(place: Location) -> dict[str, Json]:
    region = {"startLine": max(place.line, 1), "startColumn": max(place.column, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(place.file)}, "region": region}}
