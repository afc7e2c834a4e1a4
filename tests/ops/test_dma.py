"""DMA transfers. Stock MLIR cannot execute them, so they are held against the loops that its pass replaces by them."""

import subprocess

import pytest
from support.pairs import STEADY

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.proving.check import prove_only
from verifier.results import Verdict
from verifier.semantics import Dialects

DOUBLED = """func.func @f(%m: memref<8x8xi8>) {
  affine.for %i = 2 to 5 {
    affine.for %j = 1 to 3 {
      %v = affine.load %m[%i, %j] : memref<8x8xi8>
      %w = arith.addi %v, %v : i8
      affine.store %w, %m[%i, %j] : memref<8x8xi8>
    }
  }
  return
}"""
COPY = """func.func @f(%m: memref<2x4xi8>) -> i8 {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %4 = arith.constant 4 : index
  %fast = memref.alloc() : memref<4xi8, 1>
  %tag = memref.alloc() : memref<2xi32>
  memref.dma_start %m[%0, %1], %fast[%0], %4, %tag[%0], %4, %2 : memref<2x4xi8>, memref<4xi8, 1>, memref<2xi32>
  memref.dma_wait %tag[%0], %4 : memref<2xi32>
  %r = memref.load %fast[%2] : memref<4xi8, 1>
  return %r : i8
}"""
LOADED = """func.func @f(%m: memref<2x4xi8>) -> i8 {
  %r = affine.load %m[1, 1] : memref<2x4xi8>
  return %r : i8
}"""
WAIT = "memref.dma_wait %tag[%0], %4 : memref<2xi32>"


def pair(*texts):
    return Pair(*(Dialects.load().parse(text, "f.mlir") for text in texts), "f", "f")


@pytest.mark.parametrize("later", [[], ["--lower-affine"]])
def test_generated_transfers_are_proved(later, mlir_opt):
    command = [mlir_opt, "--affine-data-copy-generate=generate-dma=1", *later]
    after = subprocess.run(command, input=DOUBLED, capture_output=True, text=True, check=True).stdout
    assert "dma_start" in after and check_function(pair(DOUBLED, after), Options(**STEADY)).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("", "", Verdict.PROVED),
        ("%tag[%0], %4, %2", "%tag[%0]", Verdict.REFUTED),
        ("%m[%0, %1]", "%m[%1, %1]", Verdict.REFUTED),
        (WAIT, "", Verdict.UNSUPPORTED),
        (WAIT, f"%early = memref.load %fast[%2] : memref<4xi8, 1>\n{WAIT}", Verdict.UNSUPPORTED),
        (WAIT, f"{WAIT}\n{WAIT}", Verdict.UNSUPPORTED),
        (WAIT, WAIT.replace("[%0]", "[%1]"), Verdict.UNKNOWN),
    ],
)
def test_a_transfer_moves_its_chunks_and_is_waited_for(old, new, verdict):
    changed, options = pair(LOADED, COPY.replace(old, new)), Options(effort=0.1, **STEADY)
    assert check_function(changed, options).verdict is verdict
    assert (prove_only(changed, options).verdict is Verdict.PROVED) == (verdict is Verdict.PROVED)
