// RUN: mlir-opt %s --canonicalize

func.func @widened() -> f32 {
  %nan = arith.constant 0xFF : f8E8M0FNU
  %r = arith.extf %nan : f8E8M0FNU to f32
  return %r : f32
}
