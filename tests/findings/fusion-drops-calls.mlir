// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-fusion))'

func.func private @next() -> i8

func.func @first_two(%out: memref<2xi8>) {
  %all = memref.alloc() : memref<4xi8>
  affine.for %i = 0 to 4 {
    %x = func.call @next() : () -> i8
    affine.store %x, %all[%i] : memref<4xi8>
  }
  affine.for %i = 0 to 2 {
    %x = affine.load %all[%i] : memref<4xi8>
    affine.store %x, %out[%i] : memref<2xi8>
  }
  return
}
