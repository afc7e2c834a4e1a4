// RUN: mlir-opt %s --arith-int-range-narrowing=int-bitwidths-supported=8

func.func @shifted(%byte: i8, %nibble: i4) -> i32 {
  %x = arith.extui %byte : i8 to i32
  %by = arith.extui %nibble : i4 to i32
  %r = arith.shrui %x, %by : i32
  return %r : i32
}
