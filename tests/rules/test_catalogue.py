"""The whole catalogue, in one run: against its expectations, the real pass, and real execution.

Rules over every integer width, or over three ranks, keep fewer here. `make prove` has them all.
"""

import json
import re
import subprocess

from support.command import as_json, write
from support.rules import PATIENT

from verifier.rules.catalogue import select

# What mlir-opt 22 does, where that is not the variant `buggy`.
REAL_PASS = {
    "compare-extended": "equality",
    "empty-into-slice": "fixed",
    "empty-tensor-reuse": "fixed",
    "if-to-select": "",
    "max-of-infinity": "fixed",
    "single-trip-loop": "no-wrap",
    "transpose-twice": "composed",
}
# Faults beside the main one that the real pass has too.
ALSO_CONFIRMED = {"empty-tensor-reuse/fixed-any-size", "hoist-broadcast/unguarded", "scale-loop-range/fixed-any-bounds"}
SUGGESTED = {
    "add-constants/buggy": "fits(A + B, !I)",
    "constant-lane/buggy": "Stride == 0",
    "empty-into-slice/buggy": "Destination == %other",
    "fuse-across-copy/buggy": "Into == %out",
    "generic-to-matmul/buggy": "Factor == %x",
    "hoist-broadcast/unguarded": "%n > 0",
    "hoist-store/buggy": "%lb < %ub",
    "index-round-trip/buggy": "width(!Via) >= width(!T)",
    "narrow-by-range/buggy": "Op in [`maxui`, `minui`]",
    "peel-first-trip/buggy": "%ub > 0",
    "peel-last-trip/buggy": "%lb <= %ub",
    "scale-loop-range/buggy": "K > 0",
    "scale-loop-range/fixed-any-bounds": "BoundsFit",
    "single-trip-loop/any-sum": "Flags == `nsw`",
    "slice-of-mask/buggy": "fits(%n - Offset, index)",
}
SEEN_WHEN_RUN = ("wrong-value", "wrong-memory", "wrong-effects", "invalid-ir")
NOT_RUN = {
    "load-through-subview/buggy",  # the lowering of the source drops the same wrong dimension
    "scale-loop-range/fixed-any-bounds",  # the report has no script for it
}


def with_few_widths(folder):
    texts = {each.file.name: re.sub(r"(any !I in .*)integer", r"\1i8", each.file.text) for each in select([])}
    return [
        write(folder / name, text.replace("tensor(i32, 1..3)", "tensor(i32, 1..2)")) for name, text in texts.items()
    ]


def test_the_five_rewrites_come_first():
    first = {"while-to-for", "forall-cast-fold", "while-if-down", "empty-tensor-reuse", "mma-yield"}
    names = [rule.name for rule in select([])]
    assert set(names[:5]) == first and len(set(names)) == len(names)


def test_suggestions_are_the_checks_that_the_patterns_lack():
    results = as_json("prove", "--suggest", "--timeout", PATIENT.timeout, *SUGGESTED).results
    found = {each["name"]: ", ".join(each["suggested"]["when"] + each["suggested"]["requires"]) for each in results}
    assert found == SUGGESTED


def test_the_catalogue(tmp_path, mlir_opt, mlir_runner, monkeypatch):
    monkeypatch.setenv("RUN_SECONDS", "60")
    report = tmp_path / "report"
    flags = "--timeout", PATIENT.timeout, "--mlir-opt", mlir_opt, "--report-dir", report
    answer = as_json("prove", *with_few_widths(tmp_path), "--confirm", *flags)
    assert [each["name"] for each in answer.results if not each["meets"]] == []
    assert answer.status == 0
    for rule in (each for each in select([]) if each.reproduction):
        check_the_real_pass(rule.name, {each["variant"]: each for each in answer.results if each["rule"] == rule.name})
    for result in json.loads((report / "results.json").read_text())["results"]:
        if result["verdict"] == "refuted":
            check_the_counterexample(result, report / result["folder"], mlir_opt)
    check_the_first_example(next(each for each in answer.results if each["name"] == "while-to-for/buggy"))


def check_the_counterexample(result, folder, mlir_opt):
    """Real execution shows it, or else it is at least MLIR that the compiler accepts."""
    if result["kind"] in SEEN_WHEN_RUN and result["name"] not in NOT_RUN:
        ran = subprocess.run([folder / "run.sh"], text=True, capture_output=True)
        assert ran.returncode == 1, result["name"] + ran.stdout + ran.stderr
    else:
        both = f"{result['before']}// -----\n{result['after']}"
        read = subprocess.run([mlir_opt, "--split-input-file"], input=both, text=True, capture_output=True)
        assert read.returncode == 0, read.stderr


def check_the_real_pass(name, variants):
    real = REAL_PASS.get(name, "buggy")
    agreement = variants[real]["agreement"]
    assert (agreement["differs"], agreement["undecided"]) == (0, 0), name
    if "buggy" in variants:
        assert variants["buggy"]["confirmed"] == (real == "buggy"), name
        assert variants["fixed" if real == "buggy" else "buggy"]["agreement"]["differs"] > 0, name
    assert all(each["confirmed"] for each in variants.values() if each["name"] in ALSO_CONFIRMED), name


def check_the_first_example(buggy):
    """The counterexample that a new user sees first has single digits."""
    values = {each["name"]: each["value"] for each in buggy["counterexample"]["inputs"]}
    assert (buggy["kind"], buggy["parameters"]) == ("wrong-value", {"!I": "index"})
    assert all(abs(values[name]) < 10 for name in ("%lb", "%ub", "%step"))
    assert buggy["assumptions"][0] == "%step > 0"
