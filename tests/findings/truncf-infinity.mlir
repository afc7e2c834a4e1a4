// RUN: mlir-opt %s --canonicalize

func.func @largest() -> f6E3M2FN {
  %infinity = arith.constant 0x7C00 : f16
  %r = arith.truncf %infinity : f16 to f6E3M2FN
  return %r : f6E3M2FN
}
