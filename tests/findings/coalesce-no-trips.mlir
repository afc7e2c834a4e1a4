// RUN: mlir-opt %s --affine-loop-coalescing

func.func @never(%m: memref<?x?xi8>, %x: i8, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    scf.for %j = %zero to %zero step %one {
      memref.store %x, %m[%i, %j] : memref<?x?xi8>
    }
  }
  return
}
