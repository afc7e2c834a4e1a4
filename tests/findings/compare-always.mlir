// RUN: mlir-opt %s --canonicalize

func.func @always(%n: i8) -> i1 {
  %one = arith.constant 1.0 : f32
  %x = arith.sitofp %n : i8 to f32
  %r = arith.cmpf true, %x, %one : f32
  return %r : i1
}
