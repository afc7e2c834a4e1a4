// RUN: mlir-opt %s --arith-expand=include-f8e8m0

func.func @widen(%scale: f8E8M0FNU) -> f32 {
  %r = arith.extf %scale : f8E8M0FNU to f32
  return %r : f32
}
