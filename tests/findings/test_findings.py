"""The bugs of docs/findings.md are still shown, as that page states them."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from support.command import as_json

from verifier.compilers.compiler import Compiler
from verifier.explaining import explain
from verifier.findings import Finding
from verifier.loading import pair_of
from verifier.options import Options
from verifier.reporting.causes import cause_of
from verifier.reproducer.reproducer import confirm, reproduce
from verifier.sources.compiling import compilations
from verifier.sources.lit_tests import LitTest
from verifier.workers.executor import drain
from verifier.workers.pool import LocalPool

FOLDER = Path(__file__).parent
PAGE = (FOLDER.parents[1] / "docs" / "findings.md").read_text()
ROW = r"^\| \[([\w-]+)\]\(\.\./tests/findings/[\w-]+\.mlir\) \| [^|]+ \| ([^|]+) \| [^|]+ \| (\w+)"
LISTED = {name: (re.findall(r"[a-z-]+", words), shows) for name, words, shows in re.findall(ROW, PAGE, re.MULTILINE)}
DUPLICATES = {name for name, *_ in re.findall(ROW, PAGE.partition("\n## Duplicates\n")[2], re.MULTILINE)}
EFFORT = 0.15  # more only goes into the search for an example without a need
RUN_SECONDS = 2  # of processor time; one target never ends


def test_each_input_is_refuted_and_executes_as_listed_and_has_a_cause_of_its_own(mlir_opt, toolchain):
    compiler = Compiler.find(mlir_opt, 120)
    options = compiler.options_for(Options(timeout=120, effort=EFFORT))
    tests = [LitTest(str(path), compiler, options) for path in sorted(FOLDER.glob("*.mlir"))]
    work = [each for test in tests for job, chunks in test.jobs() for each in compilations(job, chunks)]
    with closing(LocalPool(1)) as pool:
        findings = [each for each in drain(pool, work) if isinstance(each, Finding)]
    found, causes = [], {}
    for finding in findings:
        name, result, shows = Path(finding.key.file).stem, finding.result, "Compiler"
        if result.counterexample:
            pair = pair_of(finding.programs, finding.programs.source_name, options)
            finding.explanation = explain(pair, result, options)
            shows = "Yes" if confirm(reproduce(finding, options), RUN_SECONDS).confirmed else "No"
        found.append((name, ([result.kind, *result.needs], shows)))
        causes.setdefault(cause_of(finding), set()).add(name)
    assert [(name, row) for name, row in found if row != LISTED.get(name)] == []
    assert {name for name, _ in found} == set(LISTED)
    assert [names for names in causes.values() if len(names - DUPLICATES) > 1] == []


def test_the_tiers_are_counted_right():
    stated = re.findall(r"^\| \[([^]]+)\]\(#\S+ \| (\d+) \| (\d+) \| (\d+) \|", PAGE, re.MULTILINE)
    assert sum(int(count) for _, count, *_ in stated) == len(LISTED)
    for title, *numbers in stated:
        section = PAGE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
        shown = Counter(shows for *_, shows in re.findall(ROW, section, re.MULTILINE))
        assert [shown.total(), shown["Yes"], section.count("| Still |")] == list(map(int, numbers)), title


@pytest.mark.parametrize("test", sorted((FOLDER / "iree").glob("*.mlir")), ids=lambda path: path.stem)
def test_a_fault_of_iree_is_refuted(test, iree_opt):
    [result] = as_json("lit", "--mlir-opt", iree_opt, "--timeout", 120, "--jobs", 1, test).results
    assert result["kind"] == "wrong-value"
