"""Memrefs of vectors, as `--convert-vector-to-scf` makes them."""

import subprocess

import pytest
from support.pairs import check_text, pair_of

from verifier.ir import Program
from verifier.options import Options
from verifier.semantics.concrete import execute

READ = """func.func @src(%m: memref<8x8xf32>, %i: index) -> vector<2x4xf32> {
  %p = arith.constant 0.0 : f32
  %v = vector.transfer_read %m[%i, %i], %p {in_bounds = [true, true]} : memref<8x8xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}"""
WRITE = """func.func @src(%m: memref<?x?xf32>, %v: vector<2x2xf32>, %i: index, %j: index) {
  vector.transfer_write %v, %m[%i, %j] {in_bounds = [true, true]} : vector<2x2xf32>, memref<?x?xf32>
  return
}"""


@pytest.mark.parametrize(("source", "kind"), [(READ, "more-poison"), (WRITE, "wrong-memory")])
def test_the_lowering_of_a_transfer_to_rows(source, kind, mlir_opt):
    command = [mlir_opt, "--convert-vector-to-scf", "--mlir-print-local-scope"]
    lowered = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    target = lowered.strip().removeprefix("module {").removesuffix("}").replace("@src", "@tgt")
    assert "vector.type_cast" in target
    assert check_text(source + target).verdict == "proved"
    assert check_text(source + target.replace("constant 2 : index", "constant 1 : index")).kind == kind


def test_a_transfer_pads_and_clips_whole_elements():
    module = pair_of("""func.func @src(%m: memref<?xvector<2xi8>>, %p: vector<2xi8>, %i: index) -> vector<2x2xi8> {
      %v = vector.transfer_read %m[%i], %p : memref<?xvector<2xi8>>, vector<2x2xi8>
      %twice = arith.addi %v, %v : vector<2x2xi8>
      vector.transfer_write %twice, %m[%i] : vector<2x2xi8>, memref<?xvector<2xi8>>
      return %v : vector<2x2xi8>
    }""").source
    finished = execute(Program(module, module.functions["src"]), [[[1, 2], [3, 4]], [5, 6], 1], Options())
    assert (finished.results, finished.memory) == ([[[3, 4], [5, 6]]], {"%m": [[1, 2], [6, 8]]})


@pytest.mark.parametrize(
    ("type", "body", "reason"),
    [
        ("2x3xf32", "%c = vector.type_cast %m : memref<2x3xf32> to memref<vector<2x3xf32>>", "padded"),
        (
            "vector<2x4xf32>",
            """%c = vector.type_cast %m : memref<vector<2x4xf32>> to memref<2xvector<4xf32>>
            memref.copy %c, %c : memref<2xvector<4xf32>> to memref<2xvector<4xf32>>""",
            "memref.copy uses",
        ),
        (
            "vector<2x4xf32>",
            """%c = vector.type_cast %m : memref<vector<2x4xf32>> to memref<2xvector<4xf32>>
            %zeros = arith.constant dense<0.0> : vector<4xf32>
            scf.forall (%i) in (2) { memref.store %zeros, %c[%i] : memref<2xvector<4xf32>> }""",
            "parallel iterations",
        ),
    ],
)
def test_a_cast_that_is_not_modelled_is_refused(type, body, reason):
    function = f"func.func @{{}}(%m: memref<{type}>) {{{{\n{{}}\nreturn\n}}}}\n".format
    result = check_text(function("src", body) + function("tgt", ""))
    assert result.verdict == "unsupported"
    assert reason in result.reason
