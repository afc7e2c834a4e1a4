"""The catalogue, each rule run once in full: against its expectations, the real pass, and real execution."""

import json
import subprocess

import pytest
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
ALSO_CONFIRMED = {"empty-tensor-reuse/fixed-any-size", "scale-loop-range/fixed-any-bounds"}
SEEN_WHEN_RUN = ("wrong-value", "wrong-memory", "wrong-effects", "invalid-ir")


@pytest.mark.parametrize("rule", select([]), ids=lambda rule: rule.name)
def test_a_rule_meets_its_expectations_and_the_real_tools_agree(rule, tmp_path, mlir_opt, mlir_runner, monkeypatch):
    monkeypatch.setenv("RUN_SECONDS", "60")
    flags = "--timeout", PATIENT.timeout, "--mlir-opt", mlir_opt, "--report-dir", tmp_path
    answer = as_json("prove", rule.name, "--confirm", *flags)
    assert [each["name"] for each in answer.results if not each["meets"]] == []
    assert answer.status == 0
    if rule.reproduction:
        check_against_the_real_pass(rule.name, {each["variant"]: each for each in answer.results})
    if rule.name == "while-to-for":
        check_the_first_example(answer.results[0])
    for result in json.loads((tmp_path / "results.json").read_text())["results"]:
        if result["kind"] in SEEN_WHEN_RUN:
            ran = subprocess.run([tmp_path / result["folder"] / "run.sh"], text=True, capture_output=True)
            assert ran.returncode == 1, ran.stdout + ran.stderr
        elif result["verdict"] == "refuted":
            both = f"{result['before']}// -----\n{result['after']}"
            read = subprocess.run([mlir_opt, "--split-input-file"], input=both, text=True, capture_output=True)
            assert read.returncode == 0, read.stderr


def check_against_the_real_pass(name, variants):
    real = REAL_PASS.get(name, "buggy")
    agreement = variants[real]["agreement"]
    assert (agreement["differs"], agreement["undecided"]) == (0, 0)
    if "buggy" in variants:
        assert variants["buggy"]["confirmed"] == (real == "buggy")
        assert variants["fixed" if real == "buggy" else "buggy"]["agreement"]["differs"] > 0
    assert all(each["confirmed"] for each in variants.values() if each["name"] in ALSO_CONFIRMED)


def check_the_first_example(buggy):
    """The counterexample that a new user sees first has single digits."""
    values = {each["name"]: each["value"] for each in buggy["counterexample"]["inputs"]}
    assert (buggy["kind"], buggy["parameters"]) == ("wrong-value", {"!I": "index"})
    assert all(abs(values[name]) < 10 for name in ("%lb", "%ub", "%step"))
    assert buggy["assumptions"][0] == "%step > 0"
