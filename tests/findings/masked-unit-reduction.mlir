// RUN: mlir-opt %s --canonicalize

func.func @add_if(%x: vector<1xi32>, %sum: i32, %on: vector<1xi1>) -> i32 {
  %r = vector.mask %on { vector.multi_reduction <add>, %x, %sum [0] : vector<1xi32> to i32 } : vector<1xi1> -> i32
  return %r : i32
}
