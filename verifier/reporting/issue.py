"""A bug report, ready to paste."""

from dataclasses import replace
from importlib.metadata import version

from verifier.findings import Finding
from verifier.reporting.causes import caveat_of, passes_to_blame, rewritten_ops
from verifier.reporting.markdown import code, draw, escape, fenced, join
from verifier.reporting.narrative import details, headline, results_of, show, typed
from verifier.reporting.summary import title_of
from verifier.results import Json, Kind

LONGEST_PROGRAM = 20_000  # characters
_MOST_OPS = 3
_FAULTS: dict[Kind | None, str] = {
    Kind.WRONG_EFFECTS: "changes the side effects of",
    Kind.NON_TERMINATION: "makes an endless loop of",
    Kind.INTRODUCES_UB: "introduces undefined behavior in",
    Kind.MORE_POISON: "introduces poison in",
    Kind.INVALID_IR: "produces invalid IR from",
    Kind.CRASH: "crashes on",
}


def issue(finding: Finding, before: str, after: str | None) -> str:
    invocation = finding.invocation
    versions = [f"mlir-verify {version('mlir-verify')}"]
    command = "mlir-verify check before.mlir after.mlir"
    if invocation:
        versions.insert(0, f"{invocation.program}: {invocation.version or 'version unknown'}")
        command = invocation.command("before.mlir")
    return join(
        [
            f"# {_title(finding)}",
            escape(f"This may be no bug: {caveat}.") if (caveat := caveat_of(finding)) else "",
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


def _title(finding: Finding) -> str:
    """As in LLVM's tracker: the dialect, the pass or the pattern, what it does wrong, and to which ops."""
    if not finding.invocation:
        return f"{code(title_of(finding))}: {finding.result.kind}"
    ops = rewritten_ops(finding)[:_MOST_OPS]
    dialect = f"[{escape(ops[0].partition('.')[0].split()[-1])}]" if ops else ""
    culprit = code(", ".join(passes_to_blame(finding)))
    culprit = f"{code(finding.pattern)} in {culprit}" if finding.pattern else culprit
    subject = " and ".join(map(_op_in_words, ops)) or code(finding.result.name)
    return f"[mlir]{dialect} {culprit} {_FAULTS.get(finding.result.kind, 'miscompiles')} {subject}"


def _op_in_words(text: str) -> str:
    """Such as "empty scf.for", of which only the name is code."""
    return " ".join(code(word) if "." in word else escape(word) for word in text.split())


def _program(file: str, text: str) -> str:
    if len(text) > LONGEST_PROGRAM:
        return f"`{file}` is too long to paste; attach it."
    return f"`{file}`:\n\n{fenced(text, 'mlir')}"


def _expected(finding: Finding) -> str:
    if (example := finding.result.counterexample) is None:
        crashed = finding.result.kind is Kind.CRASH
        return "The compiler ends normally." if crashed else "The output passes verification, as the input does."
    given = ", ".join(code(f"{each.name} = {show(typed(each.value, each.type))}") for each in example.inputs)
    returns = f"returns {_values(results_of(example, 'source'))}" if example.source else "is defined"
    return (
        f"{f'With {given}, the' if given else 'The'} input {returns}. "
        "The output should give the same results, make the same calls and leave the same memory."
    )


def _values(values: list[Json]) -> str:
    return ", ".join(code(show(value)) for value in values)
