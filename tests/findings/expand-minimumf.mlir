// RUN: mlir-opt %s --arith-expand

func.func @least(%x: f32, %y: f32) -> f32 {
  %r = arith.minimumf %x, %y : f32
  return %r : f32
}
