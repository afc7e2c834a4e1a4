// RUN: mlir-opt %s --loop-invariant-code-motion

func.func @store_rest(%m: memref<i32>, %x: i32, %y: i32, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %rest = arith.remui %x, %y : i32
    memref.store %rest, %m[] : memref<i32>
  }
  return
}
