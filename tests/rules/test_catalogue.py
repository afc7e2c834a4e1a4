"""The whole catalogue, in one run: against its expectations, the real pass, and real execution."""

import json
import subprocess

from support.command import as_json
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
SEEN_WHEN_RUN = ("wrong-value", "wrong-memory", "wrong-effects", "invalid-ir")
NOT_RUN = {
    "load-through-subview/buggy",  # the lowering of the source drops the same wrong dimension
    "scale-loop-range/fixed-any-bounds",  # the report has no script for it
}


def test_the_catalogue(tmp_path, mlir_opt, mlir_runner, monkeypatch):
    monkeypatch.setenv("RUN_SECONDS", "60")
    flags = "--timeout", PATIENT.timeout, "--mlir-opt", mlir_opt, "--report-dir", tmp_path
    answer = as_json("prove", "--confirm", *flags)
    assert [each["name"] for each in answer.results if not each["meets"]] == []
    assert answer.status == 0
    for rule in (each for each in select([]) if each.reproduction):
        check_the_real_pass(rule.name, {each["variant"]: each for each in answer.results if each["rule"] == rule.name})
    for result in json.loads((tmp_path / "results.json").read_text())["results"]:
        if result["verdict"] == "refuted":
            check_the_counterexample(result, tmp_path / result["folder"], mlir_opt)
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
