// RUN: mlir-opt %s --cse -o %t
// RUN: mlir-verify check %s %t

module {
  func.func @f(%x: i32) -> i32 {
    %c = arith.constant 1 : i32
    %sum = arith.addi %x, %c : i32
    return %sum : i32
  }
}
