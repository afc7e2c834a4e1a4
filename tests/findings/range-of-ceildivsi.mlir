// RUN: mlir-opt %s --int-range-optimizations

func.func @is_negative(%x: i8) -> i1 {
  %zero = arith.constant 0 : i8
  %three = arith.constant 3 : i8
  %least = arith.constant -128 : i8
  %clamped = arith.minsi %x, %least : i8
  %q = arith.ceildivsi %clamped, %three : i8
  %r = arith.cmpi slt, %q, %zero : i8
  return %r : i1
}
