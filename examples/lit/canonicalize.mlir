// RUN: mlir-verify opt %s -- -canonicalize

func.func @add_then_subtract(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %sum, %y : i32
  return %difference : i32
}
