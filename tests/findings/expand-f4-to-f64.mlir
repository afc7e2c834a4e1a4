// RUN: mlir-opt %s --arith-expand=include-f4e2m1

func.func @widen(%x: f4E2M1FN) -> f64 {
  %r = arith.extf %x : f4E2M1FN to f64
  return %r : f64
}
