// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))'

func.func @count(%n: index, %m: memref<i32>) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to 3 {
      %one = arith.constant 1 : i32
      %x = affine.load %m[] : memref<i32>
      %y = arith.addi %x, %one : i32
      affine.store %y, %m[] : memref<i32>
    }
  }
  return
}
