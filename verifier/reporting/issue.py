"""A bug report, ready to paste."""

from dataclasses import replace
from importlib.metadata import version

from verifier.findings import Finding
from verifier.reporting.markdown import code, draw, escape, fenced, join
from verifier.reporting.narrative import details, headline, show
from verifier.reporting.summary import title_of
from verifier.results import Json, Kind

LONGEST_PROGRAM = 20_000  # characters


def issue(finding: Finding, before: str, after: str | None) -> str:
    result, invocation = finding.result, finding.invocation
    versions = [f"mlir-verify {version('mlir-verify')}"]
    command, culprit = "mlir-verify check before.mlir after.mlir", ""
    if invocation:
        versions.insert(0, f"{invocation.program}: {invocation.version or 'version unknown'}")
        command = invocation.command("before.mlir")
        culprit = code(finding.pass_name or " ".join(flag for stage in invocation.stages for flag in stage)) + " on "
    return join(
        [
            f"# {culprit}{code(result.name if invocation else title_of(finding))}: {result.kind}",
            "## Version",
            fenced("\n".join(versions)),
            "## Command",
            fenced(command, "sh"),
            "## Input",
            _program("before.mlir", before),
            "## Expected",
            _expected(finding),
            "## Actual",
            escape(headline(finding).partition("\n")[0]),
            _program("after.mlir", after) if after is not None and after != before else "",
            "## Explanation",
            *map(draw, details(replace(finding, invocation=None))[0 if "\n" in headline(finding) else 1 :]),
        ]
    )


def _program(file: str, text: str) -> str:
    if len(text) > LONGEST_PROGRAM:
        return f"`{file}` is too long to paste; attach it."
    return f"`{file}`:\n\n{fenced(text, 'mlir')}"


def _expected(finding: Finding) -> str:
    if (example := finding.result.counterexample) is None:
        crashed = finding.result.kind is Kind.CRASH
        return "The compiler ends normally." if crashed else "The output passes verification, as the input does."
    given = ", ".join(code(f"{each.name} = {show(each.value)}") for each in example.inputs)
    returns = f"returns {_values(example.source)}" if example.source else "is defined"
    return (
        f"{f'With {given}, the' if given else 'The'} input {returns}. "
        "The output should give the same results, make the same calls and leave the same memory."
    )


def _values(values: list[Json]) -> str:
    return ", ".join(code(show(value)) for value in values)
