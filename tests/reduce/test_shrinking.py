"""Shrinking, with a compiler whose fault is known: it turns each `arith.subi` into an `arith.addi`, or fails on one."""

import subprocess
from pathlib import Path

import pytest
from support.command import as_json, script, write

from verifier.comparison.comparing import Subject
from verifier.compilers.compiler import Compiler
from verifier.findings import Finding, Invocation, Key, Programs
from verifier.options import Options
from verifier.reduce.shrinking import shrink

PROGRAM = """\
func.func @other(%a: i32) -> i32 {
  return %a : i32
}
func.func @f(%a: i32, %b: i32, %m: memref<i32>) -> (i32, i32, i32) {
  %sum = arith.xori %a, %b : i32
  memref.store %sum, %m[] : memref<i32>
  %wrong = arith.subi %sum, %b : i32
  %later = arith.ori %wrong, %a : i32
  return %sum, %later, %a : i32, i32, i32
}
"""
WRONG = "input=$(echo \"$input\" | sed 's/arith.subi/arith.addi/')"
CRASHES = 'case "$input" in *arith.subi*) kill -SEGV $$;; esac'


@pytest.fixture
def faulty(tmp_path, mlir_opt):
    """The fault is that of --cse."""

    def make(fault):
        body = f"""case "$1" in *.mlir) exec <"$1"; shift;; esac
input=$(cat)
case "$*" in *--dump*) ;; *--cse*) {fault};; esac
echo "$input" | {mlir_opt} "$@"
"""
        return script(tmp_path / "faulty-opt", body)

    return make


@pytest.mark.parametrize(("fault", "kind"), [(WRONG, "wrong-value"), (CRASHES, "crash")], ids=["wrong", "crash"])
def test_the_folder_holds_the_smallest_program(fault, kind, faulty, tmp_path, toolchain, monkeypatch):
    monkeypatch.setenv("RUN_SECONDS", "60")
    file, report = write(tmp_path / "big.mlir", PROGRAM), tmp_path / "report"
    flags = ("--mlir-opt", faulty(fault), "--timeout", "60", "--report-dir", report)
    answer = as_json("opt", file, *flags, "--", "--symbol-dce", "--cse", "--loop-invariant-code-motion")
    [result] = [result for result in answer.results if result["verdict"] == "refuted"]
    assert (result["kind"], result["location"]["file"]) == (kind, str(file))
    before = (report / "f/before.mlir").read_text()
    assert (before.count("arith."), before.count("func.func"), "memref" in before) == (1, 1, False), before
    assert "%wrong = arith.subi" in before
    test = (report / "f/test.mlir").read_text()
    assert test.startswith("// RUN: mlir-opt %s --cse ") and "mlir-verify" not in test
    assert ("mlir-runner" in test and "CHECK{LITERAL}: result 0 = " in test) == (kind == "wrong-value")
    assert subprocess.run([report / "f/run.sh"], capture_output=True).returncode == 1


def test_an_attribute_without_a_dot_does_not_stop_the_reproducer(faulty, tmp_path):
    file = write(tmp_path / "a.mlir", PROGRAM.replace("subi %sum, %b", "subi %sum, %b {note}"))
    as_json("opt", file, "--mlir-opt", faulty(WRONG), "--report-dir", tmp_path / "report", "--", "--cse")
    assert (tmp_path / "report/f/run-after.mlir").is_file()
    assert "mlir-runner" in (tmp_path / "report/f/test.mlir").read_text()


def test_a_finding_is_never_lost(mlir_opt):
    """Neither without time, nor where the compiler no longer shows the fault."""
    programs = Programs(PROGRAM, PROGRAM.replace("subi", "addi"), "", "", "a", "b")
    origin = Finding.blank(Key("a"))
    origin.invocation = Invocation(mlir_opt, "", (("--cse",),))
    finding = Subject(origin, programs, Options()).outcome("f")
    for seconds in (0.001, 60):
        kept = shrink(finding, Compiler(mlir_opt, mlir_opt), Options(), seconds)
        assert kept.result.kind == "wrong-value" and kept.programs.before.count("arith.") == 3


def test_the_store_that_makes_a_fault_visible_stays(tmp_path, mlir_opt, toolchain, monkeypatch):
    monkeypatch.setenv("RUN_SECONDS", "60")
    test = Path(__file__).parents[1] / "findings" / "licm-remainder.mlir"
    as_json("lit", test, "--mlir-opt", mlir_opt, "--timeout", "120", "--jobs", "1", "--report-dir", tmp_path)
    assert subprocess.run([tmp_path / "store_rest/run.sh"], capture_output=True).returncode == 1
    title = (tmp_path / "store_rest/issue.md").read_text().partition("\n")[0]
    assert title.endswith("`loop-invariant-code-motion` introduces undefined behavior in `arith.remui`")


def test_a_pair_that_only_the_faulty_pass_lowers_is_not_run(tmp_path, mlir_opt, toolchain):
    text = """func.func @f(%v: f4E2M1FN, %s: f8E8M0FNU) -> f32 {
      %r = arith.scaling_extf %v, %s : f4E2M1FN, f8E8M0FNU to f32
      return %r : f32
    }"""
    flags = ("--mlir-opt", mlir_opt, "--timeout", "60", "--jobs", "1", "--report-dir", tmp_path / "report")
    as_json("opt", write(tmp_path / "a.mlir", text), *flags, "--", "--arith-expand=include-f8e8m0 include-f4e2m1")
    ran = subprocess.run([tmp_path / "report/f/run.sh"], capture_output=True, text=True)
    assert ran.returncode == 2 and "under test (arith-expand)" in " ".join(ran.stdout.split())
    assert "== after\nresult 0 = 0" in ran.stdout and "== before" not in ran.stdout
