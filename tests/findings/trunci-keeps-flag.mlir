// RUN: mlir-opt %s --canonicalize

func.func @low_nibble(%x: i16) -> i4 {
  %byte = arith.trunci %x : i16 to i8
  %r = arith.trunci %byte overflow<nuw> : i8 to i4
  return %r : i4
}
