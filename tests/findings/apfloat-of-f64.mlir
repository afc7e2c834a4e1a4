// RUN: mlir-opt %s --convert-arith-to-apfloat

func.func @twice(%x: f64) -> f64 {
  %r = arith.addf %x, %x : f64
  return %r : f64
}
