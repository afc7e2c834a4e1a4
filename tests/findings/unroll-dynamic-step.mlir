// RUN: mlir-opt %s --test-loop-unrolling=unroll-factor=2

func.func @never(%m: memref<4xi8>, %x: i8, %step: index) {
  %zero = arith.constant 0 : index
  scf.for %i = %zero to %zero step %step {
    memref.store %x, %m[%i] : memref<4xi8>
  }
  return
}
