"""Text from releases of MLIR before and after 22."""

import subprocess

import pytest
from support.command import adds, as_json, write

ATOMIC = """func.func @f(%m: memref<i32>, %v: i32) -> i32 {
  %unused = arith.addi %v, %v : i32
  %r = memref.atomic_rmw mins %v, %m[] : (i32, memref<i32>) -> i32
  return %r : i32
}
"""
LOOPS = """func.func @f(%m: memref<?xf32>, %n: index, %v: f32) -> vector<4xi1> {
  affine.for %i = 0 to %n {
    %w = arith.negf %v : f32
    affine.store %w, %m[2 * %i] : memref<?xf32>
  }
  %r = vector.constant_mask [2] : vector<4xi1>
  return %r : vector<4xi1>
}
"""


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]])
def test_what_mlir_19_prints_means_the_same(tmp_path, mlir_opt_19, flags):
    before = write(tmp_path / "before.mlir", LOOPS)
    printed = subprocess.run([mlir_opt_19, before, *flags], capture_output=True, text=True, check=True).stdout
    assert as_json("check", before, write(tmp_path / "after.mlir", printed)).verdicts == {"f": "proved"}


def test_kinds_of_atomics_that_mlir_19_numbers_differently_are_not_misread(tmp_path, mlir_opt_19):
    answer = as_json("opt", write(tmp_path / "a.mlir", ATOMIC), "--mlir-opt", mlir_opt_19, "--", "--canonicalize")
    (result,) = answer.results
    assert result["verdict"] == "unsupported"
    assert "numbers the kinds" in result["reason"]


def test_check_says_whose_numbers_it_takes_for_the_kinds(tmp_path, mlir_opt, mlir_opt_19):
    before = write(tmp_path / "a.mlir", ATOMIC)
    printed = subprocess.check_output([mlir_opt_19, before, "--mlir-print-op-generic"], text=True)
    after = write(tmp_path / "b.mlir", printed)
    [unaided], [old], [new] = (
        as_json("check", before, after, *flags).results
        for flags in ([], ["--mlir-opt", mlir_opt_19], ["--mlir-opt", mlir_opt])
    )
    assert "as in MLIR 22" in unaided["reason"] and "as in MLIR 22" in unaided["assumptions"][-1]
    assert (old["verdict"], new["verdict"], new["assumptions"]) == ("unsupported", "refuted", [])
    assert as_json("check", before, before).results[0]["assumptions"] == []


def with_sum(tmp_path, sum):
    other = adds("g", 1)
    after = adds("f", 1).replace("arith.addi %x, %c : i32", sum) + other
    return as_json("check", write(tmp_path / "a.mlir", adds("f", 1) + other), write(tmp_path / "b.mlir", after))


@pytest.mark.parametrize("sum", ["%x, %c novel : i32", "%x, %c novel<a, b> : i32", "novel %x, %c : i32"])
def test_a_clause_of_a_later_release_costs_only_its_function(tmp_path, sum):
    answer = with_sum(tmp_path, f"arith.addi {sum}")
    assert answer.verdicts == {"f": "unsupported", "g": "proved"}
    assert "the clause 'novel' of 'arith.addi'" in answer.results[0]["reason"]


@pytest.mark.parametrize("sum", ["%x, %c i32", "%x, c : i32", "x, %c : i32", "%x, %c : novel"])
def test_a_slip_of_the_pen_is_still_an_error(tmp_path, sum):
    assert with_sum(tmp_path, f"arith.addi {sum}").status == 2
