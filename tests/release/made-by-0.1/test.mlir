// RUN: mlir-opt %s --symbol-dce --cse
// RUN: mlir-opt %s --canonicalize
func.func @f(%x: i32) -> i32 {
  %c = arith.constant 1 : i32
  %sum = arith.addi %x, %c : i32
  return %sum : i32
}
