"""The command, as a user runs it."""

import json
import subprocess
import sys

import pytest
from support.command import adds, as_json, mlir_verify, script, write

# The pass gets both of these right.
LOOP = """// RUN: mlir-opt %s --canonicalize
func.func @drain() -> i32 {
  %last = scf.while : () -> i32 {
    %item = "test.next"() : () -> i32
    %go = "test.more"() : () -> i1
    %kept = scf.if %go -> i32 {
      %fresh = "test.fresh"() : () -> i32
      scf.yield %fresh : i32
    } else {
      scf.yield %item : i32
    }
    scf.condition(%go) %kept : i32
  } do {
  ^bb0(%value: i32):
    "test.sink"(%value) : (i32) -> ()
    scf.yield
  }
  return %last : i32
}
"""
FORALL = """// RUN: mlir-opt %s --canonicalize
func.func @spread(%piece: tensor<1xi8>, %whole: tensor<3xi8>) -> tensor<?xi8> {
  %loose = tensor.cast %whole : tensor<3xi8> to tensor<?xi8>
  %filled = scf.forall (%t) in (3) shared_outs(%out = %loose) -> tensor<?xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %piece into %out[%t] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %filled : tensor<?xi8>
}
"""
PATIENT = ("--budget", "600", "--mutant-timeout", "60", "--effort", "0.2")
KILLED_AT_A_FINDING = """
import os, signal
from verifier.cli import hunt_session, main

def tell(line):
    if line.startswith("found:"):
        print(line, flush=True)
        os.killpg(0, signal.SIGKILL)

hunt_session._tell = tell
main()
"""


@pytest.fixture
def faulty(tmp_path, mlir_opt, monkeypatch):
    """The arguments of a hunt with a compiler whose --cse turns each addition into a subtraction."""
    monkeypatch.setattr("verifier.hunting.generation._FIRST_ROUND", 4)  # nearly every mutant shows that
    body = (
        f"""case "$*" in *--cse*) sed 's/arith.addi/arith.subi/' | {mlir_opt} "$@";; *) exec {mlir_opt} "$@";; esac"""
    )
    test = write(tmp_path / "t.mlir", "// RUN: mlir-opt %s --symbol-dce --cse\n", adds("f", 1))
    return test, "--mlir-opt", script(tmp_path / "mlir-opt", body), *PATIENT


@pytest.mark.parametrize(
    ("text", "pattern"), [(LOOP, "WhileMoveIfDown"), (FORALL, "FoldTensorCastOfOutputIntoForallOp")], ids=["if", "cast"]
)
def test_a_real_miscompile_is_found_from_a_test_that_passes(tmp_path, mlir_opt, mlir_runner, text, pattern):
    test, folder = write(tmp_path / "t.mlir", text), tmp_path / "report"
    assert as_json("lit", test, "--mlir-opt", mlir_opt).status == 0
    answer = as_json("hunt", test, "--mlir-opt", mlir_opt, "--report-dir", folder, "--rounds", 1, "--seed", 2, *PATIENT)
    found = next(each for each in answer.results if each["kind"].startswith("wrong-"))
    assert (answer.status, found["pass"], found["pattern"], found["confirmed"]) == (1, "canonicalize", pattern, True)
    assert "copy_carried_value" in found["mutations"]
    assert found["location"]["line"] == 2
    assert (folder / found["folder"] / "run.sh").is_file()


def test_a_right_pass_gives_no_finding(tmp_path, mlir_opt):
    test = write(tmp_path / "t.mlir", adds("f", 0), adds("other", 0))
    flags = ("--mlir-opt", mlir_opt, "--report-dir", tmp_path / "report", "--rounds", 1, "--function", "f", *PATIENT)
    answer = as_json("hunt", test, *flags, "--", "--canonicalize")
    assert (answer.status, answer.results, answer.report["summary"]["seeds"]) == (0, [], 1)
    assert answer.report["summary"]["mutants"]["proved"] > 3


def test_a_bug_is_one_line_until_the_baseline_hides_it(tmp_path, faulty):
    known = ("--rounds", 1, "--baseline", tmp_path / "known.json")
    first = mlir_verify("hunt", *faulty, "--report-dir", tmp_path / "first", *known, "--update-baseline")
    [line] = [line for line in first.out.splitlines() if "wrong-value" in line]
    assert line.split()[:4] == ["cse", "[arith.addi]", "wrong-value", "-"]
    assert (tmp_path / "first" / line.split()[-1] / "issue.md").is_file()
    second = as_json("hunt", *faulty, "--report-dir", tmp_path / "second", *known)
    assert (first.status, second.status, second.results) == (0, 0, [])
    assert second.report["summary"]["known"] >= 1


def test_resuming_after_a_kill_keeps_the_findings(tmp_path, faulty):
    folder = tmp_path / "report"
    command = [
        sys.executable,
        "-c",
        KILLED_AT_A_FINDING,
        "hunt",
        *map(str, faulty),
        "--report-dir",
        folder,
        "--jobs",
        "1",
    ]
    announced = subprocess.run(command, stdout=subprocess.PIPE, text=True, start_new_session=True).stdout
    saved = json.loads((folder / "results.json").read_text())["results"][0]["folder"]
    assert saved in announced
    assert "--resume" in mlir_verify("hunt", *faulty, "--report-dir", folder).err
    # The one round that is allowed was had before the kill, so whatever is reported was saved.
    answer = as_json("hunt", *faulty, "--report-dir", folder, "--resume", "--rounds", 1)
    assert answer.status == 1
    assert saved in [each["folder"] for each in answer.results]
    assert (folder / saved / "before.mlir").is_file()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (adds("f", 1), "RUN"),
        ("// RUN: mlir-opt %s --cse\nmodule {}\n", "there is no function to vary"),
        ("// RUN: mlir-opt %s --no-such-pass\n" + adds("f", 1), "the compiler refuses the flags"),
        ("// RUN: mlir-opt %s --cse\n" + adds("f", "oops"), "the compiler cannot read the input"),
    ],
)
def test_a_path_without_a_usable_test_says_why(tmp_path, mlir_opt, text, why):
    test = write(tmp_path / "t.mlir", text)
    answer = mlir_verify("hunt", test, "--mlir-opt", mlir_opt, "--report-dir", tmp_path / "report")
    assert answer.status == 2
    assert "there is no usable test" in answer.err
    assert why in answer.err


@pytest.mark.parametrize(
    ("stored", "why"), [(None, "no hunt to resume"), ("[1", "not a file that"), ('{"version": 9}', "version 9")]
)
def test_resuming_needs_a_hunt(tmp_path, faulty, stored, why):
    if stored:
        write(tmp_path / "report" / "hunt.json", stored)
    answer = mlir_verify("hunt", *faulty, "--report-dir", tmp_path / "report", "--resume")
    assert (answer.status, why in answer.err) == (2, True)
