"""The terminal form of a hunt: one line a bug. The details are in its folder."""

from tabulate import tabulate

from verifier.findings import Finding, Run
from verifier.reporting.blocks import one_line
from verifier.reporting.plain import Pen
from verifier.reporting.summary import leftovers

_HEADINGS = ("pass", "pattern or [ops]", "kind", "needs", "execution", "folder")
_EXECUTION = {True: "confirmed", False: "no difference", None: "not run"}


def render(run: Run) -> str:
    parts = ["\n".join(Pen(False).draw(block)) for block in leftovers(run)]
    if run.findings:
        parts.append(tabulate(map(row, run.findings), _HEADINGS, disable_numparse=True))
    return "\n\n".join([*parts, conclusion(run)]) + "\n"


def row(finding: Finding) -> list[str]:
    result, extra = finding.result, finding.extra
    needs, execution = ",".join(result.needs) or "-", _EXECUTION[extra["confirmed"]]
    cells = (finding.pass_name, extra["culprit"], result.kind, needs, execution, extra["folder"])
    return [one_line(str(cell)) for cell in cells]


def conclusion(run: Run) -> str:
    fates, known = run.summary["mutants"], run.summary["known"]
    found = f"findings: {len(run.findings)}" + f", and {known} known" * bool(known)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items())
    mutants = f"mutants: {sum(fates.values())}" + f" ({listed})" * bool(listed)
    return "; ".join([found, f"functions: {run.summary['seeds']}", mutants, *["interrupted"] * run.interrupted])
