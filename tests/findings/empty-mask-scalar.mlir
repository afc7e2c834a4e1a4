// RUN: mlir-opt %s --canonicalize

func.func @either(%on: vector<1xi1>, %x: f32, %y: f32) -> f32 {
  %r = vector.mask %on, %y { vector.yield %x : f32 } : vector<1xi1> -> f32
  return %r : f32
}
