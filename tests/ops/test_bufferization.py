"""One-shot bufferization inside a function is proved, and not once it loses a copy."""

import re
import subprocess

import pytest
from support.command import as_json, mlir_verify, write

ROWS_DOUBLED = """func.func @f(%t: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<3x2xi8> {
    %row = tensor.extract_slice %out[%i, 0] [1, 2] [1, 1] : tensor<3x2xi8> to tensor<2xi8>
    %sum = linalg.add ins(%row, %row : tensor<2xi8>, tensor<2xi8>) outs(%row : tensor<2xi8>) -> tensor<2xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%i, 0] [1, 2] [1, 1] : tensor<2xi8> into tensor<3x2xi8>
    }
  }
  return %r : tensor<3x2xi8>
}
"""


@pytest.mark.parametrize(("loses_a_copy", "verdict"), [(False, "proved"), (True, "refuted")])
def test_one_shot_bufferization(loses_a_copy, verdict, mlir_opt, tmp_path):
    before = write(tmp_path / "before.mlir", ROWS_DOUBLED)
    text = subprocess.run([mlir_opt, before, "--one-shot-bufferize"], capture_output=True, text=True, check=True).stdout
    after = write(tmp_path / "after.mlir", re.sub(r"memref\.copy.*", "", text, count=1) if loses_a_copy else text)
    assert [(result["changed"], result["verdict"]) for result in as_json("check", before, after).results] == [
        (True, verdict)
    ]


def test_a_plain_run_keeps_the_buffer_of_a_writable_tensor(tmp_path):
    text = """func.func @f(%m: memref<i32>) -> i32 {
      %t = bufferization.to_tensor %m restrict writable : memref<i32> to tensor<i32>
      %v = memref.load %m[] : memref<i32>
      return %v : i32
    }"""
    assert "result 0 : i32 = 7" in mlir_verify("run", write(tmp_path / "f.mlir", text), "--args", "[7]").out
