// RUN: mlir-opt %s --arith-expand=include-f4e2m1

func.func @narrow(%x: f32) -> f4E2M1FN {
  %r = arith.truncf %x : f32 to f4E2M1FN
  return %r : f4E2M1FN
}
