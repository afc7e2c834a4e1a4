// RUN: mlir-opt %s --affine-loop-coalescing

func.func @grow(%x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %r = scf.for %i = %zero to %two step %one iter_args(%row = %x) -> i32 {
    %s = scf.for %j = %zero to %two step %one iter_args(%sum = %row) -> i32 {
      %more = arith.addi %sum, %row : i32
      scf.yield %more : i32
    }
    scf.yield %s : i32
  }
  return %r : i32
}
