"""A small seeded hunt finds no false proof, and the hunter does find those of provers that are unsound on purpose."""

import random
from pathlib import Path

import pytest
from mutation import damage
from mutation.hunter import Tally, hunt, hunt_batch
from mutation.seeds import Seed, batches_in
from support.command import adds, write
from support.pairs import pair_of

from verifier.hunting.mutations import structure
from verifier.options import Options
from verifier.proving import check_function
from verifier.results import Result, Verdict

pytestmark = pytest.mark.usefixtures("toolchain")

TESTS = Path(__file__).parents[1]

DOUBLED = """
func.func @src(%a: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = arith.muli %a, %two : i32
  return %r : i32
}
func.func @tgt(%a: i32) -> i32 {
  %r = arith.addi %a, %a : i32
  return %r : i32
}
"""
FILLED = """
func.func @{name}(%m: memref<?xf32>, %n: index, %x: f32) {{
  affine.for %i = 0 to %n {{
    affine.store %x, %m[%i] : memref<?xf32>
  }}
  return
}}
"""


def proves_all(pair, options):
    return Result(pair.source_name, Verdict.PROVED)


def hunt_with(text, only, monkeypatch, *prover, **options):
    monkeypatch.setattr(damage, "WEIGHTS", {only: 1})
    return hunt(Seed(text, pair_of(text), Options(**options)), random.Random(0), *prover, mutants=8)


def test_a_lit_test_gives_the_functions_that_its_passes_change(tmp_path):
    write(tmp_path / "test.mlir", "// RUN: mlir-opt %s --canonicalize\n", adds("changed", 0), adds("kept", 1))
    [batch] = batches_in(tmp_path)
    assert [(seed.pair.target_name, seed.passes) for seed in batch.seeds()] == [("changed", {"canonicalize"})]


def test_no_mutant_is_falsely_proved():
    total = Tally()
    for case in ("scalar/shifts-combined", "memory/subview-folded", "loops/hoisting", "tensors/slice-of-slice"):
        [batch] = batches_in(TESTS / "proving" / "cases" / case)
        total.add(hunt_batch(batch, 0, mutants=12))
    assert (total.false_proofs, total.errors) == ([], [])
    assert total.counts["seeds"] == 4
    assert total.counts["valid"] > total.counts["proved"] >= total.counts["executed"] > 0


@pytest.mark.parametrize("text", [DOUBLED, FILLED.format(name="src") + FILLED.format(name="tgt")], ids=["sum", "loop"])
def test_a_difference_on_one_input_is_executed_on_that_input(text, monkeypatch):
    tally = hunt_with(text, damage.differ_on_one_input, monkeypatch, proves_all)
    assert tally.counts["false proofs"] == tally.counts["proved"] > 3
    assert check_function(pair_of(tally.false_proofs[0].text), Options(timeout=120)).verdict == "refuted"
    assert hunt_with(text, damage.differ_on_one_input, monkeypatch).counts["proved"] == 0


def test_the_interpreter_shows_the_poison_that_a_native_run_hides(monkeypatch):
    tally = hunt_with(DOUBLED, damage.change_flag, monkeypatch, proves_all)
    assert [found.evidence for found in tally.false_proofs if "poison in the target" in found.evidence]


def test_a_native_run_shows_a_wrong_encoding_that_the_interpreter_shares(monkeypatch, tmp_path):
    plugin = tmp_path / "wrong.py"
    plugin.write_text("""
from verifier.semantics import Scalar, op

@op("arith.andi", operands="lhs, rhs", syntax="$lhs, $rhs attr-dict : type($lhs, $rhs, $result)")
def andi(run, op, lhs, rhs):
    return Scalar(lhs.bits, lhs.poison | rhs.poison)
""")
    text = """
    func.func @src(%a: i8, %b: i8) -> i8 { return %a : i8 }
    func.func @tgt(%a: i8, %b: i8) -> i8 {
      %r = arith.andi %a, %a : i8
      return %r : i8
    }"""
    tally = hunt_with(text, structure.reuse_operand, monkeypatch, encodings=(str(plugin),))
    assert [found.evidence.split(" result")[0] for found in tally.false_proofs] == ["on mlir-runner"]
