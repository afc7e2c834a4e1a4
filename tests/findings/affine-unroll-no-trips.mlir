// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=4 unroll-up-to-factor}))'

func.func @never(%m: memref<4xi8>, %x: i8) {
  affine.for %i = 0 to 0 {
    affine.store %x, %m[%i] : memref<4xi8>
  }
  return
}
