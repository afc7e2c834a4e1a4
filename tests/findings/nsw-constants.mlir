// RUN: mlir-opt %s --canonicalize

func.func @add_200(%x: i8) -> i8 {
  %hundred = arith.constant 100 : i8
  %once = arith.addi %x, %hundred overflow<nsw> : i8
  %twice = arith.addi %once, %hundred overflow<nsw> : i8
  return %twice : i8
}
