// RUN: mlir-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8

func.func @at_least_one(%byte: i8) -> i32 {
  %one = arith.constant 1 : i32
  %x = arith.extui %byte : i8 to i32
  %r = arith.maxsi %x, %one : i32
  return %r : i32
}
