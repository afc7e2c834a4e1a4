// RUN: mlir-opt %s --canonicalize

func.func @high_half(%x: i16) -> i8 {
  %c = arith.constant 8 : i16
  %s = arith.shrsi %x, %c : i16
  %r = arith.trunci %s overflow<nsw> : i16 to i8
  return %r : i8
}
