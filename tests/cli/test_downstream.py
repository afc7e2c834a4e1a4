"""A compiler on MLIR 24, with dialects of its own: its text, its verdict on validity, and `--lower`."""

from pathlib import Path

import pytest
from support.command import as_json, script, write

EXAMPLES = Path(__file__).parents[2] / "examples/downstream"
LOWER = "--lower=--iree-stablehlo-to-iree-input"
LOAD = "func.func @f(%m: memref<4x8xi8>, %i: index) -> i8 {{\n{}\nreturn %r : i8\n}}"
PLAIN = LOAD.format("%r = memref.load %m[%i, %i] : memref<4x8xi8>")
ROW = "memref<1x4xi8, strided<[8, 1]>>"
BUFFERS = "func.func @f(%a: memref<4xi8>, %b: memref<2x2xi8>) {{\n{}\nreturn\n}}"
STEP = "func.func @f() -> vector<3xi8> {{\n%r = {} : vector<3xi8>\nreturn %r : vector<3xi8>\n}}"


def check(tmp_path, before, after, *flags):
    return as_json("check", write(tmp_path / "a.mlir", before), write(tmp_path / "b.mlir", after), *flags)


@pytest.mark.parametrize(
    ("clauses", "verdict"), [("nontemporal(true) invariant(false)", "proved"), ("invariant(true)", "unsupported")]
)
def test_a_newer_attribute_is_dropped_only_where_it_says_nothing(tmp_path, iree_opt, clauses, verdict):
    assert check(tmp_path, PLAIN, PLAIN.replace("%i] :", f"%i] {clauses} :"), "--mlir-opt", iree_opt).verdicts == {
        "f": verdict
    }


def test_the_newest_compilers_output_is_read(tmp_path, iree_opt):
    file = write(
        tmp_path / "a.mlir",
        BUFFERS.format(
            "%c = memref.alloca() alignment = 8 : memref<4xi8>\n"
            "linalg.copy ins(%a : memref<4xi8>) outs(%c : memref<4xi8>)"
        ),
    )
    assert as_json("opt", "--mlir-opt", iree_opt, file, "--", "--convert-linalg-to-loops").verdicts == {"f": "proved"}


NEWLY_VALID = {
    "step": (STEP.format("arith.constant dense<[0, 1, 2]>"), STEP.format("vector.step"), ("[0, 1, 2]", "[0, 1, 3]")),
    "cast": (
        LOAD.format("%z = arith.constant 0 : index\n%r = memref.load %m[%z, %z] : memref<4x8xi8>"),
        LOAD.format(
            f"%z = arith.constant 0 : index\n%s = memref.subview %m[0, 0] [1, 4] [1, 1] : memref<4x8xi8> to {ROW}\n"
            f"%c = memref.cast %s : {ROW} to memref<1x4xi8>\n%r = memref.load %c[%z, %z] : memref<1x4xi8>"
        ),
        ("constant 0", "constant 1"),
    ),
    "pack": (
        BUFFERS.format(
            "%e = memref.expand_shape %a [[0, 1]] output_shape [2, 2] : memref<4xi8> into memref<2x2xi8>\n"
            "memref.copy %e, %b : memref<2x2xi8> to memref<2x2xi8>"
        ),
        BUFFERS.format(
            "linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : memref<4xi8> -> memref<2x2xi8>"
        ),
        ("%e, %b", "%b, %e"),
    ),
}


@pytest.mark.parametrize("name", NEWLY_VALID)
def test_what_mlir_24_allows_is_decided(tmp_path, iree_opt, name):
    before, after, miss = NEWLY_VALID[name]
    assert check(tmp_path, before, after, "--mlir-opt", iree_opt).verdicts == {"f": "proved"}
    [result] = check(tmp_path, before.replace(*miss), after, "--mlir-opt", iree_opt).results
    assert result["kind"] in ("wrong-value", "wrong-memory")


def test_the_compiler_in_use_decides_what_is_valid(tmp_path, mlir_opt):
    before, after, _ = NEWLY_VALID["step"]
    assert check(tmp_path, before, after, "--mlir-opt", mlir_opt).results[0]["kind"] == "invalid-ir"
    lenient = script(tmp_path / "future-opt", "cat >/dev/null")
    ill_typed = PLAIN.replace("[%i, %i]", "[%i]")
    assert check(tmp_path, PLAIN, ill_typed, "--mlir-opt", mlir_opt).results[0]["kind"] == "invalid-ir"
    assert check(tmp_path, PLAIN, ill_typed, "--mlir-opt", lenient).verdicts == {"f": "unsupported"}
    assert check(tmp_path, ill_typed, PLAIN, "--mlir-opt", lenient).verdicts == {"f": "unsupported"}


def test_a_lowering_decides_a_dialect_and_is_listed(tmp_path, iree_opt):
    before, after = ((EXAMPLES / name).read_text() for name in ("before.mlir", "after.mlir"))
    [proved] = check(tmp_path, before, after, "--mlir-opt", iree_opt, LOWER).results
    assert proved["verdict"] == "proved"
    assert "the lowering `--iree-stablehlo-to-iree-input` is trusted" in proved["assumptions"]
    [refuted] = check(
        tmp_path, "\n\n" + before, after.replace("%b, %a", "%a, %b"), "--mlir-opt", iree_opt, LOWER
    ).results
    assert (refuted["verdict"], refuted["location"]["line"]) == ("refuted", 3)


ADDS_ZERO = "func.func @f(%x: i8) -> i8 {\n%z = arith.constant 0 : i8\n%r = arith.addi %x, %z : i8\nreturn %r : i8\n}"
RETURNS = "func.func @f(%x: i8) -> i8 {\nreturn %x : i8\n}"


def test_a_difference_that_the_lowering_removes_is_still_a_change(tmp_path, mlir_opt):
    [result] = check(tmp_path, ADDS_ZERO, RETURNS, "--mlir-opt", mlir_opt, "--lower=--canonicalize").results
    assert (result["verdict"], result["changed"], len(result["assumptions"])) == ("proved", True, 1)


def test_a_function_that_the_lowering_removes_is_not_passed_over(tmp_path, mlir_opt):
    lower = "--lower=--symbol-privatize --symbol-dce"
    assert check(tmp_path, ADDS_ZERO, RETURNS, "--mlir-opt", mlir_opt, lower).verdicts == {"f": "unsupported"}


@pytest.mark.parametrize(
    ("lowering", "verdict"), [("--cse", "proved"), ("--canonicalize", "unsupported"), ("--inline", "unsupported")]
)
def test_a_pass_does_not_vouch_for_itself(tmp_path, mlir_opt, lowering, verdict):
    """The inliner runs the canonicalizer, although no flag says so."""
    test = write(tmp_path / "a.mlir", "// RUN: mlir-opt %s --canonicalize\n", ADDS_ZERO)
    assert as_json("lit", "--mlir-opt", mlir_opt, f"--lower={lowering}", test).verdicts == {"f": verdict}


def test_a_hunt_lowers_its_mutants(tmp_path, mlir_opt, monkeypatch):
    monkeypatch.setattr("verifier.hunting.generation._FIRST_ROUND", 4)
    test = write(tmp_path / "a.mlir", "// RUN: mlir-opt %s --canonicalize\n", ADDS_ZERO)

    def fates(lowering):
        flags = "--rounds", "1", "--mutant-timeout", "60", "--report-dir", tmp_path / lowering.strip("-")
        return as_json("hunt", "--mlir-opt", mlir_opt, f"--lower={lowering}", *flags, test).report["summary"]["mutants"]

    assert "proved" in fates("--cse")
    assert "proved" not in fates("--canonicalize")


def test_every_blocker_is_listed_and_none_unlocks_alone(tmp_path):
    wrapped = RETURNS.replace("return %x", '%r = "my.region"() ({ "my.yield"(%x) : (i8) -> () }) : () -> i8\nreturn %r')
    answer = check(tmp_path, wrapped, RETURNS)
    assert answer.results[0]["unsupported"] == ["my.region", "my.yield"]
    assert [(each["unlocks"], each["blocks"]) for each in answer.report["summary"]["unsupported"]] == [(0, 1)] * 2
