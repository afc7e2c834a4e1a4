"""JUnit XML: a suite for each file, and a case for each result."""

from collections import Counter
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verifier.errors import Location
from verifier.findings import Finding, Run, Skipped
from verifier.reporting.blocks import printable
from verifier.reporting.summary import notes_of, place_of, title_of, verdict_of
from verifier.reporting.text import body
from verifier.results import Verdict


def render(run: Run) -> str:
    cases = [(finding.key.file, _finding(finding)) for finding in run.findings]
    cases += [(skipped.location.file, _skipped(skipped)) for skipped in run.skipped]
    if run.interrupted:
        cases.append(("mlir-verify", _skipped(Skipped("interrupted", Location("mlir-verify"), bad_input=True))))
    root = Element("testsuites", name=f"mlir-verify {run.command}")
    for file, group in groupby(sorted(cases, key=lambda pair: pair[0]), lambda pair: pair[0]):
        SubElement(root, "testsuite", name=printable(file)).extend(_named_apart([case for _, case in group]))
    for element in (root, *root):
        counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in counted.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def _named_apart(cases: list[Element]) -> list[Element]:
    """Readers of JUnit take cases of one name for runs of one test. The first keeps its name, so its history stays."""
    taken: set[str] = set()
    counts: Counter[str] = Counter()
    for case in cases:
        name = wanted = case.attrib["name"]
        while name in taken:
            counts[wanted] += 1
            name = f"{wanted} ({counts[wanted] + 1})"
        taken.add(name)
        case.set("name", name)
    return cases


def _case(name: str, place: Location) -> Element:
    file = printable(place.file)
    return Element("testcase", name=printable(name), classname=file, file=file, line=str(place.line))


def _finding(finding: Finding) -> Element:
    key = finding.key
    within = f" (RUN line {key.run_line}, chunk {key.chunk})" if key.run_line else ""
    case = _case(title_of(finding) + within, place_of(finding))
    case.set("time", f"{finding.result.seconds:.3f}")
    message = printable("; ".join([verdict_of(finding), *notes_of(finding)]))
    if finding.failing:
        tag = "failure" if finding.judged_as is Verdict.REFUTED else "error"
        kind = str(finding.result.kind or finding.result.verdict)
        SubElement(case, tag, type=kind, message=message).text = "\n".join(body(finding))
    elif finding.judged_as is not Verdict.PROVED:  # excused, which is no success
        SubElement(case, "skipped", message=message)
    else:
        SubElement(case, "system-out").text = message
    return case


def _skipped(skipped: Skipped) -> Element:
    case = _case(skipped.function or f"line {skipped.location.line}", skipped.location)
    message = printable(": ".join(filter(None, (skipped.reason, skipped.detail))))
    SubElement(case, "error" if skipped.bad_input else "skipped", message=message)
    return case
