// RUN: mlir-opt %s --arith-emulate-wide-int=widest-int-supported=32

func.func @shifted(%x: i32, %by: i32) -> i32 {
  %wide = arith.extui %x : i32 to i64
  %amount = arith.extui %by : i32 to i64
  %half = arith.constant 32 : i64
  %moved = arith.shli %wide, %amount : i64
  %high = arith.shrui %moved, %half : i64
  %r = arith.trunci %high : i64 to i32
  return %r : i32
}
