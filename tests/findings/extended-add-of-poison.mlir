// RUN: mlir-opt %s --canonicalize

func.func @carry() -> i1 {
  %unknown = ub.poison : i8
  %one = arith.constant 1 : i8
  %sum, %carry = arith.addui_extended %one, %unknown : i8, i1
  return %carry : i1
}
