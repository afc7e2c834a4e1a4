// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-fusion{maximal}))'

func.func @first_only(%out: memref<2xi8>, %x: i8) {
  %m = memref.alloc() : memref<2xi8>
  affine.for %i = 0 to 1 {
    affine.store %x, %m[%i] : memref<2xi8>
  }
  affine.for %i = 0 to 2 {
    %y = affine.load %m[%i] : memref<2xi8>
    affine.store %y, %out[%i] : memref<2xi8>
  }
  return
}
